"""What a right answer costs, beside the kernel that gives a wrong one."""

from functools import partial

import numpy as np
import onnx

import eagerops as eo
from benchmarks.graphs import session
from benchmarks.harness import race, table

rng = np.random.default_rng(0)
FLOATS = rng.random((1, 1_000_000), np.float32)
LONGS = rng.integers(1, 40, FLOATS.shape)
CASES = [
    ("ReduceSum", [LONGS], {}),
    ("ReduceMean", [LONGS], {}),
    ("ReduceMax", [LONGS], {}),
    ("Max", [LONGS, LONGS[:, ::-1].copy()], {}),
    ("Div", [LONGS, LONGS], {}),
    ("Mod", [LONGS, LONGS], {}),
    ("Pow", [LONGS, LONGS], {}),
    ("ReduceSum", [FLOATS], {}),
    ("Softmax", [FLOATS], {}),
    ("Clip", [FLOATS, np.zeros((), np.float32)], {}),
    ("Cast", [FLOATS.astype(float)], {"to": onnx.TensorProto.FLOAT16}),
    ("Sigmoid", [FLOATS.astype(float)], {}),
    ("RandomUniformLike", [FLOATS], {}),
]


def declared(name: str, array: np.ndarray) -> str:
    dtype = onnx.TensorProto.DataType.Name(onnx.helper.np_dtype_to_tensor_dtype(array.dtype))
    return f"{dtype.lower()}{'[?, ?]' * bool(array.ndim)} {name}"


def cost(op_type: str, inputs: list[np.ndarray], attributes: dict[str, int]) -> float:
    ours = partial(eo.op(op_type, **attributes), *map(eo.asarray, inputs))
    feeds = dict(zip("ab", inputs, strict=False))
    settings = "".join(f"<{name} = {value}>" for name, value in attributes.items())
    parameters = ", ".join(declared(*each) for each in feeds.items())
    raw = session(
        f"({parameters}) => ({declared('y', ours().numpy())})"
        f"{{y = {op_type} {settings} ({', '.join(feeds)})}}"
    )
    seconds = race({"ours": ours, "raw": partial(raw.run, None, feeds)}, rounds=15)
    return seconds["ours"] / seconds["raw"]


if __name__ == "__main__":
    eo.configure(threads=1)
    rows = [(case[0], case[1][0].dtype, f"{cost(*case):.1f}") for case in CASES]
    table("A million elements on one thread", ["op", "dtype", "times the raw kernel"], rows)
