"""t5-small beside its peers. `benchmarks.generation` runs this where they are installed."""

import argparse
import json
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import torch
import transformers
from optimum.onnxruntime import ORTModelForSeq2SeqLM

from benchmarks.generation_by_hand import ByHand
from benchmarks.harness import table
from eagerops import generation
from tools.export_models import MODELS, export

REFERENCE = Path(__file__).parent.parent / "tests" / "data" / "t5-small.json"
SAMPLED = {"do_sample": True, "top_k": 0, "top_p": 0.9, "min_new_tokens": 26, "max_new_tokens": 26}
# The options of `generate`, and the hand-written loop that does the same.
WORKLOADS = {
    "greedy": ({"max_new_tokens": 48}, partial(ByHand.greedy, most=48)),
    "beams": ({"max_new_tokens": 48, "num_beams": 4}, partial(ByHand.beams, most=48, count=4)),
    "top-p": (SAMPLED, partial(ByHand.top_p, count=26, p=0.9, seed=0)),
}


def timed_in_turns(calls: dict[str, Callable[[], object]], rounds: int) -> dict[str, np.ndarray]:
    """Like `harness.race`, but for calls so long that one is a sample."""
    seconds = {name: np.zeros(rounds) for name in calls}
    for turn in range(rounds):
        for name, call in calls.items():
            time.sleep(0.1)  # The last contender's threads stop spinning.
            start = time.perf_counter()
            call()
            seconds[name][turn] = time.perf_counter() - start
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--workload", choices=WORKLOADS, action="append")
    parser.add_argument("--rounds", type=int, default=13)
    arguments = parser.parse_args()
    transformers.logging.set_verbosity_error()

    folder, case = export("t5-small"), json.loads(REFERENCE.read_bytes())["cases"][2]
    prompt, expected = np.array(case["input_ids"]), case["greedy"]["ids"][0]
    inputs = {"input_ids": torch.tensor(prompt), "attention_mask": torch.ones(prompt.shape).long()}
    ours = generation.load(folder, merged=False)
    plain, tuned = ByHand(folder), ByHand(folder, ours.device.session_options())
    optimum = ORTModelForSeq2SeqLM.from_pretrained(folder)
    pytorch = transformers.AutoModelForSeq2SeqLM.from_pretrained(MODELS["t5-small"][0])

    def contenders(options: dict, loop: Callable) -> dict[str, Callable[[], list[int]]]:
        return {
            "eagerops": lambda: ours.generate(prompt, seed=0, **options)[0].tolist(),
            "by hand": lambda: loop(plain, prompt),
            "by hand, our session options": lambda: loop(tuned, prompt),
            "optimum": lambda: optimum.generate(**inputs, **options)[0].tolist(),
            "transformers": lambda: pytorch.generate(**inputs, **options)[0].tolist(),
        }

    rows = []
    for workload in arguments.workload or WORKLOADS:
        calls = contenders(*WORKLOADS[workload])
        for name, call in calls.items():
            ids = call()
            assert len(ids) == len(expected) if workload == "top-p" else ids == expected, name
        peers = timed_in_turns(calls, arguments.rounds)
        mine = peers.pop("eagerops")
        ratios = [f"{np.median(mine / theirs):.2f}" for theirs in peers.values()]
        rows.append([workload, f"{np.median(mine) * 1e3:.0f}", *ratios])
    title = "t5-small, one sentence to 26 tokens: eagerops' time, and as a share of each peer's"
    table(title, ["decoding", "ms", *peers], rows)


if __name__ == "__main__":
    main()
