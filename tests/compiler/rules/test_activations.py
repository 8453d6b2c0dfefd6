import numpy as np
import pytest
from scipy.special import expit

import eagerops as eo
from eagerops import ops
from eagerops._compiler.rules import activations as rules
from tests.compiler.rules.faults import assert_corrects, fault, stock_model, witness
from tests.compiler.sweep.activations import elu, gelu, shrink, softplus, swish
from tests.compiler.sweep.case import Case
from tests.helpers import FLOATS


@pytest.mark.parametrize("dtype", FLOATS)
def test_sigmoid_rises_from_0_to_1(dtype):
    y = ops.Sigmoid(np.linspace(-40, 40, 321).astype(dtype)).numpy().astype(float)
    assert (np.diff(y) >= 0).all()
    assert 0 <= y[0] < y[-1] == 1


@witness(rules._tanh_within_one)
def test_tanh_stays_within_one():
    x = np.linspace(-10, 10, 20_001, dtype=np.float32)
    assert abs(ops.Tanh(x).numpy()).max() == 1
    model, feeds = stock_model("Tanh", Case([x]))
    assert abs(eo.load(model).run(feeds)["y0"].numpy()).max() > 1


def test_an_unknown_approximation_is_an_error():
    with pytest.raises(ValueError, match="approximate is one of"):
        ops.Gelu(np.float32([1]), approximate="fast")


def mish(x):
    return x * np.tanh(softplus(x))


TAILS = np.float32([-18, -17, -16, 15, 20])
WIDE = np.array([-40, -1e-12, 0.7, 800])
NAN = np.float32([np.nan, 1])

FAULTS = [
    fault(
        rules.halves_in_float32,
        "Elu",
        Case([np.float16([-0.0032, -0.0007])], {"alpha": 1.0}, formula=elu),
        on="cuda",
    ),
    fault(
        rules._parametric_relu_of_zero,
        "PRelu",
        Case(
            [np.float32([0, 0, 1]), np.float32([np.inf, np.nan, 2])],
            formula=lambda x, slope: x,
        ),
        on="cuda",
    ),
    fault(rules._sigmoid, "Sigmoid", Case([TAILS], formula=expit)),
    fault(rules._swish, "Swish", Case([TAILS], {"alpha": 1.0}, formula=swish)),
    fault(rules._softplus, "Softplus", Case([WIDE], formula=softplus)),
    fault(rules._mish, "Mish", Case([WIDE], formula=mish)),
    fault(rules._exponential_linear, "Elu", Case([WIDE], {"alpha": 1.0}, formula=elu)),
    fault(rules._gelu, "Gelu", Case([WIDE], {"approximate": "tanh"}, formula=gelu)),
    fault(
        rules._hard_swish,
        "HardSwish",
        Case([WIDE], formula=lambda x: x * np.clip(x / 6 + 0.5, 0, 1)),
    ),
    fault(
        rules._shrink,
        "Shrink",
        Case([np.int32([2**24 + 3])], {"lambd": 0.5, "bias": 2.0}, formula=shrink),
    ),
    fault(rules._int64_relu, "Relu", Case([np.full(8, 2**31)])),
    fault(rules._softplus_tail, "Softplus", Case([TAILS], formula=softplus), on="webgpu"),
    fault(rules._mish_tail, "Mish", Case([TAILS], formula=mish), on="webgpu"),
    fault(rules._hard_sigmoid_of_nan, "HardSigmoid", Case([NAN]), on="webgpu"),
    fault(rules._relu_of_nan, "Relu", Case([NAN]), on="webgpu"),
]


@pytest.mark.parametrize("row", FAULTS)
def test_fault_of_stock_ort_is_corrected(row):
    assert_corrects(*row)
