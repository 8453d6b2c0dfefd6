"""Greedy search and sampling, in which each row follows one path to its end."""

from __future__ import annotations

from math import inf
from typing import NamedTuple

import eagerops as eo
from eagerops._array.composite import composite
from eagerops._compiler.graph import Graph
from eagerops._compiler.input_class import InputClass
from eagerops._compiler.rules.sorting import size_class
from eagerops._compiler.value import Value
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
            results = _extended.several(*drawn, *state)
        elif logits.device is CPU:
            results = _extended_greedily.several(logits, *state)
        else:
            results = _extended.several(*map(on_cpu, _likeliest.several(logits)), *state)
        ids, lengths, running, is_sound = results
        require(is_sound, NO_TOKEN)
        for criterion in options.criteria:
            is_met = criterion.is_met(ids, schedule.prompt_length)
            running = running & ~eo.asarray(is_met, device=CPU)
        return Paths(schedule, ids, lengths, running, scores)

    def result(self) -> tuple[Tensor, None]:
        return self.ids, None


# These run at every step, and as graphs they cost half of what fused functions would.


def _likeliest_of(g: Graph, logits: Value, *, input_class: InputClass) -> list[Value]:
    """Each row's token, and whether it is possible. A nan counts as the greatest, and is not."""
    (tokens,) = g.op("ArgMax", logits, axis=1, input_class=input_class, strict=True)
    return [tokens, g.GatherElements(logits, tokens, axis=1) > -inf]


def _extended_by(g: Graph, tokens: Value, possible: Value, *state: Value) -> list[Value]:
    """The next `ids`, `lengths` and `running`, and whether each running row had a token to take."""
    ids, lengths, running, ends, padding, longest = state
    column = g.Where(g.Unsqueeze(running, [1]), tokens, padding)
    lengths = lengths + running.astype(eo.int64)
    goes_on = running & ~g.ReduceMax(column.equals(ends), [1], keepdims=0) & (lengths < longest)
    is_stuck = g.ReduceMax(running & ~g.Squeeze(possible, [1]), keepdims=0)
    return [g.Concat(ids, column, axis=1), lengths, goes_on, ~is_stuck]


@composite("generation.extend_greedily", classify=size_class)
def _extended_greedily(
    g: Graph, logits: Value, *state: Value, input_class: InputClass
) -> list[Value]:
    return _extended_by(g, *_likeliest_of(g, logits, input_class=input_class), *state)


_likeliest = composite("generation.likeliest", classify=size_class)(_likeliest_of)
_extended = composite("generation.extend")(_extended_by)
