"""Activations whose function bodies would overflow, cancel, or use float32 constants."""

from __future__ import annotations

import math

from eagerops import _dtypes as dt
from eagerops._compiler.graph import Graph
from eagerops._compiler.lowerings.elementary import erfc
from eagerops._compiler.lowerings.registry import mends, stands_in
from eagerops._compiler.node import Node
from eagerops._compiler.value import Value

# These are mends, not stand-ins, because ORT expands the function body itself if it has no kernel.


@mends("Softplus", dtypes=[dt.float64])
def _softplus(g: Graph, node: Node) -> Value:
    (x,) = node.present
    return g.Max(x, 0) + g.Log1p(g.Exp(-abs(x)))


@mends("Sigmoid", dtypes=[dt.float64])
def _sigmoid(g: Graph, node: Node) -> Value:
    return sigmoid(g, *node.present)


@mends("Mish", dtypes=[dt.float64])
def _mish(g: Graph, node: Node) -> Value:
    (x,) = node.present
    return x * g.Tanh(g.Softplus(x))


@mends("Elu", "Selu", "Celu", dtypes=[dt.float64])
def _exponential_linear(g: Graph, node: Node) -> Value:
    (x,) = node.present
    exponent = x / node["alpha"] if node.op_type == "Celu" else x
    result = g.Where(x < 0, g.Expm1(exponent) * node["alpha"], x)
    return result * node["gamma"] if node.op_type == "Selu" else result


@mends("HardSwish", dtypes=[dt.float64])
def _hard_swish(g: Graph, node: Node) -> Value:
    (x,) = node.present
    return x * g.Clip(x + 3, 0, 6) / 6


@mends("Gelu", dtypes=[dt.float64])
def _gelu(g: Graph, node: Node) -> Value:
    (x,) = node.present
    if node["approximate"] == "tanh":
        return _tanh_gelu(g, x)
    tail = erfc(g, abs(x) / math.sqrt(2)) / 2
    return x * g.Where(x < 0, tail, 1 - tail)


@stands_in("GeGLU", dtypes=[dt.float32])
def _gated_gelu(g: Graph, node: Node) -> Value | None:
    gate, value = node.present
    return _tanh_gelu(g, gate) * value if node["approximate"] == "tanh" else None


def _tanh_gelu(g: Graph, x: Value) -> Value:
    """As a sigmoid, because 1 + tanh cancels for negative x."""
    return x * sigmoid(g, (x + x * x * x * 0.044715) * (2 * math.sqrt(2 / math.pi)))


def sigmoid(g: Graph, x: Value) -> Value:
    """Accurate relative to itself, which the kernel is not below -10."""
    return g.Reciprocal(g.Exp(-x) + 1)


@stands_in("Relu", dtypes=dt.INTEGERS)
def _relu(g: Graph, node: Node) -> Value:
    return g.Max(*node.present, 0)
