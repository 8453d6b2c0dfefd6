"""NumPy's indexing, for reading and for assigning."""

from __future__ import annotations

import operator
from collections.abc import Sequence
from typing import Any

import numpy as np

from eagerops import _dtypes as dt
from eagerops._array.composite import (
    axis_in,
    composite,
    flat,
    from_python,
    permuted,
    reshaped,
    scalar,
    tensors,
)
from eagerops._array.data_types import astype, cast_target
from eagerops._array.index_keys import (
    BACKWARDS,
    EITHER_WAY,
    FORWARDS,
    GAP,
    INDEX,
    NEW,
    WHOLE,
    has_open_bounds,
    is_basic,
    parse,
)
from eagerops._array.manipulation import broadcast_values, ravel
from eagerops._array.sizes import (
    require_fit,
    shapes_hold,
)
from eagerops._compiler.graph import Graph
from eagerops._compiler.input_class import InputClass
from eagerops._compiler.rules import explanations
from eagerops._compiler.value import Value
from eagerops._core import views
from eagerops._core.access import (
    array_of,
    element_count,
    is_on_host,
    signature_of,
    unwatched,
)
from eagerops._core.recording import observers
from eagerops._core.symbolic import (
    has_symbols,
)
from eagerops._core.tensor import Tensor, describe, wrap
from eagerops._errors import Error, InvalidIndexError, InvalidTypeError, InvalidValueError

Pattern = tuple[str | int, ...]

_PLAIN_ITEMS = frozenset((int, slice, type(None), type(...)))


class _Selection:
    """A pattern and its operands, by the axes of `x` once it has its new ones."""

    def __init__(
        self,
        g: Graph,
        x: Value,
        operands: Sequence[Value],
        pattern: Pattern,
        on_host: tuple[bool, ...],
    ) -> None:
        for index, flag in zip(operands, on_host, strict=False):
            index.on_host = flag
        indices, bounds = iter(operands[: len(on_host)]), iter(operands[len(on_host) :])
        self.slices: dict[int, list[Value]] = {}
        self.arrays: dict[int, Value] = {}
        new_axes, backwards, axis = [], {}, 0
        for item in pattern:
            if item in (NEW, 0):  # A bool adds an axis too, and takes it once or not at all.
                new_axes.append(axis)
            if isinstance(item, int):
                mask = next(indices)
                rows = g.NonZero(mask if item else g.Reshape(mask, [1]))
                for row in range(max(item, 1)):
                    self.arrays[axis + row] = g.Gather(rows, row)
            elif item == INDEX:
                index = next(indices)
                self.arrays[axis] = index if index.dtype == dt.int32 else index.astype(dt.int64)
            elif item in (FORWARDS, BACKWARDS, EITHER_WAY):
                self.slices[axis] = [next(bounds) for _ in range(3)]
                if item != FORWARDS:
                    backwards[axis] = item
            axis += max(item, 1) if isinstance(item, int) else item != GAP
        self.x = g.Unsqueeze(x, new_axes) if new_axes else x
        self.slice_class = InputClass(backwards=bool(backwards))
        for axis, item in backwards.items():
            # Slice moves a start that lies before the axis onto its first element.
            start, stop, step = self.slices[axis]
            reaches = start + g.size_of(self.x, axis) >= 0
            reaches = reaches if item == BACKWARDS else reaches | (step > 0)
            self.slices[axis][1] = stop * reaches.astype(dt.int64)
        marks = "".join("x" if item == INDEX or isinstance(item, int) else " " for item in pattern)
        self.kept = [axis for axis in range(self.x.rank) if axis not in self.arrays]
        # The index arrays' axes take their place if they stand together, and else come first.
        self.place = min(self.arrays) if len(marks.split()) == 1 else 0
        self.index_rank = max((index.rank for index in self.arrays.values()), default=0)


@composite("index", data_inputs=1)
def _read(
    g: Graph, x: Value, *operands: Value, pattern: Pattern, on_host: tuple[bool, ...]
) -> Value:
    chosen = _Selection(g, x, operands, pattern, on_host)
    y, arrays = chosen.x, chosen.arrays
    if chosen.slices:
        starts, stops, steps = (
            g.Concat(*parts, axis=0) if len(parts) > 1 else parts[0]
            for parts in zip(*chosen.slices.values(), strict=True)
        )
        y = g.Slice(
            y, starts, stops, list(chosen.slices), steps, input_class=chosen.slice_class
        ).known_as(y.type)
    spread = [axis for axis, index in arrays.items() if index.rank]
    if len(spread) <= 1:
        for axis in reversed(arrays):
            y = g.Gather(y, arrays[axis], axis=axis)
        at = sum(axis < spread[0] for axis in chosen.kept) if spread else chosen.place
    else:
        columns = broadcast_values(g, [index.astype(dt.int64) for index in arrays.values()])
        tuples = g.Concat(*(g.Unsqueeze(column, [-1]) for column in columns), axis=-1)
        y, at = g.GatherND(permuted(g, y, [*arrays, *chosen.kept]), tuples), 0
    rank = chosen.index_rank + len(chosen.kept)
    order = [axis for axis in range(rank) if not at <= axis < at + chosen.index_rank]
    order[chosen.place : chosen.place] = range(at, at + chosen.index_rank)
    return permuted(g, y, order)


def read(x: Tensor, key: Any) -> Tensor:
    items = key if isinstance(key, tuple) else (key,)
    if _PLAIN_ITEMS.issuperset(map(type, items)) or all(map(_is_single_or_basic, items)):
        part = _view_on_host(x, items)
        part = _selected(unwatched(x), items) if part is None else part
        if signature_of(part).rank or any(item is ... for item in items):
            return views.viewed(x, part, operator.getitem, key)
    else:
        part = _selected(unwatched(x), items)
    views.note_read(x, key)
    return part


def _is_single_or_basic(item: Any) -> bool:
    """NumPy gives a view for these."""
    if type(item) is Tensor:
        return not item.ndim and item.dtype in dt.INTEGERS
    return is_basic(item) or item.__class__ is int


def _view_on_host(x: Tensor, items: tuple[Any, ...]) -> Tensor | None:
    if (array := array_of(x)) is None or (observers and has_open_bounds(items)):
        return None
    if not _PLAIN_ITEMS.issuperset(map(type, items)):
        if has_symbols(items) or not all(is_basic(item) or _is_host_tensor(item) for item in items):
            return None
        items = tuple(item.item() if type(item) is Tensor else item for item in items)
    try:
        part = array[items]  # A single element comes as a scalar of NumPy's own.
    except (IndexError, OverflowError, TypeError, ValueError):
        return None  # Parsing raises the error in our own terms.
    return wrap(part if type(part) is np.ndarray else np.array(part, array.dtype), x.device)


def _is_host_tensor(item: Any) -> bool:
    return type(item) is Tensor and is_on_host(item)


def _selected(x: Tensor, items: tuple[Any, ...]) -> Tensor:
    pattern, indices, bounds = parse(x, items)
    _check_indices_broadcast(indices)
    try:
        return _read(x, *indices, *bounds, pattern=pattern, on_host=(*map(is_on_host, indices),))
    except InvalidValueError as error:
        if type(error) is not InvalidValueError or len(indices) < 2:
            raise
        raise InvalidIndexError(f"the indices do not broadcast together ({error})") from None


def _check_indices_broadcast(indices: list[Tensor]) -> None:
    def cause(*shapes: tuple[int, ...]) -> Error | None:
        error = explanations.broadcasting(shapes)
        return error and InvalidIndexError(f"the indices' {error}")

    if len(indices) > 1:
        require_fit(cause, *(index for index in indices if index.dtype != dt.bool_))


@composite("assign", data_inputs=2)
def _assign(
    g: Graph, x: Value, value: Value, *operands: Value, pattern: Pattern, on_host: tuple[bool, ...]
) -> Value:
    """Scatters to the flat positions of the selection, which are a sum over its axes."""
    chosen = _Selection(g, x, operands, pattern, on_host)
    rank = chosen.index_rank + len(chosen.kept)
    positions = g.constant(np.zeros((1,) * rank, dt.int64))
    stride = g.constant(1, dt.int64)
    for axis in reversed(range(chosen.x.rank)):
        length = scalar(g, g.size_of(chosen.x, axis))
        offsets = g.index_range(0, length) * stride
        stride = stride * length
        if axis in chosen.arrays:
            offsets = g.Gather(offsets, chosen.arrays[axis])
            trailing = rank - chosen.place - chosen.index_rank
        else:
            if axis in chosen.slices:
                start, stop, step = chosen.slices[axis]
                offsets = g.Slice(offsets, start, stop, [0], step).known_as(offsets.type)
            at = chosen.kept.index(axis)
            trailing = rank - 1 - at - (chosen.index_rank if at >= chosen.place else 0)
        positions = positions + (
            g.Unsqueeze(offsets, list(range(-trailing, 0))) if trailing else offsets
        )
    updates = g.Expand(value.astype(x.dtype), g.Shape(positions))
    # Reshape fails if the value has broadcast the selection instead of the other way round.
    updates = reshaped(g, updates, g.Reshape(g.Size(positions), [1]))
    scattered = g.ScatterElements(flat(g, x), flat(g, positions), updates)
    return reshaped(g, scattered, g.Shape(x))


@composite("assign")
def _assign_where(g: Graph, x: Value, value: Value, mask: Value, *, trailing: int) -> Value:
    condition = g.Unsqueeze(mask, list(range(-trailing, 0))) if trailing else mask
    return g.Where(condition, value.astype(x.dtype), x, strict=True)


def assigned(x: Tensor, key: Any, value: Any) -> Tensor:
    """A new tensor: `x` after `x[key] = value`."""
    x = unwatched(x)
    pattern, indices, bounds = parse(x, key)
    _check_indices_broadcast(indices)
    if isinstance(value, int | float | complex | str | list | tuple) and not isinstance(
        value, np.generic
    ):
        value = from_python(value, x.dtype, x.device)
    update = tensors(x, value)[1]
    cast_target(update.dtype, x.dtype)
    others = [item for item in pattern if item not in (WHOLE, GAP)]
    fills_a_mask = not update.ndim and len(others) == 1 and isinstance(others[0], int)
    if fills_a_mask:
        trailing = pattern[pattern.index(others[0]) + 1 :].count(WHOLE)
        axes = slice(x.ndim - trailing - indices[0].ndim, x.ndim - trailing)
        # An empty mask fits an axis of any length, but does not broadcast to it.
        if shapes_hold(lambda mask, shape: mask == shape[axes], indices[0], x):
            return _assign_where(x, update, indices[0], trailing=trailing)
    try:
        return _assign(
            x, update, *indices, *bounds, pattern=pattern, on_host=(*map(is_on_host, indices),)
        )
    except InvalidValueError as error:
        if type(error) is not InvalidValueError:
            raise
        selection = read(x, key)
        raise InvalidValueError(
            f"cannot broadcast {describe(update)} to the selection, {list(selection.shape)}"
        ) from None


def updated(x: Tensor, result: Tensor) -> Tensor:
    """The `result` of an operator as `x += y` keeps it: in the dtype and shape of `x`."""
    if not shapes_hold(operator.eq, result, x):
        raise InvalidValueError(f"cannot store {describe(result)} in {describe(x)} in place")
    if result.dtype == x.dtype:
        return result
    rounds = x.dtype in dt.FLOATS and result.dtype not in dt.COMPLEX
    if not rounds and not np.can_cast(result.dtype, x.dtype, "same_kind"):
        raise InvalidTypeError(f"cannot store {result.dtype} in {x.dtype} in place; cast it first")
    return astype(result, x.dtype)


def _indices(x: Any, indices: Any) -> list[Tensor]:
    x, index = tensors(x, indices)
    if element_count(index) and index.dtype not in dt.INTEGERS:
        raise InvalidTypeError(f"indices must be integers, not {index.dtype}")
    return [x, index if index.dtype in dt.INTEGERS else astype(index, dt.int64)]


def take(x: Any, indices: Any, /, axis: int | None = None) -> Tensor:
    """The elements at `indices` along an axis, or else of the flattened tensor."""
    x, index = _indices(x, indices)
    x, axis = (ravel(x), 0) if axis is None else (x, axis_in(axis, x.ndim))
    return read(x, (*[slice(None)] * axis, index))


@composite("take_along_axis")
def _take_along_axis(g: Graph, x: Value, index: Value, *, axis: int, spread: bool) -> Value:
    def without_axis(value: Value) -> Value:
        others = (np.arange(x.rank) != axis).astype(dt.int64)
        return g.Shape(value) * g.constant(others) + g.constant(1 - others)

    index = g.Expand(index if index.dtype == dt.int32 else index.astype(dt.int64), without_axis(x))
    return g.GatherElements(g.Expand(x, without_axis(index)) if spread else x, index, axis=axis)


def take_along_axis(x: Any, indices: Any, /, axis: int | None = -1) -> Tensor:
    """For each position of the other axes, the elements at its own `indices`."""
    x, index = _indices(x, indices)
    x, axis = (ravel(x), 0) if axis is None else (x, axis_in(axis, x.ndim))
    if index.ndim != x.ndim:
        raise InvalidValueError(f"{describe(index)} and {describe(x)} must have the same rank")
    known = array_of(index)

    def others(shape: tuple[int, ...]) -> tuple[int, ...]:
        return *shape[:axis], *shape[axis + 1 :]

    def cause(own: tuple[int, ...], wanted: tuple[int, ...]) -> Error | None:
        if error := explanations.broadcasting([others(own), others(wanted)]):
            return InvalidIndexError(f"take_along_axis: {error}")
        return None if known is None else explanations.out_of_bounds(known, axis, own[axis])

    require_fit(cause, x, index, kept=known is not None)
    # Expanding copies, so it is left out where `x` is known not to need it.
    spread = x.ndim > 1 and (has_symbols(x, index) or others(x.shape) != others(index.shape))
    return _take_along_axis(x, index, axis=axis, spread=spread)
