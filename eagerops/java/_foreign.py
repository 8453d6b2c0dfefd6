"""Python inside a JVM that `java` started. `ForeignHost.java` imports this and calls `start`."""

from __future__ import annotations

import ctypes

import jpype

from eagerops._errors import InvalidValueError
from eagerops.java import _functions, _jar
from eagerops.java._mailbox import mailbox_at

_serve = ctypes.CFUNCTYPE(None, ctypes.c_int64)(lambda address: mailbox_at(address).serve())
_leave_ort = ctypes.CFUNCTYPE(None, ctypes.c_void_p)(lambda _: _functions.leave_ort())


def start(jar_id: str | None = None) -> int:
    """The address of the C function that serves a mailbox. Each class loader calls this once."""
    _jar.check_build(jar_id)
    if jpype.isJVMStarted():
        # This Python will be finalized, which the exit handlers below would not survive.
        raise InvalidValueError("call eagerops.java.start in place of jpype.startJVM")
    _functions.warn_as_a_library()
    guard_exit()
    return ctypes.cast(_serve, ctypes.c_void_p).value or 0


@_functions.adapter
def guard_exit() -> None:
    """Have C's `exit` get all threads out of ORT before it destroys ORT's static objects.

    A Java shutdown hook would be too early, since the program's own hooks run beside it and may
    need ops. Exit handlers run last first, so Java calls this again as it starts to shut down.
    """
    register = ctypes.CDLL(None)["__cxa_atexit"]
    # Python is never finalized. Taking its lock for good is what stops the other threads.
    register(ctypes.pythonapi.PyGILState_Ensure, None, None)
    register(_leave_ort, None, None)
