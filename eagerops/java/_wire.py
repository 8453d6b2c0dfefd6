"""Values as they cross between Java and Python. `Wire.java` is the other half.

A value is a 64-bit word and what follows it. A positive word is a handle: it stands for an object
that Python holds until Java releases it. Any other word is a tag.
"""

from __future__ import annotations

import ctypes
import itertools
import struct
from collections.abc import Callable, Iterator, Mapping
from typing import Any

import numpy as np

from eagerops import _dtypes as dt
from eagerops._core.tensor import Tensor

NONE, BOOL, INT, FLOAT, TEXT, BYTES, LIST, TUPLE, MAP, DTYPE = range(0, -10, -1)
SLICE, ELLIPSIS, TENSOR, OBJECT, ERROR, SPILLED = range(-10, -16, -1)

WORD, TWO_WORDS, FOUR_WORDS = struct.Struct("q"), struct.Struct("2q"), struct.Struct("4q")
_DOUBLE = struct.Struct("d")

# Handles are never used twice, so a stale one is an error and not some other tensor.
objects: dict[int, Any] = {}
handles = itertools.count(1)


def hold(value: object) -> int:
    objects[handle := next(handles)] = value
    return handle


def memory_at(address: int, size: int) -> memoryview:
    return memoryview((ctypes.c_char * size).from_address(address)).cast("B")


def read(words: Iterator[int], memory: memoryview) -> Any:
    word = next(words)
    return objects[word] if word > 0 else READERS[word](words, memory)


def _items(words: Iterator[int], memory: memoryview) -> list[Any]:
    return [read(words, memory) for _ in range(next(words))]


def _blob(words: Iterator[int], memory: memoryview) -> memoryview:
    # Words fill a request from its start, and bytes from its end.
    start = len(memory) - next(words)
    return memory[start : start + next(words)]


READERS: dict[int, Callable[[Iterator[int], memoryview], Any]] = {
    NONE: lambda words, memory: None,
    BOOL: lambda words, memory: bool(next(words)),
    INT: lambda words, memory: next(words),
    FLOAT: lambda words, memory: _DOUBLE.unpack(WORD.pack(next(words)))[0],
    TEXT: lambda words, memory: str(_blob(words, memory), "utf-8"),
    BYTES: lambda words, memory: bytes(_blob(words, memory)),
    LIST: _items,
    TUPLE: lambda words, memory: tuple(_items(words, memory)),
    MAP: lambda words, memory: {
        read(words, memory): read(words, memory) for _ in range(next(words))
    },
    DTYPE: lambda words, memory: dt.FROM_ONNX[next(words)],
    SLICE: lambda words, memory: slice(*(read(words, memory) for _ in range(3))),
    ELLIPSIS: lambda words, memory: ...,
}


def write(value: Any, reply: bytearray) -> None:
    if isinstance(value, Tensor):
        reply += FOUR_WORDS.pack(TENSOR, hold(value), dt.TO_ONNX[value.dtype], value.size)
    elif value is None:
        reply += WORD.pack(NONE)
    elif isinstance(value, int):
        reply += TWO_WORDS.pack(BOOL if isinstance(value, bool) else INT, value)
    elif isinstance(value, float):
        reply += WORD.pack(FLOAT) + _DOUBLE.pack(value)
    elif isinstance(value, bytes):
        reply += TWO_WORDS.pack(BYTES, len(value)) + value
    elif isinstance(value, str):
        encoded = value.encode(errors="backslashreplace")
        reply += TWO_WORDS.pack(TEXT, len(encoded)) + encoded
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
