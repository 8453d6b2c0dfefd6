"""Each option on a padded batch, against the ids that transformers gave."""

import json
from functools import cache

import pytest

from eagerops import generation
from tests.helpers import DATA
from tests.pretrained import exported

pytestmark = pytest.mark.models

RECORDED = json.loads((DATA / "options.json").read_bytes())
CASES = [
    pytest.param(name, case, id=f"{name}-{'-'.join([*case['options']][2:])}")
    for name in ("t5-small", "distilgpt2")
    for case in RECORDED[name]["cases"]
]


@pytest.fixture(scope="module")
def pretrained(request):
    return cache(lambda name: generation.load(exported(name), request.config.option.device))


@pytest.mark.parametrize(("name", "case"), CASES)
def test_the_tokens_are_transformers(pretrained, name, case):
    ids = pretrained(name).generate(**RECORDED[name]["inputs"], **case["options"])
    assert ids.tolist() == case["ids"]
