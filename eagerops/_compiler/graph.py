"""A graph under construction: `g.Add(x, 1)` adds whatever it takes to compute that rightly."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
import onnx

from eagerops import _dtypes as dt
from eagerops._compiler import attributes, inference, literals, schemas
from eagerops._compiler.input_class import UNKNOWN, InputClass
from eagerops._compiler.node import Node
from eagerops._compiler.target import Providers, Target
from eagerops._compiler.types import Type
from eagerops._compiler.value import ComplexValue, Value, as_real, from_pairs
from eagerops._dtypes import Array, DType

# Ops that can make a large tensor from small inputs.
_GENERATORS = frozenset(
    "ConstantOfShape Range Expand Tile EyeLike MelWeightMatrix BlackmanWindow HammingWindow "
    "HannWindow RandomNormal RandomUniform OneHot Pad Resize If Loop Scan".split()
)
_BROADCASTING = frozenset(
    "Add And BitShift BitwiseAnd BitwiseOr BitwiseXor Div Equal Greater GreaterOrEqual Less "
    "LessOrEqual Max Min Mod Mul Or Pow Sub Where Xor".split()
)
_SHARED_CONSTANT_SIZE = 16
# The description of an output that stands for a complex tensor.
PAIRS = "complex, with the real and the imaginary part in the last axis"


class Graph:
    def __init__(
        self,
        target: Target,
        opset: int,
        legalize: Callable[[Graph, Node], list[Value]],
        parent: Graph | None = None,
    ) -> None:
        self.target = target
        self.opset = opset
        self.root: Graph = parent.root if parent else self
        # The graph or subgraph that is being written to, which `Value`'s operators use.
        self.current = self
        self.opsets: dict[str, int] = parent.opsets if parent else {"": opset}
        self.inputs: list[Value] = []
        # The latest that is known of each name, here and in subgraphs.
        self.values: dict[str, Value] = parent.values if parent else {}
        # Rewrites in progress. The ops that one emits are not handed back to it.
        self.rewriting: list[object] = []
        # Whether random ops may ask for one more input; see `random_inputs`.
        self.takes_random_inputs = False
        # Whether an op that needs another opset will fail, rather than move the graph there.
        self.opset_is_fixed = False
        # Whether it holds several calls, whose checks do not come before it runs.
        self.is_fused = False
        # Whether float16 results are rounded node by node, as they are from call to call.
        self.rounds_each_node = False
        # Whether operands get one rank before they are broadcast; see `short_rows.at_one_rank`.
        self.aligns_ranks = False
        # What inference cannot tell, as of a Loop's results, and needs for the nodes after them.
        self.stated_types: dict[str, Type] = {}
        self._legalize = legalize
        self._numbers: Iterator[int] = parent._numbers if parent else itertools.count()
        self.nodes: list[onnx.NodeProto] = []
        self._constants: dict[Hashable, Value] = {}

    def __getattr__(self, op_type: str) -> Callable[..., Value]:
        """The op of this name at its newest meaning, giving its first output."""
        if not op_type[0].isupper():
            raise AttributeError(op_type)
        return lambda *inputs, **attributes: self.op(op_type, *inputs, **attributes)[0]

    def op(
        self,
        op_type: str,
        *inputs: Any,
        outputs: int = 1,
        input_class: InputClass = UNKNOWN,
        strict: bool = False,
        **given: Any,
    ) -> list[Value]:
        schema = schemas.find(op_type)
        assert schema is not None, op_type
        python = {
            i: x for i, x in enumerate(inputs) if not isinstance(x, Value | np.ndarray | None)
        }
        dtypes = [None if x is None or i in python else x.dtype for i, x in enumerate(inputs)]
        arrays = literals.arrays_for(schema, python, dtypes) if python else {}
        values: list[Any] = [arrays.get(position, x) for position, x in enumerate(inputs)]
        values = [self.constant(x) if isinstance(x, np.ndarray) else x for x in values]
        normalized = {
            name: attributes.normalized(name, value, schema.attributes[name].kind)
            for name, value in given.items()
            if value is not None
        }
        count = max(outputs, schema.min_outputs)
        node = Node(op_type, "", schema, values, normalized, count, self.opset, input_class, strict)
        return self.emit(node)

    def emit(self, node: Node) -> list[Value]:
        return self._legalize(self, node)

    def append(self, node: Node) -> list[Value]:
        """Add `node` with no rewrite."""
        if not self.target.is_cpu:
            node = self._with_roles_apart(node)
        if self.root.aligns_ranks and node.op_type in _BROADCASTING:
            node = self._with_ranks_aligned(node)
        names = [self.new_name() for _ in range(node.outputs)]
        proto = node.to_proto([value.name if value else "" for value in node.inputs], names)
        types = inference.output_types(node, proto, self.opset)
        if node.domain:
            version = node.schema.version if node.schema else node.opset or 1
            self.opsets[node.domain] = max(version, self.opsets.get(node.domain, 0))
        self.nodes.append(proto)
        on_host = node.op_type in ("Shape", "Size") or self.is_host_work(node)
        values = [Value(self, *each, on_host=on_host) for each in zip(names, types, strict=True)]
        if node.op_type == "Mul":
            values[0].factors = node.present
        values[0].is_cast = node.op_type == "Cast"
        return values

    def _with_ranks_aligned(self, node: Node) -> Node:
        rank = max(x.type.rank or 0 for x in node.present)
        lifted = (
            self.Unsqueeze(x, list(range(rank - x.rank))) if x.type.rank in range(rank) else x
            for x in node.present
        )
        return node.on(*lifted)

    def _with_roles_apart(self, node: Node) -> Node:
        """ORT puts a name in one memory for a whole node, so CUDA dies of Squeeze(a, a)."""
        if (schema := node.schema) is None:
            return node
        inputs = list(node.inputs)
        data = {x.name for at, x in enumerate(inputs) if x and not schema.input(at).shape_like}
        for at, x in enumerate(inputs):
            if x and x.name in data and schema.input(at).shape_like:
                known = x.constant
                inputs[at] = self._copy(x) if known is None else self._new_constant(known)
        return node.on(*inputs)

    def _copy(self, x: Value) -> Value:
        identity = Node("Identity", "", schemas.find("Identity", "", self.opset), [x])
        return self.append(identity)[0].known_as(x.type)

    def splice(self, nodes: Iterable[onnx.NodeProto]) -> None:
        """Add nodes whose names and opset have been seen to."""
        self.nodes.extend(nodes)

    def computed(self) -> Iterator[tuple[str, Value]]:
        """Each output of the nodes so far, with its node's op."""
        return ((node.op_type, self.values[name]) for node in self.nodes for name in node.output)

    def is_host_work(self, node: Node) -> bool:
        return (
            bool(node.inputs)
            and node.op_type not in _GENERATORS
            and all(value.on_host for value in node.present)
        )

    def provider_of(self, node: Node) -> Providers:
        return Providers.CPU if self.is_host_work(node) else self.target.provider

    def new_name(self) -> str:
        return f"/{next(self._numbers)}"  # No parameter of a function can have such a name.

    def input(self, declared: Type | onnx.TypeProto, name: str | None = None) -> Value:
        proto = declared.to_proto() if isinstance(declared, Type) else declared
        self.inputs.append(Value(self, name or self.new_name(), proto))
        is_complex = isinstance(declared, Type) and declared.dtype in dt.COMPLEX
        return from_pairs(self.inputs[-1]) if is_complex else self.inputs[-1]

    def constant(self, value: Any, dtype: DType | None = None) -> Value:
        array = dt.host_array(value, dtype)
        if array.dtype in dt.COMPLEX:
            return ComplexValue(self.constant(array.real), self.constant(array.imag))
        if array.size > _SHARED_CONSTANT_SIZE:
            return self._new_constant(array)
        key = array.dtype, array.shape, array.tobytes()
        return self._constants.get(key) or self._new_constant(array, key)

    def _new_constant(self, array: Array, key: Hashable = None) -> Value:
        proto = onnx.helper.make_tensor_type_proto(dt.TO_ONNX[array.dtype], array.shape)
        value = Value(self, self.new_name(), proto, array, array.size <= _SHARED_CONSTANT_SIZE)
        self._constants[key or value.name] = value
        return value

    def full_like(self, like: Value, fill: float, dtype: DType | None = None) -> Value:
        return self.Expand(self.constant(fill, dtype or like.dtype), self.Shape(like))

    def size_of(self, x: Value, axis: int) -> Value:
        """The length of one axis, as an int64 vector of one element."""
        return self.Shape(x, start=axis, end=None if axis == -1 else axis + 1)

    def index_range(self, start: Value | int, stop: Value) -> Value:
        """Consecutive int64 indices, which the host can work out for a device that has no int64."""
        first = start if isinstance(start, Value) else self.constant(start, dt.int64)
        node = Node(
            "Range", "", schemas.find("Range", "", self.opset), [first, stop, self.constant(1)]
        )
        (steps,) = self.append(node)
        steps.on_host = first.on_host and stop.on_host
        return steps

    def positions(self, x: Value, axis: int) -> Value:
        """0, 1, 2 and so on along `axis`, ready to broadcast against `x`."""
        steps = self.index_range(0, self.Squeeze(self.size_of(x, axis)))
        trailing = -axis - 1 if axis < 0 else x.rank - axis - 1
        return self.Unsqueeze(steps, list(range(1, trailing + 1))) if trailing else steps

    def branch(
        self, condition: Value, then: Callable[[Graph], Value], otherwise: Callable[[Graph], Value]
    ) -> Value:
        """Compute only one of two values."""
        return self.branches(condition, lambda g: [then(g)], lambda g: [otherwise(g)])[0]

    def branches(
        self,
        condition: Value,
        then: Callable[[Graph], Sequence[Value]],
        otherwise: Callable[[Graph], Sequence[Value]],
    ) -> list[Value]:
        bodies, results = {}, []
        for name, build in (("then_branch", then), ("else_branch", otherwise)):
            with self.subgraph() as body:
                results.append(build(body))
                bodies[name] = body.finish(results[-1])
        chosen = self.control_flow("If", [condition], bodies, len(results[0]))
        return [y.known_as(like.type) for y, like in zip(chosen, results[0], strict=True)]

    def repeat(
        self, step: Callable[..., Sequence[Value]], *state: Value, starts: Value | None = None
    ) -> list[Value]:
        """Run `step(graph, *state)`, which gives whether to go on and the next state.

        It runs at least once, unless `starts` is false.
        """
        with self.subgraph() as body:
            body.input(Type(dt.int64, 0))
            body.input(Type(dt.bool_, 0))
            carried = [body.input(value.type) for value in state]
            for inner, outer in zip(carried, state, strict=True):
                inner.on_host = outer.on_host
            bodies = {"body": body.finish(step(body, *carried))}
        inputs = [None, starts or self.constant(True), *state]
        results = self.control_flow("Loop", inputs, bodies, len(state))
        return [new.known_as(old.type) for new, old in zip(results, state, strict=True)]

    def control_flow(
        self, op_type: str, inputs: Sequence[Value | None], bodies: dict[str, Any], outputs: int
    ) -> list[Value]:
        """An If or a Loop whose bodies are finished subgraphs of this graph."""
        schema = schemas.find(op_type, "", self.opset)
        real = [x and as_real(x) for x in inputs]
        return self.append(Node(op_type, "", schema, real, bodies, outputs))

    def name_last_node(self, name: str) -> None:
        """ORT quotes the name of a node that fails."""
        self.nodes[-1].name = name

    @contextmanager
    def subgraph(self) -> Iterator[Graph]:
        outer, inner = self.root.current, Graph(self.target, self.opset, self._legalize, self)
        inner.rewriting = [*self.rewriting]
        self.root.current = inner
        try:
            yield inner
        finally:
            self.root.current = outer

    def finish(self, outputs: Sequence[Value], names: Sequence[str] = ()) -> onnx.GraphProto:
        """The graph that computes `outputs`, without the nodes that they do not need."""
        real = [*map(as_real, outputs)]
        unclaimed = {name for node in self.nodes for name in node.output}
        distinct = []
        for value in real:
            # An input, a constant or a repeated value needs a node of its own to be an output.
            if value.name not in unclaimed:
                value = self._copy(value)  # noqa: PLW2901
            unclaimed.discard(value.name)
            distinct.append(value)
        needed = {value.name for value in distinct}
        nodes = []
        for node in reversed(self.nodes):
            if not needed.isdisjoint(node.output):
                nodes.append(node)
                needed.update(names_used(node))
        graph = onnx.GraphProto(
            name=self.new_name(),
            node=reversed(nodes),
            input=[onnx.helper.make_value_info(x.name, x.proto) for x in self.inputs],
            output=[_declaration(value) for value in distinct],
            value_info=[
                onnx.helper.make_value_info(name, known.to_proto())
                for name, known in self.root.stated_types.items()
                if name in unclaimed and name in needed
            ],
            initializer=[
                onnx.numpy_helper.from_array(value.constant, value.name)
                for value in self._constants.values()
                if value.name in needed and value.constant is not None
            ],
        )
        for declared, value in zip(graph.output, outputs, strict=True):
            if isinstance(value, ComplexValue):
                declared.doc_string = PAIRS
        if names:
            rename(graph, {old.name: new for old, new in zip(distinct, names, strict=True)})
        return graph


def subgraphs(node: onnx.NodeProto) -> Iterator[onnx.GraphProto]:
    for attribute in node.attribute:
        if attribute.HasField("g"):
            yield attribute.g
        yield from attribute.graphs


def has_loop(graph: onnx.GraphProto | onnx.FunctionProto) -> bool:
    return any(
        node.op_type != "If" or any(map(has_loop, subgraphs(node)))
        for node in graph.node
        if node.op_type in schemas.CONTROL_FLOW
    )


def names_used(node: onnx.NodeProto) -> Iterator[str]:
    """A node's inputs, and the names that its subgraphs take from outside."""
    yield from filter(None, node.input)
    for body in subgraphs(node):
        own = {each.name for each in (*body.input, *body.initializer)}
        own.update(name for inner in body.node for name in inner.output)
        used = [name for inner in body.node for name in names_used(inner)]
        yield from (name for name in (*used, *(y.name for y in body.output)) if name not in own)


def rename(graph: onnx.GraphProto, names: dict[str, str]) -> None:
    for declared in (*graph.input, *graph.output, *graph.initializer, *graph.value_info):
        declared.name = names.get(declared.name, declared.name)
    for node in graph.node:
        node.input[:] = [names.get(name, name) for name in node.input]
        node.output[:] = [names.get(name, name) for name in node.output]
        for body in subgraphs(node):
            rename(body, names)


def _declaration(value: Value) -> onnx.ValueInfoProto:
    if value.type.dtype is None or value.type.container == "sequence":
        return onnx.ValueInfoProto(name=value.name)  # ORT infers it.
    return onnx.helper.make_value_info(value.name, value.type.to_proto())
