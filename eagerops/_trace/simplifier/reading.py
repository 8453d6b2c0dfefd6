"""Reading an ONNX graph into a block. Branches and loops that constants decide are written out."""

from __future__ import annotations

import itertools
from collections import ChainMap
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, TypeAlias

import numpy as np
import onnx

from eagerops._compiler.rules import may_be_random
from eagerops._compiler.types import Type
from eagerops._trace.simplifier.block import Block
from eagerops._trace.simplifier.cuts import Cut
from eagerops._trace.simplifier.layout_rewrites import sliced
from eagerops._trace.simplifier.shapes import KNOWN_OPS
from eagerops._trace.simplifier.terms import PLAIN_DTYPES, Body, Dim, Step, Term, Unknown

Names: TypeAlias = ChainMap[str, Term]
PartialShape: TypeAlias = tuple[Dim | None, ...] | None

_MOST_TURNS = 64
# Of one model's loops together, so that nested ones cannot take long to compile.
_MOST_UNROLLED_NODES = 8192


class Reader:
    def __init__(self) -> None:
        self._nodes_left = _MOST_UNROLLED_NODES
        self.has_unrolled = False

    def graph(
        self, block: Block, graph: onnx.GraphProto, inputs: Sequence[Term], outer: Names
    ) -> list[Term]:
        own = {x.name: block.constant(onnx.numpy_helper.to_array(x)) for x in graph.initializer}
        own.update(zip((x.name for x in graph.input), inputs, strict=True))
        names = outer.new_child(own)
        for node in graph.node:
            given = tuple(own.get(name) or names[name] if name else None for name in node.input)
            own.update(zip(node.output, self._node(block, node, given, names), strict=True))
        return [names[y.name] for y in graph.output]

    def _node(
        self, block: Block, node: onnx.NodeProto, inputs: tuple[Any, ...], names: Names
    ) -> Sequence[Term]:
        op_type = "" if node.domain else node.op_type
        if op_type in KNOWN_OPS:
            attributes = {each.name: _hashable(each) for each in node.attribute}
            return block.add(op_type, inputs, attributes, len(node.output))
        graphs = {each.name: each.g for each in node.attribute if each.HasField("g")}
        step = Step(node.op_type, inputs, {}, source=node)
        match op_type:
            case "If":
                return self._branch(block, step, graphs, names)
            case "Loop":
                body = graphs["body"]
                return self._unrolled(block, body, inputs, names) or self._loop(
                    block, step, body, names
                )
            case "ConstantOfShape" if (fill := _fill(node)).dtype in PLAIN_DTYPES:
                return [block.op("Expand", block.constant(fill), *inputs)]
            case "Split" if parts := _split(block, node, step):
                return parts
        step.bodies = {
            name: self._body(block, graph, [Term(None, None) for _ in graph.input], names)
            for name, graph in graphs.items()
        }
        return _kept(block, step, [Term(None, None, step) for _ in node.output])

    def _body(
        self, block: Block, graph: onnx.GraphProto, parameters: list[Term], names: Names
    ) -> Body:
        inner = block.inner()
        results = self.graph(inner, graph, parameters, names)
        return Body(graph, parameters, inner.steps, results)

    def _branch(
        self, block: Block, step: Step, graphs: dict[str, onnx.GraphProto], names: Names
    ) -> Sequence[Term]:
        if (known := step.first.numbers) and len(known) == 1:
            return self.graph(
                block, graphs["then_branch" if known[0] else "else_branch"], [], names
            )
        step.bodies = {name: self._body(block, graph, [], names) for name, graph in graphs.items()}
        one, other = step.bodies.values()
        step.may_fail = any(each.may_fail for each in (*one.steps, *other.steps))
        pairs = [*zip(one.results, other.results, strict=True)]
        outputs = _kept(
            block, step, [Term(x.dtype, _common(x.shape, y.shape), step) for x, y in pairs]
        )
        return [x if x is y else output for (x, y), output in zip(pairs, outputs, strict=True)]

    def _unrolled(
        self, block: Block, body: onnx.GraphProto, inputs: tuple[Any, ...], names: Names
    ) -> list[Term] | None:
        """The outputs, if constants tell that there are only a few turns."""
        most, goes_on, *state = inputs
        # Copies of a seeded random op would each give the numbers of its first turn.
        if goes_on is None or not _counts_in_scalars(body) or may_be_random(body):
            return None
        if most and not (most.shape == () and most.numbers and most.numbers[0] <= _MOST_TURNS):
            return None
        trial = block.inner()
        stacks: list[list[Term]] = [[] for _ in body.output[len(state) + 1 :]]
        for turn in range(_MOST_TURNS + 1):
            if (most and turn >= most.numbers[0]) or goes_on.numbers == [False]:
                if not all(map(_can_stack, stacks)):
                    break
                block.take_in(trial)
                self.has_unrolled = True
                return [*state, *(_stacked(block, rows) for rows in stacks)]
            self._nodes_left -= len(body.node)
            if goes_on.numbers != [True] or self._nodes_left < 0:
                break
            counters = trial.integers(turn), trial.constant(np.array(True))
            goes_on, *results = self.graph(trial, body, [*counters, *state], names)
            state = results[: len(state)]
            for rows, row in zip(stacks, results[len(state) :], strict=True):
                rows.append(row)
        return None

    def _loop(self, block: Block, step: Step, graph: onnx.GraphProto, names: Names) -> list[Term]:
        """The state's lengths are taken to stay as they start, until the body shows otherwise."""
        start = step.inputs[2:]
        shapes: list[PartialShape] = [x.shape for x in start]
        counter_shape = () if _counts_in_scalars(graph) else None
        while True:
            counters = [Term(Type.from_proto(x.type).dtype, counter_shape) for x in graph.input[:2]]
            state = [Term(x.dtype, shape) for x, shape in zip(start, shapes, strict=True)]
            body = self._body(block, graph, [*counters, *state], names)
            after = [
                _common(shape, y.shape) for shape, y in zip(shapes, body.results[1:], strict=False)
            ]
            if after == shapes:
                break
            shapes = after
        step.bodies = {"body": body}
        last = [Term(x.dtype, shape, step) for x, shape in zip(start, shapes, strict=True)]
        # With no turns, ORT makes up the other lengths of a stack.
        stacks = [Term(y.dtype, None, step) for y in body.results[len(start) + 1 :]]
        return _kept(block, step, [*last, *stacks])


def _kept(block: Block, step: Step, outputs: list[Term]) -> list[Term]:
    step.outputs = tuple(outputs)
    block.steps.append(step)
    return outputs


def _can_stack(rows: list[Term]) -> bool:
    forms = {(row.dtype, row.shape) for row in rows}
    return len(forms) == 1 and rows[0].dtype in PLAIN_DTYPES and rows[0].shape is not None


def _stacked(block: Block, rows: list[Term]) -> Term:
    front = block.integers([0])
    return block.op("Concat", *(block.op("Unsqueeze", row, front) for row in rows), axis=0)


def _common(one: PartialShape, other: PartialShape) -> PartialShape:
    if one is None or other is None or len(one) != len(other):
        return None
    # The tensor that a length was found in may be inside a body, where nothing else can see it.
    common = (x if x == y else None for x, y in zip(one, other, strict=True))
    return tuple(replace(x, origin=None) if isinstance(x, Unknown) else x for x in common)


def _counts_in_scalars(body: onnx.GraphProto) -> bool:
    return all(Type.from_proto(x.type).rank == 0 for x in body.input[:2])


def _hashable(attribute: onnx.AttributeProto) -> Any:
    value = onnx.helper.get_attribute_value(attribute)
    return tuple(value) if isinstance(value, list) else value


def _fill(node: onnx.NodeProto) -> np.ndarray:
    if not node.attribute:
        return np.zeros((), np.float32)
    return onnx.numpy_helper.to_array(node.attribute[0].t).reshape(())


def _split(block: Block, node: onnx.NodeProto, step: Step) -> list[Term] | None:
    """As slices, which `writing` joins again."""
    x, sizes = step.first, step.optional(1)
    if x.shape is None or x.dtype not in PLAIN_DTYPES or sizes is None or not sizes.numbers:
        return None
    axis = next((each.i for each in node.attribute if each.name == "axis"), 0)
    edges = [0, *itertools.accumulate(sizes.numbers)]
    if edges[-1] != x.shape[axis] or min(sizes.numbers) < 0 or len(edges) != len(node.output) + 1:
        return None
    return [sliced(block, x, {axis: Cut(*ends)}) for ends in itertools.pairwise(edges)]
