"""Resize and Upsample.

ORT's kernels interpolate float32 along the last axes of an image, and rightly only if some length
changes and nothing is cropped. Other calls are brought into that form, or else go to
`interpolation`, which is right for any call and slower.
"""

from __future__ import annotations

import functools
import math
import operator
from typing import Any

import numpy as np

from eagerops import _dtypes as dt
from eagerops._compiler.graph import Graph
from eagerops._compiler.input_class import UNKNOWN, InputClass
from eagerops._compiler.node import Node
from eagerops._compiler.rules import interpolation
from eagerops._compiler.rules.fitting import Shape, must_be, refusing
from eagerops._compiler.rules.inputs import BEYOND_ANY_MEMORY, require, shape_at, size_limit
from eagerops._compiler.rules.rule import Inputs, Rule, always, check, fallback, rewrite, when
from eagerops._compiler.target import Providers
from eagerops._compiler.types import Type
from eagerops._compiler.value import Value
from eagerops._errors import OutOfMemoryError
from eagerops._runtime.memory import on_host

# How many axes the kernels interpolate.
_MOST_AXES = {"linear": 3, "cubic": 2}


def _stretches(node: Node) -> bool:
    return node["keep_aspect_ratio_policy"] in ("stretch", None)


def _classify(node: Node, inputs: Inputs) -> InputClass:
    shape, by_size = shape_at(inputs, 0), any(shape_at(inputs, 3))
    if interpolation.crops(node) or not _stretches(node) or not any(shape_at(inputs, 2 + by_size)):
        return UNKNOWN
    given = on_host(inputs[2 + by_size]).ravel().tolist()
    axes = node["axes"] or range(len(shape))
    if len(given) != len(axes) or not -len(shape) <= min(axes) <= max(axes) < len(shape):
        return UNKNOWN
    changed, is_awkward = [], False
    for axis, each in zip(axes, given, strict=True):
        length = shape[axis]
        if each != (length if by_size else 1):
            changed.append(axis % len(shape))
            is_awkward |= not length or _is_awkward(
                node, each / length if by_size else each, length
            )
    return InputClass(axes=tuple(changed), awkward_scale=is_awkward)


def _is_awkward(node: Node, scale: float, length: int) -> bool:
    if node["mode"] == "nearest":
        # Any other scale rounds a float32 position, which may then fall on the wrong side of a tie.
        is_exact = (
            math.frexp(scale)[0] == 0.5
            and node["coordinate_transformation_mode"] != "align_corners"
        )
        return not is_exact
    return scale > 1 and scale * length < length + 1 - 1e-9


@rewrite()
def _resize(g: Graph, node: Node) -> Value:
    # The kernels copy the input if no length changes, truncate integers, ignore negative axes when
    # they keep the aspect ratio, and miss the nearest pixel at a tie. WebGPU's takes any input for
    # one with its channels first.
    x, roi, scales, sizes = node.present[0], *(node.optional(at) for at in (1, 2, 3))
    require(scales or sizes, "give scales or sizes")
    if not (scales and sizes):
        return _resized(g, node)

    # One of them is empty.
    def by_size(g: Graph) -> Value:
        return _resized(g, node.on(x, roi, None, sizes))

    def by_scale(g: Graph) -> Value:
        return _resized(g, node.on(x, roi, scales))

    return (
        by_size(g) if scales.static_shape == [0] else g.branch(g.Size(sizes) > 0, by_size, by_scale)
    )


def _axes_of(node: Node) -> list[int]:
    x = node.present[0]
    listed = node["axes"] or range(x.rank)
    require(x.rank, "the input must have at least one axis")
    require(all(-x.rank <= axis < x.rank for axis in listed), "an axis is out of range")
    axes = [axis % x.rank for axis in listed]
    require(len({*axes}) == len(axes), "an axis is listed twice")
    return axes


def _resized(g: Graph, node: Node) -> Value:
    x, axes = node.present[0], _axes_of(node)
    if node["mode"] == "nearest":
        require(not node["antialias"], "antialias does not apply to mode 'nearest'")
        return _by_kernel_if_right(g, node, axes)
    is_wide = x.dtype.itemsize > 2 and x.dtype != dt.float32
    y = x.astype(dt.float64 if is_wide else dt.float32)
    y = _by_kernel_if_right(g, node.on(y, *node.inputs[1:]), axes)
    return interpolation.rounded_to(g, y, x.dtype)


def _by_kernel_if_right(g: Graph, node: Node, axes: list[int]) -> Value:
    known = node.input_class if node.input_class.axes is not None else _class_in_graph(node, axes)
    changing, is_known = sorted(axes if known.axes is None else known.axes), known.axes is not None

    def in_general(g: Graph) -> Value:
        return interpolation.resized(g, node, axes, changing, certainly=is_known)

    if not changing:
        return node.present[0]
    if known.awkward_scale or not _has_kernel(g, node, is_known):
        return in_general(g)
    taken = changing if is_known or not _stretches(node) else _likely_axes(node, changing)
    if len(taken) > _MOST_AXES.get(node["mode"], len(taken)):
        return in_general(g)
    if is_known or (taken == changing and node.optional(3) and _stretches(node)):
        return _by_kernel(g, node, axes, taken)
    # The class of the input is not known, so the graph has to look.
    tests = [
        each.scale.equals(1) | ~each.new.equals(each.old) if axis in taken else each.scale.equals(1)
        for axis, each in interpolation.lengths_of(g, node, axes).items()
    ]
    is_right = functools.reduce(operator.and_, tests)
    return g.branch(is_right, lambda g: _by_kernel(g, node, axes, taken), in_general)


def _class_in_graph(node: Node, axes: list[int]) -> InputClass:
    """Constant scales decide it for every input, unless one is a little over 1."""
    scales = node.optional(2)
    if scales is None or scales.constant is None or interpolation.crops(node):
        return UNKNOWN
    given = scales.constant.ravel().tolist()
    if len(given) != len(axes):
        return UNKNOWN
    changed = {axis: scale for axis, scale in zip(axes, given, strict=True) if scale != 1}
    is_awkward = any(_is_awkward(node, scale, 1) for scale in changed.values())
    if is_awkward and node["mode"] != "nearest":
        return UNKNOWN
    return InputClass(axes=tuple(changed), awkward_scale=is_awkward)


def _likely_axes(node: Node, axes: list[int]) -> list[int]:
    """Those to prepare the kernel for, where any of `axes` may turn out to change."""
    return (axes[2:] if len(axes) > 3 else axes)[-_MOST_AXES[node["mode"]] :]


def _has_kernel(g: Graph, node: Node, is_known: bool) -> bool:
    if interpolation.crops(node):
        return False
    if g.target.provider is Providers.WEBGPU:
        is_odd = node["mode"] == "nearest" and node.present[0].rank != 4
        if is_odd or not _stretches(node):
            return False
    return is_known if node["mode"] == "nearest" else node.dtype == dt.float32


def _by_kernel(g: Graph, node: Node, axes: list[int], taken: list[int]) -> Value:
    """Resizes the axes `taken`, as the last ones of an image."""
    x, count = node.present[0], len(taken)
    is_image = x.rank in (4, 5) and taken[0] >= 2 and x.rank - 2 <= _MOST_AXES.get(node["mode"], 3)
    if node["mode"] == "nearest" or is_image:
        return _kernel(g, node, x, axes, dict(zip(taken, taken, strict=True)))
    order = [*(axis for axis in range(x.rank) if axis not in taken), *taken]
    is_in_order = order == sorted(order)
    ordered = x if is_in_order else g.Transpose(x, perm=order)
    others = [g.size_of(ordered, at) for at in range(x.rank - count)]
    planes = math.prod(others, start=g.constant([1]))
    leading = g.Concat([1], planes, *[[1]] * (count == 1), axis=0)
    image = g.Reshape(
        ordered, g.Concat(leading, g.Shape(ordered, start=-count), axis=0), allowzero=1
    )
    image = image.known_as(x.type._replace(rank=max(count, 2) + 2))
    y = _kernel(g, node, image, axes, dict(enumerate(taken, image.rank - count)))
    y = g.Reshape(y, g.Concat(*others, g.Shape(y, start=-count), axis=0), allowzero=1).known_as(
        x.type
    )
    return y if is_in_order else g.Transpose(y, perm=np.argsort(order).tolist())


def _kernel(g: Graph, node: Node, x: Value, axes: list[int], sources: dict[int, int]) -> Value:
    """`sources` maps the axes of `x` to resize to those that they were in the node's input."""
    sizes = node.optional(3)
    given = sizes or node.inputs[2]
    assert given is not None
    picks = {at: axes.index(source) for at, source in sources.items()}
    listed = None
    if not _stretches(node):
        listed, given = tuple(picks), g.Gather(given, [*picks.values()])
    elif len(axes) != x.rank or any(at != pick for at, pick in picks.items()):
        unchanged = g.Shape(x) if sizes else g.constant([1] * x.rank, dt.float32)
        places = [picks.get(at, len(axes) + at) for at in range(x.rank)]
        given = g.Gather(g.Concat(given, unchanged, axis=0), places)
    if sizes:
        # Shape inference takes a vector of unknown length for an empty one.
        length = len(listed) if listed else x.rank
        given = g.Reshape(given, [length])
        given.redeclare(Type(dt.int64, 1, length=length))
    inputs = (x, None, None, given) if sizes else (x, None, given)
    # The kernels refuse the attribute where it changes nothing.
    excludes = node["exclude_outside"] if node["mode"] == "cubic" or node["antialias"] else None
    return g.emit(node.on(*inputs, axes=listed, exclude_outside=excludes))[0].known_as(x.type)


@fallback()
def _nearest_by_gathering(g: Graph, node: Node) -> Value | None:
    if node["mode"] != "nearest":
        return None
    axes = _axes_of(node)
    return interpolation.resized(g, node, axes, axes, certainly=False)


@rewrite(any_version=True)
def _old_resize(g: Graph, node: Node) -> Value | None:
    # Upsample and the first Resize have Resize's kernels, and so its faults.
    assert node.schema is not None
    if node.schema.version > 10 or not node.optional(1) or node.present[1].dtype != dt.float32:
        return None
    if node.op_type == "Resize" and node["mode"] == "nearest":
        return None  # It rounds up where it shrinks, which no later version can say.
    x, scales = node.present
    options = {"coordinate_transformation_mode": "asymmetric", "nearest_mode": "floor"}
    return g.Resize(x, None, scales, mode=node["mode"], **options)


def _misfit(node: Node, x: Shape, *others: Shape | None) -> str:
    count = len(node["axes"] or x)
    if node.schema and node.schema.version <= 10:
        return must_be("scales", others[0], count) if others else ""
    roi, scales, sizes = (
        None if each == (0,) else each for each in (*others, None, None, None)[:3]
    )
    if (scales is None) == (sizes is None):
        return "give either scales or sizes"
    if interpolation.crops(node) and (reason := must_be("roi", roi, 2 * count)):
        return reason
    return must_be("scales", scales, count) or must_be("sizes", sizes, count)


def _resized_lengths(node: Node, sizes: list[int]) -> list[int]:
    grows_evenly = node["keep_aspect_ratio_policy"] == "not_smaller"
    return [max(sizes)] * len(sizes) if grows_evenly else sizes


@check()
def _is_possible(
    node: Node, x: Any, roi: Any = None, scales: Any = None, sizes: Any = None
) -> None:
    # Neither `interpolation` nor the shortcut for an unchanged input would notice.
    if sizes is not None and sizes.size:
        require(min(on_host(sizes).ravel().tolist()) >= 0, "sizes must not be negative")
    elif scales is not None:
        factors = on_host(scales).ravel().tolist()
        require(all(0 < each < math.inf for each in factors), "scales must be positive and finite")
        if math.prod(max(each, 1) for each in factors) * max(x.size, 1) > BEYOND_ANY_MEMORY:
            raise OutOfMemoryError("the result does not fit in memory")


RULES = {
    "Resize": refusing(
        _misfit,
        Rule(
            choices={
                "coordinate_transformation_mode": (
                    *interpolation.TRANSFORMATIONS,
                    "tf_half_pixel_for_nn",
                ),
                "keep_aspect_ratio_policy": ("stretch", "not_larger", "not_smaller"),
                "mode": ("nearest", "linear", "cubic"),
                "nearest_mode": ("round_prefer_floor", "round_prefer_ceil", "floor", "ceil"),
            },
            classify=_classify,
            rewrites=[_resize, _old_resize],
            changed_in={
                11: always,
                13: when("coordinate_transformation_mode", "tf_half_pixel_for_nn"),
                19: when("coordinate_transformation_mode", "half_pixel_symmetric"),
            },
            fallbacks=[_nearest_by_gathering],
            checks=[size_limit(3, _resized_lengths), _is_possible],
        ),
    ),
    "Upsample": refusing(_misfit, Rule(rewrites=[_old_resize])),
}
