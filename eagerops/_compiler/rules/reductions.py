"""Reductions."""

from __future__ import annotations

import functools
import math
from dataclasses import replace

import numpy as np

from eagerops import _dtypes as dt
from eagerops._compiler.formulas import count_of, halves_of
from eagerops._compiler.graph import Graph
from eagerops._compiler.input_class import SHORT, UNKNOWN, InputClass
from eagerops._compiler.node import Node
from eagerops._compiler.rules import accumulation, blocks, large_extremes, large_flags, large_sums
from eagerops._compiler.rules.inputs import shape_at
from eagerops._compiler.rules.rule import FLOATS, Inputs, Rewrite, Rule, rewrite
from eagerops._compiler.target import Providers
from eagerops._compiler.value import Value
from eagerops._compiler.widening import Widening
from eagerops._errors import InvalidValueError, UnsupportedError
from eagerops._runtime.memory import Buffer, on_host
from eagerops._runtime.pool import LARGE


@rewrite(dtypes=dt.INTEGERS)
def _exact_integer_reduction(g: Graph, node: Node) -> Value:
    # ORT reduces integers in float64 and saturates. Its scans are exact, and wrap around.
    x = node.present[0]
    if node.op_type == "ReduceL1":
        x = abs(x)
    elif node.op_type == "ReduceSumSquare":
        x = x * x
    product = node.op_type == "ReduceProd"
    return _by_scan(g, x, _static_axes(node), node["keepdims"], product)


@rewrite(dtypes=dt.INTEGERS)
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


@rewrite(dtypes=dt.INTEGERS, any_version=True)
def _inexact_integer_reduction(g: Graph, node: Node) -> Value:
    return accumulation.in_float64(g, node)[0]


def _by_scan(g: Graph, x: Value, axes: list[int], keepdims: int, product: bool = False) -> Value:
    for axis in axes:
        # The neutral element goes first, so that an empty axis has a last element too.
        padded = g.Pad(x, [1, 0], int(product), [axis])
        scanned = g.CumProd(padded, axis) if product else g.CumSum(padded, axis)
        x = g.Slice(scanned, [-1], [2**62], [axis])
    return x if keepdims or not axes else g.Squeeze(x, axes)


def _static_axes(node: Node) -> list[int]:
    x, given = node.present[0], node.optional(1)
    if node.input_class.axes is not None:
        axes = list(node.input_class.axes)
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


@rewrite(dtypes=[dt.float32], on=Providers.CPU, fault=False)
def _weighted_sum_of_rows(g: Graph, node: Node) -> Value | None:
    # Not a fault, but the commonest glue there is: as a MatMul, pooling never stores the product.
    x, axes = node.present[0], node.optional(1)
    if node.input_class.long is not None or not x.factors or axes is None or axes.constant is None:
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
    fits = count.equals(g.size_of(weights, -2)) & (count <= accumulation.LONG_SUM)
    return g.branch(fits, as_matmul, lambda g: g.emit(node.on(rows * weights, axes))[0])


@rewrite(dtypes=[dt.float32, dt.float64, *dt.INTEGERS], on=Providers.CPU, fault=False)
def _large_sum(g: Graph, node: Node) -> Value | None:
    span = _large_span(node)
    return large_sums.total(g, node, span, SUMS_IN_LANES) if span else None


@rewrite(dtypes=[*large_extremes.VECTORIZED, dt.int64], on=Providers.CPU, fault=False)
def _large_extreme(g: Graph, node: Node) -> Value | None:
    span = _large_span(node)
    return large_extremes.extreme(g, node, span) if span else None


@rewrite(dtypes=[dt.bool_], on=Providers.CPU, fault=False)
def _large_any_or_all(g: Graph, node: Node) -> Value | None:
    span = _large_span(node)
    build = large_flags.by_head if span and span.is_last else large_flags.by_counting
    return build(g, node, span) if span else None


def _large_span(node: Node) -> blocks.Span | None:
    if not blocks.may_be_large(node):
        return None
    try:
        return blocks.Span.of(node.present[0], _static_axes(node), node["keepdims"])
    except UnsupportedError:
        return None


def _is_column(x: Value) -> bool:
    return len(x.static_shape) > 1 and x.static_shape[-1] == 1


@rewrite(dtypes=[dt.int64])
def _int64_reduction(g: Graph, node: Node) -> Value:
    # CUDA rounds through float64. The high halves decide, then the low halves of those that tie.
    x, *axes = node.present

    def reduced(half: Value, **changes: int) -> Value:
        return g.emit(node.on(half.astype(dt.int32), *axes, **changes))[0].astype(dt.int64)

    high, low = halves_of(g, x)
    best = reduced(high, keepdims=1)
    worst = -(2**31) if node.op_type == "ReduceMax" else 2**31 - 1
    return reduced(best) * 2**32 + reduced(g.Where(high.equals(best), low - 2**31, worst)) + 2**31


@rewrite(dtypes=[dt.bool_])
def _any_or_all(g: Graph, node: Node) -> Value:
    # The bool kernel refuses an empty axis.
    x, *others = node.present
    return g.emit(node.on(x.astype(dt.uint8), *others))[0].astype(dt.bool_)


@rewrite(dtypes=FLOATS, strict_only=True)
def _extreme_with_nan(g: Graph, node: Node) -> Value:
    # The kernels skip a NaN or not, by where it stands. A sum of magnitudes is NaN only with one.
    x, *axes = node.present
    total = g.ReduceSum(abs(x), *axes, input_class=InputClass(long=False), **node.attributes)
    return g.Where(g.IsNaN(total), total, g.emit(node)[0])


@rewrite(dtypes=FLOATS, on=Providers.CUDA)
def _extreme_of_infinities(g: Graph, node: Node) -> Value:
    # cuDNN starts from the furthest finite number, which then beats an infinity.
    x, *axes = node.present
    start = -math.inf if node.op_type == "ReduceMax" else math.inf
    others = g.ReduceSum((~x.equals(start)).astype(dt.float32), *axes, **node.attributes)
    return g.Where(others > 0, g.emit(node)[0], start)


@rewrite(dtypes=FLOATS, strict_only=True)
def _mean_of_nothing(g: Graph, node: Node) -> Value | None:
    # The kernel gives 0, where NumPy and onnx's reference give NaN.
    if node.input_class.empty is False:
        return None
    is_empty = g.Size(node.present[0]).equals(0)
    return g.emit(node)[0] * g.Where(is_empty, g.constant(math.nan, node.dtype), 1)


@rewrite(dtypes=FLOATS)
def _log_sum_exp(g: Graph, node: Node) -> Value:
    # WebGPU and the function body do not subtract the peak, and the CPU skips a NaN beside inf.
    x, *axes = node.present
    x = x.astype(dt.float32) if x.dtype.itemsize == 2 else x
    peak = g.ReduceMax(x, *axes, **{**node.attributes, "keepdims": 1})
    peak = g.Where(abs(peak) < math.inf, peak, 0)
    total = g.ReduceSum(g.Exp(x - peak), *axes, input_class=node.input_class, **node.attributes)
    return (g.Log(total) + _in_shape_of_result(g, node, peak)).astype(node.dtype)


@rewrite(dtypes=[dt.bfloat16, dt.float32, dt.float64], strict_only=True)
def _norm_in_range(g: Graph, node: Node) -> Value:
    # The squares overflow or vanish long before the norm does.
    x, *axes = node.present
    if g.target.is_cpu and x.dtype != dt.float64:
        return accumulation.in_float64(g, node)[0]
    # Scaling by a power of two changes no digit.
    x = x.astype(dt.float32) if x.dtype.itemsize == 2 else x
    top = np.finfo(x.dtype).maxexp
    small, large, scale = (2.0 ** round(top * share) for share in (-0.3, 0.45, 0.7))
    rough = g.emit(node.on(x, *axes, keepdims=1))[0]
    factor = g.Where(
        rough > large, 1 / scale, g.Where(rough < small, g.constant(scale, x.dtype), 1)
    )
    norm = g.emit(node.on(x * factor, *axes))[0]
    return (norm / _in_shape_of_result(g, node, factor)).astype(node.dtype)


def _in_shape_of_result(g: Graph, node: Node, kept: Value) -> Value:
    """`kept` has the reduced axes with a length of 1."""
    return kept if node["keepdims"] else g.ReduceMax(kept, *node.present[1:], **node.attributes)


@rewrite(on=Providers.DEVICES)
def _steps_around_no_sum(g: Graph, node: Node) -> Value | None:
    # Over no axes the kernels give their input back, without its squares, roots or logarithms.
    if not node["noop_with_empty_axes"]:
        return None
    x, *axes = node.present
    terms = x if node.op_type == "ReduceLogSum" else abs(x) if node.op_type == "ReduceL1" else x * x
    total = g.ReduceSum(terms, *axes, **node.attributes)
    last = {"ReduceL2": g.Sqrt, "ReduceLogSum": g.Log}.get(node.op_type)
    return last(total) if last else total


@rewrite(on=Providers.CPU, before=(1, 32))
def _axes_from_the_front(g: Graph, node: Node) -> list[Value] | None:
    # For an empty input, the kernels pass over an axis that counts from the end.
    x, axes = node.present[0], node.optional(1)
    if node.input_class.empty is False or axes is None:
        return None
    if (known := axes.constant) is None or x.type.rank is None:
        rank = g.Size(g.Shape(x))
        return g.emit(node.on(x, g.Where((axes < 0) & (axes >= -rank), axes + rank, axes)))
    from_the_end = (known < 0) & (known >= -x.rank)
    return (
        g.emit(node.on(x, g.constant(known + x.rank * from_the_end)))
        if from_the_end.any()
        else None
    )


SUMS_IN_LANES = accumulation.Sums(
    lambda node, rank: _static_axes(node), in_lanes=True, wide_in_exports=True
)
_SUMS = replace(SUMS_IN_LANES, in_lanes=False)


def _classify(sums: accumulation.Sums, node: Node, inputs: Inputs) -> InputClass:
    """The axes of an integer reduction, or whether a float one is long."""
    shape = shape_at(inputs, 0)
    exact = bool(inputs) and getattr(inputs[0], "dtype", None) in dt.INTEGERS
    if not exact and 0 < math.prod(shape) <= accumulation.LONG_SUM:
        return SHORT
    if (axes := _given_axes(node, inputs)) is None:
        return UNKNOWN
    if exact:
        return InputClass(axes=axes)
    everything = () if node["noop_with_empty_axes"] else range(len(shape))
    return sums.class_of(shape, axes or everything)


def _given_axes(node: Node, inputs: Inputs) -> tuple[int, ...] | None:
    if len(inputs) < 2:
        return node["axes"] or ()
    if not isinstance(inputs[1], np.ndarray | Buffer) or inputs[1].dtype != dt.int64:
        return None
    return tuple(on_host(inputs[1]).ravel().tolist())


@functools.lru_cache(maxsize=64)
def _as_small(known: InputClass) -> InputClass:
    return known._replace(large=False)


def with_size(known: InputClass, size: int) -> InputClass:
    return _as_small(known) if size < LARGE else known._replace(large=True)


def _size_class(node: Node, inputs: Inputs, known: InputClass = UNKNOWN) -> InputClass:
    """The graphs for large inputs depend on the axes."""
    sized = with_size(known, math.prod(shape_at(inputs, 0)))
    return sized._replace(axes=_given_axes(node, inputs)) if sized.large else sized


def _sum_class(node: Node, inputs: Inputs) -> InputClass:
    return _size_class(node, inputs, _classify(SUMS_IN_LANES, node, inputs))


def _adding_up(sums: accumulation.Sums, *first: Rewrite) -> Rule:
    last = [] if sums.in_lanes else [_steps_around_no_sum]
    return Rule(
        classify=functools.partial(_classify, sums),
        rewrites=[
            *first,
            sums.rewrite,
            accumulation.halves_in_float32,
            *last,
            _axes_from_the_front,
        ],
    )


RULES = {
    **dict.fromkeys(("ReduceL1", "ReduceSumSquare"), _adding_up(_SUMS, _exact_integer_reduction)),
    "ReduceL2": _adding_up(_SUMS, _inexact_integer_reduction, _norm_in_range),
    "ReduceLogSum": _adding_up(_SUMS, _inexact_integer_reduction),
    "ReduceLogSumExp": Rule(
        classify=functools.partial(_classify, SUMS_IN_LANES),
        rewrites=[_inexact_integer_reduction, _log_sum_exp],
    ),
    **dict.fromkeys(
        ("ReduceMax", "ReduceMin"),
        Rule(
            classify=_size_class,
            rewrites=[
                _large_extreme,
                _large_any_or_all,
                _int64_reduction,
                _any_or_all,
                _extreme_with_nan,
                _extreme_of_infinities,
                _axes_from_the_front,
            ],
            widening=Widening.ORDERS,
        ),
    ),
    "ReduceMean": _adding_up(SUMS_IN_LANES, _exact_integer_mean, _mean_of_nothing),
    "ReduceProd": Rule(
        classify=functools.partial(_classify, _SUMS),
        rewrites=[_exact_integer_reduction, accumulation.halves_in_float32, _axes_from_the_front],
    ),
    "ReduceSum": replace(
        _adding_up(SUMS_IN_LANES, _weighted_sum_of_rows, _large_sum, _exact_integer_reduction),
        classify=_sum_class,
    ),
}
