"""The elements that a sort would put in given places, found without one where that is quicker."""

from __future__ import annotations

import math

from eagerops import _dtypes as dt
from eagerops._array.composite import composite
from eagerops._array.sorting import leading
from eagerops._compiler.graph import Graph
from eagerops._compiler.input_class import SHORT
from eagerops._compiler.value import Value

# Selecting once takes about as long as sorting rows of this length,
_SHORTEST_ROW = 32
# and each further place pays only if the rows are this many times as long again.
_GROWTH = 8


@composite("select")
def neighbours(g: Graph, rows: Value, places: Value) -> list[Value]:
    """What a sort of real rows puts at each of `places`, and right after it.

    A place outside the row stands for the nearer end. A row that is empty or has a NaN gives NaN.
    """
    count = g.size_of(rows, -1)
    wanted = [g.Max(g.Min(at, count - 1), 0) for at in (places, places + 1)]

    def by_sorting(g: Graph) -> list[Value]:
        ordered = leading(g, rows, None, -1, largest=False)[0]
        if rows.dtype in dt.FLOATS:
            ordered = g.Pad(ordered, [0, 1], math.nan, [-1]).known_as(rows.type)
        return [_columns(g, ordered, at) for at in wanted]

    def by_selecting(g: Graph) -> list[Value]:
        def step(g: Graph, turn: Value, *found: Value) -> list[Value]:
            pair = _pair(g, rows, *(g.Gather(at, turn) for at in wanted))
            longer = [g.Concat(*both, axis=-1) for both in zip(found, pair, strict=True)]
            return [g.Squeeze(turn + 1) < g.Size(places), turn + 1, *longer]

        nothing = g.Slice(rows, [0], [0], [-1]).known_as(rows.type)
        return g.repeat(step, g.constant([0]), nothing, nothing)[1:]

    if g.target.is_cpu and not g.target.is_portable:
        further = (g.Size(places) - 1).astype(dt.float64)
        pays = count.astype(dt.float64) >= g.Exp(further * math.log(_GROWTH)) * _SHORTEST_ROW
        found = g.branches(pays & (g.Size(rows) * g.Size(places) > 0), by_selecting, by_sorting)
    else:
        found = by_sorting(g)
    if rows.dtype not in dt.FLOATS:
        return found
    has_nan = g.ReduceSum(g.IsNaN(rows).astype(dt.float32), [rows.rank - 1], input_class=SHORT) > 0
    return [g.Where(has_nan, math.nan, each, strict=True) for each in found]


def _columns(g: Graph, rows: Value, places: Value) -> Value:
    shape = g.Concat(g.Shape(rows, end=-1), g.Shape(places), axis=0)
    spread = g.Expand(places, shape).known_as(rows.type._replace(dtype=dt.int64))
    return g.GatherElements(rows, spread, axis=-1)


def _pair(g: Graph, rows: Value, low: Value, high: Value) -> list[Value]:
    """`high` is `low` or the next place. TopK selects, if it need not sort what it takes."""
    count, taken = g.size_of(rows, -1), high - low + 1

    def innermost(g: Graph, k: Value, largest: bool) -> list[Value]:
        part = g.op("TopK", rows, k, largest=largest, sorted=0, outputs=2)[0]
        ends = leading(g, part, taken, -1, not largest)[0]
        pair = [g.Slice(ends, [0], [1], [-1]), g.Slice(ends, [-1], [2], [-1])]
        return pair if largest else pair[::-1]

    return g.branches(
        low * 2 < count,
        lambda g: innermost(g, high + 1, largest=False),
        lambda g: innermost(g, count - low, largest=True),
    )
