"""Similarities that round nothing, and make the eigenvalues of a general matrix easier to find."""

from __future__ import annotations

import math

from eagerops import _dtypes as dt
from eagerops._array.linalg import stacks
from eagerops._array.linalg.control import for_each, while_any
from eagerops._array.linalg.stacks import rows_at, transposed
from eagerops._compiler.graph import Graph
from eagerops._compiler.value import Value

_MOST_STEPS = 200
# As natural logarithms: a change too small to go on for, and a scale whose square is still finite.
_SMALL_STEP = 0.05
_LARGEST_SCALE = 350
# Rows that differ by less than this factor may keep their order. float64 spans fewer such grades.
_GRADE = 32
_MOST_GRADES = 512


def balanced(g: Graph, a: Value) -> tuple[Value, Value, Value]:
    """inv(D) P a P* D, the diagonal of D as a column, and the order of rows that P makes.

    P makes the matrix block triangular as far as its zeros allow. D gives each row of a block about
    the size of its column.
    """
    reaches = _reaches(g, a)
    in_block = reaches * transposed(g, reaches)
    sizes = stacks.magnitude(a) * in_block
    scales = _scales(g, sizes)
    ratios = transposed(g, scales) / scales
    order = _block_order(g, reaches, in_block, g.ReduceMax(sizes * ratios, [2]))

    def reordered(x: Value) -> Value:
        return transposed(g, rows_at(g, transposed(g, rows_at(g, x, order)), order))

    return reordered(a * ratios), rows_at(g, scales, order), order


def _reaches(g: Graph, a: Value) -> Value:
    """1 where a chain of nonzero elements leads from a row's index to a column's, and else 0."""
    linked = ~a.equals(0) | g.positions(a, -2).equals(g.positions(a, -1))
    doublings = g.Ceil(g.Log(g.size_of(a, 1).astype(dt.float64)) / math.log(2)).astype(dt.int64)

    def step(g: Graph, _: Value, reaches: Value) -> list[Value]:
        return [g.Min(g.MatMul(reaches, reaches), 1)]

    return for_each(g, doublings, step, linked.astype(dt.float64))[0]


def _block_order(g: Graph, reaches: Value, in_block: Value, sizes: Value) -> Value:
    """Each index comes before those that it reaches. An upper triangular matrix keeps its order.

    Within a block, much larger rows come first, where the iteration does not swamp the small ones.
    """
    n = g.size_of(reaches, 1).astype(dt.float64)
    first, block = (g.ArgMax(x, axis=2).astype(dt.float64) for x in (reaches, in_block))
    key = (first * n - g.ReduceSum(reaches, [2])) * n + block
    grades = g.Floor((g.Log(g.ReduceMax(sizes, [1])) - g.Log(sizes)) / math.log(_GRADE))
    key = key * _MOST_GRADES + g.Where(grades < _MOST_GRADES, grades, 0)
    return stacks.sorting_order(g, key, falling=False)


def _scales(g: Graph, sizes: Value) -> Value:
    def step(g: Graph, _: Value, unfinished: Value, logarithms: Value) -> list[Value]:
        scaled = sizes * g.Exp(transposed(g, logarithms) - logarithms)
        rows, columns = g.ReduceSum(scaled, [2]), transposed(g, g.ReduceSum(scaled, [1]))
        # Half of what would balance one index alone, since all of them move at once.
        change = (g.Log(rows) - g.Log(columns)) / 4
        change = g.Where(unfinished & (abs(change) < math.inf), change, 0)
        moved = g.Max(g.Min(logarithms + change, _LARGEST_SCALE), -_LARGEST_SCALE)
        return [g.ReduceMax(abs(change), [1]) > _SMALL_STEP, moved]

    start = g.full_like(g.Slice(sizes, [0], [1], [2]), 0)
    _, logarithms = while_any(g, g.constant([_MOST_STEPS]), step, start.equals(0), start)
    return stacks.power_of_two(g, logarithms + math.log(2) / 2)
