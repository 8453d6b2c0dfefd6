"""Pieces of graphs on floating-point values."""

from __future__ import annotations

import math

from eagerops import _dtypes as dt
from eagerops._compiler.graph import Graph
from eagerops._compiler.value import Value


def is_float(x: Value) -> bool:
    return x.dtype in dt.FLOATS


def with_sign(g: Graph, magnitude: Value, negative: Value) -> Value:
    return magnitude * (1 - negative.astype(magnitude.dtype) * 2)


def is_infinite(x: Value) -> Value:
    return abs(x).equals(math.inf)


def truncated(g: Graph, x: Value) -> Value:
    return g.Where(x > 0, g.Floor(x), g.Ceil(x))
