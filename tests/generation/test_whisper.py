"""Whisper against what tools/record_whisper.py recorded from transformers."""

import json
import subprocess
import sys
import zlib

import numpy as np
import onnxruntime
import pytest
import soundfile

import eagerops as eo
from eagerops import generation
from tests.generation import speech, tiny_whisper
from tests.generation.tiny_whisper import END, FRAMES, NO_TIMESTAMPS, START, audio
from tests.helpers import DATA, ROOT
from tests.pretrained import exported

MINIATURE, REAL = (
    json.loads((DATA / f"whisper-{name}.json").read_bytes())["cases"]
    for name in ("miniature", "tiny")
)
SHORT, (LONG, MASK) = audio([FRAMES] * 6)[0], audio(MINIATURE["long"]["frames"])


@pytest.fixture(scope="module")
def whisper(tmp_path_factory, request):
    folder = tiny_whisper.write(tmp_path_factory.mktemp("whisper"))
    return generation.load(folder, request.config.option.device)


def padded(rows, padding=END):
    return [row + [padding] * (max(map(len, rows)) - len(row)) for row in rows]


def recorded(name):
    return padded([row["ids"] for row in MINIATURE[name]["rows"]])


def assert_as_recorded(pipeline, case, features, mask):
    options = {**case["options"], "return_dict_in_generate": True}
    if "decoder_input_ids" in options:
        options["decoder_input_ids"] = [options["decoder_input_ids"]] * len(features)
    found = pipeline.generate(features, attention_mask=mask, **options)
    expected = padded([row["ids"] for row in case["rows"]], pipeline.defaults["pad_token_id"])
    assert found.sequences.tolist() == expected
    for row, segments in zip(case["rows"], found["segments"] or (), strict=False):
        assert [[x["start"], x["end"], len(x["tokens"])] for x in segments] == row["segments"]
    assert (found.segments is not None) == ("segments" in case["rows"][0])
    return found


@pytest.mark.parametrize("name", MINIATURE)
def test_each_row_gets_what_transformers_gives_it_alone(name, whisper, tmp_path):
    case = MINIATURE[name]
    if case["config"]:
        whisper = generation.load(tiny_whisper.write(tmp_path, case["config"]))
    assert_as_recorded(whisper, case, *audio(case["frames"]))


def test_the_recordings_tell_the_options_apart():
    assert len({row[1] for row in recorded("detected")}) > 1
    long = [str(recorded(name)) for name in MINIATURE if name.startswith("long")]
    assert len(set(long)) == len(long)


def test_a_sampled_call_detects_its_language(whisper):
    ids = whisper.generate(SHORT, do_sample=True, temperature=5.0, num_return_sequences=8, seed=1)
    assert ids[:, :4].tolist() == [row[:4] for row in recorded("detected") for _ in range(8)]
    assert len({tuple(row) for row in ids[:8].tolist()}) > 4


def test_some_languages_given_and_others_detected(whisper):
    ids = whisper.generate(SHORT[:2], language=[None, "de"])
    assert ids[:, 1].tolist() == [recorded("detected")[0][1], 19]


@pytest.mark.parametrize("hint", [[24, 5, 9, 2], [5, 9, 2], np.int32([5, 9, 2])])
def test_a_plain_result_leaves_prompt_ids_out(whisper, hint):
    expected = [row[4:] for row in recorded("prompt_ids")]
    assert whisper.generate(SHORT, prompt_ids=hint).tolist() == expected
    assert whisper.generate(SHORT, prompt_ids=hint, monitor_progress=id).tolist() == expected


def test_a_prompt_that_ends_before_its_task_is_completed(whisper):
    assert whisper.generate(SHORT, decoder_input_ids=[[START]]).tolist() == recorded("detected")
    german = whisper.generate(SHORT, decoder_input_ids=[[START, 19]] * 6)
    assert german.tolist() == recorded("a language's code")


def test_forced_tokens_in_a_call(whisper, tmp_path):
    french = generation.load(tiny_whisper.write(tmp_path, {"language": "fr"}))
    forced = [[1, 19], [2, 22], [3, NO_TIMESTAMPS]]
    assert french.generate(SHORT, forced_decoder_ids=forced).tolist() == recorded(
        "a language's code"
    )
    assert set(whisper.generate(SHORT, forced_decoder_ids=[*forced, [5, 7]])[:, 5].tolist()) == {7}


def test_long_audio_turns_timestamps_on(whisper):
    strided = np.asfortranarray(LONG).astype(">f4")
    assert whisper.generate(strided, attention_mask=MASK).tolist() == recorded("long")
    assert whisper.generate(LONG[:1]).tolist() == [MINIATURE["long"]["rows"][0]["ids"]]


def test_a_row_without_audio(whisper):
    mask = MASK & (np.arange(len(MASK)) != 1)[:, None]
    found = whisper.generate(LONG, attention_mask=mask, return_segments=True)
    assert found.segments[1] == []
    assert found.sequences[1].tolist() == [END] * found.sequences.shape[1]


def test_progress_runs_from_nothing_to_all(whisper):
    seen = []
    whisper.generate(LONG, attention_mask=MASK, monitor_progress=lambda x: seen.append(x.numpy()))
    done, total = np.moveaxis(seen, 2, 0)
    assert (total == MASK.sum(axis=1)).all()
    assert (done[0] == 0).all() and (done[-1] == total[0]).all()
    assert (np.diff(done.sum(axis=1)) > 0).all()


def test_streaming_gives_the_settled_tokens_as_they_come(whisper):
    seen = []
    steps = whisper.stream(LONG[:1], monitor_progress=seen.append)
    first = next(steps)
    assert len(seen) == 1
    assert [x.item() for x in (first, *steps)] == MINIATURE["long"]["rows"][0]["ids"]
    assert eo.stack([*whisper.stream(LONG, attention_mask=MASK)], axis=1).tolist() == recorded(
        "long"
    )
    for options in {}, {"monitor_progress": id}:
        columns = eo.stack([*whisper.stream(SHORT, **options)], axis=1)
        assert columns.tolist() == [row[4:] for row in recorded("detected")]


def test_an_unlikely_window_is_tried_again_at_the_next_temperature(whisper):
    greedy = whisper.generate(SHORT, return_dict_in_generate=True, output_scores=True)
    logprobs = eo.log_softmax(eo.stack(greedy.scores, axis=1)).numpy()
    means = [
        np.mean([logprobs[row, at, x] for at, x in enumerate(ids[4 : ids.index(END) + 1])])
        for row, ids in enumerate(greedy.sequences.tolist())
    ]
    options = {"temperature": (0, 9), "logprob_threshold": float(np.median(means)), "seed": 2}
    retried = whisper.generate(SHORT, **options).tolist()
    pairs = zip(retried, greedy.sequences.tolist(), strict=True)
    same = [a[: a.index(END)] == b[: b.index(END)] for a, b in pairs]
    assert same == [mean > np.median(means) for mean in means]
    assert whisper.generate(SHORT, **options).tolist() == retried


def test_a_repetitive_window_is_tried_again(whisper):
    def stuck(ids, logits):
        return eo.where(eo.arange(logits.shape[1]) == 7, 1.0, eo.minimum(logits, 0))

    def ratio(**options):
        ids = whisper.generate(SHORT[:1], logits_processor=stuck, max_new_tokens=60, **options)
        return ids[0, 4:].size / len(zlib.compress(bytes(ids[0, 4:].tolist())))

    assert ratio() > 2.4
    assert ratio(temperature=(0.0, 1.0), compression_ratio_threshold=2.4, seed=0) < 2.4


def test_a_window_that_would_not_advance_is_passed(whisper):
    def only_time_zero(ids, logits):
        return generation.force_tokens(logits, NO_TIMESTAMPS + 1)

    found = whisper.generate(LONG[:1], logits_processor=only_time_zero, max_new_tokens=2)
    assert found.shape == (1, 2 * 8)


@pytest.mark.parametrize(
    ("features", "options", "error", "message"),
    [
        (SHORT, {"language": "germn"}, ValueError, "did you mean 'german'"),
        (SHORT, {"language": "ja"}, ValueError, "has no language 'ja'"),
        (SHORT, {"language": ["de"]}, ValueError, "1 languages for 6 rows"),
        (SHORT, {"language": []}, ValueError, "0 languages for 6 rows"),
        (SHORT, {"language": [3] * 6}, TypeError, "a name or a code"),
        (SHORT, {"task": "summarize"}, ValueError, "'transcribe' or 'translate'"),
        (SHORT, {"langauge": "de"}, TypeError, "did you mean 'language'"),
        (SHORT, {"prompt_ids": [2] * 500}, ValueError, "leaves none of Whisper's 448"),
        (SHORT, {"prompt_ids": "Berlin"}, TypeError, "prompt_ids"),
        (SHORT, {"return_timestamps": "word"}, NotImplementedError, "'word' is not supported"),
        (SHORT, {"decoder_input_ids": [[START]] * 6, "task": "translate"}, ValueError, "not both"),
        (SHORT, {"forced_decoder_ids": [[1, 19]], "language": "fr"}, ValueError, "not both"),
        (SHORT, {"temperature": (0, 0.5)}, ValueError, "no effect without"),
        (SHORT, {"decoder_input_ids": [[START]] * 2}, ValueError, "2 prompts for 6 rows"),
        (SHORT, {"temperature": -1}, ValueError, "from 0 up"),
        (SHORT, {"no_speech_threshold": 0.6}, ValueError, "without logprob_threshold"),
        (SHORT[0], {}, ValueError, r"\[batch, bins, frames\]"),
        (SHORT[:, :, :0], {}, ValueError, "not empty"),
        (None, {}, TypeError, "needs input_features"),
        (LONG, {}, ValueError, "needs an attention_mask"),
        (LONG, {"attention_mask": MASK[:, ::-1]}, ValueError, "and then 0 for the padding"),
        (LONG, {"attention_mask": MASK[:, :40]}, ValueError, r"must be \[5, 300\]"),
        (LONG[:1], {"return_timestamps": False}, ValueError, "cut into windows"),
        (LONG[:1], {"return_dict_in_generate": True, "output_scores": True}, TypeError, "output_scores"),
    ],
)  # fmt: skip
def test_bad_calls(whisper, features, options, error, message):
    with pytest.raises(error, match=message) as raised:
        whisper.generate(features, **options)
    assert isinstance(raised.value, eo.Error)


def test_an_english_model_takes_no_language(tmp_path):
    english = generation.load(tiny_whisper.write(tmp_path, MINIATURE["English alone"]["config"]))
    with pytest.raises(ValueError, match="knows only English"):
        english.generate(SHORT, language="de")


def exported_tokens(pipeline, features, **options):
    model = pipeline.export(**options).SerializeToString()
    session = onnxruntime.InferenceSession(model, providers=["CPUExecutionProvider"])
    limit = np.array(options.get("max_new_tokens", 100))
    return session.run(None, {"input_features": features, "max_new_tokens": limit})[0].tolist()


@pytest.mark.parametrize(
    "name",
    ["detected", "a language's name", "a task alone", "beams", "one pass with timestamps"],
)
def test_exports(whisper, name):
    assert exported_tokens(whisper, SHORT, **MINIATURE[name]["options"]) == recorded(name)


def test_an_export_with_prompt_ids(whisper):
    expected = [row[4:] for row in recorded("prompt_ids")]
    assert exported_tokens(whisper, SHORT, **MINIATURE["prompt_ids"]["options"]) == expected


@pytest.mark.parametrize(
    "options",
    [
        {"return_timestamps": True},
        {"return_segments": True},
        {"logprob_threshold": -1.0},
        {"monitor_progress": print},
        {"language": ["de", "fr"]},
    ],
    ids=lambda options: next(iter(options)),
)
def test_what_cannot_be_exported_is_named(whisper, options):
    with pytest.raises(eo.UnsupportedError, match=f"^{next(iter(options))} .*cannot be exported"):
        whisper.export(**options)


@pytest.fixture(scope="module")
def pretrained(request):
    return generation.load(exported("whisper-tiny"), request.config.option.device)


@pytest.mark.models
@pytest.mark.parametrize("name", REAL)
def test_multilingual_whisper(pretrained, name, monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "examples")
    case, rows = REAL[name], []
    for samples in map(speech.samples, case["audio"]):
        whole = np.pad(samples, (0, max(30 * speech.RATE - len(samples), 0)))
        rows.append(__import__("log_mel").log_mel(eo.asarray(whole[None])).numpy()[0])
    lengths = np.array([row.shape[1] for row in rows])
    features = np.stack([np.pad(x, ((0, 0), (0, max(lengths) - x.shape[1]))) for x in rows])
    found = assert_as_recorded(
        pretrained, case, features, np.arange(max(lengths)) < lengths[:, None]
    )
    hint = len(case["options"].get("prompt_ids", ()))
    texts = [pretrained.tokenizer.decode(row[hint:]) for row in found.sequences]
    assert texts == [row["text"] for row in case["rows"]]


@pytest.mark.models
def test_the_example_on_long_german_speech(tmp_path):
    case, path = REAL["long"], tmp_path / "lange Rede.wav"
    soundfile.write(path, speech.samples(case["audio"][1]), speech.RATE)
    command = [ROOT / "examples/transcribe.py", path, "--model", exported("whisper-tiny")]
    child = subprocess.run(
        [sys.executable, "-Xutf8", *command, "--timestamps"], capture_output=True, encoding="utf-8"
    )
    times, texts = zip(*(x.split(maxsplit=1) for x in child.stdout.splitlines()), strict=True)
    assert [*times] == [f"0:{start:05.2f}" for start, *_ in case["rows"][1]["segments"]]
    assert " ".join(texts) == case["rows"][1]["text"].strip()
    assert "100%" in child.stderr
