"""Each simplification, and the cases that look like it but must stay."""

from unittest import mock

import numpy as np
import onnx
import pytest

import eagerops as eo
import eagerops.numpy as enp
from eagerops import ops
from eagerops._runtime import session
from eagerops._runtime.pool import limits
from eagerops._trace.simplifier.model import simplify
from tests.helpers import assert_same
from tests.trace.simplifier.graphs import Graphs, general, graphs_for, ramp, specialized

pytestmark = pytest.mark.cpu_only


@pytest.mark.parametrize("graph", [general, specialized])
@pytest.mark.parametrize(
    ("function", "expected"),
    [
        (lambda np, x: -x.T.T, {"Neg": 1}),
        (lambda np, x: x.transpose(1, 2, 0).transpose(2, 0, 1) + 1, {"Add": 1}),
        (lambda np, x: x[1:][:, 2:][1:3][::2], {"Slice": 1}),
        (lambda np, x: x[1:][:-1][:-1], {"Slice": 1}),
        (lambda np, x: -x[None][..., None].squeeze((0, -1)), {"Neg": 1}),
        (lambda np, x: -x.astype(np.float64).astype(np.float32), {"Neg": 1}),
        (lambda np, x: -((x * 1 - 0) / 1), {"Neg": 1}),
        (lambda np, x: -x + np.ones_like(np.sin(x)), None),
    ],
)
def test_for_any_lengths(function, expected, graph):
    found = graph(function, ramp(6, 5, 4))
    assert found == expected if expected else "Sin" not in found


def test_slices_that_count_from_both_ends_merge_only_for_known_lengths():
    def function(np, x):
        return x[-4:][:2]

    assert general(function, ramp(3)) == {"Slice": 2}
    assert specialized(function, ramp(7)) == {"Slice": 1}


@pytest.mark.parametrize(
    ("dtypes", "casts"),
    [
        ("uint8 int64 float32", 1),
        ("bool float32 int32", 1),
        ("int16 int64 int8", 1),
        ("int32 float64 int32", 0),
        # The first cast changes values.
        ("float64 float32 float64", 2),
        ("float32 float16 float32", 2),
        ("int32 float32 int32", 2),
        ("int64 float64 int64", 2),
        ("int16 uint16 int32", 2),
        ("int32 int8 int32", 2),
        ("float32 int32 float32", 2),
        ("float32 bool float32", 2),
        ("float32 int32 int8", 2),
        ("float32 int32 bool", 2),
        ("int32 int16 bool", 2),
    ],
)
def test_a_pair_of_casts(dtypes, casts):
    source, middle, target = map(np.dtype, dtypes.split())
    if source.kind == "f":
        x = np.array([0.1, -0.7, 300.3, 2049], source)
    else:
        x = np.array([0, 1, -3, 2**16, 2**24 + 1, 2**53 + 1]).astype(source)
    assert specialized(lambda np, x: x.astype(middle).astype(target), x)["Cast"] == casts


@pytest.mark.parametrize(
    "function",
    [
        lambda np, x: x + 0,
        lambda np, x: x - -0.0,
        lambda np, x: 0 - x,
        lambda np, x: 1 / (x + 2),
        lambda np, x: x * 0,
        lambda np, x: x * np.ones((2, 1), np.float32),
        lambda np, x: np.where(np.ones(3, bool), x, 5),
        lambda np, x: np.where(np.zeros((2, 1), bool), 5, x),
    ],
)
def test_what_only_looks_neutral(function):
    x, fused = np.float32([-0.0, 0.0, np.nan]), eo.fuse(lambda x: function(enp, x))
    for _ in range(3):
        result, expected = fused(x).numpy(), function(np, x)
        assert_same(eo.asarray(result), expected)
        assert (np.signbit(result) == np.signbit(expected))[..., :2].all()


def corners(np, x):
    y = np.empty_like(x)
    y[..., 0] = x[..., 0] - x[..., 2] / 2
    y[..., 1] = x[..., 1] - x[..., 3] / 2
    y[..., 2:] = x[..., :2] + x[..., 2:] / 2
    return y


@pytest.mark.parametrize("rows", [5, 9000])
def test_column_assignments_are_one_concat_for_any_number_of_rows(rows):
    calls = [[ramp(rows + more, 4)] for more in range(5)]
    found = graphs_for(corners, *calls)[-1]
    assert (found["Concat"], found["Expand"]) == (1, 0)


def test_a_row_that_is_read_back_is_the_value_that_was_written():
    def function(np, x):
        rows = np.zeros_like(x)
        rows[0] = x[0]
        for t in range(1, 6):
            rows[t] = rows[t - 1] * x[t]
        return rows

    found = specialized(function, ramp(6, 3))
    assert (found["Concat"], found["Mul"], found["Slice"]) == (1, 5, 0)


def test_constants_are_computed_once_and_lengths_decide_branches_and_loops():
    def function(np, x):
        spectrum = np.fft.fft(x * np.hanning(x.shape[0])[:, None], axis=0)
        return (spectrum.real.sum() + 1e6) / x.size

    assert {"Sin", "Cos", "Range", "Shape", "If", "Loop"}.isdisjoint(
        specialized(function, ramp(96, 2, dtype=np.float64), ulps=4)
    )


def test_a_large_constant_is_not_kept():
    found = specialized(lambda np, x: x + np.arange(x.shape[0] << 20)[:, None], ramp(1))
    assert found["Range"] == 1


@pytest.mark.parametrize(("turns", "loops"), [(0, 0), (3, 0), (1000, 1)])
def test_only_a_short_loop_is_unrolled(turns, loops):
    fused = eo.fuse(lambda x: eo.fori_loop(0, x.shape[0] - 1, lambda i, y: y + i, -x[:1]))
    with Graphs() as graphs:
        for _ in range(3):
            assert fused(ramp(turns + 1)).tolist() == [sum(range(turns)) - 1]
    assert graphs[-1]["Loop"] == loops and not graphs.failed_runs


def test_a_loop_on_values_may_change_some_of_its_lengths():
    @eo.fuse
    def grow(x):
        def longer(y):
            return ops.Pad(y, [0, 0, 1, 0], y[-1, 0] * y.shape[0] + y.shape[1])

        return eo.while_loop(lambda y: y[-1, 0] < 30, longer, x)

    with Graphs() as graphs:
        for first, expected in [(1, [1, 3, 8, 26, 106]), (20, [20, 22, 46]), (30, [30])] * 2:
            assert grow(np.full((1, 2), first)).tolist() == [[n, n] for n in expected]
    assert graphs[-1]["Loop"] == 1 and not graphs.failed_runs


def test_a_short_scan_stacks_its_rows():
    fused = eo.fuse(lambda x: eo.scan(lambda total, row: (total + row,) * 2, x[0] * 0, x)[1])
    with Graphs() as graphs:
        for _ in range(3):
            assert_same(fused(ramp(4, 3)), ramp(4, 3).cumsum(0))
    assert "Loop" not in graphs[-1] and not graphs.failed_runs


def assign_row(x, i):
    y = x.copy()
    y[i] = 0
    return y


@pytest.mark.parametrize(
    ("function", "bad", "error"),
    [
        (assign_row, 3, IndexError),
        (lambda x, i: eo.zeros_like(x[i]), -4, IndexError),
        (lambda x, i: eo.zeros_like(x.reshape(i + 1, -1)), 4, ValueError),
        (lambda x, i: eo.zeros_like(x + x[: i + 1]), 1, ValueError),
        (lambda x, i: eo.zeros_like(eo.linalg.inv(eo.eye(3) * i)), 0, eo.linalg.LinAlgError),
        (lambda x, i: eo.cond(i > 0, lambda: x, lambda: eo.zeros_like(x[5:6][[0]])), 0, IndexError),
    ],
)
def test_a_node_that_can_fail_runs_even_if_only_its_shape_is_used(function, bad, error):
    fused, x = eo.fuse(function), eo.asarray(ramp(3, 3))
    for _ in range(4):
        assert_same(fused(x, eo.asarray(2)), function(x, eo.asarray(2)).numpy())
    with pytest.raises(error):
        fused(x, eo.asarray(bad))


def test_an_op_that_is_not_known_stays_between_simplified_ones():
    def function(x):
        pooled = ops.MaxPool(x.T.T[None, None], kernel_shape=[2, 2])
        pooled = pooled[0] if isinstance(pooled, tuple) else pooled
        return pooled.reshape(-1)[1:][1:] * pooled.shape[-1]

    fused, x = eo.fuse(function), eo.asarray(ramp(3, 4))
    with Graphs() as graphs:
        for _ in range(3):
            assert_same(fused(x), function(x).numpy())
    assert graphs[0]["MaxPool"] and not graphs[0]["Transpose"] and not graphs.failed_runs


@pytest.mark.parametrize("dtype", "bool int8 uint16 int16 uint32 uint64 float16 complex64".split())
def test_the_nodes_that_it_adds_have_kernels_for_every_dtype(dtype):
    def function(np, x):
        y = np.zeros_like(x)
        y[:, 1], y[:, 2:] = x[:, 0], x[:, 2:]
        return y[None].transpose(2, 0, 1), x[:2], x[2:]

    assert specialized(function, ramp(3, 4, dtype=dtype))["Concat"]


def test_a_loop_with_a_seeded_random_op_is_not_unrolled():
    model = onnx.parser.parse_model("""<ir_version: 10, opset_import: ["": 21]>
        g (float[N] x) => (float[3, 2] y) <int64 turns = {3}, bool start = {1}> {
            y = Loop(turns, start) <body = b (int64 i, bool on) => (bool still, float[2] row) {
                still = Identity(on)
                row = RandomUniform<shape = [2], seed = 1.0>()
            }>
        }""")
    assert [node.op_type for node in simplify(model, [(2,)]).model.graph.node] == ["Loop"]


@pytest.mark.parametrize(("length", "is_long"), [(8, False), (1 << 17, True)])
def test_an_unrolled_loop_with_much_to_do_can_still_be_interrupted(length, is_long, monkeypatch):
    fused = eo.fuse(lambda x: eo.fori_loop(0, 20, lambda i, y: eo.sin(y), x))
    fused(ramp(length))
    runs = mock.Mock(side_effect=session.run_interruptibly)
    monkeypatch.setattr(session, "run_interruptibly", runs)
    monkeypatch.setattr(limits, "threads", 1)
    fused(ramp(length))
    assert runs.called == is_long


def test_a_slice_of_hundreds_of_nested_concats():
    def function(np, x):
        y = x[:1, :1]
        for n in range(1, 100):
            y = np.concatenate([np.concatenate([y, -x[n : n + 1, :n]]), -x[: n + 1, n : n + 1]], 1)
        return y[:2, :2]

    specialized(function, ramp(100, 100))


def test_windows_on_many_parts_are_taken_from_the_whole():
    def function(np, x):
        rows = np.stack([-x[n] for n in range(30)])
        return [rows[n : n + 20] for n in range(1, 5)]

    assert specialized(function, ramp(30, 2))["Concat"] == 1
