import numpy as np
import pytest

from eagerops import linalg
from tests.array.linalg.matrices import (
    EMPTY,
    KINDS,
    arrays,
    assert_near,
    assert_orthonormal,
    hard,
    normal,
)
from tests.helpers import assert_like_numpy
from tests.trace.ways import assert_all_ways_agree


@pytest.mark.parametrize("dtype", KINDS)
@pytest.mark.parametrize("mode", ["reduced", "complete"])
def test_the_factors_have_lapacks_signs(dtype, mode):
    shapes = [(2, 1, 1), (2, 4, 4), (2, 6, 3), (2, 3, 6), *EMPTY]
    plain = np.stack([np.eye(3), -np.eye(3), np.eye(3)[::-1], np.zeros((3, 3))]).astype(dtype)
    for a in [plain, *(normal(*shape, dtype=dtype) for shape in shapes)]:
        assert_like_numpy(lambda xp, a: xp.linalg.qr(a, mode=mode), a, atol=1e-13)


@pytest.mark.parametrize("dtype", KINDS)
def test_hard_matrices(dtype):
    for shape in (9, 9), (20, 5), (4, 7):
        a = hard(*shape, dtype)
        q, r = arrays(linalg.qr(a, mode="complete"))
        assert_orthonormal(q, 20)
        assert_near(q @ r, a, 30)
        np.testing.assert_array_equal(r, np.triu(r))


def test_nan_and_a_wrong_mode():
    assert np.isnan(linalg.qr(np.full((1, 3, 2), np.nan)).Q.numpy()).all()
    with pytest.raises(ValueError, match="'reduced' or 'complete'"):
        linalg.qr(np.eye(2), mode="full")


def test_all_ways_agree():
    calls = [[normal(*shape, dtype=np.float32)] for shape in [(4, 2), (3, 5), (1, 1), (0, 2)]]
    assert_all_ways_agree(linalg.qr, *calls, oracle=np.linalg.qr, ulps=1)
