"""Text, batching, export and profiling in programs/Generation.java, against the same in Python."""

import json
import re
import sys

import numpy as np
import onnxruntime
import pytest

import eagerops as eo
from eagerops import generation
from tests.generation import tiny, tiny_chat, tiny_whisper
from tests.java import hosts

pytestmark = pytest.mark.cpu_only

# With Python's collector off, an object goes only when the last reference to it does.
LAUNCHER = """
import gc, runpy
from eagerops.java._functions import adapter

@adapter
def alive(name):
    return sum(type(each).__name__ == name for each in gc.get_objects())

gc.disable()
runpy.run_module("eagerops", run_name="__main__")
"""
PROMPT = np.array([[5, 7, 5, 7, 5]])


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    folder = tmp_path_factory.mktemp("modèles ici")
    tiny_chat.write(folder / "chat")
    tiny_chat.write_tokenizer(folder / "unigram", "unigram")
    tiny.write(folder / "llama", "llama")
    tiny.write(folder / "t5", "three files")
    (folder / "whisper").mkdir()
    tiny_whisper.write(folder / "whisper")
    return folder


def test_java_gets_what_python_gets(classes, models):
    words = ["java", "-cp", classes, f"-Dmodels={models}", "Check", "Generation"]
    done = hosts.run([sys.executable, "-c", LAUNCHER, *words], hosts.JPYPE.env)
    assert (done.returncode, done.stderr) == (0, ""), done.stderr
    lines = [line.split("\t") for line in done.stdout.splitlines()]
    source = (hosts.PROGRAMS / "Generation.java").read_text()
    checks = re.findall(r"public static void (\w+)\(\)", source)
    assert [line[1] for line in lines if line[0] == "passed"] == [
        f"Generation.{name}" for name in sorted(checks)
    ]

    names = {name: generation.load(models / name) for name in ("chat", "t5", "whisper")}
    names.update(
        words=generation.Tokenizer(models / "unigram"),
        prompt=PROMPT,
        messages=[{"role": "user", "content": "hello é 😀 <|end|>"}],
        audio=eo.sin(eo.arange(400, dtype=eo.float32)).reshape(1, 4, 100),
    )
    values = [line[1:] for line in lines if line[0] == "value"]
    assert len(values) > 15
    for expression, value in values:
        assert json.loads(value) == eval(expression, names), expression

    session = onnxruntime.InferenceSession(
        models / "t5 beams.onnx", providers=["CPUExecutionProvider"]
    )
    (exported,) = session.run(None, {"input_ids": PROMPT, "attention_mask": np.ones_like(PROMPT)})
    assert exported.tolist() == names["t5"].generate(PROMPT, num_beams=2, max_new_tokens=6).tolist()
    events = json.loads((models / "a trace.json").read_text())["traceEvents"]
    assert [event["name"] for event in events] == ["matmul"] * 3
