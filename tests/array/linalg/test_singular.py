import numpy as np
import pytest

import eagerops as eo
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
from tests.helpers import assert_like_numpy, assert_same
from tests.trace.ways import assert_all_ways_agree, stock


@pytest.mark.parametrize("dtype", KINDS)
@pytest.mark.parametrize("full", [False, True])
def test_hard_matrices(dtype, full):
    for shape in (1, 1), (2, 2), (3, 3), (1, 4), (4, 7), (20, 5), (16, 16):
        a, k = hard(*shape, dtype), min(shape)
        u, s, vh = arrays(linalg.svd(a, full_matrices=full))
        expected = np.linalg.svd(a, full_matrices=full)
        assert [(y.shape, y.dtype) for y in (u, s, vh)] == [(y.shape, y.dtype) for y in expected]
        assert_near(s[:, None], expected.S[:, None], 40)
        assert (s[:, :-1] >= s[:, 1:]).all()
        assert_orthonormal(u, 40)
        assert_orthonormal(vh.mT, 40)
        assert_near(u[..., :k] * s[:, None] @ vh[:, :k], a, 60)


def test_rounding_does_not_build_up_over_many_rotations():
    a = normal(1, 64, 64)
    u, s, vh = arrays(linalg.svd(a))
    assert_orthonormal(u, 16)
    assert_near(u * s[:, None] @ vh, a, 24)


@pytest.mark.parametrize("full", [False, True])
def test_empty_matrices_have_bases_too(full):
    for shape in EMPTY:
        assert_like_numpy(lambda xp, a: xp.linalg.svd(a, full_matrices=full), np.ones(shape))
        assert_like_numpy(lambda xp, a: xp.linalg.svdvals(a), np.ones(shape))


def test_small_singular_values_of_scaled_matrices_keep_their_digits():
    q, scales = np.linalg.qr(normal(7, 7)).Q, np.logspace(-90, 30, 7)
    mixed = scales[[3, 0, 6, 1, 5, 2, 4]]
    a = np.stack([q * scales, q * scales[:, None], q * mixed, q * mixed[:, None]])
    assert_same(linalg.svdvals(a), np.tile(scales[::-1], (4, 1)), ulps=30)
    assert linalg.svdvals(np.diag([1e-250, -1, 0])[None]).tolist() == [[1, 1e-250, 0]]


def test_signs_do_not_depend_on_the_other_matrices_of_a_stack():
    a = np.stack([normal(5, 5), np.diag([1.0, -3, 2, 5, 4]), np.zeros((5, 5))])
    together = arrays(linalg.svd(a))
    for at in range(len(a)):
        assert_same(linalg.svd(a[at : at + 1]), [y[at : at + 1] for y in together], atol=1e-14)


def test_nan_is_refused_and_infinity_gives_nan():
    a = normal(2, 3, 3)
    a[0, 1, 1] = np.inf
    assert np.isnan(linalg.svd(a).S.numpy()).tolist() == [[True] * 3, [False] * 3]
    a[0, 1, 1] = np.nan
    with pytest.raises(linalg.LinAlgError, match="contains NaN"):
        linalg.svd(a)


def test_an_export_at_an_old_opset():
    model, a = eo.export(linalg.svd, normal(2, 2), opset=13), normal(3, 5)
    assert_same(linalg.svd(a), stock(model, a), atol=1e-14)


def test_all_ways_agree():
    shapes = [(2, 2), (5, 3), (3, 6), (0, 2)]
    calls = [[normal(*shape, dtype=np.float32)] for shape in shapes]
    assert_all_ways_agree(linalg.svd, *calls, [np.zeros((3, 3), np.float32)], ulps=1)
    assert_same(linalg.svd(*calls[1]).S, np.linalg.svd(*calls[1]).S, ulps=1)
