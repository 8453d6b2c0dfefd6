"""Seeded matrices, easy and hard, and measures of a decomposition's error."""

import numpy as np

EPSILON = np.finfo(np.float64).eps
KINDS = [np.float64, np.complex128]
EMPTY_SQUARES = [(2, 0, 0), (0, 3, 3)]
EMPTY = [*EMPTY_SQUARES, (2, 0, 3), (2, 3, 0), (0, 2, 3)]


def normal(*shape, dtype=np.float64, seed=0):
    parts = np.random.default_rng([seed, *shape]).standard_normal((2, *shape))
    return (parts[0] + 1j * parts[1] if np.dtype(dtype).kind == "c" else parts[0]).astype(dtype)


def adjoint(a):
    return a.mT.conj()


def with_singular_values(values, m, n, dtype=np.float64):
    u, v = (
        np.linalg.qr(normal(length, len(values), dtype=dtype, seed=seed)).Q
        for seed, length in enumerate((m, n))
    )
    return u * values @ adjoint(v)


def hilbert(n):
    return 1 / (np.arange(n)[:, None] + np.arange(n) + 1.0)


def hard(m, n, dtype):
    """A stack of ill-conditioned, badly scaled, rank-deficient and sparse matrices."""
    k, a = min(m, n), normal(m, n, dtype=dtype)
    return np.stack([
        a,
        a * 1e300,
        a * 1e-300,
        a * np.logspace(-100, 100, n),
        a * np.logspace(-100, 100, m)[:, None],
        a * (normal(m, n, seed=1) > 0.5),
        with_singular_values(np.logspace(0, -15, k), m, n, dtype),
        with_singular_values(np.ones(k), m, n, dtype),
        with_singular_values(np.arange(k) % 2, m, n, dtype),
        hilbert(max(m, n))[:m, :n],
        np.arange(m * n).reshape(m, n),
        np.ones((m, n)),
        np.zeros((m, n)),
        np.eye(m, n)[::-1],
        np.eye(m, n, 1),
        np.eye(m, n, -1) + np.eye(m, n),
    ])  # fmt: skip


def arrays(results):
    return [y.numpy() for y in results]


def assert_near(actual, expected, roundings):
    """Each matrix is within so many rounding errors of the largest element of the expected one."""
    assert actual.shape == expected.shape
    size = np.abs(expected).max((-2, -1), initial=0)
    error = np.abs(actual - expected).max((-2, -1), initial=0)
    np.testing.assert_array_less(error / np.where(size > 0, size, 1) / EPSILON, roundings)


def assert_orthonormal(columns, roundings):
    products = adjoint(columns) @ columns
    assert_near(products, np.broadcast_to(np.eye(columns.shape[-1]), products.shape), roundings)
