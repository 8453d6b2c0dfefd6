"""NumPy's names with NumPy's meanings, on `eagerops.Tensor`: `import eagerops.numpy as np`."""

import math as _math
from typing import TYPE_CHECKING

import numpy as _numpy
from numpy import __version__, dtypes, exceptions, typing

from eagerops._array.numpy_api import namespace as _namespace
from eagerops._array.numpy_api.left_out import refusal_for as _refusal_for
from eagerops._array.numpy_api.namespace import *  # noqa: F403
from eagerops.numpy import fft, lib, linalg, random

e = _math.e
"""The base of the natural logarithm, about 2.718."""
pi = _math.pi
"""The ratio of a circle's circumference to its diameter, about 3.142."""
euler_gamma = _numpy.euler_gamma
"""The Euler-Mascheroni constant, about 0.577."""
inf = _math.inf
"""Positive infinity, as a Python float."""
nan = _math.nan
"""The float that is not a number. It equals nothing, so test for it with `isnan`."""
newaxis = None
"""In an index, a new axis of length 1: `x[:, np.newaxis]` is `x[:, None]`."""
True_ = True
"""Python's True, where NumPy has a scalar of its own."""
False_ = False
"""Python's False, where NumPy has a scalar of its own."""
little_endian = _numpy.little_endian
"""Whether this machine stores the lowest byte of a number first."""
ndindex = _numpy.ndindex
"""NumPy's own iterator over every index of a shape, as tuples of Python integers."""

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

if not TYPE_CHECKING:
    __all__ += _namespace.__all__
    __getattr__ = _refusal_for("numpy")
