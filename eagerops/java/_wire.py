"""Values as they cross between Java and Python. `Wire.java` is the other half.

A value is a 64-bit word and what follows it. A positive word is a handle: it stands for an object
that Python holds until Java releases it. Any other word is a tag.
"""

from __future__ import annotations

import ctypes
import itertools
import struct
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from eagerops import _dtypes as dt
from eagerops._core.access import element_count, is_traced
from eagerops._core.tensor import Tensor
from eagerops._errors import DeviceError, Error, QueueFullError, TraceError, UnsupportedError
from eagerops._runtime.interruption import Cancelled
from eagerops.java._terms import in_java_terms

NONE, BOOL, INT, FLOAT, TEXT, BYTES, LIST, TUPLE, MAP, DTYPE = range(0, -10, -1)
SLICE, ELLIPSIS, TENSOR, OBJECT, ERROR, SPILLED = range(-10, -16, -1)
# The size of a tensor in a trace, which Java must ask for so that the trace is guarded.
UNKNOWN_SIZE = -1

WORD, TWO_WORDS, FOUR_WORDS = struct.Struct("q"), struct.Struct("2q"), struct.Struct("4q")
_DOUBLE = struct.Struct("d")
# A tensor's dtype travels as its number in ONNX, and a complex one as that of its parts, negated.
CODES = {
    **dt.TO_ONNX,
    dt.complex64: -dt.TO_ONNX[dt.float32],
    dt.complex128: -dt.TO_ONNX[dt.float64],
}
_GROUPS: dict[int, Callable[[list[Any]], Any]] = {
    LIST: list,
    TUPLE: tuple,
    MAP: lambda items: dict(zip(items[::2], items[1::2], strict=True)),
    SLICE: lambda items: slice(*items),
}
_WRONG_PATH = FileNotFoundError | IsADirectoryError | NotADirectoryError | PermissionError
# Java has a class of exception for each, by position. An error is of the first kind that it fits.
_KINDS_OF_ERROR: tuple[Any, ...] = (
    DeviceError,
    MemoryError,
    UnsupportedError | TraceError,
    ImportError,
    QueueFullError,
    Cancelled | KeyboardInterrupt,
    ValueError | TypeError | LookupError | ArithmeticError | _WRONG_PATH,
    BaseException,
)

# Handles are never used twice, so a stale one is an error and not some other tensor.
objects: dict[int, Any] = {}
handles = itertools.count(1)


def hold(value: object) -> int:
    objects[handle := next(handles)] = value
    return handle


def memory_at(address: int, size: int) -> memoryview:
    return memoryview((ctypes.c_char * size).from_address(address)).cast("B")


def read(words: memoryview, at: int) -> tuple[Any, int]:
    """The value that starts at word `at`, and where the next one starts."""
    tag = words[at]
    if tag > 0:
        return objects[tag], at + 1
    if tag == NONE:
        return None, at + 1
    if tag == ELLIPSIS:
        return ..., at + 1
    word, at = words[at + 1], at + 2
    if tag == INT:
        return word, at
    if tag == FLOAT:
        return _DOUBLE.unpack_from(words, (at - 1) * 8)[0], at
    if tag == BOOL:
        return bool(word), at
    if tag == DTYPE:
        return dt.FROM_ONNX[word], at
    if tag in (TEXT, BYTES):
        # Words fill a request from its start, and bytes from its end.
        start = words.nbytes - word
        blob = words.cast("B")[start : start + words[at]]
        return str(blob, "utf-8") if tag == TEXT else bytes(blob), at + 1
    items = []
    for _ in range(2 * word if tag == MAP else word):
        item, at = read(words, at)
        items.append(item)
    return _GROUPS[tag](items), at


def write(value: Any, reply: bytearray) -> None:
    if isinstance(value, Tensor):
        size = UNKNOWN_SIZE if is_traced(value) else element_count(value)
        reply += FOUR_WORDS.pack(TENSOR, hold(value), CODES[value.dtype], size)
    elif isinstance(value, str):
        encoded = value.encode(errors="backslashreplace")
        reply += TWO_WORDS.pack(TEXT, len(encoded)) + encoded
    elif value is None:
        reply += WORD.pack(NONE)
    elif isinstance(value, int):
        reply += TWO_WORDS.pack(BOOL if isinstance(value, bool) else INT, value)
    elif isinstance(value, float):
        reply += WORD.pack(FLOAT) + _DOUBLE.pack(value)
    elif isinstance(value, bytes):
        reply += TWO_WORDS.pack(BYTES, len(value)) + value
    elif isinstance(value, list | tuple):
        reply += TWO_WORDS.pack(LIST if isinstance(value, list) else TUPLE, len(value))
        for item in value:
            write(item, reply)
    elif isinstance(value, Mapping):
        reply += TWO_WORDS.pack(MAP, len(value))
        for key, item in value.items():
            write(key, reply)
            write(item, reply)
    elif isinstance(value, np.dtype):
        reply += TWO_WORDS.pack(DTYPE, dt.TO_ONNX[value])
    else:
        reply += TWO_WORDS.pack(OBJECT, hold(value))


def write_error(error: BaseException, reply: bytearray) -> None:
    """No host can carry an exception into Java with its message, so it travels as a value."""
    kind = next(at for at, classes in enumerate(_KINDS_OF_ERROR) if isinstance(error, classes))
    reply += TWO_WORDS.pack(ERROR, kind)
    write(_message(error), reply)


def _message(error: BaseException) -> str:
    if isinstance(error, Cancelled):
        return "the thread was interrupted"
    if isinstance(error, TraceError):
        return in_java_terms(str(error))
    return str(error) if isinstance(error, Error) else f"{type(error).__name__}: {error}"
