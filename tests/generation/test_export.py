"""An exported pipeline in a stock session, against `generate`."""

import importlib
import json

import numpy as np
import onnx
import onnxruntime
import pytest

import eagerops as eo
from eagerops import generation
from tests.generation import speech, tiny
from tests.helpers import DATA, ROOT
from tests.pretrained import exported

SEARCHES = {
    "greedy": {},
    "sampling": {"do_sample": True, "temperature": 1.5, "top_p": 0.9, "num_return_sequences": 2},
    "beams": {"num_beams": 3, "num_return_sequences": 2},
}
RULES = {
    "repetition_penalty": 1.3,
    "no_repeat_ngram_size": 3,
    "bad_words_ids": [[9], [3, 4], [5, 5, 7, 8]],
    "suppress_tokens": [10],
    "begin_suppress_tokens": [4, 8],
    "min_new_tokens": 3,
    "forced_bos_token_id": 7,
    "forced_eos_token_id": 1,
    "renormalize_logits": True,
}
BATCHES = [[[3, 4, 5, 6, 7], [8], [9, 10, 3]], [[5]], [[4, 4, 9, 2, 11, 3, 7, 7]] * 2]


def session_of(model):
    options = onnxruntime.SessionOptions()
    options.log_severity_level, options.intra_op_num_threads = 4, 1
    source = model.SerializeToString() if isinstance(model, onnx.ModelProto) else model
    return onnxruntime.InferenceSession(source, options, providers=["CPUExecutionProvider"])


def run(session, **inputs):
    return session.run(["sequences"], {name: np.asarray(x) for name, x in inputs.items()})[
        0
    ].tolist()


def prompt_of(rows, left):
    gaps = [[tiny.PAD] * (max(map(len, rows)) - len(row)) for row in rows]
    ids = np.array([gap + row if left else row + gap for gap, row in zip(gaps, rows, strict=True)])
    return {"input_ids": ids, "attention_mask": (ids != tiny.PAD).astype(np.int64)}


def assert_agrees(pipeline, options):
    session = session_of(pipeline.export(**options))
    for seed, (rows, most) in enumerate(zip(BATCHES, (9, 1, 14), strict=True)):
        inputs = {**prompt_of(rows, left=not pipeline._encoder), "max_new_tokens": most}
        inputs |= {"seed": seed} if options.get("do_sample") else {}
        assert [x.name for x in session.get_inputs()] == [*inputs]
        assert run(session, **inputs) == pipeline.generate(**inputs, **options).tolist()


@pytest.mark.parametrize("search", SEARCHES)
@pytest.mark.parametrize("layout", tiny.layouts())
def test_each_search_on_each_layout(pipeline_of, layout, search):
    assert_agrees(pipeline_of(layout), {**SEARCHES[search], "eos_token_id": [1, 6]})


@pytest.mark.parametrize(
    ("layout", "options"),
    [
        ("llama", RULES),
        ("merged", {**RULES, "num_beams": 2, "length_penalty": 2.0, "early_stopping": "never"}),
        ("llama", {"num_beams": 4, "early_stopping": True, "min_length": 7}),
        ("llama", {"do_sample": True, "top_k": 0, "no_repeat_ngram_size": 10**5}),
        ("merged", {"do_sample": True, "top_k": 4, "min_p": 0.1, "decoder_input_ids": [[7, 8]]}),
        ("merged", {"forced_decoder_ids": [[1, 7], [2, None], [3, 9]], "eos_token_id": None}),
    ],
)
def test_options(pipeline_of, layout, options):
    assert_agrees(pipeline_of(layout), options)


def test_a_processor_is_traced(llama):
    def count_up(ids, logits):
        logits[:, 6] = -eo.inf
        return logits + 3 * eo.one_hot((ids[:, -1] + 1) % tiny.VOCABULARY, tiny.VOCABULARY)

    assert_agrees(llama, {"logits_processor": [count_up]})


def test_a_length_and_a_seed_become_defaults(llama, tmp_path):
    options = {"do_sample": True, "temperature": 3.0, "eos_token_id": None}
    llama.export(tmp_path / "a model.onnx", max_new_tokens=6, seed=5, **options)
    session, prompt = session_of(tmp_path / "a model.onnx"), prompt_of([[3, 4]], left=True)
    for numbers in {}, {"max_new_tokens": 9}, {"seed": 2**62}:
        expected = llama.generate(
            **prompt, **options, **{"max_new_tokens": 6, "seed": 5, **numbers}
        )
        assert run(session, **prompt, **numbers) == expected.tolist()


def test_the_file_refuses_what_generate_refuses(llama):
    session = session_of(llama.export(no_repeat_ngram_size=1, eos_token_id=None))
    good = {"input_ids": [[3, 4]], "attention_mask": [[1, 1]], "max_new_tokens": 2}
    for change, message in [
        ({"attention_mask": [[1, 0]]}, "pad the prompts on the left"),
        ({"attention_mask": [[2, 1]]}, "must be 0 or 1"),
        ({"input_ids": [[-1, 4]]}, "negative token"),
        ({"max_new_tokens": 0}, "at least 1"),
        ({"max_new_tokens": tiny.VOCABULARY}, "no token to choose"),
    ]:
        with pytest.raises(Exception, match=message):
            run(session, **{**good, **change})


@pytest.mark.parametrize(
    "options",
    [
        {"max_length": 9},
        {"return_dict_in_generate": True},
        {"output_scores": True},
        {"typical_p": 0.5},
        {"logits_processor": [lambda ids, logits: logits.numpy()]},
        {"logits_processor": [lambda ids, logits: logits if ids.shape[1] > 4 else -logits]},
        {"decoder_input_ids": [[3], [4]]},
        {"seed": 2**64, "do_sample": True},
    ],
    ids=lambda options: next(iter(options)),
)
def test_what_cannot_be_exported_is_named(translator, options, tmp_path):
    with pytest.raises(eo.Error, match=next(iter(options))):
        translator.export(tmp_path / "model.onnx", **options)
    assert not [*tmp_path.iterdir()]


@pytest.mark.models
@pytest.mark.parametrize(
    ("name", "config", "merged", "files"),
    [
        ("t5-small", "greedy", True, ["encoder_model", "decoder_model_merged"]),
        ("t5-small", "beam4", False, ["encoder_model", "decoder_model"]),
        ("distilgpt2", "greedy_rep", None, ["model"]),
    ],
)
def test_pretrained_models_give_transformers_tokens(name, config, merged, files, tmp_path):
    recorded, folder = json.loads((DATA / f"{name}.json").read_bytes()), exported(name)
    options, path = recorded["configs"][config], tmp_path / "model.onnx"
    generation.load(folder, merged=merged).export(path, **options)
    assert path.stat().st_size < 1.1 * sum((folder / f"{x}.onnx").stat().st_size for x in files)
    session = session_of(path)
    for case in recorded["cases"]:
        rows = run(session, input_ids=case["input_ids"], attention_mask=case["attention_mask"])
        for row, expected in zip(rows, case[config]["ids"], strict=True):
            # After a beam's end, transformers pads with the end token where the pad token is 0.
            end = expected.index(1) + 1 if config == "beam4" else None
            assert row[:end] == expected[:end]


@pytest.mark.models
@pytest.mark.parametrize("search", ["sampling", "beams"])
def test_a_pretrained_int4_model_on_a_padded_batch(search, tmp_path):
    folder, path = exported("smollm2-genai-int4"), tmp_path / "model.onnx"
    llm = generation.load(folder)
    llm.export(path, **SEARCHES[search])
    assert path.stat().st_size < 1.1 * sum(x.stat().st_size for x in folder.glob("model.onnx*"))
    rows = [llm.tokenizer.encode(text) for text in ("The capital of France is", "Dear")]
    inputs = {**prompt_of(rows, left=True), "max_new_tokens": 12}
    inputs |= {"seed": 3} if search == "sampling" else {}
    assert run(session_of(path), **inputs) == llm.generate(**inputs, **SEARCHES[search]).tolist()


@pytest.mark.models
def test_pretrained_whisper_detects_each_rows_language(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "examples")
    clips = [speech.samples(f"{language} 30")[: 30 * speech.RATE] for language in ("de", "en")]
    features = importlib.import_module("log_mel").log_mel(eo.asarray(np.stack(clips))).numpy()
    folder, path = exported("whisper-tiny"), tmp_path / "model.onnx"
    whisper = generation.load(folder)
    whisper.export(path, num_beams=2)
    files = (folder / f"{stem}.onnx" for stem in ("encoder_model", "decoder_model_merged"))
    assert path.stat().st_size < 1.1 * sum(x.stat().st_size for x in files)
    session, inputs = session_of(path), {"input_features": features, "max_new_tokens": 12}
    german, english = run(session, **inputs)
    assert [german, english] == whisper.generate(**inputs, num_beams=2).tolist()
    assert german[1] != english[1]
    with pytest.raises(Exception, match="at most 3000 frames"):
        run(session, input_features=np.tile(features, 2), max_new_tokens=12)
