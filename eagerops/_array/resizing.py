"""Interpolating images and signals to a new size."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Literal, TypeAlias

from eagerops import _dtypes as dt
from eagerops._array.composite import (
    axes_in,
    composite,
    scalar,
    tensor,
)
from eagerops._array.sizes import (
    integers,
    none_is_empty,
    shape_from,
    shapes_hold,
)
from eagerops._array.statistics import Positions
from eagerops._compiler.graph import Graph
from eagerops._compiler.rules.interpolation import rounded_to
from eagerops._compiler.value import Value
from eagerops._core.access import element_count, is_traced
from eagerops._core.tensor import Tensor, describe
from eagerops._errors import InvalidValueError, UnsupportedError
from eagerops._typing import Axis, ShapeLike, TensorLike

ResizeMode: TypeAlias = Literal["nearest", "linear", "bilinear", "trilinear", "cubic", "bicubic"]


_RESIZE_MODES = {
    "nearest": "nearest",
    "linear": "linear",
    "bilinear": "linear",
    "trilinear": "linear",
    "cubic": "cubic",
    "bicubic": "cubic",
}


@composite("resize", data_inputs=1)
def _resize_nearest(g: Graph, x: Value, *size: Value, axes: Positions) -> Value:
    # Not Resize, which divides by the inverse scale, and so picks other pixels than PyTorch does.
    for axis, new in sorted(zip(axes, size, strict=True), key=lambda pair: pair[0]):
        old = scalar(g, g.size_of(x, axis))
        scale = old.astype(dt.float32) / new.astype(dt.float32)
        places = (g.index_range(0, new).astype(dt.float32) * scale).astype(dt.int64)
        x = g.Gather(x, g.Min(places, old - 1), axis=axis)
    return x


@composite("resize", data_inputs=1)
def _resize(
    g: Graph,
    x: Value,
    size: Value,
    *,
    axes: Positions,
    mode: str,
    align_corners: bool,
    antialias: bool,
) -> Value:
    resized = g.Resize(
        x.astype(dt.float32),
        None,
        None,
        size,
        axes=axes,
        mode=mode,
        antialias=antialias,
        cubic_coeff_a=-0.5 if antialias else -0.75,
        exclude_outside=antialias,
        coordinate_transformation_mode="align_corners" if align_corners else "half_pixel",
    )
    return rounded_to(g, resized, x.dtype)


def resize(
    x: TensorLike,
    /,
    size: ShapeLike,
    mode: ResizeMode = "linear",
    *,
    axes: Sequence[Axis] | None = None,
    align_corners: bool = False,
    antialias: bool = False,
) -> Tensor:
    """`x` interpolated to a new size, as by PyTorch's `interpolate`.

    This is not NumPy's `resize`, which repeats elements. The last axes are resized unless `axes`
    names others, so an image with its channels last needs `axes=(0, 1)`. Interpolation is done in
    float32, and the result has the dtype of `x`.

    Args:
        x: An image, a batch of them, a signal or a volume.
        size: One to three new lengths, in the order of the axes: height before width, unlike in PIL
            and OpenCV. A single number is the length of every axis after batch and channels.
        mode: "nearest", "linear" or "cubic". PyTorch's "bilinear", "trilinear" and "bicubic" are
            other names for these.
        axes: The axes to resize; by default, the last ones.
        align_corners: Whether the centres of the corner elements stay in place, and not the edges.
        antialias: Whether to average over the elements that shrink into one, as PIL does.

    Examples:
        >>> eo.resize([[0.0, 4.0]], (1, 4))
        Tensor([[0., 1., 3., 4.]], dtype=float64)
        >>> eo.resize(eo.zeros((48, 64, 3), eo.uint8), (24, 32), axes=(0, 1)).shape
        (24, 32, 3)
    """
    x, lengths = tensor(x), shape_from(size)
    if not isinstance(size, tuple | list) and len(lengths) == 1:
        lengths *= max(x.ndim - 2, 1) if axes is None else len(axes_in(axes, x.ndim))
    if mode not in _RESIZE_MODES:
        raise InvalidValueError(f"mode is one of {', '.join(_RESIZE_MODES)}, not {mode!r}")
    chosen = axes_in(list(range(-len(lengths), 0)) if axes is None else axes, x.ndim)
    if (
        not 1 <= len(lengths) == len(chosen) <= 3
        or not shapes_hold(all, lengths)
        or not none_is_empty(x, chosen)
    ):
        raise InvalidValueError(f"cannot resize {describe(x)} to {lengths} along axes {chosen}")
    if mode == "nearest" and (align_corners or antialias):
        raise InvalidValueError("align_corners and antialias do not apply to mode 'nearest'")
    if align_corners and antialias:
        raise UnsupportedError("align_corners and antialias cannot be combined")
    if mode == "nearest" or not (is_traced(x) or element_count(x)):
        return _resize_nearest(x, *(integers(length, x.device) for length in lengths), axes=chosen)
    options = {"mode": _RESIZE_MODES[mode], "align_corners": align_corners, "antialias": antialias}
    return _resize(x, integers(lengths, x.device), axes=chosen, **options)
