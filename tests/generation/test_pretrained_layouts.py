"""Each published layout, token for token with what tools/record_layouts.py recorded."""

import json
import subprocess
from functools import cache

import numpy as np
import onnxruntime as ort
import pytest

import eagerops as eo
from eagerops import generation
from tests.helpers import DATA, ROOT
from tests.pretrained import exported
from tools.export_models import builder_python

pytestmark = pytest.mark.models

RECORDED = json.loads((DATA / "layouts.json").read_bytes())
NEW = {"max_new_tokens": 16}
REAL = ["smollm2", "smollm2-genai-fp32"]
RANDOM = ["lfm2", "gemma2", "qwen3.5", "llava"]
# After the other prompts, int4 tokens nearly tie, and so change with the rounding of a padded batch.
INT4_ROWS = [1, 3]


def loaded(name, request):
    folder = exported("random-models") / name if name in RANDOM else exported(name)
    return generation.load(folder, request.config.option.device)


@pytest.fixture(scope="module", params=REAL + RANDOM)
def layout(request):
    return loaded(request.param, request), RECORDED[request.param.partition("-")[0]]


@pytest.fixture(scope="module")
def int4(request):
    return loaded("smollm2-genai-int4", request)


@cache
def tokens_of_genai():
    prompts, folder = json.dumps(RECORDED["smollm2"]["prompts"]), exported("smollm2-genai-int4")
    script = ROOT / "tools" / "genai_tokens.py"
    command = [builder_python(), "-I", script, folder, prompts, str(NEW["max_new_tokens"])]
    return json.loads(subprocess.check_output(command))


def padded(prompts):
    width = max(map(len, prompts))
    ids = np.array([[0] * (width - len(row)) + row for row in prompts])
    mask = np.array([[0] * (width - len(row)) + [1] * len(row) for row in prompts])
    return {"input_ids": ids, "attention_mask": mask}


def assert_continues(sequences, inputs, expected):
    new = np.asarray(sequences)[:, inputs["input_ids"].shape[1] :].tolist()
    assert [row[: len(own)] for row, own in zip(new, expected, strict=True)] == expected


@pytest.mark.parametrize("rows", [[0], [3], [0, 1, 2], [2, 3]], ids=str)
def test_each_prompt_of_a_batch_gets_its_own_tokens(layout, rows):
    pipeline, recorded = layout
    inputs = padded([recorded["prompts"][row] for row in rows])
    sequences = pipeline.generate(**inputs, **NEW).numpy()
    assert_continues(sequences, inputs, [recorded["greedy"][row] for row in rows])


def test_beams(layout):
    pipeline, recorded = layout
    inputs = padded(recorded["prompts"][:1])
    sequences = pipeline.generate(**inputs, **NEW, num_beams=3, early_stopping=True).numpy()
    assert_continues(sequences, inputs, [recorded["beams"]])


@pytest.mark.parametrize("rows", [[0], [1], [2], [3], INT4_ROWS], ids=str)
@pytest.mark.cpu_only  # Other providers round quantized products in other ways.
def test_int4_gives_the_tokens_of_onnxruntime_genai(int4, rows):
    recorded = RECORDED["smollm2"]
    inputs = padded([recorded["prompts"][row] for row in rows])
    sequences = int4.generate(**inputs, **NEW).numpy()
    assert_continues(sequences, inputs, [tokens_of_genai()[row] for row in rows])


@pytest.mark.parametrize("name", [*RANDOM, "smollm2-genai-int4"])
@pytest.mark.cpu_only
def test_as_one_file(name, request, tmp_path):
    recorded = RECORDED[name.partition("-")[0]]
    loaded(name, request).export(tmp_path / "one.onnx", verify=False)
    rows, tokens = (
        (INT4_ROWS, tokens_of_genai()) if "int4" in name else (range(3), recorded["greedy"])
    )
    inputs = padded([recorded["prompts"][row] for row in rows])
    feeds = {**inputs, "max_new_tokens": np.array(NEW["max_new_tokens"])}
    session = ort.InferenceSession(tmp_path / "one.onnx", providers=["CPUExecutionProvider"])
    (sequences,) = session.run(None, feeds)
    assert_continues(sequences, inputs, [tokens[row] for row in rows])


def test_an_images_features_take_the_place_of_its_tokens(request):
    pipeline, case = loaded("llava", request), RECORDED["llava"]["image"]
    inputs = padded([case["prompt"]])
    sequences = pipeline.generate(**inputs, image_features=case["image_features"], **NEW).numpy()
    assert_continues(sequences, inputs, [case["greedy"]])


@pytest.mark.cuda
def test_on_cuda_the_cache_stays_in_place_and_gives_the_tokens_of_a_copied_one(request):
    inputs = padded([RECORDED["smollm2"]["prompts"][row] for row in INT4_ROWS])
    in_place, copying = (loaded("smollm2-genai-int4-cuda", request) for _ in range(2))
    assert in_place._wiring.in_place
    copying._wiring.in_place = False
    with eo.profile() as profile:
        sequences = in_place.generate(**inputs, **NEW).tolist()
    assert sequences == copying.generate(**inputs, **NEW).tolist()
    assert sum(row.bytes_to_host for row in profile.rows) < 10_000
