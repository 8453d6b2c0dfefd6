"""Nested tuples, lists, dicts and dataclasses: taking the tensors out, and putting others back."""

from __future__ import annotations

import array
import dataclasses
import enum
import weakref
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from eagerops._core.stateful import Stateful
from eagerops._core.tensor import Tensor
from eagerops._errors import InvalidValueError
from eagerops._outputs import Outputs
from eagerops._runtime.exchange import OrtValue
from eagerops._trace.lengths import Length

LEAF = "leaf"
_DEEPEST = 100
_BY_IDENTITY: Any = object.__hash__
_BUFFERS = OrtValue, memoryview, bytearray, array.array
_ARRAY_PROTOCOLS = ("__dlpack__", "__array__", "__array_interface__")


class Role(enum.Enum):
    """What a tree is for, which decides what counts as a leaf."""

    # A dataclass that can be hashed is a constant. Objects are held weakly, since it is a key.
    FUSED_ARGUMENTS = enum.auto()
    # Every dataclass is a constant.
    EXPORTED_ARGUMENTS = enum.auto()
    # Lengths are leaves, and a stateful object that was not given is taken apart.
    RESULT = enum.auto()
    # All numbers are leaves.
    STATE = enum.auto()


class Constant(NamedTuple):
    # Beside the value, what tells 1 from True and 0.0 from -0.0.
    kind: type
    exact: Hashable
    value: Any


class Branch(NamedTuple):
    kind: type
    keys: tuple[Any, ...] | None
    items: tuple[Any, ...]


class Reference(NamedTuple):
    """A stateful object, which stays itself."""

    kind: type
    position: int


class Flattened:
    def __init__(self, value: Any, role: Role, objects: Sequence[Stateful] = ()) -> None:
        self.leaves: list[Any] = []
        self.objects = [*objects]
        self.role = role
        self.structure = self._take_apart(value, 0)

    def rebuilt(self, leaves: Iterable[Any] | None = None) -> Any:
        """The value again, or one like it with other leaves."""
        return unflatten(
            self.structure, iter(self.leaves if leaves is None else leaves), self.objects
        )

    def _take_apart(self, value: Any, depth: int) -> Any:
        kind = type(value)
        if kind is Tensor or self._is_leaf(value):
            self.leaves.append(value)
            return LEAF
        if depth > _DEEPEST:
            raise InvalidValueError(f"containers are nested more than {_DEEPEST} deep")
        keys, items = None, value
        if isinstance(value, Mapping):
            keys, items = tuple(value), value.values()
        elif isinstance(value, Stateful):
            if self.role is not Role.RESULT or any(value is each for each in self.objects):
                return self._reference(value)
            return Branch(kind, (value._facts(),), (self._take_apart(value._state(), depth + 1),))
        elif not isinstance(value, tuple | list):
            if not self._has_fields(value):
                return self._constant(value)
            keys = tuple(field.name for field in dataclasses.fields(value))
            items = [getattr(value, key) for key in keys]
        count = len(self.leaves)
        branch = Branch(kind, keys, tuple([self._take_apart(item, depth + 1) for item in items]))
        is_record = self.role is Role.RESULT and dataclasses.is_dataclass(value)
        return self._constant(value) if is_record and len(self.leaves) == count else branch

    def _is_leaf(self, value: Any) -> bool:
        kind = type(value)
        if kind in (tuple, list, dict, str, Outputs) or value is None:
            return False
        if kind is Length:
            return value.is_live  # type: ignore[no-any-return]
        if kind in (bool, int, float) or isinstance(value, np.generic):
            return self.role is Role.STATE and not isinstance(value, str | bytes)
        return kind in _BUFFERS or any(hasattr(kind, x) for x in _ARRAY_PROTOCOLS)

    def _has_fields(self, value: Any) -> bool:
        if not dataclasses.is_dataclass(type(value)) or self.role is Role.EXPORTED_ARGUMENTS:
            return False
        return self.role is not Role.FUSED_ARGUMENTS or not _can_be_a_key(value)

    def _reference(self, value: Stateful) -> Reference:
        if all(value is not each for each in self.objects):
            self.objects.append(value)
        return Reference(type(value), [*map(id, self.objects)].index(id(value)))

    def _constant(self, value: Any) -> Constant:
        value = value.pinned() if type(value) is Length else value
        kind = type(value)
        if isinstance(value, float | np.floating):
            return Constant(kind, float(value).hex(), None if value != value else value)
        if isinstance(value, complex | np.complexfloating):
            return Constant(kind, repr(complex(value)), value)
        by_identity = kind.__hash__ is _BY_IDENTITY and kind.__weakrefoffset__
        if by_identity and self.role is Role.FUSED_ARGUMENTS:
            return Constant(kind, "weak", weakref.ref(value))
        return Constant(kind, None, value)


def unflatten(structure: Any, leaves: Iterator[Any], objects: Sequence[Stateful] = ()) -> Any:
    if structure is LEAF:
        return next(leaves)
    if type(structure) is Constant:
        kind, exact, value = structure
        return kind("nan") if exact == "nan" else value() if exact == "weak" else value
    if type(structure) is Reference:
        return objects[structure.position]
    kind, keys, items = structure
    values = [unflatten(item, leaves, objects) for item in items]
    if keys is None:
        if hasattr(kind, "_fields"):
            return kind(*values)
        return values if issubclass(kind, list) else tuple(values)
    if issubclass(kind, Mapping):
        mapping = dict(zip(keys, values, strict=True))
        return mapping if hasattr(kind, "default_factory") else kind(mapping)
    made = object.__new__(kind)  # Its __init__ has already had its say on these values.
    if isinstance(made, Stateful):
        made._restore(keys[0], values[0])
    else:
        for key, value in zip(keys, values, strict=True):
            object.__setattr__(made, key, value)
    return made


def keys_of(branch: Branch) -> Sequence[Any]:
    fields: Sequence[Any] = getattr(branch.kind, "_fields", range(len(branch.items)))
    return branch.keys or fields


def paths(structure: Any, prefix: tuple[Any, ...] = ()) -> Iterator[tuple[Any, ...]]:
    """The keys, fields and positions that lead to each leaf."""
    if structure is LEAF:
        yield prefix
    elif type(structure) is Branch:
        for key, item in zip(keys_of(structure), structure.items, strict=True):
            yield from paths(item, (*prefix, key))


def constants(structure: Any) -> Iterator[Constant]:
    if type(structure) is Constant:
        yield structure
    elif type(structure) is Branch:
        for item in structure.items:
            yield from constants(item)


def difference(one: Any, other: Any, where: str = "") -> tuple[str, str, str] | None:
    """The first place at which two structures differ, and what each has there."""
    if type(one) is type(other) is Branch and one.kind is other.kind:
        ours, theirs = (dict(zip(keys_of(x), x.items, strict=True)) for x in (one, other))
        if ours.keys() == theirs.keys():
            found = (difference(ours[key], theirs[key], f"{where}[{key!r}]") for key in ours)
            return next(filter(None, found), None)
    return None if one == other else (where, _described(one), _described(other))


def _described(structure: Any) -> str:
    if structure is LEAF:
        return "a tensor or a number"
    if type(structure) is Constant:
        return f"{unflatten(structure, iter(()))!r:.60}"
    if type(structure) is Reference:
        return f"{structure.kind.__name__} number {structure.position + 1}"
    contents = len(structure.items) if structure.keys is None else [*structure.keys]
    return f"a {structure.kind.__name__} of {contents}"


def _can_be_a_key(value: Any) -> bool:
    if type(value).__hash__ is not _BY_IDENTITY and Flattened(value, Role.RESULT).leaves:
        return False  # A 0-d tensor has a hash, but is an input all the same.
    try:
        hash(value)
    except TypeError:
        return False
    return True
