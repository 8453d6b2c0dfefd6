"""What depends on which singular values count as zero: ranks, pseudo-inverses and least squares."""

from __future__ import annotations

from typing import Any, NamedTuple

from eagerops import _dtypes as dt
from eagerops._array.composite import composite, tensor, tensors
from eagerops._array.creation import asarray
from eagerops._array.data_types import finfo
from eagerops._array.linalg import stacks
from eagerops._array.linalg.elimination import require_system
from eagerops._array.linalg.singular import decomposed
from eagerops._array.linalg.stacks import EPSILON, adjoint
from eagerops._compiler.graph import Graph
from eagerops._compiler.value import Value
from eagerops._core.tensor import Tensor
from eagerops._errors import InvalidValueError, LinAlgError
from eagerops._typing import Operand


class LstsqResult(NamedTuple):
    """The solution, its sums of squared residuals, and the matrix's rank and singular values.

    Attributes:
        solution: The x that fits best.
        residuals: The sum of squared errors for each target, or an empty tensor.
        rank: How many singular values counted.
        singular_values: Those of the matrix, the greatest first.
    """

    solution: Tensor
    residuals: Tensor
    rank: Tensor
    singular_values: Tensor


def _tolerance(value: Any, x: Tensor) -> list[Tensor]:
    """The input for a tolerance, if one is given."""
    return [] if value is None else [asarray(value, dtype=dt.float64, device=x.device)]


def _default_tolerance(g: Graph, x: Value, epsilon: float | None = None) -> Value:
    longer = g.Squeeze(g.Max(g.size_of(x, -2), g.size_of(x, -1)), [0]).astype(dt.float64)
    return longer * (epsilon or float(finfo(stacks.result_dtype(x)).eps))


def _counts(g: Graph, s: Value, tolerance: Value, relative: bool = True) -> Value:
    limit = g.Unsqueeze(tolerance, [-1])
    return s > (limit * g.Slice(s, [0], [1], [-1]) if relative else limit)


def _count(g: Graph, flags: Value) -> Value:
    return g.ReduceSum(flags.astype(dt.float64), [flags.rank - 1], keepdims=0)


def _divided(g: Graph, rows: Value, s: Value, counts: Value) -> Value:
    """Each row over its singular value, or zeros if that does not count."""
    # NaN, from an infinite element, must not pass for a small value.
    kept = g.Unsqueeze(counts | g.IsNaN(s), [-1])
    return g.Where(kept, rows / g.Unsqueeze(s, [-1]), 0)


@composite("matrix_rank")
def _matrix_rank(g: Graph, x: Value, given: Value | None = None, *, relative: bool) -> Value:
    (s,) = decomposed(g, stacks.matrices(x), vectors=False)
    return _count(g, _counts(g, s, given or _default_tolerance(g, x), relative)).astype(dt.int64)


def matrix_rank(x: Operand, /, *, rtol: Operand | None = None) -> Tensor:
    """How many singular values of each matrix are not zero, within a tolerance.

    Args:
        x: A matrix, [m, n], or a stack of them.
        rtol: Singular values up to this many times the greatest count as zero. None is `max(m, n)`
            times the machine epsilon.

    Examples:
        >>> eo.linalg.matrix_rank([[1.0, 2.0], [2.0, 4.0]]).item()
        1
    """
    x = tensor(x)
    return _matrix_rank(x, *_tolerance(rtol, x), relative=True)


def rank_above(x: Tensor, limit: Any) -> Tensor:
    return _matrix_rank(x, *_tolerance(limit, x), relative=False)


@composite("pinv")
def _pinv(g: Graph, x: Value, given: Value | None = None) -> Value:
    s, u, vh = decomposed(g, stacks.matrices(x))
    counts = _counts(g, s, given or _default_tolerance(g, x))
    inverse = g.MatMul(adjoint(g, vh), _divided(g, adjoint(g, u), s, counts), strict=True)
    return inverse.astype(stacks.result_dtype(x))


def pinv(x: Operand, /, *, rtol: Operand | None = None) -> Tensor:
    """The pseudo-inverse of each matrix, which may be singular and need not be square.

    Args:
        x: A matrix, [m, n], or a stack of them.
        rtol: Singular values up to this many times the greatest count as zero. None is `max(m, n)`
            times the machine epsilon.

    Examples:
        >>> eo.linalg.pinv([[1.0, 2.0], [2.0, 4.0]]).round(6)
        Tensor([[0.04, 0.08],
                [0.08, 0.16]], dtype=float64)
    """
    x = tensor(x)
    return _pinv(x, *_tolerance(rtol, x))


@composite("lstsq")
def _lstsq(g: Graph, a: Value, b: Value, given: Value | None = None) -> list[Value]:
    dtype, is_vector = stacks.result_dtype(a, b), b.rank == 1
    b = stacks.widened(g.Unsqueeze(b, [1]) if is_vector else b, dtype)
    s, u, vh = decomposed(g, stacks.matrices(a))
    # As in LAPACK, a tolerance outside (0, 1) stands for the unit of rounding.
    tolerance = given and g.Where((given > 0) & (given < 1), given, EPSILON / 2)
    counts = _counts(g, s, tolerance or _default_tolerance(g, a, EPSILON))
    projected = g.MatMul(adjoint(g, u), b, strict=True)
    x = g.MatMul(adjoint(g, vh), _divided(g, projected, s, counts), strict=True)
    errors = stacks.squared(b - g.MatMul(u, projected, strict=True))
    residuals = g.ReduceSum(errors, [errors.rank - 2], keepdims=0)
    dropped = g.ReduceSum((~counts).astype(dt.float64), keepdims=0)
    has_residuals = dropped.equals(0) & (g.size_of(a, -2) > g.size_of(a, -1))
    residuals = g.Slice(residuals, [0], g.Where(has_residuals, [stacks.END], [0]), [-1])
    x, residuals, s = stacks.rounded((g.Squeeze(x, [-1]) if is_vector else x, residuals, s), dtype)
    return [x, residuals, _count(g, counts).astype(dt.int32), s]


def lstsq(a: Operand, b: Operand, rcond: Operand | None = None) -> LstsqResult:
    """The shortest x that minimizes the norm of `a @ x - b`.

    Args:
        a: A matrix, [m, n], or unlike in NumPy a stack of them.
        b: The targets, as a vector or as the columns of a matrix.
        rcond: Singular values up to this many times the greatest count as zero. None is `max(m, n)`
            times the machine epsilon.

    Returns:
        The `solution`, the sums of squared `residuals`, and the `rank` and `singular_values` of
            `a`. The residuals are empty unless every matrix is taller than wide and of full rank.

    Examples:
        >>> points = [[0.0, 1.0], [1.0, 1.0], [2.0, 1.0]]
        >>> eo.linalg.lstsq(points, [1.0, 3.0, 5.0])[0].round(6)
        Tensor([2., 1.], dtype=float64)
    """
    a, b = tensors(a, b)
    try:
        require_system(a, b)
    except InvalidValueError as error:
        raise LinAlgError(*error.args) from None
    return LstsqResult(*_lstsq.several(a, b, *_tolerance(rcond, a)))
