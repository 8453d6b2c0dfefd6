"""The pipeline that `load` gives for a Whisper."""

from __future__ import annotations

import copy
import itertools
import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any, cast

import onnx

import eagerops as eo
from eagerops._array.sizes import shapes_hold
from eagerops._core.access import lengths_of
from eagerops._core.tensor import Tensor, describe
from eagerops._errors import InvalidTypeError, InvalidValueError, UnsupportedError
from eagerops._model import Model
from eagerops._runtime.device import CPU
from eagerops.generation._arguments import host_matrix, host_tokens
from eagerops.generation._decoder import Decoder
from eagerops.generation._options import Options, resolve
from eagerops.generation._pipeline import Pipeline
from eagerops.generation._results import Generated
from eagerops.generation._search import Search
from eagerops.generation._stepping import State
from eagerops.generation._text.chat import Source
from eagerops.generation._whisper import options as whisper_options
from eagerops.generation._whisper.options import WhisperOptions
from eagerops.generation._whisper.prompt import DETECTED, TEXT_POSITIONS, SpecialTokens
from eagerops.generation._whisper.timestamps import timestamp_rule
from eagerops.generation._whisper.windows import Transcription, window_of

_FEATURES = "input_features"
_WINDOW_FRAMES = 3000


def is_whisper(config: Mapping[str, Any], encoder: Model | None) -> bool:
    has_features = encoder is not None and _FEATURES in encoder.inputs
    return has_features and config.get("no_timestamps_token_id") is not None


class Whisper(Pipeline):
    def __init__(self, config: Mapping[str, Any], /, *models: Model, **keywords: Any) -> None:
        """`config` is generation_config.json, and the rest is as for `Pipeline`."""
        super().__init__(*models, **keywords)
        self._tokens = SpecialTokens(config)
        self._own_defaults = whisper_options.from_config(config)
        frames = keywords["encoder"].inputs[_FEATURES].shape[-1]
        self._window_frames = frames if isinstance(frames, int) else _WINDOW_FRAMES

    def _generate(
        self, source: Source, inputs: Any, options: Mapping[str, Any]
    ) -> Tensor | Generated:
        given, chosen = self._parsed(inputs, options)
        if chosen.window_options:
            sequences, segments = Transcription(self, given, chosen).result()
            found = Generated(sequences.to(self.device), segments=segments)
            wants_all = chosen.return_dict_in_generate or chosen.return_segments
            return found if wants_all else found.sequences
        return self._collected(source(given, chosen))

    def _stream(self, source: Source, inputs: Any, options: Mapping[str, Any]) -> Iterator[Tensor]:
        given, chosen = self._parsed(inputs, options)
        if not chosen.window_options:
            return super()._stream(source, inputs, options)
        if chosen.return_segments or options.get("return_dict_in_generate"):
            raise UnsupportedError("stream yields tokens alone; for segments, call generate")
        columns = Transcription(self, given, chosen).columns()
        return (eo.asarray(column, device=self.device) for column in columns)

    def export(self, path: str | os.PathLike[str] | None = None, **options: Any) -> onnx.ModelProto:
        if not isinstance(options.get("language"), str | None):
            raise UnsupportedError("language for each row cannot be exported; name one, or none")
        return super().export(path, **options)

    def _collected(self, searches: Iterable[Search]) -> Tensor | Generated:
        steps = iter(searches)
        first = next(steps)
        options = cast(WhisperOptions, first.schedule.options)
        found = super()._collected(itertools.chain([first], steps))
        # As in transformers, only a result with all its details repeats `prompt_ids`.
        if isinstance(found, Generated) or not options.prompt_ids:
            return found
        return found[:, len(options.prompt_ids) :]

    def _resolved(self, keywords: Mapping[str, Any]) -> Options:
        keywords, later = whisper_options.split_temperatures(keywords)
        defaults = {**self._defaults, **self._own_defaults}
        if keywords.get("forced_decoder_ids") is not None:
            _refuse_with("forced_decoder_ids", keywords, "language", "task")
            defaults.update(language=None, task=None)
        options = cast(WhisperOptions, resolve(defaults, keywords, self._inputs, WhisperOptions))
        return replace(options, later_temperatures=later)

    def _parsed(
        self, main: Any, keywords: Mapping[str, Any]
    ) -> tuple[dict[str, Any], WhisperOptions]:
        given, resolved = super()._parsed(main, keywords)
        options = cast(WhisperOptions, resolved)
        given[_FEATURES] = features = _features(given.get(_FEATURES))
        if lengths_of(features)[2] > self._window_frames:
            if keywords.get("return_timestamps") is False or options.force_unique_generate_call:
                raise InvalidValueError(
                    f"audio of more than {self._window_frames} frames is cut into windows at its "
                    "timestamps; leave out return_timestamps and force_unique_generate_call"
                )
            options = replace(options, return_timestamps=True)
        whisper_options.check_together(options)
        if options.return_timestamps:
            tokens, ends = self._tokens, options.eos_token_id or (self._start_token(options) - 1,)
            rule = timestamp_rule(tokens.first_timestamp, ends[0], tokens.latest_start)
            options = replace(options, rules=(rule, *options.rules))
        batch = lengths_of(features)[0]
        if "decoder_input_ids" not in given:
            return given, self._with_prompts(options, batch)
        _refuse_with("decoder_input_ids", keywords, "language", "task", "prompt_ids")
        rows = host_tokens("decoder_input_ids", given["decoder_input_ids"]).tolist()
        if len(rows) not in (1, batch):
            raise InvalidValueError(f"there are {len(rows)} prompts for {batch} rows of audio")
        if all(self._tokens.lacks_task(row, self._start_token(options)) for row in rows):
            del given["decoder_input_ids"]
            options = self._with_prompts(options, batch)
            completed = (row + options.prompts[0][len(row) :] for row in rows)
            return given, replace(options, prompts=tuple(completed))
        if keywords.get("forced_decoder_ids") is None:
            options = replace(options, forced_decoder_ids=None)
        return given, options

    def _with_prompts(self, options: WhisperOptions, batch: int) -> WhisperOptions:
        forced = dict(options.forced_decoder_ids or {})
        prompts = self._tokens.prompts(
            self._start_token(options),
            forced,
            options.language,
            options.task,
            options.return_timestamps,
        )
        if not isinstance(options.language, str | None) and len(prompts) != batch:
            raise InvalidValueError(f"there are {len(prompts)} languages for {batch} rows of audio")
        position = 1
        while position in forced:  # The prompt has those; any later ones are still to be forced.
            del forced[position]
            position += 1
        if len(options.prompt_ids) + len(prompts[0]) >= TEXT_POSITIONS:
            raise InvalidValueError(
                f"prompt_ids has {len(options.prompt_ids)} tokens, which leaves none of Whisper's "
                f"{TEXT_POSITIONS} for the transcript"
            )
        before = options.prompt_ids
        if before and before[0] != self._tokens.previous_text:
            before = (self._tokens.previous_text, *before)
        return replace(
            options, prompts=tuple(prompts), prompt_ids=before, forced_decoder_ids=forced
        )

    def _start_token(self, options: Options) -> int:
        if options.decoder_start_token_id is None:
            raise InvalidValueError("Whisper needs a decoder_start_token_id")
        return options.decoder_start_token_id

    def _prompted(self, given: dict[str, Any], options: Options) -> State:
        """For one window. `export` traces this."""
        options = cast(WhisperOptions, options)
        for name in options.window_options:
            fix = "; for one pass, add force_unique_generate_call=True" * (
                name == "return_timestamps"
            )
            raise UnsupportedError(
                f"{name} needs the loop over windows, which cannot be exported or batched{fix}"
            )
        given = {**given, _FEATURES: window_of(given[_FEATURES], self._window_frames)}
        given.pop("attention_mask", None)  # The encoder hears the whole window.
        if not options.prompts:
            return super()._prompted(given, options)
        decoder, batch = self.start(**given), given[_FEATURES].shape[0]
        ids = eo.asarray(options.prompts, device=CPU)
        ids = eo.broadcast_to(ids, (batch, len(options.prompts[0])))
        if any(DETECTED in prompt for prompt in options.prompts):
            # The start token is fed once, unless other text has to come before it.
            ids = self._with_languages(copy.copy(decoder) if options.prompt_ids else decoder, ids)
        if options.prompt_ids:
            before = eo.asarray([options.prompt_ids], device=CPU)
            ids = eo.concat([eo.broadcast_to(before, (batch, len(options.prompt_ids))), ids], 1)
        return self._started(decoder, ids, None, options)

    def _with_languages(self, decoder: Decoder, prompts: Tensor) -> Tensor:
        """`prompts` with their languages detected, by feeding `decoder` the start token."""
        found = self._tokens.likeliest_languages(decoder.step(prompts[:, :1])[:, -1])
        return eo.where(prompts == DETECTED, found, prompts)

    def _row_prompts(self, given: Mapping[str, Any], options: WhisperOptions) -> list[list[int]]:
        batch = len(given[_FEATURES])
        prompts = options.prompts or host_tokens("decoder_input_ids", given["decoder_input_ids"])
        rows = eo.asarray(prompts, device=CPU).tolist()
        return [*rows] * (batch // len(rows))

    def _row_frames(self, given: Mapping[str, Any]) -> list[int]:
        """How many frames of each row are audio, and not padding."""
        batch, _, frames = given[_FEATURES].shape
        if frames <= self._window_frames or (batch == 1 and "attention_mask" not in given):
            return [frames] * batch
        if "attention_mask" not in given:
            raise InvalidValueError(
                "a batch of long audio needs an attention_mask, [batch, frames], that is 1 up to "
                "the end of each row"
            )
        mask = host_matrix("attention_mask", given["attention_mask"], bools=True)
        lengths = mask.sum(axis=1, keepdims=True)
        if (
            mask.shape != (batch, frames)
            or (mask != (eo.arange(frames, device=CPU) < lengths)).any()
        ):
            raise InvalidValueError(
                f"attention_mask must be [{batch}, {frames}], with 1 for each frame of audio and "
                f"then 0 for the padding; it is {describe(mask)}"
            )
        return [length for (length,) in lengths.tolist()]


def _features(value: Any) -> Tensor:
    if value is None:
        raise InvalidTypeError(f"Whisper needs {_FEATURES}")
    features = value if isinstance(value, Tensor) else eo.asarray(value, device=CPU)
    if features.ndim != 3 or not shapes_hold(all, features):
        raise InvalidValueError(
            f"{_FEATURES} must be a log-mel spectrogram, [batch, bins, frames], and not empty, "
            f"but it is {describe(features)}"
        )
    return features


def _refuse_with(name: str, keywords: Mapping[str, Any], *others: str) -> None:
    for other in others:
        if keywords.get(other) is not None:
            raise InvalidValueError(f"{name} is the whole prompt; pass it or {other}, not both")
