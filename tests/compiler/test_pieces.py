"""Formulas that very large tensors go through in pieces, here with a lower limit."""

import numpy as np
import pytest

import eagerops as eo
from eagerops._compiler import pieces
from tests.array.test_tuning import assert_agrees, drawn

pytestmark = pytest.mark.cpu_only


@pytest.fixture(autouse=True)
def cuts(monkeypatch):
    """One entry for each loop over pieces that is compiled."""
    made, joined = [], pieces.joined
    monkeypatch.setattr(pieces, "WORTH_CUTTING", 20_000)
    monkeypatch.setattr(pieces, "joined", lambda *given: made.append(given) or joined(*given))
    eo.clear_cache()
    yield made
    eo.clear_cache()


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
