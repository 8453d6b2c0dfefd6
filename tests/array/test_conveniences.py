import numpy as np
import pytest
import scipy.special
from hypothesis import given

import eagerops as eo
from tests.array.strategies import arrays
from tests.helpers import assert_like_numpy, assert_same

SHORTHANDS = {
    "copy": lambda xp, x: xp.copy(x),
    "ascontiguousarray": lambda xp, x: xp.ascontiguousarray(x),
    "atleast": lambda xp, x: (xp.atleast_1d(x), xp.atleast_2d(x)),
    "stacks": lambda xp, x: (xp.hstack([x, x]), xp.vstack((x, x)), xp.column_stack([x, x])),
    "append": lambda xp, x: xp.append(x, x),
    "array_split": lambda xp, x: xp.array_split(xp.ravel(x), 3) + xp.array_split(x.ravel(), [1]),
    "nonzero": lambda xp, x: (xp.flatnonzero(x), xp.argwhere(x)),
    "nan_to_num": lambda xp, x: (xp.nan_to_num(x), xp.nan_to_num(x, nan=1, posinf=2, neginf=3)),
    "isclose": lambda xp, x: (xp.isclose(x, xp.flip(x)), xp.isclose(x, x, equal_nan=True)),
    "keywords": lambda xp, x: (xp.repeat(x, repeats=2), xp.tile(x, reps=2)),
    "methods": lambda xp, x: (x.repeat(2), x.repeat(2).take([], 0)),
}


@pytest.mark.parametrize("name", SHORTHANDS)
@given(x=arrays())
def test_shorthands(name, x):
    assert_like_numpy(SHORTHANDS[name], x)


@pytest.mark.parametrize(
    "function",
    [
        lambda xp, x: xp.clip(x, a_min=0, a_max=2),
        lambda xp, x: (xp.amax(x), xp.amin(x), xp.absolute(x), xp.around(x), x.round(1)),
        lambda xp, x: (x.dot(x), x.cumprod(), x.take([2, 0])),
        lambda xp, x: x[xp.argpartition(x, 1)[1]],
        lambda xp, x: (xp.arange(start=1, stop=4), xp.linspace(0, 1, 5, False)),
        lambda xp, x: xp.linspace(x.min(), x.max(), 5),
        lambda xp, x: [xp.hanning(length) for length in (0, 1, 2, 9)],
        lambda xp, x: xp.where(x > 0, 0, xp.finfo(x.dtype).min),
        lambda xp, x: (xp.full(2, -xp.finfo(xp.float16).max), x + xp.finfo(xp.float64).eps),
    ],
)
def test_usual_spellings(function):
    assert_like_numpy(function, np.float32([1.25, -3, 2.5]), ulps=2, atol=1e-15)


def test_python_values():
    array = np.float32([0.1, 2.675])
    x = eo.asarray(array)
    assert (x.nbytes, x.tobytes()) == (array.nbytes, array.tobytes())
    assert (round(x[1]), round(x[1], 1), f"{x[0]} {x.argmax()}") == (3, 2.7, "0.1 1")
    assert eo.allclose(x, array + 1e-7) and not eo.allclose(x, array + 1e-3)
    assert eo.array_equal(x, array) and not eo.array_equal(x, array[None])


@pytest.mark.parametrize("axis", [None, (0, 2), (2, 1), ()])
def test_softmax_over_several_axes(axis):
    x = np.random.default_rng(0).standard_normal((2, 3, 4), np.float32)
    assert_same(eo.softmax(x, axis), scipy.special.softmax(x, axis), atol=1e-6)
    assert_same(eo.log_softmax(x, axis), scipy.special.log_softmax(x, axis), atol=1e-5)
