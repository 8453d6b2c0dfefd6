from functools import partial

import numpy as np
import pytest

from eagerops import ops
from eagerops._compiler.rules import recurrent
from tests.compiler.rules.faults import assert_corrects, fault
from tests.compiler.sweep.case import Case
from tests.compiler.sweep.recurrent import GATES, layer


def layer_fault(rewrite, op_type, x, *others, on="cpu", **attributes):
    w = np.full((1, GATES[op_type], 1), 0.5, x.dtype)
    inputs = [x.reshape(-1, 1, 1), w, w, *others]
    case = Case(inputs, {"hidden_size": 1, **attributes}, formula=partial(layer, op_type))
    return fault(rewrite, op_type, case, on)


FAULTS = [
    layer_fault(recurrent._without_kernel, "LSTM", np.array([1.0, 2.0])),
    layer_fault(
        recurrent._default_alphas, "RNN", np.float32([1, 4]), activations=["ThresholdedRelu"]
    ),
    *(
        layer_fault(
            recurrent._gates_with_nan,
            name,
            np.float32([1, np.nan, 1]),
            np.ones((1, 2 * GATES[name]), np.float32),
        )
        for name in ("GRU", "LSTM")
    ),
    layer_fault(
        recurrent._clipped_peepholes,
        "LSTM",
        np.float32([9, 9]),
        *[None] * 4,
        np.float32([[-1, -1, -1]]),
        on="webgpu",
        clip=0.5,
    ),
]


@pytest.mark.parametrize("row", FAULTS)
def test_fault_is_corrected(row):
    assert_corrects(*row)


@pytest.mark.parametrize("hidden_size", [None, 1])
@pytest.mark.parametrize("length", [-1, 3])
def test_a_length_beyond_the_sequence_is_an_error(hidden_size, length):
    x, w = np.ones((2, 1, 1), np.float32), np.ones((1, 3, 1), np.float32)
    with pytest.raises(ValueError, match="from 0 to 2"):
        ops.GRU(x, w, w, None, np.int32([length]), hidden_size=hidden_size)
