"""Any sequence of steps, forks, rewinds and changes of rows gives each row's own logits."""

import copy
import pickle

import numpy as np
import pytest

import eagerops as eo
from eagerops import generation
from eagerops._core.access import data_of
from eagerops.generation import _buffers, _feeding
from eagerops.generation._wiring import Stage
from tests.generation import oracle, tiny
from tests.trace.ways import assert_all_ways_agree

ALONE = [layout for layout in tiny.layouts() if layout.startswith("llama")]
PACKED = [layout for layout in ALONE if "genai" in layout]


@pytest.fixture
def small_steps(monkeypatch):
    """So that a few tokens are enough to be fed in pieces, and to outgrow the buffers."""
    monkeypatch.setattr(_feeding, "PIECE", 4)
    monkeypatch.setattr(_buffers, "_GROWTH", 4)


@pytest.fixture
def genai(pipeline_of):
    return pipeline_of("llama, genai")


class Checked:
    """A decoder beside the tokens of its rows, with None for padding."""

    def __init__(self, decoder, rows):
        self.decoder, self.rows = decoder, rows

    def step(self, tokens, mask=None, keep=0):
        logits = self.decoder.step(tokens, mask, logits_to_keep=keep).numpy()
        new = np.where(1 if mask is None else mask, np.array(tokens, object), None)
        self.rows = [[*row, *more] for row, more in zip(self.rows, new, strict=True)]
        assert logits.shape[:2] == (len(new), min(keep or new.shape[1], new.shape[1]))
        for found, row in zip(logits, self.rows, strict=True):
            real = [token is not None for token in row[-len(found) :]]
            if any(real):
                expected = oracle.logits([token for token in row if token is not None])
                np.testing.assert_allclose(found[real], expected[-sum(real) :], atol=1e-3)
        assert self.decoder.length == len(self.rows[0])
        assert self.decoder.lengths.tolist() == [len(x) - x.count(None) for x in self.rows]

    def random_step(self, random):
        shape = len(self.rows), random.choice([1, 1, 2, 3, 9])
        mask = random.random(shape) < 0.7 if random.random() < 0.4 else None
        self.step(random.integers(tiny.VOCABULARY, size=shape), mask, int(random.integers(3)))


def joined(one, other):
    decoder = generation.Decoder._joined([one.decoder, other.decoder])
    rows = [([None] * decoder.length + row)[-decoder.length :] for row in one.rows + other.rows]
    return Checked(decoder, rows)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("layout", ALONE)
def test_random_uses(pipeline_of, small_steps, layout, seed):
    random, pipeline = np.random.default_rng(seed), pipeline_of(layout)

    def begun():
        new = Checked(pipeline.start(), [[]] * random.integers(1, 4))
        new.random_step(random)
        new.step([[3]] * len(new.rows))
        return new

    alive = [begun()]
    for _ in range(25):
        one, use = alive[random.integers(len(alive))], random.integers(7)
        if use == 0:
            alive = [*alive[-2:], Checked(copy.copy(one.decoder), one.rows)]
        elif use == 1:
            order = random.integers(len(one.rows), size=random.integers(1, 4))
            one.decoder.reorder(order)
            one.rows = [one.rows[row] for row in order]
        elif use == 2 and "states" not in layout:
            length = int(random.integers(1, len(one.rows[0]) + 1))
            one.decoder.truncate(length)
            one.rows = [row[:length] for row in one.rows]
        elif use == 3 and len(one.rows) < 4:
            assert one.decoder._can_join()
            alive = [*alive[-2:], joined(one, begun())]
        else:
            one.random_step(random)
    for one in alive:
        one.random_step(random)


@pytest.mark.parametrize("layout", [x for x in tiny.layouts() if "states" not in x])
def test_truncating_rewinds(pipeline_of, layout):
    source = None if layout in ALONE else [3, 4, 5]
    decoder = pipeline_of(layout).start(input_ids=source and [source])
    for length, tokens in [(0, [2, 3, 4, 5]), (2, [2, 3, 7, 8]), (4, [2, 3, 7, 8, 9]), (0, [6, 7])]:
        decoder.truncate(length)
        logits = decoder.step([tokens[length:]])[0].numpy()
        np.testing.assert_allclose(logits, oracle.logits(tokens, source)[length:], atol=2e-4)
    for wrong in (-1, 3):
        with pytest.raises(ValueError, match=f"cannot truncate 2 tokens to {wrong}"):
            decoder.truncate(wrong)


def test_a_state_cannot_be_rewound(pipeline_of):
    one = Checked(pipeline_of("llama, states").start(), [[]])
    one.step([[3, 4]])
    with pytest.raises(eo.UnsupportedError, match=r"'past_conv\.0' cannot be rewound"):
        one.decoder.truncate(1)
    one.decoder.truncate(0)
    Checked(one.decoder, [[]]).step([[5]])


def test_rows_of_an_encoders_decoder_cannot_be_joined(translator):
    decoder = translator.start(input_ids=[[3, 4]])
    decoder.step([[2]])
    assert not decoder._can_join()


def buffers_of(decoder):
    return [data_of(x) for x in decoder._cache.growing.values()]


@pytest.mark.only_on("cpu", "webgpu")  # CUDA has this attention in half precision alone.
def test_the_cache_is_updated_in_place_and_grows_in_steps(genai, device):
    one = Checked(genai.start(), [[]])
    for _ in range(10):
        one.step([[3] * 6])
    first = buffers_of(one.decoder)
    with eo.profile() as profile:
        one.decoder.truncate(59)
        one.decoder.step([[3]])
    assert all(a is b for a, b in zip(first, buffers_of(one.decoder), strict=True))
    copied = sum(event.bytes_to_host + event.bytes_to_device for event in profile.rows)
    assert copied < first[0].size
    one.step([[4] * 6])
    assert [first[0].shape[2], buffers_of(one.decoder)[0].shape[2]] == [64, 128]


def test_what_others_hold_never_changes(genai):
    one = Checked(genai.start(), [[]])
    one.step([[3, 4, 5]])
    held = one.decoder.cache
    values = {name: x.numpy().copy() for name, x in held.items()}
    assert {x.shape for x in held.values()} == {(1, tiny.KV_HEADS, 3, tiny.WIDE_HEAD)}
    forks = [copy.copy(one.decoder), pickle.loads(pickle.dumps(one.decoder))]
    for _ in range(2):
        one.decoder.truncate(1)
        Checked(one.decoder, [[3]]).step([[6, 7, 8]])
        for name, x in held.items():
            np.testing.assert_array_equal(x.numpy(), values[name])
        Checked(forks.pop(0), [[3, 4, 5]]).step([[9]])


@pytest.mark.parametrize("layout", ["llama", "llama, genai", "llama, embeddings"])
def test_a_prompt_goes_in_pieces_and_has_only_its_last_logits(pipeline_of, monkeypatch, layout):
    pipeline, shapes = pipeline_of(layout), []
    run = Stage.run

    def noting(stage, values, outputs):
        results = run(stage, values, outputs)
        if "logits" in outputs:
            shapes.append((values["input_ids"].shape[1], results[0].shape[1]))
        return results

    monkeypatch.setattr(Stage, "run", noting)
    prompt = np.random.default_rng(0).integers(2, tiny.VOCABULARY, size=_feeding.PIECE + 9).tolist()
    expected = oracle.greedy(prompt, False, max_new_tokens=1)
    assert pipeline.generate([prompt], max_new_tokens=1).tolist() == [expected]
    assert shapes == [(_feeding.PIECE, 1), (9, 1)]


@pytest.mark.cpu_only
@pytest.mark.parametrize("layout", [*PACKED, "llama, states"])
def test_padded_steps_fuse_and_export(pipeline_of, layout):
    def program(prompt, mask, more):
        decoder = pipeline_of(layout).start()
        first = decoder.step(prompt, mask, logits_to_keep=1)
        return eo.concat([first, decoder.step(more)], axis=1).argmax(-1)

    def expected(prompt, mask, more):
        rows = [
            [*row[real == 1], *rest] for row, real, rest in zip(prompt, mask, more, strict=True)
        ]
        return np.array([oracle.logits(row)[-1 - more.shape[1] :].argmax(-1) for row in rows])

    calls = [
        ([[0, 0, 4], [5, 6, 7]], [[0, 0, 1], [1, 1, 1]], [[8, 9], [3, 4]]),
        ([[3, 9, 4, 5]], [[1, 0, 1, 1]], [[7]]),
        ([[3], [4], [5]], [[1], [1], [1]], [[6, 7, 8]] * 3),
    ]
    assert_all_ways_agree(program, *calls, oracle=expected)


@pytest.mark.cpu_only
@pytest.mark.parametrize("layout", ["llama", "llama, genai"])
def test_a_fused_function_continues_and_rewinds_an_eager_decoder(pipeline_of, layout):
    @eo.fuse
    def replace_the_last(decoder, tokens):
        decoder.truncate(decoder.length - 1)
        decoder.step(tokens)

    one = Checked(pipeline_of(layout).start(), [[], []])
    one.step([[0, 3, 4], [5, 6, 7]], [[0, 1, 1], [1, 1, 1]])
    for token in (8, 9):
        replace_the_last(one.decoder, eo.asarray([[token], [token]]))
        one.rows = [[*row[:-1], token] for row in one.rows]
        one.step([[2], [3]])
