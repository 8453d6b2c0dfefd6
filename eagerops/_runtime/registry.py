"""Finds providers: those built into ORT, installed plugin packages, and users' libraries."""

from __future__ import annotations

import importlib
import importlib.metadata
import os
import pkgutil
import threading
from functools import cache
from pathlib import Path

import onnxruntime as ort

from eagerops._errors import DeviceError, suggestion
from eagerops._runtime import binding
from eagerops._runtime.messages import ORT_ERRORS, translated
from eagerops._runtime.providers import (
    CUDA_PROVIDER,
    BrokenProvider,
    CudaProvider,
    PluginProvider,
    Provider,
    short_name,
)

TENSORRT_PROVIDER = "TensorrtExecutionProvider"
_PLUGIN_PREFIX = "onnxruntime_ep_"
# Held while providers are added and devices are opened.
lock = threading.RLock()


def installed_runtimes() -> dict[str, str]:
    """The installed distributions that own the `onnxruntime` package, with their versions."""
    owners = importlib.metadata.packages_distributions().get("onnxruntime", [])
    return {name.replace("_", "-"): importlib.metadata.version(name) for name in owners}


def _built_in(ort_name: str) -> Provider:
    if ort_name == CUDA_PROVIDER:
        return CudaProvider(ort_name)
    if ort_name == TENSORRT_PROVIDER:
        return BrokenProvider(
            ort_name,
            "TensorRT builds an engine for each shape, which does not suit single ops; pass your "
            'own TensorRT InferenceSession to eo.load, and ops run beside it on "cuda"',
        )
    return Provider(ort_name)


def _why_no_cuda() -> str:
    if "onnxruntime-gpu" in installed_runtimes():
        return (
            "`onnxruntime` was installed over `onnxruntime-gpu`, and they share their files; run "
            "`pip uninstall -y onnxruntime onnxruntime-gpu` and then "
            '`pip install "onnxruntime-gpu[cuda,cudnn]"`'
        )
    return (
        "this build of ONNX Runtime has no CUDA provider; run `pip uninstall -y onnxruntime` "
        'and then `pip install "onnxruntime-gpu[cuda,cudnn]"`'
    )


_providers: dict[str, Provider] = {
    short_name(name): _built_in(name)
    for name in ort.get_available_providers()
    if name != "AzureExecutionProvider"  # It calls remote endpoints, and runs no op.
}


def find(name: str) -> Provider | None:
    return _providers.get(name) or all_providers().get(name)


def require(name: str) -> Provider:
    provider = find(name)
    if provider is None:
        known = [*all_providers(), "auto"]
        hint = suggestion(
            "cuda" if name.lower() == "gpu" else name.removesuffix("executionprovider"), known
        ) or (
            f"; the known ones are {', '.join(known)}, and others come from a package such as "
            "onnxruntime-ep-webgpu or from eo.register_provider"
        )
        raise DeviceError(f"there is no device named {name!r}{hint}")
    return provider


def all_providers() -> dict[str, Provider]:
    _load_installed_plugins()
    # The user may have registered a library with ORT directly. A name with a suffix, such as
    # "OpenVINOExecutionProvider.AUTO", is a mode of a provider and not another one.
    ep_devices = ort.get_ep_devices()
    for name in dict.fromkeys(each.ep_name for each in ep_devices):
        if all(name.split(".")[0] != known.ort_name for known in _providers.values()):
            own = [each for each in ep_devices if each.ep_name == name]
            _providers[short_name(name)] = PluginProvider(name, own, None)
    return {"cuda": _no_cuda(), **_providers} if "cuda" not in _providers else dict(_providers)


@cache
def _no_cuda() -> Provider:
    return BrokenProvider(CUDA_PROVIDER, _why_no_cuda())


def add_library(name: str, library: Path) -> Provider:
    if not library.is_file():
        raise DeviceError(f"there is no provider library at {library}")
    ep_devices = _load_library(library.resolve())
    ort_name = min((ep_device.ep_name for ep_device in ep_devices), key=len, default=name)
    ep_devices = [ep_device for ep_device in ep_devices if ep_device.ep_name == ort_name]
    _providers[name] = PluginProvider(ort_name, ep_devices, name)
    return _providers[name]


@cache
def _load_library(library: Path) -> list[ort.OrtEpDevice]:
    def ep_devices() -> list[ort.OrtEpDevice]:
        return [each for each in ort.get_ep_devices() if _library_of(each) == library]

    if not ep_devices():
        path = binding.native_path(str(library))
        try:
            ort.register_execution_provider_library(path, path)
        except ORT_ERRORS as error:
            raise DeviceError(
                f"{library} is not an execution provider library: {translated(error)}"
            ) from None
    return ep_devices()


def _library_of(ep_device: ort.OrtEpDevice) -> Path:
    try:
        path = ep_device.ep_metadata.get("library_path", "")
    except UnicodeDecodeError as error:  # The path is not UTF-8.
        path = os.fsdecode(error.object)
    return Path(path).resolve()


@cache
def _load_installed_plugins() -> None:
    for module in pkgutil.iter_modules():
        name = module.name.removeprefix(_PLUGIN_PREFIX)
        if name == module.name or name in _providers:
            continue
        try:
            package = importlib.import_module(module.name)
            name = short_name(package.get_ep_names()[0])
            if name not in _providers:
                add_library(name, Path(package.get_library_path()))
        except Exception as error:  # A broken plugin must not hide the other devices.
            package_name = module.name.replace("_", "-")
            reason = f"{error}; run `pip install --force-reinstall {package_name}`"
            _providers[name] = BrokenProvider(name, reason)
