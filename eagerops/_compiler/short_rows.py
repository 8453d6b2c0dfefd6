"""Graphs for tensors whose last axes are short, as those of pixels and boxes are.

The CPU's kernels spend 8 to 25 ns on each run of adjacent elements, however short it is. Only the
transposition of a matrix, and Expand along leading axes, are free of that cost.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from eagerops._compiler.graph import Graph
from eagerops._compiler.types import Type
from eagerops._compiler.value import Value
from eagerops._dtypes import Array

# How an operand is broadcast: whole rows are repeated, or one element fills each row.
ROW, COLUMN = "row", "column"

_LONGEST_REPEATED_ROW = 32
_LONGEST_FILLED_ROW = 8
# Two transpositions move about this many elements in the time that a kernel takes for one run.
_ELEMENTS_PER_RUN = 8


def has_short_rows(x: Array) -> bool:
    """Whether it is faster to move the last axis away and back than to work row by row."""
    return x.ndim > 1 and 1 < x.shape[-1] <= _ELEMENTS_PER_RUN and x.dtype.kind in "biuf"


def broadcast_kind(own: tuple[int, ...], whole: tuple[int, ...]) -> str | None:
    """How a shape is broadcast to another, if that is done in runs so short as to be slow."""
    if own == whole or len(whole) < 2 or len(own) > len(whole) or math.prod(own) < 2:
        return None
    if own[-1] == 1 < whole[-1]:
        return COLUMN if whole[-1] <= _LONGEST_FILLED_ROW and own[-2] > 1 else None
    size = math.prod(own)
    return ROW if size == own[-1] == whole[-1] and size <= _LONGEST_REPEATED_ROW else None


@contextmanager
def at_one_rank(g: Graph) -> Iterator[None]:
    """For operands whose last axis has one element.

    The kernels take such an axis for a run if another operand, such as a scalar, has fewer axes.
    """
    before, g.root.aligns_ranks = g.root.aligns_ranks, True
    try:
        yield
    finally:
        g.root.aligns_ranks = before


def spread(g: Graph, x: Value, like: Value, kind: str) -> Value:
    """`x` broadcast against `like`, whose rank is at least its own."""
    if kind == ROW:
        return g.Expand(x, g.Shape(like)).known_as(Type(x.dtype, like.rank))
    if x.rank < like.rank:
        x = g.Unsqueeze(x, list(range(like.rank - x.rank)))
    return by_planes(g, x, lambda planes, axes: g.Expand(planes, g.Gather(g.Shape(like), axes)))


def by_planes(g: Graph, x: Value, function: Callable[[Value, list[int]], Value]) -> Value:
    """A function of `x` with its last axis first, and of the order that its axes then have."""
    axes = [x.rank - 1, *range(x.rank - 1)]
    planes = function(g.Transpose(x, perm=axes), axes).known_as(x.type)
    return g.Transpose(planes, perm=[*range(1, x.rank), 0])


def gains_from_copies(x: Array, axis: int, count: int) -> bool:
    """Whether `each_repeated` is the faster way to repeat along an axis."""
    run = math.prod(x.shape[axis + 1 :])
    return (
        run <= _ELEMENTS_PER_RUN // 2 and count <= _LONGEST_REPEATED_ROW and x.dtype.kind in "biuf"
    )


def each_repeated(g: Graph, rows: Value, count: Value) -> Value:
    """A matrix with each row `count` times over, by whole copies of its transpose."""
    shape = g.Concat(g.Reshape(count, [1]), [1, 1], axis=0)
    copies = g.Expand(g.Transpose(rows), shape).known_as(Type(rows.dtype, 3))
    return g.Transpose(g.Flatten(copies, axis=2))


def gains_from_front(shape: Sequence[int], axis: int, runs: int) -> bool:
    """Whether `at_front` is the faster way to copy this many runs from along an axis."""
    length, inner = shape[axis], math.prod(shape[axis + 1 :])
    return (
        math.prod(shape[:axis]) >= _ELEMENTS_PER_RUN
        and inner <= _ELEMENTS_PER_RUN
        and length * inner <= 2 * runs * _ELEMENTS_PER_RUN
    )


def at_front(
    g: Graph, axis: int, along_first: Callable[..., Value], *values: Value, rank: int | None = None
) -> Value:
    """A function of the first axis, applied along `axis`. The axes before it become one last axis.

    The values agree in those axes. `rank` is the result's, if it is not that of the first value.
    """

    def turned(x: Value) -> Value:
        rows = g.Flatten(x, axis=axis)
        shape = g.Concat(g.Shape(x, start=axis), g.size_of(rows, 0), axis=0)
        moved = g.Reshape(g.Transpose(rows), shape, allowzero=1)
        return moved.known_as(Type(x.dtype, x.rank - axis + 1))

    first = values[0]
    result = Type(first.dtype, first.rank if rank is None else rank)
    y = along_first(*map(turned, values))
    shape = g.Concat(g.Shape(first, end=axis), g.Shape(y, end=-1), axis=0)
    return g.Reshape(g.Transpose(g.Flatten(y, axis=-1)), shape, allowzero=1).known_as(result)
