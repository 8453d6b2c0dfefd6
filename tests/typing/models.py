"""Models, ops, devices, fusion, control flow and the profiler."""

from pathlib import Path
from typing import assert_type

import numpy as np

import eagerops as eo
from eagerops import ops

x = eo.ones((2, 3), eo.float32)

model = eo.load(Path("model.onnx"), device="auto", threads=1)
out = model(x, mask=np.ones(2), ids=[[1, 2]], optional=None)
assert_type(out, eo.Outputs)
assert_type(out["logits"], eo.Tensor)
assert_type(out[0], eo.Tensor)
assert_type(out[:2], list[eo.Tensor])
assert_type([*out.values()], list[eo.Tensor])
model(**out)
model.run({"x": x, "ids": [1]}, ["logits"])
model.run({name: eo.zeros(spec.shape, spec.dtype) for name, spec in model.inputs.items()})
x.astype(model.inputs["x"].dtype)
out["logits"].shpae  # wrong
out.logits  # wrong
out + 1  # wrong
eo.softmax(out)  # wrong
model.run(None, {"x": x})  # wrong
model(x=print)  # wrong
eo.load("model.onnx", ["CPUExecutionProvider"])  # wrong
eo.load("model.onnx", threads="two")  # wrong
first, second = out
first.shape  # wrong

assert_type(ops.Softmax(x, axis=-1), eo.Tensor)
assert_type(ops.TopK(x, 2), tuple[eo.Tensor, eo.Tensor])
assert_type(ops.Clip(x, None, 1.0), eo.Tensor)
assert_type(ops.LayerNormalization(x, [1, 1, 1]), eo.Tensor)
pooled, indices = ops.MaxPool(x, kernel_shape=[2], outputs=2)
ops.Cast(x, to=eo.int64)
ops.ml.DictVectorizer({"a": 1.0}, string_vocabulary=["a"])
eo.call("Gelu", x, domain="com.microsoft")
eo.op("LeakyRelu", alpha=0.5)(x)
ops.Sofmax(x)  # wrong
ops.Softmax(x, axis="rows")  # wrong
ops.Add(x, None)  # wrong
eo.call("Relu", print)  # wrong

with eo.default_device("cpu") as device:
    assert_type(device, eo.Device)
eo.device(0)  # wrong
eo.configure(threads="all")  # wrong


@eo.fuse
def pool(hidden: eo.Tensor, *, scale: float = 1.0) -> tuple[eo.Tensor, eo.Tensor]:
    return hidden.mean(1) * scale, hidden.max(1)


class Encoder:
    @eo.fuse
    @eo.default_device("cpu")
    def encode(self, ids: eo.TensorLike) -> eo.Tensor:
        return model(ids)[0]


assert_type(pool(x, scale=2), tuple[eo.Tensor, eo.Tensor])
assert_type(Encoder().encode([1, 2]), eo.Tensor)
eo.export(pool, x, scale=2, path="pool.onnx").graph.name.upper()
pool(x, scale="twice")  # wrong
pool(x, scael=2)  # wrong
pool()  # wrong
Encoder().encode()  # wrong
eo.export(pool, x, opset="newest")  # wrong

assert_type(eo.cond(x.sum() > 0, eo.exp, eo.negative, x), eo.Tensor)
eo.cond(x.shape[0] > 1, lambda a, b: a + b, lambda a, b: a - b, x, x).shape
assert_type(eo.while_loop(lambda y: y.sum() < 9, lambda y: y * 2, x), eo.Tensor)
assert_type(eo.fori_loop(0, x.argmax(), lambda i, y: y + i, x), eo.Tensor)
eo.cond(x.sum() > 0, eo.exp, eo.negative, x, x)  # wrong
eo.fori_loop(0, 2.5, lambda i, y: y, x)  # wrong

with eo.profile() as report:
    assert_type(report.rows[0].seconds, float)
report.rows[0].secs  # wrong
