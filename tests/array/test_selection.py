"""Medians, quantiles and partitions of rows so long that they are selected from, and not sorted."""

import numpy as np
import pytest

import eagerops as eo
import eagerops.numpy as enp

pytestmark = pytest.mark.cpu_only

CALLS = {
    "median": lambda xp, x: xp.median(x, 1),
    "median of all": lambda xp, x: xp.median(x),
    "ends": lambda xp, x: xp.percentile(x, [0, 100], 1),
    "tails": lambda xp, x: xp.percentile(x, [98, 2, 50.1], 1),
    "before the first": lambda xp, x: xp.quantile(x, 0, 1, method="weibull"),
    "an element": lambda xp, x: xp.quantile(x, [0.3, 0.7], 1, method="higher"),
    "no shares": lambda xp, x: xp.quantile(x, [], 1),
}


@pytest.mark.parametrize("dtype", ["float32", "float64", "int64", "uint8"])
@pytest.mark.parametrize("name", CALLS)
def test_order_statistics(name, dtype):
    call, rng = CALLS[name], np.random.default_rng(0)
    fused = eo.fuse(lambda x: call(enp, x))
    for length in 1, 2, 31, 32, 33, 300, 2500, 2501:
        x = (rng.random((3, length)) * 250).astype(dtype)
        if x.dtype.kind == "f" and length in (2, 33, 2500):
            x[1, length // 2] = np.nan
        expected = call(np, x)
        for found in call(enp, eo.asarray(x)), fused(eo.asarray(x)):
            np.testing.assert_allclose(found.numpy(), expected, rtol=1e-6, strict=True)


@pytest.mark.parametrize("dtype", ["float32", "int64", "uint8"])
def test_a_long_vector_whatever_its_sample_shows(dtype):
    def call(xp, x):
        return xp.percentile(x, [2, 99.99]), xp.median(x)

    fused, rng = eo.fuse(lambda x: call(enp, x)), np.random.default_rng(0)
    x = (rng.random(40_000) * 200 + 1).astype(dtype)
    # Every 39th element is drawn.
    misleading = [np.where(np.arange(x.size) % 39, x, fill).astype(dtype) for fill in (0, 250)]
    gaps = [np.where(x > 30, np.nan, x)] * (x.dtype.kind == "f")
    for each in x, np.sort(x), x * 0, *misleading, *gaps, x[:700], x[:1]:
        for found in call(enp, eo.asarray(each)), fused(eo.asarray(each)):
            for y, expected in zip(found, call(np, each), strict=True):
                np.testing.assert_allclose(y.numpy(), expected, rtol=1e-6, strict=True)


@pytest.mark.parametrize("dtype", ["float32", "int64", "uint8"])
@pytest.mark.parametrize("axis", [0, -1, None])
@pytest.mark.parametrize("kth", [0, 5, 20, -6, -1])
def test_partitions(kth, axis, dtype):
    def both(x):
        return enp.partition(x, kth, axis), enp.argpartition(x, kth, axis)

    fused, rng = eo.fuse(both), np.random.default_rng(0)
    for shape in (41, 50), (21, 22):
        x = rng.integers(0, 30, shape).astype(dtype)
        if x.dtype.kind == "f":
            x[3, ::5] = np.nan
        flat, along = (x.ravel(), 0) if axis is None else (x, axis)
        values, indices = (y.numpy() for y in both(eo.asarray(x)))
        np.testing.assert_array_equal(fused(eo.asarray(x))[1].numpy(), indices)
        np.testing.assert_array_equal(np.take_along_axis(flat, indices, along), values, strict=True)
        assert (np.diff(np.sort(indices, along), axis=along) == 1).all()
        place = kth % flat.shape[along]
        sides = [np.sort(side, along) for side in np.split(values, [place, place + 1], along)]
        np.testing.assert_array_equal(np.concatenate(sides, along), np.sort(flat, along))
