"""The tests of a device can fail: each of these runs under pytest, with our conftest.py."""

import re

import pytest

from tests.helpers import ROOT, run_python
from tests.runtime.test_device import other  # noqa: F401 - a fixture

TESTS = """
import numpy as np, pytest
import eagerops as eo
from eagerops import ops
from eagerops._compiler.rules import RULES
from eagerops._compiler.rules.rule import Rule, rewrite
from tests.compiler import test_sweep
from tests.compiler.sweep.case import Case
from tests.device_differences import FALLBACKS

X = np.float32([[1, 2], [3, 4]])
# Right, but by way of an op that no device has.
by_det = rewrite()(lambda g, node: g.emit(node)[0] + g.Det(node.present[0]) * 0)
RULES["Floor"] = Rule(rewrites=[by_det])
test_sweep.GENERATORS.update(Floor=lambda draw: Case([X]), Det=lambda draw: Case([X]))

def test_on_the_device(): ops.Neg(X)
def test_listed(): ops.Det(X)
def test_caught():
    with pytest.warns(eo.FallbackWarning): ops.Floor(X)
def test_unexpected(): ops.Floor(X)
def test_unexpected_again(): ops.Floor(X)
@pytest.mark.filterwarnings("ignore")
def test_ignored(): ops.Floor(X)
@pytest.mark.xfail(raises=AssertionError)
def test_in_an_expected_failure(): assert ops.Floor(X) is None
@pytest.mark.parametrize("name", ["multiply"])
def test_passing_special_values(name): pass
@pytest.mark.parametrize("op_type", ["Floor", "Det"])
def test_sweep_of(op_type, device, request, monkeypatch):
    monkeypatch.delitem(FALLBACKS, "webgpu")
    test_sweep.test_op_agrees_with_its_oracle(op_type, device, request)
"""


@pytest.mark.cpu_only
def test_an_unexpected_fallback_or_success_fails_its_test(other, tmp_path):  # noqa: F811
    (tmp_path / "test_inner.py").write_text(TESTS)
    child = run_python(
        "import eagerops, pytest, sys; pytest.main(sys.argv[1:])",
        *("-v", "-p", "tests.conftest", "-p", "no:cacheprovider", "-c", ROOT / "pyproject.toml"),
        *("--device", other, tmp_path / "test_inner.py"),
    )
    assert dict(re.findall(r"::test_(\S+) ([A-Z]+)", child.stdout)) == {
        "on_the_device": "PASSED",
        "listed": "PASSED",
        "caught": "PASSED",
        "unexpected": "FAILED",
        "unexpected_again": "FAILED",
        "ignored": "FAILED",
        "in_an_expected_failure": "FAILED",
        "passing_special_values[multiply]": "FAILED",
        "sweep_of[Floor]": "FAILED",
        "sweep_of[Det]": "PASSED",
    }
    assert (
        "cannot run Floor(float32), so it ran on the CPU (there is no kernel for Det"
        in child.stdout
    )


@pytest.mark.cpu_only
def test_a_childs_fallback_reaches_the_test(other, fallbacks):  # noqa: F811
    run_python("ops.Det(np.eye(2, dtype='f'), device='webgpu')")
    assert [str(each) for each in fallbacks] == [
        f"{other} cannot run Det(float32), so it ran on the CPU"
    ]
