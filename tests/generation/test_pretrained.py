"""Token for token with what transformers generated from the same weights."""

import json

import numpy as np
import pytest

from eagerops import generation
from tests.helpers import DATA
from tests.pretrained import exported

pytestmark = pytest.mark.models

T5, GPT2 = (json.loads((DATA / f"{name}.json").read_bytes()) for name in ("t5-small", "distilgpt2"))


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
