"""What the cache knows of a tensor: its type and its device, as one shared object."""

from __future__ import annotations

from functools import cache

from eagerops import _dtypes as dt
from eagerops._compiler.types import Type
from eagerops._dtypes import DType
from eagerops._runtime.device import Device


class _ByRank(dict[int, "TensorSignature"]):
    """The signatures of one dtype and device. It is quicker to ask than `tensor_signature`."""

    def __init__(self, dtype: DType, device: Device) -> None:
        self._dtype, self._device = dtype, device

    def __missing__(self, rank: int) -> TensorSignature:
        return self.setdefault(rank, tensor_signature(self._dtype, rank, self._device))


class TensorSignature:
    """There is one of each, so a cache key is hashed and compared by identity alone."""

    __slots__ = ("by_rank", "device", "dtype", "is_watched", "plain", "rank", "traced", "type")

    def __init__(self, declared: Type | None, device: Device, traced: bool) -> None:
        self.type = declared  # None for an omitted input.
        self.dtype: DType = dt.as_dtype(declared and declared.dtype)
        self.rank = (declared and declared.rank) or 0
        self.device = device
        self.traced = traced
        # A watched tensor's next use is checked for lost writes; see `views`.
        self.is_watched, self.plain = False, self
        self.by_rank = _ByRank(self.dtype, device)

    def watched(self) -> TensorSignature:
        return _watched(self.plain)


@cache
def _watched(plain: TensorSignature) -> TensorSignature:
    signature = TensorSignature(plain.type, plain.device, plain.traced)
    signature.is_watched, signature.plain = True, plain
    return signature


@cache
def signature_for(declared: Type | None, device: Device, traced: bool = False) -> TensorSignature:
    return TensorSignature(declared, device, traced)


@cache
def tensor_signature(dtype: DType, rank: int, device: Device) -> TensorSignature:
    return signature_for(Type(dt.as_dtype(dtype), rank), device)
