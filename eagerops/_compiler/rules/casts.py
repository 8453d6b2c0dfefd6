"""Casts and constants."""

from __future__ import annotations

import numpy as np
import onnx

from eagerops import _dtypes as dt
from eagerops._compiler.graph import Graph
from eagerops._compiler.node import Node
from eagerops._compiler.rules.inputs import size_limit
from eagerops._compiler.rules.rule import FLOATS, Rule, fallback, rewrite
from eagerops._compiler.target import Providers
from eagerops._compiler.value import Value
from eagerops._compiler.widening import Widening
from eagerops._dtypes import DType
from eagerops._errors import InvalidValueError

_CONSTANT_DTYPES = {"float": dt.float32, "int": dt.int64, "string": dt.string}


@rewrite(fault=False)
def _constant(g: Graph, node: Node) -> Value | None:
    # As a known value, it lets the rewrites of later nodes read their axes.
    if len(node.attributes) != 1:
        raise InvalidValueError("it takes exactly one attribute")
    ((name, value),) = node.attributes.items()
    if name == "sparse_value":
        return None
    if name == "value":
        array = onnx.numpy_helper.to_array(value)
        if array.dtype in dt.INTEGERS and dt.bits(array.dtype) < 8:
            # A constant becomes an output through Identity, which has no kernel for these.
            return g.constant(array.astype(dt.int8)).astype(array.dtype)
        return g.constant(array)
    return g.constant(value, _CONSTANT_DTYPES[name.removeprefix("value_").removesuffix("s")])


@rewrite(fault=False)
def _cast_like(g: Graph, node: Node) -> Value:
    # ORT would expand this itself, past the rewrites of Cast.
    x, like = node.present
    return _as_it_is(g, x) if x.dtype == like.dtype else g.Cast(x, to=like.dtype, **node.attributes)


def _as_it_is(g: Graph, x: Value) -> Value:
    # An input becomes an output through a bare Identity, which has no kernel for packed integers.
    return g.Identity(x) if x.dtype in dt.INTEGERS and dt.bits(x.dtype) < 8 else x


def _target(node: Node) -> DType:
    return dt.FROM_ONNX.get(node["to"], node.dtype)


@rewrite()
def _no_round_trips(g: Graph, node: Node) -> Value:
    # ORT removes these itself, and then loses the value if a subgraph uses it.
    (x,) = node.present
    target = _target(node)
    origin = x.widened_from or x
    if target in (x.dtype, origin.dtype):
        return _as_it_is(g, x if target == x.dtype else origin)
    (y,) = g.emit(node.on(origin) if {origin.dtype, target} <= dt.FLOATS else node)
    same_kind = {x.dtype, target} <= dt.FLOATS or {x.dtype, target} <= dt.INTEGERS
    if (same_kind or x.dtype == dt.bool_) and np.can_cast(x.dtype, target) and target != dt.string:
        y.widened_from = origin
    return y


@rewrite(on=Providers.CPU)
def _casts_apart(g: Graph, node: Node) -> Value | None:
    # ORT drops a cast that another narrows further, and with it the rounding.
    (x,) = node.present
    if not x.is_cast or x.widened_from or x.dtype == dt.bool_ or _target(node) in dt.FLOATS:
        return None
    return g.emit(node.on(g.Reshape(x, g.Shape(x)).known_as(x.type)))[0]


@rewrite(dtypes=[dt.float64, dt.int32, dt.int64, dt.uint32, dt.uint64])
def _round_once(g: Graph, node: Node) -> Value | None:
    # ORT rounds to float32 first, and so can land on a tie that was not there.
    target = _target(node)
    if target not in dt.FLOATS or target.itemsize > 2:
        return None
    if node.dtype != dt.float64 and target != dt.bfloat16:
        return None
    x = g.Clip(node.present[0].astype(dt.float64), -1e100, 1e100)
    spread = x * (2**33 + 1)
    leading = spread - (spread - x)  # The first 20 bits.
    # A step towards what was cut off: too small to pass a tie, large enough to survive float32.
    nudged = leading * (g.Sign(x - leading) * g.Sign(x) * 2.0**-22 + 1)
    return g.emit(node.on(nudged.astype(dt.float32)))[0]


@rewrite(dtypes=dt.FLOATS)
def _to_packed_integer(g: Graph, node: Node) -> Value | None:
    # ORT rounds and wraps. Other integer casts truncate, and onnx's reference gives 0 out of range.
    target = _target(node)
    if target not in dt.INTEGERS or dt.bits(target) >= 8:
        return None
    x = node.present[0].astype(node.dtype if node.dtype in FLOATS else dt.float32)
    lowest, highest = dt.limits(target)
    fitting = g.Where((x > lowest - 1) & (x < highest + 1), x, 0)
    return fitting.astype(dt.int32).astype(target)


@rewrite(on=Providers.CUDA)
def _float8_by_float32(g: Graph, node: Node) -> Value | None:
    # The kernel gives the bits of a float16 for a bfloat16. ORT would merge adjacent casts.
    if node.dtype not in dt.FLOATS or node.dtype in FLOATS or _target(node) != dt.bfloat16:
        return None
    wide = g.emit(node.on(*node.inputs, to=dt.TO_ONNX[dt.float32]))[0]
    return g.emit(node.on(g.Reshape(wide, g.Shape(wide), allowzero=1).known_as(wide.type)))[0]


@fallback()
def _bit_cast_bool(g: Graph, node: Node) -> Value | None:
    (x,) = node.present
    target = _target(node)
    if dt.bool_ not in (x.dtype, target) or x.dtype.itemsize != target.itemsize:
        return None
    return x.astype(target)


RULES = {
    "BitCast": Rule(fallbacks=[_bit_cast_bool], widening=Widening.NEVER),
    "Cast": Rule(
        rewrites=[
            _no_round_trips,
            _casts_apart,
            _round_once,
            _to_packed_integer,
            _float8_by_float32,
        ],
        widening=Widening.NEVER,
    ),
    "CastLike": Rule(rewrites=[_cast_like], widening=Widening.NEVER),
    "Constant": Rule(rewrites=[_constant]),
    "Pack": Rule(widening=Widening.NEVER),
    "Unpack": Rule(widening=Widening.NEVER, checks=[size_limit(1)]),
}
