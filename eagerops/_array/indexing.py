"""NumPy's indexing."""

from __future__ import annotations

import operator
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from eagerops import _dtypes as dt
from eagerops._array import transposed
from eagerops._array.composite import Composite, axis_in, composite, flat, permuted, tensors
from eagerops._array.data_types import astype
from eagerops._array.index_keys import (
    BACKWARDS,
    EITHER_WAY,
    FORWARDS,
    GAP,
    INDEX,
    NEW,
    PLAIN_ITEMS,
    RUN,
    WHOLE,
    Key,
    Pattern,
    as_tuple,
    is_single_or_basic,
    parse,
    plain_key,
)
from eagerops._array.index_plans import plan_for, planned
from eagerops._array.manipulation import broadcast_values, ravel
from eagerops._array.sizes import require_fit
from eagerops._compiler import short_rows
from eagerops._compiler.function import WORTH_TUNING
from eagerops._compiler.graph import Graph
from eagerops._compiler.input_class import InputClass
from eagerops._compiler.rules import explanations
from eagerops._compiler.types import Type
from eagerops._compiler.value import Value
from eagerops._core import strided, views
from eagerops._core.access import (
    array_of,
    data_of,
    element_count,
    is_on_host,
    lengths_of,
    signature_of,
    traced_of,
    unwatched,
)
from eagerops._core.dispatch import dispatch
from eagerops._core.host_memory import host_part
from eagerops._core.recording import observers
from eagerops._core.signature import TensorSignature
from eagerops._core.symbolic import has_symbols
from eagerops._core.tensor import Tensor, describe, wrap
from eagerops._errors import Error, InvalidIndexError, InvalidTypeError, InvalidValueError
from eagerops._runtime.device import CPU
from eagerops._typing import Axis, TensorLike


class Selection:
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
            elif item in (RUN, FORWARDS, BACKWARDS, EITHER_WAY):
                self.slices[axis] = [next(bounds) for _ in range(3)]
                if item in (BACKWARDS, EITHER_WAY):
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


def short_rows_axis(
    shape: tuple[int, ...], operands: Sequence[dt.Array], pattern: Pattern
) -> int | None:
    """The last axis that is cut or indexed, if it is best moved to the front for that."""
    items = [item for item in pattern if item != GAP]
    used = [axis for axis, item in enumerate(items) if item != WHOLE]
    if not used or any(item == NEW or isinstance(item, int) for item in items):
        return None
    axis, runs = used[-1], 1
    if items[axis] == INDEX:
        if items.count(INDEX) > 1:
            return None
        runs = operands[0].size
    elif items[axis] != RUN and axis < len(shape) - 1:
        runs = shape[axis] // max(abs(operands[-1].item()), 1)
    return axis if short_rows.gains_from_front(shape, axis, runs) else None


def _read_hint(inputs: Sequence[dt.Array], *, pattern: Pattern, **_: Any) -> int | None:
    x = inputs[0]
    return short_rows_axis(x.shape, inputs[1:], pattern) if x.dtype.kind in "biuf" else None


@composite("index", data_inputs=1, tune=_read_hint, indexes=True)
def _read(
    g: Graph,
    x: Value,
    *operands: Value,
    pattern: Pattern,
    on_host: tuple[bool, ...],
    hint: int | None = None,
) -> Value:
    if g.target.is_tuned_for_cpu and x.dtype not in dt.COMPLEX and _is_leading_mask(pattern, x):
        # NonZero and Gather take three times as long.
        if (mask := operands[0]).rank == x.rank:
            return g.Compress(x, flat(g, mask)).known_as(Type(x.dtype, 1))
        return g.Compress(x, mask, axis=0).known_as(x.type)
    return selected(g, Selection(g, x, operands, pattern, on_host), hint)


def _is_leading_mask(pattern: Pattern, x: Value) -> bool:
    return x.rank > 0 and pattern[0] in (1, x.rank) and {*pattern[1:]} <= {WHOLE, GAP}


def _sliced(g: Graph, x: Value, slices: dict[int, list[Value]], slice_class: InputClass) -> Value:
    if not slices:
        return x
    starts, stops, steps = (
        g.Concat(*parts, axis=0) if len(parts) > 1 else parts[0]
        for parts in zip(*slices.values(), strict=True)
    )
    return g.Slice(x, starts, stops, list(slices), steps, input_class=slice_class).known_as(x.type)


def selected(g: Graph, chosen: Selection, front: int | None = None) -> Value:
    """`front` is an axis that `short_rows_axis` has given."""
    arrays, slices = chosen.arrays, dict(chosen.slices)
    bounds = None if front is None else slices.pop(front, None)
    y = _sliced(g, chosen.x, slices, chosen.slice_class)
    if front is not None and bounds:
        y = short_rows.at_front(
            g, front, lambda x: _sliced(g, x, {0: bounds}, chosen.slice_class), y
        )
    spread = [axis for axis, index in arrays.items() if index.rank]
    if len(spread) <= 1:
        # Single indices go first, since they leave less to copy.
        single = [axis for axis in arrays if axis not in spread]
        for axis in (*single, *spread):
            index, now = arrays[axis], axis - sum(other < axis for other in single)
            if axis == front:
                rank = y.rank + index.rank - 1
                y = short_rows.at_front(g, now, lambda x, i=index: g.Gather(x, i), y, rank=rank)
            else:
                y = g.Gather(y, index, axis=now)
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
    if not observers:
        kind = type(key)
        if (
            kind is int
            or kind is slice
            or (kind is tuple and PLAIN_ITEMS.issuperset(map(type, key)))
        ):
            if (part := host_part(x, key)) is not None:
                return part
        else:
            try:
                part = _by_tensor(x, key) if kind is Tensor else _as_planned(x, key)
            except Error:
                part = None  # Parsing raises the error in NumPy's terms.
            if part is not None:
                return part
    return _read_any(x, key)


def _by_tensor(x: Tensor, index: Tensor) -> Tensor | None:
    """`_as_planned` for the commonest key."""
    signature = signature_of(index)
    function = _reader_by_tensor(signature_of(x), signature)
    if function is None or not element_count(x):
        return None
    if not signature.rank:
        return host_part(x, int(data_of(index)))  # type: ignore[arg-type]
    if signature.dtype.kind == "b" and lengths_of(index) != lengths_of(x)[: signature.rank]:
        return None
    return dispatch(function, (x, index))  # type: ignore[no-any-return]


def _as_planned(x: Tensor, key: Any) -> Tensor | None:
    if (found := planned(x, key)) is None:
        return None
    pattern, indices, bounds = found
    if element_count(x) >= WORTH_TUNING and (part := _from_transposed(x, found)) is not None:
        return part
    result: Tensor = dispatch(_reader(pattern, len(indices)), (x, *indices, *bounds))
    # With nothing to gather, ORT may not look at the indices.
    return result if element_count(result) else None


def _from_transposed(x: Tensor, key: Key) -> Tensor | None:
    """`x[i, j]` or `x[:, j]` from the matrix that `x` is a transposed view of, with no copy."""
    array = data_of(x)
    if (
        type(array) is not np.ndarray
        or array.flags.c_contiguous
        or not strided.is_transposed(array)
    ):
        return None
    if key.pattern not in ((INDEX, INDEX, GAP), (WHOLE, INDEX, GAP)) or key.indices[-1].ndim != 1:
        return None
    part = _as_planned(wrap(array.T, CPU), tuple(key.indices[::-1]))
    found = None if part is None else array_of(part)
    return part if found is None or len(key.indices) == 2 else wrap(found.T, CPU)


@lru_cache(maxsize=1024)
def _reader(pattern: Pattern, count: int) -> Composite:
    return _read.with_settings(pattern=pattern, on_host=(True,) * count)


@lru_cache(maxsize=1024)
def _reader_by_tensor(x: TensorSignature, index: TensorSignature) -> Composite | None:
    plan = plan_for(x, index)
    return plan and _reader(plan.pattern, 1)


def _read_any(x: Tensor, key: Any) -> Tensor:
    items = as_tuple(key)
    if all(map(is_single_or_basic, items)):
        plain = plain_key(items)
        if plain is not None and (part := host_part(x, plain)) is not None:
            return part
        part = _selected(unwatched(x), items)
        if part.ndim or any(item is ... for item in items):
            return views.viewed(x, part, operator.getitem, key)
    else:
        part = _selected(unwatched(x), items)
    views.note_read(x, key)
    return part


def _selected(x: Tensor, items: tuple[Any, ...]) -> Tensor:
    lazily = (traced := traced_of(x)) and traced.read_lazily
    if lazily and (part := lazily(items)) is not None:
        return part  # type: ignore[no-any-return]
    pattern, indices, bounds = parse(x, items)
    check_indices_broadcast(indices)
    try:
        return _read(x, *indices, *bounds, pattern=pattern, on_host=(*map(is_on_host, indices),))
    except InvalidValueError as error:
        if type(error) is not InvalidValueError or len(indices) < 2:
            raise
        raise InvalidIndexError(f"the indices do not broadcast together ({error})") from None


def check_indices_broadcast(indices: list[Tensor]) -> None:
    def cause(*shapes: tuple[int, ...]) -> Error | None:
        error = explanations.broadcasting(shapes)
        return error and InvalidIndexError(f"the indices' {error}")

    if len(indices) > 1:
        require_fit(cause, *(index for index in indices if index.dtype != dt.bool_))


def _indices(x: Any, indices: Any) -> list[Tensor]:
    x, index = tensors(x, indices)
    if element_count(index) and index.dtype not in dt.INTEGERS:
        raise InvalidTypeError(f"indices must be integers, not {index.dtype}")
    return [x, index if index.dtype in dt.INTEGERS else astype(index, dt.int64)]


def take(x: TensorLike, indices: TensorLike, /, axis: Axis | None = None) -> Tensor:
    """The elements at `indices` along an axis. This is PyTorch's `index_select`.

    Args:
        x: A tensor, or anything that `asarray` takes.
        indices: Integers in any shape, which replaces the axis. Negative ones count from the end.
        axis: The axis to take from, or None for the flattened tensor.

    Examples:
        >>> eo.take([[1, 2, 3], [4, 5, 6]], [2, 0], axis=1)
        Tensor([[3, 1],
                [6, 4]], dtype=int64)
    """
    x, index = _indices(x, indices)
    x, axis = (ravel(x), 0) if axis is None else (x, axis_in(axis, x.ndim))
    return read(x, (*[slice(None)] * axis, index))


@composite("take_along_axis", indexes=True)
def _take_along_axis(g: Graph, x: Value, index: Value, *, axis: int, spread: bool) -> Value:
    def without_axis(value: Value) -> Value:
        others = (np.arange(x.rank) != axis).astype(dt.int64)
        return g.Shape(value) * g.constant(others) + g.constant(1 - others)

    index = g.Expand(index if index.dtype == dt.int32 else index.astype(dt.int64), without_axis(x))
    return g.GatherElements(g.Expand(x, without_axis(index)) if spread else x, index, axis=axis)


def take_along_axis(x: TensorLike, indices: TensorLike, /, axis: Axis | None = -1) -> Tensor:
    """For each position of the other axes, the elements at its own `indices`.

    This is PyTorch's `gather`, and goes with `argsort`, `topk` and `argmax(keepdims=True)`.

    Args:
        x: A tensor, or anything that `asarray` takes.
        indices: Integers with the rank of `x`. Their other axes are broadcast with those of `x`.
        axis: The axis to take from, or None for the flattened tensor.

    Examples:
        >>> eo.take_along_axis([[1, 2, 3], [4, 5, 6]], [[2], [0]])
        Tensor([[3],
                [4]], dtype=int64)
    """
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
    if transposed.is_transposed(x) and known is not None and known.size * 2 <= element_count(x):
        mirrors = transposed.mirrored(x), transposed.mirrored(index)
        return transposed.mirrored(
            _take_along_axis(*mirrors, axis=x.ndim - 1 - axis, spread=spread)
        )
    return _take_along_axis(x, index, axis=axis, spread=spread)
