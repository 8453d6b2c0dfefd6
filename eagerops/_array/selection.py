"""The elements that a sort would put in given places, found without one where that is quicker."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from functools import partial

from eagerops import _dtypes as dt
from eagerops._array.composite import composite
from eagerops._array.sorting import leading
from eagerops._compiler.graph import Graph
from eagerops._compiler.input_class import SHORT, InputClass
from eagerops._compiler.value import Value
from eagerops._core.tensor import Tensor
from eagerops._runtime.device import CPU

# Selecting once takes about as long as sorting rows of this length,
_SHORTEST_ROW = 32
# and each further place pays only if the rows are this many times as long again.
_GROWTH = 8
# A partition sorts only one side if that is at most one part in this many, of a large enough input.
_SHARE = 4
_FEWEST_ELEMENTS = 1024
# A vector this long is narrowed down by a sample, with so many standard deviations to spare.
_WORTH_SAMPLING, _SAMPLE, _DEVIATIONS = 1 << 15, 1024, 3


def is_selectable(x: Tensor) -> bool:
    """Devices lack kernels for these graphs, and sort instead."""
    return x.device is CPU and x.dtype.kind in "biuf"


def _selection_hint(inputs: Sequence[dt.Array]) -> bool | None:
    rows = inputs[0]
    return (rows.ndim == 1 and rows.size >= _WORTH_SAMPLING and rows.dtype.kind != "b") or None


@composite("select", tune=_selection_hint)
def neighbours(g: Graph, rows: Value, places: Value, hint: bool = False) -> list[Value]:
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
        select = _by_sampling(g, rows) if hint else partial(_pair, rows=rows)

        def step(g: Graph, turn: Value, *found: Value) -> list[Value]:
            pair = select(g, *(g.Gather(at, turn) for at in wanted))
            longer = [g.Concat(*both, axis=-1) for both in zip(found, pair, strict=True)]
            return [g.Squeeze(turn + 1) < g.Size(places), turn + 1, *longer]

        nothing = g.Slice(rows, [0], [0], [-1]).known_as(rows.type)
        return g.repeat(step, g.constant([0]), nothing, nothing)[1:]

    if not g.target.is_portable:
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


def _pair(g: Graph, low: Value, high: Value, rows: Value) -> list[Value]:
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


def _by_sampling(g: Graph, vector: Value) -> Callable[[Graph, Value, Value], list[Value]]:
    """`_pair` among only the elements between two of a sample, which seldom fail to enclose it."""
    # An odd stride does not fall in step with the rows of an image.
    stride = g.Shape(vector) / (2 * _SAMPLE) * 2 + 1
    drawn = g.Slice(vector, [0], [2**62], [0], stride).known_as(vector.type)
    sample = leading(g, drawn, None, 0, largest=False)[0]
    size = g.Shape(sample)

    def select(g: Graph, low: Value, high: Value) -> list[Value]:
        among_all = partial(_pair, low=low, high=high, rows=vector)
        centre = low / stride
        deviation = g.Sqrt((centre * (size - centre) / size).astype(dt.float32))
        margin = (deviation.astype(dt.int64) + 1) * _DEVIATIONS

        def among_some(g: Graph) -> list[Value]:
            is_below = vector < g.Gather(sample, centre - margin)
            is_inside = (vector <= g.Gather(sample, centre + margin)) ^ is_below
            inside = g.Compress(vector, is_inside).known_as(vector.type)
            below = g.ReduceSum(is_below.astype(dt.int64), [0], input_class=InputClass(large=True))
            encloses = (below <= low) & (high < below + g.Shape(inside))
            return g.branches(
                encloses, lambda g: _pair(g, low - below, high - below, inside), among_all
            )

        return g.branches((centre >= margin) & (centre + margin < size), among_some, among_all)

    return select


@composite("partition")
def partitioning(g: Graph, rows: Value, kth: Value) -> Value:
    """Indices of real rows with the `kth` in its sorted place, and the others on their side of it.

    Near either end of a long row, only the elements from there to that end are sorted.
    """
    count = g.size_of(rows, -1)
    place = g.Mod(g.Reshape(kth, [1]), g.Max(count, 1))

    def by_sorting(g: Graph) -> Value:
        return leading(g, rows, None, -1, largest=False)[1]

    def least_first(g: Graph) -> Value:
        least = leading(g, rows, place + 1, -1, largest=False)[1]
        return g.Concat(least, _others(g, rows, least), axis=-1)

    def greatest_last(g: Graph) -> Value:
        backwards = leading(g, rows, count - place, -1, largest=True)[1]
        greatest = g.Slice(backwards, [-1], [-(2**62)], [-1], [-1])
        return g.Concat(_others(g, rows, greatest), greatest, axis=-1)

    # An export has this branch too, so that it leaves the others in the same order.
    pays = (g.Min(place + 1, count - place) * _SHARE <= count) & (g.Size(rows) >= _FEWEST_ELEMENTS)
    return g.branch(
        pays, lambda g: g.branch(place * 2 < count, least_first, greatest_last), by_sorting
    )


def _others(g: Graph, rows: Value, taken: Value) -> Value:
    """For each row, the rising indices that are not among `taken`."""
    # The index goes up by one more wherever it has to pass one that is taken.
    passed = leading(g, taken, None, -1, largest=False)[0] - g.positions(taken, -1)
    count = g.size_of(rows, -1) - g.size_of(taken, -1)
    shape = g.Concat(g.Shape(rows, end=-1), count + 1, axis=0)
    steps = g.Expand(g.constant(1, dt.int64), shape).known_as(taken.type)
    steps = g.ScatterElements(steps, passed, g.full_like(passed, 1), axis=-1, reduction="add")
    return g.Slice(g.CumSum(steps, -1), [0], count, [-1]).known_as(taken.type) - 1
