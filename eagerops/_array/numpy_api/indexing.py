"""Taking elements, and putting them."""

from __future__ import annotations

from typing import Any

from eagerops import _array as xp
from eagerops import _dtypes as dt
from eagerops._array.composite import axes_in, axis_in, composite, tensor, tensors
from eagerops._array.data_types import weak_tensors
from eagerops._array.manipulation import as_view
from eagerops._array.numpy_api.arguments import (
    as_mask,
    cast_to,
    destination,
    into,
    positions,
    refuse_any,
    require_cast,
    require_choice,
)
from eagerops._array.sizes import is_listed, shapes_hold
from eagerops._array.sizes import size as as_size
from eagerops._compiler.graph import Graph
from eagerops._compiler.value import Value
from eagerops._core.access import alias, element_count
from eagerops._core.symbolic import larger, smaller
from eagerops._core.tensor import Tensor, describe
from eagerops._errors import InvalidTypeError, InvalidValueError

__all__ = [
    "choose",
    "compress",
    "copyto",
    "diag",
    "diagflat",
    "diagonal",
    "extract",
    "fill_diagonal",
    "piecewise",
    "place",
    "put",
    "put_along_axis",
    "putmask",
    "select",
    "take",
    "take_along_axis",
]


def in_range(index: Tensor, length: int, mode: str) -> Tensor:
    require_choice("mode", mode, "raise", "wrap", "clip")
    return (
        index
        if mode == "raise"
        else index % length
        if mode == "wrap"
        else xp.clip(index, 0, length - 1)
    )


def take(a: Any, indices: Any, axis: Any = None, out: Any = None, mode: Any = "raise") -> Tensor:
    """The elements at `indices` along an axis, or else of the flattened tensor."""
    x, index = tensors(a, indices)
    index = cast_to(index, dt.int64) if index.dtype == dt.bool_ else index
    if mode != "raise":
        index = in_range(index, x.size if axis is None else x.shape[axis_in(axis, x.ndim)], mode)
    taken = xp.take(x, index, axis)
    return into(out, taken if index.ndim else alias(taken))


def take_along_axis(arr: Any, indices: Any, axis: Any = -1) -> Tensor:
    """For each position of the other axes, the elements at its own `indices`."""
    return xp.take_along_axis(arr, indices, axis)


def put_along_axis(arr: Any, indices: Any, values: Any, axis: Any) -> None:
    """Assign to the elements that `take_along_axis` would give."""
    x, index = tensors(destination(arr), indices)
    if index.ndim != (1 if axis is None else x.ndim):
        raise InvalidValueError(f"{describe(index)} and {describe(x)} must have the same rank")
    if axis is None:
        put(arr, index, xp.broadcast_to(values, index.shape))
        return
    axis = axis_in(axis, x.ndim)
    arr[tuple(index if each == axis else positions(x, each) for each in range(x.ndim))] = values


def put(a: Any, ind: Any, v: Any, mode: Any = "raise") -> None:
    """Assign to these places of the flattened tensor. The values are repeated as needed."""
    x, index, values = tensors(destination(a), ind, v)
    if element_count(values) and element_count(index):
        changed, index = xp.reshape(x, (-1,), copy=True), in_range(xp.ravel(index), x.size, mode)
        changed[index] = _cycled(values, xp.arange(index.size, device=x.device))
        a[...] = changed.reshape(x.shape)


def putmask(a: Any, /, mask: Any, values: Any) -> None:
    """Where `mask` holds, assign the value at the same place of `values`, repeated as needed."""
    x, chosen, source = tensors(destination(a), mask, values)
    if not element_count(source):
        return
    if source.ndim:
        source = _cycled(source, xp.arange(x.size, device=x.device)).reshape(x.shape)
    copyto(a, source, "unsafe", chosen.reshape(x.shape))


def place(arr: Any, mask: Any, vals: Any) -> None:
    """Where `mask` holds, assign the values in turn, repeated as needed."""
    places = xp.flatnonzero(xp.reshape(tensor(mask), destination(arr).shape))
    if not shapes_hold(lambda own, wanted: 0 not in own or 0 in wanted, tensor(vals), places):
        raise InvalidValueError("place needs at least one value")
    put(arr, places, vals)


def _cycled(values: Tensor, places: Tensor) -> Tensor:
    return xp.take(values, places % values.size)


def copyto(dst: Any, src: Any, casting: str = "same_kind", where: Any = True) -> None:
    """Assign `src` to all of `dst`, or where `where` holds."""
    x, source = weak_tensors(destination(dst), src)
    require_cast(source.dtype, x.dtype, casting)
    dst[...] = source if where is True else xp.where(as_mask(where, x), cast_to(source, x.dtype), x)


def fill_diagonal(a: Any, val: Any, wrap: bool = False) -> None:
    """Assign to the main diagonal. With `wrap`, it starts again further down a tall matrix."""
    x = tensor(destination(a))
    if x.ndim < 2 or (x.ndim > 2 and not shapes_hold(lambda shape: len({*shape}) == 1, x)):
        raise InvalidValueError(f"{describe(x)} has no main diagonal")
    width = x.shape[1]
    step = sum(width**power for power in range(x.ndim))
    end = x.size if wrap or x.ndim > 2 else smaller(x.size, width * width)
    put(a, xp.arange(0, end, step, device=x.device), val)


def diagonal(a: Any, offset: Any = 0, axis1: Any = 0, axis2: Any = 1) -> Tensor:
    """A diagonal of two axes, as a new last axis."""
    x = tensor(a)
    if x.ndim < 2:
        raise InvalidValueError(f"{describe(x)} has no diagonal")
    axes, offset = axes_in((axis1, axis2), x.ndim), as_size(offset, "offset")

    def gathered(x: Tensor) -> Tensor:
        row, column = larger(-offset, 0), larger(offset, 0)
        steps = xp.arange(
            smaller(x.shape[axes[0]] - row, x.shape[axes[1]] - column), device=x.device
        )
        return xp.moveaxis(x, axes, (-2, -1))[..., steps + row, steps + column]

    return as_view(x, lambda array, where: array.diagonal(*where), (offset, *axes), gathered)


def diag(v: Any, k: Any = 0) -> Tensor:
    """The `k`th diagonal of a matrix, or the matrix with this vector there."""
    x = tensor(v)
    if x.ndim == 2:
        return diagonal(x, k)
    if x.ndim != 1:
        raise InvalidValueError(f"diag takes a vector or a matrix, not {describe(x)}")
    k = as_size(k, "k")
    if type(k) is int and not k and x.dtype.kind in "biufc":
        return _on_diagonal(x)
    column = xp.pad(x, (larger(-k, 0), larger(k, 0)))[:, None]
    return xp.where(xp.eye(column.shape[0], k=k, dtype=bool, device=x.device), column, False)


@composite("diag")
def _on_diagonal(g: Graph, x: Value) -> Value:
    places = g.positions(x, 0)
    is_diagonal = g.Unsqueeze(places, [1]).equals(places)
    return g.Where(is_diagonal, x, g.constant(0, x.dtype), strict=True)


def diagflat(v: Any, k: Any = 0) -> Tensor:
    """The matrix with these elements on its `k`th diagonal."""
    return diag(xp.ravel(tensor(v)), k)


def compress(condition: Any, a: Any, axis: Any = None, out: Any = None) -> Tensor:
    """The slices along an axis for which `condition` holds."""
    x, chosen = tensors(a, condition)
    if chosen.ndim != 1:
        raise InvalidValueError(f"the condition must be a vector, not {describe(chosen)}")
    return take(x, xp.flatnonzero(chosen), axis, out)


def extract(condition: Any, arr: Any) -> Tensor:
    """The elements for which `condition` holds."""
    return compress(xp.ravel(tensor(condition)), arr)


def choose(a: Any, choices: Any, out: Any = None, mode: Any = "raise") -> Tensor:
    """For each element of `a`, the element at its place in the choice that it names."""
    index = cast_to(tensor(a), dt.int64, "safe")
    index, *options = xp.broadcast_arrays(index, *weak_tensors(*choices))
    refuse_any(mode == "raise" and (index < 0) | (index >= len(options)), "there is no such choice")
    return into(
        out, xp.take_along_axis(xp.stack(options), in_range(index, len(options), mode)[None], 0)[0]
    )


def select(condlist: Any, choicelist: Any, default: Any = 0) -> Tensor:
    """For each place, the choice of the first condition that holds there."""
    if not len(condlist) or len(condlist) != len(choicelist):
        raise InvalidValueError("select needs a choice for each of one or more conditions")
    result, *choices = weak_tensors(*(default, *choicelist))
    for condition, choice in reversed([*zip(tensors(*condlist), choices, strict=True)]):
        if condition.dtype != dt.bool_:
            raise InvalidTypeError(f"a condition must be bool, not {condition.dtype}")
        result = xp.where(condition, choice, result)
    return result


def piecewise(x: Any, condlist: Any, funclist: Any, *args: Any, **kw: Any) -> Tensor:
    """For each condition, its function or value where it holds. One more is for elsewhere."""
    x = tensor(x)
    if isinstance(condlist, list | tuple):
        is_single = bool(x.ndim and condlist) and not is_listed(condlist[0])
    else:
        is_single = tensor(condlist).ndim == x.ndim
    masks = [cast_to(tensor(each), dt.bool_) for each in ([condlist] if is_single else condlist)]
    if len(funclist) == len(masks) + 1:
        masks.append(~xp.any(xp.stack(masks), 0))
    if len(funclist) != len(masks):
        raise InvalidValueError("piecewise needs a function for each condition, or one more")
    y = xp.zeros_like(x)
    for mask, piece in zip(masks, funclist, strict=True):
        is_function = callable(piece)
        y[mask] = piece(x[mask], *args, **kw) if is_function else piece
    return y
