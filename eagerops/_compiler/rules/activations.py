"""Activations.

Where ORT has no float64 kernel it expands the function body itself, and those bodies overflow,
cancel, or use float32 constants. So these are rewrites and not fallbacks.
"""

from __future__ import annotations

import math

import numpy as np

from eagerops import _dtypes as dt
from eagerops._compiler.formulas import erfc
from eagerops._compiler.graph import Graph
from eagerops._compiler.node import Node
from eagerops._compiler.rules import shaders
from eagerops._compiler.rules.accumulation import halves_in_float32
from eagerops._compiler.rules.inputs import require, shapes_fit
from eagerops._compiler.rules.rule import FLOATS, Rule, Shapes, fallback, rewrite
from eagerops._compiler.target import Providers
from eagerops._compiler.value import Value


@rewrite(dtypes=[dt.float64])
def _softplus(g: Graph, node: Node) -> Value:
    (x,) = node.present
    return g.Max(x, 0) + g.Log1p(g.Exp(-abs(x)))


@rewrite(dtypes=[dt.float32], on=Providers.DEVICES)
def _softplus_tail(g: Graph, node: Node) -> list[Value] | None:
    # These kernels take log(1 + exp(x)), which is 0 below -17.
    return _softplus(g, node)


@rewrite(dtypes=FLOATS, on=~Providers.WEBGPU)
def _sigmoid(g: Graph, node: Node) -> Value:
    # The kernel is not accurate relative to itself below -10, and overshoots 1.
    x = _at_least_float32(*node.present)
    return g.Reciprocal(g.Exp(-x) + 1).astype(node.dtype)


@rewrite(dtypes=FLOATS)
def _swish(g: Graph, node: Node) -> Value:
    # ORT would expand this itself, to its own Sigmoid.
    x = _at_least_float32(*node.present)
    return (x / (g.Exp(x * -node["alpha"]) + 1)).astype(node.dtype)


def _at_least_float32(x: Value) -> Value:
    return x.astype(dt.float64 if x.dtype == dt.float64 else dt.float32)


@rewrite(dtypes=[dt.float32], on=Providers.CPU, strict_only=True)
def _tanh_within_one(g: Graph, node: Node) -> Value:
    # The kernel overshoots 1.
    return g.Clip(g.emit(node)[0], -1, 1)


@rewrite(dtypes=[dt.float64])
def _mish(g: Graph, node: Node) -> Value:
    (x,) = node.present
    return x * g.Tanh(g.Softplus(x), strict=True)


@rewrite(dtypes=[dt.float32], on=Providers.DEVICES)
def _mish_tail(g: Graph, node: Node) -> list[Value] | None:
    # It has the fault of Softplus.
    return _mish(g, node)


@rewrite(dtypes=[dt.float64])
def _exponential_linear(g: Graph, node: Node) -> Value:
    (x,) = node.present
    exponent = x / node["alpha"] if node.op_type == "Celu" else x
    result = g.Where(x < 0, g.Expm1(exponent) * node["alpha"], x)
    return result * node["gamma"] if node.op_type == "Selu" else result


@fallback(dtypes=[dt.float32])
def _celu_by_cases(g: Graph, node: Node) -> list[Value] | None:
    # The function body is alpha * Elu(x / alpha), which takes the wrong side if alpha is negative.
    return None if node["alpha"] == 1 else _exponential_linear(g, node)


@rewrite(dtypes=[dt.float64])
def _hard_swish(g: Graph, node: Node) -> Value:
    (x,) = node.present
    return x * (g.Clip(x + 3, 0, 6) / 6)


@rewrite(dtypes=[dt.float32], on=Providers.WEBGPU, strict_only=True)
def _hard_sigmoid_of_nan(g: Graph, node: Node) -> Value:
    # The kernel gives 1.
    return g.Clip(node.present[0] * node["alpha"] + node["beta"], 0, 1, strict=True)


@rewrite(dtypes=[dt.float64, *dt.INTEGERS])
def _shrink(g: Graph, node: Node) -> Value:
    # The kernel adds in float32.
    (x,), bias, limit = node.present, node["bias"], node["lambd"]
    wide = x.astype(dt.float64)

    def plus(step: float) -> Value:
        if x.dtype == dt.float64:
            return x + step
        require(math.isfinite(step), "the bias of integers must be finite")
        floored = x + np.array(math.floor(step) % 2**64, dt.uint64).astype(x.dtype)
        return floored + (wide < -step).astype(x.dtype) if step % 1 else floored  # Towards zero.

    return g.Where(wide < -limit, plus(bias), g.Where(wide > limit, plus(-bias), 0))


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


@rewrite(dtypes=FLOATS, on=Providers.WEBGPU, strict_only=True)
def _relu_of_nan(g: Graph, node: Node) -> Value:
    # The kernel gives 0.
    return g.Max(*node.present, 0)


@fallback(dtypes=dt.INTEGERS)
def _relu(g: Graph, node: Node) -> Value:
    return g.Max(*node.present, 0)


@rewrite(dtypes=FLOATS, on=Providers.CUDA, strict_only=True)
def _parametric_relu_of_zero(g: Graph, node: Node) -> Value:
    # The kernel multiplies a zero by the slope, which may not be finite.
    x = node.present[0]
    return g.Where(x.equals(0), x, g.emit(node)[0])


def _gate_misfit(node: Node, shapes: Shapes) -> str:
    """The function bodies would broadcast, which these ops rule out."""
    return "" if shapes[0] == shapes[1] else "the gate and the value must have the same shape"


_APPROXIMATIONS = {"approximate": ("none", "tanh")}

RULES = {
    "Celu": Rule(rewrites=[halves_in_float32, _exponential_linear], fallbacks=[_celu_by_cases]),
    **dict.fromkeys(("Elu", "Selu"), Rule(rewrites=[halves_in_float32, _exponential_linear])),
    "GeGLU": Rule(
        choices=_APPROXIMATIONS,
        fallbacks=[_gated_gelu],
        checks=[shapes_fit(_gate_misfit)],
        shape_misfit=_gate_misfit,
    ),
    "Gelu": Rule(choices=_APPROXIMATIONS, rewrites=[halves_in_float32, _gelu]),
    "HardSigmoid": Rule(rewrites=[halves_in_float32, _hard_sigmoid_of_nan]),
    "HardSwish": Rule(rewrites=[halves_in_float32, _hard_swish]),
    "Mish": Rule(rewrites=[halves_in_float32, _mish, _mish_tail]),
    "PRelu": Rule(rewrites=[_parametric_relu_of_zero]),
    "Relu": Rule(rewrites=[_int64_relu, _relu_of_nan], fallbacks=[_relu]),
    "Shrink": Rule(rewrites=[_shrink]),
    "Sigmoid": Rule(rewrites=[shaders.in_float32, _sigmoid]),
    "Softplus": Rule(rewrites=[halves_in_float32, _softplus, _softplus_tail]),
    "SwiGLU": Rule(checks=[shapes_fit(_gate_misfit)], shape_misfit=_gate_misfit),
    "Swish": Rule(rewrites=[_swish]),
    "Tanh": Rule(rewrites=[shaders.in_float32, _tanh_within_one, shaders.tanh_near_zero]),
    "ThresholdedRelu": Rule(rewrites=[shaders.in_float32]),  # Its float16 shader does not run.
}
