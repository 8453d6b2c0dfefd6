"""The singular value decomposition: a QR decomposition, and Jacobi's method on the rows of R.

Sorting the rows and pivoting the columns saves sweeps, and keeps the small singular values of a
badly scaled matrix accurate.
"""

from __future__ import annotations

from typing import NamedTuple

from eagerops import _dtypes as dt
from eagerops._array.composite import composite, tensor
from eagerops._array.linalg import householder, jacobi, stacks
from eagerops._array.linalg.control import any_of, branch, unless
from eagerops._array.linalg.stacks import adjoint, rows_at
from eagerops._compiler.graph import Graph
from eagerops._compiler.value import Value
from eagerops._core.tensor import Tensor
from eagerops._typing import Operand


class SVDResult(NamedTuple):
    """A matrix as `U @ diag(S) @ Vh`, with the singular values S in falling order.

    Attributes:
        U: The left singular vectors, as columns.
        S: The singular values, the greatest first.
        Vh: The conjugates of the right singular vectors, as rows.
    """

    U: Tensor
    S: Tensor
    Vh: Tensor


def decomposed(g: Graph, a: Value, vectors: bool = True, full: bool = False) -> list[Value]:
    """S, and then U and Vh if `vectors` are wanted, all in the working precision."""

    def compute(g: Graph, stack: Value) -> list[Value]:
        stack = unless(g, any_of(g, g.IsNaN(stack)), "the matrix contains NaN", stack)
        is_wide = g.size_of(stack, 1) < g.size_of(stack, 2)
        (tall,) = branch(g, is_wide, lambda g: [adjoint(g, stack)], lambda g: [stack])
        s, *bases = _of_tall(g, tall, vectors, full)
        if vectors:
            bases = branch(
                g, is_wide, lambda g: [adjoint(g, y) for y in bases[::-1]], lambda g: bases
            )
        return [g.Squeeze(s, [2]), *bases]

    def of_nothing(g: Graph) -> list[Value]:
        m, n = g.size_of(a, -2), g.size_of(a, -1)
        k = g.Min(m, n)
        shapes = [(m, m), (n, n)] if full else [(m, k), (k, n)]
        bases = [stacks.identity(g, a, *shape) for shape in shapes if vectors]
        return [stacks.filled(g, a, 0, dt.float64, k), *bases]

    return stacks.on_stack(g, a, compute, of_nothing)


def _of_tall(g: Graph, stack: Value, vectors: bool, full: bool) -> list[Value]:
    scale = stacks.scale_of(g, stack)
    a = stack / scale
    by_size = stacks.sorting_order(g, g.ReduceMax(stacks.magnitude(a), [2]), falling=True)
    reflections, r = householder.triangularized(g, rows_at(g, a, by_size), pivoting=True)
    rows, *rotation = jacobi.orthogonalized(g, r, vectors)
    lengths = stacks.lengths_along(g, rows, 2)
    order = stacks.sorting_order(g, lengths, falling=True)
    s = rows_at(g, lengths, order)
    if not vectors:
        return [s * scale]
    m, n = g.size_of(a, 1), g.size_of(a, 2)
    inner = adjoint(g, rows_at(g, rotation[0], order))
    inner = g.Pad(inner, g.Concat([0], m - n, axis=0), None, [1])
    if full:
        others = g.Slice(stacks.identity(g, a, m, m), n, m, [2])
        inner = g.Concat(inner, others, axis=2)
    u = householder.product_with(g, reflections, inner)
    return [
        s * scale,
        rows_at(g, u, stacks.inverse_order(g, by_size)),
        _basis(g, rows_at(g, rows, order), s),
    ]


def _basis(g: Graph, rows: Value, lengths: Value) -> Value:
    """Orthogonal rows made unit vectors. Those that vanish, which come last, are filled in."""
    vanishes = lengths < jacobi.SHORTEST_ROW
    units = rows / g.Max(lengths, stacks.SMALLEST_NORMAL)

    def completed(g: Graph) -> list[Value]:
        n = g.size_of(rows, 1)
        reflections, r = householder.triangularized(g, adjoint(g, units))
        q = adjoint(g, householder.product_with(g, reflections, stacks.identity(g, rows, n, n)))
        aligned = g.Where(stacks.diagonal_column(g, r.real) < 0, -q, q)
        return [g.Where(vanishes, aligned, units)]

    return branch(g, any_of(g, vanishes), completed, lambda g: [units])[0]


@composite("svd")
def _svd(g: Graph, x: Value, *, full: bool) -> list[Value]:
    s, u, vh = decomposed(g, stacks.matrices(x), full=full)
    return stacks.rounded((u, s, vh), stacks.result_dtype(x))


def svd(x: Operand, /, *, full_matrices: bool = True) -> SVDResult:
    """Factor each matrix as `U @ diag(S) @ Vh`, with the singular values S in falling order.

    A column of U and its row of Vh may both have the other sign than in NumPy, or another complex
    phase.

    Args:
        x: A matrix, [m, n], or a stack of them.
        full_matrices: Whether U and Vh are square. If not, they have `min(m, n)` vectors each,
            which costs far less for a tall matrix.

    Raises:
        LinAlgError: If a matrix has NaN.

    Examples:
        >>> u, s, vh = eo.linalg.svd([[1.0, 2.0], [3.0, 4.0]])
        >>> (u * s @ vh).round(6)
        Tensor([[1., 2.],
                [3., 4.]], dtype=float64)
    """
    return SVDResult(*_svd.several(tensor(x), full=bool(full_matrices)))


@composite("svdvals")
def _svdvals(g: Graph, x: Value) -> list[Value]:
    return stacks.rounded(decomposed(g, stacks.matrices(x), vectors=False), stacks.result_dtype(x))


def svdvals(x: Operand, /) -> Tensor:
    """The singular values of each matrix, the greatest first.

    Args:
        x: A matrix, [m, n], or a stack of them.

    Examples:
        >>> eo.linalg.svdvals([[0.0, 2.0], [-3.0, 0.0]]).round(6)
        Tensor([3., 2.], dtype=float64)
    """
    return _svdvals(tensor(x))
