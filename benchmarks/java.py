"""Java beside Python and beside hand-written Java loops, on each host that the JDK allows."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from pathlib import Path

import numpy as np
import psutil

import eagerops as eo
from benchmarks.harness import micros, table
from eagerops.java import _jdk, classpath
from tools.export_models import export

ROOT = Path(__file__).resolve().parent.parent
SOURCES = ROOT / "benchmarks/java_programs/Contenders.java", ROOT / "examples/java/Translate.java"
PARTS = ("ops", "t5", "memory")
SCOPED_OPS = 200_000
# Seconds for this many calls.
Timer = Callable[[int], float]
# Seconds for one call, by contender and round.
Samples = dict[str, np.ndarray]


class Jvm(subprocess.Popen):
    def timer(self, name: str) -> Timer:
        def seconds(count: int) -> float:
            print(name, count, file=self.stdin, flush=True)
            return float(self.stdout.readline())

        return seconds


def in_python(call: Callable[[], object]) -> Timer:
    def seconds(count: int) -> float:
        start = time.perf_counter()
        for _ in range(count):
            call()
        return time.perf_counter() - start

    return seconds


def race(timers: Mapping[str, Timer], rounds: int, warm_up: float = 0.5) -> Samples:
    """Like the harness's, but each side has its own clock, and the JIT gets time to finish."""
    counts = {}
    for name, timer in timers.items():
        count = 1
        while (seconds := timer(count)) < warm_up / 2 or count < 4:
            count *= 2
        counts[name] = max(1, int(0.02 * count / seconds))
    samples = [
        {name: timer(counts[name]) / counts[name] for name, timer in timers.items()}
        for _ in range(rounds)
    ]
    return {name: np.array([sample[name] for sample in samples]) for name in timers}


def beside_python(seconds: Samples, hosts: Mapping[str, Jvm], show=micros) -> list[str]:
    """Ratios are taken within each round, since a shared machine's speed drifts between them."""
    python = seconds["Python"]
    return [show(np.median(python)), *(f"{np.median(seconds[x] / python):.2f}x" for x in hosts)]


def ops(hosts: Mapping[str, Jvm]) -> None:
    random = np.random.default_rng(0)
    tiny, add = eo.ones(16, eo.float32), eo.op("Add")
    x, h = (eo.asarray(random.standard_normal(s, np.float32)) for s in ((8, 32128), (8, 128, 384)))
    m = eo.asarray(np.tile(np.arange(128) < 100, (8, 1, 1)), eo.float32)
    cases = {
        "add": ("`x.add(x)`, 16 floats", lambda: tiny + tiny),
        "op": ("`add.invoke(x, x)`", lambda: add(tiny, tiny)),
        "scalar": ("`x.mul(2f)`", lambda: tiny * 2.0),
        "softmax": ("softmax, [8, 32128]", lambda: eo.softmax(x)),
        "top-k": ("top 50, [8, 32128]", lambda: eo.topk(x, 50)),
        "pooling": ("mean pooling, [8, 128, 384]", lambda: m @ h / m.sum(-1, keepdims=True)),
    }
    last, rows = [*hosts.values()][-1], []
    for name, (label, call) in cases.items():
        timers = {"Python": in_python(call), **{k: jvm.timer(name) for k, jvm in hosts.items()}}
        others = ("arrays", "loop") if name in ("softmax", "top-k", "pooling") else ()
        seconds = race({**timers, **{k: last.timer(f"{name}-{k}") for k in others}}, rounds=31)
        extra = [f"{np.median(seconds[k] / seconds['Python']):.2f}x" for k in others] or ["", ""]
        rows.append([label, *beside_python(seconds, hosts), *extra])
    header = ["freeing included", "Python, µs", *hosts, "from and to arrays", "Java loop"]
    table("Ops from Java", header, rows)


def python_translator(folder: Path, prompt: list[int]) -> Callable[[], list[int]]:
    """The loop of Translate.java."""
    names = "encoder_model", "decoder_model", "decoder_with_past_model"
    encoder, first, later = (eo.load(folder / f"{name}.onnx") for name in names)

    def translate() -> list[int]:
        ids, tokens = eo.asarray([prompt]), [0]
        mask = eo.ones_like(ids)
        state = {
            "encoder_hidden_states": encoder(input_ids=ids, attention_mask=mask)[0],
            "encoder_attention_mask": mask,
            "input_ids": eo.asarray([tokens]),
        }
        while tokens[-1] != 1:
            model = later if tokens[1:] else first
            outputs = model.run({name: state[name] for name in model.inputs})
            state.update({k.replace("present.", "past_key_values."): y for k, y in outputs.items()})
            state["input_ids"] = outputs["logits"].argmax(-1)
            tokens.append(state["input_ids"].item())
        return tokens

    return translate


def t5(hosts: Mapping[str, Jvm], folder: Path, case: dict) -> None:
    translate = python_translator(folder, case["input_ids"][0])
    assert translate() == case["greedy"]["ids"][0]
    timers = {"Python": in_python(translate), **{k: jvm.timer("t5") for k, jvm in hosts.items()}}
    row = beside_python(race(timers, rounds=25, warm_up=2), hosts, lambda s: f"{s * 1e3:.0f}")
    label = f"t5-small, greedy, {len(translate()) - 1} tokens"
    table("A decode loop from Java", ["", "Python, ms", *hosts], [[label, *row]])


def memory(hosts: Mapping[str, Jvm]) -> None:
    growth = []
    for jvm in hosts.values():
        run, process = jvm.timer("mib"), psutil.Process(jvm.pid)
        run(1)
        before = peak = process.memory_info().rss
        for _ in range(100):
            run(SCOPED_OPS // 100)
            peak = max(peak, process.memory_info().rss)
        growth.append(f"{(peak - before) / 1e6:.0f}")
    label = f"{SCOPED_OPS:,} scoped ops with 1 MiB results"
    table("Growth of the process", ["MB", *hosts], [[label, *growth]])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(PARTS))
    parts = parser.parse_args().parts or PARTS
    if unknown := {*parts} - {*PARTS}:
        parser.error(f"there is no part {unknown.pop()}")
    case = json.loads((ROOT / "tests/data/t5-small.json").read_bytes())["cases"][0]
    jdk, jar = _jdk.home(), classpath()
    print(f"JDK {_jdk.version(jdk)}")
    with tempfile.TemporaryDirectory() as classes:
        subprocess.run([_jdk.compiler(), "-cp", jar, "-d", classes, *SOURCES], check=True)
        commands = {"JPype": [sys.executable, "-m", "eagerops", "java", "-cp", classes]}
        if _jdk.version(jdk) >= 22:
            access, path = "--enable-native-access=ALL-UNNAMED", f"{classes}{os.pathsep}{jar}"
            commands["plain `java`"] = [jdk / "bin" / "java", access, "-cp", path]
        for part in parts:
            folder = export("t5-small") if part == "t5" else None
            words = ["Contenders", *map(str, [folder, *case["input_ids"][0]] if folder else ())]
            pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
            with ExitStack() as running:
                hosts = {
                    name: running.enter_context(Jvm([*command, *words], **pipes))
                    for name, command in commands.items()
                }
                if folder:
                    t5(hosts, folder, case)
                else:
                    (ops if part == "ops" else memory)(hosts)


if __name__ == "__main__":
    main()
