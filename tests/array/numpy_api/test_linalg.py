import inspect

import numpy as np
import pytest

import eagerops as eo
from eagerops._array.numpy_api import linalg
from tests.array.linalg.matrices import EMPTY, KINDS, adjoint, arrays, assert_near, normal
from tests.helpers import assert_like_numpy, assert_same
from tests.trace.ways import assert_all_ways_agree


def check(name, *arguments, ulps=0, atol=1e-12, **options):
    def call(xp, *arguments):
        return getattr(np.linalg if xp is np else linalg, name)(*arguments, **options)

    assert_like_numpy(call, *arguments, ulps=ulps, atol=atol)


def test_the_names_and_signatures_are_numpys():
    def parameters(function):
        return [
            (x.name, x.kind, x.default) for x in inspect.signature(function).parameters.values()
        ]

    assert set(linalg.__all__) == set(np.linalg.__all__)
    for name in set(linalg.__all__) - {"LinAlgError"}:
        assert parameters(getattr(linalg, name)) == parameters(getattr(np.linalg, name)), name


@pytest.mark.parametrize("name", ["slogdet", "qr", "svd", "eigh", "eig"])
def test_results_have_numpys_fields_and_dtypes(name):
    a = [[[2, 1], [1, 3]]]
    result, expected = (getattr(each, name)(a) for each in (linalg, np.linalg))
    assert result._fields == expected._fields
    assert_same([*map(abs, result)], [*map(abs, expected)], ulps=8)
    assert [y.dtype for y in result] == [y.dtype for y in expected]


def test_systems_and_powers():
    a = normal(2, 3, 3)
    for name, *others in ("solve", normal(2, 3, 1)), ("inv",), ("det",), ("matrix_power", -2):
        check(name, a, *others)
    check("cholesky", a @ a.mT, upper=True)


@pytest.mark.parametrize("dtype", KINDS)
@pytest.mark.parametrize("mode", ["r", "raw"])
def test_the_other_modes_of_qr(dtype, mode):
    for shape in [(2, 5, 3), (2, 3, 5), (1, 3, 3), *EMPTY]:
        check("qr", normal(*shape, dtype=dtype), mode)
    check("qr", normal(2, 2), "unknown")


def test_one_triangle_stands_for_a_hermitian_matrix():
    a = normal(2, 4, 4, dtype=complex)
    for triangle in "L", "U", "u", "both":
        check("eigvalsh", a, triangle)
    check("svd", a, compute_uv=False, hermitian=True)
    check("pinv", a, hermitian=True)
    check("matrix_rank", np.tril(np.ones((1, 3, 3), complex)), hermitian=True)
    w, v = arrays(linalg.eigh(a, UPLO="U"))
    assert_near(np.triu(v * w[:, None] @ adjoint(v), 1), np.triu(a, 1), 40)


def test_eigenvalues_are_real_where_numpys_are_but_not_in_a_trace():
    real, turn = np.array([[[1.0, 2], [3, 4]]]), np.array([[[0.0, -2], [1, 0]]])
    for a in real, turn, real.astype(complex)[:, :1, :1], np.concatenate([real, turn]):
        check("eigvals", a)
    check("eig", real)
    assert_same(eo.fuse(linalg.eigvals)(real), np.linalg.eigvals(real).astype(complex), ulps=8)


def test_tolerances():
    a = np.diag([10, 1e-2, 1e-5, 5e-15])[None]
    for options in {}, {"rcond": 1e-4}, {"rtol": 1e-4}, {"rtol": None}, {"rcond": 1, "rtol": 1}:
        check("pinv", a, ulps=4, **options)
    for options in {}, {"tol": 5e-3}, {"rtol": 5e-3}, {"tol": 1, "rtol": 1}:
        check("matrix_rank", a, **options)
    for vector in np.zeros(3), np.arange(3.0), np.array(2.0):
        check("matrix_rank", vector)


@pytest.mark.parametrize("order", [None, "fro", "nuc", 0, 1, -1, 2, -2, 3, np.inf, -np.inf])
def test_norm(order):
    for x in normal(4), normal(3, 4), normal(2, 3, 4), np.array(-2.0):
        check("norm", x, order)
    for axis in 1, (1,), (2, 0), (0, 1, 2), (1, 1), 3:
        check("norm", normal(2, 3, 4), order, axis, keepdims=True)


@pytest.mark.parametrize("order", [None, 2, -2, 1, -1, np.inf, -np.inf, "fro", "nuc"])
def test_cond(order):
    check("cond", normal(2, 3, 3), order, ulps=100)
    check("cond", normal(1, 3, 2), order, ulps=100)
    check("cond", np.ones((2, 0, 0)), order)
    singular = np.stack([np.diag([1.0, 0]), np.zeros((2, 2))])
    if order == "nuc":  # NumPy fails on its own NaN.
        assert linalg.cond(singular, order).tolist() == [np.inf] * 2
    else:
        check("cond", singular, order)
    check("cond", np.full((1, 2, 2), np.nan), order)


def test_tensorsolve_and_tensorinv():
    check("tensorsolve", normal(2, 3, 6), normal(2, 3))
    check("tensorsolve", normal(2, 6, 3), normal(6), (0, 2))
    check("tensorsolve", normal(2, 3, 5), normal(2, 3))
    for count in 0, 1, 2:
        check("tensorinv", normal(2, 3, 6), count)


def test_multi_dot():
    for shapes in [
        [(3,), (3,)],
        [(2, 9), (9, 3), (3, 8), (8, 1), (1, 4)],
        [(4,), (4, 2), (2, 5), (5,)],
        [(6, 4), (4, 5), (5,)],
        [(2, 2), (2,), (2, 2)],
        [(2, 2)],
    ]:
        check("multi_dot", [normal(*shape) for shape in shapes])
    out, factors = eo.zeros((2, 2), eo.float64), [normal(2, 2)] * 3
    assert linalg.multi_dot(factors, out=out) is out
    assert_same(out, np.linalg.multi_dot(factors), atol=1e-14)


def test_multi_dot_takes_the_cheapest_order():
    # From the left, the first product would overflow.
    column, row = np.full((9, 1), 1e200), np.full((1, 9), 1e200)
    assert_same(linalg.multi_dot([column, row, 1 / column]), column * 9, ulps=4)


def test_all_ways_agree():
    def function(linalg, a):
        return (
            linalg.multi_dot([a, a, a[0]]),
            linalg.norm(a, 1, keepdims=True),
            linalg.cond(a, "fro"),
            linalg.tensorinv(a[None], 2),
        )

    calls = [[normal(n, n)] for n in (2, 5, 1)]
    assert_all_ways_agree(
        lambda a: function(linalg, a), *calls, oracle=lambda a: function(np.linalg, a), atol=1e-12
    )
