"""A JVM inside Python, through JPype. `JPypeHost.java` is the other half."""

from __future__ import annotations

import atexit
import os
from collections.abc import Iterable, Sequence
from types import SimpleNamespace
from typing import Any

import jpype
import jpype.config
import numpy as np

import eagerops as eo
from eagerops._core.access import alias
from eagerops._core.tensor import Tensor
from eagerops._errors import InvalidTypeError, InvalidValueError
from eagerops.java import _jar, _jdk, _wire
from eagerops.java._mailbox import Mailbox

_OPTIONS = (
    "--enable-native-access=ALL-UNNAMED",
    # For JPypeHost to put off JPype's shutdown until the program's own hooks have run.
    "--add-opens=java.base/java.lang=ALL-UNNAMED",
)
_host: Any = None


def start(
    *options: str, classpath: str | os.PathLike[str] | Iterable[str | os.PathLike[str]] = ()
) -> None:
    """Start a JVM with these options, in which `org.eagerops` uses this process's eagerops.

    `classpath` has the user's own jars and folders. Their classes then come from `jpype.JClass`.
    """
    entries = [classpath] if isinstance(classpath, str | os.PathLike) else classpath
    boot(options, [os.fspath(entry) for entry in entries], java_owns_process=False)
    atexit.register(_end_jvm)


def to_java(tensor: Any, /) -> Any:
    """An `org.eagerops.Tensor` over the same data. Close it, or use it in a `with` block."""
    host, x = _started(), eo.asarray(tensor)
    # A tensor of its own, since `x[i] = v` changes a Python tensor and Java's never change.
    return host.toJava(_wire.hold(alias(x)), _wire.CODES[x.dtype], x.size)


def from_java(tensor: Any, /) -> Tensor:
    """A tensor over the data of an `org.eagerops.Tensor`. It stays valid when that is closed."""
    host = _started()
    if not isinstance(tensor, jpype.JClass("org.eagerops.Tensor")):
        raise InvalidTypeError(f"expected an org.eagerops.Tensor, not {type(tensor).__name__}")
    x = _wire.objects.get(int(host.handleOf(tensor)))
    if x is None:
        raise InvalidValueError("this Tensor is closed")
    return alias(x)


def boot(options: Sequence[str], classpath: Sequence[str], *, java_owns_process: bool) -> None:
    global _host
    if jpype.isJVMStarted():
        raise InvalidValueError(
            "a JVM is already running; call eagerops.java.start once, in place of jpype.startJVM"
        )
    library, jar = _jdk.jvm_library(), _jar.classpath()
    try:
        jpype.startJVM(
            *_OPTIONS,
            *options,
            jvmpath=library,
            classpath=[*classpath, jar],
            interrupt=java_owns_process,
        )
    except (OSError, RuntimeError) as error:
        raise InvalidValueError(f"the JVM did not start: {error}") from None
    host = jpype.JClass("org.eagerops.internal.JPypeHost")
    # The user's class path comes first, and may have a jar of its own.
    _jar.check_build(str(host.buildId()) if hasattr(host, "buildId") else None)
    host.install(_connect, _address_of, _view, java_owns_process)
    _host = host


def _end_jvm() -> None:
    """Wait for Java's threads while they can still run ops. JPype's own handler may be too late."""
    if jpype.config.onexit and jpype.isJVMStarted():
        jpype.shutdownJVM()
        jpype.config.onexit = False


def _started() -> Any:
    if _host is None:
        raise InvalidValueError("there is no JVM yet; call eagerops.java.start first")
    return _host


def _connect(address: int) -> Any:
    # JPype finds an attribute of `inst` in C, and an entry of `dict` through Python.
    return jpype.JProxy("java.lang.Runnable", inst=SimpleNamespace(run=Mailbox(int(address)).serve))


def _address_of(buffer: Any) -> int:
    return int(np.asarray(memoryview(buffer)).ctypes.data)


def _view(address: int, size: int) -> Any:
    return jpype.nio.convertToDirectBuffer(_wire.memory_at(int(address), int(size)))
