"""`eagerops.numpy`, and random numbers, linear algebra and Fourier transforms."""

from typing import assert_type

import numpy

import eagerops as eo
import eagerops.numpy as np
from eagerops.numpy.lib.stride_tricks import sliding_window_view

x = np.array([[1.0, 2.0], [3.0, 4.0]], dtype=np.float32)


def centred(points: np.ndarray) -> np.ndarray:
    return points - np.mean(points, axis=(0, 1), keepdims=True)


def plain(value: object) -> object:
    return value.item() if isinstance(value, np.floating | np.integer) else value


assert_type(np.zeros(x.shape, "int32"), eo.Tensor)
assert_type(np.concatenate([x, numpy.ones((2, 2))], axis=-1), eo.Tensor)
assert_type(np.stack(x), eo.Tensor)
assert_type(np.float32(1), eo.Tensor)
np.pad(x, ((1, 1), (0, 2)), mode="constant", constant_values=114)
np.percentile(x, [2, 98], method="nearest")
np.arange(0, x.max(), np.pi / 4)
sliding_window_view(x, 2, axis=-1)
np.mean(x, axis="rows")  # wrong
np.mean(x, axes=0)  # wrong
np.meen(x)  # wrong
np.roots([1, 2])  # wrong
np.zeros(2.5)  # wrong
np.sum(None)  # wrong
np.concatenate(x, x, axis=1)  # wrong
np.pad(x, 1, mode="mirror")  # wrong
np.pad(x, 1, constant_value=1)  # wrong
np.percentile(x, 50, method="closest")  # wrong
np.put([1, 2], 0, 5)  # wrong
np.float32(1).shpae  # wrong
np.lib.stride_trick  # wrong

# Options decide the types of these results.
assert_type(np.where(x > 0, x, 0), eo.Tensor)
assert_type(np.where(x > 0), tuple[eo.Tensor, ...])
assert_type(np.unique(x), eo.Tensor)
assert_type(np.unique(x, return_counts=True), tuple[eo.Tensor, ...])
assert_type(np.linspace(0, 1, 5), eo.Tensor)
assert_type(np.linspace(0, 1, retstep=True), tuple[eo.Tensor, eo.Tensor])
assert_type(np.average(x, weights=x), eo.Tensor)
assert_type(np.atleast_2d(x), eo.Tensor)
assert_type(np.polyfit([0, 1], [1, 2], 1), eo.Tensor)
assert_type(np.mgrid[0:2, 0:3], eo.Tensor)
assert_type(np.ogrid[0:2, 0:3], tuple[eo.Tensor, ...])
assert_type(np.r_[0, x[0], 1:4], eo.Tensor)
assert_type(np.allclose(x, x), bool)
np.where(x > 0, x)  # wrong

assert_type(np.exp(x), eo.Tensor)
assert_type(np.maximum(x, 0, out=x, where=x > 0), eo.Tensor)
assert_type(np.divmod(x, 2), tuple[eo.Tensor, eo.Tensor])
assert_type(np.add.reduce(x, axis=None), eo.Tensor)
assert_type(np.subtract.outer(x, x), eo.Tensor)
np.add.at(x, (0, [0, 0]), 1)
function: np.ufunc = np.add
np.exp("one")  # wrong
np.maximum(x)  # wrong
np.maximum(x, 0, axis=0)  # wrong

with np.errstate(divide="ignore"):
    tiny = np.finfo(x.dtype).tiny
np.errstate(divide="raise")  # wrong
np.iinfo(np.int8).maximum  # wrong

u, s, vh = np.linalg.svd(x, full_matrices=False)
assert_type(np.linalg.svd(x, compute_uv=False), eo.Tensor)
assert_type(np.linalg.qr(x).R, eo.Tensor)
assert_type(eo.linalg.lstsq(x, [1, 2]).solution, eo.Tensor)
np.linalg.norm(x, ord=np.inf, axis=(0, 1))
np.linalg.norm(x, ord="frobenius")  # wrong
eo.linalg.qr(x, mode="r")  # wrong
eo.linalg.eigh(x).values  # wrong

assert_type(np.fft.rfft(x, n=8, norm="ortho"), eo.Tensor)
eo.fft.fftshift(eo.fft.fftn(x, axes=(0, 1)), axes=0)
np.fft.rfft(x, norm="unit")  # wrong
eo.fft.fft(x, axis="time")  # wrong

rng = np.random.default_rng(eo.asarray(7))
assert_type(rng.gamma(2.0, size=x.shape), eo.Tensor)
assert_type(np.random.randn(2, 3), eo.Tensor)
assert_type(eo.random.default_rng([1, 2]).choice(5, 2, p=x[0]), eo.Tensor)
rng.shuffle([1, 2, 3])
rng.randn(2)  # wrong
rng.normal(size=2.5)  # wrong
np.random.randm(2)  # wrong
eo.random.default_rng("seed")  # wrong
