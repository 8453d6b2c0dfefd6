import numpy as np
import pytest

import eagerops as eo
from eagerops._compiler.rules import control_flow
from tests.compiler.rules.faults import assert_corrects, fault
from tests.compiler.sweep.case import Case
from tests.compiler.sweep.control_flow import body

_NEGATE = body("g (T x) => (T y) { y = Neg(x) }", eo.float32, [0])
_INTO_COLUMNS = {"body": _NEGATE, "num_scan_inputs": 1, "scan_output_axes": [1]}

FAULTS = [
    fault(
        control_flow._scan_along_first_axes,
        "Scan",
        Case([np.ones((3, 0), np.float32)], _INTO_COLUMNS, formula=lambda x, **_: -x.T),
        dies=True,
    ),
]


@pytest.mark.parametrize("row", FAULTS)
def test_fault_of_stock_ort_is_corrected(row):
    assert_corrects(*row)
