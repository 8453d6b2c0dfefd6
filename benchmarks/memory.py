"""Memory: each expression's peak beside NumPy's, and what thousands of different ops leave behind.

Words on the command line choose expressions, as for `benchmarks.expressions`. It needs Linux.
"""

import ctypes
import gc
import re
import statistics
import sys
from collections.abc import Callable
from pathlib import Path

import numpy as np
import psutil

import eagerops as eo
from benchmarks.expressions import contenders
from benchmarks.harness import table
from eagerops import ops

MILLIONS = 4
# A smaller peak counts as this many MB: a byte for each element.
LEAST = 1.0 * MILLIONS
LIBC = ctypes.CDLL(None)
M_MMAP_THRESHOLD, PR_SET_THP_DISABLE = -3, 41


def high_water_mark() -> float:
    return int(re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[1]) * 1024 / 1e6


def peak(call: Callable[[], object]) -> float:
    """The most MB that the process grows by during the call, its result included."""
    call()
    eo.clear_cache()  # ORT's arena would keep the pages of the last call.
    gc.collect()
    LIBC.malloc_trim(0)
    Path("/proc/self/clear_refs").write_text("5")
    before = high_water_mark()
    result = call()  # noqa: F841  Its pages are counted while it lives.
    return max(high_water_mark() - before, LEAST)


def peaks(words: list[str]) -> None:
    # Freed arrays go back to the system at once, and pages are counted one by one.
    LIBC.mallopt(M_MMAP_THRESHOLD, 1 << 16)
    LIBC.prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0)
    rows = []
    for case, calls in contenders(words, MILLIONS):
        ours, theirs = map(peak, calls.values())
        rows.append((ours / theirs, *case, f"{ours:.1f}", f"{theirs:.1f}"))
    rows.sort(reverse=True)
    header = ["of NumPy", "expression", "dtype", "layout", "MB", "NumPy, MB"]
    table("Peaks on four million elements", header, [(f"{r:.2f}", *rest) for r, *rest in rows])
    ratios = [ratio for ratio, *_ in rows]
    shares = [f"{statistics.mean(ratio > bound for ratio in ratios):.0%}" for bound in (2.5, 5)]
    summary = len(ratios), f"{statistics.geometric_mean(ratios):.2f}", *shares
    table("In all", ["expressions", "geometric mean", "over 2.5 times", "over 5 times"], [summary])


def leftovers() -> None:
    eo.configure(cache_size=64)
    process = psutil.Process()
    small, large = (eo.asarray(np.ones(size, np.float32)) for size in (16, 4_000_000))
    memory, threads = process.memory_info().rss, process.num_threads()
    for slope in range(5000):
        ops.LeakyRelu(small if slope % 20 else large, alpha=float(slope))
    print(
        f"\n5,000 ops with different attributes at cache_size=64, one in 20 on 16 MB: "
        f"{(process.memory_info().rss - memory) / 1e6:.0f} MB and "
        f"{process.num_threads() - threads} threads more"
    )


if __name__ == "__main__":
    if not sys.argv[1:]:
        leftovers()
    with np.errstate(all="ignore"):
        peaks(sys.argv[1:])
