"""Host memory: the arena that op sessions share, and arrays as OrtValues."""

from __future__ import annotations

import ctypes
import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import onnx
import onnxruntime as ort

from eagerops import _dtypes as dt
from eagerops._dtypes import Array, DType
from eagerops._runtime import binding
from eagerops._runtime.binding import RawValue


def register_arena() -> None:
    """Start the arena of the sessions that are built from now on.

    An arena per session would keep each one's peak; none at all makes large ops several times
    slower. Only sessions that ask for `session.use_env_allocators` see this one.
    """
    memory = ort.OrtMemoryInfo(
        "Cpu", ort.OrtAllocatorType.ORT_ARENA_ALLOCATOR, 0, ort.OrtMemType.DEFAULT
    )
    ort.create_and_register_allocator(memory, ort.OrtArenaCfg({}))


def storage_of(array: Array) -> Array:
    """A contiguous array of the same shape, whose memory starts with ORT's form of `array`."""
    if array.dtype not in dt.EXTENDED:
        return np.asarray(array, order="C")
    if dt.bits(array.dtype) >= 8:
        return np.asarray(array, order="C").view(f"u{array.itemsize}")
    packed = onnx.numpy_helper.from_array(array).raw_data
    return np.frombuffer(packed.ljust(array.size, b"\0"), np.uint8).reshape(array.shape)


def empty_storage(shape: Sequence[int], dtype: DType) -> Array:
    return np.empty(shape, f"u{dtype.itemsize}" if dtype in dt.EXTENDED else dtype)


def from_storage(storage: Array, dtype: DType) -> Array:
    if dt.bits(dtype) >= 8:
        return storage.view(dtype)
    packed = storage.tobytes()[: byte_count(storage.shape, dtype)]
    proto = onnx.TensorProto(dims=storage.shape, data_type=dt.TO_ONNX[dtype], raw_data=packed)
    return onnx.numpy_helper.to_array(proto)


def byte_count(shape: Sequence[int], dtype: DType) -> int:
    return (math.prod(shape) * dt.bits(dtype) + 7) // 8


def to_value(array: Array, keep_alive: list[Any]) -> RawValue:
    """An OrtValue that is valid for as long as `keep_alive` is."""
    if array.dtype == dt.string:
        return _string_value(array, keep_alive)
    storage = storage_of(array)
    keep_alive.append(storage)
    return binding.value_over_array(storage, dt.TO_ONNX[array.dtype])


def from_value(value: RawValue, owner: object = None) -> Array:
    """The array in a host OrtValue, sharing its memory. It keeps `owner` alive too."""
    dtype, shape = dt.FROM_ONNX[value.element_type()], value.shape()
    if dtype == dt.string:
        return np.asarray(value.numpy(), object)
    size = byte_count(shape, dtype)
    if not size:
        return np.empty(shape, dtype)
    memory: Any = (ctypes.c_byte * size).from_address(value.data_ptr())
    memory.owners = value, owner
    if dt.bits(dtype) >= 8:
        return np.frombuffer(memory, dtype).reshape(shape)
    padded = bytes(memory).ljust(math.prod(shape), b"\0")
    return from_storage(np.frombuffer(padded, np.uint8).reshape(shape), dtype)


def _string_value(array: Array, keep_alive: list[Any]) -> RawValue:
    # ORT makes an OrtValue of strings in no other way than as a model's output.
    output = onnx.helper.make_tensor_value_info("y", onnx.TensorProto.STRING, None)
    node = onnx.helper.make_node("Constant", [], ["y"], value=onnx.numpy_helper.from_array(array))
    model = onnx.helper.make_model(
        onnx.helper.make_graph([node], "strings", [], [output]),
        opset_imports=[onnx.helper.make_opsetid("", 21)],
        ir_version=10,
    )
    options = ort.SessionOptions()
    options.intra_op_num_threads = 1
    session = ort.InferenceSession(model.SerializeToString(), options, ["CPUExecutionProvider"])
    keep_alive.append(session)
    return binding.raw_session(session).run_with_ort_values({}, ["y"], None)[0]
