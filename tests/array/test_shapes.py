import functools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import eagerops as eo
from tests.array.strategies import NUMPY_DTYPES, arrays, shapes, special_values
from tests.helpers import DTYPES, assert_like_numpy, assert_same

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


@pytest.mark.parametrize("mode", ["constant", "edge", "reflect", "symmetric", "wrap"])
@given(x=arrays(shape=shapes(1)), before=st.integers(0, 9), after=st.integers(0, 2))
def test_pad(mode, x, before, after):
    assert_like_numpy(lambda xp, x: xp.pad(x, (before, after), mode), x)


def test_pad_with_a_value_for_each_side():
    fills = ((1, 2), (3, 4))
    assert_like_numpy(lambda xp, x: xp.pad(x, 1, constant_values=fills), np.zeros((2, 2), np.int32))


@pytest.mark.parametrize(
    "make",
    [
        lambda xp: xp.arange(5),
        lambda xp: xp.arange(7, -3, -2, dtype="int8"),
        lambda xp: xp.arange(0, 1, 0.1),
        lambda xp: xp.arange(0, 3000, 0.3, dtype="float32"),
        lambda xp: xp.arange(2**62, 2**62 + 3),
        lambda xp: xp.arange(3, 3),
        lambda xp: xp.linspace(-1, 2, 7),
        lambda xp: xp.linspace(0, 1, 4, endpoint=False, dtype="float32"),
        lambda xp: xp.linspace(2, 3, 1),
        lambda xp: xp.eye(3, 4, k=1, dtype="bool"),
        lambda xp: xp.full((2, 0), 3),
        lambda xp: xp.full(2, 2**64 - 1, dtype="uint64"),
        lambda xp: xp.zeros(-1),
        lambda xp: xp.ones((), "float16"),
        lambda xp: xp.array([[1, 2.5], [True, 4]]),
        lambda xp: xp.array([[1, 2], [3]]),
        lambda xp: xp.array([300], "uint8"),
        lambda xp: xp.array([xp.ones(2), xp.zeros(2)]),
        lambda xp: xp.meshgrid(xp.arange(2), xp.arange(3), xp.arange(4.0)),
    ],
)
def test_creation(make):
    assert_like_numpy(make, ulps=1)


@pytest.mark.parametrize("dtype", DTYPES)
def test_every_dtype_can_be_filled(dtype):
    for shape in (), (1,), (2, 3):
        assert_same(eo.ones(shape, dtype), np.ones(shape, dtype))


@pytest.mark.parametrize("source", NUMPY_DTYPES)
def test_astype(source):
    for target in NUMPY_DTYPES:
        x = special_values(source)
        if source.kind == "f" and target.kind in "iu":
            x = x[(x >= 0) & (x < 128)]  # Beyond the range, NumPy's result is the processor's.
        assert_like_numpy(lambda xp, x, target=target: x.astype(target), x)


@pytest.mark.cpu_only
def test_copying_on_request():
    source = np.zeros(3)
    assert np.shares_memory(eo.asarray(source, copy=False).numpy(), source)
    for copied in eo.array(source), eo.asarray(source).copy(), eo.asarray(source).astype(float):
        assert not np.shares_memory(copied.numpy(), source)
    for needs_copy in [1.0], source.astype(">f8"):
        with pytest.raises(ValueError, match="copy"):
            eo.asarray(needs_copy, copy=False)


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


@pytest.mark.cpu_only
def test_a_long_list_is_promoted_as_a_whole():
    parts = [np.int8([-1]), np.uint8([255])] * 200 + [np.float16([0.5])]
    assert_same(eo.concat(parts), np.concat(parts))
    assert_same(eo.stack(parts, axis=1), np.stack(parts, axis=1))


@pytest.mark.parametrize("innermost", [1.0, eo.asarray(1.0)])
def test_a_list_nested_too_deep_is_refused(innermost):
    nested = functools.reduce(lambda inner, _: [inner], range(1000), innermost)
    for use in (eo.asarray, eo.exp, eo.ops.Neg, eo.ones(2).__add__, eo.ones(2).__getitem__):
        with pytest.raises(eo.Error):
            use(nested)


def test_counts_far_beyond_any_effect():
    x = np.float32([1.25, -3.5, np.inf])
    assert_same(eo.round(x, 400), x)
    assert_same(eo.round(x, -400), np.float32([0, 0, np.inf]))
    assert_same(eo.round(np.int32([7]), -(10**9)), np.int32([0]))
    assert_same(eo.diff(x, n=10**9), np.diff(x, n=3))
