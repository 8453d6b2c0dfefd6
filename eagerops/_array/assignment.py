"""Assignment: `x[key] = value` and `x += y`."""

from __future__ import annotations

import operator
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from eagerops import _dtypes as dt
from eagerops._array.composite import composite, flat, from_python, reshaped, scalar, tensors
from eagerops._array.data_types import astype, cast_target
from eagerops._array.index_keys import (
    GAP,
    INDEX,
    NEW,
    PLAIN_ITEMS,
    RUN,
    WHOLE,
    Key,
    Pattern,
    as_tuple,
    parse,
    plain_key,
)
from eagerops._array.index_plans import planned
from eagerops._array.indexing import (
    Selection,
    check_indices_broadcast,
    read,
    selected,
    short_rows_axis,
)
from eagerops._array.sizes import shapes_hold
from eagerops._compiler import pieces, short_rows
from eagerops._compiler.graph import Graph
from eagerops._compiler.value import Value
from eagerops._core import views
from eagerops._core.access import (
    become,
    data_of,
    element_count,
    is_on_host,
    is_traced,
    lengths_of,
    signature_of,
    unwatched,
)
from eagerops._core.host_memory import copy_into, copy_into_rows
from eagerops._core.recording import observers, traces
from eagerops._core.tensor import Tensor, describe
from eagerops._errors import Error, InvalidTypeError, InvalidValueError
from eagerops._runtime.device import CPU

# So many bytes are copied in the time that Python takes to start on a row.
_BYTES_FOR_A_ROW = 8192


def _assign_hint(inputs: Sequence[dt.Array], *, pattern: Pattern, **_: Any) -> int | None:
    x = inputs[0]
    return short_rows_axis(x.shape, inputs[2:], pattern) if x.dtype.kind in "biuf" else None


@composite("assign", data_inputs=2, tune=_assign_hint, indexes=True)
def _assign(
    g: Graph,
    x: Value,
    value: Value,
    *operands: Value,
    pattern: Pattern,
    on_host: tuple[bool, ...],
    hint: int | None = None,
) -> Value:
    chosen = Selection(g, x, operands, pattern, on_host)
    is_a_box = {*pattern} <= {WHOLE, GAP, NEW, RUN, INDEX} and not chosen.index_rank
    # A device's Concat may not take the empty parts that a box at an edge has.
    if is_a_box and g.target.is_cpu:
        return _by_joining(g, x, value.astype(x.dtype), chosen, hint)
    fills_rows = pattern[0] in (INDEX, 1) and {*pattern[1:]} == {WHOLE}
    if fills_rows and g.target.is_tuned_for_cpu and x.dtype.kind in "biuf":
        return _by_rows(g, x, value.astype(x.dtype), chosen.arrays[0])
    return _by_scattering(g, x, value.astype(x.dtype), chosen)


def _by_joining(g: Graph, x: Value, value: Value, chosen: Selection, front: int | None) -> Value:
    """Along each axis in turn: what is before the selection, the selection, and what is after."""
    bounds = {axis: (start, stop) for axis, (start, stop, _) in chosen.slices.items()}
    for axis, index in chosen.arrays.items():
        start = g.Mod(index.astype(dt.int64), g.Max(g.size_of(chosen.x, axis), 1))
        bounds[axis] = start, start + 1
    # Selecting also fails for an index that is out of bounds.
    values = g.Expand(value, g.Shape(selected(g, chosen, front)))

    def filled(part: Value, axes: list[int]) -> Value:
        if not axes:
            return reshaped(g, values, g.Shape(part)).known_as(part.type)
        if axes[0] == front:
            return short_rows.at_front(g, axes[0], lambda y: joined(y, 0, axes[0], turned), part)
        return joined(part, axes[0], axes[0], lambda inside: filled(inside, axes[1:]))

    def turned(inside: Value) -> Value:
        matrix = reshaped(g, values, g.Gather(g.Shape(g.Flatten(inside, axis=-1)), [1, 0]))
        return reshaped(g, g.Transpose(matrix, perm=[1, 0]), g.Shape(inside)).known_as(inside.type)

    def joined(part: Value, axis: int, original: int, fill: Callable[[Value], Value]) -> Value:
        start, stop = bounds[original]
        before, inside = (g.Slice(part, *ends, [axis]) for ends in (([0], start), (start, stop)))
        end = g.size_of(before.known_as(part.type), axis) + g.size_of(
            inside := inside.known_as(part.type), axis
        )
        after = g.Slice(part, end, [2**62], [axis])
        return g.Concat(before, fill(inside), after, axis=axis).known_as(part.type)

    whole = filled(chosen.x, sorted(bounds))
    return whole if chosen.x is x else reshaped(g, whole, g.Shape(x))


def _by_rows(g: Graph, x: Value, value: Value, index: Value) -> Value:
    """Whole rows at a time, with no position for each element."""
    rows, row_shape = flat(g, index).astype(dt.int64), g.Shape(x, start=1)
    updates = g.Expand(value, g.Concat(g.Shape(index), row_shape, axis=0))
    # Reshape fails if the value has broadcast the selection instead of the other way round.
    updates = reshaped(g, updates, g.Shape(rows), row_shape).known_as(x.type)
    if value.rank >= x.rank:
        # Threads write in any order, so each update of a row becomes the last one, which is to win.
        blank = g.Expand(g.constant(0, dt.int64), g.size_of(x, 0))
        last = g.ScatterElements(blank, rows, g.positions(rows, 0))
        updates = g.Gather(updates, g.Gather(last, rows))
    return g.ScatterND(x, g.Unsqueeze(rows, [1]), updates)


def _by_scattering(g: Graph, x: Value, value: Value, chosen: Selection) -> Value:
    """To the flat positions of the selection, which are a sum over its axes."""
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
    updates = g.Expand(value, g.Shape(positions))
    # Reshape fails if the value has broadcast the selection instead of the other way round.
    updates = reshaped(g, updates, g.Reshape(g.Size(positions), [1]))
    scattered = g.ScatterElements(flat(g, x), flat(g, positions), updates)
    return reshaped(g, scattered, g.Shape(x))


@composite("assign", tune=lambda inputs, **_: pieces.cut_for(inputs[:1]))
def _assign_where(
    g: Graph, x: Value, value: Value, mask: Value, *, trailing: int, hint: pieces.Cut | None = None
) -> Value:
    def chosen(g: Graph, x: Value, value: Value, condition: Value) -> Value:
        return g.Where(condition, value.astype(x.dtype), x, strict=True)

    operands = x, value, g.Unsqueeze(mask, list(range(-trailing, 0))) if trailing else mask
    return pieces.elementwise(g, chosen, operands, hint) if hint else chosen(g, *operands)


def assign(x: Tensor, key: Any, value: Any) -> None:
    """`x[key] = value`."""
    if traces or not _copied_on_host(x, key, value):
        become(x, assigned(x, key, value))
    views.note_write(x, key, value)


def _copied_on_host(x: Tensor, key: Any, value: Any) -> bool:
    signature, kind = signature_of(x), type(key)
    if signature.device is not CPU or signature.traced:
        return False
    is_plain = (
        kind is int or kind is slice or (kind is tuple and PLAIN_ITEMS.issuperset(map(type, key)))
    )
    copy: Callable[[Tensor, Any, Any], bool] = copy_into
    if not is_plain:
        if (rows := _few_rows(x, key)) is not None:
            copy, key = copy_into_rows, rows
        elif (key := plain_key(as_tuple(key))) is None:
            return False
    if type(value) is Tensor and signature_of(value).plain is signature.by_rank[value.ndim]:
        return copy(x, key, data_of(value))
    if type(value) in (bool, int, float):
        return copy(x, key, dt.host_array(value, signature.dtype))
    if type(value) is np.ndarray:
        value = tensors(x, value)[1]
    if type(value) is not Tensor or value.device is not CPU or is_traced(value):
        return False
    return copy(x, key, data_of(astype(value, signature.dtype, copy=False)))


def _few_rows(x: Tensor, key: Any) -> list[int] | None:
    """A vector of indices as a list, if a copy for each takes less time than one of all of `x`."""
    if type(key) is Tensor:
        key = data_of(key) if is_on_host(key) else None
    is_vector = type(key) is np.ndarray and key.ndim == 1 and key.dtype.kind in "iu"
    most = element_count(x) * x.dtype.itemsize // _BYTES_FOR_A_ROW
    if not (is_vector or type(key) is list) or not 0 < len(key) <= most:
        return None
    rows: list[int] = key.tolist() if is_vector else key
    return rows if {*map(type, rows)} == {int} else None


def assigned(x: Tensor, key: Any, value: Any) -> Tensor:
    """A new tensor: `x` after `x[key] = value`."""
    x = unwatched(x)
    with suppress(Error):  # Parsing raises the error in NumPy's terms.
        if not observers and (found := planned(x, key)) and not found.bounds:
            return _with_key(x, key, found, value)
    parsed = parse(x, key)
    check_indices_broadcast(parsed.indices)
    return _with_key(x, key, parsed, value)


def _with_key(x: Tensor, key: Any, parsed: Key, value: Any) -> Tensor:
    pattern, indices, bounds = parsed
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
    fits = shapes_hold(operator.eq, result, x) if observers else lengths_of(result) == lengths_of(x)
    if not fits:
        raise InvalidValueError(f"cannot store {describe(result)} in {describe(x)} in place")
    if result.dtype == x.dtype:
        return result
    rounds = x.dtype in dt.FLOATS and result.dtype not in dt.COMPLEX
    if not rounds and not np.can_cast(result.dtype, x.dtype, "same_kind"):
        raise InvalidTypeError(f"cannot store {result.dtype} in {x.dtype} in place; cast it first")
    return astype(result, x.dtype)
