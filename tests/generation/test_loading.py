import json

import onnx
import pytest

import eagerops as eo
from eagerops import generation
from tests.generation import oracle, tiny

PROMPT = [3, 4, 5]


def assert_works(pipeline, **options):
    expected = oracle.greedy(PROMPT, True, max_new_tokens=5)
    assert pipeline.generate([PROMPT], max_new_tokens=5, **options).tolist() == [expected]


@pytest.mark.parametrize("variant", ["quantized", "_quantized"])
@pytest.mark.parametrize("named", [".", "onnx"])
def test_a_variant_in_a_subfolder(tmp_path, variant, named):
    root = tiny.write(tmp_path / "my modèle", "llama")
    tiny.write(root / "onnx", "merged", "_quantized.onnx", config=None)
    pipeline = generation.load(str(root / named), variant=variant)
    assert "encoder_model_quantized.onnx, decoder_model_merged_quantized.onnx" in repr(pipeline)
    assert_works(pipeline)


@pytest.mark.parametrize(
    ("merged", "file"), [(None, "merged"), (True, "merged"), (False, "with_past")]
)
def test_choosing_between_layouts(tmp_path, merged, file):
    tiny.write(tiny.write(tmp_path, "merged"), "three files")
    assert file in repr(generation.load(tmp_path, merged=merged))


def test_missing_files_are_named(tmp_path):
    with pytest.raises(FileNotFoundError, match="there is no folder"):
        generation.load(tmp_path / "absent")
    with pytest.raises(FileNotFoundError, match="has no ONNX file"):
        generation.load(tmp_path)
    tiny.write(tmp_path / "onnx", "three files", "_fp16.onnx")
    with pytest.raises(FileNotFoundError, match=r"no decoder_model_merged\.onnx.*model_fp16\.onnx"):
        generation.load(tmp_path)
    with pytest.raises(ValueError, match="name the folder"):
        generation.load(tmp_path / "onnx" / "encoder_model_fp16.onnx")
    (tmp_path / "onnx" / "encoder_model_fp16.onnx").unlink()
    with pytest.raises(FileNotFoundError, match=r"needs encoder_model_fp16\.onnx"):
        generation.load(tmp_path, variant="fp16")


def test_other_names(tmp_path):
    tiny.write(tmp_path, "three files")
    for stem, model in tiny.layouts()["three files"].items():
        others = {"input_ids": "tokens", "encoder_hidden_states": "memory", "logits": "y"}
        onnx.save(tiny.renamed(model, others), tmp_path / f"{stem}.onnx")
    assert_works(generation.load(tmp_path, names={own: usual for usual, own in others.items()}))


def test_defaults_apply_until_a_call_overrides_them(tmp_path):
    options = {"num_beams": 3, "max_length": 5, "length_penalty": 2.0, "temperature": 0.6}
    config = {**tiny.CONFIG, **options, "transformers_version": "4.57.6", "use_cache": False}
    pipeline = generation.load(tiny.write(tmp_path, "merged", config=config))
    assert pipeline.defaults == {**tiny.CONFIG, **options}
    ((_, best),) = oracle.beams(PROMPT, True, **options, max_new_tokens=4)
    assert pipeline.generate([PROMPT]).tolist() == [best]
    assert_works(pipeline, num_beams=1)


def test_a_length_in_the_call_beats_either_kind_of_default(tmp_path):
    config = {"max_new_tokens": 9}
    pipeline = generation.load(tiny.write(tmp_path, "llama", config=config))
    assert pipeline.generate([PROMPT], max_length=5).shape == (1, 5)


def test_an_unsupported_default_must_be_turned_off(tmp_path):
    config = {**tiny.CONFIG, "encoder_no_repeat_ngram_size": 3, "typical_p": 1.0}
    pipeline = generation.load(tiny.write(tmp_path, "merged", config=config))
    with pytest.raises(eo.UnsupportedError, match="pass encoder_no_repeat_ngram_size=None"):
        pipeline.generate([PROMPT])
    assert_works(pipeline, encoder_no_repeat_ngram_size=None)


def test_older_models_keep_their_defaults_in_config_json(tmp_path):
    pipeline = generation.load(tiny.write(tmp_path, "merged", config=None))
    with pytest.raises(ValueError, match="no token to start from"):
        pipeline.generate([PROMPT])
    (tmp_path / "config.json").write_text(json.dumps({**tiny.CONFIG, "d_model": 16}))
    assert_works(generation.load(tmp_path))


@pytest.mark.parametrize("text", ["{", "[]"])
def test_a_damaged_config_is_named(tmp_path, text):
    (tiny.write(tmp_path, "llama") / "generation_config.json").write_text(text)
    with pytest.raises(eo.Error, match=r"generation_config\.json .* JSON"):
        generation.load(tmp_path)


@pytest.mark.parametrize(
    ("forced", "expected"),
    [(None, [[1, 9]]), ([[1, 9]], [[1, 9]]), ([[1, None], [2, 5]], [[1, None], [2, 5], [3, 9]])],
)
def test_whispers_prompt_ends_by_turning_timestamps_off(tmp_path, forced, expected):
    config = {"forced_decoder_ids": forced, "no_timestamps_token_id": 9}
    pipeline = generation.load(tiny.write(tmp_path, "llama", config=config))
    assert pipeline.defaults["forced_decoder_ids"] == expected
