import numpy as np
import pytest

import eagerops as eo
from eagerops._compiler.rules import losses
from tests.compiler.rules.faults import assert_corrects, fault
from tests.compiler.sweep.case import Case

FAULTS = [
    fault(
        losses._loss,
        "NegativeLogLikelihoodLoss",
        Case([np.ones((0, 2), np.float32), np.ones(0, int)], formula=lambda *_: np.array(np.nan)),
    ),
]


@pytest.mark.parametrize("row", FAULTS)
def test_fault_is_corrected(row):
    assert_corrects(*row)


@pytest.mark.parametrize("name", ["NegativeLogLikelihoodLoss", "SoftmaxCrossEntropyLoss"])
def test_a_label_that_is_no_class_is_an_error(name):
    with pytest.raises(eo.Error):
        eo.call(name, np.ones((2, 3), np.float32), np.int32([0, 3]))
