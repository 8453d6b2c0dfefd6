"""Elementwise functions that are not ufuncs in NumPy."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

from eagerops import _array as xp
from eagerops import _dtypes as dt
from eagerops._array.broadcasting import unary
from eagerops._array.composite import tensor
from eagerops._array.creation import from_parts
from eagerops._array.data_types import averaged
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
    a: Any,
    a_min: Any = NO_VALUE,
    a_max: Any = NO_VALUE,
    out: Any = None,
    *,
    min: Any = NO_VALUE,
    max: Any = NO_VALUE,
    **kwargs: Any,
) -> Tensor:
    """Limited to a range. A bound of None is no bound."""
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


def round(a: Any, decimals: Any = 0, out: Any = None) -> Tensor:
    """Rounded to this many decimals, with ties going to the even neighbour."""
    return into(out, xp.round(tensor(a), decimals))


around = round


def fix(x: Any, out: Any = None) -> Tensor:
    """Rounded towards zero."""
    return into(out, xp.trunc(tensor(x)))


def real(val: Any) -> Tensor:
    """The real part."""
    return _part(tensor(val), xp.real, "real")


def imag(val: Any) -> Tensor:
    """The imaginary part."""
    x = tensor(val)
    return _part(x, xp.imag, "imag") if x.dtype in dt.COMPLEX else xp.imag(x)


def _part(x: Tensor, taken: Callable[[Tensor], Tensor], name: str) -> Tensor:
    return views.viewed(x, taken(unwatched(x)), _part_view, name)


def _part_view(array: dt.Array, name: str) -> Any:
    """The arrays that record writes are real if the tensor is a complex `view` of a real one."""
    return getattr(array, name) if array.dtype in dt.COMPLEX else array


def angle(z: Any, deg: bool = False) -> Tensor:
    """The angle of a complex number, from -pi to pi."""
    x = tensor(z)
    x = cast_to(x, dt.float64) if x.dtype == dt.bool_ else x
    radians = xp.atan2(xp.imag(x), xp.real(x))
    return radians * (180 / math.pi) if deg else radians


def real_if_close(a: Any, tol: Any = 100) -> Tensor:
    """The real part, if all imaginary parts are within `tol` rounding errors of zero."""
    x = tensor(a)
    if x.dtype not in dt.COMPLEX:
        return x
    limit = tol * float(xp.finfo(x.dtype).eps) if tol > 1 else tol
    return xp.real(x) if xp.all(abs(xp.imag(x)) < limit) else x


def nan_to_num(
    x: Any, copy: Any = True, nan: Any = 0.0, posinf: Any = None, neginf: Any = None
) -> Tensor:
    """With numbers for NaN and the infinities."""
    x = tensor(x)
    fills = {"nan": nan, "posinf": posinf, "neginf": neginf}
    listed = {name: fill for name, fill in fills.items() if is_listed(fill)}
    if listed and x.dtype in dt.COMPLEX:
        return into(
            None if copy else x, from_parts(*(nan_to_num(y, **fills) for y in (x.real, x.imag)))
        )
    result = xp.nan_to_num(x, **{name: fills[name] for name in fills if name not in listed})
    for name, fill in listed.items():
        test = {"nan": xp.isnan, "posinf": isposinf, "neginf": isneginf}[name]
        result = xp.where(
            test(x), xp.broadcast_to(xp.asarray(fill, x.dtype, device=x.device), x.shape), result
        )
    return into(None if copy else x, result)


def sinc(x: Any) -> Tensor:
    """sin(pi * x) / (pi * x), and 1 at zero."""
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


def i0(x: Any) -> Tensor:
    """The modified Bessel function of the first kind, of order 0."""
    return _bessel_i0(tensor(x))
