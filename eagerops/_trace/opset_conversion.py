"""Restating a user's model in the export's opset, with onnx's converter and around its faults."""

from __future__ import annotations

import contextlib
import copy
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import onnx
import onnx.version_converter
from onnx.helper import make_attribute, make_node

from eagerops._compiler import attributes, schemas
from eagerops._compiler.graph import Graph, subgraphs
from eagerops._compiler.node import Node
from eagerops._compiler.rules import rule_for
from eagerops._compiler.value import Value
from eagerops._errors import UnsupportedError

_HIDDEN = "eagerops.hidden"
# The changes of meaning that an upgrade gets right. The converter just restamps the other nodes.
_UPGRADED = {
    *[("Softmax", 13), ("LogSoftmax", 13), ("Hardmax", 13), ("Resize", 11), ("RoiAlign", 16)],
    *[("GridSample", 20), ("DFT", 20), ("Split", 18), ("Tile", 6)],
}


def opset_of(model: onnx.ModelProto) -> int:
    return next((x.version for x in model.opset_import if x.domain in ("", "ai.onnx")), 0)


def converted(original: onnx.ModelProto, g: Graph, name: str) -> onnx.ModelProto:
    """A copy that means the same in the graph's opset."""
    model, own, opset = copy.deepcopy(original), opset_of(original), g.opset
    if own in (0, opset):
        return model
    for _, node in _default_nodes(model.graph):
        if not onnx.defs.has(node.op_type, own):
            node.domain = _HIDDEN  # ORT has ops of its own here, which the converter dies of.
        elif version := _change_that_is_lost(g, node, own):
            raise UnsupportedError(
                f"the {node.op_type} in {name} needs an opset "
                f"{'below' if own < opset else 'of at least'} {version}"
            )
    model.opset_import.add(domain=_HIDDEN, version=1)
    try:
        model = onnx.version_converter.convert_version(model, opset)
    except (RuntimeError, onnx.version_converter.ConvertError) as error:
        raise UnsupportedError(
            f"onnx cannot convert {name} from its opset, {own}: {error}"
        ) from None
    for graph, node in [*_default_nodes(model.graph)]:
        node.domain = ""
        if node.op_type == "Resize" and own < 11:
            _replace(graph, node, _resize_as_before_11(graph, node))
        elif node.op_type == "Hardmax" and own < 13:
            _replace(graph, node, _hardmax_as_before_13(node))
        elif node.op_type == "Split" and own < 18 <= opset and not any(node.input[1:]):
            _set(node, num_outputs=len(node.output))
    model.opset_import.remove(onnx.helper.make_opsetid(_HIDDEN, 1))
    return model


def _default_nodes(graph: onnx.GraphProto) -> Iterator[tuple[onnx.GraphProto, onnx.NodeProto]]:
    for node in graph.node:
        if node.domain in ("", "ai.onnx", _HIDDEN):
            yield graph, node
        for body in subgraphs(node):
            yield from _default_nodes(body)


def _change_that_is_lost(g: Graph, proto: onnx.NodeProto, own: int) -> int | None:
    """The version between the two opsets, if any, at which the node would change its meaning."""
    schema = schemas.find(proto.op_type, "", own) or schemas.find(proto.op_type)  # If deprecated.
    node = Node(proto.op_type, "", schema, [])
    for version, touches in rule_for(node).changed_in.items():
        is_upgraded = own < g.opset and (proto.op_type, version) in _UPGRADED
        if is_upgraded or not min(own, g.opset) < version <= max(own, g.opset):
            continue
        inputs = [Value(g, name, onnx.TypeProto()) if name else None for name in proto.input]
        given = {each.name: attributes.from_proto(each) for each in proto.attribute}
        with contextlib.suppress(UnsupportedError):  # It depends on a dtype, which is unknown.
            if not touches(replace(node.on(*inputs, **given), outputs=len(proto.output))):
                continue
        return version
    return None


def _resize_as_before_11(graph: onnx.GraphProto, node: onnx.NodeProto) -> list[onnx.NodeProto]:
    """It did not centre its samples. For the nearest, it rounded up where it shrank an axis."""
    _set(node, coordinate_transformation_mode="asymmetric", nearest_mode="floor")
    x, _, scales = node.input
    is_linear = any(each.name == "mode" and each.s != b"nearest" for each in node.attribute)
    if is_linear or _are_all_at_least_1(graph, scales):
        return [node]
    one, up, down, grown = (f"{node.output[0]}/{part}" for part in ("1", "up", "down", "grown"))
    growing, shrinking = copy.deepcopy(node), copy.deepcopy(node)
    growing.input[:], growing.output[0], growing.name = [x, "", up], grown, ""
    shrinking.input[:] = [grown, "", down]
    _set(shrinking, nearest_mode="ceil")
    return [
        make_node("Constant", [], [one], value_float=1.0),
        make_node("Max", [scales, one], [up]),
        make_node("Min", [scales, one], [down]),
        growing,
        shrinking,
    ]


def _are_all_at_least_1(graph: onnx.GraphProto, name: str) -> bool:
    tensors = [x for x in graph.initializer if x.name == name]
    tensors += [
        x.attribute[0].t for x in graph.node if (x.op_type, *x.output) == ("Constant", name)
    ]
    return any(x.data_type and onnx.numpy_helper.to_array(x).min() >= 1 for x in tensors)


def _hardmax_as_before_13(node: onnx.NodeProto) -> list[onnx.NodeProto]:
    """It took all axes from `axis` on as one."""
    (x,), (y,) = node.input, node.output
    axis = next((each.i for each in node.attribute if each.name == "axis"), 1)
    rows, marked, shape = (f"{y}/{part}" for part in ("rows", "marked", "shape"))
    return [
        make_node("Flatten", [x], [rows], axis=axis),
        make_node("Hardmax", [rows], [marked], axis=-1),
        make_node("Shape", [x], [shape]),
        make_node("Reshape", [marked, shape], [y]),
    ]


def _set(node: onnx.NodeProto, **values: Any) -> None:
    kept = [copy.deepcopy(each) for each in node.attribute if each.name not in values]
    node.ClearField("attribute")
    node.attribute.extend([*kept, *(make_attribute(*each) for each in values.items())])


def _replace(graph: onnx.GraphProto, node: onnx.NodeProto, others: list[onnx.NodeProto]) -> None:
    position = next(at for at, each in enumerate(graph.node) if each.output == node.output)
    node.CopyFrom(others[-1])
    for other in reversed(others[:-1]):
        graph.node.insert(position, other)
