"""Stopping a long run at its next node, for Ctrl-C or at another thread's request.

Python runs a signal's handler only once the main thread is back from ORT, but it writes the
signal's number to its wakeup descriptor at once. So that descriptor is ours for the length of a
run, and a thread that listens to it stops the run. The handlers are never replaced.
"""

from __future__ import annotations

import contextlib
import os
import selectors
import signal
import socket
import threading
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from queue import SimpleQueue
from typing import Any, Self, TypeAlias, TypeVar

import onnxruntime as ort

from eagerops._runtime.lifecycle import gate, long_runs, quiet_run_options
from eagerops._runtime.messages import ORT_ERRORS

Run: TypeAlias = Callable[[Sequence[str], Mapping[str, Any], ort.RunOptions], list[Any]]
Item = TypeVar("Item")


class Cancelled(BaseException):
    """Like KeyboardInterrupt it is no `Exception`, so that nothing answers it with a fallback."""


class Cancellation:
    """A block whose long runs and waits, now and later, any thread can `cancel`."""

    def __init__(self) -> None:
        self.requested = False
        self._thread: int | None = None

    def __enter__(self) -> Self:
        self._thread = threading.get_ident()
        _cancellations.append(self)
        return self

    def __exit__(self, *exception: object) -> None:
        _cancellations.remove(self)
        self._thread = None

    def cancel(self) -> None:
        """Make those runs raise `Cancelled`. It does not wait for them."""
        self.requested = True
        if (thread := self._thread) is not None:
            _stop_run_of(thread)
            if queue := _awaited_queues.get(thread):
                queue.put(Cancelled())


_cancellations: list[Cancellation] = []
_awaited_queues: dict[int, SimpleQueue[Any]] = {}


def raise_if_cancelled() -> None:
    for block in (*_cancellations,):
        if block.requested and block._thread == threading.get_ident():
            raise Cancelled


def get_interruptibly(queue: SimpleQueue[Item | BaseException]) -> Item:
    """The queue's next item, or a raise of the exception that was put in its place."""
    _awaited_queues[thread := threading.get_ident()] = queue
    try:
        raise_if_cancelled()
        if isinstance(item := queue.get(), BaseException):
            raise item
        return item
    finally:
        del _awaited_queues[thread]


def run_interruptibly(
    run: Run, outputs: Sequence[str], feeds: Mapping[str, Any], _shared: ort.RunOptions
) -> list[Any]:
    """A run that was stopped for a handler which then raised nothing starts again."""
    thread = threading.get_ident()
    listener = (_listener or _start_listener()) if thread == threading.main_thread().ident else None
    while True:
        options = quiet_run_options()
        try:
            long_runs[thread] = options
            raise_if_cancelled()
            attempt = partial(_unless_stopped, run, outputs, feeds, options)
            if (results := listener.during(attempt) if listener else attempt()) is not None:
                return results
        finally:
            long_runs.pop(thread, None)
        gate.wait(thread)  # It may be exit that stopped the run.


def _unless_stopped(
    run: Run, outputs: Sequence[str], feeds: Mapping[str, Any], options: ort.RunOptions
) -> list[Any] | None:
    try:
        return run(outputs, feeds, options)
    except ORT_ERRORS:
        if options.terminate:
            return None  # So that ORT's error is not shown as a KeyboardInterrupt's context.
        raise


def _stop_run_of(thread: int) -> None:
    if options := long_runs.get(thread):
        options.terminate = True


class _SignalListener:
    def __init__(self) -> None:
        self._main_thread = threading.get_ident()
        self._reader, self._writer = socket.socketpair()  # Windows takes no pipe.
        self._reader.setblocking(False)
        self._writer.setblocking(False)
        self._descriptor = (self._writer.fileno(),)
        self._received = b""
        self._lock = threading.RLock()
        self._selector = selectors.DefaultSelector()
        self._selector.register(self._reader, selectors.EVENT_READ)
        try:
            threading.Thread(target=self._listen, name="eagerops-signals", daemon=True).start()
        except RuntimeError:
            self.close()
            raise

    def close(self) -> None:
        for resource in self._selector, self._reader, self._writer:
            resource.close()

    def during(self, attempt: Callable[[], list[Any] | None]) -> list[Any] | None:
        previous: list[int] = []
        try:
            try:
                # One call, so that no KeyboardInterrupt can come between the swap and its record.
                previous.extend(map(signal.set_wakeup_fd, self._descriptor))
            except ValueError:  # An embedded Python may have another main thread than it seems to.
                return attempt()
            return attempt()
        finally:
            if previous:
                try:
                    signal.set_wakeup_fd(previous[0], warn_on_full_buffer=False)
                except OSError:  # Its owner has closed it.
                    signal.set_wakeup_fd(-1)
                finally:
                    if previous[0] != -1 or self._received:
                        self._forward(previous[0])

    def _listen(self) -> None:
        while self._selector.select():
            if signal.SIGINT in self._receive():
                _stop_run_of(self._main_thread)

    def _receive(self) -> bytes:
        with self._lock:
            try:
                numbers = self._reader.recv(4096)
            except BlockingIOError:
                return b""
            self._received += numbers
            return numbers

    def _forward(self, descriptor: int) -> None:
        """An event loop learns of signals by its descriptor, so it gets those that it missed."""
        with self._lock:
            self._receive()
            numbers, self._received = self._received, b""
        if numbers and descriptor != -1:
            with contextlib.suppress(OSError):  # Python, too, drops what does not fit.
                _write(descriptor, numbers)


def _write(descriptor: int, data: bytes) -> None:
    if os.name == "nt":  # There a socket is no file.
        with socket.socket(fileno=socket.dup(descriptor)) as duplicate:
            duplicate.send(data)
    else:
        os.write(descriptor, data)


_listener: _SignalListener | None = None


def _start_listener() -> _SignalListener | None:
    """None where Python does not handle Ctrl-C, as under Java, or where no thread can start."""
    global _listener
    if callable(signal.getsignal(signal.SIGINT)):
        with contextlib.suppress(OSError, RuntimeError):
            _listener = _SignalListener()
    return _listener


def _forget_listener() -> None:
    global _listener
    if _listener:
        _listener.close()
    _listener = None


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_forget_listener)
