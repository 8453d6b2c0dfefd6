"""Linear systems and determinants, by Gaussian elimination with partial pivoting."""

from __future__ import annotations

import math
from typing import NamedTuple

from eagerops import _dtypes as dt
from eagerops._array.composite import composite, tensor, tensors
from eagerops._array.linalg import stacks
from eagerops._array.linalg.control import any_of, for_each, unless
from eagerops._array.linalg.stacks import END, EPSILON, magnitude
from eagerops._array.sizes import require_fit
from eagerops._compiler.graph import Graph
from eagerops._compiler.rules import explanations
from eagerops._compiler.value import Value
from eagerops._core.tensor import Tensor
from eagerops._errors import Error, InvalidValueError
from eagerops._typing import Operand

# No partial product overflows or underflows while the factors' logarithms add up to less than this.
_LARGEST_LOGARITHM = 700
# A pivot has a rounding error for each row above it, but those of many rows mostly cancel.
_MOST_ROUNDINGS = 4


class SlogdetResult(NamedTuple):
    """A determinant as `sign * exp(logabsdet)`.

    Attributes:
        sign: 1, -1 or 0, or for a complex matrix a number of magnitude 1.
        logabsdet: The natural logarithm of the determinant's magnitude.
    """

    sign: Tensor
    logabsdet: Tensor


def _eliminated(g: Graph, stack: Value, *sign: Value) -> list[Value]:
    """U on and above the diagonal, and below it the columns of L, each times its pivot.

    Columns beyond the square are carried along. A `sign` is negated by each exchange of rows.
    """
    rows, columns = g.positions(stack, -2), g.positions(stack, -1)

    def step(g: Graph, k: Value, a: Value, *sign: Value) -> list[Value]:
        candidates = g.Slice(g.Gather(a, k, axis=2), k, [END], [1])
        best = g.ArgMax(magnitude(candidates), axis=1) + k
        a = stacks.rows_at(g, a, g.Where(rows.equals(k), best, g.Where(rows.equals(best), k, rows)))
        row, column = g.Gather(a, k, axis=1), g.Gather(a, k, axis=2)
        pivot = g.Gather(row, k, axis=2)
        factors = g.Where((rows > k) & ~pivot.equals(0), column / pivot, 0)
        remainder = a - factors * g.Where(columns > k, row, 0)
        return [remainder, *(g.Where(best.equals(k), each, -each) for each in sign)]

    return for_each(g, g.size_of(stack, 1), step, stack, *sign)


def _is_singular(g: Graph, factors: Value, pivots: Value) -> Value:
    """Whether a pivot is less than the rounding error of what was subtracted from it.

    Rounding seldom leaves an exact zero. This test does not depend on how the matrix is scaled.
    """
    sizes, own = magnitude(factors), magnitude(pivots)
    lower = g.Trilu(sizes, -1, upper=0) / stacks.transposed(g, own)
    subtracted = g.ReduceSum(lower * stacks.transposed(g, g.Trilu(sizes, 1)), [2])
    roundings = g.Min(g.positions(factors, -2).astype(dt.float64), _MOST_ROUNDINGS)
    return g.ReduceMax(own.equals(0) | (own < subtracted * (roundings * EPSILON)), [1])


def _solved(g: Graph, system: Value) -> list[Value]:
    """From A beside B, X and whether each A is singular."""
    n = g.size_of(system, 1)
    (reduced,) = _eliminated(g, system)
    factors, right = g.Slice(reduced, [0], n, [2]), g.Slice(reduced, n, [END], [2])
    pivots, upper, last = stacks.diagonal_column(g, factors), g.Trilu(factors, 1), n - 1

    def substitute(g: Graph, turn: Value, y: Value) -> list[Value]:
        k = last - turn
        known = g.Gather(y, k, axis=1) / g.Gather(pivots, k, axis=1)
        return [y - g.Gather(upper, k, axis=2) * known]

    return [for_each(g, last, substitute, right)[0] / pivots, _is_singular(g, factors, pivots)]


def _solution(g: Graph, a: Value, b: Value, singular_gives: float | None = None) -> Value:
    """For operands with the same batch axes."""

    def compute(g: Graph, system: Value) -> list[Value]:
        x, is_singular = _solved(g, system)
        if singular_gives is not None:
            return [g.Where(is_singular, singular_gives, x)]
        return [unless(g, any_of(g, is_singular), "the matrix is singular", x)]

    return stacks.on_stack(g, g.Concat(a, b, axis=-1), compute, lambda g: [b])[0]


@composite("solve")
def _solve(g: Graph, a: Value, b: Value) -> Value:
    dtype, is_vector = stacks.result_dtype(a, b), b.rank == 1
    a, b = stacks.widened(stacks.square(g, a), dtype), stacks.widened(b, dtype)
    b = g.Unsqueeze(b, [1]) if is_vector else b
    if a.rank > 2 or b.rank > 2:
        a, b = (
            g.Expand(x, g.Concat(stacks.batch_shape(g, other), [1, 1], axis=0))
            for x, other in ((a, b), (b, a))
        )
    x = _solution(g, a, b).astype(dtype)
    return g.Squeeze(x, [-1]) if is_vector else x


def system_misfit(a: tuple[int, ...], b: tuple[int, ...]) -> Error | None:
    if not b or a[-2] != b[-2 if len(b) > 1 else 0]:
        return InvalidValueError(
            f"a matrix of shape {a} needs a right-hand side with {a[-2]} rows, not of shape {b}"
        )
    return explanations.broadcasting([a[:-2], b[:-2]]) if len(b) > 2 else None


def solve(x1: Operand, x2: Operand, /) -> Tensor:
    """Solve `x1 @ x = x2` for x.

    Args:
        x1: A square matrix, or a stack of them in the last two axes.
        x2: The right-hand sides, as the columns of a matrix or of a stack of them. Only one of a
            single dimension is taken for a vector.

    Raises:
        LinAlgError: If a matrix is singular. Unlike in NumPy, that includes a pivot which is no
            more than its rounding error.

    Examples:
        >>> eo.linalg.solve([[2.0, 1.0], [1.0, 3.0]], [4.0, 7.0]).round(6)
        Tensor([1., 2.], dtype=float64)
    """
    a, b = tensors(x1, x2)
    require_system(a, b)
    return _solve(a, b)


def require_system(a: Tensor, b: Tensor) -> None:
    stacks.require_matrices(a.ndim)
    require_fit(system_misfit, a, b)


@composite("inv")
def _inv(g: Graph, x: Value, *, singular_gives: float | None = None) -> Value:
    a, n = stacks.square(g, stacks.matrices(x)), g.size_of(x, -1)
    inverse = _solution(g, a, stacks.identity(g, a, n, n), singular_gives)
    return inverse.astype(stacks.result_dtype(x))


def inv(x: Operand, /) -> Tensor:
    """The inverse of each matrix. To solve a system, `solve` is faster and more exact.

    Args:
        x: A square matrix, or a stack of them in the last two axes.

    Raises:
        LinAlgError: If a matrix is singular, as for `solve`.

    Examples:
        >>> eo.linalg.inv([[1.0, 2.0], [3.0, 4.0]]).round(6)
        Tensor([[-2. ,  1. ],
                [ 1.5, -0.5]], dtype=float64)
    """
    return _inv(tensor(x))


def inverse_or_infinity(x: Tensor) -> Tensor:
    return _inv(x, singular_gives=math.inf)


def _product(g: Graph, column: Value) -> Value:
    if column.dtype not in dt.COMPLEX:
        return g.ReduceProd(column, [1])

    def step(g: Graph, k: Value, product: Value) -> list[Value]:
        return [product * g.Gather(column, k + 1, axis=1)]

    return for_each(g, g.size_of(column, 1) - 1, step, g.Gather(column, [0], axis=1))[0]


def _determinants(g: Graph, x: Value) -> list[Value]:
    """The determinant, its sign, and the logarithm of its absolute value."""
    a = stacks.square(g, stacks.matrices(x))

    def compute(g: Graph, stack: Value) -> list[Value]:
        ones = g.Expand(g.constant([[[1.0]]]), g.Concat(g.size_of(stack, 0), [1, 1], axis=0))
        factors, parity = _eliminated(g, stack, ones)
        pivots = stacks.diagonal_column(g, factors)
        sizes = abs(pivots)
        logarithms = g.Log(sizes)
        is_complex = pivots.dtype in dt.COMPLEX
        phases = g.Where(sizes.equals(0), 0, pivots / sizes) if is_complex else g.Sign(pivots)
        # Adding 0 turns -0.0 into 0.0.
        sign, total = _product(g, phases) * parity + 0, g.ReduceSum(logarithms, [1])
        in_range = g.ReduceSum(abs(logarithms), [1]) < _LARGEST_LOGARITHM
        determinant = g.Where(in_range, _product(g, pivots) * parity, sign * g.Exp(total))
        return [g.Squeeze(y, [1, 2]) for y in (determinant, sign, total)]

    def of_nothing(g: Graph) -> list[Value]:
        ones = stacks.filled(g, a, 1, a.dtype)
        return [ones, ones, stacks.filled(g, a, 0, dt.float64)]

    return stacks.rounded(stacks.on_stack(g, a, compute, of_nothing), stacks.result_dtype(x))


@composite("det")
def _det(g: Graph, x: Value) -> Value:
    return _determinants(g, x)[0]


def det(x: Operand, /) -> Tensor:
    """The determinant of each matrix. Where that may overflow, use `slogdet`.

    Args:
        x: A square matrix, or a stack of them in the last two axes.

    Examples:
        >>> eo.linalg.det([[1.0, 2.0], [3.0, 4.0]]).round(6).item()
        -2.0
    """
    return _det(tensor(x))


@composite("slogdet")
def _slogdet(g: Graph, x: Value) -> list[Value]:
    return _determinants(g, x)[1:]


def slogdet(x: Operand, /) -> SlogdetResult:
    """The sign of each determinant, and the logarithm of its absolute value.

    A singular matrix has the sign 0 and the logarithm -inf.

    Args:
        x: A square matrix, or a stack of them in the last two axes.

    Examples:
        >>> sign, logarithm = eo.linalg.slogdet([[1.0, 2.0], [3.0, 4.0]])
        >>> sign.item(), logarithm.round(3).item()
        (-1.0, 0.693)
    """
    return SlogdetResult(*_slogdet.several(tensor(x)))
