"""The examples and the pipeline, against transformers' tokens and against NumPy."""

import json
from pathlib import Path

import huggingface_hub
import numpy as np
import onnxruntime
import pytest
import tokenizers

from tests.helpers import DATA, ROOT
from tests.java import hosts
from tests.java.hosts import JPYPE, PLAIN, on_both_hosts
from tests.pretrained import exported
from tools.maven_jars import maven_jar

pytestmark = [pytest.mark.models, pytest.mark.cpu_only]
EXAMPLES = ROOT / "examples" / "java"
CASES = json.loads((DATA / "t5-small.json").read_bytes())["cases"]


def rows(done):
    assert (done.returncode, done.stderr) == (0, "")
    return [json.loads(line) for line in done.stdout.splitlines()]


@on_both_hosts
def test_translate(host, tmp_path):
    folder, cases = exported("t5-small"), [case for case in CASES if len(case["text"]) == 1]
    lines = "\n".join(case["text"][0] for case in cases)
    done = host.run(tmp_path, EXAMPLES / "Translate.java", folder, input=lines)
    assert (done.returncode, done.stderr) == (0, "")
    # transformers removes the space before a full stop, and tokenizers leaves it.
    texts = done.stdout.replace(" .", ".").splitlines()
    assert texts == [case["greedy"]["text"][0] for case in cases]


def test_a_loop_exported_from_java_runs_with_onnx_runtimes_jar_alone(tmp_path):
    file = tmp_path / "my translator.onnx"
    assert not rows(
        JPYPE.run(tmp_path, EXAMPLES / "ExportTranslator.java", exported("t5-small"), file)
    )
    *single, padded = CASES
    lines = "\n".join(" ".join(map(str, case["input_ids"][0])) for case in single)
    java = [hosts.old_jdk() / "bin" / "java", "-cp", maven_jar("onnxruntime")]
    done = hosts.run([*java, EXAMPLES / "RunTranslator.java", file], JPYPE.env, input=lines)
    assert rows(done) == [case["greedy"]["ids"][0] for case in single]

    session = onnxruntime.InferenceSession(file, providers=["CPUExecutionProvider"])
    batch = {name: np.array(padded[name]) for name in ("input_ids", "attention_mask")}
    for most in 3, 48:
        (tokens,) = session.run(None, {**batch, "max_new_tokens": np.array(most)})
        assert tokens.tolist() == [row[: most + 1] for row in padded["greedy"]["ids"]]


def test_pipeline(classes):
    case = CASES[0]
    done = PLAIN.run(classes, "Generate", exported("t5-small"), *case["input_ids"][0])
    assert rows(done) == [case[kind]["ids"][0] for kind in ("beam4", "greedy", "greedy")]


def test_embed(tmp_path):
    model, tokenizer = (
        Path(huggingface_hub.hf_hub_download("Xenova/all-MiniLM-L6-v2", name))
        for name in ("onnx/model.onnx", "tokenizer.json")
    )
    text = "A cat sleeps.\nThe kitten is taking a long nap in the sun.\nInterest rates rose again."
    similarity = rows(JPYPE.run(tmp_path, EXAMPLES / "Embed.java", tokenizer.parent, input=text))
    words = tokenizers.Tokenizer.from_file(str(tokenizer)).compile()

    session, vectors = onnxruntime.InferenceSession(model, providers=["CPUExecutionProvider"]), []
    for line in text.splitlines():
        ids = np.array([[token for token in words.encode(line).ids if token]])
        feeds = {"input_ids": ids, "attention_mask": ids * 0 + 1, "token_type_ids": ids * 0}
        mean = session.run(None, feeds)[0][0].mean(axis=0)
        vectors.append(mean / np.linalg.norm(mean))
    np.testing.assert_allclose(similarity, np.inner(vectors, vectors), atol=1e-5)
    assert similarity[0][1] > similarity[0][2] + 0.3
