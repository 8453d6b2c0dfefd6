"""`eagerops doctor`."""

from __future__ import annotations

import importlib.metadata
import platform

import eagerops
from eagerops._runtime import registry
from eagerops._runtime.device import Device, as_device, try_all_devices


def run() -> None:
    runtimes = registry.installed_runtimes()
    versions = {
        "eagerops": eagerops.__version__,
        "Python": f"{platform.python_version()} on {platform.system()} {platform.machine()}",
        **{name: importlib.metadata.version(name) for name in ("numpy", "onnx")},
        **runtimes,
    }
    for name, version in versions.items():
        print(f"{name:<18}{version}")
    if len(runtimes) > 1:
        print(f"\n{' and '.join(runtimes)} overwrite each other's files; keep only one of them.")
    print()
    for name, outcome in try_all_devices():
        if isinstance(outcome, Device):
            print(f"{name:<18}works: {outcome.provider} ran a test op correctly")
            if missing := outcome._provider.missing_library():
                print(f"{'':<18}but {missing}")
        else:
            print(f"{name:<18}does not work: {outcome}")
    print(f"{'auto':<18}is {as_device('auto')}")
