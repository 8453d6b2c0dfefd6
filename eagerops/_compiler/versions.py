"""Restating a node in another opset, only where it means the same there."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from eagerops import _dtypes as dt
from eagerops._compiler import attributes, schemas
from eagerops._compiler.graph import Graph
from eagerops._compiler.node import Node
from eagerops._compiler.schemas import Schema
from eagerops._compiler.value import Value
from eagerops._dtypes import DType


def _always(node: Node) -> bool:
    return True


def _when(name: str, *values: str) -> Callable[[Node], bool]:
    return lambda node: node[name] in values


def _not_last_axis(node: Node) -> bool:
    rank = node.present[0].type.rank
    return node["axis"] not in (-1, rank and rank - 1)


_SCATTER = {
    16: _when("reduction", "add", "mul"),
    18: _when("reduction", "max", "min"),
    29: _when("reduction", "mean"),
}
# Changes of meaning that a comparison of signatures cannot see: by op, the version that brought
# each, and which nodes it touches. ORT accepts a restamped node and computes something else.
_CHANGES: dict[str, dict[int, Callable[[Node], bool]]] = {
    "Attention": {24: _always},
    "BatchNormalization": {14: lambda node: node.outputs > 1},
    "BitShift": {28: _always},
    "DFT": {20: _always},
    "Gemm": {29: lambda node: node.present[0].type.rank != 2},
    "GridSample": {20: _always},
    "GroupNormalization": {21: _always},
    "HammingWindow": {29: _always},
    "Hardmax": {13: _not_last_axis},
    "LinearAttention": {29: _always},
    "LogSoftmax": {13: _not_last_axis},
    "Mod": {28: lambda node: node.dtype in dt.FLOATS and not node["fmod"]},
    "Pad": {19: _when("mode", "wrap")},
    "Resize": {
        11: _always,
        13: _when("coordinate_transformation_mode", "tf_half_pixel_for_nn"),
        19: _when("coordinate_transformation_mode", "half_pixel_symmetric"),
    },
    "RoiAlign": {16: _always},
    "Scan": {9: _always},
    "ScatterElements": _SCATTER,
    "ScatterND": _SCATTER,
    "Softmax": {13: _not_last_axis},
    "Split": {18: lambda node: node.optional(1) is None and node["split"] is None},
    "Tile": {6: _always},
}


def restated(graph: Graph, node: Node, opset: int) -> Node | None:
    """`node` as `opset` writes it, or None if it cannot say the same."""
    old = node.schema
    if old is None or node.domain or old.definition is None:
        return node
    new = schemas.find(node.op_type, "", opset)
    if new is old:
        return node
    if new is None or not new.min_outputs <= node.outputs <= new.max_outputs:
        return None
    first, last = sorted((old.version, new.version))
    changes = _CHANGES.get(node.op_type, {})
    if any(first < version <= last and touches(node) for version, touches in changes.items()):
        return None
    inputs, kept = list(node.inputs), {}
    for name, declared in old.attributes.items():
        value = node[name]
        if value is None or name == "consumed_inputs":
            continue
        if name in new.attributes:
            if declared.kind != new.attributes[name].kind:
                return None
            if name in node.attributes or not new.attributes[name].is_default(value):
                kept[name] = value
        elif not _moved_to_input(graph, node, new, name, inputs) and not _is_default(
            old, name, value
        ):
            return None
    while inputs and inputs[-1] is None:
        inputs.pop()
    if new.version < old.version:
        while len(inputs) > new.max_inputs and _moved_to_attribute(old, new, inputs, kept):
            inputs.pop()
    if not new.min_inputs <= len(inputs) <= new.max_inputs:
        return None
    return replace(node, schema=new, inputs=inputs, attributes=kept)


def result_dtype(node: Node) -> DType | None:
    """The dtype that an attribute gives to the first output."""
    codes = (
        node.attributes.get(name) for name in ("to", "dtype", "output_dtype", "output_datatype")
    )
    code = next(filter(None, codes), None) if node.op_type != "SequenceEmpty" else None
    return None if code is None or node.domain else dt.FROM_ONNX.get(code)


def accepts_types(node: Node) -> bool:
    schema = node.schema
    if schema is None:
        return True
    asked = result_dtype(node)
    return (asked is None or asked in schema.outputs[0].dtypes) and all(
        schema.input(position).accepts(value.type)
        for position, value in enumerate(node.inputs)
        if value is not None
    )


def _is_default(schema: Schema, name: str, value: object) -> bool:
    return schema.attributes[name].is_default(int(value) if isinstance(value, bool) else value)


def _moved_to_input(
    graph: Graph, node: Node, new: Schema, name: str, inputs: list[Value | None]
) -> bool:
    """Later opsets take as inputs what were attributes: axes, pads, min, k and so on."""
    wanted = "constant_value" if (node.op_type, name) == ("Pad", "value") else name
    for position, parameter in enumerate(new.inputs):
        if parameter.name.lower() == wanted:
            array = np.asarray(
                node[name], node.dtype if isinstance(node[name], float) else dt.int64
            )
            inputs.extend([None] * (position + 1 - len(inputs)))
            inputs[position] = graph.constant(array.reshape(-1) if parameter.vector else array)
            return True
    return False


def _moved_to_attribute(
    old: Schema, new: Schema, inputs: list[Value | None], kept: dict[str, object]
) -> bool:
    name, last = old.input(len(inputs) - 1).name, inputs[-1]
    if name not in new.attributes or last is None or last.constant is None:
        return False
    if not last.constant.size:
        return False
    kept[name] = attributes.normalized(name, last.constant.tolist(), new.attributes[name].kind)
    return True
