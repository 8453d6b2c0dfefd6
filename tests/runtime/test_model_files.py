import os
import pickle
import shutil

import numpy as np
import onnx
import pytest

import eagerops as eo
from eagerops import generation
from tests.generation import oracle, tiny
from tests.helpers import model_from

LATIN_1 = os.fsdecode(b"caf\xe9")
W = np.arange(1000, dtype=np.float32)


def save(folder):
    """A model with one data file for its graph, and another for a branch."""
    model = model_from(
        """m (bool c) => (float[N] y) {
            y = If(c) <then_branch = t () => (float[N] a) {a = Add(w, v)}, else_branch = e () => (float[N] b) {b = Neg(w)}>
        }"""
    )
    model.graph.initializer.append(onnx.numpy_helper.from_array(W, "w"))
    model.graph.node[0].attribute[0].g.initializer.append(onnx.numpy_helper.from_array(2 * W, "v"))
    folder.mkdir(parents=True)
    onnx.save(model, folder / "m.onnx", save_as_external_data=True, all_tensors_to_one_file=False)
    return folder / "m.onnx"


def move_and_link(path, target):
    target.parent.mkdir(parents=True, exist_ok=True)
    path.rename(target)
    path.symlink_to(os.path.relpath(target, path.parent))


def assert_loads(path):
    model = eo.load(path)
    for each in model, pickle.loads(pickle.dumps(model)):
        assert each(True)[0].tolist() == (3 * W).tolist()


@pytest.mark.parametrize("root", ["hub", LATIN_1])
@pytest.mark.parametrize(
    "targets",
    [
        ("repo/blobs/1", "repo/blobs/2", "repo/blobs/3"),
        ("blobs/aa/1", "blobs/bb/2", "blobs/cc/3"),
        ("repo/blobs/1", "blobs/bb/2", "repo/blobs/3"),
        ("store/a/a/1", "store/b/b/2", "store/b/b/3"),
    ],
)
def test_files_that_are_links_into_a_cache(targets, root, tmp_path):
    save(tmp_path / "new/repo/snapshot")
    root = (tmp_path / "new").rename(tmp_path / root)
    for name, target in zip(["m.onnx", "w", "v"], targets, strict=True):
        move_and_link(root / "repo/snapshot" / name, root / target)
    assert_loads(root / "repo/snapshot/m.onnx")
    os.truncate(root / targets[1], 10)
    with pytest.raises(ValueError, match=r"missing or truncated \(.*snapshot/w\)"):
        eo.load(root / "repo/snapshot/m.onnx")


@pytest.mark.parametrize("model_target", [None, "download/real/m.onnx"])
def test_a_link_to_any_other_file_is_refused(model_target, tmp_path):
    path = save(tmp_path / "download/onnx")
    move_and_link(path.with_name("w"), tmp_path / "private/w")
    if model_target:
        move_and_link(path, tmp_path / model_target)
    with pytest.raises(ValueError, match=r"'w' is really .*private/w, outside the model's folder"):
        eo.load(path)


def test_a_location_that_leaves_the_folder_is_refused_even_in_a_cache(tmp_path):
    path = save(tmp_path / "snapshot")
    model = onnx.load(path, load_external_data=False)
    model.graph.initializer[0].external_data[0].value = "../blobs/bb/w"
    path.write_bytes(model.SerializeToString())
    move_and_link(path, tmp_path / "blobs/aa/m")
    move_and_link(path.with_name("w"), tmp_path / "blobs/bb/w")
    with pytest.raises(ValueError, match="outside the model's folder"):
        eo.load(path)


def test_a_folder_whose_name_is_not_utf_8(tmp_path):
    folder = save(tmp_path / "new").parent.rename(tmp_path / LATIN_1)
    assert_loads(folder / "m.onnx")
    assert_loads(shutil.copy(folder / "m.onnx", folder / f"{LATIN_1}.onnx"))
    (folder / "w").unlink()
    with pytest.raises(ValueError, match="external data is missing"):
        eo.load(folder / "m.onnx")
    (folder / "m.onnx").write_text("text")
    with pytest.raises(ValueError, match="is not an ONNX model"):
        eo.load(folder / "m.onnx")
    with pytest.raises(ValueError, match="cannot load the custom-op library"):
        eo.load_op_library(folder / "m.onnx")
    with pytest.raises(eo.DeviceError, match="not an execution provider library"):
        eo.register_provider("wrong", folder / "m.onnx")


def test_a_pipeline_in_such_a_folder(tmp_path):
    folder = tiny.write(tmp_path / "new", "llama").rename(tmp_path / LATIN_1)
    tokens = generation.load(folder).generate([[3, 4, 5]], max_new_tokens=3)
    assert tokens.tolist() == [oracle.greedy([3, 4, 5], False, max_new_tokens=3)]
