"""Running totals, and the differences that undo them."""

from __future__ import annotations

from typing import Any

import numpy as np

from eagerops import _dtypes as dt
from eagerops._array import indexing, transposed
from eagerops._array.arithmetic import subtract
from eagerops._array.composite import axis_in, composite, tensor, tensors
from eagerops._array.concatenation import concat
from eagerops._array.logic import not_equal
from eagerops._array.manipulation import broadcast_to, ravel
from eagerops._array.sizes import integer, shapes_hold
from eagerops._array.statistics import accumulator, as_term
from eagerops._compiler.graph import Graph
from eagerops._compiler.input_class import SHORT
from eagerops._compiler.value import Value
from eagerops._core.tensor import Tensor, describe
from eagerops._dtypes import DType
from eagerops._errors import InvalidValueError
from eagerops._typing import Axis, DTypeLike, TensorLike

_FEW_DIFFERENCES = 16


@composite("accumulate")
def _accumulate(
    g: Graph, x: Value, *, op_type: str, axis: int, dtype: DType, initial: bool
) -> Value:
    (totals,) = g.op(op_type, as_term(x, dtype), axis, input_class=SHORT)
    padded = g.Pad(totals, [1, 0], int(op_type == "CumProd"), [axis]) if initial else totals
    return padded.astype(dtype)


def _running(op_type: str, x: TensorLike, axis: Axis | None, dtype: Any, initial: bool) -> Tensor:
    x = tensor(x)
    if axis is None and x.ndim > 1:
        raise InvalidValueError(f"{describe(x)} has several axes, so one must be named")
    x = x if x.ndim else ravel(x)
    position, wanted = axis_in(axis or 0, x.ndim), accumulator(x, dtype)
    return _accumulate(x, op_type=op_type, axis=position, dtype=wanted, initial=initial)


def cumulative_sum(
    x: TensorLike,
    /,
    *,
    axis: Axis | None = None,
    dtype: DTypeLike | None = None,
    include_initial: bool = False,
) -> Tensor:
    """Running sums along an axis.

    Args:
        x: A tensor, or anything that `asarray` takes.
        axis: The axis, which must be given unless `x` is a vector.
        dtype: The result's dtype, to which the elements are cast first. By default integers and
            bools give 64-bit integers, and floats keep their dtype.
        include_initial: Whether the result starts with the total of no elements, and so is one
            longer.

    Examples:
        >>> eo.cumulative_sum([1, 2, 3], include_initial=True)
        Tensor([0, 1, 3, 6], dtype=int64)
    """
    return _running("CumSum", x, axis, dtype, include_initial)


def cumulative_prod(
    x: TensorLike,
    /,
    *,
    axis: Axis | None = None,
    dtype: DTypeLike | None = None,
    include_initial: bool = False,
) -> Tensor:
    """Running products along an axis.

    Args:
        x: A tensor, or anything that `asarray` takes.
        axis: The axis, which must be given unless `x` is a vector.
        dtype: The result's dtype, to which the elements are cast first. By default integers and
            bools give 64-bit integers, and floats keep their dtype.
        include_initial: Whether the result starts with the total of no elements, and so is one
            longer.

    Examples:
        >>> eo.cumulative_prod([2, 3, 4])
        Tensor([ 2,  6, 24], dtype=int64)
    """
    return _running("CumProd", x, axis, dtype, include_initial)


def cumsum(x: TensorLike, /, axis: Axis | None = None, dtype: DTypeLike | None = None) -> Tensor:
    """Running sums along an axis, or else of the flattened tensor.

    Args:
        x: A tensor, or anything that `asarray` takes.
        axis: The axis, or None for the flattened tensor.
        dtype: The result's dtype, to which the elements are cast first. By default integers and
            bools give 64-bit integers, and floats keep their dtype.

    Examples:
        >>> eo.cumsum([[0, 1, 1], [1, 1, 1]], axis=1)
        Tensor([[0, 1, 2],
                [1, 2, 3]], dtype=int64)
    """
    return cumulative_sum(ravel(x) if axis is None else x, axis=axis, dtype=dtype)


def cumprod(x: TensorLike, /, axis: Axis | None = None, dtype: DTypeLike | None = None) -> Tensor:
    """Running products along an axis, or else of the flattened tensor.

    Args:
        x: A tensor, or anything that `asarray` takes.
        axis: The axis, or None for the flattened tensor.
        dtype: The result's dtype, to which the elements are cast first. By default integers and
            bools give 64-bit integers, and floats keep their dtype.

    Examples:
        >>> eo.cumprod([[1, 2], [3, 4]])
        Tensor([ 1,  2,  6, 24], dtype=int64)
    """
    return cumulative_prod(ravel(x) if axis is None else x, axis=axis, dtype=dtype)


def diff(
    x: TensorLike,
    /,
    n: int = 1,
    axis: Axis = -1,
    *,
    prepend: TensorLike | None = None,
    append: TensorLike | None = None,
) -> Tensor:
    """Each element minus the one before it. For bools, whether the two differ.

    Args:
        x: A tensor with at least one dimension.
        n: How many times the difference is taken. Each makes the axis one shorter.
        axis: The axis to work along.
        prepend: A number or a tensor to put before `x` first.
        append: A number or a tensor to put after `x` first.

    Examples:
        >>> eo.diff([1, 4, 9], prepend=0)
        Tensor([1, 3, 5], dtype=int64)
    """
    x = tensor(x)
    if integer(n, "n") < 0 or not x.ndim:
        raise InvalidValueError("diff needs at least one dimension, and n cannot be negative")
    axis = axis_in(axis, x.ndim)
    if n and (prepend is not None or append is not None):
        parts = tensors(*(part for part in (prepend, x, append) if part is not None))
        x = concat([part if part.ndim else _edge(part, x, axis) for part in parts], axis)
    if n and transposed.is_transposed(x):
        return transposed.mirrored(diff(transposed.mirrored(x), n, -1 - axis))
    leading = (slice(None),) * axis
    if n > _FEW_DIFFERENCES and not shapes_hold(lambda shape: shape[axis] > n, x):
        return indexing.read(x, (*leading, slice(0)))
    if n and transposed.is_transposed(x):
        x = x.copy()  # Once, where each of the two slices would be put in order.
    for _ in range(n):
        later, earlier = (indexing.read(x, (*leading, part)) for part in np.s_[1:, :-1])
        x = (not_equal if x.dtype == dt.bool_ else subtract)(later, earlier)
    return indexing.read(x, ...)


def _edge(value: Tensor, x: Tensor, axis: int) -> Tensor:
    return broadcast_to(value, (*x.shape[:axis], 1, *x.shape[axis + 1 :]))
