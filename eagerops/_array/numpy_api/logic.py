"""Tests of values, dtypes and shapes."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from eagerops import _array as xp
from eagerops import _dtypes as dt
from eagerops._array.composite import axes_in, tensor, tensors
from eagerops._array.numpy_api.arguments import into
from eagerops._core.access import is_scalar, is_traced
from eagerops._core.symbolic import is_symbolic
from eagerops._core.tensor import Tensor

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
    a: Any, b: Any, rtol: Any = 1e-05, atol: Any = 1e-08, equal_nan: bool = False
) -> Tensor:
    """Whether `a` is within `atol + rtol * abs(b)` of `b`."""
    return xp.isclose(a, b, rtol, atol, equal_nan)


def allclose(a: Any, b: Any, rtol: Any = 1e-05, atol: Any = 1e-08, equal_nan: bool = False) -> Any:
    """Whether `isclose` holds everywhere."""
    return _truth(xp.all(isclose(a, b, rtol, atol, equal_nan)))


def array_equal(a1: Any, a2: Any, equal_nan: bool = False) -> Any:
    """Whether the shapes and the values are the same."""
    if a1 is None or a2 is None:
        return a1 is a2
    x, y = tensors(a1, a2)
    if x.shape != y.shape:
        return False
    return _truth(xp.all((x == y) | ((x != x) & (y != y)) if equal_nan else x == y))


def array_equiv(a1: Any, a2: Any) -> Any:
    """Whether the two broadcast together, and are then equal."""
    x, y = tensors(a1, a2)
    fit = all(m == n or 1 in (m, n) for m, n in zip(x.shape[::-1], y.shape[::-1], strict=False))
    return fit and _truth(xp.all(x == y))


def _truth(flag: Tensor) -> Any:
    """A bool, but in a trace a tensor, which `where` and `cond` can take."""
    return flag if is_traced(flag) else bool(flag)


def isneginf(x: Any, out: Any = None) -> Tensor:
    """Whether x is minus infinity."""
    return into(out, xp.isinf(x := tensor(x)) & xp.signbit(x))


def isposinf(x: Any, out: Any = None) -> Tensor:
    """Whether x is plus infinity."""
    return into(out, xp.isinf(x := tensor(x)) & ~xp.signbit(x))


def iscomplex(x: Any) -> Tensor:
    """Whether the imaginary part is not zero."""
    return xp.imag(tensor(x)) != 0


def isreal(x: Any) -> Tensor:
    """Whether the imaginary part is zero."""
    return xp.imag(tensor(x)) == 0


def iscomplexobj(x: Any) -> bool:
    """Whether the dtype is complex."""
    return tensor(x).dtype in dt.COMPLEX


def isrealobj(x: Any) -> bool:
    """Whether the dtype is not complex."""
    return not iscomplexobj(x)


def isscalar(element: Any) -> bool:
    """Whether it is a number, or a tensor in whose place NumPy has a scalar."""
    return (
        is_scalar(element)
        if type(element) is Tensor
        else is_symbolic(element) or np.isscalar(element)
    )


def iterable(y: Any) -> bool:
    """Whether one can loop over it."""
    return bool(y.ndim) if type(y) is Tensor else np.iterable(y)


def shape(a: Any) -> tuple[int, ...]:
    """The length of each axis."""
    return tensor(a).shape


def ndim(a: Any) -> int:
    """The number of axes."""
    return tensor(a).ndim


def size(a: Any, axis: Any = None) -> int:
    """The number of elements, along these axes or in all."""
    x = tensor(a)
    return math.prod(x.shape[each] for each in axes_in(axis, x.ndim))
