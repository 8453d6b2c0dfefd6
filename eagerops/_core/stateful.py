"""`Stateful`: an object that changes as it is used, and that traces and loops can carry."""

from __future__ import annotations

from collections.abc import Hashable
from typing import Any, Self

from eagerops._core import recording


class Stateful:
    """A subclass calls `_created` once, and `_about_to_use` before it touches its state."""

    # The part of a trace whose values the state is made of.
    _scope_id = 0

    def _state(self) -> Any:
        """A tree of tensors and numbers, whose structure, dtypes and ranks use does not change."""
        raise NotImplementedError

    def _facts(self) -> Hashable:
        """All else that there is to it. What holds before a use must be safe to assume after it."""
        return None

    def _restore(self, facts: Any, state: Any) -> None:
        raise NotImplementedError

    def _first_use_differs(self) -> bool:
        """Whether the next use takes another way than all later ones."""
        return False

    def _created(self) -> None:
        if recording.observers and (recorder := recording.recorder.get()):
            recorder.adopt(self)

    def _about_to_use(self) -> None:
        if recording.observers and (recorder := recording.recorder.get()):
            recorder.carry(self)

    def __copy__(self) -> Self:
        self._about_to_use()
        other = object.__new__(type(self))
        vars(other).update(vars(self))
        return other

    def __getstate__(self) -> dict[str, Any]:
        self._about_to_use()
        return {name: value for name, value in vars(self).items() if name != "_scope_id"}
