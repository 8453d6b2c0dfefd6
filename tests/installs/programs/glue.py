"""Two models with glue and a loop between them: eager, fused, and as one file in stock ORT."""

import numpy as np
import onnx
import onnxruntime

import eagerops as eo
import eagerops.numpy as enp


def model(name, op_type):
    graph = f"{name} (float[rows, 3] x) => (float[rows, 3] y) {{ y = {op_type}(x) }}"
    text = f'<ir_version: 10, opset_import: ["" : 20]> {graph}'
    onnx.save(onnx.parser.parse_model(text), f"{name}.onnx")
    return eo.load(f"{name}.onnx")


first, second = model("first", "Tanh"), model("second", "Exp")


def glue(x):
    hidden = first(x=x)["y"]
    centred = hidden - enp.mean(hidden, axis=-1, keepdims=True)
    grown = eo.while_loop(lambda y: y.max() < 2, lambda y: y * 2, centred)
    return {"scores": second(x=grown)["y"]}


def in_numpy(x):
    y = np.tanh(x) - np.tanh(x).mean(-1, keepdims=True)
    while y.max() < 2:
        y = y * 2
    return np.exp(y)


x = np.random.default_rng(0).standard_normal((5, 3), np.float32)
eo.export(glue, x[:2], path="glue.onnx")
stock = onnxruntime.InferenceSession("glue.onnx", providers=["CPUExecutionProvider"])
fused = eo.fuse(glue)
results = [function(eo.asarray(x))["scores"].numpy() for function in (glue, fused, fused)]
for result in *results, *stock.run(["scores"], {"x": x}):
    np.testing.assert_allclose(result, in_numpy(x), rtol=1e-5)
print(eo.__file__)
