"""Ops that reshape, join, cut, pad and repeat."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from eagerops import _dtypes as dt
from eagerops._compiler.graph import Graph
from eagerops._compiler.input_class import InputClass
from eagerops._compiler.node import Node
from eagerops._compiler.rules import explanations
from eagerops._compiler.rules.inputs import require, shape_at, size_limit
from eagerops._compiler.rules.rule import (
    Inputs,
    Rule,
    always,
    check,
    fallback,
    when,
)
from eagerops._compiler.types import Type
from eagerops._compiler.value import Value
from eagerops._compiler.widening import Widening
from eagerops._errors import (
    Error,
    InvalidValueError,
    UnsupportedError,
)
from eagerops._runtime.memory import on_host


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


def _crops_and_mirrors(node: Node, inputs: Inputs) -> bool:
    # WebGPU wraps and reflects before it crops.
    pads = inputs[1] if len(inputs) > 1 else None
    return node["mode"] != "constant" and type(pads) is np.ndarray and bool((pads < 0).any())


RULES = {
    **dict.fromkeys(
        ("CenterCropPad", "Expand"), Rule(widening=Widening.MOVES, checks=[size_limit(1)])
    ),
    "Concat": Rule(
        widening=Widening.MOVES,
        checks=[_empty_parts_fit],
        shape_misfit=_joining_misfit,
        explain=_explain_joining,
    ),
    **dict.fromkeys(
        ("DepthToSpace", "SpaceToDepth"),
        Rule(choices={"mode": ("DCR", "CRD")}, widening=Widening.MOVES),
    ),
    **dict.fromkeys(
        ("Flatten", "Identity", "Size", "Slice", "Squeeze", "Transpose", "Unsqueeze"),
        Rule(widening=Widening.MOVES),
    ),
    "Pad": Rule(
        changed_in={19: when("mode", "wrap")},
        fallbacks=[_pad_some_axes],
        widening=Widening.MOVES,
        checks=[size_limit(1, lambda node, pads: [max(*pads, 0)])],
        needs_cpu=_crops_and_mirrors,
    ),
    "Reshape": Rule(
        fallbacks=[_reshape_with_real_zeros], widening=Widening.MOVES, explain=_explain_reshape
    ),
    "Shape": Rule(fallbacks=[_part_of_shape], widening=Widening.MOVES),
    "Split": Rule(
        outputs_by_attributes=_parts_by_attributes,
        outputs_by_inputs=_parts_by_inputs,
        classify=lambda node, inputs: InputClass(parts=math.prod(shape_at(inputs, 1))),
        changed_in={18: lambda node: node.optional(1) is None and node["split"] is None},
        widening=Widening.MOVES,
    ),
    "Tile": Rule(changed_in={6: always}, widening=Widening.MOVES, checks=[size_limit(1)]),
}
