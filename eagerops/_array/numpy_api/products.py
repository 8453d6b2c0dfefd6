"""Products of vectors and matrices."""

from __future__ import annotations

import operator
import string
from collections.abc import Sequence
from types import EllipsisType
from typing import Any, SupportsIndex, Unpack

import numpy as np

from eagerops import _array as xp
from eagerops._array.composite import tensors
from eagerops._array.numpy_api.argument_types import Destination, Options
from eagerops._array.numpy_api.arguments import cast_to, into
from eagerops._array.numpy_api.elementwise import conjugated
from eagerops._array.numpy_api.indexing import diagonal
from eagerops._array.sizes import shapes_hold
from eagerops._core import views
from eagerops._core.access import unwatched
from eagerops._core.symbolic import assumed
from eagerops._core.tensor import Tensor
from eagerops._errors import InvalidTypeError, InvalidValueError
from eagerops._typing import Axes, Axis, DTypeLike, Operand, TensorLike

__all__ = ["cross", "dot", "einsum", "inner", "kron", "outer", "tensordot", "trace", "vdot"]


def dot(a: Operand, b: Operand, out: Destination | None = None) -> Tensor:
    """The inner product of vectors, or the product of matrices.

    With more axes, each row of `a` meets each column of every matrix of `b`. For stacks of
    matrices, use `matmul`.

    Args:
        a: The first factor.
        b: The second factor.
        out: A tensor to assign the result to, which is then returned.

    Examples:
        >>> np.dot([[1, 2], [3, 4]], [10, 1])
        Tensor([12, 34], dtype=int64)
    """
    x, y = tensors(a, b)
    return into(out, x @ y if x.ndim and 0 < y.ndim <= 2 else xp.dot(x, y))


def vdot(a: Operand, b: Operand, /) -> Tensor:
    """The dot product of the flattened tensors, with the first conjugated.

    Args:
        a: The first factor.
        b: The second factor.

    Examples:
        >>> np.vdot([1j, 2], [1j, 2]).item()
        (5+0j)
    """
    x, y = map(xp.ravel, tensors(a, b))
    return conjugated(x) @ y


def inner(a: Operand, b: Operand, /) -> Tensor:
    """Sums of products over the last axis of both tensors.

    Args:
        a: The first factor.
        b: The second factor.

    Examples:
        >>> np.inner([[1, 2], [3, 4]], [[10, 1]])
        Tensor([[12],
                [34]], dtype=int64)
    """
    x, y = tensors(a, b)
    return xp.tensordot(x, y, (-1, -1)) if x.ndim and y.ndim else x * y


def outer(a: Operand, b: Operand, out: Destination | None = None) -> Tensor:
    """The product of each element of `a` with each of `b`, as a matrix.

    Args:
        a: The first factor.
        b: The second factor.
        out: A tensor to assign the result to, which is then returned.

    Examples:
        >>> np.outer([1, 2], [10, 20, 30])
        Tensor([[10, 20, 30],
                [20, 40, 60]], dtype=int64)
    """
    return into(out, xp.outer(*tensors(a, b)))


def tensordot(a: Operand, b: Operand, axes: int | Sequence[Axes] = 2) -> Tensor:
    """Sums of products over pairs of axes.

    Args:
        a: The first factor.
        b: The second factor.
        axes: A count, which pairs the last axes of `a` with the first of `b`, or a list of axes for
            each.

    Examples:
        >>> np.tensordot(np.ones((2, 3, 4)), np.ones((3, 5)), axes=([1], [0])).shape
        (2, 4, 5)
    """
    x, y = tensors(a, b)
    return xp.tensordot(x, y, axes)


def kron(a: Operand, b: Operand) -> Tensor:
    """The Kronecker product: a copy of `b` in the place of each element of `a`, scaled by it.

    Args:
        a: The first factor.
        b: The second factor.

    Examples:
        >>> np.kron([1, 10], [1, 2, 3])
        Tensor([ 1,  2,  3, 10, 20, 30], dtype=int64)
    """
    x, y = tensors(a, b)
    rank = max(x.ndim, y.ndim)
    x, y = (each[(*[None] * (rank - each.ndim), ...)] for each in (x, y))
    blocks = xp.expand_dims(x, [*range(1, 2 * rank, 2)]) * xp.expand_dims(
        y, [*range(0, 2 * rank, 2)]
    )
    return blocks.reshape([*map(operator.mul, x.shape, y.shape)])


def trace(
    a: Operand,
    offset: SupportsIndex = 0,
    axis1: Axis = 0,
    axis2: Axis = 1,
    dtype: DTypeLike | None = None,
    out: Destination | None = None,
) -> Tensor:
    """The sum along a diagonal.

    Args:
        a: A matrix, or a tensor with more axes.
        offset: How far above the main diagonal it lies. A negative one lies below.
        axis1: The axis of the rows.
        axis2: The axis of the columns.
        dtype: The dtype to add in. None is as for `sum`.
        out: A tensor to assign the result to, which is then returned.

    Examples:
        >>> np.trace([[1, 2], [3, 4]]).item()
        5
    """
    return into(out, xp.sum(diagonal(a, offset, axis1, axis2), -1, dtype=dtype))


def cross(
    a: Operand,
    b: Operand,
    axisa: Axis = -1,
    axisb: Axis = -1,
    axisc: Axis = -1,
    axis: Axis | None = None,
) -> Tensor:
    """The cross product of vectors with three components.

    That of two vectors in the plane is its third component alone.

    Args:
        a: The first factor.
        b: The second factor.
        axisa: The axis of the components in `a`.
        axisb: The same in `b`.
        axisc: The same in the result.
        axis: One axis for all three.

    Examples:
        >>> np.cross([1, 0, 0], [0, 1, 0])
        Tensor([0, 0, 1], dtype=int64)
    """
    axisa, axisb, axisc = (axisa, axisb, axisc) if axis is None else (axis,) * 3
    x, y = (
        xp.moveaxis(each, at, -1) for each, at in zip(tensors(a, b), (axisa, axisb), strict=True)
    )
    if not shapes_hold(lambda *shapes: all(shape[-1] in (2, 3) for shape in shapes), x, y):
        raise InvalidValueError("the cross product is of vectors with 2 or 3 components")
    if not assumed(x.shape[-1] + y.shape[-1] > 4):
        return x[..., 0] * y[..., 1] - x[..., 1] * y[..., 0]
    x, y = (xp.pad(each, [(0, 0)] * (each.ndim - 1) + [(0, 1)]) for each in (x, y))
    ahead, behind = [1, 2, 0], [2, 0, 1]
    return xp.moveaxis(x[..., ahead] * y[..., behind] - x[..., behind] * y[..., ahead], -1, axisc)


def einsum(
    *operands: TensorLike | Sequence[int | EllipsisType],
    out: Destination | None = None,
    optimize: bool | str | Sequence[object] = False,
    **kwargs: Unpack[Options],
) -> Tensor:
    """Einstein summation: products and sums over axes that are named by letters.

    Args:
        *operands: The equation, such as "ij,jk->ik", and then the tensors. Or each tensor followed
            by a list of numbers for its axes, and last perhaps that list for the result.
        out: A tensor to assign the result to, which is then returned.
        optimize: Has no effect. Unlike in NumPy, operands are always contracted from left to right.
        **kwargs: `dtype` and `casting`, which convert the operands first, and `order`, which has no
            effect.

    Examples:
        >>> np.einsum("ij,ij->i", [[1, 2], [3, 4]], [[10, 1], [10, 1]])
        Tensor([12, 34], dtype=int64)
    """
    given: tuple[Any, ...] = operands
    if isinstance(given[0], str):
        equation, *values = given
    else:
        values = [*given[:-1:2]]
        equation = ",".join(map(_subscripts, given[1::2]))
        equation += f"->{_subscripts(given[-1])}" if len(given) % 2 else ""
    if unknown := kwargs.keys() - {"dtype", "casting", "order"}:
        raise InvalidTypeError(f"einsum does not take {', '.join(unknown)}")
    cast = [
        cast_to(x, kwargs.get("dtype"), kwargs.get("casting", "safe")) for x in tensors(*values)
    ]
    if len(cast) == 1 and out is None and _sums_nothing(equation):
        return views.viewed(cast[0], xp.einsum(equation, unwatched(cast[0])), _rearranged, equation)
    return into(out, xp.einsum(equation, *cast))


def _sums_nothing(equation: str) -> bool:
    before, arrow, after = equation.partition("->")
    letters = [*filter(str.isalpha, before)]
    return {*letters} <= {*after} if arrow else len({*letters}) == len(letters)


def _rearranged(array: Any, equation: str) -> Any:
    """A view, with no arithmetic."""
    return np.einsum(equation, array)


def _subscripts(axes: Sequence[Any]) -> str:
    letters = string.ascii_uppercase + string.ascii_lowercase
    return "".join("..." if axis is ... else letters[axis] for axis in axes)
