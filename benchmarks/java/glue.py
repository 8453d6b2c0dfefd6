"""The same glue written in five ways: its values, its times and its lines of code."""

import re
import subprocess
from contextlib import ExitStack
from pathlib import Path

import numpy as np
from huggingface_hub import hf_hub_download

from benchmarks.harness import micros, table
from benchmarks.java.turns import PROGRAMS, Jvm, race
from tests.java import hosts
from tools.export_models import cache_folder
from tools.maven_jars import maven_jar

SOURCES = PROGRAMS / "glue"
# The first is what the others are compared with.
WAYS = {
    "ORT and loops": "WithOrt",
    "DJL": "WithDjl",
    "eagerops": "WithEagerOps",
    "`Fused`": "WithFused",
    "`OnnxTensors`": "WithOnnxTensors",
}
CASES = {
    "classes": "softmax and top 5, `[1, 1000]`",
    "words": "softmax and top 50, `[8, 32128]`",
    "embed": "MiniLM and pooling, `[8, 16]`",
    "translate": "t5-small, greedy",
}
JOBS = {"Rank": "softmax and top k", "Embed": "MiniLM and pooling", "Translate": "T5's loop"}
WARM_UP_CALLS = 40_000  # The JIT optimizes a method only after thousands.
# DJL is kept off the network, and unpacks PyTorch's library beside the other jars.
DJL_SETTINGS = {"DJL_OFFLINE": "true", "DJL_CACHE_DIR": str(cache_folder().with_name("djl"))}


def djl_class_path(folder: Path) -> str:
    listing = folder / "djl.txt"
    goal = "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:build-classpath"
    options = ["--batch-mode", "--quiet", "--file", SOURCES / "pom.xml"]
    subprocess.run(["mvn", *options, goal, f"-Dmdep.outputFile={listing}"], check=True)
    return listing.read_text()


def size_of_code(way: str, job: str) -> str:
    """The lines of the job's class that have a word, and its tokens, which no layout changes."""
    source = (SOURCES / f"{way}.java").read_text()
    if inherited := re.search(rf"class {job} extends (\w+)\.", source):
        return size_of_code(inherited[1], job)
    commented = re.search(rf"^    static class {job} .*?^    }}", source, re.M | re.S)[0]
    code = re.sub("//.*", "", commented)
    lines, tokens = re.findall(r"^.*\w.*$", code, re.M), re.findall(r'"[^"]*"|\w+|\S', code)
    return f"{len(lines)} ({len(tokens)})"


def check_values(jvms: dict[str, Jvm], case: str) -> None:
    """The tolerance is far below one, so ids and tokens must be equal."""
    expected = next(iter(jvms.values())).result(case)
    for name, jvm in jvms.items():
        for actual, wanted in zip(jvm.result(case), expected, strict=True):
            np.testing.assert_allclose(actual, wanted, rtol=0, atol=1e-6, err_msg=f"{name}, {case}")


def compare(running: ExitStack, classes: Path, t5: Path, recorded: dict) -> None:
    classes.mkdir()
    path = hosts.class_path(maven_jar("onnxruntime"), djl_class_path(classes))
    javac = hosts.new_jdk() / "bin" / "javac", "-cp", hosts.class_path(hosts.jar(), path)
    sources = PROGRAMS / "Turns.java", *SOURCES.glob("*.java")
    subprocess.run([*javac, "-d", classes, *sources], check=True)

    minilm = hf_hub_download("Xenova/all-MiniLM-L6-v2", "onnx/model.onnx")
    arguments = minilm, t5, *recorded["input_ids"][0]
    jvms = {}
    for name, way in WAYS.items():
        command = hosts.PLAIN.command(hosts.class_path(classes, path), "Glue", way, *arguments)
        jvms[name] = running.enter_context(Jvm(command, hosts.PLAIN.env | DJL_SETTINGS))
    first, *others = WAYS
    assert jvms[first].result("translate") == recorded["greedy"]["ids"]

    for jvm in jvms.values():
        jvm.timer("classes")(WARM_UP_CALLS)
    rows = []
    for case, label in CASES.items():
        check_values(jvms, case)
        timers = {name: jvm.timer(case) for name, jvm in jvms.items()}
        seconds = race(timers, rounds=31, warm_up=1, pause=0.02)
        ratios = (f"{np.median(seconds[name] / seconds[first]):.2f}x" for name in others)
        rows.append([label, micros(np.median(seconds[first])), *ratios])
    table("The same glue in five ways", ["", f"{first}, µs", *others], rows)
    counts = [
        [label, *(size_of_code(way, job) for way in WAYS.values())] for job, label in JOBS.items()
    ]
    table("Lines of code (and tokens)", ["", *WAYS], counts)
