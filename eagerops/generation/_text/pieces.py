"""A reply's text as its tokens arrive, up to a stop string."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import compress

from eagerops.generation._text.tokenizer import Tokenizer


class Pieces:
    """Gives out text as soon as it is certain to be whole characters, and no part of a stop.

    Special tokens are never shown, but a stop string may spell them.
    """

    def __init__(self, tokenizer: Tokenizer, stop_strings: Sequence[str]) -> None:
        self._tokenizer, self._stops = tokenizer, stop_strings
        self._next_text = tokenizer._pieces()
        self._unfinished: list[int] = []  # The tokens of a character that has yet to end.
        self._held = ""
        self._visible: list[bool] = []  # For each character that is held.
        self.stopped_by: str | None = None

    def add(self, token: int) -> str:
        spelling = self._tokenizer._special.get(token)
        if spelling is not None:
            spelt = any(spelling in stop for stop in self._stops)
            return self._extended(spelling, visible=False) if spelt else ""
        try:
            text = self._next_text(token)
        except ValueError:
            # After a byte that is not UTF-8, some decoders take back the good bytes before it.
            text = self._tokenizer.decode([*self._unfinished, token])
            self._next_text = self._tokenizer._pieces([token])
        self._unfinished = [] if text else [*self._unfinished, token]
        return self._extended(text or "", visible=True)

    def finish(self, complete: bool) -> str:
        """What is still held. Half a character is left out, unless the model chose to end so."""
        if self.stopped_by is not None:
            return ""
        rest = self._tokenizer.decode(self._unfinished)
        shown = self._extended(rest if complete else rest.rstrip("\ufffd"), visible=True)
        return shown + self._released(len(self._held))

    def _extended(self, text: str, visible: bool) -> str:
        self._held = held = self._held + text
        self._visible += [visible] * len(text)
        if found := [(at, stop) for stop in self._stops if (at := held.find(stop)) >= 0]:
            at, self.stopped_by = min(found)
            shown, self._held = self._released(at), ""
            return shown
        begun = (at for at in range(len(held)) if any(x.startswith(held[at:]) for x in self._stops))
        return self._released(next(begun, len(held)))

    def _released(self, count: int) -> str:
        shown = "".join(compress(self._held[:count], self._visible))
        self._held, self._visible = self._held[count:], self._visible[count:]
        return shown
