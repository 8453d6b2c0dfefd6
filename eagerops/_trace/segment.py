"""A run of recorded steps as one function for the dispatcher."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from eagerops._compiler import random_inputs
from eagerops._compiler.function import Feeds, Function
from eagerops._compiler.graph import Graph
from eagerops._compiler.input_class import UNKNOWN, InputClass
from eagerops._compiler.op_function import OpFunction
from eagerops._compiler.types import Type
from eagerops._compiler.value import Value
from eagerops._core.access import (
    data_of,
)
from eagerops._core.operand import Operand
from eagerops._core.tensor import Tensor
from eagerops._trace.tape import Step, Tape


class Segment(Function):
    plans_memory = True

    def __init__(
        self, name: str, tape: Tape, steps: Sequence[Step], wanted: set[int], measured: set[int]
    ) -> None:
        """It gives the slots that are `wanted`, and then the shapes of those `measured`."""
        self.name, self.key, self.device = name, object(), steps[0].device
        self._tape, self._steps = tape, steps
        made = [slot for step in steps for slot in step.outputs]
        used = dict.fromkeys(x for step in steps for x in step.inputs if isinstance(x, int))
        self.inputs = sorted(used.keys() - made)
        self.outputs = [slot for slot in made if slot in wanted]
        self.measured = [slot for slot in made if slot in measured]
        self._random = [step for step in steps if _takes_random_input(step)]
        self.is_random = bool(self._random)

    def build(self, graph: Graph, inputs: Sequence[Any], input_class: InputClass) -> list[Value]:
        values = dict(zip(self.inputs, inputs, strict=True))
        for step in self._steps:
            emit(graph, self._tape, step, values)
        shapes = [graph.Shape(values[slot]) for slot in self.measured]
        return [*(values[slot] for slot in self.outputs), *shapes]

    def preparation(self, types: Sequence[Type | None]) -> Callable[[Feeds], None] | None:
        return self._draw if self._random else None

    def _draw(self, feeds: Feeds) -> None:
        for number, step in enumerate(self._random):
            # Of a traced input only the shape matters, and that is pinned.
            inputs = [self._example(x) for x in step.inputs]
            feeds[random_inputs.input_name(number)] = random_inputs.draw(step.action.node, inputs)

    def _example(self, slot: int | Operand) -> Any:
        if not isinstance(slot, int):
            return data_of(slot) if isinstance(slot, Tensor) else None
        dtype, rank = self._tape.types[slot][:2]
        shape = [self._tape.pins[slot, axis] for axis in range(rank or 0)]
        return np.broadcast_to(np.ones((), dtype), shape)


def emit(graph: Graph, tape: Tape, step: Step, values: dict[int, Value]) -> None:
    """Write one step into `graph`, and add its results to `values`."""
    graph.rounds_each_node = True
    results = step.action.build(graph, operands(graph, step, values), UNKNOWN)
    for slot, value in zip(step.outputs, results, strict=True):
        values[slot] = value.known_as(tape.types[slot])


def operands(graph: Graph, step: Step, values: dict[int, Value]) -> list[Value | None]:
    return [
        values[x]
        if isinstance(x, int)
        else graph.constant(x.numpy())
        if isinstance(x, Tensor)
        else None
        for x in step.inputs
    ]


def _takes_random_input(step: Step) -> bool:
    return isinstance(step.action, OpFunction) and random_inputs.is_needed(
        step.action.node, len(step.inputs)
    )
