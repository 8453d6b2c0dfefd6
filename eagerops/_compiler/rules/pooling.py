"""Pools."""

from __future__ import annotations

import math
from collections.abc import Callable

import numpy as np

from eagerops import _dtypes as dt
from eagerops._compiler.graph import Graph
from eagerops._compiler.input_class import SHORT
from eagerops._compiler.node import Node
from eagerops._compiler.rules import accumulation, moments, windows
from eagerops._compiler.rules.fitting import Shape, refusing
from eagerops._compiler.rules.inputs import has_pixels, require, size_limit
from eagerops._compiler.rules.rule import Rule, fallback, rewrite
from eagerops._compiler.target import Providers
from eagerops._compiler.value import Value
from eagerops._compiler.widening import Widening

_AVERAGE_SUMS = accumulation.Sums(accumulation.spatial_axes, in_lanes=True)
_LP_SUMS = accumulation.Sums(accumulation.spatial_axes)


@rewrite()
def _valid_padding(g: Graph, node: Node) -> list[Value] | None:
    # With auto_pad, the specification counts the same windows whatever ceil_mode is.
    if node["auto_pad"] != "VALID" or not node["ceil_mode"]:
        return None
    return g.emit(node.on(*node.inputs, ceil_mode=None))


@rewrite()
def _same_padding(g: Graph, node: Node) -> list[Value] | None:
    # ORT pads as if the kernel were not dilated, and by less than nothing if it skips pixels.
    x, kernel = node.present[0], node["kernel_shape"]
    skips = any(step > width for step, width in zip(node["strides"] or (), kernel, strict=False))
    if not windows.is_same(node) or not (skips or windows.is_dilated(node)):
        return None
    pads = windows.same_padding(g, node, g.constant(kernel))

    def pooled(x: Value, fill: float | None = None) -> list[Value]:
        padded = windows.padded(g, x, pads, fill)
        return g.emit(node.on(padded, auto_pad=None, ceil_mode=None, storage_order=None))

    if node.op_type == "MaxPool":
        if node.outputs == 1:
            return pooled(x, -math.inf if x.dtype in dt.FLOATS else dt.limits(x.dtype)[0])
        y, indices = pooled(moments.at_least_single(x), -math.inf)
        return [y.astype(x.dtype), _unpadded_indices(g, node, indices, *pads)]
    if not node["count_include_pad"]:
        return [pooled(x)[0] / pooled(g.full_like(x, 1))[0]]
    return pooled(x)


def _unpadded_indices(g: Graph, node: Node, flat: Value, before: Value, after: Value) -> Value:
    x = node.present[0]
    count, places = x.rank - 2, {}
    padded = g.Shape(x, start=2) + before + after
    for at, dilation in reversed([*enumerate(windows.steps(node, "dilations", count))]):
        length = g.Gather(padded, at)
        place = g.Mod(flat, length) - g.Gather(before, at)
        # The padding wins only a tie with -inf. The window's first pixel then stands for it.
        places[at], flat = g.Where(place < 0, g.Mod(place, dilation), place), flat / length
    for at in sorted(places, reverse=bool(node["storage_order"])):
        flat = flat * g.size_of(x, at + 2) + places[at]
    return flat


@rewrite(dtypes=[dt.float16, dt.bfloat16, dt.float32], strict_only=True)
def _max_of_minus_infinity(g: Graph, node: Node) -> Value | None:
    # The fast kernels start from the least finite number. An export keeps the plain node, since a
    # branch after a quantized pool can abort ORT's optimizer.
    if node.outputs > 1 or g.target.is_portable:
        return None
    x = node.present[0].astype(dt.float32)
    (y,) = g.emit(node.on(x))

    def corrected(g: Graph) -> Value:
        (others,) = g.emit(node.on((~x.equals(-math.inf)).astype(dt.float32)))
        return g.Where(others > 0, y, -math.inf)

    if not g.target.is_cpu:
        return corrected(g).astype(node.dtype)
    is_right = g.ReduceMin(y, keepdims=0) > float(np.finfo(np.float32).min)
    return g.branch(is_right, lambda g: y, corrected).astype(node.dtype)


@rewrite(on=Providers.CUDA)
def _first_of_equal_maxima(g: Graph, node: Node) -> list[Value] | None:
    # The kernel goes through a window column by column, so it gets the spatial axes reversed.
    x, count = node.present[0], len(node["kernel_shape"])
    if node.outputs == 1 or count == 1:
        return None
    order, pads = [0, 1, *range(count + 1, 1, -1)], node["pads"]
    steps = {
        name: node[name] and node[name][::-1] for name in ("kernel_shape", "strides", "dilations")
    }
    mirrored = node.on(
        g.Transpose(x, perm=order),
        pads=pads and pads[:count][::-1] + pads[count:][::-1],
        storage_order=1 - node["storage_order"],
        **steps,
    )
    return [g.Transpose(y, perm=order) for y in g.emit(mirrored)]


@rewrite()
def _overhanging_windows(g: Graph, node: Node) -> Value | None:
    # ORT does not count the part of a last window that lies beyond the padding; ONNX does.
    if not (node["ceil_mode"] and node["count_include_pad"]) or windows.is_same(node):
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


def _axis_by_axis(g: Graph, node: Node, x: Value, reduce: Callable[[Value, int], Value]) -> Value:
    """Reduces the windows along each spatial axis in turn, with zeros for the padding."""
    kernel, count = node["kernel_shape"], x.rank - 2
    if windows.is_same(node):
        before, after = windows.same_padding(g, node, g.constant(kernel))
    else:
        before, after = map(g.constant, np.split(np.array(node["pads"] or [0, 0] * count), 2))
    strides = np.array(windows.steps(node, "strides", count))
    dilations = windows.steps(node, "dilations", count)
    ends = g.Shape(x, start=2) + before
    room = ends + after - (np.array(kernel) - 1) * dilations - 1 + strides
    if node["ceil_mode"] and node["auto_pad"] == "NOTSET":
        room = g.Min(room, ends) + (strides - 1)
    counts = g.Max(room, 0) / strides
    x = windows.padded(g, x, [before, after + strides])
    for at in range(count):
        starts = g.index_range(0, g.Gather(counts, at)) * int(strides[at])
        taps = g.Unsqueeze(starts, [1]) + g.index_range(0, g.constant(kernel[at])) * dilations[at]
        x = g.Squeeze(reduce(g.Gather(x, taps, axis=at + 2), at + 3), [at + 3])
    return x


@rewrite()
def _lp_pool(g: Graph, node: Node) -> Value:
    # The kernel's powers overflow long before the norm does.
    x = moments.at_least_single(node.present[0])
    y = _axis_by_axis(g, node, x, lambda taps, at: moments.norm(g, taps, node["p"], [at], SHORT))
    return y.astype(node.dtype)


@fallback(dtypes=[dt.float64])
def _average_pool(g: Graph, node: Node) -> Value:
    def total(x: Value) -> Value:
        return _axis_by_axis(g, node, x, lambda taps, at: g.ReduceSum(taps, [at]))

    (x,) = node.present
    whole = node["count_include_pad"]
    return total(x) / (math.prod(node["kernel_shape"]) if whole else total(g.full_like(x, 1)))


def _spatial_axes(x: Value) -> list[int]:
    require(x.rank > 2, "the input is [batch, channels, ...], with at least one spatial axis")
    return list(range(2, x.rank))


@rewrite()
def _global_lp_pool(g: Graph, node: Node) -> Value:
    # The kernel's powers overflow, and its sum drifts.
    x = moments.at_least_single(node.present[0])
    return moments.norm(g, x, node["p"], _spatial_axes(x), node.input_class).astype(node.dtype)


@rewrite(dtypes=[dt.float16, dt.bfloat16, dt.float32], strict_only=True)
def _global_max_of_minus_infinity(g: Graph, node: Node) -> Value:
    # The kernels start from the least finite number.
    return _global_pool(g, node)


def _global_pool(g: Graph, node: Node) -> Value:
    (x,) = node.present
    reduce = g.ReduceMax if node.op_type == "GlobalMaxPool" else g.ReduceMean
    return reduce(x, _spatial_axes(x))


def _misfit(node: Node, x: Shape) -> str:
    if 0 in x[2:]:
        return "the spatial axes must not be empty"
    return windows.missing_window(node, x, node["kernel_shape"] or ())


def _has_power(node: Node) -> None:
    require(node["p"] > 0, f"p must be positive, not {node['p']}")


_IN_FLOAT64 = fallback(dtypes=[dt.float64])(_global_pool)

RULES = {
    op_type: refusing(_misfit, rule)
    for op_type, rule in {
        "AveragePool": Rule(
            rewrites=[
                _valid_padding,
                _same_padding,
                _overhanging_windows,
                accumulation.halves_in_float32,
            ],
            fallbacks=[_average_pool],
        ),
        "GlobalAveragePool": Rule(
            classify=_AVERAGE_SUMS.classify,
            rewrites=[_AVERAGE_SUMS.rewrite, accumulation.halves_in_float32],
            fallbacks=[_IN_FLOAT64],
        ),
        "GlobalLpPool": Rule(
            check_attributes=_has_power, classify=_LP_SUMS.classify, rewrites=[_global_lp_pool]
        ),
        "GlobalMaxPool": Rule(rewrites=[_global_max_of_minus_infinity], fallbacks=[_IN_FLOAT64]),
        "LpPool": Rule(check_attributes=_has_power, rewrites=[_lp_pool]),
        "MaxPool": Rule(
            rewrites=[
                _valid_padding,
                _same_padding,
                _max_of_minus_infinity,
                _first_of_equal_maxima,
            ],
            widening=Widening.ORDERS,
        ),
    }.items()
} | {"MaxUnpool": Rule(checks=[has_pixels, size_limit(2)])}
