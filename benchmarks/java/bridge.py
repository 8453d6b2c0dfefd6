"""What the bridge costs: the same calls from Java, on each host, and from Python."""

from collections.abc import Callable, Mapping
from pathlib import Path

import numpy as np
import psutil

import eagerops as eo
from benchmarks.harness import micros, table
from benchmarks.java.turns import Jvm, Samples, in_python, race

SCOPED_OPS = 200_000
WARM_UP_OPS = 500_000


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
    first, rows = next(iter(hosts.values())), []
    for jvm in hosts.values():  # Until the heap has its size, a call also pays for new pages.
        jvm.timer("add")(WARM_UP_OPS)
    for name, (label, call) in cases.items():
        timers = {"Python": in_python(call), **{k: jvm.timer(name) for k, jvm in hosts.items()}}
        others = ("arrays", "loop") if name in ("softmax", "top-k", "pooling") else ()
        seconds = race({**timers, **{k: first.timer(f"{name}-{k}") for k in others}}, rounds=31)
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
    for tokens in translate(), *(jvm.result("t5") for jvm in hosts.values()):
        assert tokens == case["greedy"]["ids"][0]
    timers = {"Python": in_python(translate), **{k: jvm.timer("t5") for k, jvm in hosts.items()}}
    row = beside_python(race(timers, rounds=41, warm_up=2), hosts, lambda s: f"{s * 1e3:.0f}")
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
