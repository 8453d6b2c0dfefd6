"""Normalizations, softmax and the losses."""

from __future__ import annotations

from collections.abc import Iterable

from eagerops import _dtypes as dt
from eagerops._compiler.graph import Graph
from eagerops._compiler.node import Node
from eagerops._compiler.rules import accumulation
from eagerops._compiler.rules.inputs import has_pixels
from eagerops._compiler.rules.rule import (
    Rule,
    always,
    fallback,
    rewrite,
)
from eagerops._compiler.value import Value


def _one_axis(node: Node, rank: int) -> Iterable[int]:
    return [node["axis"]]


def _from_axis_on(node: Node, rank: int) -> Iterable[int]:
    return range(node["axis"] % max(rank, 1), rank)


SOFTMAX_SUMS = accumulation.Sums(_one_axis, longest=2**18)
_LAYER_SUMS = accumulation.Sums(_from_axis_on, longest=2**14)
_INSTANCE_SUMS = accumulation.Sums(accumulation.spatial_axes, longest=2**14)
_LP_SUMS = accumulation.Sums(_one_axis)


def is_not_on_last_axis(node: Node) -> bool:
    rank = node.present[0].type.rank
    return node["axis"] not in (-1, rank and rank - 1)


@fallback(dtypes=[dt.float32])
def _log_softmax(g: Graph, node: Node) -> Value:
    # The function body counts in int64, which WebGPU lacks.
    x, axes = node.present[0], [node["axis"]]
    shifted = x - g.ReduceMax(x, axes)
    return shifted - g.Log(g.ReduceSum(g.Exp(shifted), axes))


@fallback(dtypes=[dt.float64])
def _instance_normalization(g: Graph, node: Node) -> Value:
    x, scale, bias = node.present
    spatial, trailing = list(range(2, x.rank)), list(range(1, x.rank - 1))
    centred = x - g.ReduceMean(x, spatial)
    deviation = g.Sqrt(g.ReduceMean(centred * centred, spatial) + node["epsilon"])
    return centred / deviation * g.Unsqueeze(scale, trailing) + g.Unsqueeze(bias, trailing)


@rewrite()
def _mean_variance_normalization(g: Graph, node: Node) -> Value:
    # The kernel leaves out epsilon, so constant input gives NaN.
    x = node.present[0].astype(dt.float64 if node.dtype == dt.float64 else dt.float32)
    axes = list(node["axes"]) or None
    centred = x - g.ReduceMean(x, axes)
    deviation = g.Sqrt(g.ReduceMean(centred * centred, axes))
    return (centred / (deviation + float(node["epsilon"]))).astype(node.dtype)


RULES = {
    "BatchNormalization": Rule(
        outputs_by_attributes=lambda node: 3 if node["training_mode"] else None,
        changed_in={14: lambda node: node.outputs > 1},
    ),
    "GroupNormalization": Rule(changed_in={21: always}),
    "InstanceNormalization": Rule(
        classify=_INSTANCE_SUMS.classify,
        rewrites=[_INSTANCE_SUMS.rewrite, accumulation.half_sum_on_device],
        fallbacks=[_instance_normalization],
        checks=[has_pixels],
    ),
    **dict.fromkeys(
        ("LayerNormalization", "RMSNormalization"),
        Rule(classify=_LAYER_SUMS.classify, rewrites=[_LAYER_SUMS.rewrite]),
    ),
    "LogSoftmax": Rule(
        classify=SOFTMAX_SUMS.classify,
        rewrites=[SOFTMAX_SUMS.rewrite, accumulation.half_sum_on_device],
        changed_in={13: is_not_on_last_axis},
        fallbacks=[_log_softmax],
    ),
    "LpNormalization": Rule(classify=_LP_SUMS.classify, rewrites=[_LP_SUMS.rewrite]),
    "MeanVarianceNormalization": Rule(rewrites=[_mean_variance_normalization]),
    **dict.fromkeys(
        ("NegativeLogLikelihoodLoss", "SoftmaxCrossEntropyLoss"),
        Rule(choices={"reduction": ("none", "sum", "mean")}),
    ),
    "Softmax": Rule(
        classify=SOFTMAX_SUMS.classify,
        rewrites=[SOFTMAX_SUMS.rewrite],
        changed_in={13: is_not_on_last_axis},
    ),
}
