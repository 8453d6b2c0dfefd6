"""Sorting and searching. Every sort is stable."""

from __future__ import annotations

import math
import operator
from typing import Any

from eagerops import _array as xp
from eagerops import _dtypes as dt
from eagerops._array.composite import axis_in, tensor, tensors
from eagerops._array.numpy_api.arguments import cast_to, require_choice
from eagerops._array.selection import is_selectable, partitioning
from eagerops._array.sizes import shapes_hold
from eagerops._core.access import is_traced
from eagerops._core.tensor import Tensor, describe
from eagerops._errors import InvalidTypeError, InvalidValueError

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


def _require_plain(kind: Any, order: Any) -> None:
    require_choice(
        "kind", kind, None, "quicksort", "mergesort", "heapsort", "stable", "introselect"
    )
    if order is not None:
        raise InvalidValueError("order names fields, which tensors do not have")


def sort(
    a: Any, axis: Any = -1, kind: Any = None, order: Any = None, *, stable: Any = None
) -> Tensor:
    """Sorted along an axis, with NaN last."""
    _require_plain(kind, order)
    return xp.sort(tensor(a), axis)


def argsort(
    a: Any, axis: Any = -1, kind: Any = None, order: Any = None, *, stable: Any = None
) -> Tensor:
    """The indices that sort an axis."""
    _require_plain(kind, order)
    return xp.argsort(tensor(a), axis)


def sort_complex(a: Any) -> Tensor:
    """Sorted by the real part and then the imaginary one, as complex numbers."""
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
    a: Any, kth: Any, axis: Any = -1, kind: str = "introselect", order: Any = None
) -> Tensor:
    """With the `kth` element in its sorted place, none greater before it and none less after."""
    x = _holding(a, kth, axis)
    if not _can_select(x, kth):
        return sort(x, axis, kind, order)
    return xp.take_along_axis(
        xp.ravel(x) if axis is None else x, argpartition(x, kth, axis, kind, order), axis or 0
    )


def argpartition(
    a: Any, kth: Any, axis: Any = -1, kind: str = "introselect", order: Any = None
) -> Tensor:
    """The indices that give `partition`."""
    x = _holding(a, kth, axis)
    if not _can_select(x, kth):
        return argsort(x, axis, kind, order)
    _require_plain(kind, order)
    x, along = (xp.ravel(x), 0) if axis is None else (x, axis_in(axis, x.ndim))
    place = cast_to(tensors(x, kth)[1], dt.int64)
    if along == x.ndim - 1:
        return partitioning(x, place)
    return xp.copy(xp.moveaxis(partitioning(xp.moveaxis(x, along, -1), place), -1, along))


def _can_select(x: Tensor, kth: Any) -> bool:
    return x.ndim > 0 and is_selectable(x) and tensors(x, kth)[1].ndim == 0


def lexsort(keys: Any, axis: Any = -1) -> Tensor:
    """The indices that sort by the last key, with ties decided by the one before, and so on."""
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


def searchsorted(a: Any, v: Any, side: str = "left", sorter: Any = None) -> Tensor:
    """Where each of `v` would go in the sorted vector `a`."""
    return xp.searchsorted(a, v, side, sorter)  # type: ignore[arg-type]


def nonzero(a: Any) -> tuple[Tensor, ...]:
    """For each axis, the indices of the elements that are not zero."""
    return xp.nonzero(tensor(a))


def flatnonzero(a: Any) -> Tensor:
    """The indices of the elements that are not zero, in the flattened tensor."""
    return xp.flatnonzero(tensor(a))


def argwhere(a: Any) -> Tensor:
    """The index of each element that is not zero, a row each."""
    return xp.argwhere(tensor(a))


def where(condition: Any, x: Any = None, y: Any = None, /) -> Any:
    """`x` where `condition` holds and `y` elsewhere; with neither, `nonzero(condition)`."""
    return xp.where(condition, x, y)
