"""Whisper's special tokens, and the prompt that tells it the language and the task."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import eagerops as eo
from eagerops._core.tensor import Tensor
from eagerops._errors import InvalidTypeError, InvalidValueError, suggestion
from eagerops.generation._arguments import items, on_cpu, whole
from eagerops.generation._whisper.languages import CODES

DETECTED = -1  # In a prompt, the place of a language that has yet to be detected.
TEXT_POSITIONS = 448  # The most tokens that the decoder of any Whisper takes.


class SpecialTokens:
    """The tokens that generation_config.json names."""

    def __init__(self, config: Mapping[str, Any]) -> None:
        self.no_timestamps = whole("no_timestamps_token_id", config["no_timestamps_token_id"])
        self.no_speech, self.first_timestamp = self.no_timestamps - 1, self.no_timestamps + 1
        self.previous_text: int = config.get("prev_sot_token_id") or self.no_timestamps - 2
        self.latest_start: int | None = config.get("max_initial_timestamp_index")
        self.languages: dict[str, int] = config.get("lang_to_id") or {}
        self._tasks: dict[str, int] = config.get("task_to_id") or {}
        self._is_multilingual = config.get("is_multilingual", True)

    def prompts(
        self,
        start: int,
        forced: Mapping[int, int | None],
        language: Any,
        task: Any,
        timestamps: bool,
    ) -> list[list[int]]:
        """One prompt for all rows, or one for each. A language or a task overrides `forced`."""
        if language is None and task is None:
            places: list[int | None] = [start]
            while len(places) in forced:
                places.append(forced[len(places)])
            if (
                self._is_multilingual
                and self.languages
                and places[1:2] in ([], [None], [self.no_timestamps])
            ):
                places.insert(1, DETECTED)
            rows = [[x for x in places if x is not None and x != self.no_timestamps]]
        else:
            if not self._is_multilingual:
                raise InvalidValueError("this Whisper knows only English; pass no language or task")
            names = [language] if isinstance(language, str | None) else items("language", language)
            chosen = self._task("transcribe" if task is None else task)
            rows = [[start, self._language(name), chosen] for name in names]
        return [[*row, *[self.no_timestamps] * (not timestamps)] for row in rows]

    def lacks_task(self, prompt: list[int], start: int) -> bool:
        """Whether it ends before its task, which the model is not allowed to write itself."""
        has_at_most_a_language = prompt[1:] in ([], *([x] for x in self.languages.values()))
        is_multilingual = self._is_multilingual and bool(self.languages)
        return is_multilingual and prompt[0] == start and has_at_most_a_language

    def likeliest_languages(self, logits: Tensor) -> Tensor:
        """[rows, 1], on the host, from the logits that follow the start token."""
        tokens = eo.asarray(sorted(self.languages.values()), device=logits.device)
        return on_cpu(tokens[logits[:, tokens].argmax(axis=1, keepdims=True)])

    def _language(self, name: Any) -> int:
        if not self.languages:
            raise _outdated("lang_to_id")
        if name is None:
            return DETECTED
        if not isinstance(name, str):
            raise InvalidTypeError(f"a language is a name or a code such as 'de', not {name!r}")
        code = name.lower().removeprefix("<|").removesuffix("|>")
        if (token := self.languages.get(f"<|{CODES.get(code, code)}|>")) is None:
            known = [each for each, code in CODES.items() if f"<|{code}|>" in self.languages]
            hint = suggestion(name, known) or "; pass an English name, or a code such as 'de'"
            raise InvalidValueError(f"this Whisper has no language {name!r}{hint}")
        return token

    def _task(self, name: Any) -> int:
        if not self._tasks:
            raise _outdated("task_to_id")
        if not isinstance(name, str) or name not in self._tasks:
            raise InvalidValueError(f"task is {' or '.join(map(repr, self._tasks))}, not {name!r}")
        return self._tasks[name]


def _outdated(entry: str) -> InvalidValueError:
    return InvalidValueError(
        f"generation_config.json has no {entry}; take a newer one from the model's repository"
    )
