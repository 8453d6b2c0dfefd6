"""The decoders that `load` makes in memory give the logits of the files, which stay as they are."""

import os
import pickle

import numpy as np
import onnx
import pytest
from onnx import numpy_helper

import eagerops as eo
from eagerops import generation
from eagerops._runtime import outline
from eagerops.generation._editing import KEPT
from tests.generation import oracle, tiny
from tests.helpers import model_from

PROMPT = [3, 4, 5]


@pytest.fixture(autouse=True)
def small_weights_count_as_large(monkeypatch):
    monkeypatch.setattr(outline, "_LARGE_BYTES", 256)


def with_initializers(model):
    """As exporters write it: the weights are not Constant nodes, and have the file's own names."""
    model = tiny.renamed(model, {})
    for node in [*model.graph.node]:
        if node.op_type == "Constant" and len(node.attribute[0].t.raw_data) >= 256:
            model.graph.initializer.append(node.attribute[0].t)
            model.graph.initializer[-1].name = node.output[0]
            model.graph.node.remove(node)
    return model


def write(folder, layout, **saving):
    tiny.write(folder, layout)
    for stem, model in tiny.layouts()[layout].items():
        location = {"location": f"{stem}.data", "size_threshold": 256} if saving else {}
        onnx.save(with_initializers(model), folder / f"{stem}.onnx", **saving, **location)
    return folder


def assert_works(pipeline, has_encoder=False):
    expected = oracle.greedy(PROMPT, has_encoder, max_new_tokens=5)
    assert pipeline.generate([PROMPT], max_new_tokens=5).tolist() == [expected]


@pytest.mark.parametrize("saving", [{}, {"save_as_external_data": True}], ids=["inside", "outside"])
@pytest.mark.parametrize("layout", ["three files", "llama, two files"])
def test_a_pair_has_each_weight_once(tmp_path, layout, saving):
    files = {x: x.read_bytes() for x in write(tmp_path, layout, **saving).iterdir()}
    pipeline = generation.load(tmp_path)
    wiring = pipeline._wiring
    assert wiring.first is wiring.later
    assert KEPT in wiring.inputs
    weights = [x.raw_data for x in wiring.first.model._source().read().graph.initializer]
    assert len(weights) == len(set(weights)) > 6
    assert_works(pipeline, layout == "three files")
    assert_works(pickle.loads(pickle.dumps(pipeline)), layout == "three files")
    assert {x: x.read_bytes() for x in tmp_path.iterdir()} == files


def test_a_pair_that_cannot_be_merged_is_loaded_as_it_is(tmp_path):
    later = tiny.renamed(tiny.layouts()["llama, two files"]["decoder_with_past_model"], {})
    later.opset_import[0].version += 1
    onnx.save(later, tiny.write(tmp_path, "llama, two files") / "decoder_with_past_model.onnx")
    pipeline = generation.load(tmp_path)
    assert pipeline._wiring.first is not pipeline._wiring.later
    assert_works(pipeline)


def test_a_folder_of_links_into_a_cache(tmp_path):
    blobs = write(tmp_path / "blobs", "llama, two files", save_as_external_data=True)
    (snapshot := tmp_path / "snapshots" / "main").mkdir(parents=True)
    for number, file in enumerate([*blobs.iterdir()]):
        (snapshot / file.name).symlink_to(file.rename(blobs / str(number)))
    pipeline = generation.load(snapshot)
    assert KEPT in pipeline._wiring.inputs
    assert_works(pipeline)


def test_a_file_may_be_replaced_or_deleted_but_not_written_to(tmp_path):
    file = write(tmp_path, "llama") / "model.onnx"
    content, first = file.read_bytes(), generation.load(tmp_path)
    file.unlink()
    assert_works(first)
    file.write_bytes(content)
    assert_works(first)
    second = generation.load(tmp_path)
    file.write_bytes(b"")
    with pytest.raises(ValueError, match="has changed or gone since the model was loaded"):
        second.generate([PROMPT])


def test_a_damaged_file_is_named(tmp_path):
    file = write(tmp_path, "llama") / "model.onnx"
    os.truncate(file, file.stat().st_size // 2)
    with pytest.raises(ValueError, match=r"model\.onnx is truncated or damaged"):
        generation.load(tmp_path)


@pytest.mark.parametrize(
    ("ending", "is_shortened"),
    [
        ("a = Add(y, bias)\n b = Tanh(a)\n logits = Mul(bias, b)", True),
        ("logits = CumSum(y, axis)", False),
        ("a = Tanh(y)\n logits = Add(y, a)", False),
    ],
)
def test_only_what_works_token_by_token_may_follow_the_projection(tmp_path, ending, is_shortened):
    model = model_from(f"""
        g (int64[B, T] input_ids) => (float[B, T, 2] logits)
        <float[3, 2] table = {{1, 2, 3, 4, 5, 6}}, float[2, 2] head = {{0.1, 0, -0.2, 0.1}},
         float[2] bias = {{0.5, 0.25}}, int64 axis = {{1}}> {{
            x = Gather(table, input_ids)
            y = MatMul(x, head)
            {ending}
        }}""")
    onnx.save(model, tmp_path / "model.onnx")
    pipeline, tokens = generation.load(tmp_path), [[0, 2, 1]]
    assert (KEPT in pipeline._wiring.inputs) == is_shortened
    expected = eo.load(model)(tokens)["logits"].numpy()
    for keep in (0, 1, 2):
        found = pipeline.start().step(tokens, logits_to_keep=keep).numpy()
        np.testing.assert_allclose(found, expected[:, -keep:], atol=1e-6)


def test_an_outline_has_all_but_the_large_weights(tmp_path):
    model = with_initializers(tiny.layouts()["llama"]["model"])
    onnx.save(model, file := tmp_path / "model.onnx")
    found = outline.read_outline(str(file))
    assert not any(x.raw_data for x in found.graph.initializer)
    assert found.graph.node == model.graph.node
    for one, other in zip(found.graph.initializer, model.graph.initializer, strict=True):
        values = numpy_helper.to_array(one, str(tmp_path))
        np.testing.assert_array_equal(values, numpy_helper.to_array(other))
