"""The decompositions of symmetric and Hermitian matrices. They read one triangle only."""

from __future__ import annotations

from typing import Any, NamedTuple

from eagerops import _dtypes as dt
from eagerops._array.composite import composite, tensor
from eagerops._array.linalg import jacobi, stacks
from eagerops._array.linalg.control import any_of, for_each, unless
from eagerops._array.linalg.stacks import adjoint
from eagerops._compiler.graph import Graph
from eagerops._compiler.value import Value
from eagerops._core.tensor import Tensor
from eagerops._typing import Operand


class EighResult(NamedTuple):
    """The rising eigenvalues, and the eigenvector of each as a column of a matrix.

    Attributes:
        eigenvalues: [..., n], real and rising.
        eigenvectors: [..., n, n], with an orthonormal column for each eigenvalue.
    """

    eigenvalues: Tensor
    eigenvectors: Tensor


def _lower_factor(g: Graph, stack: Value) -> Value:
    rows = g.positions(stack, -2)

    def step(g: Graph, k: Value, a: Value) -> list[Value]:
        column = g.Gather(a, k, axis=2)
        pivot = g.Gather(column.real, k, axis=1)
        root = g.Sqrt(pivot)
        below = g.Where(rows > k, column / root, 0)
        own = g.Where(rows.equals(k), root.astype(a.dtype), below)
        return [a - below * adjoint(g, below), own, pivot]

    _, columns, pivots = for_each(g, g.size_of(stack, 1), step, stack)
    lower = g.Transpose(g.Squeeze(columns, [3]), perm=[1, 2, 0])
    return unless(g, any_of(g, pivots <= 0), "the matrix is not positive definite", lower)


@composite("cholesky")
def _cholesky(g: Graph, x: Value, *, upper: bool) -> list[Value]:
    a = stacks.square(g, stacks.matrices(x))

    def compute(g: Graph, stack: Value) -> list[Value]:
        if upper:  # The factor of the transpose is the transpose of the upper factor.
            return [stacks.transposed(g, _lower_factor(g, stacks.transposed(g, stack)))]
        return [_lower_factor(g, stack)]

    return stacks.rounded(stacks.on_stack(g, a, compute, lambda g: [a]), stacks.result_dtype(x))


def cholesky(x: Operand, /, *, upper: bool = False) -> Tensor:
    """The lower triangular L for which `L @ L.conj().mT` is the given matrix.

    Args:
        x: A symmetric or Hermitian matrix that is positive definite, or a stack of them.
        upper: Whether to give the conjugate transpose of L instead.

    Raises:
        LinAlgError: If a matrix is not positive definite.

    Examples:
        >>> eo.linalg.cholesky([[4.0, 2.0], [2.0, 10.0]])
        Tensor([[2., 0.],
                [1., 3.]], dtype=float64)
    """
    return _cholesky(tensor(x), upper=bool(upper))


def _mirrored(g: Graph, x: Value, upper: bool) -> Value:
    triangle = g.Trilu(x, 1 if upper else -1, upper=upper)
    diagonal = g.Trilu(g.Trilu(x.real), upper=0)
    return triangle + adjoint(g, triangle) + diagonal.astype(x.dtype)


@composite("hermitian")
def mirrored_lower_triangle(g: Graph, x: Value) -> Value:
    return _mirrored(g, stacks.square(g, x).astype(stacks.result_dtype(x)), upper=False)


def _eigensystem(g: Graph, x: Value, *, upper: bool, vectors: bool) -> list[Value]:
    a = stacks.square(g, stacks.matrices(x))

    def compute(g: Graph, stack: Value) -> list[Value]:
        whole = _mirrored(g, stack, upper)
        scale = stacks.scale_of(g, whole)
        values, *rotation = jacobi.diagonalized(g, whole / scale, vectors)
        order = stacks.sorting_order(g, values, falling=False)
        # The quotient is NaN for a matrix that is not finite, and so was never rotated.
        bases = [adjoint(g, stacks.rows_at(g, j, order)) * (scale / scale) for j in rotation]
        return [g.Squeeze(stacks.rows_at(g, values, order) * scale, [2]), *bases]

    def of_nothing(g: Graph) -> list[Value]:
        values = stacks.filled(g, a, 0, dt.float64, g.size_of(a, -1))
        return [values, a] if vectors else [values]

    return stacks.rounded(stacks.on_stack(g, a, compute, of_nothing), stacks.result_dtype(x))


_eigh, _eigvalsh = composite("eigh")(_eigensystem), composite("eigvalsh")(_eigensystem)


def eigh_of_triangle(x: Any, upper: bool) -> EighResult:
    return EighResult(*_eigh.several(tensor(x), upper=upper, vectors=True))


def eigvalsh_of_triangle(x: Any, upper: bool) -> Tensor:
    return _eigvalsh(tensor(x), upper=upper, vectors=False)


def eigh(x: Operand, /) -> EighResult:
    """The rising eigenvalues of a Hermitian matrix, and its orthonormal eigenvectors as columns.

    An eigenvector may have the other sign than in NumPy, or another complex phase.

    Args:
        x: A symmetric or Hermitian matrix, or a stack of them. Only the lower triangle is read.

    Examples:
        >>> values, vectors = eo.linalg.eigh([[2.0, 1.0], [1.0, 2.0]])
        >>> values.round(6)
        Tensor([1., 3.], dtype=float64)
        >>> abs(vectors[:, 0]).round(3)
        Tensor([0.707, 0.707], dtype=float64)
    """
    return eigh_of_triangle(x, upper=False)


def eigvalsh(x: Operand, /) -> Tensor:
    """The rising eigenvalues of a Hermitian matrix.

    Args:
        x: A symmetric or Hermitian matrix, or a stack of them. Only the lower triangle is read.

    Examples:
        >>> eo.linalg.eigvalsh([[2.0, 1.0], [1.0, 2.0]]).round(6)
        Tensor([1., 3.], dtype=float64)
    """
    return eigvalsh_of_triangle(x, upper=False)
