"""Means and norms that survive a large offset, and values whose powers overflow."""

from __future__ import annotations

import math

from eagerops import _dtypes as dt
from eagerops._compiler.graph import Graph
from eagerops._compiler.input_class import InputClass
from eagerops._compiler.value import Value


def at_least_single(x: Value) -> Value:
    return x if x.dtype == dt.float64 else x.astype(dt.float32)


def unit_of(g: Graph, x: Value, axes: list[int], least: float = 0) -> Value:
    """What to divide by before taking powers: the largest magnitude above `least`, or else 1."""
    peak = g.ReduceMax(abs(x), axes)
    return g.Where((peak > least) & (peak < math.inf), peak, 1)


def plain_norm(g: Graph, x: Value, p: int, axes: list[int], known: InputClass) -> Value:
    powers = x * x if p == 2 else abs(x) if p == 1 else g.Pow(abs(x), p)
    total = g.ReduceSum(powers, axes, input_class=known)
    return g.Sqrt(total) if p == 2 else total if p == 1 else g.Pow(total, 1 / p)


def norm(g: Graph, x: Value, p: int, axes: list[int], known: InputClass) -> Value:
    unit = unit_of(g, x, axes)
    return plain_norm(g, x / unit, p, axes, known) * unit


def mean(g: Graph, x: Value, axes: list[int], known: InputClass) -> Value:
    return g.ReduceMean(x, axes, input_class=known)


def centred(g: Graph, x: Value, axes: list[int], known: InputClass) -> tuple[Value, Value]:
    """`x` less its mean, and the mean. A second pass takes out the rounding of the first."""
    rough = mean(g, x, axes, known)
    rest = x - rough
    return rest - mean(g, rest, axes, known), rough


def root_mean_square(
    g: Graph, x: Value, axes: list[int], known: InputClass, epsilon: float = 0
) -> Value:
    unit = unit_of(g, x, axes, least=1 if epsilon else 0)
    scaled = x / unit
    squares = mean(g, scaled * scaled, axes, known)
    return g.Sqrt(squares + epsilon / unit / unit if epsilon else squares) * unit
