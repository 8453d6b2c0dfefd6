import numpy as np
import pytest

import eagerops as eo
from eagerops import linalg
from tests.array.linalg.matrices import EMPTY, KINDS, normal, with_singular_values
from tests.helpers import assert_like_numpy, assert_same
from tests.trace.ways import assert_all_ways_agree


def lstsq(xp, *arguments):
    return xp.linalg.lstsq(*arguments)


def of_each_rank(m, n, dtype):
    ranks = range(min(m, n) + 1)
    return np.stack([normal(m, k, dtype=dtype) @ normal(k, n, seed=1) for k in ranks])


@pytest.mark.parametrize("dtype", KINDS)
def test_ranks_and_pseudo_inverses(dtype):
    for shape in (4, 4), (7, 3), (2, 5):
        a = of_each_rank(*shape, dtype)
        assert_same(linalg.matrix_rank(a), np.arange(len(a)))
        assert_same(linalg.pinv(a), np.linalg.pinv(a, rtol=None), atol=1e-11)
    for shape in EMPTY:
        assert_same(linalg.matrix_rank(np.ones(shape, dtype)), np.zeros(shape[0], int))
        assert_like_numpy(lambda xp, a: xp.linalg.pinv(a), np.ones(shape, dtype))


def test_tolerances_broadcast_and_follow_the_dtype():
    a = with_singular_values(np.array([1, 1e-2, 1e-4, 1e-9]), 5, 4)
    stack, rtol = np.stack([a, a * 1e10]), np.array([1e-1, 1e-3])
    assert linalg.matrix_rank(stack, rtol=rtol).tolist() == [1, 2]
    assert_like_numpy(lambda xp, a, r: xp.linalg.pinv(a, rtol=r), stack, rtol, ulps=1e5)
    assert linalg.matrix_rank(stack).tolist() == [4, 4]
    assert linalg.matrix_rank(stack.astype(np.float32)).tolist() == [3, 3]


@pytest.mark.parametrize("dtype", KINDS)
def test_lstsq_of_any_shape_and_rank(dtype):
    empty = [np.ones(shape, dtype) for shape in [(0, 2), (3, 0), (0, 0)]]
    for a in (
        *of_each_rank(6, 3, dtype),
        *of_each_rank(2, 4, dtype),
        normal(3, 3, dtype=dtype),
        *empty,
    ):
        assert_like_numpy(lstsq, a, normal(len(a), 2, dtype=dtype), atol=1e-12)


def test_lstsq_of_a_vector_with_a_tolerance():
    a = with_singular_values(np.array([1, 1e-2, 1e-4]), 5, 3)
    for rcond in 1e-3, 0, -1:
        assert_like_numpy(lstsq, a, normal(5), rcond, ulps=1e5)
    assert_like_numpy(lstsq, a, normal(4))
    with pytest.raises(linalg.LinAlgError, match="5 rows"):
        linalg.lstsq(a, normal(4, 2))
    with pytest.raises(linalg.LinAlgError, match="NaN"):
        linalg.lstsq(a * np.nan, normal(5), 0)


def test_an_ill_conditioned_fit_keeps_the_digits_that_normal_equations_lose():
    a, x = np.vander(np.linspace(0, 1, 40), 12), normal(12, 1)
    assert_same(linalg.lstsq(a, a @ x).solution, x, atol=1e-7)


def test_lstsq_takes_stacks():
    a, b = normal(2, 5, 3), normal(5, 2)
    each = [np.linalg.lstsq(matrix, b) for matrix in a]
    assert_same(linalg.lstsq(a, b), [*map(np.stack, zip(*each, strict=True))], atol=1e-13)


def test_an_infinite_element_gives_nan_and_not_zeros():
    assert np.isnan(linalg.pinv(np.diag([1, np.inf])[None]).numpy()).all()


def test_a_constant_matrix_exports():
    for a in normal(4, 2), normal(2, 4):
        b = normal(len(a), 2)
        assert_all_ways_agree(lambda b, a=a: linalg.lstsq(a, b), [b], atol=1e-13)


def test_all_ways_agree():
    matrices = normal(5, 2), normal(2, 4), np.ones((3, 2)), np.ones((0, 2))
    calls = [(a, normal(len(a), 2)) for a in matrices]
    assert_all_ways_agree(lambda *x: lstsq(eo, *x), *calls, oracle=np.linalg.lstsq, atol=1e-13)
