"""Finding and choosing elements."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any, overload

from eagerops import _dtypes as dt
from eagerops._array import transposed
from eagerops._array.broadcasting import elementwise, lookup
from eagerops._array.composite import composite, flat, reshaped, tensor, tensors
from eagerops._array.data_types import in_common, weak_tensors
from eagerops._array.extremes import occupied_axes
from eagerops._array.indexing import take
from eagerops._array.sizes import integer
from eagerops._array.sorted_search import insertion_points
from eagerops._compiler.graph import Graph
from eagerops._compiler.input_class import InputClass
from eagerops._compiler.rules.sorting import size_class
from eagerops._compiler.value import Value
from eagerops._core import placement
from eagerops._core.tensor import Tensor, describe
from eagerops._errors import InvalidValueError
from eagerops._typing import Axis, Side, TensorLike


@composite("argmax", classify=lambda inputs, **_: size_class(inputs))
def _arg_extreme(
    g: Graph, x: Value, *, axis: int | None, keepdims: bool, greatest: bool, input_class: InputClass
) -> Value:
    y, along = (flat(g, x), 0) if axis is None else (x, axis)
    kept = keepdims and axis is not None
    op_type = "ArgMax" if greatest else "ArgMin"

    (found,) = g.op(op_type, y, axis=along, keepdims=kept, input_class=input_class, strict=True)
    return g.Unsqueeze(found, list(range(x.rank))) if keepdims and not kept and x.rank else found


def _position(x: TensorLike, axis: Axis | None, keepdims: bool, greatest: bool) -> Tensor:
    x = tensor(x)
    axes = occupied_axes(x, None if axis is None else integer(axis, "an axis"))
    along = None if axis is None or not axes else axes[0]
    if along is not None and transposed.is_transposed(x):
        found = _position(transposed.mirrored(x), -1 - along, keepdims, greatest)
        return transposed.mirrored(found)
    return _arg_extreme(x, axis=along, keepdims=keepdims, greatest=greatest)


def argmax(x: TensorLike, /, axis: Axis | None = None, *, keepdims: bool = False) -> Tensor:
    """The index of the first greatest element, or of the first NaN, as int64.

    Args:
        x: A tensor, or anything that `asarray` takes.
        axis: The axis to search, or None for the flattened tensor.
        keepdims: Whether the axis stays, with length 1.

    Examples:
        >>> eo.argmax([[1, 9, 2], [7, 3, 7]], axis=-1)
        Tensor([1, 0], dtype=int64)
    """
    return _position(x, axis, keepdims, greatest=True)


def argmin(x: TensorLike, /, axis: Axis | None = None, *, keepdims: bool = False) -> Tensor:
    """The index of the first least element, or of the first NaN, as int64.

    Args:
        x: A tensor, or anything that `asarray` takes.
        axis: The axis to search, or None for the flattened tensor.
        keepdims: Whether the axis stays, with length 1.

    Examples:
        >>> eo.argmin([4, 1, 1])
        Tensor(1, dtype=int64)
    """
    return _position(x, axis, keepdims, greatest=False)


@composite("nonzero")
def _nonzero(g: Graph, x: Value) -> list[Value]:
    rows = g.NonZero(x.astype(dt.bool_))
    return [g.Gather(rows, axis) for axis in range(x.rank)]


def nonzero(x: TensorLike, /) -> tuple[Tensor, ...]:
    """For each axis, the indices of the elements that are not zero.

    The tuple can index `x`. PyTorch's `nonzero`, which gives one matrix, is `argwhere`.

    Args:
        x: A tensor with at least one dimension.

    Examples:
        >>> rows, columns = eo.nonzero([[0, 7, 0], [0, 0, 5]])
        >>> rows.tolist(), columns.tolist()
        ([0, 1], [1, 2])
    """
    x = tensor(x)
    if not x.ndim:
        raise InvalidValueError("nonzero needs at least one dimension")
    return _nonzero.several(x)


def is_no_negative_zero(x: Any) -> bool:
    """Whether `x` is a Python number that no dtype rounds to -0.0, which Where has trouble with."""
    return type(x) in (bool, int, float) and (abs(x) > 1e-4 or math.copysign(1, x) > 0)


def note_plain(values: Sequence[Value], plain: Sequence[bool]) -> None:
    """`plain` has what `is_no_negative_zero` said of each."""
    for value, is_plain in zip(values, plain, strict=True):
        if is_plain:
            value.may_be_negative_zero = False


@elementwise("where")
def _where(g: Graph, condition: Value, x: Value, y: Value, *, plain: tuple[bool, bool]) -> Value:
    x, y = in_common(x, y)
    note_plain((x, y), plain)
    return g.Where(condition.astype(dt.bool_), x, y, strict=True)


@overload
def where(condition: TensorLike, /) -> tuple[Tensor, ...]: ...
@overload
def where(condition: TensorLike, x1: TensorLike, x2: TensorLike, /) -> Tensor: ...
def where(
    condition: TensorLike, x1: TensorLike | None = None, x2: TensorLike | None = None, /
) -> Tensor | tuple[Tensor, ...]:
    """`x1` where `condition` holds and `x2` elsewhere; with neither, `nonzero(condition)`.

    Args:
        condition: Bools, or numbers that are true unless they are zero.
        x1: The values where it is true.
        x2: The values where it is false. All three are broadcast together.

    Examples:
        >>> scores = eo.asarray([0.9, 0.2, 0.6])
        >>> eo.where(scores > 0.5, scores, -eo.inf)
        Tensor([ 0.9, -inf,  0.6], dtype=float64)
    """
    if x1 is None and x2 is None:
        return nonzero(condition)
    if x1 is None or x2 is None:
        raise InvalidValueError("where takes both x1 and x2, or neither")
    plain = is_no_negative_zero(x1), is_no_negative_zero(x2)
    device = placement.common_device((condition, x1, x2))
    operands = (tensor(condition), *weak_tensors(x1, x2))
    return _where(*(placement.moved(x, device) for x in operands), plain=plain)


@lookup("searchsorted", 1)
def _searchsorted(g: Graph, rising: Value, targets: Value, *, right: bool) -> Value:
    rising, wanted = in_common(rising, targets)
    return reshaped(g, insertion_points(g, rising, flat(g, wanted), right), g.Shape(targets))


def searchsorted(
    x1: TensorLike, x2: TensorLike, /, side: Side = "left", sorter: TensorLike | None = None
) -> Tensor:
    """The positions at which values would go into a sorted vector, to keep it sorted.

    Args:
        x1: A vector in ascending order. The order is not checked.
        x2: The values, in any shape.
        side: Whether a value goes to the "left" or the "right" of those that equal it.
        sorter: The indices that sort `x1`, if it is not sorted.

    Examples:
        >>> eo.searchsorted([10, 20, 30], [5, 20, 35])
        Tensor([0, 1, 3], dtype=int64)
    """
    if side not in ("left", "right"):
        raise InvalidValueError(f"side is 'left' or 'right', not {side!r}")
    rising, targets = tensors(x1, x2)
    if rising.ndim != 1:
        raise InvalidValueError(f"cannot search {describe(rising)}: it must have one dimension")
    ordered = rising if sorter is None else take(rising, sorter)
    return _searchsorted(ordered, targets, right=side == "right")
