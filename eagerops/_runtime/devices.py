"""Naming, discovering and choosing devices."""

from __future__ import annotations

import contextlib
import os
import re
import threading
from collections.abc import Iterator, Mapping
from contextvars import ContextVar
from pathlib import Path
from typing import Any, TypeAlias

import onnxruntime as ort

from eagerops._errors import DeviceError, Error, InvalidTypeError, InvalidValueError, suggestion
from eagerops._runtime import lifecycle, registry
from eagerops._runtime.device import Device
from eagerops._runtime.providers import (
    CPU_PROVIDER,
    CUDA_PROVIDER,
    DEFAULT_OPTIONS,
    Configure,
    Provider,
    short_name,
)

DeviceLike: TypeAlias = Device | str

_NAME = re.compile(r"([\w.-]+)(?::(\d+))?")
_lock = threading.RLock()


def _provider(name: str) -> Provider:
    provider = registry.find(name)
    if provider is None:
        known = [*registry.everything(), "auto"]
        hint = suggestion("cuda" if name.lower() == "gpu" else name, known) or (
            f"; the known ones are {', '.join(known)}, and others come from a package such as "
            "onnxruntime-ep-webgpu or from eo.register_provider"
        )
        raise DeviceError(f"there is no device named {name!r}{hint}")
    return provider


CPU = Device(_provider("cpu"), 0, {})
# Every device that has run the test op, by provider, index and options.
opened: dict[tuple[Provider, int, frozenset[tuple[str, str]]], Device] = {
    (CPU._provider, 0, frozenset()): CPU
}
_by_name: dict[str, Device] = {"cpu": CPU}
current_default: ContextVar[Device] = ContextVar("eagerops.default_device", default=CPU)


def device(name: DeviceLike = "cpu", /, **options: Any) -> Device:
    """The device of this name, with these provider options.

    A name is "cpu", "cuda", "cuda:1", "webgpu" and so on, or "auto" for the best accelerator
    that works, or else the CPU. A device that cannot run an op is a `DeviceError`.
    """
    if isinstance(name, Device):
        if not options:
            return name
        return _open(name._provider, name._index, {**name.options, **options})
    if not isinstance(name, str):
        raise InvalidTypeError(f"a device is a name or a Device, not {type(name).__name__}")
    if options:
        return device(device(name), **options)
    if name not in _by_name:
        _by_name[name] = _best() if name == "auto" else _parse(name)
    return _by_name[name]


def devices() -> list[Device]:
    """The devices that really run an op on this machine, the CPU first."""
    return [outcome for _, outcome in survey() if isinstance(outcome, Device)]


@contextlib.contextmanager
def default_device(name: DeviceLike, /) -> Iterator[Device]:
    """Within this block, thread and task, put new tensors and models on the given device."""
    chosen = device(name)
    token = current_default.set(chosen)
    try:
        yield chosen
    finally:
        current_default.reset(token)


def register_provider(
    name: str, library: str | os.PathLike[str] | None = None, *, configure: Configure | None = None
) -> None:
    """Make an execution provider's shared library the device `name`.

    `configure` is called with the `SessionOptions` of each later session on that device, and
    may change them. Without a library, it is set for a provider that is already known.
    """
    if not re.fullmatch(r"[a-z][\w.-]*", name, re.IGNORECASE) or name.lower() == "auto":
        raise InvalidValueError(f"{name!r} cannot name a device")
    if configure is not None and not callable(configure):
        raise InvalidTypeError("configure must be a function that takes a SessionOptions")
    name = name.lower()
    with lifecycle.entered(), _lock:
        if library is None:
            provider = _provider(name)
        elif name == "cpu":
            raise InvalidValueError("'cpu' is taken; choose another name for this library")
        else:
            provider = registry.add_library(name, Path(library))
        provider.configure = configure
        _by_name.clear()
        for existing in [*opened.values()]:
            if existing._provider is provider:
                existing._pool.clear()


def survey() -> Iterator[tuple[str, Device | DeviceError]]:
    """Each device that a provider could offer, opened, or with the reason why it was not."""
    with lifecycle.entered(), _lock:
        providers = registry.everything()
    for name in sorted(providers, key=lambda name: (name != "cpu", name != "cuda", name)):
        try:
            count = providers[name].device_count()
        except DeviceError as error:
            yield name, error
            continue
        for index in range(count):
            try:
                found = _open(providers[name], index, {})
            except DeviceError as error:
                yield f"{name}:{index}", error
            else:
                yield str(found), found


def chosen_or_default(name: DeviceLike | None) -> Device:
    return current_default.get() if name is None else device(name)


def device_of_session(session: ort.InferenceSession) -> Device:
    """The device with the provider and options that the user gave to their own session."""
    names = session.get_providers()
    first = CUDA_PROVIDER if CUDA_PROVIDER in names else names[0]
    if first in (CPU_PROVIDER, "AzureExecutionProvider"):
        return CPU
    provider = registry.find(short_name(first)) or next(
        (other for other in registry.everything().values() if other.ort_name == first), None
    )
    if provider is None:
        raise DeviceError(f"the session runs on {first}, which is not a known provider")
    options = session.get_provider_options().get(first, {})
    own = {key: value for key, value in options.items() if key not in provider.reserved_options}
    return _open(provider, int(options.get("device_id", 0)) if first == CUDA_PROVIDER else 0, own)


def _parse(name: str) -> Device:
    match = _NAME.fullmatch(name.lower())
    if match is None:
        raise DeviceError(f'{name!r} is not a device; write "cpu", "cuda" or "cuda:0"')
    with lifecycle.entered(), _lock:
        provider = _provider(match[1])
    return _open(provider, int(match[2] or 0), {})


def _best() -> Device:
    working = (outcome for _, outcome in survey() if isinstance(outcome, Device))
    return next((found for found in working if found._provider.is_accelerator(found._index)), CPU)


def _open(provider: Provider, index: int, given: Mapping[str, Any]) -> Device:
    options = dict(DEFAULT_OPTIONS.get(provider.ort_name, {}))
    for name, value in given.items():
        options[name] = str(int(value) if isinstance(value, bool) else value)
    key = provider, index, frozenset(options.items())
    with lifecycle.entered(), _lock:
        if key not in opened:
            try:
                _check_request(provider, index, options)
                candidate = Device(provider, index, options)
                candidate._run_test_op()
            except Error as error:
                raise DeviceError(f"{provider.name}:{index} is not available: {error}") from None
            opened[key] = candidate
        return opened[key]


def _check_request(provider: Provider, index: int, options: Mapping[str, str]) -> None:
    count = provider.device_count()
    if index >= count:
        raise DeviceError(f"there {'is' if count == 1 else 'are'} only {count}, counted from 0")
    for name in options:
        if provider.ort_name == CPU_PROVIDER:
            raise DeviceError(f"the CPU has no provider options, so {name!r} would be ignored")
        if name in provider.reserved_options:
            raise DeviceError(f"eagerops sets the option {name!r} itself")
