"""Differences, gradients and integrals of samples."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any, Literal, overload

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
from eagerops._typing import Axes, Axis, Operand

__all__ = ["diff", "ediff1d", "gradient", "trapezoid", "unwrap"]


def diff(
    a: Operand, n: int = 1, axis: Axis = -1, prepend: Operand = NO_VALUE, append: Operand = NO_VALUE
) -> Tensor:
    """The difference of each element from the one before it along an axis.

    Args:
        a: A tensor, or anything that `asarray` takes.
        n: How many times to take differences. Each time shortens the axis by 1.
        axis: The axis to work along.
        prepend: Values to put before the axis first.
        append: Values to put after it first.

    Examples:
        >>> np.diff([1, 4, 9, 16], prepend=0)
        Tensor([1, 3, 5, 7], dtype=int64)
    """
    return xp.diff(tensor(a), n, axis, prepend=given(prepend, None), append=given(append, None))


def ediff1d(ary: Operand, to_end: Operand | None = None, to_begin: Operand | None = None) -> Tensor:
    """The differences between neighbours in the flattened tensor.

    Args:
        ary: A tensor, or anything that `asarray` takes.
        to_end: Values to put after the differences.
        to_begin: Values to put before them.

    Examples:
        >>> np.ediff1d([[1, 4], [9, 16]], to_end=0)
        Tensor([3, 5, 7, 0], dtype=int64)
    """
    x = xp.ravel(tensor(ary))
    parts = tensors(*(part for part in (to_begin, x[1:] - x[:-1], to_end) if part is not None))
    return xp.concat([cast_to(part, x.dtype, "same_kind") for part in parts], None)


@overload
def gradient(
    f: Operand, *varargs: Operand, axis: Axis, edge_order: Literal[1, 2] = 1
) -> Tensor: ...


@overload
def gradient(
    f: Operand, *varargs: Operand, axis: Axes | None = None, edge_order: Literal[1, 2] = 1
) -> Any: ...


def gradient(
    f: Operand, *varargs: Operand, axis: Axes | None = None, edge_order: Literal[1, 2] = 1
) -> Any:
    """The slope of sampled values, by central differences inside and one-sided ones at the ends.

    Args:
        f: The samples.
        *varargs: One spacing for all axes, or a spacing or a vector of coordinates for each. The
            default is 1.
        axis: The axes to take slopes along. None is all of them.
        edge_order: Whether the ends are fitted with a line or with a parabola.

    Returns:
        A tensor of the shape of `f` for one axis, or a tuple of them for several.

    Examples:
        >>> np.gradient([1.0, 4.0, 9.0, 16.0])
        Tensor([3., 4., 6., 7.], dtype=float64)
    """
    x = tensor(f)
    x, axes = cast_to(x, averaged(x.dtype)), axes_in(axis, x.ndim)
    require_choice("edge_order", edge_order, 1, 2)
    spacings: Sequence[Operand] = varargs or [1.0]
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


def trapezoid(y: Operand, x: Operand | None = None, dx: Operand = 1.0, axis: Axis = -1) -> Tensor:
    """The integral along an axis, by the trapezoidal rule.

    Args:
        y: The samples.
        x: Their positions. None spaces them by `dx`.
        dx: The distance between samples.
        axis: The axis to work along.

    Examples:
        >>> np.trapezoid([0.0, 1.0, 1.0], x=[0.0, 1.0, 3.0]).item()
        2.5
    """
    y = tensor(y)
    axis = axis_in(axis, y.ndim)
    if x is not None:
        x = tensors(y, x)[1]
        dx = laid_along(xp.diff(x), axis, y.ndim) if x.ndim == 1 else xp.diff(x, axis=axis - y.ndim)
    return xp.sum(dx * (along(y, axis, slice(1, None)) + along(y, axis, slice(-1))) / 2.0, axis)


def unwrap(
    p: Operand, discont: float | None = None, axis: Axis = -1, *, period: float = 2 * math.pi
) -> Tensor:
    """Remove the jumps from angles, by adding whole periods.

    Args:
        p: The angles.
        discont: Steps smaller than this stay as they are. It is at least half a period, the
            default.
        axis: The axis to work along.
        period: The length of one turn.

    Examples:
        >>> np.unwrap([340, 350, 0, 10], period=360)
        Tensor([340, 350, 360, 370], dtype=int64)
    """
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
