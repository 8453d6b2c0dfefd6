import itertools
import operator

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as hnp

import eagerops as eo
from tests.array.strategies import NUMPY_DTYPES, arrays, special_values
from tests.helpers import assert_like_numpy, assert_same

EXACT_UNARY = """abs negative positive sign square floor ceil trunc round conj real imag isnan isinf
    isfinite signbit logical_not bitwise_invert""".split()
ROUNDED_UNARY = """sqrt exp expm1 log log1p log2 log10 sin cos tan asin acos atan sinh cosh tanh
    asinh acosh atanh""".split()
EXACT_BINARY = """add subtract multiply remainder floor_divide maximum minimum copysign nextafter
    equal not_equal less less_equal greater greater_equal logical_and logical_or logical_xor
    bitwise_and bitwise_or bitwise_xor bitwise_left_shift bitwise_right_shift""".split()
ROUNDED_BINARY = ["divide", "pow", "hypot", "atan2", "logaddexp"]
OPERATORS = (
    "add sub mul truediv floordiv mod pow and_ or_ xor lshift rshift lt le gt ge eq ne".split()
)


def named(name):
    return lambda xp, *operands: getattr(xp, name)(*operands)


@pytest.mark.parametrize("name", EXACT_UNARY + ROUNDED_UNARY)
def test_unary_on_special_values(name):
    for dtype in NUMPY_DTYPES:
        assert_like_numpy(named(name), special_values(dtype), ulps=8 * (name in ROUNDED_UNARY))


@pytest.mark.parametrize("name", EXACT_BINARY + ROUNDED_BINARY)
def test_binary_on_every_pair_of_special_values(name):
    for dtype in NUMPY_DTYPES:
        x = y = special_values(dtype)
        if name == "pow" and dtype.kind == "i":
            y = x[x >= 0]
        assert_like_numpy(named(name), x[:, None], y, ulps=8 * (name in ROUNDED_BINARY))


@pytest.mark.parametrize("name", ["add", "divide", "less", "equal", "maximum", "bitwise_and"])
def test_promotion_of_every_pair_of_dtypes(name):
    for first, second in itertools.product(NUMPY_DTYPES, repeat=2):
        assert_like_numpy(
            named(name), special_values(first)[:, None], special_values(second), ulps=1
        )


@pytest.mark.parametrize("name", ["atan2", "hypot", "logaddexp", "copysign", "nextafter"])
def test_integers_of_both_signs_meet_in_the_least_float(name):
    for first, second in (eo.int8, eo.uint8), (eo.int16, eo.uint16), (eo.uint16, eo.int8):
        assert_like_numpy(
            named(name), np.array([-3, 7]).astype(first), np.array([2], second), ulps=8
        )


@given(st.sampled_from(OPERATORS), st.data())
def test_operators_broadcast(name, data):
    shapes = data.draw(hnp.mutually_broadcastable_shapes(num_shapes=2, min_side=0)).input_shapes
    x, y = (data.draw(arrays(shape=shape, tame=True)) for shape in shapes)
    assert_like_numpy(lambda xp, x, y: getattr(operator, name)(x, y), x, y, ulps=8)


@pytest.mark.parametrize("name", ["add", "sub", "truediv", "floordiv", "lt", "eq", "or_"])
@pytest.mark.parametrize("number", [True, 3, -2, 300, 2**63, 2**70, 0.5])
def test_python_numbers_are_weak(name, number):
    apply = getattr(operator, name)
    for dtype in (eo.uint8, eo.int32, eo.uint64, eo.float16, eo.float32):
        x = np.array([1, 2, 100], dtype)
        with np.errstate(over="ignore"):
            assert_like_numpy(lambda xp, x: apply(x, number), x, ulps=2)
            assert_like_numpy(lambda xp, x: apply(number, x), x, ulps=2)


@pytest.mark.parametrize("name", ["add", "multiply", "divide", "maximum", "less", "floor_divide"])
def test_bfloat16_is_float32_rounded_once(name):
    x = np.array([1.5, -2.25, 100, 0.1], eo.bfloat16)
    expected = getattr(np, name)(x.astype(np.float32)[:, None], x.astype(np.float32))
    wanted = expected if expected.dtype == bool else expected.astype(eo.bfloat16)
    assert_same(getattr(eo, name)(x[:, None], x), wanted)


def test_bfloat16_promotion():
    assert eo.result_type(eo.bfloat16, 1.5, eo.int8) == eo.bfloat16
    assert eo.result_type(eo.bfloat16, eo.float16) == eo.float32
    assert eo.result_type(eo.bfloat16, eo.int32) == eo.float64


@pytest.mark.cpu_only
@pytest.mark.parametrize(
    "name", "sqrt expm1 log1p sin tan asin atan sinh tanh asinh atanh trunc ceil round".split()
)
@pytest.mark.parametrize("dtype", [eo.float32, eo.float64])
def test_negative_zero_keeps_its_sign(name, dtype):
    assert np.signbit(getattr(eo, name)(np.array([-0.0], dtype)).numpy()).all()


def test_tanh_stays_within_one():
    assert eo.tanh(np.linspace(8, 10, 20001, dtype=np.float32)).max().item() <= 1


def test_sigmoid_is_accurate_in_its_tail():
    x = np.array([-80, -17, 0, 17, -np.inf, np.inf], np.float32)
    assert_same(eo.sigmoid(x), (1 / (1 + np.exp(-x.astype(float)))).astype(np.float32), ulps=64)


def test_logarithms_of_powers_are_whole():
    assert_same(eo.log2(2.0 ** np.arange(-60, 60)), np.arange(-60.0, 60))
    assert_same(eo.log10(10.0 ** np.arange(23)), np.arange(23.0))


@given(st.data())
def test_clip(data):
    x = data.draw(arrays())
    bound = st.none() | st.sampled_from([1, 0.5, np.nan]) | arrays(x.dtype, x.shape[-1:])
    low, high = data.draw(bound), data.draw(bound)
    if x.dtype != bool:
        assert_like_numpy(lambda xp, *operands: xp.clip(*operands), x, low, high)


@pytest.mark.parametrize("decimals", [-1, 0, 2])
def test_round_to_decimals(decimals):
    for x in np.array([12.345, -155.5, 0.125]), np.array([14, 25, -35]):
        assert_like_numpy(lambda xp, x: xp.round(x, decimals), x, ulps=1)


def test_negative_integer_powers_are_refused():
    assert_like_numpy(lambda xp, x: x**-1, np.array([2]))


def test_in_place_operators_keep_dtype_and_shape():
    x = eo.asarray([1, 2], eo.float32)
    x += np.array([0.5, 0.25])
    assert_same(x, np.array([1.5, 2.25], np.float32))
    with pytest.raises(ValueError, match="in place"):
        x += eo.ones((2, 2))
    whole = eo.asarray([1, 2])
    with pytest.raises(TypeError, match="in place"):
        whole *= 0.5
