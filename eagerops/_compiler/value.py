"""A value in a graph under construction. Its operators are ONNX's, with no promotion."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
import onnx

from eagerops import _dtypes as dt
from eagerops._compiler.types import Type
from eagerops._dtypes import Array, DType
from eagerops._errors import UnsupportedError

if TYPE_CHECKING:
    from eagerops._compiler.graph import Graph


class Value:
    def __init__(
        self,
        graph: Graph,
        name: str,
        proto: onnx.TypeProto,
        constant: Array | None = None,
        on_host: bool = False,
    ) -> None:
        self.name = name
        self.proto = proto
        self.type = Type.from_proto(proto)
        self.constant = constant
        # Made of constants and shapes alone. ORT computes such values on the CPU by design.
        self.on_host = on_host
        # The value that this one is an exact copy of, in a wider dtype.
        self.widened_from: Value | None = None
        self.is_cast = False
        # The two values that this one is the product of.
        self.factors: list[Value] = []
        self.may_be_negative_zero = constant is None or _has_negative_zero(constant)
        self._root = graph.root

    @property
    def dtype(self) -> DType:
        if self.type.dtype is None:
            raise UnsupportedError("a value's dtype is unknown; declare it in the subgraph")
        return self.type.dtype

    @property
    def rank(self) -> int:
        if self.type.rank is None:
            raise UnsupportedError("a value's rank is unknown; declare it in the subgraph")
        return self.type.rank

    @property
    def static_shape(self) -> list[int | None]:
        """The lengths that inference has found to be the same for all inputs, and else None."""
        dimensions = self.proto.tensor_type.shape.dim
        return [each.dim_value if each.HasField("dim_value") else None for each in dimensions]

    def known_as(self, known: Type) -> Value:
        """This value, with what inference could not tell of its type filled in."""
        if self.type.dtype is not None and (self.type.rank is not None or known.rank is None):
            return self
        value = Value(self._root, self.name, known.to_proto(), self.constant, self.on_host)
        value.is_cast = self.is_cast
        if self._root.target.is_portable and known.is_tensor and known.rank is not None:
            self._root.stated_types[self.name] = known._replace(length=None)
        return value

    def redeclare(self, declared: Type) -> None:
        """Change the declaration, where shape inference misreads unknown lengths."""
        self.type, self.proto = declared, declared.to_proto()

    def astype(self, dtype: DType) -> Value:
        return self if self.dtype == dtype else self._graph.Cast(self, to=dtype)

    def equals(self, other: Any) -> Value:
        return self._graph.Equal(self, other)

    @property
    def _graph(self) -> Graph:
        return self._root.current

    def __add__(self, other: Any) -> Value:
        return self._graph.Add(self, other)

    def __radd__(self, other: Any) -> Value:
        return self._graph.Add(other, self)

    def __sub__(self, other: Any) -> Value:
        return self._graph.Sub(self, other)

    def __rsub__(self, other: Any) -> Value:
        return self._graph.Sub(other, self)

    def __mul__(self, other: Any) -> Value:
        return self._graph.Mul(self, other)

    def __rmul__(self, other: Any) -> Value:
        return self._graph.Mul(other, self)

    def __truediv__(self, other: Any) -> Value:
        return self._graph.Div(self, other)

    def __rtruediv__(self, other: Any) -> Value:
        return self._graph.Div(other, self)

    def __neg__(self) -> Value:
        return self._graph.Neg(self)

    def __abs__(self) -> Value:
        return self._graph.Abs(self)

    def __lt__(self, other: Any) -> Value:
        return self._graph.Less(self, other)

    def __le__(self, other: Any) -> Value:
        return self._graph.LessOrEqual(self, other)

    def __gt__(self, other: Any) -> Value:
        return self._graph.Greater(self, other)

    def __ge__(self, other: Any) -> Value:
        return self._graph.GreaterOrEqual(self, other)

    def __and__(self, other: Any) -> Value:
        return self._logical_or_bitwise("And", other)

    def __or__(self, other: Any) -> Value:
        return self._logical_or_bitwise("Or", other)

    def __xor__(self, other: Any) -> Value:
        return self._logical_or_bitwise("Xor", other)

    def __invert__(self) -> Value:
        return self._logical_or_bitwise("Not")

    def _logical_or_bitwise(self, name: str, *others: Any) -> Value:
        op_type = name if self.dtype.kind == "b" else f"Bitwise{name}"
        return self._graph.op(op_type, self, *others)[0]


def _has_negative_zero(array: Array) -> bool:
    return array.dtype in dt.FLOATS and bool(np.signbit(array[array == 0]).any())
