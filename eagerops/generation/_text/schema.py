"""Which tokens keep a reply on its way to JSON that fits a schema, as llguidance finds them."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import lru_cache
from math import inf
from typing import Any

import numpy as np

import eagerops as eo
from eagerops._core.tensor import Tensor
from eagerops._errors import InvalidValueError
from eagerops.generation._text.extra import library
from eagerops.generation._text.tokenizer import Tokenizer

# One line, as `json.dumps` writes it. Given the choice, a small model can write spaces forever.
_LAYOUT = {"whitespace_flexible": False, "item_separator": ", ", "key_separator": ": "}
_BYTE_TOKEN = re.compile(r"<0x([0-9A-F]{2})>")
# A byte-level vocabulary spells the printable bytes as themselves, and the others from U+0100 on.
_PRINTABLE = [*range(0x21, 0x7F), *range(0xA1, 0xAD), *range(0xAE, 0x100)]
_BYTES = {chr(byte): byte for byte in _PRINTABLE} | {
    chr(0x100 + at): byte for at, byte in enumerate(sorted({*range(256)} - {*_PRINTABLE}))
}


class SchemaRule:
    """The rule for one call. It follows each row's tokens, also where they are taken back."""

    def __init__(self, tokenizer: Tokenizer, schema: str, ends: Sequence[int]) -> None:
        if not ends:
            raise InvalidValueError("json_schema needs an eos_token_id, to end the reply with")
        matcher = library("llguidance").LLMatcher
        grammar = matcher.grammar_from_json_schema(schema, defaults=_LAYOUT)
        self._start = matcher(_vocabulary(tokenizer, tuple(ends)), grammar, log_level=0)
        if self._start.is_error():
            raise InvalidValueError(f"json_schema cannot be used: {_cause(self._start)}")
        self._ends = list(ends)
        self._rows: dict[int, tuple[Any, list[int]]] = {}

    def __call__(self, ids: Tensor, logits: Tensor, prompt_length: int) -> Tensor:
        """`logits` without the tokens that cannot follow each row's new tokens so far."""
        allowed = np.zeros(logits.shape, np.uint8)
        for row, reply in enumerate(ids.numpy()[:, prompt_length:].tolist()):
            matcher = self._after(row, reply)
            if matcher is None:  # The row has ended, or is a beam that has no chance.
                allowed[row, self._ends] = 1
                continue
            mask = np.frombuffer(matcher.compute_logit_bias(), np.uint8)[: allowed.shape[1]]
            if matcher.is_error():
                raise InvalidValueError(f"json_schema cannot be met: {_cause(matcher)}")
            allowed[row, : len(mask)] = mask
        return _only(logits, eo.asarray(allowed, device=logits.device))

    def is_met_by(self, reply: list[int]) -> bool:
        """Whether these new tokens, up to an end token, are a whole value."""
        length = next((at for at, token in enumerate(reply) if token in self._ends), len(reply))
        matcher = self._after(0, reply[:length])
        return matcher is not None and bool(matcher.is_accepting())

    def _after(self, row: int, reply: list[int]) -> Any:
        if any(end in reply for end in self._ends):
            return None
        matcher, known = self._rows.get(row) or (self._start.deep_copy(), [])
        shared = len(known)
        if reply[:shared] != known:
            shared = next(at for at, token in enumerate(known) if reply[at : at + 1] != [token])
            matcher.rollback(len(known) - shared)
        length = shared + matcher.try_consume_tokens(reply[shared:])
        if matcher.is_error():
            raise InvalidValueError(f"json_schema cannot be met: {_cause(matcher)}")
        self._rows[row] = matcher, reply[:length]
        return matcher if length == len(reply) else None


@eo.fuse
def _only(logits: Tensor, allowed: Tensor) -> Tensor:
    return eo.where(allowed.astype(eo.bool), logits, -inf)


def _cause(matcher: Any) -> str:
    return str(matcher.get_error()).partition("\n")[0]


@lru_cache(maxsize=4)
def _vocabulary(tokenizer: Tokenizer, ends: tuple[int, ...]) -> Any:
    llguidance = library("llguidance")
    wrapper = llguidance.TokenizerWrapper(_Spellings(tokenizer, ends))
    return llguidance.LLTokenizer(wrapper, eos_token=list(ends))


class _Spellings:
    """Each token's bytes. llguidance itself reads only some decoders, and no file of version 2."""

    bos_token_id = None

    def __init__(self, tokenizer: Tokenizer, ends: tuple[int, ...]) -> None:
        self._tokenizer, self.eos_token_id = tokenizer, ends[0]
        compiled, words = tokenizer._compiled, tokenizer._compiled.get_vocab()
        # A decoder may drop the first token's space, so each token is decoded after another.
        first = compiled.encode("a", add_special_tokens=False).ids
        skipped = len(compiled.decode(first))
        self.tokens = [b""] * (max(*words.values(), *ends) + 1)
        for word, token in words.items():
            self.tokens[token] = _bytes_of(word, compiled.decode([*first, token])[skipped:])
        empty = (token for token, spelling in enumerate(self.tokens) if not spelling)
        self.special_token_ids = sorted({*empty, *ends})
        for token in self.special_token_ids:
            self.tokens[token] = b"\xff<%d>" % token  # How llguidance spells what is not text.
        self._by_bytes = {spelling: token for token, spelling in enumerate(self.tokens)}
        self._longest = max(map(len, self.tokens))

    def __call__(self, text: bytes) -> list[int]:
        """The tokens for text that the schema leaves no choice about, such as a key."""
        options = {"add_special_tokens": False, "split_special_tokens": True}
        usual = self._tokenizer.encode(text.decode(errors="replace"), **options)
        if b"".join(self.tokens[token] for token in usual) == text:
            return usual
        # The tokenizer has changed the text, as by a space before it: take the longest that fit.
        tokens: list[int] = []
        while text:
            starts = (text[:length] for length in range(min(self._longest, len(text)), 0, -1))
            if (start := next((x for x in starts if x in self._by_bytes), None)) is None:
                break
            tokens.append(self._by_bytes[start])
            text = text[len(start) :]
        return tokens


def _bytes_of(word: str, decoded: str) -> bytes:
    if "\ufffd" in decoded:  # The token is part of a character.
        if byte := _BYTE_TOKEN.fullmatch(word):
            return bytes.fromhex(byte[1])
        if all(letter in _BYTES for letter in word):
            return bytes(_BYTES[letter] for letter in word)
    return decoded.encode()
