"""Tensors, their operators and methods, and the array functions."""

from typing import assert_type

import numpy as np
from PIL import Image

import eagerops as eo

x = eo.ones((2, 3), eo.float32)
array = np.zeros((2, 3))
count = (x > 0).sum()

# What asarray takes.
eo.asarray([[1, 2.5], (3, 4)], "float32", device="cpu")
eo.asarray(array, np.float32, device=x.device)
eo.asarray([x, array], float)
eo.asarray(range(3))
eo.asarray(np.float32(1))
eo.asarray(["some", "text"])
eo.asarray(Image.new("RGB", (4, 4)))
eo.asarray({"a": 1})  # wrong
eo.asarray({1, 2})  # wrong
eo.asarray(None)  # wrong
eo.asarray(x, device=0)  # wrong
eo.zeros(2, 3)  # wrong
eo.zeros((2.5, 3))  # wrong


def centred(values: eo.TensorLike, dtype: eo.DTypeLike, device: eo.DeviceLike) -> eo.Tensor:
    return eo.asarray(values, dtype, device=device) - eo.mean(values)


# Operators.
assert_type(x + 1, eo.Tensor)
assert_type(2.0 * x - array, eo.Tensor)
assert_type(1 / x @ x.T**2, eo.Tensor)
assert_type(x * [1, 2, 3] % 2 // np.float32(1), eo.Tensor)
assert_type(~(x > 0) & (x <= 1) | (x == 2) ^ (x != array), eo.Tensor)
assert_type(abs(-x), eo.Tensor)
assert_type(round(count), int)
x += 1
x + "one"  # wrong
x * None  # wrong
x - {"a": 1}  # wrong
x @ print  # wrong
x < "one"  # wrong
count /= object()  # wrong
count = x.argmax()

# Indexing.
assert_type(x[0, 1:, None, ...], eo.Tensor)
assert_type(x[x > 0], eo.Tensor)
assert_type(x[[0, 1], np.arange(2)], eo.Tensor)
assert_type(x[:count], eo.Tensor)
for row in x:
    assert_type(row, eo.Tensor)
x[:, [0]] = -eo.inf
x["first"]  # wrong
x[0.5]  # wrong
x[0] = None  # wrong

# Attributes and methods.
assert_type(x.shape, tuple[int, ...])
assert_type(x.device, eo.Device)
assert_type(x.reshape(-1, count).reshape(x.shape).transpose(1, 0).astype(eo.int64), eo.Tensor)
assert_type(x.sum((0, 1), keepdims=True, where=x > 0).std(ddof=1).to("cpu"), eo.Tensor)
float(x.max()) + x.argmax(axis=np.int64(0)).numpy().sum() + len(x)
x.shpae  # wrong
x.sum(axis="rows")  # wrong
x.sum(dim=1)  # wrong
x.mean(1, keepdim=True)  # wrong
x.max(1).values  # wrong
x.size(0)  # wrong
x.unsqueeze(0)  # wrong
x.data  # wrong
x.view(-1, 3)  # wrong
x.flatten(1)  # wrong
x.to(eo.float16)  # wrong
x.reshape("2x3")  # wrong
x.sort().shape  # wrong
x.shape = (3, 2)  # wrong

# Functions.
assert_type(eo.exp(array), eo.Tensor)
assert_type(eo.maximum(x, 0), eo.Tensor)
assert_type(eo.concatenate([x, array], axis=-1), eo.Tensor)
assert_type(eo.stack(row * 2 for row in x), eo.Tensor)
assert_type(eo.topk(x, count).indices, eo.Tensor)
assert_type(eo.split(x, [1], axis=1), list[eo.Tensor])
assert_type(eo.where(x > 0, x, 0), eo.Tensor)
assert_type(eo.where(x > 0), tuple[eo.Tensor, ...])
assert_type(eo.unique(x), eo.Tensor)
assert_type(eo.unique(x, return_counts=True), tuple[eo.Tensor, ...])
assert_type(eo.allclose(x, array), bool)
assert_type(eo.finfo(x.dtype).max, float)
eo.arange(count) + eo.linspace(x.min(), np.float32(1), count)
eo.pad(x, [(0, 0), (1, 1)], "reflect")
eo.resize(x, x.shape, "nearest", axes=(0, 1))
eo.sofmax(x)  # wrong
eo.softmax(x, axis="rows")  # wrong
eo.softmax(x, dim=1)  # wrong
eo.argmax(x, axis=(0, 1))  # wrong
eo.exp(None)  # wrong
eo.exp(x, x)  # wrong
eo.add(x)  # wrong
eo.topk(x, 0.5)  # wrong
eo.topk(x, 2).indexes  # wrong
eo.pad(x, 1, mode="mirror")  # wrong
eo.resize(x, 4, "area")  # wrong
eo.float32(1)  # wrong

# PyTorch's spellings.
x.numel()  # wrong
x.dim()  # wrong
x.permute(1, 0)  # wrong
x.float()  # wrong
x.detach()  # wrong
x.softmax(-1)  # wrong
eo.tensor([1])  # wrong
eo.cat([x, x])  # wrong
