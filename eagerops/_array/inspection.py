"""The Array API's inspection namespace."""

from __future__ import annotations

from typing import Any

from eagerops import _dtypes as dt
from eagerops._array.data_types import isdtype
from eagerops._dtypes import DType
from eagerops._runtime import discovery
from eagerops._runtime.device import Device, DeviceLike, current_default
from eagerops._typing import DTypeLike

_STANDARD = [
    dtype
    for dtype in dt.ordered({*dt.TO_ONNX, *dt.COMPLEX} - dt.EXTENDED)
    if dtype not in (dt.float16, dt.string)
]


class Info:
    """What this namespace supports."""

    def capabilities(self) -> dict[str, Any]:
        """Which of the standard's optional features there are, and the most dimensions."""
        return {"boolean indexing": True, "data-dependent shapes": True, "max dimensions": 64}

    def default_device(self) -> Device:
        """The device that new tensors go to in this thread or task."""
        return current_default.get()

    def default_dtypes(self, *, device: DeviceLike | None = None) -> dict[str, DType]:
        """The dtype that each kind of Python number becomes, and that of indices.

        Args:
            device: Ignored, since the answer is the same for every device.
        """
        return {
            "real floating": dt.float64,
            "complex floating": dt.complex128,
            "integral": dt.int64,
            "indexing": dt.int64,
        }

    def devices(self) -> tuple[Device, ...]:
        """The devices that work on this machine, the CPU first."""
        return tuple(discovery.devices())

    def dtypes(
        self,
        *,
        device: DeviceLike | None = None,
        kind: DTypeLike | tuple[DTypeLike, ...] | None = None,
    ) -> dict[str, DType]:
        """The standard's dtypes by name. It does not count float16 and bfloat16.

        Args:
            device: Ignored, since the answer is the same for every device.
            kind: Which to give, as for `isdtype`; by default, all.
        """
        return {dtype.name: dtype for dtype in _STANDARD if kind is None or isdtype(dtype, kind)}


def __array_namespace_info__() -> Info:  # noqa: N807
    """The Array API's inspection namespace, which tells libraries what eagerops supports.

    Examples:
        >>> eo.__array_namespace_info__().default_dtypes()["integral"]
        dtype('int64')
    """
    return Info()
