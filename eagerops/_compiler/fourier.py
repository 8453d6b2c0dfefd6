"""The discrete Fourier transform of a matrix's columns, for any length.

ORT's DFT kernel for the CPU is not used. Unless the length is a power of two, its error grows with
the length, to 800 rounding errors at 400 and 200,000 at 100,000. For frames of 400 it is also
several times slower than these matrix products.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import NamedTuple, TypeAlias

from eagerops import _dtypes as dt
from eagerops._compiler.graph import Graph
from eagerops._compiler.input_class import SHORT
from eagerops._compiler.value import ComplexValue, Value, from_pairs

# Takes the graph, the columns, how many rows to give, a factor for them, and whether to invert.
Method: TypeAlias = Callable[[Graph, Value, Value, Value, bool], Value]

# What one step may split off a length, the best first.
_RADICES = [*range(32, 1, -1), *(n for n in range(33, 256) if all(n % d for d in range(2, 16)))]
# Up to here, one more step costs more than a larger matrix.
_LONGEST_LAST_STEP = 64


class Kind(NamedTuple):
    inverse: bool = False
    # The other half of a real signal's spectrum is the conjugate of the first, and is left out.
    takes_half: bool = False
    gives_half: bool = False


def is_smooth(length: int) -> bool:
    """Whether `by_factors` can take this length."""
    for radix in _RADICES:
        while length and not length % radix:
            length //= radix
    return length == 1


def is_smooth_in_graph(g: Graph, length: Value) -> Value:
    def step(g: Graph, rest: Value) -> list[Value]:
        radix = _radix(g, rest)
        return [g.Squeeze((radix > 1) & (rest > 0)), rest / radix]

    return g.Squeeze(g.repeat(step, length)[0].equals(1))


def by_factors(g: Graph, x: Value, count: Value, scale: Value, inverse: bool) -> Value:
    """Cooley and Tukey's method, with a matrix product for each factor of the length.

    A step turns each column into `radix` shorter ones, placed so that no reordering is left to do.
    """
    dtype, width = dt.real_of(x.dtype), g.size_of(x, 1)

    def has_more_steps(g: Graph, length: Value) -> Value:
        return g.Squeeze((length > _LONGEST_LAST_STEP) & (_radix(g, length) < length))

    def step(g: Graph, real: Value, imag: Value) -> list[Value]:
        length, columns = g.size_of(real, 0), g.size_of(real, 1)
        radix = _radix(g, length)
        rest = length / radix
        matrix = _matrix(g, radix, radix, inverse).astype(dt.complex_of(dtype))
        mixed = g.MatMul(
            matrix, shaped(g, ComplexValue(real, imag), radix, rest * columns), input_class=SHORT
        )
        twiddles = roots(g, _products(g, radix, rest), length, inverse).astype(mixed.dtype)
        turned = shaped(g, mixed, radix, rest, columns) * g.Unsqueeze(twiddles, [2])
        y = shaped(g, g.Transpose(turned, perm=[1, 0, 2]), rest, radix * columns)
        return [has_more_steps(g, rest), y.real, y.imag]

    length = g.size_of(x, 0)
    y = ComplexValue(*g.repeat(step, x.real, x.imag, starts=has_more_steps(g, length)))
    last = g.size_of(y, 0)
    done = length / last
    rows = (count + done - 1) / done
    matrix = (_matrix(g, rows, last, inverse) * scale).astype(y.dtype)
    mixed = g.MatMul(matrix, y, input_class=SHORT)
    return g.Slice(shaped(g, mixed, rows * done, width), [0], count)


def by_convolution(g: Graph, x: Value, count: Value, scale: Value, inverse: bool) -> Value:
    """Bluestein's method, for a length with a large prime factor."""
    dtype, length, width = dt.complex_of(x.dtype), g.size_of(x, 0), g.size_of(x, 1)
    # From 4 to 8 times a power of two, and at least twice the length.
    twice = (length * 2).astype(dt.float64)
    unit = g.Round(g.Pow(2.0, g.Max(g.Floor(g.Log(twice) / math.log(2)) - 2, 0))).astype(dt.int64)
    size = (length * 2 + unit - 1) / unit * unit
    places = counting(g, size)
    distances = g.Min(places, size - places)
    phases = g.Mod(distances * distances, length * 2)
    kernel = g.Unsqueeze(roots(g, phases, length * 2, not inverse).astype(dtype), [1])
    chirp = g.Slice(kernel, [0], length).conj()
    padded = g.Pad(x * chirp, g.Concat([0, 0], size - length, [0], axis=0))
    one = g.constant(1.0)
    spectra = by_factors(g, g.Concat(padded, kernel, axis=1), size, one, False)
    response = g.Slice(spectra, width, width + 1, [1]) / size.astype(dt.real_of(dtype))
    product = g.Slice(spectra, [0], width, [1]) * response
    return by_factors(g, product, count, scale, True) * g.Slice(chirp, [0], count)


def by_kernel(g: Graph, x: Value, count: Value, scale: Value, inverse: bool) -> Value:
    """For a provider that has no Loop."""
    rows = g.Transpose(x)
    parts = [g.Unsqueeze(part, [2]) for part in (rows.real, -rows.imag if inverse else rows.imag)]
    y = from_pairs(g.DFT(g.Concat(*parts, axis=2), None, 1).known_as(parts[0].type))
    spectra = g.Slice(g.Transpose(y), [0], count) * scale.astype(dt.real_of(x.dtype))
    return spectra.conj() if inverse else spectra


def _radix(g: Graph, length: Value) -> Value:
    """1 if there is no factor to split off."""
    choices = g.constant([*_RADICES, 1], dt.int64)
    choices.on_host = True
    return g.Gather(choices, g.ArgMax(g.Mod(length, choices).equals(0).astype(dt.int32)))


def _matrix(g: Graph, rows: Value, length: Value, inverse: bool) -> Value:
    """The first rows of the transform's matrix."""
    known = roots(g, counting(g, length), length, inverse)
    return g.Gather(known, g.Mod(_products(g, rows, length), length))


def roots(g: Graph, steps: Value, length: Value, inverse: bool) -> Value:
    """exp(-2 pi i steps / length) for steps below the length, or its conjugate.

    The angle is reduced in whole numbers, so that quarter turns are exact.
    """
    n, quarters = length.astype(dt.float64), steps.astype(dt.float64) * 4

    def cosine(quarters: Value) -> Value:
        return g.Sin((abs(abs(quarters) - n * 2) - n) / n * (math.pi / 2))

    sine = cosine(quarters - n)
    return ComplexValue(cosine(quarters), sine if inverse else 0 - sine)


def counting(g: Graph, count: Value) -> Value:
    return g.index_range(0, g.Squeeze(count))


def _products(g: Graph, rows: Value, columns: Value) -> Value:
    return g.Unsqueeze(counting(g, rows), [1]) * counting(g, columns)


def shaped(g: Graph, x: Value, *lengths: Value) -> Value:
    return g.Reshape(x, g.Concat(*lengths, axis=0), allowzero=1)
