"""Where values would go in a sorted vector, by the quickest way that its size and spacing allow."""

from __future__ import annotations

from eagerops import _dtypes as dt
from eagerops._compiler.formulas import counting, search_sorted, sorts_before
from eagerops._compiler.graph import Graph
from eagerops._compiler.input_class import SHORT
from eagerops._compiler.value import Value

# Comparing this many pairs takes as long as the turns of a bisection do, however few the targets.
_FEW_PAIRS = 1 << 15
# Testing the spacing pays if there is a target for every so many elements.
_ELEMENTS_FOR_A_TARGET = 8


def insertion_points(g: Graph, rising: Value, targets: Value, right: bool) -> Value:
    """How many elements of the vector `rising` come before each of the vector `targets`."""

    def by_bisection(g: Graph) -> Value:
        return search_sorted(g, rising, targets, right)

    if not g.target.is_tuned_for_cpu or rising.dtype.kind not in "iuf":
        return by_bisection(g)
    length, count = g.Size(rising), g.Size(targets)

    def by_counting(g: Graph) -> Value:
        before = _is_before(g, g.Unsqueeze(rising, [0]), g.Unsqueeze(targets, [1]), right)
        total = g.ReduceSum(before.astype(dt.float32), [1], keepdims=0, input_class=SHORT)
        return total.astype(dt.int64)

    def by_spacing(g: Graph) -> Value:
        wide = rising.astype(dt.float64)
        first, last = g.Gather(wide, [0]), (length - 1).astype(dt.float64)
        scale = last / (g.Gather(wide, [-1]) - first)
        is_near = abs((wide - first) * scale - counting(g, length, dt.float64)) < 0.25
        is_even = g.ReduceMin(is_near.astype(dt.uint8), keepdims=0).astype(dt.bool_)

        def from_nearest(g: Graph) -> Value:
            # Rounding keeps the order, so the target lies between this element's neighbours.
            place = (targets.astype(dt.float64) - first) * scale + 0.5
            nearest = g.Clip(place, 0, last).astype(dt.int32)
            end = last.astype(dt.int32)
            if targets.dtype in dt.FLOATS:
                nearest = g.Max(g.Min(nearest, end), g.IsNaN(targets).astype(dt.int32) * end)
            before = _is_before(g, g.GatherElements(rising, nearest), targets, right)
            return (nearest + before.astype(dt.int32)).astype(dt.int64)

        return g.branch(is_even, from_nearest, by_bisection)

    may_be_even = (length > 1) & (length < 2**31) & (length <= count * _ELEMENTS_FOR_A_TARGET)
    is_few = (length * count <= _FEW_PAIRS) & (length * count > 0)
    return g.branch(is_few, by_counting, lambda g: g.branch(may_be_even, by_spacing, by_bisection))


def _is_before(g: Graph, element: Value, target: Value, right: bool) -> Value:
    return ~sorts_before(g, target, element) if right else sorts_before(g, element, target)
