"""Arrays with NaN, infinities, signed zeros, extreme integers and empty axes."""

import ml_dtypes
import numpy as np
from hypothesis import strategies as st
from hypothesis.extra import numpy as hnp

from tests.helpers import DTYPES, FLOATS

NUMPY_DTYPES = [dtype for dtype in DTYPES if dtype.name != "bfloat16"]
dtypes = st.sampled_from(NUMPY_DTYPES)


def shapes(min_dims=0, max_dims=3, min_side=0):
    return hnp.array_shapes(min_dims=min_dims, max_dims=max_dims, min_side=min_side, max_side=4)


def special_values(dtype):
    if dtype.kind == "b":
        return np.array([False, True])
    if dtype in FLOATS:
        info = ml_dtypes.finfo(dtype)
        large = [info.max, info.min, info.smallest_normal, np.inf, -np.inf, np.nan]
        return np.array([0.0, -0.0, 1, -1, 0.5, -2.5, 3, 1.5, -7, 1e-3, 100.25, *large], dtype)
    low, high = np.iinfo(dtype).min, np.iinfo(dtype).max
    values = [0, 1, 2, 3, 7, 39, 100, high, high - 1, high // 2, high // 2 + 2, 2**31, 2**53 + 1]
    values += [-1, -2, -7, low, low + 1]
    return np.array([value for value in values if low <= value <= high], dtype)


@st.composite
def arrays(draw, dtype=dtypes, shape=None, tame=False):
    """`tame` values are small and whole, so that their sums are exact in any order."""
    dtype = draw(dtype) if isinstance(dtype, st.SearchStrategy) else dtype
    shape = draw(shapes()) if shape is None else shape
    shape = draw(shape) if isinstance(shape, st.SearchStrategy) else shape
    pool = special_values(dtype)
    if tame and dtype in FLOATS:
        pool = np.array([0, 1, -1, 2, -2, 1, 2, np.nan, np.inf], dtype)
    rng = np.random.default_rng(draw(st.integers(0, 2**16)))
    return np.asarray(rng.choice(pool, shape), dtype)


def axes(ndim):
    """Mostly valid."""
    one = st.integers(-ndim - 1, ndim)
    return st.none() | one | hnp.valid_tuple_axes(ndim)
