import numpy as np
import pytest

import eagerops as eo
from eagerops import ops
from eagerops._compiler.rules import attention
from tests.compiler.rules.faults import assert_corrects, fault
from tests.compiler.sweep.case import Case

Q = np.random.default_rng(0).standard_normal((1, 1, 3, 2))
SINGLE = np.float32(Q)
ODD = SINGLE.reshape(1, 1, 2, 3)

FAULTS = [
    fault(
        attention._past_or_scores_on_cuda,
        "Attention",
        Case([ODD, ODD, ODD, None, -ODD, -ODD], outputs=3, magnitude=1),
        on="cuda",
    ),
    fault(
        attention._past_without_present,
        "Attention",
        Case([SINGLE, SINGLE, SINGLE, None, SINGLE, SINGLE], magnitude=1),
    ),
    fault(attention._float64_scale, "Attention", Case([Q, Q, Q], magnitude=1)),
    fault(
        attention._attention,
        "Attention",
        Case([SINGLE, SINGLE, SINGLE, np.ones((3, 2), bool)], magnitude=1),
    ),
]


@pytest.mark.parametrize("row", FAULTS)
def test_fault_is_corrected(row):
    assert_corrects(*row)


def test_a_position_beyond_the_tables_is_an_error():
    table = np.ones((4, 1), np.float32)
    with pytest.raises(eo.Error):
        ops.RotaryEmbedding(SINGLE, table, table, [[0, 1, 4]])
