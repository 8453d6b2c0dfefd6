import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import eagerops as eo
from tests.array.strategies import NUMPY_DTYPES, arrays, axes, shapes
from tests.helpers import assert_like_numpy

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


@pytest.mark.cpu_only
def test_long_sums_do_not_drift():
    x = eo.full(10**7, 0.1, eo.float32)
    assert x.sum().item() == pytest.approx(1e6, rel=1e-6)
    assert x.mean().item() == pytest.approx(0.1, rel=1e-6)
    assert eo.norm(x).item() == pytest.approx(1e5**0.5, rel=1e-6)
    assert (x @ x).item() == pytest.approx(1e5, rel=1e-6)
    assert x.std().item() < 1e-7
