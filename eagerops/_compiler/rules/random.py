"""The random ops, as arithmetic on the values that `random_inputs` feeds them."""

from __future__ import annotations

from typing import Any

import numpy as np

from eagerops import _dtypes as dt
from eagerops._compiler.formulas import search_sorted
from eagerops._compiler.graph import Graph
from eagerops._compiler.node import Node
from eagerops._compiler.rules.inputs import require
from eagerops._compiler.rules.rule import Rule, check, rewrite
from eagerops._compiler.value import Value
from eagerops._dtypes import DType
from eagerops._runtime.memory import on_host


def _result_dtype(node: Node) -> DType:
    return node.dtype if node["dtype"] is None else dt.FROM_ONNX[node["dtype"]]


@rewrite(fault=False)
def _normal(g: Graph, node: Node) -> Value | None:
    drawn = node.random_input
    return drawn and (drawn * node["scale"] + node["mean"]).astype(_result_dtype(node))


@rewrite(fault=False)
def _uniform(g: Graph, node: Node) -> Value | None:
    if (drawn := node.random_input) is None:
        return None
    low, high, dtype = node["low"], node["high"], _result_dtype(node)
    if abs(high - low) > float(np.finfo(dt.float32).max):  # The range itself would overflow.
        values = ((drawn * ((high - low) / 2) + low / 2) * 2).astype(dtype)
    else:
        values = (drawn * (high - low) + low).astype(dtype)
    # Rounding may reach `high`, which the range excludes.
    below = np.nextafter(np.array(high, dtype), np.array(low, dtype))
    return g.Min(values, np.asarray(below)) if low < high else values


@rewrite(fault=False)
def _bernoulli(g: Graph, node: Node) -> Value | None:
    drawn = node.random_input
    return drawn and (drawn < node.present[0].astype(drawn.dtype)).astype(_result_dtype(node))


@rewrite(fault=False)
def _multinomial(g: Graph, node: Node) -> Value | None:
    if (drawn := node.random_input) is None:
        return None
    logits = node.present[0].astype(dt.float64)
    totals = g.CumSum(g.Exp(logits - g.ReduceMax(logits, [1])), 1)
    targets = drawn.astype(dt.float64) * g.Slice(totals, [-1], [2**62], [1])
    return search_sorted(g, totals, targets, right=True).astype(_result_dtype(node))


@rewrite(fault=False)
def _dropout(g: Graph, node: Node) -> list[Value] | None:
    if (drawn := node.random_input) is None:
        return None
    x, given, training = node.present[0], node.optional(1), node.present[-1]
    ratio = (given or g.constant(0.5, drawn.dtype)).astype(drawn.dtype) * training.astype(
        drawn.dtype
    )
    ratio = g.Squeeze(ratio, [0]) if ratio.type.rank == 1 else ratio
    kept = g.Expand(drawn >= ratio, g.Shape(x))
    return [(x.astype(drawn.dtype) * kept.astype(drawn.dtype) / (1 - ratio)).astype(x.dtype), kept]


@check()
def _has_classes(node: Node, logits: Any) -> None:
    require(logits.ndim == 2 and logits.shape[1], "it needs a matrix with a column for each class")
    with np.errstate(invalid="ignore"):
        is_finite = np.isfinite(on_host(logits).max(axis=1))
    require(is_finite.all(), "each row needs a finite logit, and none that is NaN or +inf")


@check()
def _ratio_is_a_share(node: Node, x: Any, ratio: Any = None, training: Any = None) -> None:
    for given in (ratio, training):
        is_single = given is None or given.shape in ((), (1,))
        require(is_single, "the ratio and the training mode must each be a single value")
    if isinstance(ratio, np.ndarray) and training is not None and on_host(training).all():
        require(((ratio >= 0) & (ratio < 1)).all(), "the ratio must be at least 0 and less than 1")


RULES = {
    "Bernoulli": Rule(is_random=True, rewrites=[_bernoulli]),
    "Dropout": Rule(is_random=True, rewrites=[_dropout], checks=[_ratio_is_a_share]),
    "Multinomial": Rule(is_random=True, rewrites=[_multinomial], checks=[_has_classes]),
    **dict.fromkeys(("RandomNormal", "RandomNormalLike"), Rule(is_random=True, rewrites=[_normal])),
    **dict.fromkeys(
        ("RandomUniform", "RandomUniformLike"), Rule(is_random=True, rewrites=[_uniform])
    ),
}
