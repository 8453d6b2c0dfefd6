"""Reductions and scans."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import replace

from eagerops import _dtypes as dt
from eagerops._compiler import variants, widening
from eagerops._compiler.graph import Graph
from eagerops._compiler.lowerings.registry import mends, stands_in
from eagerops._compiler.node import Node
from eagerops._compiler.value import Value
from eagerops._errors import InvalidValueError, UnsupportedError

_SINGLE_OR_LESS = (dt.float16, dt.bfloat16, dt.float32)


@mends("ReduceSum", "ReduceProd", "ReduceL1", "ReduceSumSquare", dtypes=dt.INTEGERS)
def _exact_integer_reduction(g: Graph, node: Node) -> Value:
    # ORT reduces integers in float64 and saturates. Its scans are exact, and wrap around.
    x = node.present[0]
    if node.op_type == "ReduceL1":
        x = abs(x)
    elif node.op_type == "ReduceSumSquare":
        x = x * x
    product = node.op_type == "ReduceProd"
    return _by_scan(g, x, _static_axes(node), node["keepdims"], product)


@mends("ReduceMean", dtypes=dt.INTEGERS)
def _exact_integer_mean(g: Graph, node: Node) -> Value:
    # Quotients and remainders are summed apart, since the sum itself may not fit.
    axes = _static_axes(node)
    x = node.present[0].astype(dt.uint64 if node.dtype == dt.uint64 else dt.int64)
    count = g.Max(count_of(g, x, axes), 1).astype(x.dtype)
    whole = x / count
    mean, rest = (_by_scan(g, part, axes, node["keepdims"]) for part in (whole, x - whole * count))
    mean = mean + rest / count
    if x.dtype == dt.int64:  # Towards zero, where the two parts differ in sign.
        left = g.Sign(rest - rest / count * count)
        mean = mean + left * (left * g.Sign(mean) < 0).astype(dt.int64)
    return mean.astype(node.dtype)


@mends("ReduceL2", "ReduceLogSum", "ReduceLogSumExp", dtypes=dt.INTEGERS, any_version=True)
def _inexact_integer_reduction(g: Graph, node: Node) -> Value:
    return _in_float64(g, node)[0]


@mends("ReduceMax", "ReduceMin", dtypes=[dt.bool_])
def _any_or_all(g: Graph, node: Node) -> Value:
    # The bool kernel refuses an empty axis.
    x, *others = node.present
    return g.emit(node.on(x.astype(dt.uint8), *others))[0].astype(dt.bool_)


def _by_scan(g: Graph, x: Value, axes: list[int], keepdims: int, product: bool = False) -> Value:
    for axis in axes:
        # The neutral element goes first, so that an empty axis has a last element too.
        padded = g.Pad(x, [1, 0], int(product), [axis])
        scanned = g.CumProd(padded, axis) if product else g.CumSum(padded, axis)
        x = g.Slice(scanned, [-1], [2**62], [axis])
    return x if keepdims or not axes else g.Squeeze(x, axes)


def _static_axes(node: Node) -> list[int]:
    x, given = node.present[0], node.optional(1)
    if isinstance(node.variant, tuple):
        axes = list(node.variant)
    elif given is None:
        axes = []
    elif given.constant is not None:
        axes = given.constant.ravel().tolist()
    else:
        raise UnsupportedError(f"an exact integer {node.op_type} needs constant axes here")
    if any(not -x.rank <= axis < x.rank for axis in axes):
        raise InvalidValueError(f"axes {axes} are out of range for rank {x.rank}")
    if not axes and not node["noop_with_empty_axes"]:
        return list(range(x.rank))
    return sorted({axis % x.rank for axis in axes})


def count_of(g: Graph, x: Value, axes: list[int]) -> Value:
    """How many elements a reduction over `axes` takes into each result, as an int64 scalar."""
    lengths = [g.size_of(x, axis) for axis in axes]
    return g.Squeeze(math.prod(lengths[1:], start=lengths[0])) if axes else g.constant(1, dt.int64)


@mends("ReduceSum", dtypes=[dt.float32], cpu_only=True)
def _weighted_sum_of_rows(g: Graph, node: Node) -> Value | None:
    # Not a fault, but the commonest glue there is: as a MatMul, pooling never stores the product.
    x, axes = node.present[0], node.optional(1)
    if node.variant is not None or not x.factors or axes is None or axes.constant is None:
        return None
    rows, weights = sorted(x.factors, key=_is_column)
    same_rank = rows.type.rank == weights.type.rank == x.type.rank
    if not (same_rank and _is_column(weights) and axes.constant.tolist() in ([-2], [x.rank - 2])):
        return None

    def as_matmul(g: Graph) -> Value:
        order = [*range(x.rank - 2), x.rank - 1, x.rank - 2]
        total = g.MatMul(g.Transpose(weights, perm=order), rows)
        return total if node["keepdims"] else g.Squeeze(total, [-2])

    count = g.size_of(rows, -2)
    fits = count.equals(g.size_of(weights, -2)) & (count <= variants.LONG_SUM)
    return g.branch(fits, as_matmul, lambda g: g.emit(node.on(rows * weights, axes))[0])


def _is_column(x: Value) -> bool:
    dimensions = x.proto.tensor_type.shape.dim
    return len(dimensions) > 1 and dimensions[-1].dim_value == 1


@mends(*variants.CONTRACTIONS, dtypes=_SINGLE_OR_LESS, cpu_only=True)
def _long_contraction(g: Graph, node: Node) -> list[Value] | None:
    return _in_float64(g, node) if node.variant else None


@mends(*variants.REDUCTIONS, *variants.ALONG_AXES, dtypes=_SINGLE_OR_LESS, cpu_only=True)
def _long_sum(g: Graph, node: Node) -> list[Value] | None:
    # ORT's float32 sums drift: ten million times 0.1 comes out 1% high.
    if node.variant is not None:
        return _in_float64(g, node) if node.variant else None
    if node.outputs > 1:
        return _in_float64(g, node)
    # Inside a larger graph, the length is known only when it runs.
    x = node.present[0]
    try:
        along = variants.ALONG_AXES.get(node.op_type)
        axes = list(along(node, x.rank)) if along else _static_axes(node)
        limit = variants.longest_in_float32(node.op_type, x.rank, {axis % x.rank for axis in axes})
        long = count_of(g, x, axes) > limit
    except (UnsupportedError, ZeroDivisionError):
        long = g.Size(x) > variants.LONG_SUM
    short = replace(node, variant=False)
    return [g.branch(long, lambda g: _in_float64(g, node)[0], lambda g: g.emit(short)[0])]


@mends(*variants.REDUCTIONS, "InstanceNormalization", "LogSoftmax", dtypes=[dt.float16])
def _half_sum_on_device(g: Graph, node: Node) -> list[Value] | None:
    # The CPU works in float32 here. GPU kernels may not, and then overflow or lose digits.
    return None if g.target.is_cpu else widening.cast_around(g, node, {dt.float16: dt.float32})


def _in_float64(g: Graph, node: Node) -> list[Value]:
    inputs = [x.astype(dt.float64) if x and x.dtype == node.dtype else x for x in node.inputs]
    if node.op_type.startswith("Reduce"):
        inputs[1:] = node.inputs[1:]
    first, *others = g.emit(node.on(*inputs))
    return [first.astype(node.dtype), *others]


@stands_in("GlobalAveragePool", "GlobalMaxPool", "GlobalLpPool", dtypes=[dt.float64])
def _global_pool(g: Graph, node: Node) -> Value:
    (x,) = node.present
    axes = list(range(2, x.rank))
    if node.op_type == "GlobalLpPool":
        return g.Pow(g.ReduceSum(g.Pow(abs(x), node["p"]), axes), 1 / node["p"])
    return g.ReduceMax(x, axes) if node.op_type == "GlobalMaxPool" else g.ReduceMean(x, axes)


@stands_in("InstanceNormalization", dtypes=[dt.float64])
def _instance_normalization(g: Graph, node: Node) -> Value:
    x, scale, bias = node.present
    spatial, trailing = list(range(2, x.rank)), list(range(1, x.rank - 1))
    centred = x - g.ReduceMean(x, spatial)
    deviation = g.Sqrt(g.ReduceMean(centred * centred, spatial) + node["epsilon"])
    return centred / deviation * g.Unsqueeze(scale, trailing) + g.Unsqueeze(bias, trailing)


@stands_in("LogSoftmax", dtypes=[dt.float32])
def _log_softmax(g: Graph, node: Node) -> Value:
    # The function body counts in int64, which WebGPU lacks.
    x, axes = node.present[0], [node["axis"]]
    shifted = x - g.ReduceMax(x, axes)
    return shifted - g.Log(g.ReduceSum(g.Exp(shifted), axes))


@stands_in("Hardmax")
def _hardmax(g: Graph, node: Node) -> Value:
    (x,) = node.present
    return g.positions(x, node["axis"]).equals(g.ArgMax(x, axis=node["axis"])).astype(x.dtype)


@mends("LogCumSumExp", dtypes=[dt.float32, dt.float64])
def _log_cum_sum_exp(g: Graph, node: Node) -> Value:
    # The function body takes one step for each element; doubling takes one for each bit.
    (x,) = node.present
    return _doubling_scan(g, x, g.constant([node["axis"]]), -math.inf, log_add_exp)


def log_add_exp(g: Graph, a: Value, b: Value) -> Value:
    # Equal infinities would give inf - inf.
    gap = g.Where(a.equals(b), 0, -abs(a - b))
    return g.Max(a, b) + g.Log1p(g.Exp(gap))


@stands_in("CumProd", dtypes=[dt.float32, dt.float64, dt.int32, dt.int64])
def _cum_prod(g: Graph, node: Node) -> Value:
    x, axis = node.present[0], g.Reshape(node.present[1].astype(dt.int64), [1])
    backwards = ([-1], [-(2**62)], axis, [-1])
    if node["reverse"]:
        x = g.Slice(x, *backwards)
    if node["exclusive"]:
        x = g.Slice(g.Pad(x, [1, 0], 1, axis), [0], [-1], axis)
    x = _doubling_scan(g, x, axis, 1, lambda _, a, b: a * b)
    return g.Slice(x, *backwards) if node["reverse"] else x


def _doubling_scan(
    g: Graph, x: Value, axis: Value, neutral: float, combine: Callable[[Graph, Value, Value], Value]
) -> Value:
    length = g.Gather(g.Shape(x), axis)

    def step(g: Graph, partial: Value, reach: Value) -> list[Value]:
        padded = g.Pad(partial, g.Concat(reach, [0], axis=0), neutral, axis)
        earlier = g.Slice(padded, [0], length, axis)
        return [g.Squeeze(reach * 2 < length), combine(g, partial, earlier), reach * 2]

    return g.repeat(step, x, g.constant([1]))[0]
