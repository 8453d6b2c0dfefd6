"""Greedy search and sampling: one token for each row at each step.

The logits stay on the model's device. The tokens come to the host, which must see them to know
when to stop.
"""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

import eagerops as eo
from eagerops._core.tensor import Tensor
from eagerops._runtime.devices import CPU
from eagerops.generation._decoder import Decoder
from eagerops.generation._sampling import Distribution
from eagerops.generation._schedule import Schedule, last_logits


def extend(
    decoder: Decoder, ids: Tensor, logits: Tensor, schedule: Schedule, scores: list[Tensor] | None
) -> Iterator[Tensor]:
    """Yield `ids` with one more column each time. `logits` are those that follow `ids`."""
    options = schedule.options
    distribution = Distribution(options.temperature, options.top_k, options.top_p, options.min_p)
    random = np.random.default_rng(options.seed) if options.do_sample else None
    ends = eo.asarray(options.eos_token_id or (-1,), device=CPU)
    finished = eo.zeros((len(ids), 1), eo.bool, device=CPU)
    for remaining in reversed(range(schedule.new_tokens)):
        logits = schedule.apply(ids, logits)
        if scores is not None:
            shown = distribution.applied(logits) if random else logits
            scores.append(eo.log_softmax(shown) if options.renormalize_logits else shown)
        if random:
            tokens = distribution.draw(logits, random)
        else:
            tokens = logits.argmax(axis=1, keepdims=True).to(CPU)
        ids, finished, done = _appended(ids, tokens, finished, ends, options.padding)
        yield ids
        if done or not remaining:
            return
        logits = last_logits(decoder.step(ids[:, -1:]))


def _appended(
    ids: Tensor, tokens: Tensor, finished: Tensor, ends: Tensor, padding: int
) -> tuple[Tensor, Tensor, Tensor]:
    ids = eo.concat([ids, eo.where(finished, padding, tokens)], axis=1)
    finished = finished | (tokens == ends).any(axis=1, keepdims=True)
    return ids, finished, finished.all()
