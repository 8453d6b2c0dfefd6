from pathlib import Path

import numpy as np
import pytest

import eagerops as eo
from eagerops._compiler.rules import quantized_products as rules
from tests.compiler.rules.faults import assert_corrects, fault, stock_model, witness
from tests.compiler.sweep.case import Case
from tests.compiler.sweep.products import mat_mul_integer_formula, q_linear_formula

A, B = np.uint8([[1, 2, 3], [200, 100, 0]]), np.int8([[1, -2], [30, 4], [-5, 60]])
EACH_ROW, ZERO, HALF = np.uint8([1, 100]), np.array(3, np.int8), np.array(0.5, np.float32)
_NO_TERMS = [
    np.zeros((2, 3, 0), np.uint8),
    np.zeros((2, 0, 4), np.int8),
    None,
    np.ones((2, 1, 4), np.int8),
]
_Q_LINEAR = [
    A,
    np.float32([0.25, 0.125]),
    EACH_ROW,
    B,
    HALF,
    ZERO,
    HALF * 8,
    np.array(128, np.uint8),
]

FAULTS = [
    fault(
        rules._sum_of_no_products,
        "MatMulInteger",
        Case(_NO_TERMS, formula=mat_mul_integer_formula),
        dies=True,
    ),
    fault(
        rules._zero_point_for_each_row,
        "MatMulInteger",
        Case([A, B, EACH_ROW, ZERO], formula=mat_mul_integer_formula),
    ),
    fault(rules._q_linear_by_integers, "QLinearMatMul", Case(_Q_LINEAR, formula=q_linear_formula)),
]


@pytest.mark.parametrize("row", FAULTS)
def test_fault_of_stock_ort_is_corrected(row):
    assert_corrects(*row)


@witness(rules.both_unsigned)
def test_stock_ort_saturates_on_processors_without_vnni():
    case = Case([np.full((4, 64), 255, np.uint8), np.full((64, 4), 127, np.int8)])
    model, feeds = stock_model("MatMulInteger", case)
    stock = eo.load(model).run(feeds)[0].numpy()
    flags = Path("/proc/cpuinfo").read_text()
    saturates = "avx2" in flags and "vnni" not in flags
    assert (stock == (32 * 32767 if saturates else 64 * 255 * 127)).all()
    assert (eo.ops.MatMulInteger(*case.inputs).numpy() == 64 * 255 * 127).all()


@pytest.mark.parametrize("left", [np.uint8(255), np.int8(127), np.int8(-128)], ids=repr)
@pytest.mark.parametrize("right", [np.uint8(255), np.int8(127), np.int8(-128)], ids=repr)
def test_the_largest_products_add_up_exactly(left, right):
    total = 64 * int(left) * int(right)
    a, b = np.full((4, 64), left), np.full((64, 4), right)
    x, w = np.full((1, 16, 5, 5), left), np.full((4, 16, 2, 2), right)
    assert (eo.ops.MatMulInteger(a, b).numpy() == total).all()
    assert (eo.ops.ConvInteger(x, w).numpy() == total).all()

    one, scale = np.float32(1), np.float32(abs(total) / 100)
    zero = left.dtype.type(128 if left.dtype == np.uint8 else 0)
    expected = int(zero) + 100 * np.sign(total)
    products = [(eo.ops.QLinearMatMul, a, b), (eo.ops.QLinearConv, x, w)]
    # ORT has no QLinearConv of a signed image and unsigned weights.
    for op, first, second in products[: 1 + (left.dtype == np.uint8 or right.dtype == np.int8)]:
        result = op(first, one, left * 0, second, one, right * 0, scale, zero)
        assert (result.numpy() == expected).all()
