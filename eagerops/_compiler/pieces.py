"""Formulas on very large tensors, a piece at a time.

Each node of a formula stores a whole tensor, and those of a piece take a fraction of that memory.
Cutting and joining cost three more copies, so smaller tensors are left whole.
"""

from __future__ import annotations

import functools
import math
from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeAlias

from eagerops import _dtypes as dt
from eagerops._compiler.formulas import count_of
from eagerops._compiler.graph import Graph
from eagerops._compiler.schemas import CONTROL_FLOW
from eagerops._compiler.value import Value, as_real

Formula: TypeAlias = Callable[..., Value]

# From about this many elements on, the temporaries outgrow the processor's cache anyway.
WORTH_CUTTING = 3 << 20
# A formula that stores this many bytes for an element is quicker in pieces from a smaller size on.
_MANY_BYTES, WORTH_CUTTING_LONG_FORMULA = 80, 1 << 19
# A fixed number, so that the pieces of a larger tensor have work for more threads.
_PIECES = 32
# A formula is left whole if it stores at most this many times what its result takes.
_FEW_RESULTS = 2


class Cut(NamedTuple):
    """The operand that has the result's length along an axis, which counts from the end."""

    operand: int
    axis: int
    # Whether any formula with temporaries is worth cutting, and not only a long one.
    is_huge: bool


def cut_for(inputs: Sequence[dt.Array]) -> Cut | None:
    """Where to cut operands that are broadcast against each other, if they are large enough."""
    are_numbers = all(x.dtype.kind in "biufc" for x in inputs)
    return cut_for_shapes([x.shape for x in inputs]) if are_numbers else None


def cut_for_shapes(shapes: Sequence[tuple[int, ...]]) -> Cut | None:
    shape = max(shapes, key=math.prod)
    size = math.prod(shape)
    long = [axis for axis in range(-len(shape), 0) if shape[axis] >= _PIECES]
    if size < WORTH_CUTTING_LONG_FORMULA or not long:
        return None
    return Cut(shapes.index(shape), long[0], size >= WORTH_CUTTING)


def cut_for_reduction(x: dt.Array, axes: Sequence[int]) -> Cut | None:
    """Along a reduced axis, each piece gives a whole result, so that axis must be far longer."""
    if x.size < WORTH_CUTTING or not axes or x.dtype.kind not in "biufc":
        return None
    long = (at for at, n in enumerate(x.shape) if n >= (_PIECES**2 // 4 if at in axes else _PIECES))
    return next((Cut(0, at - x.ndim, is_huge=True) for at in long), None)


def elementwise(g: Graph, formula: Formula, operands: Sequence[Value], cut: Cut) -> Value:
    """`formula(g, *operands)`, in pieces where that saves memory."""
    with g.subgraph() as trial:
        result = formula(trial, *operands)
    stored = _bytes_stored(trial)
    has_bodies = any(op_type in CONTROL_FLOW for op_type, _ in trial.computed())
    has_halves = any(x.dtype == dt.float16 for x in operands)  # ORT widens them by itself.
    has_temporaries = has_bodies or has_halves or stored > _FEW_RESULTS * result.dtype.itemsize
    if not (has_temporaries if cut.is_huge else stored >= _MANY_BYTES):
        return formula(g, *operands)
    return along(g, formula, operands, cut)


def along(g: Graph, formula: Formula, operands: Sequence[Value], cut: Cut) -> Value:
    """A formula that treats each place along the cut's axis on its own, in pieces."""
    return g.branch(
        _can_cut(g, operands, cut),
        lambda g: _of_pieces(g, formula, operands, cut),
        lambda g: formula(g, *operands),
    )


def reduced(
    g: Graph,
    reduction: Callable[[Graph, Value, bool], Value],
    terms: Formula,
    operands: Sequence[Value],
    axes: Sequence[int],
    keepdims: bool,
    cut: Cut | None,
) -> Value:
    """`reduction(g, terms(g, *operands), keepdims)` over `axes`, which can take its own results."""

    def whole(g: Graph) -> Value:
        return reduction(g, terms(g, *operands), keepdims)

    if cut is None:
        return whole(g)

    def in_pieces(g: Graph) -> Value:
        y = _of_pieces(g, lambda g, *parts: reduction(g, terms(g, *parts), True), operands, cut)
        if cut.axis % y.rank in axes:
            return reduction(g, y, keepdims)
        return y if keepdims else g.Squeeze(y, [*axes])

    return g.branch(_can_cut(g, operands, cut), in_pieces, whole)


def _lengths(g: Graph, operands: Sequence[Value], cut: Cut) -> list[Value | None]:
    return [g.size_of(x, cut.axis) if x.rank >= -cut.axis else None for x in operands]


def _size(g: Graph, x: Value) -> Value:
    # ORT would widen a whole float16 tensor to take its Size.
    return count_of(g, x, [*range(x.rank)])


def _can_cut(g: Graph, operands: Sequence[Value], cut: Cut) -> Value:
    """A fused graph may be given other shapes than those that it was cut for."""
    whole, least = (
        operands[cut.operand],
        WORTH_CUTTING if cut.is_huge else WORTH_CUTTING_LONG_FORMULA,
    )
    length = g.size_of(whole, cut.axis)
    fits = (own.equals(length) | own.equals(1) for own in _lengths(g, operands, cut) if own)
    is_occupied = (_size(g, x) > 0 for x in operands)
    return functools.reduce(g.And, [*fits, *is_occupied], _size(g, whole) >= least)


def _of_pieces(g: Graph, formula: Formula, operands: Sequence[Value], cut: Cut) -> Value:
    lengths = _lengths(g, operands, cut)

    def piece(g: Graph, start: Value, stop: Value) -> Value:
        parts = (
            _part(g, x, start * (own > 1).astype(dt.int64), stop, cut.axis) if own else x
            for x, own in zip(operands, lengths, strict=True)
        )
        return formula(g, *parts)

    return joined(g, g.size_of(operands[cut.operand], cut.axis), piece, cut.axis)


def _part(g: Graph, x: Value, start: Value, stop: Value, axis: int) -> Value:
    # A complex tensor is cut while it is in pairs, since taking those apart is a copy.
    return g.Slice(as_real(x), start, stop, [axis % x.rank]).known_as(x.type)


def joined(
    g: Graph, length: Value, piece: Callable[[Graph, Value, Value], Value], axis: int
) -> Value:
    """The results of `piece(g, start, stop)` over a positive length."""
    stride = (length + (_PIECES - 1)) / _PIECES
    with g.subgraph() as trial:
        like = piece(trial, stride, stride)

    def step(g: Graph, done: Value, start: Value) -> list[Value]:
        stop = start + stride
        # ORT would widen float16 by itself, and before the tensor is cut.
        rounded, g.root.rounds_each_node = g.root.rounds_each_node, True
        try:
            y = as_real(piece(g, start, stop))
        finally:
            g.root.rounds_each_node = rounded
        return [g.Squeeze(stop < length), g.SequenceInsert(done, y), stop]

    results = g.repeat(step, g.SequenceEmpty(dtype=dt.real_of(like.dtype)), g.constant([0]))[0]
    return g.ConcatFromSequence(results, axis=axis % like.rank).known_as(like.type)


def folded(g: Graph, add: Formula, total: Value, *vectors: Value) -> Value:
    """`total = add(g, total, *parts)` for each piece. Some of the later vectors may be scalars."""
    length = g.Shape(vectors[0])
    stride = (length + (_PIECES - 1)) / _PIECES

    def step(g: Graph, total: Value, start: Value) -> list[Value]:
        stop = start + stride
        parts = (_part(g, x, start, stop, 0) if x.rank else x for x in vectors)
        return [g.Squeeze(stop < length), add(g, total, *parts), stop]

    return g.repeat(step, total, g.constant([0]))[0]


def _bytes_stored(g: Graph) -> int:
    stored = 0
    for op_type, value in g.computed():
        if value.type.rank and not value.on_host:
            # Where fills two tensors of its own.
            stored += value.dtype.itemsize * (3 if op_type == "Where" else 1)
    return stored
