"""String ops."""

import re

import numpy as np

from tests.compiler.sweep.case import Case
from tests.compiler.sweep.elementwise import attributes_from

EMPTY = "> 0|greater than 0"
WORDS = ("", "a", "A", "the", "The", "été", "ÉTÉ", "日本", "ab12", "a,b")
TEXTS = (*WORDS, " a  b ", "a b c d", ",a,,b,", "--a---b", "日 本,é", "  ")


def strings(draw, shape, pool=TEXTS):
    return np.array(pool, object)[draw.rng.integers(len(pool), size=shape), ...]


def small_shape(draw, least_rank=0, most_rank=3):
    return draw.shape(least_rank, most_rank, size=500)


def concat(draw):
    shape = small_shape(draw)
    inputs = [strings(draw, shape), strings(draw, draw.broadcastable(shape))]
    return Case(inputs[:: draw.choice(1, -1)], formula=lambda x, y: np.array(x + y, object))


def full_match(draw):
    patterns = ("", "a", "a|the", r"[a-z]+\d*", "..", "(?i)été", ".*,.*", "(?s)a.b.c", "^a$")
    return Case(
        [strings(draw, small_shape(draw))],
        {"pattern": draw.choice(*patterns)},
        formula=lambda x, pattern: np.vectorize(
            lambda text: bool(re.fullmatch(pattern, text)), [bool]
        )(x),
    )


def split(x, delimiter, maxsplit):
    texts = x.flat if delimiter else map(str.strip, x.flat)
    rows = [text.split(delimiter or None, -1 if maxsplit is None else maxsplit) for text in texts]
    width = max(map(len, rows), default=0)
    parts = np.array([row + [""] * (width - len(row)) for row in rows], object)
    return parts.reshape(*x.shape, width), np.array([*map(len, rows)], int).reshape(x.shape)


def splitting(draw):
    choices = {"delimiter": (None, "", " ", ",", "--", "本"), "maxsplit": (None, None, 0, 1, 2)}
    pool = draw.choice(TEXTS, TEXTS, [""], ["a\tb\nc", "a"])
    x, attributes = strings(draw, small_shape(draw), pool), attributes_from(draw, choices)
    return Case([x], attributes, 2, formula=split, may_refuse="not at tabs")


def normalize(x, stopwords, is_case_sensitive, case_change_action):
    fold = str if is_case_sensitive else str.lower
    change = {"NONE": str, "LOWER": str.lower, "UPPER": str.upper}[case_change_action]
    kept = [change(word) for word in x.flat if fold(word) not in map(fold, stopwords or ())]
    return np.array(kept or [""], object).reshape(*x.shape[:-1], -1)


def normalizing(draw):
    shape = ([draw.tied(1)] if draw.flag() else []) + small_shape(draw, 1, 1)
    choices = {
        "stopwords": (None, ["the"], ["A", "été"], ["a", "A", "a"], list(WORDS)),
        "is_case_sensitive": (0, 1),
        "case_change_action": ("NONE", "LOWER", "UPPER"),
    }
    return Case(
        [strings(draw, shape, WORDS)],
        attributes_from(draw, choices),
        formula=normalize,
        may_refuse=EMPTY if 0 in shape else "",
    )


def tf_idf(draw):
    grams = [(1,), (3,), (1, 2), (2, 2), (0, 1), (1, 2, 0), (2, 2, 2)]
    tokens = draw.rng.integers(0, 4, small_shape(draw, 1, 2))
    least = draw.integer(1, 3)
    attributes = {
        "min_gram_length": least,
        "max_gram_length": draw.integer(least, 3),
        "max_skip_count": draw.choice(0, 1, 3),
        "mode": draw.choice("TF", "IDF", "TFIDF"),
        "ngram_counts": [0, 2, 8],
        "ngram_indexes": draw.rng.permutation(len(grams)).tolist(),
        "weights": draw.choice(None, [0.5, 2.0, 3.0, -1.0, 0.25, 4.0, 8.0]),
    }

    def count(row, gram, skips):
        reach = len(gram) - 1
        return sum(
            tuple(row[start : start + reach * step + 1 : step]) == gram
            for step in range(1, skips + 2 if reach else 2)
            for start in range(len(row))
        )

    def formula(x, mode, weights, ngram_indexes, max_skip_count, **lengths):
        result = np.zeros((*tokens.shape[:-1], len(grams)))
        for at in np.ndindex(tokens.shape[:-1]):
            for gram, index in zip(grams, ngram_indexes, strict=True):
                if lengths["min_gram_length"] <= len(gram) <= lengths["max_gram_length"]:
                    result[(*at, index)] = count(tokens[at].tolist(), gram, max_skip_count)
        scale = 1 if mode == "TF" or not weights else np.array(weights)[np.argsort(ngram_indexes)]
        return (np.minimum(result, 1) if mode == "IDF" else result) * scale

    pool = [token for gram in grams for token in gram]
    if draw.flag():
        attributes["pool_strings"] = [WORDS[token] for token in pool]
        x = np.array(WORDS, object)[tokens]
    else:
        attributes["pool_int64s"], x = pool, tokens.astype(draw.dtype())
    return Case([x], attributes, formula=formula, may_refuse="" if x.size else EMPTY)


GENERATORS = {
    "RegexFullMatch": full_match,
    "StringConcat": concat,
    "StringNormalizer": normalizing,
    "StringSplit": splitting,
    "TfIdfVectorizer": tf_idf,
}
