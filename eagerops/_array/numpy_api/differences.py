"""Differences, gradients and integrals of samples."""

from __future__ import annotations

import math
from typing import Any

from eagerops import _array as xp
from eagerops import _dtypes as dt
from eagerops._array.composite import axes_in, axis_in, tensor, tensors
from eagerops._array.data_types import averaged
from eagerops._array.numpy_api.arguments import (
    NO_VALUE,
    along,
    cast_to,
    given,
    laid_along,
    require_choice,
)
from eagerops._array.numpy_api.averages import weights_for
from eagerops._array.sizes import is_listed, shapes_hold
from eagerops._core.tensor import Tensor, describe
from eagerops._errors import InvalidTypeError, InvalidValueError

__all__ = ["diff", "ediff1d", "gradient", "trapezoid", "unwrap"]


def diff(
    a: Any, n: Any = 1, axis: Any = -1, prepend: Any = NO_VALUE, append: Any = NO_VALUE
) -> Tensor:
    """The differences between neighbours along an axis, taken `n` times."""
    return xp.diff(tensor(a), n, axis, prepend=given(prepend, None), append=given(append, None))


def ediff1d(ary: Any, to_end: Any = None, to_begin: Any = None) -> Tensor:
    """The differences between neighbours in the flattened tensor."""
    x = xp.ravel(tensor(ary))
    parts = tensors(*(part for part in (to_begin, x[1:] - x[:-1], to_end) if part is not None))
    return xp.concat([cast_to(part, x.dtype, "same_kind") for part in parts], None)


def gradient(f: Any, *varargs: Any, axis: Any = None, edge_order: Any = 1) -> Any:
    """The slope along each axis, for a spacing or for coordinates along each."""
    x = tensor(f)
    x, axes = cast_to(x, averaged(x.dtype)), axes_in(axis, x.ndim)
    require_choice("edge_order", edge_order, 1, 2)
    spacings = varargs or [1.0]
    if len(spacings) == 1 and not is_listed(spacings[0]):
        spacings = [spacings[0]] * len(axes)
    if len(spacings) != len(axes):
        raise InvalidTypeError(f"there are {len(spacings)} spacings for {len(axes)} axes")
    slopes = tuple(
        cast_to(_slope(x, *each, edge_order), x.dtype) for each in zip(axes, spacings, strict=True)
    )
    return slopes[0] if len(slopes) == 1 else slopes


def _slope(x: Tensor, axis: int, spacing: Any, edge_order: int) -> Tensor:
    """That of the parabola through each point and its neighbours."""
    if not shapes_hold(lambda shape: shape[axis] > edge_order, x):
        raise InvalidValueError(f"axis {axis} of {describe(x)} is too short for a gradient")

    def cut(y: Any, start: Any, stop: Any) -> Any:
        return along(y, axis, slice(start, stop)) if is_listed(y) else y

    if is_listed(spacing):
        places = weights_for(x, spacing, axis)
        spacing = xp.diff(cast_to(places, averaged(places.dtype)), axis=axis)
    chords = xp.diff(x, axis=axis) / spacing
    left, right = cut(spacing, 0, -1), cut(spacing, 1, None)
    bend = xp.diff(chords, axis=axis) / (left + right)
    first, last = cut(chords, 0, 1), cut(chords, -1, None)
    if edge_order == 2:
        first = first - cut(bend, 0, 1) * cut(spacing, 0, 1)
        last = last + cut(bend, -1, None) * cut(spacing, -1, None)
    if is_listed(spacing):
        middle = (cut(chords, 0, -1) * right + cut(chords, 1, None) * left) / (left + right)
    else:
        middle = (cut(x, 2, None) - cut(x, 0, -2)) / (2 * spacing)
    return xp.concat([first, middle, last], axis)


def trapezoid(y: Any, x: Any = None, dx: Any = 1.0, axis: Any = -1) -> Tensor:
    """The integral along an axis, by the trapezoidal rule."""
    y = tensor(y)
    axis = axis_in(axis, y.ndim)
    if x is not None:
        x = tensors(y, x)[1]
        dx = laid_along(xp.diff(x), axis, y.ndim) if x.ndim == 1 else xp.diff(x, axis=axis - y.ndim)
    return xp.sum(dx * (along(y, axis, slice(1, None)) + along(y, axis, slice(-1))) / 2.0, axis)


def unwrap(p: Any, discont: Any = None, axis: Any = -1, *, period: Any = 2 * math.pi) -> Tensor:
    """With whole periods added so that no step is larger than half of one, or than `discont`."""
    x = tensor(p)
    steps = xp.diff(x, axis=axis)
    is_whole = xp.result_type(x, period) in dt.INTEGERS
    half = period // 2 if is_whole else period / 2
    wrapped = (steps + half) % period - half
    if not is_whole or period % 2 == 0:  # Half a period could go either way, so it keeps its sign.
        wrapped = xp.where((wrapped == -half) & (steps > 0), half, wrapped)
    jumps = xp.where(abs(steps) < (period / 2 if discont is None else discont), 0, wrapped - steps)
    shifts = xp.cumulative_sum(jumps, axis=axis, dtype=jumps.dtype, include_initial=True)
    return x + along(shifts, axis_in(axis, x.ndim), slice(x.shape[axis]))
