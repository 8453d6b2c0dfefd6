"""A run of recorded steps as one function for the funnel."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from typing import Any

import numpy as np

from eagerops._compiler import noise
from eagerops._compiler.call import Call
from eagerops._compiler.function import Feeds, Function
from eagerops._compiler.graph import Graph
from eagerops._compiler.types import Type
from eagerops._compiler.value import Value
from eagerops._core.tensor import Tensor
from eagerops._runtime.memory import on_host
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
        self._random = [step for step in steps if _takes_noise(step)]
        self.draws_noise = bool(self._random)

    def build(self, graph: Graph, inputs: Sequence[Any], variant: Hashable) -> list[Value]:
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
            inputs = [x._data if isinstance(x, Tensor) else self._blank(x) for x in step.inputs]
            feeds[noise.input_name(number)] = noise.draw(step.action.node, inputs)

    def _blank(self, slot: int) -> Any:
        dtype, rank = self._tape.types[slot][:2]
        shape = [self._tape.pins[slot, axis] for axis in range(rank or 0)]
        return np.broadcast_to(np.ones((), dtype), shape)


def emit(graph: Graph, tape: Tape, step: Step, values: dict[int, Value]) -> None:
    """Write one step into `graph`, and add its results to `values`."""
    graph.rounds_each_node = True
    results = step.action.build(graph, operands(graph, step, values), None)
    for slot, value in zip(step.outputs, results, strict=True):
        values[slot] = value.known_as(tape.types[slot])


def operands(graph: Graph, step: Step, values: dict[int, Value]) -> list[Value | None]:
    return [
        values[x] if isinstance(x, int) else x._kind.type and graph.constant(on_host(x._data))
        for x in step.inputs
    ]


def _takes_noise(step: Step) -> bool:
    return isinstance(step.action, Call) and noise.is_needed(step.action.node, len(step.inputs))
