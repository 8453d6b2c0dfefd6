import numpy as np
import onnxruntime as ort
import pytest

import eagerops as eo
from eagerops import ops
from eagerops._compiler.rules import indexing
from tests.compiler.rules.faults import assert_corrects, fault, stock_model, witness
from tests.compiler.sweep.case import Case
from tests.compiler.sweep.indexing import (
    one_hot_formula,
    scatter_case,
    scatter_elements_formula,
    scatter_nd_formula,
)
from tests.helpers import assert_same

ROWS = np.arange(20_000)[:, None] % 4


@pytest.mark.parametrize("reduction", ["add", "mul", "max", "min", "mean"])
@pytest.mark.parametrize("fuses", [False, True])
def test_many_updates_of_few_rows_are_all_kept(reduction, fuses):
    rng = np.random.default_rng(0)
    data = np.ones((4, 64), np.float32)
    pool = [-1, 1] if reduction == "mul" else range(-1000, 1000)
    updates = rng.choice(pool, (len(ROWS), 64)).astype(np.float32)
    expected = scatter_nd_formula(data, ROWS, updates, reduction).astype(np.float32)

    def scatter(data, updates):
        return ops.ScatterND(data, ROWS, updates, reduction=reduction)

    scatter = eo.fuse(scatter) if fuses else scatter
    for _ in range(3):
        assert_same(scatter(eo.asarray(data), eo.asarray(updates)), expected, ulps=1)


@witness(indexing._scatter_rows_without_races)
def test_threads_of_stock_ort_lose_updates():
    inputs = np.zeros((4, 64), np.float32), ROWS, np.ones((len(ROWS), 64), np.float32)
    assert (ops.ScatterND(*inputs, reduction="add").numpy() == 5000).all()
    model, feeds = stock_model("ScatterND", Case([*inputs], {"reduction": "add"}))
    options = ort.SessionOptions()
    options.intra_op_num_threads = 8
    session = ort.InferenceSession(model.SerializeToString(), options, ["CPUExecutionProvider"])
    # On a busy machine, many runs pass before two threads meet.
    assert any((session.run(None, feeds)[0] != 5000).any() for _ in range(20_000))


def test_scatter_mean():
    assert ops.ScatterND([1.0, 2.0], [[0], [0]], [2.0, 6.0], reduction="mean").tolist() == [3, 2]


def test_the_rest_of_a_long_condition_must_be_false():
    x = np.float32([1, 2])
    assert ops.Compress(x, [False, True, False]).tolist() == [2]
    with pytest.raises(ValueError, match="longer than the axis"):
        ops.Compress(x, [False, True, True])


@pytest.mark.parametrize(
    "call",
    [
        lambda: ops.ScatterND(np.ones(2), [[0]], [1.0], reduction="sum"),
        lambda: ops.Gather(np.float32([1]), [2**32]),
        lambda: ops.ScatterND(np.ones(2), ROWS.repeat(4, 0), np.ones(80_000), reduction="add"),
    ],
)
def test_invalid_calls_are_errors(call):
    with pytest.raises(eo.Error):
        call()


def elements(data, updates, reduction):
    return scatter_case(
        scatter_elements_formula, data, np.int64([0, 1]), updates, reduction=reduction
    )


_NANS = np.float32([np.nan, 1]), np.float32([1, np.nan])
_ALL_AT_ONCE = np.float32([1, 2]), np.zeros((1, 0), np.int64), np.float32([[3, 4]])

FAULTS = [
    fault(
        indexing._far_diagonal,
        "Trilu",
        Case(
            [np.ones((3, 3), np.float32), np.array(2**63 - 1)],
            {"upper": 0},
            formula=lambda x, k, upper: x,
        ),
        on="cuda",
    ),
    fault(
        indexing._one_hot_of_fractions,
        "OneHot",
        Case(
            [np.float32([-0.5]), np.array(3, np.float32), np.float32([0, 1])],
            formula=one_hot_formula,
        ),
    ),
    fault(
        indexing._half_precision_scatter,
        "ScatterElements",
        elements(*np.float16([[1, 2], [3, 4]]), "add"),
    ),
    fault(
        indexing._bool_scatter,
        "ScatterND",
        scatter_case(
            scatter_nd_formula,
            np.array([False]),
            np.int64([[0]]),
            np.array([True]),
            reduction="max",
        ),
    ),
    fault(indexing._scatter_extreme_with_nan, "ScatterElements", elements(*_NANS, "max")),
    fault(
        indexing._scatter_extreme_with_nan, "ScatterElements", elements(*_NANS, "min"), on="webgpu"
    ),
    fault(
        indexing._scatter_into_the_whole,
        "ScatterND",
        scatter_case(scatter_nd_formula, *_ALL_AT_ONCE),
        on="webgpu",
    ),
]


@pytest.mark.parametrize("row", FAULTS)
def test_fault_of_stock_ort_is_corrected(row):
    assert_corrects(*row)
