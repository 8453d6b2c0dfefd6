"""t5-small beside its peers. `benchmarks.generation` runs this where they are installed."""

import argparse
import json
from pathlib import Path

import numpy as np
import torch
import transformers
from optimum.onnxruntime import ORTModelForSeq2SeqLM

from benchmarks.generation_by_hand import ByHand
from benchmarks.harness import race, table
from eagerops import generation
from tools.export_models import MODELS, export

REFERENCE = Path(__file__).parent.parent / "tests" / "data" / "t5-small.json"
SAMPLED = {"do_sample": True, "top_k": 0, "top_p": 0.9, "min_new_tokens": 26, "max_new_tokens": 26}
WORKLOADS = {
    "greedy": {"max_new_tokens": 48},
    "beams": {"max_new_tokens": 48, "num_beams": 4},
    "top-p": SAMPLED,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workloads", nargs="*", help=", ".join(WORKLOADS))
    parser.add_argument("--rounds", type=int, default=15)
    arguments = parser.parse_args()
    transformers.logging.set_verbosity_error()

    folder, case = export("t5-small"), json.loads(REFERENCE.read_bytes())["cases"][2]
    prompt = np.array(case["input_ids"])
    inputs = {"input_ids": torch.tensor(prompt), "attention_mask": torch.ones(prompt.shape).long()}
    ours, by_hand = generation.load(folder, merged=False), ByHand(folder)
    optimum = ORTModelForSeq2SeqLM.from_pretrained(folder)
    pytorch = transformers.AutoModelForSeq2SeqLM.from_pretrained(MODELS["t5-small"][0])
    loops = {
        "greedy": lambda: by_hand.greedy(prompt, 48),
        "beams": lambda: by_hand.beams(prompt, 48, 4),
        "top-p": lambda: by_hand.top_p(prompt, 26, 0.9, seed=0),
    }

    def contenders(workload: str) -> dict:
        options = WORKLOADS[workload]
        return {
            "eagerops": lambda: ours.generate(prompt, seed=0, **options)[0].tolist(),
            "by hand": loops[workload],
            "optimum": lambda: optimum.generate(**inputs, **options)[0].tolist(),
            "transformers": lambda: pytorch.generate(**inputs, **options)[0].tolist(),
        }

    rows = []
    for workload in arguments.workloads or WORKLOADS:
        calls, expected = contenders(workload), case["greedy"]["ids"][0]
        for name, call in calls.items():
            ids = call()
            assert len(ids) == len(expected) if workload == "top-p" else ids == expected, name
        seconds = race(calls, rounds=arguments.rounds)
        mine = seconds.pop("eagerops")
        ratios = [f"{mine / theirs:.2f}" for theirs in seconds.values()]
        rows.append([workload, f"{mine * 1e3:.0f}", *ratios])
    header = ["decoding", "eagerops, ms", "of by hand", "of optimum", "of transformers"]
    table("t5-small, one sentence to 26 tokens: eagerops' time as a share of each", header, rows)


if __name__ == "__main__":
    main()
