import numpy as np
import pytest

import eagerops as eo
from eagerops import ops
from eagerops._compiler.rules import logic as rules
from tests.compiler.rules.faults import assert_corrects, fault, stock_model, witness
from tests.compiler.sweep.case import Case


@witness(rules._broadcast_and, on="webgpu")
def test_and_of_other_broadcasts_at_the_same_ranks():
    rng = np.random.default_rng(0)
    pairs = [
        ((4, 4), (4, 1)),
        ((4, 1), (4, 4)),
        ((4, 4), (1, 4)),
        ((4, 1), (1, 4)),
        ((1, 1), (4, 4)),
        ((4, 4), (1, 1)),
    ]
    cases = [Case([rng.random(shape) < 0.7 for shape in pair]) for pair in pairs]
    stock = eo.load(stock_model("And", cases[0])[0])
    stock_is_right = []
    for x, y in (case.inputs for case in cases):
        assert ops.And(x, y).tolist() == (x & y).tolist()
        stock_is_right.append(stock.run({"x0": x, "x1": y})["y0"].tolist() == (x & y).tolist())
    assert not all(stock_is_right)


FAULTS = [
    fault(
        rules._where_with_signed_zeros,
        "Where",
        Case(
            [np.array([True, False]), np.float32([-0.0, 1]), np.float32([1, -0.0])],
            signed_zeros=True,
        ),
    ),
]


@pytest.mark.parametrize("row", FAULTS)
def test_fault_of_stock_ort_is_corrected(row):
    assert_corrects(*row)
