import numpy as np
import pytest

import eagerops as eo
from eagerops import ops
from eagerops._compiler.rules import creation
from tests.compiler.rules.faults import assert_corrects, fault
from tests.compiler.sweep.case import Case
from tests.compiler.sweep.creation import range_formula
from tests.helpers import assert_same


def range_case(dtype, *bounds):
    return Case([np.array(each, dtype) for each in bounds], formula=range_formula)


@pytest.mark.parametrize("dtype", [eo.float32, eo.float64])
def test_a_long_range_does_not_drift(dtype):
    case = range_case(dtype, 0, 30, 1 / 16000)
    assert_same(ops.Range(*case.inputs), range_formula(*case.inputs).astype(dtype), ulps=1)


@pytest.mark.parametrize(
    ("limit", "step", "error"),
    [
        (1, 0, ValueError),
        (-1, 0, ValueError),
        (np.inf, 1, ValueError),
        (np.nan, 1, ValueError),
        (1e30, 1, MemoryError),
    ],
)
def test_a_range_without_an_end_is_an_error_also_when_fused(limit, step, error):
    fused = eo.fuse(ops.Range)
    for _ in range(2):
        fused(*map(eo.asarray, np.float32([0, 3, 1])))
    for function in ops.Range, fused:
        with pytest.raises(error):
            function(*map(eo.asarray, np.float32([0, limit, step])))


_FAR_OUT = range_case(np.int64, 2**60, 2**60 + 3, 1)

FAULTS = [
    fault(creation._float_range_on_cpu, "Range", range_case(np.float32, 0, 30, 1 / 16000)),
    fault(
        creation._range_on_webgpu,
        "Range",
        range_case(np.int32, 1 - 2**31, 2**31 - 1, 2**30),
        on="webgpu",
    ),
    fault(creation._int64_range_on_cpu, "Range", _FAR_OUT),
    fault(creation._int64_range_on_device, "Range", _FAR_OUT, on="cuda"),
]


@pytest.mark.parametrize("row", FAULTS)
def test_fault_of_stock_ort_is_corrected(row):
    assert_corrects(*row)
