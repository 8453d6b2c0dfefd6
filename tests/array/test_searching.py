import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import eagerops as eo
from tests.array.strategies import arrays
from tests.helpers import assert_like_numpy


@given(st.data())
def test_where(data):
    operand = arrays(shape=st.sampled_from([(), (3,), (2, 1)]))
    condition, x, y = data.draw(operand), data.draw(operand), data.draw(operand | st.just(2))
    assert_like_numpy(lambda xp, *operands: xp.where(*operands), condition, x, y)


@pytest.mark.parametrize("x", [-0.0, np.float32(-0.0), np.full(2, -0.0, np.float32)])
@pytest.mark.parametrize("y", [1.0, np.ones(2, np.float32)])
@pytest.mark.parametrize("condition", [np.array(True), np.array([True, True])])
def test_where_keeps_negative_zero(condition, x, y):
    assert np.signbit(eo.where(condition, x, y).numpy()).all()
    assert np.signbit(eo.where(~condition, y, x).numpy()).all()


@pytest.mark.parametrize("name", ["argmax", "argmin"])
@pytest.mark.parametrize("axis", [None, 0, 1])
@pytest.mark.parametrize("special", [[], [np.nan, np.nan], [np.inf, -np.inf]], ids=str)
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_the_first_extreme_of_a_large_tensor(name, axis, special, dtype):
    rng = np.random.default_rng(0)
    x = rng.integers(-50, 50, (4, 20_000)).astype(dtype)
    x[2, rng.integers(20_000, size=len(special))] = special
    assert_like_numpy(lambda xp, x: getattr(xp, name)(x, axis), x)


@pytest.mark.parametrize("side", ["left", "right"])
@pytest.mark.parametrize("dtype", [np.float16, np.float32, np.float64, np.int64, np.uint8])
@pytest.mark.parametrize("spacing", ["even", "nearly even", "uneven", "repeated", "ends in NaN"])
@pytest.mark.parametrize("count", [1, 3000])
def test_searchsorted_in_each_of_its_ways(side, dtype, spacing, count):
    random = np.random.default_rng(0)
    rising = np.linspace(3, 243, 61)
    if spacing == "nearly even":
        rising += random.uniform(-0.4, 0.4, 61)
    elif spacing != "even":
        rising = np.sort(random.choice(rising, 61) if spacing == "repeated" else rising**2 / 243)
    rising, targets = rising.astype(dtype), random.uniform(0, 255, count).astype(dtype)
    if np.dtype(dtype).kind == "f":
        rising[-1] = np.nan if spacing == "ends in NaN" else rising[-1]
        beside = [np.nextafter(rising, dtype(end)) for end in (0, 999)]
        special = np.array([np.nan, np.inf, -np.inf, 6e4, -6e4], dtype)
        targets = np.concatenate([targets, *beside, special])
    targets = np.concatenate([targets, rising])
    assert_like_numpy(lambda xp, *operands: xp.searchsorted(*operands, side), rising, targets)
