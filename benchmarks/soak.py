"""A batcher under mixed and cancelled requests: its memory and its threads over time."""

import argparse
import itertools
import random
import statistics
import threading
import time
from collections import Counter, deque
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

import psutil

import eagerops as eo
from benchmarks.batching import QUESTIONS
from benchmarks.harness import table
from eagerops import generation
from tools.export_models import export

CLIENTS, PERIODS = 12, 10
FATES = ("read", "read", "read", "closed", "dropped", "left unread", "bad")


def client(shared: generation.Batcher, seed: int, end: float, served: list[str]) -> None:
    draw = random.Random(seed)
    unread: deque[Iterator[str]] = deque(maxlen=1)
    while time.monotonic() < end:
        text = " ".join(draw.choices(QUESTIONS, k=draw.choice([1, 1, 2, 10])))
        messages, fate = [{"role": "user", "content": text}], draw.choice(FATES)
        options = {"max_new_tokens": draw.randint(1, 120), "do_sample": draw.random() < 0.5}
        if fate == "bad":
            try:
                shared.chat(messages, suppress_tokens=[10**6], **options)
            except IndexError:
                served.append(fate)
                continue
            raise AssertionError("a bad request was served")
        stream = shared.stream_chat(messages, **options)
        "".join(itertools.islice(stream, None if fate == "read" else draw.randint(0, 10)))
        if fate == "closed":
            stream.close()
        elif fate == "left unread":
            unread.append(stream)
        del stream
        served.append(fate)


def period(seconds: float) -> list[str]:
    process, end, resident, threads = psutil.Process(), time.monotonic() + seconds, [], []
    while time.monotonic() < end:
        resident.append(process.memory_info().rss / 1e6)
        threads.append(process.num_threads())
        time.sleep(0.1)
    memory = [f"{summary(resident):.0f}" for summary in (statistics.median, max)]
    return [*memory, f"{max(threads)}", f"{eo.cache_info().misses}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=60)
    parser.add_argument("--model", default="smollm2-genai-int4", help="a name of export_models.py")
    arguments = parser.parse_args()
    llm, length = generation.load(export(arguments.model)), arguments.seconds / PERIODS
    llm.chat([{"role": "user", "content": "Hi"}], max_new_tokens=4, do_sample=True)
    before, served, end = threading.active_count(), [], time.monotonic() + arguments.seconds
    with generation.Batcher(llm) as shared, ThreadPoolExecutor(CLIENTS) as pool:
        clients = [pool.submit(client, shared, seed, end, served) for seed in range(CLIENTS)]
        header = ["seconds", "median MB", "peak MB", "threads", "models compiled", "requests"]
        rows = [[f"{(at + 1) * length:.0f}", *period(length), len(served)] for at in range(PERIODS)]
        for each in clients:
            each.result()
    table(f"{CLIENTS} clients of one batcher with {arguments.model}", header, rows)
    print(f"\nRequests: {', '.join(f'{count} {fate}' for fate, count in Counter(served).items())}.")
    print(f"Python's threads: {before} before, and {threading.active_count()} after closing.")


if __name__ == "__main__":
    main()
