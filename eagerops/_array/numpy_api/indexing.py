"""Taking elements, and putting them."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, SupportsIndex

from eagerops import _array as xp
from eagerops import _dtypes as dt
from eagerops._array.composite import axes_in, axis_in, composite, tensor, tensors
from eagerops._array.data_types import weak_tensors
from eagerops._array.manipulation import as_view
from eagerops._array.numpy_api.argument_types import Destination, Several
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
from eagerops._typing import Axis, Casting, IndexMode, Operand, TensorLike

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


def take(
    a: TensorLike,
    indices: Operand,
    axis: Axis | None = None,
    out: Destination | None = None,
    mode: IndexMode = "raise",
) -> Tensor:
    """The elements, or slices, at some indices.

    Args:
        a: A tensor, or anything that `asarray` takes.
        indices: Integers in any shape, which takes the place of the axis.
        axis: The axis to take from. None flattens the tensor first.
        out: A tensor to assign the result to, which is then returned.
        mode: What an index out of bounds does: "raise", "wrap" around, or "clip" to the nearest
            end.

    Examples:
        >>> np.take([[1, 2, 3], [4, 5, 6]], [2, 0], axis=1)
        Tensor([[3, 1],
                [6, 4]], dtype=int64)
    """
    x, index = tensors(a, indices)
    index = cast_to(index, dt.int64) if index.dtype == dt.bool_ else index
    if mode != "raise":
        index = in_range(index, x.size if axis is None else x.shape[axis_in(axis, x.ndim)], mode)
    taken = xp.take(x, index, axis)
    return into(out, taken if index.ndim else alias(taken))


def take_along_axis(arr: TensorLike, indices: Operand, axis: Axis | None = -1) -> Tensor:
    """For each position of the other axes, the elements at its own `indices`.

    Args:
        arr: A tensor, or anything that `asarray` takes.
        indices: Integers with as many axes as `arr`, such as a result of `argsort`.
        axis: The axis to take from. None flattens the tensor first.

    Examples:
        >>> np.take_along_axis(np.array([[1, 2], [3, 4]]), np.array([[1], [0]]), axis=1)
        Tensor([[2],
                [3]], dtype=int64)
    """
    return xp.take_along_axis(arr, indices, axis)


def put_along_axis(
    arr: Destination, indices: Operand, values: TensorLike, axis: Axis | None
) -> None:
    """Assign to the elements that `take_along_axis` would give.

    Args:
        arr: The tensor to change.
        indices: Integers with as many axes as `arr`.
        values: The new values, which broadcast to the shape of `indices`.
        axis: The axis that the indices are for. None is the flattened tensor.

    Examples:
        >>> x = np.zeros((2, 2), int)
        >>> np.put_along_axis(x, np.array([[1], [0]]), 9, axis=1)
        >>> x
        Tensor([[0, 9],
                [9, 0]], dtype=int64)
    """
    x, index = tensors(destination(arr), indices)
    if index.ndim != (1 if axis is None else x.ndim):
        raise InvalidValueError(f"{describe(index)} and {describe(x)} must have the same rank")
    if axis is None:
        put(arr, index, xp.broadcast_to(values, index.shape))
        return
    axis = axis_in(axis, x.ndim)
    arr[tuple(index if each == axis else positions(x, each) for each in range(x.ndim))] = values


def put(a: Destination, ind: Operand, v: TensorLike, mode: IndexMode = "raise") -> None:
    """Assign to some places of a tensor, counted as if it were flattened.

    Args:
        a: The tensor to change.
        ind: The places.
        v: The new values, which are repeated as needed.
        mode: What an index out of bounds does: "raise", "wrap" around, or "clip" to the nearest
            end.

    Examples:
        >>> x = np.zeros(4, int)
        >>> np.put(x, [0, 3], [7, 8])
        >>> x
        Tensor([7, 0, 0, 8], dtype=int64)
    """
    x, index, values = tensors(destination(a), ind, v)
    if element_count(values) and element_count(index):
        changed, index = xp.reshape(x, (-1,), copy=True), in_range(xp.ravel(index), x.size, mode)
        changed[index] = _cycled(values, xp.arange(index.size, device=x.device))
        a[...] = changed.reshape(x.shape)


def putmask(a: Destination, /, mask: Operand, values: TensorLike) -> None:
    """Where a mask holds, assign the value that is at the same place in `values`.

    Args:
        a: The tensor to change.
        mask: A truth value for each element.
        values: The new values, which are repeated until there is one for each element.

    Examples:
        >>> x = np.zeros(3, int)
        >>> np.putmask(x, [False, True, True], [7, 8, 9])
        >>> x
        Tensor([0, 8, 9], dtype=int64)
    """
    x, chosen, source = tensors(destination(a), mask, values)
    if not element_count(source):
        return
    if source.ndim:
        source = _cycled(source, xp.arange(x.size, device=x.device)).reshape(x.shape)
    copyto(a, source, "unsafe", chosen.reshape(x.shape))


def place(arr: Destination, mask: Operand, vals: TensorLike) -> None:
    """Where a mask holds, assign the values one after another.

    Args:
        arr: The tensor to change.
        mask: A truth value for each element.
        vals: The new values, which are repeated as needed.

    Examples:
        >>> x = np.zeros(3, int)
        >>> np.place(x, [False, True, True], [7, 8, 9])
        >>> x
        Tensor([0, 7, 8], dtype=int64)
    """
    places = xp.flatnonzero(xp.reshape(tensor(mask), destination(arr).shape))
    if not shapes_hold(lambda own, wanted: 0 not in own or 0 in wanted, tensor(vals), places):
        raise InvalidValueError("place needs at least one value")
    put(arr, places, vals)


def _cycled(values: Tensor, places: Tensor) -> Tensor:
    return xp.take(values, places % values.size)


def copyto(
    dst: Destination, src: TensorLike, casting: Casting = "same_kind", where: Operand = True
) -> None:
    """Assign to all of a tensor, or where a mask holds.

    Args:
        dst: The tensor to change.
        src: The new values, which broadcast to its shape.
        casting: Which changes of dtype are allowed, as for `can_cast`.
        where: A mask of the elements to change.

    Examples:
        >>> x = np.array([1, -2, 3])
        >>> np.copyto(x, 0, where=x < 0)
        >>> x
        Tensor([1, 0, 3], dtype=int64)
    """
    x, source = weak_tensors(destination(dst), src)
    require_cast(source.dtype, x.dtype, casting)
    dst[...] = source if where is True else xp.where(as_mask(where, x), cast_to(source, x.dtype), x)


def fill_diagonal(a: Destination, val: TensorLike, wrap: bool = False) -> None:
    """Assign to the main diagonal of a tensor.

    Args:
        a: The tensor to change: a matrix, or one whose axes all have the same length.
        val: The new values, which are repeated as needed.
        wrap: Whether the diagonal starts again further down a tall matrix.

    Examples:
        >>> x = np.ones((2, 2), int)
        >>> np.fill_diagonal(x, 0)
        >>> x
        Tensor([[0, 1],
                [1, 0]], dtype=int64)
    """
    x = tensor(destination(a))
    if x.ndim < 2 or (x.ndim > 2 and not shapes_hold(lambda shape: len({*shape}) == 1, x)):
        raise InvalidValueError(f"{describe(x)} has no main diagonal")
    width = x.shape[1]
    step = sum(width**power for power in range(x.ndim))
    end = x.size if wrap or x.ndim > 2 else smaller(x.size, width * width)
    put(a, xp.arange(0, end, step, device=x.device), val)


def diagonal(a: TensorLike, offset: SupportsIndex = 0, axis1: Axis = 0, axis2: Axis = 1) -> Tensor:
    """A diagonal of two axes, as a new last axis.

    Args:
        a: A tensor, or anything that `asarray` takes.
        offset: How far above the main diagonal it lies. A negative one lies below.
        axis1: The axis of the rows.
        axis2: The axis of the columns.

    Examples:
        >>> np.diagonal([[1, 2, 3], [4, 5, 6]], 1)
        Tensor([2, 6], dtype=int64)
    """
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


def diag(v: TensorLike, k: SupportsIndex = 0) -> Tensor:
    """A diagonal of a matrix, or the square matrix that has a vector as a diagonal.

    Args:
        v: The matrix or the vector.
        k: How far above the main diagonal it lies. A negative one lies below.

    Examples:
        >>> np.diag([1, 2])
        Tensor([[1, 0],
                [0, 2]], dtype=int64)
        >>> np.diag([[1, 2], [3, 4]])
        Tensor([1, 4], dtype=int64)
    """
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


def diagflat(v: TensorLike, k: SupportsIndex = 0) -> Tensor:
    """The square matrix that has a tensor's elements as a diagonal.

    Args:
        v: The elements, in any shape.
        k: How far above the main diagonal it lies. A negative one lies below.

    Examples:
        >>> np.diagflat([[1], [2]])
        Tensor([[1, 0],
                [0, 2]], dtype=int64)
    """
    return diag(xp.ravel(tensor(v)), k)


def compress(
    condition: Operand, a: TensorLike, axis: Axis | None = None, out: Destination | None = None
) -> Tensor:
    """The slices along an axis for which a condition holds.

    Args:
        condition: A vector with a truth value for each slice. Slices beyond its end are left out.
        a: A tensor, or anything that `asarray` takes.
        axis: The axis to take from. None flattens the tensor first.
        out: A tensor to assign the result to, which is then returned.

    Examples:
        >>> np.compress([True, False, True], [[1, 2, 3], [4, 5, 6]], axis=1)
        Tensor([[1, 3],
                [4, 6]], dtype=int64)
    """
    x, chosen = tensors(a, condition)
    if chosen.ndim != 1:
        raise InvalidValueError(f"the condition must be a vector, not {describe(chosen)}")
    return take(x, xp.flatnonzero(chosen), axis, out)


def extract(condition: Operand, arr: TensorLike) -> Tensor:
    """The elements for which a condition holds, as a vector.

    Args:
        condition: A truth value for each element.
        arr: A tensor, or anything that `asarray` takes.

    Examples:
        >>> np.extract([[True, False], [False, True]], [[1, 2], [3, 4]])
        Tensor([1, 4], dtype=int64)
    """
    return compress(xp.ravel(tensor(condition)), arr)


def choose(
    a: Operand,
    choices: Several,
    out: Destination | None = None,
    mode: IndexMode = "raise",
) -> Tensor:
    """For each place, the element that is there in the choice which `a` names.

    Args:
        a: For each place, the number of a choice.
        choices: The tensors to choose from, which broadcast together with `a`.
        out: A tensor to assign the result to, which is then returned.
        mode: What an index out of bounds does: "raise", "wrap" around, or "clip" to the nearest
            end.

    Examples:
        >>> np.choose([1, 0, 1], [[1, 2, 3], [10, 20, 30]])
        Tensor([10,  2, 30], dtype=int64)
    """
    index = cast_to(tensor(a), dt.int64, "safe")
    index, *options = xp.broadcast_arrays(index, *weak_tensors(*choices))
    refuse_any(mode == "raise" and (index < 0) | (index >= len(options)), "there is no such choice")
    return into(
        out, xp.take_along_axis(xp.stack(options), in_range(index, len(options), mode)[None], 0)[0]
    )


def select(
    condlist: Several,
    choicelist: Several,
    default: TensorLike = 0,
) -> Tensor:
    """For each place, the choice of the first condition that holds there.

    Args:
        condlist: The conditions, as masks.
        choicelist: The values for each condition.
        default: The value where no condition holds.

    Examples:
        >>> x = np.arange(4)
        >>> np.select([x < 1, x < 3], [-1, x * 10], default=99)
        Tensor([-1, 10, 20, 99], dtype=int64)
    """
    if not len(condlist) or len(condlist) != len(choicelist):
        raise InvalidValueError("select needs a choice for each of one or more conditions")
    result, *choices = weak_tensors(*(default, *choicelist))
    for condition, choice in reversed([*zip(tensors(*condlist), choices, strict=True)]):
        if condition.dtype != dt.bool_:
            raise InvalidTypeError(f"a condition must be bool, not {condition.dtype}")
        result = xp.where(condition, choice, result)
    return result


def piecewise(
    x: Operand,
    condlist: Operand,
    funclist: Sequence[Callable[..., Operand] | Operand],
    *args: object,
    **kw: object,
) -> Tensor:
    """Apply a different function to each part of a tensor.

    Args:
        x: The values. The result has their shape and dtype.
        condlist: A mask for each part. Where several hold, the last one counts.
        funclist: A function or a number for each part. One more is for where no mask holds, which
            is otherwise 0.
        *args: Further arguments for the functions.
        **kw: Further keywords for the functions.

    Examples:
        >>> x = np.array([-2.0, 3.0])
        >>> np.piecewise(x, [x < 0], [0.0, lambda part: part * part])
        Tensor([0., 9.], dtype=float64)
    """
    x = tensor(x)
    if isinstance(condlist, list | tuple):
        is_single = bool(x.ndim and condlist) and not is_listed(condlist[0])
    else:
        is_single = tensor(condlist).ndim == x.ndim
    conditions: Any = [condlist] if is_single else condlist
    masks = [cast_to(tensor(each), dt.bool_) for each in conditions]
    if len(funclist) == len(masks) + 1:
        masks.append(~xp.any(xp.stack(masks), 0))
    if len(funclist) != len(masks):
        raise InvalidValueError("piecewise needs a function for each condition, or one more")
    y = xp.zeros_like(x)
    for mask, piece in zip(masks, funclist, strict=True):
        y[mask] = piece(x[mask], *args, **kw) if callable(piece) else piece
    return y
