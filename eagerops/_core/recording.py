"""The one test that the funnel makes for both profiling and tracing."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, Protocol

from eagerops._compiler.function import Function


class Recorder(Protocol):
    def record(self, step: Any, inputs: Sequence[Any], run: Callable[..., Any]) -> Any:
        """Note that `step` was applied, and `run` it on the values that the inputs stand for."""

    def guard(self, test: Callable[..., bool], operands: Sequence[Any]) -> None:
        """Note that the operands' shapes passed `test`, as those of later calls must."""


# Not empty while any thread profiles or traces.
observers: list[object] = []
recorder: ContextVar[Recorder | None] = ContextVar("eagerops.recorder", default=None)


@contextmanager
def observing(new_recorder: Recorder | None = None) -> Iterator[None]:
    token = recorder.set(new_recorder or recorder.get())
    observers.append(token)
    try:
        yield
    finally:
        observers.remove(token)
        recorder.reset(token)


def recorder_for(function: Function | None, inputs: Sequence[Any]) -> Recorder | None:
    """Who records this call. One on constants alone just runs, unless it is random."""
    for x in inputs:
        if getattr(x, "_kind", None) and x._kind.traced:
            return x._data.tape  # type: ignore[no-any-return]
    return recorder.get() if function and function.draws_noise else None
