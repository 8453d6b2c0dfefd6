"""What a model declares of a value: its dtype, its rank and what holds it, but no shape."""

from __future__ import annotations

from typing import Literal, NamedTuple

import onnx

from eagerops import _dtypes as dt
from eagerops._dtypes import DType

_TYPE_STRINGS = {dtype: name for name, dtype in dt.FROM_TYPE_STRING.items()}


class Type(NamedTuple):
    dtype: DType | None
    rank: int | None = None
    container: Literal["tensor", "sequence", "map"] = "tensor"
    optional: bool = False
    key_dtype: DType | None = None
    # Of a vector, where the op implies it.
    length: int | None = None

    @staticmethod
    def from_proto(proto: onnx.TypeProto) -> Type:
        match proto.WhichOneof("value"):
            case "tensor_type":
                tensor = proto.tensor_type
                rank = len(tensor.shape.dim) if tensor.HasField("shape") else None
                return Type(dt.FROM_ONNX.get(tensor.elem_type), rank)
            case "sequence_type":
                return Type(Type.from_proto(proto.sequence_type.elem_type).dtype, None, "sequence")
            case "optional_type":
                return Type.from_proto(proto.optional_type.elem_type)._replace(optional=True)
            case "map_type":
                values = Type.from_proto(proto.map_type.value_type).dtype
                return Type(values, None, "map", key_dtype=dt.FROM_ONNX[proto.map_type.key_type])
        return Type(None)

    def to_proto(self) -> onnx.TypeProto:
        if self.dtype is None:
            return onnx.TypeProto()
        if self.dtype in dt.COMPLEX:
            lengths = None if self.rank is None else [*[self.length] * self.rank, 2]
            return onnx.helper.make_tensor_type_proto(dt.TO_ONNX[dt.real_of(self.dtype)], lengths)
        shape = None if self.rank is None else [self.length] * self.rank
        proto = onnx.helper.make_tensor_type_proto(dt.TO_ONNX[self.dtype], shape)
        if self.container == "sequence":
            proto = onnx.helper.make_sequence_type_proto(proto)
        elif self.key_dtype is not None:
            proto = onnx.helper.make_map_type_proto(dt.TO_ONNX[self.key_dtype], proto)
        return onnx.helper.make_optional_type_proto(proto) if self.optional else proto

    @property
    def of_pairs(self) -> Type:
        """For a complex type, that of the real tensor with the parts in a last axis."""
        assert self.dtype is not None
        return Type(dt.real_of(self.dtype), None if self.rank is None else self.rank + 1)

    @property
    def is_tensor(self) -> bool:
        return self.container == "tensor" and not self.optional

    def schema_string(self) -> str | None:
        """As schemas spell it: "seq(tensor(float))"."""
        if self.dtype is None:
            return None
        text = _TYPE_STRINGS[self.dtype]
        if self.container == "sequence":
            text = f"seq({text})"
        elif self.key_dtype is not None:
            key = _TYPE_STRINGS[self.key_dtype].removeprefix("tensor(").removesuffix(")")
            text = f"map({key},{text})"
        return f"optional({text})" if self.optional else text

    def __str__(self) -> str:
        name = "?" if self.dtype is None else dt.name_of(self.dtype)
        return name if self.container == "tensor" else f"{self.container} of {name}"
