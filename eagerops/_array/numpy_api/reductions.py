"""Reductions and running totals."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from eagerops import _array as xp
from eagerops import _dtypes as dt
from eagerops._array.composite import tensor, tensors
from eagerops._array.data_types import averaged, working
from eagerops._array.numpy_api import ufuncs
from eagerops._array.numpy_api.arguments import NO_VALUE, cast_to, given, into
from eagerops._core.tensor import Tensor
from eagerops._errors import InvalidValueError

__all__ = [
    "all",
    "amax",
    "amin",
    "any",
    "argmax",
    "argmin",
    "count_nonzero",
    "cumprod",
    "cumsum",
    "cumulative_prod",
    "cumulative_sum",
    "max",
    "mean",
    "min",
    "prod",
    "ptp",
    "std",
    "sum",
    "var",
]


def _is_plain(out: Any, initial: Any, where: Any) -> bool:
    return out is None and initial is NO_VALUE and (where is NO_VALUE or where is True)


def sum(
    a: Any,
    axis: Any = None,
    dtype: Any = None,
    out: Any = None,
    keepdims: Any = NO_VALUE,
    initial: Any = NO_VALUE,
    where: Any = NO_VALUE,
) -> Tensor:
    """The sum over these axes."""
    if _is_plain(out, initial, where):
        return xp.sum(tensor(a), axis, dtype=dtype, keepdims=given(keepdims, False))
    return ufuncs.add.reduce(
        a, axis, dtype, out, given(keepdims, False), initial, given(where, True)
    )


def prod(
    a: Any,
    axis: Any = None,
    dtype: Any = None,
    out: Any = None,
    keepdims: Any = NO_VALUE,
    initial: Any = NO_VALUE,
    where: Any = NO_VALUE,
) -> Tensor:
    """The product over these axes."""
    if _is_plain(out, initial, where):
        return xp.prod(tensor(a), axis, dtype=dtype, keepdims=given(keepdims, False))
    return ufuncs.multiply.reduce(
        a, axis, dtype, out, given(keepdims, False), initial, given(where, True)
    )


def max(
    a: Any,
    axis: Any = None,
    out: Any = None,
    keepdims: Any = NO_VALUE,
    initial: Any = NO_VALUE,
    where: Any = NO_VALUE,
) -> Tensor:
    """The greatest element over these axes, or NaN if there is one."""
    if _is_plain(out, initial, where):
        return xp.max(tensor(a), axis, keepdims=given(keepdims, False))
    return ufuncs.maximum.reduce(
        a, axis, None, out, given(keepdims, False), initial, given(where, True)
    )


def min(
    a: Any,
    axis: Any = None,
    out: Any = None,
    keepdims: Any = NO_VALUE,
    initial: Any = NO_VALUE,
    where: Any = NO_VALUE,
) -> Tensor:
    """The least element over these axes, or NaN if there is one."""
    if _is_plain(out, initial, where):
        return xp.min(tensor(a), axis, keepdims=given(keepdims, False))
    return ufuncs.minimum.reduce(
        a, axis, None, out, given(keepdims, False), initial, given(where, True)
    )


amax, amin = max, min


def ptp(a: Any, axis: Any = None, out: Any = None, keepdims: Any = NO_VALUE) -> Tensor:
    """The greatest element less the least."""
    return into(out, max(a, axis, keepdims=keepdims) - min(a, axis, keepdims=keepdims))


def all(
    a: Any, axis: Any = None, out: Any = None, keepdims: Any = NO_VALUE, *, where: Any = NO_VALUE
) -> Tensor:
    """Whether every element over these axes is true."""
    x = tensor(a) if given(where, True) is True else xp.where(where, tensor(a), True)
    return into(out, xp.all(x, axis, keepdims=given(keepdims, False)))


def any(
    a: Any, axis: Any = None, out: Any = None, keepdims: Any = NO_VALUE, *, where: Any = NO_VALUE
) -> Tensor:
    """Whether any element over these axes is true."""
    x = tensor(a) if given(where, True) is True else xp.where(where, tensor(a), False)
    return into(out, xp.any(x, axis, keepdims=given(keepdims, False)))


def count_nonzero(a: Any, axis: Any = None, *, keepdims: bool = False) -> Tensor:
    """How many elements over these axes are not zero."""
    return xp.count_nonzero(tensor(a), axis, keepdims=keepdims)


def _count(x: Tensor, axis: Any, keepdims: Any, where: Any) -> Tensor:
    return count_nonzero(
        xp.broadcast_to(tensors(x, where)[1], x.shape), axis, keepdims=given(keepdims, False)
    )


def mean(
    a: Any,
    axis: Any = None,
    dtype: Any = None,
    out: Any = None,
    keepdims: Any = NO_VALUE,
    *,
    where: Any = NO_VALUE,
) -> Tensor:
    """The mean over these axes."""
    x = tensor(a)
    if given(where, True) is True:
        return into(out, xp.mean(x, axis, dtype=dtype, keepdims=given(keepdims, False)), "unsafe")
    wanted = averaged(x.dtype) if dtype is None else dt.as_dtype(dtype)
    total = sum(x, axis, working(wanted), keepdims=keepdims, where=where)
    return into(out, cast_to(total / _count(x, axis, keepdims, where), wanted), "unsafe")


def var(
    a: Any,
    axis: Any = None,
    dtype: Any = None,
    out: Any = None,
    ddof: Any = 0,
    keepdims: Any = NO_VALUE,
    *,
    where: Any = NO_VALUE,
    mean: Any = NO_VALUE,
    correction: Any = NO_VALUE,
) -> Tensor:
    """The variance over these axes, with `ddof` fewer degrees of freedom."""
    return into(
        out, _spread(xp.var, a, axis, dtype, ddof, keepdims, where, mean, correction), "unsafe"
    )


def std(
    a: Any,
    axis: Any = None,
    dtype: Any = None,
    out: Any = None,
    ddof: Any = 0,
    keepdims: Any = NO_VALUE,
    *,
    where: Any = NO_VALUE,
    mean: Any = NO_VALUE,
    correction: Any = NO_VALUE,
) -> Tensor:
    """The standard deviation over these axes, with `ddof` fewer degrees of freedom."""
    return into(
        out, _spread(xp.std, a, axis, dtype, ddof, keepdims, where, mean, correction), "unsafe"
    )


def _spread(
    plain: Callable[..., Tensor],
    a: Any,
    axis: Any,
    dtype: Any,
    ddof: Any,
    keepdims: Any,
    where: Any,
    centre: Any,
    correction: Any,
) -> Tensor:
    if correction is not NO_VALUE and ddof:
        raise InvalidValueError("correction is another name for ddof; give only one")
    x, lost, where = tensor(a), given(correction, ddof), given(where, True)
    x = x if x.dtype in dt.COMPLEX else cast_to(x, dtype)
    wanted = dt.real_of(averaged(x.dtype)) if dtype is None else dtype
    if where is True and centre is NO_VALUE:
        return cast_to(plain(x, axis, ddof=lost, keepdims=given(keepdims, False)), wanted)
    x = cast_to(x, working(averaged(x.dtype)))
    centre = mean(x, axis, keepdims=True, where=where) if centre is NO_VALUE else centre
    squares = sum(abs(x - centre) ** 2, axis, keepdims=keepdims, where=where)
    variance = squares / xp.maximum(_count(x, axis, keepdims, where) - lost, 0)
    return cast_to(xp.sqrt(variance) if plain is xp.std else variance, wanted)


def argmax(a: Any, axis: Any = None, out: Any = None, *, keepdims: Any = NO_VALUE) -> Tensor:
    """The index of the first greatest element or NaN."""
    return into(out, xp.argmax(tensor(a), axis, keepdims=given(keepdims, False)))


def argmin(a: Any, axis: Any = None, out: Any = None, *, keepdims: Any = NO_VALUE) -> Tensor:
    """The index of the first least element or NaN."""
    return into(out, xp.argmin(tensor(a), axis, keepdims=given(keepdims, False)))


def cumsum(a: Any, axis: Any = None, dtype: Any = None, out: Any = None) -> Tensor:
    """Running sums along an axis, or else of the flattened tensor."""
    return into(out, xp.cumsum(tensor(a), axis, dtype), "unsafe")


def cumprod(a: Any, axis: Any = None, dtype: Any = None, out: Any = None) -> Tensor:
    """Running products along an axis, or else of the flattened tensor."""
    return into(out, xp.cumprod(tensor(a), axis, dtype), "unsafe")


def cumulative_sum(
    x: Any,
    /,
    *,
    axis: Any = None,
    dtype: Any = None,
    out: Any = None,
    include_initial: bool = False,
) -> Tensor:
    """Running sums along an axis."""
    return into(
        out,
        xp.cumulative_sum(tensor(x), axis=axis, dtype=dtype, include_initial=include_initial),
        "unsafe",
    )


def cumulative_prod(
    x: Any,
    /,
    *,
    axis: Any = None,
    dtype: Any = None,
    out: Any = None,
    include_initial: bool = False,
) -> Tensor:
    """Running products along an axis."""
    return into(
        out,
        xp.cumulative_prod(tensor(x), axis=axis, dtype=dtype, include_initial=include_initial),
        "unsafe",
    )
