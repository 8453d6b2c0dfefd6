"""Ops that select and place values."""

from __future__ import annotations

import math
from dataclasses import replace
from typing import Any

import numpy as np

from eagerops import _dtypes as dt
from eagerops._compiler.formulas import floor_quotient
from eagerops._compiler.graph import Graph
from eagerops._compiler.input_class import UNKNOWN, InputClass
from eagerops._compiler.node import Node
from eagerops._compiler.rules import explanations
from eagerops._compiler.rules.inputs import require, shapes_fit, size_limit
from eagerops._compiler.rules.rule import (
    FLOATS,
    Inputs,
    Rule,
    Shapes,
    check,
    fallback,
    rewrite,
    when,
)
from eagerops._compiler.target import Providers
from eagerops._compiler.types import Type
from eagerops._compiler.value import Value
from eagerops._compiler.widening import Widening
from eagerops._errors import Error
from eagerops._runtime.memory import on_host
from eagerops._runtime.pool import LARGE


@rewrite(dtypes=[dt.float16, dt.bfloat16], on=Providers.CPU)
def _half_precision_scatter(g: Graph, node: Node) -> Value | None:
    # The kernel accepts a reduction in these dtypes, and refuses only when it runs.
    if node["reduction"] == "none":
        return None
    data, indices, updates = node.present
    (wide,) = g.emit(node.on(data.astype(dt.float32), indices, updates.astype(dt.float32)))
    return wide.astype(data.dtype)


@rewrite(dtypes=[dt.bool_], on=Providers.CPU)
def _bool_scatter(g: Graph, node: Node) -> list[Value] | None:
    # The kernel accepts max and min, and refuses only when it runs. They are its add and mul.
    same = {"max": "add", "min": "mul"}.get(node["reduction"])
    return g.emit(node.on(*node.inputs, reduction=same)) if same else None


@rewrite(dtypes=FLOATS, strict_only=True)
def _scatter_extreme_with_nan(g: Graph, node: Node) -> Value | None:
    # The kernels keep a NaN or not, by where it stands. Multiplying by it brings it back.
    if node["reduction"] not in ("max", "min"):
        return None
    data, indices, updates = node.present
    meets_nan = g.IsNaN(updates) | g.IsNaN(_addressed(g, node, data))
    factors = g.Where(meets_nan, g.constant(math.nan, data.dtype), 1)
    return g.emit(node.on(g.emit(node)[0], indices, factors, reduction="mul"))[0]


def _addressed(g: Graph, node: Node, data: Value) -> Value:
    """The element of `data` that each update of a scatter goes to."""
    indices = node.present[1]
    if node.op_type == "ScatterElements":
        return g.GatherElements(data, indices, axis=node["axis"])
    return data if _depth(node) == 0 else g.GatherND(data, indices)


@rewrite(on=Providers.CPU, fault=False)
def _gather_from_vector(g: Graph, node: Node) -> Value | None:
    # Gather calls memcpy for each element, and takes eight times as long as GatherElements.
    x, indices = node.present
    if x.on_host or x.type.rank != 1 or not indices.type.rank or node["axis"] not in (0, -1):
        return None
    if indices.rank == 1:
        return g.GatherElements(x, indices)
    found = g.GatherElements(x, g.Reshape(indices, [-1]))
    return g.Reshape(found, g.Shape(indices), allowzero=1).known_as(Type(x.dtype, indices.rank))


def _scatter_class(node: Node, inputs: Inputs) -> InputClass:
    if node["reduction"] in (None, "none"):
        return UNKNOWN
    return InputClass(large=sum(getattr(x, "size", 0) for x in inputs) >= LARGE)


@rewrite(on=Providers.CPU)
def _scatter_rows_without_races(g: Graph, node: Node) -> Value | None:
    # ScatterND shares the updates out among threads, which lose each other's writes to one place.
    # ScatterElements gives each place to one thread.
    if node["reduction"] == "none" or node.input_class.large is False or _depth(node) is None:
        return None
    return _by_scatter_elements(g, node)


@rewrite(on=Providers.WEBGPU)
def _scatter_into_the_whole(g: Graph, node: Node) -> Value | None:
    # The kernel takes tuples of no indices for no updates.
    return _by_scatter_elements(g, node) if _depth(node) == 0 else None


def _depth(node: Node) -> int | None:
    """How many axes of its data each index tuple of a ScatterND addresses."""
    data, indices, updates = (x.type.rank for x in node.present)
    return data + indices - 1 - updates if data and indices and updates is not None else None


def _by_scatter_elements(g: Graph, node: Node) -> Value:
    (data, indices, updates), depth = node.present, _depth(node) or 0
    require(0 <= depth <= data.rank, "the ranks of data, indices and updates do not fit together")
    table, changes = g.Flatten(data, axis=depth), g.Flatten(updates, axis=indices.rank - 1)
    rows = g.constant(0, dt.int32)
    if depth:
        numbers = g.Reshape(g.positions(table, 0), g.Shape(data, end=depth), allowzero=1)
        found = g.GatherND(numbers.known_as(Type(dt.int64, depth)), indices.astype(dt.int64))
        rows = g.Flatten(found, axis=indices.rank - 1)
    places = g.Expand(rows, g.Shape(changes))
    scattered = g.ScatterElements(table, places, changes, reduction=node["reduction"])
    return g.Reshape(scattered, g.Shape(data), allowzero=1).known_as(data.type)


def _scatter_misfit(node: Node, shapes: Shapes) -> str:
    data, indices, updates = shapes
    if not indices or indices[-1] > len(data):
        return "the last axis of indices cannot be longer than the rank of data"
    wanted = (*indices[:-1], *data[indices[-1] :])
    return "" if updates == wanted else f"updates must have the shape {list(wanted)}"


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
    update_count = _addressed(g, node, count)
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
        return not x.size
    if node["axis"] is not None:
        lengths = x.shape[node["axis"]]
    else:
        lengths = np.array(x.shape[node["batch_dims"] or 0 :][: indices.shape[-1]])
        if lengths.size != indices.shape[-1]:
            return True
    return bool(((indices < -lengths) | (indices >= lengths)).any())


def _elements_misfit(node: Node, shapes: Shapes) -> str:
    # WebGPU reads and writes past the end of the other axes.
    data, indices, *updates = shapes
    if any(shape != indices for shape in updates):
        return "indices and updates must have one shape"
    others = (
        pair
        for at, pair in enumerate(zip(indices, data, strict=False))
        if node["axis"] not in (at, at - len(data))
    )
    if len(indices) == len(data) and all(own <= length for own, length in others):
        return ""
    return f"apart from axis {node['axis']}, indices must lie within the shape of data"


def _elements_need_cpu(node: Node, inputs: Inputs) -> bool:
    # The CPU's kernels report these, and the hot path there goes without a check.
    misfit = _elements_misfit(node, [x.shape for x in inputs])
    return bool(misfit) or _index_is_out_of_range(node, inputs)


def _batch_misfit(node: Node, shapes: Shapes) -> str:
    # The kernel takes any batch whose size is a multiple of the data's.
    data, indices = (shape[: node["batch_dims"] or 0] for shape in shapes)
    return "" if data == indices else f"the batch axes differ ({list(data)} and {list(indices)})"


def _mask_misfit(node: Node, shapes: Shapes) -> str:
    # The kernel ignores the rest of a mask that is too long.
    x, mask = shapes
    length = math.prod(x if node["axis"] is None else x[node["axis"] :][:1])
    return "" if math.prod(mask) <= length else f"the condition is longer than the axis ({length})"


@check()
def _selects_within_axis(node: Node, x: Any, mask: Any) -> None:
    # As for NumPy, the rest of a mask may be false.
    if cause := _mask_misfit(node, (x.shape, mask.shape)):
        last = on_host(mask).tobytes().rstrip(b"\0")
        require(not _mask_misfit(node, (x.shape, (len(last),))), cause)


def _one_hot_misfit(node: Node, shapes: Shapes) -> str:
    return "" if shapes[2] == (2,) else "values must be the pair [off, on]"


def _has_stray_lengths(node: Node, inputs: Inputs) -> bool:
    # CUDA takes a length beyond the axis, where the CPU raises.
    lengths, steps = on_host(inputs[1]), math.prod(inputs[0].shape[node["time_axis"] :][:1])
    return bool(((lengths < 0) | (lengths > steps)).any())


def _explain_index(node: Node, inputs: Inputs) -> Error | None:
    (x, indices), axis = inputs, node["axis"]
    if not -x.ndim <= axis < x.ndim:
        return None
    return explanations.out_of_bounds(indices, axis, x.shape[axis])


@rewrite(dtypes=FLOATS, on=Providers.CPU, before=(1, 32))
def _one_hot_of_fractions(g: Graph, node: Node) -> list[Value]:
    # The kernel counts -0.5 from the end, where it is to be truncated to 0 first.
    return g.emit(node.on(node.present[0].astype(dt.int64), *node.inputs[1:]))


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


@rewrite(on=Providers.CUDA)
def _far_diagonal(g: Graph, node: Node) -> list[Value] | None:
    # The kernel adds k to a row's number, which can overflow.
    k = node.optional(1)
    return g.emit(node.on(node.present[0], g.Max(g.Min(k, 2**30), -(2**30)))) if k else None


@fallback()
def _trilu(g: Graph, node: Node) -> Value:
    x, k = node.present[0], node.optional(1) or 0
    offset = g.positions(x, -1) - g.positions(x, -2)
    blank = "" if x.dtype == dt.string else 0
    return g.Where(offset >= k if node["upper"] else offset <= k, x, blank)


_GATHER = Rule(widening=Widening.MOVES, needs_cpu=_index_is_out_of_range, explain=_explain_index)
_SCATTER = Rule(
    choices={"reduction": ("none", "add", "mul", "max", "min", "mean")},
    rewrites=[_half_precision_scatter, _bool_scatter, _scatter_extreme_with_nan],
    changed_in={
        16: when("reduction", "add", "mul"),
        18: when("reduction", "max", "min"),
        29: when("reduction", "mean"),
    },
    fallbacks=[_scatter_mean],
    widening=_scatter_widening,
    needs_cpu=_index_is_out_of_range,
)

RULES = {
    "Compress": Rule(
        widening=Widening.MOVES, checks=[_selects_within_axis], shape_misfit=_mask_misfit
    ),
    "Gather": replace(_GATHER, rewrites=[_gather_from_vector]),
    "GatherElements": replace(_GATHER, needs_cpu=_elements_need_cpu, shape_misfit=_elements_misfit),
    "GatherND": Rule(
        widening=Widening.MOVES,
        checks=[shapes_fit(_batch_misfit)],
        shape_misfit=_batch_misfit,
        needs_cpu=_index_is_out_of_range,
    ),
    "OneHot": Rule(
        rewrites=[_one_hot_of_fractions],
        fallbacks=[_one_hot],
        widening=Widening.MOVES,
        checks=[size_limit(1), shapes_fit(_one_hot_misfit)],
        shape_misfit=_one_hot_misfit,
    ),
    "ReverseSequence": Rule(widening=Widening.MOVES, needs_cpu=_has_stray_lengths),
    "ScatterElements": replace(
        _SCATTER, needs_cpu=_elements_need_cpu, shape_misfit=_elements_misfit
    ),
    "ScatterND": replace(
        _SCATTER,
        classify=_scatter_class,
        rewrites=[*_SCATTER.rewrites, _scatter_rows_without_races, _scatter_into_the_whole],
        checks=[shapes_fit(_scatter_misfit)],
        shape_misfit=_scatter_misfit,
    ),
    "TensorScatter": Rule(choices={"mode": ("linear", "circular")}, widening=Widening.MOVES),
    "Trilu": Rule(rewrites=[_far_diagonal], fallbacks=[_trilu], widening=Widening.MOVES),
}
