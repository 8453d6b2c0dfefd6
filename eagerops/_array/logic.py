"""Elementwise comparisons, tests, logic and bit operations."""

from __future__ import annotations

from eagerops import _dtypes as dt
from eagerops._array import floats
from eagerops._array.broadcasting import binary, bits, counted, same, truth, unary
from eagerops._array.data_types import in_common, inexact
from eagerops._array.words import by_words, shift_by_words
from eagerops._compiler import formulas
from eagerops._compiler.graph import Graph
from eagerops._compiler.value import Value
from eagerops._dtypes import DType


def _compare(g: Graph, op_type: str, x: Value, y: Value) -> Value:
    dtypes = {x.dtype, y.dtype}
    if dt.uint64 not in dtypes or dtypes.isdisjoint(dt.SIGNED):
        return g.op(op_type, *in_common(x, y))[0]
    # Their common dtype is float64, which would round them.
    (as_unsigned,) = g.op(op_type, x.astype(dt.uint64), y.astype(dt.uint64))
    negative = (y if x.dtype == dt.uint64 else x) < 0
    holds_if_negative = op_type.startswith("Greater" if x.dtype == dt.uint64 else "Less")
    return as_unsigned | negative if holds_if_negative else as_unsigned & ~negative


@binary(None)
def equal(g: Graph, x: Value, y: Value) -> Value:
    """x1 == x2."""
    return _compare(g, "Equal", x, y)


@binary(None)
def not_equal(g: Graph, x: Value, y: Value) -> Value:
    """x1 != x2."""
    return ~_compare(g, "Equal", x, y)


@binary(None)
def less(g: Graph, x: Value, y: Value) -> Value:
    """x1 < x2."""
    return _compare(g, "Less", x, y)


@binary(None)
def less_equal(g: Graph, x: Value, y: Value) -> Value:
    """x1 <= x2."""
    return _compare(g, "LessOrEqual", x, y)


@binary(None)
def greater(g: Graph, x: Value, y: Value) -> Value:
    """x1 > x2."""
    return _compare(g, "Greater", x, y)


@binary(None)
def greater_equal(g: Graph, x: Value, y: Value) -> Value:
    """x1 >= x2."""
    return _compare(g, "GreaterOrEqual", x, y)


@unary(same)
def isnan(g: Graph, x: Value) -> Value:
    """Whether x is NaN."""
    return g.IsNaN(x) if x.dtype in dt.INEXACT else g.full_like(x, False, dt.bool_)


@unary(same)
def isinf(g: Graph, x: Value) -> Value:
    """Whether x is an infinity."""
    return floats.is_infinite(x) if x.dtype in dt.INEXACT else g.full_like(x, False, dt.bool_)


@unary(same)
def isfinite(g: Graph, x: Value) -> Value:
    """Whether x is neither an infinity nor NaN."""
    return floats.is_finite(x) if x.dtype in dt.INEXACT else g.full_like(x, True, dt.bool_)


@unary(inexact, real=True)
def signbit(g: Graph, x: Value) -> Value:
    """Whether x has its sign bit set, as -0.0 has."""
    return formulas.sign_bit(g, x)


@binary(truth)
def logical_and(g: Graph, x: Value, y: Value) -> Value:
    """Whether both are true."""
    return x & y


@binary(truth)
def logical_or(g: Graph, x: Value, y: Value) -> Value:
    """Whether either is true."""
    return x | y


@binary(truth)
def logical_xor(g: Graph, x: Value, y: Value) -> Value:
    """Whether just one is true."""
    return x ^ y


@unary(truth)
def logical_not(g: Graph, x: Value) -> Value:
    """Whether x is false."""
    return ~x


@by_words
@binary(bits)
def bitwise_and(g: Graph, x: Value, y: Value) -> Value:
    """x1 & x2."""
    return x & y


@by_words
@binary(bits)
def bitwise_or(g: Graph, x: Value, y: Value) -> Value:
    """x1 | x2."""
    return x | y


@by_words
@binary(bits)
def bitwise_xor(g: Graph, x: Value, y: Value) -> Value:
    """x1 ^ x2."""
    return x ^ y


@unary(bits)
def bitwise_invert(g: Graph, x: Value) -> Value:
    """~x."""
    return ~x


def _shiftable(dtype: DType) -> DType:
    return counted(bits(dtype))


@binary(_shiftable)
def bitwise_left_shift(g: Graph, x: Value, y: Value) -> Value:
    """x1 << x2."""
    return g.BitShift(x, y, direction="LEFT")


@shift_by_words(bitwise_and)
@binary(_shiftable)
def bitwise_right_shift(g: Graph, x: Value, y: Value) -> Value:
    """x1 >> x2, keeping the sign."""
    return g.BitShift(x, y, direction="RIGHT")
