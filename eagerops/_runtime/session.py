"""One ORT session, run in the quickest way that can carry its inputs and outputs."""

from __future__ import annotations

import copy
import weakref
from collections.abc import Mapping, Sequence
from functools import partial
from threading import get_ident
from typing import Any

import numpy as np
import onnxruntime as ort

from eagerops import _dtypes as dt
from eagerops._errors import UnsupportedError
from eagerops._runtime import binding, events, host, lifecycle
from eagerops._runtime.binding import RawValue
from eagerops._runtime.in_place import InPlaceBinding
from eagerops._runtime.interruption import Run, run_interruptibly
from eagerops._runtime.lifecycle import RUN_OPTIONS, gate
from eagerops._runtime.memory import Buffer, Memory, on_host
from eagerops._runtime.messages import ORT_ERRORS, translated
from eagerops._runtime.providers import CPU_PROVIDER

_PLAIN_DTYPES = (dt.INTEGERS | dt.FLOATS) - dt.EXTENDED


class Session:
    """Takes and gives arrays, or buffers where the session's device has memory of its own."""

    # For one from `overwriting`: the session that releases ORT's, and so must outlive this.
    _original: Session | None = None

    def __init__(
        self,
        session: ort.InferenceSession,
        memory: Memory | None,
        *,
        user_owned: bool = False,
        interruptible: bool = False,
    ) -> None:
        """A `user_owned` session has a stream and an allocator of its own.

        An `interruptible` one can be stopped between nodes, for a few microseconds a run.
        """
        self.ort_session = session
        if user_owned:
            lifecycle.leak_after_fork(session)
        self._raw = raw = binding.raw_session(session)
        self._memory = memory
        if not user_owned:
            self._release_when_dropped(raw)
        types = [entry.type for entry in (*session.get_inputs(), *session.get_outputs())]
        dtypes = [dt.FROM_TYPE_STRING.get(name) for name in types]
        self._run: Run
        self._device_runner = None
        if memory and not any(dtype is None for dtype in dtypes):
            self._device_runner = _DeviceRunner(session, memory, user_owned)
            self._run = self._device_runner.run
        elif memory or not dt.EXTENDED.isdisjoint(dtypes):
            self._run = _HostValueRunner(session, memory).run
        else:
            self._run = raw.run
        if interruptible:
            self._run = partial(run_interruptibly, self._run)

    def run(self, outputs: Sequence[str], feeds: Mapping[str, Any]) -> list[Any]:
        # This is `lifecycle.calling_ort`, spelt out for the hot path.
        thread = get_ident()
        try:
            gate.callers.append(thread)
            if gate.closed_by is not None:
                gate.wait(thread)
            return self._run(outputs, feeds, RUN_OPTIONS)
        except ORT_ERRORS as error:
            gate.wait(thread)
            raise translated(error) from None
        finally:
            gate.callers.remove(thread)

    def overwriting(self, overwritten: Mapping[tuple[str, str], Any]) -> Session:
        """This session with the data for some inputs, over which it writes their outputs."""
        twin, bound = copy.copy(self), InPlaceBinding(overwritten)
        run: Run = partial(_run_bound_on_host, self._raw, bound)
        if self._device_runner:
            runner = copy.copy(self._device_runner)
            runner.launch, run = bound.run, runner.run
        twin._run, twin._original = partial(run_interruptibly, run), self
        twin._release_when_dropped(bound)
        return twin

    def _release_when_dropped(self, holder: object) -> None:
        if self._memory:
            weakref.finalize(self, self._memory.release, holder).atexit = False

    def placement(self) -> list[tuple[str, str, bool]]:
        """The name and op of each node, and whether the CPU provider took it."""
        try:
            groups = self._raw.get_provider_graph_assignment_info()
        except Exception:
            raise UnsupportedError(
                "this session did not record where its nodes run; create it with the config "
                'entry "session.record_ep_graph_assignment_info" set to "1"'
            ) from None
        return [
            (node.name, node.op_type, group.ep_name == CPU_PROVIDER)
            for group in groups
            for node in group.get_nodes()
        ]

    def release_memory(self, arena: str, feeds: Mapping[str, Any]) -> None:
        """Run once, and then have the session's arena return the regions that nothing uses."""
        options = ort.RunOptions()
        options.add_run_config_entry("memory.enable_memory_arena_shrinkage", arena)
        with lifecycle.calling_ort():
            self._run([output.name for output in self._raw.outputs_meta], feeds, options)


class _HostValueRunner:
    """Through host OrtValues, for bfloat16 and the other dtypes that `run` cannot carry."""

    def __init__(self, session: ort.InferenceSession, memory: Memory | None) -> None:
        self._raw = binding.raw_session(session)
        self._memory = memory
        self._extended_outputs = {
            output.name
            for output in session.get_outputs()
            if dt.FROM_TYPE_STRING.get(output.type) in dt.EXTENDED
        }

    def run(
        self, outputs: Sequence[str], feeds: Mapping[str, Any], options: ort.RunOptions
    ) -> list[Any]:
        if self._memory is None:
            return self._run(outputs, feeds, options)
        # Sequences and maps cannot be bound to device memory, so such a run goes by the host.
        feeds = {name: on_host(data) for name, data in feeds.items()}
        with self._memory.lock:
            return self._run(outputs, feeds, options)

    def _run(
        self, outputs: Sequence[str], feeds: Mapping[str, Any], options: ort.RunOptions
    ) -> list[Any]:
        keep_alive: list[Any] = []
        feeds = {name: data for name, data in feeds.items() if data is not None}
        if self._extended_outputs.isdisjoint(outputs):
            feeds = {
                name: ort.OrtValue(host.to_value(data, keep_alive))
                if getattr(data, "dtype", None) in dt.EXTENDED
                else data
                for name, data in feeds.items()
            }
            return list(self._raw.run(outputs, feeds, options))
        if not all(isinstance(data, np.ndarray) for data in feeds.values()):
            raise UnsupportedError("ORT cannot give this dtype from a sequence or a map")
        values = {name: host.to_value(array, keep_alive) for name, array in feeds.items()}
        results = binding.unpack(self._raw.run_with_ort_values(values, outputs, options))
        return [_host_result(value, keep_alive) for value in results]


class _DeviceRunner:
    """Leaves each output where its kernel put it: on the device, or on the host for a shape."""

    def __init__(self, session: ort.InferenceSession, memory: Memory, user_owned: bool) -> None:
        self._raw = binding.raw_session(session)
        self._memory = memory
        self._user_owned = user_owned
        self.launch = memory.run
        self._wanted_on_device = {
            x.name
            for x, info in zip(self._raw.inputs_meta, self._raw.input_meminfos, strict=True)
            if info and info.name == memory.info.name
        }
        self._places = {
            output.name: memory.device if info and info.name == memory.info.name else binding.HOST
            for output, info in zip(self._raw.outputs_meta, self._raw.output_meminfos, strict=True)
        }

    def run(
        self, outputs: Sequence[str], feeds: Mapping[str, Any], options: ort.RunOptions
    ) -> list[Any]:
        memory = self._memory
        keep_alive: list[Any] = []
        values = {
            name: data.value if type(data) is Buffer else host.to_value(data, keep_alive)
            for name, data in feeds.items()
            if data is not None
        }
        if events.logs and events.current.event:
            self._count_copies(feeds, events.current.event)
        places = [self._places[name] for name in outputs]
        with memory.lock:
            memory.free_released()
            if self._user_owned:
                memory.synchronize()
            results = self.launch(self._raw, values, outputs, places, options)
        return [
            _host_result(value, keep_alive) if place is binding.HOST else Buffer(value, memory)
            for value, place in zip(results, places, strict=True)
        ]

    def _count_copies(self, feeds: Mapping[str, Any], event: events.Event) -> None:
        """ORT moves each input that is not where its kernels read it."""
        for name, data in feeds.items():
            if type(data) is Buffer and name not in self._wanted_on_device:
                event.bytes_to_host += host.byte_count(data.shape, data.dtype)
            elif type(data) is np.ndarray and name in self._wanted_on_device:
                event.bytes_to_device += host.byte_count(data.shape, data.dtype)


def _run_bound_on_host(
    session: binding.RawSession,
    bound: InPlaceBinding,
    outputs: Sequence[str],
    feeds: Mapping[str, Any],
    options: ort.RunOptions,
) -> list[Any]:
    keep_alive: list[Any] = []
    values = {name: host.to_value(x, keep_alive) for name, x in feeds.items() if x is not None}
    results = bound.run(session, values, outputs, [binding.HOST] * len(outputs), options)
    return [_host_result(value, keep_alive) for value in results]


def _host_result(value: RawValue, keep_alive: list[Any]) -> Any:
    if not value.is_tensor():
        raise UnsupportedError("ORT cannot give a sequence or a map along with this dtype")
    # A copy, since the value may be one of the inputs, or a constant inside the session.
    is_plain = dt.FROM_ONNX[value.element_type()] in _PLAIN_DTYPES
    return (value.numpy() if is_plain else host.from_value(value, keep_alive)).copy()
