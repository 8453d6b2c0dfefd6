import json
import os
import subprocess
import sys

import numpy as np
import onnx
import onnxruntime as ort
import pytest
import soundfile
import soxr
from huggingface_hub import hf_hub_download

import eagerops as eo
from tests.generation import speech
from tests.helpers import DATA, ROOT, assert_same
from tests.pretrained import exported
from tests.runtime.test_device import other  # noqa: F401 - a fixture

EXAMPLES = ROOT / "examples"
CLIP = EXAMPLES / "data" / "speech.wav"
WHISPER = json.loads((DATA / "whisper-tiny.en.json").read_text())
SENTENCES = ["A short one.", "A rather longer sentence, so that the other is padded."]


@pytest.fixture
def example(monkeypatch):
    monkeypatch.syspath_prepend(EXAMPLES)
    return __import__


def run(name, *arguments):
    command = [sys.executable, EXAMPLES / f"{name}.py", *map(str, arguments)]
    child = subprocess.run(command, capture_output=True, text=True)
    assert child.returncode == 0, child.stderr
    return child.stdout.strip()


def window():
    samples = soundfile.read(CLIP, dtype="float32")[0]
    return np.pad(samples, (0, 480_000 - len(samples)))[None]


def stock(model, **inputs):
    onnx.checker.check_model(model, full_check=True)
    return ort.InferenceSession(model.SerializeToString(), providers=["CPUExecutionProvider"]).run(
        None, inputs
    )[0]


def test_log_mel_features_match_transformers(example):
    features = example("log_mel").log_mel(eo.asarray(window())).numpy()
    np.testing.assert_allclose(features[0, :, 100], WHISPER["log_mel_frame_100"], atol=2e-4)
    expected = WHISPER["log_mel_mean"], WHISPER["log_mel_max"]
    assert (features.mean(), features.max()) == pytest.approx(expected, abs=2e-5)


@pytest.mark.parametrize("extra", [0, 159, 160, 20_000])
def test_features_by_windows_are_those_of_the_whole(example, extra):
    samples = eo.asarray(np.resize(window()[0, :70_000], (1, 480_000 + extra)))
    module = example("log_mel")
    assert_same(module.long_log_mel(samples), module.log_mel(samples).numpy(), atol=1e-5)


@pytest.mark.models
def test_the_bundled_clip():
    assert run("transcribe") == WHISPER["text"]


@pytest.mark.models
def test_the_same_transcript_on_a_second_device(other):  # noqa: F811
    assert run("transcribe", "--device", other) == WHISPER["text"]


@pytest.mark.models
def test_a_long_stereo_flac(tmp_path):
    case = json.loads((DATA / "whisper-tiny.json").read_bytes())["cases"]["long"]
    samples = soxr.resample(speech.samples(case["audio"][0]), 16_000, 44_100)
    path, model = tmp_path / "a long one.flac", exported("whisper-tiny")
    soundfile.write(path, np.stack([samples, samples / 2], 1), 44_100)
    assert run("transcribe", path, "--model", model) == case["rows"][0]["text"].strip()


@pytest.mark.models
def test_exporting_the_front_end_with_the_encoder(example):
    encoder = eo.load(hf_hub_download(WHISPER["onnx"], "onnx/encoder_model.onnx"))

    def encode(samples):
        return encoder(input_features=example("log_mel").log_mel(samples))["last_hidden_state"]

    batch = np.concatenate([window(), window() / 4])
    assert_same(
        encode(eo.asarray(batch)), stock(eo.export(encode, window()), samples=batch), atol=1e-3
    )


def embeddings_in_numpy(embed, sentences):
    ids, mask = (x.numpy() for x in embed.tokenize(sentences))
    session = ort.InferenceSession(
        hf_hub_download(embed.REPOSITORY, "onnx/model.onnx"), providers=["CPUExecutionProvider"]
    )
    hidden = session.run(
        None, {"input_ids": ids, "attention_mask": mask, "token_type_ids": ids * 0}
    )[0]
    pooled = (hidden * mask[..., None]).sum(1) / mask.sum(1, keepdims=True)
    return (pooled / np.linalg.norm(pooled, axis=1, keepdims=True)).astype(np.float32)


@pytest.mark.models
def test_ranking_equals_the_same_glue_in_numpy(example):
    embed = example("embed")
    vectors = embeddings_in_numpy(embed, [embed.QUERY, *embed.SENTENCES])
    expected = sorted(zip(vectors[1:] @ vectors[0], embed.SENTENCES, strict=True), reverse=True)
    lines = [line.split(maxsplit=1) for line in run("embed").splitlines()]
    assert [text for _, text in lines] == [text for _, text in expected]
    assert [float(score) for score, _ in lines] == pytest.approx([s for s, _ in expected], abs=6e-4)


@pytest.mark.models
def test_exporting_minilm_with_its_pooling(example):
    embed = example("embed")
    model = eo.export(embed.embed, *embed.tokenize(["One."]))
    ids, mask = (x.numpy() for x in embed.tokenize(SENTENCES))
    np.testing.assert_allclose(
        stock(model, ids=ids, mask=mask), embeddings_in_numpy(embed, SENTENCES), atol=1e-5
    )


@pytest.mark.models
def test_a_corpus_on_dask(example, tmp_path):
    (tmp_path / "corpus.txt").write_text("\r\n".join(SENTENCES * 35), "utf-8-sig")
    run("embed_corpus", tmp_path / "corpus.txt", tmp_path / "vectors.npy")
    expected = np.tile(embeddings_in_numpy(example("embed"), SENTENCES), (35, 1))
    np.testing.assert_allclose(np.load(tmp_path / "vectors.npy"), expected, atol=1e-5)


@pytest.mark.models
def test_whisper_as_one_file(example, tmp_path):
    path = tmp_path / "whisper in one.onnx"
    assert run("transcribe_in_one_file", path) == WHISPER["text"]
    program = example("transcribe_in_one_file")
    parts = [hf_hub_download(WHISPER["onnx"], name) for name in program.MODEL_FILES]
    assert path.stat().st_size <= 1.05 * sum(map(os.path.getsize, parts))
    shorter = window()[0, :40_000]
    eager = program.whisper()(eo.asarray(shorter))["tokens"]
    assert_same(eager, stock(onnx.load(path), samples=shorter))
