"""`pad`, in all of its modes."""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence
from typing import Any, Literal, TypeAlias, TypedDict, Unpack

from eagerops import _array as xp
from eagerops import _dtypes as dt
from eagerops._array.composite import axis_in, tensor
from eagerops._array.numpy_api.arguments import along, cast_to, positions, require_choice
from eagerops._array.numpy_api.quantiles import median
from eagerops._array.numpy_api.ranges import linspace
from eagerops._array.numpy_api.shapes import apply_along_axis
from eagerops._array.padding import pairs_for
from eagerops._array.sizes import is_listed, number_table, shapes_hold
from eagerops._core.symbolic import has_symbols, larger
from eagerops._core.tensor import Tensor, describe
from eagerops._errors import InvalidValueError
from eagerops._typing import Operand, TensorLike

__all__ = ["pad"]


Mode: TypeAlias = Literal[
    "constant",
    "edge",
    "wrap",
    "reflect",
    "symmetric",
    "linear_ramp",
    "maximum",
    "minimum",
    "mean",
    "median",
    "empty",
]


class ModeOptions(TypedDict, total=False):
    constant_values: TensorLike
    end_values: Operand
    stat_length: Operand | None
    reflect_type: Literal["even", "odd"]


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


def pad(
    array: TensorLike,
    pad_width: Operand | dict[int, Any],
    mode: Mode | Callable[..., None] = "constant",
    **kwargs: Unpack[ModeOptions],
) -> Tensor:
    """A tensor with more elements before and after each axis.

    Args:
        array: A tensor, or anything that `asarray` takes.
        pad_width: How many to add: one number, a pair of before and after, a pair for each axis, or
            a dict from axes to these.
        mode: Where the new values come from. "constant" is a given value, and "empty" is zeros.
            "edge" repeats the end, and "wrap" takes from the other end. "reflect" mirrors without
            the end, and "symmetric" with it. "linear_ramp" runs to a given value. "maximum",
            "minimum", "mean" and "median" are those of the axis. A function gets each padded
            vector, its widths, its axis and `kwargs`, and assigns to the vector.
        **kwargs: The mode's option: `constant_values`, `end_values` for a ramp, `stat_length` for
            the number of elements that a statistic covers, or `reflect_type`.

    Examples:
        >>> np.pad([1, 2, 3], (1, 2))
        Tensor([0, 1, 2, 3, 0, 0], dtype=int64)
        >>> np.pad([1, 2, 3], 2, mode="reflect")
        Tensor([3, 2, 1, 2, 3, 2, 1], dtype=int64)
    """
    x = tensor(array)
    if isinstance(pad_width, dict):
        named = {axis_in(axis, x.ndim): width for axis, width in pad_width.items()}
        pad_width = [
            each if is_listed(each := named.get(axis, 0)) else (each, each)
            for axis in range(x.ndim)
        ]
    if callable(mode):
        return _by_function(x, pad_width, mode, {**kwargs})
    require_choice("mode", mode, *_OPTIONS)
    if unknown := kwargs.keys() - _OPTIONS[mode].keys():
        raise InvalidValueError(f"the mode {mode!r} does not take {', '.join(unknown)}")
    option: Any = next(iter((_OPTIONS[mode] | kwargs).values()), None)
    if mode in ("constant", "empty"):
        return xp.pad(x, pad_width, constant_values=0 if mode == "empty" else option)
    if mode in ("reflect", "symmetric"):
        require_choice("reflect_type", option, "even", "odd")
    if mode in ("edge", "wrap") or (isinstance(option, str) and option == "even"):
        return xp.pad(x, pad_width, mode)  # type: ignore[arg-type]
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
