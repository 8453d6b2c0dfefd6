"""The Fourier transform of short rows, as two real matrix products with tables for their length.

A row is a matrix of `height` by `width`. The first product sums down its columns with the cosines
and sines of `height // 2 + 1` frequencies. The terms whose frequency is one of those modulo
`height`, or its negative, make a group, and the second product finds them from that group's sums.
The transform from half a spectrum is the transpose of the transform to it.
"""

from __future__ import annotations

from functools import lru_cache
from typing import NamedTuple

from eagerops import _dtypes as dt
from eagerops._compiler.fourier import Kind, counting, roots, shaped
from eagerops._compiler.graph import Graph
from eagerops._compiler.input_class import SHORT
from eagerops._compiler.types import Type
from eagerops._compiler.value import Value, as_real, from_pairs

# These bound the tables, to 5 MB at most.
_HIGHEST, _WIDEST, _LONGEST = 256, 32, 4096
# The kernel works on this many columns at once.
_LANES = 16


class Tables(NamedTuple):
    # A cosine and a sine for each group, by `height`.
    down: Value
    # For each group, its sums by the parts of its terms.
    across: Value
    # Where each part of the spectrum is among those of the groups, or the reverse from a half.
    order: Value


@lru_cache(maxsize=256)
def best_width(length: int) -> int | None:
    """The one that takes the fewest multiplications, or None if the length has none that fits."""

    def cost(width: int) -> float:
        return length / width * (width + -width % _LANES) / width + 2 * width

    fitting = [n for n in range(1, _WIDEST + 1) if not length % n and length // n <= _HIGHEST]
    return min(fitting, key=cost) if fitting and length <= _LONGEST else None


def tables(g: Graph, height: Value, width: Value, scale: Value, kind: Kind) -> Tables:
    """In float64. Each of the lengths is a vector of one element."""
    length, groups = height * width, height / 2 + 1
    is_real = kind.takes_half or kind.gives_half
    direction = 1 if kind.inverse != kind.takes_half else -1

    def axis(count: Value | int, following: int) -> Value:
        steps = counting(g, count if isinstance(count, Value) else g.constant([count]))
        return g.Unsqueeze(steps, list(range(1, following + 1))) if following else steps

    def cosines(quarters: Value, period: Value) -> Value:
        """Of angles in units of which four times `period` make a turn."""
        known = roots(g, counting(g, period * 4), period * 4, False).real
        return g.Gather(known, g.Mod(quarters, period * 4))

    down = cosines(axis(groups, 2) * axis(height, 0) * 4 - axis(2, 1) * height, height)

    group, is_sine, column = axis(groups, 6), axis(2, 5), axis(width, 4)
    part_taken, part_given = axis(1 if is_real else 2, 3), axis(2, 0)
    rising = group + axis(width, 1) * height
    # A real signal needs only one of each term and its twin.
    is_negated = (rising * 2 > length).astype(dt.int64) if is_real else axis(2, 2)
    sign = (1 - is_negated * 2) * direction
    quarters = sign * (rising * column * 4 + is_sine * length) + (part_taken - part_given) * length
    side = width * (2 if is_real else 4)
    across = cosines(quarters, length) * scale

    if kind.takes_half:
        # The first group, and the last of an even height, already hold both of each pair of twins.
        across = across * ((group > 0) & (group * 2 < height)).astype(dt.float64) + across
        term = g.Min(rising, length - rising)
        # A term with no twin has no imaginary part, whatever is given for it.
        order = term * 2 + part_given * ((term > 0) & (term * 2 < length)).astype(dt.int64)
    else:
        term = axis(length / 2 + 1 if is_real else length, 1)
        is_negated = (g.Mod(term, height) >= groups).astype(dt.int64)
        rising = g.Mod(term * (1 - is_negated * 2), length)
        place = rising / height if is_real else rising / height + is_negated * width
        order = g.Mod(rising, height) * side + place * 2 + part_given

    down, across = shaped(g, down, groups * 2, height), shaped(g, across, groups, side, side)
    if kind.takes_half:
        down, across = g.Transpose(down), g.Transpose(across, perm=[0, 2, 1])
    return Tables(down, across, g.Reshape(order, [1, -1]).astype(dt.int32))


def by_tables(g: Graph, x: Value, known: Tables, kind: Kind) -> Value:
    """Along the last axis, which has the length that the tables take."""
    groups, side = g.size_of(known.across, 0), g.size_of(known.across, 1)
    every, real = g.constant([-1]), as_real(x)

    def with_axes(y: Value, *lengths: Value) -> Value:
        shape = g.Concat(*lengths, axis=0)
        return g.Reshape(y, shape).known_as(Type(y.dtype, len(lengths)))

    def reordered(rows: Value) -> Value:
        order = g.Expand(known.order, g.Concat(g.size_of(rows, 0), [1], axis=0))
        return g.GatherElements(rows, order.known_as(known.order.type), axis=1)

    def within_groups(y: Value) -> Value:
        by_group = g.Transpose(with_axes(y, every, groups, side), perm=[1, 0, 2])
        return g.Transpose(g.MatMul(by_group, known.across, input_class=SHORT), perm=[1, 0, 2])

    def down_columns(y: Value) -> Value:
        matrices = with_axes(y, every, g.size_of(known.down, 1), side / 2)
        return g.MatMul(known.down, matrices, input_class=SHORT)

    if kind.takes_half:
        y = down_columns(within_groups(reordered(g.Flatten(real, axis=-2))))
        last = [g.size_of(y, 1) * g.size_of(y, 2)]
    else:
        y = reordered(g.Flatten(within_groups(down_columns(real))))
        last = [g.size_of(y, 1) / 2, g.constant([2])]
    y = shaped(g, y, g.Shape(x, end=-1), *last).known_as(Type(y.dtype, x.rank + len(last) - 1))
    return y if kind.takes_half else from_pairs(y)
