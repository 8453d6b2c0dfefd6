"""Cutting, repeating, padding and shifting along axes."""

from __future__ import annotations

import itertools
from collections.abc import Sequence
from typing import Any

import numpy as np

from eagerops import _dtypes as dt
from eagerops._array import indexing
from eagerops._array.composite import (
    Axes,
    axes_in,
    axis_in,
    composite,
    flat,
    reshaped,
    scalar,
    tensor,
    tensors,
)
from eagerops._array.manipulation import expand_dims, ravel
from eagerops._array.sizes import (
    entries,
    integer,
    integers,
    is_listed,
    number_table,
    shape_from,
    shapes_hold,
    size,
    size_table,
)
from eagerops._compiler import short_rows
from eagerops._compiler.formulas import count_of, search_sorted
from eagerops._compiler.graph import Graph
from eagerops._compiler.input_class import InputClass
from eagerops._compiler.rules import shapes
from eagerops._compiler.value import Value
from eagerops._core.access import array_of, element_count, is_traced
from eagerops._core.symbolic import assumed, has_symbols, is_symbolic, smaller, tensor_from
from eagerops._core.tensor import Tensor, describe, wrap
from eagerops._errors import InvalidTypeError, InvalidValueError, OutOfMemoryError, UnsupportedError

_PAD_MODES = ("constant", "edge", "reflect", "symmetric", "wrap")


def _along(x: Tensor, axis: int, item: Any) -> Tensor:
    return indexing.read(x, (*[slice(None)] * axis, item))


def flip(x: Any, /, axis: Axes = None) -> Tensor:
    """In reverse order along these axes."""
    x = tensor(x)
    axes = axes_in(axis, x.ndim)
    return indexing.read(x, tuple(slice(None, None, -1 if i in axes else 1) for i in range(x.ndim)))


def unstack(x: Any, /, *, axis: int = 0) -> tuple[Tensor, ...]:
    """The slices along an axis."""
    x = tensor(x)
    axis = axis_in(axis, x.ndim)
    return tuple(_along(x, axis, position) for position in range(x.shape[axis]))


def split(x: Any, /, indices_or_sections: int | Sequence[int], axis: int = 0) -> list[Tensor]:
    """Cut into this many equal parts, or at these positions."""
    return _split(tensor(x), indices_or_sections, axis, equally=True)


def array_split(x: Any, /, indices_or_sections: int | Sequence[int], axis: int = 0) -> list[Tensor]:
    """Like `split`, but the first parts may be one longer than the others."""
    return _split(tensor(x), indices_or_sections, axis, equally=False)


def _split(x: Tensor, cuts: Any, axis: int, equally: bool) -> list[Tensor]:
    axis = axis_in(axis, x.ndim)
    if not isinstance(cuts, Sequence) and not getattr(cuts, "ndim", 0):
        parts = integer(cuts)
        if equally and (parts <= 0 or not assumed(x.shape[axis] % parts == 0)):
            raise InvalidValueError(f"axis {axis} of {describe(x)} has no {parts} equal parts")
        if parts <= 0:
            raise InvalidValueError(f"cannot cut {describe(x)} into {parts} parts")
        length, longer = divmod(x.shape[axis], parts)
        cuts = [
            length * part + (0 if equally else smaller(part, longer)) for part in range(1, parts)
        ]
    bounds = itertools.pairwise([0, *map(size, entries(cuts)), None])
    return [_along(x, axis, slice(*ends)) for ends in bounds]


@composite("tile", data_inputs=1, classify=shapes.tile_class)
def _tile(g: Graph, x: Value, counts: Value, *, input_class: InputClass) -> Value:
    return g.Tile(x, counts, input_class=input_class, strict=True) if x.rank else x


def tile(x: Any, /, reps: Any) -> Tensor:
    """The whole of `x` repeated along each axis."""
    x, counts = tensor(x), shape_from(reps)
    if len(counts) > x.ndim:
        x = expand_dims(x, tuple(range(len(counts) - x.ndim)))
    return _tile(x, integers((1,) * (x.ndim - len(counts)) + counts, x.device))


def _within_reach(g: Graph, counts: Value, x: Value) -> Value:
    """Counts whose total cannot wrap around. One that is cut down still fits in no memory."""
    size = count_of(g, x, [*range(x.rank)])
    return g.Where(size > 0, g.Min(counts, 2**56 / g.Max(size, 1)), counts)


def _repeat_hint(inputs: Sequence[dt.Array], *, axis: int) -> bool | None:
    x, count = inputs
    return short_rows.gains_from_copies(x, axis, int(count)) or None


@composite("repeat", data_inputs=1, tune=_repeat_hint)
def _repeat_evenly(g: Graph, x: Value, count: Value, *, axis: int, hint: bool = False) -> Value:
    at_axis = g.constant(np.arange(x.rank) == axis)
    count = _within_reach(g, count, x)
    counts = g.Where(at_axis, count, 1)
    if hint:
        spread = short_rows.each_repeated(g, g.Flatten(x, axis=axis + 1), count)
    else:
        spread = g.Expand(g.Unsqueeze(x, [axis + 1]), counts)
    return reshaped(g, spread, g.Shape(x) * counts).known_as(x.type)


@composite("repeat")
def _repeat(g: Graph, x: Value, counts: Value, *, axis: int) -> Value:
    each = g.Expand(_within_reach(g, counts.astype(dt.int64), x), g.size_of(x, axis))
    places = g.Range(0, g.ReduceSum(each, keepdims=0), 1)
    return g.Gather(x, search_sorted(g, g.CumSum(each, 0), places, right=True), axis=axis)


def repeat(x: Any, /, repeats: Any, axis: int | None = None) -> Tensor:
    """Each element repeated, along an axis or else in the flattened tensor."""
    x, counts = tensors(x, repeats)
    x, axis = (ravel(x), 0) if axis is None else (x, axis_in(axis, x.ndim))
    if element_count(counts) and counts.dtype not in dt.INTEGERS:
        raise InvalidTypeError(f"repeats must be integers, not {counts.dtype}")
    if not shapes_hold(lambda own, shape: own in ((), (1,), (shape[axis],)), counts, x):
        raise InvalidValueError(
            f"{describe(counts)} repeats do not fit axis {axis} of {describe(x)}"
        )
    known = array_of(counts)
    if known is not None and known.min(initial=0) < 0:
        raise InvalidValueError("repeats cannot be negative")
    most = 0 if known is None else int(known.max(initial=0))
    if most * (1 if is_traced(x) else max(x.shape[axis], 1)) >= 2**63:
        raise OutOfMemoryError("the result of repeat does not fit in memory")
    if known is not None and known.size == 1:
        return _repeat_evenly(x, integers(known.item(), x.device), axis=axis)
    if is_traced(counts) and not counts.ndim:
        return _repeat_evenly(x, integers(shape_from(counts)[0], x.device), axis=axis)
    return _repeat(x, counts, axis=axis)


def _roll_hint(inputs: Sequence[dt.Array], *, axes: tuple[int, ...] | None) -> bool | None:
    x = inputs[0]
    return (x.ndim - 1 in (axes or ()) and short_rows.has_short_rows(x)) or None


@composite("roll", data_inputs=1, tune=_roll_hint)
def _roll(
    g: Graph, x: Value, *shifts: Value, axes: tuple[int, ...] | None, hint: bool = False
) -> Value:
    if axes is None:
        return reshaped(g, _rolled(g, flat(g, x), shifts, [0] * len(shifts)), g.Shape(x))
    if hint:
        return short_rows.by_planes(
            g, x, lambda y, order: _rolled(g, y, shifts, [*map(order.index, axes)])
        )
    return _rolled(g, x, shifts, axes)


def _rolled(g: Graph, y: Value, shifts: Sequence[Value], axes: Sequence[int]) -> Value:
    for axis, shift in zip(axes, shifts, strict=True):
        length = g.size_of(y, axis)
        cut = length - g.Mod(shift, g.Max(length, 1))
        y = g.Concat(g.Slice(y, cut, length, [axis]), g.Slice(y, [0], cut, [axis]), axis=axis)
    return y


def roll(x: Any, /, shift: int | Sequence[int], axis: Axes = None) -> Tensor:
    """Shifted along these axes, with what falls off one end coming back at the other."""
    x = tensor(x)
    if type(shift) is int and (axis is None or type(axis) is int):
        named_axis = None if axis is None else (axis_in(axis, x.ndim),)
        return _roll(x, integers(shift, x.device), axes=named_axis)
    amounts = np.atleast_1d(
        size_table(shift, "shift") if has_symbols(shift) else dt.host_array(shift)
    )
    try:
        shifts, named = np.broadcast_arrays(amounts, 0 if axis is None else axis)
    except ValueError:
        raise InvalidValueError("shift and axis must be as long as each other") from None
    axes = None if axis is None else tuple(axis_in(each, x.ndim) for each in named)
    return _roll(x, *(integers(each, x.device) for each in shifts.tolist()), axes=axes)


def _pad_hint(inputs: Sequence[dt.Array]) -> bool | None:
    x, _, widths = inputs
    return (short_rows.has_short_rows(x) and bool(widths[x.ndim - 1] or widths[-1])) or None


@composite("pad", data_inputs=2, tune=_pad_hint)
def _pad_constant(g: Graph, x: Value, fill: Value, widths: Value, hint: bool = False) -> Value:
    def padded(planes: Value, order: list[int]) -> Value:
        moved = g.Gather(widths, [*order, *(x.rank + axis for axis in order)])
        return g.Pad(planes, moved, fill.astype(x.dtype))

    if hint:
        return short_rows.by_planes(g, x, padded)
    return g.Pad(x, widths, fill.astype(x.dtype)) if x.rank else x


@composite("pad", data_inputs=1)
def _pad_from_itself(g: Graph, x: Value, *widths: Value, axes: tuple[int, ...], mode: str) -> Value:
    # Not Pad, which cannot reflect further than the tensor is long.
    for axis, before, after in zip(axes, widths[::2], widths[1::2], strict=True):
        x = padded_from_itself(g, x, axis, before, after, mode)
    return x


def padded_from_itself(
    g: Graph, x: Value, axis: int, before: Value, after: Value, mode: str
) -> Value:
    length = scalar(g, g.size_of(x, axis))
    if not g.target.is_tuned_for_cpu:
        return _taken_at(g, x, axis, g.index_range(-before, length + after), length, mode)
    # Only the ends need their places worked out.
    ends = g.index_range(-before, g.constant(0)), g.index_range(length, length + after)
    first, last = (_taken_at(g, x, axis, places, length, mode) for places in ends)
    return g.Concat(first, x, last, axis=axis)


def _taken_at(g: Graph, x: Value, axis: int, places: Value, length: Value, mode: str) -> Value:
    if mode == "edge":
        places = g.Min(g.Max(places, 0), length - 1)
    elif mode == "wrap":
        places = g.Mod(places, g.Max(length, 1))
    else:
        period = g.Max(length * 2 - 2 if mode == "reflect" else length * 2, 1)
        places = g.Mod(places, period)
        places = g.Min(places, period - places - int(mode == "symmetric"))
    return g.Gather(x, places, axis=axis)


def pad(x: Any, /, pad_width: Any, mode: str = "constant", *, constant_values: Any = 0) -> Tensor:
    """NumPy's `pad`, in the modes constant, edge, reflect, symmetric and wrap."""
    x = tensor(x)
    if mode not in _PAD_MODES:
        raise UnsupportedError(f"mode is one of {', '.join(_PAD_MODES)}, not {mode!r}")
    widths = pairs_for(size_table(pad_width, "pad_width"), x, "pad_width")
    in_order = tuple(widths.T.ravel().tolist())
    if not shapes_hold(lambda each: min(each, default=0) >= 0, in_order):
        raise InvalidValueError("pad_width must be integers that are not negative")
    if mode != "constant":
        axes = tuple(
            axis for axis, pair in enumerate(widths.tolist()) if has_symbols(pair) or any(pair)
        )
        if not shapes_hold(_has_something_to_pad_with, x, in_order):
            raise InvalidValueError(f"an empty axis of {describe(x)} has nothing to pad with")
        counts = (integers(width, x.device) for axis in axes for width in widths[axis].tolist())
        return _pad_from_itself(x, *counts, axes=axes, mode=mode)
    if has_symbols(constant_values) and not is_listed(constant_values):
        # A device may lack the int64 or float64 that a length is. Integers wrap around in a cast.
        is_length = is_symbolic(constant_values) and x.dtype in dt.FLOATS
        given = tensor_from(constant_values, x.dtype, x.device) if is_length else constant_values
        return _pad_constant(x, tensors(x, given)[1], integers(in_order, x.device))
    values = number_table(constant_values)
    if not values.ndim:
        fill = wrap(values.astype(x.dtype), x.device)
        return _pad_constant(x, fill, integers(in_order, x.device))
    fills = pairs_for(values, x, "constant_values")
    padded: Tensor = x
    for axis, side in itertools.product(range(x.ndim), (0, 1)):
        one_side = [[0, 0] for _ in range(x.ndim)]
        one_side[axis][side] = widths[axis, side]
        padded = pad(padded, one_side, constant_values=fills[axis, side])
    return padded


def _has_something_to_pad_with(shape: tuple[int, ...], widths: tuple[int, ...]) -> bool:
    return all(length or not any(widths[axis :: len(shape)]) for axis, length in enumerate(shape))


def pairs_for(values: dt.Array, x: Tensor, name: str) -> dt.Array:
    if values.ndim > 2 or any(
        own not in (1, length) for own, length in zip(values.shape[::-1], (2, x.ndim), strict=False)
    ):
        raise InvalidValueError(f"{name} must give a pair for each axis of {describe(x)}")
    pairs = np.empty((x.ndim, 2), values.dtype)
    pairs[...] = values
    return pairs
