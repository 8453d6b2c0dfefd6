"""Taking in other libraries' tensors: OrtValues and DLPack producers."""

from __future__ import annotations

from typing import Any, TypeAlias

import numpy as np
import onnxruntime as ort

from eagerops import _dtypes as dt
from eagerops._dtypes import Array
from eagerops._errors import DeviceError, ExchangeError, InvalidTypeError
from eagerops._runtime import binding, cuda, host
from eagerops._runtime.device import CPU, Device, as_device
from eagerops._runtime.memory import Buffer
from eagerops._runtime.messages import translated

DLPACK_CPU = 1
_DLPACK_CUDA_PINNED = 3

InferenceSession: TypeAlias = ort.InferenceSession
OrtValue = ort.OrtValue


def is_session(value: object) -> bool:
    return isinstance(value, ort.InferenceSession)


def from_ort_value(value: ort.OrtValue) -> tuple[Array | Buffer, Device]:
    if not (value.has_value() and value.is_tensor()):
        raise InvalidTypeError("this OrtValue holds no tensor")
    raw, name = binding.raw_value(value), value.device_name()
    if name == "cpu":
        # The wrapper, not the raw value, is what keeps a borrowed array alive.
        return host.from_value(raw, value), CPU
    device = as_device(f"cuda:{raw.__dlpack_device__()[1]}" if name == "cuda" else name)
    if device._memory is None:
        raise DeviceError(f"cannot use an OrtValue on {name}; pass value.numpy()")
    return Buffer(raw, device._memory, value), device


def from_dlpack(producer: Any) -> tuple[Array | Buffer, Device]:
    kind, index = producer.__dlpack_device__()
    try:
        if kind in (DLPACK_CPU, _DLPACK_CUDA_PINNED):
            return _from_host_dlpack(producer), CPU
        if kind == cuda.DLPACK_CUDA:
            device = as_device(f"cuda:{index}")
            return cuda.memory_of(index).from_dlpack(producer), device
    except BufferError as error:
        raise ExchangeError(str(error)) from None
    raise ExchangeError(f"DLPack device type {int(kind)} is not supported; copy it to the host")


def host_to_dlpack(array: Array, **request: Any) -> Any:
    if array.dtype != dt.bfloat16:
        try:
            return array.__dlpack__(**request)
        except BufferError as error:
            raise ExchangeError(f"cannot export {dt.name_of(array.dtype)}: {error}") from None
    # NumPy's DLPack has no bfloat16. ORT's has, but its capsule would not keep an array alive.
    if request.get("copy") is False:
        raise ExchangeError("a host bfloat16 tensor is exported as a copy")
    value = binding.allocate_on_host(array.shape, dt.TO_ONNX[dt.bfloat16])
    host.from_value(value)[...] = array
    return binding.value_to_dlpack(value)


def _from_host_dlpack(producer: Any) -> Array:
    try:
        return dt.host_array(np.from_dlpack(producer))
    except RuntimeError:  # NumPy does not know the dtype; ORT knows bfloat16.
        try:
            return host.from_value(binding.value_from_dlpack(producer.__dlpack__()))
        except RuntimeError as error:
            raise ExchangeError(f"cannot share this tensor: {translated(error)}") from None
