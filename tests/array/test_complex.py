import pickle

import numpy as np
import pytest

import eagerops as eo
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


def test_raw_ops_and_real_functions_refuse_them():
    z = eo.asarray(numbers(2))
    for call in lambda: ops.Add(z, z), lambda: ops.Mul(z.real, 1j), lambda: z // z:
        with pytest.raises(TypeError, match="complex"):
            call()
