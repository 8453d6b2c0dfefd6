import numpy as np
from hypothesis import given
from hypothesis import strategies as st

import eagerops as eo
from tests.array.strategies import arrays, shapes
from tests.helpers import assert_like_numpy, assert_same


@given(arrays())
def test_unique_all(x):
    values, first, inverse, counts = eo.unique_all(x)
    expected = np.unique(x, True, True, True, equal_nan=False)
    assert_same((values, first, counts), (expected[0], expected[1], expected[3]))
    assert_same(values[inverse], x)


@given(arrays(shape=shapes(1)), st.data())
def test_membership_and_differences(x, data):
    assert_like_numpy(lambda xp, x, y: xp.isin(x, y), x, data.draw(arrays(x.dtype)))
    assert_like_numpy(lambda xp, x: xp.nonzero(x), x)
    assert_like_numpy(lambda xp, x: xp.diff(x, n=2, axis=0, prepend=x), x)
