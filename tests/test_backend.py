import numpy as np
import onnx
import onnx.backend.base
import pytest
from onnx.reference import ReferenceEvaluator

from eagerops import backend
from tests.compiler import cases
from tests.helpers import model_from

MODEL = model_from(
    """m (float[N] x, bool flag) => (float[N] y) <float two = {2}> {
        scaled = Mul(x, two)
        y = If(flag) <
            then_branch = a () => (float[N] z) { z = Add(scaled, x) },
            else_branch = b () => (float[N] z) { z = Div(scaled, two) }>
    }"""
)
X = np.float32([1, 2])


@pytest.mark.parametrize("flag", [True, False])
def test_a_model_with_subgraphs(flag, device):
    inputs = {"x": X, "flag": np.array(flag)}
    prepared = backend.prepare(MODEL, str(device))
    expected = ReferenceEvaluator(MODEL).run(None, inputs)[0].tolist()
    assert (
        prepared.run(inputs)["y"].tolist()
        == prepared.run([*inputs.values()])[0].tolist()
        == expected
    )
    values = prepared.intermediates(inputs)
    assert {name: value.tolist() for name, value in values.items()} == {
        "scaled": [2, 4],
        "y": expected,
    }


@pytest.mark.parametrize(
    "name",
    "loop11 scan9_sum sequence_insert_at_back if_opt cast_FLOAT_to_BFLOAT16 clip_default_max".split(),
)
def test_backend_cases(name):
    case = cases.load()[name]
    case.check(backend.run_model(case.model, case.inputs))


def test_the_interface():
    assert issubclass(backend.Backend, onnx.backend.base.Backend)
    assert backend.supports_device("CPU")
    assert not backend.supports_device("TPU")
    assert backend.run_node(onnx.helper.make_node("Neg", ["x"], ["y"]), [X])[0].tolist() == [-1, -2]


def test_an_error_names_its_node():
    model = model_from(
        'm (float[N] x) => (float[N] y) { ["first"] a = Neg(x) ["second"] y = Concat <axis = 3> (a, x) }'
    )
    with pytest.raises(ValueError, match=r"node 1 'second': Concat\(float32\[2\]"):
        backend.run_model(model, [X])
