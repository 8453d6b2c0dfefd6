"""Elementwise functions that are not ufuncs in NumPy."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any, Unpack

from eagerops import _array as xp
from eagerops import _dtypes as dt
from eagerops._array.broadcasting import unary
from eagerops._array.composite import tensor
from eagerops._array.creation import from_parts
from eagerops._array.data_types import averaged
from eagerops._array.numpy_api.argument_types import Destination, Options
from eagerops._array.numpy_api.arguments import NO_VALUE, cast_to, given, into
from eagerops._array.numpy_api.logic import isneginf, isposinf
from eagerops._array.numpy_api.ufunc_class import ufunc
from eagerops._array.sizes import is_listed
from eagerops._compiler import formulas
from eagerops._compiler.graph import Graph
from eagerops._compiler.value import Value
from eagerops._core import views
from eagerops._core.access import unwatched
from eagerops._core.tensor import Tensor
from eagerops._errors import InvalidTypeError, InvalidValueError
from eagerops._typing import Operand

__all__ = [
    "angle",
    "around",
    "clip",
    "fix",
    "i0",
    "imag",
    "nan_to_num",
    "real",
    "real_if_close",
    "round",
    "sinc",
]


def clip(
    a: Operand,
    a_min: Operand | None = NO_VALUE,
    a_max: Operand | None = NO_VALUE,
    out: Destination | None = None,
    *,
    min: Operand | None = NO_VALUE,
    max: Operand | None = NO_VALUE,
    **kwargs: Unpack[Options],
) -> Tensor:
    """Limit each element to a range. NaN stays NaN.

    Args:
        a: A tensor, or anything that `asarray` takes.
        a_min: The least value, or None for no such bound.
        a_max: The greatest value, or None for no such bound.
        out: A tensor to assign the result to, which is then returned.
        min: Another name for `a_min`, which can be given alone.
        max: Another name for `a_max`, which can be given alone.
        **kwargs: The options of a `ufunc`, such as `where` and `dtype`.

    Examples:
        >>> np.clip([-5, 100, 300], 0, 255)
        Tensor([  0, 100, 255], dtype=int64)
    """
    if (a_min is NO_VALUE) != (a_max is NO_VALUE):
        raise InvalidTypeError("clip takes both a_min and a_max; None leaves one out")
    if a_min is not NO_VALUE and (min is not NO_VALUE or max is not NO_VALUE):
        raise InvalidValueError(
            "min and max are other names for a_min and a_max; give only one pair"
        )
    low, high = given(a_min, given(min, None)), given(a_max, given(max, None))
    if out is None and not kwargs:
        return xp.clip(tensor(a), low, high)
    return (
        ufunc("clip", xp.clip, 3)(tensor(a), low, high, out=out, **kwargs)
        if "dtype" not in kwargs
        else into(out, xp.clip(cast_to(tensor(a), kwargs["dtype"]), low, high))
    )


def round(a: Operand, decimals: int = 0, out: Destination | None = None) -> Tensor:
    """Round each element, with ties going to the even neighbour.

    Args:
        a: A tensor, or anything that `asarray` takes.
        decimals: How many decimals to keep. -1 rounds to tens.
        out: A tensor to assign the result to, which is then returned.

    Examples:
        >>> np.round([0.5, 1.5, 2.6])
        Tensor([0., 2., 3.], dtype=float64)
    """
    return into(out, xp.round(tensor(a), decimals))


around = round
"""Another name for `round`."""


def fix(x: Operand, out: Destination | None = None) -> Tensor:
    """Round each element towards zero.

    Args:
        x: A tensor, or anything that `asarray` takes.
        out: A tensor to assign the result to, which is then returned.

    Examples:
        >>> np.fix([-1.7, 1.7])
        Tensor([-1.,  1.], dtype=float64)
    """
    return into(out, xp.trunc(tensor(x)))


def real(val: Operand) -> Tensor:
    """The real part of each element.

    Args:
        val: A tensor, or anything that `asarray` takes.
    """
    return _part(tensor(val), xp.real, "real")


def imag(val: Operand) -> Tensor:
    """The imaginary part of each element, which is zero for a real dtype.

    Args:
        val: A tensor, or anything that `asarray` takes.
    """
    x = tensor(val)
    return _part(x, xp.imag, "imag") if x.dtype in dt.COMPLEX else xp.imag(x)


def _part(x: Tensor, taken: Callable[[Tensor], Tensor], name: str) -> Tensor:
    return views.viewed(x, taken(unwatched(x)), _part_view, name)


def _part_view(array: dt.Array, name: str) -> Any:
    """The arrays that record writes are real if the tensor is a complex `view` of a real one."""
    return getattr(array, name) if array.dtype in dt.COMPLEX else array


def angle(z: Operand, deg: bool = False) -> Tensor:
    """The angle of each complex number from the positive real axis, from -pi to pi.

    Args:
        z: A tensor, or anything that `asarray` takes.
        deg: Whether to give degrees instead of radians.

    Examples:
        >>> np.angle([1j, -1], deg=True)
        Tensor([ 90., 180.], dtype=float64)
    """
    x = tensor(z)
    x = cast_to(x, dt.float64) if x.dtype == dt.bool_ else x
    radians = xp.atan2(xp.imag(x), xp.real(x))
    return radians * (180 / math.pi) if deg else radians


def real_if_close(a: Operand, tol: float = 100) -> Tensor:
    """The real part if all imaginary parts are nearly zero, and else the tensor as it is.

    The dtype of the result depends on values, so this cannot be fused or exported.

    Args:
        a: A tensor, or anything that `asarray` takes.
        tol: The tolerance: a multiple of the machine epsilon if it is above 1, and else absolute.

    Examples:
        >>> np.real_if_close([2 + 1e-15j])
        Tensor([2.], dtype=float64)
    """
    x = tensor(a)
    if x.dtype not in dt.COMPLEX:
        return x
    limit = tol * float(xp.finfo(x.dtype).eps) if tol > 1 else tol
    return xp.real(x) if xp.all(abs(xp.imag(x)) < limit) else x


def nan_to_num(
    x: Operand,
    copy: bool = True,
    nan: Operand = 0.0,
    posinf: Operand | None = None,
    neginf: Operand | None = None,
) -> Tensor:
    """Replace NaN and the infinities with numbers.

    Args:
        x: A tensor, or anything that `asarray` takes.
        copy: False assigns the result to `x`.
        nan: The value for NaN.
        posinf: The value for inf. None is the greatest finite one.
        neginf: The value for -inf. None is the least finite one.

    Examples:
        >>> np.nan_to_num([np.nan, np.inf, 1.0], posinf=9.0)
        Tensor([0., 9., 1.], dtype=float64)
    """
    x = tensor(x)
    fills: dict[str, Any] = {"nan": nan, "posinf": posinf, "neginf": neginf}
    listed = {name: fill for name, fill in fills.items() if is_listed(fill)}
    if listed and x.dtype in dt.COMPLEX:
        return into(
            None if copy else x, from_parts(*(nan_to_num(y, **fills) for y in (x.real, x.imag)))
        )
    result = xp.nan_to_num(x, **{name: fills[name] for name in fills if name not in listed})
    for name, fill in listed.items():
        test: Any = {"nan": xp.isnan, "posinf": isposinf, "neginf": isneginf}[name]
        result = xp.where(
            test(x), xp.broadcast_to(xp.asarray(fill, x.dtype, device=x.device), x.shape), result
        )
    return into(None if copy else x, result)


def sinc(x: Operand) -> Tensor:
    """`sin(pi * x) / (pi * x)` of each element, and 1 at zero.

    Args:
        x: A tensor, or anything that `asarray` takes.

    Examples:
        >>> np.sinc([0.0, 0.5]).round(4)
        Tensor([1.    , 0.6366], dtype=float64)
    """
    turned = math.pi * tensor(x)
    return xp.where(turned == 0, 1, xp.sin(turned) / turned)


@unary(averaged, real=True)
def _bessel_i0(g: Graph, x: Value) -> Value:
    size = abs(x.astype(dt.float64))
    # Its power series, and its asymptotic series from where that is exact.
    terms = [1 / math.factorial(k) ** 2 for k in range(45)]
    near = formulas.polynomial(size * size / 4, terms)
    terms = [math.comb(2 * k, k) ** 2 * math.factorial(k) / 32**k for k in range(25)]
    half = g.Exp(size / 2)
    far = half * (formulas.polynomial(1 / size, terms) / g.Sqrt(size * (2 * math.pi))) * half
    return g.Where(size < 25, near, far).astype(x.dtype)


def i0(x: Operand) -> Tensor:
    """The modified Bessel function of the first kind, of order 0.

    Args:
        x: A tensor, or anything that `asarray` takes.

    Examples:
        >>> np.i0([0.0, 1.0]).round(4)
        Tensor([1.    , 1.2661], dtype=float64)
    """
    return _bessel_i0(tensor(x))
