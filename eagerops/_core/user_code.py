"""Finding the user's own line, for warnings and errors."""

from __future__ import annotations

import contextlib
import linecache
import os
import sys
import warnings
from types import CodeType, FrameType
from typing import Any, NamedTuple

import numpy as np

_PACKAGE = os.path.dirname(os.path.dirname(__file__)) + os.sep
# NumPy's functions, such as `np.prod`, hand tensors and lengths on to us, and contextlib
# enters our own context managers.
_LIBRARIES = _PACKAGE, os.path.dirname(np.__file__) + os.sep, contextlib.__file__


class Place(NamedTuple):
    """A line of the user's."""

    code: CodeType
    line: int
    module_globals: dict[str, Any]

    @staticmethod
    def of_user() -> Place:
        frame, _ = users_frame()
        return Place(frame.f_code, frame.f_lineno, frame.f_globals)

    def warn(self, message: str, category: type[Warning]) -> None:
        """Warn as if this line were running."""
        module = self.module_globals.get("__name__", "<string>")
        shown = self.module_globals.setdefault("__warningregistry__", {})
        warnings.warn_explicit(message, category, self.code.co_filename, self.line, module, shown)

    def __str__(self) -> str:
        source = linecache.getline(self.code.co_filename, self.line).strip()
        return f"{self.code.co_filename}:{self.line}" + f" (`{source}`)" * bool(source)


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
