"""Cutting, repeating and shifting along axes."""

from __future__ import annotations

import itertools
from collections.abc import Sequence
from typing import Any, SupportsIndex

import numpy as np

from eagerops import _dtypes as dt
from eagerops._array import indexing, transposed
from eagerops._array.composite import (
    axes_in,
    axis_in,
    composite,
    flat,
    reshaped,
    tensor,
    tensors,
)
from eagerops._array.manipulation import expand_dims, ravel
from eagerops._array.sizes import (
    entries,
    integer,
    integers,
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
from eagerops._core.symbolic import assumed, has_symbols, smaller
from eagerops._core.tensor import Tensor, describe
from eagerops._errors import InvalidTypeError, InvalidValueError, OutOfMemoryError
from eagerops._typing import Axes, Axis, ShapeLike, TensorLike


def _along(x: Tensor, axis: int, item: Any) -> Tensor:
    return indexing.read(x, (*[slice(None)] * axis, item))


def flip(x: TensorLike, /, axis: Axes | None = None) -> Tensor:
    """`x` in reverse order along some axes.

    Args:
        x: A tensor, or anything that `asarray` takes.
        axis: The axis or axes to reverse; by default, all.

    Examples:
        >>> eo.flip([[1, 2], [3, 4]], -1)
        Tensor([[2, 1],
                [4, 3]], dtype=int64)
    """
    x = tensor(x)
    axes = axes_in(axis, x.ndim)
    return indexing.read(x, tuple(slice(None, None, -1 if i in axes else 1) for i in range(x.ndim)))


def unstack(x: TensorLike, /, *, axis: Axis = 0) -> tuple[Tensor, ...]:
    """The slices of `x` along an axis, each without that axis. This is PyTorch's `unbind`.

    Args:
        x: A tensor, or anything that `asarray` takes.
        axis: The axis to take apart.

    Examples:
        >>> left, right = eo.unstack([[1, 2], [3, 4]], axis=1)
        >>> left
        Tensor([1, 3], dtype=int64)
    """
    x = tensor(x)
    axis = axis_in(axis, x.ndim)
    return tuple(_along(x, axis, position) for position in range(x.shape[axis]))


def split(
    x: TensorLike, /, indices_or_sections: SupportsIndex | Sequence[SupportsIndex], axis: Axis = 0
) -> list[Tensor]:
    """`x` cut into a number of equal parts, or at given positions.

    These are NumPy's meanings. PyTorch's `split` and `ops.Split` take the lengths of the parts.

    Args:
        x: A tensor, or anything that `asarray` takes.
        indices_or_sections: The number of parts, which must divide the length, or the positions at
            which new parts start.
        axis: The axis to cut.

    Examples:
        >>> [part.tolist() for part in eo.split(eo.arange(6), 2)]
        [[0, 1, 2], [3, 4, 5]]
        >>> [part.tolist() for part in eo.split(eo.arange(6), [2, 3])]
        [[0, 1], [2], [3, 4, 5]]
    """
    return _split(tensor(x), indices_or_sections, axis, equally=True)


def array_split(
    x: TensorLike, /, indices_or_sections: SupportsIndex | Sequence[SupportsIndex], axis: Axis = 0
) -> list[Tensor]:
    """Like `split`, but the first parts may be one longer than the others.

    Args:
        x: A tensor, or anything that `asarray` takes.
        indices_or_sections: The number of parts, or the positions at which new parts start.
        axis: The axis to cut.

    Examples:
        >>> [part.tolist() for part in eo.array_split(eo.arange(5), 2)]
        [[0, 1, 2], [3, 4]]
    """
    return _split(tensor(x), indices_or_sections, axis, equally=False)


def _split(x: Tensor, cuts: Any, axis: Axis, equally: bool) -> list[Tensor]:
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


def tile(x: TensorLike, /, reps: ShapeLike) -> Tensor:
    """The whole of `x` repeated along each axis. This is PyTorch's `Tensor.repeat`.

    Args:
        x: A tensor, or anything that `asarray` takes.
        reps: The number of copies along each of the last axes. Extra ones add leading axes.

    Examples:
        >>> eo.tile([1, 2], (2, 2))
        Tensor([[1, 2, 1, 2],
                [1, 2, 1, 2]], dtype=int64)
    """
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


def repeat(x: TensorLike, /, repeats: TensorLike, axis: Axis | None = None) -> Tensor:
    """Each element repeated. This is PyTorch's `repeat_interleave`; its `repeat` is `tile`.

    Args:
        x: A tensor, or anything that `asarray` takes.
        repeats: One count for all, or a count for each position of the axis.
        axis: The axis that grows, or None for the flattened tensor.

    Examples:
        >>> eo.repeat([1, 2], 2)
        Tensor([1, 1, 2, 2], dtype=int64)
        >>> eo.repeat([[1, 2]], [1, 3], axis=1)
        Tensor([[1, 2, 2, 2]], dtype=int64)
    """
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


def roll(
    x: TensorLike, /, shift: SupportsIndex | Sequence[SupportsIndex], axis: Axes | None = None
) -> Tensor:
    """`x` shifted along some axes, with what falls off one end coming back at the other.

    Args:
        x: A tensor, or anything that `asarray` takes.
        shift: The number of places towards the end, or one number for each axis.
        axis: The axis or axes. With None, the elements move in row-major order and keep their
            shape.

    Examples:
        >>> eo.roll([1, 2, 3, 4], 1)
        Tensor([4, 1, 2, 3], dtype=int64)
    """
    x = tensor(x)
    if type(shift) is int and (axis is None or type(axis) is int):
        named_axis = None if axis is None else (axis_in(axis, x.ndim),)
        if named_axis and transposed.is_transposed(x):
            return transposed.mirrored(roll(transposed.mirrored(x), shift, -1 - named_axis[0]))
        return _roll(x, integers(shift, x.device), axes=named_axis)
    amounts = np.atleast_1d(
        size_table(shift, "shift") if has_symbols(shift) else dt.host_array(shift)
    )
    try:
        shifts, named = np.broadcast_arrays(amounts, 0 if axis is None else axis)  # type: ignore[arg-type]
    except ValueError:
        raise InvalidValueError("shift and axis must be as long as each other") from None
    axes = None if axis is None else tuple(axis_in(each, x.ndim) for each in named)
    return _roll(x, *(integers(each, x.device) for each in shifts.tolist()), axes=axes)
