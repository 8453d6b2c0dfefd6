"""Every op against onnx.reference or a float64 formula. `--sweep COUNT` sets the cases per op."""

import re

import pytest

import eagerops as eo
from tests.compiler.sweep import GENERATORS
from tests.compiler.sweep.case import assert_agrees, make_case
from tests.compiler.sweep.draw import REGIMES

# Running on the CPU with a warning is no silent disagreement.
pytestmark = pytest.mark.filterwarnings("ignore::eagerops.FallbackWarning")


def check(op_type, case, device):
    try:
        results = case.run(op_type)
    except eo.Error as error:
        assert case.invalid or re.search(case.may_refuse or "$^", str(error)), f"raised {error!r}"
    else:
        assert not case.invalid, f"it gave a value, though {case.invalid}"
        assert_agrees(results, case.expected(op_type), case, on_device=str(device) != "cpu")


@pytest.mark.parametrize("op_type", sorted(GENERATORS))
def test_op_agrees_with_its_oracle(op_type, device, request):
    failures = []
    for number in range(request.config.getoption("--sweep")):
        case = make_case(GENERATORS[op_type], op_type, number)
        try:
            check(op_type, case, device)
        except AssertionError as error:
            failures.append(f"case {number} ({REGIMES[number % len(REGIMES)]}): {error}\n{case}")
    if failures:
        pytest.fail("\n\n".join([f"{len(failures)} failed", *failures[:4]]), pytrace=False)
