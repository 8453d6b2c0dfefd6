"""The graphs that large inputs take for speed. A fused one is then given small and empty inputs."""

from fractions import Fraction

import numpy as np
import pytest

import eagerops as eo
import eagerops.numpy as enp
from eagerops._compiler import short_rows
from tests.helpers import assert_same

pytestmark = pytest.mark.cpu_only


def drawn(shape, dtype):
    x = np.random.default_rng(0).integers(0, 200, shape)
    if np.dtype(dtype).kind == "f":
        return np.select([x == 1, x == 2, x == 3], [np.nan, -0.0, np.inf], x / 7 - 9).astype(dtype)
    return x > 99 if dtype == "bool" else x.astype(dtype)


def assert_agrees(function, *calls):
    """The first call is the one that is traced."""
    fused = eo.fuse(lambda *operands: function(enp, *operands))
    for arrays in calls:
        with np.errstate(all="ignore"):
            expected = np.asarray(function(np, *arrays))
        assert_same(function(enp, *map(eo.asarray, arrays)), expected)
        assert_same(fused(*map(eo.asarray, arrays)), expected)


@pytest.fixture
def reached(monkeypatch):
    """The names of the functions of `short_rows` that a graph has been built with."""
    names = set()
    for name in "spread", "at_front", "by_planes":
        original = getattr(short_rows, name)

        def noted(*arguments, name=name, function=original, **options):
            names.add(name)
            return function(*arguments, **options)

        monkeypatch.setattr(short_rows, name, noted)
    eo.clear_cache()
    return names


def assigned(xp, x, key, value):
    x = x.copy()
    x[key] = value
    return x


@pytest.mark.parametrize("dtype", ["float32", "uint8"])
@pytest.mark.parametrize(
    "function",
    [
        lambda xp, x, y: x - y,
        lambda xp, x, y: y < x,
        lambda xp, x, y: xp.where(y > 3, x, y),
        lambda xp, x, y: xp.clip(x, y, 100) + 0,
    ],
)
@pytest.mark.parametrize(
    "shapes",
    [
        [((91, 67, 3), (3,)), ((2, 1, 1), (5,)), ((0, 2, 3), (3,)), ((2, 2, 1), (0,))],
        [((91, 67, 3), (67, 1)), ((2, 1, 1), (4, 5)), ((2, 0, 3), (0, 1)), ((2, 2, 0), (2, 1))],
    ],
)
def test_broadcasting_over_short_rows(function, shapes, dtype, reached):
    assert_agrees(function, *([drawn(x, dtype), drawn(y, dtype) + 1] for x, y in shapes))
    assert "spread" in reached


@pytest.mark.parametrize("dtype", ["float32", "uint8", "bool"])
def test_rearranging_short_rows(dtype, reached):
    calls = [[drawn(shape, dtype)] for shape in [(91, 67, 3), (1, 2, 11), (0, 4, 3), (2, 2, 0)]]
    for function in (
        lambda xp, x: xp.roll(x, (1, -5), (2, 0)),
        lambda xp, x: xp.pad(x, [(0, 1), (2, 0), (3, 4)], constant_values=1),
    ):
        reached.clear()
        assert_agrees(function, *calls)
        assert reached == {"by_planes"}
    assert_agrees(lambda xp, x: x.T, *calls)
    assert_agrees(lambda xp, x: x.swapaxes(0, 1), *calls)


@pytest.mark.parametrize("side", ["left", "right"])
@pytest.mark.parametrize("dtype", ["float32", "int64"])
def test_searching_every_length(side, dtype):
    targets = drawn((1000,), dtype)
    calls = [[np.sort(drawn((length,), dtype)), targets] for length in [3000, *range(35)]]
    assert_agrees(lambda xp, x, y: xp.searchsorted(x, y, side), *calls)


@pytest.mark.parametrize("dtype", ["int8", "uint8", "int64"])
def test_cubes_wrap_around(dtype):
    assert_agrees(lambda xp, x: x**3, [(drawn((300,), "int64") * 98_765_431).astype(dtype)])


def test_logarithms_of_every_half():
    x = np.arange(1, 0x7C00, dtype=np.uint16).view(np.float16)
    for name in "log2", "log10":
        expected = getattr(np, name)(x.astype(float)).astype(x.dtype)
        assert_same(getattr(eo, name)(x), expected, ulps=1)
    assert_same(eo.log10(np.float16([1, 10, 100, 1000, 10000])), np.arange(5, dtype=x.dtype))
    powers = np.arange(-24, 16, dtype=x.dtype)
    assert_same(eo.log2(2**powers), powers)


def test_short_rows_that_do_not_broadcast():
    with pytest.raises(ValueError, match="broadcast"):
        eo.ones((9000, 3)) + eo.ones((8999, 1))


@pytest.mark.parametrize("dtype", ["float16", "uint8", "int64"])
@pytest.mark.parametrize(
    "key",
    [
        np.s_[..., 1],
        np.s_[..., -1],
        np.s_[..., ::-1],
        np.s_[1:, :, 1:],
        np.s_[..., 2:1],
        np.s_[:, ::2],
        np.s_[..., [2, 0, -1, 0]],
        np.s_[::2, :, np.int32([[0, 1], [2, 2]])],
        np.s_[:, np.arange(40) % 4 - 2],
    ],
    ids=str,
)
def test_indexing_short_rows(key, dtype, reached):
    calls = [[drawn(shape, dtype)] for shape in [(91, 67, 3), (1, 2, 5), (0, 4, 3)]]
    assert_agrees(lambda xp, x: x[key], *calls)
    assert reached == {"at_front"}


@pytest.mark.parametrize("key", [np.s_[..., 1], np.s_[1:, :, -2:], np.s_[:, 1, :2]], ids=str)
def test_assigning_to_short_rows(key, reached):
    calls = [[drawn(shape, "float32")] for shape in [(91, 67, 3), (1, 2, 5), (0, 4, 3)]]
    assert_agrees(lambda xp, x: assigned(xp, x, key, -x[key]), *calls)
    assert_agrees(lambda xp, x: assigned(xp, x, key, 5), *calls)
    assert reached == {"at_front"}


@pytest.mark.parametrize("dtype", ["float32", "bool"])
@pytest.mark.parametrize("value_shape", [(), (1, 5), (1, 1, 1, 9, 5), (700, 3, 9, 5), (3, 1, 1)])
def test_the_last_assignment_to_a_row_wins(value_shape, dtype):
    index = np.random.default_rng(1).integers(-50, 50, (700, 3))
    call = [drawn((2000, 9, 5), dtype), index, drawn(value_shape, dtype)]
    assert_agrees(assigned, call, [call[0][:50], *call[1:]])


@pytest.mark.parametrize("dtype", ["float32", "uint8"])
@pytest.mark.parametrize("axes", [1, 2, 3])
def test_masks(axes, dtype):
    shapes = [(91, 67, 3), (1, 1, 1), (0, 4, 3), (4, 0, 3), (4, 3, 0)]
    calls = [[drawn(shape, dtype), drawn(shape[:axes], "bool")] for shape in shapes]
    assert_agrees(lambda xp, x, mask: x[mask], *calls)
    assert_agrees(lambda xp, x, mask: assigned(xp, x, mask, x[mask] + 1), *calls)


@pytest.mark.parametrize(
    ("shape", "key"),
    [
        ((9000, 3), np.s_[:, np.array([3])]),
        ((9000, 3), np.s_[np.array([0]), np.array([-4])]),
        ((9000, 3), np.s_[np.array([0, 1]), np.array([0, 1, 2])]),
        ((9000, 3), np.s_[np.ones(8999, bool),]),
        ((9000,), np.s_[np.array([[9000]]),]),
        ((9000,), np.s_[np.array(9000),]),
        ((0,), np.s_[np.array([0]),]),
    ],
)
def test_bad_tensors_as_indices(shape, key):
    items = tuple(eo.asarray(item) if type(item) is np.ndarray else item for item in key)
    with pytest.raises(IndexError):
        eo.ones(shape)[items if len(items) > 1 else items[0]]


@pytest.mark.parametrize("dtype", ["float16", "float64", "bool", "complex64"])
def test_large_views_as_inputs(dtype):
    x = drawn((191, 101, 3), dtype)
    for view in x[..., ::-1], x[::2, :, :2], x.reshape(191, -1).T, x.T, x[..., 0]:
        assert_agrees(lambda xp, x: xp.concatenate([x, x]), [view])
        assert_agrees(lambda xp, x: x.T, [view])
        assert_agrees(lambda xp, x: x.copy(), [view])
        assert not np.shares_memory(eo.asarray(view).copy().numpy(), x)


def test_indexing_a_transposed_view():
    x, i, j = drawn((101, 191), "float32").T, np.array([[190], [-2]]), np.array([100, 0, -7])
    assert_agrees(lambda xp, x, j: x[:, j], [x, j])
    assert_agrees(lambda xp, x, i, j: x[i, j], [x, i, j])
    with pytest.raises(IndexError, match="axis 1"):
        eo.asarray(x)[:, eo.asarray([101])]


def test_a_bad_index_of_a_vector():
    fused = eo.fuse(lambda x, index: x[index + 1])
    assert_same(fused(eo.arange(3), eo.asarray([1])), np.array([2]))
    for call in fused, eo.ops.Gather:
        with pytest.raises(IndexError):
            call(eo.arange(3), eo.asarray([3]))


def with_ends(dtype, count=20_000):
    """Small numbers and, for the second call, the ends of the range among them."""
    x = (drawn((count,), "int64") - (0 if np.dtype(dtype).kind == "u" else 99)).astype(dtype)
    ends = np.iinfo(dtype).min, np.iinfo(dtype).max, np.iinfo(dtype).max - 1
    return x, np.concatenate([np.array(ends, dtype).repeat(300), x[900:]])


@pytest.mark.parametrize("dtype", ["uint8", "int8", "int16", "int32", "int64", "uint64"])
def test_dividing_many_integers(dtype):
    x, extreme = with_ends(dtype)
    odd = x[::-1] | 1
    calls = [x, odd], [extreme, odd], [x, extreme | 1], [x, x[::-1]], [x[:0], x[:1]]
    assert_agrees(lambda xp, x, y: xp.stack([x // y, x % y, x // 7, x % 7]), *calls)


def test_quotients_where_float64_stops_being_exact():
    for top in 2**44, 2**52, 2**53 + 2:
        x = np.zeros(20_000, np.int64)
        x[:2] = top - 1, 1 - top
        assert_agrees(lambda xp, x, top=top: xp.stack([x // (top // 2), x % 3]), [x])


@pytest.mark.parametrize("dtype", ["uint8", "int8", "uint16"])
def test_bits_by_words(dtype):
    x, y = (each.reshape(8, -1) for each in with_ends(dtype, 80_000))
    calls = [x, y], [y[:, 1:], x[:, 1:]], [y.ravel()[1:-7], x.ravel()[8:]], [x, y[:1]]
    assert_agrees(lambda xp, x, y: xp.stack([x & y, x | 5, x ^ y, x >> 3, x >> 0, x >> 99]), *calls)
    with pytest.raises(OverflowError):
        eo.asarray(x) & 2**16


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize("base", [2, 10])
def test_logarithms_of_many_powers(base, dtype):
    limits, log = np.finfo(dtype), f"log{base}"
    least = limits.smallest_subnormal if base == 2 else limits.tiny
    whole = np.arange(
        np.ceil(getattr(np, log)(least)), np.ceil(np.emath.logn(base, limits.max / 2))
    )
    powers = np.array([float(Fraction(base) ** int(n)) for n in whole], dtype)
    assert_same(getattr(eo, log)(np.tile(powers, 300)), np.tile(whole, 300).astype(dtype))
    x = np.concatenate([drawn((20_000,), dtype), [1e-43, 1e-322, 0]], dtype=dtype)
    with np.errstate(all="ignore"):
        assert_same(getattr(eo, log)(x), getattr(np, log)(x), ulps=4)


@pytest.mark.parametrize("dtype", ["bool", "uint8", "int8", "int16", "uint32", "int64"])
def test_sorting_by_counting(dtype):
    x, extreme = [drawn((20_000,), dtype)] * 2 if dtype == "bool" else with_ends(dtype)
    calls = [[each] for each in (x, extreme, x[x != 5], x[:1].repeat(3), x[:0])]
    assert_agrees(lambda xp, x: xp.sort(x), *calls)
    assert_agrees(lambda xp, x: xp.unique(x), *calls)
    assert_agrees(lambda xp, x: xp.concatenate(xp.unique(x, True, True, True)[1:]), *calls)


@pytest.mark.parametrize("dtype", ["uint8", "int32", "int64"])
def test_many_bins(dtype):
    x = drawn((70_001,), dtype)
    for least in 0, 70_000:
        assert_agrees(lambda xp, x, n=least: xp.bincount(x, minlength=n), [x], [x[:3]], [x[:0]])
    assert_agrees(lambda xp, x: xp.bincount(x, x / 4), [x], [x[:3]])


@pytest.mark.parametrize("axis", [1, 2])
def test_repeating_short_runs(axis):
    calls = [[drawn(shape, "float32")] for shape in [(91, 67, 3), (1, 2, 11), (0, 4, 3), (2, 2, 0)]]
    for count in 0, 1, 3:
        assert_agrees(lambda xp, x, count=count: xp.repeat(x, count, axis), *calls)


@pytest.mark.parametrize("taps", [1, 2, 16, 17, 100])
def test_convolving_by_band_matrices(taps):
    x, y = drawn((1007,), "int64") * 1.0, drawn((taps,), "int64") + 1.0
    special = np.where(np.arange(1007) == 500, np.inf, x)
    calls = [x, y], [y, x[:1001]], [x[:801], y], [special, y], [x[:9], y]
    assert_agrees(lambda xp, x, y: xp.convolve(x, y), *calls)


def test_taking_along_an_axis_of_a_transposed_view():
    x = drawn((301, 300), "float32").T
    for axis, shape in (0, (2, 301)), (1, (300, 1)), (1, (1, 3)):
        index = drawn(shape, "int64") - 99
        assert_agrees(lambda xp, x, i, axis=axis: xp.take_along_axis(x, i, axis), [x, index])


@pytest.mark.parametrize("name", ["log", "log10", "expm1", "sin"])
def test_many_halves_by_a_table(name):
    every = np.arange(2**16, dtype=np.uint16).view(np.float16)
    function = getattr(eo, name)
    expected = np.tile(function(every).numpy(), (3, 1))
    assert_same(function(eo.asarray(np.tile(every, (3, 1)))), expected)
    assert_same(function(eo.asarray(np.tile(every, (3, 1)).T)), expected.T)


def test_extremes_of_many_int64():
    x, extreme = with_ends("int64")
    calls = [x, x[::-1]], [x + 2**31, x], [x, extreme], [np.where(x == 0, 2**31, x), x * 0 + 1]
    assert_agrees(lambda xp, x, y: xp.stack([xp.maximum(x, y), xp.minimum(x, y)]), *calls)
    assert_agrees(lambda xp, x, y: x.clip(-5, 2**31 + 1), *calls)


@pytest.mark.parametrize("dtype", ["float32", "int64"])
def test_a_long_column_with_scalars(dtype):
    calls = [[drawn(shape, dtype)] for shape in [(3, 7000, 1), (2, 2, 3), (0, 2, 1)]]
    for function in (
        lambda xp, x: 3 - x // 2,
        lambda xp, x: xp.where(x > 5, x.clip(1, 9), 0),
        lambda xp, x: xp.maximum(x, 4) % 3,
    ):
        assert_agrees(function, *calls)


@pytest.mark.filterwarnings("ignore:All-NaN")
def test_extremes_without_nan_in_pieces():
    x = np.tile(drawn((4, 1000), "float32"), 800)
    x[1] = np.nan
    assert_agrees(lambda xp, x: xp.nanmax(x, 1), [x], [x[:, :5]], [x[:0]])
    assert_agrees(lambda xp, x: xp.nanmin(x, 0, keepdims=True), [x], [x[1:2, :5]])


def test_a_remembered_zero_keeps_its_sign():
    for zero in 0.0, -0.0, 0.0:
        assert_same(eo.ones(2) * zero, np.ones(2) * zero)
        assert np.signbit((zero * eo.ones(2)).numpy()).all() == np.signbit(zero)
