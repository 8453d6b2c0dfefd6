"""Restating a node in another opset, only where it means the same there."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import replace

import numpy as np

from eagerops import _dtypes as dt
from eagerops._compiler import attributes, schemas
from eagerops._compiler.graph import Graph
from eagerops._compiler.node import Node
from eagerops._compiler.schemas import Schema
from eagerops._compiler.value import Value
from eagerops._dtypes import DType


def restated(
    graph: Graph, node: Node, opset: int, changes: Mapping[int, Callable[[Node], bool]]
) -> Node | None:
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
