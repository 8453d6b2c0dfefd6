"""A cache miss: compiling a function for a device, or for the CPU where the device cannot."""

from __future__ import annotations

import os
import sys
import warnings
from collections.abc import Callable, Hashable, Sequence
from functools import cache
from types import FrameType
from typing import Any

from eagerops._compiler.function import Function, compile_for
from eagerops._compiler.graph import multiplies
from eagerops._compiler.schemas import CONTROL_FLOW, KNOWN_DOMAINS
from eagerops._compiler.target import Target
from eagerops._compiler.types import Type
from eagerops._core.kind import Kind
from eagerops._errors import DeviceError, Error, FallbackWarning
from eagerops._runtime import events
from eagerops._runtime.device import CPU, Device
from eagerops._runtime.memory import Buffer, on_host
from eagerops._runtime.pool import Entry, limits
from eagerops._runtime.session import Session

_PACKAGE = os.path.dirname(os.path.dirname(__file__)) + os.sep


class Plan(Entry):
    def __init__(
        self, function: Function, types: Sequence[Type | None], variant: Hashable, device: Device
    ) -> None:
        target = Target(device)
        model = compile_for(target, function, types, variant)
        self.multiplies = multiplies(model.graph)
        options = {
            "custom_ops": any(each.domain not in KNOWN_DOMAINS for each in model.opset_import),
            "multiplies": self.multiplies,
            "plans_memory": function.plans_memory and device._is_cpu,
        }
        serialized = model.SerializeToString()

        def build(threads: int, ready: Session | None = None) -> Session:
            if events.current.event:
                events.current.event.sessions_built += 1
            return ready or device._sessions.build(serialized, threads=threads, **options)

        session = build(1, target.probe_for(model))
        super().__init__(session, None if device._memory else lambda: build(limits.threads))
        self.outputs = [output.name for output in model.graph.output]
        self.prepare = function.preparation(types)
        declared = self.session.ort_session.get_outputs()
        self.gives_one_tensor = len(declared) == 1 and declared[0].type.startswith("tensor")
        self.last_result: Kind | None = None


class _ByWayOfHost(Session):
    """A CPU session that takes and gives a device's buffers."""

    def __init__(self, session: Session, device: Device, call: str) -> None:
        self._session, self._device, self._call = session, device, call

    def run(self, outputs: Sequence[str], feeds: Any) -> list[Any]:
        results = self._session.run(outputs, {name: on_host(data) for name, data in feeds.items()})
        if not _is_trivial([*feeds.values()]):
            report_fallback(self._device, self._call)
        if events.current.event:
            events.current.event.device = "cpu"
        return [self._device._upload(result) for result in results]


class _SecondChance(Session):
    """A device's session, with the CPU behind it for the inputs that its kernels cannot take."""

    def __init__(self, plan: Plan, function: Function, on_cpu: Callable[[], Plan]) -> None:
        self._session, self._multiplies = plan.session, plan.multiplies
        self._needs_cpu, self._on_cpu = function.needs_cpu, cache(on_cpu)

    def run(self, outputs: Sequence[str], feeds: Any) -> list[Any]:
        inputs = [*feeds.values()]
        # WebGPU dies of a matrix product over nothing.
        empty_product = self._multiplies and any(x is not None and not x.size for x in inputs)
        if not (empty_product or _is_trivial(inputs) or self._needs_cpu(inputs)):
            try:
                return self._session.run(outputs, feeds)
            except (DeviceError, MemoryError):
                raise
            except Error:
                pass  # Some kernels refuse a dtype only when they run.
        return self._on_cpu().session.run(outputs, feeds)


def _is_trivial(inputs: Sequence[Any]) -> bool:
    """Whether a call is on an empty tensor, with nothing to fetch. GPU kernels mishandle those."""
    empty = bool(inputs) and getattr(inputs[0], "size", None) == 0
    return empty and not any(type(x) is Buffer and x.size for x in inputs)


def make_plan(
    function: Function, types: Sequence[Type | None], variant: Hashable, device: Device
) -> Plan:
    def on_cpu() -> Plan:
        # If the call itself is at fault, this raises the error that says so.
        plan = Plan(function, types, variant, CPU)
        call = f"{function.name}({', '.join(map(str, types))})"
        plan.session = _ByWayOfHost(plan.session, device, call)
        if build := plan.build_threaded:
            plan.build_threaded = lambda: _ByWayOfHost(build(), device, call)
        return plan

    try:
        plan = Plan(function, types, variant, device)
    except Error as error:
        if device._is_cpu or isinstance(error, DeviceError | MemoryError):
            raise
        return on_cpu()
    if not device._is_cpu:
        if any(left and op in CONTROL_FLOW for _, op, left in plan.session.placement()):
            return on_cpu()
        plan.session = _SecondChance(plan, function, on_cpu)
    return plan


def report_fallback(device: Device, call: str) -> None:
    """Warn once for each call and dtypes, or every time if a filter makes that an error."""
    if call in device._reported_fallbacks and not _fallback_is_error():
        return
    warn(f"{device} cannot run {call}, so it ran on the CPU", FallbackWarning)
    device._reported_fallbacks.add(call)


def warn(message: str, category: type[Warning]) -> None:
    """Warn at the user's own line."""
    warnings.warn(message, category, stacklevel=users_frame()[1])


def users_frame() -> tuple[FrameType, int]:
    """The innermost frame outside eagerops, and its depth counted from the caller's."""
    frame, depth = sys._getframe(1), 1
    while frame.f_back and frame.f_code.co_filename.startswith(_PACKAGE):
        frame, depth = frame.f_back, depth + 1
    return frame, depth


def _fallback_is_error() -> bool:
    actions = (
        action
        for action, _, category, _, _ in warnings.filters
        if issubclass(FallbackWarning, category)
    )
    return next(actions, None) == "error"
