"""Pieces of graphs that several rules, or rules and array functions, share."""

from __future__ import annotations

import math
from collections.abc import Sequence
from fractions import Fraction
from functools import cache

import numpy as np

from eagerops import _dtypes as dt
from eagerops._compiler.graph import Graph
from eagerops._compiler.value import Value
from eagerops._dtypes import DType

_BIT_CAST_OPSET = 26
# erfc underflows soon after this.
_ERFC_END = 26.5
_ERFC_PIVOT = 3.75


def count_of(g: Graph, x: Value, axes: list[int]) -> Value:
    """How many elements a reduction over `axes` takes into each result, as an int64 scalar."""
    lengths = [g.size_of(x, axis) for axis in axes]
    return g.Squeeze(math.prod(lengths[1:], start=lengths[0])) if axes else g.constant(1, dt.int64)


def counting(g: Graph, count: Value, dtype: DType) -> Value:
    """The first `count` whole numbers, through int32 where that will do and there is no int64."""
    counter = dt.int64 if g.target.is_cpu or dtype.itemsize == 8 else dt.int32
    return g.Range(0, count.astype(counter), 1).astype(dtype)


def floor_quotient(g: Graph, x: Value, y: Value) -> Value:
    """For integers, and a divisor that is not zero."""
    quotient = x / y
    if x.dtype in dt.UNSIGNED:
        return quotient
    inexact = ~(quotient * y).equals(x)
    return quotient - (inexact & ((x < 0) ^ (y < 0))).astype(x.dtype)


def nan_rank(g: Graph, z: Value) -> Value:
    """Complex numbers sort first by this: no NaN, then one in the imaginary part, in the real."""
    return g.IsNaN(z.real).astype(dt.float32) * 2 + g.IsNaN(z.imag).astype(dt.float32)


def sorts_before(g: Graph, x: Value, y: Value) -> Value:
    """NaN sorts last."""
    if x.dtype not in dt.COMPLEX:
        return (x < y) | (g.IsNaN(y) & ~g.IsNaN(x)) if x.dtype in dt.FLOATS else x < y
    before = sorts_before(g, x.imag, y.imag)
    for one, other in (x.real, y.real), (nan_rank(g, x), nan_rank(g, y)):
        before = sorts_before(g, one, other) | (before & ~sorts_before(g, other, one))
    return before


def search_sorted(g: Graph, rising: Value, targets: Value, right: bool) -> Value:
    """How many of `rising` come before each target, along the last axis, by bisection."""
    length = g.size_of(rising, -1)
    # One more element, so that an empty array has something to look at too.
    padded = g.Pad(rising, [0, 1], None, [-1])
    # As `sorts_before`, with the part that is the same in each step taken out of the loop.
    is_nan = g.IsNaN(targets) if g.target.is_tuned_for_cpu and targets.dtype in dt.FLOATS else None

    def is_before(g: Graph, probe: Value) -> Value:
        if is_nan is None:
            return ~sorts_before(g, targets, probe) if right else sorts_before(g, probe, targets)
        return (
            (probe <= targets) | is_nan if right else (probe < targets) | (is_nan & ~g.IsNaN(probe))
        )

    def step(g: Graph, last: Value, span: Value) -> list[Value]:
        """All up to `last` come before the target, and at most `span` more do."""
        half = (span + 1) / 2
        before = is_before(g, g.GatherElements(padded, last + half, axis=-1))
        return [g.Squeeze(span > 1), last + before.astype(dt.int64) * half, span / 2]

    return g.repeat(step, g.full_like(targets, -1, dt.int64), length)[0] + 1


def as_bits(g: Graph, x: Value) -> Value:
    return g.BitCast(x, to=f"int{dt.bits(x.dtype)}")


def sign_bit(g: Graph, x: Value) -> Value:
    if g.target.is_cpu and (g.opset >= _BIT_CAST_OPSET or not g.opset_is_fixed):
        return as_bits(g, x) < 0
    return (x < 0) | (g.Reciprocal(x) < 0)  # Arithmetic cannot see the sign of a NaN.


def looked_up(g: Graph, table: Sequence[float], first: int, whole: Value) -> Value:
    """The entries of a table that starts at `first`. A NaN takes any of them."""
    places = g.Clip((whole - first).astype(dt.int32), 0, len(table) - 1)
    return g.Gather(g.constant(table, whole.dtype), places)


def logarithm(g: Graph, x: Value, base: int, is_large: bool = False) -> Value:
    # People floor these, so a power of the base must give a whole number.
    if x.dtype == dt.float32 and g.target.is_cpu and not is_large:
        return (g.Log(x.astype(dt.float64)) / math.log(base)).astype(x.dtype)
    rough = g.Log(x) / math.log(base)
    if x.dtype == dt.float32 and not g.target.is_cpu:
        return rough
    limits = np.finfo(x.dtype)
    # Subnormal numbers are too far apart to stand for powers of 10.
    least = limits.smallest_subnormal if base == 2 else limits.tiny
    first = math.ceil(math.log(least, base) - 1e-6)
    last = math.ceil(math.log(limits.max, base) - 1e-6) - 1
    powers = [float(Fraction(base) ** exponent) for exponent in range(first, last + 1)]
    bounded = g.Clip(rough, first - 1, last + 1)
    whole = g.Round(bounded)
    is_power = looked_up(g, powers, first, whole).equals(x)
    return rough + (whole - bounded) * is_power.astype(x.dtype)


def log_add_exp(g: Graph, a: Value, b: Value) -> Value:
    # Equal infinities would give inf - inf.
    gap = g.Where(a.equals(b), 0, -abs(a - b))
    return g.Max(a, b) + g.Log1p(g.Exp(gap))


def odd(g: Graph, x: Value, of_magnitude: Value) -> Value:
    """An odd function from its value at |x|. Zeros and NaN pass through as they are."""
    return g.Where(abs(x) > 0, of_magnitude * g.Sign(x), x)


def polynomial(x: Value, coefficients: Sequence[float]) -> Value:
    """Coefficients are in rising order."""
    total = x * coefficients[-1]
    for coefficient in reversed(coefficients[1:-1]):
        total = (total + coefficient) * x
    return total + coefficients[0]


def erfc(g: Graph, a: Value) -> Value:
    """1 - erf(a) for float64 a >= 0, accurate relative to itself."""
    bounded = g.Min(a, _ERFC_END)
    scaled = polynomial((bounded - _ERFC_PIVOT) / (bounded + _ERFC_PIVOT), _erfc_coefficients())
    return g.Exp(-(a * a)) * scaled / (1 + 2 * bounded)


@cache
def _erfc_coefficients() -> list[float]:
    """(1 + 2a) exp(a * a) erfc(a) is nearly flat in t = (a - pivot) / (a + pivot)."""

    def scaled(t: float) -> float:
        a = _ERFC_PIVOT * (1 + t) / (1 - t)
        return (1 + 2 * a) * math.exp(a * a) * math.erfc(a)

    domain = [-1, (_ERFC_END - _ERFC_PIVOT) / (_ERFC_END + _ERFC_PIVOT)]
    fit = np.polynomial.Chebyshev.interpolate(np.vectorize(scaled), 20, domain)
    return [float(each) for each in fit.convert(kind=np.polynomial.Polynomial).coef]


def halves_of(g: Graph, x: Value) -> tuple[Value, Value]:
    """The signed high and the unsigned low 32 bits of an int64, each as an int64."""
    low = g.Mod(x, 2**32)
    return ((x - low).astype(dt.float64) / 2**32).astype(dt.int64), low
