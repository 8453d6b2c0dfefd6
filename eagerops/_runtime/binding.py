"""The only use of onnxruntime's private names.

Its Python classes wrap compiled ones, and on a small op the wrappers cost as much as the run.
Everything here exists from ORT 1.30 on, which `make test-oldest` checks.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, TypeAlias

import onnxruntime as ort
from onnxruntime.capi import _pybind_state as compiled

RawSession: TypeAlias = Any
RawValue: TypeAlias = Any
RawDevice: TypeAlias = Any

RELEASE = tuple(map(int, ort.__version__.split(".")[:2]))

Binding = compiled.SessionIOBinding
ValueVector = compiled.OrtValueVector
operator_schemas = compiled.get_all_operator_schema
value_from_dlpack = compiled.OrtValue.from_dlpack
# Neither copies nor keeps the array alive.
value_over_array = compiled.OrtValue.ortvalue_from_numpy_with_onnx_type
allocate_value = compiled.OrtValue.ortvalue_from_shape_and_onnx_type_for_memory_info


def raw_session(session: ort.InferenceSession) -> RawSession:
    return session._sess


def source_of(session: ort.InferenceSession) -> str | bytes | None:
    """The path or the bytes that a session was made from."""
    source: str | bytes | None = session._model_path or session._model_bytes
    return source


def raw_value(value: ort.OrtValue) -> RawValue:
    return value._ortvalue


def raw_device(kind: str, vendor_id: int, index: int) -> RawDevice:
    """`kind` is "cpu", "gpu" or "npu"."""
    device = compiled.OrtDevice
    return device(getattr(device, kind)(), device.default_memory(), vendor_id, index)


def copy_value(source: RawValue, destination: RawValue) -> None:
    compiled.copy_tensors([source], [destination], None)


def value_vector(values: Sequence[RawValue]) -> Any:
    vector = ValueVector()
    for value in values:
        vector.push_back(value)
    return vector


def unpack(vector: Any) -> list[RawValue]:
    # Iterating would give references into the vector; indexing gives values that outlive it.
    return [vector[index] for index in range(len(vector))]


def default_value(attribute: Any) -> bytes:
    """A schema attribute's default, as a serialized AttributeProto."""
    return bytes(attribute._default_value)


HOST: RawDevice = raw_device("cpu", 0, 0)
