"""Network layers: pools, convolutions, recurrences, normalization and attention."""

from __future__ import annotations

import math

import numpy as np

from eagerops import _dtypes as dt
from eagerops._compiler import bodies
from eagerops._compiler.graph import Graph
from eagerops._compiler.lowerings.registry import mends, stands_in
from eagerops._compiler.node import Node
from eagerops._compiler.value import Value
from eagerops._errors import UnsupportedError


def _is_dilated(node: Node) -> bool:
    return any(step != 1 for step in node["dilations"] or ())


@mends("AveragePool", "LpPool", "MaxPool", "Conv", "ConvInteger")
def _same_padding_with_dilation(g: Graph, node: Node) -> Value | None:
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


@mends("AveragePool")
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


@mends("CausalConvWithState")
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


@stands_in("RNN", "GRU", "LSTM")
def _batch_first(g: Graph, node: Node) -> list[Value] | None:
    if not node["layout"]:
        return None
    sequence_and_states = (0, 5, 6)
    inputs = [
        g.Transpose(x, perm=[1, 0, 2]) if x and position in sequence_and_states else x
        for position, x in enumerate(node.inputs)
    ]
    steps, *states = g.emit(node.on(*inputs, layout=None))
    return [
        g.Transpose(steps, perm=[2, 0, 1, 3]),
        *(g.Transpose(state, perm=[1, 0, 2]) for state in states),
    ]


@mends("MeanVarianceNormalization")
def _mean_variance_normalization(g: Graph, node: Node) -> Value:
    # The kernel leaves out epsilon, so constant input gives NaN.
    x = node.present[0].astype(dt.float64 if node.dtype == dt.float64 else dt.float32)
    axes = list(node["axes"]) or None
    centred = x - g.ReduceMean(x, axes)
    deviation = g.Sqrt(g.ReduceMean(centred * centred, axes))
    return (centred / (deviation + float(node["epsilon"]))).astype(node.dtype)


@mends("Attention", any_version=True)
def _attention(g: Graph, node: Node) -> list[Value] | None:
    # The kernel refuses a mask that is shorter than the keys, and leaves the causal mask out of
    # the scores that it returns. On the CPU it does not round float16 where ONNX says to.
    short_mask = node.optional(3) and node.variant is not False
    half_on_cpu = node.dtype == dt.float16 and g.target.is_cpu
    if short_mask or half_on_cpu or (node["is_causal"] and node.outputs == 4):
        return bodies.expand_function(g, node)
    return None


@mends("Resize", any_version=True)
def _resize_to_sizes(g: Graph, node: Node) -> None:
    # Shape inference takes a vector of unknown length for an empty one.
    if sizes := node.optional(3):
        length = len(node["axes"] or ()) or node.present[0].rank
        sizes.redeclare(sizes.type._replace(length=length))
