"""Twenty tiny elementwise ops."""

from functools import partial

import numpy as np
import torch

import eagerops as eo
from benchmarks.harness import micros, race, table


def twenty(xp, x, y):
    for _ in range(4):
        x = xp.sqrt(xp.abs(x * y + y)) - y
    return x


if __name__ == "__main__":
    x = np.linspace(0, 1, 16, dtype=np.float32)
    ours, theirs = eo.asarray(x), torch.from_numpy(x)
    seconds = race(
        {
            "eagerops, fused": partial(eo.fuse(partial(twenty, eo)), ours, ours),
            "eagerops, eager": partial(twenty, eo, ours, ours),
            "NumPy": partial(twenty, np, x, x),
            "PyTorch": partial(twenty, torch, theirs, theirs),
        }
    )
    rows = [(name, micros(s), f"{s / seconds['PyTorch']:.2f}") for name, s in seconds.items()]
    table("20 elementwise ops on 16 float32", ["", "µs", "of PyTorch"], rows)
