"""Finding the user's own line, for warnings and errors."""

from __future__ import annotations

import os
import sys
import warnings
from types import FrameType

import numpy as np

_PACKAGE = os.path.dirname(os.path.dirname(__file__)) + os.sep
# NumPy's functions, such as `np.prod`, hand tensors and lengths on to us.
_LIBRARIES = _PACKAGE, os.path.dirname(np.__file__) + os.sep


def warn(message: str, category: type[Warning]) -> None:
    """Warn at the user's own line."""
    warnings.warn(message, category, stacklevel=users_frame()[1])


def users_frame() -> tuple[FrameType, int]:
    """The innermost frame outside eagerops and NumPy, and its depth counted from the caller's."""
    frame, depth = sys._getframe(1), 1
    while frame.f_back and frame.f_code.co_filename.startswith(_LIBRARIES):
        frame, depth = frame.f_back, depth + 1
    return frame, depth


def is_called_by_eagerops() -> bool:
    """Whether our own code has called the function that asks."""
    return sys._getframe(2).f_code.co_filename.startswith(_PACKAGE)
