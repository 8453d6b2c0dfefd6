"""A whole trace as a portable ONNX model, with its models inlined and its guards as assertions."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import onnx

from eagerops import _dtypes as dt
from eagerops._compiler.graph import Graph, rename
from eagerops._compiler.input_class import UNKNOWN, InputClass
from eagerops._compiler.target import model_of
from eagerops._compiler.value import Value, from_pairs
from eagerops._core.tensor import Tensor, wrap
from eagerops._model import Model, ModelCall
from eagerops._runtime.device import CPU
from eagerops._trace import numbers
from eagerops._trace.emission import Emitter
from eagerops._trace.graph import Guard, Node, TraceGraph, Variable
from eagerops._trace.inline import Part
from eagerops._trace.optimizer_hazards import avoid_hazards
from eagerops._trace.weights import Weights, is_weight


class PortableEmitter(Emitter):
    def __init__(self, parts: Mapping[Model, Part], weights: Weights) -> None:
        self._parts, self._weights = parts, weights
        # The guards that the model has to test, since its shapes do not settle them.
        self.open_guards: list[Guard] = []
        # For each graph in progress, zeros that cannot be computed if a guard fails.
        self._assertions: list[list[Value]] = []
        # Of the shapes, what ONNX's inference knows; None for each length that it does not.
        self._known_shapes: dict[str, list[int | None]] = {}

    def model(
        self, g: Graph, graph: TraceGraph, input_names: Sequence[str], output_names: Sequence[str]
    ) -> onnx.ModelProto:
        pins = self._pins_of_parameters(graph)
        inputs = []
        for parameter, name in zip(graph.parameters, input_names, strict=True):
            declared = parameter.type.to_proto()
            for axis, dimension in enumerate(declared.tensor_type.shape.dim[: parameter.rank]):
                if (parameter, axis) in pins:
                    dimension.dim_value = pins[parameter, axis]
                else:
                    dimension.dim_param = f"{name}_{axis}"
            inputs.append(g.input(declared, name).known_as(parameter.type))
        body = g.finish(self.graph(g, graph, inputs))
        avoid_hazards(g, body)
        rename(body, {y.name: name for y, name in zip(body.output, output_names, strict=True)})
        model = model_of(body, g.opsets)
        model.ir_version = onnx.helper.find_min_ir_version_for(model.opset_import, True)
        model.producer_name = "eagerops"
        return model

    def graph(self, g: Graph, graph: TraceGraph, inputs: Sequence[Value]) -> list[Value]:
        self._assertions.append([])
        results = super().graph(g, graph, inputs)
        if not (zeros := self._assertions.pop()):
            return results
        # Results depend on the assertions, so that no runtime can leave them out. That copies
        # them, and one will do for a branch or a body, whose results are all computed together.
        zero = g.Gather(sum(zeros[1:], zeros[0]), 0)
        ranks = [y.rank for y in graph.results]
        bound = [ranks.index(min(ranks))] if self._assertions and ranks else range(len(ranks))
        for at in bound:
            results[at] = g.Gather(g.Unsqueeze(results[at], [0]), zero).known_as(results[at].type)
        return results

    def node(self, g: Graph, node: Node, inputs: list[Any]) -> Sequence[Value]:
        action = node.action
        if isinstance(action, ModelCall):
            return self._parts[action.model].inline(g, action, inputs)
        if isinstance(action, Guard):
            self._assert(g, action, *inputs)
        elif isinstance(action, numbers.NumberOp):
            return [self._number(g, action, node, inputs)]
        return super().node(g, node, inputs)

    def constant(self, g: Graph, value: Any) -> Value | None:
        if isinstance(value, Tensor) and value.dtype in dt.COMPLEX:
            pairs = self.constant(g, wrap(dt.as_pairs(value.numpy()), CPU))
            return pairs and from_pairs(pairs)
        if not isinstance(value, Tensor) or not is_weight(dt.TO_ONNX[value.dtype], value.shape):
            return super().constant(g, value)
        array = value.numpy()
        name = self._weights.name_for(onnx.numpy_helper.from_array(array), "/constant")
        return Value(g, name, self._weights.declaration(name, name).type, array)

    def input_class(self, node: Node) -> InputClass:
        return UNKNOWN._replace(long=node.was_long or None)

    def _number(self, g: Graph, op: numbers.NumberOp, node: Node, inputs: list[Value]) -> Value:
        """A constant, where the lengths that go into it are the same for every input."""
        (output,) = node.outputs
        if op is numbers.SHAPE:
            shape = op.build(g, *inputs)
            self._known_shapes[shape.name] = inputs[0].static_shape
            return shape
        if op is numbers.LENGTH:
            known = self._known_shapes[inputs[0].name][node.inputs[1]]
            return op.build(g, *inputs) if known is None else g.constant(known, output.dtype)
        constants = [x.constant.item() for x in inputs if x.constant is not None]
        if op is numbers.ITEM or len(constants) < len(inputs):
            return op.build(g, *inputs)
        try:
            return g.constant(_on_host(op.evaluate(*constants)), output.dtype)
        except ArithmeticError:  # In a branch that such lengths do not take.
            return op.build(g, *inputs)

    def _assert(self, g: Graph, guard: Guard, number: Value) -> None:
        """ONNX has no assertion, but one element cannot be reshaped into two."""
        if number.constant is not None and number.constant == guard.expected:
            return
        self.open_guards.append(guard)
        count = g.Where(number.equals(guard.expected), [1], [2])
        self._assertions[-1].append(g.Reshape(g.constant([0]), count))
        place, _, source = guard.line.partition(" (`")
        label = f"{os.path.basename(place)} holds only for the traced lengths: {source[:-2]}"
        g.name_last_node(f"{guard.reason or label} {g.new_name()}")

    def _pins_of_parameters(self, graph: TraceGraph) -> dict[tuple[Variable, int], int]:
        """These are declared, so that the model refuses other lengths before it runs."""
        producers = {y: node for node in graph.nodes for y in node.outputs}
        pins = {}
        for node in graph.nodes:
            length = producers.get(node.inputs[0]) if isinstance(node.action, Guard) else None
            if isinstance(node.action, Guard) and length and length.action is numbers.LENGTH:
                shape, axis = length.inputs
                if (tensor := producers[shape].inputs[0]) in graph.parameters:
                    pins[tensor, axis] = node.action.expected
                    self.open_guards.append(node.action)
        return pins


def _on_host(value: Any) -> dt.Array:
    """Numbers that are packed into a tensor may be on a device."""
    return value.numpy() if isinstance(value, Tensor) else np.asarray(value)
