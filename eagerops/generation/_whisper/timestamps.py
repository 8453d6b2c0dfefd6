"""Timestamp tokens: where they may come, and how they divide a window into segments."""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache
from itertools import pairwise
from math import inf
from typing import TypedDict

import eagerops as eo
from eagerops import ops
from eagerops._array.sizes import integers
from eagerops._core.tensor import Tensor
from eagerops._runtime.device import CPU
from eagerops.generation._options import Rule

FRAMES_PER_SECOND = 100
_FRAMES_PER_TIMESTAMP = 2
_NO_LIMIT = 2**30


class Segment(TypedDict):
    """A stretch of speech. Its times are in seconds from the start of the audio."""

    start: float
    """When the speech begins."""
    end: float
    """When it ends."""
    tokens: list[int]
    """Its text, with the timestamp tokens around it."""


def timestamp_rule(first: int, end: int, latest_start: int | None) -> Rule:
    """Text comes between two timestamps, which never go back.

    `first` is the token for 0 s, and `end` the end token, which follows all tokens of text. The
    first timestamp is at most `latest_start` tokens after `first`.
    """
    fused = _fused_rule(first, end, _NO_LIMIT if latest_start is None else first + latest_start)

    def apply(ids: Tensor, logits: Tensor, prompt_length: int) -> Tensor:
        return fused(ids, logits, integers(prompt_length, CPU))

    return Rule("return_timestamps", apply, is_traceable=True)


@lru_cache(maxsize=8)
def _fused_rule(first: int, end: int, latest_start: int) -> Callable[..., Tensor]:
    @eo.fuse
    def with_timestamps(ids: Tensor, logits: Tensor, prompt_length: Tensor) -> Tensor:
        counts = eo.ones_like(ids).cumsum(axis=1) - prompt_length  # Of new tokens, up to each.
        stamps = eo.where((counts > 0) & (ids >= first), ids, -1)
        is_first, after_stamp = counts[:, -1:] == 0, stamps[:, -1:] >= 0
        opens = after_stamp & ((counts[:, -1:] == 1) | (stamps[:, -2:][:, :1] >= 0))
        closes = after_stamp & ~opens
        # A segment may start just when the last one ended, but must itself have a length.
        earliest = eo.where(opens, _NO_LIMIT, stamps.max(axis=1, keepdims=True) + ~closes)
        latest = eo.where(is_first, latest_start, _NO_LIMIT)
        lowest = eo.where(is_first, first, eo.where(closes, end, 0))
        earliest, latest, lowest = (x.to(logits.device) for x in (earliest, latest, lowest))

        tokens = eo.arange(logits.shape[1], device=logits.device)
        words, times = tokens[: first - 1], tokens[first:]  # <|notimestamps|> lies between.
        text = eo.where(words >= lowest, logits[:, : first - 1], -inf)
        timed = eo.where((times >= earliest) & (times <= latest), logits[:, first:], -inf)
        # The chance of a timestamp is spread over many tokens, so they compete together.
        is_time = ops.ReduceLogSumExp(timed, [1]) > ops.ReduceMax(text, [1])
        never = eo.full_like(logits[:, :1], -inf)
        return eo.concat([eo.where(is_time, -inf, text), never, timed], axis=1)

    return with_timestamps


def segments_of(
    tokens: list[int], first: int, start: int, frames: int
) -> tuple[list[Segment], int]:
    """The finished segments in a window's tokens, and the frame at which the next window starts.

    The window has `frames` frames of audio from the frame `start` on. Speech that runs past its
    end is dropped here, and is heard whole in the next window.
    """

    def frame(token: int) -> int:
        return start + (token - first) * _FRAMES_PER_TIMESTAMP

    def segment(begin: int, end: int, own: list[int]) -> Segment:
        return Segment(start=begin / FRAMES_PER_SECOND, end=end / FRAMES_PER_SECOND, tokens=own)

    is_stamp = [token >= first for token in tokens]
    cuts = [at for at, pair in enumerate(pairwise(is_stamp), 1) if all(pair)]
    if not cuts:
        last = next((token for token in reversed(tokens) if token >= first), first)
        end = frame(last) if last > first else start + frames - frames % _FRAMES_PER_TIMESTAMP
        return [segment(start, end, tokens)], start + frames
    ends_in_silence = is_stamp[-2:] == [False, True]
    bounds = pairwise([0, *cuts, len(tokens)] if ends_in_silence else [0, *cuts])
    found = [segment(frame(tokens[a]), frame(tokens[b - 1]), tokens[a:b]) for a, b in bounds]
    if ends_in_silence:
        return found, start + frames
    # transformers keeps the timestamp that opened the unfinished segment.
    found[-1]["tokens"].append(tokens[cuts[-1]])
    resumed = frame(tokens[cuts[-1] - 1])
    return found, resumed if resumed > start else start + frames
