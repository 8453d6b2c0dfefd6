"""Which rules the options ask for at each step, in the order that transformers applies them."""

from __future__ import annotations

import eagerops as eo
from eagerops._core.tensor import Tensor, describe
from eagerops._errors import InvalidValueError
from eagerops.generation import _rules as rules
from eagerops.generation._options import Options


class Schedule:
    def __init__(self, options: Options, prompt_length: int) -> None:
        self.options = options
        self.new_tokens = options.new_tokens(prompt_length)
        self._last = prompt_length + self.new_tokens - 1
        self._first_end = options.min_length
        if options.min_new_tokens is not None:
            self._first_end = prompt_length + options.min_new_tokens
        positions = dict(options.forced_decoder_ids or {})
        if options.forced_bos_token_id is not None:
            positions[1] = options.forced_bos_token_id
        self._forced = {at: token for at, token in positions.items() if token is not None}
        self._first_free = prompt_length
        while self._first_free in positions:
            self._first_free += 1
        ends = [(token,) for token in options.eos_token_id]
        self._bad_words = [word for word in options.bad_words_ids if word not in ends]
        self.reads_history = bool(
            options.repetition_penalty != 1
            or options.no_repeat_ngram_size
            or self._bad_words
            or options.logits_processor
        )

    def apply(self, position: int, ids: Tensor, logits: Tensor) -> Tensor:
        """The logits for the token at `position`. `ids` are those before it, if `reads_history`."""
        options = self.options
        if options.repetition_penalty != 1:
            logits = rules.repetition_penalty(logits, ids, options.repetition_penalty)
        if options.no_repeat_ngram_size:
            logits = rules.no_repeat_ngram(logits, ids, options.no_repeat_ngram_size)
        if self._bad_words:
            logits = rules.bad_words(logits, ids, self._bad_words)
        if position == self._last and options.forced_eos_token_id:
            logits = rules.force_tokens(logits, options.forced_eos_token_id)
        elif position in self._forced:
            logits = rules.force_tokens(logits, self._forced[position])
        elif suppressed := self._suppressed(position):
            logits = rules.suppress_tokens(logits, suppressed)
        for processor in options.logits_processor:
            # `to` gives new tensors, so the function may assign to them.
            result = processor(ids.to(logits.device), logits.to(logits.device))
            logits = _checked(result, logits)
        return logits

    def _suppressed(self, position: int) -> tuple[int, ...]:
        options = self.options
        return (
            options.suppress_tokens
            + options.eos_token_id * (position < self._first_end)
            + options.begin_suppress_tokens * (position == self._first_free)
        )


def _checked(result: object, logits: Tensor) -> Tensor:
    if getattr(result, "shape", None) != logits.shape:
        shown = describe(result) if isinstance(result, Tensor) else type(result).__name__
        raise InvalidValueError(f"a logits_processor was given {describe(logits)} and gave {shown}")
    return eo.asarray(result, logits.dtype, device=logits.device)
