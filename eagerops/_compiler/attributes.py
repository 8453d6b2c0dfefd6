"""Attribute values: from what users write, to plain Python, to cache keys and to protobuf."""

from __future__ import annotations

import copy
import hashlib
import numbers
from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import onnx
from onnx import AttributeProto as Kind

from eagerops import _dtypes as dt
from eagerops._errors import Error, IntegerOverflowError, InvalidTypeError

_ITEM_KINDS: dict[int, int] = {
    Kind.INTS: Kind.INT,
    Kind.FLOATS: Kind.FLOAT,
    Kind.STRINGS: Kind.STRING,
    Kind.TENSORS: Kind.TENSOR,
    Kind.GRAPHS: Kind.GRAPH,
}
_LIST_KINDS = {item: kind for kind, item in _ITEM_KINDS.items()}
_PROTO_KINDS: dict[type, int] = {
    onnx.TensorProto: Kind.TENSOR,
    onnx.GraphProto: Kind.GRAPH,
    onnx.SparseTensorProto: Kind.SPARSE_TENSOR,
    onnx.TypeProto: Kind.TYPE_PROTO,
}
_WANTED: dict[int, str] = {
    Kind.INT: "an integer",
    Kind.FLOAT: "a number",
    Kind.STRING: "a string",
    Kind.TENSOR: "an array",
    Kind.GRAPH: "a GraphProto",
    Kind.SPARSE_TENSOR: "a SparseTensorProto",
    Kind.TYPE_PROTO: "a TypeProto",
}
DTYPE_ATTRIBUTES = frozenset(
    "to dtype output_dtype output_datatype output_type stash_type softmax_precision "
    "precision".split()
)


@dataclass(frozen=True)
class Attribute:
    name: str
    kind: int
    required: bool
    default: Any
    description: str

    def is_default(self, value: Any) -> bool:
        if self.kind == Kind.FLOAT:
            value = float(np.float32(value))
        return self.default is not None and frozen(value) == frozen(self.default)


def normalized(name: str, value: Any, kind: int | None) -> Any:
    """An int, float, str, proto or tuple of them, of the `kind` that the schema asks for."""
    kind = kind or kind_of(value)
    try:
        if kind not in _ITEM_KINDS:
            return _single(name, value, kind)
        items = [value] if isinstance(value, str | bytes | numbers.Number) else value
        return tuple(_single(name, item, _ITEM_KINDS[kind]) for item in items)
    except Error:
        raise
    except (TypeError, ValueError):
        wanted = _WANTED.get(kind) or f"a list, each item {_WANTED[_ITEM_KINDS[kind]]}"
        raise InvalidTypeError(f"attribute {name!r} must be {wanted}, not {value!r:.60}") from None


def kind_of(value: Any) -> int:
    """The kind that a value has when no schema says."""
    if isinstance(value, list | tuple):
        kinds = {kind_of(item) for item in value} or {Kind.INT}
        return _LIST_KINDS.get(Kind.FLOAT if Kind.FLOAT in kinds else kinds.pop(), Kind.INTS)
    if isinstance(value, str | bytes):
        return Kind.STRING
    if isinstance(value, numbers.Integral | np.bool_ | np.dtype | type):
        return Kind.INT
    if isinstance(value, numbers.Real):
        return Kind.FLOAT
    return _PROTO_KINDS.get(type(value), Kind.TENSOR)


def from_proto(attribute: onnx.AttributeProto) -> Any:
    return normalized(attribute.name, onnx.helper.get_attribute_value(attribute), attribute.type)


def to_proto(name: str, value: Any, kind: int | None) -> onnx.AttributeProto:
    attribute_type: Any = kind or kind_of(value)
    return onnx.helper.make_attribute(name, value, attr_type=attribute_type)


def frozen(value: Any) -> Hashable:
    """A key that tells apart what Python calls equal: 0.0 and -0.0, 1 and True."""
    if isinstance(value, float):
        return float, value.hex()
    if isinstance(value, bool):
        return bool, value
    if isinstance(value, tuple):
        return tuple(map(frozen, value))
    if type(value) in _PROTO_KINDS:
        return type(value).__name__, hashlib.sha256(value.SerializeToString()).digest()
    return value  # type: ignore[no-any-return]


def key_of(attributes: Mapping[str, Any]) -> Hashable:
    return tuple((name, frozen(value)) for name, value in sorted(attributes.items()))


def _single(name: str, value: Any, kind: int) -> Any:
    if kind == Kind.INT:
        if isinstance(value, np.dtype | type) or (
            isinstance(value, str) and name in DTYPE_ATTRIBUTES
        ):
            return dt.TO_ONNX[dt.as_dtype(value)]
        if isinstance(value, bool | np.bool_):
            return bool(value)
        number = range(value).stop
        if not -(2**63) <= number < 2**63:
            raise IntegerOverflowError(f"attribute {name!r} is {number}, too large for 64 bits")
        return number
    if kind == Kind.FLOAT and not isinstance(value, str | bytes):
        return float(value)
    if kind == Kind.STRING and isinstance(value, str | bytes):
        return _text(value)
    if _PROTO_KINDS.get(type(value)) == kind:
        return copy.deepcopy(value)  # The caller may go on to change theirs.
    if kind == Kind.TENSOR:
        return onnx.numpy_helper.from_array(dt.host_array(value))
    raise TypeError


def _text(value: str | bytes) -> str | bytes:
    try:
        return value.decode() if isinstance(value, bytes) else str(value)
    except UnicodeDecodeError:
        return value  # Custom ops carry whole binary files in string attributes.
