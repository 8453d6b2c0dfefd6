"""Joining tensors and cutting them, and adding and removing elements."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

from eagerops import _array as xp
from eagerops import _dtypes as dt
from eagerops._array.composite import axes_in, axis_in, tensor, tensors
from eagerops._array.numpy_api.arguments import (
    along,
    as_count,
    cast_to,
    into,
    refuse_any,
    require_choice,
)
from eagerops._array.numpy_api.shapes import atleast_3d
from eagerops._core.access import element_count
from eagerops._core.tensor import Tensor
from eagerops._errors import InvalidIndexError, InvalidTypeError, InvalidValueError

__all__ = [
    "append",
    "array_split",
    "block",
    "column_stack",
    "concat",
    "concatenate",
    "delete",
    "dsplit",
    "dstack",
    "hsplit",
    "hstack",
    "insert",
    "row_stack",
    "split",
    "stack",
    "trim_zeros",
    "unstack",
    "vsplit",
    "vstack",
]


def _cast_all(arrays: Any, dtype: Any, casting: str) -> list[Tensor]:
    if not isinstance(arrays, Sequence) and not hasattr(arrays, "shape"):
        raise InvalidTypeError(f"give the tensors in a list, not a {type(arrays).__name__}")
    return [cast_to(x, dtype, casting) for x in tensors(*arrays)]


def concatenate(
    arrays: Any, /, axis: Any = 0, out: Any = None, *, dtype: Any = None, casting: str = "same_kind"
) -> Tensor:
    """Joined along an existing axis, or flattened and joined if that is None."""
    if (
        type(arrays) is Tensor and arrays.ndim > 1 and type(axis) is int and not axis
    ):  # For any number of rows.
        joined = arrays.reshape(math.prod(arrays.shape[:2]), *arrays.shape[2:])
        return into(out, cast_to(xp.copy(joined), dtype, casting), casting)
    return into(out, xp.concat(_cast_all(arrays, dtype, casting), axis), casting)


concat = concatenate


def stack(
    arrays: Any, axis: Any = 0, out: Any = None, *, dtype: Any = None, casting: str = "same_kind"
) -> Tensor:
    """Joined along a new axis."""
    return into(out, xp.stack(_cast_all(arrays, dtype, casting), axis), casting)


def hstack(tup: Any, *, dtype: Any = None, casting: str = "same_kind") -> Tensor:
    """Joined along the second axis, or the only one."""
    return xp.hstack(_cast_all(tup, dtype, casting))


def vstack(tup: Any, *, dtype: Any = None, casting: str = "same_kind") -> Tensor:
    """Joined along the first axis, with vectors as rows."""
    return xp.vstack(_cast_all(tup, dtype, casting))


row_stack = vstack


def dstack(tup: Any) -> Tensor:
    """Joined along the third axis."""
    return xp.concat([*map(atleast_3d, tensors(*tup))], 2)


def column_stack(tup: Any) -> Tensor:
    """Joined along the second axis, with vectors as columns."""
    return xp.column_stack(tensors(*tup))


def block(arrays: Any) -> Tensor:
    """Nested lists of blocks, joined along the last axis innermost."""
    return xp.copy(_joined_blocks(arrays)[0])


def _joined_blocks(blocks: Any) -> tuple[Tensor, int]:
    """The tensor, and how deep the lists were."""
    if isinstance(blocks, tuple):
        raise InvalidTypeError("block takes nested lists, not tuples")
    if not isinstance(blocks, list):
        return tensor(blocks), 0
    joined = [*map(_joined_blocks, blocks)]
    if len({depth for _, depth in joined}) != 1:
        raise InvalidValueError("block needs lists that are not empty and are equally deep")
    depth = joined[0][1] + 1
    rank = max(depth, *(x.ndim for x, _ in joined))
    return xp.concat([x[(*[None] * (rank - x.ndim), ...)] for x, _ in joined], -depth), depth


def append(arr: Any, values: Any, axis: Any = None) -> Tensor:
    """`arr` and then `values` along an axis, or else flattened."""
    return xp.concat(tensors(arr, values), axis)


def split(ary: Any, indices_or_sections: Any, axis: Any = 0) -> list[Tensor]:
    """Cut into this many equal parts, or at these positions."""
    return xp.split(tensor(ary), as_count(indices_or_sections), axis)


def array_split(ary: Any, indices_or_sections: Any, axis: Any = 0) -> list[Tensor]:
    """Like `split`, but the first parts may be one longer than the others."""
    return xp.array_split(tensor(ary), as_count(indices_or_sections), axis)


def hsplit(ary: Any, indices_or_sections: Any) -> list[Tensor]:
    """`split` along the second axis, or the only one."""
    return split(x := tensor(ary), indices_or_sections, int(x.ndim > 1))


def vsplit(ary: Any, indices_or_sections: Any) -> list[Tensor]:
    """`split` of a matrix, or more, along the first axis."""
    axis_in(1, (x := tensor(ary)).ndim)
    return split(x, indices_or_sections, 0)


def dsplit(ary: Any, indices_or_sections: Any) -> list[Tensor]:
    """`split` along the third axis."""
    return split(ary, indices_or_sections, 2)


def unstack(x: Any, /, *, axis: Any = 0) -> tuple[Tensor, ...]:
    """The slices along an axis."""
    return xp.unstack(tensor(x), axis=axis)


def _with_axis(arr: Any, axis: Any) -> tuple[Tensor, int]:
    x = tensor(arr)
    return (xp.ravel(x), 0) if axis is None else (x, axis_in(axis, x.ndim))


def delete(arr: Any, obj: Any, axis: Any = None) -> Tensor:
    """Without the slices that an index, a list of them, a slice or a mask selects."""
    x, axis = _with_axis(arr, axis)
    if obj is None or obj is ... or isinstance(obj, bool):
        raise InvalidIndexError(f"delete takes indices, a slice or a mask, not {obj}")
    stays = xp.ones(x.shape[axis], bool, device=x.device)
    stays[[*obj] if isinstance(obj, tuple) else obj] = False
    return along(x, axis, stays)


def insert(arr: Any, obj: Any, values: Any, axis: Any = None) -> Tensor:
    """With `values` before these positions along an axis."""
    x, axis = _with_axis(arr, axis)
    length = x.shape[axis]
    if type(obj) is int and type(length) is int and x.ndim == 1 and abs(obj) <= length:
        new = xp.atleast_1d(xp.asarray(values, x.dtype, device=x.device))
        if new.ndim == 1:
            return xp.concat([x[:obj], new, x[obj:]])
    index = (
        xp.arange(length, device=x.device)[obj] if isinstance(obj, slice) else tensors(x, obj)[1]
    )
    if index.dtype in dt.INEXACT and element_count(index):
        raise InvalidTypeError(f"positions must be integers, not {index.dtype}")
    index = xp.flatnonzero(index) if index.dtype == dt.bool_ else cast_to(index, dt.int64)
    refuse_any(
        abs(index) > length, f"a position is out of bounds for axis {axis}", InvalidIndexError
    )
    index = xp.where(index < 0, index + length, index)
    new = xp.asarray(values, x.dtype, device=x.device)
    new = new[(*[None] * (x.ndim - new.ndim), ...)]
    new = new if index.ndim else xp.moveaxis(new, 0, axis)
    count = xp.broadcast_shapes(index.size, new.shape[axis])[0]
    new = xp.broadcast_to(new, (*x.shape[:axis], count, *x.shape[axis + 1 :]))
    # The sort is stable, so each new slice comes before the old one at its position.
    ranks = xp.concat([xp.broadcast_to(index, (count,)), xp.arange(length, device=x.device)])
    return xp.take(xp.concat([new, x], axis), xp.argsort(ranks), axis)


def trim_zeros(filt: Any, trim: str = "fb", axis: Any = None) -> Tensor:
    """Without the zeros at the front, at the back, or both."""
    x, sides = tensor(filt), trim.lower()
    require_choice("trim", sides, "fb", "bf", "f", "b")
    key = [slice(None)] * x.ndim
    for each in axes_in(axis, x.ndim):
        used = xp.any(x, [other for other in range(x.ndim) if other != each])
        after_first, before_last = (
            xp.count_nonzero(xp.cumsum(flags)) for flags in (used, used[::-1])
        )
        key[each] = slice(
            x.shape[each] - after_first if "f" in sides else 0,
            before_last if "b" in sides else None,
        )
    return x[tuple(key)]
