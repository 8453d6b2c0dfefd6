"""Formulas that very large tensors go through in pieces, here with a lower limit."""

import numpy as np
import pytest

import eagerops as eo
import eagerops.numpy as enp
from eagerops._array import broadcasting
from eagerops._compiler import pieces
from tests.array.test_tuning import assert_agrees, assigned, drawn
from tests.helpers import assert_same

pytestmark = pytest.mark.cpu_only


def forget():
    eo.clear_cache()
    broadcasting._hint_for.cache_clear()


@pytest.fixture(autouse=True)
def cuts(monkeypatch):
    """One entry for each loop over pieces that is compiled."""
    made, joined = [], pieces.joined
    monkeypatch.setattr(pieces, "WORTH_CUTTING", 20_000)
    monkeypatch.setattr(pieces, "WORTH_CUTTING_LONG_FORMULA", 20_000)
    monkeypatch.setattr(pieces, "joined", lambda *given: made.append(given) or joined(*given))
    forget()
    yield made
    forget()


@pytest.mark.parametrize(
    ("function", "dtype"),
    [
        (lambda xp, x, y: x + y, "float16"),
        (lambda xp, x, y: xp.where(y > 3, x, y), "float32"),
        (lambda xp, x, y: xp.where(y, x, False), "bool"),
        (lambda xp, x, y: x // y, "int64"),
        (lambda xp, x, y: (x / 7).astype("float16"), "int32"),
        (lambda xp, x, y: (x + 1j) * (y - 2j), "uint8"),
    ],
)
@pytest.mark.parametrize(
    "shapes",
    [
        [((3, 7001), (3, 7001)), ((3, 7001), (3, 1)), ((20_001, 1), (1, 2)), ((0, 3), (1, 3))],
        [((101, 67, 3), (3,)), ((1, 7001, 3), (1,)), ((2, 2, 2), (2,))],
        [((20_001,), ()), ((1,), ())],
    ],
)
def test_elementwise_functions(function, dtype, shapes, cuts):
    assert_agrees(function, *([drawn(x, dtype), np.flip(drawn(y, dtype))] for x, y in shapes))
    assert cuts


def test_one_node_is_left_whole(cuts):
    assert_agrees(lambda xp, x: x + x, [drawn((30_000,), "float32")])
    assert not cuts


def test_lengths_that_differ_beyond_the_last_piece():
    with pytest.raises(ValueError, match="broadcast"):
        eo.ones((32_000, 2), eo.float16) + eo.ones((32_001, 1), eo.float16)
    with pytest.raises(ValueError, match="broadcast"):
        eo.ones(32_000, eo.float16) + eo.ones(1000, eo.float16)


def test_transforms_of_many_rows(cuts):
    x = drawn((2, 101, 120), "int64") / 200
    spectra = eo.fft.rfft(x)
    assert_same(spectra, np.fft.rfft(x), atol=1e-13)
    assert_same(eo.fft.irfft(eo.concat([spectra, spectra]))[2:], x, atol=1e-14)
    assert len(cuts) == 2


@pytest.mark.parametrize("dtype", ["float16", "int64", "bool", "complex64"])
@pytest.mark.parametrize("name", ["sum", "mean", "std", "max"])
def test_reductions(name, dtype):
    def reductions(xp, x):
        axes = 0, 1, (0, 2), None
        return [getattr(xp, name)(x, axis, keepdims=axis == 1) for axis in axes]

    fused = eo.fuse(lambda x: reductions(eo, x))
    for shape in (301, 37, 2), (2, 10_001, 1), (1, 2, 3):
        x = (drawn(shape, "int64") % 3).astype(dtype)
        exact = reductions(np, x.astype(np.result_type(x, float)))
        for found in reductions(eo, x), fused(x):
            for y, like, expected in zip(found, reductions(np, x), exact, strict=True):
                # In float64 the oracle's own sum of 10,001 terms has rounding errors too.
                ulps = 200 if like.dtype == np.float64 else 16
                assert_same(y, np.asarray(expected).astype(like.dtype), ulps=ulps)


def test_sums_of_products(cuts):
    x = drawn((3, 70_001), "int64").astype(np.float32) % 3
    assert_agrees(lambda xp, x: x @ x[0], [x])
    for equation in "ij,ij->i", "ij,ij->j", "ij,ij":
        assert_agrees(lambda xp, x, equation=equation: xp.einsum(equation, x, x), [x], [x[:0]])
    assert len(cuts) >= 4


@pytest.mark.parametrize(
    "function",
    [
        lambda xp, x, table: xp.searchsorted(table, x),
        lambda xp, x, table: xp.isin(x, table),
        lambda xp, x, table: xp.interp(x, table, table * 2),
        lambda xp, x, table: assigned(xp, x, x > 9, table[0]),
    ],
)
def test_lookups_and_masks(function, cuts):
    x, table = drawn((3, 7001), "int64") / 2, np.float64([-0.0, 4, 8, 16, 80])
    assert_agrees(function, [x, table], [x[:, :5], table[:2]], [x[:0], table])
    assert cuts


def test_a_histogram_by_blocks():
    x = drawn((300_001,), "int64")
    for weights in None, x / 4:
        assert_same(enp.histogram(x, 7, weights=weights)[0], np.histogram(x, 7, weights=weights)[0])
