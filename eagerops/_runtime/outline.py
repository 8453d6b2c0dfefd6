"""A model's outline: its graph, with large initializers left in their file as external data.

Protobuf can only parse a whole file, which takes twice the memory of the weights in it. So the
file's fields are walked here, and protobuf gets all but the weights.
"""

from __future__ import annotations

import mmap
import os
from collections.abc import Iterator
from functools import partial
from typing import Any

import onnx
from google.protobuf.message import DecodeError

from eagerops._errors import InvalidValueError

# Smaller tensors may be shapes and axes, which ORT's shape inference must be able to read.
_LARGE_BYTES = 1 << 16
_VARINT, _DELIMITED, _FIXED_WIDTHS = 0, 2, {1: 8, 5: 4}
# The fields that lead from a model to its initializers, those of subgraphs included.
_WAYS_DOWN = {
    onnx.ModelProto: ("graph",),
    onnx.GraphProto: ("node", "initializer"),
    onnx.NodeProto: ("attribute",),
    onnx.AttributeProto: ("g",),
    onnx.TensorProto: ("raw_data",),
}
_mapped = partial(mmap.mmap, access=mmap.ACCESS_READ)


def read_outline(source: str | bytes) -> onnx.ModelProto:
    """Of the file at a path, or of a serialized model, whose weights then have no location."""
    model = onnx.ModelProto()
    try:
        if isinstance(source, bytes):
            _fill(model, source, 0, len(source), "")
        else:
            with open(source, "rb") as file, _mapped(file.fileno(), 0) as content:
                _fill(model, content, 0, len(content), os.path.basename(source))
    except (DecodeError, LookupError, OSError, ValueError):
        model.Clear()
    if not model.HasField("graph"):
        raise InvalidValueError("it cannot be read as an ONNX model")
    return model


def _fill(message: Any, content: bytes | mmap.mmap, start: int, stop: int, location: str) -> None:
    """Parse `content[start:stop]` into `message`. Parsing it in parts merges them."""
    by_name = message.DESCRIPTOR.fields_by_name
    ways_down = {by_name[name].number: name for name in _WAYS_DOWN[type(message)]}
    for number, tag, begin, end in _fields(content, start, stop):
        if end - begin < _LARGE_BYTES or number not in ways_down:
            continue
        message.MergeFromString(content[start:tag])
        start = end
        if isinstance(message, onnx.TensorProto):
            place = {"location": location, "offset": begin, "length": end - begin}
            for key, value in place.items():
                message.external_data.add(key=key, value=str(value))
            message.MergeFromString(content[start:stop])  # It may say that the data is inside.
            message.data_location = onnx.TensorProto.EXTERNAL
            return
        field = getattr(message, ways_down[number])
        _fill(field.add() if hasattr(field, "add") else field, content, begin, end, location)
    message.MergeFromString(content[start:stop])


def _fields(content: bytes | mmap.mmap, at: int, stop: int) -> Iterator[tuple[int, int, int, int]]:
    """Each field's number, and where its tag starts, its value starts and its value ends."""
    while at < stop:
        key, begin = _varint(content, at)
        if key & 7 == _DELIMITED:
            length, begin = _varint(content, begin)
            end = begin + length
        elif key & 7 == _VARINT:
            end = _varint(content, begin)[1]
        else:
            end = begin + _FIXED_WIDTHS[key & 7]
        if end > stop or key >> 3 == 0:
            raise ValueError("a field is damaged")
        yield key >> 3, at, begin, end
        at = end


def _varint(content: bytes | mmap.mmap, at: int) -> tuple[int, int]:
    value = 0
    for place in range(10):
        byte = content[at + place]
        value |= (byte & 127) << 7 * place
        if byte < 128:
            return value, at + place + 1
    raise ValueError("a number has no end")
