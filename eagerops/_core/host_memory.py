"""Viewing a host tensor's memory and copying into it, which take no run of ORT."""

from __future__ import annotations

import operator
import sys
from collections.abc import Sequence
from typing import Any

import numpy as np

from eagerops import _dtypes as dt
from eagerops._compiler.function import WORTH_TUNING
from eagerops._core import strided, views
from eagerops._core.recording import traces
from eagerops._core.signature import tensor_signature
from eagerops._core.tensor import Tensor, new_object, wrap
from eagerops._dtypes import DType
from eagerops._runtime.device import CPU

# The tensor's own, and the argument of `getrefcount`.
_REFERENCES_TO_A_PRIVATE_ARRAY = 2
_PLAIN_DTYPES = (dt.INTEGERS | dt.FLOATS | {dt.bool_}) - dt.EXTENDED
_SCALARS = frozenset(tensor_signature(dtype, 0, CPU) for dtype in _PLAIN_DTYPES)


def host_part(x: Tensor, key: Any) -> Tensor | None:
    """`x[key]` for a basic key. None if `x` is not on the host, or if the key is at fault."""
    array = x._storage
    if type(array) is not np.ndarray:
        return None
    try:
        data = array[key]
    except (IndexError, OverflowError, TypeError, ValueError):
        return None
    is_view = type(data) is np.ndarray
    # This is `wrap`, spelt out for the hot path.
    part: Tensor = new_object(Tensor)
    part._storage = data = data if is_view else np.array(data, array.dtype)
    part._signature, part._size = x._signature.by_rank[data.ndim], data.size
    if is_view:
        return views.viewed(x, part, operator.getitem, key)
    part._family = None
    if x._signature.is_watched:
        views.note_read(x, key)
    return part


def host_copy(x: Tensor) -> Tensor | None:
    """A copy that can be written in place, unlike ORT's. None if ORT is to make it after all."""
    array = x._storage
    if traces or type(array) is not np.ndarray or x._signature.is_watched:
        return None
    if array.size < WORTH_TUNING or array.flags.c_contiguous:
        return wrap(array.copy(), x.device)
    if strided.is_transposed(array):
        return None
    ordered = strided.in_order(array)
    return wrap(array.copy() if ordered is array else ordered, x.device)


def host_filled(shape: tuple[int, ...], fill: Tensor) -> Tensor | None:
    """Copies of one number, in memory that can be written in place. None if ORT is to make them."""
    if traces or fill._signature is not tensor_signature(fill.dtype, 0, CPU):
        return None
    value: Any = fill._storage
    if value.dtype.kind not in "biufc":
        return None
    try:
        # Zeros take no memory until they are written to.
        array = np.full(shape, value) if any(value.tobytes()) else np.zeros(shape, value.dtype)
    except (MemoryError, OverflowError, ValueError):
        return None
    return wrap(array, CPU)


def host_list(items: Sequence[Any], dtype: DType | None) -> Tensor | None:
    """Nested lists of numbers and 0-d tensors on the CPU. None for any other, or if at fault.

    A tensor is converted as a NumPy scalar is, unless that could give other values than a cast.
    """

    def numbers(item: Any) -> Any:
        if type(item) in (list, tuple):
            return [*map(numbers, item)]
        if type(item) in (bool, int, float):
            return item
        if type(item) is not Tensor or item._signature not in _SCALARS:
            raise TypeError
        if dtype is not None and not np.can_cast(item.dtype, dtype):
            raise TypeError
        return item._storage

    try:
        array = None if traces else np.array(numbers(items), dtype)
    except (OverflowError, RecursionError, TypeError, ValueError):
        return None
    return wrap(array, CPU) if array is not None and array.dtype in _PLAIN_DTYPES else None


def copy_into(x: Tensor, key: Any, values: Any) -> bool:
    """`x[key] = values`, for a basic key and values of its dtype. False if they do not fit.

    Every view, alias and run that can see an array holds a reference to it. With none, the write
    is made in place. Otherwise it goes to a copy, which the next write then finds private.
    """
    is_private = sys.getrefcount(x._storage) == _REFERENCES_TO_A_PRIVATE_ARRAY
    array: Any = x._storage
    # ORT's results have a base, and may be a session's own constants.
    if not (is_private and array.base is None and array.flags.writeable):
        array = array.copy()
    try:
        array[key] = values
    except (IndexError, OverflowError, TypeError, ValueError):
        return False
    x._storage = array
    return True


def copy_into_rows(x: Tensor, rows: list[int], values: Any) -> bool:
    """`copy_into` for each of some rows, in their order. If any is at fault, none is written."""
    length, *row_shape = x._storage.shape
    if min(rows) < -length or max(rows) >= length:
        return False
    try:
        spread = np.broadcast_to(values, (len(rows), *row_shape))
    except ValueError:
        return False
    return all(copy_into(x, row, part) for row, part in zip(rows, spread, strict=True))
