"""Copying a loaded model's nodes into an exported graph."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import onnx
import onnx.inliner

from eagerops._compiler.graph import Graph, rename, subgraphs
from eagerops._compiler.value import Value
from eagerops._model import Model, ModelCall
from eagerops._trace.opset_conversion import converted, opset_of
from eagerops._trace.weights import Weights, is_weight


class Part:
    """A model whose weights have been handed over to the export."""

    def __init__(self, model: Model, number: int, weights: Weights) -> None:
        self.name = f"{model._name.removesuffix('.onnx')}.{number}"
        self._weights = weights
        # By the name that the skeleton has for each weight, the export's.
        self._weight_names: dict[str, str] = {}
        proto = model._source().read()
        self._take_weights(proto.graph, is_outermost=True)
        # Parsed anew, since a message frees nothing while it lives.
        self._skeleton = onnx.ModelProto.FromString(proto.SerializeToString())
        if proto.functions:
            self._skeleton = onnx.inliner.inline_local_functions(self._skeleton, True)
        declared = {x.name for x in proto.graph.input}
        self._skeleton.graph.input.extend(
            weights.declaration(shared, name)
            for name, shared in self._weight_names.items()
            if name not in declared
        )
        self.opset = opset_of(self._skeleton)

    def inline(self, graph: Graph, call: ModelCall, inputs: Sequence[Value]) -> list[Value]:
        """Every call has names of its own, but all of a model's calls share its weights."""
        model = converted(self._skeleton, graph, self.name)
        body, prefix = model.graph, f"{graph.new_name()}/{self.name}/"
        given = dict(zip(call.inputs, map(Value.astype, inputs, call.dtypes), strict=True))
        _settle_branches(graph, body, given)
        constants = [tensor for tensor in body.initializer if tensor.name not in given]
        names = {name: prefix + name for name in _names(body)} | self._weight_names
        names.update({name: value.name for name, value in given.items()})
        rename(body, names)
        _set_apart(body, prefix)
        graph.splice(onnx.helper.make_node("Constant", [], [x.name], value=x) for x in constants)
        graph.splice(
            onnx.helper.make_node("Constant", [], [names[x.values.name]], sparse_value=x)
            for x in body.sparse_initializer
        )
        graph.splice(body.node)
        for name in self._weight_names.values():  # Their ranks rule out some of ORT's hazards.
            Value(graph, name, self._weights.declaration(name, name).type)
        for each in model.opset_import:
            if each.domain not in ("", "ai.onnx"):
                graph.opsets[each.domain] = max(each.version, graph.opsets.get(each.domain, 0))
        return [Value(graph, names[name], onnx.TypeProto()) for name in call.outputs]

    def _take_weights(self, graph: onnx.GraphProto, is_outermost: bool = False) -> None:
        """Those of subgraphs and of Constant nodes too."""
        found = {}
        for at, tensor in reversed([*enumerate(graph.initializer)]):
            if is_weight(tensor.data_type, tensor.dims):
                found[tensor.name] = graph.initializer.pop(at)
        for at, node in reversed([*enumerate(graph.node)]):
            for body in subgraphs(node):
                self._take_weights(body)
            tensor = node.attribute[0].t if node.op_type == "Constant" else onnx.TensorProto()
            if is_weight(tensor.data_type, tensor.dims):
                found[graph.node.pop(at).output[0]] = tensor
        shared = {
            name: self._weights.name_for(tensor, f"/{self.name}/{name}")
            for name, tensor in found.items()
        }
        if is_outermost:
            self._weight_names |= shared
            return
        # Two branches may use one name for different weights, and a result needs a node.
        self._weight_names |= {name: name for name in shared.values()}
        for name in shared.keys() & {y.name for y in graph.output}:
            graph.node.insert(0, onnx.helper.make_node("Identity", [shared.pop(name)], [name]))
        rename(graph, shared)


def _settle_branches(g: Graph, body: onnx.GraphProto, given: dict[str, Value]) -> None:
    """ORT infers shapes in a branch that is not taken, and fails there on a constant empty cache.

    So an If on a constant input gives way to its branch. Before any other If on an input, the
    shapes of empty inputs are made to depend on that input, which hides them.
    """
    for at, node in reversed([*enumerate(body.node)]):
        if node.op_type != "If" or (condition := given.get(node.input[0])) is None:
            continue
        if condition.constant is None:
            for name, x in given.items():
                if 0 in x.static_shape:
                    shape = g.Shape(x)
                    given[name] = g.Expand(x, g.Where(g.Reshape(condition, [1]), shape, shape))
            continue
        taken = "then_branch" if condition.constant.all() else "else_branch"
        branch = next(each.g for each in body.node.pop(at).attribute if each.name == taken)
        rename(branch, {name: f"{at}/{name}" for name in _names(branch)})
        body.initializer.extend(branch.initializer)
        results = zip(branch.output, node.output, strict=True)
        copies = [onnx.helper.make_node("Identity", [y.name], [name]) for y, name in results]
        for each in reversed([*branch.node, *copies]):
            body.node.insert(at, each)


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
