"""The one place where sessions are built, with the options that keep eagerops a good guest."""

from __future__ import annotations

import contextlib
import warnings
from collections.abc import Mapping
from functools import cache

import onnxruntime as ort

from eagerops._errors import DeviceError
from eagerops._runtime import binding, cpus, host, lifecycle, op_libraries
from eagerops._runtime.cuda import CudaMemory, small_workspace
from eagerops._runtime.messages import ORT_ERRORS, translated
from eagerops._runtime.notices import without_ort_warnings
from eagerops._runtime.providers import (
    CPU_PROVIDER,
    CUDA_PROVIDER,
    REQUIRED_SESSION_OPTIONS,
    Provider,
)
from eagerops._runtime.session import Session

_DATA_FOLDER = "session.model_external_initializers_file_folder_path"


class SessionBuilder:
    """Builds the sessions of one device."""

    def __init__(self, provider: Provider, index: int, options: Mapping[str, str]) -> None:
        self._provider, self._index, self._options = provider, index, options
        self._memory = provider.memory(index)

    def options(
        self, threads: int, whole_model: bool, plans_memory: bool | None = None
    ) -> ort.SessionOptions:
        options = ort.SessionOptions()
        options.log_severity_level = lifecycle.FATAL_ONLY
        options.intra_op_num_threads = threads or cpus.default_threads()
        # Threads spin between a graph's nodes, which is faster, but never outside a run.
        entries = {"session.force_spinning_stop": "1", "session.intra_op.spin_duration_us": "1000"}
        if not whole_model:
            options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_DISABLE_ALL
        # It saves an allocation for each node, but makes and keeps a plan for every shape it sees.
        options.enable_mem_pattern = whole_model if plans_memory is None else plans_memory
        if isinstance(self._memory, CudaMemory) or not (whole_model or self._memory):
            entries["session.use_env_allocators"] = "1"
        elif not whole_model:
            # With WebGPU's shared allocator, a value that is uploaded during a run arrives as zeros
            # (plugin 0.5). So a plugin's sessions share nothing, and must not each keep an arena.
            options.enable_cpu_mem_arena = False
        if whole_model or self._provider.ort_name != CPU_PROVIDER:
            entries["session.record_ep_graph_assignment_info"] = "1"
        if self._provider.configure:
            self._provider.configure(options)
        for name, value in REQUIRED_SESSION_OPTIONS.get(self._provider.ort_name, {}).items():
            setattr(options, name, value)
        for name, value in entries.items():
            if not self._provider.configure or config_entry(options, name) is None:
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
        plans_memory: bool | None = None,
        interruptible: bool = False,
        logs_warnings: bool = False,
        data_folder: str | None = None,
    ) -> Session:
        """A session for a serialized model, or for the one at a path.

        Args:
            threads: How many it may use; 0 for every core that the process may use.
            whole_model: Whether it is the user's model, which ORT optimizes, and not an op of ours.
            custom_ops: Whether it may need the custom-op libraries.
            multiplies: Whether it multiplies matrices.
            plans_memory: Whether to lay out its intermediate results in advance. By default
                a whole model does.
            interruptible: Whether a run may take long enough to need Ctrl-C. A whole model's may.
            logs_warnings: Whether one of its kernels logs a false alarm as it is made.
            data_folder: Where the external data of a serialized model is.
        """
        options = self.options(threads, whole_model, plans_memory)
        if data_folder is not None:
            options.add_session_config_entry(_DATA_FOLDER, binding.native_path(data_folder))
        with lifecycle.calling_ort(), contextlib.ExitStack() as stack:
            if self._memory:
                stack.enter_context(self._memory.lock)
            if isinstance(self._memory, CudaMemory) and not (whole_model or multiplies):
                stack.enter_context(small_workspace())
            # For any GPU but the first, ORT warns that it has no plugin, and then uses the GPU.
            if logs_warnings or (self._index and self._provider.ort_name == CUDA_PROVIDER):
                stack.enter_context(without_ort_warnings())
            options.intra_op_num_threads = cpus.startable_threads(options.intra_op_num_threads)
            session = self._create(model, options, custom_ops)
        if self._provider.ort_name not in session.get_providers():
            raise DeviceError(
                f"ORT could not start {self._provider.ort_name}; run `eagerops doctor`"
            )
        built = Session(session, self._memory, interruptible=interruptible or whole_model)
        if faults := self._provider.faulty_ops():
            for op_type in faults.keys() & {
                op for _, op, on_cpu in built.placement() if not on_cpu
            }:
                warnings.warn(faults[op_type], RuntimeWarning, stacklevel=1)
        return built

    def _create(
        self, model: bytes | str, options: ort.SessionOptions, custom_ops: bool
    ) -> ort.InferenceSession:
        source = binding.model_path(model) if isinstance(model, str) else model
        try:
            _host_arena()
            for library in op_libraries.loaded if custom_ops else ():
                options.register_custom_ops_library(binding.native_path(library))
            providers = self._provider.attach(options, self._index, self._options)
            session = ort.InferenceSession(source, options, providers, enable_fallback=False)
        except ORT_ERRORS as error:
            raise translated(error) from None
        if options.intra_op_num_threads != 1:
            lifecycle.leak_after_fork(session)
        return session


_host_arena = cache(host.register_arena)


def config_entry(options: ort.SessionOptions, name: str) -> str | None:
    try:
        return str(options.get_session_config_entry(name))
    except RuntimeError:
        return None
