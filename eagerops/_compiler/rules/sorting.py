"""Ops that order values or search among them. NaN counts as the greatest value."""

from __future__ import annotations

import math
from dataclasses import replace
from typing import Any

import numpy as np

from eagerops import _dtypes as dt
from eagerops._compiler.graph import Graph
from eagerops._compiler.input_class import LONG, SHORT, UNKNOWN, InputClass
from eagerops._compiler.node import Node
from eagerops._compiler.rules import large_extremes, large_flags
from eagerops._compiler.rules.inputs import number, require, shape_at
from eagerops._compiler.rules.normalization import is_not_on_last_axis
from eagerops._compiler.rules.rule import FLOATS, Inputs, Rule, check, fallback, rewrite
from eagerops._compiler.target import Providers
from eagerops._compiler.value import Value
from eagerops._compiler.widening import Widening
from eagerops._runtime.memory import Buffer
from eagerops._runtime.pool import LARGE

_LARGE, _SMALL = InputClass(large=True), InputClass(large=False)
# Up to this length, CUDA keeps equal values in their order.
_SORTED_IN_ONE_BLOCK = 1024


def size_class(inputs: Inputs) -> InputClass:
    return _LARGE if math.prod(shape_at(inputs, 0)) >= LARGE else _SMALL


@rewrite(dtypes=FLOATS, strict_only=True)
def _position_of_nan(g: Graph, node: Node) -> Value:
    # The kernels skip a NaN or not, by where it stands. NumPy and onnx's reference find the first.
    (x,), axis = node.present, node["axis"]

    def keys() -> Value:
        return x if node.op_type == "ArgMax" else -x

    def by_top_k(g: Graph) -> Value:
        found = g.op("TopK", keys(), [1], axis=axis, outputs=2)[1]
        return found if node["keepdims"] else g.Squeeze(found, [axis])

    if not g.target.is_cpu or node["select_last_index"]:
        is_nan = g.IsNaN(x).astype(x.dtype)
        return g.ArgMax(g.Where(g.ReduceMax(is_nan, [axis]) > 0, is_nan, keys()), **node.attributes)

    def by_kernel_unless_nan(g: Graph) -> Value:
        total = g.ReduceSum(x, keepdims=0, input_class=SHORT)
        return g.branch(g.IsNaN(total), by_top_k, lambda g: g.emit(node)[0])

    large = x.dtype.itemsize >= 4 and node.input_class.large  # TopK is slower on those.
    if large is None and g.target.is_tuned_for_cpu:
        return g.branch(g.Size(x) < LARGE, by_top_k, by_kernel_unless_nan)
    return by_kernel_unless_nan(g) if large else by_top_k(g)


@rewrite(on=Providers.CPU, before=(1, 32))
def _axis_from_the_front(g: Graph, node: Node) -> list[Value] | None:
    # For an empty input, the kernels pass over an axis that counts from the end.
    rank, axis = node.present[0].type.rank or 0, node["axis"]
    return g.emit(node.on(*node.inputs, axis=axis + rank)) if -rank <= axis < 0 else None


@rewrite()
def _hardmax(g: Graph, node: Node) -> Value:
    # The kernel marks no place, or a wrong one, beside a NaN.
    (x,), axis = node.present, node["axis"]
    # One more element, which never wins, gives an empty axis a greatest one too.
    first = g.ArgMax(g.Pad(x, [0, 1], -math.inf, [axis]), axis=axis, strict=node.strict)
    return g.positions(x, axis).equals(first).astype(x.dtype)


@rewrite(fault=False)
def _top_none(g: Graph, node: Node) -> list[Value] | None:
    # The kernels take a k of 0, but onnx's shape inference refuses one that it can see.
    x, k = node.present
    if k.constant is None or k.constant.any():
        return None
    nothing = g.Slice(x, [0], [0], [node["axis"]])
    return [nothing, g.full_like(nothing, 0, dt.int64)]


@rewrite(dtypes=FLOATS, on=Providers.DEVICES)
def _top_k_on_device(g: Graph, node: Node) -> list[Value]:
    # GPU kernels fill up their input with the largest finite numbers, which then beat infinities
    # and give indices out of range. So infinities and NaN take the places just inside those.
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


@rewrite(on=Providers.CUDA)
def _first_of_equal_values(g: Graph, node: Node) -> list[Value] | None:
    # Along a long axis, the kernel takes equal values in any order. So a second pass goes by
    # each value's rank in the first, and then by its position.
    (x, k), axis = node.present, node["axis"]
    if node.input_class.long is False:
        return None
    length = g.size_of(x, axis)
    some = g.Max(k, g.Min(length, 1))
    best, places = g.emit(node.on(x, some, sorted=1))
    earlier = g.Concat(g.Slice(best, [0], [1], [axis]), g.Slice(best, [0], [-1], [axis]), axis=axis)
    ranks = g.CumSum((~best.equals(earlier)).astype(dt.int64), axis)
    ranks = g.ScatterElements(g.Expand(some + 1, g.Shape(x)), places, ranks, axis=axis)
    ranks = g.Where(x.equals(g.Slice(best, [-1], [2**62], [axis])), some, ranks)
    keys = ranks * length + g.positions(x, axis)
    indices = g.emit(node.on(keys, k, largest=0))[1]
    return [g.GatherElements(x, indices, axis=axis), indices]


def _top_k_class(node: Node, inputs: Inputs) -> InputClass:
    """Only CUDA tells them apart."""
    if not inputs or type(inputs[0]) is not Buffer:
        return UNKNOWN
    length = math.prod(inputs[0].shape[node["axis"] :][:1])
    return SHORT if length <= _SORTED_IN_ONE_BLOCK else LONG


@rewrite(on=Providers.CPU, before=(1, 32))
def _top_k_of_nothing_or_nan(g: Graph, node: Node) -> list[Value]:
    # It divides by zero if there are no rows, and a NaN leaves the other values out of order.
    (x, k), axis = node.present, node["axis"]

    def of_nothing(g: Graph) -> Value:
        return g.full_like(g.Slice(x, [0], k, [axis]), 0, dt.int64)

    def by_kernel(g: Graph) -> Value:
        return g.emit(node)[1]

    def in_two_passes(g: Graph) -> Value:
        # By value with NaN as infinity, and then, just as stably, by being NaN.
        keys = g.Where(g.IsNaN(x), math.inf, x)
        order = g.emit(node.on(keys, g.size_of(x, axis), sorted=1))[1]
        flags = g.GatherElements(g.IsNaN(x).astype(dt.int32), order, axis=axis)
        return g.GatherElements(order, g.emit(node.on(flags, k))[1], axis=axis)

    def of_floats(g: Graph) -> Value:
        return g.branch(g.ReduceMax(g.IsNaN(x), keepdims=0), in_two_passes, by_kernel)

    otherwise = of_floats if x.dtype in dt.FLOATS else by_kernel
    indices = g.branch(g.Size(x).equals(0), of_nothing, otherwise)
    return [g.GatherElements(x, indices, axis=axis), indices]


@check(before=(1, 32))
def _axis_is_not_empty(node: Node, x: Any) -> None:
    require(x.size or x.shape[node["axis"] :][:1] != (0,), "an empty axis has no extreme")


@check()
def _k_fits(node: Node, x: Any, k: Any = None) -> None:
    # ORT reads k as 32 bits.
    count = node["k"] if k is None else number(k, "k")
    length = x.shape[node["axis"]]
    require(0 <= count <= length, f"k is {count}, but the axis has {length} elements")


@check(breaks_fusion=True)
def _slices_are_not_empty(node: Node, x: Any) -> None:
    axis = node["axis"]
    require(x.size or axis is None or not x.shape[axis], "the other axes must not be empty")


@rewrite(dtypes=FLOATS, on=Providers.CPU, strict_only=True)
def _unique_with_nan(g: Graph, node: Node) -> list[Value]:
    # The kernel keeps a search tree, in which a NaN is equal to whatever it meets.
    (x,), axis = node.present, node["axis"]
    wide = x.astype(dt.float64)

    def places_in_order(g: Graph) -> Value:
        places = g.op("Unique", g.Where(g.IsNaN(wide), math.inf, wide), outputs=3)[2]
        places = g.Reshape(places, g.Shape(x)).known_as(x.type._replace(dtype=dt.int64))
        return (places + g.IsNaN(wide).astype(dt.int64)).astype(dt.float64)

    keys = g.branch(g.ReduceMax(g.IsNaN(wide), keepdims=0), places_in_order, lambda g: wide)
    _, first, *others = g.emit(replace(node.on(keys), outputs=max(node.outputs, 2)))
    values = g.Gather(g.Reshape(x, [-1]) if axis is None else x, first, axis=axis)
    return [values, first, *others]


@rewrite()
def _non_zero_of_scalar(g: Graph, node: Node) -> Value | None:
    # The kernel gives a row of indices for an axis that is not there.
    if node.present[0].type.rank != 0:
        return None
    return g.Slice(g.emit(node.on(g.Unsqueeze(node.present[0], [0])))[0], [0], [0], [0])


@fallback()
def _non_zero(g: Graph, node: Node) -> Value | None:
    (x,) = node.present
    if x.dtype == dt.bool_:
        return None
    return g.NonZero(~x.equals("" if x.dtype == dt.string else 0))


RULES = {
    **dict.fromkeys(
        ("ArgMax", "ArgMin"),
        Rule(
            classify=lambda node, inputs: size_class(inputs),
            rewrites=[
                large_flags.first_hit,
                large_extremes.position_along_rows,
                large_extremes.position_by_blocks,
                _position_of_nan,
                _axis_from_the_front,
            ],
            widening=Widening.ORDERS,
            checks=[_axis_is_not_empty],
        ),
    ),
    "Hardmax": Rule(changed_in={13: is_not_on_last_axis}, rewrites=[_hardmax]),
    "NonZero": Rule(rewrites=[_non_zero_of_scalar], fallbacks=[_non_zero], widening=Widening.MOVES),
    "TopK": Rule(
        classify=_top_k_class,
        rewrites=[_top_none, _top_k_on_device, _first_of_equal_values, _top_k_of_nothing_or_nan],
        widening=Widening.ORDERS,
        checks=[_k_fits],
    ),
    "Unique": Rule(
        rewrites=[_unique_with_nan], widening=Widening.ORDERS, checks=[_slices_are_not_empty]
    ),
}
