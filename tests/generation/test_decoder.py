import copy

import numpy as np
import onnx
import pytest

import eagerops as eo
from eagerops import generation
from eagerops._core.access import is_on_host
from tests.generation import oracle, tiny
from tests.helpers import model_from
from tests.trace.ways import assert_all_ways_agree, counting

SOURCES = [[3, 4, 5, 6], [7, 8, 9, 3]]


def assert_logits(got, rows, sources=None):
    """`got` is for the last positions of these whole rows."""
    for found, row, source in zip(got.numpy(), rows, sources or [None] * len(rows), strict=True):
        np.testing.assert_allclose(found, oracle.logits(row, source)[-len(found) :], atol=2e-4)


def started(pipeline_of, layout):
    sources = None if layout.startswith("llama") else SOURCES
    return pipeline_of(layout).start(input_ids=sources), sources


@pytest.mark.parametrize("layout", tiny.layouts())
def test_steps_of_any_length_give_the_logits_of_the_whole(pipeline_of, layout):
    decoder, sources = started(pipeline_of, layout)
    rows = np.random.default_rng(0).integers(tiny.VOCABULARY, size=(2, 8))
    for start, stop in [(0, 3), (3, 4), (4, 7), (7, 8)]:
        logits = decoder.step(rows[:, start:stop])
        assert (logits.shape, decoder.length) == ((2, stop - start, tiny.VOCABULARY), stop)
        assert_logits(logits, rows[:, :stop], sources)


@pytest.mark.parametrize("layout", tiny.layouts())
def test_rows_can_be_repeated_swapped_and_dropped(pipeline_of, layout):
    decoder, sources = started(pipeline_of, layout)
    random, rows = np.random.default_rng(1), [[2], [5]]
    decoder.step(rows)
    for order in ([0, 0, 1, 1], [1, 0, 3, 3], [0, 1, 2, 3], [3, 2, 1, 0], [2]):
        decoder.reorder(eo.asarray(order))
        rows = [[*rows[row], int(random.integers(tiny.VOCABULARY))] for row in order]
        sources = sources and [sources[row] for row in order]
        assert_logits(decoder.step([row[-1:] for row in rows]), rows, sources)


def test_rows_can_be_repeated_before_the_first_step(translator):
    decoder = translator.start(input_ids=SOURCES)
    decoder.reorder([1, 1, 0])
    rows = [[2], [3], [4]]
    assert_logits(decoder.step(rows), rows, [SOURCES[1], SOURCES[1], SOURCES[0]])


def test_siblings_trading_places_leave_the_cross_attention_alone(translator):
    decoder = translator.start(input_ids=SOURCES)
    decoder.step([[2], [2]])
    decoder.reorder([0, 0, 1, 1])
    before = decoder.cache
    decoder.reorder([1, 0, 3, 2])
    assert all((decoder.cache[name] is x) == (".encoder." in name) for name, x in before.items())


@pytest.mark.parametrize("layout", ["llama", "llama, two files", "llama, no cache"])
def test_padding_moves_no_position(pipeline_of, layout):
    decoder = pipeline_of(layout).start()
    decoder.step([[0, 0, 4], [5, 6, 7]], [[0, 0, 1], [1, 1, 1]])
    decoder.step([[8, 9], [0, 3]], np.array([[True, True], [False, True]]))
    decoder.reorder([1, 0])
    assert_logits(decoder.step([[10], [11]]), [[5, 6, 7, 3, 10], [4, 8, 9, 11]])


@pytest.mark.parametrize("layout", ["three files", "merged", "llama"])
def test_the_cache_stays_on_the_device(pipeline_of, layout, device):
    decoder, sources = started(pipeline_of, layout)
    decoder.step([[2, 3], [4, 5]])
    decoder.reorder([1, 0, 0])
    logits = decoder.step([[6], [7], [8]])
    assert len(decoder.cache) == tiny.LAYERS * (4 if sources else 2)
    for name, entry in decoder.cache.items():
        assert entry.shape == (3, tiny.KV_HEADS, 4 if ".encoder." in name else 3, tiny.HEAD)
        assert entry.device is logits.device is device
        assert is_on_host(entry) == (str(device) == "cpu")


def test_the_callers_arrays_can_be_filled_again(pipeline_of):
    decoder, tokens = pipeline_of("llama, no cache").start(), np.array([[3]])
    decoder.step(tokens)
    tokens[:] = 4
    assert_logits(decoder.step(tokens), [[3, 4]])


def test_a_copy_goes_its_own_way(llama):
    decoder = llama.start()
    decoder.step([[3, 4]])
    fork = copy.copy(decoder)
    assert_logits(fork.step([[5]]), [[3, 4, 5]])
    assert_logits(decoder.step([[6]]), [[3, 4, 6]])


@pytest.mark.cpu_only  # Other providers do not check an index.
def test_a_failed_step_changes_nothing(llama):
    decoder = llama.start()
    decoder.step([[3, 4]])
    with pytest.raises(eo.Error, match="out of"):
        decoder.step([[tiny.VOCABULARY]])
    assert_logits(decoder.step([[5]]), [[3, 4, 5]])


def test_other_names_can_be_mapped():
    model = tiny.layouts()["llama"]["model"]
    values = (*model.graph.input, *model.graph.output)
    names = {f"value_{at}": value.name for at, value in enumerate(values)}
    strange = eo.load(tiny.renamed(model, {usual: own for own, usual in names.items()}))
    with pytest.raises(ValueError, match=r"no input 'input_ids', only value_0.*names="):
        generation.Decoder(strange)
    decoder = generation.Decoder(strange, names=names)
    decoder.step([[3, 4]])
    assert_logits(decoder.step([[5]]), [[3, 4, 5]])


def test_an_input_that_it_cannot_supply_is_named():
    model = eo.load(tiny.renamed(tiny.layouts()["llama"]["model"], {"position_ids": "places"}))
    with pytest.raises(ValueError, match="needs 'places'"):
        generation.Decoder(model)
    with pytest.raises(ValueError, match="no input 'place'; did you mean 'places'"):
        generation.Decoder(model, place=[[0, 1]])
    assert_logits(generation.Decoder(model, places=[[0, 1]]).step([[3, 4]]), [[3, 4]])


def test_half_of_a_pair_cannot_make_its_cross_attention():
    later = eo.load(tiny.layouts()["three files"]["decoder_with_past_model"])
    with pytest.raises(ValueError, match=r"needs 'past_key_values\.0\.encoder\.key'"):
        generation.Decoder(later, encoder_attention_mask=[[1]])


def test_a_cache_with_no_output_is_named():
    model = tiny.renamed(tiny.layouts()["llama"]["model"], {"present.1.key": "keys"})
    with pytest.raises(ValueError, match=r"no output 'present\.1\.key' to feed"):
        generation.Decoder(eo.load(model))


def test_a_cache_of_unknown_shape_can_be_given():
    model = onnx.ModelProto.FromString(tiny.layouts()["llama"]["model"].SerializeToString())
    model.graph.input[3].type.tensor_type.shape.dim[3].dim_param = "head"
    name, model = model.graph.input[3].name, eo.load(model)
    with pytest.raises(ValueError, match=f"an empty '{name}'.*pass one"):
        generation.Decoder(model).step([[3]])
    with pytest.raises(ValueError, match="must start empty"):
        generation.Decoder(model, **{name: np.zeros((1, 2, 1, 4), np.float32)})
    decoder = generation.Decoder(model, **{name: np.zeros((1, 2, 0, 4), np.float32)})
    decoder.step([[3]])
    assert_logits(decoder.step([[4]]), [[3, 4]])


def test_stacked_half_precision_caches_and_cache_positions():
    # The logits are the sum of token times position so far.
    model = model_from("""
        g (int64[B, T] input_ids, int64[T] cache_position, float16[2, B, 1, P, 1] past_0)
        => (float16[B, 1] logits, float16[2, B, 1, Q, 1] present_0)
        <int64[3] around = {0, 2, 4}> {
            product = Mul(input_ids, cache_position)
            half = Cast<to = 10>(product)
            one = Unsqueeze(half, around)
            both = Concat<axis = 0>(one, one)
            present_0 = Concat<axis = 3>(past_0, both)
            others = Constant<value_ints = [0, 3, 4]>()
            logits = ReduceSum<keepdims = 0>(present_0, others)
        }""")
    decoder = generation.Decoder(eo.load(model))
    decoder.step([[1, 2], [3, 4], [5, 6]])
    decoder.reorder([2, 0])
    assert decoder.step([[7], [8]]).tolist() == [[[2 * (6 + 14)]], [[2 * (2 + 16)]]]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda d: d.step([2, 2]), r"must be \[batch, length\]"),
        (lambda d: d.step([[], []]), "not empty"),
        (lambda d: d.step([[2.0], [2.0]]), "must be integers"),
        (lambda d: d.step([[-1], [2]]), "negative token"),
        (lambda d: d.step([[2]]), "has 2 rows, but input_ids has 1"),
        (lambda d: d.step([[2], [2]], [[1, 1], [1, 1]]), r"is \[2, 2\], but its tokens are"),
        (lambda d: d.step([[2], [2]], [[0], [1]]), "cannot be padded"),
        (lambda d: d.reorder([0, 2]), r"cannot take rows \[0, 2\] of 2"),
        (lambda d: d.reorder([]), "cannot take rows"),
        (lambda d: d.reorder([0.5]), "must be an integer"),
    ],
)
def test_mistakes_are_named(translator, call, message):
    with pytest.raises(eo.Error, match=message):
        call(translator.start(input_ids=SOURCES))


def continued(decoder, prompt, steps):
    def extend(i, state):
        tokens, decoder = state
        logits = decoder.step(tokens[:, decoder.length :])[:, -1]
        return eo.concat([tokens, logits.argmax(-1)[:, None]], axis=1), decoder

    return eo.fori_loop(0, steps, extend, (prompt, decoder))[0]


def continued_by_the_oracle(prompt, steps, sources=None):
    rows = prompt.tolist()
    for at, row in enumerate(rows):
        for _ in range(steps):
            row.append(oracle.logits(row, sources and sources[at])[-1].argmax())
    return np.array(rows)


@pytest.mark.cpu_only
@pytest.mark.parametrize("layout", tiny.layouts())
def test_a_decoder_is_carried_through_a_fused_or_exported_loop(pipeline_of, layout):
    pipeline, has_encoder = pipeline_of(layout), not layout.startswith("llama")

    def program(prompt, steps, sources):
        return continued(pipeline.start(input_ids=sources if has_encoder else None), prompt, steps)

    def expected(prompt, steps, sources):
        return continued_by_the_oracle(prompt, steps, sources.tolist() if has_encoder else None)

    calls = [([[2], [5]], 3, SOURCES), ([[2, 7, 4]], 5, [[9, 3]]), ([[2, 6]], 0, [[4]])]
    assert_all_ways_agree(program, *calls, oracle=expected)


@pytest.mark.cpu_only
@pytest.mark.parametrize("layout", ["merged", "llama"])
def test_a_fused_step_advances_and_reorders_the_decoder_that_it_is_given(pipeline_of, layout):
    def step(decoder, tokens, order):
        logits = decoder.step(tokens)
        decoder.reorder(order)
        return logits

    (decoder, sources), (fused, traces) = started(pipeline_of, layout), counting(step)
    rows = [[], []]
    for token in range(2, 7):
        rows = [[*rows[0], token], [*rows[1], token + 1]]
        tokens = eo.asarray([row[-1:] for row in rows])
        assert_logits(fused(decoder, tokens, eo.asarray([1, 0])), rows, sources)
        rows, sources = rows[::-1], sources and sources[::-1]
    assert (decoder.length, len(traces)) == (5, 2)
