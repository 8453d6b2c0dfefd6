"""The one test that the dispatcher makes for both profiling and tracing."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

from eagerops._compiler.function import Function
from eagerops._core.access import traced_of
from eagerops._core.storage import Recorder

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
        if traced := traced_of(x):
            return traced.recorder
    return recorder.get() if function and function.is_random else None
