import itertools

import numpy as np
import pytest
from scipy import stats

import eagerops as eo
from eagerops import generation
from tests.generation import oracle, tiny

FILTERS = [
    {},
    {"temperature": 0.6},
    {"top_k": 5},
    {"top_k": 5000},
    {"top_p": 0.0},
    {"top_p": 0.8},
    {"top_p": 0.999, "temperature": 3.0},
    {"min_p": 0.01},
    {"top_k": 300, "top_p": 0.7},
    {"temperature": 1.5, "top_k": 40, "top_p": 0.9, "min_p": 0.1},
]


class EvenlySpaced(np.random.Generator):
    """With these for uniform numbers, each count is its probability's share to within one."""

    def __init__(self):
        super().__init__(np.random.PCG64())

    def random(self, size):
        return (np.arange(size[0]) / size[0]).reshape(size)


def assert_drawn_from(drawn, probabilities):
    counts = np.bincount(drawn, minlength=len(probabilities))
    assert not counts[probabilities == 0].any()
    expected = probabilities * len(drawn)
    common = expected >= 5
    observed, expected = ([*x[common], x[~common].sum()] for x in (counts, expected))
    statistic = sum((o - e) ** 2 / e for o, e in zip(observed, expected, strict=True) if e)
    assert stats.chi2.sf(statistic, common.sum()) > 1e-3


@pytest.mark.parametrize("filters", FILTERS, ids=str)
@pytest.mark.parametrize("ties", [False, True])
def test_each_token_gets_exactly_its_share(filters, ties):
    # Longer than the first two shortlists, and flat enough that some filters outgrow both.
    logits = np.random.default_rng(0).normal(0, 2.5, 1100).astype(np.float32)
    logits[::7] = -np.inf
    logits = np.minimum(logits.round(), 3) if ties else logits
    draws = 1000
    drawn = generation.sample(np.tile(logits, (draws, 1)), EvenlySpaced(), **filters).numpy()
    expected, order = oracle.distribution(logits, **filters), np.argsort(-logits, kind="stable")
    counts = np.bincount(drawn, minlength=len(logits))
    assert not counts[expected == 0].any()
    errors = counts - expected * draws
    # Most counts are small, so the error must not add up along the order of drawing either.
    assert min(abs(errors.cumsum()).max(), abs(errors[order].cumsum()).max()) < 1.01


@pytest.mark.parametrize("filters", [FILTERS[0], {"temperature": 1.4, "top_k": 6, "top_p": 0.9}])
def test_generated_pairs_follow_the_models_distribution(llama, filters):
    prompt, size = [3, 4, 5], tiny.VOCABULARY
    options = {"max_new_tokens": 2, "eos_token_id": None, "num_return_sequences": 4000}
    ids = llama.generate([prompt], do_sample=True, seed=1, **options, **filters).numpy()

    def chances(ids):
        return oracle.distribution(oracle.logits(ids)[-1], **filters)

    joint = [chances(prompt)[first] * chances([*prompt, first]) for first in range(size)]
    assert_drawn_from(ids[:, -2] * size + ids[:, -1], np.ravel(joint))


def test_a_seed_reproduces_and_no_seed_does_not(translator):
    options = {"do_sample": True, "temperature": 3.0, "min_new_tokens": 20}
    one, same, other, *unseeded = (
        translator.generate([[3, 4, 5]], seed=seed, **options).tolist()
        for seed in (7, 7, 8, None, None)
    )
    assert one == same
    assert all(a != b for a, b in itertools.combinations([one, other, *unseeded], 2))
    streamed = [token.item() for token in translator.stream([[3, 4, 5]], seed=7, **options)]
    assert streamed == one[0][1:]


def test_samples_of_a_prompt_stand_together(translator):
    sources = [[3, 4, 5], [9, 8, 7]]
    options = {"max_new_tokens": 6, "min_new_tokens": 6}
    ids = translator.generate(sources, do_sample=True, top_k=1, num_return_sequences=2, **options)
    assert ids.tolist() == [oracle.greedy(x, True, **options) for x in sources for _ in range(2)]


def test_scores_are_the_distribution_that_was_sampled(llama):
    filters = {"temperature": 2.0, "top_k": 8, "top_p": 0.9, "min_p": 0.2}
    options = {"return_dict_in_generate": True, "output_scores": True, "max_new_tokens": 3}
    found = llama.generate([[3, 4]], do_sample=True, seed=0, **options, **filters)
    (ids,) = found.sequences.tolist()
    for scores, logits in zip(found.scores, oracle.logits(ids[:-1])[1:], strict=True):
        expected = oracle.distribution(logits, **filters)
        np.testing.assert_allclose(oracle.softmax(scores.numpy()[0]), expected, rtol=1e-3)


@pytest.mark.parametrize("filters", [{}, {"top_p": 0.5}, {"top_k": 1}])
@pytest.mark.parametrize("row", [[-np.inf] * 3, [0, np.nan, 1], [0, np.inf, 1]])
def test_no_distribution_is_an_error(row, filters):
    with pytest.raises(eo.Error, match="cannot sample"):
        generation.sample([[0, 1, 2.0], row], **filters)


def test_a_generator_of_ours_draws_the_same_when_fused_and_exported():
    def drawn(logits, seed):
        kept = generation.top_k(logits, 150)
        return generation.sample(kept, eo.random.default_rng(seed), top_p=0.95)

    logits = np.random.default_rng(0).normal(size=(40, 200)).astype(np.float32)
    fused, model = eo.fuse(drawn), eo.load(eo.export(drawn, logits[:2], eo.asarray(0)))
    for rows, seed in (40, 1), (3, 2):
        arguments = eo.asarray(logits[:rows]), eo.asarray(seed)
        expected = drawn(*arguments).tolist()
        assert len({*expected}) > 1
        assert fused(*arguments).tolist() == model(*arguments)[0].tolist() == expected
    narrow = eo.asarray(logits[:, :5]), eo.asarray(1)
    assert fused(*narrow).tolist() == drawn(*narrow).tolist()


def test_a_trace_refuses_numpys_generator():
    with pytest.raises(eo.TraceError, match=r"eo\.random\.default_rng"):
        eo.fuse(generation.sample)(eo.zeros((1, 3)))
