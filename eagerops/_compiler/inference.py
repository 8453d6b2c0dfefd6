"""The types of a node's outputs."""

from __future__ import annotations

import re

import onnx

from eagerops import _dtypes as dt
from eagerops._compiler.node import Node
from eagerops._compiler.schemas import CONTROL_FLOW
from eagerops._compiler.types import Type
from eagerops._errors import InvalidValueError

_PREFIX = re.compile(r"\[\w+InferenceError\] |\(op_type:[^)]*\): |Inference error\(s\): ")
_LARGEST_SHAPE_DATA = 64
IR_VERSION = 10


def output_types(node: Node, proto: onnx.NodeProto, opset: int) -> list[onnx.TypeProto]:
    schema = node.schema
    if node.op_type in CONTROL_FLOW:
        return [each.to_proto() for each in _from_body(node, node["body"] or node["then_branch"])]
    if not (schema and schema.definition) or any(x.type.dtype is None for x in node.present):
        return [each.to_proto() for each in from_type_variables(node)]
    if node.op_type in ("GreaterOrEqual", "LessOrEqual") and schema.version < 16:
        # Until then they have no inference of their own.
        ranks = [x.type.rank for x in node.present if x.type.rank is not None]
        return [Type(dt.bool_, max(ranks) if len(ranks) == 2 else None).to_proto()]
    data = {
        value.name: onnx.numpy_helper.from_array(value.constant)
        for value in node.present
        if value.constant is not None and value.constant.size <= _LARGEST_SHAPE_DATA
    }
    types = {value.name: value.proto for value in node.present}
    opsets = [onnx.helper.make_opsetid("", opset)]
    try:
        inferred = onnx.shape_inference.infer_node_outputs(
            schema.definition, proto, types, data, None, opsets
        )
    except (onnx.shape_inference.InferenceError, onnx.checker.ValidationError, ValueError) as error:
        raise InvalidValueError(_PREFIX.sub("", str(error)).strip()) from None
    return [
        inferred[name] if name in inferred and inferred[name].ByteSize() else fallback.to_proto()
        for name, fallback in zip(proto.output, from_type_variables(node), strict=True)
    ]


def from_type_variables(node: Node) -> list[Type]:
    """Each output's dtype, where the schema fixes it or ties it to an input's."""
    if node.schema is None:
        return [Type(None)] * node.outputs
    bound = {
        node.schema.input(position).type_variable: value.type.dtype
        for position, value in enumerate(node.inputs)
        if value is not None and value.type.is_tensor
    }
    types = []
    for position in range(node.outputs):
        formal = node.schema.output(position)
        fixed = next(iter(formal.dtypes), None) if len(formal.allowed) == 1 else None
        types.append(Type(bound.get(formal.type_variable, fixed)))
    return types


def _from_body(node: Node, body: onnx.GraphProto) -> list[Type]:
    outputs = body.output[1:] if node.op_type == "Loop" else body.output
    types = [Type.from_proto(output.type)._replace(rank=None) for output in outputs]
    if node.op_type == "SequenceMap":
        types = [each._replace(container="sequence") for each in types]
    return [*types, *[Type(None)] * node.outputs][: node.outputs]
