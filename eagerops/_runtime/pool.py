"""A device's bounded cache of compiled models, and the sessions that run them."""

from __future__ import annotations

import os
import threading
import weakref
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Any, NamedTuple

from eagerops._runtime import cpus, lifecycle
from eagerops._runtime.session import Session

# From this many input elements on, waking other threads costs less than it saves.
LARGE = 1 << 16
# ORT gives every threaded session a pool of its own, so only a few may exist at once.
THREADED_SESSIONS = 8
# The elements that an op must handle before it takes another's threads: several times the
# cost of building a session, so that a loop of many large ops does not spend its time on that.
_ELEMENTS_BEFORE_TAKEOVER = 1 << 20


@dataclass
class Limits:
    cache_size: int = 1024
    threads: int = 0  # One for each physical core that the process may use.


limits = Limits()


class CacheInfo(NamedTuple):
    """The counts of a device's cache since the last `clear_cache`.

    Attributes:
        hits: The calls that found their model compiled.
        misses: The calls that compiled one.
        evictions: The models that were dropped to make room.
        size: The models that it holds.
        max_size: The most that it may hold.
    """

    hits: int
    misses: int
    evictions: int
    size: int
    max_size: int


class Entry:
    """A compiled model with its single-threaded session and, at times, a threaded one."""

    def __init__(self, session: Session, build_threaded: Callable[[int], Session] | None) -> None:
        self.session = session
        self.build_threaded = build_threaded
        self.threaded: Session | None = None
        self.elements_without_threads = 0
        self.last_used = 0


class Pool:
    """Lookups go straight to `entries` and take no lock; every change is made under one."""

    def __init__(self) -> None:
        self.entries: dict[Any, Any] = {}
        self.calls = self._misses = self._evictions = 0
        self._threaded: weakref.WeakSet[Entry] = weakref.WeakSet()
        self._lock = threading.RLock()
        if hasattr(os, "register_at_fork"):
            os.register_at_fork(after_in_child=self.drop_threads)

    def add(self, key: Hashable, build: Callable[[], Entry]) -> Any:
        """The entry for `key`, built unless another thread has just done so."""
        with lifecycle.calling_ort(), self._lock:
            entry = self.entries.get(key)
            if entry is None:
                entry = build()
                self._misses += 1
                entry.last_used = self.calls + 1
                self.entries[key] = entry
                self.trim()
            return entry

    def session_for_large(self, entry: Entry, elements: int) -> Session:
        if threaded := entry.threaded:
            return threaded
        if entry.build_threaded is None or limits.threads == 1:
            return entry.session
        with lifecycle.calling_ort(), self._lock:
            if entry.threaded is None:
                if len(self._threaded) == THREADED_SESSIONS:
                    entry.elements_without_threads += elements
                    if entry.elements_without_threads < _ELEMENTS_BEFORE_TAKEOVER:
                        return entry.session
                    self._drop_threaded_session(
                        min(self._threaded, key=lambda other: other.last_used)
                    )
                threads = limits.threads or cpus.default_threads()
                entry.threaded = entry.session if threads == 1 else entry.build_threaded(threads)
                self._threaded.add(entry)
            return entry.threaded

    def trim(self) -> None:
        with lifecycle.calling_ort(), self._lock:
            while len(self.entries) > limits.cache_size:
                key, oldest = min(self.entries.copy().items(), key=lambda item: item[1].last_used)
                self.entries.pop(key, None)
                self._drop_threaded_session(oldest)
                self._evictions += 1

    def discard(self, owner: Hashable) -> None:
        """Drop the entries whose keys start with `owner`.

        The garbage collector calls this, on any thread and at any point, so it takes no lock.
        """
        for key in [*self.entries]:
            if key[0] is owner:
                self.entries.pop(key, None)

    def drop_threads(self) -> None:
        with lifecycle.calling_ort(), self._lock:
            for entry in [*self._threaded]:
                self._drop_threaded_session(entry)

    def clear(self) -> None:
        with lifecycle.calling_ort(), self._lock:
            self.drop_threads()
            self.entries.clear()
            self.calls = self._misses = self._evictions = 0

    def info(self) -> CacheInfo:
        hits = max(self.calls - self._misses, 0)
        return CacheInfo(hits, self._misses, self._evictions, len(self.entries), limits.cache_size)

    def _drop_threaded_session(self, entry: Entry) -> None:
        if entry.threaded is not None:
            self._threaded.remove(entry)
            entry.threaded, entry.elements_without_threads = None, 0
