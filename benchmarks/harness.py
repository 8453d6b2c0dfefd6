"""Timing contenders in turns, so that a slow moment of the machine touches them all."""

import statistics
import time
from collections.abc import Callable, Iterable, Mapping, Sequence


def race(
    contenders: Mapping[str, Callable[[], object]],
    rounds: int = 61,
    turn: float = 0.005,
    pause: float = 0.0,
    clock: Callable[[], float] = time.perf_counter,
) -> dict[str, float]:
    """Seconds per call of each: the lower quartile of its rounds, since neighbours only add time.

    A `pause` lets the last one's threads stop spinning.
    """
    counts = {}
    for name, call in contenders.items():
        _seconds(
            call, 2, clock
        )  # A fused function traces on its first call, and compiles on its second.
        counts[name] = max(1, int(turn / _seconds(call, 3, clock)))
    samples: dict[str, list[float]] = {name: [] for name in contenders}
    for _ in range(rounds):
        for name, call in contenders.items():
            if pause:
                time.sleep(pause)
                call()
            samples[name].append(_seconds(call, counts[name], clock))
    return {name: statistics.quantiles(times)[0] for name, times in samples.items()}


def table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print a Markdown table."""
    print(f"\n{title}\n")
    for row in (header, ["---"] * len(header), *rows):
        print(f"| {' | '.join(map(str, row))} |", flush=True)


def micros(seconds: float) -> str:
    return f"{seconds * 1e6:,.{1 if seconds < 1e-4 else 0}f}"


def _seconds(call: Callable[[], object], count: int, clock: Callable[[], float]) -> float:
    start = clock()
    for _ in range(count):
        call()
    return (clock() - start) / count
