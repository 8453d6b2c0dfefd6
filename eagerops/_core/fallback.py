"""Running on the CPU what a device cannot run, and saying so."""

from __future__ import annotations

import warnings
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

from eagerops._compiler.function import Function
from eagerops._compiler.rules.inputs import is_on_nothing, too_empty_for_devices
from eagerops._core.user_code import users_frame
from eagerops._errors import DeviceError, Error, FallbackWarning, UnsupportedError
from eagerops._runtime import events
from eagerops._runtime.device import Device
from eagerops._runtime.memory import on_host
from eagerops._runtime.session import Session


class CpuFallback(Session):
    """A CPU session that takes and gives a device's buffers."""

    def __init__(self, session: Session, device: Device, call: str, cause: Error | None) -> None:
        self._session, self._device, self._call, self._cause = session, device, call, cause

    def run(self, outputs: Sequence[str], feeds: Any, cause: Error | None = None) -> list[Any]:
        results = self._session.run(outputs, {name: on_host(data) for name, data in feeds.items()})
        if not is_on_nothing([*feeds.values()]):
            report_fallback(self._device, self._call, cause or self._cause)
        if events.current.event:
            events.current.event.device = "cpu"
        return [self._device._upload(result) for result in results]


class DeviceWithFallback(Session):
    """A device's session, with the CPU behind it for the inputs that its kernels cannot take."""

    def __init__(
        self,
        session: Session,
        function: Function,
        multiplies: bool,
        on_cpu: Callable[[], CpuFallback],
    ) -> None:
        self._session, self._multiplies = session, multiplies
        self._needs_cpu, self._on_cpu = function.needs_cpu, cache(on_cpu)

    def run(self, outputs: Sequence[str], feeds: Any) -> list[Any]:
        inputs = [*feeds.values()]
        cause: Error
        if too_empty_for_devices(inputs, self._multiplies):
            cause = UnsupportedError("its kernel cannot take an empty input")
        elif self._needs_cpu(inputs):
            cause = UnsupportedError("its kernel would get these inputs wrong")
        else:
            try:
                return self._session.run(outputs, feeds)
            except (DeviceError, MemoryError):
                raise
            except Error as error:  # Some kernels refuse a dtype only when they run.
                cause = error._within("its kernel failed")
        return self._on_cpu().run(outputs, feeds, cause)


def report_fallback(device: Device, call: str, cause: Error | None = None) -> None:
    """Warn once for each call and dtypes, or every time if a filter makes that an error."""
    if call in device._reported_fallbacks and not _fallback_is_error():
        return
    message = f"{device} cannot run {call}, so it ran on the CPU"
    missing = device._provider.missing_library()
    warning = FallbackWarning(f"{message}. {missing}" if missing else message)
    warning.__cause__ = cause
    warnings.warn(warning, stacklevel=users_frame()[1])
    device._reported_fallbacks.add(call)


def _fallback_is_error() -> bool:
    actions = (
        action
        for action, _, category, _, _ in warnings.filters
        if issubclass(FallbackWarning, category)
    )
    return next(actions, None) == "error"
