"""The result of `generate` with all its details."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, Literal, TypeAlias, overload

from eagerops._core.tensor import Tensor
from eagerops.generation._whisper.timestamps import Segment

# The options decide whether a field is None, so a type checker should not demand a test for it.
MaybeNone: TypeAlias = Any


@dataclass(frozen=True, eq=False)
class Generated:
    """What `generate` gives with `return_dict_in_generate=True` or `return_segments=True`.

    A field that the options did not ask for is None.
    """

    sequences: Tensor
    """The tokens, as `generate` gives them without these options."""
    sequences_scores: Tensor | MaybeNone = None
    """With beams: each sequence's log-probability, divided by its length penalty."""
    scores: tuple[Tensor, ...] | MaybeNone = None
    """With `output_scores=True`: each step's logits after the rules, [rows, vocabulary]."""
    segments: list[list[Segment]] | MaybeNone = None
    """From Whisper: each row's stretches of speech, as dicts of `start`, `end` and `tokens`."""

    @overload
    def __getitem__(self, name: Literal["sequences", "sequences_scores"]) -> Tensor: ...

    @overload
    def __getitem__(self, name: Literal["scores"]) -> tuple[Tensor, ...]: ...

    @overload
    def __getitem__(self, name: Literal["segments"]) -> list[list[Segment]]: ...

    def __getitem__(self, name: str) -> Any:
        """A field by its name, as transformers' results allow."""
        return vars(self)[name]
