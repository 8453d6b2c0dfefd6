"""The eigenvalues and eigenvectors of general matrices."""

from __future__ import annotations

from typing import NamedTuple

from eagerops import _dtypes as dt
from eagerops._array.composite import composite, tensor
from eagerops._array.linalg import stacks
from eagerops._array.linalg.balancing import balanced
from eagerops._array.linalg.control import any_of, for_each, unless
from eagerops._array.linalg.schur import neighbours, schur_form, subdiagonal
from eagerops._array.linalg.stacks import EPSILON, adjoint, magnitude, squared, transposed
from eagerops._compiler.graph import Graph
from eagerops._compiler.value import ComplexValue, Value
from eagerops._core.tensor import Tensor
from eagerops._typing import Operand

# Stands in for the difference of two eigenvalues that are both 0.
_LEAST_GAP = 1e-280


class EigResult(NamedTuple):
    """The eigenvalues, and the eigenvector of each as a column of a matrix.

    Attributes:
        eigenvalues: [..., n], in no particular order.
        eigenvectors: [..., n, n], with a column of length 1 for each eigenvalue.
    """

    eigenvalues: Tensor
    eigenvectors: Tensor


def _square_root(g: Graph, z: Value) -> Value:
    """One of the two. For a real number it is exactly real, or exactly imaginary and positive."""
    large = g.Sqrt((abs(z) + abs(z.real)) * 0.5)
    small = g.Where(large > 0, z.imag / (large * 2), 0)
    is_left = z.real < 0
    return ComplexValue(g.Where(is_left, small, large), g.Where(is_left, large, small))


def _split_blocks(g: Graph, t: Value) -> tuple[Value, Value]:
    """The eigenvalues of a Schur form as a column, and a rotation that makes it triangular."""
    # In the first row of each block [[a, b], [c, d]]. Elsewhere c is 0.
    wide = t.astype(dt.complex128)
    a = stacks.diagonal_column(g, wide)
    b = subdiagonal(g, transposed(g, wide))
    c, d = subdiagonal(g, wide), neighbours(g, a, 1)
    starts, ends = ~c.equals(0), ~neighbours(g, c, -1).equals(0)
    half = (a - d) * 0.5
    root = _square_root(g, half * half + b * c)
    z = half + g.Where((half.conj() * root).real < 0, -root, root)
    first, second = d + z, d - g.Where(z.equals(0), 0, b * c / z)
    if t.dtype not in dt.COMPLEX:
        second = g.Where(z.imag.equals(0), second, first.conj())
    values = g.Where(starts, first, g.Where(ends, neighbours(g, second, -1), a))
    # (z, c) is the block's eigenvector for its first eigenvalue.
    length = g.Sqrt(squared(z) + squared(c))
    cosine, sine = g.Where(starts, z / length, 1), g.Where(starts, c / length, 0)
    diagonal = g.Where(ends, neighbours(g, cosine, -1).conj(), cosine)
    offset = g.positions(t, -1) - g.positions(t, -2)
    above = g.Where(offset.equals(1), -sine.conj(), 0)
    return values, g.Where(offset.equals(0), diagonal, above - adjoint(g, above))


def _vectors_of_triangle(g: Graph, t: Value, values: Value) -> Value:
    """By back substitution, for all eigenvalues at once."""
    n, upper, across = g.size_of(t, 1), g.Trilu(t, 1), transposed(g, values)
    least = g.Max(magnitude(across) * EPSILON, _LEAST_GAP)
    rows = g.positions(t, -2)

    def step(g: Graph, turn: Value, x: Value) -> list[Value]:
        k = n - 2 - turn
        gaps = across - g.Gather(values, k, axis=1)
        gaps = g.Where(magnitude(gaps) < least, least.astype(t.dtype), gaps)
        row = g.MatMul(g.Gather(upper, k, axis=1), x) / gaps
        # The vectors of a repeated eigenvalue grow at each step, and would overflow.
        return [(x + row * rows.equals(k).astype(dt.float64)) / g.Max(magnitude(row), 1)]

    return for_each(g, n - 1, step, stacks.identity(g, t, n, n))[0]


def _normalized(g: Graph, v: Value, values: Value, of_real: bool) -> Value:
    """Unit columns. The largest element of a complex one is real, as LAPACK has it."""
    v = v / stacks.lengths_along(g, v, 1)
    place = g.ArgMax(squared(v), axis=1)
    largest = g.GatherElements(v, place, axis=1)
    turned = v * (largest.conj() / abs(largest))
    turned = ComplexValue(turned.real, g.Where(g.positions(v, -2).equals(place), 0, turned.imag))
    if not of_real:
        return turned
    # What is real or conjugate only up to rounding is made exactly so.
    real = turned.real * g.Where(largest.real < 0, g.constant(-1.0), 1)
    real = (real / stacks.lengths_along(g, real, 1)).astype(v.dtype)
    conjugates = adjoint(g, neighbours(g, transposed(g, turned), -1))
    side = transposed(g, values.imag)
    return g.Where(side.equals(0), real, g.Where(side > 0, turned, conjugates))


def _eigensystem(g: Graph, x: Value, *, vectors: bool) -> list[Value]:
    a = stacks.square(g, stacks.matrices(x))

    def compute(g: Graph, stack: Value) -> list[Value]:
        is_unfit = any_of(g, g.IsNaN(stack - stack))
        even, scales, order = balanced(g, unless(g, is_unfit, "the matrix is not finite", stack))
        scale = stacks.scale_of(g, even)
        t, *basis = schur_form(g, even / scale, vectors)
        values, rotation = _split_blocks(g, t)
        results = [g.Squeeze(values * scale, [2])]
        if vectors:
            triangle = g.MatMul(adjoint(g, rotation), g.MatMul(t, rotation))
            v = g.MatMul(basis[0], g.MatMul(rotation, _vectors_of_triangle(g, triangle, values)))
            v = stacks.rows_at(g, v * scales, stacks.inverse_order(g, order))
            results.append(_normalized(g, v, values, of_real=a.dtype not in dt.COMPLEX))
        return results

    def of_nothing(g: Graph) -> list[Value]:
        values = stacks.filled(g, a, 0, dt.complex128, g.size_of(a, -1))
        return [values, a.astype(dt.complex128)] if vectors else [values]

    return stacks.rounded(stacks.on_stack(g, a, compute, of_nothing), stacks.result_dtype(x))


_eig, _eigvals = composite("eig")(_eigensystem), composite("eigvals")(_eigensystem)


def eig(x: Operand, /) -> EigResult:
    """The eigenvalues of each matrix, and its unit eigenvectors as columns.

    Unlike NumPy's, both are always complex. The order and the vectors' signs may differ from
    NumPy's too. For a symmetric matrix, `eigh` is much faster.

    Args:
        x: A square matrix, or a stack of them in the last two axes.

    Raises:
        LinAlgError: If a matrix is not finite.

    Examples:
        >>> values, vectors = eo.linalg.eig([[0.0, -2.0], [2.0, 0.0]])
        >>> eo.sort(values.imag).round(6)
        Tensor([-2.,  2.], dtype=float64)
    """
    return EigResult(*_eig.several(tensor(x), vectors=True))


def eigvals(x: Operand, /) -> Tensor:
    """The eigenvalues of each matrix, as complex numbers and in no particular order.

    Args:
        x: A square matrix, or a stack of them in the last two axes.

    Examples:
        >>> eo.sort(eo.linalg.eigvals([[1.0, 2.0], [3.0, 2.0]]).real).round(6)
        Tensor([-1.,  4.], dtype=float64)
    """
    return _eigvals(tensor(x), vectors=False)
