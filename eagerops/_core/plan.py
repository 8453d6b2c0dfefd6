"""A cache miss: compiling a function for a device, or for the CPU where the device cannot."""

from __future__ import annotations

import os
import sys
import warnings
from collections.abc import Hashable, Sequence
from functools import partial
from typing import Any

from eagerops._compiler.function import Compiled, Feeds, Function, compile_for
from eagerops._compiler.schemas import CONTROL_FLOW, KNOWN_DOMAINS
from eagerops._compiler.target import Target
from eagerops._compiler.types import Type
from eagerops._errors import DeviceError, Error, FallbackWarning, UnsupportedError
from eagerops._runtime.device import Device
from eagerops._runtime.devices import CPU
from eagerops._runtime.memory import on_host
from eagerops._runtime.pool import Entry, limits
from eagerops._runtime.session import Session

_PACKAGE = os.path.dirname(os.path.dirname(__file__)) + os.sep


class Plan(Entry):
    def __init__(
        self, function: Function, types: Sequence[Type | None], compiled: Compiled, device: Device
    ) -> None:
        model = compiled.model
        custom = any(each.domain not in KNOWN_DOMAINS for each in model.opset_import)
        build = partial(device._session, model.SerializeToString(), custom_ops=custom)
        threaded = None if device._memory else lambda: build(threads=limits.threads)
        super().__init__(build(), threaded)
        self.ran_on = device
        self.outputs = [output.name for output in model.graph.output]
        self.prepare = function.preparation(types)
        self.gives_one_tensor = [
            output.type.startswith("tensor") for output in self.session.ort_session.get_outputs()
        ] == [True]


class _ByWayOfHost(Session):
    """A CPU session that takes and gives a device's buffers."""

    def __init__(self, session: Session, device: Device, call: str) -> None:
        self._session, self._device, self._call = session, device, call

    def run(self, outputs: Sequence[str], feeds: Any) -> list[Any]:
        report_fallback(self._device, self._call)
        on_cpu: Feeds = {name: on_host(data) for name, data in feeds.items()}
        return [self._device._upload(result) for result in self._session.run(outputs, on_cpu)]


def make_plan(
    function: Function, types: Sequence[Type | None], variant: Hashable, device: Device
) -> Plan:
    def plan_on(device: Device) -> Plan:
        return Plan(function, types, compile_for(Target(device), function, types, variant), device)

    if device._is_cpu:
        return plan_on(device)
    try:
        plan = plan_on(device)
        if any(on_cpu and op in CONTROL_FLOW for _, op, on_cpu in plan.session.placement()):
            raise UnsupportedError
    except (DeviceError, MemoryError):
        raise
    except Error:
        # If the call itself is at fault, this raises the error that says so.
        plan = plan_on(CPU)
        call = f"{function.name}({', '.join(str(each) for each in types)})"
        plan.session = _ByWayOfHost(plan.session, device, call)
        if build := plan.build_threaded:
            plan.build_threaded = lambda: _ByWayOfHost(build(), device, call)
    return plan


def report_fallback(device: Device, call: str) -> None:
    """Warn once for each call and dtypes, or every time if a filter makes that an error."""
    if call in device._reported_fallbacks and not _fallback_is_error():
        return
    warn(f"{device} cannot run {call}, so it ran on the CPU", FallbackWarning)
    device._reported_fallbacks.add(call)


def warn(message: str, category: type[Warning]) -> None:
    """Warn at the user's own line."""
    frame, level = sys._getframe(), 1
    while frame.f_back and frame.f_code.co_filename.startswith(_PACKAGE):
        frame, level = frame.f_back, level + 1
    warnings.warn(message, category, stacklevel=level)


def _fallback_is_error() -> bool:
    actions = (
        action
        for action, _, category, _, _ in warnings.filters
        if issubclass(FallbackWarning, category)
    )
    return next(actions, None) == "error"
