import numpy as np
import pytest

import eagerops as eo
from eagerops import ops
from eagerops._compiler.rules import arithmetic as rules
from tests.compiler.rules.faults import assert_corrects, fault
from tests.compiler.sweep.arithmetic import divide, power
from tests.compiler.sweep.case import Case
from tests.helpers import FLOATS, assert_same


def test_integer_powers_are_exact():
    assert ops.Pow([3, -1, 2, 1, 0], [39, -3, -1, -9, 0]).tolist() == [3**39, -1, 0, 1, 1]


@pytest.mark.parametrize("dtype", FLOATS)
def test_clip_leaves_an_unbounded_side_alone(dtype):
    x = np.array([-np.inf, 1, np.inf], dtype)
    assert_same(ops.Clip(x, 0), np.array([0, 1, np.inf], dtype))
    assert_same(ops.Clip(x, None, 0), np.array([-np.inf, 0, 0], dtype))
    assert_same(ops.Clip(x), x)


LEAST_BY_MINUS_ONE = [np.int32([-(2**31)]), np.int32([-1])]
BIT_31 = np.full(8, 2**31)
NAN = np.float32([np.nan, 1])


def counting(shape):
    return np.arange(np.prod(shape), dtype=np.float32).reshape(shape)


FAULTS = [
    fault(
        rules._whole_power,
        "Pow",
        Case([np.array(3, np.int32), np.arange(10.0)], formula=power),
        on="cuda",
    ),
    fault(
        rules._two_at_a_time,
        "Sum",
        Case([*map(counting, [(4, 3, 3), (3, 1, 3, 3), (4, 1, 3), (3, 4, 3, 3)])]),
        on="cuda",
    ),
    fault(
        rules._long_exponent,
        "Pow",
        Case([np.float32([-1, -2]), np.array(2**53 + 1)], formula=power),
    ),
    fault(rules._div_without_trap, "Div", Case(LEAST_BY_MINUS_ONE, formula=divide), dies=True),
    fault(rules._mod_without_trap, "Mod", Case(LEAST_BY_MINUS_ONE), dies=True),
    fault(
        rules._exact_truncated_mod, "Mod", Case([np.array([2**53 + 1]), np.array([2])], {"fmod": 1})
    ),
    fault(rules._integer_power, "Pow", Case([np.array([3, 3]), np.array([39, 1])], formula=power)),
    fault(rules._int64_extreme, "Max", Case([BIT_31, np.full(8, 1)])),
    fault(rules._int64_clip, "Clip", Case([BIT_31, np.array(1), np.array(2**40)])),
    fault(rules._int64_sign, "Sign", Case([BIT_31])),
    fault(rules._sign_of_nan, "Sign", Case([NAN.astype(np.float16)])),
    fault(
        rules._clip_without_default_bounds,
        "Clip",
        Case([np.float32([np.inf]), np.float32(0)], formula=np.maximum),
    ),
    fault(rules._clip_of_nan, "Clip", Case([NAN, np.float32(0), np.float32(2)]), on="webgpu"),
]


@pytest.mark.parametrize("row", FAULTS)
def test_fault_of_stock_ort_is_corrected(row):
    assert_corrects(*row)


def test_remainders_at_the_limits_of_integers():
    assert ops.Mod(*LEAST_BY_MINUS_ONE).tolist() == [0]
    assert ops.Mod([2**53 + 1, -(2**63)], [2, -1], fmod=1).tolist() == [1, 0]


@pytest.mark.cpu_only
def test_an_export_keeps_what_older_releases_need():
    model = eo.export(lambda x, y: ops.Mod(x, y), *LEAST_BY_MINUS_ONE)
    assert "Equal" in [node.op_type for node in model.graph.node]
