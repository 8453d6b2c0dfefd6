"""Medians and quantiles of rows so long that they are selected from, and not sorted."""

import numpy as np
import pytest

import eagerops as eo
import eagerops.numpy as enp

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
