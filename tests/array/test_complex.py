import pickle

import numpy as np
import pytest

import eagerops as eo
import eagerops.numpy
from eagerops import ops
from tests.helpers import COMPLEX, assert_like_numpy, assert_same
from tests.trace.ways import assert_all_ways_agree


def numbers(*shape, dtype=np.complex64):
    real, imag = np.random.default_rng(sum(shape)).standard_normal((2, *shape))
    return np.asarray(real + 1j * imag, dtype)


def assigned(xp, z):
    z = z.copy()
    z[1:, ::2] = 1j
    z[0] *= 2 - 1j
    return z


CALLS = [
    lambda xp, z: (z + z[0], z - 1, 2j * z, z * z[::-1], -z, z / z[0], 1 / z, z / 3),
    lambda xp, z: (z.real, z.imag, z.conj(), abs(z), z == z[0], z != 1j),
    lambda xp, z: (z.real * 1j, z.real.astype(int) + 1j, z * z.real.astype(xp.float64)),
    lambda xp, z: (z.T, z.reshape(-1), z[[0, 0, 1]], z[z.real > 0], z[0, 1], z[:0]),
    lambda xp, z: (xp.concat([z, z.real]), xp.stack([z, z], -1), xp.roll(z, 1), xp.tile(z, 2)),
    lambda xp, z: (xp.where(z.real > 0, z, 1j), xp.pad(z, 1), xp.triu(z), xp.full_like(z, 2j)),
    lambda xp, z: (z.sum(), z.mean(0), z.cumsum(1), z.any(), z.astype(bool)),
    lambda xp, z: (z @ z.T, xp.einsum("ij,kj,kl->il", z, z, z), xp.tensordot(z, z)),
    assigned,
    lambda xp, z: (z.var(), z.std(0, ddof=1), xp.vecdot(z, z[::-1]), z.clip(-0.5, 1j)),
    lambda xp, z: (z.prod(), z.prod(0, keepdims=True), z[:0].prod(0), z.cumprod(1), z[0, 0].prod()),
    lambda xp, z: (z.round(), z.round(1), (z * 99).round(-1), xp.diff(z)),
    lambda xp, z: (xp.sort(z), z.argmax(0), z.max(), xp.isin(z, z[0]), xp.nan_to_num(z)),
]


@pytest.mark.parametrize("dtype", COMPLEX, ids=str)
@pytest.mark.parametrize("call", CALLS)
def test_like_numpy(call, dtype):
    assert_like_numpy(call, numbers(3, 4, dtype=dtype), ulps=32)


@pytest.mark.cpu_only
@pytest.mark.parametrize("call", CALLS)
def test_fused_and_exported(call):
    calls = [numbers(3, 4)], [numbers(2, 5)]
    assert_all_ways_agree(lambda z: call(eo, z), *calls, oracle=lambda z: call(np, z), ulps=32)


@pytest.mark.cpu_only
def test_through_branches_and_loops():
    table = eo.asarray(numbers(300))

    def orbit(c):
        def step(z, _):
            z = eo.cond(abs(z).max() < 2, lambda: z * z + c, lambda: z * table[:1])
            return z, z

        return eo.scan(step, eo.zeros_like(c), length=4), c[0] * table

    assert_all_ways_agree(orbit, [numbers(3)], [numbers(5) / 9], ulps=32)


def test_division_neither_overflows_nor_hides_a_zero():
    x, y = np.complex64([1e30 + 1e30j, 1 + 1j, 1e-30]), np.complex64([2e30j, 0, 1e-30 + 1e-30j])
    assert_like_numpy(lambda xp, x, y: x / y, x, y, ulps=2)


def test_any_layout_of_array_is_taken():
    z = numbers(4, 6)
    for array in z.T, z[::2, ::-3], z.astype(">c8"), z[0, 0]:
        assert_same(eo.asarray(array) * 2, np.complex64(array * 2))
    assert_same(pickle.loads(pickle.dumps(eo.asarray(z))), z)
    assert complex(eo.asarray(1 + 2j)) == 1 + 2j


@pytest.mark.parametrize("order", [None, 0, 1, 3, np.inf])
def test_norms_are_real(order):
    z = numbers(3, 4)
    assert_same(eo.norm(z, order, 1), np.linalg.norm(z, order, 1), atol=1e-3)
    assert_same(eo.normalize(z), z / np.linalg.norm(z, axis=1, keepdims=True), ulps=8)


@pytest.mark.cpu_only
@pytest.mark.parametrize(
    "call",
    [
        lambda xp: (xp.linspace(0, 1 + 2j, 5), xp.linspace(1j, 2, 4, False, dtype=xp.complex64)),
        lambda xp: (xp.linspace(0, 1, 3, dtype=complex), xp.arange(0.5, 3, dtype=xp.complex64)),
        lambda xp: (xp.eye(2, dtype=complex), xp.full(2, 1j), xp.ones(2, xp.complex64)),
        lambda xp: (xp.asarray([1, 2j]), xp.asarray([xp.asarray(1), 2j]), xp.zeros(1, complex)),
        lambda xp: [xp.ones(1, each) * 1j for each in (bool, xp.int8, xp.float16, xp.float32)],
        lambda xp: (xp.ones(1, xp.complex64) * 10**30, xp.where(xp.ones(1) > 0, 0j, 1)),
        lambda xp: xp.pad(xp.ones(1, complex), 1, constant_values=2j),
        lambda xp: xp.asarray(1j, float),
    ],
)
def test_creation_and_promotion(call):
    assert_like_numpy(call)


@pytest.mark.cpu_only
def test_the_sign_of_a_zero_in_a_python_number_is_kept():
    x = eo.asarray(0.0)
    roots = [eo.sqrt(complex(-4, zero) - x).item() for zero in (0.0, -0.0)]
    assert roots == [2j, -2j]
    fused = eo.fuse(lambda x, z: eo.sqrt(z - x))
    assert [fused(x, complex(-4, zero)).item() for zero in (0.0, -0.0)] == roots


@pytest.mark.parametrize(
    "call",
    [
        lambda x, z: z.astype(eo.float32),
        lambda x, z: eo.asarray(z, eo.float32),
        lambda x, z: z[None].sum(0, dtype=eo.float32),
        lambda x, z: x.__setitem__(..., z) or x,
    ],
)
def test_dropping_the_imaginary_part_warns(call):
    z = numbers(2)
    with pytest.warns(np.exceptions.ComplexWarning) as caught:
        assert_same(call(eo.zeros(2, eo.float32), eo.asarray(z)), z.real)
    assert [each.filename for each in caught] == [__file__]


@pytest.mark.parametrize(
    "call",
    [
        lambda xp, x, z: x.__setitem__(0, 1j),
        lambda xp, x, z: x.__setitem__(..., [1j, 2]),
        lambda xp, x, z: x.__imul__(1j),
        lambda xp, x, z: x.__iadd__(z),
        *(
            lambda xp, x, z, name=name: getattr(xp, name)(z)
            for name in "floor ceil trunc signbit bitwise_invert".split()
        ),
        *(
            lambda xp, x, z, name=name: getattr(xp, name)(x, z)
            for name in "floor_divide remainder hypot atan2 logaddexp copysign nextafter".split()
        ),
    ],
)
def test_what_numpy_refuses(call):
    for xp in np, eo:
        with pytest.raises(TypeError, match=r"complex|not supported"):
            call(xp, xp.ones(2, xp.float32), xp.asarray(numbers(2)))


@pytest.mark.cpu_only
def test_dlpack_and_repr():
    z = numbers(2, 3)
    assert_same(eo.from_dlpack(z), z)
    assert np.shares_memory(np.from_dlpack(eo.asarray(z)), z)
    assert repr(eo.asarray([1 + 2j])) == "Tensor([1.+2.j], dtype=complex128)"


@pytest.mark.cpu_only
def test_beside_symbolic_lengths():
    def turned(xp, x):
        n = x.shape[0]
        return xp.exp(-2j * xp.pi * xp.arange(n) / n), x * 2j / n, xp.linspace(0, 1j, n)

    oracle = lambda x: turned(np, x)  # noqa: E731
    assert_all_ways_agree(
        lambda x: turned(eo, x), [numbers(3)], [numbers(5)], oracle=oracle, ulps=8
    )


@pytest.mark.cpu_only
def test_a_traced_number_does_not_lose_its_imaginary_part():
    with pytest.raises(eo.TraceError, match="complex tensor"):
        eo.fuse(lambda z: eo.full(2, [z[0], 1]))(eo.asarray(numbers(2)))


@pytest.mark.cpu_only
def test_there_is_a_median_but_no_quantile():
    z = numbers(3, 4)
    assert_same(eagerops.numpy.median(z, 1), np.median(z, 1), ulps=2)
    z[0, 0] = complex(1, np.nan)
    assert_same(eagerops.numpy.median(z, 0), np.median(z, 0), ulps=2)
    assert_same(eagerops.numpy.nanmedian(z), np.nanmedian(z), ulps=2)
    for call in lambda: eagerops.numpy.quantile(z, 0.5), lambda: eagerops.numpy.i0(z):
        with pytest.raises(TypeError, match="complex"):
            call()


def test_raw_ops_and_real_functions_refuse_them():
    z = eo.asarray(numbers(2))
    for call in (
        lambda: ops.Add(z, z),
        lambda: ops.Mul(z.real, 1j),
        lambda: eo.softmax(z),
        lambda: eo.nms(eo.ones((2, 4)), z),
    ):
        with pytest.raises(TypeError, match="complex"):
            call()
