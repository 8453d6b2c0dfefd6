import ml_dtypes
import numpy as np
import pytest

import eagerops as eo
from eagerops import ops
from eagerops._compiler.rules import quantization as rules
from tests.compiler.rules.faults import assert_corrects, fault
from tests.compiler.sweep.case import Case
from tests.compiler.sweep.quantization import dequantize, quantize

HALVES = [
    np.linspace(-100, 100, 2001, dtype=np.float16),
    np.array(0.013, np.float16),
    np.array(0, np.int16),
]
ONE_BLOCK = [np.int8([1, 2, 3]), np.float32([0.5]), np.int8([1])]

INFINITIES = [np.float32([np.inf, -np.inf] * 2), np.float32([1] * 4), np.ones(4, ml_dtypes.int4)]

FAULTS = [
    fault(
        rules._saturate_blocks,
        "QuantizeLinear",
        Case(
            [np.float32([[1e10, 1], [2, np.inf]]), np.float32([[1, 1]]), np.int8([[0, 0]])],
            {"axis": 0, "block_size": 2, "output_dtype": eo.int8, "saturate": 1},
            formula=quantize,
            keeps_dtypes=True,
        ),
    ),
    fault(
        rules._dequantize_to_another_dtype,
        "DequantizeLinear",
        Case(
            [np.int8([1, 2]), np.array(0.5, np.float32), None],
            {"output_dtype": eo.float16},
            formula=dequantize,
        ),
    ),
    fault(
        rules._quantize_before_packing,
        "QuantizeLinear",
        Case(
            INFINITIES,
            {"axis": 0, "output_dtype": np.dtype(ml_dtypes.int4), "saturate": 1},
            formula=quantize,
            keeps_dtypes=True,
        ),
    ),
    fault(
        rules._blocks_of_a_vector,
        "DequantizeLinear",
        Case(ONE_BLOCK, {"axis": 0, "block_size": 4}, formula=dequantize),
    ),
    fault(
        rules._divide_in_precision,
        "QuantizeLinear",
        Case(
            HALVES, {"output_dtype": eo.int16, "saturate": 1}, formula=quantize, keeps_dtypes=True
        ),
    ),
]


@pytest.mark.parametrize("row", FAULTS)
def test_fault_of_stock_ort_is_corrected(row):
    assert_corrects(*row)


@pytest.mark.parametrize("op_type", ["QuantizeLinear", "DequantizeLinear"])
@pytest.mark.parametrize(
    ("scale", "zero", "attributes", "message"),
    [
        ([2], None, {}, r"scale must have the shape \[3\]"),
        ([1, 3], None, {}, r"scale must have the shape \[3\]"),
        ([], None, {"block_size": 2}, r"scale must have the shape \[1, 2\]"),
        ([3], None, {"axis": 2}, "axis 2 is out of bounds"),
        ([3], [2], {}, "zero point must have the shape"),
        ([3], [], {}, "zero point must have the shape"),
    ],
)
def test_parameters_that_do_not_fit_are_errors(op_type, scale, zero, attributes, message):
    x = np.ones((1, 3), np.float32 if op_type == "QuantizeLinear" else np.int8)
    zeros = None if zero is None else np.zeros(zero, np.int8)
    with pytest.raises(ValueError, match=message):
        eo.call(op_type, x, np.ones(scale, np.float32), zeros, **attributes)


def test_a_fused_function_refuses_a_short_scale():
    fused, x = eo.fuse(lambda x, scale: ops.DequantizeLinear(x, scale)), np.int8([[1, 2, 3]])
    for _ in range(2):
        assert fused(x, np.float32([1, 2, 3])).tolist() == [[1, 4, 9]]
    with pytest.raises(ValueError, match="scale must have the shape"):
        fused(x, np.float32([1, 2]))
