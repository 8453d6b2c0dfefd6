"""SmolLM2-135M-Instruct and t5-small beside their peers, with two threads a side.

Each contender has a process of its own, and they take turns. This one imports none of them, since
a child's peak memory starts at its parent's.
"""

import argparse
import json
import os
import shutil
import statistics
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path

from benchmarks.harness import table
from tools.export_models import (
    builder_python,
    cache_folder,
    environment,
    export,
    exporter_python,
    run,
)

ROOT = Path(__file__).resolve().parents[2]
SHORT, LONG, NEW_TOKENS = 20, 1000, 32
VARIABLES = {**os.environ, "PYTHONPATH": "", "ORT_DISABLE_TELEMETRY": "1"}
Figures = dict[str, float]


def usage_of(process: subprocess.Popen) -> tuple[float, float]:
    """Its peak memory in MB and its CPU time, once it has ended."""
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, process.args)
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6
    return peak, usage.ru_utime + usage.ru_stime


class Worker:
    """A contender of `workers.py`, which stays loaded between its turns."""

    def __init__(
        self, python: Path | str, name: str, folder: Path, *settings: int, device: str = "cpu"
    ) -> None:
        command = [python, "-m", f"{__package__}.workers", name, folder, *map(str, settings)]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        variables = {**VARIABLES, "DEVICE": device}
        self._process = subprocess.Popen(command, cwd=ROOT, env=variables, text=True, **pipes)
        self._process.stdout.readline()

    def turn(self) -> Figures:
        print(file=self._process.stdin, flush=True)
        return json.loads(self._process.stdout.readline() or sys.exit(self._process.wait()))

    def peak(self) -> float:
        self._process.stdin.close()
        return usage_of(self._process)[0]


class LlamaCpp:
    """By its own llama-bench, which leaves out choosing each token."""

    def __init__(self, program: Path, model: Path, threads: int) -> None:
        self._command = [program, "-m", model, "-t", str(threads), "-r", "1"]
        self._threads, self._peak = threads, 0.0

    def turn(self) -> Figures:
        (first,) = self._milliseconds("-p", LONG, "-n", 0, "--no-warmup")
        short, long = self._milliseconds("-p", 0, "-n", NEW_TOKENS, "-d", f"{SHORT},{LONG}")
        return {
            f"first {LONG}": first,
            f"next {SHORT}": short / NEW_TOKENS,
            f"next {LONG}": long / NEW_TOKENS,
        }

    def peak(self) -> float:
        return self._peak

    def _milliseconds(self, *arguments: object) -> list[float]:
        command = [*self._command, "-o", "json", *map(str, arguments)]
        start = time.perf_counter()
        process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
        results = process.stdout.read()
        peak, seconds = usage_of(process)
        self._peak = max(self._peak, peak)
        # It reads the wall clock, so its CPU time is estimated by the share of a core that it had.
        share = seconds / (time.perf_counter() - start) if self._threads == 1 else 1
        return [share * each["avg_ns"] / 1e6 for each in json.loads(results)]


def peers_python() -> Path:
    return environment("peers", ("ctranslate2", "gguf"), base=exporter_python())


def llama_cpp() -> Path:
    """The folder of its programs, which are installed on first use."""
    prefix = cache_folder().with_name("llama.cpp")
    if not (prefix / "bin" / "llama-bench").exists():
        run(
            "micromamba",
            "create",
            "-y",
            "-q",
            "-p",
            prefix,
            "-c",
            "conda-forge",
            "llama.cpp=*=cpu*",
        )
    return prefix / "bin"


def llama_bench() -> Path:
    """The one on the PATH comes first, since conda-forge's is several times slower."""
    if found := shutil.which("llama-bench"):
        return Path(found)
    print("There is no llama-bench on the PATH, so this is conda-forge's, which has no AVX.")
    return llama_cpp() / "llama-bench"


def converted(name: str, *arguments: Path) -> Path:
    """A model in a peer's own format, made on first use."""
    path = cache_folder().with_name("peer-models") / name
    if not path.exists():
        run(peers_python(), "-m", f"{__package__}.conversion", path, *arguments)
    return path


def race(contenders: Mapping[str, Worker | LlamaCpp], rounds: int) -> dict[str, dict[str, list]]:
    """For each figure, each contender's values."""
    figures: dict[str, dict[str, list]] = defaultdict(lambda: defaultdict(list))
    for _ in range(rounds):
        for name, contender in contenders.items():
            for figure, value in contender.turn().items():
                figures[figure][name].append(value)
    figures["peak"] = {name: [each.peak()] for name, each in contenders.items()}
    return figures


def row(work: str, values: Mapping[str, Sequence[float]], peers: Sequence[str]) -> list[str]:
    """Medians, and the median of our value over a peer's in the same round."""

    def shown(name: str) -> str:
        median = statistics.median(values[name])
        return f"{median:,.{0 if median >= 100 else 1 if median >= 5 else 2}f}"

    def with_ratio(name: str) -> str:
        ratios = [ours / x for ours, x in zip(values["eagerops"], values[name], strict=True)]
        return f"{shown(name)} ({statistics.median(ratios):.2f})"

    return [work, shown("eagerops"), *(with_ratio(x) if x in values else "" for x in peers)]


def int4(threads: int, rounds: int) -> dict[str, Mapping]:
    folder, lengths = export("smollm2-genai-int4"), (threads, NEW_TOKENS, SHORT, LONG)
    contenders = {
        "eagerops": Worker(sys.executable, "eagerops", folder, *lengths),
        "onnxruntime-genai": Worker(builder_python(), "genai", folder, *lengths),
        "llama.cpp": LlamaCpp(llama_bench(), converted("smollm2-q4_0.gguf", llama_cpp()), threads),
    }
    return token_rows(race(contenders, rounds))


def token_rows(figures: Mapping[str, Mapping]) -> dict[str, Mapping]:
    return {
        f"int4, ms for a token after {SHORT}": figures[f"next {SHORT}"],
        f"the same after {LONG:,}": figures[f"next {LONG}"],
        f"ms to the first token of a {LONG:,}-token prompt": figures[f"first {LONG}"],
        "peak MB with that prompt": figures["peak"],
    }


def sharing(threads: int, rounds: int) -> dict[str, Mapping]:
    worker = Worker(sys.executable, "sharing", export("smollm2-genai-int4"), threads)
    return sharing_rows(race({"eagerops": worker}, rounds))


def sharing_rows(figures: Mapping[str, Mapping]) -> dict[str, Mapping]:
    return {
        "eight chats at once, throughput over one at a time": figures["batched"],
        "prompt lookup on a task that copies, speed over plain": figures["lookup"],
    }


def long_prompt(threads: int, rounds: int) -> dict[str, Mapping]:
    worker = Worker(sys.executable, "eagerops", export("smollm2"), threads, 8, 2000)
    return {"optimum's fp32 export, peak MB on 2,000 tokens": race({"eagerops": worker}, 1)["peak"]}


def t5(threads: int, rounds: int) -> dict[str, Mapping]:
    contenders = {
        "eagerops": Worker(sys.executable, "eagerops_t5", export("t5-small"), threads),
        "CTranslate2": Worker(peers_python(), "ctranslate2_t5", converted("t5-small"), threads),
    }
    figures = race(contenders, 3 * rounds)
    return {
        "t5-small in fp32, ms for 26 tokens": figures["greedy"],
        "the same with 4 beams": figures["beams"],
        "t5-small, peak MB": figures["peak"],
    }


def cuda(threads: int, rounds: int) -> dict[str, Mapping]:
    """It needs onnxruntime-genai-cuda in this environment. The peaks are of the host's memory."""
    folder, lengths = export("smollm2-genai-int4-cuda"), (threads, NEW_TOKENS, SHORT, LONG)
    contenders = {
        "eagerops": Worker(sys.executable, "eagerops", folder, *lengths, device="cuda"),
        "onnxruntime-genai": Worker(sys.executable, "genai", folder, *lengths),
    }
    rows = token_rows(race(contenders, rounds))
    worker = Worker(sys.executable, "sharing", folder, threads, device="cuda")
    return rows | sharing_rows(race({"eagerops": worker}, rounds))


def main() -> None:
    on_cpu = int4, sharing, long_prompt, t5
    parts = {part.__name__: part for part in (*on_cpu, cuda)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=parts, action="append")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--threads", type=int, default=2, help="with 1, the times are CPU time")
    arguments = parser.parse_args()
    peers = ["onnxruntime-genai", "llama.cpp", "CTranslate2"]
    chosen = [parts[name] for name in arguments.only] if arguments.only else on_cpu
    results = (part(arguments.threads, arguments.rounds) for part in chosen)
    rows = (row(work, values, peers) for each in results for work, values in each.items())
    table("In brackets, eagerops' figure over the peer's", ["work", "eagerops", *peers], rows)


if __name__ == "__main__":
    main()
