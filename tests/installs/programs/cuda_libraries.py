"""Prints what ORT's CUDA provider needs and cannot load, apart from the driver. It needs no GPU."""

import ctypes
import re
import subprocess
from pathlib import Path

import onnxruntime

onnxruntime.preload_dlls()
provider = Path(onnxruntime.__file__).parent / "capi" / "libonnxruntime_providers_cuda.so"
linked = subprocess.check_output(["ldd", provider], text=True)
for name in {*re.findall(r"(\S+) => not found", linked), "libcudnn.so.9"} - {"libcuda.so.1"}:
    ctypes.CDLL(name)
