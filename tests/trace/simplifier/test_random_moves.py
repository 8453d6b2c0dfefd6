"""Random programs that only move elements, where nearly every node meets a rewrite."""

import random

import numpy as np
import pytest

from tests.trace.simplifier.graphs import graphs_for, ramp

pytestmark = pytest.mark.cpu_only

STEPS = 12


def pytest_generate_tests(metafunc):
    metafunc.parametrize("seed", range(3 * metafunc.config.getoption("--sweep")))


def some_key(r, rank):
    def item():
        if r.random() < 0.3:
            return r.choice([":", ":", "0", "-1", "1"])
        start, stop = (r.choice(["", "", r.randint(-4, 4)]) for _ in range(2))
        return f"{start}:{stop}:{r.choice(['', '', '', '', 2, -1, -2])}"

    return ", ".join(item() for _ in range(r.randint(1, max(rank, 1))))


def some_line(r, arrays):
    new, (x, y) = f"v{len(arrays)}", r.choices([*arrays][-3:], k=2)
    rank = arrays[x].ndim
    key, axis = some_key(r, rank), r.randrange(max(rank, 1))
    on_axis = ":, " * axis + some_key(r, 1)
    return f"{new} = " + r.choice(
        [
            f"{x}[{key}]",
            f"{x}[{on_axis}]",
            f"{x}.copy(); {new}[{key}] = -{y}[{key}]",
            f"{x}.copy(); {new}[{on_axis}] += {y}[{on_axis}]",
            f"{x}.copy(); {new}[{on_axis}] = {r.randint(0, 9)}",
            f"np.concatenate([{x}, {y}], {axis})",
            f"np.concatenate([{x}[{on_axis}], {x}, {y}], {axis})",
            f"np.stack([{x}, {y}], {axis})",
            f"{x}.transpose({r.sample(range(rank), rank)})",
            f"np.expand_dims({x}, {axis})",
            f"{x}.reshape(-1, {x}.shape[-1])",
            f"{x}.ravel().reshape({x}.shape[::-1])",
            f"np.take({x}, {r.choice([[0, 1], [1, 2], [-1, 0], [-2, -1], [1]])}, {axis})",
            f"np.full_like({x}, 7)",
            f"np.broadcast_to({x}[{key}], {y}.shape)",
            f"{x} - {y}",
        ]
    )


def test_all_graphs_agree_with_numpy(seed):
    r = random.Random(seed)
    first = [r.randint(3, 6) for _ in range(r.randint(1, 3))]
    if seed % 6 == 0:  # Large enough for the graphs that are tuned for short rows.
        first = [90, 70, 3]
    # The graph for the traced lengths, the general one, and one for those that stay.
    shapes = [first] * 3 + [[first[0] + more, *first[1:]] for more in (1, 2)] * 9
    shapes.append([length + 1 for length in first])
    scopes = [{"v0": ramp(*shape)} for shape in (first, *shapes[-3:])]
    lines = []
    while len(lines) < STEPS:
        line, trials = some_line(r, scopes[0]), [{**each} for each in scopes]
        try:
            for each in trials:
                exec(line, {"np": np}, each)
        except (IndexError, TypeError, ValueError):
            continue
        fits = all(x.ndim and x.size < 10**5 for each in trials for x in each.values())
        if fits and (trials[0][f"v{len(lines) + 1}"].size or r.random() < 0.1):
            lines, scopes = [*lines, line], trials
    print(first, *lines, sep="\n")

    def function(np, x):
        scope = {"v0": x}
        exec("\n".join(lines), {"np": np}, scope)
        return [scope[f"v{at}"] for at in (STEPS // 2, STEPS - 1, STEPS)]

    graphs_for(function, *([ramp(*shape)] for shape in shapes))
