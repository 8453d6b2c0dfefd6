"""Generating with t5-small: time beside the peers, and then sessions and memory over time."""

import argparse
import os
import subprocess
from pathlib import Path

import numpy as np
import psutil

import eagerops as eo
from benchmarks.harness import table
from eagerops import generation
from tools.export_models import export, exporter_python

ROOT = Path(__file__).resolve().parent.parent
KINDS = ({}, {"num_beams": 4}, {"do_sample": True, "top_k": 0, "top_p": 0.9})


def growth() -> None:
    pipeline, random = generation.load(export("t5-small")), np.random.default_rng(0)
    rows = []
    for count in range(1, 201):
        prompt = random.integers(2, 32000, (1, random.integers(4, 32)))
        length = int(random.integers(4, 24))
        pipeline.generate(prompt, min_new_tokens=length, max_new_tokens=length, **KINDS[count % 3])
        if count in (20, 50, 100, 150, 200):
            # Mapped weights, such as rows of the embedding, become resident as they are first read.
            memory = psutil.Process().memory_info()
            megabytes = (f"{x / 1e6:.0f}" for x in (memory.rss - memory.shared, memory.shared))
            rows.append([count, eo.cache_info().misses, *megabytes])
    header = ["generations", "models compiled", "allocated MB", "mapped MB"]
    table("Greedy, beams and sampling in turn, at changing lengths", header, rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=["race", "growth"])
    arguments, for_the_race = parser.parse_known_args()
    if arguments.only != "growth":
        # optimum and transformers pin their own dependencies, so they stay in the exporter's venv.
        command = [exporter_python(), "-m", "benchmarks.generation_race", *for_the_race]
        subprocess.run(command, cwd=ROOT, env={**os.environ, "PYTHONPATH": ""}, check=True)
    if arguments.only != "race":
        growth()


if __name__ == "__main__":
    main()
