"""Windows over a tensor."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from typing import Any, SupportsIndex

import numpy as np

from eagerops import _array as xp
from eagerops import _dtypes as dt
from eagerops._array.composite import axis_in, composite, permuted, tensor
from eagerops._array.manipulation import as_view
from eagerops._array.numpy_api.arguments import refuse_any
from eagerops._array.sizes import integers, is_listed, shape_from, shapes_hold
from eagerops._array.sizes import size as as_size
from eagerops._compiler.graph import Graph
from eagerops._compiler.value import Value
from eagerops._core import views
from eagerops._core.access import alias, traced_of, unwatched
from eagerops._core.tensor import Tensor, describe
from eagerops._errors import InvalidIndexError, InvalidValueError
from eagerops._typing import Axes, ShapeLike, TensorLike

__all__ = ["as_strided", "sliding_window_view"]


def sliding_window_view(
    x: TensorLike,
    window_shape: ShapeLike,
    axis: Axes | None = None,
    *,
    subok: bool = False,
    writeable: bool = False,
) -> Tensor:
    """Every window of a given shape. The windows' own axes come last.

    Args:
        x: A tensor, or anything that `asarray` takes.
        window_shape: The window's length along each of the axes.
        axis: The axes that it slides along. None is all of them.
        subok: Has no effect, since there is one class of array.
        writeable: Even if it is set, assigning to the result never changes `x`.

    Examples:
        >>> np.lib.stride_tricks.sliding_window_view(np.arange(6), 4)[::2]
        Tensor([[0, 1, 2, 3],
                [2, 3, 4, 5]], dtype=int64)
    """
    x, widths = tensor(x), shape_from(window_shape)
    named: Any = range(x.ndim) if axis is None else axis if is_listed(axis) else [axis]
    axes = tuple(axis_in(each, x.ndim) for each in named)
    if len(axes) != len(widths):
        raise InvalidValueError(f"the window has {len(widths)} lengths for {len(axes)} axes")
    if not shapes_hold(functools.partial(_windows_fit, axes), x, widths):
        raise InvalidValueError(f"a window of {widths} is larger than {describe(x)}")

    def gathered(x: Tensor) -> Tensor:
        windows = _gathered(x, axes, widths, {})
        if (traced := traced_of(windows)) and len({*axes}) == len(axes):
            traced.read_lazily = functools.partial(_some_windows, alias(x), axes, widths)
        return windows

    return as_view(x, _window_view, (widths, axes, writeable), gathered)


def _as_view(x: dt.Array, starts: dt.Array, width: dt.Array, *, axis: int) -> dt.Array | None:
    is_all = np.array_equal(starts, np.arange(x.shape[axis] - width + 1))
    return np.lib.stride_tricks.sliding_window_view(x, int(width), axis) if is_all else None


@composite("sliding_window_view", view=_as_view)
def _windows(g: Graph, x: Value, starts: Value, width: Value, *, axis: int) -> Value:
    width.on_host = True
    taken = g.Gather(x, g.Unsqueeze(starts, [1]) + g.index_range(0, width), axis=axis)
    return permuted(g, taken, [*range(axis + 1), *range(axis + 2, x.rank + 1), axis + 1])


def _gathered(
    x: Tensor, axes: tuple[int, ...], widths: tuple[int, ...], chosen: dict[int, slice]
) -> Tensor:
    """Along an axis that is in `chosen`, only those windows."""
    for axis, width in zip(axes, widths, strict=True):
        starts = xp.arange(x.shape[axis] - width + 1, device=x.device)
        starts = starts[chosen[axis]] if axis in chosen else starts
        x = _windows(x, starts, integers(width, x.device), axis=axis)
    return x


def _some_windows(
    x: Tensor, axes: tuple[int, ...], widths: tuple[int, ...], items: tuple[Any, ...]
) -> Tensor | None:
    """`windows[items]`, which gathers no window that a slice, as in `[::hop]`, passes over."""
    gaps = [at for at, item in enumerate(items) if item is ...]
    spare = x.ndim + len(axes) - len(items) + len(gaps)
    is_plain = all(item is ... or type(item) is slice or item.__class__ is int for item in items)
    if not is_plain or len(gaps) > 1 or spare < 0:
        return None
    gap = gaps[0] if gaps else len(items)
    key = [*items[:gap], *[slice(None)] * spare, *items[gap + 1 :]]
    chosen = {axis: key[axis] for axis in axes if type(key[axis]) is slice}
    rest = tuple(slice(None) if axis in chosen else item for axis, item in enumerate(key))
    return alias(_gathered(x, axes, widths, chosen)[rest]) if chosen else None


def _window_view(array: dt.Array, windows: Any) -> dt.Array:
    widths, axes, writeable = windows
    return np.lib.stride_tricks.sliding_window_view(array, widths, axes, writeable=writeable)


def _windows_fit(axes: tuple[int, ...], shape: tuple[int, ...], widths: tuple[int, ...]) -> bool:
    left = [*shape]
    for axis, width in zip(axes, widths, strict=True):
        left[axis] -= width - 1
    return all(left[axis] > 0 for axis in axes)


def as_strided(
    x: TensorLike,
    shape: ShapeLike | None = None,
    strides: Sequence[SupportsIndex] | None = None,
    subok: bool = False,
    writeable: bool = True,
) -> Tensor:
    """The elements at given steps through a tensor, taken as row-major.

    Unlike in NumPy, steps that lead out of the tensor are an error.

    Args:
        x: A tensor, or anything that `asarray` takes.
        shape: The shape of the result. None is that of `x`.
        strides: For each axis of the result, the step in bytes, as in `x.strides`.
        subok: Has no effect, since there is one class of array.
        writeable: Even if it is set, assigning to the result never changes `x`.

    Examples:
        >>> x = np.arange(5)
        >>> np.lib.stride_tricks.as_strided(x, (2, 3), (2 * x.itemsize, x.itemsize))
        Tensor([[0, 1, 2],
                [2, 3, 4]], dtype=int64)
    """
    x = tensor(x)
    lengths = x.shape if shape is None else shape_from(shape)
    steps = x.strides if strides is None else tuple(map(as_size, strides))
    if len(steps) != len(lengths) or not shapes_hold(
        lambda each: not any(n % x.itemsize for n in each), steps
    ):
        raise InvalidValueError(f"strides must be a multiple of {x.itemsize} for each axis")
    places = xp.zeros((), int, device=x.device)
    for length, step in zip(lengths, steps, strict=True):
        places = places[..., None] + xp.arange(length, device=x.device) * (step // x.itemsize)
    refuse_any(places < 0, "these strides lead out of the tensor", InvalidIndexError)
    layout = lengths, tuple(step // x.itemsize for step in steps)
    return views.viewed(x, xp.take(unwatched(x), places), _strided_view, layout)


def _strided_view(array: dt.Array, layout: Any) -> dt.Array:
    lengths, steps = layout
    reaches = [(length - 1) * step for length, step in zip(lengths, steps, strict=True)]
    if 0 in lengths or min(reaches, default=0) < 0 or sum(reaches) >= array.size:
        return np.zeros(lengths, array.dtype)  # NumPy would not check, and write out of bounds.
    strides = [step * array.itemsize for step in steps]
    return np.lib.stride_tricks.as_strided(array.ravel(), lengths, strides)
