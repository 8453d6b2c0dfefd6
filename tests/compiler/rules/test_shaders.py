import numpy as np
import pytest

import eagerops as eo
from eagerops._compiler.rules import elementary, shaders
from tests.compiler.rules.faults import assert_corrects, fault, witness
from tests.compiler.sweep.case import Case


@pytest.mark.parametrize("op_type", ["Sin", "Cos", "Tan"])
def test_angles_of_every_magnitude(op_type):
    x = np.geomspace(1e3, 3e38, 2000).astype(np.float32) * np.float32([1, -1] * 1000)
    exact = getattr(np, op_type.lower())(x.astype(float))
    np.testing.assert_allclose(eo.call(op_type, x).numpy(), exact, rtol=2e-4, atol=1e-6)


SPECIAL_POWERS = [np.float32([0, -0.0, 1, -np.inf]), np.float32([-1, -3, np.inf, 0.5])]

FAULTS = [
    fault(
        shaders.in_float32, "Exp", Case([np.linspace(3, 10, 200, dtype=np.float16)]), on="webgpu"
    ),
    fault(shaders.large_angles, "Sin", Case([np.float32([1e7, 1e12, -1e30])]), on="webgpu"),
    fault(shaders.tanh_near_zero, "Tanh", Case([np.float32([1e-6, np.nan])]), on="webgpu"),
    fault(shaders.power_of_special_values, "Pow", Case(SPECIAL_POWERS), on="webgpu"),
    fault(elementary._hyperbolic, "Asinh", Case([np.float32([1e-6, 1e30])]), on="webgpu"),
]


@pytest.mark.parametrize("row", FAULTS)
def test_fault_of_stock_ort_is_corrected(row):
    assert_corrects(*row)


@witness(shaders.bytes_in_float32, on="webgpu")
def test_expand_of_bytes():
    case = Case([np.array(7, np.uint8), np.array([2, 3])])
    assert_corrects(shaders.bytes_in_float32, "Expand", case, fails_apart=True)


def test_where_and_trilu_of_bools_stay_on_the_device():
    x = np.array([[True, False, True], [True, True, False]])
    assert (eo.call("Where", x, ~x, x[::-1]).numpy() == np.where(x, ~x, x[::-1])).all()
    assert (eo.call("Trilu", x).numpy() == np.triu(x)).all()
