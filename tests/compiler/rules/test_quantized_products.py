import numpy as np
import pytest

from eagerops._compiler.rules import quantized_products as rules
from tests.compiler.rules.faults import assert_corrects, fault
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
