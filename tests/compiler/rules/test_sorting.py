from functools import partial

import numpy as np
import pytest

from eagerops import ops
from eagerops._compiler.rules import sorting
from tests.compiler.rules.faults import assert_corrects, fault
from tests.compiler.sweep.case import Case
from tests.compiler.sweep.sorting import hardmax_formula, position, top_k_formula, unique_formula


def test_k_is_not_cut_to_32_bits():
    with pytest.raises(ValueError, match="the axis has 3 elements"):
        ops.TopK(np.ones(3), 2**32 + 1)


def top_k_case(x, k):
    return Case([np.float32(x), [k]], outputs=2, formula=top_k_formula)


_WITH_NAN = np.float32([1, np.nan, 3, 2, np.nan, 0])

FAULTS = [
    fault(
        sorting._first_of_equal_values,
        "TopK",
        Case([np.float32(np.arange(5000) % 3), np.array([2000])], outputs=2, formula=top_k_formula),
        on="cuda",
    ),
    fault(
        sorting._axis_from_the_front,
        "ArgMax",
        Case([np.ones((0, 3), np.int32)], {"axis": -1}, formula=partial(position, np.argmax)),
    ),
    fault(
        sorting._position_of_nan,
        "ArgMax",
        Case([_WITH_NAN.reshape(3, 2)], formula=partial(position, np.argmax)),
    ),
    fault(sorting._hardmax, "Hardmax", Case([_WITH_NAN], formula=hardmax_formula)),
    fault(sorting._top_k_on_device, "TopK", top_k_case([-np.inf, 1, -np.inf], 3), on="webgpu"),
    fault(sorting._top_k_of_nothing_or_nan, "TopK", top_k_case(_WITH_NAN, 6)),
    fault(sorting._unique_with_nan, "Unique", Case([_WITH_NAN], outputs=4, formula=unique_formula)),
    fault(
        sorting._non_zero_of_scalar,
        "NonZero",
        Case([np.array(2, np.float32)], formula=lambda x: np.argwhere(x).T),
    ),
]


@pytest.mark.parametrize("row", FAULTS)
def test_fault_of_stock_ort_is_corrected(row):
    assert_corrects(*row)
