"""Runs that write some of their outputs over inputs, as attention can with its cache."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import onnxruntime as ort

from eagerops._runtime import binding, host
from eagerops._runtime.binding import RawDevice, RawSession, RawValue
from eagerops._runtime.memory import Buffer


class InPlaceBinding:
    """Binds that memory once for many runs, which must not overlap."""

    _bound: Any = None
    _names: tuple[Any, ...] = ()

    def __init__(self, overwritten: Mapping[tuple[str, str], Any]) -> None:
        """`overwritten` has an array or a buffer for each pair of an input and an output."""
        self._keep_alive = [*overwritten.values()]
        self._values = {
            names: data.value if type(data) is Buffer else host.to_value(data, self._keep_alive)
            for names, data in overwritten.items()
        }

    def run(
        self,
        session: RawSession,
        inputs: Mapping[str, RawValue],
        outputs: Sequence[str],
        places: Sequence[RawDevice],
        options: ort.RunOptions,
    ) -> list[RawValue]:
        """Like `Memory.run`, for the other inputs and outputs."""
        # An input of an earlier run must not stay bound, since its memory may be gone.
        if (names := ([*inputs], [*outputs])) != self._names:
            self._unbind()
            self._bound, self._names = self._new_binding(session), names
        bound = self._bound
        for name, value in inputs.items():
            bound.bind_ortvalue_input(name, value)
        for name, place in zip(outputs, places, strict=True):
            bound.bind_output(name, place)  # Anew, or the run would overwrite the last result.
        session.run_with_iobinding(bound, options)
        results, first = bound.get_outputs(), len(self._values)
        return [results[first + at] for at in range(len(outputs))]

    def _unbind(self) -> None:
        """Results keep ORT's binding alive, which must not keep the memory that it has bound."""
        if self._bound is not None:
            self._bound.clear_binding_inputs()
            self._bound.clear_binding_outputs()

    __del__ = _unbind

    def _new_binding(self, session: RawSession) -> Any:
        bound = binding.Binding(session)
        for (source, result), value in self._values.items():
            bound.bind_ortvalue_input(source, value)
            bound.bind_ortvalue_output(result, value)
        return bound
