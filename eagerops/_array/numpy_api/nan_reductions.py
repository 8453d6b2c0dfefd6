"""The reductions that leave NaN out."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

from eagerops import _array as xp
from eagerops import _dtypes as dt
from eagerops._array.composite import tensor
from eagerops._array.numpy_api import reductions
from eagerops._array.numpy_api.arguments import NO_VALUE, given, into, refuse_any
from eagerops._core.tensor import Tensor

__all__ = [
    "nanargmax",
    "nanargmin",
    "nancumprod",
    "nancumsum",
    "nanmax",
    "nanmean",
    "nanmin",
    "nanprod",
    "nanstd",
    "nansum",
    "nanvar",
]


def _filled(a: Any, value: float) -> Tensor:
    x = tensor(a)
    return xp.where(xp.isnan(x), value, x) if x.dtype in dt.INEXACT else x


def _present(x: Tensor, where: Any) -> Any:
    if x.dtype not in dt.INEXACT:
        return where
    return ~xp.isnan(x) if where is NO_VALUE else ~xp.isnan(x) & where


def nansum(
    a: Any,
    axis: Any = None,
    dtype: Any = None,
    out: Any = None,
    keepdims: Any = NO_VALUE,
    initial: Any = NO_VALUE,
    where: Any = NO_VALUE,
) -> Tensor:
    """`sum`, with NaN as 0."""
    return reductions.sum(_filled(a, 0), axis, dtype, out, keepdims, initial, where)


def nanprod(
    a: Any,
    axis: Any = None,
    dtype: Any = None,
    out: Any = None,
    keepdims: Any = NO_VALUE,
    initial: Any = NO_VALUE,
    where: Any = NO_VALUE,
) -> Tensor:
    """`prod`, with NaN as 1."""
    return reductions.prod(_filled(a, 1), axis, dtype, out, keepdims, initial, where)


def nancumsum(a: Any, axis: Any = None, dtype: Any = None, out: Any = None) -> Tensor:
    """`cumsum`, with NaN as 0."""
    return reductions.cumsum(_filled(a, 0), axis, dtype, out)


def nancumprod(a: Any, axis: Any = None, dtype: Any = None, out: Any = None) -> Tensor:
    """`cumprod`, with NaN as 1."""
    return reductions.cumprod(_filled(a, 1), axis, dtype, out)


def nanmax(
    a: Any,
    axis: Any = None,
    out: Any = None,
    keepdims: Any = NO_VALUE,
    initial: Any = NO_VALUE,
    where: Any = NO_VALUE,
) -> Tensor:
    """The greatest element that is not NaN, or NaN if there is none."""
    return into(out, _extreme(reductions.max, -math.inf, a, axis, keepdims, initial, where))


def nanmin(
    a: Any,
    axis: Any = None,
    out: Any = None,
    keepdims: Any = NO_VALUE,
    initial: Any = NO_VALUE,
    where: Any = NO_VALUE,
) -> Tensor:
    """The least element that is not NaN, or NaN if there is none."""
    return into(out, _extreme(reductions.min, math.inf, a, axis, keepdims, initial, where))


def _extreme(
    reduction: Callable[..., Tensor],
    worst: float,
    a: Any,
    axis: Any,
    keepdims: Any,
    initial: Any,
    where: Any,
) -> Tensor:
    x = tensor(a)
    best = reduction(_filled(x, worst), axis, None, keepdims, initial, where)
    if x.dtype not in dt.INEXACT or initial is not NO_VALUE:
        return best
    return xp.where(reductions.all(xp.isnan(x), axis, keepdims=keepdims), math.nan, best)


def nanargmax(a: Any, axis: Any = None, out: Any = None, *, keepdims: Any = NO_VALUE) -> Tensor:
    """The index of the first greatest element that is not NaN."""
    return reductions.argmax(
        _filled(_with_numbers(a, axis), -math.inf), axis, out, keepdims=keepdims
    )


def nanargmin(a: Any, axis: Any = None, out: Any = None, *, keepdims: Any = NO_VALUE) -> Tensor:
    """The index of the first least element that is not NaN."""
    return reductions.argmin(
        _filled(_with_numbers(a, axis), math.inf), axis, out, keepdims=keepdims
    )


def _with_numbers(a: Any, axis: Any) -> Tensor:
    refuse_any(xp.all(xp.isnan(x := tensor(a)), axis), "a slice has nothing but NaN")
    return x


def nanmean(
    a: Any,
    axis: Any = None,
    dtype: Any = None,
    out: Any = None,
    keepdims: Any = NO_VALUE,
    *,
    where: Any = NO_VALUE,
) -> Tensor:
    """The mean of the elements that are not NaN."""
    return reductions.mean(x := tensor(a), axis, dtype, out, keepdims, where=_present(x, where))


def nanvar(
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
    """The variance of the elements that are not NaN."""
    x = tensor(a)
    present = _present(x, where)
    variance = reductions.var(
        x, axis, dtype, None, ddof, keepdims, where=present, mean=mean, correction=correction
    )
    if x.dtype in dt.INEXACT:
        is_free = reductions.sum(present, axis, keepdims=keepdims) > given(correction, ddof)
        variance = xp.where(is_free, variance, math.nan)
    return into(out, variance, "unsafe")


def nanstd(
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
    """The standard deviation of the elements that are not NaN."""
    return into(
        out,
        xp.sqrt(
            nanvar(
                a, axis, dtype, None, ddof, keepdims, where=where, mean=mean, correction=correction
            )
        ),
        "unsafe",
    )
