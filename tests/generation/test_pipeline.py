import gc
import json
import tracemalloc
import warnings
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import eagerops as eo
from eagerops import generation
from tests.generation import oracle, tiny

PROMPTS = [[3, 4, 5, 6, 7], [8], [9, 10, 3]]
KINDS = [{}, {"num_beams": 3}, {"do_sample": True, "top_p": 0.9, "seed": 0}]

tokens = st.integers(2, tiny.VOCABULARY - 1)
rules = st.fixed_dictionaries(
    {"max_new_tokens": st.integers(1, 9)},
    optional={
        "repetition_penalty": st.sampled_from([0.8, 1.5]),
        "no_repeat_ngram_size": st.integers(2, 3),
        "min_new_tokens": st.integers(0, 6),
        "eos_token_id": st.lists(tokens, min_size=1, max_size=3),
        "suppress_tokens": st.lists(tokens, max_size=2),
        "begin_suppress_tokens": st.lists(tokens, max_size=3),
        "bad_words_ids": st.lists(st.lists(tokens, min_size=2, max_size=2), max_size=6),
        "forced_bos_token_id": tokens,
        "forced_eos_token_id": tokens,
        "renormalize_logits": st.booleans(),
    },
)
beam_settings = st.fixed_dictionaries(
    {
        "num_beams": st.integers(2, 4),
        "length_penalty": st.sampled_from([-0.5, 0.0, 1.0, 2.0]),
        "early_stopping": st.sampled_from([False, True, "never"]),
    }
)


def padded(rows, left=False, length=0):
    length = length or max(map(len, rows))
    gaps = [[tiny.PAD] * (length - len(row)) for row in rows]
    return [gap + row if left else row + gap for gap, row in zip(gaps, rows, strict=True)]


def batch_for(layout):
    """The padded prompts, and what stands before each row of the oracle's."""
    crossed = not layout.startswith("llama")
    ids = np.array(padded(PROMPTS, left=not crossed))
    gaps = [[] if crossed else [tiny.PAD] * (len(ids[0]) - len(row)) for row in PROMPTS]
    return {"input_ids": ids, "attention_mask": ids != tiny.PAD}, gaps, crossed


@pytest.mark.parametrize("layout", tiny.layouts())
def test_greedy_on_a_padded_batch(pipeline_of, layout, device):
    inputs, gaps, crossed = batch_for(layout)
    options = {"max_new_tokens": 12, "eos_token_id": [1, 6]}
    rows = [oracle.greedy(prompt, crossed, **options) for prompt in PROMPTS]
    expected = [gap + row for gap, row in zip(gaps, rows, strict=True)]
    assert len(set(map(len, expected))) > 1
    ids = pipeline_of(layout).generate(**inputs, **options)
    assert (ids.tolist(), ids.dtype, ids.device) == (padded(expected), eo.int64, device)
    assert pipeline_of(layout).generate(inputs["input_ids"], **options).tolist() == ids.tolist()


@pytest.mark.parametrize("layout", tiny.layouts())
def test_beams_on_a_padded_batch(pipeline_of, layout):
    inputs, gaps, crossed = batch_for(layout)
    options = {"max_new_tokens": 8, "num_beams": 3, "num_return_sequences": 2}
    best = [
        (score, gap + ids)
        for gap, prompt in zip(gaps, PROMPTS, strict=True)
        for score, ids in oracle.beams(prompt, crossed, **options)
    ]
    found = pipeline_of(layout).generate(**inputs, **options, return_dict_in_generate=True)
    assert found.sequences.tolist() == padded([ids for _, ids in best])
    np.testing.assert_allclose(found.sequences_scores.numpy(), [x for x, _ in best], atol=1e-4)


@given(options=rules, prompt=st.lists(tokens, min_size=1, max_size=4), crossed=st.booleans())
def test_greedy_with_rules(pipeline_of, options, prompt, crossed):
    ids = pipeline_of("merged" if crossed else "llama").generate([prompt], **options)
    assert ids.tolist() == [oracle.greedy(prompt, crossed, **options)]


@given(options=rules, settings=beam_settings)
def test_beams_with_rules(pipeline_of, options, settings):
    options = {**options, **settings, "num_return_sequences": settings["num_beams"]}
    found = pipeline_of("three files").generate(
        padded(PROMPTS), **options, return_dict_in_generate=True
    )
    best = [each for prompt in PROMPTS for each in oracle.beams(prompt, True, **options)]
    # Forced tokens may leave fewer hypotheses than beams, and the others then score -inf.
    real = found.sequences_scores.numpy() > -np.inf
    assert found.sequences.numpy()[real].tolist() == padded([ids for _, ids in best])
    scores = found.sequences_scores.numpy()[real]
    np.testing.assert_allclose(scores, [x for x, _ in best], rtol=1e-4, atol=1e-4)


def test_more_beams_than_tokens_search_everything(llama):
    options = {"max_new_tokens": 2, "eos_token_id": None, "num_beams": tiny.VOCABULARY + 3}
    first = oracle.log_softmax(oracle.logits([3])[-1])
    totals = [x + oracle.log_softmax(oracle.logits([3, at])[-1]) for at, x in enumerate(first)]
    best = np.unravel_index(np.argmax(totals), np.shape(totals))
    assert llama.generate([[3]], **options).tolist() == [[3, *best]]


@pytest.mark.parametrize(
    ("options", "length"),
    [
        ({}, 23),
        ({"max_length": 7}, 7),
        ({"max_new_tokens": 2}, 5),
        ({"eos_token_id": range(1, 12), "suppress_tokens": [0]}, 4),
        ({"eos_token_id": range(1, 11), "suppress_tokens": [0], "min_length": 6}, 7),
    ],
)
def test_lengths(llama, options, length):
    def prefer_five(ids, logits):
        return logits + 100 * eo.one_hot(eo.asarray([5]), tiny.VOCABULARY)

    assert llama.generate([[3, 4, 5]], logits_processor=prefer_five, **options).shape == (1, length)


def test_the_decoders_own_prompt(translator):
    source = [3, 4, 5]
    expected = [tiny.START, 7, 8]
    expected.append(oracle.logits(expected, source)[-1].argmax())
    for options in (
        {"decoder_input_ids": [[tiny.START, 7, 8]]},
        {"decoder_input_ids": [[7, 8]]},
        {"forced_decoder_ids": [[1, 7], [2, 8]]},
    ):
        assert translator.generate([source], max_new_tokens=1, **options).tolist() == [expected]


@pytest.mark.parametrize(
    ("given", "prompts"),
    [
        ([[0, 7, tiny.START]], [[tiny.START, 0, 7, tiny.START]] * 2),  # As BART's tokenizer gives.
        ([[5, 7], [6, 8]], [[tiny.START, 5, 7], [tiny.START, 6, 8]]),
        ([[tiny.START, 7], [6, 8]], [[tiny.START, 7], [6, 8]]),
    ],
)
def test_the_first_column_decides_on_the_start_token(translator, given, prompts):
    sources = [[3, 4, 5], [6, 7, 8]]
    ids = translator.generate(sources, decoder_input_ids=given, max_new_tokens=1)
    rows = zip(prompts, sources, strict=True)
    assert ids.tolist() == [[*x, oracle.logits(x, source)[-1].argmax()] for x, source in rows]


def test_donuts_task_prompt_gets_no_start_token(tmp_path):
    config = {"model_type": "vision-encoder-decoder", "encoder": {"model_type": "donut-swin"}}
    (tiny.write(tmp_path, "merged") / "config.json").write_text(json.dumps(config))
    ids = generation.load(tmp_path).generate([[3, 4]], decoder_input_ids=[[7]], max_new_tokens=1)
    assert ids.tolist() == [[7, oracle.logits([7], [3, 4])[-1].argmax()]]


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("value", [np.nan, -np.inf])
def test_a_row_with_no_token_to_choose_is_an_error(llama, kind, value):
    def spoil_the_last_prompt(ids, logits):
        logits[len(ids) // 2 :] = value if ids.shape[1] == 2 else logits[len(ids) // 2 :]
        return logits

    with pytest.raises(eo.Error, match="no token to choose"):
        llama.generate([[3], [4]], logits_processor=spoil_the_last_prompt, min_new_tokens=3, **kind)


def test_a_row_that_has_ended_needs_no_token(llama):
    def ended_rows_get_nothing(ids, logits):
        first = eo.where(eo.arange(tiny.VOCABULARY) == ids[:, :1] - 2, 0.0, -eo.inf)
        return eo.where(ids[:, -1:] <= tiny.END, -eo.inf, first)

    ids = llama.generate([[3], [9]], logits_processor=ended_rows_get_nothing, max_new_tokens=3)
    assert ids.tolist() == [[3, 1, 0, 0], [9, 7, 7, 7]]


@pytest.mark.parametrize("padding", [tiny.END, None])
def test_padding_that_cannot_be_told_from_text_is_a_warning(llama, padding):
    options = {"pad_token_id": padding, "max_new_tokens": 1}
    for ids in [[1, 3], [4, 5]], [[1, 1, 3]], [[1, 1, 3], [1, 4, 5]], [[3, 1], [4, 5]]:
        with pytest.warns(UserWarning, match="pass attention_mask"):
            llama.generate(ids, **options)
    with warnings.catch_warnings(action="error", category=UserWarning):
        llama.generate([[1, 3, 1, 4], [1, 4, 1, 5]], **options)
        llama.generate([[1, 3], [4, 5]], attention_mask=[[0, 1], [1, 1]], **options)


@pytest.mark.parametrize("kind", [{}, {"num_beams": 2}])
@pytest.mark.parametrize("layout", ["merged", "llama"])
def test_rows_that_have_ended_leave_the_batch(pipeline_of, layout, kind, monkeypatch):
    def end_at_the_rows_own_time(ids, logits):
        rows = eo.arange(len(ids))[:, None] // kind.get("num_beams", 1)
        is_time = ids.shape[1] >= eo.take(eo.asarray([3, 6, 2]), rows)
        return eo.where((eo.arange(tiny.VOCABULARY) == tiny.END) == is_time, logits, -eo.inf)

    pipeline, fed, run = pipeline_of(layout), [], eo.Model.run
    options = {"logits_processor": end_at_the_rows_own_time, **kind}
    # For scores, every row stays to the end.
    whole = pipeline.generate(
        [[3], [4], [5]], **options, return_dict_in_generate=True, output_scores=True
    )

    def counted(model, inputs, outputs):
        fed.append(len(inputs["input_ids"]) // kind.get("num_beams", 1))
        return run(model, inputs, outputs)

    monkeypatch.setattr(eo.Model, "run", counted)
    assert pipeline.generate([[3], [4], [5]], **options).tolist() == whole.sequences.tolist()
    assert fed[-5:] == [3, 2, 1, 1, 1]


def test_forced_tokens_after_a_free_one(translator):
    source, options = [3, 4, 5], {"max_new_tokens": 3, "eos_token_id": None}
    expected = [tiny.START, oracle.logits([tiny.START], source)[-1].argmax(), 9]
    best, second = np.argsort(-oracle.logits(expected, source)[-1])[:2]
    forced = {"forced_decoder_ids": [[1, None], [2, 9]], "begin_suppress_tokens": [best]}
    assert translator.generate([source], **options, **forced).tolist() == [[*expected, second]]


def test_no_prompt_starts_from_the_first_token(llama):
    assert llama.generate(max_new_tokens=4).tolist() == [
        oracle.greedy([tiny.START], False, max_new_tokens=4)
    ]


@pytest.mark.parametrize("kind", KINDS)
def test_the_users_functions_run_in_order_and_may_assign(llama, kind, device):
    def count_up(ids, logits):
        assert ids.device is logits.device is device
        return eo.one_hot(ids[:, -1] + 1, tiny.VOCABULARY) * 100 - 100

    def skip_six(ids, logits):
        logits[:, 7] = eo.maximum(logits[:, 6], logits[:, 7])
        logits[:, 6] = -eo.inf
        ids[:] = 0
        return logits

    ids = llama.generate([[3]], max_new_tokens=4, logits_processor=[count_up, skip_six], **kind)
    assert ids.tolist() == [[3, 4, 5, 7, 8]]


def test_scores_on_request(llama):
    options = {"max_new_tokens": 3, "suppress_tokens": [1], "return_dict_in_generate": True}
    assert llama.generate([[3]], **options).scores is None
    found = llama.generate([[3]], **options, output_scores=True)
    expected = [oracle.without(x, [1]) for x in oracle.logits(found.sequences.tolist()[0][:-1])]
    np.testing.assert_allclose(eo.concat(found.scores).numpy(), expected, atol=1e-4)
    beams = llama.generate([[3]], **options, output_scores=True, num_beams=2)
    assert [x.shape for x in beams.scores] == [(2, tiny.VOCABULARY)] * 3
    first = oracle.without(oracle.log_softmax(oracle.logits([3])[-1]), [1])
    np.testing.assert_allclose(beams.scores[0].numpy(), [first] * 2, atol=1e-4)


def test_streams_are_lazy_independent_and_can_be_abandoned(translator):
    steps = []

    def counted(ids, logits):
        steps.append(ids.shape[1])
        return logits

    options = {"max_new_tokens": 9, "eos_token_id": [1, 6]}
    abandoned = translator.stream([[4, 4]], logits_processor=[counted], min_new_tokens=9)
    stream = translator.stream(padded(PROMPTS), **options)
    columns = [next(stream)]
    assert next(abandoned).shape == next(abandoned).shape == (1,)
    del abandoned
    columns += stream
    assert steps == [1, 2]
    whole = translator.generate(padded(PROMPTS), **options)
    assert eo.stack(columns, axis=1).tolist() == whole[:, 1:].tolist()


def test_threads_share_a_pipeline(translator):
    def generated(kind):
        return translator.generate(padded(PROMPTS), max_new_tokens=8, **kind).tolist()

    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(generated, KINDS * 3)) == list(map(generated, KINDS)) * 3


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("layout", ["merged", "llama"])
def test_longer_and_larger_generations_compile_nothing(pipeline_of, layout, kind, device):
    def compiled_after(prompts, length):
        rules = {"repetition_penalty": 1.2, "no_repeat_ngram_size": 4, "bad_words_ids": [[3, 4]]}
        lengths = {"min_new_tokens": length, "max_new_tokens": length}
        pipeline_of(layout).generate(prompts, **lengths, **rules, **kind)
        return eo.cache_info("cpu").misses, eo.cache_info(device).misses

    compiled_after([[3, 4], [5, 6]], 5)  # A fused function is compiled on its second call.
    assert compiled_after([[3, 4], [5, 6]], 5) == compiled_after([[5, 6, 7]] * 3, 40)


def test_other_settings_need_no_other_trace(llama):
    def compiled_after(count):
        common = {"repetition_penalty": 1 + count / 10, "pad_token_id": count, "max_new_tokens": 3}
        llama.generate([[1]], num_beams=count, length_penalty=count, **common)
        llama.generate([[1]], do_sample=True, top_k=count, top_p=1 / count, **common)
        return eo.cache_info("cpu").misses

    compiled_after(2)
    assert len({compiled_after(count) for count in range(2, 12)}) == 1


@pytest.mark.cpu_only
def test_nothing_is_kept_from_one_generation_to_the_next(translator):
    def held_after(count):
        for at in range(count):
            translator.generate([[3] * (1 + at % 9)], max_new_tokens=2, **KINDS[at % 3])
        gc.collect()
        return tracemalloc.get_traced_memory()[0]

    held_after(9)
    tracemalloc.start()
    try:
        before = held_after(200)  # By now, NumPy's own cache of small blocks is full.
        assert held_after(200) - before < 10_000
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(
    ("options", "kind", "message"),
    [
        (
            {"num_beam": 2},
            TypeError,
            "no option or model input 'num_beam'; did you mean 'num_beams",
        ),
        ({"atention_mask": None}, TypeError, "did you mean 'attention_mask'"),
        ({"typical_p": 0.5}, eo.UnsupportedError, "typical_p=0.5 is not supported"),
        ({"use_cache": False}, eo.UnsupportedError, "use_cache=False"),
        ({"do_sample": True, "num_beams": 2}, eo.UnsupportedError, "beams cannot be sampled"),
        ({"temperature": 0.7}, ValueError, "no effect without do_sample=True"),
        ({"length_penalty": 2}, ValueError, "no effect without num_beams"),
        ({"output_scores": True}, ValueError, "without return_dict_in_generate"),
        ({"do_sample": True, "temperature": 0}, ValueError, "for greedy, pass do_sample=False"),
        ({"num_return_sequences": 2}, ValueError, "needs as many beams"),
        ({"max_length": 9, "max_new_tokens": 3}, ValueError, "not both"),
        ({"max_length": 2}, ValueError, "the prompt has 2 tokens"),
        ({"num_beams": 10**6}, ValueError, "num_beams must be at most 4096"),
        ({"do_sample": True, "num_return_sequences": 10**6}, ValueError, "at most 100000"),
        ({"max_new_tokens": 0}, ValueError, "at least 1"),
        ({"max_new_tokens": 2.5}, TypeError, "must be an integer"),
        ({"do_sample": "no"}, TypeError, "True or False"),
        ({"do_sample": True, "top_p": float("nan")}, ValueError, "finite"),
        ({"num_beams": 2, "early_stopping": "always"}, ValueError, "'never'"),
        ({"logits_processor": [3]}, TypeError, "must be functions"),
        ({"logits_processor": [lambda ids, logits: None]}, ValueError, "gave NoneType"),
        ({"attention_mask": [[1, 0]]}, ValueError, "pad the prompts on the left"),
        ({"attention_mask": [[2, 1]]}, ValueError, "1 for a token and 0 for padding"),
        ({"input_ids": [[3]]}, TypeError, "both by position and by name"),
    ],
)
def test_mistakes_are_named(llama, options, kind, message):
    with pytest.raises(kind, match=message) as raised:
        llama.generate([[3, 4]], **options)
    assert isinstance(raised.value, eo.Error)


def test_a_stream_refuses_before_it_is_read(llama):
    for options in ({"num_beams": 2}, {"return_dict_in_generate": True}, {"top_a": 1}):
        with pytest.raises(eo.Error):
            llama.stream([[3]], **options)


def test_unequal_prompts_and_missing_ones_are_named(translator):
    with pytest.raises(eo.Error, match="input_ids"):
        translator.generate(PROMPTS)
    with pytest.raises(eo.Error, match="missing input_ids"):
        translator.generate()
