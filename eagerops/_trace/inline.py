"""Copying a loaded model's nodes into an exported graph."""

from __future__ import annotations

import copy
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import onnx
import onnx.inliner
import onnx.version_converter

from eagerops._compiler.graph import Graph, rename, subgraphs
from eagerops._compiler.value import Value
from eagerops._errors import UnsupportedError
from eagerops._model import Model, ModelCall

# Smaller initializers may be shapes and axes, which the version converter needs to read.
_WEIGHT_BYTES = 1024


@dataclass
class Part:
    """A model with its weights set aside, since protobuf cannot copy more than 2 GB at once."""

    name: str
    skeleton: onnx.ModelProto
    weights: list[onnx.TensorProto]

    @staticmethod
    def of(model: Model, number: int) -> Part:
        source = model._source()
        proto = onnx.load(source) if isinstance(source, str) else onnx.load_from_string(source)
        graph, weights = proto.graph, []
        for position in reversed(range(len(graph.initializer))):
            tensor = graph.initializer[position]
            if len(tensor.raw_data) > _WEIGHT_BYTES:
                weights.append(graph.initializer.pop(position))
        declared = {x.name for x in graph.input}
        graph.input.extend(
            onnx.helper.make_tensor_value_info(tensor.name, tensor.data_type, tensor.dims)
            for tensor in weights
            if tensor.name not in declared
        )
        skeleton = onnx.ModelProto.FromString(proto.SerializeToString())
        if skeleton.functions:
            skeleton = onnx.inliner.inline_local_functions(skeleton, convert_version=True)
        return Part(f"{model._name.removesuffix('.onnx')}.{number}", skeleton, weights)

    @property
    def opset(self) -> int:
        imports = self.skeleton.opset_import
        return next((each.version for each in imports if each.domain in ("", "ai.onnx")), 0)

    def weight_name(self, name: str) -> str:
        return f"/{self.name}/{name}"

    def inline(self, graph: Graph, call: ModelCall, inputs: Sequence[Value]) -> list[Value]:
        """Every call has names of its own, but all of a model's calls share its weights."""
        model = self._at(graph.opset)
        body, prefix = model.graph, f"{graph.new_name()}/{self.name}/"
        names = {name: prefix + name for name in _names(body)}
        names.update({tensor.name: self.weight_name(tensor.name) for tensor in self.weights})
        converted = map(Value.astype, inputs, call.dtypes)
        given = {name: value.name for name, value in zip(call.inputs, converted, strict=True)}
        constants = [tensor for tensor in body.initializer if tensor.name not in given]
        names.update(given)
        rename(body, names)
        _set_apart(body, prefix)
        graph.splice(onnx.helper.make_node("Constant", [], [x.name], value=x) for x in constants)
        graph.splice(
            onnx.helper.make_node("Constant", [], [names[x.values.name]], sparse_value=x)
            for x in body.sparse_initializer
        )
        graph.splice(body.node)
        for each in model.opset_import:
            if each.domain not in ("", "ai.onnx"):
                graph.opsets[each.domain] = max(each.version, graph.opsets.get(each.domain, 0))
        return [Value(graph, names[name], onnx.TypeProto()) for name in call.outputs]

    def _at(self, opset: int) -> onnx.ModelProto:
        if self.opset in (0, opset):
            return copy.deepcopy(self.skeleton)
        # The converter keeps its scale and bias, which are for each channel from opset 21 on.
        if self.opset < 21 <= opset and _uses(self.skeleton.graph, "GroupNormalization"):
            raise UnsupportedError(f"the GroupNormalization in {self.name} needs an opset below 21")
        try:
            return onnx.version_converter.convert_version(self.skeleton, opset)
        except (RuntimeError, onnx.version_converter.ConvertError) as error:
            raise UnsupportedError(
                f"onnx cannot convert {self.name} from its opset, {self.opset}: {error}"
            ) from None


def _uses(graph: onnx.GraphProto, op_type: str) -> bool:
    return any(
        node.op_type == op_type or any(_uses(body, op_type) for body in subgraphs(node))
        for node in graph.node
    )


def _names(graph: onnx.GraphProto) -> Iterator[str]:
    yield from (each.name for each in (*graph.input, *graph.initializer))
    yield from (each.values.name for each in graph.sparse_initializer)
    for node in graph.node:
        yield from filter(None, node.output)
        for body in subgraphs(node):
            yield from _names(body)


def _set_apart(graph: onnx.GraphProto, prefix: str) -> None:
    """Node names must be unique, and ORT takes dimensions of one name to be equal."""
    del graph.value_info[:]
    for declared in (*graph.input, *graph.output):
        for dimension in declared.type.tensor_type.shape.dim:
            if dimension.HasField("dim_param"):
                dimension.Clear()
    for node in graph.node:
        node.name = node.name and prefix + node.name
        node.domain = "" if node.domain == "ai.onnx" else node.domain
        for body in subgraphs(node):
            _set_apart(body, prefix)
