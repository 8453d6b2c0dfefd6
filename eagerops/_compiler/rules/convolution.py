"""Convolutions."""

from __future__ import annotations

from typing import Any

from eagerops import _dtypes as dt
from eagerops._compiler.graph import Graph
from eagerops._compiler.node import Node
from eagerops._compiler.rules.inputs import has_pixels, size_limit
from eagerops._compiler.rules.pooling import same_padding_with_dilation
from eagerops._compiler.rules.rule import (
    Rule,
    check,
    rewrite,
)
from eagerops._compiler.value import Value
from eagerops._compiler.widening import Widening
from eagerops._errors import (
    UnsupportedError,
)


@check(before=(1, 32), breaks_fusion=True)
def _has_channels(node: Node, x: Any, *others: Any) -> None:
    if x.shape[1:2] == (0,):
        raise UnsupportedError("an input with no channels needs ONNX Runtime 1.32")


@rewrite(fault=False)
def _causal_conv(g: Graph, node: Node) -> list[Value]:
    # There is no kernel, and the function body needs the number of channels in advance.
    x, weight, bias, past = *node.present[:2], node.optional(2), node.optional(3)
    width, dilation = g.size_of(weight, 2), node["dilation"]
    if past:
        history = g.Concat(past, x, axis=2)
    else:
        history = g.Pad(x, g.Concat((width - 1) * dilation, [0], axis=0), None, [2])
    taps = g.Unsqueeze(g.positions(x, 2), [1]) + g.positions(weight, 2) * dilation
    wide = dt.float64 if x.dtype == dt.float64 else dt.float32
    windows = g.Gather(history.astype(wide), taps, axis=2)
    y = g.Squeeze(g.MatMul(windows, g.Transpose(weight.astype(wide), perm=[0, 2, 1])), [3])
    if bias:
        y = y + g.Unsqueeze(bias.astype(wide), [1])
    if node["activation"] != "none":
        y = y * g.Sigmoid(y)
    return [y.astype(x.dtype), g.Slice(history, g.size_of(x, 2), [2**62], [2])]


RULES = {
    "CausalConvWithState": Rule(
        choices={"activation": ("none", "silu", "swish")}, rewrites=[_causal_conv], multiplies=True
    ),
    "Col2Im": Rule(checks=[size_limit(1)]),
    "Conv": Rule(rewrites=[same_padding_with_dilation], multiplies=True, checks=[_has_channels]),
    "ConvInteger": Rule(
        rewrites=[same_padding_with_dilation], widening=Widening.FLOATS_ONLY, multiplies=True
    ),
    **dict.fromkeys(("ConvTranspose", "DeformConv"), Rule(multiplies=True, checks=[has_pixels])),
    "QLinearConv": Rule(widening=Widening.FLOATS_ONLY, multiplies=True),
}
