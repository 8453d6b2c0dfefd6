"""The products and diagonals that the main namespace does not have in the same form."""

from __future__ import annotations

from typing import Any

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


def cross(x1: Any, x2: Any, /, *, axis: int = -1) -> Tensor:
    """The cross products of the vectors of three elements along an axis."""
    x, y = tensors(x1, x2)
    left, right = axis_in(axis, x.ndim), axis_in(axis, y.ndim)
    if not shapes_fit(lambda a, b: a[left] == b[right] == 3, x, y):
        raise InvalidValueError(
            f"axis {axis} of {describe(x)} and {describe(y)} must have three elements"
        )
    return _cross(x, y, axis=integer(axis))


def outer(x1: Any, x2: Any, /) -> Tensor:
    """The matrix of the products of two vectors' elements."""
    x, y = tensors(x1, x2)
    if x.ndim != 1 or y.ndim != 1:
        raise InvalidValueError(f"outer takes two vectors, not {describe(x)} and {describe(y)}")
    return linear_algebra.outer(x, y)


def tensordot(x1: Any, x2: Any, /, *, axes: int | tuple[Any, Any] = 2) -> Tensor:
    """Sums of products over the last and first `axes` axes, or over these two lists of axes."""
    return linear_algebra.tensordot(x1, x2, axes)


@composite("diagonal", data_inputs=1)
def _diagonal(g: Graph, x: Value, offset: Value) -> Value:
    stacks.require_matrices(x.rank)
    m, n = g.size_of(x, -2), g.size_of(x, -1)
    row, column = g.Min(g.Max(-offset, 0), m), g.Min(g.Max(offset, 0), n)
    start, count = row * n + column, g.Min(m - row, n - column)
    flat = reshaped(g, x, stacks.batch_shape(g, x), m * n)
    return g.Slice(flat, start, start + count * (n + 1), [-1], n + 1)


def diagonal(x: Any, /, *, offset: int = 0) -> Tensor:
    """The diagonal of each matrix that is `offset` above the main one."""
    x = tensor(x)
    return _diagonal(x, integers([size(offset, "offset")], x.device))


def trace(x: Any, /, *, offset: int = 0, dtype: Any = None) -> Tensor:
    """The sum of that `diagonal` of each matrix."""
    return statistics.sum(diagonal(x, offset=offset), axis=-1, dtype=dtype)


@composite("matrix_power")
def _first_powers(g: Graph, x: Value, *, n: int) -> Value:
    a, length = stacks.square(g, x), g.size_of(x, -1)
    return a if n else stacks.identity(g, a, g.size_of(a, -2), length)


def matrix_power(x: Any, n: int, /) -> Tensor:
    """Each matrix multiplied by itself, `n` times in all. A negative power is of the inverse."""
    exponent = integer(n, "the exponent")
    base = inv(x) if exponent < 0 else _first_powers(tensor(x), n=min(exponent, 1))
    power = base
    for bit in f"{abs(exponent):b}"[1:]:
        power = linear_algebra.matmul(power, power)
        if bit == "1":
            power = linear_algebra.matmul(power, base)
    return power
