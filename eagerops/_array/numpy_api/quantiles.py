"""Medians and quantiles."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any, Literal, TypeAlias

from eagerops import _array as xp
from eagerops import _dtypes as dt
from eagerops._array.composite import axes_in, tensor, tensors
from eagerops._array.data_types import PYTHON_SCALARS, averaged, promoted
from eagerops._array.numpy_api.argument_types import Destination
from eagerops._array.numpy_api.arguments import (
    NO_VALUE,
    cast_to,
    in_rows,
    into,
    refuse_any,
    require_choice,
    with_axes_kept,
)
from eagerops._array.numpy_api.averages import weights_for
from eagerops._array.selection import is_selectable, neighbours
from eagerops._array.sizes import none_is_empty
from eagerops._core.access import element_count, is_traced
from eagerops._core.tensor import Tensor, describe
from eagerops._dtypes import DType
from eagerops._errors import InvalidIndexError, InvalidTypeError, InvalidValueError
from eagerops._typing import Axes, Operand

__all__ = ["median", "nanmedian", "nanpercentile", "nanquantile", "percentile", "quantile"]


Method: TypeAlias = Literal[
    "linear",
    "lower",
    "higher",
    "nearest",
    "midpoint",
    "inverted_cdf",
    "averaged_inverted_cdf",
    "closest_observation",
    "interpolated_inverted_cdf",
    "hazen",
    "weibull",
    "median_unbiased",
    "normal_unbiased",
]

# The methods of Hyndman and Fan that interpolate, by their two constants.
_CONTINUOUS = {
    "interpolated_inverted_cdf": (0, 1),
    "hazen": (1 / 2, 1 / 2),
    "weibull": (0, 0),
    "median_unbiased": (1 / 3, 1 / 3),
    "normal_unbiased": (3 / 8, 3 / 8),
}
# Those that take an element: its index, from the count and the quantile.
_DISCRETE: dict[str, Callable[[Tensor, Tensor], Tensor]] = {
    "lower": lambda n, q: xp.floor((n - 1) * q),
    "higher": lambda n, q: xp.ceil((n - 1) * q),
    "nearest": lambda n, q: xp.round((n - 1) * q),
    "inverted_cdf": lambda n, q: xp.ceil(n * q - 1),
    "closest_observation": lambda n, q: xp.round(n * q) - 1,
}
_METHODS = ("linear", "midpoint", "averaged_inverted_cdf", *_CONTINUOUS, *_DISCRETE)


class _Ordered:
    """The rows in order. NaN sorts last, so leaving it out only shortens a row."""

    def __init__(self, x: Tensor, axis: Any, skips_nan: bool) -> None:
        self.rows = xp.sort(in_rows(x, axis))
        self.count = xp.asarray([self.rows.shape[-1]], device=x.device)
        self._missing: Tensor | None = None
        if x.dtype in dt.INEXACT:
            nans = xp.count_nonzero(xp.isnan(self.rows), -1, keepdims=True)
            self.count = self.count - nans if skips_nan else self.count
            self._missing = None if skips_nan else nans > 0
            self.rows = xp.pad(
                self.rows, [(0, 0)] * (self.rows.ndim - 1) + [(0, 1)], constant_values=math.nan
            )

    def at(self, index: Tensor) -> Tensor:
        """The elements at these indices, each moved into its row."""
        inside = xp.maximum(xp.minimum(cast_to(index, dt.int64), self.count - 1), 0)
        inside = inside[(*[None] * (self.rows.ndim - inside.ndim), ...)]
        found = xp.take_along_axis(self.rows, inside)
        return found if self._missing is None else xp.where(self._missing, math.nan, found)

    def pair(self, index: Tensor) -> tuple[Tensor, ...]:
        """The elements at these indices and at the next ones."""
        return self.at(index), self.at(index + 1)


class _Unordered:
    """The same for rows of one length, which need no sort."""

    def __init__(self, x: Tensor, axis: Any) -> None:
        self.rows = in_rows(x, axis)
        self.count = xp.asarray([self.rows.shape[-1]], device=x.device)

    def at(self, index: Tensor) -> Tensor:
        return self.pair(index)[0]

    def pair(self, index: Tensor) -> tuple[Tensor, ...]:
        return neighbours.several(self.rows, cast_to(index, dt.int64))


def _rows_of(x: Tensor, axis: Any, skips_nan: bool) -> _Ordered | _Unordered:
    is_plain = not skips_nan and is_selectable(x)
    return _Unordered(x, axis) if is_plain else _Ordered(x, axis, skips_nan)


def _median(a: Any, axis: Any, keepdims: Any, skips_nan: bool) -> Tensor:
    x = tensor(a)
    dtype = averaged(x.dtype)
    # Integers keep their order as floats, and need those only for the NaN of an empty row.
    may_stay = x.dtype in dt.INTEGERS and element_count(x) and not is_traced(x)
    ordered = _rows_of(x if may_stay else cast_to(x, dtype), axis, skips_nan)
    low, high = (cast_to(each, dtype) for each in ordered.pair((ordered.count - 1) // 2))
    is_single = (low == high) | (ordered.count % 2 == 1)
    middle = xp.where(is_single, low, xp.mean(xp.stack([low, high]), 0))
    return with_axes_kept(middle[..., 0], x, axis, keepdims)


def median(
    a: Operand,
    axis: Axes | None = None,
    out: Destination | None = None,
    overwrite_input: bool = False,
    keepdims: bool = False,
) -> Tensor:
    """The middle element over these axes, or the mean of the middle two.

    Args:
        a: Real numbers.
        axis: The axes to reduce. None is all of them.
        out: A tensor to assign the result to, which is then returned.
        overwrite_input: Has no effect, since the input is never changed.
        keepdims: Whether the reduced axes stay, with a length of 1.

    Examples:
        >>> np.median([[1, 9, 2], [4, 8, 6]], axis=1)
        Tensor([2., 6.], dtype=float64)
    """
    return into(out, _median(a, axis, keepdims, skips_nan=False))


def nanmedian(
    a: Operand,
    axis: Axes | None = None,
    out: Destination | None = None,
    overwrite_input: bool = False,
    keepdims: bool = NO_VALUE,
) -> Tensor:
    """The median of the elements that are not NaN.

    Args:
        a: Real numbers.
        axis: The axes to reduce. None is all of them.
        out: A tensor to assign the result to, which is then returned.
        overwrite_input: Has no effect, since the input is never changed.
        keepdims: Whether the reduced axes stay, with a length of 1.

    Examples:
        >>> np.nanmedian([1.0, np.nan, 4.0]).item()
        2.5
    """
    return into(out, _median(a, axis, keepdims, skips_nan=True))


def _quantile(
    a: Any, q: Any, whole: int, axis: Any, method: str, keepdims: Any, weights: Any, skips_nan: bool
) -> Tensor:
    require_choice("method", method, *_METHODS)
    x, shares = tensors(a, q)
    if x.dtype in dt.COMPLEX:
        raise InvalidTypeError("quantiles are not defined for complex numbers")
    shares = shares if whole == 1 else shares / whole
    refuse_any(~((shares >= 0) & (shares <= 1)), f"q must be from 0 to {whole}")
    if not skips_nan and not none_is_empty(x, axes_in(axis, x.ndim)):
        raise InvalidIndexError(f"an empty axis of {describe(x)} has no quantiles")
    wanted = xp.ravel(shares)
    if weights is not None:
        found = _weighted(x, wanted, axis, method, weights, skips_nan)
    elif method in _DISCRETE or (method == "linear" and shares.dtype not in dt.FLOATS):
        ordered = _rows_of(x, axis, skips_nan)
        found = ordered.at(_DISCRETE.get(method, _DISCRETE["lower"])(ordered.count, wanted))
    else:
        is_weak = q.__class__ in PYTHON_SCALARS
        dtype = averaged(x.dtype) if is_weak else promoted(x.dtype, averaged(shares.dtype))
        found = _interpolated(
            _rows_of(x, axis, skips_nan), cast_to(wanted, dt.float64), method, dtype
        )
    by_share = xp.moveaxis(found, -1, 0).reshape((*shares.shape, *found.shape[:-1]))
    return with_axes_kept(by_share[()], x, axis, keepdims)


def _interpolated(ordered: _Ordered | _Unordered, q: Tensor, method: str, dtype: DType) -> Tensor:
    n = ordered.count
    if method in _CONTINUOUS:
        alpha, beta = _CONTINUOUS[method]
        place = n * q + (alpha + q * (1 - alpha - beta)) - 1
    else:
        place = n * q - 1 if method == "averaged_inverted_cdf" else (n - 1) * q
    below = xp.floor(place)
    share = place - below
    if method == "midpoint":
        share = xp.sign(share) / 2
    elif method == "averaged_inverted_cdf":
        share = (1 + xp.sign(share)) / 2
    low, high = ordered.pair(below)
    if low.dtype not in dt.FLOATS:
        low, high = cast_to(low, dtype), cast_to(high, dtype)
    gap = high - low
    # From the nearer end, so that each end is met exactly.
    return xp.where(
        share < 0.5, low + gap * cast_to(share, dtype), high - gap * cast_to(1 - share, dtype)
    )


def _weighted(
    x: Tensor, q: Tensor, axis: Any, method: str, weights: Any, skips_nan: bool
) -> Tensor:
    if method != "inverted_cdf":
        raise InvalidValueError("only the method 'inverted_cdf' takes weights")
    spread = xp.broadcast_to(weights_for(x, weights, axis), x.shape)
    refuse_any(spread < 0, "weights cannot be negative")
    spread = xp.where(xp.isnan(x), 0, spread) if skips_nan else spread
    running = xp.cumsum(
        xp.take_along_axis(in_rows(spread, axis), xp.argsort(in_rows(x, axis))), -1, dt.float64
    )
    shares = (running / running[..., -1:])[..., None, :]
    return _Ordered(x, axis, skips_nan).at(
        xp.count_nonzero((shares < q[:, None]) | (shares == 0), -1)
    )


def quantile(
    a: Operand,
    q: Operand,
    axis: Axes | None = None,
    out: Destination | None = None,
    overwrite_input: bool = False,
    method: Method = "linear",
    keepdims: bool = False,
    *,
    weights: Operand | None = None,
) -> Tensor:
    """The value below which a given share of the elements lies.

    Args:
        a: Real numbers.
        q: A share from 0 to 1, or several, whose axes come first in the result.
        axis: The axes to reduce. None is all of them.
        out: A tensor to assign the result to, which is then returned.
        overwrite_input: Has no effect, since the input is never changed.
        method: What to give between two elements. "linear" interpolates, and "lower", "higher",
            "nearest" and "midpoint" do as they say. The others are Hyndman and Fan's.
        keepdims: Whether the reduced axes stay, with a length of 1.
        weights: How much each element counts. Only the method "inverted_cdf" takes them.

    Examples:
        >>> np.quantile([10, 20, 30], [0.25, 0.5])
        Tensor([15., 20.], dtype=float64)
    """
    return into(out, _quantile(a, q, 1, axis, method, keepdims, weights, skips_nan=False))


def percentile(
    a: Operand,
    q: Operand,
    axis: Axes | None = None,
    out: Destination | None = None,
    overwrite_input: bool = False,
    method: Method = "linear",
    keepdims: bool = False,
    *,
    weights: Operand | None = None,
) -> Tensor:
    """The value below which a given percentage of the elements lies.

    Args:
        a: Real numbers.
        q: A percentage from 0 to 100, or several, whose axes come first in the result.
        axis: The axes to reduce. None is all of them.
        out: A tensor to assign the result to, which is then returned.
        overwrite_input: Has no effect, since the input is never changed.
        method: What to give between two elements. "linear" interpolates, and "lower", "higher",
            "nearest" and "midpoint" do as they say. The others are Hyndman and Fan's.
        keepdims: Whether the reduced axes stay, with a length of 1.
        weights: How much each element counts. Only the method "inverted_cdf" takes them.

    Examples:
        >>> np.percentile(np.arange(11), [2, 98])
        Tensor([0.2, 9.8], dtype=float64)
    """
    return into(out, _quantile(a, q, 100, axis, method, keepdims, weights, skips_nan=False))


def nanquantile(
    a: Operand,
    q: Operand,
    axis: Axes | None = None,
    out: Destination | None = None,
    overwrite_input: bool = False,
    method: Method = "linear",
    keepdims: bool = NO_VALUE,
    *,
    weights: Operand | None = None,
) -> Tensor:
    """`quantile` of the elements that are not NaN.

    Args:
        a: Real numbers.
        q: A share from 0 to 1, or several, whose axes come first in the result.
        axis: The axes to reduce. None is all of them.
        out: A tensor to assign the result to, which is then returned.
        overwrite_input: Has no effect, since the input is never changed.
        method: What to give between two elements. "linear" interpolates, and "lower", "higher",
            "nearest" and "midpoint" do as they say. The others are Hyndman and Fan's.
        keepdims: Whether the reduced axes stay, with a length of 1.
        weights: How much each element counts. Only the method "inverted_cdf" takes them.

    Examples:
        >>> np.nanquantile([10, np.nan, 30], 0.25).item()
        15.0
    """
    return into(out, _quantile(a, q, 1, axis, method, keepdims, weights, skips_nan=True))


def nanpercentile(
    a: Operand,
    q: Operand,
    axis: Axes | None = None,
    out: Destination | None = None,
    overwrite_input: bool = False,
    method: Method = "linear",
    keepdims: bool = NO_VALUE,
    *,
    weights: Operand | None = None,
) -> Tensor:
    """`percentile` of the elements that are not NaN.

    Args:
        a: Real numbers.
        q: A percentage from 0 to 100, or several, whose axes come first in the result.
        axis: The axes to reduce. None is all of them.
        out: A tensor to assign the result to, which is then returned.
        overwrite_input: Has no effect, since the input is never changed.
        method: What to give between two elements. "linear" interpolates, and "lower", "higher",
            "nearest" and "midpoint" do as they say. The others are Hyndman and Fan's.
        keepdims: Whether the reduced axes stay, with a length of 1.
        weights: How much each element counts. Only the method "inverted_cdf" takes them.

    Examples:
        >>> np.nanpercentile([10, np.nan, 30], 25).item()
        15.0
    """
    return into(out, _quantile(a, q, 100, axis, method, keepdims, weights, skips_nan=True))
