"""Lines from NumPy, PyTorch and ORT programs keep their meaning here, and say when it may surprise.

`docs/habits.md` has those that only a docstring can answer.
"""

import threading
import warnings

import numpy as np
import pytest

import eagerops as eo
from tests.helpers import assert_same, model_from

X = np.float32([[1, -2], [-3, 4]])


@pytest.fixture(autouse=True)
def no_other_warnings():
    with warnings.catch_warnings():
        warnings.simplefilter("error", eo.HabitWarning)
        yield


@pytest.fixture(scope="module")
def model(request):
    text = "m (float[N, 2] x) => (float[N, 2] a, float[N, 2] b) {a = Abs(x) b = Neg(x)}"
    return eo.load(model_from(text), request.config.option.device)


def test_unpacking_outputs_gives_names_and_a_warning_at_the_line(model):
    with pytest.warns(eo.HabitWarning, match=r"names \(a, b\).*\.values\(\)") as caught:
        for _ in range(100):  # Python specializes the instruction as the loop warms up.
            a, b = model(X)
        first, *rest = model(X)
    assert (a, b, first, rest) == ("a", "b", "a", ["b"])
    assert [each.filename for each in caught] == [__file__] * 101


def test_other_uses_of_outputs_are_quiet(model):
    out = model(X)
    a, b = out.values()
    assert_same([a, b, *out[1:]], [abs(X), -X, -X])
    first, second = out.keys()
    assert [first, second] == [*out] == sorted(out) == [name for name in out] == ["a", "b"]  # noqa: C416
    assert {**out}.keys() == dict(out.items()).keys() == out.keys()


def test_outputs_as_an_array_are_names_with_a_warning(model):
    with pytest.warns(eo.HabitWarning, match=r"model\(...\)\[0\]"):
        assert np.argmax(model(X)) == np.argmax(["a", "b"])
    with pytest.warns(eo.HabitWarning) as caught:
        assert eo.asarray(model(X)).tolist() == ["a", "b"]
    assert {each.filename for each in caught} == {__file__}


def test_outputs_stay_a_mapping_for_a_fused_function(model):
    assert_same(eo.fuse(lambda out: out["a"] + out["b"])(model(X)), abs(X) - X)
    assert_same(eo.fuse(lambda x: model(x))(X)["b"], -X)


@pytest.mark.parametrize("axes", [(0, 1), (-2, -1)])
def test_a_transpose_that_changes_nothing_warns(axes):
    x = eo.asarray(X)
    with pytest.warns(eo.HabitWarning, match="swapaxes") as caught:
        assert_same(x.transpose(*axes), X.transpose(*axes))
    assert caught[0].filename == __file__
    assert_same(x.transpose(axes), X)
    assert_same(x.transpose(*axes[::-1]), X.T)


def test_a_device_does_not_equal_its_name():
    cpu = eo.device("cpu")
    with pytest.warns(eo.HabitWarning, match=r"eo.device\('cpu'\)") as caught:
        assert (cpu == "cpu", cpu != "cpu") == (False, True)
    assert [each.filename for each in caught] == [__file__] * 2
    assert cpu == eo.device("cpu") and cpu not in (None, 0) and {cpu: 1}[cpu] == 1


def test_default_device_by_itself_warns():
    with pytest.warns(eo.HabitWarning, match="with eo.default_device") as caught:
        eo.default_device("cpu")
    assert caught[0].filename == __file__


def test_default_device_decorates_a_function_that_threads_share():
    device, both_inside, seen = eo.zeros(1).device, threading.Barrier(2, timeout=60), []

    @eo.default_device(device)
    def make():
        both_inside.wait()
        seen.append(eo.zeros(1).device)

    thread = threading.Thread(target=make)
    thread.start()
    make()
    thread.join()
    assert seen == [device, device]


def test_a_path_among_the_examples_of_export_warns(tmp_path):
    def double(x, note=None):
        return x * 2

    path = tmp_path / "a model.onnx"
    with pytest.warns(eo.HabitWarning, match="path="):
        eo.export(double, X, str(path))
    assert not path.exists()
    eo.export(double, X, path=path)
    eo.export(double, X, str(path))  # A function may well be given a model that exists.


MESSAGES = [
    ("model.run(None, {'x': x})", ValueError, r"inputs first: model.run\(feeds\)"),
    ("model.run(['a'], {'x': x})", ValueError, "inputs first"),
    ("model({'x': x})", TypeError, "model.run takes inputs by name"),
    ("model(model(x))", TypeError, "it is one tensor, not Outputs"),
    ("eo.device('CPUExecutionProvider')", eo.DeviceError, "did you mean 'cpu'"),
    ("x.to(eo.float16)", TypeError, "astype changes a dtype"),
    ("x.to(np.float16)", TypeError, "astype changes a dtype"),
    ("x.view(-1)", TypeError, "reshape takes a shape"),
    ("x.view(4, 1)", TypeError, "reshape takes a shape"),
    ("x.view(x.shape)", TypeError, "reshape takes a shape"),
    ("x.sum(dim=1)", TypeError, "'dim'"),
    ("x.max(1, True)", TypeError, "cannot write into a bool"),
    ("bool(x)", ValueError, "use any or all"),
]


@pytest.mark.parametrize(("line", "kind", "message"), MESSAGES, ids=[x[0] for x in MESSAGES])
def test_an_error_names_the_cause(line, kind, message, model):
    with pytest.raises(kind, match=message):
        eval(line, {"eo": eo, "np": np, "model": model, "x": eo.asarray(X)})
