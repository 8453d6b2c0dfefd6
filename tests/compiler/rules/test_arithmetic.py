import numpy as np
import pytest

from eagerops import ops
from tests.helpers import FLOATS, assert_same


def test_integer_powers_are_exact():
    assert ops.Pow([3, -1, 2, 1, 0], [39, -3, -1, -9, 0]).tolist() == [3**39, -1, 0, 1, 1]


@pytest.mark.parametrize("dtype", FLOATS)
def test_clip_leaves_an_unbounded_side_alone(dtype):
    x = np.array([-np.inf, 1, np.inf], dtype)
    assert_same(ops.Clip(x, 0), np.array([0, 1, np.inf], dtype))
    assert_same(ops.Clip(x, None, 0), np.array([-np.inf, 0, 0], dtype))
    assert_same(ops.Clip(x), x)
