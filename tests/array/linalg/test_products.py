import numpy as np
import pytest

import eagerops as eo
from eagerops import linalg
from tests.array.linalg.matrices import EMPTY, EMPTY_SQUARES, normal
from tests.helpers import assert_like_numpy
from tests.trace.ways import assert_all_ways_agree


def whole(*shape, dtype=np.int32):
    return (normal(*shape) * 3).astype(int).astype(dtype)


@pytest.mark.parametrize(
    ("left", "right", "axis"),
    [
        ((3,), (3,), -1),
        ((4, 3), (3,), -1),
        ((0, 3), (3,), -1),
        ((3, 2), (4, 3, 1), -2),
        ((3,), (3, 2), 0),
        ((2,), (2,), -1),
        ((4, 3), (1,), -1),
    ],
)
def test_cross(left, right, axis):
    def cross(xp, x, y):
        return xp.linalg.cross(x, y, axis=axis)

    assert_like_numpy(cross, whole(*left), whole(*right)[::-1].copy())
    assert_like_numpy(cross, normal(*left, dtype=complex), normal(*right, seed=1), atol=1e-15)


@pytest.mark.parametrize("dtype", [np.bool_, np.int8, np.float32, np.complex128])
def test_diagonals_and_traces(dtype):
    def both(xp, x, offset):
        return xp.linalg.diagonal(x, offset=offset), xp.linalg.trace(x, offset=offset)

    for shape in [(2, 3, 5), (2, 4, 2), (1, 1, 1), *EMPTY, (3,)]:
        for offset in -9, -3, -1, 0, 1, 4, 9:
            assert_like_numpy(both, whole(*shape, dtype=dtype), offset)
    assert_like_numpy(lambda xp, x: xp.linalg.trace(x, dtype="c8"), whole(1, 2, 2, dtype=dtype))


@pytest.mark.parametrize("dtype", [np.int32, np.float64, np.complex128])
def test_matrix_power(dtype):
    def power(xp, x, n):
        return xp.linalg.matrix_power(x, n)

    for shape in [(2, 3, 3), (1, 2, 3), *EMPTY_SQUARES]:
        x = whole(*shape) if dtype == np.int32 else normal(*shape, dtype=dtype)
        for n in -3, -1, 0, 1, 2, 5, 6, 0.5:
            if n != 0.5 or shape[1] == shape[2]:
                assert_like_numpy(power, x, n, ulps=1e4, atol=1e-15)


def test_outer_and_the_other_products():
    x, y = normal(3, dtype=complex), normal(3, dtype=complex, seed=1)
    assert_like_numpy(lambda xp, x, y: xp.linalg.outer(x, y), x, y, ulps=4)
    assert_like_numpy(lambda xp, x, y: xp.linalg.outer(x[None], y), x, y)
    assert_like_numpy(lambda xp, x, y: xp.linalg.vecdot(x, y), x, y, ulps=8)
    assert_like_numpy(lambda xp, x, y: xp.linalg.tensordot(x, y, axes=1), x, y, ulps=8)
    assert (linalg.matmul, linalg.matrix_transpose) == (eo.matmul, eo.matrix_transpose)


def test_all_ways_agree():
    def function(xp, a, x):
        powers = [xp.linalg.matrix_power(a, n) for n in (0, 3)]
        return *powers, xp.linalg.trace(a, offset=1), xp.linalg.cross(x, x * x)

    calls = [(whole(n, n), whole(n, 3)) for n in (2, 4, 0)]
    assert_all_ways_agree(lambda *x: function(eo, *x), *calls, oracle=lambda *x: function(np, *x))
