"""Ops that select and place values."""

from __future__ import annotations

import numpy as np

from eagerops import _dtypes as dt
from eagerops._compiler.formulas import (
    floor_quotient,
)
from eagerops._compiler.graph import Graph
from eagerops._compiler.node import Node
from eagerops._compiler.rules import explanations
from eagerops._compiler.rules.inputs import size_limit
from eagerops._compiler.rules.rule import (
    Inputs,
    Rule,
    fallback,
    rewrite,
    when,
)
from eagerops._compiler.target import Providers
from eagerops._compiler.value import Value
from eagerops._compiler.widening import Widening
from eagerops._errors import (
    Error,
)


@rewrite(dtypes=[dt.float16, dt.bfloat16], on=Providers.CPU)
def _half_precision_scatter(g: Graph, node: Node) -> Value | None:
    # The kernel accepts a reduction in these dtypes, and refuses only when it runs.
    if node["reduction"] == "none":
        return None
    data, indices, updates = node.present
    (wide,) = g.emit(node.on(data.astype(dt.float32), indices, updates.astype(dt.float32)))
    return wide.astype(data.dtype)


@fallback()
def _scatter_mean(g: Graph, node: Node) -> Value | None:
    if node["reduction"] != "mean":
        return None
    data, indices, updates = node.present
    if data.dtype not in dt.FLOATS | dt.INTEGERS:
        return None

    def total(data: Value, updates: Value) -> Value:
        return g.emit(node.on(data, indices, updates, reduction="add"))[0]

    wide = (
        dt.float64
        if data.dtype in dt.FLOATS
        else dt.uint64
        if data.dtype in dt.UNSIGNED
        else dt.int64
    )
    count = total(g.full_like(data, 1, wide), g.full_like(updates, 1, wide))
    if node.op_type == "ScatterND":
        update_count = g.GatherND(count, indices)
    else:
        update_count = g.GatherElements(count, indices, axis=node["axis"])
    old, new = data.astype(wide), updates.astype(wide)
    if wide == dt.float64:
        # Dividing first cannot overflow, and dividing last cannot underflow.
        late, early = total(old, new) / count, total(old / count, new / update_count)
        return g.Where(g.IsInf(late) | g.IsNaN(late), early, late).astype(data.dtype)
    # Quotients and remainders are summed apart, since the sum itself may not fit.
    quotients = total(floor_quotient(g, old, count), floor_quotient(g, new, update_count))
    remainders = total(g.Mod(old, count), g.Mod(new, update_count))
    return (quotients + remainders / count).astype(data.dtype)


def _scatter_widening(node: Node) -> Widening:
    by_reduction = {"none": Widening.MOVES, "max": Widening.ORDERS, "min": Widening.ORDERS}
    return by_reduction.get(node["reduction"] or "none", Widening.MODULAR)


def _index_is_out_of_range(node: Node, inputs: Inputs) -> bool:
    # GPU kernels clamp or skip such an index, where the CPU's report it. Reading indices that are
    # on the device would stall it.
    x, indices = inputs[:2]
    if type(indices) is not np.ndarray or not indices.size:
        return False
    if node["axis"] is not None:
        lengths = x.shape[node["axis"]]
    else:
        lengths = np.array(x.shape[node["batch_dims"] or 0 :][: indices.shape[-1]])
        if lengths.size != indices.shape[-1]:
            return True
    return bool(((indices < -lengths) | (indices >= lengths)).any())


def _explain_index(node: Node, inputs: Inputs) -> Error | None:
    (x, indices), axis = inputs, node["axis"]
    if not -x.ndim <= axis < x.ndim:
        return None
    return explanations.out_of_bounds(indices, axis, x.shape[axis])


@fallback()
def _one_hot(g: Graph, node: Node) -> Value:
    # ORT has kernels for only a few of the combinations of its three dtypes.
    indices, depth, values = node.present
    depth = g.Reshape(depth.astype(dt.int64), g.constant([], dt.int64))
    axis = node["axis"] % (indices.rank + 1)
    wanted = g.Unsqueeze(indices.astype(dt.int64), [axis])
    classes = g.Reshape(g.Range(0, depth, 1), [-1] + [1] * (indices.rank - axis))
    hot = wanted.equals(classes) | wanted.equals(classes - depth)
    return g.Gather(values, hot.astype(dt.int32))


@fallback()
def _trilu(g: Graph, node: Node) -> Value:
    x, k = node.present[0], node.optional(1) or 0
    offset = g.positions(x, -1) - g.positions(x, -2)
    blank = "" if x.dtype == dt.string else 0
    return g.Where(offset >= k if node["upper"] else offset <= k, x, blank)


RULES = {
    **dict.fromkeys(("Compress", "ReverseSequence"), Rule(widening=Widening.MOVES)),
    **dict.fromkeys(
        ("Gather", "GatherElements"),
        Rule(widening=Widening.MOVES, needs_cpu=_index_is_out_of_range, explain=_explain_index),
    ),
    "GatherND": Rule(widening=Widening.MOVES, needs_cpu=_index_is_out_of_range),
    "OneHot": Rule(fallbacks=[_one_hot], widening=Widening.MOVES, checks=[size_limit(1)]),
    **dict.fromkeys(
        ("ScatterElements", "ScatterND"),
        Rule(
            choices={"reduction": ("none", "add", "mul", "max", "min", "mean")},
            rewrites=[_half_precision_scatter],
            changed_in={
                16: when("reduction", "add", "mul"),
                18: when("reduction", "max", "min"),
                29: when("reduction", "mean"),
            },
            fallbacks=[_scatter_mean],
            widening=_scatter_widening,
            needs_cpu=_index_is_out_of_range,
        ),
    ),
    "TensorScatter": Rule(choices={"mode": ("linear", "circular")}, widening=Widening.MOVES),
    "Trilu": Rule(fallbacks=[_trilu], widening=Widening.MOVES),
}
