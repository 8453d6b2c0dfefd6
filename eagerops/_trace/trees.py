"""Nested tuples, lists and dicts: taking the tensors out, and putting others back."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np

from eagerops._core.tensor import Tensor

LEAF = "tensor"


class Constant(NamedTuple):
    # Beside the value, what tells 1 from True and 0.0 from -0.0.
    kind: type
    exact: Hashable
    value: Any


class Branch(NamedTuple):
    kind: type
    keys: tuple[Any, ...] | None
    items: tuple[Any, ...]


def flatten(value: Any, leaves: list[Any]) -> Any:
    """The structure of `value`. Its tensors and arrays are added to `leaves`."""
    kind = type(value)
    if kind is Tensor or isinstance(value, np.ndarray) or hasattr(kind, "__dlpack__"):
        leaves.append(value)
        return LEAF
    if isinstance(value, tuple | list):
        return Branch(kind, None, tuple([flatten(item, leaves) for item in value]))
    if isinstance(value, Mapping):
        return Branch(kind, tuple(value), tuple([flatten(item, leaves) for item in value.values()]))
    if isinstance(value, float | np.floating):
        return Constant(kind, float(value).hex(), None if value != value else value)
    return Constant(kind, None, value)


def unflatten(structure: Any, leaves: Iterator[Any]) -> Any:
    if structure is LEAF:
        return next(leaves)
    if isinstance(structure, Constant):
        return structure.kind("nan") if structure.exact == "nan" else structure.value
    kind, keys, items = structure
    values = [unflatten(item, leaves) for item in items]
    if keys is not None:
        mapping = dict(zip(keys, values, strict=True))
        return mapping if hasattr(kind, "default_factory") else kind(mapping)
    if hasattr(kind, "_fields"):
        return kind(*values)
    return values if issubclass(kind, list) else tuple(values)


def paths(structure: Any, prefix: tuple[str, ...] = ()) -> Iterator[tuple[str, ...]]:
    """The keys, fields and positions that lead to each leaf."""
    if structure is LEAF:
        yield prefix
    elif isinstance(structure, Branch):
        keys: Any = structure.keys
        keys = keys or getattr(structure.kind, "_fields", range(len(structure.items)))
        for key, item in zip(keys, structure.items, strict=True):
            yield from paths(item, (*prefix, str(key)))


def constants(structure: Any) -> Iterator[Any]:
    if isinstance(structure, Constant):
        yield structure.value
    elif isinstance(structure, Branch):
        for item in structure.items:
            yield from constants(item)
