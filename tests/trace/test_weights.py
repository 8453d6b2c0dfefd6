import pickle
import time

import numpy as np
import onnx
import pytest
from onnx.numpy_helper import from_array

import eagerops as eo
from tests.helpers import assert_same, model_from
from tests.trace.ways import stock

pytestmark = pytest.mark.cpu_only

A, B = np.random.default_rng(0).standard_normal((2, 100, 100), np.float32)
X = np.ones((2, 100), np.float32)


def linear(weight, name="w"):
    model = model_from(f"m (float[N, 100] x) => (float[N, 100] y) {{y = MatMul(x, {name})}}")
    model.graph.initializer.append(from_array(weight, name))
    return model


def with_a_constant_node(weight):
    model = model_from("m (float[N, 100] x) => (float[N, 100] y) {y = MatMul(x, w)}")
    listed = onnx.helper.make_tensor("", onnx.TensorProto.FLOAT, weight.shape, weight.ravel())
    model.graph.node.insert(0, onnx.helper.make_node("Constant", [], ["w"], value=listed))
    return model


def with_weights_in_branches(one, other):
    model = model_from(
        """m (float[N, 100] x, bool c) => (float[N, 100] y) {
            chosen = If(c) <
                then_branch = a () => (float[100, 100] w) {},
                else_branch = b () => (float[100, 100] z) { z = Neg(w) }>
            y = MatMul(x, chosen)
        }"""
    )
    for attribute, weight in zip(model.graph.node[0].attribute, (one, other), strict=True):
        attribute.g.initializer.append(from_array(weight, "w"))
    return model


def test_each_weight_is_stored_once_wherever_it_comes_from():
    models = [*map(eo.load, (linear(A), linear(A, "tied"), with_a_constant_node(B)))]
    branching, captured = eo.load(with_weights_in_branches(A, B)), eo.asarray(B)

    def turn(i, x):
        for model in models:
            x = model(x)[0] / 10
        return branching(x, i % 2 == 0)[0] @ captured / 100

    def program(x):
        return eo.fori_loop(0, 3, turn, turn(0, x))

    model = eo.export(program, X)
    assert model.ByteSize() < 1.15 * (A.nbytes + B.nbytes)
    assert_same(program(eo.asarray(X)), stock(model, X)[0], atol=1e-4)


def test_an_initializer_that_the_call_overrides_is_left_out():
    source = linear(A)
    source.graph.input.append(onnx.helper.make_tensor_value_info("w", 1, A.shape))
    model = eo.load(source)
    exported = eo.export(lambda x, w: model(x=x, w=w)[0], X, B)
    assert exported.ByteSize() < A.nbytes
    assert_same(eo.asarray(stock(exported, X, B)[0]), X @ B, atol=1e-4)


def save(weight, path, external):
    path.with_name("data").unlink(missing_ok=True)
    onnx.save(linear(weight), path, save_as_external_data=external, location="data")


def let_the_files_clock_tick():
    time.sleep(0.03)


@pytest.mark.parametrize("changed", ["model", "data", "gone"])
def test_a_model_whose_file_has_changed_is_neither_exported_nor_pickled(tmp_path, changed):
    save(A, path := tmp_path / "m.onnx", external=changed == "data")
    model = eo.load(path)
    pickled = pickle.dumps(model)
    let_the_files_clock_tick()
    if changed == "data":
        (tmp_path / "new").write_bytes(B.tobytes())
        (tmp_path / "new").replace(tmp_path / "data")
    elif changed == "model":
        save(B, path, external=False)
    else:
        path.unlink()
    for use in lambda: eo.export(lambda x: model(x)[0], X), lambda: pickle.dumps(model):
        with pytest.raises(eo.Error, match="changed or gone since the model was loaded"):
            use()
    with pytest.raises(eo.Error, match=r"changed or gone|no model file"):
        pickle.loads(pickled)


def test_a_pickle_finds_an_equal_copy_of_its_file(tmp_path):
    save(A, path := tmp_path / "m.onnx", external=True)
    pickled = pickle.dumps(eo.load(path))
    let_the_files_clock_tick()
    save(A, path, external=True)
    assert_same(pickle.loads(pickled)(X)[0], X @ A, atol=1e-4)


@pytest.mark.parametrize(
    "targets",
    [
        {"data": "snapshot/real"},
        {"m.onnx": "blobs/one", "data": "blobs/other"},
        {"m.onnx": "blobs/aa/one", "data": "blobs/bb/other"},
    ],
)
def test_external_data_behind_links_is_exported(tmp_path, targets):
    (folder := tmp_path / "snapshot").mkdir()
    save(A, folder / "m.onnx", external=True)
    for name, target in targets.items():
        (tmp_path / target).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).rename(tmp_path / target)
        (folder / name).symlink_to(tmp_path / target)
    model = eo.load(folder / "m.onnx")
    assert_same(model(X)[0], stock(eo.export(lambda x: model(x)[0], X), X)[0])
