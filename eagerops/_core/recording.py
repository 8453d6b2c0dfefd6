"""What the layers below a trace know of it, and the one test for both profiling and tracing."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, Protocol

from eagerops._dtypes import DType
from eagerops._runtime.device import Device


class Recorder(Protocol):
    """A trace that is being made."""

    is_open: bool

    def record(self, action: Any, operands: Sequence[Any]) -> Any:
        """Apply a function or a model call."""

    def check(self, test: Callable[..., Any], operands: Sequence[Any], kept: bool = True) -> bool:
        """`test` of shapes and sizes. If it is `kept`, later calls must have the same outcome."""

    def pack(self, value: Any, dtype: DType | None, device: Device) -> Any:
        """A tensor from a symbolic number, or from nested lists that hold some."""

    def note_assignment(self, target: Any) -> None:
        """Called before a tensor is given new storage."""

    def adopt(self, made: Any) -> None:
        """Called when a `Stateful` is made."""

    def carry(self, source: Any) -> None:
        """Called before a `Stateful` is read or changed."""


# Not empty while any thread profiles or traces.
observers: list[object] = []
# Not empty while any thread traces. Copies on the host ask this, so a profile changes none.
traces: list[object] = []
recorder: ContextVar[Recorder | None] = ContextVar("eagerops.recorder", default=None)


@contextmanager
def observing(new_recorder: Recorder | None = None) -> Iterator[None]:
    token = recorder.set(new_recorder or recorder.get())
    lists = [observers, traces] if new_recorder else [observers]
    for each in lists:
        each.append(token)
    try:
        yield
    finally:
        for each in lists:
            each.remove(token)
        recorder.reset(token)
