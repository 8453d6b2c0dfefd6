"""What the cache knows of a tensor: its type and its device, as one shared object."""

from __future__ import annotations

from functools import cache

from eagerops import _dtypes as dt
from eagerops._compiler.types import Type
from eagerops._dtypes import DType
from eagerops._runtime.device import Device


class Kind:
    """There is one of each, so a cache key is hashed and compared by identity alone."""

    __slots__ = ("device", "dtype", "rank", "traced", "type")

    def __init__(self, declared: Type | None, device: Device, traced: bool) -> None:
        self.type = declared  # None for an omitted input.
        self.dtype: DType = dt.as_dtype(declared and declared.dtype)
        self.rank = declared and declared.rank
        self.device = device
        self.traced = traced


@cache
def kind_of(declared: Type | None, device: Device, traced: bool = False) -> Kind:
    return Kind(declared, device, traced)


@cache
def tensor_kind(dtype: DType, rank: int, device: Device) -> Kind:
    return kind_of(Type(dt.as_dtype(dtype), rank), device)
