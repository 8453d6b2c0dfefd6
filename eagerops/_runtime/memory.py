"""A device's own memory: buffers in it, copies to and from it, and runs that stay in it."""

from __future__ import annotations

import contextlib
import math
import threading
import weakref
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import onnxruntime as ort

from eagerops import _dtypes as dt
from eagerops._dtypes import Array
from eagerops._errors import Error, ExchangeError
from eagerops._runtime import binding, events, host, lifecycle
from eagerops._runtime.binding import RawDevice, RawSession, RawValue
from eagerops._runtime.messages import ORT_ERRORS, translated


class Buffer:
    """A tensor's data on a device. Nothing writes to one that a user can see."""

    __slots__ = ("dtype", "memory", "ndim", "owner", "shape", "size", "value")

    def __init__(self, value: RawValue, memory: Memory, owner: object = None) -> None:
        self.value = value
        self.memory = memory
        self.owner = owner
        self.dtype = dt.FROM_ONNX[value.element_type()]
        self.shape: tuple[int, ...] = tuple(value.shape())
        self.ndim = len(self.shape)
        self.size = math.prod(self.shape)

    def __del__(self) -> None:
        self.memory.release_value(self)


class ComplexBuffer(Buffer):
    """A buffer of real and imaginary parts, seen without the last axis that they are in."""

    __slots__ = ("pairs",)

    def __init__(self, pairs: Buffer) -> None:
        self.pairs, self.memory = pairs, pairs.memory
        self.dtype, self.shape = dt.complex_of(pairs.dtype), pairs.shape[:-1]
        self.ndim, self.size = pairs.ndim - 1, pairs.size // 2


def as_pairs(data: Any) -> Any:
    return data.pairs if isinstance(data, ComplexBuffer) else dt.as_pairs(data)


def from_pairs(pairs: Any) -> Any:
    return ComplexBuffer(pairs) if isinstance(pairs, Buffer) else dt.from_pairs(pairs)


def on_host(data: Any) -> Any:
    """`data` itself, or a host copy if it is a buffer."""
    return data.memory.download(data) if isinstance(data, Buffer) else data


class Memory:
    """Device memory that is reached through ORT alone, as a plugin provider's is."""

    def __init__(self, name: str, info: ort.OrtMemoryInfo, device: RawDevice) -> None:
        self.name = name
        self.info = info
        self.device = device
        # Sessions share the device's command queue and library handles.
        self.lock = threading.RLock()
        self._released: list[object] = []

    def release_value(self, buffer: Buffer) -> None:
        """A plugin's allocator has no lock, so freeing beside another thread's run corrupts it.

        The garbage collector must not wait for ours. So the next call that has it does the freeing.
        """
        if hasattr(buffer, "value"):
            self._released.append(buffer.value)

    def release(self, holder: object) -> None:
        """Like `release_value`, for a session or a binding, which has buffers of its own."""
        self._released.append(holder)

    def free_released(self) -> None:
        """Call it with the lock held. What is still referred to waits for a later call."""
        if self._released:
            references = [weakref.ref(self._released.pop()) for _ in range(len(self._released))]
            self._released.extend(x for reference in references if (x := reference()) is not None)

    def upload(self, array: Array, options: Mapping[str, str]) -> Buffer | Array:
        """`options` are those of the device that the buffer is for."""
        if array.dtype == dt.string:  # No provider keeps strings on a device.
            return array
        if array.dtype in dt.COMPLEX:
            return from_pairs(self.upload(as_pairs(array), options))  # type: ignore[no-any-return]
        with lifecycle.calling_ort(), self.lock, events.span("copy to device", self.name) as event:
            event.bytes_to_device += host.byte_count(array.shape, array.dtype)
            self.free_released()
            try:
                self.use_arena(options)
                value = binding.allocate_value(array.shape, dt.TO_ONNX[array.dtype], self.info)
                buffer = Buffer(value, self)
                if array.size:
                    self._write(buffer, host.storage_of(array))
            except ORT_ERRORS as error:
                raise translated(error) from None
        return buffer

    def download(self, buffer: Buffer) -> Array:
        if isinstance(buffer, ComplexBuffer):
            return dt.from_pairs(self.download(buffer.pairs))
        with lifecycle.calling_ort(), self.lock, events.span("copy to host", self.name) as event:
            event.bytes_to_host += host.byte_count(buffer.shape, buffer.dtype)
            try:
                storage = host.empty_storage(buffer.shape, buffer.dtype)
                if buffer.size:
                    self._read(buffer, storage)
            except ORT_ERRORS as error:
                raise translated(error) from None
        return host.from_storage(storage, buffer.dtype)

    def run(
        self,
        session: RawSession,
        inputs: Mapping[str, RawValue],
        outputs: Sequence[str],
        places: Sequence[RawDevice],
        options: ort.RunOptions,
    ) -> list[RawValue]:
        # A binding that is used again overwrites its earlier results, so each run has its own.
        bound = binding.Binding(session)
        self._released.append(bound)  # If the run fails, its error must not be what frees these.
        for name, value in inputs.items():
            bound.bind_ortvalue_input(name, value)
        for name, place in zip(outputs, places, strict=True):
            bound.bind_output(name, place)
        session.run_with_iobinding(bound, options)
        results = binding.unpack(bound.get_outputs())
        # Results keep the binding alive, which would keep every earlier tensor of a chain.
        bound.clear_binding_inputs()
        bound.clear_binding_outputs()
        self._released.remove(bound)
        return results

    def use_arena(self, options: Mapping[str, str]) -> None:
        """Make the next upload or session allocate as these provider options ask."""

    def synchronize(self) -> None:
        """Wait for queued work, before a session that is not ours reads its results."""

    def wait_until_idle(self) -> None:
        """ORT has no call for this on a plugin's device, but a download waits for earlier work."""
        with contextlib.suppress(Error):  # A lost device has no work left.
            on_host(self.upload(np.zeros(1, np.float32), {}))

    def dlpack_device(self) -> tuple[int, int]:
        raise ExchangeError('ORT has no DLPack for this device; use tensor.to("cpu") first')

    def to_dlpack(self, buffer: Buffer, stream: int | None) -> Any:
        raise ExchangeError('ORT has no DLPack for this device; use tensor.to("cpu") first')

    def _write(self, buffer: Buffer, storage: Array) -> None:
        source = binding.value_over_array(storage, dt.TO_ONNX[buffer.dtype])
        binding.copy_value(source, buffer.value)

    def _read(self, buffer: Buffer, storage: Array) -> None:
        destination = binding.value_over_array(storage, dt.TO_ONNX[buffer.dtype])
        binding.copy_value(buffer.value, destination)
