"""Audio of any length, one window after another, as in transformers' sequential algorithm."""

from __future__ import annotations

import copy
import zlib
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, NamedTuple

import eagerops as eo
from eagerops import ops
from eagerops._core.symbolic import is_symbolic
from eagerops._core.tensor import Tensor
from eagerops._errors import UnsupportedError
from eagerops._runtime.device import CPU
from eagerops.generation import _stepping
from eagerops.generation._arguments import require
from eagerops.generation._decoder import Decoder
from eagerops.generation._whisper.options import WhisperOptions
from eagerops.generation._whisper.prompt import DETECTED, TEXT_POSITIONS
from eagerops.generation._whisper.timestamps import Segment, segments_of

if TYPE_CHECKING:
    from eagerops.generation._whisper.pipeline import Whisper

_REMEMBERED_TOKENS = TEXT_POSITIONS // 2 - 1
_TRUSTED_BELOW = 0.5  # Text from a higher temperature is not shown to the next window.


def window_of(features: Tensor, frames: int) -> Tensor:
    """Features that are shorter than a window are filled with zeros."""
    missing = frames - features.shape[2]
    if is_symbolic(missing):  # `generate` gives longer audio to the loop over windows.
        require(missing >= 0, f"an exported Whisper takes at most {frames} frames")
    elif not missing:
        return features
    return eo.pad(features, ((0, 0), (0, 0), (0, missing)))


@dataclass
class _Row:
    audio: int  # Its row of the features.
    frames: int
    prompt: list[int]
    remembers: bool  # Whether the next window is shown the text so far.
    seek: int = 0  # The frame at which the next window starts.
    segments: list[Segment] = field(default_factory=list)
    sequence: list[int] = field(default_factory=list)  # Its row of the result.


class _Attempt(NamedTuple):
    """One window of one row, decoded at one temperature."""

    tokens: list[int]  # With the end token, if it came to that.
    temperature: float
    mean_logprob: float
    no_speech: float  # The probability.


class Transcription:
    """One call of `generate` or `stream`. Each row gets the tokens that it would get alone."""

    def __init__(self, whisper: Whisper, given: Mapping[str, Any], options: WhisperOptions) -> None:
        self._whisper, self._options, self._features = whisper, options, given["input_features"]
        for name in given.keys() - {"input_features", "attention_mask", "decoder_input_ids"}:
            raise UnsupportedError(f"{name} is not supported with {options.window_options[0]}")
        rows = zip(whisper._row_frames(given), whisper._row_prompts(given, options), strict=True)
        self._rows = [
            _Row(audio, frames, prompt, options.condition_on_prev_tokens)
            for audio, (frames, prompt) in enumerate(rows)
            for _ in range(options.num_return_sequences)
        ]
        self._is_one_pass = options.force_unique_generate_call or not options.return_timestamps
        self._searches_made = 0

    def result(self) -> tuple[Tensor, list[list[Segment]]]:
        """The sequences, on the host, and each row's segments."""
        while self._advance():
            pass
        length, padding = max(len(row.sequence) for row in self._rows), self._options.padding
        rows = [row.sequence + [padding] * (length - len(row.sequence)) for row in self._rows]
        return eo.asarray(rows, eo.int64, device=CPU), [row.segments for row in self._rows]

    def columns(self) -> Iterator[list[int]]:
        """The new tokens' columns, each as soon as no later window can change it."""
        given = None
        while self._advance():
            if given is None:
                given = len(self._rows[0].prompt) * self._is_one_pass
            unfinished = [len(row.sequence) for row in self._rows if row.seek < row.frames]
            settled = min(unfinished, default=max(len(row.sequence) for row in self._rows))
            for at in range(given, settled):
                yield [(x.sequence[at : at + 1] or [self._options.padding])[0] for x in self._rows]
            given = max(given, settled)

    def _advance(self) -> bool:
        """Decode the next window of each row that has one, and tell whether there was any."""
        if (monitor := self._options.monitor_progress) is not None:
            monitor(eo.asarray([[min(x.seek, x.frames), x.frames] for x in self._rows], device=CPU))
        rows = [row for row in self._rows if row.seek < row.frames]
        if not rows:
            return False
        decoder = self._whisper.start(input_features=eo.concat([*map(self._window, rows)]))
        if any(DETECTED in row.prompt for row in rows):
            prompts = eo.asarray([row.prompt for row in rows], device=CPU)
            detected = self._whisper._with_languages(copy.copy(decoder), prompts).tolist()
            for row, prompt in zip(rows, detected, strict=True):
                row.prompt = prompt
        # The decoder takes no mask, so only prompts of one length can share a batch.
        by_length: dict[int, dict[int, list[int]]] = defaultdict(dict)
        for place, row in enumerate(rows):
            prompt = self._earlier_text(row) + row.prompt
            by_length[len(prompt)][place] = prompt
        for prompts_by_place in by_length.values():
            for place, attempt in self._best_attempts(decoder, prompts_by_place).items():
                self._accept(rows[place], attempt)
        return True

    def _window(self, row: _Row) -> Tensor:
        size = self._whisper._window_frames
        end = min(row.seek + size, row.frames)
        return window_of(self._features[row.audio : row.audio + 1, :, row.seek : end], size)

    def _earlier_text(self, row: _Row) -> list[int]:
        """What comes before the start token: `prompt_ids`, or the end of the transcript so far."""
        given, special = list(self._options.prompt_ids), self._whisper._tokens
        is_kept = self._options.prompt_condition_type == "all-segments" and bool(given)
        if not row.remembers or not (row.segments or (given and not is_kept)):
            return given
        text = [] if is_kept else given[1:]
        for tokens in (segment["tokens"] for segment in row.segments):
            opens_another = len(tokens) > 2 and tokens[-2] >= special.first_timestamp
            text += tokens[:-1] if opens_another else tokens
        opening = given if is_kept else [special.previous_text]
        room = TEXT_POSITIONS - 1 - len(opening) - len(row.prompt)
        return opening + text[max(len(text) - min(_REMEMBERED_TOKENS, room), 0) :]

    def _best_attempts(
        self, decoder: Decoder, prompts: dict[int, list[int]]
    ) -> dict[int, _Attempt]:
        """For these rows of `decoder`: the first attempt that passes, or else the last."""
        options = self._options
        attempts: dict[int, _Attempt] = {}
        first = options.temperature if options.do_sample else 0.0
        for temperature in (first, *options.later_temperatures):
            fork = copy.copy(decoder)
            fork.reorder([*prompts])
            made = self._attempts(fork, [*prompts.values()], temperature)
            attempts.update(zip(prompts, made, strict=True))
            prompts = {at: x for at, x in prompts.items() if self._has_failed(attempts[at])}
            if not prompts:
                break
        return attempts

    def _attempts(
        self, decoder: Decoder, prompts: list[list[int]], temperature: float
    ) -> list[_Attempt]:
        ids, length = eo.asarray(prompts, device=CPU), len(prompts[0])
        options, no_speech = self._search_options(temperature, length), [0.0] * len(prompts)
        if options.no_speech_threshold is not None:
            start = length - len(self._rows[0].prompt)
            probe = decoder if start + 1 < length else copy.copy(decoder)
            logits = probe.step(ids[:, : start + 1])[:, -1].astype(eo.float32)
            no_speech = eo.softmax(logits)[:, self._whisper._tokens.no_speech].tolist()
        logprobs = []
        for search in _stepping.steps(self._whisper._started(decoder, ids, None, options)):
            if search.scores is not None:
                chosen = search.ids[:, -1:].to(search.scores.device)
                logprobs.append(_logprobs(search.scores * (temperature or 1), chosen).tolist())
        sequences, totals = search.result()
        attempts = []
        for row, sequence in enumerate(sequences.tolist()):
            ends = (at for at, x in enumerate(sequence[length:], 1) if x in options.eos_token_id)
            tokens = sequence[length:][: next(ends, None)]
            mean = sum(step[row] for step in logprobs[: len(tokens)]) / len(tokens)
            mean = mean if totals is None else totals[row].item()
            attempts.append(_Attempt(tokens, temperature, mean, no_speech[row]))
        return attempts

    def _search_options(self, temperature: float, prompt_length: int) -> WhisperOptions:
        options, seed = self._options, self._options.seed
        beams = 1 if temperature else options.num_beams
        scored = options.logprob_threshold is not None and beams == 1
        self._searches_made += 1
        return replace(
            options,
            max_new_tokens=min(options.new_tokens(prompt_length), TEXT_POSITIONS - prompt_length),
            num_return_sequences=1,
            num_beams=beams,
            do_sample=temperature > 0,
            temperature=temperature or 1.0,
            seed=None if seed is None else (seed + ((self._searches_made - 1) << 32)) % 2**63,
            output_scores=scored,
            return_dict_in_generate=scored,
        )

    def _has_failed(self, attempt: _Attempt) -> bool:
        if self._is_silence(attempt):
            return False
        limit = self._options.compression_ratio_threshold
        # A model that is stuck repeats itself, and that compresses well.
        width = 1 if self._whisper._tokens.first_timestamp < 256 else 2
        data = b"".join(token.to_bytes(width, "little") for token in attempt.tokens)
        is_repetitive = limit is not None and len(data) / len(zlib.compress(data)) > limit
        return is_repetitive or self._is_unlikely(attempt)

    def _is_unlikely(self, attempt: _Attempt) -> bool:
        limit = self._options.logprob_threshold
        return limit is not None and attempt.mean_logprob < limit

    def _is_silence(self, attempt: _Attempt) -> bool:
        limit = self._options.no_speech_threshold
        return limit is not None and attempt.no_speech > limit and self._is_unlikely(attempt)

    def _accept(self, row: _Row, attempt: _Attempt) -> None:
        options, ends = self._options, self._options.eos_token_id
        frames = min(self._whisper._window_frames, row.frames - row.seek)
        segments: list[Segment] = []
        seek, written = row.seek + frames, list(ends[:1])
        if not self._is_silence(attempt):
            written, first = attempt.tokens, self._whisper._tokens.first_timestamp
            text = written[:-1] if written[-1] in ends else written
            segments, seek = segments_of(text, first, row.seek, frames)
        row.segments += segments
        row.remembers = options.condition_on_prev_tokens and attempt.temperature < _TRUSTED_BELOW
        if self._is_one_pass:
            row.seek, row.sequence = row.frames, row.prompt + written
        else:
            row.seek = seek
            row.sequence += [token for segment in segments for token in segment["tokens"]]


@eo.fuse
def _logprobs(logits: Tensor, tokens: Tensor) -> Tensor:
    return ops.GatherElements(eo.log_softmax(logits), tokens, axis=1)[:, 0]
