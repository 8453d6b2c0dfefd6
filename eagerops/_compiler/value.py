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
        graph.values[name] = self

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

    @property
    def real(self) -> Value:
        return self

    @property
    def imag(self) -> Value:
        return self._graph.full_like(self, 0)

    def conj(self) -> Value:
        return self

    def known_as(self, known: Type) -> Value:
        """This value, with what inference could not tell of its type filled in.

        If that is complex, this value has the parts in its last axis.
        """
        if known.dtype in dt.COMPLEX:
            return from_pairs(self.known_as(known.of_pairs))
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
        if dtype in dt.COMPLEX:
            real = self.astype(dt.COMPLEX[dtype])
            return ComplexValue(real, real.imag)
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


class ComplexValue(Value):
    """Two real values of one shape. `complex_ops` turns the ops on it into ops on those."""

    def __init__(self, real: Value, imag: Value, pairs: Value | None = None) -> None:
        super().__init__(real._root, real.name, real.proto)
        self.type = Type(dt.complex_of(real.dtype), real.type.rank)
        self._real, self._imag, self._pairs = real, imag, pairs
        self._root.values[real.name] = real  # The name is only borrowed.

    @property
    def real(self) -> Value:
        return self._real

    @property
    def imag(self) -> Value:
        return self._imag

    @property
    def parts(self) -> list[Value]:
        """What it was made of."""
        return [self._real, self._imag, *([self._pairs] if self._pairs else [])]

    def conj(self) -> Value:
        return ComplexValue(self.real, -self.imag)

    def as_pairs(self) -> Value:
        g = self._graph
        parts = (g.Unsqueeze(part, [-1]) for part in (self.real, self.imag))
        return self._pairs or g.Concat(*parts, axis=-1).known_as(self.type.of_pairs)

    def known_as(self, known: Type) -> Value:
        of_part = known._replace(dtype=self.real.dtype)
        return ComplexValue(self.real.known_as(of_part), self.imag.known_as(of_part), self._pairs)

    def astype(self, dtype: DType) -> Value:
        """A real dtype takes the real part."""
        if dtype == self.dtype:
            return self
        if dtype == dt.bool_:
            return self.real.astype(dtype) | self.imag.astype(dtype)
        if (part := dt.COMPLEX.get(dtype)) is not None:
            return ComplexValue(self.real.astype(part), self.imag.astype(part))
        return self.real.astype(dtype)


def from_pairs(pairs: Value) -> ComplexValue:
    g = pairs._graph
    # Gather would take ten times as long.
    real, imag = (g.Squeeze(x, [-1]) for x in g.op("Split", pairs, [1, 1], axis=-1, outputs=2))
    return ComplexValue(real, imag, pairs)


def as_real(x: Value) -> Value:
    """In the form in which it enters or leaves a graph."""
    return x.as_pairs() if isinstance(x, ComplexValue) else x


def _has_negative_zero(array: Array) -> bool:
    return array.dtype in dt.FLOATS and bool(np.signbit(array[array == 0]).any())
