"""Running a trace."""

from __future__ import annotations

import itertools
import operator
import weakref
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, TypeAlias

import numpy as np

from eagerops._array import stack
from eagerops._compiler.function import Function
from eagerops._core.access import alias, element_count
from eagerops._core.dispatch import dispatch
from eagerops._core.tensor import Tensor, wrap
from eagerops._errors import DeviceError, Error
from eagerops._model import ModelCall
from eagerops._runtime import events
from eagerops._runtime.device import CPU
from eagerops._runtime.interruption import raise_if_cancelled
from eagerops._trace.arithmetic import Arithmetic, StaleTraceError, Values
from eagerops._trace.graph import (
    Check,
    Cond,
    Guard,
    Loop,
    Node,
    TraceGraph,
    Transfer,
    Variable,
    made_by,
)
from eagerops._trace.numbers import ITEM, NumberOp
from eagerops._trace.segment import ByPython, Segment, stages_of
from eagerops._trace.shortcut import Shortcut
from eagerops._trace.variants import ALL, Steady, Variant, Variants, with_steady_numbers

# Of a node's input values, giving its output values.
Runner: TypeAlias = Callable[[list[Any]], Sequence[Any]]


class Program:
    def __init__(self, name: str, graph: TraceGraph) -> None:
        self._inputs, self._results = (*graph.parameters, *graph.captures), graph.results
        self._nodes, stages = graph.nodes, stages_of(name, graph)
        last_use = {
            x: at for at, stage in enumerate(stages) for node in stage.nodes for x in node.variables
        }
        expired: list[list[Variable]] = [[] for _ in stages]
        for after, stage in enumerate(stages):
            for y in stage.outputs:
                if y.device is not None and y not in graph.results:
                    expired[last_use.get(y, after)].append(y)
        leading = stages[0].nodes if stages and _is_arithmetic(stages[0]) else ()
        early = sum(node.is_test for node in leading)
        # Whether it may have worked on tensors by the time that it turns out to be stale.
        self.tests_computed_values = sum(node.is_test for node in graph.walk()) > early
        self._stages = [
            (_stage(name, stage), unused) for stage, unused in zip(stages, expired, strict=True)
        ]
        # Whether it is one stage, and before that only arithmetic on its inputs' lengths.
        self._may_have_shortcut = (
            len(stages) == 1 + bool(leading)
            and all(node.action is not ITEM for node in leading)
            and {*made_by(leading)}.isdisjoint(y for y in graph.results if y.device)
        )
        only = stages[0] if len(stages) == 1 else None
        # Where it is a graph from tensors to the results: that stage, and its inputs' positions.
        self._only: tuple[Any, list[int]] | None = None
        if isinstance(only, Segment) and not only.tests and only.outputs == graph.results:
            is_of_tensors = all(x.device is not None for x in (*only.inputs, *only.outputs))
            if is_of_tensors:
                self._only = self._stages[0][0], [*map(self._inputs.index, only.inputs)]

    def expect(self, traced: Sequence[tuple[int, ...]], shapes: Sequence[tuple[int, ...]]) -> None:
        """Before the first run: its graphs are specialized for the lengths that have stayed."""
        lengths = zip(self._inputs, traced, shapes, strict=False)
        same = {x: [*map(operator.eq, old, new)] for x, old, new in lengths}
        steady = ALL if [*traced] == [*shapes] else with_steady_numbers(same, self._nodes)
        for stage, _ in self._stages:
            if isinstance(stage, _Fused):
                stage.steady = steady

    def run(self, inputs: Sequence[Any]) -> list[Any]:
        """From the values of the parameters and the captures to those of the results."""
        values, _ = self._run_stages(inputs)
        return [values[y] for y in self._results]

    def call(
        self, inputs: Sequence[Tensor], wants_shortcut: bool
    ) -> tuple[Sequence[Any], Shortcut | None]:
        """The results, each with a handle of its own, and any quicker way for these shapes."""
        last = None
        values: Values = {}
        if self._only:
            stage, positions = self._only
            last, results = stage.as_one_graph([inputs[at] for at in positions])
        if not last:
            values, last = self._run_stages(inputs)
            results = with_own_handles([values[y] for y in self._results])
        if wants_shortcut and last and last.is_exact and self._may_have_shortcut:
            return results, Shortcut(last, self._inputs, self._results, values)
        return results, None

    def _run_stages(self, inputs: Sequence[Any]) -> tuple[Values, Variant | None]:
        """The values that are left, and the graph of the last stage."""
        values: Values = dict(zip(self._inputs, inputs, strict=True))
        last = None
        for stage, unused in self._stages:
            last = stage.run(values)
            for variable in unused:
                del values[variable]
        return values, last


def with_own_handles(results: Sequence[Any]) -> list[Any]:
    """One value may be returned twice, or be an argument."""
    return [alias(y) if type(y) is Tensor else y for y in results]


def _is_arithmetic(stage: Segment | ByPython) -> bool:
    return isinstance(stage, ByPython) and stage.nodes[0].is_arithmetic


def _stage(name: str, stage: Segment | ByPython) -> _Fused | Arithmetic | _Step:
    if isinstance(stage, Segment):
        return _Fused(stage)
    return Arithmetic(stage.nodes) if _is_arithmetic(stage) else _Step(name, *stage.nodes)


def run_node(name: str, node: Node, inputs: list[Any]) -> Sequence[Any]:
    if not node.subgraphs:
        return _runner(name, node)(inputs)
    given = {x: value for x, value in zip(node.inputs, inputs, strict=True) if type(x) is Variable}
    return Program(name, TraceGraph([*given], [node], [*node.outputs])).run([*given.values()])


class _Step:
    """One node, run by Python."""

    def __init__(self, name: str, node: Node) -> None:
        self._inputs, self._outputs, self._run = node.inputs, node.outputs, _runner(name, node)

    def run(self, values: Values) -> None:
        results = self._run([values[x] if type(x) is Variable else x for x in self._inputs])
        values.update(zip(self._outputs, results, strict=True))


class _Fused:
    """A segment, run as one graph where it can be."""

    def __init__(self, segment: Segment) -> None:
        self._segment = segment
        self._numbers_in = [(at, x) for at, x in enumerate(segment.inputs) if x.device is None]
        is_on_cpu = {segment.device, *(x.device for x in segment.inputs)} <= {None, CPU}
        self._as_written = None if is_on_cpu else Variant(segment)
        self._steps: list[_Step] = []
        self.steady: Steady = {}
        weakref.finalize(self, segment.device._pool.discard, segment.key).atexit = False

    def run(self, values: Values) -> Variant | None:
        """Gives the graph that it has run."""
        segment = self._segment
        inputs = [values[x] for x in segment.inputs]
        for at, variable in self._numbers_in:
            inputs[at] = wrap(np.array(inputs[at], variable.dtype), segment.device)
        variant, outputs = self.as_one_graph(inputs)
        if variant is None:
            # Node by node, a guard that no longer holds is noticed, and a real error names its op.
            self._steps = self._steps or [_Step(segment.name, node) for node in segment.nodes]
            for step in self._steps:
                step.run(values)
            return None
        variant.store(outputs, values)
        values.update(variant.constants)
        variant.run_tests(values)
        return variant

    def as_one_graph(self, inputs: Sequence[Tensor]) -> tuple[Variant | None, Sequence[Tensor]]:
        """The graph that has run, and its outputs. None if it fails, or if an input is empty."""
        if not all(map(element_count, inputs)):  # That is where single ops need their checks.
            return None, ()
        try:
            if self._as_written:
                return self._as_written, self._as_written.outputs(inputs)
            if not events.logs:
                return self._on_cpu(inputs)
            with events.span(self._segment.name, str(CPU)):
                return self._on_cpu(inputs)
        except (DeviceError, MemoryError):
            raise
        except Error:
            return None, ()

    def _on_cpu(self, inputs: Sequence[Tensor]) -> tuple[Variant, Sequence[Tensor]]:
        variant = Variants.suited_to(self._segment, inputs, self.steady)
        return variant, variant.outputs(inputs)


def _runner(name: str, node: Node) -> Runner:
    match action := node.action:
        case Function():
            return partial(_dispatched, action)
        case ModelCall():
            return action.run
        case NumberOp(evaluate):
            return lambda inputs: (evaluate(*inputs),)
        case Transfer(device):
            return lambda inputs: (inputs[0].to(device),)
        case Cond(if_true, if_false):
            return partial(_branch, Program(name, if_true), Program(name, if_false))
        case Loop(body):
            return partial(_repeat, Program(name, body), action.state_count)
    return partial(_test, node)


def _dispatched(function: Function, inputs: list[Any]) -> Sequence[Any]:
    results = dispatch(function, inputs)
    return results if type(results) is tuple else (results,)


def _branch(if_true: Program, if_false: Program, inputs: list[Any]) -> Sequence[Any]:
    return (if_true if inputs[0] else if_false).run(inputs[1:])


def _repeat(body: Program, state_count: int, inputs: list[Any]) -> Sequence[Any]:
    most, goes_on, *others = inputs
    state, captures, rows = others[:state_count], others[state_count:], []
    for turn in itertools.count() if most is None else range(most):
        if not goes_on:
            break
        raise_if_cancelled()
        goes_on, *results = body.run([turn, *state, *captures])
        state = results[:state_count]
        if row := results[state_count:]:
            rows.append(row)
    return [*state, *map(stack, zip(*rows, strict=True))]


def _test(node: Node, inputs: list[Any]) -> Sequence[Any]:
    if not node.holds_for(inputs):
        assert isinstance(node.action, Guard | Check)
        raise StaleTraceError(node.action)
    return ()
