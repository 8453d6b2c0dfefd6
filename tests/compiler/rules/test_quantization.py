import numpy as np
import pytest

import eagerops as eo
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

FAULTS = [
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
