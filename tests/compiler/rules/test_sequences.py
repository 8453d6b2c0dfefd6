import numpy as np
import pytest

from eagerops._compiler.rules import sequences
from tests.compiler.rules.faults import assert_corrects, fault
from tests.compiler.sweep.case import Case
from tests.compiler.sweep.sequences import split_to_sequence_formula

_IN_ONES = Case(
    [np.float32([[1, 2], [3, 4]]), np.array(1)], {"keepdims": 0}, formula=split_to_sequence_formula
)

FAULTS = [fault(sequences._split_keeps_its_axis, "SplitToSequence", _IN_ONES)]


@pytest.mark.parametrize("row", FAULTS)
def test_fault_of_stock_ort_is_corrected(row):
    assert_corrects(*row)
