"""A call whose shapes have come before, and settle everything but one run of a graph."""

from __future__ import annotations

import weakref
from collections.abc import Sequence
from typing import Any, NamedTuple

from eagerops._core.access import alias
from eagerops._core.dispatch import dispatch
from eagerops._core.recording import observers
from eagerops._core.tensor import Tensor
from eagerops._errors import DeviceError, Error
from eagerops._trace.graph import Variable
from eagerops._trace.variants import Variant


class Shortcut(NamedTuple):
    """It computes no lengths and repeats no guards."""

    # Weak, since the cache may drop it.
    variant: weakref.ref[Variant]
    # Which of the inputs the graph takes, unless that is all of them.
    taken: list[int] | None
    # Where the results are among the outputs, the inputs and `numbers`; None for the outputs.
    positions: list[int] | None
    numbers: list[Any]

    @staticmethod
    def of(
        variant: Variant,
        parameters: Sequence[Variable],
        known: dict[Variable, Any],
        results: Sequence[Variable],
    ) -> Shortcut | None:
        """`known` has the parameters, and what Python computes before the graph."""
        given = [variant.segment.inputs[at] for at in variant.inputs]
        known = known | variant.constants
        numbers = [y for y in results if y.device is None and y in known]
        sources = [*variant.tensors, *parameters, *numbers]
        if not {*given} <= {*parameters} or not {*results} <= {*sources}:
            return None
        taken = [*map(parameters.index, given)]
        return Shortcut(
            weakref.ref(variant),
            None if given == [*parameters] else taken,
            None if [*results] == [*variant.tensors] else [*map(sources.index, results)],
            [known[y] for y in numbers],
        )

    def run(self, inputs: Sequence[Tensor]) -> Sequence[Any] | None:
        """The results, each with a handle of its own. None if the call must go the long way."""
        variant, taken, positions, numbers = self
        if observers or not (graph := variant()):
            return None
        operands = inputs if taken is None else [inputs[at] for at in taken]
        try:
            outputs = dispatch(graph.function, operands, graph.plan, True)
        except (DeviceError, MemoryError):
            raise
        except Error:
            return None
        if type(outputs) is not tuple:
            outputs = (outputs,)
        if positions is None:
            return outputs  # type: ignore[no-any-return]
        sources = *outputs, *inputs, *numbers
        return [alias(y) if type(y := sources[at]) is Tensor else y for at in positions]
