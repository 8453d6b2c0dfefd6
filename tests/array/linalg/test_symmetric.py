import numpy as np
import pytest

import eagerops as eo
from eagerops import linalg
from tests.array.linalg.matrices import (
    EMPTY_SQUARES,
    KINDS,
    adjoint,
    arrays,
    assert_near,
    assert_orthonormal,
    hard,
    hilbert,
    normal,
)
from tests.helpers import assert_like_numpy, assert_same
from tests.trace.ways import assert_all_ways_agree, run, stock_session


def positive_definite(*shape, dtype=np.float64):
    a = normal(*shape, dtype=dtype)
    return a @ adjoint(a) + np.eye(shape[-1], dtype=dtype)


@pytest.mark.parametrize("dtype", KINDS)
@pytest.mark.parametrize("upper", [False, True])
def test_cholesky_reads_one_triangle(dtype, upper):
    for shape in [(2, 1, 1), (3, 6, 6), *EMPTY_SQUARES]:
        a, unread = positive_definite(*shape, dtype=dtype), np.tri(shape[-1], k=-1, dtype=bool)
        factor = linalg.cholesky(np.where(unread if upper else unread.T, np.nan, a), upper=upper)
        assert_same(factor, np.linalg.cholesky(a, upper=upper), atol=1e-14)


def test_cholesky_of_hard_matrices():
    scales = np.logspace(-100, 100, 11)
    a = np.stack([hilbert(11), positive_definite(11, 11) * scales * scales[:, None]])
    lower = linalg.cholesky(a).numpy()
    np.testing.assert_allclose(lower @ lower.mT, a, rtol=1e-13)
    assert np.isnan(linalg.cholesky(np.full((1, 1, 1), np.nan)).item())


def test_a_matrix_that_is_not_positive_definite_fails_in_every_way():
    good = eo.asarray(positive_definite(1, 3, 3))
    fused, session = eo.fuse(linalg.cholesky), stock_session(eo.export(linalg.cholesky, good))
    assert_same(fused(good), np.linalg.cholesky(good.numpy()), atol=1e-14)
    for matrix in [[1.0, 2], [2, 1]], [[1.0, 1], [1, 1]], [[-1.0, 0], [0, 1]], [[0.0, 0], [0, 0]]:
        a = np.stack([np.eye(2), matrix])
        for way in linalg.cholesky, fused:
            with pytest.raises(linalg.LinAlgError, match="not positive definite"):
                way(eo.asarray(a))
        with pytest.raises(Exception, match="not positive definite"):
            run(session, a)


@pytest.mark.parametrize("dtype", KINDS)
def test_eigh_of_hard_matrices(dtype):
    for n in 1, 2, 3, 7, 16:
        a = hard(n, n, dtype)
        a = a + adjoint(a)
        w, v = arrays(linalg.eigh(np.tril(a)))
        assert_near(w[:, None], np.linalg.eigvalsh(a)[:, None], 30)
        assert_orthonormal(v, 40)
        assert_near(v * w[:, None] @ adjoint(v), a, 60)
    for shape in EMPTY_SQUARES:
        assert_like_numpy(lambda xp, a: xp.linalg.eigh(a), np.ones(shape, dtype))


def test_small_eigenvalues_of_a_scaled_matrix_keep_their_digits():
    scales = np.logspace(-60, 0, 6)[[2, 5, 0, 3, 1, 4]]
    easy = positive_definite(1, 6, 6)
    w = linalg.eigvalsh(easy * scales * scales[:, None]).numpy()
    least = 1 / np.linalg.norm(np.linalg.inv(easy[0]) / scales / scales[:, None], 2)
    np.testing.assert_allclose(w[0, 0], least, rtol=1e-13)
    expected = np.linalg.slogdet(easy).logabsdet + 2 * np.log(scales).sum()
    np.testing.assert_allclose(np.log(w).sum(), expected, rtol=1e-14)


def test_eigh_of_a_matrix_that_is_not_finite_is_nan():
    a = positive_definite(3, 3, 3)
    a[0, 2, 1], a[1, 0, 0] = np.nan, np.inf
    for y in arrays(linalg.eigh(a)):
        assert np.isnan(y[:2]).all()
        assert np.isfinite(y[2]).all()


def test_all_ways_agree():
    calls = [[positive_definite(n, n, dtype=np.complex64)] for n in (2, 5, 1, 0)]
    assert_all_ways_agree(lambda a: (linalg.eigh(a), linalg.cholesky(a)), *calls, ulps=1)
    assert_same(linalg.eigh(*calls[1]).eigenvalues, np.linalg.eigvalsh(*calls[1]), ulps=1)
