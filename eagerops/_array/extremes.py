"""The greatest and least elements, and whether any or all are true."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import Any

from eagerops import _dtypes as dt
from eagerops._array.composite import composite, tensor
from eagerops._array.sizes import none_is_empty
from eagerops._array.statistics import Positions, in_any_layout, reduce, reduced_axes
from eagerops._compiler import pieces
from eagerops._compiler.graph import Graph
from eagerops._compiler.input_class import InputClass
from eagerops._compiler.pieces import Cut, cut_for_reduction
from eagerops._compiler.rules import large_extremes
from eagerops._compiler.rules.sorting import size_class
from eagerops._compiler.value import Value
from eagerops._core.tensor import Tensor, describe
from eagerops._errors import InvalidValueError
from eagerops._typing import Axes, TensorLike


def _size_class(inputs: Sequence[Any], **settings: Any) -> InputClass:
    return size_class(inputs)


def extreme(
    g: Graph, op_type: str, x: Value, axes: Positions, keepdims: bool, input_class: InputClass
) -> Value:
    if not axes:
        return x
    return g.op(op_type, x, list(axes), keepdims=keepdims, input_class=input_class, strict=True)[0]


def _cut_for_extreme(inputs: Sequence[dt.Array], *, axes: Positions, **_: Any) -> Cut | None:
    (x,) = inputs
    return cut_for_reduction(x, axes) if large_extremes.copies(x, axes) else None


def _extreme(
    op_type: str,
    g: Graph,
    x: Value,
    *,
    axes: Positions,
    keepdims: bool,
    input_class: InputClass,
    hint: Cut | None = None,
) -> Value:
    def reduction(g: Graph, x: Value, keepdims: bool) -> Value:
        return extreme(g, op_type, x, axes, keepdims, input_class)

    return pieces.reduced(g, reduction, lambda g, x: x, [x], axes, keepdims, hint)


_max = composite("max", classify=_size_class, tune=_cut_for_extreme)(partial(_extreme, "ReduceMax"))


_min = composite("min", classify=_size_class, tune=_cut_for_extreme)(partial(_extreme, "ReduceMin"))


@composite(
    "nanmax",
    classify=_size_class,
    tune=lambda inputs, axes, **_: cut_for_reduction(inputs[0], axes),
)
def _extreme_of_numbers(
    g: Graph,
    x: Value,
    *,
    axes: Positions,
    keepdims: bool,
    worst: float,
    input_class: InputClass,
    hint: Cut | None = None,
) -> Value:
    def reduction(g: Graph, x: Value, keepdims: bool) -> Value:
        return extreme(g, "ReduceMax" if worst < 0 else "ReduceMin", x, axes, keepdims, input_class)

    def filled(g: Graph, x: Value) -> Value:
        return g.Where(g.IsNaN(x), worst, x)

    return pieces.reduced(g, reduction, filled, [x], axes, keepdims, hint)


def extreme_of_numbers(x: Tensor, axis: Axes | None, keepdims: bool, worst: float) -> Tensor:
    """`max` of floats with NaN as the `worst`, -inf, or `min` if that is inf."""
    reduction = in_any_layout(_extreme_of_numbers, x)
    return reduction(x, axes=occupied_axes(x, axis), keepdims=keepdims, worst=worst)


def occupied_axes(x: Tensor, axis: Axes | None) -> Positions:
    axes = reduced_axes(x, axis)
    if not none_is_empty(x, axes):
        raise InvalidValueError(f"an empty axis of {describe(x)} has no greatest or least element")
    return axes


def max(x: TensorLike, /, axis: Axes | None = None, *, keepdims: bool = False) -> Tensor:
    """The greatest element, or NaN if there is one.

    It gives the values alone, where PyTorch's gives the indices too; `argmax` has those. `maximum`
    compares two tensors.

    Args:
        x: A tensor, or anything that `asarray` takes.
        axis: The axis or axes to reduce, none of which may be empty; by default, all.
        keepdims: Whether the reduced axes stay, with length 1.

    Examples:
        >>> eo.max([[1, 9], [7, 3]], axis=1)
        Tensor([9, 7], dtype=int64)
    """
    x = tensor(x)
    return in_any_layout(_max, x)(x, axes=occupied_axes(x, axis), keepdims=keepdims)


def min(x: TensorLike, /, axis: Axes | None = None, *, keepdims: bool = False) -> Tensor:
    """The least element, or NaN if there is one.

    It gives the values alone, where PyTorch's gives the indices too; `argmin` has those. `minimum`
    compares two tensors.

    Args:
        x: A tensor, or anything that `asarray` takes.
        axis: The axis or axes to reduce, none of which may be empty; by default, all.
        keepdims: Whether the reduced axes stay, with length 1.

    Examples:
        >>> eo.min([[1, 9], [7, 3]], axis=1)
        Tensor([1, 3], dtype=int64)
    """
    x = tensor(x)
    return in_any_layout(_min, x)(x, axes=occupied_axes(x, axis), keepdims=keepdims)


@composite("any", classify=_size_class)
def _any(
    g: Graph, x: Value, *, axes: Positions, keepdims: bool, negated: bool, input_class: InputClass
) -> Value:
    if g.target.is_cpu and not g.target.is_portable:
        op_type = "ReduceMin" if negated else "ReduceMax"
        return extreme(g, op_type, x.astype(dt.bool_), axes, keepdims, input_class)
    # A float sum has a kernel on every device, is 0 for an empty axis, and cannot come back to 0.
    flags = ~x.astype(dt.bool_) if negated else x.astype(dt.bool_)
    total = reduce(g, "ReduceSum", flags.astype(dt.float32), axes, keepdims)
    return total.equals(0) if negated else total > 0


def any(x: TensorLike, /, axis: Axes | None = None, *, keepdims: bool = False) -> Tensor:
    """Whether any element is true, which any number but zero is. Of no elements it is false.

    Args:
        x: A tensor, or anything that `asarray` takes.
        axis: The axis or axes to reduce; by default, all.
        keepdims: Whether the reduced axes stay, with length 1.

    Examples:
        >>> eo.any([[0, 1], [0, 0]], axis=1)
        Tensor([ True, False], dtype=bool)
    """
    x = tensor(x)
    return in_any_layout(_any, x)(x, axes=reduced_axes(x, axis), keepdims=keepdims, negated=False)


def all(x: TensorLike, /, axis: Axes | None = None, *, keepdims: bool = False) -> Tensor:
    """Whether every element is true, which any number but zero is. Of no elements it is true.

    Args:
        x: A tensor, or anything that `asarray` takes.
        axis: The axis or axes to reduce; by default, all.
        keepdims: Whether the reduced axes stay, with length 1.

    Examples:
        >>> eo.all([[2, 1], [1, 0]], axis=1)
        Tensor([ True, False], dtype=bool)
    """
    x = tensor(x)
    return in_any_layout(_any, x)(x, axes=reduced_axes(x, axis), keepdims=keepdims, negated=True)


@composite("count_nonzero", classify=_size_class)
def _count_nonzero(
    g: Graph, x: Value, *, axes: Positions, keepdims: bool, input_class: InputClass
) -> Value:
    return reduce(g, "ReduceSum", x.astype(dt.bool_).astype(dt.int64), axes, keepdims, input_class)


def count_nonzero(x: TensorLike, /, axis: Axes | None = None, *, keepdims: bool = False) -> Tensor:
    """How many elements are not zero, as int64.

    Args:
        x: A tensor, or anything that `asarray` takes.
        axis: The axis or axes to reduce; by default, all.
        keepdims: Whether the reduced axes stay, with length 1.

    Examples:
        >>> eo.count_nonzero([[5, 7, 0], [3, 0, 0]], axis=1)
        Tensor([2, 1], dtype=int64)
    """
    x = tensor(x)
    return in_any_layout(_count_nonzero, x)(x, axes=reduced_axes(x, axis), keepdims=keepdims)
