import numpy as np
import pytest

import eagerops as eo
from tests.array.strategies import NUMPY_DTYPES, special_values
from tests.helpers import assert_like_numpy, assert_same


@pytest.mark.parametrize("dtype", NUMPY_DTYPES)
def test_order_over_the_whole_range(dtype):
    x = np.random.default_rng(0).permutation(np.tile(special_values(dtype), 5))
    for values in x, x[x == x]:
        for name in "max min argmax argmin sort unique".split():
            assert_like_numpy(lambda xp, x, name=name: getattr(xp, name)(x), values)
    assert_like_numpy(lambda xp, x: xp.argsort(x, stable=True), x)
    for side in "left", "right":
        assert_like_numpy(lambda xp, x, side=side: xp.searchsorted(xp.sort(x), x, side=side), x)


@pytest.mark.parametrize("length", [5, 3000])
def test_top_k_of_infinities_and_ties(length):
    values = np.float32([-np.inf, np.finfo("f").min, 1, 1, np.inf])
    x = np.random.default_rng(0).choice(values, (2, length))
    for k in 3, length:
        assert_same(eo.topk(x, k).indices, np.argsort(-x, stable=True)[:, :k])


def test_descending_sorts_are_stable():
    x = eo.asarray([1, 3, np.nan, 3, 1], eo.float32)
    assert eo.argsort(x, descending=True).tolist() == [2, 1, 3, 0, 4]
    values, indices = eo.topk(x[[0, 1, 3, 4]], 3)
    assert (values.tolist(), indices.tolist()) == ([3, 3, 1], [1, 2, 0])
    with pytest.raises(ValueError, match="no 6 elements"):
        eo.topk(x, 6)
