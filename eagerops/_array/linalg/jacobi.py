"""Jacobi's method. Each round rotates disjoint pairs of rows, and a sweep meets every pair once.

The matrices must have been scaled to about 1.
"""

from __future__ import annotations

import math
from collections.abc import Sequence

from eagerops import _dtypes as dt
from eagerops._array.linalg import stacks
from eagerops._array.linalg.control import Body, any_of, for_each, unless, while_any
from eagerops._array.linalg.stacks import EPSILON, adjoint, magnitude, squared
from eagerops._compiler.graph import Graph
from eagerops._compiler.value import Value

# Ten are usual.
_MOST_SWEEPS = 100
# It is added to the diagonal in tests of convergence, so that they ask for nothing that underflows.
_FLOOR = 1e-280
# Shorter rows than this may not have been made orthogonal.
SHORTEST_ROW = 1e-130


def orthogonalized(g: Graph, x: Value, vectors: bool) -> list[Value]:
    """J x with orthogonal rows, for a square x; and the unitary J, if `vectors` are wanted."""
    n = g.size_of(x, 1)
    # The identity stands beside x, so that one product rotates both.
    both = _with_even(g, g.Concat(x, stacks.identity(g, x, n, n), axis=2) if vectors else x, 1)
    pairs = _next_pairs(g, both)
    apart = (~g.positions(both, -2).equals(g.Squeeze(g.positions(both, -2), [1]))).astype(
        dt.float64
    )

    def own(g: Graph, both: Value) -> Value:
        return g.Slice(both, [0], n, [-1]) if vectors else both

    def gram(g: Graph, both: Value) -> list[Value]:
        rows = own(g, both)
        products = g.MatMul(rows, adjoint(g, rows))
        return [stacks.diagonal_column(g, products.real), products * apart]

    def rotate(g: Graph, tolerance: Value, both: Value) -> list[Value]:
        paired = g.Gather(both, pairs, axis=1)
        rows = own(g, paired)
        upper, lower = _halves(g, rows)
        coupling = g.ReduceSum(upper * lower.conj(), [3])
        t = _tangent(g, g.ReduceSum(squared(rows), [3]), coupling, tolerance)
        return [_rotated(g, _rotation(g, t), paired)]

    both = g.Slice(_converged(g, gram, rotate, [both])[0], [0], n, [1])
    return [own(g, both), g.Slice(both, n, [stacks.END], [2])] if vectors else [both]


def diagonalized(g: Graph, x: Value, vectors: bool) -> list[Value]:
    """The diagonal of J x J* as a column, for a Hermitian x; and J, if `vectors` are wanted."""
    n = g.size_of(x, 1)
    a = _with_even(g, _with_even(g, x, 1), 2)
    count, pairs = g.size_of(a, 1), _next_pairs(g, a)
    rows, columns = g.positions(a, -2), g.positions(a, -1)
    in_other_pairs = (~(rows / 2).equals(columns / 2)).astype(dt.float64)
    first, second = (g.Gather(pairs, [at], axis=1) for at in (0, 1))
    couplings = first * count + second

    # The diagonal is kept apart, where each rotation changes it with one rounding.
    def rotate(g: Graph, tolerance: Value, diagonal: Value, off: Value, *j: Value) -> list[Value]:
        coupling = g.Gather(g.Reshape(off, [0, -1, 1]), couplings, axis=1)
        diagonal = g.Gather(diagonal, pairs, axis=1)
        t = _tangent(g, diagonal, coupling, tolerance)
        diagonal = diagonal + (t * coupling.conj()).real * g.constant([[-1.0], [1.0]])
        rotation = _rotation(g, t)

        def turned(y: Value) -> Value:
            return _rotated(g, rotation, g.Gather(y, pairs, axis=1))

        off = turned(adjoint(g, turned(off))) * in_other_pairs
        return [g.Reshape(diagonal, [0, -1, 1]), off, *map(turned, j)]

    state = [stacks.diagonal_column(g, a.real), g.Where(rows.equals(columns), 0, a)]
    state += [stacks.identity(g, a, count, n)] if vectors else []
    diagonal, _, *j = _converged(g, lambda g, *state: state[:2], rotate, state)
    return [g.Slice(y, [0], n, [1]) for y in (diagonal, *j)]


def _converged(g: Graph, parts: Body, rotate: Body, state: Sequence[Value]) -> list[Value]:
    """The state after enough sweeps. `parts` gives the diagonal, and what is to vanish."""
    count = g.size_of(state[0], 1)
    # Looser than a rotation's own test, by more than the two can differ in rounding.
    allowed = (g.Sqrt(count.astype(dt.float64)) + 2) * EPSILON

    def is_unfinished(g: Graph, state: Sequence[Value]) -> Value:
        diagonal, off = parts(g, *state)
        roots = g.Sqrt(abs(diagonal) + _FLOOR)
        return g.ReduceMax(magnitude(off) > roots * allowed * stacks.transposed(g, roots), [1, 2])

    def sweep(g: Graph, _: Value, unfinished: Value, *state: Value) -> list[Value]:
        # A matrix that is finished stays as it is, whatever else is in the stack.
        tolerance = g.Unsqueeze(g.Where(unfinished, g.constant(EPSILON), math.inf), [3])
        swept = for_each(g, count - 1, lambda g, _, *state: rotate(g, tolerance, *state), *state)
        return [is_unfinished(g, swept), *swept]

    most = g.constant([_MOST_SWEEPS])
    unfinished, first, *others = while_any(g, most, sweep, is_unfinished(g, state), *state)
    return [unless(g, any_of(g, unfinished), "the iteration did not converge", first), *others]


def _with_even(g: Graph, x: Value, axis: int) -> Value:
    """An odd row out is paired with zeros, with which it is never rotated."""
    return g.Pad(x, g.Concat([0], g.Mod(g.size_of(x, axis), 2), axis=0), None, [axis])


def _next_pairs(g: Graph, x: Value) -> Value:
    """Where the pairs of a round come from. After a sweep, each row is back in its place.

    The first row stays, and the others go round in a ring: up the even places and down the odd.
    """
    count = g.size_of(x, 1)
    places = g.Reshape(g.index_range(0, g.Squeeze(count)), [-1, 2])
    sources = places + g.constant([-2, 2])
    return g.Where(places > 0, g.Max(g.Where(sources > count, count - 2, sources), 1), 0)


def _halves(g: Graph, paired: Value) -> list[Value]:
    return g.op("Split", paired, [1, 1], axis=2, outputs=2)


def _tangent(g: Graph, diagonal: Value, coupling: Value, tolerance: Value) -> Value:
    """Of the least rotation that makes a Hermitian 2 by 2 matrix diagonal, unless it nearly is."""
    size = magnitude(coupling)
    is_needed = size > g.ReduceProd(g.Sqrt(abs(diagonal) + _FLOOR), [2]) * tolerance
    upper, lower = _halves(g, diagonal)
    gap = (lower - upper) * 0.5
    scale = abs(gap) + size
    gap, coupling = gap / scale, coupling / scale
    root = g.Sqrt(gap * gap + squared(coupling))
    return g.Where(is_needed, coupling / (gap + g.Where(gap < 0, -root, root)), 0)


def _rotation(g: Graph, t: Value) -> Value:
    """Less the identity. A cosine that rounds to 1 would lengthen the rows at every round."""
    square = squared(t)
    secant = g.Sqrt(square + 1)
    diagonal = (square / (-1 - secant)).astype(t.dtype)
    return g.Reshape(g.Concat(diagonal, -t, t.conj(), diagonal, axis=3), [0, 0, 2, 2]) / secant


def _rotated(g: Graph, rotation: Value, paired: Value) -> Value:
    rotated = paired + g.MatMul(rotation, paired)
    rows = g.Reshape(rotated, g.Concat([0, -1], g.size_of(rotated, 3), axis=0))
    return rows.known_as(rows.type._replace(rank=3))
