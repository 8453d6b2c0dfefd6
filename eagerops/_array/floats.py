"""Pieces of graphs that keep the signs of zeros and the places of NaNs."""

from __future__ import annotations

import math

from eagerops import _dtypes as dt
from eagerops._compiler.graph import Graph
from eagerops._compiler.value import Value

_BIT_CAST_OPSET = 26


def is_float(x: Value) -> bool:
    return x.dtype in dt.FLOATS


def select(g: Graph, condition: Value, x: Value, y: Value) -> Value:
    """`Where`, whose CPU kernel turns a -0.0 into 0.0 unless it is in the last input."""
    if not (is_float(x) and g.target.is_cpu):
        return g.Where(condition, x, y)
    return g.Where(~condition, 1, x) * g.Where(condition, 1, y)


def as_bits(g: Graph, x: Value) -> Value:
    return g.BitCast(x, to=f"int{dt.bits(x.dtype)}")


def sign_bit(g: Graph, x: Value) -> Value:
    if g.target.is_cpu and (g.opset >= _BIT_CAST_OPSET or not g.opset_is_fixed):
        return as_bits(g, x) < 0
    return (x < 0) | (g.Reciprocal(x) < 0)  # Arithmetic cannot see the sign of a NaN.


def with_sign(g: Graph, magnitude: Value, negative: Value) -> Value:
    return magnitude * (1 - negative.astype(magnitude.dtype) * 2)


def is_infinite(x: Value) -> Value:
    return abs(x).equals(math.inf)


def truncated(g: Graph, x: Value) -> Value:
    return g.Where(x > 0, g.Floor(x), g.Ceil(x))
