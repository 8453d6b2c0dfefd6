import copy
import gc
import pickle

import numpy as np
import onnxruntime as ort
import pytest

import eagerops as eo
from eagerops import ops
from tests.helpers import DTYPES, assert_same


def test_properties(device):
    x = eo.asarray([[1, 2, 3]], dtype=eo.float32)
    assert (x.shape, x.dtype, x.ndim, x.size, x.device, len(x)) == (
        (1, 3),
        eo.float32,
        2,
        3,
        device,
        1,
    )
    assert [row.tolist() for row in x] == [[1, 2, 3]]
    assert (x[0, 1].item(), float(x[0, 1]), int(x[0, 1]), f"{x[0, 1]:.1f}") == (2, 2, 2, "2.0")
    assert "abc"[eo.asarray(1)] == "b"
    assert 2 in x
    assert (x == None) is False  # noqa: E711
    with pytest.raises(ValueError, match="ambiguous"):
        bool(x)


@pytest.mark.cpu_only
def test_repr():
    assert repr(eo.asarray([[1, 2], [3, 4]])) == "Tensor([[1, 2],\n        [3, 4]], dtype=int64)"
    assert repr(eo.asarray([0.5], eo.bfloat16)) == "Tensor([0.5], dtype=bfloat16)"
    assert repr(eo.asarray("a")) == "Tensor('a', dtype=string)"
    assert (
        repr(eo.zeros(2000, eo.int8))
        == "Tensor([0, 0, 0, ..., 0, 0, 0], shape=(2000,), dtype=int8)"
    )


@pytest.mark.cpu_only
def test_numpy_exchange_copies_nothing():
    source = np.zeros((3, 2))[::2]
    x = eo.asarray(source)
    for view in x.numpy(), np.asarray(x), np.from_dlpack(x), eo.from_dlpack(source).numpy():
        assert np.shares_memory(view, source)
    result = x + 1
    assert np.shares_memory(result.numpy(), result.numpy())
    x.numpy().shape = (1, 2, 2)
    assert x.shape == (2, 2)


@pytest.mark.cpu_only
def test_bfloat16_goes_through_dlpack():
    class Foreign:
        def __init__(self, tensor):
            self.__dlpack__, self.__dlpack_device__ = tensor.__dlpack__, tensor.__dlpack_device__

    x = np.array([1.5, -2], eo.bfloat16)
    assert_same(eo.from_dlpack(Foreign(eo.asarray(x))), x)


@pytest.mark.parametrize("dtype", DTYPES)
def test_copies_and_pickles(dtype, device):
    x = eo.asarray([[0, 1, 1]], dtype)
    for other in copy.copy(x), copy.deepcopy(x), pickle.loads(pickle.dumps(x)):
        assert other.device is device
        assert_same(other, x.numpy())


def test_results_outlive_their_inputs_and_sessions():
    def source():
        return np.arange(100_000, dtype=np.float32)

    borrowed = eo.asarray(ort.OrtValue.ortvalue_from_numpy(source()))
    results = [
        borrowed,
        ops.Identity(source()),
        ops.Reshape(source(), [-1]),
        ops.Cast(source() * 0, to=eo.bfloat16),
    ]
    eo.clear_cache()
    gc.collect()
    overwriting = [ops.Neg(source()) for _ in range(8)]
    assert_same(results, [source()] * 3 + [np.zeros(100_000, eo.bfloat16)])
    assert_same(overwriting[0], -source())


def test_masked_arrays_are_refused():
    with pytest.raises(TypeError, match="mask"):
        eo.asarray(np.ma.masked_array([1], [True]))
