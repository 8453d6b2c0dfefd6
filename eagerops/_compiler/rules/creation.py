"""Ops that make a tensor from a description of it."""

from __future__ import annotations

import math
from typing import Any

import numpy as np
import onnx

from eagerops import _dtypes as dt
from eagerops._compiler.formulas import counting
from eagerops._compiler.graph import Graph
from eagerops._compiler.node import Node
from eagerops._compiler.rules.inputs import BEYOND_ANY_MEMORY, number, require, size_limit
from eagerops._compiler.rules.rule import FLOATS, Rule, check, fallback, rewrite
from eagerops._compiler.target import Providers
from eagerops._compiler.value import Value
from eagerops._errors import OutOfMemoryError


def _range_from_zero(g: Graph, node: Node) -> Value | None:
    # The kernel counts the steps in float64.
    start, limit, step = node.present
    if start.constant is not None and start.constant == 0:
        return None
    return g.Range(0, limit - start, step) + start


_int64_range_on_device = rewrite(dtypes=[dt.int64], on=Providers.DEVICES)(_range_from_zero)
_int64_range_on_cpu = rewrite(dtypes=[dt.int64], on=Providers.CPU, before=(1, 32))(_range_from_zero)


def _range_by_count(g: Graph, node: Node) -> Value | None:
    start, limit, step = node.present
    if node.dtype == dt.int32 and start.constant is not None and start.constant == 0:
        return None
    # Floats are subtracted as the kernels do it, so that there are as many values.
    inner = dt.float32 if node.dtype.itemsize == 2 else node.dtype
    exact = dt.float64 if inner == dt.int32 else inner
    span = (limit.astype(exact) - start.astype(exact)).astype(dt.float64)
    count = g.Ceil(span / step.astype(dt.float64))
    # Gather's index is out of range, and so fails, where the count has no end.
    has_end = (count < 2**55) & ~step.astype(dt.float64).equals(0)
    count = g.Max(count, 0).astype(dt.int64) + g.Gather([0], (~has_end).astype(dt.int64))
    wide = dt.float64 if g.target.is_cpu else inner
    steps = counting(g, g.Reshape(count, g.constant([], dt.int64)), wide)
    return (steps * step.astype(wide) + start.astype(wide)).astype(node.dtype)


# The kernel adds the step up, and so drifts.
_float_range_on_cpu = rewrite(dtypes=FLOATS, on=Providers.CPU)(_range_by_count)
# The kernel lets `limit - start` overflow, and takes a step of 0.
_range_on_webgpu = rewrite(dtypes=[*FLOATS, dt.int32], on=Providers.WEBGPU)(_range_by_count)


@check()
def _range_ends(node: Node, *inputs: Any) -> None:
    start, limit, step = (number(x, "each input") for x in inputs)
    require(step != 0, "the step cannot be zero")
    count = (limit - start) / step
    require(count < math.inf, "the range has no finite length")
    if count > BEYOND_ANY_MEMORY:
        raise OutOfMemoryError("the result does not fit in memory")


@fallback()
def _constant_of_shape(g: Graph, node: Node) -> Value:
    fill = np.float32(0) if node["value"] is None else onnx.numpy_helper.to_array(node["value"])
    return g.Expand(g.constant(fill.reshape(())), *node.present)


@fallback()
def _eye_like(g: Graph, node: Node) -> Value:
    (x,) = node.present
    require(x.type.rank in (2, None), "the input must be a matrix")
    dtype = x.dtype if node["dtype"] is None else dt.FROM_ONNX[node["dtype"]]
    return (g.positions(x, 1) - g.positions(x, 0)).equals(node["k"]).astype(dtype)


RULES = {
    "ConstantOfShape": Rule(fallbacks=[_constant_of_shape], checks=[size_limit(0)]),
    "EyeLike": Rule(fallbacks=[_eye_like]),
    "Range": Rule(
        rewrites=[
            _int64_range_on_device,
            _int64_range_on_cpu,
            _float_range_on_cpu,
            _range_on_webgpu,
        ],
        checks=[_range_ends],
    ),
}
