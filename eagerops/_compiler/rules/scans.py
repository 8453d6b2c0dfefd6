"""Running totals."""

from __future__ import annotations

import math
from collections.abc import Callable

import numpy as np

from eagerops import _dtypes as dt
from eagerops._compiler.formulas import log_add_exp
from eagerops._compiler.graph import Graph
from eagerops._compiler.input_class import LONG, SHORT, UNKNOWN, InputClass
from eagerops._compiler.node import Node
from eagerops._compiler.rules import accumulation
from eagerops._compiler.rules.inputs import shape_at
from eagerops._compiler.rules.rule import Inputs, Rule, fallback, rewrite
from eagerops._compiler.value import Value
from eagerops._compiler.widening import Widening
from eagerops._runtime.memory import Buffer, on_host


def _classify(node: Node, inputs: Inputs) -> InputClass:
    shape, axis = shape_at(inputs, 0), inputs[1] if len(inputs) > 1 else None
    if not isinstance(axis, np.ndarray | Buffer) or axis.dtype not in dt.INTEGERS:
        return UNKNOWN
    if getattr(inputs[0], "dtype", None) not in accumulation.SINGLE_OR_LESS:
        return SHORT
    lengths = [shape[at] for at in on_host(axis).ravel().tolist() if -len(shape) <= at < len(shape)]
    return LONG if math.prod(lengths) > accumulation.LONG_SUM else SHORT


@accumulation.long_contraction
def _long_cum_sum(g: Graph, node: Node) -> Value:
    x, axis = node.present
    return g.Squeeze(g.Gather(g.Shape(x), axis)) > accumulation.LONG_SUM


@rewrite(dtypes=[dt.float32, dt.float64], fault=False)
def _log_cum_sum_exp(g: Graph, node: Node) -> Value:
    # The function body takes one step for each element; doubling takes one for each bit.
    (x,) = node.present
    return _doubling_scan(g, x, g.constant([node["axis"]]), -math.inf, log_add_exp)


def cum_prod(g: Graph, node: Node) -> Value:
    x, axis = node.present[0], g.Reshape(node.present[1].astype(dt.int64), [1])
    backwards = ([-1], [-(2**62)], axis, [-1])
    if node["reverse"]:
        x = g.Slice(x, *backwards)
    if node["exclusive"]:
        x = g.Slice(g.Pad(x, [1, 0], 1, axis), [0], [-1], axis)
    x = _doubling_scan(g, x, axis, 1, lambda _, a, b: a * b)
    return g.Slice(x, *backwards) if node["reverse"] else x


_cum_prod = fallback(dtypes=[dt.float32, dt.float64, dt.int32, dt.int64])(cum_prod)


def _doubling_scan(
    g: Graph, x: Value, axis: Value, neutral: float, combine: Callable[[Graph, Value, Value], Value]
) -> Value:
    length = g.Gather(g.Shape(x), axis)

    def step(g: Graph, partial: Value, reach: Value) -> list[Value]:
        padded = g.Pad(partial, g.Concat(reach, [0], axis=0), neutral, axis)
        earlier = g.Slice(padded, [0], length, axis)
        return [g.Squeeze(reach * 2 < length), combine(g, partial, earlier), reach * 2]

    return g.repeat(step, x, g.constant([1]))[0]


RULES = {
    "CumProd": Rule(fallbacks=[_cum_prod], widening=Widening.MODULAR),
    "CumSum": Rule(
        classify=_classify,
        rewrites=[_long_cum_sum, accumulation.halves_in_float32],
        widening=Widening.MODULAR,
    ),
    "LogCumSumExp": Rule(rewrites=[_log_cum_sum_exp]),
}
