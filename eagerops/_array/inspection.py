"""The Array API's inspection namespace."""

from __future__ import annotations

from typing import Any

from eagerops import _dtypes as dt
from eagerops._array.data_types import isdtype
from eagerops._dtypes import DType
from eagerops._runtime import discovery
from eagerops._runtime.device import Device, DeviceLike, current_default

_STANDARD = [
    dtype
    for dtype in dt.ordered({*dt.TO_ONNX, *dt.COMPLEX} - dt.EXTENDED)
    if dtype not in (dt.float16, dt.string)
]


class Info:
    """What this namespace supports."""

    def capabilities(self) -> dict[str, Any]:
        return {"boolean indexing": True, "data-dependent shapes": True, "max dimensions": 64}

    def default_device(self) -> Device:
        return current_default.get()

    def default_dtypes(self, *, device: DeviceLike | None = None) -> dict[str, DType]:
        return {
            "real floating": dt.float64,
            "complex floating": dt.complex128,
            "integral": dt.int64,
            "indexing": dt.int64,
        }

    def devices(self) -> tuple[Device, ...]:
        return tuple(discovery.devices())

    def dtypes(self, *, device: DeviceLike | None = None, kind: Any = None) -> dict[str, DType]:
        return {dtype.name: dtype for dtype in _STANDARD if kind is None or isdtype(dtype, kind)}


def __array_namespace_info__() -> Info:  # noqa: N807
    """The Array API's inspection namespace."""
    return Info()
