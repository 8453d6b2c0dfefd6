"""Greedy search and sampling: one token for each row at each step.

The logits stay on the model's device. The tokens come to the host, which must see them to know
when to stop.
"""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

import eagerops as eo
from eagerops._core.tensor import Tensor
from eagerops._runtime.device import CPU
from eagerops.generation._decoder import Decoder
from eagerops.generation._sampling import Distribution
from eagerops.generation._schedule import Schedule

_likeliest = eo.op("ArgMax", axis=1)


def steps(
    decoder: Decoder, ids: Tensor, logits: Tensor, schedule: Schedule, scores: list[Tensor] | None
) -> Iterator[list[int]]:
    """Yield the token that each row of `ids` gets next. `logits` are those that follow `ids`."""
    options, prompt_length = schedule.options, ids.shape[1]
    distribution = Distribution(options.temperature, options.top_k, options.top_p, options.min_p)
    random = np.random.default_rng(options.seed) if options.do_sample else None
    ends, running = set(options.eos_token_id), set(range(len(ids)))
    last = prompt_length + schedule.new_tokens - 1
    for position in range(prompt_length, last + 1):
        logits = schedule.apply(position, ids, logits)
        if scores is not None:
            shown = distribution.applied(logits) if random else logits
            scores.append(eo.log_softmax(shown) if options.renormalize_logits else shown)
        column = distribution.draw(logits, random) if random else _likeliest(logits)
        tokens = [token for (token,) in column.tolist()]
        if len(running) < len(tokens) or column.device is not CPU:
            tokens = [x if row in running else options.padding for row, x in enumerate(tokens)]
            column = eo.asarray([[token] for token in tokens], device=CPU)
        running = {row for row in running if tokens[row] not in ends}
        yield tokens
        if not running or position == last:
            return
        if schedule.reads_history:
            ids = eo.concat([ids, column], axis=1)
        logits = decoder._next_logits(column)
