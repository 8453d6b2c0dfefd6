"""Reading and writing files, buffers and text. NumPy does these, as they compute nothing."""

from __future__ import annotations

import functools
import os
from collections.abc import Callable
from typing import IO, Any, Literal, TypeAlias

import numpy as np

from eagerops import _array as xp
from eagerops._core.tensor import Tensor
from eagerops._errors import Error, InvalidTypeError, InvalidValueError
from eagerops._typing import DTypeLike, TensorLike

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

File: TypeAlias = str | os.PathLike[str] | IO[bytes]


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


def _by_numpy(original: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
    named = {name: _on_host(value) for name, value in kwargs.items()}
    try:
        result = original(*_on_host(args), **named)
    except Error:
        raise
    except (TypeError, ValueError) as error:
        kind = InvalidTypeError if isinstance(error, TypeError) else InvalidValueError
        raise kind(f"{original.__name__}: {error}") from error
    return _as_tensors(result)


def _for_tensors(original: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(original, ("__name__", "__qualname__"), ())
    def function(*args: Any, **kwargs: Any) -> Any:
        return _by_numpy(original, *args, **kwargs)

    function.__doc__ = f"NumPy's `{original.__name__}`, with tensors for arrays."
    return function


def load(
    file: File,
    mmap_mode: Literal["r", "r+", "w+", "c"] | None = None,
    allow_pickle: bool = False,
    fix_imports: bool = True,
    encoding: str = "ASCII",
    *,
    max_header_size: int = 10000,
) -> Any:
    """Read the tensor in an .npy file, or a dict of those in an .npz file.

    Unlike in NumPy, all of an .npz file is read at once.

    Args:
        file: A path, or a binary file.
        mmap_mode: How NumPy maps the file into memory, if it is to. Assigning to the tensor never
            changes the file.
        allow_pickle: Whether to read pickled objects, which can run any code. Leave it off for
            files from other people.
        fix_imports: Whether to translate the names in a pickle from Python 2.
        encoding: The encoding of the strings in such a pickle.
        max_header_size: The longest header that is read, in bytes.

    Examples:
        >>> np.savez("pair.npz", x=np.arange(3), y=np.ones(2))
        >>> np.load("pair.npz")["x"]
        Tensor([0, 1, 2], dtype=int64)
    """
    return _by_numpy(
        np.load,
        file,
        mmap_mode,
        allow_pickle,
        fix_imports,
        encoding,
        max_header_size=max_header_size,
    )


def save(file: File, arr: TensorLike, allow_pickle: bool = True) -> None:
    """Write a tensor to an .npy file, which NumPy can read too.

    Args:
        file: A path, to which the usual ending is added if it lacks it, or a binary file.
        arr: The tensor. One on a device is copied to the host.
        allow_pickle: Whether Python objects may be stored. Tensors never need that.

    Examples:
        >>> np.save("x.npy", np.arange(3))
        >>> np.load("x.npy")
        Tensor([0, 1, 2], dtype=int64)
    """
    _by_numpy(np.save, file, arr, allow_pickle)


def savez(file: File, *args: TensorLike, allow_pickle: bool = True, **kwds: TensorLike) -> None:
    """Write several tensors to an .npz file, which NumPy can read too.

    Args:
        file: A path, to which the usual ending is added if it lacks it, or a binary file.
        *args: Tensors to store as "arr_0", "arr_1" and so on.
        allow_pickle: Whether Python objects may be stored. Tensors never need that.
        **kwds: Tensors to store under their keywords.
    """
    _by_numpy(np.savez, file, *args, allow_pickle=allow_pickle, **kwds)


def savez_compressed(
    file: File, *args: TensorLike, allow_pickle: bool = True, **kwds: TensorLike
) -> None:
    """Like `savez`, but the file is compressed.

    Args:
        file: A path, to which the usual ending is added if it lacks it, or a binary file.
        *args: Tensors to store as "arr_0", "arr_1" and so on.
        allow_pickle: Whether Python objects may be stored. Tensors never need that.
        **kwds: Tensors to store under their keywords.
    """
    _by_numpy(np.savez_compressed, file, *args, allow_pickle=allow_pickle, **kwds)


loadtxt: Callable[..., Tensor] = _for_tensors(np.loadtxt)
"""Read a table of numbers from a text file, or from a list of lines.

NumPy reads it, and so takes all of its own options, such as `dtype`, `delimiter`, `skiprows` and
`usecols`.

Examples:
    >>> np.loadtxt(["1,2", "3,4"], delimiter=",")
    Tensor([[1., 2.],
            [3., 4.]], dtype=float64)
"""
genfromtxt: Callable[..., Tensor] = _for_tensors(np.genfromtxt)
"""Like `loadtxt`, but it fills in for missing values. It takes all of NumPy's options.

Examples:
    >>> np.genfromtxt(["1,,3"], delimiter=",")
    Tensor([ 1., nan,  3.], dtype=float64)
"""
savetxt: Callable[..., None] = _for_tensors(np.savetxt)
"""Write a vector or a matrix to a text file, a line for each row.

It takes the file, the tensor, and NumPy's options, such as `fmt`, `delimiter` and `header`.

Examples:
    >>> np.savetxt("table.csv", np.eye(2), fmt="%d", delimiter=",")
    >>> np.loadtxt("table.csv", delimiter=",")
    Tensor([[1., 0.],
            [0., 1.]], dtype=float64)
"""
frombuffer: Callable[..., Tensor] = _for_tensors(np.frombuffer)
"""A vector of the numbers in some bytes. After them it takes `dtype`, `count` and `offset`.

Examples:
    >>> np.frombuffer(bytes([1, 0, 2, 0]), np.int16)
    Tensor([1, 2], dtype=int16)
"""
fromfile: Callable[..., Tensor] = _for_tensors(np.fromfile)
"""A vector of the numbers in a raw file. After it come `dtype`, `count`, `sep` and `offset`.

Examples:
    >>> np.arange(3, dtype=np.int16).tofile("samples.raw")
    >>> np.fromfile("samples.raw", np.int16)
    Tensor([0, 1, 2], dtype=int16)
"""
fromiter: Callable[..., Tensor] = _for_tensors(np.fromiter)
"""A vector of the numbers that an iterable gives. After it come `dtype` and perhaps `count`.

Examples:
    >>> np.fromiter((n * n for n in range(4)), int)
    Tensor([0, 1, 4, 9], dtype=int64)
"""
array2string: Callable[..., str] = _for_tensors(np.array2string)
"""A tensor's values as text, with NumPy's options, such as `precision` and `separator`.

Examples:
    >>> np.array2string(np.array([0.123, 2.0]), precision=1, separator=", ")
    '[0.1, 2. ]'
"""
array_str: Callable[..., str] = _for_tensors(np.array_str)
"""The text that `str` gives for a NumPy array with a tensor's values."""
array_repr: Callable[..., str] = _for_tensors(np.array_repr)
"""The text that `repr` gives for a NumPy array with a tensor's values."""
format_float_positional: Callable[..., str] = _for_tensors(np.format_float_positional)
"""One float as text with no exponent. It takes NumPy's options, such as `precision`.

Examples:
    >>> np.format_float_positional(1e-5)
    '0.00001'
"""
format_float_scientific: Callable[..., str] = _for_tensors(np.format_float_scientific)
"""One float as text with an exponent. It takes NumPy's options, such as `precision`.

Examples:
    >>> np.format_float_scientific(1500.0)
    '1.5e+03'
"""
base_repr = np.base_repr
"""NumPy's own function, which writes an integer in a base from 2 to 36.

Examples:
    >>> np.base_repr(255, 16)
    'FF'
"""
binary_repr = np.binary_repr
"""NumPy's own function, which writes an integer in binary, with a `width` in two's complement.

Examples:
    >>> np.binary_repr(-3, width=4)
    '1101'
"""
get_printoptions = np.get_printoptions
"""NumPy's own function, which gives the settings of `set_printoptions` as a dict."""
set_printoptions = np.set_printoptions
"""NumPy's own function, whose settings, such as `precision`, apply to printed tensors too."""
printoptions = np.printoptions
"""NumPy's own context, in which the settings of `set_printoptions` apply for a while.

Examples:
    >>> with np.printoptions(precision=2):
    ...     np.array([1 / 3])
    Tensor([0.33], dtype=float64)
"""


def fromstring(
    string: str | bytes, dtype: DTypeLike = float, count: int = -1, *, sep: str
) -> Tensor:
    """A vector of the numbers in a text.

    Args:
        string: The text.
        dtype: The dtype of the result.
        count: How many numbers to read. -1 reads all.
        sep: What stands between the numbers. For raw bytes, use `frombuffer`.

    Examples:
        >>> np.fromstring("1, 2, 3", int, sep=",")
        Tensor([1, 2, 3], dtype=int64)
    """
    return xp.asarray(np.fromstring(string, dtype, count, sep=sep))
