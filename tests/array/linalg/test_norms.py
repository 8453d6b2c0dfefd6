import numpy as np
import pytest

import eagerops as eo
from tests.array.linalg.matrices import EMPTY, normal
from tests.helpers import assert_like_numpy
from tests.trace.ways import assert_all_ways_agree


@pytest.mark.parametrize("order", [2, 1, 0, -1, 0.5, 3, np.inf, -np.inf, "fro"])
def test_vector_norms(order):
    def norm(xp, x, axis, keepdims=False):
        return xp.linalg.vector_norm(x, axis=axis, keepdims=keepdims, ord=order)

    x = normal(2, 3, 4)
    x[0, 0, :2] = 0, np.nan
    for each in x, np.ones((2, 0, 3)), np.ones((0, 2, 3)), normal(2, 3, 4, dtype=np.complex64):
        assert_like_numpy(norm, each, 1, ulps=8)
    assert_like_numpy(norm, x, (2, 0), True, ulps=8)
    assert_like_numpy(norm, np.array([-128, 3], np.int8), None, ulps=8)


@pytest.mark.parametrize("order", ["fro", "nuc", 1, -1, 2, -2, np.inf, -np.inf, 3])
def test_matrix_norms(order):
    def norm(xp, x, keepdims=False):
        return xp.linalg.matrix_norm(x, keepdims=keepdims, ord=order)

    for x in normal(2, 3, 4), normal(2, 4, 3, dtype=complex), *map(np.ones, EMPTY), np.ones(3):
        assert_like_numpy(norm, x, ulps=16)
    assert_like_numpy(norm, normal(2, 3, 4), True, ulps=16)


def test_all_ways_agree():
    def norms(xp, x):
        return xp.linalg.vector_norm(x, ord=3), xp.linalg.matrix_norm(x, ord=1, keepdims=True)

    calls = [[normal(*shape)] for shape in [(2, 3), (5, 1), (2, 0)]]
    assert_all_ways_agree(lambda x: norms(eo, x), *calls, oracle=lambda x: norms(np, x), ulps=8)
