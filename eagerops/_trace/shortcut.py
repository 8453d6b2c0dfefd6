"""A call whose shapes have come before, in a trace that is one graph."""

from __future__ import annotations

import weakref
from collections.abc import Sequence
from typing import Any

from eagerops._core.access import alias
from eagerops._core.dispatch import dispatch
from eagerops._core.recording import observers
from eagerops._core.tensor import Tensor
from eagerops._errors import DeviceError, Error
from eagerops._trace.arithmetic import Arithmetic, Values
from eagerops._trace.graph import Variable
from eagerops._trace.variants import Variant


class Shortcut:
    """It computes no lengths, and repeats only the tests that depend on values."""

    def __init__(
        self,
        variant: Variant,
        parameters: Sequence[Variable],
        results: Sequence[Variable],
        values: Values,
    ) -> None:
        """`values` are those of a call that has run `variant`, and has passed its tests."""
        self._variant = weakref.ref(variant)  # The cache may drop it.
        self._parameters, self._results = parameters, results
        self._takes_all = variant.inputs == [*parameters]
        self._taken = [*map(parameters.index, variant.inputs)]
        tests = [x for x in variant.tests if not variant.numbers.keys().isdisjoint(x.variables)]
        self._run_tests = Arithmetic(tests).run
        self._gives_outputs = not variant.numbers and [*results] == [*variant.tensors]
        wanted = {*results, *(x for node in tests for x in node.variables)}
        self._numbers: Values = {x: values[x] for x in wanted if x.device is None}

    def run(self, inputs: Sequence[Tensor]) -> Sequence[Any] | None:
        """The results, each with a handle of its own. None if the call must go the long way."""
        if observers or not (variant := self._variant()):
            return None
        operands = inputs if self._takes_all else [inputs[at] for at in self._taken]
        try:
            outputs = dispatch(variant.function, operands, variant.plan, True)
        except (DeviceError, MemoryError):
            raise
        except Error:
            return None
        if type(outputs) is not tuple:
            outputs = (outputs,)
        if self._gives_outputs:
            return outputs  # type: ignore[no-any-return]
        values: Values = dict(zip(self._parameters, inputs, strict=True))
        values.update(self._numbers)
        variant.store(outputs, values)
        self._run_tests(values)
        return [alias(values[y]) if y.device else values[y] for y in self._results]
