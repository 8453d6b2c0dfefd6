"""Activations.

Where ORT has no float64 kernel it expands the function body itself, and those bodies overflow,
cancel, or use float32 constants. So these are rewrites and not fallbacks.
"""

from __future__ import annotations

import math

from eagerops import _dtypes as dt
from eagerops._compiler.formulas import (
    erfc,
)
from eagerops._compiler.graph import Graph
from eagerops._compiler.node import Node
from eagerops._compiler.rules.rule import (
    FLOATS,
    Rule,
    fallback,
    rewrite,
)
from eagerops._compiler.target import Providers
from eagerops._compiler.value import Value


@rewrite(dtypes=[dt.float64])
def _softplus(g: Graph, node: Node) -> Value:
    (x,) = node.present
    return g.Max(x, 0) + g.Log1p(g.Exp(-abs(x)))


@rewrite(dtypes=FLOATS)
def _sigmoid(g: Graph, node: Node) -> Value:
    # The kernel is not accurate relative to itself below -10, and overshoots 1.
    x = node.present[0].astype(dt.float64 if node.dtype == dt.float64 else dt.float32)
    return g.Reciprocal(g.Exp(-x) + 1).astype(node.dtype)


@rewrite(dtypes=[dt.float32], strict_only=True)
def _tanh_within_one(g: Graph, node: Node) -> Value:
    # The kernel overshoots 1.
    return g.Clip(g.emit(node)[0], -1, 1)


@rewrite(dtypes=[dt.float64])
def _mish(g: Graph, node: Node) -> Value:
    (x,) = node.present
    return x * g.Tanh(g.Softplus(x))


@rewrite(dtypes=[dt.float64])
def _exponential_linear(g: Graph, node: Node) -> Value:
    (x,) = node.present
    exponent = x / node["alpha"] if node.op_type == "Celu" else x
    result = g.Where(x < 0, g.Expm1(exponent) * node["alpha"], x)
    return result * node["gamma"] if node.op_type == "Selu" else result


@rewrite(dtypes=[dt.float64])
def _hard_swish(g: Graph, node: Node) -> Value:
    (x,) = node.present
    return x * g.Clip(x + 3, 0, 6) / 6


@rewrite(dtypes=[dt.float64])
def _gelu(g: Graph, node: Node) -> Value:
    (x,) = node.present
    if node["approximate"] == "tanh":
        return _tanh_gelu(g, x)
    tail = erfc(g, abs(x) / math.sqrt(2)) / 2
    return x * g.Where(x < 0, tail, 1 - tail)


@fallback(dtypes=[dt.float32])
def _gated_gelu(g: Graph, node: Node) -> Value | None:
    gate, value = node.present
    return _tanh_gelu(g, gate) * value if node["approximate"] == "tanh" else None


def _tanh_gelu(g: Graph, x: Value) -> Value:
    """As a sigmoid, because 1 + tanh cancels for negative x."""
    return x * g.Sigmoid((x + x * x * x * 0.044715) * (2 * math.sqrt(2 / math.pi)))


@rewrite(dtypes=[dt.int64], on=Providers.CPU)
def _int64_relu(g: Graph, node: Node) -> Value:
    # The kernel takes 2**31 for a negative number.
    return g.Max(*node.present, 0)


@fallback(dtypes=dt.INTEGERS)
def _relu(g: Graph, node: Node) -> Value:
    return g.Max(*node.present, 0)


_APPROXIMATIONS = {"approximate": ("none", "tanh")}

RULES = {
    **dict.fromkeys(("Celu", "Elu", "Selu"), Rule(rewrites=[_exponential_linear])),
    "GeGLU": Rule(choices=_APPROXIMATIONS, fallbacks=[_gated_gelu]),
    "Gelu": Rule(choices=_APPROXIMATIONS, rewrites=[_gelu]),
    "HardSwish": Rule(rewrites=[_hard_swish]),
    "Mish": Rule(rewrites=[_mish]),
    "Relu": Rule(rewrites=[_int64_relu], fallbacks=[_relu]),
    "Sigmoid": Rule(rewrites=[_sigmoid]),
    "Softplus": Rule(rewrites=[_softplus]),
    "Tanh": Rule(rewrites=[_tanh_within_one]),
}
