"""Counting calls, sessions and copies for the profiles that are open."""

from __future__ import annotations

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field


@dataclass
class Event:
    name: str
    device: str
    start: float = field(default_factory=time.perf_counter)
    seconds: float = 0.0
    sessions_built: int = 0
    bytes_to_device: int = 0
    bytes_to_host: int = 0
    thread: int = field(default_factory=threading.get_native_id)


class _Current(threading.local):
    event: Event | None = None


# The events of each open profile.
logs: list[list[Event]] = []
current = _Current()


@contextmanager
def span(name: str, device: str) -> Iterator[Event]:
    """An event for this block, unless it is part of another's."""
    if current.event is not None or not logs:
        yield current.event or Event(name, device)
        return
    current.event = event = Event(name, device)
    try:
        yield event
    finally:
        event.seconds = time.perf_counter() - event.start
        current.event = None
        for log in [*logs]:
            log.append(event)
