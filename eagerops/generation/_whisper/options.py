"""The options that only Whisper has."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from eagerops._core.tensor import Tensor
from eagerops._errors import InvalidTypeError, InvalidValueError, UnsupportedError
from eagerops.generation._arguments import finite, flag, fraction, items, positive, token_list
from eagerops.generation._options import Options, checks_of, option


def _as_given(name: str, value: Any) -> Any:
    return value


def _function(name: str, value: Any) -> Any:
    if not callable(value):
        raise InvalidTypeError(f"{name} must be a function, not {value!r}")
    return value


def _timestamps(name: str, value: Any) -> bool:
    if isinstance(value, str):
        raise UnsupportedError(f"{name}={value!r} is not supported; True times each segment")
    return flag(name, value)


def _condition_type(name: str, value: Any) -> str:
    if value not in ("first-segment", "all-segments"):
        raise InvalidValueError(f"{name} is 'first-segment' or 'all-segments', not {value!r}")
    return str(value)


@dataclass(frozen=True)
class WhisperOptions(Options):
    language: Any = option(_as_given)
    task: Any = option(_as_given)
    prompt_ids: tuple[int, ...] = option(token_list, ())
    return_timestamps: bool = option(_timestamps, False)
    return_segments: bool = option(flag, False)
    force_unique_generate_call: bool = option(flag, False)
    monitor_progress: Callable[[Tensor], object] | None = option(_function)

    condition_on_prev_tokens: bool = option(flag, False)
    prompt_condition_type: str = option(_condition_type, "first-segment")
    compression_ratio_threshold: float | None = option(positive)
    logprob_threshold: float | None = option(finite)
    no_speech_threshold: float | None = option(fraction)

    # What follows from the keywords.
    prompts: tuple[list[int], ...] = ()  # For all rows, or for each. Empty if the caller gave them.
    later_temperatures: tuple[float, ...] = ()  # For a window that fails a threshold.

    @property
    def window_options(self) -> list[str]:
        """The options of this call that only the loop over windows can serve."""
        wanted = {
            "return_timestamps": self.return_timestamps and not self.force_unique_generate_call,
            "return_segments": self.return_segments,
            "monitor_progress": self.monitor_progress is not None,
            "temperature": bool(self.later_temperatures),
            "logprob_threshold": self.logprob_threshold is not None,
        }
        return [name for name, is_wanted in wanted.items() if is_wanted]


def from_config(config: Mapping[str, Any]) -> dict[str, Any]:
    own = checks_of(WhisperOptions).keys() - checks_of(Options).keys()
    return {name: config[name] for name in own if config.get(name) is not None}


def split_temperatures(keywords: Mapping[str, Any]) -> tuple[dict[str, Any], tuple[float, ...]]:
    """The keywords with only the first temperature, and the others.

    For Whisper a temperature turns sampling on, and 0 means greedy search.
    """
    given = keywords.get("temperature")
    if given is None:
        return dict(keywords), ()
    listed: list[Any] = [given] if np.isscalar(given) else items("temperature", given)
    if not listed or min(finite("temperature", each) for each in listed) < 0:
        raise InvalidValueError(f"temperature must be numbers from 0 up, not {given!r}")
    first, *later = map(float, listed)
    if first == 0:
        return {"do_sample": False, **keywords, "temperature": None}, tuple(later)
    if first == 1 and not later:  # For other models this is as good as no temperature.
        return {**keywords, "temperature": first}, ()
    return {"do_sample": True, **keywords, "temperature": first}, tuple(later)


def check_together(options: WhisperOptions) -> None:
    if options.no_speech_threshold is not None and options.logprob_threshold is None:
        raise InvalidValueError("no_speech_threshold has no effect without logprob_threshold")
    if options.prompt_condition_type == "all-segments" and not options.condition_on_prev_tokens:
        raise InvalidValueError("'all-segments' needs condition_on_prev_tokens=True")
    thresholds = options.compression_ratio_threshold, options.logprob_threshold
    if options.later_temperatures and thresholds == (None, None):
        raise InvalidValueError(
            "several temperatures have no effect without compression_ratio_threshold or "
            "logprob_threshold"
        )
    name = "output_scores" if options.keeps_scores else options.speculation
    if name and options.window_options:
        raise UnsupportedError(
            f"{name} is not supported with {options.window_options[0]}, "
            "which may decode the same audio more than once"
        )
