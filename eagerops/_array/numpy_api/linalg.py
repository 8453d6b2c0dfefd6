"""`numpy.linalg`."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import reduce
from typing import Any, Literal, SupportsIndex, cast, overload

from eagerops import _array as xp
from eagerops import _dtypes as dt
from eagerops._array import matmul, matrix_transpose, vecdot
from eagerops._array.composite import axes_in, tensor, tensors
from eagerops._array.linalg import (
    eigen,
    elimination,
    householder,
    least_squares,
    products,
    singular,
    symmetric,
)
from eagerops._array.linalg.least_squares import lstsq
from eagerops._array.linalg.norms import MatrixOrder, matrix_norm, vector_norm
from eagerops._array.linalg.products import cross, diagonal, outer, tensordot, trace
from eagerops._array.linalg.singular import svdvals
from eagerops._array.numpy_api.argument_types import Destination
from eagerops._array.numpy_api.arguments import NO_VALUE, given, into, require_choice
from eagerops._array.sizes import integer, shapes_hold
from eagerops._core.symbolic import has_symbols
from eagerops._core.tensor import Tensor, describe
from eagerops._errors import InvalidValueError, LinAlgError
from eagerops._typing import Axes, Operand

__all__ = [
    "LinAlgError",
    "cholesky",
    "cond",
    "cross",
    "det",
    "diagonal",
    "eig",
    "eigh",
    "eigvals",
    "eigvalsh",
    "inv",
    "lstsq",
    "matmul",
    "matrix_norm",
    "matrix_power",
    "matrix_rank",
    "matrix_transpose",
    "multi_dot",
    "norm",
    "outer",
    "pinv",
    "qr",
    "slogdet",
    "solve",
    "svd",
    "svdvals",
    "tensordot",
    "tensorinv",
    "tensorsolve",
    "trace",
    "vecdot",
    "vector_norm",
]


def solve(a: Operand, b: Operand) -> Tensor:
    """Solve `a @ x = b` for x.

    Args:
        a: A square matrix, or a stack of them in the last two axes.
        b: The right-hand sides, as the columns of a matrix or of a stack of them. Only one of a
            single dimension is taken for a vector.

    Raises:
        LinAlgError: If a matrix is singular. Unlike in NumPy, that includes a pivot which is no
            more than its rounding error.

    Examples:
        >>> np.linalg.solve([[2.0, 1.0], [1.0, 3.0]], [4.0, 7.0]).round(6)
        Tensor([1., 2.], dtype=float64)
    """
    return elimination.solve(a, b)


def inv(a: Operand) -> Tensor:
    """The inverse of each matrix.

    Args:
        a: A square matrix, or a stack of them in the last two axes.

    Raises:
        LinAlgError: If a matrix is singular, as for `solve`.

    Examples:
        >>> np.linalg.inv([[1.0, 2.0], [3.0, 4.0]]).round(6)
        Tensor([[-2. ,  1. ],
                [ 1.5, -0.5]], dtype=float64)
    """
    return elimination.inv(a)


def det(a: Operand) -> Tensor:
    """The determinant of each matrix.

    Args:
        a: A square matrix, or a stack of them in the last two axes.

    Examples:
        >>> np.linalg.det([[1.0, 2.0], [3.0, 4.0]]).round(6).item()
        -2.0
    """
    return elimination.det(a)


def slogdet(a: Operand) -> elimination.SlogdetResult:
    """The sign of each determinant, and the logarithm of its absolute value.

    Args:
        a: A square matrix, or a stack of them in the last two axes.

    Examples:
        >>> sign, logarithm = np.linalg.slogdet([[1.0, 2.0], [3.0, 4.0]])
        >>> sign.item(), logarithm.round(3).item()
        (-1.0, 0.693)
    """
    return elimination.slogdet(a)


def matrix_power(a: Operand, n: SupportsIndex) -> Tensor:
    """The product of `n` copies of each matrix.

    Args:
        a: A square matrix, or a stack of them in the last two axes.
        n: The exponent. 0 gives the identity, and a negative one is a power of the inverse.

    Examples:
        >>> np.linalg.matrix_power([[1, 1], [1, 0]], 10)
        Tensor([[89, 55],
                [55, 34]], dtype=int64)
    """
    return products.matrix_power(a, n)


def tensorsolve(a: Operand, b: Operand, axes: Sequence[int] | None = None) -> Tensor:
    """The x for which `tensordot(a, x, x.ndim)` is `b`.

    Args:
        a: The coefficients, with the shape of `b` and then that of x.
        b: The right-hand side, which has as many elements as x.
        axes: Axes of `a` to move to its end first.

    Examples:
        >>> np.linalg.tensorsolve(2 * np.eye(4).reshape(2, 2, 4), [[2, 4], [6, 8]])
        Tensor([1., 2., 3., 4.], dtype=float64)
    """
    a, b = tensors(a, b)
    if axes is not None:
        moved = axes_in(tuple(axes), a.ndim)
        a = xp.permute_dims(a, [*(axis for axis in range(a.ndim) if axis not in moved), *moved])
    solution = elimination.solve(_as_matrix(a, b.ndim), xp.ravel(b))
    return xp.reshape(solution, a.shape[b.ndim :])


def tensorinv(a: Operand, ind: int = 2) -> Tensor:
    """The inverse of `a` for `tensordot` over its first `ind` axes.

    Args:
        a: The tensor, whose first `ind` axes have as many elements as the others.
        ind: How many axes count as the rows.

    Examples:
        >>> np.linalg.tensorinv(np.eye(6).reshape(2, 3, 6)).shape
        (6, 2, 3)
    """
    a, count = tensor(a), integer(ind, "ind")
    if count < 1:
        raise InvalidValueError(f"ind must be positive, not {count}")
    return xp.reshape(elimination.inv(_as_matrix(a, count)), (*a.shape[count:], *a.shape[:count]))


def _as_matrix(a: Tensor, row_axes: int) -> Tensor:
    return xp.reshape(a, (math.prod(a.shape[:row_axes]), math.prod(a.shape[row_axes:])))


def cholesky(a: Operand, /, *, upper: bool = False) -> Tensor:
    """The lower triangular L for which `L @ L.conj().mT` is the given matrix.

    Args:
        a: A symmetric or Hermitian matrix that is positive definite, or a stack of them.
        upper: Whether to give the conjugate transpose of L instead.

    Examples:
        >>> np.linalg.cholesky([[4.0, 2.0], [2.0, 10.0]])
        Tensor([[2., 0.],
                [1., 3.]], dtype=float64)
    """
    return symmetric.cholesky(a, upper=upper)


@overload
def qr(a: Operand, mode: Literal["reduced", "complete"] = "reduced") -> householder.QRResult: ...


@overload
def qr(a: Operand, mode: Literal["r"]) -> Tensor: ...


@overload
def qr(a: Operand, mode: Literal["raw"]) -> tuple[Tensor, ...]: ...


def qr(
    a: Operand, mode: Literal["reduced", "complete", "r", "raw"] = "reduced"
) -> Tensor | tuple[Tensor, ...]:
    """Factor each matrix as `Q @ R`, where Q has orthonormal columns and R is upper triangular.

    Args:
        a: A matrix, [m, n], or a stack of them.
        mode: With "reduced", Q has `min(m, n)` columns, and with "complete" it is square. "r" gives
            R alone, and "raw" the reflections as LAPACK stores them. NumPy's deprecated modes are
            refused.

    Examples:
        >>> np.linalg.qr([[3.0, 1.0], [4.0, 2.0]], mode="r").round(6)
        Tensor([[-5. , -2.2],
                [ 0. ,  0.4]], dtype=float64)
    """
    require_choice("mode", mode, "reduced", "complete", "r", "raw")
    if mode == "r":
        return householder.triangular_factor(a)
    return householder.packed_factors(a) if mode == "raw" else householder.qr(a, mode=mode)


@overload
def svd(
    a: Operand,
    full_matrices: bool = True,
    compute_uv: Literal[True] = True,
    hermitian: bool = False,
) -> singular.SVDResult: ...


@overload
def svd(
    a: Operand, full_matrices: bool = True, *, compute_uv: Literal[False], hermitian: bool = False
) -> Tensor: ...


@overload
def svd(
    a: Operand, full_matrices: bool = True, compute_uv: bool = True, hermitian: bool = False
) -> singular.SVDResult | Tensor: ...


def svd(
    a: Operand, full_matrices: bool = True, compute_uv: bool = True, hermitian: bool = False
) -> singular.SVDResult | Tensor:
    """Factor each matrix as `U @ diag(S) @ Vh`, with the singular values S in falling order.

    A column of U and its row of Vh may both have the other sign than in NumPy, or another complex
    phase.

    Args:
        a: A matrix, [m, n], or a stack of them.
        full_matrices: Whether U and Vh are square. If not, they have `min(m, n)` vectors each.
        compute_uv: False gives S alone.
        hermitian: Whether to take the matrix for Hermitian, and read only its lower triangle.

    Examples:
        >>> u, s, vh = np.linalg.svd([[1.0, 2.0], [3.0, 4.0]])
        >>> (u * s @ vh).round(6)
        Tensor([[1., 2.],
                [3., 4.]], dtype=float64)
    """
    a = _whole(a, hermitian)
    return singular.svd(a, full_matrices=full_matrices) if compute_uv else svdvals(a)


def _whole(a: Any, hermitian: bool) -> Tensor:
    return symmetric.mirrored_lower_triangle(tensor(a)) if hermitian else tensor(a)


def eigh(a: Operand, UPLO: Literal["L", "U", "l", "u"] = "L") -> symmetric.EighResult:
    """The rising eigenvalues of a Hermitian matrix, and its orthonormal eigenvectors as columns.

    An eigenvector may have the other sign than in NumPy, or another complex phase.

    Args:
        a: A square matrix, or a stack of them in the last two axes.
        UPLO: Which triangle is read: "L" for the lower one, or "U".

    Examples:
        >>> np.linalg.eigh([[2.0, 1.0], [1.0, 2.0]]).eigenvalues.round(6)
        Tensor([1., 3.], dtype=float64)
    """
    return symmetric.eigh_of_triangle(a, _is_upper(UPLO))


def eigvalsh(a: Operand, UPLO: Literal["L", "U", "l", "u"] = "L") -> Tensor:
    """The rising eigenvalues of a symmetric or Hermitian matrix.

    Args:
        a: A square matrix, or a stack of them in the last two axes.
        UPLO: Which triangle is read: "L" for the lower one, or "U".

    Examples:
        >>> np.linalg.eigvalsh([[2.0, 1.0], [1.0, 2.0]]).round(6)
        Tensor([1., 3.], dtype=float64)
    """
    return symmetric.eigvalsh_of_triangle(a, _is_upper(UPLO))


def _is_upper(triangle: str) -> bool:
    require_choice("UPLO", triangle, "L", "U", "l", "u")
    return triangle in "Uu"


def eig(a: Operand) -> eigen.EigResult:
    """The eigenvalues of each matrix, and its unit eigenvectors as columns.

    The order and the vectors' signs may differ from NumPy's. Both are real if `a` and all of its
    eigenvalues are, but in a fused or exported function they are always complex.

    Args:
        a: A square matrix, or a stack of them in the last two axes.

    Examples:
        >>> a = np.array([[1.0, 2.0], [3.0, 2.0]])
        >>> values, vectors = np.linalg.eig(a)
        >>> np.allclose(a @ vectors, vectors * values)
        True
    """
    a = tensor(a)
    result = eigen.eig(a)
    return eigen.EigResult(*map(xp.real, result)) if _are_real(result[0], a) else result


def eigvals(a: Operand) -> Tensor:
    """The eigenvalues of each matrix, whose order may differ from NumPy's.

    They are real if `a` and all of them are, but in a fused or exported function they are always
    complex.

    Args:
        a: A square matrix, or a stack of them in the last two axes.

    Examples:
        >>> np.sort(np.linalg.eigvals([[1.0, 2.0], [3.0, 2.0]])).round(6)
        Tensor([-1.,  4.], dtype=float64)
    """
    a = tensor(a)
    values = eigen.eigvals(a)
    return xp.real(values) if _are_real(values, a) else values


def _are_real(values: Tensor, a: Tensor) -> bool:
    return a.dtype not in dt.COMPLEX and not has_symbols(values) and not xp.any(xp.imag(values))


def pinv(
    a: Operand,
    rcond: Operand | None = None,
    hermitian: bool = False,
    *,
    rtol: Operand | None = NO_VALUE,
) -> Tensor:
    """The pseudo-inverse of each matrix, which may be singular and need not be square.

    Args:
        a: A matrix, [m, n], or a stack of them.
        rcond: Singular values up to this many times the greatest count as zero. The default is
            1e-15.
        hermitian: Whether to take the matrix for Hermitian, and read only its lower triangle.
        rtol: Another name for `rcond`, but here None is `max(m, n)` times the machine epsilon.

    Examples:
        >>> np.linalg.pinv([[1.0, 2.0], [2.0, 4.0]]).round(6)
        Tensor([[0.04, 0.08],
                [0.08, 0.16]], dtype=float64)
    """
    if rcond is not None and rtol is not NO_VALUE:
        raise InvalidValueError("rtol is another name for rcond; give only one")
    tolerance = given(rtol, 1e-15) if rcond is None else rcond
    return least_squares.pinv(_whole(a, hermitian), rtol=tolerance)


def matrix_rank(
    A: Operand, tol: Operand | None = None, hermitian: bool = False, *, rtol: Operand | None = None
) -> Tensor:
    """How many singular values of each matrix are not zero, within a tolerance.

    Args:
        A: A matrix, [m, n], or a stack of them.
        tol: Singular values up to this count as zero.
        hermitian: Whether to take the matrix for Hermitian, and read only its lower triangle.
        rtol: The same as a share of the greatest. The default is `max(m, n)` times the machine
            epsilon.

    Examples:
        >>> np.linalg.matrix_rank([[1.0, 2.0], [2.0, 4.0]]).item()
        1
    """
    if tol is not None and rtol is not None:
        raise InvalidValueError("give only one of tol and rtol")
    a = tensor(A)
    if a.ndim < 2:
        return xp.astype(xp.any(a), dt.int64)
    a = _whole(a, hermitian)
    return (
        least_squares.matrix_rank(a, rtol=rtol) if tol is None else least_squares.rank_above(a, tol)
    )


def norm(
    x: Operand, ord: MatrixOrder | None = None, axis: Axes | None = None, keepdims: bool = False
) -> Tensor:
    """A vector norm over one axis, or a matrix norm over two.

    Args:
        x: Real or complex values.
        ord: The order, as for `vector_norm` or `matrix_norm`. None is the root of the sum of
            squares.
        axis: One axis or two. None is all of them, and with no `ord` there may be any number.
        keepdims: Whether the reduced axes stay, with a length of 1.

    Examples:
        >>> np.linalg.norm([[3.0, 4.0], [5.0, 12.0]], axis=1)
        Tensor([ 5., 13.], dtype=float64)
    """
    x = tensor(x)
    if axis is None and ord is None:
        return vector_norm(x, keepdims=keepdims)
    axes = axes_in(axis, x.ndim)
    if len(axes) == 1:
        return vector_norm(x, axis=axes, keepdims=keepdims, ord=cast(float, ord))
    if len(axes) != 2:
        raise InvalidValueError(f"a norm is taken over one axis or two, not over {len(axes)}")
    norms = matrix_norm(xp.moveaxis(x, axes, (-2, -1)), ord=ord)
    return xp.expand_dims(norms, axes) if keepdims else norms


def cond(x: Operand, p: MatrixOrder | None = None) -> Tensor:
    """The condition number: the norm of each matrix times that of its inverse.

    Args:
        x: A square matrix, or a stack of them in the last two axes.
        p: The order of the norm, as for `matrix_norm`. None is 2, for which the matrix need not be
            square.

    Examples:
        >>> np.linalg.cond([[4.0, 0.0], [0.0, 0.5]]).item()
        8.0
    """
    x = tensor(x)
    if not shapes_hold(lambda shape: 0 not in shape[-2:], x):
        raise LinAlgError(f"{describe(x)} is empty, and so has no condition number")
    if p in (None, 2, -2):
        s = svdvals(x)
        ratio = s[..., -1] / s[..., 0] if p == -2 else s[..., 0] / s[..., -1]
    else:
        ratio = matrix_norm(x, ord=p) * matrix_norm(elimination.inverse_or_infinity(x), ord=p)
    return xp.where(xp.isnan(ratio) & ~xp.any(xp.isnan(x), axis=(-2, -1)), math.inf, ratio)


def multi_dot(arrays: Sequence[Operand], *, out: Destination | None = None) -> Tensor:
    """The product of several matrices, multiplied in the order that costs least.

    Args:
        arrays: Two or more matrices. The first and the last may be vectors.
        out: A tensor to assign the result to, which is then returned.

    Examples:
        >>> np.linalg.multi_dot([[1, 1], [[1, 2], [3, 4]], [1, 0]]).item()
        4
    """
    factors = tensors(*arrays)
    if len(factors) < 2:
        raise InvalidValueError("multi_dot needs at least two tensors")
    if len(factors) == 2:
        return into(out, xp.dot(*factors))
    first, *inner, last = factors
    if any(x.ndim != 2 for x in inner) or not {first.ndim, last.ndim} <= {1, 2}:
        raise LinAlgError("multi_dot takes matrices, of which only the two ends may be vectors")
    rows, columns = first.shape[0] if first.ndim == 2 else 1, last.shape[1] if last.ndim == 2 else 1
    lengths = [rows, *(x.shape[0] for x in (*inner, last)), columns]
    if has_symbols(*lengths):  # One order has to serve for all lengths.
        if last.ndim == 1:
            return into(out, reduce(lambda y, x: matmul(x, y), factors[::-1]))
        return into(out, reduce(matmul, factors))
    return into(out, _cheapest_product(factors, lengths))


def _cheapest_product(factors: Sequence[Tensor], lengths: Sequence[int]) -> Tensor:
    # For each run of factors, its least count of multiplications and where that splits it.
    best = {(at, at + 1): (0, at) for at in range(len(factors))}
    for count in range(2, len(lengths)):
        for start, stop in zip(range(len(lengths)), range(count, len(lengths)), strict=False):
            ends = lengths[start] * lengths[stop]
            best[start, stop] = min(
                (best[start, at][0] + best[at, stop][0] + ends * lengths[at], at)
                for at in range(start + 1, stop)
            )

    def product(start: int, stop: int) -> Tensor:
        at = best[start, stop][1]
        return factors[at] if at == start else matmul(product(start, at), product(at, stop))

    return product(0, len(factors))
