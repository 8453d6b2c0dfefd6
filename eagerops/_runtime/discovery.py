"""Listing the devices, adding providers, and recognizing the device of a user's session."""

from __future__ import annotations

import os
import re
from pathlib import Path

import onnxruntime as ort

from eagerops._errors import DeviceError, InvalidTypeError, InvalidValueError, UnsupportedError
from eagerops._runtime import lifecycle, registry
from eagerops._runtime.device import CPU, Device, by_name, open_device, opened, try_all_devices
from eagerops._runtime.providers import CPU_PROVIDER, CUDA_PROVIDER, Configure, short_name
from eagerops._runtime.session_builder import config_entry

# A captured graph is replayed on the buffers of its first run, and ours are new in each run.
_CAPTURE_OPTIONS = ("enable_cuda_graph", "trt_cuda_graph_enable", "enableGraphCapture")
_CAPTURE_ENTRIES = (
    "ep.cudaexecutionprovider.enable_cuda_graph",
    "ep.dml.enable_graph_capture",
    "ep.webgpuexecutionprovider.enableGraphCapture",
)


def devices() -> list[Device]:
    """The devices that really run an op on this machine, the CPU first.

    ORT's `get_available_providers` also lists those whose drivers or libraries are missing.

    Examples:
        >>> eo.devices()[0]
        device('cpu')
    """
    return [outcome for _, outcome in try_all_devices() if isinstance(outcome, Device)]


def register_provider(
    name: str, library: str | os.PathLike[str] | None = None, *, configure: Configure | None = None
) -> None:
    """Make an execution provider's shared library into a device.

    Args:
        name: The name that `device` will know it by.
        library: The path of a plugin provider. Without one, `name` is a provider that is already
            known, and only `configure` is set.
        configure: A function that is called with the `SessionOptions` of each later session on that
            device, and may change them.
    """
    if not re.fullmatch(r"[a-z][\w.-]*", name, re.IGNORECASE) or name.lower() == "auto":
        raise InvalidValueError(f"{name!r} cannot name a device")
    if configure is not None and not callable(configure):
        raise InvalidTypeError("configure must be a function that takes a SessionOptions")
    name = name.lower()
    with lifecycle.calling_ort(), registry.lock:
        if library is None:
            provider = registry.require(name)
        elif name == "cpu":
            raise InvalidValueError("'cpu' is taken; choose another name for this library")
        else:
            provider = registry.add_library(name, Path(library))
        provider.configure = configure
        by_name.clear()
        for existing in [*opened.values()]:
            if existing._provider is provider:
                existing._pool.clear()


def device_of_session(session: ort.InferenceSession) -> Device:
    """The device with the provider and options that the user gave to their own session."""
    _refuse_graph_capture(session)
    names = session.get_providers()
    first = CUDA_PROVIDER if CUDA_PROVIDER in names else names[0]
    if first in (CPU_PROVIDER, "AzureExecutionProvider"):
        return CPU
    provider = registry.find(short_name(first)) or next(
        (other for other in registry.all_providers().values() if other.ort_name == first), None
    )
    if provider is None:
        raise DeviceError(f"the session runs on {first}, which is not a known provider")
    options = session.get_provider_options().get(first, {})
    own = {key: value for key, value in options.items() if key not in provider.reserved_options}
    return open_device(
        provider, int(options.get("device_id", 0)) if first == CUDA_PROVIDER else 0, own
    )


def _refuse_graph_capture(session: ort.InferenceSession) -> None:
    settings = [
        *((name, config_entry(session.get_session_options(), name)) for name in _CAPTURE_ENTRIES),
        *(
            (name, options.get(name))
            for options in session.get_provider_options().values()
            for name in _CAPTURE_OPTIONS
        ),
    ]
    for name, value in settings:
        if value in ("1", "true", "True"):
            raise UnsupportedError(
                f"this session was made with {name}, which needs the same buffers in every run; "
                "make it without that option"
            )
