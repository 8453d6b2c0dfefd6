"""Eight chats with SmolLM2 in int4: through a batcher, and one at a time."""

import argparse
import statistics
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import eagerops as eo
from benchmarks.harness import table
from benchmarks.runs import runs_of
from eagerops import generation
from tools.export_models import export

QUESTIONS = (
    "Why is the sky blue?",
    "Write a short story about a lighthouse keeper who is afraid of the dark.",
    "Explain how a compiler works.",
    "I have three days in Lisbon in March, and I like food and old buildings. What should I do?",
    "How do I bake bread?",
    "Describe the water cycle to a child.",
    "What are the arguments for and against nuclear power?",
    "Write a Python function that merges two sorted lists, and explain it.",
)


def race(
    llm: generation.Pipeline, tokens: int, rounds: int, clock: Callable[[], float]
) -> list[str]:
    def seconds_of(work: Callable[[], list[str]]) -> tuple[float, list[str]]:
        start = clock()
        replies = work()
        return clock() - start, replies

    def reply(source: generation.Pipeline | generation.Batcher, question: str) -> str:
        # Of one length, so that both sides do the same work even where rounding changes a token.
        messages = [{"role": "user", "content": question}]
        return source.chat(messages, eos_token_id=None, max_new_tokens=tokens)

    alone, together = [], []
    with generation.Batcher(llm) as shared, ThreadPoolExecutor(len(QUESTIONS)) as pool:
        for _ in range(rounds):
            seconds, expected = seconds_of(lambda: [reply(llm, x) for x in QUESTIONS])
            alone.append(seconds)
            seconds, found = seconds_of(lambda: [*pool.map(lambda x: reply(shared, x), QUESTIONS)])
            together.append(seconds)
    rates = (len(QUESTIONS) * tokens / statistics.median(x) for x in (alone, together))
    gain = statistics.median(one / other for one, other in zip(alone, together, strict=True))
    same = sum(one == other for one, other in zip(expected, found, strict=True))
    return [f"{tokens}", *(f"{rate:.0f}" for rate in rates), f"{gain:.2f}", f"{same} of 8"]


def steps(llm: generation.Pipeline, clock: Callable[[], float]) -> list[list[object]]:
    """The median step of one row and of eight: the model's run, and the rest up to the next one."""
    runs = [x for x in runs_of(lambda: race(llm, 32, 1, clock), clock) if "input_ids" in x.feeds]
    rows = []
    for count in 1, len(QUESTIONS):
        pairs = [(x, after) for x, after in pairwise(runs) if x.feeds["input_ids"] == (count, 1)]
        model = statistics.median(x.seconds for x, _ in pairs)
        rest = statistics.median(after.start - x.start - x.seconds for x, after in pairs)
        rows.append([count, f"{model * 1e3:.1f}", f"{rest * 1e3:.2f}"])
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="smollm2-genai-int4", help="a name of export_models.py")
    parser.add_argument("--tokens", type=int, nargs="+", default=[64, 128], help="of each reply")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--cpu-time", action="store_true", help="on one thread, for a busy machine")
    arguments = parser.parse_args()
    clock = time.process_time if arguments.cpu_time else time.perf_counter
    eo.configure(threads=1 if arguments.cpu_time else 0)
    llm = generation.load(export(arguments.model))
    race(llm, 4, 1, clock)  # The first calls compile.
    header = ["tokens a reply", "one at a time", "batched", "ratio", "same replies"]
    rows = (race(llm, tokens, arguments.rounds, clock) for tokens in arguments.tokens)
    table(f"Eight chats with {arguments.model}, in new tokens a second", header, rows)
    table("A step, in ms", ["rows", "the model's run", "the rest"], steps(llm, clock))


if __name__ == "__main__":
    main()
