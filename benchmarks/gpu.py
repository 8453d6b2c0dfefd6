"""On a CUDA GPU: the latency of one op, and two models chained on the device."""

import cupy
import numpy as np
import onnx
import onnxruntime as ort
import torch

import eagerops as eo
from benchmarks.harness import micros, race, table

BURST = 100
CUDA = [("CUDAExecutionProvider", {"use_tf32": "0"})]


def model_of(text: str, **weights: np.ndarray) -> bytes:
    model = onnx.parser.parse_model(f'<ir_version: 10, opset_import: ["": 21]> {text}')
    model.graph.initializer.extend(onnx.numpy_helper.from_array(w, n) for n, w in weights.items())
    return model.SerializeToString()


def finished(call, times=1):
    def run():
        for _ in range(times):
            call()
        torch.cuda.synchronize()

    return run


def report(title: str, contenders: dict, times: int) -> None:
    seconds = race({name: finished(call, times) for name, call in contenders.items()}, rounds=15)
    rows = [
        (name, micros(s / times), f"{s / seconds['eagerops']:.2f}") for name, s in seconds.items()
    ]
    table(title, ["", "µs", "times eagerops"], rows)


def one_op(size: int) -> None:
    host = np.ones(size, np.float32)
    ours, theirs, cupys = (
        eo.asarray(host, device="cuda"),
        torch.from_numpy(host).cuda(),
        cupy.asarray(host),
    )
    add = ort.InferenceSession(
        model_of("g (float[N] x) => (float[N] y) {y = Add(x, x)}"), providers=CUDA
    )
    contenders = {
        "eagerops": lambda: ours + ours,
        "InferenceSession.run, by the host": lambda: add.run(None, {"x": host}),
        "CuPy": lambda: cupys + cupys,
        "PyTorch": lambda: theirs + theirs,
    }
    report(f"x + x on {size:,} float32", contenders, BURST if size < 10**6 else 5)


def chain() -> None:
    rng = np.random.default_rng(0)
    x, *weights = (
        rng.standard_normal(shape, np.float32) / 32
        for shape in [(2048, 1024), (1024, 1024), (1024, 1024)]
    )
    text = "g (float[N, 1024] x) => (float[N, 1024] y) {h = MatMul(x, w) y = Relu(h)}"
    sources = [model_of(text, w=w) for w in weights]
    first, second = (eo.load(source, "cuda") for source in sources)
    plain = [ort.InferenceSession(source, providers=CUDA) for source in sources]

    def glue(xp, h):
        return (h - xp.mean(h, 1)[:, None]) * 0.5

    def eager(xp, x, w, v):
        h = x @ w
        y = glue(xp, h * (h > 0)) @ v
        return y * (y > 0)

    ours = eo.asarray(x, device="cuda")
    on_cupy = [cupy.asarray(each) for each in (x, *weights)]
    on_torch = [torch.from_numpy(each).cuda() for each in (x, *weights)]
    contenders = {
        "eagerops": lambda: second(glue(eo, first(ours)[0]))[0],
        "two sessions, NumPy between them": lambda: plain[1].run(
            None, {"x": glue(np, plain[0].run(None, {"x": x})[0])}
        )[0],
        "CuPy": lambda: eager(cupy, *on_cupy),
        "PyTorch": lambda: eager(torch, *on_torch),
    }
    results = [call() for call in contenders.values()]
    np.testing.assert_allclose(results[0].numpy(), results[1], atol=1e-5)
    report("Two 1024-wide layers on 2,048 rows, with glue between them", contenders, 5)


if __name__ == "__main__":
    print(f"{torch.cuda.get_device_name()}, onnxruntime {ort.__version__}")
    one_op(16)
    one_op(2**24)
    chain()
