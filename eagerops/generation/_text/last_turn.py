"""The cache of a chat's last turn, which the next one goes on from."""

from __future__ import annotations

import contextlib
import copy
from collections import deque
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from eagerops.generation._arguments import host_tokens
from eagerops.generation._decoder import Decoder
from eagerops.generation._options import Options
from eagerops.generation._search import Search
from eagerops.generation._stepping import State

if TYPE_CHECKING:
    from eagerops.generation._pipeline import Pipeline

# A step of one token costs about as much as this many tokens of a prompt.
_TOKENS_IN_A_STEP = 10


class LastTurn:
    """Holds at most one decoder. A call takes it away, so no two threads ever share it."""

    def __init__(self) -> None:
        # Its `pop` and `append` are atomic. A lock would not do, since the garbage collector may
        # close an abandoned stream in a thread that holds it.
        self._kept: deque[tuple[Decoder, list[int]]] = deque(maxlen=1)

    def __reduce__(self) -> tuple[Any, ...]:
        return LastTurn, ()

    def searches(
        self, pipeline: Pipeline, given: dict[str, Any], options: Options
    ) -> Iterator[Search]:
        """As `pipeline._searches`, for one prompt without padding."""
        if not _is_reusable(pipeline, given):
            return pipeline._searches(given, options)
        state = self._started(pipeline, given, options)
        steps = pipeline._steps(state, given)
        return steps if options.num_beams > 1 else self._keeping(state.decoder, steps)

    def prompted(self, pipeline: Pipeline, given: dict[str, Any], options: Options) -> State:
        """As `pipeline._prompted`, for chats that overlap in time. It keeps the prompt alone."""
        if not _is_reusable(pipeline, given):
            return pipeline._prompted(given, options)
        state = self._started(pipeline, given, options)
        self._kept.append((copy.copy(state.decoder), state.searches[0].ids.tolist()[0][:-1]))
        return state

    def _started(self, pipeline: Pipeline, given: dict[str, Any], options: Options) -> State:
        ids = host_tokens("input_ids", given["input_ids"])
        decoder = self._taken(ids.tolist()[0]) or pipeline.start()
        return pipeline._started(decoder, ids, None, options)

    def _taken(self, prompt: list[int]) -> Decoder | None:
        """The kept decoder, rewound to what it shares with `prompt`, if that is of any use."""
        try:
            decoder, tokens = self._kept.pop()
        except IndexError:
            return None
        # The last token is fed for its logits, and not alone if that would change them.
        most = max(min(len(tokens), len(prompt) - 1 - _is_sensitive(decoder)), 0)
        shared = next((at for at in range(most) if tokens[at] != prompt[at]), most)
        wiring, rest = decoder._wiring, len(prompt) - shared
        if wiring.one_token_at_a_time and rest * _TOKENS_IN_A_STEP > len(prompt):
            return None
        if shared < decoder.length and not decoder._can_truncate():
            return None
        decoder.truncate(shared)
        return decoder

    def _keeping(self, decoder: Decoder, steps: Iterator[Search]) -> Iterator[Search]:
        """A stop string or a reader that leaves ends a turn too. After an error none is kept."""
        with contextlib.suppress(GeneratorExit):
            for search in steps:
                yield search
        end = search.schedule.prompt_length if _is_sensitive(decoder) else -1
        self._kept.append((decoder, search.ids.tolist()[0][:end]))


def _is_reusable(pipeline: Pipeline, given: dict[str, Any]) -> bool:
    wiring = pipeline._wiring
    is_text_alone = not pipeline._encoder and given.keys() <= {"input_ids", "attention_mask"}
    return is_text_alone and bool(wiring.cache) and not wiring.depends_on_grouping


def _is_sensitive(decoder: Decoder) -> bool:
    """Whether tokens that were fed one by one give other replies than they would in a prompt.

    Attention differs in its last bit for a lone token, and an int4 model magnifies that. Wider runs
    all agree, so such a model keeps only its prompt, and a reply never depends on what was kept.
    """
    return decoder._wiring.later.findings.rounds_activations
