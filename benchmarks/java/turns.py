"""Timing Java processes and Python in turns. Turns.java is the other side."""

import json
import subprocess
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from tests.helpers import ROOT

PROGRAMS = ROOT / "benchmarks" / "java_programs"
# Seconds for this many calls.
Timer = Callable[[int], float]
# Seconds for one call, by contender and round.
Samples = dict[str, np.ndarray]


class Jvm(subprocess.Popen):
    def __init__(self, command: Sequence[str | Path], env: Mapping[str, str]) -> None:
        super().__init__(command, env=env, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)

    def timer(self, name: str) -> Timer:
        return lambda count: self._ask(f"{name} {count}")

    def result(self, name: str) -> Any:
        return self._ask(name)[0]

    def _ask(self, line: str) -> Any:
        print(line, file=self.stdin, flush=True)
        if not (answer := self.stdout.readline()):
            raise RuntimeError(f"Java ended with status {self.wait()} during {line!r}")
        return json.loads(answer)


def in_python(call: Callable[[], object]) -> Timer:
    def seconds(count: int) -> float:
        start = time.perf_counter()
        for _ in range(count):
            call()
        return time.perf_counter() - start

    return seconds


def race(
    timers: Mapping[str, Timer], rounds: int, warm_up: float = 0.5, pause: float = 0.0
) -> Samples:
    """Like the harness's, but each side has its own clock, and the JIT gets time to finish.

    A `pause` lets the last one's threads stop spinning.
    """
    counts = {}
    for name, timer in timers.items():
        timer(3)  # The first calls compile.
        count = 1
        while (seconds := timer(count)) < warm_up / 2 or count < 4:
            count *= 2
        counts[name] = max(1, int(0.02 * count / seconds))
    samples: dict[str, list[float]] = {name: [] for name in timers}
    for _ in range(rounds):
        for name, timer in timers.items():
            time.sleep(pause)
            samples[name].append(timer(counts[name]) / counts[name])
    return {name: np.array(seconds) for name, seconds in samples.items()}
