"""Which graphs a fused function compiles, and that each call gets one that is right for it."""

import itertools

import numpy as np
import pytest

import eagerops as eo
import eagerops.numpy as enp
from tests.helpers import assert_same
from tests.trace.simplifier.graphs import Graphs, graphs_for, ramp, specialized
from tests.trace.ways import assert_all_ways_agree, counting

pytestmark = pytest.mark.cpu_only


def scaled(np, x):
    return x[1:] * x.shape[0] + np.arange(x.shape[1], dtype=np.float32)


def test_growing_lengths_get_the_general_graph_and_one_for_the_lengths_that_stay():
    general, partial = graphs_for(scaled, *([ramp(n, 3)] for n in range(2, 400)))
    assert (general["Range"], partial["Range"]) == (1, 0)


@pytest.mark.parametrize("first_two", [[(2, 3), (2, 3)], [(2, 3), (4, 3)], [(2, 3), (4, 5)]])
def test_nothing_is_compiled_after_the_second_call(first_two):
    fused = eo.fuse(lambda x: scaled(enp, x))
    for shape in first_two:
        fused(ramp(*shape))
    with Graphs() as graphs:
        for n in [*range(2, 40), *[7] * 300]:
            assert_same(fused(ramp(n, n)), scaled(np, ramp(n, n)))
    assert not graphs


def test_a_number_that_has_been_the_same_so_far_may_change():
    fused = eo.fuse(lambda x, n, scale: (x[:n] + 0) * eo.asarray([scale, 1.0])[0])
    for n, scale in [(2, 0.0)] * 4 + [(3, 0.0), (2, -0.0), (2, 0.0)]:
        result = fused(ramp(5, dtype=np.float64), eo.asarray(n), eo.asarray(scale)).numpy()
        assert result.tobytes() == np.full(n, scale).tobytes()


def test_guards_on_values_hold_in_calls_of_the_same_shapes():
    fused, traces = counting(lambda x: x.sum() / len(x[x > 0]))
    for x in [[1, 2, 0]] * 4 + [[1, 2, 3]] * 4 + [[0, 2, 4]]:
        assert fused(np.float32(x)).item() == sum(x) / np.count_nonzero(x)
    assert len(traces) == 2


def test_results_share_nothing_with_later_calls():
    @eo.fuse
    def function(x):
        y = x + 1
        return y, y, x, eo.zeros_like(x), eo.asarray(x.shape), x.shape[0]

    x = eo.asarray(ramp(2))
    for _ in range(5):
        *tensors, length = function(x)
        assert length == 2
        for tensor, expected in zip(tensors, [[2, 3], [2, 3], [1, 2], [0, 0], [2]], strict=True):
            assert tensor.tolist() == expected
            tensor[0] = 9


def test_the_cache_holds_the_graphs_as_one_entry_and_frees_them():
    fused, x = eo.fuse(lambda x: scaled(enp, x)), eo.asarray(ramp(2, 3))
    with Graphs() as graphs:
        for turn in range(8):
            if turn == 4:
                eo.clear_cache()
            assert_same(fused(x), scaled(np, ramp(2, 3)))
    assert (len(graphs), eo.cache_info().size) == (4, 1)


def test_a_profile_counts_each_call_and_each_session():
    fused, x = eo.fuse(lambda x: -x), eo.asarray(ramp(2))
    fused(x)
    with eo.profile() as report:
        for _ in range(5):
            fused(x)
    assert [(row.calls, row.sessions_built) for row in report.rows] == [(5, 2)]


WINDOWS = [
    (4, None, np.s_[::3]),
    (4, None, np.s_[-2::-2, 1:]),
    (4, None, np.s_[..., 1]),
    (4, None, np.s_[2]),
    (4, None, np.s_[None, ::2]),
    (2, 1, np.s_[-1, ::2]),
    (2, 0, np.s_[..., 1::2, :, :]),
    ((2, 3), None, np.s_[::2, 1]),
    ((2, 3), (1, 0), np.s_[::2, ::3]),
    ((2, 3), (0, 0), np.s_[::2]),
]


@pytest.mark.parametrize(("width", "axis", "key"), WINDOWS)
def test_some_of_the_windows(width, axis, key):
    def function(np, x):
        return np.lib.stride_tricks.sliding_window_view(x, width, axis)[key]

    rank = 1 if (width, axis) == (4, None) else 2
    calls = [[ramp(*[n] * rank)] for n in (7, 10)]
    assert_all_ways_agree(lambda x: function(enp, x), *calls, oracle=lambda x: function(np, x))


def test_windows_that_a_step_passes_over_are_never_made():
    def function(np, x):  # All of them would take 250 GB.
        return np.lib.stride_tricks.sliding_window_view(x, 250_000)[::125_000]

    specialized(function, ramp(500_000))


def test_a_function_that_a_python_loop_repeats_is_right_for_each_input():
    def function(np, x):
        parts = [np.fft.irfft(np.fft.rfft(x[row]) * row) for row in range(3)]
        return [*parts, *(np.maximum(a, b) for a, b in itertools.product(parts[:2], parts[1:]))]

    fused = eo.fuse(lambda x: function(enp, x))
    for length in 8, 8, 8, 12:
        x = ramp(3, length, dtype=np.float64)
        assert_same(fused(x), function(np, x), atol=1e-12)


def test_a_function_with_large_constants_has_one_graph():
    table = ramp(1 << 17, 33)
    calls = [[np.array([3, 5])]] * 30
    assert len(graphs_for(lambda np, rows: np.asarray(table)[rows], *calls)) == 1


def test_a_length_that_no_memory_holds_is_an_error_in_every_call():
    fused = eo.fuse(lambda n: eo.ones((n, n)).ravel().reshape(-1, 1).sum())
    assert fused(eo.asarray(2)).item() == 4
    for _ in range(3):
        with pytest.raises(eo.Error):
            fused(eo.asarray(2**40))
