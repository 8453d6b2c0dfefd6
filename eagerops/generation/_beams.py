"""Beam search.

The model's device narrows each row of logits down to a few candidates. All that follows is on
tensors of a few dozen elements, so it runs on the host.
"""

from __future__ import annotations

from math import inf
from typing import NamedTuple

import eagerops as eo
from eagerops import ops
from eagerops._core.tensor import Tensor
from eagerops._runtime.devices import CPU
from eagerops.generation._decoder import Decoder
from eagerops.generation._schedule import Schedule, last_logits


class _Beams(NamedTuple):
    """A score is -inf where there is no such beam or hypothesis yet."""

    ids: Tensor  # [batch * beams, length]: the beams that go on.
    sums: Tensor  # [batch, beams]: their log-probabilities.
    finished_ids: Tensor  # [batch, beams, length]: the best that have ended, padded.
    finished_scores: Tensor  # [batch, beams], best first, with the length penalty.
    finished_lengths: Tensor  # [batch, beams], in new tokens.
    searching: Tensor  # [batch, 1]: whether a better hypothesis may yet come.


class _Step(NamedTuple):
    """What is known of a step beforehand, as tensors so that one trace serves every step."""

    first_rows: Tensor  # [batch, 1]: the row of each prompt's first beam.
    ends: Tensor
    length: Tensor  # In new tokens, this step's included.
    most: Tensor
    length_penalty: Tensor


def search(
    decoder: Decoder, ids: Tensor, logits: Tensor, schedule: Schedule, scores: list[Tensor] | None
) -> tuple[Tensor, Tensor]:
    """The best sequences and their scores. `ids` and `logits` have a row for each beam."""
    options, prompt_length = schedule.options, ids.shape[1]
    count, batch = options.num_beams, len(ids) // options.num_beams
    # Enough candidates that `count` go on even if every beam's best ones are end tokens.
    width = min(max(2, 1 + len(options.eos_token_id)) * count, logits.shape[1] * count)
    per_beam = min(width, logits.shape[1])
    beams = _Beams(
        ids,
        # A prompt's beams start out alike, so only the first counts.
        sums=eo.asarray([[0.0] + [-inf] * (count - 1)] * batch, eo.float32, device=CPU),
        finished_ids=ids.reshape(batch, count, prompt_length),
        finished_scores=eo.full((batch, count), -inf, eo.float32, device=CPU),
        finished_lengths=eo.zeros((batch, count), eo.int64, device=CPU),
        searching=eo.ones((batch, 1), eo.bool, device=CPU),
    )
    step = _Step(
        first_rows=eo.arange(0, batch * count, count, device=CPU)[:, None],
        ends=eo.asarray(options.eos_token_id or (-1,), device=CPU),
        length=eo.asarray(0, device=CPU),
        most=eo.asarray(schedule.new_tokens, device=CPU),
        length_penalty=eo.asarray(options.length_penalty, device=CPU),
    )
    for length in range(1, schedule.new_tokens + 1):
        log_probabilities = schedule.apply(beams.ids, eo.log_softmax(logits))
        if options.renormalize_logits:
            log_probabilities = eo.log_softmax(log_probabilities)
        if scores is not None:
            scores.append(log_probabilities)
        gains, tokens = (x.to(CPU) for x in ops.TopK(log_probabilities, per_beam))
        step = step._replace(length=eo.asarray(length, device=CPU))
        beams, rows, searching = _advanced(
            beams, gains, tokens, step, count, width, options.padding, options.early_stopping
        )
        if not searching:
            break
        decoder.reorder(rows)
        logits = last_logits(decoder.step(beams.ids[:, -1:]))
    best = slice(options.num_return_sequences)
    longest = prompt_length + beams.finished_lengths[:, best].max().item()
    sequences = beams.finished_ids[:, best, :longest].reshape(-1, longest)
    return sequences, beams.finished_scores[:, best].flatten()


def _advanced(
    beams: _Beams,
    gains: Tensor,
    tokens: Tensor,
    step: _Step,
    count: int,
    width: int,
    padding: int,
    early_stopping: bool | str,
) -> tuple[_Beams, Tensor, Tensor]:
    """The beams after a step, the rows that they continue, and whether any prompt goes on."""
    per_beam = gains.shape[1]
    totals = (beams.sums.reshape(-1, 1) + gains).reshape(-1, count * per_beam)
    sums, places = ops.TopK(totals, width)
    tokens = _picked(tokens.reshape(-1, count * per_beam), places)
    rows = step.first_rows + places // per_beam
    ids = eo.concat([beams.ids[rows], tokens[:, :, None]], axis=2)
    ended = (tokens[:, :, None] == step.ends).any(axis=2) | (step.length == step.most)

    # Only a candidate among the best `count` may finish, and it must beat an earlier hypothesis.
    offered = eo.where(ended & beams.searching, sums / _penalty(step.length, step), -inf)
    scores = eo.concat([beams.finished_scores, offered[:, :count]], axis=1)
    finished_scores, kept = ops.TopK(scores, count)
    padded = eo.pad(beams.finished_ids, ((0, 0), (0, 0), (0, 1)), constant_values=padding)
    finished_ids = eo.concat([padded, ids[:, :count]], axis=1)
    lengths = eo.pad(beams.finished_lengths, ((0, 0), (0, count)))
    finished_lengths = eo.where(kept < count, _picked(lengths, kept), step.length)

    sums, going_on = ops.TopK(eo.where(ended, -inf, sums), count)
    rows = _picked(rows, going_on).flatten()
    next_ids = eo.concat([beams.ids[rows], _picked(tokens, going_on).reshape(-1, 1)], axis=1)

    worst, horizon = finished_scores[:, -1:], step.length
    if early_stopping == "never":
        horizon = eo.where(step.length_penalty > 0, step.most, step.length)
    searching = beams.searching & (sums[:, :1] / _penalty(horizon, step) > worst)
    if early_stopping is True:
        searching = searching & (worst == -inf)
    finished_ids = ops.GatherND(finished_ids, kept[:, :, None], batch_dims=1)
    advanced = _Beams(next_ids, sums, finished_ids, finished_scores, finished_lengths, searching)
    return advanced, rows, searching.any()


def _picked(x: Tensor, places: Tensor) -> Tensor:
    return ops.GatherElements(x, places, axis=1)


def _penalty(length: Tensor, step: _Step) -> Tensor:
    return (length**step.length_penalty).astype(eo.float32)
