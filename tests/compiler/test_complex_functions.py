import itertools

import numpy as np
import pytest

import eagerops as eo
from tests.helpers import COMPLEX, assert_like_numpy
from tests.trace.ways import assert_all_ways_agree

FROM_C = "sqrt exp log sin cos tan sinh cosh tanh asin acos atan asinh acosh atanh".split()
OTHERS = "abs expm1 log1p log2 log10 sign reciprocal square".split()


def grid(magnitudes, dtype):
    parts = [sign * x for x in magnitudes for sign in (1, -1)]
    return np.array([complex(*pair) for pair in itertools.product(parts, parts)], dtype)


def in_more_digits(name, z):
    with np.errstate(all="ignore"):
        exact = getattr(np, name)(z.astype(np.clongdouble))
        return exact.astype(z.dtype if np.iscomplexobj(exact) else z.real.dtype)


@pytest.mark.cpu_only
@pytest.mark.parametrize("dtype", COMPLEX, ids=str)
@pytest.mark.parametrize("name", FROM_C)
def test_each_part_at_the_edges_of_the_range(name, dtype):
    info = np.finfo(dtype)
    overflowing = np.log(info.max) + 0.2
    magnitudes = [0, info.tiny * 8, 1e-12, 0.3, 1, 1 + 2e-4, 2, 25, overflowing, 1e12, info.max]
    z = grid([*magnitudes, np.inf, np.nan], dtype)
    got, expected = getattr(eo, name)(z).numpy(), in_more_digits(name, z)
    is_open = np.isnan(z) | np.isinf(z)  # There, C leaves the signs of some results open.
    for ours, theirs in (got.real, expected.real), (got.imag, expected.imag):
        np.testing.assert_allclose(abs(ours), abs(theirs), rtol=16 * info.eps, atol=info.tiny)
        np.testing.assert_array_equal(np.signbit(ours[~is_open]), np.signbit(theirs[~is_open]))


@pytest.mark.cpu_only
@pytest.mark.parametrize("dtype", COMPLEX, ids=str)
@pytest.mark.parametrize("name", FROM_C + OTHERS)
def test_ordinary_values(name, dtype):
    real, imag = np.random.default_rng(0).standard_normal((2, 500)) * np.logspace(-2, 1, 500)
    z = (real + 1j * imag).astype(dtype)
    np.testing.assert_allclose(
        getattr(eo, name)(z).numpy(), in_more_digits(name, z), 8 * np.finfo(dtype).eps, strict=True
    )


@pytest.mark.parametrize("name", FROM_C + OTHERS)
def test_on_any_device(name):
    z = grid([0.25, 1.5], np.complex64)
    assert_like_numpy(lambda xp, z: getattr(xp, name)(z), z, atol=1e-3)


@pytest.mark.cpu_only
def test_special_values_that_c_does_not_define():
    inf, nan = np.inf, np.nan
    cases = [
        (eo.expm1, 1e-20 + 1e-20j, 1e-20 + 1e-20j),
        (eo.expm1, complex(-inf, nan), -1),
        (eo.expm1, complex(inf, 0), inf),
        (eo.log1p, 1e-20 + 1e-20j, 1e-20 + 1e-20j),
        (eo.log1p, -1 + 0j, -inf),
        (eo.log10, 1000 + 0j, 3),
        (eo.sign, 0j, 0),
        (eo.sign, complex(-inf, 2), -1),
        (eo.sign, complex(1, nan), complex(nan, nan)),
        (eo.sign, 5e-324j, 1j),
        (eo.abs, complex(nan, -inf), inf),
        (eo.abs, 5 + 12j, 13),
    ]
    for function, z, expected in cases:
        got = complex(function(z))
        np.testing.assert_equal((got.real, got.imag), (expected.real, expected.imag))
    assert not np.signbit(complex(eo.tanh(complex(inf, 2))).imag)  # C has the sign of sin(4).


@pytest.mark.cpu_only
@pytest.mark.parametrize("dtype", COMPLEX, ids=str)
def test_powers(dtype):
    z = grid([0, 0.5, 1, 3], dtype)
    for w in 0, 1, 3, -2, 17, 0.5, -1.5, 1j, 2 - 1j, z[::-1]:
        assert_like_numpy(lambda xp, z, w: xp.pow(z, w), z, w, ulps=32)
    assert_like_numpy(lambda xp, z: (2**z, z.real**1j, z[:0] ** 3, z[:, None] ** z[:3]), z, ulps=32)
    assert (eo.asarray(1j, dtype) ** eo.arange(4)).tolist() == [1, 1j, -1, -1j]


@pytest.mark.cpu_only
def test_branch_cuts_survive_fusing_and_exporting():
    def on_cuts(xp, z):
        return xp.sqrt(z), xp.log(z), xp.acos(z), xp.atanh(z), xp.exp(z), xp.tanh(z), z**1.5

    calls = [grid([0, 4], np.complex128)], [grid([0.5], np.complex128)]
    with np.errstate(all="ignore"):
        oracle = lambda z: on_cuts(np, z)  # noqa: E731
        assert_all_ways_agree(lambda z: on_cuts(eo, z), *calls, oracle=oracle, ulps=16)
