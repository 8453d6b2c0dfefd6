import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import eagerops as eo
from tests.array.strategies import NUMPY_DTYPES, arrays
from tests.helpers import assert_like_numpy, assert_same

rng = np.random.default_rng(0)
logits = (rng.standard_normal((3, 4, 5)) * 30).astype(np.float32)


@pytest.mark.parametrize("dtype", NUMPY_DTYPES)
@pytest.mark.parametrize(
    "shapes",
    [
        ((3,), (3,)),
        ((2, 3), (3,)),
        ((3,), (2, 3, 2)),
        ((2, 1, 2, 3), (3, 3, 2)),
        ((2, 0), (0, 3)),
        ((0, 2), (2, 3)),
        ((2, 3), (2, 3)),
        ((), (2,)),
    ],
)
def test_matmul(dtype, shapes):
    x, y = (
        np.asarray(np.random.default_rng(1).integers(0, 20, shape)).astype(dtype)
        for shape in shapes
    )
    assert_like_numpy(lambda xp, x, y: x @ y, x, y, ulps=1)
    assert_like_numpy(lambda xp, x, y: xp.dot(x, y), x, y, ulps=1)


@given(arrays(st.sampled_from(NUMPY_DTYPES[:-3]), (2, 3, 2)))
def test_integer_products_wrap_around(x):
    assert_like_numpy(lambda xp, x: xp.tensordot(x, x, ([0, 1], [2, 1])), x)
    assert_like_numpy(lambda xp, x: xp.vecdot(x, x[0], axis=-2), x)
    assert_like_numpy(lambda xp, x: xp.einsum("abc,cbd->ad", x, x), x)
    assert_like_numpy(lambda xp, x: xp.einsum("abc->b", x), x)


@pytest.mark.parametrize(
    ("subscripts", "shapes"),
    [
        ("ij,jk", [(2, 3), (3, 4)]),
        ("bsh,bs->bh", [(2, 3, 4), (2, 3)]),
        ("ii->i", [(3, 3)]),
        ("ii", [(3, 3)]),
        ("...ij,...jk->...ik", [(5, 2, 3), (3, 4)]),
        ("i,i,i->", [(3,)] * 3),
        ("ij,jk", [(2, 3), (4, 4)]),
        ("ijk", [(2, 3)]),
    ],
)
def test_einsum(subscripts, shapes):
    operands = [
        np.random.default_rng(2).integers(0, 9, shape).astype(np.float32) for shape in shapes
    ]
    assert_like_numpy(lambda xp, *operands: xp.einsum(subscripts, *operands), *operands)


@pytest.mark.parametrize("order", [None, 0, 1, 2, 3, np.inf, -np.inf])
def test_norm(order):
    expected = np.linalg.norm(logits, order, axis=1, keepdims=True)
    assert_same(eo.norm(logits, order, axis=1, keepdims=True), expected, ulps=16)


def test_normalize_leaves_a_zero_row_zero():
    assert_same(
        eo.normalize(np.array([[3, 4], [0, 0]], np.float32)), np.float32([[0.6, 0.8], [0, 0]]), 2
    )


@pytest.mark.parametrize("dtype", [np.float32, np.int64])
@pytest.mark.parametrize(
    ("equation", "shapes"),
    [
        ("bqd,bkd->bqk", [(0, 3, 4), (0, 3, 4)]),
        ("...qd,...kd", [(0, 1, 3, 4), (1, 2, 3, 4)]),
        ("ij,kj", [(3, 0), (3, 0)]),
        ("bc,acbd->bdac", [(3, 3), (3, 3, 3, 0)]),
        ("i,i", [(0,), (0,)]),
    ],
)
def test_einsum_of_nothing(equation, shapes, dtype):
    operands = [np.ones(shape, dtype) for shape in shapes]
    assert_same(eo.einsum(equation, *operands), np.einsum(equation, *operands))
