"""Adding elements at the ends of axes."""

from __future__ import annotations

import itertools
from collections.abc import Sequence
from typing import Literal, TypeAlias, get_args

import numpy as np

from eagerops import _dtypes as dt
from eagerops._array.composite import (
    composite,
    scalar,
    tensor,
    tensors,
)
from eagerops._array.sizes import (
    integers,
    is_listed,
    number_table,
    shapes_hold,
    size_table,
)
from eagerops._compiler import short_rows
from eagerops._compiler.graph import Graph
from eagerops._compiler.value import Value
from eagerops._core.symbolic import has_symbols, is_symbolic, tensor_from
from eagerops._core.tensor import Tensor, describe, wrap
from eagerops._errors import InvalidValueError, UnsupportedError
from eagerops._typing import TensorLike

PadMode: TypeAlias = Literal["constant", "edge", "reflect", "symmetric", "wrap"]


_PAD_MODES = get_args(PadMode)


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


def pad(
    x: TensorLike,
    /,
    pad_width: TensorLike,
    mode: PadMode = "constant",
    *,
    constant_values: TensorLike = 0,
) -> Tensor:
    """`x` with more elements at both ends of each axis.

    The widths start at the first axis, and a single pair pads every axis. PyTorch's `pad` starts at
    the last. `eagerops.numpy.pad` has NumPy's other modes.

    Args:
        x: A tensor, or anything that `asarray` takes.
        pad_width: A pair `(before, after)` for each axis, one pair for all, or one number for all
            ends.
        mode: "constant" adds `constant_values`, "edge" repeats the outermost element, "reflect"
            mirrors about it, "symmetric" mirrors and repeats it, and "wrap" goes on from the other
            end.
        constant_values: The value to add, or values in the form of `pad_width`.

    Examples:
        >>> eo.pad([[1, 2]], [(0, 0), (0, 2)], constant_values=-1)
        Tensor([[ 1,  2, -1, -1]], dtype=int64)
        >>> eo.pad([1, 2, 3], 2, "reflect")
        Tensor([3, 2, 1, 2, 3, 2, 1], dtype=int64)
    """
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
