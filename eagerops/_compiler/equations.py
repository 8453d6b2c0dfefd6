"""Einsum's equations."""

from __future__ import annotations

import string
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from eagerops._errors import InvalidValueError


class Equation(NamedTuple):
    """With a letter for every axis, and an explicit result."""

    terms: tuple[str, ...]
    result: str

    def __str__(self) -> str:
        return f"{','.join(self.terms)}->{self.result}"

    def misfit(self, *shapes: Sequence[int]) -> str:
        """Why operands of these shapes do not broadcast; empty if they do."""
        lengths: dict[str, int] = {}
        for term, shape in zip(self.terms, shapes, strict=True):
            for letter, length in zip(term, shape, strict=True):
                if length != 1 and lengths.setdefault(letter, length) != length:
                    return f"{letter!r} stands for both {lengths[letter]} and {length}"
        return ""


@lru_cache(maxsize=256)
def spelt_out(text: str, *ranks: int) -> Equation:
    inputs, arrow, result = text.replace(" ", "").partition("->")
    terms = inputs.split(",")
    if len(terms) != len(ranks):
        raise InvalidValueError(f"{text!r} does not name {len(ranks)} operands")
    hidden = [
        rank - len(term) + 3 if "..." in term else 0
        for term, rank in zip(terms, ranks, strict=True)
    ]
    batch = "".join(letter for letter in string.ascii_letters if letter not in text)[: max(hidden)]
    spelt = tuple(
        term.replace("...", batch[len(batch) - count :])
        for term, count in zip(terms, hidden, strict=True)
    )
    if tuple(map(len, spelt)) != ranks:
        raise InvalidValueError(f"{text!r} does not fit operands of the ranks {ranks}")
    if not arrow:
        result = "..." + "".join(sorted(c for c in inputs if c.isalpha() and inputs.count(c) == 1))
    elif batch and "..." not in result:
        raise InvalidValueError(f"the result of {text!r} needs an ellipsis too")
    result = result.replace("...", batch)
    if len({*result} & {*"".join(spelt)}) < len(result):
        raise InvalidValueError(f"the result of {text!r} repeats a letter, or has a new one")
    return Equation(spelt, result)
