"""NumPy's names with NumPy's meanings, on `eagerops.Tensor`: `import eagerops.numpy as np`."""

from math import e, inf, nan, pi
from typing import TYPE_CHECKING

from numpy import __version__, dtypes, euler_gamma, exceptions, little_endian, ndindex, typing

from eagerops._array.numpy_api import namespace as _namespace
from eagerops._array.numpy_api.left_out import refusal_for as _refusal_for
from eagerops._array.numpy_api.namespace import *  # noqa: F403
from eagerops.numpy import fft, lib, linalg, random

newaxis = None
True_, False_ = True, False

__all__ = [
    "False_",
    "True_",
    "__version__",
    "dtypes",
    "e",
    "euler_gamma",
    "exceptions",
    "fft",
    "inf",
    "lib",
    "linalg",
    "little_endian",
    "nan",
    "ndindex",
    "newaxis",
    "pi",
    "random",
    "typing",
]
__all__ += _namespace.__all__

if not TYPE_CHECKING:
    __getattr__ = _refusal_for("numpy")
