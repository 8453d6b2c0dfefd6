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


def test_numpys_own_functions_come_to_us_and_so_can_be_fused():
    def glue(x):
        windows = np.lib.stride_tricks.sliding_window_view(x, 2, -1)
        padded = np.pad(x, 1, "mean")
        return np.median(x, 0), abs(np.fft.rfft(x)), np.linalg.norm(x), padded, np.cbrt(windows)

    fused = eo.fuse(glue)
    for function in glue, fused, fused:
        assert_same(function(eo.asarray(x)), glue(x), atol=1e-5)
    assert_same(np.maximum.accumulate(eo.asarray(x), 1), np.maximum.accumulate(x, 1))


@pytest.mark.cpu_only
def test_numpy_functions_that_we_lack_take_host_tensors():
    tensor = eo.asarray(x)
    assert np.array_equal(np.polydiv(tensor[0, 0], [1, 2])[0], np.polydiv(x[0, 0], [1, 2])[0])
    assert np.shares_memory(tensor, x)


@pytest.mark.cpu_only
def test_numpy_writes_into_tensors_and_from_them():
    source = np.zeros(2)
    tensor, array = eo.asarray(source), np.zeros(2)
    assert np.add(tensor, 1, out=tensor) is tensor
    np.add.at(tensor, [0, 0], 1)
    np.copyto(array, tensor)
    array += tensor
    np.add.at(array, eo.asarray([1]), 1)
    assert (source.tolist(), tensor.tolist(), array.tolist()) == ([0, 0], [3, 1], [6, 3])


@pytest.mark.cpu_only
def test_an_array_outlives_an_assignment_to_its_tensor():
    tensor = eo.ones(100_000) * 2
    array = np.asarray(tensor)
    tensor += 1
    tensor *= 5
    assert set(array) == {2}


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
