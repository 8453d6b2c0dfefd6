"""Pieces of graphs on floating-point values."""

from __future__ import annotations

import math
from collections.abc import Callable

from eagerops import _dtypes as dt
from eagerops._compiler.graph import Graph
from eagerops._compiler.value import ComplexValue, Value


def is_float(x: Value) -> bool:
    return x.dtype in dt.FLOATS


def is_infinite(x: Value) -> Value:
    if x.dtype in dt.COMPLEX:
        return is_infinite(x.real) | is_infinite(x.imag)
    return abs(x).equals(math.inf)


def is_finite(x: Value) -> Value:
    return is_finite(x.real) & is_finite(x.imag) if x.dtype in dt.COMPLEX else abs(x) < math.inf


def squared_magnitude(x: Value) -> Value:
    return x.real * x.real + x.imag * x.imag if x.dtype in dt.COMPLEX else x * x


def on_each_part(x: Value, function: Callable[[Value], Value]) -> Value:
    if x.dtype in dt.COMPLEX:
        return ComplexValue(function(x.real), function(x.imag))
    return function(x)


def truncated(g: Graph, x: Value) -> Value:
    # The clipped value has the sign, and is 1 in size wherever the other factor is not 0.
    return g.Floor(abs(x)) * g.Clip(x, -1, 1)
