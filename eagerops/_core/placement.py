"""Which device a call runs on, and bringing its inputs there."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from eagerops import _dtypes as dt
from eagerops._compiler.function import Function
from eagerops._core.tensor import Tensor, wrap
from eagerops._dtypes import Array
from eagerops._errors import DeviceError
from eagerops._runtime import exchange
from eagerops._runtime.device import CPU, Device, current_default
from eagerops._runtime.memory import on_host


def typed_value(value: Any) -> Tensor | Array | None:
    """`value` if it brings a dtype of its own: a tensor if it also has a place, else an array."""
    if isinstance(value, Tensor):
        return value
    if isinstance(value, np.ndarray | np.generic | dt.TypedFloat):
        return dt.host_array(value).view()
    if isinstance(value, int | float | complex | str | bytes | list | tuple | range | None):
        return None
    if isinstance(value, exchange.OrtValue):
        data, device = exchange.from_ort_value(value)
    elif hasattr(value, "__dlpack__"):
        data, device = exchange.from_dlpack(value)
    else:
        return dt.host_array(value)
    return data if isinstance(data, np.ndarray) else wrap(data, device)


def common_device(values: Iterable[object], asked: Device | None = None) -> Device:
    """Where the tensors among `values` are. Host tensors may go to a device that is asked for."""
    found = asked
    for value in values:
        if type(value) is not Tensor or (device := value._signature.device) is found:
            continue
        if found is None or (found is CPU and asked is None and device._memory is None):
            found = device
        elif device._memory is not found._memory and not (asked and device._memory is None):
            raise DeviceError(
                f"tensors on {found} and on {device} cannot be mixed; move one with .to(device)"
            )
    return found or current_default.get()


def device_for(function: Function, inputs: Sequence[object]) -> Device:
    data = [x for i, x in enumerate(inputs) if type(x) is Tensor and not function.is_shape_like(i)]
    return common_device(data or inputs, function.device)


def moved(value: Tensor | Array, device: Device) -> Tensor:
    """An input for a run on `device`. Host data stays as it is, for ORT to copy if it must."""
    if not isinstance(value, Tensor):
        return wrap(value, device)
    if value._signature.device is device or value._signature.traced:
        return value
    same_memory = value._signature.device._memory is device._memory
    return wrap(value._storage if same_memory else on_host(value._storage), device)


def result(data: Any, device: Device) -> Any:
    """A model's output as users see it: a tensor, a list of them, a map, or None."""
    if isinstance(data, list):
        return [result(device._upload(item), device) for item in data]
    return data if data is None or isinstance(data, dict) else wrap(data, device)
