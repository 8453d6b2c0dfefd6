"""Custom-op libraries, which every later session can use."""

from __future__ import annotations

import ctypes
import os
from pathlib import Path

import onnxruntime as ort

from eagerops._errors import InvalidValueError, MissingFileError
from eagerops._runtime import binding, lifecycle
from eagerops._runtime.messages import translated

loaded: list[str] = []


def load_op_library(path: str | os.PathLike[str]) -> None:
    """Make a custom-op library's ops work in `call` and `load`, on every device.

    Loading the same library again does nothing.

    Args:
        path: A shared library that exports `RegisterCustomOps`, such as onnxruntime-extensions'.
    """
    library = str(Path(path).resolve())
    if library in loaded:
        return
    if not os.path.isfile(library):
        raise MissingFileError(f"there is no custom-op library at {os.fspath(path)}")
    try:
        # ORT unloads a library along with the options that named it, while its schemas and
        # exit handlers are still registered. This handle is never closed.
        handle = ctypes.CDLL(library)
    except (OSError, UnicodeDecodeError) as error:
        raise InvalidValueError(f"cannot load the custom-op library: {translated(error)}") from None
    if not hasattr(handle, "RegisterCustomOps"):
        raise InvalidValueError(
            f"{library} is not a custom-op library: it does not export RegisterCustomOps"
        )
    with lifecycle.calling_ort():
        try:
            ort.SessionOptions().register_custom_ops_library(binding.native_path(library))
        except Exception as error:
            raise translated(error)._within(library) from None
    if library not in loaded:
        loaded.append(library)
