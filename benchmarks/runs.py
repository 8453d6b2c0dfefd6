"""How much of a piece of work is ORT's, as opposed to the Python around it."""

import statistics
import time
import timeit
from collections.abc import Callable
from typing import NamedTuple
from unittest import mock

from eagerops._runtime.session import Session


class Run(NamedTuple):
    feeds: dict[str, tuple[int, ...]]
    start: float
    seconds: float


def runs_of(
    call: Callable[[], object], clock: Callable[[], float] = time.perf_counter
) -> list[Run]:
    """Each run of a session during the call, on any thread, with the shapes that it was fed."""
    runs, run = [], Session.run

    def timed(session: Session, outputs: list[str], feeds: dict[str, object]) -> list:
        start = clock()
        results = run(session, outputs, feeds)
        seconds = clock() - start
        runs.append(Run({name: x.shape for name, x in feeds.items()}, start, seconds))
        return results

    with mock.patch.object(Session, "run", timed):
        call()
    return runs


def share_in_ort(call: Callable[[], object], rounds: int = 15) -> float:
    """The runs' part of the call's time. The whole is timed apart, since recording slows it."""
    shares = []
    for _ in range(rounds):
        inside = sum(run.seconds for run in runs_of(call))
        call()  # Undoing the patch has made Python forget how it had specialized its code.
        shares.append(inside / timeit.timeit(call, number=1))
    return statistics.median(shares)
