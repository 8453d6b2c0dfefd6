"""Formulas on very large tensors, a piece at a time.

Each node of a formula stores a whole tensor, and those of a piece take a fraction of that memory.
Cutting and joining cost three more copies, so smaller tensors are left whole.
"""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeAlias

from eagerops import _dtypes as dt
from eagerops._compiler.graph import Graph
from eagerops._compiler.schemas import CONTROL_FLOW
from eagerops._compiler.value import Value, as_real

Formula: TypeAlias = Callable[..., Value]

# From about this many elements on, the temporaries outgrow the processor's cache anyway.
WORTH_CUTTING = 3 << 20
# A fixed number, so that the pieces of a larger tensor have work for more threads.
_PIECES = 32
# A formula is left whole if it stores at most this many times what its result takes.
_FEW_RESULTS = 2


class Cut(NamedTuple):
    """The operand that has the result's length along an axis, which counts from the end."""

    operand: int
    axis: int


def cut_for(inputs: Sequence[dt.Array]) -> Cut | None:
    """Where to cut operands that are broadcast against each other, if they are large enough."""
    sizes = [x.size for x in inputs]
    if max(sizes) < WORTH_CUTTING or any(x.dtype.kind not in "biufc" for x in inputs):
        return None
    largest = sizes.index(max(sizes))
    shape = inputs[largest].shape
    long = [axis for axis in range(-len(shape), 0) if shape[axis] >= _PIECES]
    return Cut(largest, long[0]) if long else None


def elementwise(g: Graph, formula: Formula, operands: Sequence[Value], cut: Cut) -> Value:
    """`formula(g, *operands)`, in pieces where that saves memory."""
    with g.subgraph() as trial:
        result = formula(trial, *operands)
    if not _stores_much(trial, result):
        return formula(g, *operands)
    whole = operands[cut.operand]
    length = g.size_of(whole, cut.axis)
    lengths = [g.size_of(x, cut.axis) if x.rank >= -cut.axis else None for x in operands]
    fits = (own.equals(length) | own.equals(1) for own in lengths if own)

    def piece(g: Graph, start: Value, stop: Value) -> Value:
        parts = (
            part(g, x, start * (own > 1).astype(dt.int64), stop, cut.axis) if own else x
            for x, own in zip(operands, lengths, strict=True)
        )
        return formula(g, *parts)

    return g.branch(
        functools.reduce(g.And, fits, g.Size(whole) >= WORTH_CUTTING),
        lambda g: joined(g, length, piece, result, cut.axis),
        lambda g: formula(g, *operands),
    )


def part(g: Graph, x: Value, start: Value, stop: Value, axis: int) -> Value:
    # A complex tensor is cut while it is in pairs, since taking those apart is a copy.
    return g.Slice(as_real(x), start, stop, [axis % x.rank]).known_as(x.type)


def joined(
    g: Graph, length: Value, piece: Callable[[Graph, Value, Value], Value], like: Value, axis: int
) -> Value:
    """The results of `piece(g, start, stop)` over a positive length, of the type of `like`."""
    stride = (length + (_PIECES - 1)) / _PIECES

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
        parts = (part(g, x, start, stop, 0) if x.rank else x for x in vectors)
        return [g.Squeeze(stop < length), add(g, total, *parts), stop]

    return g.repeat(step, total, g.constant([0]))[0]


def _stores_much(g: Graph, result: Value) -> bool:
    stored = 0
    for op_type, value in g.computed():
        if op_type in CONTROL_FLOW:
            return True
        if value.type.rank and not value.on_host:
            # Where fills two tensors of its own, and ORT casts float16 to float32 and back.
            is_half = value.dtype == dt.float16 and op_type != "Cast"
            stored += value.dtype.itemsize * (5 if is_half else 3 if op_type == "Where" else 1)
    return stored > _FEW_RESULTS * result.dtype.itemsize
