"""Which tensors would share their memory in NumPy, and which writes each of them has missed.

Assignment changes one tensor alone. To tell when NumPy would have changed another, the tensors
that would be views of one array form a `Family`. After a write, the others are given a watched
signature. That is in no cache, so their next use takes the dispatcher's slow path and comes here.
"""

from __future__ import annotations

import operator
import threading
import weakref
from collections import deque
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from eagerops._core import lost_writes
from eagerops._core.shadow import LostWrite, Shadow, View, Write
from eagerops._core.storage import Traced
from eagerops._core.user_code import Place

if TYPE_CHECKING:
    from eagerops._core.tensor import Tensor

# A longer chain of views, as `x = x[1:]` makes in a loop, starts a new family.
_DEEPEST = 100
_lock = threading.RLock()


class Family:
    __slots__ = (
        "__weakref__",
        "count",
        "dtype",
        "members",
        "most_unwatched",
        "shadow",
        "shape",
        "streak",
        "unread",
        "unwatched",
    )

    def __init__(self, root: Tensor) -> None:
        storage = root._storage
        self.shape = storage if isinstance(storage, Traced) else storage.shape
        self.dtype = root._signature.dtype
        self.unwatched = [weakref.ref(root)]
        self.most_unwatched = 64
        # The number of writes so far, from the first that another member could miss.
        self.count = 0
        self.shadow: Shadow | None = None

    def begin_watching(self) -> None:
        if self.shadow is None:
            self.shadow = Shadow(self.shape, self.dtype)
            self.members: deque[weakref.ref[Tensor]] = deque()
            # For each view that has not been read since it was written, what notices its death.
            self.unread: dict[View, object] = {}
            # The view that wrote last, and the count before it began to.
            self.streak: tuple[View | None, int] = None, 0

    def note_write(self, x: Tensor, key: Any, source: Any) -> None:
        view = x._view
        if self.shadow is None:
            alive = [each for each in self.unwatched if each() is not None]
            if len(alive) == 1:  # There is nobody to miss the write.
                self.unwatched = alive
                return
            self.begin_watching()
        assert self.shadow is not None
        writer, before = self.streak
        is_put_back = getattr(source, "_family", None) is self and source._view is writer
        if is_put_back := is_put_back and source._view.is_cut_by(view, key):  # As in `x[key] += 1`.
            view.seen = self.count if view.seen >= before else view.seen
            source._view.seen = self.count + 1
        is_current = view.seen == self.count
        self.streak = view, before if writer is view else self.count
        self.count += 1
        view.seen += is_current
        self._watch_all()
        if is_current and not self._has_member_besides(x, source if is_put_back else None):
            self.shadow.clear()
            if view.known_loss is None:  # It has missed nothing, so its next use needs no check.
                x._signature = x._signature.plain
                self.unwatched.append(weakref.ref(x))
            return
        self.shadow.add(Write(view, self.count, Place.of_user()), key, x._storage)
        if view.parent is not None:
            self.unread[view] = weakref.ref(x, partial(_died_unread, weakref.ref(self), view))

    def note_read(self, x: Tensor, key: Any = ...) -> None:
        with _lock:
            self.unread.pop(x._view, None)
            found = self.missed_by(x, key)
            if key is ... or found or x._view.seen == self.count:
                x._view.seen, x._signature = self.count, x._signature.plain
                self.unwatched.append(weakref.ref(x))
            if found:
                self._forget(x)
        if found:
            lost_writes.report(found, x)

    def missed_by(self, x: Tensor, key: Any = ...) -> LostWrite | None:
        if x._view.known_loss or x._view.seen == self.count or self.shadow is None:
            return x._view.known_loss
        return self.shadow.difference(x._view, x._storage, key)

    def copies_stale_values(self, view: View) -> bool:
        """Whether NumPy makes a copy here, as of some reshapes, after a write that we may lack."""
        with _lock:
            return view.seen != self.count and bool(self.shadow and self.shadow.is_copy(view))

    def _forget(self, x: Tensor) -> None:
        """From here on the values differ from NumPy's anyway."""
        assert self.shadow is not None
        self.shadow.clear()
        x._view.known_loss = None

    def _watch_all(self) -> None:
        while self.unwatched:
            reference = self.unwatched.pop()
            if (x := reference()) is not None:
                x._signature = x._signature.watched()
                if x._view.handle is None:
                    x._view.handle = reference
                    self.members.append(reference)

    def _has_member_besides(self, x: Tensor, other: Tensor | None) -> bool:
        """It goes round the members, so that the dead ones are dropped in time."""
        members = self.members
        for _ in range(len(members)):
            reference = members.popleft()
            if (member := reference()) is not None:
                members.append(reference)
                if member is not x and member is not other:
                    return True
        return False


def as_array(x: Tensor) -> Tensor:
    """Mark `x` as having memory of its own. A 0-d tensor with no family acts as a NumPy scalar."""
    if x._family is None:
        x._view, x._family = View(), Family(x)
    return x


def viewed(x: Tensor, result: Tensor, step: Callable[..., Any], argument: Any) -> Tensor:
    """`result`, which in NumPy would be the view `step(x, argument)`."""
    # A scalar has no memory to share, and must not become an array.
    family = x._family or (as_array(x)._family if x._signature.rank else None)
    if family is None or (parent := x._view).depth == _DEEPEST:
        result._family = None
        return result
    result._view = view = View()
    result._family, view.parent, view.depth = family, parent, parent.depth + 1
    view.step, view.argument = step, argument
    if family.count:
        view.born, view.seen = family.count, parent.seen
    unwatched = family.unwatched
    unwatched.append(weakref.ref(result))
    if len(unwatched) > family.most_unwatched:
        unwatched[:] = [each for each in unwatched if each() is not None]
        family.most_unwatched = 2 * len(unwatched) + 64
    if x._signature.is_watched:
        family.unread.pop(parent, None)
        view.known_loss = parent.known_loss
        if step is not operator.getitem and family.copies_stale_values(view):
            view.known_loss = family.missed_by(x)
        result._signature = result._signature.watched()
    return result


def note_read(x: Any, key: Any = ...) -> None:
    """Warn if NumPy would have other values in `x[key]`."""
    if x._signature.is_watched:
        x._family.note_read(x, key)


def note_write(x: Tensor, key: Any = ..., source: Any = None) -> None:
    """`x[key]` has been assigned to, from `source`."""
    if (family := x._family) is not None:
        with _lock:
            if family.shadow is not None:
                x._signature = x._signature.watched()
            family.note_write(x, key, source)


def loss_of(x: Tensor) -> LostWrite | None:
    """What reading `x` would warn of."""
    return x._family.missed_by(x) if x._family and x._signature.is_watched else None


def note_loss(x: Tensor, loss: LostWrite) -> None:
    """A fused function has lost this write to its argument `x`."""
    family: Any = as_array(x)._family
    family.begin_watching()
    note_write(x, np.False_)
    x._view.known_loss, x._signature = loss, x._signature.watched()


def _died_unread(owner: weakref.ref[Family], view: View, _: object) -> None:
    """The write was then only of use to what it was a view of."""
    if (family := owner()) is None:
        return
    with _lock:
        family.unread.pop(view, None)
        handles = (each.handle() for each in view.ancestors() if each.handle)
        for x in (x for x in handles if x is not None):
            if found := family.missed_by(x):
                try:
                    lost_writes.report(found, x)
                except Warning:  # A filter has made it an error, which only a read can raise.
                    return
                family._forget(x)
                return
