"""Ordering integers by counting them, which is many times quicker than the CPU's sort."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

from eagerops import _dtypes as dt
from eagerops._compiler import pieces
from eagerops._compiler.function import WORTH_TUNING
from eagerops._compiler.graph import Graph
from eagerops._compiler.input_class import InputClass
from eagerops._compiler.value import Value

_LARGE = InputClass(large=True)


class Tally(NamedTuple):
    length: Value
    least: Value
    # For each element, how far it is above the least.
    bins: Value
    # For each whole number from the least to the greatest, how often it occurs.
    counts: Value


def can_count(x: dt.Array) -> bool:
    return x.size >= WORTH_TUNING and x.dtype.kind in "biu" and x.dtype != dt.uint64


def if_narrow(
    g: Graph,
    x: Value,
    by_counting: Callable[[Graph, Tally], Sequence[Value]],
    otherwise: Callable[[Graph], Sequence[Value]],
) -> list[Value]:
    """`by_counting` of a vector that is longer than the range of its values."""

    def with_elements(g: Graph) -> list[Value]:
        least, greatest = (
            g.op(op_type, x, [0], input_class=_LARGE)[0].astype(dt.int64)
            for op_type in ("ReduceMin", "ReduceMax")
        )
        extent = greatest - least  # It is negative if it overflows.

        def counted(g: Graph) -> Sequence[Value]:
            def bins_of(g: Graph, part: Value) -> Value:
                wide = part.astype(dt.int32) if part.dtype.itemsize < 4 else part
                return (wide - least.astype(wide.dtype)).astype(dt.int32)

            def added(g: Graph, counts: Value, part: Value) -> Value:
                ones = g.full_like(part, 1, dt.int64)
                return g.ScatterElements(counts, bins_of(g, part), ones, reduction="add")

            zeros = g.Expand(g.constant(0, dt.int64), extent + 1).known_as(least.type)
            counts = pieces.folded(g, added, zeros, x)
            return by_counting(g, Tally(g.Shape(x), least, bins_of(g, x), counts))

        is_narrow = (extent >= 0) & (extent < g.Min(g.Shape(x), 2**31))
        return g.branches(is_narrow, counted, otherwise)

    x = x.astype(dt.uint8) if x.dtype == dt.bool_ else x
    return g.branches(g.Size(x) > 0, with_elements, otherwise)


def in_order(g: Graph, tally: Tally, dtype: dt.DType) -> Value:
    """The value goes up by one wherever the run of a number ends, also an empty run."""
    ends = g.Slice(g.CumSum(tally.counts, 0), [0], [-1])
    steps = g.Expand(g.constant(0, dt.int32), tally.length).known_as(tally.bins.type)
    steps = g.ScatterElements(steps, ends, g.full_like(ends, 1, dt.int32), reduction="add")
    bins = g.CumSum(steps, 0).astype(dt.uint8 if dtype == dt.bool_ else dtype)
    return (bins + tally.least.astype(bins.dtype)).astype(dtype)
