"""A chat's turn goes on from the cache of the last one, and gives what it would without."""

import gc
import json
import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from eagerops import generation
from eagerops.generation import _feeding
from eagerops.generation._decoder import Decoder
from tests.generation import tiny
from tests.pretrained import exported

LETTERS = "_$^abcdefghi"  # One for each token of the tiny model.
TEMPLATE = "{% for message in messages %}{{ message.content }}{% endfor %}"
OPTIONS = {"max_new_tokens": 5, "suppress_tokens": [0, 1, 2]}


def loaded(folder, layout):
    vocabulary = {letter: at for at, letter in enumerate(LETTERS)}
    model = {"type": "BPE", "vocab": vocabulary, "merges": []}
    definition = {"version": "1.0", "model": model, "decoder": {"type": "Fuse"}}
    (tiny.write(folder, layout) / "tokenizer.json").write_text(json.dumps(definition))
    (folder / "chat_template.jinja").write_text(TEMPLATE)
    return generation.load(folder)


def said(text):
    return [{"role": "user", "content": text}]


@pytest.fixture
def turn(monkeypatch):
    """Checks a reply against one without the cache, and gives it and how many tokens were fed."""
    widths, step = [], Decoder.step

    def counted(decoder, ids, *others, **options):
        widths.append(ids.shape[1])
        return step(decoder, ids, *others, **options)

    def taken(llm, text, **options):
        expected = llm.chat(said(text), cache_prompt=False, **OPTIONS, **options)
        assert widths.pop() == len(text)
        assert llm.chat(said(text), **OPTIONS, **options) == expected
        return expected, widths.pop()

    monkeypatch.setattr(Decoder, "step", counted)
    return taken


@pytest.mark.parametrize("layout", ["llama", "llama, genai", "llama, embeddings"])
def test_only_what_is_new_is_fed(tmp_path, turn, layout):
    llm = loaded(tmp_path, layout)
    reply, fed = turn(llm, "abcdef")
    assert fed == 6
    assert turn(llm, f"abcdef{reply}ghi")[1] == 1 + 3  # The reply's last token was never fed.
    assert turn(llm, "abcdef", do_sample=True, seed=1)[1] == 1
    assert turn(llm, "abcihg", prompt_lookup_num_tokens=4)[1] == 3
    assert turn(llm, "abcihgaa", num_beams=2)[1] <= 2
    assert turn(llm, "abc")[1] == 3  # Beams keep nothing.
    assert turn(llm, "ihg")[1] == 3


def test_wrong_guesses_are_not_kept(tmp_path, turn):
    llm, text = loaded(tmp_path, "llama, genai"), "abacadaeafagahaia"
    for _ in range(6):
        reply, _ = turn(llm, text, prompt_lookup_num_tokens=8, max_matching_ngram_size=1)
        text += f"{reply}a"
    assert turn(llm, text)[1] == 2


def test_a_state_goes_on_but_never_back(tmp_path, turn):
    llm = loaded(tmp_path, "llama, states")
    reply, _ = turn(llm, "abcdef")
    assert turn(llm, f"abcdef{reply}g")[1] == 2
    assert turn(llm, "abcdeg")[1] == 6


def test_a_model_that_takes_single_tokens_reuses_only_a_long_prefix(tmp_path, turn):
    llm = loaded(tmp_path, "llama, two files")
    turn(llm, "abc" * 10)
    assert turn(llm, "abc" * 9 + "ih")[1] == 2
    assert turn(llm, "abc" * 5 + "ih" * 5)[1] == 25


def test_streams_that_overlap_or_are_left(tmp_path, turn):
    llm = loaded(tmp_path, "llama, genai")
    expected, _ = turn(llm, "abcdef")
    first = llm.stream_chat(said("abcdef"), **OPTIONS)
    begun = next(first)
    assert turn(llm, "abcdii")[1] == 6  # The stream has the decoder.
    assert begun + "".join(first) == expected
    next(llm.stream_chat(said("ihgfed"), **OPTIONS))
    gc.collect()
    assert turn(llm, "ihgfea")[1] == 1


def test_a_turn_that_fails_keeps_nothing(tmp_path, turn):
    def failing(ids, logits):
        if ids.shape[1] == 8:
            raise KeyboardInterrupt
        return logits

    llm = loaded(tmp_path, "llama, genai")
    with pytest.raises(KeyboardInterrupt):
        llm.chat(said("abcdef"), logits_processor=failing, **OPTIONS)
    assert turn(llm, "abcdef")[1] == 6


def test_threads(tmp_path):
    llm = loaded(tmp_path, "llama, genai")

    def conversation(opening, **options):
        text = "abcabc" + opening
        for _ in range(6):
            text += llm.chat(said(text), **OPTIONS, **options) + opening
        return text

    expected = [conversation(x, cache_prompt=False) for x in "abcdefgh"]
    with ThreadPoolExecutor(4) as pool:
        assert [*pool.map(conversation, "abcdefgh")] == expected


def test_a_pickle_has_no_conversation(tmp_path, turn):
    llm = loaded(tmp_path, "llama")
    expected, _ = turn(llm, "abcdef")
    assert turn(pickle.loads(pickle.dumps(llm)), "abcdef") == (expected, 6)


@pytest.mark.models
@pytest.mark.parametrize(("name", "tolerance"), [("smollm2", 1e-3), ("smollm2-genai-int4", 0)])
def test_smollm2_has_the_same_logits(name, tolerance):
    llm, messages = generation.load(exported(name)), []

    def logits_and_reply(**options):
        seen = []
        watch = lambda ids, logits: seen.append(logits.numpy()) or logits  # noqa: E731
        return seen, llm.chat(messages, max_new_tokens=6, logits_processor=watch, **options)

    # The first prompt has one token more than a piece.
    filler = (
        _feeding.PIECE
        + 1
        - len(llm.tokenizer.apply_chat_template(said("a"), add_generation_prompt=True))
    )
    for text in "a" + " a" * filler, "What is the capital of Italy?":
        messages += said(text)
        expected, reply = logits_and_reply(cache_prompt=False)
        for _ in range(2):
            np.testing.assert_allclose(logits_and_reply()[0], expected, rtol=0, atol=tolerance)
        messages.append({"role": "assistant", "content": reply})
