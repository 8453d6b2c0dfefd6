"""A device: a provider with its options, and the one place where sessions are built."""

from __future__ import annotations

import contextlib
from collections.abc import Hashable, Mapping
from functools import cache, partial
from types import MappingProxyType
from typing import Any

import numpy as np
import onnx
import onnxruntime as ort

from eagerops._errors import DeviceError, Error
from eagerops._runtime import host, lifecycle, op_libraries
from eagerops._runtime.cuda import CudaMemory, small_workspace
from eagerops._runtime.memory import on_host
from eagerops._runtime.messages import translated
from eagerops._runtime.pool import Pool, limits
from eagerops._runtime.providers import (
    CPU_PROVIDER,
    CUDA_PROVIDER,
    REQUIRED_SESSION_OPTIONS,
    Provider,
)
from eagerops._runtime.session import Session

_ORT_DEFAULT_LEVEL, _ERRORS_ONLY, _FATAL_ONLY = 2, 3, 4


class Device:
    """Where tensors live and ops run. Get one from `device` or `devices`."""

    def __init__(self, provider: Provider, index: int, options: Mapping[str, str]) -> None:
        self._provider = provider
        self._index = index
        self._options = dict(options)
        self._is_cpu = provider.ort_name == CPU_PROVIDER
        self._memory = provider.memory(index)
        self._pool = Pool()
        # Which nodes the provider takes, and which fallbacks the user has been told of.
        self._kernels: dict[Hashable, Error | None] = {}
        self._reported_fallbacks: set[str] = set()

    @property
    def provider(self) -> str:
        """ORT's name for the execution provider."""
        return self._provider.ort_name

    @property
    def options(self) -> Mapping[str, str]:
        """The provider options."""
        return MappingProxyType(self._options)

    def session_options(self) -> ort.SessionOptions:
        """A copy of the `SessionOptions` that models on this device are built with."""
        return self._session_options(limits.threads, whole_model=True)

    def __str__(self) -> str:
        return "cpu" if self._is_cpu else f"{self._provider.name}:{self._index}"

    def __repr__(self) -> str:
        options = "".join(f", {name}={value!r}" for name, value in self._options.items())
        return f"device({str(self)!r}{options})"

    def __reduce__(self) -> tuple[Any, ...]:
        from eagerops._runtime.devices import device  # noqa: PLC0415 - it imports this module

        return partial(device, **self._options), (str(self),)

    def _session_options(
        self, threads: int, whole_model: bool, plans_memory: bool = False
    ) -> ort.SessionOptions:
        options = ort.SessionOptions()
        options.log_severity_level = _FATAL_ONLY
        options.intra_op_num_threads = threads
        # Threads spin between a graph's nodes, which is faster, but never outside a run.
        entries = {"session.force_spinning_stop": "1", "session.intra_op.spin_duration_us": "1000"}
        if not whole_model:
            options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_DISABLE_ALL
            # It saves an allocation for each node, but keeps a plan for every shape that it sees.
            options.enable_mem_pattern = plans_memory
        if not whole_model or isinstance(self._memory, CudaMemory):
            entries["session.use_env_allocators"] = "1"
        if whole_model or not self._is_cpu:
            entries["session.record_ep_graph_assignment_info"] = "1"
        if self._provider.configure:
            self._provider.configure(options)
        for name, value in REQUIRED_SESSION_OPTIONS.get(self.provider, {}).items():
            setattr(options, name, value)
        for name, value in entries.items():
            if not (self._provider.configure and _has_entry(options, name)):
                options.add_session_config_entry(name, value)
        return options

    def _session(
        self,
        model: bytes | str,
        *,
        threads: int = 1,
        whole_model: bool = False,
        custom_ops: bool = False,
        multiplies: bool = False,
        plans_memory: bool = False,
    ) -> Session:
        options = self._session_options(threads, whole_model, plans_memory)
        with lifecycle.entered(), contextlib.ExitStack() as stack:
            if self._memory:
                stack.enter_context(self._memory.lock)
            if isinstance(self._memory, CudaMemory) and not (whole_model or multiplies):
                stack.enter_context(small_workspace())
            _host_arena()
            # These log to the process's own logger, whatever the session's level is.
            noisy = (self._index and self.provider == CUDA_PROVIDER) or (
                not whole_model and isinstance(model, bytes) and b"RoiAlign" in model
            )
            try:
                if noisy:
                    ort.set_default_logger_severity(_ERRORS_ONLY)
                for library in op_libraries.loaded if custom_ops else ():
                    options.register_custom_ops_library(library)
                providers = self._provider.attach(options, self._index, self._options)
                session = ort.InferenceSession(model, options, providers, enable_fallback=False)
            except Exception as error:
                raise translated(error) from None
            finally:
                if noisy:
                    ort.set_default_logger_severity(_ORT_DEFAULT_LEVEL)
            if options.intra_op_num_threads != 1:
                lifecycle.owns_threads(session)
        if self.provider not in session.get_providers():
            raise DeviceError(f"ORT could not start {self.provider}; run `eagerops doctor`")
        return Session(session, self._memory)

    def _upload(self, data: Any) -> Any:
        if self._memory and isinstance(data, np.ndarray):
            return self._memory.upload(data)
        return data

    def _run_test_op(self) -> None:
        """Raise unless the provider itself computes a sum, and gets it right."""
        session = self._session(_doubling_model())
        if not self._is_cpu and any(on_cpu for _, _, on_cpu in session.placement()):
            raise DeviceError("its provider left a float32 Add to the CPU")
        (doubled,) = session.run(["y"], {"x": self._upload(np.array([1, 2], np.float32))})
        if (values := on_host(doubled).tolist()) != [2, 4]:
            raise DeviceError(f"it computed [1, 2] + [1, 2] as {values}")

    def _clear(self) -> None:
        self._pool.clear()
        self._kernels.clear()
        self._reported_fallbacks.clear()
        memory = self._memory
        if self._is_cpu or isinstance(memory, CudaMemory):
            arena = "cpu:0" if self._is_cpu else f"gpu:{self._index}"
            empty = np.empty(0, np.float32)
            self._session(_doubling_model()).release_memory(arena, {"x": empty})
        # An arena never returns its first region, but a replaced one goes with its last tensor.
        if self._is_cpu:
            host.register_arena()
        elif isinstance(memory, CudaMemory):
            memory.renew_arena()


_host_arena = cache(host.register_arena)


def _has_entry(options: ort.SessionOptions, name: str) -> bool:
    try:
        options.get_session_config_entry(name)
    except RuntimeError:
        return False
    return True


@cache
def _doubling_model() -> bytes:
    model = onnx.parser.parse_model(
        '<ir_version: 8, opset_import: ["" : 17]> test (float[N] x) => (float[N] y) {y = Add(x, x)}'
    )
    return bytes(model.SerializeToString())
