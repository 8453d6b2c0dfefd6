"""Beam search.

The model's device narrows each row of logits down to a few candidates. All that follows is on
tensors of a few dozen elements, so it runs on the host, as one graph.
"""

from __future__ import annotations

from functools import partial
from math import inf
from typing import NamedTuple

import eagerops as eo
from eagerops import ops
from eagerops._core.tensor import Tensor
from eagerops._runtime.devices import CPU
from eagerops.generation._decoder import Decoder
from eagerops.generation._schedule import Schedule, last_logits

_on_host = partial(eo.asarray, device=CPU)


class _Beams(NamedTuple):
    """A score is -inf where there is no such beam or hypothesis."""

    length: Tensor  # In new tokens.
    ids: Tensor  # [batch * beams, tokens]: the beams that go on.
    sums: Tensor  # [batch, beams]: their log-probabilities.
    finished_ids: Tensor  # [batch, beams, tokens]: the best that have ended, padded.
    finished_scores: Tensor  # [batch, beams], best first, with the length penalty.
    finished_lengths: Tensor  # [batch, beams]
    searching: Tensor  # [batch, 1]: whether a better hypothesis may yet come.


class _Settings(NamedTuple):
    """As tensors, so that one trace serves every search."""

    count: Tensor  # [1]: of beams.
    width: Tensor  # [1]: how many candidates each prompt ranks.
    may_finish: Tensor  # [width]: true for the best `count` of them.
    rows: Tensor  # [batch, beams * offers]: the row that each offered token would continue.
    ends: Tensor
    padding: Tensor
    longest: Tensor
    length_penalty: Tensor
    horizon: Tensor  # A beam's promise is judged at this length, or at its own if that is more.
    patient: Tensor  # Whether to go on once there are `count` hypotheses.


def search(
    decoder: Decoder, ids: Tensor, logits: Tensor, schedule: Schedule, scores: list[Tensor] | None
) -> tuple[Tensor, Tensor]:
    """The best sequences and their scores. `ids` and `logits` have a row for each beam."""
    options, prompt_length = schedule.options, ids.shape[1]
    count, batch = options.num_beams, len(ids) // options.num_beams
    # Enough candidates that `count` go on even if every beam's best ones are end tokens.
    width = min(max(2, 1 + len(options.eos_token_id)), logits.shape[1]) * count
    offers = min(width, logits.shape[1])
    longer_is_better = options.early_stopping == "never" and options.length_penalty > 0
    settings = _Settings(
        count=_on_host([count]),
        width=_on_host([width]),
        may_finish=eo.arange(width, device=CPU) < count,
        rows=eo.repeat(eo.arange(len(ids), device=CPU), offers).reshape(batch, -1),
        ends=_on_host(options.eos_token_id or (-1,)),
        padding=_on_host(options.padding),
        longest=_on_host(schedule.new_tokens),
        length_penalty=_on_host(options.length_penalty),
        horizon=_on_host(schedule.new_tokens if longer_is_better else 0),
        patient=_on_host(options.early_stopping is not True),
    )
    beams = _Beams(
        length=_on_host(0),
        ids=ids,
        # A prompt's beams start out alike, so only the first counts.
        sums=_on_host([[0.0] + [-inf] * (count - 1)] * batch, eo.float32),
        finished_ids=ids.reshape(batch, count, prompt_length),
        finished_scores=_on_host([[-inf] * count] * batch, eo.float32),
        finished_lengths=_on_host([[0] * count] * batch),
        searching=_on_host([[True]] * batch),
    )
    while True:
        log_probabilities = schedule.apply(beams.ids, eo.log_softmax(logits))
        if options.renormalize_logits:
            log_probabilities = eo.log_softmax(log_probabilities)
        if scores is not None:
            scores.append(log_probabilities)
        gains, tokens = (x.to(CPU) for x in ops.TopK(log_probabilities, offers))
        beams, rows, searching = _advanced(beams, gains, tokens, settings)
        if not searching:
            break
        decoder.reorder(rows)
        logits = last_logits(decoder.step(beams.ids[:, -1:]))
    best = slice(options.num_return_sequences)
    longest = prompt_length + beams.finished_lengths[:, best].max().item()
    sequences = beams.finished_ids[:, best, :longest].reshape(-1, longest)
    return sequences, beams.finished_scores[:, best].flatten()


@eo.fuse
def _advanced(
    beams: _Beams, gains: Tensor, tokens: Tensor, settings: _Settings
) -> tuple[_Beams, Tensor, Tensor]:
    """The beams after a step, the rows that they continue, and whether any prompt goes on."""
    length, by_prompt = beams.length + 1, ops.Shape(settings.rows)
    totals = ops.Reshape(beams.sums.reshape(-1, 1) + gains, by_prompt)
    sums, places = ops.TopK(totals, settings.width)
    tokens, rows = _picked(ops.Reshape(tokens, by_prompt), places), _picked(settings.rows, places)
    ids = eo.concat([beams.ids[rows], tokens[:, :, None]], axis=2)
    ended = (tokens[:, :, None] == settings.ends).any(axis=2) | (length == settings.longest)

    finishing = ended & settings.may_finish & beams.searching
    offered = eo.where(finishing, sums / _penalty(length, settings), -inf)
    scores, kept = ops.TopK(eo.concat([beams.finished_scores, offered], axis=1), settings.count)
    padded = ops.Pad(beams.finished_ids, [0, 1], settings.padding, [2])
    hypotheses = _picked_ids(eo.concat([padded, ids], axis=1), kept)
    lengths = eo.concat([beams.finished_lengths, eo.zeros_like(tokens) + length], axis=1)

    sums, going_on = ops.TopK(eo.where(ended, -inf, sums), settings.count)
    next_ids = ops.Flatten(_picked_ids(ids, going_on), axis=2)

    worst = scores[:, -1:]
    promise = sums[:, :1] / _penalty(eo.maximum(length, settings.horizon), settings)
    searching = beams.searching & (promise > worst) & (settings.patient | (worst == -inf))
    advanced = _Beams(length, next_ids, sums, hypotheses, scores, _picked(lengths, kept), searching)
    return advanced, _picked(rows, going_on).flatten(), searching.any()


def _picked(x: Tensor, places: Tensor) -> Tensor:
    return ops.GatherElements(x, places, axis=1)


def _picked_ids(ids: Tensor, places: Tensor) -> Tensor:
    return ops.GatherND(ids, places[:, :, None], batch_dims=1)


def _penalty(length: Tensor, settings: _Settings) -> Tensor:
    return (length**settings.length_penalty).astype(eo.float32)
