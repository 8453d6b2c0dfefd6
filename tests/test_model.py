import pickle
import re

import numpy as np
import onnx
import onnxruntime as ort
import pytest

import eagerops as eo
from tests.helpers import assert_same, model_from

X, IDS = np.float32([[1, 2], [3, 4]]), np.int32([1, 0])


@pytest.fixture
def proto():
    model = model_from(
        """m (float[N, 2] x, int32[K] ids) => (float[K, 2] picked, float[N, 300] wide) {
            picked = Gather(x, ids)
            wide = MatMul(x, w)
        }"""
    )
    model.graph.initializer.append(onnx.numpy_helper.from_array(np.ones((2, 300), np.float32), "w"))
    return model


@pytest.fixture
def model(proto):
    return eo.load(proto)


def test_every_source(proto, tmp_path):
    folder = tmp_path / "a földer"
    folder.mkdir()
    serialized = proto.SerializeToString()
    session = ort.InferenceSession(serialized, providers=["CPUExecutionProvider"])
    models = [eo.load(source) for source in (proto, serialized, bytearray(serialized), session)]
    onnx.save(proto, folder / "m.onnx", save_as_external_data=True, location="m.data")
    for model in *models, eo.load(folder / "m.onnx"), eo.load(str(folder / "m.onnx")):
        assert_same(list(model(x=X, ids=IDS).values()), [X[IDS], X @ np.ones((2, 300), np.float32)])


def test_description_and_outputs(model, device):
    assert model.inputs == {"x": (eo.float32, ("N", 2)), "ids": (eo.int32, ("K",))}
    assert (list(model.outputs), model.device) == (["picked", "wide"], device)
    out = model(X, IDS)
    assert out[0] is out["picked"]
    assert out[-1].device is device
    assert list(model.run({"x": X, "ids": IDS}, outputs=["wide"])) == ["wide"]
    with pytest.raises(KeyError, match="picked, wide"):
        out["narrow"]


@pytest.mark.parametrize("wrap", [np.asarray, eo.asarray, lambda x: np.asarray(x).tolist()])
def test_inputs_are_cast_within_their_kind(model, wrap):
    for x, ids in (X.astype(">f8"), IDS.astype(np.uint64)), (X.astype(int), IDS.astype(bool)):
        assert_same(model(x=wrap(x), ids=wrap(ids))[0], X[IDS])
    with pytest.raises(TypeError, match="input 'ids': it is int32, and float64 would lose values"):
        model(x=X, ids=wrap([0.5]))
    with pytest.raises(OverflowError, match="input 'ids': 4294967296 does not fit in int32"):
        model(x=X, ids=wrap([2**32]))


@pytest.mark.parametrize(
    ("inputs", "cause"),
    [
        ({"x": X}, "missing ids"),
        ({"x": X, "idz": IDS}, "there is no input 'idz'; did you mean 'ids'"),
        ({"x": X[0], "ids": IDS}, "input 'x' has the shape [2]"),
        ({"x": X[:, :1], "ids": IDS}, "input 'x' has the shape [2, 1]"),
    ],
)
def test_wrong_inputs(model, inputs, cause):
    with pytest.raises(
        ValueError, match=re.escape(f"{cause}. It takes x: float32[N, 2], ids: int32[K]")
    ):
        model.run(inputs)


def test_a_wrong_output(model):
    with pytest.raises(ValueError, match="did you mean 'wide'"):
        model.run({"x": X, "ids": IDS}, ["wid"])


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (lambda whole: b"", "is empty"),
        (lambda whole: whole[: len(whole) // 2], "is truncated"),
        (lambda whole: whole[:2], "is truncated"),
        (
            lambda whole: b"version https://git-lfs.github.com/spec/v1\noid sha256:0",
            "Git LFS pointer",
        ),
        (lambda whole: b"<!DOCTYPE html><title>404</title>", "is not an ONNX model"),
        (lambda whole: b"PK\x03\x04 a checkpoint", "is not an ONNX model"),
    ],
)
def test_bad_files(proto, content, cause, tmp_path, capfd):
    (tmp_path / "m.onnx").write_bytes(content(proto.SerializeToString()))
    with pytest.raises(ValueError, match=f"m.onnx .*{cause}|m.onnx {cause}"):
        eo.load(tmp_path / "m.onnx")
    assert capfd.readouterr().err == ""


def test_missing_files(proto, tmp_path):
    with pytest.raises(FileNotFoundError, match="no model file"):
        eo.load(tmp_path / "m.onnx")
    onnx.save(proto, tmp_path / "m.onnx", save_as_external_data=True, location="m.data")
    (tmp_path / "m.data").unlink()
    with pytest.raises(ValueError, match="external data is missing"):
        eo.load(tmp_path / "m.onnx")
    with pytest.raises(ValueError, match=r"is a folder.*m\.onnx"):
        eo.load(tmp_path)


def test_dtypes_that_run_cannot_carry():
    model = eo.load(
        model_from(
            "m (bfloat16[N] x, string[N] s) => (bfloat16[N] y, string[N] t) {y = Identity(x) t = Identity(s)}"
        )
    )
    y, t = model(x=[1.5], s=[b"a"]).values()
    assert (y.dtype, y.tolist(), t.tolist()) == (eo.bfloat16, [1.5], ["a"])


def test_threads_are_chosen_for_each_model_and_survive_pickling(proto):
    model = pickle.loads(pickle.dumps(eo.load(proto, threads=3)))
    assert model.session.get_session_options().intra_op_num_threads == 3
    with pytest.raises(ValueError, match="threads must be from 0"):
        eo.load(proto, threads=-1)
    with pytest.raises(ValueError, match="keeps its own threads"):
        eo.load(model.session, threads=1)
