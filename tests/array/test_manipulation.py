import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import eagerops as eo
from tests.array.strategies import arrays
from tests.helpers import assert_like_numpy, assert_same

CALLS = {
    "reshape": lambda xp, x, n: xp.reshape(x, (n, -1)),
    "reshape to nothing": lambda xp, x, n: xp.reshape(x, (3, 0)),
    "expand_dims": lambda xp, x, n: xp.expand_dims(x, n),
    "squeeze": lambda xp, x, n: xp.squeeze(xp.expand_dims(x, 0)),
    "transpose": lambda xp, x, n: x.T,
    "moveaxis": lambda xp, x, n: xp.moveaxis(x, n, -1),
    "swapaxes": lambda xp, x, n: xp.swapaxes(x, n, 0),
    "flip": lambda xp, x, n: xp.flip(x, n),
    "roll": lambda xp, x, n: xp.roll(x, n * 3, axis=n),
    "roll flat": lambda xp, x, n: xp.roll(x, n),
    "tile": lambda xp, x, n: xp.tile(x, (2, abs(n))),
    "repeat": lambda xp, x, n: xp.repeat(x, 2, axis=n),
    "repeat each": lambda xp, x, n: xp.repeat(x, xp.arange(x.size) % 3),
    "concatenate": lambda xp, x, n: xp.concatenate([x, x.astype("int8"), x], axis=n),
    "stack": lambda xp, x, n: xp.stack([x, x], axis=n),
    "split": lambda xp, x, n: xp.split(xp.stack([x, x]), [1, n]),
    "split evenly": lambda xp, x, n: xp.split(xp.stack([x, x, x, x]), abs(n) + 1),
    "broadcast_to": lambda xp, x, n: xp.broadcast_to(x, (2, 3, 3)),
    "broadcast_arrays": lambda xp, x, n: xp.broadcast_arrays(x, xp.ones((2, 1))),
    "tril": lambda xp, x, n: xp.tril(xp.reshape(x, (1, *x.shape, 1)).T, n),
    "triu": lambda xp, x, n: xp.triu(xp.ravel(x), n),
    "ones_like": lambda xp, x, n: xp.ones_like(x),
}


@pytest.mark.parametrize("name", CALLS)
@given(x=arrays(tame=True).map(np.nan_to_num).map(np.asarray), n=st.integers(-2, 2))
def test_manipulation(name, x, n):
    x = np.asarray(np.clip(x, 0, 3) if x.dtype.kind == "f" else x)
    if x.ndim or name not in ("reshape", "roll", "flip", "repeat"):
        assert_like_numpy(lambda xp, x: CALLS[name](xp, x, n), x)


@pytest.mark.parametrize(
    "function",
    [
        lambda xp, x: [x[0], x[-1]],
        lambda xp, x: [x.reshape(2, 2)[1, 0]],
        lambda xp, x: [*x],
        lambda xp, x: [x.flatten(), x.reshape(2, 2).flatten()],
        lambda xp, x: xp.meshgrid(x, x),
        lambda xp, x: xp.unstack(x),
        lambda xp, x: [xp.reshape(x, (2, 2), copy=True), xp.take(x, 1), xp.tile(x, 1)],
        lambda xp, x: [xp.concat([x]), xp.pad(x, 0), xp.roll(x, 0), xp.repeat(x, 1), +x],
    ],
)
def test_what_numpy_copies_outlives_a_write_to_the_buffer(function):
    buffer = np.arange(4, dtype="f")
    expected, results = function(np, buffer), function(eo, eo.asarray(buffer))
    buffer[:] = -1
    assert_same(results, expected)


@pytest.mark.parametrize("join", ["stack", "concat", "asarray"])
def test_joining_thousands_of_tensors(join):
    rows = np.arange(10_000, dtype="f").reshape(5000, 2)
    assert_same(getattr(eo, join)([*eo.asarray(rows)]), getattr(np, join)([*rows]))


def test_counts_far_beyond_any_effect():
    x = np.float32([1.25, -3.5, np.inf])
    assert_same(eo.round(x, 400), x)
    assert_same(eo.round(x, -400), np.float32([0, 0, np.inf]))
    assert_same(eo.round(np.int32([7]), -(10**9)), np.int32([0]))
    assert_same(eo.diff(x, n=10**9), np.diff(x, n=3))
