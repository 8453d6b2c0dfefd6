"""The reductions that leave NaN out."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

from eagerops import _array as xp
from eagerops import _dtypes as dt
from eagerops._array.composite import tensor
from eagerops._array.extremes import extreme_of_numbers
from eagerops._array.numpy_api import reductions
from eagerops._array.numpy_api.argument_types import Destination
from eagerops._array.numpy_api.arguments import NO_VALUE, given, into, refuse_any
from eagerops._core.tensor import Tensor
from eagerops._typing import Axes, Axis, DTypeLike, Operand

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
    a: Operand,
    axis: Axes | None = None,
    dtype: DTypeLike | None = None,
    out: Destination | None = None,
    keepdims: bool = NO_VALUE,
    initial: Operand = NO_VALUE,
    where: Operand = NO_VALUE,
) -> Tensor:
    """The sum of the elements that are not NaN.

    Args:
        a: A tensor, or anything that `asarray` takes.
        axis: The axes to reduce. None is all of them.
        dtype: The dtype to compute in. None is as for the function without `nan` in its name.
        out: A tensor to assign the result to, which is then returned.
        keepdims: Whether the reduced axes stay, with a length of 1.
        initial: One more value that takes part in every result.
        where: A mask of the elements that take part.

    Examples:
        >>> np.nansum([1.0, np.nan, 2.0]).item()
        3.0
    """
    return reductions.sum(_filled(a, 0), axis, dtype, out, keepdims, initial, where)


def nanprod(
    a: Operand,
    axis: Axes | None = None,
    dtype: DTypeLike | None = None,
    out: Destination | None = None,
    keepdims: bool = NO_VALUE,
    initial: Operand = NO_VALUE,
    where: Operand = NO_VALUE,
) -> Tensor:
    """The product of the elements that are not NaN.

    Args:
        a: A tensor, or anything that `asarray` takes.
        axis: The axes to reduce. None is all of them.
        dtype: The dtype to compute in. None is as for the function without `nan` in its name.
        out: A tensor to assign the result to, which is then returned.
        keepdims: Whether the reduced axes stay, with a length of 1.
        initial: One more value that takes part in every result.
        where: A mask of the elements that take part.

    Examples:
        >>> np.nanprod([3.0, np.nan, 2.0]).item()
        6.0
    """
    return reductions.prod(_filled(a, 1), axis, dtype, out, keepdims, initial, where)


def nancumsum(
    a: Operand,
    axis: Axis | None = None,
    dtype: DTypeLike | None = None,
    out: Destination | None = None,
) -> Tensor:
    """The running sums along an axis, with NaN counted as 0.

    Args:
        a: A tensor, or anything that `asarray` takes.
        axis: The axis to work along. None flattens the tensor first.
        dtype: The dtype to compute in. None is as for the function without `nan` in its name.
        out: A tensor to assign the result to, which is then returned.

    Examples:
        >>> np.nancumsum([1.0, np.nan, 2.0])
        Tensor([1., 1., 3.], dtype=float64)
    """
    return reductions.cumsum(_filled(a, 0), axis, dtype, out)


def nancumprod(
    a: Operand,
    axis: Axis | None = None,
    dtype: DTypeLike | None = None,
    out: Destination | None = None,
) -> Tensor:
    """The running products along an axis, with NaN counted as 1.

    Args:
        a: A tensor, or anything that `asarray` takes.
        axis: The axis to work along. None flattens the tensor first.
        dtype: The dtype to compute in. None is as for the function without `nan` in its name.
        out: A tensor to assign the result to, which is then returned.

    Examples:
        >>> np.nancumprod([3.0, np.nan, 2.0])
        Tensor([3., 3., 6.], dtype=float64)
    """
    return reductions.cumprod(_filled(a, 1), axis, dtype, out)


def nanmax(
    a: Operand,
    axis: Axes | None = None,
    out: Destination | None = None,
    keepdims: bool = NO_VALUE,
    initial: Operand = NO_VALUE,
    where: Operand = NO_VALUE,
) -> Tensor:
    """The greatest element that is not NaN. If there is none it gives NaN, with no warning.

    Args:
        a: A tensor, or anything that `asarray` takes.
        axis: The axes to reduce. None is all of them.
        out: A tensor to assign the result to, which is then returned.
        keepdims: Whether the reduced axes stay, with a length of 1.
        initial: One more value that takes part in every result.
        where: A mask of the elements that take part.

    Examples:
        >>> np.nanmax([1.0, np.nan, 2.0]).item()
        2.0
    """
    return into(out, _extreme(reductions.max, -math.inf, a, axis, keepdims, initial, where))


def nanmin(
    a: Operand,
    axis: Axes | None = None,
    out: Destination | None = None,
    keepdims: bool = NO_VALUE,
    initial: Operand = NO_VALUE,
    where: Operand = NO_VALUE,
) -> Tensor:
    """The least element that is not NaN. If there is none it gives NaN, with no warning.

    Args:
        a: A tensor, or anything that `asarray` takes.
        axis: The axes to reduce. None is all of them.
        out: A tensor to assign the result to, which is then returned.
        keepdims: Whether the reduced axes stay, with a length of 1.
        initial: One more value that takes part in every result.
        where: A mask of the elements that take part.

    Examples:
        >>> np.nanmin([1.0, np.nan, 2.0]).item()
        1.0
    """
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
    if x.dtype in dt.FLOATS and initial is NO_VALUE and where is NO_VALUE:
        best = extreme_of_numbers(x, axis, bool(given(keepdims, False)), worst)
    else:
        best = reduction(_filled(x, worst), axis, None, keepdims, initial, where)
    if x.dtype not in dt.INEXACT or initial is not NO_VALUE:
        return best
    return xp.where(reductions.all(xp.isnan(x), axis, keepdims=keepdims), math.nan, best)


def nanargmax(
    a: Operand,
    axis: Axis | None = None,
    out: Destination | None = None,
    *,
    keepdims: bool = NO_VALUE,
) -> Tensor:
    """The index of the first greatest element that is not NaN.

    Args:
        a: A tensor, or anything that `asarray` takes.
        axis: The axis to work along. None flattens the tensor first.
        out: A tensor to assign the result to, which is then returned.
        keepdims: Whether the reduced axes stay, with a length of 1.

    Raises:
        ValueError: If a slice has nothing but NaN.

    Examples:
        >>> np.nanargmax([1.0, np.nan, 2.0]).item()
        2
    """
    return reductions.argmax(
        _filled(_with_numbers(a, axis), -math.inf), axis, out, keepdims=keepdims
    )


def nanargmin(
    a: Operand,
    axis: Axis | None = None,
    out: Destination | None = None,
    *,
    keepdims: bool = NO_VALUE,
) -> Tensor:
    """The index of the first least element that is not NaN.

    Args:
        a: A tensor, or anything that `asarray` takes.
        axis: The axis to work along. None flattens the tensor first.
        out: A tensor to assign the result to, which is then returned.
        keepdims: Whether the reduced axes stay, with a length of 1.

    Raises:
        ValueError: If a slice has nothing but NaN.

    Examples:
        >>> np.nanargmin([np.nan, 1.0, 2.0]).item()
        1
    """
    return reductions.argmin(
        _filled(_with_numbers(a, axis), math.inf), axis, out, keepdims=keepdims
    )


def _with_numbers(a: Any, axis: Any) -> Tensor:
    refuse_any(xp.all(xp.isnan(x := tensor(a)), axis), "a slice has nothing but NaN")
    return x


def nanmean(
    a: Operand,
    axis: Axes | None = None,
    dtype: DTypeLike | None = None,
    out: Destination | None = None,
    keepdims: bool = NO_VALUE,
    *,
    where: Operand = NO_VALUE,
) -> Tensor:
    """The mean of the elements that are not NaN. If there are none it gives NaN, with no warning.

    Args:
        a: A tensor, or anything that `asarray` takes.
        axis: The axes to reduce. None is all of them.
        dtype: The dtype to compute in. None is as for the function without `nan` in its name.
        out: A tensor to assign the result to, which is then returned.
        keepdims: Whether the reduced axes stay, with a length of 1.
        where: A mask of the elements that take part.

    Examples:
        >>> np.nanmean([1.0, np.nan, 2.0]).item()
        1.5
    """
    return reductions.mean(x := tensor(a), axis, dtype, out, keepdims, where=_present(x, where))


def nanvar(
    a: Operand,
    axis: Axes | None = None,
    dtype: DTypeLike | None = None,
    out: Destination | None = None,
    ddof: float = 0,
    keepdims: bool = NO_VALUE,
    *,
    where: Operand = NO_VALUE,
    mean: Operand = NO_VALUE,
    correction: float = NO_VALUE,
) -> Tensor:
    """The variance of the elements that are not NaN.

    Args:
        a: A tensor, or anything that `asarray` takes.
        axis: The axes to reduce. None is all of them.
        dtype: The dtype to compute in. None is as for the function without `nan` in its name.
        out: A tensor to assign the result to, which is then returned.
        ddof: The sum of squares is divided by the count less this. 1 gives a sample's estimate.
        keepdims: Whether the reduced axes stay, with a length of 1.
        where: A mask of the elements that take part.
        mean: The mean, with the reduced axes kept, if it is known already.
        correction: Another name for `ddof`.

    Examples:
        >>> np.nanvar([1.0, np.nan, 5.0]).item()
        4.0
    """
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
    a: Operand,
    axis: Axes | None = None,
    dtype: DTypeLike | None = None,
    out: Destination | None = None,
    ddof: float = 0,
    keepdims: bool = NO_VALUE,
    *,
    where: Operand = NO_VALUE,
    mean: Operand = NO_VALUE,
    correction: float = NO_VALUE,
) -> Tensor:
    """The standard deviation of the elements that are not NaN.

    Args:
        a: A tensor, or anything that `asarray` takes.
        axis: The axes to reduce. None is all of them.
        dtype: The dtype to compute in. None is as for the function without `nan` in its name.
        out: A tensor to assign the result to, which is then returned.
        ddof: The sum of squares is divided by the count less this. 1 gives a sample's estimate.
        keepdims: Whether the reduced axes stay, with a length of 1.
        where: A mask of the elements that take part.
        mean: The mean, with the reduced axes kept, if it is known already.
        correction: Another name for `ddof`.

    Examples:
        >>> np.nanstd([1.0, np.nan, 5.0]).item()
        2.0
    """
    return into(
        out,
        xp.sqrt(
            nanvar(
                a, axis, dtype, None, ddof, keepdims, where=where, mean=mean, correction=correction
            )
        ),
        "unsafe",
    )
