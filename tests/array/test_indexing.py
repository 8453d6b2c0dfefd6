import contextlib

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import eagerops as eo
from eagerops._array import assignment, index_keys, indexing
from tests.array.strategies import arrays, shapes
from tests.helpers import assert_like_numpy, assert_same

bounds = st.none() | st.integers(-6, 6)


@st.composite
def keys(draw, shape):
    """Any mixture of NumPy's index kinds, now and then out of range."""
    items, axis = [], 0
    for kind in draw(st.lists(st.sampled_from("iissnaaAmMbe"), max_size=len(shape) + 1)):
        length = shape[axis] if axis < len(shape) else 1
        position = st.integers(-length, max(length - 1, 0))
        if kind in "mM":
            mask_shape = shape[axis : axis + 1 + (kind == "M")]
            items.append(draw(arrays(eo.bool, mask_shape)))
            axis += len(mask_shape)
            continue
        choices = {
            "i": position,
            "s": st.builds(slice, bounds, bounds, st.sampled_from([None, 1, 2, -1, -2])),
            "n": st.none(),
            "a": st.lists(position, min_size=2, max_size=2),
            "A": st.lists(position, min_size=1, max_size=3).map(
                lambda x: np.array(x, np.int8)[:, None]
            ),
            "b": st.booleans(),
            "e": st.just(...),
        }
        items.append(draw(choices[kind]))
        axis += kind in "isaA"
    return tuple(items)


def numbered(shape):
    return np.arange(np.prod(shape, dtype=int), dtype=np.float32).reshape(shape)


def is_checked(x, key):
    """NumPy lets an index that is out of range pass if nothing is selected; we do not."""
    try:
        return x[key].size or not any(isinstance(item, list | np.ndarray) for item in key) or x.size
    except IndexError:
        return True


@settings(max_examples=settings().max_examples * 10)
@given(st.data())
def test_reading(data):
    x = numbered(data.draw(shapes(max_dims=4)))
    key = data.draw(keys(x.shape))
    if is_checked(x, key):
        assert_like_numpy(lambda xp, x, *key: x[key], x, *key)


@settings(max_examples=settings().max_examples * 5)
@given(st.data())
def test_basic_indexing_by_graph_equals_the_view(data):
    x = numbered(data.draw(shapes(min_side=1)))
    key = tuple(item for item in data.draw(keys(x.shape)) if index_keys.is_basic(item))

    def by_graph(xp, x):
        if xp is np:
            return x[key]
        pattern, indices, bounds = index_keys.parse(x, key)
        return indexing._read(x, *indices, *bounds, pattern=pattern, on_host=(True,) * len(indices))

    assert_like_numpy(by_graph, x)


@settings(max_examples=settings().max_examples * 10)
@given(st.data())
def test_assigning(data):
    x = numbered(data.draw(shapes(max_dims=4)))
    key = data.draw(keys(x.shape))
    try:
        selected = x[key].shape
        if str(eo.asarray(0).device) != "cpu" and np.unique(x[key]).size < x[key].size:
            selected = ()  # On a GPU, an element that is assigned twice gets either value.
    except IndexError:
        selected = ()
    value = data.draw(
        st.sampled_from([-1.5, -numbered(selected) - 1, -numbered(selected[-1:]) - 1])
    )

    def assign(xp, x, value, *key):
        x = x.copy()
        x[key] = value
        return x

    if is_checked(x, key):
        assert_like_numpy(assign, x, np.asarray(value), *key)


@given(arrays(shape=(3, 4)))
def test_every_dtype_can_be_indexed_and_assigned(x):
    def shuffle(xp, x):
        y = x.copy()
        y[[2, 0], 1:] = x[:2, [3, 2, 1]]
        y[x > 0] = 1
        return y

    assert_like_numpy(shuffle, x)


def test_banning_tokens():
    logits = eo.zeros((2, 5), eo.float32)
    logits[:, [1, 3]] = -eo.inf
    assert logits.tolist() == [[0, -np.inf, 0, -np.inf, 0]] * 2


@pytest.mark.filterwarnings("ignore::eagerops.LostWriteWarning")
def test_assignment_changes_nothing_else():
    source = np.zeros(4)
    x = eo.asarray(source)
    before = x[:2]
    x[0] = 5
    x += 1
    assert (x.tolist(), before.tolist(), source.tolist()) == ([6, 1, 1, 1], [0, 0], [0] * 4)


@pytest.mark.cpu_only
def test_slices_and_reshapes_move_no_data():
    source = np.zeros((2, 3, 4), np.float32)
    x = eo.asarray(source)
    for view in x[:, -1], x[::-1, None, 1:], x.reshape(6, -1), eo.expand_dims(x, 1).squeeze():
        assert np.shares_memory(view.numpy(), source)


@pytest.mark.parametrize(
    "key",
    [5, (0, 0, 0), 0.5, [0, 9], np.ones(3, bool), (..., ...), ([0, 1], [0, 1, 0]), 2**70, "a"],
)
def test_bad_indices(key):
    assert_like_numpy(lambda xp, x: x[key], numbered((2, 2)))


def test_a_value_that_does_not_fit_leaves_the_tensor_as_it_was():
    x = eo.zeros((2, 3))
    with pytest.raises(
        ValueError, match=r"cannot broadcast float64\[2, 3\] to the selection, \[3\]"
    ):
        x[0] = eo.ones((2, 3))
    assert_same(x, np.zeros((2, 3)))


@given(st.data())
def test_take(data):
    x = data.draw(arrays(shape=shapes(1, min_side=1)))
    axis = data.draw(st.integers(-x.ndim, x.ndim - 1))
    rng = np.random.default_rng(0)
    shape = [data.draw(st.sampled_from([1, n, 2 if n == 1 else n])) for n in x.shape]
    indices = rng.integers(-x.shape[axis], x.shape[axis], shape)
    assert_like_numpy(lambda xp, x, i: xp.take(x, i, axis=axis), x, indices)
    assert_like_numpy(lambda xp, x, i: xp.take_along_axis(x, i, axis=axis), x, indices)


@pytest.mark.parametrize("shape", [(0,), (2, 0), (0, 3), (0, 0, 0), (2, 3, 0), (5, 0)])
def test_a_mask_may_have_no_length_at_all(shape):
    def assigned(xp, x, mask):
        x = xp.array(x)
        x[mask] = 1
        return x

    x, mask = np.arange(24.0).reshape(2, 3, 4), np.zeros(shape, bool)
    assert_like_numpy(lambda xp, x, mask: x[mask], x, mask)
    assert_like_numpy(assigned, x, mask)


@settings(max_examples=settings().max_examples * 5)
@given(st.data())
def test_basic_assignment_by_graph_equals_the_copy(data):
    x = numbered(data.draw(shapes()))
    key = tuple(item for item in data.draw(keys(x.shape)) if index_keys.is_basic(item))
    value = -numbered(data.draw(st.sampled_from([(), x.shape[-1:], x.shape])))

    def by_graph(xp, x, value):
        if xp is not np:
            return assignment.assigned(x, key, value)
        x = x.copy()
        x[(*key, ...) if ... not in key else key] = value
        return x

    # ORT lets a value that is too large pass if the selection is empty along another axis.
    with contextlib.suppress(IndexError):
        value = value if x[key].size else np.float32(-1)
    assert_like_numpy(by_graph, x, np.asarray(value))


def address(x):
    return x.numpy().ctypes.data


@pytest.mark.cpu_only
def test_a_buffer_that_nothing_else_sees_is_filled_in_place():
    out = eo.zeros(100)
    out[0] = 1
    first = address(out)
    for start in range(0, 90, 10):
        out[start : start + 20] += eo.ones(20)
        assert address(out) == first
    assert out.sum() == 181


@pytest.mark.cpu_only
@pytest.mark.parametrize("as_index", [list, np.array, eo.asarray])
def test_a_few_rows_of_a_large_buffer_are_written_in_place(as_index):
    out, expected = eo.zeros((5000, 3)), np.zeros((5000, 3))
    first, rows = address(out), [7, -1, 7]
    for value in 1, np.arange(3), np.arange(9.0).reshape(3, 3):
        out[as_index(rows)] = expected[rows] = value
        assert address(out) == first
    with pytest.raises(IndexError, match="5000"):
        out[as_index([0, 5000])] = 2
    with pytest.raises(ValueError, match="cannot broadcast"):
        out[as_index([0, 1])] = np.ones((3, 3))
    assert_same(out, expected)
    seen = out.numpy()
    out[as_index([0, 1])] = out[6:8]
    assert_same(out[:2], expected[6:8])
    np.testing.assert_array_equal(seen, expected)


@pytest.mark.cpu_only
@pytest.mark.filterwarnings("ignore::eagerops.LostWriteWarning")
@pytest.mark.parametrize(
    "seen",
    [
        *(eo.Tensor.numpy, np.asarray, np.from_dlpack, eo.ravel),
        *(lambda x: x[:1], lambda x: x.to("cpu"), eo.fuse(lambda x: x)),
    ],
)
def test_whatever_sees_a_buffer_keeps_its_values(seen):
    x = eo.zeros(3)
    x[0] = 1
    other = seen(x)
    x[0] = 2
    assert (other[0], x[0]) == (1, 2)
