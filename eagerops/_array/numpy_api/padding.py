"""`pad`, in all of its modes."""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence
from typing import Any

from eagerops import _array as xp
from eagerops import _dtypes as dt
from eagerops._array.composite import axis_in, tensor
from eagerops._array.numpy_api.arguments import along, cast_to, positions, require_choice
from eagerops._array.numpy_api.creation import linspace
from eagerops._array.numpy_api.quantiles import median
from eagerops._array.numpy_api.shapes import apply_along_axis
from eagerops._array.padding import pairs_for
from eagerops._array.sizes import is_listed, number_table, shapes_hold
from eagerops._core.symbolic import has_symbols, larger
from eagerops._core.tensor import Tensor, describe
from eagerops._errors import InvalidValueError

__all__ = ["pad"]


_STATISTICS: dict[str, Callable[..., Tensor]] = {
    "maximum": xp.max,
    "minimum": xp.min,
    "mean": xp.mean,
    "median": median,
}
# For each mode, its option and that option's default.
_OPTIONS: dict[str, dict[str, Any]] = {
    **{mode: {} for mode in ("edge", "wrap", "empty")},
    **{mode: {"reflect_type": "even"} for mode in ("reflect", "symmetric")},
    **{mode: {"stat_length": None} for mode in _STATISTICS},
    "constant": {"constant_values": 0},
    "linear_ramp": {"end_values": 0},
}


def pad(array: Any, pad_width: Any, mode: Any = "constant", **kwargs: Any) -> Tensor:
    """With more elements before and after each axis, whose values `mode` decides."""
    x = tensor(array)
    if isinstance(pad_width, dict):
        named = {axis_in(axis, x.ndim): width for axis, width in pad_width.items()}
        pad_width = [
            each if is_listed(each := named.get(axis, 0)) else (each, each)
            for axis in range(x.ndim)
        ]
    if callable(mode):
        return _by_function(x, pad_width, mode, kwargs)
    require_choice("mode", mode, *_OPTIONS)
    if unknown := kwargs.keys() - _OPTIONS[mode].keys():
        raise InvalidValueError(f"the mode {mode!r} does not take {', '.join(unknown)}")
    option: Any = next(iter((_OPTIONS[mode] | kwargs).values()), None)
    if mode in ("constant", "empty"):
        return xp.pad(x, pad_width, constant_values=0 if mode == "empty" else option)
    if mode in ("reflect", "symmetric"):
        require_choice("reflect_type", option, "even", "odd")
    if mode in ("edge", "wrap") or (isinstance(option, str) and option == "even"):
        return xp.pad(x, pad_width, mode)
    x = xp.copy(x)
    for axis, widths in enumerate(_pairs(pad_width, x)):
        if not has_symbols(widths) and not any(widths):
            continue
        if not shapes_hold(
            lambda shape, both, axis=axis: shape[axis] and min(both) >= 0, x, widths
        ):
            raise InvalidValueError(f"cannot pad axis {axis} of {describe(x)} by {widths}")
        if isinstance(option, str):
            x = _reflected_oddly(x, axis, widths, mode)
            continue
        settings = [None, None] if option is None else _pairs(option, x)[axis]
        margin = _ramp if mode == "linear_ramp" else functools.partial(_statistic, mode)
        before = xp.flip(margin(xp.flip(x, axis), axis, widths[0], settings[0]), axis)
        x = xp.concat([before, x, margin(x, axis, widths[1], settings[1])], axis)
    return x


def _pairs(numbers: Any, x: Tensor) -> Any:
    return pairs_for(number_table(numbers), x, "a pad's widths and values").tolist()


def _ramp(x: Tensor, axis: int, width: int, end: Any) -> Tensor:
    """What comes after the end of an axis, as in `_statistic`."""
    return xp.flip(linspace(end, along(x, axis, -1), width, False, dtype=x.dtype, axis=axis), axis)


def _statistic(mode: str, x: Tensor, axis: int, width: int, length: Any) -> Tensor:
    start = None if length is None else larger(x.shape[axis] - length, 0)
    value = _STATISTICS[mode](along(x, axis, slice(start, None)), axis, keepdims=True)
    return xp.repeat(
        cast_to(xp.round(value) if x.dtype in dt.INTEGERS else value, x.dtype), width, axis
    )


def _reflected_oddly(x: Tensor, axis: int, widths: Sequence[int], mode: Any) -> Tensor:
    """Turned about each end, the values repeat with a trend of twice the rise between the ends."""
    length = x.shape[axis]
    even = xp.pad(x, [widths if each == axis else (0, 0) for each in range(x.ndim)], mode)
    period = larger(2 * length - 2 * (mode == "reflect"), 1)
    turns, places = divmod(positions(even, axis) - widths[0], period)
    turns = cast_to(turns, x.dtype)
    first, last = along(x, axis, slice(1)), along(x, axis, slice(-1, None))
    shifted = xp.where(turns == 0, even, even + 2 * turns * (last - first))
    return xp.where(places < length, shifted, 2 * ((turns + 1) * last - turns * first) - even)


def _by_function(
    x: Tensor, pad_width: Any, fill: Callable[..., None], options: dict[str, Any]
) -> Tensor:
    def filled(vector: Tensor, widths: Any, axis: int) -> Tensor:
        fill(vector := xp.copy(vector), tuple(widths), axis, options)
        return vector

    padded = xp.pad(x, pad_width)
    for axis, widths in enumerate(_pairs(pad_width, x)):
        padded = apply_along_axis(filled, axis, padded, widths, axis)
    return padded
