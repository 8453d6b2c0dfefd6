"""Resize as a weighted sum of gathered pixels along each axis, for any dtype and any attributes.

The positions and weights are made of shapes alone, so the host works them out, in float64.
"""

from __future__ import annotations

from functools import partial
from typing import NamedTuple

from eagerops import _dtypes as dt
from eagerops._compiler.graph import Graph
from eagerops._compiler.input_class import SHORT
from eagerops._compiler.node import Node
from eagerops._compiler.rules.inputs import require
from eagerops._compiler.value import Value
from eagerops._dtypes import DType

TRANSFORMATIONS = (
    "half_pixel",
    "half_pixel_symmetric",
    "pytorch_half_pixel",
    "align_corners",
    "asymmetric",
    "tf_crop_and_resize",
)
# A position that is this close to a tie is one, but for float64's rounding.
_NOISE = 1e-9


class Lengths(NamedTuple):
    """What happens to one axis, as float64 scalars."""

    old: Value
    new: Value
    scale: Value
    # The part to crop, as shares of the axis.
    start: Value
    end: Value


def crops(node: Node) -> bool:
    return bool(node["coordinate_transformation_mode"] == "tf_crop_and_resize")


def lengths_of(g: Graph, node: Node, axes: list[int]) -> dict[int, Lengths]:
    x, roi, scales, sizes = (node.optional(at) for at in range(4))
    count = len(axes)
    old = g.Gather(g.Shape(x), axes).astype(dt.float64)
    if sizes:
        new = g.Reshape(sizes, [count]).astype(dt.float64)
        scale = g.Where(new.equals(old), 1, new / old)
        if (policy := node["keep_aspect_ratio_policy"]) != "stretch":
            common = g.ReduceMin(scale) if policy == "not_larger" else g.ReduceMax(scale)
            scale = g.Gather(common, [0] * count)
            new = g.Floor(scale * old + 0.5)
    else:
        scales = g.Reshape(scales, [count])
        # In float32, as shape inference and the kernels have it.
        new = g.Floor(old.astype(dt.float32) * scales).astype(dt.float64)
        scale = scales.astype(dt.float64)
    if roi and crops(node):
        bounds = g.Reshape(roi, [2, count]).astype(dt.float64)
        start, end = g.Gather(bounds, 0), g.Gather(bounds, 1)
    else:
        start, end = old * 0, old * 0 + 1
    return {
        axis: Lengths(*(g.Gather(each, at) for each in (old, new, scale, start, end)))
        for at, axis in enumerate(axes)
    }


def resized(g: Graph, node: Node, axes: list[int], changing: list[int], certainly: bool) -> Value:
    """`changing` has those of the node's axes that may change, or that `certainly` do."""
    y, lengths = node.present[0], lengths_of(g, node, axes)
    for axis in changing:
        each = lengths[axis]
        along = partial(_along, node=node, x=y, axis=axis, lengths=each)
        if certainly or node["mode"] == "nearest":
            y = along(g)
        else:  # Weights of 0 would cost time, and spread NaN.
            stays = each.scale.equals(1) & each.start.equals(0) & each.end.equals(1)
            y = g.branch(stays, partial(_itself, y), along)
    for axis in changing if crops(node) else ():
        places = _places(g, node, lengths[axis])
        outside = (places < -_NOISE) | (places > lengths[axis].old - 1 + _NOISE)
        fill = g.constant(node["extrapolation_value"], dt.float32)
        fill = fill.astype(y.dtype) if y.dtype == dt.bool_ else rounded_to(g, fill, y.dtype)
        y = g.Where(_facing(g, outside, y.rank - axis - 1), fill, y)
    return y


def _itself(x: Value, g: Graph) -> Value:
    return x


def _facing(g: Graph, x: Value, trailing: int) -> Value:
    return g.Unsqueeze(x, list(range(-trailing, 0))) if trailing else x


def _places(g: Graph, node: Node, lengths: Lengths) -> Value:
    """Where each new pixel lies among the old ones."""
    (old, new, scale, start, end), name = lengths, node["coordinate_transformation_mode"]
    require(name in TRANSFORMATIONS, f"{name!r} is no longer a coordinate_transformation_mode")
    steps = g.index_range(0, new.astype(dt.int64)).astype(dt.float64)
    if name == "asymmetric":
        return steps / scale
    if name in ("align_corners", "tf_crop_and_resize"):
        places = steps * (end - start) * (old - 1) / g.Max(new - 1, 1) + start * (old - 1)
        return g.Where(new > 1, places, (start + end) / 2 * (old - 1)) if crops(node) else places
    centres = (steps + 0.5) / scale - 0.5
    if name == "half_pixel_symmetric":
        return centres + (old - new / scale) / 2
    return g.Where(new > 1, centres, 0) if name == "pytorch_half_pixel" else centres


def _along(g: Graph, node: Node, x: Value, axis: int, lengths: Lengths) -> Value:
    places, last = _places(g, node, lengths), lengths.old - 1

    def pixels(taps: Value) -> Value:
        return g.Gather(x, g.Max(g.Min(taps, last), 0).astype(dt.int64), axis=axis)

    if node["mode"] == "nearest":
        return pixels(_nearest(g, places, node["nearest_mode"])).known_as(x.type)
    radius = 1 if node["mode"] == "linear" else 2
    # Antialiasing widens the filter by as much as the axis shrinks.
    squeeze = g.Min(lengths.scale, 1) if node["antialias"] else g.constant(1.0)
    reach = g.Where(lengths.new > 0, g.Ceil(radius / squeeze), 1).astype(dt.int64)
    places = g.Unsqueeze(places, [1])
    taps = g.Floor(places) + g.index_range(1 - reach, reach + 1).astype(dt.float64)
    distance = abs(taps - places) * squeeze
    weights = g.Max(1 - distance, 0) if radius == 1 else _cubic(g, distance, node["cubic_coeff_a"])
    if node["exclude_outside"]:
        weights = g.Where((taps < 0) | (taps > last), 0, weights)
    weights = weights / g.ReduceSum(weights, [1])
    terms = pixels(taps) * _facing(g, weights.astype(x.dtype), x.rank - axis - 1)
    return g.ReduceSum(terms, [axis + 1], keepdims=0, input_class=SHORT).known_as(x.type)


def _nearest(g: Graph, places: Value, mode: str) -> Value:
    half = 0.5 * mode.startswith("round")
    if mode in ("floor", "round_prefer_ceil"):
        return g.Floor(places + (half + _NOISE))
    return g.Ceil(places - (half + _NOISE))


def _cubic(g: Graph, distance: Value, a: float) -> Value:
    near = (distance * (a + 2) - (a + 3)) * distance * distance + 1
    far = (((distance - 5) * distance + 8) * distance - 4) * a
    return g.Where(distance <= 1, near, g.Where(distance < 2, far, 0))


def rounded_to(g: Graph, y: Value, dtype: DType) -> Value:
    """Interpolated values in the dtype of the pixels, which for integers saturates."""
    if dtype not in dt.INTEGERS:
        return y.astype(dtype)
    lowest, highest = dt.limits(dtype)
    whole = g.Clip(g.Round(y), float(lowest), float(highest)).astype(dtype)
    if dtype.itemsize < y.dtype.itemsize:
        return whole
    return g.Where(y < float(highest), whole, highest)  # As a float, the limit is one too high.
