"""Running a trace: as one graph, or as one for each stretch between its model calls."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Sequence
from typing import Any

from eagerops._compiler.function import MOST_INPUTS, compile_for
from eagerops._compiler.input_class import UNKNOWN
from eagerops._compiler.target import Target
from eagerops._core.access import (
    alias,
    element_count,
    lengths_of,
)
from eagerops._core.dispatch import dispatch
from eagerops._core.tensor import Tensor
from eagerops._errors import DeviceError, Error
from eagerops._model import ModelCall
from eagerops._trace.segment import Segment
from eagerops._trace.tape import Guard, Step
from eagerops._trace.trace import Trace


class Program:
    def __init__(self, name: str, trace: Trace) -> None:
        self._name, self._tape, self._outputs = name, trace.tape, trace.outputs
        self.structure, self.changed_arguments = trace.structure, trace.changed_arguments
        count = trace.argument_count
        pins = [(slot, axis, length) for (slot, axis), length in trace.tape.pins.items()]
        self._argument_pins = [pin for pin in pins if pin[0] < count]
        self._argument_guards = [each for each in trace.tape.guards if max(each.slots) < count]
        # These can be checked only once the values have been computed.
        self._later_guards = [
            *(_guard_for(*pin) for pin in pins if pin[0] >= count),
            *(each for each in trace.tape.guards if max(each.slots) >= count),
        ]
        self._stages: list[Segment | Step] = []
        for key, stretch in itertools.groupby(trace.tape.steps, _stretch):
            steps = list(stretch)
            self._stages += steps if key is None else self._segments(steps)
        only = self._stages[0] if len(self._stages) == 1 and not self._later_guards else None
        direct = isinstance(only, Segment) and (only.inputs, only.outputs) == (
            [*range(count)],
            self._outputs,
        )
        self._direct = only if direct and isinstance(only, Segment) else None

    def fits(self, arguments: Sequence[Tensor]) -> bool:
        if not (self._argument_pins or self._argument_guards):
            return True
        shapes = _shapes_of(arguments)
        pinned = all(shapes[i][axis] == length for i, axis, length in self._argument_pins)
        return pinned and all(guard.holds(shapes) for guard in self._argument_guards)

    def run(self, arguments: Sequence[Tensor]) -> Sequence[Tensor] | None:
        """The outputs, or None if the trace has turned out not to hold for their shapes."""
        for x in arguments:
            if not element_count(x):  # Empty inputs are where single ops need their checks.
                return self._run_stages(arguments, self._tape.steps)
        try:
            if self._direct is None:
                return self._run_stages(arguments, self._stages)
            results = dispatch(self._direct, arguments)
            return results if type(results) is tuple else (results,)
        except (DeviceError, MemoryError):
            raise
        except Error:
            # Step by step, a stale length is noticed, and a real error names its op.
            return self._run_stages(arguments, self._tape.steps)

    def _run_stages(
        self, arguments: Sequence[Tensor], stages: Sequence[Segment | Step]
    ) -> list[Tensor] | None:
        values, shapes = dict(enumerate(arguments)), _shapes_of(arguments)
        for stage in stages:
            inputs: list[Any] = [values[x] if isinstance(x, int) else x for x in stage.inputs]
            if isinstance(stage, Segment):
                results = _several(dispatch(stage, inputs))
                measured = results[len(stage.outputs) :]
                shapes.update(
                    zip(stage.measured, [tuple(x.tolist()) for x in measured], strict=True)
                )
            else:
                model = isinstance(stage.action, ModelCall)
                results = (
                    stage.action.run(inputs) if model else _several(dispatch(stage.action, inputs))
                )
                shapes.update(
                    {slot: x.shape for slot, x in zip(stage.outputs, results, strict=True)}
                )
            values.update(zip(stage.outputs, results, strict=False))
            for guard in self._later_guards:
                if guard.slots <= shapes.keys() and not guard.holds(shapes):
                    return None
        # A handle each, since one slot may be returned twice, or be an argument.
        return [alias(values[slot]) for slot in self._outputs]

    def _segments(self, steps: list[Step]) -> Iterator[Segment | Step]:
        """One graph, unless the device lacks an op or no one opset has them all."""
        own = {id(step) for step in steps}
        others = (step for step in self._tape.steps if id(step) not in own)
        wanted = {
            *self._outputs,
            *(x for step in others for x in step.inputs if isinstance(x, int)),
        }
        measured = {slot for guard in self._later_guards for slot in guard.slots}
        segment = Segment(self._name, self._tape, steps, wanted, measured)
        if _compiles(segment, [self._tape.types[slot] for slot in segment.inputs], steps[0]):
            yield segment
        elif len(steps) == 1:
            yield steps[0]
        else:
            yield from self._segments(steps[: len(steps) // 2])
            yield from self._segments(steps[len(steps) // 2 :])


def _guard_for(slot: int, axis: int, length: int) -> Guard:
    return Guard(lambda shape: shape[axis] == length, (slot,))


def _shapes_of(arguments: Sequence[Tensor]) -> dict[int, tuple[int, ...]]:
    return {slot: lengths_of(x) for slot, x in enumerate(arguments)}


def _compiles(segment: Segment, types: list[Any], first: Step) -> bool:
    try:
        model = compile_for(Target(first.device), segment, types, UNKNOWN)
    except Error:
        return False
    return len(model.graph.input) <= MOST_INPUTS


def _stretch(step: Step) -> object:
    # A model keeps its own session, with its weights and its optimizations.
    alone = isinstance(step.action, ModelCall) or step.action.breaks_fusion
    return None if alone else step.device


def _several(results: Any) -> tuple[Tensor, ...]:
    return results if isinstance(results, tuple) else (results,)
