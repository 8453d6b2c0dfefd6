"""Real glue, eagerly and fused, beside NumPy and PyTorch; and the functions where they win."""

import statistics
from functools import partial

import numpy as np
import torch

import eagerops as eo
from benchmarks.harness import micros, race, table
from benchmarks.workloads import WORKLOADS, normal


def first_of(result) -> np.ndarray:
    return np.asarray(result[0] if isinstance(result, tuple) else result)


def workloads() -> None:
    times, plain = {}, []
    for name, work in WORKLOADS.items():
        ours = [eo.asarray(x) for x in work.inputs]
        calls = {
            "eager": partial(work.eagerops, *ours),
            "fused": partial(eo.fuse(work.eagerops), *ours),
            "NumPy": partial(work.numpy, *work.inputs),
            "PyTorch": partial(work.torch, *map(torch.from_numpy, work.inputs)),
        }
        if work.plain_numpy:
            calls["plain"] = partial(work.plain_numpy, *work.inputs)
        for call in [*calls.values()] * 2:
            np.testing.assert_allclose(first_of(call()), first_of(calls["NumPy"]()), atol=1e-4)
        times[name] = race(calls, rounds=15, turn=0.04, pause=0.06)
        plain.append(times[name].pop("plain", times[name]["NumPy"]))
    mean = {key: statistics.geometric_mean(each[key] for each in times.values()) for key in calls}
    times["geometric mean"] = mean
    times["the same, with the image in plain NumPy"] = {
        **mean,
        "NumPy": statistics.geometric_mean(plain),
    }
    pairs = [("eager", "NumPy"), ("fused", "NumPy"), ("eager", "PyTorch"), ("fused", "PyTorch")]
    rows = [
        (name, *map(micros, each.values()), *(f"{each[a] / each[b]:.2f}" for a, b in pairs))
        for name, each in times.items()
    ]
    table("Glue, in µs and as ratios", ["", *calls, *(f"{a} / {b}" for a, b in pairs)], rows)


def weak_spots() -> None:
    x = normal(8, 50257)
    functions = {
        "argmax": lambda xp, x, mask: xp.argmax(x, -1),
        "max": lambda xp, x, mask: xp.max(x, -1),
        "sum": lambda xp, x, mask: xp.sum(x, -1),
        "sort": lambda xp, x, mask: xp.sort(x),
        "stable argsort": lambda xp, x, mask: xp.argsort(x, stable=True),
        "where, with a scalar": lambda xp, x, mask: xp.where(mask, x, -1.0),
        "where, with two arrays": lambda xp, x, mask: xp.where(mask, x, x),
    }
    rows = []
    for name, function in functions.items():
        calls = {xp: partial(function, xp, xp.asarray(x), xp.asarray(x > 0)) for xp in (eo, np)}
        seconds = race(calls, rounds=15)
        rows.append((name, micros(seconds[eo]), f"{seconds[eo] / seconds[np]:.2f}"))
    table("Single functions on [8, 50257] float32", ["", "µs", "of NumPy"], rows)


if __name__ == "__main__":
    workloads()
    weak_spots()
