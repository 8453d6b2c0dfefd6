"""The random ops, as arithmetic on the bits that `noise` feeds them."""

from __future__ import annotations

import numpy as np

from eagerops import _dtypes as dt
from eagerops._compiler.graph import Graph
from eagerops._compiler.lowerings.indexing import search_sorted
from eagerops._compiler.lowerings.registry import mends
from eagerops._compiler.node import Node
from eagerops._compiler.noise import noise_of
from eagerops._compiler.value import Value
from eagerops._dtypes import DType


def _result_dtype(node: Node) -> DType:
    return node.dtype if node["dtype"] is None else dt.FROM_ONNX[node["dtype"]]


@mends("RandomNormal", "RandomNormalLike")
def _normal(g: Graph, node: Node) -> Value | None:
    noise = noise_of(node)
    return noise and (noise * node["scale"] + node["mean"]).astype(_result_dtype(node))


@mends("RandomUniform", "RandomUniformLike")
def _uniform(g: Graph, node: Node) -> Value | None:
    if (noise := noise_of(node)) is None:
        return None
    low, high, dtype = node["low"], node["high"], _result_dtype(node)
    values = (noise * (high - low) + low).astype(dtype)
    # Rounding may reach `high`, which the range excludes.
    below = np.nextafter(np.array(high, dtype), np.array(low, dtype))
    return g.Min(values, np.asarray(below)) if low < high else values


@mends("Bernoulli")
def _bernoulli(g: Graph, node: Node) -> Value | None:
    noise = noise_of(node)
    return noise and (noise < node.present[0].astype(noise.dtype)).astype(_result_dtype(node))


@mends("Multinomial")
def _multinomial(g: Graph, node: Node) -> Value | None:
    if (noise := noise_of(node)) is None:
        return None
    logits = node.present[0].astype(dt.float64)
    totals = g.CumSum(g.Exp(logits - g.ReduceMax(logits, [1])), 1)
    targets = noise.astype(dt.float64) * g.Slice(totals, [-1], [2**62], [1])
    return search_sorted(g, totals, targets, right=True).astype(_result_dtype(node))


@mends("Dropout")
def _dropout(g: Graph, node: Node) -> list[Value] | None:
    if (noise := noise_of(node)) is None:
        return None
    x, given, training = node.present[0], node.optional(1), node.present[-1]
    ratio = (given or g.constant(0.5, noise.dtype)).astype(noise.dtype) * training.astype(
        noise.dtype
    )
    kept = g.Expand(noise >= ratio, g.Shape(x))
    return [(x.astype(noise.dtype) * kept.astype(noise.dtype) / (1 - ratio)).astype(x.dtype), kept]
