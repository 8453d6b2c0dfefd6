"""Joining tensors and cutting them, and adding and removing elements."""

from __future__ import annotations

import math
from collections.abc import Sequence
from types import EllipsisType
from typing import Any, Literal

from eagerops import _array as xp
from eagerops import _dtypes as dt
from eagerops._array.composite import axes_in, axis_in, tensor, tensors
from eagerops._array.numpy_api.argument_types import Destination, Several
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
from eagerops._typing import Axes, Axis, Casting, DTypeLike, Operand, ShapeLike, TensorLike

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
    arrays: Several,
    /,
    axis: Axis | None = 0,
    out: Destination | None = None,
    *,
    dtype: DTypeLike | None = None,
    casting: Casting = "same_kind",
) -> Tensor:
    """Join tensors along an axis that they have.

    Args:
        arrays: The tensors, whose lengths must agree along the other axes.
        axis: The axis to join along. None flattens the tensors first.
        out: A tensor to assign the result to, which is then returned.
        dtype: The dtype of the result. None is the one that the tensors promote to.
        casting: Which changes of dtype are allowed, as for `can_cast`.

    Examples:
        >>> np.concatenate([[[1, 2]], [[3, 4]]], axis=1)
        Tensor([[1, 2, 3, 4]], dtype=int64)
    """
    if (
        type(arrays) is Tensor and arrays.ndim > 1 and type(axis) is int and not axis
    ):  # For any number of rows.
        joined = arrays.reshape(math.prod(arrays.shape[:2]), *arrays.shape[2:])
        return into(out, cast_to(xp.copy(joined), dtype, casting), casting)
    return into(out, xp.concat(_cast_all(arrays, dtype, casting), axis), casting)


concat = concatenate
"""The Array API's name for `concatenate`."""


def stack(
    arrays: Several,
    axis: Axis = 0,
    out: Destination | None = None,
    *,
    dtype: DTypeLike | None = None,
    casting: Casting = "same_kind",
) -> Tensor:
    """Join tensors of one shape along a new axis.

    Args:
        arrays: The tensors.
        axis: The position of the new axis in the result.
        out: A tensor to assign the result to, which is then returned.
        dtype: The dtype of the result. None is the one that the tensors promote to.
        casting: Which changes of dtype are allowed, as for `can_cast`.

    Examples:
        >>> np.stack([[1, 2], [3, 4]], axis=1)
        Tensor([[1, 3],
                [2, 4]], dtype=int64)
    """
    return into(out, xp.stack(_cast_all(arrays, dtype, casting), axis), casting)


def hstack(
    tup: Several, *, dtype: DTypeLike | None = None, casting: Casting = "same_kind"
) -> Tensor:
    """Join tensors along their second axis, or vectors end to end.

    Args:
        tup: The tensors, whose lengths must agree along the other axes.
        dtype: The dtype of the result. None is the one that the tensors promote to.
        casting: Which changes of dtype are allowed, as for `can_cast`.

    Examples:
        >>> np.hstack([[1, 2], [3]])
        Tensor([1, 2, 3], dtype=int64)
    """
    return xp.hstack(_cast_all(tup, dtype, casting))


def vstack(
    tup: Several, *, dtype: DTypeLike | None = None, casting: Casting = "same_kind"
) -> Tensor:
    """Join tensors along their first axis, with each vector as a row.

    Args:
        tup: The tensors, whose lengths must agree along the other axes.
        dtype: The dtype of the result. None is the one that the tensors promote to.
        casting: Which changes of dtype are allowed, as for `can_cast`.

    Examples:
        >>> np.vstack([[1, 2], [3, 4]])
        Tensor([[1, 2],
                [3, 4]], dtype=int64)
    """
    return xp.vstack(_cast_all(tup, dtype, casting))


row_stack = vstack
"""An older name for `vstack`."""


def dstack(tup: Several) -> Tensor:
    """Join tensors along their third axis, as the channels of an image.

    Args:
        tup: The tensors, whose lengths must agree along the other axes.

    Examples:
        >>> np.dstack([np.zeros((4, 5)), np.ones((4, 5))]).shape
        (4, 5, 2)
    """
    return xp.concat([*map(atleast_3d, tensors(*tup))], 2)


def column_stack(tup: Several) -> Tensor:
    """Join tensors along their second axis, with each vector as a column.

    Args:
        tup: The tensors, whose lengths must agree along the other axes.

    Examples:
        >>> np.column_stack([[1, 2], [3, 4]])
        Tensor([[1, 3],
                [2, 4]], dtype=int64)
    """
    return xp.column_stack(tensors(*tup))


def block(arrays: TensorLike) -> Tensor:
    """Assemble a tensor from nested lists of blocks.

    Args:
        arrays: The lists, which cannot be tuples. The innermost are joined along the last axis, the
            next along the axis before that, and so on.

    Examples:
        >>> np.block([[np.eye(2), np.ones((2, 1))], [np.zeros(2), 5]])
        Tensor([[1., 0., 1.],
                [0., 1., 1.],
                [0., 0., 5.]], dtype=float64)
    """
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


def append(arr: TensorLike, values: TensorLike, axis: Axis | None = None) -> Tensor:
    """A new tensor that has more values after those of `arr`.

    Args:
        arr: A tensor, or anything that `asarray` takes.
        values: The values to add. With an `axis`, they have as many axes as `arr`.
        axis: The axis to extend. None flattens both first.

    Examples:
        >>> np.append([1, 2], 3)
        Tensor([1, 2, 3], dtype=int64)
    """
    return xp.concat(tensors(arr, values), axis)


def split(ary: TensorLike, indices_or_sections: ShapeLike, axis: Axis = 0) -> list[Tensor]:
    """Cut a tensor into a list of parts.

    Args:
        ary: A tensor, or anything that `asarray` takes.
        indices_or_sections: A number of equal parts, or the positions to cut at.
        axis: The axis to cut.

    Examples:
        >>> [part.tolist() for part in np.split(np.arange(5), [1, 3])]
        [[0], [1, 2], [3, 4]]
    """
    return xp.split(tensor(ary), as_count(indices_or_sections), axis)


def array_split(ary: TensorLike, indices_or_sections: ShapeLike, axis: Axis = 0) -> list[Tensor]:
    """Like `split`, but a number of parts need not divide the length.

    Args:
        ary: A tensor, or anything that `asarray` takes.
        indices_or_sections: A number of parts, of which the first may be one longer than the
            others, or the positions to cut at.
        axis: The axis to cut.

    Examples:
        >>> [part.tolist() for part in np.array_split(np.arange(5), 2)]
        [[0, 1, 2], [3, 4]]
    """
    return xp.array_split(tensor(ary), as_count(indices_or_sections), axis)


def hsplit(ary: TensorLike, indices_or_sections: ShapeLike) -> list[Tensor]:
    """`split` along the second axis, or the only one.

    Args:
        ary: A tensor, or anything that `asarray` takes.
        indices_or_sections: A number of equal parts, or the positions to cut at.

    Examples:
        >>> [part.shape for part in np.hsplit(np.ones((2, 6)), 3)]
        [(2, 2), (2, 2), (2, 2)]
    """
    return split(x := tensor(ary), indices_or_sections, int(x.ndim > 1))


def vsplit(ary: TensorLike, indices_or_sections: ShapeLike) -> list[Tensor]:
    """`split` along the first axis, of a tensor that has at least two.

    Args:
        ary: A tensor, or anything that `asarray` takes.
        indices_or_sections: A number of equal parts, or the positions to cut at.
    """
    axis_in(1, (x := tensor(ary)).ndim)
    return split(x, indices_or_sections, 0)


def dsplit(ary: TensorLike, indices_or_sections: ShapeLike) -> list[Tensor]:
    """`split` along the third axis.

    Args:
        ary: A tensor, or anything that `asarray` takes.
        indices_or_sections: A number of equal parts, or the positions to cut at.
    """
    return split(ary, indices_or_sections, 2)


def unstack(x: TensorLike, /, *, axis: Axis = 0) -> tuple[Tensor, ...]:
    """The slices along an axis, each without that axis. This undoes `stack`.

    In a fused or exported function, it pins the length of that axis.

    Args:
        x: A tensor, or anything that `asarray` takes.
        axis: The axis to work along.

    Examples:
        >>> [part.tolist() for part in np.unstack(np.array([[1, 2], [3, 4]]), axis=1)]
        [[1, 3], [2, 4]]
    """
    return xp.unstack(tensor(x), axis=axis)


def _with_axis(arr: Any, axis: Any) -> tuple[Tensor, int]:
    x = tensor(arr)
    return (xp.ravel(x), 0) if axis is None else (x, axis_in(axis, x.ndim))


def delete(arr: TensorLike, obj: Operand | slice, axis: Axis | None = None) -> Tensor:
    """A new tensor without some of the slices along an axis.

    Args:
        arr: A tensor, or anything that `asarray` takes.
        obj: The slices to leave out, as an index, a list of them, a slice or a mask.
        axis: The axis to work along. None flattens the tensor first.

    Examples:
        >>> np.delete([10, 20, 30, 40], [0, 2])
        Tensor([20, 40], dtype=int64)
    """
    x, axis = _with_axis(arr, axis)
    if isinstance(obj, EllipsisType | bool | None):
        raise InvalidIndexError(f"delete takes indices, a slice or a mask, not {obj}")
    stays = xp.ones(x.shape[axis], bool, device=x.device)
    stays[[*obj] if isinstance(obj, tuple) else obj] = False  # type: ignore[index]
    return along(x, axis, stays)


def insert(
    arr: TensorLike, obj: Operand | slice, values: TensorLike, axis: Axis | None = None
) -> Tensor:
    """A new tensor with more slices along an axis.

    Args:
        arr: A tensor, or anything that `asarray` takes.
        obj: The positions in `arr` that the new slices go before.
        values: The new values, which are converted to the dtype of `arr`.
        axis: The axis to work along. None flattens the tensor first.

    Examples:
        >>> np.insert([10, 20, 30], [1, 3], [15, 35])
        Tensor([10, 15, 20, 30, 35], dtype=int64)
    """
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


def trim_zeros(
    filt: Operand,
    trim: Literal["fb", "bf", "f", "b", "FB", "BF", "F", "B"] = "fb",
    axis: Axes | None = None,
) -> Tensor:
    """Cut the zeros off the ends of a tensor.

    Args:
        filt: The values. Unlike in NumPy, a list gives a tensor.
        trim: Which ends to cut: "f" for the front, "b" for the back, or "fb".
        axis: The axes to shorten. None is all of them.

    Examples:
        >>> np.trim_zeros(np.array([0, 0, 1, 0, 2, 0]))
        Tensor([1, 0, 2], dtype=int64)
    """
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
