"""What is particular to each published layout, from its files to its tokens."""

import json

import numpy as np
import onnx
import pytest

import eagerops as eo
from eagerops import generation
from tests.generation import oracle, tiny

PROMPT = [3, 4, 5]


def assert_works(pipeline, **options):
    expected = oracle.greedy(PROMPT, False, max_new_tokens=5)
    assert pipeline.generate([PROMPT], max_new_tokens=5, **options).tolist() == [expected]


def written(folder, layout, **configs):
    tiny.write(folder, layout, config=None)
    for name, config in configs.items():
        (folder / f"{name}.json").write_text(json.dumps(config))
    return folder


def with_input(model, name, shape):
    copy = tiny.renamed(model, {})
    copy.graph.input.append(onnx.helper.make_tensor_value_info(name, tiny.INT64, shape))
    return copy


def test_a_genai_folder_goes_by_its_config(tmp_path):
    pipeline = generation.load(written(tmp_path, "llama, genai"))
    expected = {"eos_token_id": tiny.END, "pad_token_id": tiny.PAD, "do_sample": False, "top_k": 50}
    assert pipeline.defaults == expected
    assert_works(pipeline)


def test_a_genai_config_names_the_file_and_its_inputs(tmp_path):
    names = {"input_ids": "ids", "logits": "y"}
    for layer in range(tiny.LAYERS):
        names |= {f"past_key_values.{layer}.key": f"k{layer}", f"present.{layer}.key": f"K{layer}"}
    model = tiny.renamed(tiny.genai(), names)
    del model.graph.value_info[:]  # So only the config tells the size of a head.
    onnx.save(model, tmp_path / "phi int4.onnx")
    decoder = {"filename": "phi int4.onnx", "head_size": tiny.WIDE_HEAD}
    decoder["inputs"] = {"input_ids": "ids", "past_key_names": "k%d"}
    decoder["outputs"] = {"logits": "y", "present_key_names": "K%d"}
    config = {"model": {"decoder": decoder, "eos_token_id": [tiny.END]}}
    (tmp_path / "genai_config.json").write_text(json.dumps(config), "utf-8-sig")
    assert_works(generation.load(tmp_path))


def test_group_query_attention_needs_no_config_and_still_takes_an_empty_cache():
    model = eo.load(tiny.genai())
    empty = np.zeros((1, tiny.KV_HEADS, 0, tiny.WIDE_HEAD), np.float32)
    pipeline = generation.Pipeline(model, defaults=tiny.CONFIG)
    assert_works(pipeline)
    assert_works(pipeline, **{name: empty for name in model.inputs if name.startswith("past")})


def test_group_query_attention_whose_cache_others_read_is_not_updated_in_place():
    model = tiny.genai()
    model.graph.node.append(onnx.helper.make_node("Shape", ["past_key_values.0.key"], ["shape"]))
    pipeline = generation.Pipeline(eo.load(model), defaults=tiny.CONFIG)
    assert not pipeline._wiring.in_place
    rows = pipeline.generate([[0, 0, 7], PROMPT], max_new_tokens=4, eos_token_id=None).tolist()
    alone = (oracle.greedy(x, False, max_new_tokens=4, eos_token_id=-1) for x in ([7], PROMPT))
    assert [row[3:] for row in rows] == [row[-4:] for row in alone]


@pytest.mark.cpu_only
def test_a_cache_that_is_a_sliding_window_is_made_a_whole_one(tmp_path):
    model = tiny.genai(sliding_window_cache=1, local_window_size=64)
    onnx.save(model, written(tmp_path, "llama, genai") / "model.onnx")
    assert_works(generation.load(tmp_path))


def test_num_logits_to_keep_may_still_be_given(pipeline_of):
    assert_works(pipeline_of("llama, embeddings"), num_logits_to_keep=1)


def test_a_state_may_be_given_its_start(pipeline_of):
    pipeline = pipeline_of("llama, states")
    decoder = pipeline.start(**{tiny.STATE: np.float32([[[5]]])})
    decoder.step([PROMPT])
    assert decoder.cache[tiny.STATE].tolist() == [[[8]]]


@pytest.mark.parametrize("options", [{}, {"num_beams": 2}, {"no_repeat_ngram_size": 5}], ids=str)
def test_a_prompt_of_embeddings(pipeline_of, options):
    pipeline = pipeline_of("llama, embeddings")
    options = {**options, "max_new_tokens": 4, "attention_mask": [[0, 1, 1, 1]]}
    expected = pipeline.generate([[0, *PROMPT]], **options).tolist()[0][4:]
    embeddings = tiny.WEIGHTS["embedding"][None, [9, *PROMPT]].astype(np.float64)
    assert pipeline.generate(inputs_embeds=embeddings, **options).tolist() == [expected]
    both = pipeline.generate([[2, 2, 2, 2]], inputs_embeds=embeddings, **options)
    assert both.tolist() == [[2, 2, 2, 2, *expected]]
    with pytest.raises(ValueError, match=r"inputs_embeds is .*\[1, 4, 16\].*\[1, 3, 16\]"):
        pipeline.generate([PROMPT], inputs_embeds=embeddings)


def test_image_features_take_the_place_of_image_tokens(tmp_path):
    pipeline = generation.load(
        written(tmp_path, "llama, embeddings", config={"image_token_id": 11})
    )
    features, options = tiny.WEIGHTS["embedding"][None, [4, 5, 7]], {"max_new_tokens": 4}
    expected = pipeline.generate([[3, 4, 5], [6, 7, 8]], num_beams=2, **options)
    found = pipeline.generate(
        [[3, 11, 11], [6, 11, 8]], image_features=features, num_beams=2, **options
    )
    assert found[:, 3:].tolist() == expected[:, 3:].tolist()
    with pytest.raises(
        ValueError, match=r"1 image tokens .* image_features is float32\[1, 3, 16\]"
    ):
        pipeline.generate([[3, 11]], image_features=features)


def test_an_embedding_model_that_takes_features_gets_them_only_for_the_prompt(tmp_path):
    folder = written(tmp_path, "llama, embeddings", generation_config=tiny.CONFIG)
    g, width = tiny._Graph(), tiny.WIDTH
    places = g.Transpose(g.NonZero(g.Equal("input_ids", 11)))
    table = g.Gather(tiny.WEIGHTS["embedding"], "input_ids")
    model = tiny._model(
        g, ["input_ids"], [g.ScatterND(table, places, "audio", out="inputs_embeds")]
    )
    model.graph.input.append(onnx.helper.make_tensor_value_info("audio", tiny.FLOAT, ["n", width]))
    onnx.save(model, folder / "embed_tokens.onnx")
    options = {"max_new_tokens": 4, "suppress_tokens": [11]}
    found = generation.load(folder).generate(
        [[3, 11, 5]], audio=tiny.WEIGHTS["embedding"][[4]], **options
    )
    assert found[0, 3:].tolist() == oracle.greedy(PROMPT, False, **options)[3:]


def test_a_missing_embedding_model_is_named(tmp_path):
    (written(tmp_path, "llama, embeddings") / "embed_tokens.onnx").unlink()
    with pytest.raises(FileNotFoundError, match=r"'inputs_embeds'.*needs embed_tokens\.onnx"):
        generation.load(tmp_path)
    with pytest.raises(ValueError, match="no embed_tokens model"):
        generation.Decoder(eo.load(tmp_path / "decoder_model_merged.onnx"))


@pytest.mark.parametrize(
    ("layout", "name", "shape"),
    [
        ("llama", "token_type_ids", ["batch", None]),
        ("llama", "past_sequence_length", [1]),
        ("llama, genai", "block_table", ["batch", 4]),
    ],
)
def test_an_input_that_cannot_be_supplied_is_refused_at_once(tmp_path, layout, name, shape):
    model = with_input(with_input(tiny.layouts()[layout]["model"], name, shape), "other", [2])
    onnx.save(model, written(tmp_path, layout) / "model.onnx")
    with pytest.raises(eo.UnsupportedError, match=rf"supplied: '{name}' \(int64\[.*'other'"):
        generation.load(tmp_path)


def test_an_input_that_stays_the_same_is_left_to_the_call(tmp_path):
    model = with_input(tiny.layouts()["llama"]["model"], "speaker", ["batch", 1])
    onnx.save(model, tiny.write(tmp_path, "llama") / "model.onnx")
    pipeline = generation.load(tmp_path)
    with pytest.raises(ValueError, match="needs 'speaker'"):
        pipeline.generate([PROMPT])
    assert_works(pipeline, speaker=[[7]])


@pytest.mark.parametrize("name", ["generation_config", "genai_config", "config"])
def test_a_config_that_is_a_link_to_nothing_is_an_error(tmp_path, name):
    (written(tmp_path, "llama") / f"{name}.json").symlink_to(tmp_path / "gone")
    with pytest.raises(FileNotFoundError, match=rf"{name}\.json is a link to nothing"):
        generation.load(tmp_path)


def test_a_damaged_config_that_holds_no_options_is_a_warning(tmp_path):
    (tiny.write(tmp_path, "llama") / "config.json").write_text("{")
    with pytest.warns(RuntimeWarning, match="limits are not checked"):
        assert_works(generation.load(tmp_path))


@pytest.mark.parametrize("others", [{}, {"generation_config": {"bos_token_id": 2}}])
def test_the_end_token_may_be_under_text_config(tmp_path, others):
    config = {"eos_token_id": None, "text_config": {"eos_token_id": 7}}
    pipeline = generation.load(written(tmp_path, "llama", config=config, **others))
    assert pipeline.defaults["eos_token_id"] == 7


@pytest.mark.parametrize("layout", ["llama", "llama, genai", "llama, embeddings", "merged"])
def test_a_token_outside_the_vocabulary_is_refused(pipeline_of, layout):
    with pytest.raises(ValueError, match="token 12, which is out of the model's vocabulary of 12"):
        pipeline_of(layout).generate([[3, 12]])


@pytest.mark.parametrize(
    ("config", "context"),
    [
        ({"n_positions": 8}, 8),
        ({"text_config": {"max_position_embeddings": 8}}, 8),
        ({"max_position_embeddings": 4, "rope_scaling": {"type": "linear", "factor": 2.0}}, 8),
    ],
)
def test_the_context_is_a_limit(tmp_path, config, context):
    pipeline = generation.load(written(tmp_path, "llama", config=config))
    with pytest.raises(ValueError, match="100000 tokens do not fit in the model's context of 8"):
        pipeline.generate(np.full((1, 100_000), 3))
    with pytest.raises(ValueError, match="9 tokens do not fit"):
        pipeline.generate([[3] * 9], max_length=context)
    with pytest.warns(UserWarning, match="context is full after 5 new tokens"):
        assert pipeline.generate([PROMPT]).shape == (1, context)
    decoder = pipeline.start()
    decoder.step([[0] * 5 + [3] * context], [[0] * 5 + [1] * context])
    with pytest.raises(ValueError, match="9 tokens do not fit"):
        decoder.step([[3]])


def test_an_encoder_has_a_limit_only_if_its_positions_are_learned(tmp_path):
    config = {**tiny.CONFIG, "is_encoder_decoder": True, "n_positions": 4}
    generation.load(written(tmp_path, "merged", config=config)).generate([[3] * 9])
    pipeline = generation.load(
        written(tmp_path, "merged", config={**config, "max_position_embeddings": 8})
    )
    with pytest.raises(ValueError, match="9 tokens do not fit"):
        pipeline.generate([[3] * 9])


def test_a_model_in_a_deeper_folder_is_pointed_to(tmp_path):
    tiny.write(tmp_path / "cpu_and_mobile" / "int4", "llama, genai")
    with pytest.raises(FileNotFoundError, match=r"its subfolder cpu_and_mobile.int4 has"):
        generation.load(tmp_path)


def test_a_decoder_that_gives_only_its_last_logits_gets_no_padding_after_a_row():
    model = tiny.genai("num_logits_to_keep")
    del model.graph.input[-1]
    model.graph.initializer.append(onnx.numpy_helper.from_array(np.array(1), "num_logits_to_keep"))
    model.graph.output[0].type.tensor_type.shape.dim[1].dim_value = 1
    logits = generation.Decoder(eo.load(model)).step([[0, 0, 7], PROMPT], [[0, 0, 1], [1, 1, 1]])
    expected = [oracle.logits(row)[-1:] for row in ([7], PROMPT)]
    np.testing.assert_allclose(logits.numpy(), expected, atol=2e-4)


@pytest.mark.only_on("webgpu")
def test_attention_that_is_left_to_the_cpu_gets_a_cache_of_its_own_length(device):
    model = tiny.genai()
    for node in model.graph.node:
        node.name = node.output[0]
    mixed = eo.device(device, forceCpuNodeNames="mixed.0")
    pipeline = generation.Pipeline(eo.load(model, mixed), defaults=tiny.CONFIG)
    assert not pipeline._wiring.in_place
    assert_works(pipeline)
