"""`numpy.linalg`."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import reduce
from typing import Any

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
from eagerops._array.linalg.norms import matrix_norm, vector_norm
from eagerops._array.linalg.products import cross, diagonal, outer, tensordot, trace
from eagerops._array.linalg.singular import svdvals
from eagerops._array.numpy_api.arguments import NO_VALUE, given, into, require_choice
from eagerops._array.sizes import integer, shapes_hold
from eagerops._core.symbolic import has_symbols
from eagerops._core.tensor import Tensor, describe
from eagerops._errors import InvalidValueError, LinAlgError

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


def solve(a: Any, b: Any) -> Tensor:
    """The x for which `a @ x` is b. Only a b of one dimension is taken for a vector."""
    return elimination.solve(a, b)


def inv(a: Any) -> Tensor:
    """The inverse of each matrix."""
    return elimination.inv(a)


def det(a: Any) -> Tensor:
    """The determinant of each matrix."""
    return elimination.det(a)


def slogdet(a: Any) -> elimination.SlogdetResult:
    """The sign of each determinant, and the logarithm of its absolute value."""
    return elimination.slogdet(a)


def matrix_power(a: Any, n: int) -> Tensor:
    """Each matrix multiplied by itself, `n` times in all. A negative power is of the inverse."""
    return products.matrix_power(a, n)


def tensorsolve(a: Any, b: Any, axes: Sequence[int] | None = None) -> Tensor:
    """The x for which `tensordot(a, x, x.ndim)` is b, once `axes` of a are moved to its end."""
    a, b = tensors(a, b)
    if axes is not None:
        moved = axes_in(tuple(axes), a.ndim)
        a = xp.permute_dims(a, [*(axis for axis in range(a.ndim) if axis not in moved), *moved])
    solution = elimination.solve(_as_matrix(a, b.ndim), xp.ravel(b))
    return xp.reshape(solution, a.shape[b.ndim :])


def tensorinv(a: Any, ind: int = 2) -> Tensor:
    """The inverse of `a` for `tensordot` over its first `ind` axes."""
    a, count = tensor(a), integer(ind, "ind")
    if count < 1:
        raise InvalidValueError(f"ind must be positive, not {count}")
    return xp.reshape(elimination.inv(_as_matrix(a, count)), (*a.shape[count:], *a.shape[:count]))


def _as_matrix(a: Tensor, row_axes: int) -> Tensor:
    return xp.reshape(a, (math.prod(a.shape[:row_axes]), math.prod(a.shape[row_axes:])))


def cholesky(a: Any, /, *, upper: bool = False) -> Tensor:
    """The lower triangular L with a = L L*, or else the `upper` U with a = U* U."""
    return symmetric.cholesky(a, upper=upper)


def qr(a: Any, mode: str = "reduced") -> Any:
    """Q and R. The mode "r" gives R alone, and "raw" the reflections as LAPACK stores them."""
    require_choice("mode", mode, "reduced", "complete", "r", "raw")
    if mode == "r":
        return householder.triangular_factor(a)
    return householder.packed_factors(a) if mode == "raw" else householder.qr(a, mode=mode)


def svd(
    a: Any, full_matrices: bool = True, compute_uv: bool = True, hermitian: bool = False
) -> Any:
    """U, falling S and Vh, with a = U diag(S) Vh; or else S alone."""
    a = _whole(a, hermitian)
    return singular.svd(a, full_matrices=full_matrices) if compute_uv else svdvals(a)


def _whole(a: Any, hermitian: bool) -> Tensor:
    return symmetric.mirrored_lower_triangle(tensor(a)) if hermitian else tensor(a)


def eigh(a: Any, UPLO: str = "L") -> symmetric.EighResult:
    """The rising eigenvalues and the eigenvectors of the Hermitian matrix with this triangle."""
    return symmetric.eigh_of_triangle(a, _is_upper(UPLO))


def eigvalsh(a: Any, UPLO: str = "L") -> Tensor:
    """The rising eigenvalues of the Hermitian matrix with this triangle."""
    return symmetric.eigvalsh_of_triangle(a, _is_upper(UPLO))


def _is_upper(triangle: str) -> bool:
    require_choice("UPLO", triangle, "L", "U", "l", "u")
    return triangle in "Uu"


def eig(a: Any) -> eigen.EigResult:
    """The eigenvalues, and unit eigenvectors as columns. They are real as in `eigvals`."""
    a = tensor(a)
    result = eigen.eig(a)
    return eigen.EigResult(*map(xp.real, result)) if _are_real(result[0], a) else result


def eigvals(a: Any) -> Tensor:
    """The eigenvalues. They are real if `a` and all of them are, but never in a trace."""
    a = tensor(a)
    values = eigen.eigvals(a)
    return xp.real(values) if _are_real(values, a) else values


def _are_real(values: Tensor, a: Tensor) -> bool:
    return a.dtype not in dt.COMPLEX and not has_symbols(values) and not xp.any(xp.imag(values))


def pinv(a: Any, rcond: Any = None, hermitian: bool = False, *, rtol: Any = NO_VALUE) -> Tensor:
    """The pseudo-inverse, without singular values up to `rcond` or `rtol` times the greatest."""
    if rcond is not None and rtol is not NO_VALUE:
        raise InvalidValueError("rtol is another name for rcond; give only one")
    tolerance = given(rtol, 1e-15) if rcond is None else rcond
    return least_squares.pinv(_whole(a, hermitian), rtol=tolerance)


def matrix_rank(A: Any, tol: Any = None, hermitian: bool = False, *, rtol: Any = None) -> Tensor:
    """How many singular values exceed `tol`, or else `rtol` times the greatest."""
    if tol is not None and rtol is not None:
        raise InvalidValueError("give only one of tol and rtol")
    a = tensor(A)
    if a.ndim < 2:
        return xp.astype(xp.any(a), dt.int64)
    a = _whole(a, hermitian)
    return (
        least_squares.matrix_rank(a, rtol=rtol) if tol is None else least_squares.rank_above(a, tol)
    )


def norm(x: Any, ord: Any = None, axis: Any = None, keepdims: bool = False) -> Tensor:
    """A vector norm over one axis or a matrix norm over two; by default the 2-norm of all of x."""
    x = tensor(x)
    if axis is None and ord is None:
        return vector_norm(x, keepdims=keepdims)
    axes = axes_in(axis, x.ndim)
    if len(axes) == 1:
        return vector_norm(x, axis=axes, keepdims=keepdims, ord=ord)
    if len(axes) != 2:
        raise InvalidValueError(f"a norm is taken over one axis or two, not over {len(axes)}")
    norms = matrix_norm(xp.moveaxis(x, axes, (-2, -1)), ord=ord)
    return xp.expand_dims(norms, axes) if keepdims else norms


def cond(x: Any, p: Any = None) -> Tensor:
    """The norm of order `p` of each matrix times that of its inverse; inf if it is singular."""
    x = tensor(x)
    if not shapes_hold(lambda shape: 0 not in shape[-2:], x):
        raise LinAlgError(f"{describe(x)} is empty, and so has no condition number")
    if p in (None, 2, -2):
        s = svdvals(x)
        ratio = s[..., -1] / s[..., 0] if p == -2 else s[..., 0] / s[..., -1]
    else:
        ratio = matrix_norm(x, ord=p) * matrix_norm(elimination.inverse_or_infinity(x), ord=p)
    return xp.where(xp.isnan(ratio) & ~xp.any(xp.isnan(x), axis=(-2, -1)), math.inf, ratio)


def multi_dot(arrays: Sequence[Any], *, out: Any = None) -> Tensor:
    """The product of several matrices, in the cheapest order. The two ends may be vectors."""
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
