import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import eagerops as eo
from tests.array.strategies import NUMPY_DTYPES, arrays, axes, shapes, special_values
from tests.helpers import assert_like_numpy, assert_same

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")


@pytest.mark.parametrize("name", "sum prod max min any all count_nonzero".split())
@given(x=arrays(tame=True), keepdims=st.booleans(), data=st.data())
def test_exact_reductions(name, x, keepdims, data):
    axis = data.draw(axes(x.ndim))
    assert_like_numpy(lambda xp, x: getattr(xp, name)(x, axis=axis, keepdims=keepdims), x, ulps=1)


@pytest.mark.parametrize("name", ["mean", "var", "std"])
@given(dtype=st.sampled_from(NUMPY_DTYPES), shape=shapes(), ddof=st.integers(0, 2), data=st.data())
def test_moments(name, dtype, shape, ddof, data):
    x = np.random.default_rng(0).integers(0, 9, shape).astype(dtype)
    options = {"axis": data.draw(axes(x.ndim)), **({} if name == "mean" else {"ddof": ddof})}
    assert_like_numpy(lambda xp, x: getattr(xp, name)(x, **options), x, ulps=8)


@pytest.mark.parametrize("name", "argmax argmin cumsum cumprod sort argsort".split())
@given(x=arrays(tame=True), data=st.data())
def test_along_one_axis(name, x, data):
    axis = data.draw(st.none() | st.integers(-x.ndim - 1, x.ndim))
    options = {"stable": True} if "sort" in name else {}
    assert_like_numpy(lambda xp, x: getattr(xp, name)(x, axis=axis, **options), x, ulps=1)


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


@given(arrays())
def test_unique_all(x):
    values, first, inverse, counts = eo.unique_all(x)
    expected = np.unique(x, True, True, True, equal_nan=False)
    assert_same((values, first, counts), (expected[0], expected[1], expected[3]))
    assert_same(values[inverse], x)


@given(arrays(shape=shapes(1)), st.data())
def test_membership_and_differences(x, data):
    assert_like_numpy(lambda xp, x, y: xp.isin(x, y), x, data.draw(arrays(x.dtype)))
    assert_like_numpy(lambda xp, x: xp.nonzero(x), x)
    assert_like_numpy(lambda xp, x: xp.diff(x, n=2, axis=0, prepend=x), x)


@given(st.data())
def test_where(data):
    operand = arrays(shape=st.sampled_from([(), (3,), (2, 1)]))
    condition, x, y = data.draw(operand), data.draw(operand), data.draw(operand | st.just(2))
    assert_like_numpy(lambda xp, *operands: xp.where(*operands), condition, x, y)


@pytest.mark.parametrize("x", [-0.0, np.float32(-0.0), np.full(2, -0.0, np.float32)])
@pytest.mark.parametrize("y", [1.0, np.ones(2, np.float32)])
@pytest.mark.parametrize("condition", [np.array(True), np.array([True, True])])
def test_where_keeps_negative_zero(condition, x, y):
    assert np.signbit(eo.where(condition, x, y).numpy()).all()
    assert np.signbit(eo.where(~condition, y, x).numpy()).all()


@pytest.mark.cpu_only
def test_long_sums_do_not_drift():
    x = eo.full(10**7, 0.1, eo.float32)
    assert x.sum().item() == pytest.approx(1e6, rel=1e-6)
    assert x.mean().item() == pytest.approx(0.1, rel=1e-6)
    assert eo.norm(x).item() == pytest.approx(1e5**0.5, rel=1e-6)
    assert (x @ x).item() == pytest.approx(1e5, rel=1e-6)
    assert x.std().item() < 1e-7


def test_growing_shapes_compile_nothing_new():
    def step(length):
        x = eo.ones((2, length, 4), eo.float32)
        x[:, length - 1] = 2
        joined = eo.concat([x, x[:, -1:]], axis=1).reshape(2, -1)
        return eo.topk(eo.softmax(joined), length).values.mean(-1) + eo.arange(length).sum()

    step(2)
    before = eo.cache_info().misses
    for length in range(3, 30):
        step(length)
    assert eo.cache_info().misses == before


def test_a_function_of_several_ops_is_one_call():
    x = eo.ones(3, eo.float32)
    before = eo.cache_info()
    eo.logsumexp(x)
    after = eo.cache_info()
    assert after.hits + after.misses == before.hits + before.misses + 1


@pytest.mark.parametrize("name", ["argmax", "argmin"])
@pytest.mark.parametrize("axis", [None, 0, 1])
@pytest.mark.parametrize("special", [[], [np.nan, np.nan], [np.inf, -np.inf]], ids=str)
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_the_first_extreme_of_a_large_tensor(name, axis, special, dtype):
    rng = np.random.default_rng(0)
    x = rng.integers(-50, 50, (4, 20_000)).astype(dtype)
    x[2, rng.integers(20_000, size=len(special))] = special
    assert_like_numpy(lambda xp, x: getattr(xp, name)(x, axis), x)
