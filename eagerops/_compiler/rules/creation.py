"""Ops that make a tensor from a description of it."""

from __future__ import annotations

import numpy as np
import onnx

from eagerops import _dtypes as dt
from eagerops._compiler.graph import Graph
from eagerops._compiler.node import Node
from eagerops._compiler.rules.inputs import size_limit
from eagerops._compiler.rules.rule import (
    Rule,
    fallback,
    rewrite,
)
from eagerops._compiler.target import Providers
from eagerops._compiler.value import Value


def _range_from_zero(g: Graph, node: Node) -> Value | None:
    # The kernel counts the steps in float64.
    start, limit, step = node.present
    if start.constant is not None and start.constant == 0:
        return None
    return g.Range(0, limit - start, step) + start


_int64_range_on_device = rewrite(dtypes=[dt.int64], on=Providers.DEVICES)(_range_from_zero)
_int64_range_on_cpu = rewrite(dtypes=[dt.int64], on=Providers.CPU, before=(1, 32))(_range_from_zero)


@fallback()
def _constant_of_shape(g: Graph, node: Node) -> Value:
    fill = np.float32(0) if node["value"] is None else onnx.numpy_helper.to_array(node["value"])
    return g.Expand(g.constant(fill.reshape(())), *node.present)


@fallback()
def _eye_like(g: Graph, node: Node) -> Value:
    (x,) = node.present
    dtype = x.dtype if node["dtype"] is None else dt.FROM_ONNX[node["dtype"]]
    return (g.positions(x, 1) - g.positions(x, 0)).equals(node["k"]).astype(dtype)


RULES = {
    "ConstantOfShape": Rule(fallbacks=[_constant_of_shape], checks=[size_limit(0)]),
    "EyeLike": Rule(fallbacks=[_eye_like]),
    "Range": Rule(rewrites=[_int64_range_on_device, _int64_range_on_cpu]),
}
