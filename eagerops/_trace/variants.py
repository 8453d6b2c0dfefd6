"""A segment's graphs: one for any lengths, and a few for the lengths that keep coming."""

from __future__ import annotations

import itertools
import operator
import threading
from collections.abc import Iterator, Sequence
from typing import Any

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
from eagerops._runtime import lifecycle
from eagerops._runtime.device import CPU
from eagerops._runtime.memory import on_host
from eagerops._runtime.pool import Entry
from eagerops._trace.arithmetic import Arithmetic, Values
from eagerops._trace.graph import Node, Variable
from eagerops._trace.segment import Segment
from eagerops._trace.simplifier.model import Known, Simplified, simplify

# How many calls must miss before each further graph is made. There are no more than these, so a
# function stops compiling whatever its inputs are.
_MISSES_BEFORE_SPECIALIZING = (2, 16, 64, 256)
# Each graph has its own copy of the constants, so a segment with more than this has only one.
_MOST_BYTES = 1 << 24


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
    """The graphs of a segment on the CPU. They are one entry of its cache, and go together.

    A call's facts are its tensors' lengths, and the values of the numbers among its inputs.
    """

    def __init__(self, segment: Segment, misses: int) -> None:
        self._segment = segment
        self._written = segment.model_for(Target(CPU), segment.types, UNKNOWN)
        self._is_number = [x.device is None or x.is_packed for x in segment.inputs]
        self._readers = [_bytes_of if each else lengths_of for each in self._is_number]
        self._general: Variant | None = None
        # The one that relies on the most facts comes first.
        self._specialized: list[Variant] = []
        self._is_heavy = self._written.ByteSize() > _MOST_BYTES
        self._waits: Sequence[int] = () if self._is_heavy else _MISSES_BEFORE_SPECIALIZING
        # The latest calls that a further graph would serve better, and the facts that they all had,
        # with None for each of the others.
        self._misses = misses
        self._common: list[Any] | None = None
        self._lock = threading.RLock()
        self._added = 0
        self.threaded = None  # It has no session itself; each graph's plan has.

    @property
    def last_used(self) -> int:
        plans = (each and each.plan for each in (self._general, *self._specialized))
        return max([self._added, *(plan.last_used for plan in plans if plan)])

    @last_used.setter
    def last_used(self, call: int) -> None:
        self._added = call

    @staticmethod
    def of(segment: Segment, misses: int) -> Variants:
        """`misses` is how many calls to count already, should the entry have to be made."""
        pool, key = CPU._pool, (segment.key,)
        found: Variants = pool.entries.get(key) or pool.add(key, lambda: Variants(segment, misses))
        return found

    def suited_to(self, inputs: Sequence[Tensor]) -> Variant:
        facts: list[Any] = []
        for fact in map(operator.call, self._readers, inputs):
            facts += fact
        for variant in self._specialized:
            if [*itertools.compress(facts, variant.relies_on)] == variant.facts:
                if variant.is_exact:
                    return variant
                if facts != self._common:  # Only a run of calls that agree in all can do better.
                    self._misses, self._common = 1, facts
                    return variant
                return self._after_a_miss(inputs, facts) or variant
        return self._after_a_miss(inputs, facts) or self._general or self._compile_general()

    def _after_a_miss(self, inputs: Sequence[Tensor], facts: list[Any]) -> Variant | None:
        """A new graph, if it is time for one."""
        if not (waits := self._waits):
            return None
        common = self._common or facts
        if any(common):
            common = [old if old == new else None for old, new in zip(common, facts, strict=True)]
        self._misses, self._common = self._misses + 1, common
        if self._misses < waits[0]:
            return None
        with lifecycle.calling_ort(), self._lock:
            if self._waits is not waits:  # Another thread has been here.
                return None
            self._misses, self._common, self._waits = 0, None, waits[1:]
            return self._specialize(inputs, common) if any(common) or not common else None

    def _specialize(self, inputs: Sequence[Tensor], common: list[Any]) -> Variant | None:
        facts = iter(common)
        known: list[Known] = []
        for x, is_number in zip(inputs, self._is_number, strict=True):
            if is_number:
                known.append(x.shape if next(facts) is None else x.numpy().copy())
            else:
                known.append((*itertools.islice(facts, x.ndim),))
        if new := self._simplified_for(known):
            new.relies_on = [fact is not None for fact in common]
            new.facts = [fact for fact in common if fact is not None]
            new.is_exact = None not in common
            self._specialized = sorted([*self._specialized, new], key=lambda x: -len(x.facts))
        return new

    def _compile_general(self) -> Variant:
        segment = self._segment
        inputs, outputs = range(len(segment.inputs)), range(len(segment.outputs))
        with lifecycle.calling_ort(), self._lock:
            self._general = (
                self._general
                or self._simplified_for([(None,) * x.rank for x in segment.inputs])
                or Variant(segment, Simplified(self._written, [*inputs], [*outputs]))
            )
            if self._is_heavy:
                self._written = onnx.ModelProto()
        return self._general

    def _simplified_for(self, known: Sequence[Known]) -> Variant | None:
        """ORT refuses a node that constants show to be invalid, even in a branch not taken."""
        numbers = {at for at, y in enumerate(self._segment.outputs) if y.device is None}
        try:
            return Variant(self._segment, simplify(self._written, known, numbers))
        except (DeviceError, MemoryError):
            raise
        except (Error, OverflowError):  # A length may be beyond int64.
            return None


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
