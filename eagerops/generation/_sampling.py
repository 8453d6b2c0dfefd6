"""Drawing tokens, without sorting the whole vocabulary."""

from __future__ import annotations

from typing import Any

import numpy as np

import eagerops as eo
from eagerops import ops
from eagerops._core.tensor import Tensor, wrap
from eagerops._errors import InvalidTypeError, InvalidValueError
from eagerops._runtime.device import CPU
from eagerops.generation import _rules as rules
from eagerops.generation._arguments import fraction, on_cpu, positive, whole

# The filters keep a few of the likeliest tokens as a rule, so those are looked at first.
_SHORTLIST = 64
_WIDENING = 16


class Distribution:
    """How logits become probabilities. The settings apply in the order of the arguments."""

    def __init__(self, temperature: float, top_k: int, top_p: float, min_p: float) -> None:
        self._temperature, self._top_k, self._top_p, self._min_p = temperature, top_k, top_p, min_p
        self._limits = [eo.asarray(x, device=CPU) for x in (top_p, min_p)]
        self._last = eo.asarray([top_k - 1], device=CPU)

    def applied(self, logits: Tensor) -> Tensor:
        """The logits whose softmax `draw` samples."""
        logits = rules.temperature(logits, self._temperature)
        logits = rules.top_k(logits, self._top_k) if self._top_k else logits
        return rules.min_p(rules.top_p(logits, self._top_p), self._min_p)

    def draw(self, logits: Tensor, random: np.random.Generator) -> Tensor:
        """A token for each row, as [batch, 1] on the host."""
        batch, vocabulary = logits.shape
        uniform = wrap(random.random((batch, 1)), CPU)
        if self._temperature != 1:
            logits = logits / self._temperature
        k = self._top_k if self._top_k < vocabulary else 0
        if not k and self._top_p == 1 and not self._min_p:
            tokens, possible = _inverse_cdf(on_cpu(eo.softmax(logits)), uniform)
        else:
            limits = [*self._limits, self._last] if k else self._limits
            width = min(max(_SHORTLIST, 2 * k), vocabulary)
            while True:
                count = wrap(np.array([width]), logits.device)
                likeliest, listed = map(on_cpu, _shortlist(logits, count))
                tokens, possible, cut_short = _draw_among(uniform, likeliest, listed, *limits)
                if width == vocabulary or not cut_short:
                    break
                width = min(width * _WIDENING, vocabulary)
        if not possible:
            raise InvalidValueError("cannot sample: a row of logits is all -inf, or has nan or inf")
        return tokens


def sample(
    logits: Any,
    random: np.random.Generator | None = None,
    /,
    *,
    temperature: float = 1.0,
    top_k: int = 0,
    top_p: float = 1.0,
    min_p: float = 0.0,
) -> Tensor:
    """Draw a token for each row of `logits`, [batch, vocabulary], with bits from `random`.

    The options mean what the rules of their names do, in this order, and cost far less here.
    """
    if not isinstance(random, np.random.Generator | None):
        raise InvalidTypeError(f"expected np.random.default_rng(seed), not {random!r}")
    distribution = Distribution(
        positive("temperature", temperature),
        whole("top_k", top_k),
        fraction("top_p", top_p),
        fraction("min_p", min_p),
    )
    logits = rules.as_logits(logits).astype(eo.float32, copy=False)
    return distribution.draw(logits, random or np.random.default_rng())[:, 0].to(logits.device)


@eo.fuse
def _shortlist(logits: Tensor, width: Tensor) -> tuple[Tensor, Tensor]:
    return ops.TopK(eo.softmax(logits), width)


@eo.fuse
def _draw_among(
    uniform: Tensor,
    descending: Tensor,
    tokens: Tensor,
    top_p: Tensor,
    min_p: Tensor,
    last: Tensor | None = None,
) -> tuple[Tensor, Tensor, Tensor]:
    """Draw from a shortlist, and tell whether a token beyond it could have mattered."""
    weights = descending.astype(eo.float64)
    if last is not None:
        weights = eo.where(weights < weights[:, last], 0.0, weights)
        top_p = top_p * weights.sum(axis=1, keepdims=True)
    kept = rules.within_mass(weights, top_p) & (weights >= min_p * weights[:, :1])
    filtered = eo.where(kept, weights, 0.0)
    # top_p is a share of all that top_k keeps, so then all of that must be on the list.
    cut_short = ((filtered if last is None else weights)[:, -1] > 0).any()
    place, possible = _inverse_cdf(filtered, uniform)
    return ops.GatherElements(tokens, place, axis=1), possible, cut_short


@eo.fuse
def _inverse_cdf(weights: Tensor, uniform: Tensor) -> tuple[Tensor, Tensor]:
    """The place that each uniform number in [0, 1) falls on, and whether every row has weight."""
    running = ops.CumSum(weights.astype(eo.float64), 1)  # In float32, it would drop the tail.
    total = running[:, -1:]
    # The target is above 0 and at most the total, so the place found has a weight of its own.
    reached = running >= (1 - uniform) * total
    return reached.argmax(axis=1, keepdims=True), (total > 0).all()
