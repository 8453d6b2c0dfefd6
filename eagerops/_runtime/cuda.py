"""CUDA: its libraries, and a GPU's memory with the one stream that orders all work on it."""

from __future__ import annotations

import contextlib
import ctypes
import io
import os
import re
import sys
from collections.abc import Iterator, Mapping, Sequence
from ctypes import byref, c_int, c_size_t, c_void_p
from functools import cache
from typing import Any

import onnxruntime as ort

from eagerops._dtypes import Array
from eagerops._errors import DeviceError, ExchangeError
from eagerops._runtime import binding, host, lifecycle
from eagerops._runtime.binding import RawDevice, RawSession, RawValue
from eagerops._runtime.memory import Buffer, Memory
from eagerops._runtime.messages import translated

DLPACK_CUDA = 2
ARENA_OPTIONS = ("gpu_mem_limit", "arena_extend_strategy")

_WORKSPACE = "CUBLAS_WORKSPACE_CONFIG"
_NVIDIA = 0x10DE
_HOST_TO_DEVICE, _DEVICE_TO_HOST = 1, 2
_EVENT_WITHOUT_TIMING = 2
_LEGACY_STREAM, _NO_HANDSHAKE = 1, -1
_EXTEND_STRATEGIES = {"kNextPowerOfTwo": 0, "kSameAsRequested": 1}


@cache
def _runtime() -> ctypes.CDLL:
    """The CUDA runtime. ORT would log a missing library and carry on on the CPU."""
    windows = sys.platform == "win32"
    major = ort.cuda_version.split(".")[0]
    try:
        ctypes.CDLL("nvcuda.dll" if windows else "libcuda.so.1")
    except OSError:
        raise DeviceError(
            f"no NVIDIA driver was found; install one that supports CUDA {major} "
            "and check it with `nvidia-smi`"
        ) from None
    with contextlib.redirect_stdout(io.StringIO()) as report:
        ort.preload_dlls()  # Finds NVIDIA's pip packages, and prints what it cannot load.
    if missing := re.findall(r"Failed to load (\S+): ", report.getvalue()):
        raise DeviceError(
            f"CUDA {major} libraries are missing ({', '.join(missing)}); "
            'run `pip install "onnxruntime-gpu[cuda,cudnn]"`'
        )
    library = ctypes.CDLL(f"cudart64_{major}.dll" if windows else f"libcudart.so.{major}")
    library.cudaGetErrorString.restype = ctypes.c_char_p
    return library


def _call(function: str, *arguments: Any) -> None:
    runtime = _runtime()
    if status := getattr(runtime, function)(*arguments):
        runtime.cudaGetLastError()  # Or the next library to ask would take it for its own.
        cause = runtime.cudaGetErrorString(status).decode()
        raise DeviceError(f"{cause} ({function}); check the GPU and driver with `nvidia-smi`")


@cache
def has_cudnn() -> bool:
    """ORT starts without it, and says nothing until a kernel needs it."""
    _runtime()
    try:
        ctypes.CDLL("cudnn64_9.dll" if sys.platform == "win32" else "libcudnn.so.9")
    except OSError:
        return False
    return True


def gpu_count() -> int:
    count = c_int()
    _call("cudaGetDeviceCount", byref(count))
    return count.value


class CudaMemory(Memory):
    """All work is on one stream.

    Each run is waited for. ORT can be told not to, but then it never frees the pinned memory that
    kernels borrow, and aborts when such a session is destroyed.
    """

    def __init__(self, index: int) -> None:
        arena = ort.OrtAllocatorType.ORT_ARENA_ALLOCATOR
        info = ort.OrtMemoryInfo("Cuda", arena, index, ort.OrtMemType.DEFAULT)
        super().__init__(f"cuda:{index}", info, binding.raw_device("gpu", _NVIDIA, index))
        self.index = index
        self.stream, self._event = c_void_p(), c_void_p()
        self._arena_options: dict[str, int] | None = None
        with self._current():
            # A blocking stream, so that ORT's own copies on the legacy stream are ordered too.
            _call("cudaStreamCreate", byref(self.stream))
            _call("cudaEventCreateWithFlags", byref(self._event), _EVENT_WITHOUT_TIMING)

    def use_arena(self, options: Mapping[str, str]) -> None:
        # ORT has one shared arena for each GPU, and a session that takes it ignores its own limit.
        limit, strategy = (options.get(name) for name in ARENA_OPTIONS)
        wanted = {"max_mem": int(limit)} if limit and int(limit) < 2**63 else {}
        if strategy and _EXTEND_STRATEGIES[strategy]:
            wanted["arena_extend_strategy"] = _EXTEND_STRATEGIES[strategy]
        if wanted != self._arena_options:
            self._register_arena(wanted)

    def renew_arena(self) -> None:
        with self.lock:
            self._register_arena(self._arena_options or {})

    def _register_arena(self, options: dict[str, int]) -> None:
        config = ort.OrtArenaCfg(options)
        ort.create_and_register_allocator_v2("CUDAExecutionProvider", self.info, {}, config)
        self._arena_options = options

    def run(
        self,
        session: RawSession,
        inputs: Mapping[str, RawValue],
        outputs: Sequence[str],
        places: Sequence[RawDevice],
        options: ort.RunOptions,
    ) -> list[RawValue]:
        if options is not lifecycle.RUN_OPTIONS:  # The call below copies them, so it never stops.
            return super().run(session, inputs, outputs, places, options)
        # Unlike a binding, this queues the copies of host inputs instead of waiting for them.
        feeds, results = binding.value_vector([*inputs.values()]), binding.ValueVector()
        session.run_with_ortvaluevector(options, [*inputs], feeds, outputs, results, places)
        return binding.unpack_separately(results)

    def release_value(self, buffer: Buffer) -> None:
        """The arena has a lock of its own."""

    def release(self, holder: object) -> None:
        # A run ends by queueing a callback that frees its pinned memory. If that outlives the
        # session it also destroys their allocator, which CUDA forbids there, and ORT aborts.
        with contextlib.suppress(DeviceError):
            self.synchronize()

    def synchronize(self) -> None:
        _call("cudaStreamSynchronize", self.stream)

    def dlpack_device(self) -> tuple[int, int]:
        return DLPACK_CUDA, self.index

    def to_dlpack(self, buffer: Buffer, stream: int | None) -> Any:
        if stream == 0:
            raise ExchangeError("DLPack forbids stream 0 on CUDA; pass 1 for the legacy stream")
        if stream not in (_NO_HANDSHAKE, self.stream.value):
            consumer = c_void_p(_LEGACY_STREAM if stream is None else stream)
            with self.lock, self._current():
                _call("cudaEventRecord", self._event, self.stream)
                _call("cudaStreamWaitEvent", consumer, self._event, 0)
        try:
            return binding.value_to_dlpack(buffer.value, _NO_HANDSHAKE)
        except Exception as error:
            raise ExchangeError(f"cannot export {buffer.dtype}: {translated(error)}") from None

    def from_dlpack(self, producer: Any) -> Buffer:
        # Given our stream, the producer makes it wait for whatever is still writing the data.
        # PyTorch exports only from the current GPU, and CuPy records its event on that one.
        with self._current():
            capsule = producer.__dlpack__(stream=self.stream.value)
        try:
            value = binding.value_from_dlpack(capsule)
        except Exception as error:
            raise ExchangeError(f"cannot share this CUDA tensor: {translated(error)}") from None
        return Buffer(value, self, producer)

    def _write(self, buffer: Buffer, storage: Array) -> None:
        self._copy(buffer.value.data_ptr(), storage.ctypes.data, buffer, _HOST_TO_DEVICE)

    def _read(self, buffer: Buffer, storage: Array) -> None:
        self._copy(storage.ctypes.data, buffer.value.data_ptr(), buffer, _DEVICE_TO_HOST)

    def _copy(self, destination: int, source: int, buffer: Buffer, direction: int) -> None:
        size = c_size_t(host.byte_count(buffer.shape, buffer.dtype))
        _call(
            "cudaMemcpyAsync", c_void_p(destination), c_void_p(source), size, direction, self.stream
        )
        # With pinned host memory the copy has only been queued, and the caller may reuse it.
        self.synchronize()

    @contextlib.contextmanager
    def _current(self) -> Iterator[None]:
        previous = c_int()
        _call("cudaGetDevice", byref(previous))
        _call("cudaSetDevice", self.index)
        try:
            yield
        finally:
            _call("cudaSetDevice", previous)


@contextlib.contextmanager
def small_workspace() -> Iterator[None]:
    """While a session that multiplies no matrices is built, keep its cuBLAS handle small.

    Every CUDA session has a handle, and by default each takes 64 MB of a recent GPU. cuBLAS reads
    this variable as it makes one.
    """
    previous = os.environ.get(_WORKSPACE)
    os.environ[_WORKSPACE] = ":16:8"
    try:
        yield
    finally:
        if previous is None:
            del os.environ[_WORKSPACE]
        else:
            os.environ[_WORKSPACE] = previous


@cache
def memory_of(index: int) -> CudaMemory:
    return CudaMemory(index)
