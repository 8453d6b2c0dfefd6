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
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import onnxruntime as ort

FATAL_ONLY = 4


class _Gate:
    """Counts the calls into ORT. Once it is closed, no other thread starts a new one."""

    __slots__ = ("callers", "closed_by")

    def __init__(self) -> None:
        # A thread is listed once for each of its nested calls.
        self.callers: list[int] = []
        self.closed_by: int | None = None

    def wait(self, thread: int) -> None:
        """Wait, unlisted, until the gate opens. After exit has begun, it never does.

        A nested call goes on, since the call around it may hold locks.
        """
        while self.closed_by not in (None, thread) and self.callers.count(thread) == 1:
            try:
                self.callers.remove(thread)
                time.sleep(0.001)
            finally:
                self.callers.append(thread)

    def close(self, stop_runs: bool = False) -> None:
        self.closed_by = thread = threading.get_ident()
        while set(self.callers) - {thread}:
            for options in [RUN_OPTIONS, *long_runs.values()] if stop_runs else ():
                options.terminate = True
            time.sleep(0.0005)

    def open(self) -> None:
        self.closed_by = None


def quiet_run_options() -> ort.RunOptions:
    options = ort.RunOptions()
    options.log_severity_level = FATAL_ONLY
    return options


gate = _Gate()
# Short runs share these. A long one has its own, listed by thread, so that it can be stopped alone.
RUN_OPTIONS = quiet_run_options()
long_runs: dict[int, ort.RunOptions] = {}
waits_for_devices: list[Callable[[], None]] = []
_threaded_sessions: weakref.WeakSet[Any] = weakref.WeakSet()


@contextmanager
def calling_ort() -> Iterator[None]:
    """Delay exit and fork until this block ends. Take locks inside it, never around it."""
    thread = threading.get_ident()
    try:
        gate.callers.append(thread)
        gate.wait(thread)
        yield
    except Exception:
        gate.wait(thread)  # A run that exit has stopped must not report a failure.
        raise
    finally:
        gate.callers.remove(thread)


def leak_after_fork(session: ort.InferenceSession) -> None:
    """Destroying a threaded session in a child would wait for threads that it does not have."""
    _threaded_sessions.add(session)


def stop_for_exit() -> None:
    gate.close(stop_runs=True)
    # Exit handlers that run after this one may still use eagerops.
    RUN_OPTIONS.terminate = False
    # C's exit handlers destroy a driver even while its threads are at work.
    for wait in waits_for_devices:
        wait()


def _in_forked_child() -> None:
    for session in _threaded_sessions:
        ctypes.pythonapi.Py_IncRef(ctypes.py_object(session))
    waits_for_devices.clear()  # The child has none of the drivers' threads.
    gate.callers[:] = [thread for thread in gate.callers if thread == threading.get_ident()]
    gate.open()


atexit.register(stop_for_exit)
if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=gate.close, after_in_parent=gate.open, after_in_child=_in_forked_child
    )
