"""A segment's graphs: one for any lengths, and a few for the lengths that keep coming."""

from __future__ import annotations

import itertools
import threading
from collections.abc import Sequence
from typing import Any

import onnx

from eagerops._compiler.function import Function
from eagerops._compiler.input_class import UNKNOWN, InputClass
from eagerops._compiler.target import Target
from eagerops._compiler.types import Type
from eagerops._core.access import lengths_of
from eagerops._core.dispatch import dispatch
from eagerops._core.plan import Plan, make_plan
from eagerops._core.tensor import Tensor
from eagerops._dtypes import Array
from eagerops._errors import DeviceError, Error
from eagerops._runtime.device import CPU
from eagerops._runtime.pool import Entry
from eagerops._trace.graph import Node, Variable
from eagerops._trace.segment import Segment
from eagerops._trace.simplifier.model import Known, Simplified, simplify

# How many calls must find no graph for their lengths before each further one is made. There are
# no more than these, so a function stops compiling whatever its inputs are.
_CALLS_BEFORE_SPECIALIZING = (2, 16, 64, 256)


class Variant:
    """One graph of a segment."""

    def __init__(self, segment: Segment, simplified: Simplified | None = None) -> None:
        """With nothing `simplified`, it is the segment as the dispatcher compiles it."""
        self.function: Function = segment
        self.plan: Plan | None = None
        self.segment = segment
        self.inputs = simplified.inputs if simplified else [*range(len(segment.inputs))]
        sources = simplified.outputs if simplified else range(len(segment.outputs))
        outputs = [*zip(segment.outputs, sources, strict=True)]
        self.tensors = {y: at for y, at in outputs if isinstance(at, int) and y.device}
        self.numbers = {y: at for y, at in outputs if isinstance(at, int) and not y.device}
        self.constants = {y: _number(x) for y, x in outputs if not isinstance(x, int)}
        self.tests = [*self._open_tests()]
        # For a specialized graph: which of the inputs' facts it relies on, and what those are.
        self.relies_on: Sequence[bool] = ()
        self.facts: list[Any] = []
        self.is_exact = False
        if simplified:
            self.function = _Compiled(segment.name, simplified.model)
            types = [segment.types[at] for at in self.inputs]
            self.plan = make_plan(self.function, types, UNKNOWN, CPU)

    def _open_tests(self) -> list[Node]:
        """Without those that constants pass."""
        tests = []
        for node in self.segment.tests:
            known = [self.constants.get(x, x) if type(x) is Variable else x for x in node.inputs]
            if Variable in map(type, known) or not node.holds_for(known):
                tests.append(node)
        return tests

    def run(self, inputs: Sequence[Tensor], values: dict[Variable, Any]) -> None:
        """Add the outputs to `values`."""
        taken = [inputs[at] for at in self.inputs]
        results = dispatch(self.function, taken, self.plan, observed=self.plan is not None)
        if type(results) is not tuple:
            results = (results,)
        values.update(self.constants)
        for y, at in self.tensors.items():
            values[y] = results[at]
        for y, at in self.numbers.items():
            values[y] = _number(results[at])


class Variants(Entry):
    """The graphs of a segment on the CPU. They are one entry of its cache, and go together."""

    def __init__(self, segment: Segment, calls_so_far: int) -> None:
        self._segment = segment
        self._numbers = {at for at, y in enumerate(segment.outputs) if y.device is None}
        self._is_number = [x.device is None or x.is_packed for x in segment.inputs]
        written = segment.model_for(Target(CPU), segment.types, UNKNOWN)
        general = simplify(written, [(None,) * x.rank for x in segment.inputs], self._numbers)
        if not (variant := _if_accepted(segment, general)):
            inputs, outputs = range(len(segment.inputs)), range(len(segment.outputs))
            general = Simplified(written, [*inputs], [*outputs])
        self._general = variant or Variant(segment, general)
        assert self._general.plan
        super().__init__(self._general.plan.session, None)
        self._source = general
        self._specialized: list[Variant] = []
        self._waits = [*_CALLS_BEFORE_SPECIALIZING]
        # The calls that no specialized graph has served, and the facts that they all had.
        self._unserved = calls_so_far
        self._common: list[Any] | None = None
        self._lock = threading.Lock()

    @property
    def last_used(self) -> int:
        return max(each.plan.last_used for each in (self._general, *self._specialized) if each.plan)

    @last_used.setter
    def last_used(self, call: int) -> None:
        assert self._general.plan
        self._general.plan.last_used = call

    @staticmethod
    def of(segment: Segment, calls_so_far: int) -> Variants:
        pool, key = CPU._pool, (segment.key,)
        found: Variants = pool.entries.get(key) or pool.add(
            key, lambda: Variants(segment, calls_so_far)
        )
        return found

    def run(self, inputs: Sequence[Tensor], values: dict[Variable, Any]) -> Variant:
        """Add the outputs to `values`, and give the graph that computed them."""
        facts: list[Any] = []
        for x, is_number in zip(inputs, self._is_number, strict=True):
            facts += (x.numpy().tobytes(),) if is_number else lengths_of(x)
        for variant in self._specialized:
            if [*itertools.compress(facts, variant.relies_on)] == variant.facts:
                variant.run(inputs, values)
                return variant
        self._general.run(inputs, values)
        if self._waits and self._lock.acquire(blocking=False):
            try:
                self._count(inputs, facts)
            finally:
                self._lock.release()
        return self._general

    def _count(self, inputs: Sequence[Tensor], facts: list[Any]) -> None:
        pairs = zip(self._common or facts, facts, strict=True)
        self._common = common = [old if old == new else None for old, new in pairs]
        self._unserved += 1
        if not self._waits or self._unserved < self._waits[0]:
            return
        self._unserved, self._common, self._waits = 0, None, self._waits[1:]
        if (any(common) or not common) and (
            new := _if_accepted(self._segment, self._specialize(inputs, common))
        ):
            new.relies_on = [fact is not None for fact in common]
            new.facts = [fact for fact in common if fact is not None]
            new.is_exact = None not in common
            self._specialized = sorted([*self._specialized, new], key=lambda each: -len(each.facts))

    def _specialize(self, inputs: Sequence[Tensor], common: list[Any]) -> Simplified:
        facts, general = iter(common), self._source
        known: list[Known] = []
        for x, is_number in zip(inputs, self._is_number, strict=True):
            if is_number:
                known.append(x.shape if next(facts) is None else x.numpy().copy())
            else:
                known.append((*itertools.islice(facts, x.ndim),))
        numbers = {y for at in self._numbers if isinstance(y := general.outputs[at], int)}
        model, taken, outputs = simplify(
            general.model, [known[at] for at in general.inputs], numbers
        )
        return Simplified(
            model,
            [general.inputs[at] for at in taken],
            [outputs[at] if isinstance(at, int) else at for at in general.outputs],
        )


def _if_accepted(segment: Segment, simplified: Simplified) -> Variant | None:
    """ORT refuses a node that constants show to be invalid, even in a branch that is not taken."""
    try:
        return Variant(segment, simplified)
    except (DeviceError, MemoryError):
        raise
    except Error:
        return None


class _Compiled(Function):
    plans_memory = True
    device = CPU
    key = None

    def __init__(self, name: str, model: onnx.ModelProto) -> None:
        self.name, self._models = name, [model]

    def model_for(
        self, target: Target, types: Sequence[Type | None], input_class: InputClass
    ) -> onnx.ModelProto:
        return self._models.pop()  # It has one plan, which keeps its own copy.


def _number(x: Tensor | Array) -> Any:
    """A Python number, or a shape."""
    return tuple(x.tolist()) if x.ndim else x.tolist()
