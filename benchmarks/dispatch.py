"""The cost of one op: tiny and warm, on its first call, and large."""

import itertools
from functools import partial

import ndonnx
import numpy as np
import onnxscript
import torch
from onnxscript.tensor import Tensor as ScriptTensor

import eagerops as eo
from benchmarks.graphs import session
from benchmarks.harness import micros, race, table
from eagerops import ops


def tiny() -> None:
    a = np.ones(16, np.float32)
    x, y, t, s = eo.asarray(a), eo.asarray(a), torch.from_numpy(a), ScriptTensor(a)
    n = ndonnx.asarray(a)
    add = session("(float[N] a, float[N] b) => (float[N] c) {c = Add(a, b)}")
    slopes = itertools.count(1.0)
    seconds = race(
        {
            "`InferenceSession.run`, one Add": lambda: add.run(None, {"a": a, "b": a}),
            "eagerops `x + y`": lambda: x + y,
            "eagerops `ops.Add(x, y)`": lambda: ops.Add(x, y),
            "eagerops `x * 0.5`": lambda: x * 0.5,
            "eagerops, first call of a new op": lambda: ops.LeakyRelu(x, alpha=next(slopes)),
            "NumPy": lambda: a + a,
            "PyTorch": lambda: t + t,
            "onnxscript eager": lambda: onnxscript.opset21.Add(s, s),
            "ndonnx": lambda: n + n,
        }
    )
    run, ours = [*seconds.values()][:2]
    rows = [(name, micros(s), f"{s / run:.2f}", f"{s / ours:.2f}") for name, s in seconds.items()]
    table("16 float32", ["", "µs", "of `run`", "of `x + y`"], rows)


def small_calls() -> None:
    """Calls that have arguments to work out before ORT starts."""
    x, y = (eo.asarray(np.ones(300, np.float32)) for _ in range(2))
    scope = {"eo": eo, "x": x, "y": y, "z": x.copy(), "indices": eo.arange(0, 300, 15)}
    lines = ["x + y", "x[indices]", "z[3:9] = 1", "z[3:9] += 1", "z[indices] = 1", "x.sum()"]
    lines += ["eo.concat([x, y])", "x.astype(eo.int32)"]
    seconds = race({line: partial(exec, compile(line, "", "exec"), scope) for line in lines})
    rows = [(f"`{line}`", micros(s), f"{s / seconds['x + y']:.2f}") for line, s in seconds.items()]
    table("300 float32", ["", "µs", "of `x + y`"], rows)


def large() -> None:
    vector, matrix = np.ones(4_000_000, np.float32), np.ones((1024, 1024), np.float32)
    rows = []
    for op_type, name, inputs in (
        ("Add", "add", [vector] * 2),
        ("Exp", "exp", [vector]),
        ("MatMul", "matmul", [matrix] * 2),
    ):
        names, dimensions = "ab"[: len(inputs)], ", ".join("?" * inputs[0].ndim)
        declared = ", ".join(f"float[{dimensions}] {each}" for each in names)
        tuned = session(
            f"({declared}) => (float[{dimensions}] y) {{y = {op_type}({', '.join(names)})}}",
            threads=0,
        )
        calls = {
            "session": (tuned.run, None, dict(zip(names, inputs, strict=True))),
            "eagerops": (getattr(ops, op_type), *map(eo.asarray, inputs)),
            "NumPy": (getattr(np, name), *inputs),
            "PyTorch": (getattr(torch, name), *map(torch.from_numpy, inputs)),
        }
        seconds = race(
            {key: partial(*call) for key, call in calls.items()}, rounds=15, turn=0.08, pause=0.15
        )
        ratios = [f"{s / seconds['session']:.2f}" for s in seconds.values()]
        rows.append((f"{op_type} {list(inputs[0].shape)}", micros(seconds["session"]), *ratios[1:]))
    table(
        "Large float32, as ratios to a multi-threaded session",
        ["", "session, µs", *[*calls][1:]],
        rows,
    )


if __name__ == "__main__":
    tiny()
    small_calls()
    large()
