"""Cutting a trace into stretches that each run as one ONNX graph."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from typing import Any, NamedTuple

import onnx

from eagerops._compiler.function import MOST_INPUTS, Function
from eagerops._compiler.graph import Graph
from eagerops._compiler.input_class import UNKNOWN, InputClass
from eagerops._compiler.target import Target
from eagerops._compiler.types import Type
from eagerops._compiler.value import Value
from eagerops._errors import DeviceError, Error
from eagerops._runtime.device import CPU, Device
from eagerops._trace import numbers
from eagerops._trace.emission import Emitter
from eagerops._trace.graph import Node, TraceGraph, Variable, made_by


class Segment(Function):
    """Nodes as one function for the dispatcher. Tests among them are left to its caller."""

    plans_memory = True
    device: Device

    def __init__(
        self, name: str, nodes: Sequence[Node], wanted: Collection[Variable], device: Device
    ) -> None:
        self.name, self.key, self.device, self.nodes = name, object(), device, nodes
        self.tests = [node for node in nodes if node.is_test]
        self._computing = [node for node in nodes if not node.is_test]
        made = dict.fromkeys(made_by(nodes))
        tested = {x for node in self.tests for x in node.variables}
        used = dict.fromkeys(x for node in self._computing for x in node.variables)
        self.inputs = [x for x in used if x not in made]
        self.outputs = [y for y in made if y in wanted or y in tested]
        self.types = [x.type._replace(length=None) for x in self.inputs]
        # From `compiles`, until the first run takes it.
        self._model: onnx.ModelProto | None = None

    def build(self, graph: Graph, inputs: Sequence[Any], input_class: InputClass) -> list[Value]:
        values = dict(zip(self.inputs, inputs, strict=True))
        Emitter().nodes(graph, self._computing, values)
        return [values[y] for y in self.outputs]

    def is_shape_like(self, position: int) -> bool:
        return self.inputs[position].is_packed or self.inputs[position].device is None

    def model_for(
        self, target: Target, types: Sequence[Type | None], input_class: InputClass
    ) -> onnx.ModelProto:
        model, self._model = self._model, None
        if model and target.device is self.device:
            return model
        return super().model_for(target, types, input_class)

    def compiles(self) -> bool:
        try:
            self._model = self.model_for(Target(self.device), self.types, UNKNOWN)
        except (DeviceError, MemoryError):
            raise  # They may pass, and the answer is kept.
        except Error:
            return False
        return len(self.inputs) <= MOST_INPUTS


class ByPython(NamedTuple):
    """One node, or a run of arithmetic and tests."""

    nodes: list[Node]

    @property
    def outputs(self) -> list[Variable]:
        return made_by(self.nodes)


def stages_of(name: str, graph: TraceGraph) -> list[Segment | ByPython]:
    stages: list[Segment | ByPython] = []
    for each in _stages(name, graph.nodes, set(graph.results)):
        last = stages[-1] if stages else None
        if isinstance(each, Segment):
            stages.append(each)
        elif each.is_arithmetic and isinstance(last, ByPython) and last.nodes[0].is_arithmetic:
            last.nodes.append(each)
        else:
            stages.append(ByPython([each]))
    return stages


def _stages(name: str, nodes: Sequence[Node], wanted: set[Variable]) -> Iterator[Segment | Node]:
    groups = [*_groups(nodes)]
    last_use = {x: at for at, (group, _) in enumerate(groups) for n in group for x in n.variables}
    for at, (group, device) in enumerate(groups):
        if device is None:
            yield from group
            continue
        later = {y for y in made_by(group) if y in wanted or last_use.get(y, at) > at}
        segment = Segment(name, group, later, device)
        if segment.compiles():
            yield segment
        elif len(group) == 1:
            yield from group
        else:  # The device lacks an op, or no one opset has them all.
            first, second = group[: len(group) // 2], group[len(group) // 2 :]
            yield from _stages(name, first, later.union(*(node.variables for node in second)))
            yield from _stages(name, second, later)


def _groups(nodes: Sequence[Node]) -> Iterator[tuple[list[Node], Device | None]]:
    """Nodes for one device's graph, or for Python if the device is None."""
    group: list[Node] = []
    made: set[Variable] = set()
    device: Device | None = None
    for node in nodes:
        if node.is_arithmetic and made.isdisjoint(node.variables):
            yield [node], None  # Before the graph, which then need not run if a guard fails.
            continue
        own = _device_of_arithmetic(node, device) if node.is_arithmetic else _device_of(node)
        if group and own is not device:
            yield group, device
            group, made = [], set()
        if own is None:
            yield [node], None
        else:
            group.append(node)
            made.update(node.outputs)
            device = own
    if group:
        yield group, device


def _device_of_arithmetic(node: Node, current: Device | None) -> Device | None:
    reads_device = node.action is numbers.ITEM and current is not CPU
    elsewhere = any(x.device not in (None, current) for x in (*node.variables, *node.outputs))
    return None if not node.is_test and (reads_device or elsewhere) else current


def _device_of(node: Node) -> Device | None:
    """None for a node that cannot be part of a larger graph."""
    if isinstance(action := node.action, Function):
        # Random ops are fed their bits, whose shape must be known first.
        return None if action.breaks_fusion or action.is_random else node.outputs[0].device
    # A model keeps its own session. Python drives the control flow that has one inside, or a test.
    inner = [each for graph in node.subgraphs for each in graph.nodes]
    on_cpu = all(x.device in (None, CPU) for each in (node, *inner) for x in each.variables)
    fits = (isinstance(x.action, numbers.NumberOp) or _device_of(x) is CPU for x in inner)
    return CPU if node.subgraphs and on_cpu and all(fits) else None
