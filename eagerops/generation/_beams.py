"""Beam search.

The model's device narrows each row of logits down to a few offers. All that follows is on tensors
of a few dozen elements, so it runs on the host. Settings are tensors too, so that one trace serves
every search. A score is -inf where there is no such beam or hypothesis.
"""

from __future__ import annotations

from functools import partial
from math import inf
from typing import NamedTuple

import eagerops as eo
from eagerops import ops
from eagerops._array.sizes import number
from eagerops._core.symbolic import is_symbolic
from eagerops._core.tensor import Tensor
from eagerops._runtime.device import CPU
from eagerops.generation._arguments import on_cpu, require
from eagerops.generation._schedule import NO_TOKEN, Schedule

_host = partial(eo.asarray, device=CPU)


class _Candidates(NamedTuple):
    """Each prompt's best continuations of its beams, best first."""

    ids: Tensor  # [batch, width, tokens]
    sums: Tensor  # [batch, width]: their log-probabilities.
    ended: Tensor  # [batch, width]


class _Finished(NamedTuple):
    """Each prompt's best hypotheses that have ended, best first."""

    ids: Tensor  # [batch, beams, tokens], padded.
    scores: Tensor  # [batch, beams], with the length penalty.
    lengths: Tensor  # [batch, beams], in new tokens.
    searching: Tensor  # [batch, 1]: whether a better one may yet come.


class _Judging(NamedTuple):
    beams: Tensor
    padding: Tensor
    length_penalty: Tensor
    longest: Tensor  # In new tokens. At this length every candidate ends.
    horizon: Tensor  # A beam's promise is judged at this length, or at its own if that is more.
    patient: Tensor  # Whether to go on once there is a hypothesis for each beam.


class _Settings:
    """What stays the same from step to step."""

    def __init__(self, schedule: Schedule, rows: Tensor, vocabulary: int) -> None:
        options, count = schedule.options, schedule.options.num_beams
        # Enough candidates that `count` go on even if every beam's best ones are end tokens.
        width = min(max(2, 1 + len(options.eos_token_id)), vocabulary) * count
        self.offers = min(width, vocabulary)
        # For each offer of each prompt, the row that it would continue.
        owners = eo.repeat(rows, self.offers).reshape(-1, count * self.offers)
        self.ranking = owners, schedule.ends, _host([width]), _host([count])
        longer_is_better = options.early_stopping == "never" and options.length_penalty > 0
        self.judging = _Judging(
            beams=_host([count]),
            padding=schedule.padding,
            length_penalty=_host(options.length_penalty),
            longest=_host(schedule.new_tokens),
            horizon=_host(schedule.new_tokens if longer_is_better else 0),
            patient=_host(options.early_stopping is not True),
        )


class Beams(NamedTuple):
    """A `Search`, with the beams of each prompt in neighbouring rows."""

    schedule: Schedule
    settings: _Settings
    ids: Tensor
    sums: Tensor  # [batch, beams]: their log-probabilities.
    finished: _Finished
    has_judged: bool  # Whether any candidate has ended yet.
    running: Tensor
    parents: Tensor
    scores: Tensor | None = None

    @staticmethod
    def begun(schedule: Schedule, ids: Tensor, vocabulary: int) -> Beams:
        count, rows = schedule.options.num_beams, eo.arange(ids.shape[0], device=CPU)
        # A prompt's beams start out alike, so only the first counts.
        sums = eo.where(rows % count == 0, 0.0, -inf).astype(eo.float32).reshape(-1, count)
        finished = _Finished(
            ids=ids.reshape(ids.shape[0] // count, count, ids.shape[1]),
            scores=eo.full_like(sums, -inf),
            lengths=eo.zeros_like(sums, eo.int64),
            searching=eo.ones_like(sums[:, :1], eo.bool),
        )
        settings = _Settings(schedule, rows, vocabulary)
        return Beams(schedule, settings, ids, sums, finished, False, rows >= 0, rows)

    def advanced(self, logits: Tensor) -> Beams:
        schedule, settings, options = self.schedule, self.settings, self.schedule.options
        scores = schedule.apply(self.ids, eo.log_softmax(logits))
        if options.renormalize_logits:
            scores = eo.log_softmax(scores)
        gains, tokens = map(on_cpu, ops.TopK(scores, settings.offers))
        ids, sums, parents, ending, is_sound, *candidates = _continued(
            self.ids, self.sums, gains, tokens, self.finished.scores, *settings.ranking
        )
        require(is_sound, NO_TOKEN)
        length = ids.shape[1] - schedule.prompt_length
        judges = self.has_judged | number(ending) | (length == schedule.new_tokens)

        def judged() -> tuple[_Finished, Tensor]:
            found = _Candidates(*candidates)
            return _judged(self.finished, found, sums, _host(length), settings.judging)

        if is_symbolic(judges):
            finished, running = eo.cond(judges, judged, lambda: (self.finished, self.running))
        else:
            finished, running = judged() if judges else (self.finished, self.running)
        kept = scores if options.keeps_scores else None
        return Beams(schedule, settings, ids, sums, finished, judges, running, parents, kept)

    def result(self) -> tuple[Tensor, Tensor]:
        finished, best = self.finished, slice(self.schedule.options.num_return_sequences)
        longest = self.schedule.prompt_length + number(finished.lengths[:, best].max())
        sequences = finished.ids[:, best, :longest].reshape(-1, longest)
        return sequences, finished.scores[:, best].flatten()


@eo.fuse
def _continued(
    ids: Tensor,
    sums: Tensor,
    gains: Tensor,
    tokens: Tensor,
    finished_scores: Tensor,
    owners: Tensor,
    ends: Tensor,
    width: Tensor,
    count: Tensor,
) -> tuple[Tensor, ...]:
    """The next `ids` and `sums`, the rows that they continue, and two truths before the
    candidates: whether any of those ended, and whether each prompt has a way to go or an end.
    """
    is_broken = (eo.isnan(gains[:, 0]) & (sums.flatten() > -inf)).any()
    by_prompt = ops.Shape(owners)
    totals, places = ops.TopK(ops.Reshape(sums.reshape(-1, 1) + gains, by_prompt), width)
    tokens = _picked(ops.Reshape(tokens, by_prompt), places)[:, :, None]
    rows = _picked(owners, places)
    longer, ended = eo.concat([ids[rows], tokens], axis=2), (tokens == ends).any(axis=2)
    sums, going_on = ops.TopK(eo.where(ended, -inf, totals), count)
    ids, rows = ops.Flatten(_picked_ids(longer, going_on), axis=2), _picked(rows, going_on)
    is_sound = ((totals[:, 0] > -inf) | (finished_scores[:, 0] > -inf)).all() & ~is_broken
    return ids, sums, rows.flatten(), ended.any(), is_sound, longer, totals, ended


@eo.fuse
def _judged(
    finished: _Finished, candidates: _Candidates, sums: Tensor, length: Tensor, judging: _Judging
) -> tuple[_Finished, Tensor]:
    """`finished` with the candidates that beat one of them, and whether each row goes on."""

    def penalized(sums: Tensor, length: Tensor) -> Tensor:
        return sums / (length**judging.length_penalty).astype(eo.float32)

    ones = eo.ones_like(candidates.ended, eo.int64)
    goes_on = length < judging.longest
    ended = candidates.ended | ~goes_on
    finishing = ended & (ones.cumsum(axis=1) <= judging.beams) & finished.searching
    offered = eo.where(finishing, penalized(candidates.sums, length), -inf)
    scores, kept = ops.TopK(eo.concat([finished.scores, offered], axis=1), judging.beams)
    gap = ops.Shape(candidates.ids, start=2) - ops.Shape(finished.ids, start=2)
    padded = ops.Pad(finished.ids, eo.pad(gap, (1, 0)), judging.padding, [2])
    ids = _picked_ids(eo.concat([padded, candidates.ids], axis=1), kept)
    lengths = _picked(eo.concat([finished.lengths, ones * length], axis=1), kept)

    worst, promise = scores[:, -1:], penalized(sums[:, :1], eo.maximum(length, judging.horizon))
    searching = finished.searching & (promise > worst) & (judging.patient | (worst == -inf))
    running = ops.Expand(searching & goes_on, ops.Shape(sums)).flatten()
    return _Finished(ids, scores, lengths, searching), running


def _picked(x: Tensor, places: Tensor) -> Tensor:
    return ops.GatherElements(x, places, axis=1)


def _picked_ids(ids: Tensor, places: Tensor) -> Tensor:
    return ops.GatherND(ids, places[:, :, None], batch_dims=1)
