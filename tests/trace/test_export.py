import sys
from collections import Counter

import numpy as np
import onnx
import pytest

import eagerops as eo
from eagerops import ops
from eagerops._trace.portable import PortableEmitter
from tests.helpers import assert_same, model_from
from tests.trace.ways import stock


def test_names_and_dimensions():
    def glue(hidden, extras, scale=2):
        return {"hidden": hidden * scale / int(hidden.shape[1]), "rest": extras["masks"]}

    with pytest.warns(eo.ExportWarning):
        model = eo.export(glue, eo.ones((2, 3)), {"masks": [eo.ones(2)]})
    assert [x.name for x in model.graph.input] == ["hidden", "extras.masks.0"]
    assert [y.name for y in model.graph.output] == ["hidden_output", "rest.0"]
    dimensions = model.graph.input[0].type.tensor_type.shape.dim
    assert [each.dim_param or each.dim_value for each in dimensions] == ["hidden_0", 3]
    assert stock(model, np.full((5, 3), 3.0), np.ones(1))[0].tolist() == [[2, 2, 2]] * 5


def test_a_computed_length_that_was_read_is_checked_when_the_model_runs():
    with pytest.warns(eo.ExportWarning, match=r"test_export\.py:\d+ .*len\(x"):
        model = eo.export(lambda x: x.sum() / len(x[1:]), eo.ones(3))
    assert stock(model, np.ones(3))[0] == 1.5
    with pytest.raises(Exception, match=r"test_export.py.* holds only for the traced lengths"):
        stock(model, np.ones(4))


@pytest.mark.parametrize("opset", [13, 17, 18, 23])
def test_the_opset_can_be_chosen(opset):
    def glue(x, ids):
        return eo.softmax(x).mean(0) + x.max(), ids.sum(), eo.topk(x, 1).indices

    model = eo.export(glue, eo.ones((2, 3), eo.float32), eo.arange(2), opset=opset)
    assert model.opset_import[0].version == opset
    inputs = np.float32([[1, 5], [2, 0], [4, 4]]), np.array([2**53, 1])
    assert_same(glue(*map(eo.asarray, inputs)), stock(model, *inputs), ulps=4)


def layer(seed):
    """The same names each time, in an old opset, with a weight used inside a subgraph."""
    model = model_from(
        """m (float[N, 32] x) => (float[N, 32] y) {
            total = ReduceSum <keepdims = 0, axes = [0, 1]> (x)
            zero = Constant <value = float {0}> ()
            positive = Greater(total, zero)
            y = If(positive) <
                then_branch = a () => (float[N, 32] z) { z = MatMul(x, w) },
                else_branch = b () => (float[N, 32] z) { z = Softmax(x) }>
        }""",
        opset=11,
    )
    weight = np.random.default_rng(seed).standard_normal((32, 32), np.float32)
    model.graph.initializer.append(onnx.numpy_helper.from_array(weight, "w"))
    return model


@pytest.fixture
def chain(tmp_path):
    onnx.save(layer(0), tmp_path / "a b.onnx", save_as_external_data=True, location="a b.data")
    first, second = eo.load(tmp_path / "a b.onnx"), eo.load(layer(1))
    return lambda x: first(second(first(x=x.astype(eo.float64))[0][1:])[0])["y"] + 1


@pytest.mark.cpu_only
def test_models_are_inlined_and_share_their_weights(chain):
    model = eo.export(chain, eo.ones((2, 32), eo.float32))
    assert sum(tensor.dims == [32, 32] for tensor in model.graph.initializer) == 2
    for sign in 1, -1:
        x = np.random.default_rng(2).random((4, 32), np.float32) * sign
        assert_same(chain(eo.asarray(x)), stock(model, x)[0], atol=1e-3)


@pytest.mark.cpu_only
def test_large_weights_go_to_a_file_of_their_own(chain, tmp_path, monkeypatch):
    monkeypatch.setattr(sys.modules["eagerops._trace.export"], "LARGEST_SINGLE_FILE", 5000)
    x, path = np.ones((2, 32), np.float32), tmp_path / "all in one.onnx"
    with pytest.raises(ValueError, match="pass path="):
        eo.export(chain, x)
    for _ in range(2):
        eo.export(chain, x, path=path)
    assert (tmp_path / "all in one.onnx.data").stat().st_size == 2 * 32 * 32 * 4
    assert_same(chain(eo.asarray(x)), stock(str(path), x)[0], atol=1e-3)


def test_a_failed_export_leaves_the_file_as_it_was(tmp_path, monkeypatch):
    path = tmp_path / "model.onnx"
    path.write_bytes(b"before")
    with pytest.raises(eo.UnsupportedError, match="opset 13"):
        eo.export(lambda x: x & 1, eo.arange(2), path=path, opset=13)

    def full_disk(model, file, *args, **kwargs):
        file.write_bytes(b"half")
        raise OSError("No space left on device")

    monkeypatch.setattr(onnx, "save_model", full_disk)
    with pytest.raises(OSError, match="No space"):
        eo.export(lambda x: x + 1, eo.ones(2), path=path)
    assert [(file.name, file.read_bytes()) for file in tmp_path.iterdir()] == [
        ("model.onnx", b"before")
    ]


@pytest.mark.cpu_only
@pytest.mark.parametrize("flag_is_constant", [True, False])
def test_a_constant_empty_input_does_not_trip_the_branch_that_is_not_taken(flag_is_constant):
    source = """m (float[N] x, float[P, 2] past, bool[1] cached) => (float[N] y) {
        y = If(cached) <
            then_branch = a () => (float[N] y) {
                zero = Constant <value = int64 {0}> ()
                row = Gather(past, zero)
                total = ReduceSum(row)
                y = Add(x, total)
            },
            else_branch = b () => (float[N] y) { y = Neg(x) }>
    }"""
    model, past = eo.load(model_from(source)), eo.zeros((0, 2), eo.float32)

    def first_step(x):
        return model(x, past, [False] if flag_is_constant else x[:1] > 9)[0]

    exported = eo.export(first_step, eo.ones(2, eo.float32))
    assert any(node.op_type == "If" for node in exported.graph.node) != flag_is_constant
    assert stock(exported, np.float32([1, 2, 3]))[0].tolist() == [-1, -2, -3]


@pytest.mark.parametrize("name", ["path", "opset", "verify"])
def test_a_parameter_may_be_named_like_an_option(name, tmp_path):
    function = eval(f"lambda x, {name}: x + {name}")
    x = eo.ones(2)
    by_position = eo.export(function, x, x, path=tmp_path / "m.onnx", opset=18, verify=False)
    assert by_position == onnx.load(tmp_path / "m.onnx")
    for model in by_position, eo.export(function, x, **{name: x}):
        assert [each.name for each in model.graph.input] == ["x", name]
        assert stock(model, np.ones(1), np.ones(1))[0].tolist() == [2]
    assert stock(eo.export(function, x, **{name: 5}), np.ones(1))[0].tolist() == [6]


def test_assigning_to_an_argument_needs_an_output():
    def clear_first(x, returned):
        total = x.sum()
        x[0] = 0
        return (total, x) if returned else total

    x = eo.ones(2)
    with pytest.warns(eo.ExportWarning, match=r"x\[0\] = 0.*assigns to the argument 'x'"):
        eo.export(clear_first, x, False)
    assert stock(eo.export(clear_first, x, True), np.ones(3))[1].tolist() == [0, 1, 1]
    assert x.tolist() == [1, 1]


@pytest.mark.cpu_only
def test_an_export_that_differs_in_a_stock_session_is_reported(monkeypatch):
    def wrong(self, g, value):
        return g.constant(value.numpy() + 1)

    monkeypatch.setattr(PortableEmitter, "constant", wrong)
    with pytest.warns(eo.ExportWarning, match=r"'output' differs in 2 of 2 .* 4\.0, not 3\.0"):
        eo.export(lambda x: x * 3, eo.ones(2))
    eo.export(lambda x: x * 3, eo.ones(2), verify=False)


def test_what_is_written_twice_is_computed_once_unless_it_is_random():
    def glue(x):
        draws = ops.RandomUniformLike(x), ops.RandomUniformLike(x)
        return eo.exp(x[1:] / 2) + eo.exp(x[1:] / 2), eo.exp(x[1:] / 3), draws

    model = eo.export(glue, x := np.float32([1, 2]))
    counts = Counter(node.op_type for node in model.graph.node)
    assert [counts[op] for op in ("Slice", "Exp", "RandomUniformLike")] == [1, 2, 2]
    assert_same(glue(eo.asarray(x))[:2], stock(model, x)[:2], ulps=2)
