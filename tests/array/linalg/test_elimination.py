import numpy as np
import pytest

import eagerops as eo
from eagerops import linalg
from tests.array.linalg.matrices import (
    EMPTY_SQUARES,
    EPSILON,
    KINDS,
    hilbert,
    normal,
    with_singular_values,
)
from tests.helpers import assert_like_numpy, assert_same
from tests.trace.ways import assert_all_ways_agree, run, stock_session

SINGULAR = [
    [[0.0]],
    [[1.0, 2], [2, 4]],
    [[1.0, 2, 3], [4, 5, 6], [7, 8, 9]],
    [[0.1, 0.7, 0.3], [0.9, 0.2, 0.6], [0.1, 0.7, 0.3]],
    [[1.0, 0, 3], [4, 0, 6], [7, 0, 8]],
    np.arange(25.0).reshape(5, 5),
]


def solve(xp, a, b):
    return xp.linalg.solve(a, b)


def determinants(xp, a):
    return xp.linalg.det(a), *xp.linalg.slogdet(a)


@pytest.mark.parametrize("dtype", KINDS)
def test_stacks_are_solved_and_inverted(dtype):
    for shape in [(3, 1, 1), (3, 2, 2), (2, 7, 7), (1, 30, 30), *EMPTY_SQUARES]:
        a = normal(*shape, dtype=dtype)
        assert_like_numpy(lambda xp, a: xp.linalg.inv(a), a, atol=1e-12)
        assert_like_numpy(determinants, a, ulps=200, atol=1e-14)
        for count in 0, 3:
            assert_like_numpy(solve, a, normal(*shape[:2], count), atol=1e-12)


@pytest.mark.parametrize(
    ("left", "right"),
    [((3, 3), (3,)), ((3, 3, 3), (3,)), ((3, 3), (2, 3, 1)), ((2, 1, 3, 3), (4, 3, 2))],
)
def test_the_batch_axes_of_a_system_broadcast(left, right):
    assert_like_numpy(solve, normal(*left), normal(*right), atol=1e-12)


@pytest.mark.parametrize(("left", "right"), [("f4", "f4"), ("i1", "f4"), ("?", "i8"), ("f4", "c8")])
def test_dtypes_are_numpys(left, right):
    a, b = np.array([[0, 2], [3, 1]], left), np.array([1, 5], right)
    assert_like_numpy(solve, a, b, ulps=2)


def test_half_precision_stays_and_strings_are_refused():
    a = np.array([[0, 2], [4, 1]], np.float16)
    assert_same(linalg.inv(a), np.linalg.inv(a.astype(float)).astype(np.float16))
    with pytest.raises(TypeError, match="not defined for string"):
        linalg.inv([["a"]])


@pytest.mark.parametrize("dtype", KINDS)
def test_ill_conditioned_and_badly_scaled_systems_leave_small_residuals(dtype):
    n = 12
    easy, scales = normal(n, n, dtype=dtype), np.logspace(-120, 120, n)
    tiny_pivot = easy.copy()
    tiny_pivot[0, 0] = 1e-30
    graded = with_singular_values(np.logspace(0, -15, n), n, n, dtype)
    a = np.stack([hilbert(n), graded, tiny_pivot, easy * scales, easy * scales[:, None]])
    b = a @ normal(len(a), n, 2)
    x = linalg.solve(a, b).numpy()
    assert (np.abs(a @ x - b) <= 4 * n * EPSILON * (np.abs(a) @ np.abs(x))).all()


def test_the_least_distance_from_singular_is_still_solved():
    assert_like_numpy(solve, np.array([[1, 1], [1, 1 + EPSILON]]), np.array([1.0, 2]), ulps=2)


def test_determinants_of_singular_extreme_and_odd_matrices():
    diagonals = [1e200, 1e200, -1e-300], [1e-160, 1e-160, 1e200], [1e200] * 3, [0, 1e300, 1e300]
    others = np.ones((3, 3)), np.eye(3)[::-1], np.eye(3)[[1, 2, 0]]
    assert_like_numpy(determinants, np.stack([*map(np.diag, diagonals), *others]), ulps=2000)
    assert linalg.det(np.array([[[1.0, 2], [2, 4]], [[2, 1], [0, 3]]])).tolist() == [0, 6]


def test_nan_spreads_within_its_own_matrix_only():
    a = normal(2, 3, 3)
    a[0, 1, 2] = np.nan
    assert_like_numpy(lambda xp, a: xp.linalg.inv(a), a, atol=1e-12)
    assert_like_numpy(lambda xp, a: xp.linalg.det(a), a, ulps=20)


def test_a_singular_system_fails_eagerly_fused_and_exported(tmp_path):
    def function(a):
        return linalg.solve(a * 2, a[:, :1].mT)

    good = eo.asarray(normal(1, 2, 2))
    fused, model = eo.fuse(function), eo.export(function, good)
    session, loaded = stock_session(model), eo.load(model)
    assert_same([fused(good), fused(good)], [function(good).numpy()] * 2)
    for matrix in SINGULAR:
        a = np.stack([np.eye(len(matrix)), matrix])
        for way in function, fused, linalg.inv, loaded, lambda a: linalg.inv(a * (0.3 + 0.7j)):
            with pytest.raises(np.linalg.LinAlgError, match="the matrix is singular") as raised:
                way(eo.asarray(a))
            assert isinstance(raised.value, eo.Error)
        with pytest.raises(Exception, match="the matrix is singular"):
            run(session, a)
    with pytest.raises(Exception, match="the matrix is not square"):
        run(session, normal(1, 2, 3))


@pytest.mark.parametrize("function", [linalg.inv, linalg.det, linalg.cholesky, linalg.eigh])
def test_a_matrix_must_be_square(function):
    for shape in (1, 2, 3), (1, 3, 2), (1, 0, 2), (3,), ():
        with pytest.raises(linalg.LinAlgError, match=r"not square|two dimensions"):
            function(np.ones(shape))


def test_the_right_hand_side_must_fit():
    for shape in (2,), (0,), (), (2, 4, 3), (2, 0, 3), (4, 3, 3):
        assert_like_numpy(solve, normal(2, 3, 3), np.ones(shape))


def test_all_ways_agree():
    def function(xp, a, b):
        return xp.linalg.solve(a, b), xp.linalg.det(a)

    calls = [
        (normal(*shape), normal(shape[-1])) for shape in [(2, 3, 3), (1, 6, 6), *EMPTY_SQUARES]
    ]
    assert_all_ways_agree(
        lambda *x: function(eo, *x), *calls, oracle=lambda *x: function(np, *x), atol=1e-12
    )
