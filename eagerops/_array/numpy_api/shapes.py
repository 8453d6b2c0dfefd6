"""Changing shapes and the order of axes and of elements."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import Any

from eagerops import _array as xp
from eagerops._array.composite import axes_in, axis_in, tensor, tensors
from eagerops._array.numpy_api.arguments import cast_to, require_choice
from eagerops._array.sizes import integer, is_listed, shape_from
from eagerops._core.tensor import Tensor, describe
from eagerops._errors import InvalidValueError

__all__ = [
    "apply_along_axis",
    "apply_over_axes",
    "atleast_1d",
    "atleast_2d",
    "atleast_3d",
    "broadcast_arrays",
    "broadcast_shapes",
    "broadcast_to",
    "expand_dims",
    "flip",
    "fliplr",
    "flipud",
    "matrix_transpose",
    "moveaxis",
    "permute_dims",
    "ravel",
    "repeat",
    "reshape",
    "resize",
    "roll",
    "rollaxis",
    "rot90",
    "squeeze",
    "swapaxes",
    "tile",
    "transpose",
]


def _is_by_columns(order: Any) -> bool:
    order = order.upper() if isinstance(order, str) else order
    require_choice("order", order, "C", "F", "A", "K", None)
    return bool(order == "F")


def reshape(a: Any, /, shape: Any, order: Any = "C", *, copy: Any = None) -> Tensor:
    """The same elements in another shape, in which one length may be -1."""
    if order != "C" and _is_by_columns(order):
        return xp.reshape(tensor(a).T, shape_from(shape, wildcard=True)[::-1], copy=copy).T
    return xp.reshape(tensor(a), shape, copy=copy)


def ravel(a: Any, order: Any = "C") -> Tensor:
    """The elements in one dimension."""
    return xp.ravel(tensor(a).T if order != "C" and _is_by_columns(order) else a)


def transpose(a: Any, axes: Any = None) -> Tensor:
    """With its axes in this order; by default, reversed."""
    return xp.permute_dims(tensor(a), _listed(axes))


permute_dims = transpose


def _listed(axes: Any) -> Any:
    return [*axes] if isinstance(axes, range) or is_listed(axes) else axes


def matrix_transpose(x: Any, /) -> Tensor:
    """With the last two axes exchanged."""
    return xp.matrix_transpose(tensor(x))


def swapaxes(a: Any, axis1: Any, axis2: Any) -> Tensor:
    """With two axes exchanged."""
    return xp.swapaxes(tensor(a), axis1, axis2)


def moveaxis(a: Any, source: Any, destination: Any) -> Tensor:
    """With some axes moved to new places."""
    return xp.moveaxis(tensor(a), _listed(source), _listed(destination))


def rollaxis(a: Any, axis: Any, start: Any = 0) -> Tensor:
    """With an axis moved to just before the axis `start`."""
    x = tensor(a)
    axis, start = axis_in(axis, x.ndim), x.ndim if start == x.ndim else axis_in(start, x.ndim)
    return xp.moveaxis(x, axis, start - (axis < start))


def expand_dims(a: Any, axis: Any) -> Tensor:
    """With new axes of length 1 at these places."""
    return xp.expand_dims(tensor(a), axis)


def squeeze(a: Any, axis: Any = None) -> Tensor:
    """Without these axes of length 1; by default, without all such."""
    x = tensor(a)
    return xp.squeeze(x, None if not x.ndim and axis in (0, -1) else axis)


def _each(function: Callable[[Tensor], Tensor], arrays: Sequence[Any]) -> Any:
    results = tuple(function(tensor(x)) for x in arrays)
    return results[0] if len(results) == 1 else results


def atleast_1d(*arys: Any) -> Any:
    """Each with at least one axis."""
    return _each(xp.atleast_1d, arys)


def atleast_2d(*arys: Any) -> Any:
    """Each with new leading axes, up to two."""
    return _each(xp.atleast_2d, arys)


def atleast_3d(*arys: Any) -> Any:
    """Each as `atleast_2d` gives it, and then with a last axis if it has only two."""
    return _each(lambda x: x if x.ndim > 2 else xp.atleast_2d(x)[..., None], arys)


def broadcast_to(array: Any, shape: Any, subok: bool = False) -> Tensor:
    """Repeated along axes of length 1, and along new leading ones, to fill `shape`."""
    return xp.broadcast_to(tensor(array), shape)


def broadcast_arrays(*args: Any, subok: bool = False) -> tuple[Tensor, ...]:
    """Each broadcast to their common shape."""
    return xp.broadcast_arrays(*args)


def broadcast_shapes(*args: Any) -> tuple[int, ...]:
    """The shape that these shapes broadcast to."""
    return xp.broadcast_shapes(*args)


def flip(m: Any, axis: Any = None) -> Tensor:
    """In reverse order along these axes."""
    return xp.flip(tensor(m), axis)


def fliplr(m: Any) -> Tensor:
    """In reverse order along the second axis."""
    return flip(m, 1)


def flipud(m: Any) -> Tensor:
    """In reverse order along the first axis."""
    return flip(m, 0)


def rot90(m: Any, k: Any = 1, axes: Any = (0, 1)) -> Tensor:
    """Turned `k` times by a right angle, from the first of `axes` towards the second."""
    x = tensor(m)
    if not is_listed(axes) or len(axes) != 2:
        raise InvalidValueError(f"rot90 takes two axes, not {axes}")
    first, second = axes_in(tuple(axes), x.ndim)
    turns = integer(k, "k") % 4
    flipped = xp.flip(x, [(), (second,), (first, second), (first,)][turns])
    return xp.swapaxes(flipped, first, second) if turns % 2 else flipped


def roll(a: Any, shift: Any, axis: Any = None) -> Tensor:
    """Shifted along these axes, with what falls off one end coming back at the other."""
    return xp.roll(tensor(a), shift, axis)


def tile(A: Any, reps: Any) -> Tensor:
    """The whole repeated along each axis."""
    return xp.tile(tensor(A), reps)


def repeat(a: Any, repeats: Any, axis: Any = None) -> Tensor:
    """Each element repeated, along an axis or else in the flattened tensor."""
    x, counts = tensors(a, repeats)
    counts = cast_to(counts, int) if counts.dtype == bool else counts
    return xp.repeat(x if x.ndim else xp.ravel(x), counts, axis)


def resize(a: Any, new_shape: Any) -> Tensor:
    """The elements over and over, until they fill `new_shape`."""
    x, shape = tensor(a), shape_from(new_shape)
    places = xp.arange(math.prod(shape), device=x.device) % x.size
    return xp.take(xp.pad(xp.ravel(x), (0, 1)), places).reshape(shape)


def apply_along_axis(func1d: Any, axis: Any, arr: Any, *args: Any, **kwargs: Any) -> Tensor:
    """`func1d` of each vector along an axis, called from a Python loop."""
    x = tensor(arr)
    axis = axis_in(axis, x.ndim)
    rows = xp.moveaxis(x, axis, -1)
    vectors = rows.reshape(math.prod(rows.shape[:-1]), rows.shape[-1])
    results = tensors(*(func1d(vector, *args, **kwargs) for vector in vectors))
    if not results:
        raise InvalidValueError(f"{describe(x)} has no vector to apply the function to")
    joined, rank = cast_to(xp.stack(results), results[0].dtype), results[0].ndim
    whole = joined.reshape(*rows.shape[:-1], *joined.shape[1:]) if rank or x.ndim != 2 else joined
    return xp.moveaxis(whole, [*range(-rank, 0)], [*range(axis, axis + rank)])


def apply_over_axes(func: Any, a: Any, axes: Any) -> Tensor:
    """The reduction `func(a, axis)` over each axis in turn, keeping the axes."""
    x = tensor(a)
    for axis in axes_in(_listed(axes), x.ndim):
        reduced = func(x, axis)
        x = reduced if reduced.ndim == x.ndim else xp.expand_dims(reduced, axis)
    return x
