"""Speculative decoding: guess the next few tokens, and have the model score them in one run.

The search then takes its ordinary steps on those logits, for as long as it chooses the guesses.
So a guess never decides a token. It only saves runs, in greedy search and in sampling alike.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace
from math import inf
from typing import TYPE_CHECKING, Any, Protocol

import eagerops as eo
from eagerops._core.tensor import Tensor
from eagerops._core.user_code import warn
from eagerops._errors import InvalidValueError, UnsupportedError
from eagerops._runtime.device import CPU
from eagerops.generation._decoder import Decoder
from eagerops.generation._options import Options
from eagerops.generation._search import Search
from eagerops.generation._stepping import State, is_running
from eagerops.generation._wiring import Wiring

if TYPE_CHECKING:
    from eagerops.generation._pipeline import Pipeline

_ONE_ROW = "{} works on one row: one prompt, no beams and one sequence"
_LONGEST_MATCH, _PLACES_TRIED = 16, 64
_FIRST_ASSISTANT_TOKENS, _MOST_ASSISTANT_TOKENS = 3, 32
_VOCABULARY_PADDING = 0.02  # Models that share a tokenizer may round its size up differently.


class Guesser(Protocol):
    def guess(self, search: Search, most: int) -> list[int]:
        """At most `most` tokens that may follow the search's one row."""


def steps(state: State, given: Mapping[str, Any]) -> Iterator[Search]:
    """As `_stepping.steps`. `given` are the call's model inputs."""
    options = state.searches[0].schedule.options
    if len(state.searches[0].ids) > 1:
        raise UnsupportedError(_ONE_ROW.format(options.speculation))
    if options.prompt_lookup_num_tokens:
        lookup = PromptLookup(options.prompt_lookup_num_tokens, options.max_matching_ngram_size)
        return _guessing(state, lookup)
    vocabulary = state.decoder._wiring.vocabulary
    assistant = Assistant(options.assistant_model, options.num_assistant_tokens, vocabulary, given)
    return _guessing(state, assistant)


def _guessing(state: State, guesser: Guesser) -> Iterator[Search]:
    decoder, (search,), _ = state
    longest = search.schedule.prompt_length + search.schedule.new_tokens
    hidden = decoder.length - search.schedule.prompt_length  # A prompt of embeddings has no ids.
    yield search
    while is_running(search):
        length = search.ids.shape[1]
        decoder.truncate(hidden + length - 1)  # It forgets the guesses that were wrong.
        room = longest - 1 - length
        guesses = guesser.guess(search, room) if room > 0 else []
        tokens = eo.asarray([[_last_token(search), *guesses]], device=CPU)
        logits = decoder._feed(tokens, None, tokens.shape[1], tokens.shape[1], False)
        logits = logits.astype(eo.float32, copy=False)
        for at, guessed in enumerate([*guesses, None]):
            search = search.advanced(logits[:, at])
            yield search
            if _last_token(search) != guessed or not is_running(search):
                break


def checked(options: Options, pipeline: Pipeline, given: Mapping[str, Any]) -> Options:
    """Raise if the call is wrong. If only the models are unfit, warn, and go without."""
    name, assistant = options.speculation, options.assistant_model
    if options.copies > 1:
        raise UnsupportedError(_ONE_ROW.format(name))
    wiring = pipeline._wiring
    if assistant is not None:
        if "inputs_embeds" in given:
            raise UnsupportedError(f"{name} needs a prompt of tokens, not inputs_embeds")
        sizes = wiring.vocabulary or 0, assistant._wiring.vocabulary or 0
        if 0 < min(sizes) < max(sizes) * (1 - _VOCABULARY_PADDING):
            raise InvalidValueError(
                f"the model has {sizes[0]} tokens, and {name} {sizes[1]}; they need one tokenizer"
            )
        if (pipeline._encoder is None) != (assistant._encoder is None):
            raise InvalidValueError(f"the model and {name} must both have an encoder, or neither")
    if (obstacle := _obstacle(wiring, assistant)) is None:
        return options
    warn(f"{name} has no effect, since {obstacle}", UserWarning)
    return replace(options, prompt_lookup_num_tokens=0, assistant_model=None)


def _obstacle(wiring: Wiring, assistant: Pipeline | None) -> str | None:
    if wiring.states:
        return "the model's state cannot be rewound"
    if assistant is not None and assistant._wiring.states:
        return "the assistant's state cannot be rewound"
    if wiring.one_token_at_a_time or wiring.gives_last_logits_only:
        return "the model scores one new token at a time"
    if wiring.depends_on_grouping:
        return "the model's logits depend on which tokens are fed together"
    return None


class PromptLookup:
    """Guesses that the text goes on as it did after the best earlier match of its last tokens."""

    def __init__(self, most: int, longest_match: int | None) -> None:
        self._most, self._longest_match = most, longest_match or _LONGEST_MATCH
        self._tokens: list[int] = []
        self._followers: dict[int, list[int]] = defaultdict(list)  # The places after each token.

    def guess(self, search: Search, most: int) -> list[int]:
        tokens = self._tokens
        for token in search.ids.numpy()[0, len(tokens) :].tolist():
            if tokens:
                self._followers[tokens[-1]].append(len(tokens))
            tokens.append(token)
        places = self._followers[tokens[-1]][-_PLACES_TRIED:]
        matched, place = max(((self._matched(at), at) for at in places), default=(0, 0))
        # Wrong guesses cost time, and a short match is often chance.
        trusted = self._most if matched == self._longest_match else 2 * matched - 1
        period = len(tokens) - place  # A match near the end may repeat more than once.
        return [tokens[place + at % period] for at in range(min(most, self._most, trusted))]

    def _matched(self, place: int) -> int:
        """How many tokens before `place` are those at the end."""
        tokens, most = self._tokens, min(place, self._longest_match)
        return next((n for n in range(most) if tokens[place - 1 - n] != tokens[-1 - n]), most)


class Assistant:
    """Guesses by advancing the same search on a smaller model's logits.

    So the guesses follow the call's rules, and sampling uses the very numbers that it will use
    for the model: where the two distributions are alike, so are the draws.
    """

    def __init__(
        self,
        pipeline: Pipeline,
        count: int | None,
        vocabulary: int | None,
        given: Mapping[str, Any],
    ) -> None:
        self._pipeline, self._vocabulary = pipeline, vocabulary
        self._is_adaptive, self._count = count is None, count or _FIRST_ASSISTANT_TOKENS
        prefix = "decoder_" if pipeline._encoder else ""
        self._inputs = {name: x for name, x in given.items() if name in pipeline._inputs}
        self._inputs.pop(f"{prefix}input_ids", None)
        self._mask = self._inputs.pop(f"{prefix}attention_mask", None)
        self._decoder: Decoder | None = None
        self._start, self._guesses = 0, list[int]()

    def guess(self, search: Search, most: int) -> list[int]:
        wiring, length = self._pipeline._wiring, search.ids.shape[1]
        decoder = self._decoder = self._decoder or self._pipeline.start(**self._inputs)
        if self._guesses and self._is_adaptive:
            were_right = length - self._start > len(self._guesses)
            self._count = min(
                max(self._count + (2 if were_right else -1), 1), _MOST_ASSISTANT_TOKENS
            )
        # All but the search's last token are right guesses, or were never fed.
        decoder.truncate(min(decoder.length, length - 1))
        self._start, self._guesses = length, []
        for _ in range(min(most, self._count, (wiring.sizes.context or length + most) - length)):
            new = search.ids[:, decoder.length :]
            if not is_running(search) or new.numpy().max() >= (wiring.vocabulary or inf):
                break
            logits = decoder.step(new, self._mask_of(new, decoder), logits_to_keep=1)[:, -1]
            search = search.advanced(self._fitted(logits.astype(eo.float32)))
            self._guesses.append(_last_token(search))
        return self._guesses

    def _mask_of(self, new: Tensor, decoder: Decoder) -> Tensor | None:
        if decoder.length or self._mask is None or not decoder._wiring.takes_padding:
            return None
        mask = eo.asarray(self._mask, eo.int64, device=CPU)
        return eo.pad(mask, ((0, 0), (0, new.shape[1] - mask.shape[1])), constant_values=1)

    def _fitted(self, logits: Tensor) -> Tensor:
        """As wide as the model's own."""
        missing = (self._vocabulary or logits.shape[1]) - logits.shape[1]
        if missing > 0:
            return eo.pad(logits, ((0, 0), (0, missing)), constant_values=-inf)
        return logits[:, : self._vocabulary]


def _last_token(search: Search) -> int:
    return int(search.ids.numpy()[0, -1])
