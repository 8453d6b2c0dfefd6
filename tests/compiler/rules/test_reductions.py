import numpy as np
import pytest

import eagerops as eo
from eagerops import ops
from eagerops._compiler.rules import reductions
from tests.compiler.rules.faults import assert_corrects, fault, stock_model, witness
from tests.compiler.sweep.case import Case
from tests.compiler.sweep.reductions import reduction_case
from tests.helpers import assert_same


def test_integer_reductions_are_exact():
    assert ops.ReduceSum([2**53 + 1, 1]).item() == 2**53 + 2
    assert ops.ReduceSum(np.int32([2**31 - 1, 1])).item() == -(2**31)
    assert eo.call("ReduceSum", [2**53 + 1, 1], axes=[0], opset=11).item() == 2**53 + 2
    assert ops.ReduceProd(np.zeros((0, 2), int), [0]).tolist() == [[1, 1]]


@pytest.mark.parametrize("dtype", [eo.float16, eo.bfloat16, eo.float32, eo.float64])
def test_log_sum_exp_of_large_values(dtype):
    x = np.array([[100, 88], [-200, -np.inf], [-np.inf, -np.inf], [np.inf, 1]], dtype)
    expected = np.logaddexp.reduce(x.astype(float), 1).astype(dtype)
    assert_same(ops.ReduceLogSumExp(x, [1], keepdims=0), expected, ulps=2)


@pytest.mark.parametrize(("dtype", "power"), [(eo.float32, 100), (eo.float64, 1000)])
def test_a_norm_is_right_wherever_it_fits_the_dtype(dtype, power):
    scales = np.array([[2.0**-power], [0], [1], [2.0**power]], dtype)
    assert_same(ops.ReduceL2(scales * np.array([5, 12], dtype), [1]), scales * 13, ulps=2)


@pytest.mark.parametrize(("op_type", "axis"), [("ReduceMax", [2**32]), ("CumSum", 2**32)])
def test_an_axis_is_not_cut_to_32_bits(op_type, axis):
    with pytest.raises(eo.Error):
        eo.call(op_type, np.float32([1]), axis)


@witness(reductions._inexact_integer_reduction)
def test_stock_ort_truncates_each_term_of_an_integer_log_sum_exp():
    x = np.int32([0] * 8 + [-1] * 40)
    expected = int(np.logaddexp.reduce(x))
    assert eo.call("ReduceLogSumExp", x, opset=18).item() == expected
    model, feeds = stock_model("ReduceLogSumExp", Case([x]))
    assert eo.load(model).run(feeds)["y0"].item() != expected


def _fault(rewrite, op_type, *inputs, on="cpu", **attributes):
    return fault(rewrite, op_type, reduction_case(op_type, *inputs, **attributes), on=on)


FAULTS = [
    fault(
        reductions._extreme_of_infinities,
        "ReduceMax",
        reduction_case("ReduceMax", np.float32([[-np.inf] * 3, [1, 2, 3]]), np.array([1])),
        on="cuda",
    ),
    _fault(reductions._axes_from_the_front, "ReduceSum", np.ones((3, 0), np.float32), [-1]),
    _fault(reductions._exact_integer_reduction, "ReduceSum", np.int64([2**53 + 1, 2])),
    _fault(reductions._exact_integer_mean, "ReduceMean", np.int64([2**62 + 1, 2**62 + 1])),
    _fault(reductions._int64_reduction, "ReduceMax", np.int64([1] * 15 + [2**31])),
    _fault(reductions._any_or_all, "ReduceMax", np.zeros((2, 0), bool), [1]),
    _fault(reductions._extreme_with_nan, "ReduceMax", np.float32([[1, np.nan], [np.nan, 1]]), [1]),
    _fault(reductions._mean_of_nothing, "ReduceMean", np.zeros((2, 0), np.float32), [1]),
    _fault(reductions._log_sum_exp, "ReduceLogSumExp", np.float32([1, np.nan, np.inf])),
    _fault(reductions._log_sum_exp, "ReduceLogSumExp", np.float32([100, 88]), on="webgpu"),
    _fault(reductions._norm_in_range, "ReduceL2", np.float32([3e30, 4e30])),
    _fault(reductions._norm_in_range, "ReduceL2", np.float32([3e30, 4e30]), on="webgpu"),
    _fault(
        reductions._steps_around_no_sum,
        "ReduceL1",
        np.float32([-1]),
        on="webgpu",
        noop_with_empty_axes=1,
    ),
]


@pytest.mark.parametrize("row", FAULTS)
def test_fault_of_stock_ort_is_corrected(row):
    assert_corrects(*row)
