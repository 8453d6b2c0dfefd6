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
from eagerops._core.tensor import Tensor
from eagerops._runtime.device import CPU
from eagerops.generation._arguments import on_cpu
from eagerops.generation._decoder import Decoder
from eagerops.generation._schedule import Schedule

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
    horizon: Tensor  # A beam's promise is judged at this length, or at its own if that is more.
    patient: Tensor  # Whether to go on once there is a hypothesis for each beam.


def search(
    decoder: Decoder, ids: Tensor, logits: Tensor, schedule: Schedule, scores: list[Tensor] | None
) -> tuple[Tensor, Tensor]:
    """The best sequences and their scores. `ids` and `logits` have a row for each beam."""
    options, prompt_length, vocabulary = schedule.options, ids.shape[1], logits.shape[1]
    count, batch = options.num_beams, len(ids) // options.num_beams
    # Enough candidates that `count` go on even if every beam's best ones are end tokens.
    width = min(max(2, 1 + len(options.eos_token_id)), vocabulary) * count
    offers = min(width, vocabulary)
    # For each offer of each prompt, the row that it would continue.
    owners = eo.repeat(eo.arange(len(ids), device=CPU), offers).reshape(batch, -1)
    ranking = owners, _host(options.eos_token_id or (-1,)), _host([width]), _host([count])
    judging, finished, any_ended = _judging(schedule), _none_finished(ids, count), False
    # A prompt's beams start out alike, so only the first counts.
    sums = _host([[0.0] + [-inf] * (count - 1)] * batch, eo.float32)
    for length in range(1, schedule.new_tokens + 1):
        gains = schedule.apply(ids.shape[1], ids, eo.log_softmax(logits))
        if options.renormalize_logits:
            gains = eo.log_softmax(gains)
        if scores is not None:
            scores.append(gains)
        gains, tokens = map(on_cpu, ops.TopK(gains, offers))
        ids, sums, rows, ending, *found = _continued(ids, sums, gains, tokens, *ranking)
        candidates = _Candidates(*found)
        if last := length == schedule.new_tokens:
            candidates = candidates._replace(ended=eo.ones_like(candidates.ended))
        if any_ended := any_ended or last or bool(ending):
            finished, searching = _judged(finished, candidates, sums, _host(length), judging)
            if last or not searching:
                break
        decoder._take_rows(rows.tolist(), rows)
        logits = decoder._next_logits(ids[:, -1:])
    best = slice(options.num_return_sequences)
    longest = prompt_length + finished.lengths[:, best].max().item()
    return finished.ids[:, best, :longest].reshape(-1, longest), finished.scores[:, best].flatten()


def _judging(schedule: Schedule) -> _Judging:
    options = schedule.options
    longer_is_better = options.early_stopping == "never" and options.length_penalty > 0
    return _Judging(
        beams=_host([options.num_beams]),
        padding=_host(options.padding),
        length_penalty=_host(options.length_penalty),
        horizon=_host(schedule.new_tokens if longer_is_better else 0),
        patient=_host(options.early_stopping is not True),
    )


def _none_finished(ids: Tensor, count: int) -> _Finished:
    batch = len(ids) // count
    return _Finished(
        ids=ids.reshape(batch, count, -1),
        scores=_host([[-inf] * count] * batch, eo.float32),
        lengths=_host([[0] * count] * batch),
        searching=_host([[True]] * batch),
    )


@eo.fuse
def _continued(
    ids: Tensor,
    sums: Tensor,
    gains: Tensor,
    tokens: Tensor,
    owners: Tensor,
    ends: Tensor,
    width: Tensor,
    count: Tensor,
) -> tuple[Tensor, ...]:
    """The next `ids` and `sums`, their rows, whether any candidate ended, and the candidates."""
    by_prompt = ops.Shape(owners)
    totals, places = ops.TopK(ops.Reshape(sums.reshape(-1, 1) + gains, by_prompt), width)
    tokens = _picked(ops.Reshape(tokens, by_prompt), places)[:, :, None]
    rows = _picked(owners, places)
    longer, ended = eo.concat([ids[rows], tokens], axis=2), (tokens == ends).any(axis=2)
    sums, going_on = ops.TopK(eo.where(ended, -inf, totals), count)
    ids, rows = ops.Flatten(_picked_ids(longer, going_on), axis=2), _picked(rows, going_on)
    return ids, sums, rows.flatten(), ended.any(), longer, totals, ended


@eo.fuse
def _judged(
    finished: _Finished, candidates: _Candidates, sums: Tensor, length: Tensor, judging: _Judging
) -> tuple[_Finished, Tensor]:
    """`finished` with the candidates that beat one of them, and whether any prompt goes on."""

    def penalized(sums: Tensor, length: Tensor) -> Tensor:
        return sums / (length**judging.length_penalty).astype(eo.float32)

    ones = eo.ones_like(candidates.ended, eo.int64)
    finishing = candidates.ended & (ones.cumsum(axis=1) <= judging.beams) & finished.searching
    offered = eo.where(finishing, penalized(candidates.sums, length), -inf)
    scores, kept = ops.TopK(eo.concat([finished.scores, offered], axis=1), judging.beams)
    gap = ops.Shape(candidates.ids, start=2) - ops.Shape(finished.ids, start=2)
    padded = ops.Pad(finished.ids, eo.pad(gap, (1, 0)), judging.padding, [2])
    ids = _picked_ids(eo.concat([padded, candidates.ids], axis=1), kept)
    lengths = _picked(eo.concat([finished.lengths, ones * length], axis=1), kept)

    worst, promise = scores[:, -1:], penalized(sums[:, :1], eo.maximum(length, judging.horizon))
    searching = finished.searching & (promise > worst) & (judging.patient | (worst == -inf))
    return _Finished(ids, scores, lengths, searching), searching.any()


def _picked(x: Tensor, places: Tensor) -> Tensor:
    return ops.GatherElements(x, places, axis=1)


def _picked_ids(ids: Tensor, places: Tensor) -> Tensor:
    return ops.GatherND(ids, places[:, :, None], batch_dims=1)
