"""Drawing tokens, without sorting the whole vocabulary."""

from __future__ import annotations

import secrets
from functools import partial

import numpy as np

import eagerops as eo
from eagerops import ops
from eagerops._array.sizes import integers
from eagerops._core.access import is_traced, lengths_of
from eagerops._core.symbolic import assumed
from eagerops._core.tensor import Tensor, wrap
from eagerops._errors import InvalidTypeError, TraceError
from eagerops._random import bits
from eagerops._runtime.device import CPU
from eagerops._typing import TensorLike
from eagerops.generation import _rules as rules
from eagerops.generation._arguments import fraction, on_cpu, positive, require, whole

# The filters keep a few of the likeliest tokens as a rule, so those are looked at first.
_SHORTLIST = 64
_WIDENING = 16
_ROWS_A_STEP = 2**32  # Each step has this many values of the stream, and takes one for each row.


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

    def draw(self, logits: Tensor, uniform: Tensor) -> tuple[Tensor, Tensor]:
        """The token for each row's number in [0, 1), and whether the row had any to draw.

        All three are [batch, 1] and on the host.
        """
        vocabulary = lengths_of(logits)[1]
        if self._temperature != 1:
            logits = logits / self._temperature
        k = self._top_k if self._top_k < vocabulary else 0
        if not k and self._top_p == 1 and not self._min_p:
            return _inverse_cdf(on_cpu(eo.softmax(logits)), uniform)
        limits = [*self._limits, self._last] if k else self._limits

        def among(width: int) -> tuple[Tensor, Tensor]:
            count = wrap(np.array([width]), logits.device)
            tokens, possible, cut_short = _draw_among(logits, count, uniform, *limits)
            if width == vocabulary or not (is_traced(cut_short) or cut_short):
                return tokens, possible
            wider = partial(among, min(width * _WIDENING, vocabulary))
            return eo.cond(cut_short, wider, lambda: (tokens, possible))

        return among(min(max(_SHORTLIST, 2 * k), vocabulary))


class Sampler:
    """Draws for one call. The bits follow from the seed, the step and the row, and nothing else."""

    def __init__(self, distribution: Distribution, seed: int | Tensor | None) -> None:
        self.distribution = distribution
        self._key = eo.random.default_rng(secrets.randbits(64) if seed is None else seed)._position

    def draw(self, logits: Tensor, step: int) -> tuple[Tensor, Tensor]:
        """As `Distribution.draw`. `step` counts the new tokens before this one."""
        start = step * _ROWS_A_STEP
        bounds = integers(start, CPU), integers(start + logits.shape[0], CPU)
        uniform = bits.fractions_between(self._key, *bounds)
        return self.distribution.draw(logits, uniform)


def sample(
    logits: TensorLike,
    random: eo.random.Generator | np.random.Generator | None = None,
    /,
    *,
    temperature: float = 1.0,
    top_k: int = 0,
    top_p: float = 1.0,
    min_p: float = 0.0,
) -> Tensor:
    """Draw a token for each row of logits.

    The options mean what the rules of their names do, and apply in this order. They cost far less
    here, since only a shortlist of tokens is ranked.

    Args:
        logits: Floats, [batch, vocabulary].
        random: A generator of eagerops or of NumPy. A fused or exported function needs the former.
            None draws afresh.
        temperature: The logits are divided by this.
        top_k: How many of the likeliest tokens to keep. 0 keeps all.
        top_p: The share of the probability to keep.
        min_p: The least ratio of a token's probability to that of the likeliest.

    Returns:
        The tokens, as int64 [batch].

    Examples:
        >>> generation.sample([[0.0, 9.0, 1.0]], np.random.default_rng(0), top_p=0.9).tolist()
        [1]
    """
    if not isinstance(random, eo.random.Generator | np.random.Generator | None):
        raise InvalidTypeError(f"expected eo.random.default_rng(seed) or NumPy's, not {random!r}")
    distribution = Distribution(
        positive("temperature", temperature),
        whole("top_k", top_k),
        fraction("top_p", top_p),
        fraction("min_p", min_p),
    )
    logits = rules.as_logits(logits).astype(eo.float32, copy=False)
    # The widths of the shortlists are constants of a trace.
    assumed(logits.shape[1] == lengths_of(logits)[1], "sample was traced for another vocabulary")
    if isinstance(random, eo.random.Generator):
        uniform = on_cpu(random.random((logits.shape[0], 1)))
    elif is_traced(logits):
        raise TraceError("in a trace, sample needs a generator from eo.random.default_rng")
    else:
        uniform = wrap((random or np.random.default_rng()).random((len(logits), 1)), CPU)
    tokens, possible = distribution.draw(logits, uniform)
    require(possible.all(), "cannot sample: a row of logits is all -inf, or has nan or inf")
    return tokens[:, 0].to(logits.device)


@eo.fuse
def _draw_among(
    logits: Tensor,
    width: Tensor,
    uniform: Tensor,
    top_p: Tensor,
    min_p: Tensor,
    last: Tensor | None = None,
) -> tuple[Tensor, Tensor, Tensor]:
    """Draw from the `width` likeliest, and tell whether another token could have mattered."""
    descending, tokens = map(on_cpu, ops.TopK(eo.softmax(logits), width))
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
    """The place that each uniform number in [0, 1) falls on, and whether its row has weight."""
    running = ops.CumSum(weights.astype(eo.float64), 1)  # In float32, it would drop the tail.
    total = running[:, -1:]
    # The target is above 0 and at most the total, so the place found has a weight of its own.
    reached = running >= (1 - uniform) * total
    return reached.argmax(axis=1, keepdims=True), total > 0
