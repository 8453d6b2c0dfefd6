"""Reading and writing files, buffers and text. NumPy does these, as they compute nothing."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any

import numpy as np

from eagerops import _array as xp
from eagerops._core.tensor import Tensor
from eagerops._errors import Error, InvalidTypeError, InvalidValueError

__all__ = [
    "array2string",
    "array_repr",
    "array_str",
    "base_repr",
    "binary_repr",
    "format_float_positional",
    "format_float_scientific",
    "frombuffer",
    "fromfile",
    "fromiter",
    "fromstring",
    "genfromtxt",
    "get_printoptions",
    "load",
    "loadtxt",
    "printoptions",
    "save",
    "savetxt",
    "savez",
    "savez_compressed",
    "set_printoptions",
]


def _as_tensors(loaded: Any) -> Any:
    if isinstance(loaded, np.ndarray):
        return xp.asarray(loaded)
    return _Archive(loaded) if isinstance(loaded, np.lib.npyio.NpzFile) else loaded


class _Archive(dict[str, Tensor]):
    """The tensors of an .npz file, all read at once."""

    def __init__(self, archive: Any) -> None:
        with archive:
            super().__init__({name: xp.asarray(array) for name, array in archive.items()})
        self.files = [*self]

    def close(self) -> None:
        pass

    def __enter__(self) -> _Archive:
        return self

    def __exit__(self, *error: Any) -> None:
        pass


def _on_host(value: Any) -> Any:
    if type(value) in (list, tuple):
        return type(value)(map(_on_host, value))
    return value.numpy() if isinstance(value, Tensor) else value


def _for_tensors(original: Any) -> Callable[..., Any]:
    @functools.wraps(original, ("__name__", "__qualname__"), ())
    def function(*args: Any, **kwargs: Any) -> Any:
        named = {name: _on_host(value) for name, value in kwargs.items()}
        try:
            result = original(*_on_host(args), **named)
        except Error:
            raise
        except (TypeError, ValueError) as error:
            kind = InvalidTypeError if isinstance(error, TypeError) else InvalidValueError
            raise kind(f"{original.__name__}: {error}") from error
        return _as_tensors(result)

    function.__doc__ = f"NumPy's `{original.__name__}`, with tensors for arrays."
    return function


load, save, savez, savez_compressed = map(
    _for_tensors, (np.load, np.save, np.savez, np.savez_compressed)
)
loadtxt, genfromtxt, savetxt = map(_for_tensors, (np.loadtxt, np.genfromtxt, np.savetxt))
frombuffer, fromfile, fromiter = map(_for_tensors, (np.frombuffer, np.fromfile, np.fromiter))
array2string, array_str, array_repr = map(
    _for_tensors, (np.array2string, np.array_str, np.array_repr)
)
base_repr, binary_repr = np.base_repr, np.binary_repr
format_float_positional, format_float_scientific = map(
    _for_tensors, (np.format_float_positional, np.format_float_scientific)
)
get_printoptions, set_printoptions, printoptions = (
    np.get_printoptions,
    np.set_printoptions,
    np.printoptions,
)


def fromstring(string: Any, dtype: Any = float, count: int = -1, *, sep: str) -> Tensor:
    """The numbers in a text, between each `sep`."""
    return xp.asarray(np.fromstring(string, dtype, count, sep=sep))
