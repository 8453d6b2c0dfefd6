"""What the step needs of a search, which is the part of a call that chooses the tokens."""

from __future__ import annotations

from typing import Protocol, Self

from eagerops._core.tensor import Tensor
from eagerops.generation._schedule import Schedule


class Search(Protocol):
    """One call's sequences so far. It never changes, and it knows nothing of the model.

    It keeps all of its rows to the end, and the tensors other than `scores` are on the host.
    """

    @property
    def schedule(self) -> Schedule: ...

    @property
    def ids(self) -> Tensor:
        """[rows, length]: the prompts, and then the tokens. The model has yet to see the last."""

    @property
    def running(self) -> Tensor:
        """[rows]: whether the row needs more logits."""

    @property
    def parents(self) -> Tensor | None:
        """[rows]: the row that each one continues, or None if that is always itself."""

    @property
    def scores(self) -> Tensor | None:
        """What the last tokens were chosen from, if the options ask for that."""

    def advanced(self, logits: Tensor) -> Self:
        """One token later. `logits` are float32 [rows, vocabulary], and follow `ids`."""

    def result(self) -> tuple[Tensor, Tensor | None]:
        """The sequences, and their scores if there are any."""
