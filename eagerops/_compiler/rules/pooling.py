"""Pools."""

from __future__ import annotations

import math

import numpy as np

from eagerops import _dtypes as dt
from eagerops._compiler.graph import Graph
from eagerops._compiler.node import Node
from eagerops._compiler.rules import accumulation
from eagerops._compiler.rules.inputs import has_pixels, size_limit
from eagerops._compiler.rules.rule import (
    Rule,
    fallback,
    rewrite,
)
from eagerops._compiler.value import Value
from eagerops._compiler.widening import Widening
from eagerops._errors import (
    UnsupportedError,
)

_AVERAGE_SUMS = accumulation.Sums(accumulation.spatial_axes, in_lanes=True)
_LP_SUMS = accumulation.Sums(accumulation.spatial_axes)


def _is_dilated(node: Node) -> bool:
    return any(step != 1 for step in node["dilations"] or ())


@rewrite()
def same_padding_with_dilation(g: Graph, node: Node) -> Value | None:
    # ORT's pools pad for the kernel as if it were not dilated, and its convolutions refuse.
    if not node["auto_pad"].startswith("SAME") or not _is_dilated(node):
        return None
    if node.outputs > 1:
        raise UnsupportedError("for indices with dilations, give pads instead of auto_pad")
    x, *others = node.inputs
    assert x is not None
    lengths = g.Shape(x, start=2)
    kernel = g.Shape(others[0], start=2) if others else g.constant(node["kernel_shape"])
    strides = np.array(node["strides"] or 1)
    reach = (kernel - 1) * np.array(node["dilations"]) + 1
    total = g.Max((lengths - 1) / strides * strides + reach - lengths, 0)
    halves = total / 2, total - total / 2
    pads = g.Concat(*(halves if node["auto_pad"] == "SAME_UPPER" else halves[::-1]), axis=0)

    def pooled(x: Value, fill: Value | float | None) -> Value:
        padded = g.Pad(x, pads, fill, list(range(2, x.rank)))
        ceil_mode = None if others else 0
        return g.emit(node.on(padded, *others, auto_pad=None, ceil_mode=ceil_mode))[0]

    if node.op_type == "MaxPool":
        return pooled(x, -math.inf if x.dtype in dt.FLOATS else dt.limits(x.dtype)[0])
    if node.op_type == "AveragePool" and not node["count_include_pad"]:
        return pooled(x, None) / pooled(g.full_like(x, 1), None)
    return pooled(x, node.optional(2) if node.op_type == "ConvInteger" else None)


@rewrite()
def _overhanging_windows(g: Graph, node: Node) -> Value | None:
    # ORT does not count the part of a last window that lies beyond the padding; ONNX does.
    if not (node["ceil_mode"] and node["count_include_pad"]) or node["auto_pad"].startswith("SAME"):
        return None
    (x,) = node.present
    spatial = list(range(2, x.rank))
    strides = np.array(node["strides"] or 1)
    before, after = np.split(np.array(node["pads"] or [0, 0] * len(spatial)), 2)
    padded = g.Pad(x, np.concatenate([before, after + strides - 1]), None, spatial)
    (means,) = g.emit(node.on(padded, pads=None, ceil_mode=0))
    # Windows that would start in the padding at the end are left out.
    count = (g.Shape(x, start=2) + before - 1) / strides + 1
    return g.Slice(means, [0] * len(spatial), count, spatial)


@fallback(dtypes=[dt.float64])
def _global_pool(g: Graph, node: Node) -> Value:
    (x,) = node.present
    axes = list(range(2, x.rank))
    if node.op_type == "GlobalLpPool":
        return g.Pow(g.ReduceSum(g.Pow(abs(x), node["p"]), axes), 1 / node["p"])
    return g.ReduceMax(x, axes) if node.op_type == "GlobalMaxPool" else g.ReduceMean(x, axes)


RULES = {
    "AveragePool": Rule(rewrites=[same_padding_with_dilation, _overhanging_windows]),
    "GlobalAveragePool": Rule(
        classify=_AVERAGE_SUMS.classify, rewrites=[_AVERAGE_SUMS.rewrite], fallbacks=[_global_pool]
    ),
    "GlobalLpPool": Rule(
        classify=_LP_SUMS.classify, rewrites=[_LP_SUMS.rewrite], fallbacks=[_global_pool]
    ),
    "GlobalMaxPool": Rule(fallbacks=[_global_pool]),
    "LpPool": Rule(rewrites=[same_padding_with_dilation]),
    "MaxPool": Rule(rewrites=[same_padding_with_dilation], widening=Widening.ORDERS),
    "MaxUnpool": Rule(checks=[has_pixels, size_limit(2)]),
}
