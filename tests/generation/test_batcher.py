"""A batcher's requests against the same calls of its pipeline."""

import itertools
import json
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import numpy as np
import pytest
from onnx import helper

import eagerops as eo
from eagerops import generation
from eagerops.generation._batching.request import MOST_UNREAD
from tests.generation import tiny, tiny_chat
from tests.helpers import run_python
from tests.pretrained import exported

ENDLESS = {"max_new_tokens": 10**9, "eos_token_id": None}
CALLS = [
    ([[3, 4, 5, 6, 7, 8, 9]], {"max_new_tokens": 5, "eos_token_id": None}),
    ([[8]], {"max_new_tokens": 17, "repetition_penalty": 1.4, "min_new_tokens": 15}),
    ([[9, 10]], {"do_sample": True, "seed": 1, "temperature": 2.0, "min_new_tokens": 12}),
    ([[0, 5, 3], [4, 4, 7]], {"eos_token_id": [1, 6], "no_repeat_ngram_size": 2}),
    ([[9, 10]], {"do_sample": True, "seed": 2, "top_p": 0.8, "num_return_sequences": 3}),
    ([[6, 3]], {"max_new_tokens": 1}),
    ([[7, 7, 2]], {"logits_processor": lambda ids, logits: -logits, "max_new_tokens": 9}),
]
JOINING = ["llama", "llama, genai"]


def tokens_of(stream):
    return [column.tolist() for column in stream]


@contextmanager
def held(batcher):
    """The batcher takes no step inside this block, so that what is sent there arrives together."""
    is_held, is_released = threading.Event(), threading.Event()

    def hold(ids, logits):
        is_held.set()
        assert is_released.wait(60)
        return logits

    stream = batcher.stream([[3]], max_new_tokens=1, logits_processor=hold)
    assert is_held.wait(60)
    try:
        yield
    finally:
        is_released.set()
    assert len([*stream]) == 1


@pytest.fixture
def batches(monkeypatch):
    """How many rows each step after a prompt has had."""
    counts, next_logits = [], generation.Decoder._next_logits

    def counted(decoder, tokens):
        counts.append(len(tokens))
        return next_logits(decoder, tokens)

    monkeypatch.setattr(generation.Decoder, "_next_logits", counted)
    return counts


@pytest.fixture(autouse=True)
def no_thread_is_left():
    yield
    assert not [thread for thread in threading.enumerate() if "batcher" in thread.name]


@pytest.mark.parametrize("layout", tiny.layouts())
def test_requests_join_and_leave_and_get_their_own_tokens(pipeline_of, layout, batches):
    pipeline = pipeline_of(layout)
    expected = [tokens_of(pipeline.stream(ids, **options)) for ids, options in CALLS]
    batches.clear()
    with generation.Batcher(pipeline, max_rows=5) as shared:
        with held(shared):
            streams = [shared.stream(ids, **options) for ids, options in CALLS]
        assert [*map(tokens_of, streams)] == expected
    assert max(batches) == (5 if layout.startswith("llama") else 3)


@pytest.mark.parametrize("layout", [*JOINING, "merged"])
def test_many_threads(pipeline_of, layout):
    def result(source, call):
        found = source.generate(call[0], **call[1], return_dict_in_generate=True)
        return found.sequences.tolist()

    beams = [[4, 9]], {"num_beams": 3, "num_return_sequences": 2}
    oversized = [[3], [4], [5], [6], [7]], {"max_new_tokens": 4, "output_scores": True}
    pipeline, calls = pipeline_of(layout), [*CALLS, beams, oversized]
    expected = [result(pipeline, call) for call in calls]
    with generation.Batcher(pipeline, 4) as shared, ThreadPoolExecutor(12) as pool:
        assert [*pool.map(lambda call: result(shared, call), calls * 4)] == expected * 4


def test_a_model_that_quantizes_its_rows_together_gets_them_apart(batches):
    model = tiny.renamed(tiny.layouts()["llama"]["model"], {"logits": "exact"})
    model.graph.output[0].name = "logits"
    rounded = ["bytes", "scale", "zero"]
    model.graph.node.append(helper.make_node("DynamicQuantizeLinear", ["exact"], rounded))
    model.graph.node.append(helper.make_node("DequantizeLinear", rounded, ["logits"]))
    pipeline = generation.Pipeline(eo.load(model, "cpu"))
    with generation.Batcher(pipeline) as shared:
        with held(shared):
            streams = [shared.stream([[token]]) for token in (3, 4, 5)]
        assert [*map(tokens_of, streams)] == [tokens_of(pipeline.stream([[x]])) for x in (3, 4, 5)]
    assert max(batches) == 1
    end = pipeline.generate([[3], [4], [5]])[0, 1].item()
    batches.clear()
    ids = pipeline.generate([[3], [4], [5]], eos_token_id=end)
    assert batches == [3] * (ids.shape[1] - 2) != []  # Nor does a row leave a call's own batch.


def test_chats(tmp_path):
    def replies(source, at):
        messages = [{"role": "user", "content": "hello " * at}]
        options = [
            {"stop_strings": ["e", "t"]},
            {"do_sample": True, "seed": at},
            {"json_schema": {"enum": ["hello", "the end", 17]}},
        ][at % 3] | {"max_new_tokens": 30}
        return source.chat(messages, **options), [*source.stream_chat(messages, **options)]

    llm = generation.load(tiny_chat.write(tmp_path))
    with generation.Batcher(llm) as shared, ThreadPoolExecutor(6) as pool:
        found = [*pool.map(lambda at: replies(shared, at), range(6))]
    assert found == [replies(llm, at) for at in range(6)]


@pytest.mark.parametrize("layout", [*JOINING, "llama, states"])
def test_a_chat_goes_on_from_the_prompt_before_it(tmp_path, layout, monkeypatch):
    def reply(source, prompt, **options):
        return source.stream_chat(
            [{"role": "user", "content": prompt}], max_new_tokens=9, **options
        )

    def noted(decoder, tokens, *others, **keywords):
        fed.append(tokens.shape[1])
        return step(decoder, tokens, *others, **keywords)

    llm, fed, step = generation.load(tiny.write(tmp_path, layout)), [], generation.Decoder.step
    llm.tokenizer = generation.Tokenizer(write_digits(tmp_path))
    prompts = ["3456789", "345677", "34567788", "9", "93"]
    expected = ["".join(reply(llm, x, cache_prompt=False)) for x in prompts]
    monkeypatch.setattr(generation.Decoder, "step", noted)
    with generation.Batcher(llm) as shared:
        with held(shared):
            streams = [reply(shared, x) for x in prompts[:-1]]
            streams.append(reply(shared, prompts[-1], cache_prompt=False))
        assert [*map("".join, streams)] == expected
    assert fed[1:] == ([7, 6, 2, 1, 2] if "states" in layout else [7, 1, 2, 1, 2])


def write_digits(folder):
    """A tokenizer whose tokens are their own digits, and whose chat is its first message."""
    vocabulary = {f"{token:x}": token for token in range(tiny.VOCABULARY)}
    definition = {"version": "1.0", "model": {"type": "BPE", "vocab": vocabulary, "merges": []}}
    (folder / "tokenizer.json").write_text(json.dumps(definition))
    (folder / "chat_template.jinja").write_text("{{ messages[0].content }}")
    return folder


def failing_at(length):
    def processor(ids, logits):
        return 1 / 0 if ids.shape[1] == length else logits

    return processor


@pytest.mark.parametrize("layout", [*JOINING, "merged"])
def test_a_bad_request_harms_no_other(pipeline_of, layout):
    pipeline, (ids, options) = pipeline_of(layout), CALLS[1]
    bad = [
        ([[99]], {}, "vocabulary"),
        ([[3]], {"logits_processor": failing_at(1)}, "division by zero"),
        ([[3]], {"logits_processor": failing_at(4)}, "division by zero"),
        ([[3]], {"no_repeat_ngram_size": 1}, "no token to choose"),
        ([[3]], {"logits_processor": lambda *_: shared.generate([[3]])}, "cannot call the batcher"),
    ]
    with generation.Batcher(pipeline) as shared:
        with pytest.raises(TypeError, match="num_beam"):
            shared.generate([[3]], num_beam=2)
        with held(shared):
            good = shared.stream(ids, **options)
            streams = [shared.stream(x, eos_token_id=None, **own) for x, own, _ in bad]
        for stream, (*_, message) in zip(streams, bad, strict=True):
            with pytest.raises(Exception, match=message):
                tokens_of(stream)
        assert tokens_of(good) == tokens_of(pipeline.stream(ids, **options))


@pytest.mark.parametrize("layout", JOINING)
def test_a_row_that_the_model_fails_on_ends_alone(pipeline_of, layout, monkeypatch):
    pipeline, next_logits = pipeline_of(layout), generation.Decoder._next_logits
    expected = [tokens_of(pipeline.stream(ids, **options)) for ids, options in CALLS[:4]]

    def failing(decoder, tokens):
        logits = next_logits(decoder, tokens)
        if decoder.lengths.max() > 33:
            raise eo.Error("the row is too long")
        return logits

    monkeypatch.setattr(generation.Decoder, "_next_logits", failing)
    with generation.Batcher(pipeline) as shared:
        with held(shared):
            bad = shared.stream([[5] * 30], **ENDLESS)
            good = [shared.stream(ids, **options) for ids, options in CALLS[:4]]
        with pytest.raises(eo.Error, match="too long"):
            tokens_of(bad)
        assert [*map(tokens_of, good)] == expected


@pytest.mark.parametrize("how", ["close", "drop", "drop unread"])
def test_a_cancelled_stream_gives_up_its_row_at_once(llama, how):
    steps = []

    def counted(ids, logits):
        steps.append(ids.shape[1])
        return logits

    with generation.Batcher(llama, max_rows=2) as shared:
        stream = shared.stream([[3]], logits_processor=counted, **ENDLESS)
        if how != "drop unread":
            next(stream)
        with held(shared):
            stream.close() if how == "close" else (stream := None)
            count = len(steps)
        assert shared.generate([[4], [5]]).tolist() == llama.generate([[4], [5]]).tolist()
    assert len(steps) <= count + 1


@pytest.mark.parametrize("layout", [*JOINING, "merged"])
def test_an_unread_stream_makes_way_and_goes_on_later(pipeline_of, layout, batches):
    pipeline, count = pipeline_of(layout), MOST_UNREAD + 20
    options = {"do_sample": True, "temperature": 3.0, **ENDLESS}
    with generation.Batcher(pipeline, max_rows=2) as shared:
        unread = [shared.stream([[3] * at], seed=at, **options) for at in (1, 4)]
        assert shared.generate([[4]]).tolist() == pipeline.generate([[4]]).tolist()
        assert sum(batches) < 2 * MOST_UNREAD + 40
        for at, stream in zip((1, 4), unread, strict=True):
            alone = pipeline.stream([[3] * at], seed=at, **options)
            found, expected = (tokens_of(itertools.islice(x, count)) for x in (stream, alone))
            assert found == expected


def test_padding_leaves_with_the_row_that_needed_it(llama, monkeypatch):
    lengths, next_logits = [], generation.Decoder._next_logits

    def noted(decoder, tokens):
        lengths.append(decoder.length)
        return next_logits(decoder, tokens)

    monkeypatch.setattr(generation.Decoder, "_next_logits", noted)
    with generation.Batcher(llama) as shared:
        with held(shared):
            long = shared.stream([[3] * 50], max_new_tokens=2, eos_token_id=None)
            short = shared.stream([[3]], max_new_tokens=6, eos_token_id=None)
        assert [len([*x]) for x in (long, short)] == [2, 6]
    assert (lengths[0], lengths[-1]) == (50, 5)


def test_the_queue_is_bounded_and_holds_its_own_copies(llama):
    prompt = np.array([[5, 6]])
    with generation.Batcher(llama, max_rows=1, max_waiting=2) as shared:
        with held(shared):
            first, second = shared.stream(prompt), shared.stream(prompt)
            with pytest.raises(generation.QueueFullError, match="2 requests are waiting"):
                shared.generate(prompt)
            second.close()
            third = shared.stream(prompt)
            prompt[:] = 3
        assert tokens_of(first) == tokens_of(third) == tokens_of(llama.stream([[5, 6]]))


def test_closing_ends_every_request(llama):
    with generation.Batcher(llama, max_rows=1) as shared:
        paused = shared.stream([[3]], **ENDLESS)
        running = shared.stream([[4]], **ENDLESS)
        next(running)
        waiting = shared.stream([[5]], **ENDLESS)
    for stream in paused, running, waiting:
        with pytest.raises(generation.ClosedError):
            tokens_of(stream)
    with pytest.raises(generation.ClosedError):
        shared.generate([[3]])
    shared.close()


def test_a_batcher_that_is_never_closed_keeps_no_thread(llama):
    shared = generation.Batcher(llama)
    for _ in range(2):
        assert shared.generate([[3]]).tolist() == llama.generate([[3]]).tolist()
        shared._worker._thread.join(60)
        assert not shared._worker._thread.is_alive()


@pytest.mark.cpu_only
def test_ctrl_c_cancels_a_call_and_exit_waits_for_none(tmp_path):
    code = """
import signal, sys, threading
from eagerops import generation

def interrupt(ids, logits):
    if ids.shape[1] == 3:
        signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
    return logits

signal.signal(signal.SIGINT, signal.default_int_handler)
shared = generation.Batcher(generation.load(sys.argv[1]), max_rows=1)
endless = {"max_new_tokens": 10**9, "eos_token_id": None}
try:
    shared.generate([[3]], logits_processor=interrupt, **endless)
except KeyboardInterrupt:
    running = shared.stream([[4]], **endless)
    print(next(running).shape)
"""
    child = run_python(code, tiny.write(tmp_path, "llama"))
    assert (child.returncode, child.stdout, child.stderr) == (0, "(1,)\n", "")


def test_mistakes_are_named(llama):
    with pytest.raises(TypeError, match="expected a Pipeline"):
        generation.Batcher("folder")
    with pytest.raises(ValueError, match="max_rows must be at least 1"):
        generation.Batcher(llama, max_rows=0)


@pytest.mark.models
@pytest.mark.parametrize("name", ["smollm2", "smollm2-genai-fp32"])
def test_chats_with_a_pretrained_model(name, device):
    def reply(source, at):
        messages = [{"role": "user", "content": "Name a colour. " * at + f"Then count to {at}."}]
        sampling = {"do_sample": True, "seed": at} if at % 2 else {}
        return source.chat(messages, max_new_tokens=8 + 3 * at, **sampling)

    llm = generation.load(exported(name), device)
    with generation.Batcher(llm, max_rows=3) as shared, ThreadPoolExecutor(5) as pool:
        found = [*pool.map(lambda at: reply(shared, at), range(5))]
    assert found == [reply(llm, at) for at in range(5)]
