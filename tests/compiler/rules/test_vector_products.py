"""The CPU's graphs for products with vectors, against NumPy, called directly and fused."""

import numpy as np
import pytest

import eagerops as eo

pytestmark = pytest.mark.cpu_only
DTYPES = ["float32", "float64", "int32", "int64"]


def values(shape, dtype):
    """Integers overflow, and floats do not cancel."""
    rng = np.random.default_rng(sum(shape))
    if np.dtype(dtype).kind == "f":
        return (rng.random(shape) + 1).astype(dtype)
    return rng.integers(np.iinfo(dtype).min, np.iinfo(dtype).max, shape, dtype)


def assert_like_numpy(product, dtype, pairs_of_shapes):
    fused = eo.fuse(lambda a, b: product(eo, a, b))
    for shapes in pairs_of_shapes:
        a, b = (values(shape, dtype) for shape in shapes)
        is_float = a.dtype.kind == "f"
        expected = product(np, a.astype(np.float64) if is_float else a, b).astype(dtype)
        for found in product(eo, a, b), fused(eo.asarray(a), eo.asarray(b)):
            if is_float:
                rtol = 20 * np.finfo(dtype).eps
                np.testing.assert_allclose(found.numpy(), expected, rtol=rtol, strict=True)
            else:
                np.testing.assert_array_equal(found.numpy(), expected, strict=True)


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("stack", [(), (2,)])
def test_matrix_times_vector(stack, dtype):
    sizes = [(4, 5), (30000, 3), (3, 0), (0, 3), (0, 70001), *[(3, 70001)] * (dtype != "float64")]
    shapes = [((*stack, rows, inner), (inner,)) for rows, inner in sizes]
    assert_like_numpy(lambda xp, a, b: xp.matmul(a, b), dtype, shapes)


@pytest.mark.parametrize("inner", [5, 70001])
def test_a_vector_does_not_broadcast(inner):
    a, b = eo.ones((2, inner), dtype=eo.float32), eo.ones(1, dtype=eo.float32)
    with pytest.raises(ValueError, match="matmul"):
        a @ b


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize(
    "equation", ["ij,ij->ij", "ij,ij->i", "ij,ji->j", "i,j->ji", "ij,j->ji", "ijk,kij->ki", ",i->i"]
)
def test_einsum_without_a_matrix_product(equation, dtype):
    terms = equation.partition("->")[0].split(",")
    shapes = []
    for lengths in (3, 4, 2), (1301, 61, 2), (0, 3, 2), (3, 0, 2):
        shapes.append([[lengths["ijk".index(letter)] for letter in term] for term in terms])
    shapes.append([shapes[0][0], [1] * len(terms[1])])
    assert_like_numpy(lambda xp, a, b: xp.einsum(equation, a, b), dtype, shapes)
