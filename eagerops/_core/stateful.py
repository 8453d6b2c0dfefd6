"""`Stateful`: an object that changes as it is used, and that traces and loops can carry."""

from __future__ import annotations

import threading
from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from typing import Any, Self

from eagerops._core import recording
from eagerops._core.symbolic import current_recorder
from eagerops._errors import TraceError

# For a trace, in seconds. It may itself be waiting for the thread that waits for it.
_LONGEST_WAIT = 60.0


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

    @contextmanager
    def _in_use(self, *operands: Any) -> Iterator[None]:
        """`_about_to_use` for an object that threads may share."""
        if recorder := current_recorder(*operands):
            recorder.carry(self)
            yield
        else:
            with self._held():
                yield

    @contextmanager
    def _held(self) -> Iterator[None]:
        """Keep other threads out for one use, one fused call, or one trace."""
        lock = vars(self).setdefault("_lock", threading.Lock())
        while not lock.acquire(timeout=_LONGEST_WAIT):
            if self._scope_id:
                raise TraceError(
                    f"this {type(self).__name__} is still part of another thread's trace; give "
                    "each thread one of its own"
                )
        try:
            yield
        finally:
            lock.release()

    def __copy__(self) -> Self:
        other = object.__new__(type(self))
        with self._in_use():
            vars(other).update(vars(self))
        vars(other).pop("_lock", None)
        return other

    def __getstate__(self) -> dict[str, Any]:
        with self._in_use():
            return {name: x for name, x in vars(self).items() if name not in ("_scope_id", "_lock")}
