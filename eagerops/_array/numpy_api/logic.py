"""Tests of values, dtypes and shapes."""

from __future__ import annotations

import math
from typing import cast

import numpy as np

from eagerops import _array as xp
from eagerops import _dtypes as dt
from eagerops._array.composite import axes_in, tensor, tensors
from eagerops._array.numpy_api.argument_types import Destination
from eagerops._array.numpy_api.arguments import into
from eagerops._core.access import is_scalar, is_traced
from eagerops._core.symbolic import is_symbolic
from eagerops._core.tensor import Tensor
from eagerops._typing import Axes, Operand, TensorLike

__all__ = [
    "allclose",
    "array_equal",
    "array_equiv",
    "isclose",
    "iscomplex",
    "iscomplexobj",
    "isneginf",
    "isposinf",
    "isreal",
    "isrealobj",
    "isscalar",
    "iterable",
    "ndim",
    "shape",
    "size",
]


def isclose(
    a: Operand, b: Operand, rtol: float = 1e-05, atol: float = 1e-08, equal_nan: bool = False
) -> Tensor:
    """Whether each element of `a` is within `atol + rtol * abs(b)` of `b`.

    Args:
        a: A tensor, or anything that `asarray` takes.
        b: The values to compare with, which broadcast against `a`.
        rtol: The tolerance as a share of `abs(b)`.
        atol: The tolerance that is added to that.
        equal_nan: Whether NaN counts as equal to NaN.

    Examples:
        >>> np.isclose([1.0, 1.1], 1.000001)
        Tensor([ True, False], dtype=bool)
    """
    return xp.isclose(a, b, rtol, atol, equal_nan)


def allclose(
    a: Operand, b: Operand, rtol: float = 1e-05, atol: float = 1e-08, equal_nan: bool = False
) -> bool:
    """Whether `isclose` holds everywhere.

    In a fused or exported function the result is a 0-d tensor, which `where` and `cond` take.

    Args:
        a: A tensor, or anything that `asarray` takes.
        b: The values to compare with, which broadcast against `a`.
        rtol: The tolerance as a share of `abs(b)`.
        atol: The tolerance that is added to that.
        equal_nan: Whether NaN counts as equal to NaN.

    Examples:
        >>> np.allclose([0.1 + 0.2], [0.3])
        True
    """
    return _truth(xp.all(isclose(a, b, rtol, atol, equal_nan)))


def array_equal(a1: TensorLike | None, a2: TensorLike | None, equal_nan: bool = False) -> bool:
    """Whether two tensors have the same shape and the same values.

    In a fused or exported function, equal shapes give a 0-d tensor.

    Args:
        a1: One tensor.
        a2: The other.
        equal_nan: Whether NaN counts as equal to NaN.

    Examples:
        >>> np.array_equal([1, 1], [1.0, 1.0]), np.array_equal([1, 1], [1])
        (True, False)
    """
    if a1 is None or a2 is None:
        return a1 is a2
    x, y = tensors(a1, a2)
    if x.shape != y.shape:
        return False
    return _truth(xp.all((x == y) | ((x != x) & (y != y)) if equal_nan else x == y))


def array_equiv(a1: TensorLike, a2: TensorLike) -> bool:
    """Whether two tensors broadcast together, and are then equal.

    Args:
        a1: One tensor.
        a2: The other.

    Examples:
        >>> np.array_equiv([1, 1], [1])
        True
    """
    x, y = tensors(a1, a2)
    fit = all(m == n or 1 in (m, n) for m, n in zip(x.shape[::-1], y.shape[::-1], strict=False))
    return fit and _truth(xp.all(x == y))


def _truth(flag: Tensor) -> bool:
    """A bool, but in a trace a tensor, which `where` and `cond` can take."""
    return cast(bool, flag) if is_traced(flag) else bool(flag)


def isneginf(x: Operand, out: Destination | None = None) -> Tensor:
    """Whether each element is minus infinity.

    Args:
        x: A tensor, or anything that `asarray` takes.
        out: A tensor to assign the result to, which is then returned.
    """
    return into(out, xp.isinf(x := tensor(x)) & xp.signbit(x))


def isposinf(x: Operand, out: Destination | None = None) -> Tensor:
    """Whether each element is plus infinity.

    Args:
        x: A tensor, or anything that `asarray` takes.
        out: A tensor to assign the result to, which is then returned.
    """
    return into(out, xp.isinf(x := tensor(x)) & ~xp.signbit(x))


def iscomplex(x: Operand) -> Tensor:
    """Whether each element has an imaginary part that is not zero.

    Args:
        x: A tensor, or anything that `asarray` takes.

    Examples:
        >>> np.iscomplex([1 + 0j, 1j])
        Tensor([False,  True], dtype=bool)
    """
    return xp.imag(tensor(x)) != 0


def isreal(x: Operand) -> Tensor:
    """Whether each element has an imaginary part of zero.

    Args:
        x: A tensor, or anything that `asarray` takes.
    """
    return xp.imag(tensor(x)) == 0


def iscomplexobj(x: TensorLike) -> bool:
    """Whether the dtype is complex, whatever the values are.

    Args:
        x: A tensor, or anything that `asarray` takes.

    Examples:
        >>> np.iscomplexobj([1 + 0j])
        True
    """
    return tensor(x).dtype in dt.COMPLEX


def isrealobj(x: TensorLike) -> bool:
    """Whether the dtype is not complex, whatever the values are.

    Args:
        x: A tensor, or anything that `asarray` takes.
    """
    return not iscomplexobj(x)


def isscalar(element: object) -> bool:
    """Whether something is a number, or a 0-d tensor in whose place NumPy has a scalar.

    Args:
        element: Any object.

    Examples:
        >>> np.isscalar(np.ones(2).sum()), np.isscalar([1])
        (True, False)
    """
    return (
        is_scalar(element)
        if type(element) is Tensor
        else is_symbolic(element) or np.isscalar(element)
    )


def iterable(y: object) -> bool:
    """Whether a `for` loop can run over something. It cannot over a 0-d tensor.

    Args:
        y: Any object.
    """
    return bool(y.ndim) if type(y) is Tensor else np.iterable(y)


def shape(a: TensorLike) -> tuple[int, ...]:
    """The length of each axis.

    Args:
        a: A tensor, or anything that `asarray` takes.

    Examples:
        >>> np.shape([[1, 2, 3]])
        (1, 3)
    """
    return tensor(a).shape


def ndim(a: TensorLike) -> int:
    """The number of axes.

    Args:
        a: A tensor, or anything that `asarray` takes.
    """
    return tensor(a).ndim


def size(a: TensorLike, axis: Axes | None = None) -> int:
    """The number of elements.

    Args:
        a: A tensor, or anything that `asarray` takes.
        axis: The axes whose lengths are multiplied. None is all of them.

    Examples:
        >>> np.size(np.ones((2, 3))), np.size(np.ones((2, 3)), 1)
        (6, 3)
    """
    x = tensor(a)
    return math.prod(x.shape[each] for each in axes_in(axis, x.ndim))
