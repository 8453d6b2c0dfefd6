import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.array.strategies import arrays, shapes
from tests.helpers import assert_like_numpy


@pytest.mark.parametrize("mode", ["constant", "edge", "reflect", "symmetric", "wrap"])
@given(x=arrays(shape=shapes(1)), before=st.integers(0, 9), after=st.integers(0, 2))
def test_pad(mode, x, before, after):
    assert_like_numpy(lambda xp, x: xp.pad(x, (before, after), mode), x)


def test_pad_with_a_value_for_each_side():
    fills = ((1, 2), (3, 4))
    assert_like_numpy(lambda xp, x: xp.pad(x, 1, constant_values=fills), np.zeros((2, 2), np.int32))
