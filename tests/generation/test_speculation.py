"""Guessing ahead changes how often the model runs, and nothing else."""

import itertools
from collections import Counter

import numpy as np
import onnx
import pytest
from scipy import special, stats

import eagerops as eo
from eagerops import generation
from eagerops.generation._wiring import Stage
from tests.generation import oracle, tiny, tiny_chat
from tests.generation.test_chat import HELLO, SCHEMA
from tests.pretrained import exported

PROMPT = [[3, 7, 4, 3, 7, 9, 5, 3]]
ENDLESS = {"max_new_tokens": 30, "eos_token_id": None}
FIT = ["llama", "llama, genai", "llama, no cache", "llama, embeddings", "encoder, no cache"]
OPTIONS = [
    {"max_new_tokens": 30},
    ENDLESS,
    {"max_new_tokens": 1},
    {"max_new_tokens": 2},
    {**ENDLESS, "repetition_penalty": 1.3, "no_repeat_ngram_size": 4, "forced_eos_token_id": 1},
    {**ENDLESS, "do_sample": True, "temperature": 0.5, "top_p": 0.9, "seed": 4},
]


@pytest.fixture(scope="module")
def worse(tmp_path_factory):
    """The tiny model with noise in its weights, so that only some of its guesses are right."""
    folder = tiny.write(tmp_path_factory.mktemp("worse"), "llama")
    model, random = onnx.load(folder / "model.onnx"), np.random.default_rng(0)
    for tensor in (x.t for node in model.graph.node for x in node.attribute if len(x.t.dims) == 2):
        weights = onnx.numpy_helper.to_array(tensor)
        noise = random.normal(0, 0.03, weights.shape).astype(weights.dtype)
        tensor.CopyFrom(onnx.numpy_helper.from_array(weights + noise))
    onnx.save(model, folder / "model.onnx")
    return generation.load(folder)


@pytest.fixture
def runs(monkeypatch):
    """How often each pipeline's decoder has run."""
    counts, run = Counter(), Stage.run

    def counted(stage, *arguments):
        counts[id(stage.findings)] += 1  # A copy that updates its cache in place has the same.
        return run(stage, *arguments)

    monkeypatch.setattr(Stage, "run", counted)
    return lambda pipeline: counts.pop(id(pipeline._wiring.later.findings), 0)


@pytest.mark.parametrize("layout", FIT)
def test_the_tokens_are_those_of_a_plain_call(pipeline_of, worse, layout):
    pipeline = pipeline_of(layout)
    assistant = pipeline_of("three files") if "encoder" in layout else worse
    ways = [
        {"prompt_lookup_num_tokens": 4},
        {"prompt_lookup_num_tokens": 10**9, "max_matching_ngram_size": 1},
        {"assistant_model": assistant},
        {"assistant_model": pipeline, "num_assistant_tokens": 7},
    ]
    for options in OPTIONS:
        expected = pipeline.generate(PROMPT, **options).tolist()
        for way in ways:
            assert pipeline.generate(PROMPT, **options, **way).tolist() == expected


def test_scores_streams_and_a_padded_prompt(llama):
    inputs = {"input_ids": [[0, 0, *PROMPT[0]]], "attention_mask": [[0, 0] + [1] * 8], **ENDLESS}
    details = {"return_dict_in_generate": True, "output_scores": True}
    plain = llama.generate(**inputs, **details)
    for way in {"prompt_lookup_num_tokens": 3}, {"assistant_model": llama}:
        scores = llama.generate(**inputs, **details, **way).scores
        np.testing.assert_allclose(
            eo.stack(scores).numpy(), eo.stack(plain.scores).numpy(), atol=1e-3
        )
        assert [x.item() for x in llama.stream(**inputs, **way)] == plain.sequences[0, 10:].tolist()


def test_a_prompt_of_embeddings(pipeline_of, llama):
    pipeline = pipeline_of("llama, embeddings")
    inputs = {"inputs_embeds": tiny.WEIGHTS["embedding"][PROMPT], **ENDLESS}
    expected = pipeline.generate(**inputs).tolist()
    assert pipeline.generate(**inputs, prompt_lookup_num_tokens=4).tolist() == expected
    with pytest.raises(eo.UnsupportedError, match="needs a prompt of tokens"):
        pipeline.generate(**inputs, assistant_model=llama)


def test_right_guesses_save_runs(llama, pipeline_of, worse, runs):
    padded = {"input_ids": [[0, 0, *PROMPT[0]]], "attention_mask": [[0, 0] + [1] * 8]}
    alike = {"assistant_model": pipeline_of("llama, two files"), "num_assistant_tokens": 9}
    for options in {}, {"do_sample": True, "seed": 0}:
        llama.generate(**padded, **ENDLESS, **alike, **options)
        assert runs(llama) == 1 + 3
    llama.generate(PROMPT, **ENDLESS, assistant_model=worse)
    assert 4 < runs(llama) < 25

    def copying(ids, logits):
        return generation.force_tokens(logits, ids[0, -10].item())

    llama.generate(
        [[*range(2, 12)]], **ENDLESS, logits_processor=copying, prompt_lookup_num_tokens=8
    )
    assert runs(llama) <= 1 + 5


@pytest.mark.parametrize("way", ["prompt_lookup_num_tokens", "assistant_model"])
def test_sampling_keeps_its_distribution(llama, worse, way):
    allowed, prompt, count = [3, 7], [3, 3, 4, 7, 3, 7, 4, 4, 7, 7], 300
    options = {
        way: worse if way == "assistant_model" else 3,
        "do_sample": True,
        "temperature": 3.0,
        "max_new_tokens": 3,
        "suppress_tokens": [x for x in range(tiny.VOCABULARY) if x not in allowed],
    }
    seen = Counter(
        tuple(llama.generate([prompt], seed=seed, **options).tolist()[0][-3:])
        for seed in range(count)
    )
    outcomes, expected = [*itertools.product(allowed, repeat=3)], []
    for outcome in outcomes:
        chances = special.softmax(oracle.logits([*prompt, *outcome])[-4:-1, allowed] / 3, axis=1)
        expected.append(count * np.prod(chances[range(3), [*map(allowed.index, outcome)]]))
    assert stats.chisquare([seen[x] for x in outcomes], expected).pvalue > 0.01


def test_text_options_and_an_assistant_with_a_narrower_vocabulary(tmp_path):
    llm = generation.load(tiny_chat.write(tmp_path / "model"))
    model = onnx.load(tiny_chat.write(tmp_path / "assistant") / "model.onnx")
    for tensor in model.graph.initializer:
        if tensor.name in ("embedding", "head"):
            weights = onnx.numpy_helper.to_array(tensor)
            cut = weights[:316] if tensor.name == "embedding" else weights[:, :316]
            tensor.CopyFrom(onnx.numpy_helper.from_array(cut, tensor.name))
    model.graph.output[0].type.tensor_type.shape.dim[2].dim_value = 316
    onnx.save(model, tmp_path / "assistant" / "model.onnx")
    ways = (
        {"assistant_model": generation.load(tmp_path / "assistant")},
        {"prompt_lookup_num_tokens": 5},
    )
    calls = [
        {"json_schema": SCHEMA, "do_sample": True, "seed": 1},
        {"stop_strings": ["a", "b"], "max_new_tokens": 300},
        {"max_new_tokens": 200, "suppress_tokens": [tiny_chat.END]},
    ]
    for options, way in itertools.product(calls, ways):
        assert llm.chat(HELLO, **options, **way) == llm.chat(HELLO, **options)


def test_guesses_stay_inside_each_models_context(tmp_path):
    def limited(context):
        folder = tiny.write(tmp_path / str(context), "llama")
        (folder / "config.json").write_text(f'{{"model_type": "gpt2", "n_positions": {context}}}')
        return generation.load(folder)

    model, assistant, options = limited(20), limited(12), {"max_length": 20, "eos_token_id": None}
    expected = model.generate(PROMPT, **options).tolist()
    assert model.generate(PROMPT, assistant_model=assistant, **options).tolist() == expected


def test_through_a_batcher(llama, runs):
    expected = llama.generate(PROMPT, **ENDLESS).tolist()
    with generation.Batcher(llama) as shared:
        assert runs(llama) == 30
        found = shared.generate(PROMPT, **ENDLESS, prompt_lookup_num_tokens=4)
    assert found.tolist() == expected
    assert runs(llama) < 30


@pytest.mark.parametrize(
    ("layout", "cause"),
    [("merged", "one new token at a time"), ("llama, states", "cannot be rewound")],
)
def test_a_model_that_cannot_gain_says_so(pipeline_of, layout, cause):
    pipeline = pipeline_of(layout)
    with pytest.warns(
        UserWarning, match=f"prompt_lookup_num_tokens has no effect, since .*{cause}"
    ):
        found = pipeline.generate(PROMPT, prompt_lookup_num_tokens=4)
    assert found.tolist() == pipeline.generate(PROMPT).tolist()


def test_a_config_does_not_turn_it_on(tmp_path):
    config = {**tiny.CONFIG, "prompt_lookup_num_tokens": 3, "num_assistant_tokens": 5}
    assert generation.load(tiny.write(tmp_path, "llama", config=config)).defaults == tiny.CONFIG


def test_bad_calls(llama, translator, tmp_path):
    lookup, other = {"prompt_lookup_num_tokens": 2}, generation.load(tiny_chat.write(tmp_path))
    for prompt, options, message in [
        (PROMPT * 2, lookup, "works on one row"),
        (PROMPT, {**lookup, "num_beams": 2}, "works on one row"),
        (PROMPT, {**lookup, "assistant_model": llama}, "not both"),
        (PROMPT, {"prompt_lookup_num_tokens": -1}, "at least 0"),
        (PROMPT, {"assistant_model": "smaller"}, "must be a Pipeline"),
        (PROMPT, {"assistant_model": other}, "need one tokenizer"),
        (PROMPT, {"assistant_model": translator}, "both have an encoder"),
        (PROMPT, {"num_assistant_tokens": 3}, "no effect without assistant_model"),
    ]:
        with pytest.raises(eo.Error, match=message):
            llama.generate(prompt, **options)
    for options in lookup, {"assistant_model": llama}:
        with pytest.raises(eo.UnsupportedError, match=f"{next(iter(options))} cannot be exported"):
            llama.export(**options)


@pytest.mark.models
def test_smollm2_with_its_int4_copy_as_the_assistant(runs):
    llm, assistant = (generation.load(exported(f"smollm2-genai-{x}")) for x in ("fp32", "int4"))
    text = "Repeat this sentence twice: The ferry leaves the harbour at a quarter past six."
    options = {"max_new_tokens": 32, "min_new_tokens": 32, "cache_prompt": False}
    expected = llm.chat([{"role": "user", "content": text}], **options)
    assert runs(llm) == 32
    for way in {"assistant_model": assistant}, {"prompt_lookup_num_tokens": 8}:
        assert llm.chat([{"role": "user", "content": text}], **options, **way) == expected
        assert runs(llm) < 26
