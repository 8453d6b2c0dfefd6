"""Speculative decoding, and a chat's reuse of its last turn, beside plain decoding on SmolLM2."""

import argparse
import time
from collections.abc import Callable
from functools import partial

import numpy as np

import eagerops as eo
from benchmarks.harness import table
from eagerops import generation
from tools.export_models import export

Clock = Callable[[], float]

MODELS = ("smollm2-genai-int4", "smollm2-genai-fp32", "smollm2")
NEW_TOKENS = 96
CODE = """\
def total_price(items, tax_rate):
    total = 0
    for item in items:
        if item["quantity"] <= 0:
            raise ValueError("the quantity must be positive")
        total += item["price"] * item["quantity"]
    if total > 100:
        total -= 5
    return round(total * (1 + tax_rate), 2)
"""
NOTE = (
    "The ferry to the island leaves the old harbour at a quarter past six, and takes about fifty "
    "minutes when the sea is calm. Tickets are sold on board, but bicycles must be booked a day "
    "ahead. On the island, a bus meets every boat and stops at the lighthouse, the campsite and "
    "the village shop. The last boat back leaves at nine in summer, and at five in winter."
)
TASKS = {
    "editing code": f"Rename total to amount in this function.\n```python\n{CODE}```",
    "proofreading": f"Correct any spelling mistakes in this text.\n\n{NOTE}",
    "a story, with nothing to copy": "Write a story about a lighthouse keeper.",
}


def asked(text: str) -> list[dict[str, str]]:
    return [{"role": "user", "content": text}]


def medians(calls: list[Callable[[], float]], rounds: int) -> list[float]:
    """The first call's seconds, and the others' speed as a multiple of its own, timed in turns."""
    seconds = np.array([[call() for call in calls] for _ in range(rounds)])
    return [np.median(seconds[:, 0]), *np.median(seconds[:, :1] / seconds[:, 1:], axis=0)]


def timed_reply(
    clock: Clock, llm: generation.Pipeline, task: str, replies: set[str], **options: object
) -> float:
    start = clock()
    replies.add(llm.chat(asked(task), max_new_tokens=NEW_TOKENS, cache_prompt=False, **options))
    return clock() - start


def timed_second_turn(clock: Clock, llm: generation.Pipeline, cache_prompt: bool) -> float:
    """Up to its first token, after a first turn of about 500."""
    messages = asked(f"{NOTE} {CODE}" * 3)
    reply = llm.chat(messages, max_new_tokens=8)
    messages += [{"role": "assistant", "content": reply}, *asked("When is the last boat back?")]
    start = clock()
    llm.chat(messages, max_new_tokens=1, cache_prompt=cache_prompt)
    return clock() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", choices=MODELS, action="append")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--threads", type=int, default=2, help="with 1, the times are CPU time")
    arguments = parser.parse_args()
    eo.configure(threads=arguments.threads)
    clock = time.process_time if arguments.threads == 1 else time.perf_counter
    int4 = generation.load(export(MODELS[0]))
    for name in arguments.model or MODELS:
        llm, rows = generation.load(export(name)), []
        ways = {"prompt lookup": {"prompt_lookup_num_tokens": 16}}
        if name != MODELS[0]:
            ways["int4 as assistant"] = {"assistant_model": int4}
        for label, task in TASKS.items():
            replies: set[str] = set()
            calls = [
                partial(timed_reply, clock, llm, task, replies, **x) for x in ({}, *ways.values())
            ]
            plain, *speeds = medians(calls, arguments.rounds)
            rows.append([label, f"{plain * 1e3:.0f}", *(f"{x:.2f}" for x in speeds), len(replies)])
        header = ["task", "plain, ms", *ways, "different replies"]
        table(f"{name}: speed of a whole reply, prompt included, over plain", header, rows)
        turns = [partial(timed_second_turn, clock, llm, reuses) for reuses in (False, True)]
        plain, speed = medians(turns, arguments.rounds)
        print(f"A second turn starts in {plain * 1e3:.0f} ms, or {speed:.1f} times as fast.\n")


if __name__ == "__main__":
    main()
