"""Products of vectors and matrices."""

from __future__ import annotations

import operator
import string
from collections.abc import Sequence
from typing import Any

import numpy as np

from eagerops import _array as xp
from eagerops._array.composite import tensors
from eagerops._array.numpy_api.arguments import cast_to, into
from eagerops._array.numpy_api.elementwise import conjugated
from eagerops._array.numpy_api.indexing import diagonal
from eagerops._array.sizes import shapes_hold
from eagerops._core import views
from eagerops._core.access import unwatched
from eagerops._core.symbolic import assumed
from eagerops._core.tensor import Tensor
from eagerops._errors import InvalidTypeError, InvalidValueError

__all__ = ["cross", "dot", "einsum", "inner", "kron", "outer", "tensordot", "trace", "vdot"]


def dot(a: Any, b: Any, out: Any = None) -> Tensor:
    """The last axis of `a` against the second to last, or only, of `b`."""
    x, y = tensors(a, b)
    return into(out, x @ y if x.ndim and 0 < y.ndim <= 2 else xp.dot(x, y))


def vdot(a: Any, b: Any, /) -> Tensor:
    """The dot product of the flattened tensors, with the first conjugated."""
    x, y = map(xp.ravel, tensors(a, b))
    return conjugated(x) @ y


def inner(a: Any, b: Any, /) -> Tensor:
    """Sums of products over the last axes."""
    x, y = tensors(a, b)
    return xp.tensordot(x, y, (-1, -1)) if x.ndim and y.ndim else x * y


def outer(a: Any, b: Any, out: Any = None) -> Tensor:
    """The product of each element of `a` with each of `b`, as a matrix."""
    return into(out, xp.outer(*tensors(a, b)))


def tensordot(a: Any, b: Any, axes: Any = 2) -> Tensor:
    """Sums of products over these axes."""
    x, y = tensors(a, b)
    return xp.tensordot(x, y, axes)


def kron(a: Any, b: Any) -> Tensor:
    """The Kronecker product."""
    x, y = tensors(a, b)
    rank = max(x.ndim, y.ndim)
    x, y = (each[(*[None] * (rank - each.ndim), ...)] for each in (x, y))
    blocks = xp.expand_dims(x, [*range(1, 2 * rank, 2)]) * xp.expand_dims(
        y, [*range(0, 2 * rank, 2)]
    )
    return blocks.reshape([*map(operator.mul, x.shape, y.shape)])


def trace(
    a: Any, offset: Any = 0, axis1: Any = 0, axis2: Any = 1, dtype: Any = None, out: Any = None
) -> Tensor:
    """The sum along a diagonal."""
    return into(out, xp.sum(diagonal(a, offset, axis1, axis2), -1, dtype=dtype))


def cross(
    a: Any, b: Any, axisa: Any = -1, axisb: Any = -1, axisc: Any = -1, axis: Any = None
) -> Tensor:
    """The cross product. That of two vectors in the plane is its third component alone."""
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


def einsum(*operands: Any, out: Any = None, optimize: bool = False, **kwargs: Any) -> Tensor:
    """Einstein summation. Operands are contracted from left to right."""
    if isinstance(operands[0], str):
        equation, *values = operands
    else:
        values = [*operands[:-1:2]]
        equation = ",".join(map(_subscripts, operands[1::2]))
        equation += f"->{_subscripts(operands[-1])}" if len(operands) % 2 else ""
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
