"""The graphs that the CPU uses for large reductions, against NumPy, called directly and fused."""

import numpy as np
import pytest

import eagerops as eo
from eagerops import ops

pytestmark = pytest.mark.cpu_only

# Lengths that blocks divide, prime ones, short ones, and small and empty inputs for fused calls.
SHAPES = [(2, 3, 12000), (1, 7, 10007), (10007, 1, 7), (5, 4999, 3), (3000, 5, 5), (4, 3, 2)]
AXES = [None, 0, 1, -1, (1, 2), (0, 1), (0, 2)]


def values(shape, dtype):
    rng = np.random.default_rng(0)
    if dtype == "bool":
        return rng.random(shape) < 0.3
    if np.dtype(dtype).kind == "f":
        return (rng.random(shape) + 1).astype(dtype)
    return rng.integers(np.iinfo(dtype).min, np.iinfo(dtype).max, shape, dtype, endpoint=True)


def assert_like_numpy(name, arrays, axes=AXES, rtol=0):
    def reductions(x, xp=eo):
        return [getattr(xp, name)(x, axis, keepdims=at % 2 == 1) for at, axis in enumerate(axes)]

    fused = eo.fuse(reductions)
    for x in arrays:
        with np.errstate(invalid="ignore"):
            wanted = reductions(x.astype(np.float64) if rtol else x, np)
        for call in reductions, fused:
            for found, expected in zip(call(eo.asarray(x)), wanted, strict=True):
                if rtol:
                    assert found.shape == expected.shape
                    np.testing.assert_allclose(found.numpy(), expected, rtol=rtol)
                else:
                    np.testing.assert_array_equal(found.numpy(), expected, strict=True)


def with_specials(x):
    """Then NaN in the first, a middle and the last place, and infinities of one sign and of both."""
    yield x
    for specials in [np.nan] * 3, [np.inf, 1, np.inf], [-np.inf, np.inf, -np.inf]:
        y = x.copy()
        y.flat[[0, x.size // 3, -1]] = specials
        yield y


def inputs(dtype):
    arrays = [values(shape, dtype) for shape in SHAPES]
    return [y for x in arrays for y in with_specials(x)] if "float" in dtype else arrays


@pytest.mark.parametrize("dtype", ["bool", "uint8", "int16", "int32", "int64", "uint64"])
def test_integer_sums_are_exact_and_wrap_around(dtype):
    assert_like_numpy("sum", [*inputs(dtype), np.zeros((0, 5000, 2), dtype)])


def test_a_sum_of_the_greatest_16_bit_integers_is_exact():
    assert_like_numpy("sum", [np.full((512, 512), 65535, np.uint16)], [None, 0, 1])


@pytest.mark.parametrize(("dtype", "rtol"), [("float32", 2e-6), ("float64", 1e-13)])
def test_float_sums(dtype, rtol):
    assert_like_numpy("sum", [*inputs(dtype), np.zeros((0, 5000, 2), dtype)], rtol=rtol)


@pytest.mark.parametrize("dtype", ["bool", "uint8", "int16"])
def test_means_of_narrow_integers(dtype):
    assert_like_numpy("mean", inputs(dtype))


@pytest.mark.parametrize("name", ["sum", "mean"])
def test_a_long_float32_sum_does_not_drift(name):
    assert_like_numpy(name, [np.full((1_000_003, 2), 0.1, np.float32)], [None, 0], rtol=5e-6)


@pytest.mark.parametrize("dtype", ["float32", "float64", "int64", "int32", "int8", "uint8"])
@pytest.mark.parametrize("name", ["max", "min"])
def test_extremes(name, dtype):
    assert_like_numpy(name, inputs(dtype))


@pytest.mark.parametrize("name", ["max", "min"])
@pytest.mark.parametrize("middle", [0, 2**53 - 100, 2**53, -(2**53)])
def test_int64_extremes_where_float64_stops_being_exact(name, middle):
    assert_like_numpy(
        name, [values((3, 30000), "int8").astype(np.int64) // 64 + middle], [0, 1, None]
    )


@pytest.mark.parametrize("rows", range(1, 19))
def test_each_row_can_hold_the_maximum(rows):
    x = np.tile(np.eye(rows, dtype=np.uint8), 2**16 // rows**2 + 1)
    assert eo.max(x, 0).numpy().all()


@pytest.mark.parametrize("name", ["any", "all", "count_nonzero"])
def test_flags(name):
    rare = [values(shape, "float32") < 1.0002 for shape in [*SHAPES, (0, 3, 2)]]
    assert_like_numpy(name, [*rare, *(~x for x in rare)])


@pytest.mark.parametrize("name", ["any", "all", "argmax", "argmin"])
def test_flags_whose_first_few_decide_in_all_rows_or_all_but_one(name):
    common = values((3, 30000), "bool")
    late = common.copy()
    late[1, :700] = name in ("all", "argmin")
    never = np.where([[False], [True], [False]], name in ("all", "argmin"), common)
    assert_like_numpy(name, [common, late, never, common[:, :5]], [None, 1, -1])


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_long_products_with_a_vector_or_a_column(dtype):
    x = values((3, 70000), dtype)
    for a, b in (x[0], x[1]), (x, x[0]), (x, x[:1].T), (x[0], x[:1].T), (x, x.T):
        np.testing.assert_allclose(
            eo.matmul(a, b).numpy(), a.astype(float) @ b, rtol=2e-6, strict=False
        )
        assert eo.matmul(a, b).shape == (a @ b).shape


@pytest.mark.parametrize("dtype", ["float32", "float64", "int32", "int8", "uint8", "bool"])
@pytest.mark.parametrize("name", ["argmax", "argmin"])
def test_the_first_of_equal_extremes_is_found(name, dtype):
    ends = {"f": lambda: (-np.inf, np.inf), "b": lambda: (0, 1)}.get(
        np.dtype(dtype).kind, lambda: (np.iinfo(dtype).min, np.iinfo(dtype).max)
    )()
    like_the_padding = [np.full(SHAPES[1], end, dtype) for end in ends]
    assert_like_numpy(name, [*inputs(dtype), *like_the_padding], [None, -1, 2, 1])


@pytest.mark.parametrize("dtype", ["float32", "uint8"])
@pytest.mark.parametrize("name", ["argmax", "argmin"])
def test_positions_along_a_few_rows(name, dtype):
    x = values((21, 13, 250), "uint8").astype(dtype)
    arrays = with_specials(x) if dtype == "float32" else [x]
    assert_like_numpy(name, [*arrays, x[:2, :3, :4], x[..., :0]], [0, 1, -2])


@pytest.mark.parametrize("axes", [[0], [-1], [1, 0], []])
@pytest.mark.parametrize(("op", "oracle"), [("ReduceSum", np.sum), ("ReduceMax", np.max)])
def test_ops_with_their_axes_as_an_input(op, oracle, axes):
    x = values((300, 301), "uint8").astype(np.float32)
    found = getattr(ops, op)(x, np.int64(axes))
    np.testing.assert_array_equal(found.numpy(), oracle(x, tuple(axes) or None, keepdims=True))
