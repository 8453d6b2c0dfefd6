"""The one place where sessions are built, with the options that keep eagerops a good guest."""

from __future__ import annotations

import contextlib
from collections.abc import Mapping
from functools import cache

import onnxruntime as ort

from eagerops._errors import DeviceError
from eagerops._runtime import host, lifecycle, op_libraries
from eagerops._runtime.cuda import CudaMemory, small_workspace
from eagerops._runtime.messages import translated
from eagerops._runtime.providers import (
    CPU_PROVIDER,
    CUDA_PROVIDER,
    REQUIRED_SESSION_OPTIONS,
    Provider,
)
from eagerops._runtime.session import Session

_ORT_DEFAULT_LEVEL, _ERRORS_ONLY, _FATAL_ONLY = 2, 3, 4


class SessionBuilder:
    """Builds the sessions of one device."""

    def __init__(self, provider: Provider, index: int, options: Mapping[str, str]) -> None:
        self._provider, self._index, self._options = provider, index, options
        self._memory = provider.memory(index)

    def options(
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
        if whole_model or self._provider.ort_name != CPU_PROVIDER:
            entries["session.record_ep_graph_assignment_info"] = "1"
        if self._provider.configure:
            self._provider.configure(options)
        for name, value in REQUIRED_SESSION_OPTIONS.get(self._provider.ort_name, {}).items():
            setattr(options, name, value)
        for name, value in entries.items():
            if not (self._provider.configure and _has_entry(options, name)):
                options.add_session_config_entry(name, value)
        return options

    def build(
        self,
        model: bytes | str,
        *,
        threads: int = 1,
        whole_model: bool = False,
        custom_ops: bool = False,
        multiplies: bool = False,
        plans_memory: bool = False,
    ) -> Session:
        options = self.options(threads, whole_model, plans_memory)
        with lifecycle.entered(), contextlib.ExitStack() as stack:
            if self._memory:
                stack.enter_context(self._memory.lock)
            if isinstance(self._memory, CudaMemory) and not (whole_model or multiplies):
                stack.enter_context(small_workspace())
            _host_arena()
            # These log to the process's own logger, whatever the session's level is.
            noisy = (self._index and self._provider.ort_name == CUDA_PROVIDER) or (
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
        if self._provider.ort_name not in session.get_providers():
            raise DeviceError(
                f"ORT could not start {self._provider.ort_name}; run `eagerops doctor`"
            )
        return Session(session, self._memory)


_host_arena = cache(host.register_arena)


def _has_entry(options: ort.SessionOptions, name: str) -> bool:
    try:
        options.get_session_config_entry(name)
    except RuntimeError:
        return False
    return True
