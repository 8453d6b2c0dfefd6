"""One contender. Once it is warm it prints a line, and then takes a turn for each line it reads.

Each runs in its own environment, and so imports its library only when it is chosen.
"""

import json
import os
import statistics
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from itertools import pairwise
from pathlib import Path

import numpy as np

Turn = Callable[[], dict[str, float]]
T5 = Path(__file__).parents[2] / "tests" / "data" / "t5-small.json"
# The first setting is the number of threads. One thread's CPU time is sound on a busy machine too.
clock = time.process_time if sys.argv[3:4] == ["1"] else time.perf_counter


def eagerops(folder: str, threads: int, new_tokens: int, *lengths: int) -> Turn:
    llm = _pipeline(folder, threads)

    def stream(prompt: np.ndarray) -> Iterator[int]:
        options = {"max_new_tokens": new_tokens + 1, "eos_token_id": None}
        return (tokens.item() for tokens in llm.stream(prompt[None], **options))

    return _streaming(stream, lengths)


def genai(folder: str, threads: int, new_tokens: int, *lengths: int) -> Turn:
    import onnxruntime_genai as og

    config = og.Config(folder)
    options = {"session_options": {"intra_op_num_threads": threads}}
    config.overlay(json.dumps({"model": {"decoder": options}}))
    model = og.Model(config)

    def stream(prompt: np.ndarray) -> Iterator[int]:
        # It reserves a cache of max_length, which by default is the model's whole context.
        settings, length = og.GeneratorParams(model), len(prompt) + new_tokens + 1
        settings.set_search_options(max_length=length, min_length=length)
        generator = og.Generator(model, settings)
        generator.append_tokens(prompt.astype(np.int32))
        while not generator.is_done():
            generator.generate_next_token()
            yield generator.get_next_tokens()[0]

    return _streaming(stream, lengths)


def sharing(folder: str, threads: int) -> Turn:
    from benchmarks import batching, guessing

    llm = _pipeline(folder, threads)
    reply = partial(guessing.timed_reply, clock, llm, guessing.TASKS["editing code"], set())
    batching.race(llm, 4, 1, clock)

    def turn() -> dict[str, float]:
        batched = float(batching.race(llm, 64, 1, clock)[3])
        return {"batched": batched, "lookup": reply() / reply(prompt_lookup_num_tokens=16)}

    return turn


def eagerops_t5(folder: str, threads: int) -> Turn:
    t5, case = _pipeline(folder, threads), json.loads(T5.read_bytes())["cases"][2]

    def translate(beams: int) -> None:
        (ids,) = t5.generate(case["input_ids"], max_new_tokens=48, num_beams=beams).tolist()
        assert ids == case["greedy"]["ids"][0]

    return _translating(translate)


def ctranslate2_t5(folder: str, threads: int) -> Turn:
    # Its converters import these if they can, which would count as its memory.
    sys.modules.update(dict.fromkeys(["torch", "transformers", "huggingface_hub"]))
    import ctranslate2

    t5 = ctranslate2.Translator(folder, compute_type="float32", intra_threads=threads)
    words = json.loads(Path(folder, "shared_vocabulary.json").read_bytes())
    case = json.loads(T5.read_bytes())["cases"][2]
    source, target = (
        [words[x] for x in ids[0]] for ids in (case["input_ids"], case["greedy"]["ids"])
    )

    def translate(beams: int) -> None:
        (result,) = t5.translate_batch([source], beam_size=beams, max_decoding_length=48)
        assert result.hypotheses[0] == target[1:-1]

    return _translating(translate)


def _pipeline(folder: str, threads: int):
    import eagerops as eo
    from eagerops import generation

    eo.configure(threads=threads)
    return generation.load(folder, os.environ["DEVICE"])


def _streaming(stream: Callable[[np.ndarray], Iterator[int]], lengths: tuple[int, ...]) -> Turn:
    prompt = np.random.default_rng(0).integers(100, 20_000, max(lengths))
    list(stream(prompt[:20]))

    def turn() -> dict[str, float]:
        figures = {}
        for length in lengths:
            moments = [clock()]
            moments += [clock() for _ in stream(prompt[:length])]
            first, *later = (1e3 * (end - start) for start, end in pairwise(moments))
            figures |= {f"first {length}": first, f"next {length}": statistics.mean(later)}
        return figures

    return turn


def _translating(translate: Callable[[int], None]) -> Turn:
    calls = {"greedy": partial(translate, 1), "beams": partial(translate, 4)}

    def turn() -> dict[str, float]:
        return {name: _milliseconds(call) for name, call in calls.items()}

    turn()
    return turn


def _milliseconds(call: Callable[[], object]) -> float:
    start = clock()
    call()
    return 1e3 * (clock() - start)


def main() -> None:
    name, folder, *settings = sys.argv[1:]
    contenders = eagerops, genai, sharing, eagerops_t5, ctranslate2_t5
    turn = {each.__name__: each for each in contenders}[name](folder, *map(int, settings))
    print(flush=True)
    for _ in sys.stdin:
        time.sleep(0.3)  # The last contender's threads stop spinning.
        print(json.dumps(turn()), flush=True)


if __name__ == "__main__":
    main()
