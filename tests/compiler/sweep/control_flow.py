"""Ops with bodies, each against the Python loop that it stands for."""

import numpy as np
import onnx

import eagerops as eo
from tests.compiler.sweep.case import Case

TYPE_NAMES = {eo.float32: "float", eo.float64: "double", eo.int16: "int16", eo.int64: "int64"}


def body(text, dtype, shape):
    """In the text, T is a tensor of this dtype and shape."""
    declared = TYPE_NAMES[dtype] + (str(list(shape)) if len(shape) else "")
    return onnx.parser.parse_graph(text.replace("T ", f"{declared} "))


def branches(draw):
    dtype = draw.choice(*TYPE_NAMES)
    values = {name: draw.values(draw.shape(size=500), dtype) for name in ("then", "else")}
    bodies = {}
    for name, x in values.items():
        bodies[f"{name}_branch"] = graph = body("g () => (T y) { y = Neg(x) }", dtype, x.shape)
        graph.initializer.append(onnx.numpy_helper.from_array(x, "x"))
    condition = np.full(draw.choice([], [1]), draw.flag(), bool)
    if draw.regime == "misfit":
        return Case([np.array([True, False])], bodies, invalid="there are two conditions")
    return Case([condition], bodies, formula=lambda c, **_: -values["then" if c else "else"])


def loop(draw):
    x, last = draw.values(draw.shape(size=5000), draw.choice(*TYPE_NAMES)), draw.integer(0, 3)
    text = f"""g (int64 i, bool go, T x) => (bool again, T y, T seen) {{
        last = Constant <value_int = {last}> ()  again = Less(i, last)
        y = Neg(x)  seen = Identity(x)
    }}"""

    def formula(count, go, x, body):
        steps = max(min(last + 1, 9 if count is None else count), 0) * (go is None or bool(go))
        seen = np.array([-x if step % 2 else x for step in range(steps)], x.dtype)
        return -x if steps % 2 else x, seen.reshape(steps, *x.shape)

    count = draw.choice(None, np.array(draw.integer(-1, 5)))
    go = np.array(draw.choice(True, True, False))
    return Case([count, go, x], {"body": body(text, x.dtype, x.shape)}, outputs=2, formula=formula)


def scan_formula(state, *inputs, body, num_scan_inputs, **how):
    a, b = (
        np.moveaxis(x, axis, 0)[:: -1 if backwards else 1]
        for x, axis, backwards in zip(
            inputs, how["scan_input_axes"], how["scan_input_directions"], strict=True
        )
    )
    peaks = np.maximum.accumulate([state, *a])
    seen = np.minimum(peaks[:-1], b)[:: -1 if how["scan_output_directions"][0] else 1]
    return peaks[-1], np.moveaxis(seen, 0, how["scan_output_axes"][0])


def scan(draw):
    dtype, (steps, *shape) = draw.choice(*TYPE_NAMES), draw.shape(1, 3, size=500)
    axes = [draw.axis(len(shape) + 1) for _ in range(3)]
    inputs = [
        np.moveaxis(draw.values([count, *shape], dtype), 0, axis)
        for count, axis in zip((steps, draw.tied(steps)), axes, strict=False)
    ]
    text = "g (T state, T a, T b) => (T next, T y) { next = Max(state, a)  y = Min(state, b) }"
    attributes = {
        "body": body(text, dtype, shape),
        "num_scan_inputs": 2,
        "scan_input_axes": axes[:2],
        "scan_input_directions": [draw.flag(), draw.flag()],
        "scan_output_axes": axes[2:],
        "scan_output_directions": [draw.flag()],
    }
    return Case(
        [draw.values(shape, dtype), *inputs],
        attributes,
        outputs=2,
        formula=scan_formula,
        may_refuse="" if steps else "cannot scan along an empty axis",
    )


def sequence_map(draw):
    def formula(items, other, body):
        others = other if isinstance(other, list) else [other] * len(items)
        return [np.maximum(x, y) for x, y in zip(items, others, strict=True)]

    dtype, shape, count = draw.choice(*TYPE_NAMES), draw.shape(size=5000), draw.integer(1, 4)
    items, others = (
        [draw.values(shape, dtype) for _ in range(n)] for n in (count, draw.tied(count))
    )
    other = others if draw.regime == "misfit" or draw.flag() else others[0]
    graph = body("g (T a, T b) => (T y) { y = Max(a, b) }", dtype, shape)
    return Case([items, other], {"body": graph}, formula=formula)


GENERATORS = {"If": branches, "Loop": loop, "Scan": scan, "SequenceMap": sequence_map}
