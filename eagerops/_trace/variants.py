"""A segment's graphs: one for any lengths, and one for those of the first two calls."""

from __future__ import annotations

import itertools
import operator
from collections.abc import Iterator, Mapping, Sequence
from types import MappingProxyType
from typing import Any, TypeAlias

import onnx

from eagerops._compiler.function import Function
from eagerops._compiler.input_class import UNKNOWN, InputClass
from eagerops._compiler.target import Target
from eagerops._compiler.types import Type
from eagerops._core.access import data_of, lengths_of
from eagerops._core.dispatch import dispatch
from eagerops._core.plan import Plan, make_plan
from eagerops._core.tensor import Tensor
from eagerops._errors import DeviceError, Error
from eagerops._runtime.device import CPU
from eagerops._runtime.memory import on_host
from eagerops._runtime.pool import Entry
from eagerops._trace.arithmetic import Arithmetic, Values
from eagerops._trace.graph import Node, Variable
from eagerops._trace.numbers import ITEM, LENGTH, SHAPE, NumberOp
from eagerops._trace.segment import Segment
from eagerops._trace.simplifier.model import Known, Simplified, simplify

# Each graph has its own copy of the constants, so a segment with more than this has only one.
_MOST_BYTES = 1 << 24

# Which of a tensor's lengths are expected to stay, or whether a number is. `ALL` is every one.
Steady: TypeAlias = Mapping[Variable, Sequence[bool]]
ALL: Steady = MappingProxyType({})


class Variant:
    """One graph of a segment."""

    def __init__(self, segment: Segment, simplified: Simplified | None = None) -> None:
        """With nothing `simplified`, it is the segment as the dispatcher compiles it."""
        self.function: Function = segment
        self.plan: Plan | None = None
        self.taken = simplified.inputs if simplified else [*range(len(segment.inputs))]
        self.inputs = [segment.inputs[at] for at in self.taken]
        sources = simplified.outputs if simplified else range(len(segment.outputs))
        outputs = [*zip(segment.outputs, sources, strict=True)]
        self.tensors = {y: at for y, at in outputs if isinstance(at, int) and y.device}
        self.numbers = {y: at for y, at in outputs if isinstance(at, int) and not y.device}
        self.constants: Values = {y: _number(x) for y, x in outputs if not isinstance(x, int)}
        self.tests = [*self._open_tests(segment.tests)]
        self.run_tests = Arithmetic(self.tests).run
        # Which of a call's facts it relies on, and what those must be.
        self.relies_on: Sequence[bool] = ()
        self.facts: list[Any] = []
        self.is_exact = False
        if simplified:
            self.function = _Compiled(segment.name, simplified)
            types = [segment.types[at] for at in self.taken]
            self.plan = make_plan(self.function, types, UNKNOWN, CPU)

    def _open_tests(self, tests: Sequence[Node]) -> Iterator[Node]:
        """Without those that constants pass, and those after one that constants fail."""
        for test in tests:
            known = [self.constants.get(x, x) if type(x) is Variable else x for x in test.inputs]
            if Variable in map(type, known):
                yield test
            elif not test.holds_for(known):
                yield test
                return

    def outputs(self, inputs: Sequence[Tensor]) -> tuple[Tensor, ...]:
        """The graph's own outputs, for the segment's inputs."""
        taken = inputs if len(inputs) == len(self.taken) else [inputs[at] for at in self.taken]
        results = dispatch(self.function, taken, self.plan, self.plan is not None)
        return results if type(results) is tuple else (results,)

    def store(self, results: Sequence[Tensor], values: Values) -> None:
        for y, at in self.tensors.items():
            values[y] = results[at]
        for y, at in self.numbers.items():
            values[y] = _number(on_host(data_of(results[at])))


class Variants(Entry):
    """The graphs of a segment on the CPU. They are made together, as one entry of its cache.

    A call's facts are its tensors' lengths, and the values of the numbers among its inputs.
    """

    def __init__(self, segment: Segment, inputs: Sequence[Tensor], steady: Steady) -> None:
        self._segment = segment
        self._readers = [_bytes_of if _is_number(x) else lengths_of for x in segment.inputs]
        self._added = 0
        self.threaded = None  # It has no session itself; each graph's plan has.
        written = segment.model_for(Target(CPU), segment.types, UNKNOWN)
        unknown = [(None,) * x.rank for x in segment.inputs]
        self._general = self._simplified_for(written, unknown) or Variant(
            segment, Simplified(written, [*range(len(inputs))], [*range(len(segment.outputs))])
        )
        self._specialized: Variant | None = None
        if written.ByteSize() <= _MOST_BYTES:
            self._specialize(written, inputs, steady)

    @property
    def last_used(self) -> int:
        plans = (each and each.plan for each in (self._general, self._specialized))
        return max([self._added, *(plan.last_used for plan in plans if plan)])

    @last_used.setter
    def last_used(self, call: int) -> None:
        self._added = call

    @staticmethod
    def suited_to(segment: Segment, inputs: Sequence[Tensor], steady: Steady) -> Variant:
        """The graph for this call. No later call compiles, whatever its lengths are."""
        pool, key = CPU._pool, (segment.key,)
        found: Variants = pool.entries.get(key) or pool.add(
            key, lambda: Variants(segment, inputs, steady)
        )
        special = found._specialized
        if (
            special
            and [*itertools.compress(found._facts(inputs), special.relies_on)] == special.facts
        ):
            return special
        return found._general

    def _facts(self, inputs: Sequence[Tensor]) -> list[Any]:
        facts: list[Any] = []
        for fact in map(operator.call, self._readers, inputs):
            facts += fact
        return facts

    def _specialize(
        self, written: onnx.ModelProto, inputs: Sequence[Tensor], steady: Steady
    ) -> None:
        known: list[Known] = []
        relies_on: list[bool] = []
        for variable, x in zip(self._segment.inputs, inputs, strict=True):
            count = 1 if _is_number(variable) else x.ndim
            flags = [True] * count if steady is ALL else steady.get(variable, [False] * count)
            if _is_number(variable):
                known.append(x.numpy().copy() if all(flags) else (None,) * x.ndim)
                relies_on.append(all(flags))
            else:
                known.append((*(n if flags[at] else None for at, n in enumerate(x.shape)),))
                relies_on += flags
        if not relies_on:
            self._general.is_exact = True
        elif any(relies_on) and (new := self._simplified_for(written, known)):
            new.relies_on, new.is_exact = relies_on, all(relies_on)
            new.facts = [*itertools.compress(self._facts(inputs), relies_on)]
            self._specialized = new

    def _simplified_for(self, written: onnx.ModelProto, known: Sequence[Known]) -> Variant | None:
        """ORT refuses a node that constants show to be invalid, even in a branch not taken."""
        numbers = {at for at, y in enumerate(self._segment.outputs) if y.device is None}
        try:
            return Variant(self._segment, simplify(written, known, numbers))
        except (DeviceError, MemoryError):
            raise
        except (Error, OverflowError):  # A length may be beyond int64.
            return None


def with_steady_numbers(lengths: Steady, nodes: Sequence[Node]) -> Steady:
    """`lengths`, and the shapes and numbers that follow from them alone."""
    steady = dict(lengths)
    for node in nodes:
        flags = [steady.get(x, [False]) for x in node.inputs if type(x) is Variable]
        if not isinstance(node.action, NumberOp) or node.action is ITEM:
            continue
        if node.action is SHAPE:
            flags = flags if node.inputs[0] in steady else [[False] * node.inputs[0].rank]
            steady[node.outputs[0]] = flags[0]
        elif node.action is LENGTH and type(node.inputs[1]) is int and node.inputs[0] in steady:
            steady[node.outputs[0]] = [flags[0][node.inputs[1]]]
        else:
            steady[node.outputs[0]] = [all(map(all, flags))]
    return steady


def _is_number(x: Variable) -> bool:
    return x.device is None or x.is_packed


class _Compiled(Function):
    plans_memory = True
    device = CPU
    key = None

    def __init__(self, name: str, simplified: Simplified) -> None:
        self.name, self.may_take_long = name, simplified.may_take_long
        self._models = [simplified.model]

    def model_for(
        self, target: Target, types: Sequence[Type | None], input_class: InputClass
    ) -> onnx.ModelProto:
        return self._models.pop()  # It has one plan, which keeps its own copy.


def _bytes_of(x: Tensor) -> tuple[bytes]:
    return (on_host(data_of(x)).tobytes(),)


def _number(array: Any) -> Any:
    """A Python number, or a shape."""
    return tuple(array.tolist()) if array.ndim else array.tolist()
