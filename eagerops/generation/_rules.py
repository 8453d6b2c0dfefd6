"""Rules that change logits, [batch, vocabulary], before a token is chosen from them.

Each gives a new tensor, in which a token that it rules out is -inf.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from math import inf
from typing import Any

import numpy as np

import eagerops as eo
from eagerops import _dtypes as dt
from eagerops import ops
from eagerops._array import sizes
from eagerops._core.access import lengths_of
from eagerops._core.symbolic import is_symbolic, smaller
from eagerops._core.tensor import Tensor, describe
from eagerops._errors import InvalidIndexError, InvalidTypeError, InvalidValueError
from eagerops._runtime.device import CPU
from eagerops._typing import TensorLike
from eagerops.generation._arguments import fraction, positive, token_list, token_lists, whole
from eagerops.generation._keywords import Tokens


def temperature(logits: TensorLike, value: float, /) -> Tensor:
    """Divide the logits by a temperature, which sharpens them below 1 and flattens them above.

    Args:
        logits: Floats, [batch, vocabulary].
        value: The temperature, which is above 0.

    Examples:
        >>> generation.temperature([[1.0, 2.0]], 0.5).tolist()
        [[2.0, 4.0]]
    """
    return as_logits(logits) / positive("temperature", value)


def top_k(logits: TensorLike, k: int, /) -> Tensor:
    """Keep the `k` likeliest tokens and those that tie with them, and set the others to -inf.

    Args:
        logits: Floats, [batch, vocabulary].
        k: How many to keep, from 1 up.

    Examples:
        >>> generation.top_k([[1.0, 3.0, 2.0]], 2).tolist()
        [[-inf, 3.0, 2.0]]
    """
    logits = as_logits(logits)
    best, _ = ops.TopK(logits, smaller(whole("top_k", k, least=1), logits.shape[1]))
    return eo.where(logits < best[:, -1:], -inf, logits)


def top_p(logits: TensorLike, p: float, /) -> Tensor:
    """Keep the fewest likeliest tokens whose probabilities add up to `p`, and at least one.

    The others become -inf. This sorts the vocabulary, so to draw a token, `sample` is faster.

    Args:
        logits: Floats, [batch, vocabulary].
        p: The share to keep, from 0 to 1.

    Examples:
        >>> generation.top_p([[1.0, 3.0, 2.0]], 0.8).tolist()
        [[-inf, 3.0, 2.0]]
    """
    logits = as_logits(logits)
    if fraction("top_p", p) == 1:
        return eo.array(logits)
    ordered, tokens = ops.TopK(logits, logits.shape[1])
    kept = within_mass(eo.softmax(ordered.astype(eo.float64)), p)
    return ops.ScatterElements(logits, tokens, eo.where(kept, ordered, -inf), axis=1)


def min_p(logits: TensorLike, p: float, /) -> Tensor:
    """Keep the tokens that are at least `p` times as likely as the likeliest.

    The others become -inf.

    Args:
        logits: Floats, [batch, vocabulary].
        p: The least ratio, from 0 to 1.

    Examples:
        >>> generation.min_p([[1.0, 3.0, 2.0]], 0.5).tolist()
        [[-inf, 3.0, -inf]]
    """
    logits = as_logits(logits)
    relative = eo.exp(logits - logits.max(axis=1, keepdims=True))
    return eo.where(relative < fraction("min_p", p), -inf, logits)


def repetition_penalty(logits: TensorLike, input_ids: TensorLike, penalty: float, /) -> Tensor:
    """Make the tokens that a row already has less likely.

    Args:
        logits: Floats, [batch, vocabulary].
        input_ids: Each row's tokens so far, [batch, length].
        penalty: A positive logit is divided by this and a negative one is multiplied, so 1 changes
            nothing.

    Examples:
        >>> generation.repetition_penalty([[4.0, -1.0, 2.0]], [[0, 1]], 2.0).tolist()
        [[2.0, -2.0, 2.0]]
    """
    logits, ids = _with_history(logits, input_ids)
    factor = eo.asarray(positive("repetition_penalty", penalty), logits.dtype, device=logits.device)
    return _penalized(logits, ids, factor)


def no_repeat_ngram(logits: TensorLike, input_ids: TensorLike, size: int, /) -> Tensor:
    """Set to -inf each token that would repeat a run of tokens in its row.

    Args:
        logits: Floats, [batch, vocabulary].
        input_ids: Each row's tokens so far, [batch, length].
        size: The length of the runs that must not occur twice.

    Examples:
        >>> generation.no_repeat_ngram([[0.0, 0.0, 0.0]], [[1, 2, 1]], 2).tolist()
        [[0.0, 0.0, -inf]]
    """
    size = whole("no_repeat_ngram_size", size, least=1)
    logits, ids = _with_history(logits, input_ids)
    if not is_symbolic(ids.shape[1]) and size > ids.shape[1]:
        return eo.array(logits)
    # A size that no row reaches leaves no run to repeat, however large it is.
    context = smaller(min(size - 1, 2**62), ids.shape[1])
    return _without_repeats(logits, ids, sizes.integers(context, CPU))


def bad_words(
    logits: TensorLike, input_ids: TensorLike, words: Iterable[Iterable[int]], /
) -> Tensor:
    """Set to -inf each token that would complete a forbidden run of tokens.

    Args:
        logits: Floats, [batch, vocabulary].
        input_ids: Each row's tokens so far, [batch, length].
        words: The forbidden runs, each a list of tokens.

    Examples:
        >>> generation.bad_words([[0.0, 0.0, 0.0]], [[1]], [[1, 2], [0]]).tolist()
        [[-inf, 0.0, -inf]]
    """
    (logits, ids), checked = _with_history(logits, input_ids), token_lists("bad_words_ids", words)
    _check_vocabulary([word[-1] for word in checked], logits)
    longest = max(map(len, checked), default=1)
    # Before its start, a row has tokens that no word has.
    tails = eo.pad(ids, ((0, 0), (longest, 0)), constant_values=-1)[:, None, -longest:]
    for length in sorted({len(word) for word in checked}):
        alike = eo.asarray([word for word in checked if len(word) == length], device=logits.device)
        begun = (tails[:, :, longest + 1 - length :] == alike[:, :-1]).all(axis=2)
        logits = _ruled_out(logits, eo.broadcast_to(alike[:, -1], begun.shape), begun)
    return eo.array(logits)


def suppress_tokens(logits: TensorLike, tokens: Tokens, /) -> Tensor:
    """Set the logits of these tokens to -inf.

    Args:
        logits: Floats, [batch, vocabulary].
        tokens: One token or several, which apply to every row.

    Examples:
        >>> generation.suppress_tokens([[1.0, 3.0, 2.0]], [0, 2]).tolist()
        [[-inf, 3.0, -inf]]
    """
    return _filled(as_logits(logits), token_list("suppress_tokens", tokens), -inf)


def allow_tokens(logits: TensorLike, tokens: Tokens, /) -> Tensor:
    """Set all logits to -inf but those of these tokens, which stay as they are.

    Args:
        logits: Floats, [batch, vocabulary].
        tokens: One token or several, which apply to every row.

    Examples:
        >>> generation.allow_tokens([[1.0, 3.0, 2.0]], [0, 2]).tolist()
        [[1.0, -inf, 2.0]]
    """
    logits, allowed = as_logits(logits), token_list("allow_tokens", tokens)
    if not allowed:
        raise InvalidValueError("allow_tokens needs at least one token")
    return eo.where(force_tokens(logits, allowed) == 0, logits, -inf)


def force_tokens(logits: TensorLike, tokens: Tokens, /) -> Tensor:
    """Set the logits of these tokens to 0 and all others to -inf.

    That makes these tokens equally likely. `allow_tokens` keeps their logits instead.

    Args:
        logits: Floats, [batch, vocabulary].
        tokens: One token or several, which apply to every row.

    Examples:
        >>> generation.force_tokens([[1.0, 3.0, 2.0]], [0, 2]).tolist()
        [[0.0, -inf, 0.0]]
    """
    logits, allowed = as_logits(logits), token_list("force_tokens", tokens)
    if not allowed:
        raise InvalidValueError("force_tokens needs at least one token")
    return _filled(eo.full_like(logits, -inf), allowed, 0.0)


def as_logits(value: Any) -> Tensor:
    logits = eo.asarray(value)
    if logits.dtype not in dt.FLOATS:
        raise InvalidTypeError(f"logits must be floats, not {describe(logits)}")
    if logits.ndim != 2 or 0 in lengths_of(logits):
        raise InvalidValueError(f"logits must be [batch, vocabulary], not {describe(logits)}")
    return logits


def within_mass(descending: Tensor, mass: Tensor | float) -> Tensor:
    """Which of these probabilities it takes to reach `mass`. The first always counts."""
    before = ops.CumSum(descending, 1, exclusive=1)
    return (before < mass) | (before == 0)


def _with_history(logits: Any, input_ids: Any) -> tuple[Tensor, Tensor]:
    logits = as_logits(logits)
    ids = eo.asarray(input_ids, device=logits.device)
    if ids.ndim != 2 or lengths_of(ids)[0] != lengths_of(logits)[0] or ids.dtype not in dt.INTEGERS:
        raise InvalidValueError(
            f"input_ids must be integers with a row for each of {describe(logits)}, "
            f"not {describe(ids)}"
        )
    return logits, ids.astype(eo.int64, copy=False)


def _check_vocabulary(tokens: Sequence[int], logits: Tensor) -> None:
    if max(tokens, default=0) >= (size := lengths_of(logits)[1]):
        raise InvalidIndexError(f"token {max(tokens)} is outside the vocabulary of {size}")


def _filled(logits: Tensor, tokens: Sequence[int], value: float) -> Tensor:
    _check_vocabulary(tokens, logits)
    return _scattered(logits, np.array(tokens, eo.int64), np.array(value, logits.dtype))


@eo.fuse
def _scattered(logits: Tensor, tokens: Any, value: Any) -> Tensor:
    shape = ops.Concat(ops.Shape(logits, end=1), ops.Shape(tokens), axis=0)
    return ops.ScatterElements(logits, ops.Expand(tokens, shape), ops.Expand(value, shape), axis=1)


@eo.fuse
def _penalized(logits: Tensor, ids: Tensor, penalty: Tensor) -> Tensor:
    seen = ops.GatherElements(logits, ids, axis=1)
    lowered = eo.where(seen < 0, seen * penalty, seen / penalty)
    return ops.ScatterElements(logits, ids, lowered, axis=1)


@eo.fuse
def _without_repeats(logits: Tensor, ids: Tensor, context: Tensor) -> Tensor:
    """A token is ruled out if it once followed the `context` tokens that its row ends with."""
    width = sizes.size(context)
    starts, offsets = (eo.arange(x, device=ids.device) for x in (ids.shape[1] - width, width))
    runs = ops.Gather(ids, starts[:, None] + offsets, axis=1)
    repeats = (runs == ids[:, None, ids.shape[1] - width :]).all(axis=2)
    return _ruled_out(logits, ids[:, width:], repeats)


def _ruled_out(logits: Tensor, tokens: Tensor, condition: Tensor) -> Tensor:
    # A token may come up twice in a row, with its condition true only once.
    ceilings = eo.where(condition, eo.full_like(logits[:, :1], -inf), inf)
    return ops.ScatterElements(logits, tokens, ceilings, axis=1, reduction="min")
