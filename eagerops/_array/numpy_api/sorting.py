"""Sorting and searching. Every sort is stable."""

from __future__ import annotations

import math
import operator
from typing import Any, Literal, TypeAlias, overload

from eagerops import _array as xp
from eagerops import _dtypes as dt
from eagerops._array.composite import axis_in, tensor, tensors
from eagerops._array.numpy_api.argument_types import Several
from eagerops._array.numpy_api.arguments import cast_to, require_choice
from eagerops._array.selection import is_selectable, partitioning
from eagerops._array.sizes import shapes_hold
from eagerops._core.access import is_traced
from eagerops._core.tensor import Tensor, describe
from eagerops._errors import InvalidTypeError, InvalidValueError
from eagerops._typing import Axis, Operand, ShapeLike, Side, TensorLike

__all__ = [
    "argpartition",
    "argsort",
    "argwhere",
    "flatnonzero",
    "lexsort",
    "nonzero",
    "partition",
    "searchsorted",
    "sort",
    "sort_complex",
    "where",
]

Kind: TypeAlias = Literal["quicksort", "mergesort", "heapsort", "stable"]


def _require_plain(kind: Any, order: Any) -> None:
    require_choice(
        "kind", kind, None, "quicksort", "mergesort", "heapsort", "stable", "introselect"
    )
    if order is not None:
        raise InvalidValueError("order names fields, which tensors do not have")


def sort(
    a: TensorLike,
    axis: Axis | None = -1,
    kind: Kind | None = None,
    order: None = None,
    *,
    stable: bool | None = None,
) -> Tensor:
    """A copy in rising order along an axis, with NaN last.

    Args:
        a: A tensor, or anything that `asarray` takes.
        axis: The axis to order. None flattens the tensor first.
        kind: Has no effect, since every sort is stable.
        order: Must be None, since tensors have no fields.
        stable: Has no effect either.

    Examples:
        >>> np.sort([3.0, np.nan, 1.0])
        Tensor([ 1.,  3., nan], dtype=float64)
    """
    _require_plain(kind, order)
    return xp.sort(tensor(a), axis)


def argsort(
    a: TensorLike,
    axis: Axis | None = -1,
    kind: Kind | None = None,
    order: None = None,
    *,
    stable: bool | None = None,
) -> Tensor:
    """The indices that put an axis in rising order. Equal elements keep their order.

    Args:
        a: A tensor, or anything that `asarray` takes.
        axis: The axis to order. None flattens the tensor first.
        kind: Has no effect, since every sort is stable.
        order: Must be None, since tensors have no fields.
        stable: Has no effect either.

    Examples:
        >>> np.argsort([30, 10, 20])
        Tensor([1, 2, 0], dtype=int64)
    """
    _require_plain(kind, order)
    return xp.argsort(tensor(a), axis)


def sort_complex(a: Operand) -> Tensor:
    """A complex copy, sorted by the real part and then by the imaginary one.

    Args:
        a: A tensor, or anything that `asarray` takes.

    Examples:
        >>> np.sort_complex([2, 1 + 2j, 1 + 1j])
        Tensor([1.+1.j, 1.+2.j, 2.+0.j], dtype=complex128)
    """
    x = sort(a)
    is_narrow = x.dtype in dt.INTEGERS and x.itemsize <= 2
    return x if x.dtype in dt.COMPLEX else cast_to(x, dt.complex64 if is_narrow else dt.complex128)


def _holding(a: Any, kth: Any, axis: Any) -> Tensor:
    x, places = tensors(a, kth)
    if places.dtype not in dt.INTEGERS:
        raise InvalidTypeError(f"kth must be integers, not {places.dtype}")
    if not is_traced(places):
        needed = max((max(k + 1, -k) for k in places.numpy().ravel().tolist()), default=0)
        lengths = math.prod if axis is None else operator.itemgetter(axis_in(axis, x.ndim))
        if not shapes_hold(lambda shape: 0 in shape or needed <= lengths(shape), x):
            raise InvalidValueError(f"kth is out of bounds for {describe(x)}")
    return x


def partition(
    a: TensorLike,
    kth: ShapeLike,
    axis: Axis | None = -1,
    kind: str = "introselect",
    order: None = None,
) -> Tensor:
    """A copy with one element in its sorted place, none greater before it and none less after it.

    The two sides may be in another order than NumPy leaves them in.

    Args:
        a: A tensor, or anything that `asarray` takes.
        kth: The position that gets its sorted element, or several.
        axis: The axis to order. None flattens the tensor first.
        kind: Has no effect.
        order: Must be None, since tensors have no fields.

    Examples:
        >>> np.partition([7, 1, 9, 3, 5], 2)[2].item()
        5
    """
    x = _holding(a, kth, axis)
    _require_plain(kind, order)
    if not _can_select(x, kth):
        return sort(x, axis)
    return xp.take_along_axis(
        xp.ravel(x) if axis is None else x, argpartition(x, kth, axis, kind, order), axis or 0
    )


def argpartition(
    a: TensorLike,
    kth: ShapeLike,
    axis: Axis | None = -1,
    kind: str = "introselect",
    order: None = None,
) -> Tensor:
    """The indices that give `partition`, whose two sides may be in another order than NumPy's.

    Args:
        a: A tensor, or anything that `asarray` takes.
        kth: The position that gets its sorted element, or several.
        axis: The axis to order. None flattens the tensor first.
        kind: Has no effect.
        order: Must be None, since tensors have no fields.

    Examples:
        >>> np.sort(np.argpartition([7, 1, 9, 3, 5], -2)[-2:])
        Tensor([0, 2], dtype=int64)
    """
    x = _holding(a, kth, axis)
    _require_plain(kind, order)
    if not _can_select(x, kth):
        return argsort(x, axis)
    x, along = (xp.ravel(x), 0) if axis is None else (x, axis_in(axis, x.ndim))
    place = cast_to(tensors(x, kth)[1], dt.int64)
    if along == x.ndim - 1:
        return partitioning(x, place)
    return xp.copy(xp.moveaxis(partitioning(xp.moveaxis(x, along, -1), place), -1, along))


def _can_select(x: Tensor, kth: Any) -> bool:
    return x.ndim > 0 and is_selectable(x) and tensors(x, kth)[1].ndim == 0


def lexsort(keys: Several, axis: Axis = -1) -> Tensor:
    """The indices that sort by several keys.

    Args:
        keys: Tensors of one shape. The last decides first, the one before it breaks ties, and so
            on.
        axis: The axis to order.

    Examples:
        >>> np.lexsort(([2, 1, 0], [5, 5, 9]))
        Tensor([1, 0, 2], dtype=int64)
    """
    columns = tensors(*keys)
    if not columns:
        raise InvalidTypeError("lexsort needs at least one key")
    if not shapes_hold(lambda *shapes: len({*shapes}) == 1, *columns):
        raise InvalidValueError("the keys must have one shape")
    if not columns[0].ndim:
        return xp.asarray(0, device=columns[0].device)[()]
    order = xp.argsort(columns[0], axis)
    for key in columns[1:]:
        order = xp.take_along_axis(
            order, xp.argsort(xp.take_along_axis(key, order, axis), axis), axis
        )
    return order


def searchsorted(
    a: TensorLike,
    v: TensorLike,
    side: Side = "left",
    sorter: Operand | None = None,
) -> Tensor:
    """The position at which each value would go into a sorted vector.

    Args:
        a: The vector, in rising order.
        v: The values, in any shape.
        side: Whether a value goes before those that equal it, "left", or after them.
        sorter: The indices that sort `a`, if it is not sorted.

    Examples:
        >>> np.searchsorted([10, 20, 30], [20, 25])
        Tensor([1, 2], dtype=int64)
    """
    return xp.searchsorted(a, v, side, sorter)


def nonzero(a: TensorLike) -> tuple[Tensor, ...]:
    """For each axis, the indices of the elements that are true, or not zero.

    Args:
        a: A tensor, or anything that `asarray` takes.

    Examples:
        >>> [each.tolist() for each in np.nonzero([[0, 7], [3, 0]])]
        [[0, 1], [1, 0]]
    """
    return xp.nonzero(tensor(a))


def flatnonzero(a: TensorLike) -> Tensor:
    """The indices of the elements that are true, or not zero, in the flattened tensor.

    Args:
        a: A tensor, or anything that `asarray` takes.

    Examples:
        >>> np.flatnonzero([[0, 7], [3, 0]])
        Tensor([1, 2], dtype=int64)
    """
    return xp.flatnonzero(tensor(a))


def argwhere(a: TensorLike) -> Tensor:
    """A row of indices for each element that is true, or not zero.

    Args:
        a: A tensor, or anything that `asarray` takes.

    Examples:
        >>> np.argwhere([[0, 7], [3, 0]])
        Tensor([[0, 1],
                [1, 0]], dtype=int64)
    """
    return xp.argwhere(tensor(a))


@overload
def where(condition: Operand, /) -> tuple[Tensor, ...]: ...


@overload
def where(condition: Operand, x: TensorLike, y: TensorLike, /) -> Tensor: ...


def where(condition: Operand, x: TensorLike | None = None, y: TensorLike | None = None, /) -> Any:
    """Choose between two tensors element by element. With neither, this is `nonzero`.

    Args:
        condition: The truth values. All three broadcast together.
        x: The values where it holds.
        y: The values elsewhere.

    Examples:
        >>> np.where([True, False], [1, 2], -1)
        Tensor([ 1, -1], dtype=int64)
    """
    choices: tuple[Any, Any] = x, y
    return xp.where(condition, *choices)
