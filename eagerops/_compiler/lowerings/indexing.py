"""Ops that select and place values."""

from __future__ import annotations

import numpy as np
import onnx

from eagerops import _dtypes as dt
from eagerops._compiler.graph import Graph
from eagerops._compiler.lowerings.registry import mends, stands_in
from eagerops._compiler.node import Node
from eagerops._compiler.types import Type
from eagerops._compiler.value import Value

_SCATTERS = ("ScatterElements", "ScatterND")


@mends(*_SCATTERS, dtypes=[dt.float16, dt.bfloat16], cpu_only=True)
def _half_precision_scatter(g: Graph, node: Node) -> Value | None:
    # The kernel accepts a reduction in these dtypes, and refuses only when it runs.
    if node["reduction"] == "none":
        return None
    data, indices, updates = node.present
    (wide,) = g.emit(node.on(data.astype(dt.float32), indices, updates.astype(dt.float32)))
    return wide.astype(data.dtype)


@stands_in(*_SCATTERS)
def _scatter_mean(g: Graph, node: Node) -> Value | None:
    if node["reduction"] != "mean":
        return None
    data, indices, updates = node.present
    if data.dtype not in dt.FLOATS | dt.INTEGERS:
        return None

    def total(data: Value, updates: Value) -> Value:
        return g.emit(node.on(data, indices, updates, reduction="add"))[0]

    wide = (
        dt.float64
        if data.dtype in dt.FLOATS
        else dt.uint64
        if data.dtype in dt.UNSIGNED
        else dt.int64
    )
    count = total(g.full_like(data, 1, wide), g.full_like(updates, 1, wide))
    if node.op_type == "ScatterND":
        update_count = g.GatherND(count, indices)
    else:
        update_count = g.GatherElements(count, indices, axis=node["axis"])
    old, new = data.astype(wide), updates.astype(wide)
    if wide == dt.float64:
        # Dividing first cannot overflow, and dividing last cannot underflow.
        late, early = total(old, new) / count, total(old / count, new / update_count)
        return g.Where(g.IsInf(late) | g.IsNaN(late), early, late).astype(data.dtype)
    # Quotients and remainders are summed apart, since the sum itself may not fit.
    quotients = total(floor_quotient(g, old, count), floor_quotient(g, new, update_count))
    remainders = total(g.Mod(old, count), g.Mod(new, update_count))
    return (quotients + remainders / count).astype(data.dtype)


def floor_quotient(g: Graph, x: Value, y: Value) -> Value:
    """For integers, and a divisor that is not zero."""
    quotient = x / y
    if x.dtype in dt.UNSIGNED:
        return quotient
    inexact = ~(quotient * y).equals(x)
    return quotient - (inexact & ((x < 0) ^ (y < 0))).astype(x.dtype)


def search_sorted(g: Graph, rising: Value, targets: Value, right: bool) -> Value:
    """How many of `rising` come before each target, along the last axis, by bisection."""
    length = g.size_of(rising, -1)
    # One more element, so that an empty array has something to look at too.
    padded = g.Pad(rising, [0, 1], None, [-1])

    def step(g: Graph, count: Value, stride: Value) -> list[Value]:
        probe = g.GatherElements(padded, g.Min(count + stride - 1, length), axis=-1)
        before = probe <= targets if right else probe < targets
        if targets.dtype in dt.FLOATS:  # NaN sorts last.
            before = before | (g.IsNaN(targets) if right else g.IsNaN(targets) & ~g.IsNaN(probe))
        advance = (before & (count + stride <= length)).astype(dt.int64) * stride
        return [g.Squeeze(stride > 1), count + advance, (stride + 1) / 2]

    start = g.full_like(targets, 0, dt.int64)
    return g.repeat(step, start, g.Max(length, 1))[0]


@mends("TopK", dtypes=[dt.float16, dt.bfloat16, dt.float32, dt.float64])
def _top_k_on_device(g: Graph, node: Node) -> list[Value] | None:
    # GPU kernels fill up their input with the largest finite numbers, which then beat infinities
    # and give indices out of range. So infinities and NaN take the places just inside those.
    if g.target.is_cpu:
        return None
    x, k = node.present
    wide = x.astype(dt.float64 if x.dtype == dt.float64 else dt.float32)
    largest = np.finfo(wide.dtype).max
    step = float(largest - np.nextafter(largest, 0))
    nan, infinity, finite = (float(largest) - step * place for place in (1, 2, 3))
    clipped = (g.Clip(wide, -limit, limit) for limit in (infinity, finite))
    keys = g.Where(g.Abs(wide) > float(largest), *clipped)
    # Adding 0 makes -0.0 equal to 0.0 in its bits as well.
    keys = g.Where(g.IsNaN(wide), nan, keys + 0)
    indices = g.emit(node.on(keys, k))[1]
    return [g.GatherElements(x, indices, axis=node["axis"]), indices]


@stands_in("Shape")
def _part_of_shape(g: Graph, node: Node) -> Value | None:
    # For an export to an opset before `start` and `end`.
    if not node.attributes:
        return None
    end = 2**62 if node["end"] is None else node["end"]
    lengths = g.Slice(g.Shape(*node.present), [node["start"]], [end])
    lengths.redeclare(
        Type(dt.int64, 1, length=len(range(node.present[0].rank)[node["start"] : end]))
    )
    return lengths


@stands_in("Pad")
def _pad_some_axes(g: Graph, node: Node) -> Value | None:
    # For an opset, or a device, without `axes`.
    x, pads, axes = *node.present[:2], node.optional(3)
    if axes is None or axes.constant is None:
        return None
    count = axes.constant.size
    sources = np.full((2, x.rank), 2 * count)
    sources[:, axes.constant] = np.arange(2 * count).reshape(2, count)
    everywhere = g.Gather(g.Concat(pads, [0], axis=0), sources.ravel())
    return g.emit(node.on(x, everywhere, node.optional(2)))[0].known_as(x.type)


@stands_in("NonZero")
def _non_zero(g: Graph, node: Node) -> Value | None:
    (x,) = node.present
    if x.dtype == dt.bool_:
        return None
    return g.NonZero(~x.equals("" if x.dtype == dt.string else 0))


@stands_in("OneHot")
def _one_hot(g: Graph, node: Node) -> Value:
    # ORT has kernels for only a few of the combinations of its three dtypes.
    indices, depth, values = node.present
    depth = g.Reshape(depth.astype(dt.int64), g.constant([], dt.int64))
    axis = node["axis"] % (indices.rank + 1)
    wanted = g.Unsqueeze(indices.astype(dt.int64), [axis])
    classes = g.Reshape(g.Range(0, depth, 1), [-1] + [1] * (indices.rank - axis))
    hot = wanted.equals(classes) | wanted.equals(classes - depth)
    return g.Gather(values, hot.astype(dt.int32))


@stands_in("Trilu")
def _trilu(g: Graph, node: Node) -> Value:
    x, k = node.present[0], node.optional(1) or 0
    offset = g.positions(x, -1) - g.positions(x, -2)
    blank = "" if x.dtype == dt.string else 0
    return g.Where(offset >= k if node["upper"] else offset <= k, x, blank)


@stands_in("ConstantOfShape")
def _constant_of_shape(g: Graph, node: Node) -> Value:
    fill = np.float32(0) if node["value"] is None else onnx.numpy_helper.to_array(node["value"])
    return g.Expand(g.constant(fill.reshape(())), *node.present)


@stands_in("EyeLike")
def _eye_like(g: Graph, node: Node) -> Value:
    (x,) = node.present
    dtype = x.dtype if node["dtype"] is None else dt.FROM_ONNX[node["dtype"]]
    return (g.positions(x, 1) - g.positions(x, 0)).equals(node["k"]).astype(dtype)
