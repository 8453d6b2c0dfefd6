"""How many threads the process can keep busy, and can start.

Left to itself, ORT starts one for each physical core of the machine and pins it there, whatever
the affinity mask and the container's quota say. Given a number, it pins none.
"""

from __future__ import annotations

import contextlib
import ctypes
import math
import os
import sys
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

ORT_CHOOSES = 0

# A thread that has just been joined may count against the process's limit a little longer.
_SPARE_THREADS = 2
_SEMAPHORE_WORDS = 16
_MEMBERSHIP = Path("/proc/self/cgroup")
_CGROUPS = Path("/sys/fs/cgroup")
_CPUS = Path("/sys/devices/system/cpu")


def default_threads() -> int:
    """The physical cores that the process may use, or `ORT_CHOOSES` if that is all of them."""
    if not hasattr(os, "sched_getaffinity"):
        return ORT_CHOOSES
    allowed = os.sched_getaffinity(0)
    quota = min(_quotas(), default=len(allowed))
    if quota >= len(allowed) and allowed == set(range(os.cpu_count() or 0)):
        return ORT_CHOOSES
    return min(quota, len({_core_of(cpu) for cpu in allowed}))


def startable_threads(threads: int) -> int:
    """`threads`, or fewer if the system would not start that many.

    ORT hangs when it can start some of a session's threads and not all, so this has to be tried.
    """
    if threads == 1 or sys.platform != "linux":
        return threads
    wanted = (threads or os.cpu_count() or 1) - 1 + _SPARE_THREADS
    started = _start_and_join(wanted)
    return threads if started == wanted else max(started // 2, 1)


def _start_and_join(count: int) -> int:
    """How many start. They are not Python's, whose `join` returns before a thread has ended."""
    libc = ctypes.CDLL(None)
    semaphore, handles = (ctypes.c_long * _SEMAPHORE_WORDS)(), []
    libc.sem_init(semaphore, 0, 0)
    try:
        for _ in range(count):
            handle = ctypes.c_void_p()
            if libc.pthread_create(ctypes.byref(handle), None, libc.sem_wait, semaphore):
                break
            handles.append(handle)
    finally:
        for _ in range(count):
            libc.sem_post(semaphore)
        for handle in handles:
            libc.pthread_join(handle, None)
    return len(handles)


def _core_of(cpu: int) -> str:
    return _read(_CPUS / f"cpu{cpu}/topology/thread_siblings_list") or str(cpu)


def _quotas() -> Iterator[int]:
    """The limits, in whole CPUs, of the process's cgroup and of each one above it."""
    for line in _read(_MEMBERSHIP).splitlines():
        _, controllers, group = line.split(":", 2)
        if not controllers:  # Version 2.
            mount, files = _CGROUPS, ["cpu.max"]
        elif "cpu" in controllers.split(","):
            mount, files = _CGROUPS / "cpu", ["cpu.cfs_quota_us", "cpu.cfs_period_us"]
        else:
            continue
        # A container may see its own group at the mount, under a path that names the host's.
        own = PurePosixPath(group.lstrip("/"))
        for folder in own, *own.parents:
            words = " ".join(_read(mount / folder / name) for name in files).split()
            with contextlib.suppress(ValueError):  # There is no such file, or it says "max".
                quota, period = map(int, words)
                if quota > 0:
                    yield math.ceil(quota / period)


def _read(path: Path) -> str:
    try:
        return os.fsdecode(path.read_bytes()).strip()
    except OSError:
        return ""
