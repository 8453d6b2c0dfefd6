"""Convolutions."""

from __future__ import annotations

from typing import Any

import numpy as np

from eagerops import _dtypes as dt
from eagerops._compiler.graph import Graph
from eagerops._compiler.input_class import SHORT
from eagerops._compiler.node import Node
from eagerops._compiler.rules import windows
from eagerops._compiler.rules.fitting import Shape, must_be, refusing
from eagerops._compiler.rules.inputs import has_pixels, require, size_limit
from eagerops._compiler.rules.quantized_products import both_unsigned
from eagerops._compiler.rules.rule import Rule, check, rewrite
from eagerops._compiler.target import Providers
from eagerops._compiler.value import Value
from eagerops._compiler.widening import Widening, cast_around
from eagerops._errors import UnsupportedError


@rewrite()
def _same_padding_with_dilation(g: Graph, node: Node) -> list[Value] | None:
    # The kernels refuse it.
    if not windows.is_same(node) or not windows.is_dilated(node):
        return None
    x, *others = node.inputs
    assert x is not None
    weights = node.optional(3 if node.op_type == "QLinearConv" else 1)
    pads = windows.same_padding(g, node, g.Shape(weights, start=2))
    zero = None if node.op_type == "Conv" else node.optional(2)
    return g.emit(node.on(windows.padded(g, x, pads, zero), *others, auto_pad=None))


def _misfit(node: Node, x: Shape, w: Shape, bias: Shape | None = None) -> str:
    """WebGPU's kernels look at none of this."""
    if len(x) < 3 or len(w) != len(x):
        return "the input and the weights must have the same rank, of 3 or more"
    group, is_transposed = node["group"], node.op_type == "ConvTranspose"
    channels, filters = (w[0], w[1] * group) if is_transposed else (w[1] * group, w[0])
    if x[1] != channels:
        return f"the weights are for {channels} channels, not {x[1]}"
    if w[0] % group:
        return f"the first axis of the weights does not make {group} groups"
    if (node["kernel_shape"] or w[2:]) != w[2:]:
        return "kernel_shape is not that of the weights"
    too_small = "" if is_transposed else windows.missing_window(node, x, w[2:])
    return too_small or must_be("the bias", bias, filters)


@rewrite(dtypes=[dt.float16], on=Providers.WEBGPU)
def _half_convolution(g: Graph, node: Node) -> list[Value]:
    # The kernels add up in float16, which overflows and loses digits.
    return cast_around(g, node, {dt.float16: dt.float32})


@rewrite(on=Providers.WEBGPU)
def _one_filter_to_a_group(g: Graph, node: Node) -> Value | None:
    # The kernel then mixes the groups up. So each gets a second filter, whose result is dropped.
    (x, w), bias = node.present[:2], node.optional(2)
    if node["group"] == 1:
        return None
    extra = g.size_of(w, 1).equals(1).astype(dt.int64)
    (y,) = g.emit(node.on(x, g.Pad(w, g.Concat([0], extra, axis=0), None, [1]).known_as(w.type)))
    y = g.Slice(y, [0], [2**62], [1], extra + 1).known_as(x.type)
    return y + g.Unsqueeze(bias, list(range(1, x.rank - 1))) if bias else y


@rewrite(strict_only=True)
def _deform_conv(g: Graph, node: Node) -> Value:
    # For a place outside the image, the kernel multiplies the first pixel by 0, which lets a NaN
    # or an infinity through. So rows of zeros go first, and their row of the result is dropped.
    x, w, offsets, bias, mask = (node.optional(at) for at in range(5))
    if node.present[0].rank != 4:
        raise UnsupportedError("ORT deforms only images with two spatial axes")
    # CUDA takes the nearest pixel instead of the first, and so needs zeros on every side.
    sides = np.array([1, 0, 0, 0] if g.provider_of(node) is Providers.CPU else [1, 1, 1, 1])
    x = g.Pad(x, sides * np.tile(windows.steps(node, "strides", 2), 2), None, [2, 3])
    offsets, mask = (each and g.Pad(each, sides, None, [2, 3]) for each in (offsets, mask))
    (y,) = g.emit(node.on(x, w, offsets, bias, mask))
    return g.Slice(y, sides[:2], np.where(sides[2:], -1, 2**62), [2, 3])


@rewrite()
def _dilated_col2im(g: Graph, node: Node) -> Value | None:
    # Beyond two spatial axes, the kernel puts the columns of a dilated block in the wrong places.
    if not windows.is_dilated(node) or len(node["dilations"]) == 2:
        return None
    (x, image, block), dilations = node.present, node["dilations"]
    count = len(dilations)
    strides, pads = windows.steps(node, "strides", count), node["pads"] or (0, 0) * count
    require(len(pads) == 2 * len(strides) == 2 * count, "the attributes differ in their lengths")
    image, block = (g.Reshape(each, [count]) for each in (image, block))
    before, after = np.split(np.array(pads), 2)
    lengths = image + (before + after)
    counts = (lengths - (block - 1) * np.array(dilations) - 1 + np.array(strides)) / np.array(
        strides
    )
    taps = starts = g.constant([0])
    size = g.constant([1])
    for at in range(count):
        length = g.Gather(lengths, [at])
        taps, starts = (
            g.Reshape(
                g.Unsqueeze(flat * length, [1]) + g.index_range(0, g.Gather(ends, at)) * step, [-1]
            )
            for flat, ends, step in ((taps, block, dilations[at]), (starts, counts, strides[at]))
        )
        size = size * length
    places = g.Reshape(g.Unsqueeze(taps, [1]) + starts, [-1])
    planes = g.Concat(g.size_of(x, 0), g.size_of(x, 1) / g.Shape(taps), axis=0)
    wide = x.astype(dt.float32) if x.dtype in dt.FLOATS and x.dtype.itemsize == 2 else x
    columns = g.Reshape(wide, g.Concat(planes, g.Shape(places), axis=0), allowzero=1)
    zeros = g.Expand(g.constant(0, wide.dtype), g.Concat(planes, size, axis=0))
    places = g.Expand(places, g.Shape(columns))
    sums = g.ScatterElements(zeros, places, columns, axis=2, reduction="add")
    padded = g.Reshape(sums, g.Concat(planes, lengths, axis=0), allowzero=1)
    y = g.Slice(padded, before, image + before, list(range(2, count + 2)))
    return y.astype(x.dtype).known_as(x.type._replace(rank=count + 2))


@check(breaks_fusion=True)
def _has_quantized_channels(node: Node, x: Any, *others: Any) -> None:
    # The kernels would return memory that they have not written.
    require(x.shape[1:2] != (0,), "the channels must not be empty")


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
    spans = g.Gather(history.astype(wide), taps, axis=2)
    y = g.ReduceSum(spans * weight.astype(wide), [3], keepdims=0, input_class=SHORT)
    if bias:
        y = y + g.Unsqueeze(bias.astype(wide), [1])
    if node["activation"] != "none":
        y = y * g.Sigmoid(y)
    return [y.astype(x.dtype), g.Slice(history, g.size_of(x, 2), [2**62], [2])]


def _causal_misfit(
    node: Node, x: Shape, w: Shape, bias: Shape | None = None, past: Shape | None = None
) -> str:
    if len(x) != 3 or len(w) != 3:
        return "the input and the weights must have rank 3"
    return (
        must_be("the weights", w, x[1], 1, w[2])
        or must_be("the bias", bias, x[1])
        or must_be("the past state", past, *x[:2], (w[2] - 1) * (node["dilation"] or 1))
    )


_ON_INTEGERS = Rule(
    rewrites=[both_unsigned, _same_padding_with_dilation],
    widening=Widening.FLOATS_ONLY,
    multiplies=True,
    checks=[_has_quantized_channels],
)

RULES = {
    "CausalConvWithState": refusing(
        _causal_misfit,
        Rule(
            choices={"activation": ("none", "silu", "swish")},
            rewrites=[_causal_conv],
            multiplies=True,
        ),
    ),
    "Col2Im": Rule(rewrites=[_dilated_col2im], checks=[size_limit(1)]),
    "Conv": refusing(
        _misfit,
        Rule(
            rewrites=[_same_padding_with_dilation, _half_convolution],
            multiplies=True,
            checks=[_has_channels],
        ),
    ),
    "ConvInteger": refusing(lambda node, x, w, *zeros: _misfit(node, x, w), _ON_INTEGERS),
    "ConvTranspose": refusing(
        _misfit,
        Rule(
            rewrites=[_half_convolution, _one_filter_to_a_group],
            multiplies=True,
            checks=[has_pixels, _has_channels],
        ),
    ),
    "DeformConv": Rule(rewrites=[_deform_conv], multiplies=True, checks=[has_pixels]),
    "QLinearConv": refusing(
        lambda node, x, *others: _misfit(node, x, others[2], *others[7:]),
        _ON_INTEGERS,
    ),
}
