"""Large column-major views, which are worked on where they lie."""

import numpy as np
import pytest

import eagerops as eo

pytestmark = pytest.mark.cpu_only


def view(*shape):
    return np.random.default_rng(0).integers(0, 50, shape).astype(np.float64).T


@pytest.mark.parametrize(
    "name", "sum mean std var max min any all count_nonzero argmax argmin".split()
)
@pytest.mark.parametrize("shape", [(230, 300), (30, 50, 45)])
@pytest.mark.parametrize("keepdims", [False, True])
def test_reductions(name, shape, keepdims):
    x = view(*shape)
    for axis in None, 0, -1, *[(0, 1)] * (not name.startswith("arg")):
        found = getattr(eo, name)(eo.asarray(x), axis, keepdims=keepdims).numpy()
        expected = getattr(np, name)(x, axis, keepdims=keepdims)
        np.testing.assert_allclose(found, expected, rtol=1e-12, strict=True)


@pytest.mark.parametrize("axis", [0, -1, None])
def test_rolling(axis):
    x = view(30, 50, 45)
    np.testing.assert_array_equal(eo.roll(eo.asarray(x), 7, axis).numpy(), np.roll(x, 7, axis))


def test_products_with_a_vector():
    x = view(230, 300)
    matrix, row, column = map(eo.asarray, (x, x[0], x[:, 0]))
    np.testing.assert_array_equal((matrix @ row).numpy(), x @ x[0])
    np.testing.assert_array_equal((column @ matrix).numpy(), x[:, 0] @ x)
    with pytest.raises(ValueError, match=r"float64\[300, 230\], float64\[300\]"):
        matrix @ column


def test_a_result_can_be_assigned_to():
    x = view(30, 50, 45)
    found, expected = eo.asarray(x).sum(1), x.sum(1)
    found[1:3, 2] = expected[1:3, 2] = -1
    np.testing.assert_array_equal(found.numpy(), expected)


@pytest.mark.parametrize(
    "line",
    "x*row row-x x>column x/x x+3 -x x+x.copy(order='C') x+row[None,None] xp.diff(x) xp.diff(x,2,0)".split(),
)
def test_work_on_each_element(line):
    x = view(230, 300) + 1
    arrays = {"x": x, "row": x[0].copy(), "column": x[:, :1].copy()}
    found = eval(line, {"xp": eo} | {name: eo.asarray(each) for name, each in arrays.items()})
    np.testing.assert_array_equal(found.numpy(), eval(line, {"xp": np} | arrays), strict=True)


def test_a_misfit_is_described_as_it_was_given():
    with pytest.raises(ValueError, match=r"float64\[300, 230\], float64\[300\]"):
        eo.asarray(view(230, 300)) + eo.ones(300)
