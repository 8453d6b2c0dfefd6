"""Losses."""

from __future__ import annotations

from eagerops import _dtypes as dt
from eagerops._compiler.graph import Graph
from eagerops._compiler.node import Node
from eagerops._compiler.rules import moments
from eagerops._compiler.rules.fitting import Shape, must_be, refusing
from eagerops._compiler.rules.inputs import shape_at
from eagerops._compiler.rules.rule import Inputs, Rule, rewrite
from eagerops._compiler.target import Providers
from eagerops._compiler.value import Value
from eagerops._runtime.memory import on_host


@rewrite()
def _loss(g: Graph, node: Node) -> list[Value]:
    # The function bodies fail on an empty batch or give it a mean of 0, and drift in long sums.
    logs, labels, weights = (
        moments.at_least_single(node.present[0]),
        node.present[1],
        node.optional(2),
    )
    if node.op_type == "SoftmaxCrossEntropyLoss":
        logs = g.LogSoftmax(logs, axis=1)
    if g.target.provider is Providers.WEBGPU:
        labels = labels.astype(dt.int32)
    ignored = None if node["ignore_index"] is None else labels.equals(node["ignore_index"])
    if ignored:
        labels = g.Where(ignored, 0, labels)
    losses = -g.Squeeze(g.GatherElements(logs, g.Unsqueeze(labels, [1]), axis=1), [1])
    factors = g.Gather(weights.astype(logs.dtype), labels) if weights else g.full_like(losses, 1)
    losses = losses * factors if weights else losses
    if ignored:
        losses, factors = g.Where(ignored, 0, losses), g.Where(ignored, 0, factors)
    if node["reduction"] != "none":
        losses = g.ReduceSum(losses, keepdims=0)
    if node["reduction"] == "mean":
        losses = losses / g.ReduceSum(factors, keepdims=0)
    return [losses.astype(node.dtype), logs.astype(node.dtype)]


def _misfit(node: Node, x: Shape, labels: Shape, weights: Shape | None = None) -> str:
    if len(x) < 2:
        return "the input is [batch, classes, ...]"
    return must_be("the labels", labels, x[0], *x[2:]) or must_be("the weights", weights, x[1])


def _has_stray_labels(node: Node, inputs: Inputs) -> bool:
    """A device reads some other class's score, where the CPU raises."""
    labels, classes = on_host(inputs[1]), shape_at(inputs, 0)[1]
    stray = (labels < -classes) | (labels >= classes)
    return bool((stray & (labels != node["ignore_index"])).any())


RULES = dict.fromkeys(
    ("NegativeLogLikelihoodLoss", "SoftmaxCrossEntropyLoss"),
    refusing(
        _misfit,
        Rule(
            choices={"reduction": ("none", "sum", "mean")},
            rewrites=[_loss],
            needs_cpu=_has_stray_labels,
        ),
    ),
)
