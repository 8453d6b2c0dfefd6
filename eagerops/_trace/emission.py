"""Writing a trace's nodes into an ONNX graph."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from functools import partial
from typing import Any

import onnx

from eagerops import _dtypes as dt
from eagerops._compiler.function import Function
from eagerops._compiler.graph import Graph
from eagerops._compiler.input_class import UNKNOWN, InputClass
from eagerops._compiler.op_function import OpFunction
from eagerops._compiler.schemas import CONTROL_FLOW
from eagerops._compiler.types import Type
from eagerops._compiler.value import ComplexValue, Value
from eagerops._core.tensor import Tensor
from eagerops._trace import numbers
from eagerops._trace.graph import Cond, Loop, Node, TraceGraph, Transfer, Variable
from eagerops._trace.repetition import Repetitions


class Emitter:
    """Writes what a fused graph can hold. An export's emitter adds models and guards."""

    def nodes(self, g: Graph, nodes: Sequence[Node], values: dict[Variable, Value]) -> None:
        """Add the nodes to `g`, and their outputs to `values`."""
        g.root.is_fused = g.root.rounds_each_node = True
        built: dict[Hashable, Sequence[Value]] = {}
        constants: dict[int, Value | None] = {}
        repetitions = Repetitions(g)
        for node in nodes:
            for x in node.inputs:
                if type(x) is not Variable and id(x) not in constants:
                    constants[id(x)] = self.constant(g, x)
            inputs = [values[x] if type(x) is Variable else constants[id(x)] for x in node.inputs]
            if (key := _computation_of(node, inputs)) not in built:
                build = partial(self.node, g, node, inputs)
                # The last pass over an export goes by names, which copies repeat in their bodies.
                if isinstance(key, tuple) and not g.target.is_portable:
                    function = key[0], node.tuned and node.tuned.key
                    built[key] = repetitions.build(function, inputs, build)
                else:
                    built[key] = build()
            for variable, value in zip(node.outputs, built[key], strict=True):
                values[variable] = value.known_as(variable.type)

    def graph(self, g: Graph, graph: TraceGraph, inputs: Sequence[Value]) -> list[Value]:
        """`inputs` are the values of the parameters and the captures."""
        values = dict(zip((*graph.parameters, *graph.captures), inputs, strict=True))
        self.nodes(g, graph.nodes, values)
        return [values[y] for y in graph.results]

    def node(self, g: Graph, node: Node, inputs: list[Any]) -> Sequence[Value]:
        match action := node.action:
            case Function():
                tuned = node.tuned if g.target.is_tuned_for_cpu else None
                return (tuned or action).build(g, inputs, self.input_class(node))
            case numbers.NumberOp():
                return [action.build(g, *inputs)]
            case Transfer():
                return inputs
            case Cond():
                return self._cond(g, action, *inputs)
            case Loop():
                return self._loop(g, action, node, *inputs)
        return []

    def constant(self, g: Graph, value: Any) -> Value | None:
        if isinstance(value, Tensor):
            return g.constant(value.numpy())
        dtype = numbers.DTYPES.get(type(value))
        return None if dtype is None else g.constant(value, dtype)

    def input_class(self, node: Node) -> InputClass:
        return UNKNOWN

    def _cond(self, g: Graph, cond: Cond, predicate: Value, *captures: Value) -> list[Value]:
        bodies = {}
        for name, branch in zip(("then_branch", "else_branch"), cond, strict=True):
            with g.subgraph() as inner:
                bodies[name] = inner.finish(self.graph(inner, branch, captures))
        return g.control_flow("If", [predicate], bodies, len(cond.if_true.results))

    def _loop(
        self, g: Graph, loop: Loop, node: Node, most: Value | None, start: Value, *others: Value
    ) -> list[Value]:
        state, captures = others[: loop.state_count], others[loop.state_count :]
        with g.subgraph() as inner:
            turn = inner.input(Type(dt.int64, 0))
            inner.input(Type(dt.bool_, 0))
            carried = [inner.input(x.type) for x in loop.body.parameters[1:]]
            results = self.graph(inner, loop.body, [turn, *carried, *captures])
            body: onnx.GraphProto = inner.finish(results)
        return g.control_flow("Loop", [most, start, *state], {"body": body}, len(node.outputs))


def _computation_of(node: Node, inputs: Sequence[Value | None]) -> Hashable:
    """Equal for two nodes only if they give the same values."""
    action = node.action
    if not isinstance(action, Function) or action.is_random:
        return object()
    if isinstance(action, OpFunction) and (action.node.domain or action.name in CONTROL_FLOW):
        return object()  # A custom op or a body may be random too.
    # A complex value has the name of its real part.
    parts = ((x.name, x.imag.name) if isinstance(x, ComplexValue) else x and x.name for x in inputs)
    return action.key, *parts
