import numpy as np
import pytest
import scipy.cluster.vq
import scipy.special
import scipy.stats
from einops import array_api as einops

import eagerops as eo
from tests.helpers import assert_same

x = np.random.default_rng(0).random((2, 3, 4)).astype(np.float32)


def test_numpy_operands_give_tensors():
    tensor = eo.asarray(x)
    assert_same(x + tensor, x + x)
    assert_same(np.float32(2) * tensor, 2 * x)
    assert_same(x[0].T @ tensor, x[0].T @ x, ulps=4)
    assert_same(np.exp(tensor), np.exp(x), ulps=4)
    assert_same(np.concatenate([tensor, x], axis=1), np.concatenate([x, x], axis=1))
    assert_same(np.mean(tensor, axis=1), x.mean(1), ulps=4)


@pytest.mark.cpu_only
def test_numpy_functions_that_we_lack_take_host_tensors():
    tensor = eo.asarray(x)
    assert np.median(tensor) == np.median(x)
    assert np.allclose(np.fft.rfft(tensor), np.fft.rfft(x))
    assert np.array_equal(np.pad(tensor, 1, "mean"), np.pad(x, 1, "mean"))
    assert_same(np.cbrt(tensor), np.cbrt(x))
    total = np.zeros_like(x)
    total += tensor
    assert np.array_equal(total, x)


@pytest.mark.cpu_only
def test_numpy_cannot_write_into_a_tensor():
    tensor = eo.zeros(2)
    with pytest.raises(TypeError, match="cannot write"):
        np.add(tensor, 1, out=tensor)
    with pytest.raises(ValueError, match="read-only"):
        np.copyto(tensor, 1)


def test_einops():
    tensor = eo.asarray(x)
    assert_same(einops.rearrange(tensor, "a b c -> c (a b)"), x.reshape(6, 4).T)
    assert_same(einops.reduce(tensor, "a b c -> b", "max"), x.max((0, 2)))
    assert_same(einops.repeat(tensor, "a b c -> a b (c 2)"), x.repeat(2, -1))


@pytest.mark.cpu_only
def test_scipy():
    tensor = eo.asarray(x)
    assert_same(scipy.special.softmax(tensor, axis=1), scipy.special.softmax(x, axis=1), ulps=8)
    assert_same(scipy.special.logsumexp(tensor, axis=1), scipy.special.logsumexp(x, axis=1), ulps=8)
    assert_same(scipy.stats.zscore(tensor, axis=2), scipy.stats.zscore(x, axis=2), atol=1e-5)
    assert_same(scipy.cluster.vq.whiten(tensor[0]), scipy.cluster.vq.whiten(x[0]), ulps=16)


def test_inspection(device):
    info = eo.asarray(1).__array_namespace__(api_version="2025.12").__array_namespace_info__()
    assert info.default_device() is device
    assert list(info.dtypes(kind="real floating")) == ["float32", "float64"]
    assert eo.isdtype(eo.bfloat16, "real floating")
    assert eo.finfo(eo.bfloat16).eps == 2**-7
    assert eo.can_cast(eo.uint8, eo.int16)
    assert not eo.can_cast(eo.int64, eo.float32)
