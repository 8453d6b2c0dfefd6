"""Ops that reshape, join, cut, pad and repeat."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from eagerops import _dtypes as dt
from eagerops._compiler.formulas import halves_of
from eagerops._compiler.graph import Graph
from eagerops._compiler.input_class import EMPTY, SHORT, UNKNOWN, InputClass
from eagerops._compiler.node import Node
from eagerops._compiler.rules import explanations, shaders
from eagerops._compiler.rules.inputs import require, shape_at, shapes_fit, size_limit
from eagerops._compiler.rules.rule import (
    Inputs,
    Rule,
    Shapes,
    always,
    check,
    fallback,
    rewrite,
    when,
)
from eagerops._compiler.target import Providers
from eagerops._compiler.types import Type
from eagerops._compiler.value import Value
from eagerops._compiler.widening import Widening
from eagerops._errors import Error, InvalidValueError, UnsupportedError
from eagerops._runtime.memory import on_host

_FAR_ENDS = (2**31 - 1, 2**63 - 1)
_MOST_TILED_BYTES = 2**32
_BACKWARDS, _FORWARDS = InputClass(backwards=True), InputClass(backwards=False)
_HUGE, _NOT_HUGE = InputClass(huge=True), InputClass(huge=False)


@fallback()
def _part_of_shape(g: Graph, node: Node) -> Value | None:
    # For an export to an opset before `start` and `end`.
    if not node.attributes:
        return None
    end = 2**62 if node["end"] is None else node["end"]
    lengths = g.Slice(g.Shape(*node.present), [node["start"]], [end])
    lengths.redeclare(
        Type(dt.int64, 1, length=len(range(node.present[0].rank)[node["start"] : end]))
    )
    return lengths


@fallback()
def _reshape_with_real_zeros(g: Graph, node: Node) -> Value | None:
    # For an export to an opset before `allowzero`, in which a 0 copies a length.
    if not node["allowzero"]:
        return None
    x, shape = node.present
    is_zero = shape.equals(0)
    is_empty = g.Size(x).equals(0) & (g.ReduceSum(is_zero.astype(dt.int64), keepdims=0) > 0)
    result = g.branch(
        is_empty,
        lambda g: g.Expand(g.constant("" if x.dtype == dt.string else 0, x.dtype), shape),
        lambda g: g.Reshape(x, g.Where(is_zero, -2, shape)),
    )
    return result.known_as(Type(x.dtype, shape.type.length))


def _explain_reshape(node: Node, inputs: Inputs) -> Error | None:
    if len(inputs) < 2:
        return None
    size, shape = inputs[0].size, on_host(inputs[1]).ravel().tolist()
    known = math.prod(length for length in shape if length != -1)
    if known > 0 and (size % known if -1 in shape else size != known):
        return InvalidValueError(f"cannot put {size} elements into the shape {shape}")
    return None


def _joining_misfit(node: Node, shapes: Sequence[tuple[int, ...]]) -> str:
    return explanations.joining_misfit(node["axis"] or 0, shapes)


def _explain_joining(node: Node, inputs: Inputs) -> Error | None:
    cause = _joining_misfit(node, [x.shape for x in inputs])
    return InvalidValueError(cause) if cause else None


@check()
def _empty_parts_fit(node: Node, *inputs: Any) -> None:
    # ORT skips empty inputs without looking at their other dimensions.
    if not all(x.size for x in inputs) and (error := _explain_joining(node, inputs)):
        raise error


@rewrite(on=Providers.CUDA)
def _join_only_what_fits(g: Graph, node: Node) -> list[Value] | None:
    # The kernel reads from an empty part that does not fit, and no CUDA call works after that. A
    # fused graph's shapes are tested only when it has run, so a Reshape must fail first.
    (first, *others), rank = node.present, node.present[0].type.rank or 0
    if not g.root.is_fused or rank < 2 or not -rank <= node["axis"] < rank:
        return None
    is_joined = np.arange(rank) == node["axis"] % rank
    lengths = g.Shape(first)
    fitted = (g.Reshape(x, g.Where(is_joined, g.Shape(x), lengths), allowzero=1) for x in others)
    return g.emit(node.on(first, *(x.known_as(first.type) for x in fitted)))


def _parts_by_attributes(node: Node) -> int | None:
    return node["num_outputs"] if node["split"] is None else len(node["split"])


def _parts_by_inputs(inputs: Sequence[Value | None], input_class: InputClass) -> int:
    if len(inputs) < 2:
        raise InvalidValueError("give the lengths as a second input, or num_outputs")
    if input_class.parts is not None:
        require(input_class.parts, "the list of lengths is empty")
        return input_class.parts
    if inputs[1] is not None and inputs[1].constant is not None:
        return inputs[1].constant.size
    raise UnsupportedError("pass outputs=, since the lengths are not known yet")


@fallback()
def _pad_some_axes(g: Graph, node: Node) -> Value | None:
    # For an opset, or a device, without `axes`.
    x, pads, axes = *node.present[:2], node.optional(3)
    if axes is None or axes.constant is None:
        return None
    count = axes.constant.size
    sources = np.full((2, x.rank), 2 * count)
    sources[:, axes.constant] = np.arange(2 * count).reshape(2, count)
    everywhere = g.Gather(g.Concat(pads, [0], axis=0), sources.ravel())
    return g.emit(node.on(x, everywhere, node.optional(2)))[0].known_as(x.type)


@fallback(dtypes=[dt.int64])
def _pad_by_halves(g: Graph, node: Node) -> Value:
    # For CUDA, which pads no int64. float64 holds each half of one.
    x, pads, fill, axes = node.present[0], *(node.optional(at) for at in (1, 2, 3))
    fills = halves_of(g, fill) if fill else (None, None)
    high, low = (
        g.emit(node.on(half.astype(dt.float64), pads, own and own.astype(dt.float64), axes))[0]
        for half, own in zip(halves_of(g, x), fills, strict=True)
    )
    return high.astype(dt.int64) * 2**32 + low.astype(dt.int64)


def _pad_class(node: Node, inputs: Inputs) -> InputClass:
    return EMPTY if node["mode"] == "wrap" and 0 in shape_at(inputs, 0) else SHORT


@rewrite(on=Providers.CPU, strict_only=True)
def _wrap_nothing(g: Graph, node: Node) -> list[Value] | None:
    # The kernel refuses an empty input in this mode. With nothing to copy, `edge` is the same.
    if node["mode"] != "wrap" or node.input_class.empty is False:
        return None
    by_edge = node.on(*node.inputs, mode="edge")
    if node.input_class.empty or g.target.is_portable:
        return g.emit(by_edge) if node.input_class.empty else None
    is_empty = g.Size(node.present[0]).equals(0)
    return [g.branch(is_empty, lambda g: g.emit(by_edge)[0], lambda g: g.emit(node)[0])]


@rewrite(on=Providers.CPU, before=(1, 32))
def _wrap_many_times(g: Graph, node: Node) -> Value | None:
    # The kernel reads outside its input where a width is longer than the axis.
    (x, pads), axes = node.present[:2], node.optional(3)
    if node["mode"] != "wrap" or not x.type.rank:
        return None
    widths = g.Reshape(pads, [2, x.rank if axes is None else -1])
    if axes is not None:
        places = g.Expand(axes.astype(dt.int64), [2, 1])
        widths = g.ScatterElements(np.zeros((2, x.rank), np.int64), places, widths, axis=1)
    for axis in range(x.rank):
        before, after = (g.Gather(g.Gather(widths, side), axis) for side in (0, 1))
        cut = g.Max(-before, 0)
        length = g.Squeeze(g.size_of(x, axis)) - cut + g.Min(after, 0)
        steps = g.index_range(-g.Max(before, 0), length + g.Max(after, 0))
        x = g.Gather(x, g.Mod(steps, g.Max(length, 1)) + cut, axis=axis).known_as(x.type)
    return x


def _depth_misfit(node: Node, shapes: Shapes) -> str:
    # WebGPU drops the channels that are left over.
    area = node["blocksize"] ** 2
    return f"the channels must be a multiple of {area}" if math.prod(shapes[0][1:2]) % area else ""


def _crops_and_mirrors(node: Node, inputs: Inputs) -> bool:
    # WebGPU wraps and reflects before it crops.
    pads = inputs[1] if len(inputs) > 1 else None
    return node["mode"] != "constant" and type(pads) is np.ndarray and bool((pads < 0).any())


def _slice_class(node: Node, inputs: Inputs) -> InputClass:
    steps = inputs[4] if len(inputs) > 4 else None
    if type(steps) is not np.ndarray or steps.dtype.kind != "i":
        return UNKNOWN
    return _BACKWARDS if min(steps.ravel().tolist(), default=0) < 0 else _FORWARDS


def _may_go_backwards(node: Node) -> bool:
    steps = node.optional(4)
    if steps is None or node.input_class.backwards is False:
        return False
    return steps.constant is None or bool((steps.constant < 0).any())


@rewrite(on=Providers.WEBGPU)
def _slice_backwards_from_within(g: Graph, node: Node) -> list[Value] | None:
    # The kernel always goes back from the last element, so what lies past the start is cut first.
    x, starts, ends = node.present[:3]
    if not _may_go_backwards(node) or (starts.constant is not None and all(starts.constant == -1)):
        return None
    starts, ends, steps = (each.astype(dt.int64) for each in (starts, ends, node.present[-1]))
    axes = (node.optional(3) or g.index_range(0, g.Size(starts))).astype(dt.int64)
    lengths, back = g.Gather(g.Shape(x), axes), steps < 0
    first, end = (g.Where(each < 0, each + lengths, each) for each in (starts, ends))
    kept = g.Where(back & (first < lengths), g.Max(first, 0) + 1, lengths)
    head = g.Slice(x, kept * 0, kept, axes).known_as(x.type)
    ends = g.Where(back, g.Where(end < 0, -1 - lengths, g.Min(end, lengths)), ends)
    return g.emit(node.on(head, g.Where(back, -1, starts), ends, axes, steps))


@rewrite(strict_only=True)
def _slice_backwards_to_a_far_end(g: Graph, node: Node) -> list[Value] | None:
    # The kernel takes the greatest int32 or int64 for "to the start". Like -1, it selects nothing.
    ends, steps = node.present[2], node.present[-1]
    if not _may_go_backwards(node):
        return None
    if ends.constant is not None and ends.constant.max(initial=0) < _FAR_ENDS[0]:
        return None
    wide = ends.astype(dt.int64)
    is_far = wide.equals(_FAR_ENDS[0]) | wide.equals(_FAR_ENDS[1])
    return g.emit(
        node.on(*node.inputs[:2], g.Where(is_far & (steps < 0), -1, ends), *node.inputs[3:])
    )


def tile_class(inputs: Inputs) -> InputClass:
    if len(inputs) != 2 or not all(hasattr(each, "dtype") for each in inputs):
        return UNKNOWN
    x, counts = inputs
    if counts.dtype != dt.int64:
        return UNKNOWN
    # The kernel tests its limit axis by axis, so it may refuse an empty result too.
    size = math.prod(filter(None, (*x.shape, *on_host(counts).ravel().tolist())))
    return _HUGE if size * x.dtype.itemsize > _MOST_TILED_BYTES else _NOT_HUGE


@rewrite(strict_only=True)
def _huge_tile(g: Graph, node: Node) -> Value | None:
    # The kernel refuses a result of more than 4 GiB, and Expand has no such limit.
    (x, counts), huge = node.present, node.input_class.huge
    if huge is False or not x.type.rank or (huge is None and g.target.is_portable):
        return None

    def by_expanding(g: Graph) -> Value:
        lengths = g.Shape(x)
        pairs = g.Concat(g.Unsqueeze(counts, [1]), g.Unsqueeze(lengths, [1]), axis=1)
        spread = g.Expand(g.Unsqueeze(x, list(range(0, 2 * x.rank, 2))), g.Reshape(pairs, [-1]))
        return g.Reshape(spread, counts * lengths, allowzero=1).known_as(x.type)

    if huge or not g.target.is_cpu:
        return by_expanding(g) if huge else None
    factors = g.Concat(g.Shape(x), counts, axis=0).astype(dt.float64)
    size = g.ReduceProd(g.Max(factors, 1), keepdims=0)
    is_huge = size > _MOST_TILED_BYTES / x.dtype.itemsize
    return g.branch(is_huge, by_expanding, lambda g: g.emit(node)[0]).known_as(x.type)


_BLOCKS = Rule(choices={"mode": ("DCR", "CRD")}, widening=Widening.MOVES)

RULES = {
    "CenterCropPad": Rule(widening=Widening.MOVES, checks=[size_limit(1)]),
    "Concat": Rule(
        rewrites=[_join_only_what_fits],
        widening=Widening.MOVES,
        checks=[_empty_parts_fit],
        shape_misfit=_joining_misfit,
        explain=_explain_joining,
    ),
    "DepthToSpace": replace(
        _BLOCKS, checks=[shapes_fit(_depth_misfit)], shape_misfit=_depth_misfit
    ),
    "Expand": Rule(
        rewrites=[shaders.bytes_in_float32], widening=Widening.MOVES, checks=[size_limit(1)]
    ),
    **dict.fromkeys(
        ("Flatten", "Identity", "Size", "Squeeze", "Transpose", "Unsqueeze"),
        Rule(widening=Widening.MOVES),
    ),
    "Pad": Rule(
        classify=_pad_class,
        rewrites=[_wrap_nothing, _wrap_many_times],
        changed_in={19: when("mode", "wrap")},
        fallbacks=[_pad_some_axes, _pad_by_halves],
        widening=Widening.MOVES,
        checks=[size_limit(1, lambda node, pads: [max(*pads, 0)])],
        needs_cpu=_crops_and_mirrors,
    ),
    "Reshape": Rule(
        fallbacks=[_reshape_with_real_zeros], widening=Widening.MOVES, explain=_explain_reshape
    ),
    "Shape": Rule(fallbacks=[_part_of_shape], widening=Widening.MOVES),
    "Slice": Rule(
        classify=_slice_class,
        rewrites=[_slice_backwards_to_a_far_end, _slice_backwards_from_within],
        widening=Widening.MOVES,
    ),
    "SpaceToDepth": _BLOCKS,
    "Split": Rule(
        outputs_by_attributes=_parts_by_attributes,
        outputs_by_inputs=_parts_by_inputs,
        classify=lambda node, inputs: InputClass(parts=math.prod(shape_at(inputs, 1))),
        changed_in={18: lambda node: node.optional(1) is None and node["split"] is None},
        widening=Widening.MOVES,
    ),
    "Tile": Rule(
        classify=lambda node, inputs: tile_class(inputs),
        rewrites=[_huge_tile],
        changed_in={6: always},
        widening=Widening.MOVES,
        checks=[size_limit(1)],
    ),
}
