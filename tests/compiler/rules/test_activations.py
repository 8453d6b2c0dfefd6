import numpy as np

from eagerops._compiler.rules import activations
from tests.compiler.rules.faults import assert_corrects, witness
from tests.compiler.sweep.case import Case


@witness(activations._sigmoid)
def test_sigmoid_far_from_zero():
    case = Case([np.float32([-18, -17, -16, 15, 20])], formula=lambda x: 1 / (1 + np.exp(-x)))
    assert_corrects(activations._sigmoid, "Sigmoid", case)
