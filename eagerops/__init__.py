"""Run any ONNX op as an ordinary call, and glue ONNX models together in NumPy-like Python."""

import math as _math

from eagerops import _array, fft, linalg, ops, random
from eagerops._array import *  # noqa: F403
from eagerops._core.call import call
from eagerops._core.op import Op, op
from eagerops._core.profile import profile
from eagerops._core.tensor import Tensor
from eagerops._dtypes import (
    bfloat16,
    bool_,
    complex64,
    complex128,
    float16,
    float32,
    float64,
    int8,
    int16,
    int32,
    int64,
    uint8,
    uint16,
    uint32,
    uint64,
)
from eagerops._dtypes import bool_ as bool
from eagerops._errors import (
    DeviceError,
    Error,
    ExportWarning,
    FallbackWarning,
    HabitWarning,
    LostWriteWarning,
    TraceError,
    UnsupportedError,
)
from eagerops._model import Model, load
from eagerops._outputs import Outputs
from eagerops._runtime.cache import cache_info, clear_cache, configure
from eagerops._runtime.device import Device, default_device, device
from eagerops._runtime.discovery import devices, register_provider
from eagerops._runtime.op_libraries import load_op_library
from eagerops._trace.control_flow import cond, fori_loop, scan, while_loop
from eagerops._trace.export import export
from eagerops._trace.fuse import fuse
from eagerops._typing import DeviceLike, DTypeLike, ShapeLike, TensorLike

__version__ = "0.1.0"
__array_api_version__ = "2025.12"

e = _math.e
"""The base of the natural logarithm, as a Python float."""
inf = _math.inf
"""Positive infinity, as a Python float."""
nan = _math.nan
"""Not a number, as a Python float. It equals nothing, so test for it with `isnan`."""
pi = _math.pi
"""Half a turn in radians, as a Python float."""
newaxis = None
"""None, which in an index adds an axis of length 1, as in `x[:, eo.newaxis]`."""

__all__ = [
    "DTypeLike",
    "Device",
    "DeviceError",
    "DeviceLike",
    "Error",
    "ExportWarning",
    "FallbackWarning",
    "HabitWarning",
    "LostWriteWarning",
    "Model",
    "Op",
    "Outputs",
    "ShapeLike",
    "Tensor",
    "TensorLike",
    "TraceError",
    "UnsupportedError",
    "bfloat16",
    "bool",
    "bool_",
    "cache_info",
    "call",
    "clear_cache",
    "complex64",
    "complex128",
    "cond",
    "configure",
    "default_device",
    "device",
    "devices",
    "e",
    "export",
    "fft",
    "float16",
    "float32",
    "float64",
    "fori_loop",
    "fuse",
    "inf",
    "int8",
    "int16",
    "int32",
    "int64",
    "linalg",
    "load",
    "load_op_library",
    "nan",
    "newaxis",
    "op",
    "ops",
    "pi",
    "profile",
    "random",
    "register_provider",
    "scan",
    "uint8",
    "uint16",
    "uint32",
    "uint64",
    "while_loop",
]
__all__ += _array.__all__
