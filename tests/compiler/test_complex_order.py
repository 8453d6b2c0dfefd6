import itertools

import numpy as np
import pytest

import eagerops as eo
from tests.helpers import assert_like_numpy, assert_same

pytestmark = pytest.mark.cpu_only

PARTS = [-np.inf, -1, 0, 2, np.inf, np.nan]
ALL = np.complex64([complex(*pair) for pair in itertools.product(PARTS, PARTS)])
SHUFFLED = np.random.default_rng(0).permutation(np.tile(ALL, 2))
NUMBERS = SHUFFLED[~np.isnan(SHUFFLED)]


def in_parts(call):
    """So that a NaN must be in the right part."""
    return lambda *arguments: [(y.real, y.imag) for y in call(*arguments)]


@pytest.mark.parametrize(
    "call",
    [
        lambda xp, x, y: (x < y, x <= y, x > y, x >= y, x < 0, y >= 1j),
        lambda xp, x, y: (xp.maximum(x, y), xp.minimum(x, y), xp.maximum(x, 0)),
        lambda xp, x, y: (xp.isnan(x), xp.isinf(x), xp.isfinite(x), xp.nan_to_num(x, nan=7)),
        lambda xp, x, y: (xp.isclose(x, y), xp.isclose(x, y, equal_nan=True)),
    ],
)
def test_each_pair(call):
    assert_like_numpy(in_parts(call), ALL[:, None], ALL)


@pytest.mark.parametrize("z", [SHUFFLED, NUMBERS, NUMBERS[:0]], ids=["nan", "numbers", "empty"])
@pytest.mark.parametrize(
    "call",
    [
        lambda xp, z: (xp.sort(z), xp.argsort(z, kind="stable"), xp.sort(z.reshape(-1, 2), 0)),
        lambda xp, z: (z.argmax(), z.argmin(), z.reshape(-1, 2).argmax(1, keepdims=True)),
        lambda xp, z: (z.max(), z.min(), z.reshape(2, -1, 1).max((0, 2), keepdims=True)),
        lambda xp, z: [xp.searchsorted(xp.sort(z), ALL, side) for side in ("left", "right")],
        lambda xp, z: (xp.isin(ALL, z[:9]), *xp.unique_inverse(z[~xp.isnan(z)])),
        lambda xp, z: xp.unique(z, return_counts=True),
    ],
)
def test_sorting_and_searching(call, z):
    assert_like_numpy(in_parts(call), z)


def test_descending():
    assert_same(eo.sort(NUMBERS, descending=True), np.sort(NUMBERS)[::-1])
    assert_same(eo.topk(NUMBERS, 5).indices, np.argsort(-NUMBERS, kind="stable")[:5])
