"""A record of the writes to a family of views, kept in NumPy arrays that do share their memory."""

from __future__ import annotations

import weakref
from collections.abc import Callable, Hashable, Iterator
from typing import Any, NamedTuple

import numpy as np

from eagerops._core.storage import Storage, Traced
from eagerops._core.user_code import Place
from eagerops._dtypes import Array, DType
from eagerops._errors import Error
from eagerops._runtime.memory import on_host

_MOST_PENDING = 32


class Layers(NamedTuple):
    # For each element, which write came last, or 0; and what it wrote, if that is known.
    stamps: Array
    values: Array


class View:
    """How a tensor was cut from the first of its family."""

    # These are the first tensor's. `views.viewed` sets those that differ, as that is quicker.
    parent: View | None = None
    step: Callable[..., Any] | None = None
    argument: Any = None
    depth = 0
    # In the family's count of writes: when it was cut, and up to when it has missed none.
    born = seen = 0
    handle: weakref.ref[Any] | None = None
    known_loss: LostWrite | None = None
    # The root's layers, and its own view of them.
    layers: tuple[Layers, Layers] | None = None

    def ancestors(self) -> Iterator[View]:
        view = self
        while view.parent is not None:
            yield (view := view.parent)

    def is_cut_by(self, parent: View, key: Any) -> bool:
        return self.parent is parent and _is_same_key(self.argument, key)

    def has_seen(self, write: Write) -> bool:
        if write.number <= self.seen or write.view is self:
            return True
        return write.number <= self.born and bool(self.parent and self.parent.has_seen(write))


class Write(NamedTuple):
    view: View
    number: int
    place: Place
    # Not so on a device or in a trace, where any write is taken to change its elements.
    has_values: bool = False


class LostWrite(NamedTuple):
    place: Place
    # Whether it went to a view of the tensor that missed it, and not the other way round.
    went_to_a_part: bool
    # The elements of that tensor that it would have reached, if they are known.
    reached: Array | None


class Shadow:
    """Writes are applied late, since most are put back or never looked at."""

    def __init__(self, shape: tuple[int, ...] | Traced, dtype: DType) -> None:
        self._shape, self._dtype = shape, dtype
        self.clear()

    def clear(self) -> None:
        self._pending: list[tuple[Write, Any, Array | None]] = []
        self._root: Layers | None = None
        self._stamps: dict[Hashable, int] = {}
        self._writes: dict[int, Write] = {}

    def add(self, write: Write, key: Any, after: Storage) -> None:
        part = None
        if type(after) is np.ndarray:
            key = _concrete(key)
            part = after if key is ... else np.array(after[key], after.dtype)
        if key is ... and self._pending and self._pending[-1][0].view is write.view:
            self._pending.pop()  # This write covers it.
        self._pending.append((write, key, part))
        if len(self._pending) > _MOST_PENDING and not isinstance(after, Traced):
            self._apply_pending()

    def difference(self, view: View, storage: Storage, key: Any) -> LostWrite | None:
        """A write that NumPy would have made to these elements of a view, and that they lack."""
        try:
            self._apply_pending()
            if not self._writes:
                return None
            (stamps, values), key = self._layers_of(view), _concrete(key)
        except Error:  # In a branch that the traced call cannot run, shapes are unknown.
            unseen = [write for write, *_ in self._pending if not view.has_seen(write)]
            return _lost(unseen[-1], view, None) if unseen else None
        can_compare = type(storage) is np.ndarray and storage.dtype == values.dtype
        arrays: list[Any] = [stamps, values, storage] if can_compare else [stamps]
        if stamps.dtype.kind != "c":
            return self._difference(view, key, *arrays)
        real, imag = ([part(x) for x in arrays] for part in (np.real, np.imag))
        return self._difference(view, key, *real) or self._difference(view, key, *imag)

    def _difference(self, view: View, key: Any, stamps: Array, *both: Array) -> LostWrite | None:
        """`both` are NumPy's values and ours, if they can be compared."""
        read = np.asarray(stamps[key])
        for stamp in np.unique(read[read > 0]).tolist():
            write = self._writes[stamp]
            if write.has_values and both:
                theirs, ours = (np.asarray(x[key])[read == stamp] for x in both)
                is_lost = bool(((ours != theirs) & ((ours == ours) | (theirs == theirs))).any())
            else:
                is_lost = not view.has_seen(write)
            if is_lost:
                return _lost(write, view, np.asarray(stamps == stamp))
        return None

    def is_copy(self, view: View) -> bool:
        assert view.parent is not None
        try:
            own, outer = (self._layers_of(each).stamps for each in (view, view.parent))
        except Error:  # The shapes are unknown.
            return False
        return not np.may_share_memory(own, outer)

    def _apply_pending(self) -> None:
        for write, key, part in self._pending:
            stamps, values = self._layers_of(write.view)
            if not stamps.flags.writeable:  # NumPy would have refused to write.
                continue
            has_values = part is not None and part.dtype == values.dtype
            # Values tell by themselves who has seen them, so a line needs only one stamp.
            kind = write.place.code, write.place.line, has_values or write.view
            stamp = self._stamps.setdefault(kind, len(self._stamps) + 1)
            self._writes[stamp] = write._replace(has_values=has_values)
            stamps[_concrete(key)] = complex(stamp, stamp) if stamps.dtype.kind == "c" else stamp
            if has_values:
                values[key] = part
        self._pending.clear()

    def _layers_of(self, view: View) -> Layers:
        if self._root is None:  # The system gives these no memory until they are written to.
            shape = self._shape.shape if isinstance(self._shape, Traced) else self._shape
            # A complex element has two stamps, since `real` and `imag` are views.
            stamps = np.zeros(shape, np.complex128 if self._dtype.kind == "c" else np.int32)
            self._root = Layers(stamps, np.empty(shape, self._dtype))
        if view.parent is None or view.step is None:
            return self._root
        if view.layers is None or view.layers[0] is not self._root:
            outer, argument = self._layers_of(view.parent), _concrete(view.argument)
            stamps, values = (np.asarray(view.step(x, argument)) for x in outer)
            is_copy = not np.may_share_memory(stamps, outer.stamps)  # As some reshapes are.
            view.layers = self._root, Layers(np.zeros_like(stamps) if is_copy else stamps, values)
        return view.layers[1]


def _lost(write: Write, reader: View, reached: Array | None) -> LostWrite:
    return LostWrite(write.place, write.view not in [*reader.ancestors()], reached)


def _concrete(key: Any) -> Any:
    """With arrays for tensors, and the traced call's values for what is symbolic."""
    kind = type(key)
    if kind in (tuple, list):
        return kind(map(_concrete, key))
    if kind is slice:
        return slice(*map(_concrete, (key.start, key.stop, key.step)))
    if hasattr(kind, "_storage"):
        storage = key._storage
        return _concrete(storage.example) if isinstance(storage, Traced) else on_host(storage)[()]
    return key.example if hasattr(kind, "example") else key


def _is_same_key(one: Any, other: Any) -> bool:
    """Without comparing anything that is symbolic."""
    kind = type(one)
    if one is other or kind is not type(other):
        return one is other
    if kind is slice:
        return _is_same_key((one.start, one.stop, one.step), (other.start, other.stop, other.step))
    if kind is tuple:
        return len(one) == len(other) and all(map(_is_same_key, one, other))
    return kind is int and one == other
