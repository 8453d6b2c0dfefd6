"""Keeps threads out of ORT while the process exits or forks.

A daemon thread that returns from ORT into a finalizing interpreter aborts the process, and a
fork in the middle of a run copies ORT's locks while they are held.
"""

from __future__ import annotations

import atexit
import ctypes
import os
import threading
import time
import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import onnxruntime as ort

_FATAL_ONLY = 4


class _Gate:
    __slots__ = ("closed_by", "inside")

    def __init__(self) -> None:
        self.inside: set[int] = set()
        self.closed_by: int | None = None

    def wait(self, thread: int) -> None:
        """Step outside until the gate opens. After exit has begun, it never does."""
        while self.closed_by not in (None, thread):
            self.inside.discard(thread)
            time.sleep(0.001)
            self.inside.add(thread)

    def close(self) -> None:
        self.closed_by = thread = threading.get_ident()
        while self.inside - {thread}:
            time.sleep(0.0005)

    def open(self) -> None:
        self.closed_by = None


gate = _Gate()
# Under these a run prints nothing, and stops early at exit.
RUN_OPTIONS = ort.RunOptions()
RUN_OPTIONS.log_severity_level = _FATAL_ONLY
_thread_owners: weakref.WeakSet[Any] = weakref.WeakSet()


@contextmanager
def entered() -> Iterator[None]:
    """Hold the gate around a call into ORT. Take locks inside this, never around it."""
    thread = threading.get_ident()
    if thread in gate.inside:
        yield
        return
    try:
        gate.inside.add(thread)
        gate.wait(thread)
        yield
    finally:
        gate.inside.discard(thread)


def owns_threads(session: ort.InferenceSession) -> None:
    _thread_owners.add(session)


def _before_exit() -> None:
    gate.closed_by = threading.get_ident()
    RUN_OPTIONS.terminate = True
    gate.close()
    # Exit handlers that run after this one may still use eagerops.
    RUN_OPTIONS.terminate = False


def _in_forked_child() -> None:
    # Destroying such a session would wait for threads that the child does not have.
    for session in _thread_owners:
        ctypes.pythonapi.Py_IncRef(ctypes.py_object(session))
    gate.inside.clear()
    gate.open()


atexit.register(_before_exit)
if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=gate.close, after_in_parent=gate.open, after_in_child=_in_forked_child
    )
