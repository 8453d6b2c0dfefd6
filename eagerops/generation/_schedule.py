"""What the options of one call ask for at each step, with the rules in transformers' order."""

from __future__ import annotations

import operator
from collections.abc import Callable
from functools import partial
from typing import Any

import eagerops as eo
from eagerops._array.sizes import shapes_hold
from eagerops._core.symbolic import is_symbolic, larger, smaller
from eagerops._core.tensor import Tensor, describe
from eagerops._errors import InvalidValueError
from eagerops._runtime.device import CPU
from eagerops.generation import _rules as rules
from eagerops.generation._options import Options
from eagerops.generation._sampling import Distribution, Sampler

NO_TOKEN = (
    "there is no token to choose: a row of logits is all -inf, or has nan (or inf, in sampling); "
    "the options may rule out every token, or the model may overflow"
)
_NEVER = 2**62  # As a length.


class Schedule:
    """The part of a search that stays the same from step to step.

    In an export the prompt's length and the options `max_new_tokens` and `seed` are traced.
    """

    def __init__(self, options: Options, prompt_length: int, context: int | None = None) -> None:
        self.options, self.prompt_length = options, prompt_length
        room = larger(context - prompt_length, 1) if context else _NEVER
        self.new_tokens = smaller(options.new_tokens(prompt_length), room)
        self._last = prompt_length + self.new_tokens - 1
        self._first_end = options.min_length
        if options.min_new_tokens is not None:
            self._first_end = prompt_length + options.min_new_tokens
        positions = dict(options.forced_decoder_ids or {})
        if options.forced_bos_token_id is not None:
            positions[1] = options.forced_bos_token_id
        self._forced = {at: token for at, token in positions.items() if token is not None}
        self._first_free = prompt_length
        for at in sorted(positions):
            self._first_free = self._first_free + (self._first_free == at)
        ends = [(token,) for token in options.eos_token_id]
        self._bad_words = [word for word in options.bad_words_ids if word not in ends]

        # These are tensors, so that one trace of a search's fused functions serves every call.
        self.ends = eo.asarray(options.eos_token_id or (-1,), device=CPU)
        self.padding = eo.asarray(options.padding, device=CPU)
        self.longest = eo.asarray(self._last + 1, device=CPU)
        self.sampler = None
        if options.do_sample:
            filters = options.temperature, options.top_k, options.top_p, options.min_p
            self.sampler = Sampler(Distribution(*filters), options.seed)

    def apply(self, ids: Tensor, logits: Tensor) -> Tensor:
        """The logits for the tokens that follow `ids`, after the rules."""
        options, position = self.options, ids.shape[1]
        if options.repetition_penalty != 1:
            logits = rules.repetition_penalty(logits, ids, options.repetition_penalty)
        if options.no_repeat_ngram_size:
            logits = rules.no_repeat_ngram(logits, ids, options.no_repeat_ngram_size)
        if self._bad_words:
            logits = rules.bad_words(logits, ids, self._bad_words)
        if options.suppress_tokens:
            logits = rules.suppress_tokens(logits, options.suppress_tokens)
        if (options.min_length or options.min_new_tokens) and options.eos_token_id:
            logits = _suppressed_if(position < self._first_end, logits, options.eos_token_id)
        if tokens := options.begin_suppress_tokens:
            logits = _suppressed_if(position == self._first_free, logits, tokens)
        for at, token in self._forced.items():
            logits = _forced_if(position == at, logits, token)
        if options.forced_eos_token_id:
            logits = _forced_if(position == self._last, logits, options.forced_eos_token_id)
        for rule in options.rules:
            logits = rule.apply(ids, logits, self.prompt_length)
        for processor in options.logits_processor:
            # `to` gives new tensors, so the function may assign to them.
            result = processor(ids.to(logits.device), logits.to(logits.device))
            logits = _checked(result, logits)
        return logits


def _ruled_if(rule: Callable[..., Tensor], condition: bool, logits: Tensor, tokens: Any) -> Tensor:
    if is_symbolic(condition):
        return eo.cond(condition, lambda: rule(logits, tokens), lambda: logits)
    return rule(logits, tokens) if condition else logits


_suppressed_if = partial(_ruled_if, rules.suppress_tokens)
_forced_if = partial(_ruled_if, rules.force_tokens)


def _checked(result: Any, logits: Tensor) -> Tensor:
    fits = isinstance(result, Tensor) and shapes_hold(operator.eq, result, logits)
    if not fits and getattr(result, "shape", None) != logits.shape:
        shown = describe(result) if isinstance(result, Tensor) else type(result).__name__
        raise InvalidValueError(f"a logits_processor was given {describe(logits)} and gave {shown}")
    return eo.asarray(result, logits.dtype, device=logits.device)
