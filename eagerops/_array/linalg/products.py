"""The products and diagonals that the main namespace does not have in the same form."""

from __future__ import annotations

from collections.abc import Sequence
from typing import SupportsIndex

from eagerops._array import linear_algebra, statistics
from eagerops._array.broadcasting import numeric
from eagerops._array.composite import axis_in, composite, permuted, reshaped, tensor, tensors
from eagerops._array.data_types import promoted, working
from eagerops._array.linalg import stacks
from eagerops._array.linalg.elimination import inv
from eagerops._array.sizes import integer, integers, shapes_fit, size
from eagerops._compiler.graph import Graph
from eagerops._compiler.value import Value
from eagerops._core.tensor import Tensor, describe
from eagerops._errors import InvalidValueError
from eagerops._typing import Axes, Axis, DTypeLike, Operand


@composite("cross")
def _cross(g: Graph, x: Value, y: Value, *, axis: int) -> Value:
    dtype = numeric(promoted(x.dtype, y.dtype))

    def components(value: Value) -> list[Value]:
        own = axis % value.rank
        parts = g.op("Split", value.astype(working(dtype)), [1, 1, 1], axis=own, outputs=3)
        order = [*(other for other in range(value.rank) if other != own), own]
        return [permuted(g, part, order) for part in parts]

    a, b = components(x), components(y)
    product = g.Concat(*(a[i - 2] * b[i - 1] - a[i - 1] * b[i - 2] for i in range(3)), axis=-1)
    order = [*range(product.rank - 1)]
    order.insert(axis % product.rank, product.rank - 1)
    return permuted(g, product, order).astype(dtype)


def cross(x1: Operand, x2: Operand, /, *, axis: Axis = -1) -> Tensor:
    """The cross products of the vectors of three elements along an axis.

    Args:
        x1: The first factor.
        x2: The second factor.
        axis: The axis of length 3. The other axes broadcast.

    Examples:
        >>> eo.linalg.cross([1, 0, 0], [0, 1, 0])
        Tensor([0, 0, 1], dtype=int64)
    """
    x, y = tensors(x1, x2)
    left, right = axis_in(axis, x.ndim), axis_in(axis, y.ndim)
    if not shapes_fit(lambda a, b: a[left] == b[right] == 3, x, y):
        raise InvalidValueError(
            f"axis {axis} of {describe(x)} and {describe(y)} must have three elements"
        )
    return _cross(x, y, axis=integer(axis))


def outer(x1: Operand, x2: Operand, /) -> Tensor:
    """The matrix of the products of two vectors' elements.

    Args:
        x1: A vector, which has an element for each row of the result.
        x2: A vector, which has an element for each column.

    Examples:
        >>> eo.linalg.outer([1, 2], [10, 20, 30])
        Tensor([[10, 20, 30],
                [20, 40, 60]], dtype=int64)
    """
    x, y = tensors(x1, x2)
    if x.ndim != 1 or y.ndim != 1:
        raise InvalidValueError(f"outer takes two vectors, not {describe(x)} and {describe(y)}")
    return linear_algebra.outer(x, y)


def tensordot(x1: Operand, x2: Operand, /, *, axes: int | Sequence[Axes] = 2) -> Tensor:
    """Sums of products over pairs of axes.

    Args:
        x1: The first factor.
        x2: The second factor.
        axes: A count, which pairs the last axes of `x1` with the first of `x2`, or a list of axes
            for each.

    Examples:
        >>> eo.linalg.tensordot(eo.ones((2, 3, 4)), eo.ones((4, 5)), axes=1).shape
        (2, 3, 5)
    """
    return linear_algebra.tensordot(x1, x2, axes)


@composite("diagonal", data_inputs=1)
def _diagonal(g: Graph, x: Value, offset: Value) -> Value:
    stacks.require_matrices(x.rank)
    m, n = g.size_of(x, -2), g.size_of(x, -1)
    row, column = g.Min(g.Max(-offset, 0), m), g.Min(g.Max(offset, 0), n)
    start, count = row * n + column, g.Min(m - row, n - column)
    flat = reshaped(g, x, stacks.batch_shape(g, x), m * n)
    return g.Slice(flat, start, start + count * (n + 1), [-1], n + 1)


def diagonal(x: Operand, /, *, offset: SupportsIndex = 0) -> Tensor:
    """A diagonal of each matrix. Unlike `numpy.diagonal`, it takes the last two axes.

    Args:
        x: A matrix, or a stack of them in the last two axes.
        offset: How far above the main diagonal it lies. A negative one lies below.

    Examples:
        >>> eo.linalg.diagonal([[1, 2, 3], [4, 5, 6]], offset=1)
        Tensor([2, 6], dtype=int64)
    """
    x = tensor(x)
    return _diagonal(x, integers([size(offset, "offset")], x.device))


def trace(x: Operand, /, *, offset: SupportsIndex = 0, dtype: DTypeLike | None = None) -> Tensor:
    """The sum of a diagonal of each matrix. Unlike `numpy.trace`, it takes the last two axes.

    Args:
        x: A matrix, or a stack of them in the last two axes.
        offset: How far above the main diagonal it lies. A negative one lies below.
        dtype: The dtype to add in. None is as for `sum`.

    Examples:
        >>> eo.linalg.trace([[1, 2], [3, 4]]).item()
        5
    """
    return statistics.sum(diagonal(x, offset=offset), axis=-1, dtype=dtype)


@composite("matrix_power")
def _first_powers(g: Graph, x: Value, *, n: int) -> Value:
    a, length = stacks.square(g, x), g.size_of(x, -1)
    return a if n else stacks.identity(g, a, g.size_of(a, -2), length)


def matrix_power(x: Operand, n: SupportsIndex, /) -> Tensor:
    """The product of `n` copies of each matrix.

    Args:
        x: A square matrix, or a stack of them in the last two axes.
        n: The exponent. 0 gives the identity, and a negative one is a power of the inverse.

    Examples:
        >>> eo.linalg.matrix_power([[1, 1], [1, 0]], 10)
        Tensor([[89, 55],
                [55, 34]], dtype=int64)
    """
    exponent = integer(n, "the exponent")
    base = inv(x) if exponent < 0 else _first_powers(tensor(x), n=min(exponent, 1))
    power = base
    for bit in f"{abs(exponent):b}"[1:]:
        power = linear_algebra.matmul(power, power)
        if bit == "1":
            power = linear_algebra.matmul(power, base)
    return power
