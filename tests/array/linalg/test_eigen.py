import numpy as np
import pytest
from scipy.linalg import block_diag, companion

from eagerops import linalg
from tests.array.linalg.matrices import EMPTY_SQUARES, KINDS, arrays, assert_near, hard, normal
from tests.helpers import assert_same
from tests.trace.ways import assert_all_ways_agree


def slow_to_converge(n):
    a, path = normal(n, n), np.eye(n, k=1) + np.eye(n, k=-1)
    cycle, q = np.roll(np.eye(n), 1, axis=0), np.linalg.qr(a).Q
    jordan = np.eye(n) + np.eye(n, k=1)
    return np.stack([cycle, path, path + 2 * np.eye(n), a - a.T, q, q @ jordan @ q.T, np.tril(a)])


def assert_same_set(actual, expected, rtol):
    distances = np.abs(actual[..., None] - expected[..., None, :])
    assert (distances.min(-2) <= rtol * np.abs(expected)).all()
    assert (distances.min(-1) <= rtol * np.abs(actual)).all()


@pytest.mark.parametrize("dtype", KINDS)
@pytest.mark.parametrize("n", [1, 2, 3, 4, 9])
def test_hard_matrices_leave_small_residuals(dtype, n):
    a = np.concatenate([hard(n, n, dtype), slow_to_converge(n)])
    w, v = arrays(linalg.eig(a))
    assert_near(a + (a @ v - v * w[:, None]), a.astype(complex), 100)
    np.testing.assert_allclose(np.linalg.norm(v, axis=-2), 1, rtol=1e-14)
    assert_same_set(w[:3], np.linalg.eigvals(a[:3]), 1e-12)
    assert_same(linalg.eigvals(a), w)


def test_a_real_matrix_has_exactly_real_or_conjugate_results():
    w, v = arrays(linalg.eig(normal(8, 7, 7)))
    assert 0 < (w.imag == 0).mean() < 1
    assert not v.mT[w.imag == 0].imag.any()
    for y in w, v.mT:
        np.testing.assert_array_equal(y[w.imag > 0], np.roll(y, -1, 1)[w.imag > 0].conj())
    assert ((v.imag == 0) & (np.abs(v) == np.abs(v).max(-2, keepdims=True))).any(-2).all()


def test_balancing_keeps_the_digits_of_scaled_and_triangular_matrices():
    a, scales, roots = normal(6, 6), np.logspace(-40, 40, 6), np.logspace(-5, 5, 6)
    defective, order = np.tril(np.ones((6, 6))), [4, 0, 3, 5, 1, 2]
    blocks = block_diag(a[:3, :3], a[3:, 3:] * 1e-30)
    cases = [
        (a * scales / scales[:, None], np.linalg.eigvals(a)),
        (companion(np.poly(roots)), roots),
        (defective[order][:, order], np.ones(6)),
        (blocks[order][:, order], np.linalg.eigvals(blocks)),
    ]
    matrices, expected = map(np.stack, zip(*cases, strict=True))
    assert_same_set(linalg.eigvals(matrices).numpy(), expected, 1e-10)


def test_small_eigenvalues_of_a_graded_matrix_keep_their_digits():
    a, scales = normal(5, 5), np.logspace(-30, 30, 5)
    w = linalg.eigvals(np.stack([a * scales, a * scales[:, None]])).numpy()
    # Scales this far apart leave each eigenvalue a ratio of two trailing minors.
    minors = np.array([np.linalg.det(a[at:, at:]) for at in range(6)])
    assert_same_set(w, scales * minors[:-1] / minors[1:], 1e-12)


def test_equal_pairs_of_imaginary_eigenvalues_come_apart():
    a = np.array([[[0.0, -2, 0, -2], [2, 0, -2, 0], [0, 2, 0, -2], [2, 0, 2, 0]]])
    assert_same_set(linalg.eigvals(a).numpy(), np.array([1j, -1j]) * 8**0.5, 1e-14)


def test_a_triangular_matrix_keeps_its_order():
    a = np.array([[[3.0, 0, 0], [0, 1, 5], [0, 0, 2]]])
    assert_same(linalg.eig(a), [y.astype(complex) for y in np.linalg.eig(a)], ulps=4)


def test_empty_and_unfit_matrices():
    for shape in EMPTY_SQUARES:
        expected = np.ones(shape[:2], complex), np.ones(shape, complex)
        assert_same(linalg.eig(np.ones(shape)), expected)
    for a in np.full((1, 3, 3), np.nan), np.diag([1, np.inf])[None], np.ones((1, 2, 3)):
        with pytest.raises(linalg.LinAlgError, match=r"not (finite|square)"):
            linalg.eigvals(a)


def test_all_ways_agree():
    calls = [[normal(n, n, dtype=np.float32)] for n in (2, 5, 1, 0)]
    assert_all_ways_agree(linalg.eig, *calls, ulps=1)
    assert linalg.eig(*calls[0]).eigenvectors.dtype == np.complex64
