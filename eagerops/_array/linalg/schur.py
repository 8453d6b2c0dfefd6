"""The Schur form, by Francis's QR iteration with two shifts, which keeps a real matrix real.

Each matrix of a stack has a window of its own on the diagonal, in which the iteration works. The
matrices must have been scaled to about 1.
"""

from __future__ import annotations

from eagerops import _dtypes as dt
from eagerops._array.composite import flat
from eagerops._array.linalg import stacks
from eagerops._array.linalg.control import any_of, for_each, unless, while_any
from eagerops._array.linalg.householder import Reflection, reflection
from eagerops._array.linalg.stacks import EPSILON, magnitude, rows_at
from eagerops._compiler.graph import Graph
from eagerops._compiler.value import Value

# About two steps for each row are usual.
_PATIENT_STEPS_PER_ROW = 6
_MOST_STEPS_PER_ROW = 40
_STEPS_BETWEEN_ODD_SHIFTS = 10
# The product of two elements that are less than this could underflow.
_NEGLIGIBLE = 1e-140


def schur_form(g: Graph, a: Value, vectors: bool) -> list[Value]:
    """T = Z* a Z, upper triangular but for 2 by 2 blocks; and Z, if `vectors` are wanted."""
    n = g.size_of(a, 1)
    basis = [stacks.identity(g, a, n, n)] if vectors else []
    h, *basis = _hessenberg(g, g.constant([0]), n - 2, a, *basis)

    def step(
        g: Graph, turn: Value, unfinished: Value, low: Value, high: Value, h: Value, *basis: Value
    ) -> list[Value]:
        rows = g.positions(h, -2)
        x = g.Where(unfinished & (rows >= low), _shifted_column(g, h, low, high, turn), 0)
        state = _similar(g, reflection(g, x, rows.equals(low), rows_at(g, x, low))[0], h, *basis)
        first = g.ReduceMin(flat(g, g.Where(unfinished, low, n)))
        last = g.ReduceMax(flat(g, high))
        h, *others = _hessenberg(g, first, last - 1, *state)
        # Blocks with equal eigenvalues can stay linked by a rounding error that no step shrinks.
        overdue = (turn - (n + 4) * _PATIENT_STEPS_PER_ROW).astype(dt.float64)
        return [*_deflated(g, h, g.Max(overdue * EPSILON, _NEGLIGIBLE)), *others]

    most = (n + 10) * _MOST_STEPS_PER_ROW
    start = _deflated(g, h, g.constant(_NEGLIGIBLE))
    unfinished, _, _, t, *basis = while_any(g, most, step, *start, *basis)
    return [unless(g, any_of(g, unfinished), "the iteration did not converge", t), *basis]


def neighbours(g: Graph, x: Value, offset: int) -> Value:
    """For each row of each matrix, the row that is `offset` further down, or else zeros."""
    before, after = max(-offset, 0), max(offset, 0)
    return g.Slice(g.Pad(x, [before, after], None, [1]), [after], [-before or stacks.END], [1])


def subdiagonal(g: Graph, x: Value) -> Value:
    """As a column that ends with a 0."""
    return stacks.diagonal_column(g, neighbours(g, x, 1))


def _similar(g: Graph, h: Reflection, a: Value, *basis: Value) -> list[Value]:
    return [h.after(g, x) for x in (h.inverse().times(g, a), *basis)]


def _hessenberg(g: Graph, start: Value, stop: Value, *state: Value) -> list[Value]:
    """Clears these columns below the subdiagonal, but for rounding errors that are never read."""
    rows = g.positions(state[0], -2)

    def step(g: Graph, turn: Value, a: Value, *basis: Value) -> list[Value]:
        k = start + turn
        column, head = g.Gather(a, k, axis=2), k + 1
        x = g.Where(rows > k, column, 0)
        h, _ = reflection(g, x, rows.equals(head), g.Gather(column, head, axis=1))
        return _similar(g, h, a, *basis)

    return for_each(g, g.Max(stop - start, 0), step, *state)


def _deflated(g: Graph, h: Value, negligible: Value) -> list[Value]:
    """Whether a block of 3 or more rows is left, its first and last row, and h cleaned up."""
    rows, columns = g.positions(h, -2), g.positions(h, -1)
    sizes = magnitude(h)
    diagonal = stacks.diagonal_column(g, sizes)
    below = neighbours(g, subdiagonal(g, sizes), -1)
    beside = diagonal + neighbours(g, diagonal, -1)
    # A diagonal that vanishes, as a skew-symmetric matrix's does, is no measure.
    around = neighbours(g, below, -1) + neighbours(g, below, 1)
    beside = g.Where(beside > around * EPSILON, beside, around)
    # Ahues and Tisseur's test keeps a small element that would still move a small eigenvalue.
    above = neighbours(g, subdiagonal(g, stacks.transposed(g, sizes)), -1)
    values = stacks.diagonal_column(g, h)
    matters = below * above > diagonal * magnitude(values - neighbours(g, values, -1)) * EPSILON
    is_linked = ((below > beside * EPSILON) | matters) & (below > negligible)
    links = is_linked.astype(dt.float64)
    places = rows.astype(dt.float64)
    high = g.ReduceMax(links * neighbours(g, links, -1) * places, [1])
    low = g.ReduceMax(g.Where(places < high, (1 - links) * places, 0), [1])
    kept = (rows <= columns) | (rows.equals(columns + 1) & is_linked)
    return [high > 0, low.astype(dt.int64), high.astype(dt.int64), g.Where(kept, h, 0)]


def _shifted_column(g: Graph, h: Value, low: Value, high: Value, turn: Value) -> Value:
    """The window's first column of (h - s)(h - t), for the eigenvalues of its last 2 by 2 block."""

    def element(row: int, column: int) -> Value:
        return g.GatherElements(rows_at(g, h, high - row), high - column, axis=2)

    # A matrix that is finished has no window, and its result is not used.
    high = g.Max(high, 2)
    a, d, product = element(1, 1), element(0, 0), element(1, 0) * element(0, 1)
    # Other shifts now and then break the cycles that a permutation, for one, would go round in.
    is_odd = g.Mod(turn + 1, _STEPS_BETWEEN_ODD_SHIFTS).equals(0)
    size = (magnitude(element(0, 1)) + magnitude(element(1, 2))).astype(h.dtype)
    a, d = (g.Where(is_odd, d + size * 0.7, x) for x in (a, d))
    product = g.Where(is_odd, size * size * -0.4, product)
    rows = g.positions(h, -2)
    unit = rows.equals(low).astype(dt.float64)
    # The shifts are subtracted first, since they cancel most of a diagonal that has converged.
    once = g.Where(rows >= low, g.MatMul(h, unit) - d * unit, 0)
    on_diagonal = rows.equals(g.positions(h, -1)).astype(dt.float64)
    return g.MatMul(h - a * on_diagonal, once) - product * unit
