"""Execution providers: how each kind is attached to a session, and where its tensors live."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Mapping
from typing import Any, TypeAlias

import onnxruntime as ort

from eagerops._errors import DeviceError
from eagerops._runtime import binding, cuda, lifecycle
from eagerops._runtime.memory import Memory

CPU_PROVIDER = "CPUExecutionProvider"
CUDA_PROVIDER = "CUDAExecutionProvider"

Configure: TypeAlias = Callable[[Any], object]
# The `providers` argument of InferenceSession.
ProviderList: TypeAlias = list[tuple[str, dict[str, str]]] | None

# Provider options that differ from ORT's defaults. TF32 keeps 10 of float32's 23 mantissa bits.
DEFAULT_OPTIONS = {CUDA_PROVIDER: {"use_tf32": "0"}}
# Session options without which a provider refuses to start.
REQUIRED_SESSION_OPTIONS: dict[str, dict[str, Any]] = {
    "DmlExecutionProvider": {
        "enable_mem_pattern": False,
        "execution_mode": ort.ExecutionMode.ORT_SEQUENTIAL,
    }
}
# By the plugin's version. No rewrite can answer these, since they are in users' models too.
_FAULTS_OF_WEBGPU = {
    "0.5.0": {
        "If": "version 0.5.0 of the WebGPU plugin gives zeros for what the branch of an If "
        "computes on the host, such as int64 values; run `pip install onnxruntime-ep-webgpu==0.4.0`"
    }
}


def short_name(ort_name: str) -> str:
    return ort_name.removesuffix("ExecutionProvider").lower()


class Provider:
    """A provider that is built into ORT, and that takes and gives host tensors."""

    # Options that eagerops sets itself.
    reserved_options: tuple[str, ...] = ()

    def __init__(self, ort_name: str, name: str | None = None) -> None:
        self.ort_name = ort_name
        self.name = name or short_name(ort_name)
        self.configure: Configure | None = None

    def device_count(self) -> int:
        """Raises a `DeviceError` with the cause where the provider cannot start."""
        return 1

    def is_accelerator(self, index: int) -> bool:
        return self.name in ("coreml", "dml", "migraphx", "qnn", "cann")

    def missing_library(self) -> str:
        """What some of its kernels need and do not have, with the fix; or "" for nothing."""
        return ""

    def faulty_ops(self) -> Mapping[str, str]:
        """The ops that this release of it gets wrong, each with what to tell the user."""
        return {}

    def memory(self, index: int) -> Memory | None:
        return None

    def attach(
        self, session: ort.SessionOptions, index: int, options: Mapping[str, str]
    ) -> ProviderList:
        return [(self.ort_name, dict(options))]


class CudaProvider(Provider):
    reserved_options = (
        "device_id",
        "enable_cuda_graph",
        "gpu_external_alloc",
        "gpu_external_empty_cache",
        "gpu_external_free",
        "has_user_compute_stream",
        "do_copy_in_default_stream",
        "use_ep_level_unified_stream",
        "user_compute_stream",
    )

    def device_count(self) -> int:
        return cuda.gpu_count()

    def is_accelerator(self, index: int) -> bool:
        return True

    def missing_library(self) -> str:
        if cuda.has_cudnn():
            return ""
        return (
            "cuDNN 9 is missing, which convolutions, pools and some reductions need; "
            'run `pip install "onnxruntime-gpu[cuda,cudnn]"`'
        )

    def memory(self, index: int) -> cuda.CudaMemory:
        return cuda.memory_of(index)

    def attach(
        self, session: ort.SessionOptions, index: int, options: Mapping[str, str]
    ) -> ProviderList:
        memory = self.memory(index)
        memory.use_arena(options)
        own = {"user_compute_stream": str(memory.stream.value)}
        if index:  # Naming a GPU makes ORT log that it has no plugin for it, so 0 goes unsaid.
            own["device_id"] = str(index)
        return [(self.ort_name, {**options, **own})]


class PluginProvider(Provider):
    """A provider from a shared library, with the hardware that it offered to ORT."""

    _memories: dict[tuple[str, int, int], Memory] = {}  # noqa: RUF012 - shared on purpose

    def __init__(self, ort_name: str, ep_devices: list[ort.OrtEpDevice], name: str | None) -> None:
        super().__init__(ort_name, name)
        self._ep_devices = sorted(
            ep_devices, key=lambda ep_device: ep_device.device.type.name == "CPU"
        )

    def device_count(self) -> int:
        if not self._ep_devices:
            raise DeviceError(
                "its library loaded but found no hardware to run on; install the hardware's driver"
            )
        return len(self._ep_devices)

    def is_accelerator(self, index: int) -> bool:
        return bool(self._ep_devices[index].device.type.name != "CPU")

    def faulty_ops(self) -> Mapping[str, str]:
        # The metadata has the library's path too, and cannot be read unless that is UTF-8.
        with contextlib.suppress(UnicodeDecodeError):
            if self.ort_name == "WebGpuExecutionProvider":
                return _FAULTS_OF_WEBGPU.get(self._ep_devices[0].ep_metadata.get("version"), {})
        return {}

    def memory(self, index: int) -> Memory | None:
        ep_device = self._ep_devices[index]
        info = ep_device.memory_info(ort.OrtDeviceMemoryType.DEFAULT)
        if info is None or info.name == "Cpu":
            return None
        key = info.name, info.device_vendor_id, info.device_id
        if key not in self._memories:
            # A software adapter is CPU hardware, but its buffers are a GPU's all the same.
            kind = "npu" if ep_device.device.type.name == "NPU" else "gpu"
            self._memories[key] = Memory(
                f"{self.name}:{index}", info, binding.raw_device(kind, *key[1:])
            )
            lifecycle.waits_for_devices.append(self._memories[key].wait_until_idle)
        return self._memories[key]

    def attach(
        self, session: ort.SessionOptions, index: int, options: Mapping[str, str]
    ) -> ProviderList:
        session.add_provider_for_devices([self._ep_devices[index]], dict(options))
        return None


class BrokenProvider(Provider):
    """A provider that cannot be used, kept so that asking for it gives the reason."""

    def __init__(self, ort_name: str, reason: str) -> None:
        super().__init__(ort_name)
        self._reason = reason

    def device_count(self) -> int:
        raise DeviceError(self._reason)
