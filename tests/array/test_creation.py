import functools

import numpy as np
import pytest

import eagerops as eo
from tests.helpers import DTYPES, assert_like_numpy, assert_same


@pytest.mark.parametrize(
    "make",
    [
        lambda xp: xp.arange(5),
        lambda xp: xp.arange(7, -3, -2, dtype="int8"),
        lambda xp: xp.arange(0, 1, 0.1),
        lambda xp: xp.arange(0, 3000, 0.3, dtype="float32"),
        lambda xp: xp.arange(2**62, 2**62 + 3),
        lambda xp: xp.arange(3, 3),
        lambda xp: xp.linspace(-1, 2, 7),
        lambda xp: xp.linspace(0, 1, 4, endpoint=False, dtype="float32"),
        lambda xp: xp.linspace(2, 3, 1),
        lambda xp: xp.eye(3, 4, k=1, dtype="bool"),
        lambda xp: xp.full((2, 0), 3),
        lambda xp: xp.full(2, 2**64 - 1, dtype="uint64"),
        lambda xp: xp.zeros(-1),
        lambda xp: xp.ones((), "float16"),
        lambda xp: xp.array([[1, 2.5], [True, 4]]),
        lambda xp: xp.array([[1, 2], [3]]),
        lambda xp: xp.array([300], "uint8"),
        lambda xp: xp.array([xp.ones(2), xp.zeros(2)]),
        lambda xp: xp.meshgrid(xp.arange(2), xp.arange(3), xp.arange(4.0)),
    ],
)
def test_creation(make):
    assert_like_numpy(make, ulps=1)


@pytest.mark.parametrize("dtype", DTYPES)
def test_every_dtype_can_be_filled(dtype):
    for shape in (), (1,), (2, 3):
        assert_same(eo.ones(shape, dtype), np.ones(shape, dtype))


@pytest.mark.cpu_only
def test_copying_on_request():
    source = np.zeros(3)
    assert np.shares_memory(eo.asarray(source, copy=False).numpy(), source)
    for copied in eo.array(source), eo.asarray(source).copy(), eo.asarray(source).astype(float):
        assert not np.shares_memory(copied.numpy(), source)
    for needs_copy in [1.0], source.astype(">f8"):
        with pytest.raises(ValueError, match="copy"):
            eo.asarray(needs_copy, copy=False)


@pytest.mark.cpu_only
def test_a_long_list_is_promoted_as_a_whole():
    parts = [np.int8([-1]), np.uint8([255])] * 200 + [np.float16([0.5])]
    assert_same(eo.concat(parts), np.concat(parts))
    assert_same(eo.stack(parts, axis=1), np.stack(parts, axis=1))


@pytest.mark.parametrize("innermost", [1.0, eo.asarray(1.0)])
def test_a_list_nested_too_deep_is_refused(innermost):
    nested = functools.reduce(lambda inner, _: [inner], range(1000), innermost)
    for use in (eo.asarray, eo.exp, eo.ops.Neg, eo.ones(2).__add__, eo.ones(2).__getitem__):
        with pytest.raises(eo.Error):
            use(nested)


def test_asarray_tells_float64_from_no_dtype():
    x = eo.ones(2, eo.float32)
    assert eo.asarray(x, eo.float64).dtype == eo.float64
    with pytest.raises(ValueError, match="needs a copy"):
        eo.asarray(x, eo.float64, copy=False)


@pytest.mark.parametrize("dtype", [None, np.float64, np.float32, np.uint8, bool])
@pytest.mark.parametrize("other", [True, 3, 2.5])
@pytest.mark.parametrize("own", [np.bool_, np.uint8, np.int64, np.float16, np.float32])
def test_a_nested_list_of_elements_and_numbers(own, other, dtype):
    def listed(xp, x):
        return xp.array([[x[0], other], (x[2], x[1])], dtype)

    assert_like_numpy(listed, np.array([0, 1, 7], own))
