"""The only use of onnxruntime's private names.

Its Python classes wrap compiled ones, and on a small op the wrappers cost as much as the run.
Everything here exists from ORT 1.30 on, which `make test-oldest` checks.
"""

from __future__ import annotations

import ctypes
import os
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
# Neither copies nor keeps the array alive.
value_over_array = compiled.OrtValue.ortvalue_from_numpy_with_onnx_type
allocate_value = compiled.OrtValue.ortvalue_from_shape_and_onnx_type_for_memory_info
ERRORS: tuple[type[Exception], ...] = tuple(
    each
    for each in vars(compiled).values()
    if isinstance(each, type) and issubclass(each, Exception)
)

# Older releases write and read DLPack's bool as uint8, and are told apart by this argument.
_BOOL_IS_UINT8 = "is_bool_tensor" in compiled.OrtValue.from_dlpack.__doc__
_DLPACK_UINT, _DLPACK_BOOL = 1, 6
_capsule_pointer = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


class _DLTensor(ctypes.Structure):
    """The start of DLPack's struct, as far as the dtype's code."""

    _fields_ = (
        ("data", ctypes.c_void_p),
        ("device", ctypes.c_int32 * 2),
        ("ndim", ctypes.c_int32),
        ("dtype_code", ctypes.c_uint8),
    )


class _BytesPath:
    """InferenceSession takes bytes for a model, but hands on those of a path object as a path."""

    def __init__(self, path: bytes) -> None:
        self._path = path

    def __fspath__(self) -> bytes:
        return self._path


def native_path(path: str) -> str | bytes:
    """The path as ORT can take it. It writes every str as UTF-8, which a file's name may not be."""
    encoded = os.fsencode(path)
    return path if encoded == path.encode(errors="replace") else encoded


def model_path(path: str) -> str | os.PathLike[bytes]:
    native = native_path(path)
    return native if isinstance(native, str) else _BytesPath(native)


def raw_session(session: ort.InferenceSession) -> RawSession:
    return session._sess


def source_of(session: ort.InferenceSession) -> str | bytes | None:
    """The path or the bytes that a session was made from."""
    source: str | bytes | None = session._model_bytes
    return os.fsdecode(session._model_path) if session._model_path else source


def raw_value(value: ort.OrtValue) -> RawValue:
    return value._ortvalue


def raw_device(kind: str, vendor_id: int, index: int) -> RawDevice:
    """`kind` is "cpu", "gpu" or "npu"."""
    device = compiled.OrtDevice
    return device(getattr(device, kind)(), device.default_memory(), vendor_id, index)


def allocate_on_host(shape: Sequence[int], onnx_type: int) -> RawValue:
    return compiled.OrtValue.ortvalue_from_shape_and_onnx_type(shape, onnx_type, HOST)


def value_to_dlpack(value: RawValue, stream: int | None = None) -> Any:
    capsule = value.__dlpack__(stream=stream)
    if value.data_type() == "tensor(bool)":
        _tensor_in(capsule).dtype_code = _DLPACK_BOOL
    return capsule


def value_from_dlpack(capsule: Any) -> RawValue:
    if _BOOL_IS_UINT8 and (tensor := _tensor_in(capsule)).dtype_code == _DLPACK_BOOL:
        tensor.dtype_code = _DLPACK_UINT
        return compiled.OrtValue.from_dlpack(capsule, is_bool_tensor=True)
    return compiled.OrtValue.from_dlpack(capsule)


def _tensor_in(capsule: Any) -> _DLTensor:
    return _DLTensor.from_address(_capsule_pointer(capsule, b"dltensor"))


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


def unpack_separately(vector: Any) -> list[RawValue]:
    """An item keeps its vector alive, and so its siblings. Here each has a vector to itself."""
    values = unpack(vector)
    return values if len(values) == 1 else [value_vector([value])[0] for value in values]


def default_value(attribute: Any) -> bytes:
    """A schema attribute's default, as a serialized AttributeProto."""
    return bytes(attribute._default_value)


HOST: RawDevice = raw_device("cpu", 0, 0)
