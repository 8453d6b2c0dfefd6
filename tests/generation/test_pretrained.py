"""Token for token with what transformers generated from the same weights."""

import importlib
import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from huggingface_hub import hf_hub_download

import eagerops as eo
from eagerops import generation
from tests.helpers import DATA, ROOT
from tests.pretrained import exported

pytestmark = pytest.mark.models

T5, GPT2, WHISPER = (
    json.loads((DATA / f"{name}.json").read_bytes())
    for name in ("t5-small", "distilgpt2", "whisper-tiny.en")
)


@pytest.fixture(scope="module", params=[False, True], ids=["three files", "merged"])
def t5(request):
    return generation.load(exported("t5-small"), request.config.option.device, merged=request.param)


@pytest.fixture(scope="module")
def gpt2(request):
    return generation.load(exported("distilgpt2"), request.config.option.device)


def inputs_of(case):
    return {name: case[name] for name in ("input_ids", "attention_mask")}


@pytest.mark.parametrize("case", T5["cases"])
def test_t5_greedy(t5, case):
    ids = t5.generate(**inputs_of(case), **T5["configs"]["greedy"])
    assert ids.tolist() == case["greedy"]["ids"]


@pytest.mark.parametrize("case", T5["cases"])
def test_t5_beams(t5, case):
    found = t5.generate(**inputs_of(case), **T5["configs"]["beam4"], return_dict_in_generate=True)
    # transformers takes a pad_token_id of 0 for none here, and pads with the end token instead.
    ended = [(row[: row.index(1) + 1], len(row)) for row in case["beam4"]["ids"]]
    assert found.sequences.tolist() == [row + [0] * (length - len(row)) for row, length in ended]
    np.testing.assert_allclose(found.sequences_scores.numpy(), case["beam4"]["scores"], atol=1e-5)


@pytest.mark.parametrize("config", GPT2["configs"])
@pytest.mark.parametrize("case", GPT2["cases"])
def test_gpt2(gpt2, case, config):
    ids = gpt2.generate(**inputs_of(case), **GPT2["configs"][config])
    assert ids.tolist() == case[config]["ids"]


@pytest.mark.parametrize("variant", ["", pytest.param("_quantized", marks=pytest.mark.cpu_only)])
def test_whisper_from_the_hubs_layout(monkeypatch, variant):
    monkeypatch.syspath_prepend(ROOT / "examples")
    example = importlib.import_module("transcribe")
    models = [f"onnx/{stem}{variant}.onnx" for stem in ("encoder_model", "decoder_model_merged")]
    files = (*models, "generation_config.json")
    *_, config = (hf_hub_download(example.REPOSITORY, name) for name in files)
    samples = example.read_mono(example.CLIP)
    features = example.log_mel(eo.pad(samples, (0, example.WINDOW_SAMPLES - len(samples)))[None])
    ids = generation.load(Path(config).parent, variant=variant).generate(input_features=features)
    assert ids.tolist() == [WHISPER["ids"]]


def run_example(name, *arguments):
    command = [sys.executable, ROOT / "examples" / name, *arguments]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def test_the_transcription_example(device):
    assert run_example("transcribe.py", f"--device={device}") == WHISPER["text"] + "\n"


@pytest.mark.parametrize(("beams", "config"), [(1, "greedy"), (4, "beam4")])
def test_the_translation_example(device, beams, config):
    printed = run_example("translate.py", f"--beams={beams}", f"--device={device}")
    assert printed == T5["cases"][0][config]["text"][0] + "\n"
