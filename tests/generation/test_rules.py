import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import eagerops as eo
from eagerops import generation
from tests.generation import oracle
from tests.helpers import assert_same

SIZE = 5
LOGITS = np.random.default_rng(0).normal(0, 2, (2, SIZE)).astype(np.float32)
tokens = st.integers(0, SIZE - 1)
histories = st.integers(0, 12).flatmap(
    lambda length: st.lists(
        st.lists(st.integers(0, 2), min_size=length, max_size=length), min_size=2, max_size=2
    )
)


def by_rows(rule, ids):
    return np.array([rule(*row) for row in zip(LOGITS, ids, strict=True)], np.float32)


@given(histories, st.sampled_from([0.5, 1, 1.3]))
def test_repetition_penalty(ids, penalty):
    got = generation.repetition_penalty(LOGITS, np.array(ids, np.int32), penalty)
    assert_same(got, by_rows(lambda x, row: oracle.penalized(x, row, penalty), ids), ulps=2)


@given(histories, st.integers(1, 4) | st.sampled_from([12, 13, 10**5, 10**30]))
def test_no_repeat_ngram(ids, size):
    def rule(x, row):
        return oracle.without(x, oracle.completing(row, oracle.ngrams(row, size)))

    assert_same(generation.no_repeat_ngram(LOGITS, np.array(ids, int), size), by_rows(rule, ids))


@given(histories, st.lists(st.lists(st.integers(0, 2), min_size=1, max_size=3), max_size=5))
def test_bad_words(ids, words):
    expected = by_rows(lambda x, row: oracle.without(x, oracle.completing(row, words)), ids)
    assert_same(generation.bad_words(LOGITS, np.array(ids, int), words), expected)


@given(st.lists(tokens, max_size=4), st.sampled_from([eo.float16, eo.float32, eo.float64]))
def test_suppressing_and_forcing(chosen, dtype):
    logits, listed = LOGITS.astype(dtype), np.isin(np.arange(SIZE), chosen)
    assert_same(generation.suppress_tokens(logits, chosen), np.where(listed, -np.inf, logits))
    if chosen:
        expected = np.where(listed, np.zeros_like(logits), -np.inf)
        assert_same(generation.force_tokens(logits, chosen), expected)
        assert_same(generation.allow_tokens(logits, chosen), np.where(listed, logits, -np.inf))
    np.testing.assert_array_equal(logits, LOGITS.astype(dtype))


@pytest.mark.parametrize(
    ("name", "value"),
    [("temperature", 0.5)]
    + [("top_k", k) for k in (1, 3, 4, 99)]
    + [(name, p) for name in ("top_p", "min_p") for p in (0, 0.1, 0.6, 0.95, 1)],
)
def test_filters(name, value):
    logits = np.float32([[1, 3, 1, -np.inf, 2, 0], [0.5, -np.inf, -np.inf, 3.5, 3, 4]])
    got = oracle.softmax(getattr(generation, name)(logits, value).numpy())
    expected = [oracle.distribution(row, **{name: value}) for row in logits]
    np.testing.assert_allclose(got, expected, rtol=1e-5)


def test_rules_can_be_fused():
    def ruled(logits, ids):
        logits = generation.repetition_penalty(logits, ids, 1.3)
        logits = generation.no_repeat_ngram(generation.suppress_tokens(logits, [4]), ids, 2)
        logits = generation.bad_words(logits, ids, [[0, 1, 0, 3], [1, 2]])
        logits = generation.top_k(generation.temperature(logits, 2), 3)
        return generation.min_p(generation.top_p(logits, 0.9), 0.1)

    fused = eo.fuse(ruled)
    for ids in ([[0], [1]], [[0, 1, 0], [2, 2, 2]], [[3, 2, 1, 3], [1, 0, 2, 1]]):
        assert_same(fused(LOGITS, np.array(ids)), ruled(LOGITS, ids).numpy(), ulps=2)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: generation.top_k(LOGITS[0], 1), r"must be \[batch, vocabulary\]"),
        (lambda: generation.top_k([[1, 2]], 1), "must be floats"),
        (lambda: generation.top_k(LOGITS, 0), "top_k must be at least 1"),
        (lambda: generation.top_p(LOGITS, 1.5), "from 0 to 1"),
        (lambda: generation.temperature(LOGITS, 0), "above 0"),
        (lambda: generation.suppress_tokens(LOGITS, [SIZE]), "outside the vocabulary of 5"),
        (lambda: generation.suppress_tokens(LOGITS, [-1]), "at least 0"),
        (lambda: generation.suppress_tokens(LOGITS, "1"), "must be an integer, not '1'"),
        (lambda: generation.force_tokens(LOGITS, []), "at least one token"),
        (lambda: generation.bad_words(LOGITS, [[1], [1]], [1, 2]), "must be a list"),
        (lambda: generation.repetition_penalty(LOGITS, [[1]], 2), "a row for each"),
    ],
)
def test_mistakes_are_named(call, message):
    with pytest.raises(eo.Error, match=message):
        call()
