"""Greedy search and sampling, in which each row follows one path to its end."""

from __future__ import annotations

from math import inf
from typing import NamedTuple

import eagerops as eo
from eagerops import ops
from eagerops._core.tensor import Tensor
from eagerops._runtime.device import CPU
from eagerops.generation._arguments import on_cpu, require
from eagerops.generation._schedule import NO_TOKEN, Schedule


class Paths(NamedTuple):
    """A `Search`. A row that has ended is filled with padding."""

    schedule: Schedule
    ids: Tensor
    lengths: Tensor  # [rows]: with the prompt and the end token, but not the padding after that.
    running: Tensor
    scores: Tensor | None = None
    parents: None = None

    @staticmethod
    def begun(schedule: Schedule, ids: Tensor) -> Paths:
        rows, length = ids.shape
        lengths = eo.full((rows,), length, eo.int64, device=CPU)
        return Paths(schedule, ids, lengths, eo.ones((rows,), eo.bool, device=CPU))

    def advanced(self, logits: Tensor) -> Paths:
        schedule, ids = self.schedule, self.ids
        options, sampler = schedule.options, schedule.sampler
        logits, scores = schedule.apply(ids, logits), None
        if options.keeps_scores:
            scores = sampler.distribution.applied(logits) if sampler else logits
            scores = eo.log_softmax(scores) if options.renormalize_logits else scores
        state = ids, self.lengths, self.running, schedule.ends, schedule.padding, schedule.longest
        if sampler:
            drawn = sampler.draw(logits, ids.shape[1] - schedule.prompt_length)
            ids, lengths, running, is_sound = _extended(*drawn, *state)
        else:
            ids, lengths, running, is_sound = _extended_greedily(logits, *state)
        require(is_sound, NO_TOKEN)
        for criterion in options.criteria:
            is_met = criterion.is_met(ids, schedule.prompt_length)
            running = running & ~eo.asarray(is_met, device=CPU)
        return Paths(schedule, ids, lengths, running, scores)

    def result(self) -> tuple[Tensor, None]:
        return self.ids, None


@eo.fuse
def _extended(
    tokens: Tensor,
    possible: Tensor,
    ids: Tensor,
    lengths: Tensor,
    running: Tensor,
    ends: Tensor,
    padding: Tensor,
    longest: Tensor,
) -> tuple[Tensor, ...]:
    """The next `ids`, `lengths` and `running`, and whether each running row had a token to take."""
    column = eo.where(running[:, None], tokens, padding)
    lengths = lengths + running
    goes_on = running & (column != ends).all(axis=1) & (lengths < longest)
    return eo.concat([ids, column], axis=1), lengths, goes_on, (possible[:, 0] | ~running).all()


@eo.fuse
def _extended_greedily(logits: Tensor, *state: Tensor) -> tuple[Tensor, ...]:
    tokens = logits.argmax(axis=1, keepdims=True)  # It takes a nan for the greatest.
    best = ops.GatherElements(logits, tokens, axis=1)
    return _extended(on_cpu(tokens), on_cpu(best) > -inf, *state)
