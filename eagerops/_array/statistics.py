"""Sums, products, means and variances, and what every reduction shares."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from typing import Any

from eagerops import _dtypes as dt
from eagerops._array import transposed
from eagerops._array.composite import Family, axes_in, composite, tensor
from eagerops._array.data_types import averaged, cast_target, working
from eagerops._array.floats import squared_magnitude
from eagerops._compiler import pieces
from eagerops._compiler.formulas import count_of
from eagerops._compiler.graph import Graph
from eagerops._compiler.input_class import SHORT, InputClass
from eagerops._compiler.pieces import Cut, cut_for_reduction
from eagerops._compiler.rules.accumulation import LONG_SUM
from eagerops._compiler.rules.large_sums import NARROW, kernel_is_quick
from eagerops._compiler.rules.reductions import SUMS_IN_LANES, with_size
from eagerops._compiler.value import Value
from eagerops._core.symbolic import has_symbols, tensor_from
from eagerops._core.tensor import Tensor
from eagerops._dtypes import DType
from eagerops._errors import InvalidValueError
from eagerops._typing import Axes, DTypeLike, TensorLike

Positions = tuple[int, ...]

_TINY = SHORT._replace(large=False)


def sum_class(inputs: Sequence[Any], *, axes: Positions, **settings: Any) -> InputClass:
    x = inputs[0]
    return _TINY if 0 < x.size <= LONG_SUM else _class_of_sum(x.shape, x.dtype, axes)


@lru_cache(maxsize=256)
def _class_of_sum(shape: tuple[int, ...], dtype: DType, axes: Positions) -> InputClass:
    known = SUMS_IN_LANES.class_of(shape, axes)
    if known is SHORT and dtype == dt.float32 and kernel_is_quick(shape, axes):
        return _TINY
    return with_size(known, math.prod(shape))


def reduce(
    g: Graph,
    op_type: str,
    x: Value,
    axes: Positions,
    keepdims: bool,
    input_class: InputClass = SHORT,
) -> Value:
    """Over no axes, nothing is reduced."""
    if not axes:
        return x
    strict = op_type == "ReduceSum" and input_class is not SHORT
    return g.op(op_type, x, list(axes), keepdims=keepdims, input_class=input_class, strict=strict)[
        0
    ]


def in_any_layout(function: Family, x: Tensor) -> Callable[..., Tensor]:
    return partial(transposed.reduced, function) if transposed.is_transposed(x) else function


def reduced_axes(x: Tensor, axis: Axes | None) -> Positions:
    rank = x.ndim
    if axis is None:
        return tuple(range(rank))
    if type(axis) is int and -rank <= axis < rank:
        return (axis % rank,)
    return () if rank == 0 and axis in (0, -1) else tuple(sorted(axes_in(axis, rank)))


def accumulator(x: Tensor, dtype: Any) -> DType:
    if dtype is not None:
        return cast_target(x.dtype, dtype)
    return x.dtype if x.dtype in dt.INEXACT else dt.uint64 if x.dtype in dt.UNSIGNED else dt.int64


def as_term(x: Value, dtype: DType) -> Value:
    return x.astype(dtype).astype(dt.int64 if dtype == dt.bool_ else working(dtype))


def _cut_if_widened(
    inputs: Sequence[dt.Array], *, axes: Positions, dtype: DType, **_: Any
) -> Cut | None:
    x = inputs[0]
    if x.size < pieces.WORTH_CUTTING:
        return None
    is_summed_as_it_is = x.dtype == working(dtype) or x.dtype == dt.uint8
    return None if is_summed_as_it_is else cut_for_reduction(x, axes)


def _total(
    g: Graph,
    terms: pieces.Formula,
    operands: Sequence[Value],
    axes: Positions,
    keepdims: bool,
    input_class: InputClass,
    cut: Cut | None,
) -> Value:
    """The sum of `terms(g, *operands)`, a piece at a time if there is a cut."""

    def total(g: Graph, x: Value, keepdims: bool) -> Value:
        return reduce(g, "ReduceSum", x, axes, keepdims, input_class)

    return pieces.reduced(g, total, terms, operands, axes, keepdims, cut)


@composite("sum", classify=sum_class, tune=_cut_if_widened)
def _sum(
    g: Graph,
    x: Value,
    *,
    axes: Positions,
    keepdims: bool,
    dtype: DType,
    input_class: InputClass,
    hint: Cut | None = None,
) -> Value:
    total = _total(g, lambda g, x: as_term(x, dtype), [x], axes, keepdims, input_class, hint)
    return total.astype(dtype)


def sum(
    x: TensorLike,
    /,
    axis: Axes | None = None,
    *,
    dtype: DTypeLike | None = None,
    keepdims: bool = False,
) -> Tensor:
    """The sum of the elements. Over all axes it is a tensor of no dimensions.

    Args:
        x: A tensor, or anything that `asarray` takes.
        axis: The axis or axes to reduce; by default, all.
        dtype: The result's dtype, to which the elements are cast first. By default integers and
            bools give 64-bit integers, and floats keep their dtype.
        keepdims: Whether the reduced axes stay, with length 1.

    Examples:
        >>> eo.sum([[1, 2], [3, 4]])
        Tensor(10, dtype=int64)
        >>> eo.sum([[1, 2], [3, 4]], axis=1, keepdims=True)
        Tensor([[3],
                [7]], dtype=int64)
    """
    x = tensor(x)
    return in_any_layout(_sum, x)(
        x, axes=reduced_axes(x, axis), keepdims=keepdims, dtype=accumulator(x, dtype)
    )


@composite("prod")
def _prod(g: Graph, x: Value, *, axes: Positions, keepdims: bool, dtype: DType) -> Value:
    return reduce(g, "ReduceProd", as_term(x, dtype), axes, keepdims).astype(dtype)


def prod(
    x: TensorLike,
    /,
    axis: Axes | None = None,
    *,
    dtype: DTypeLike | None = None,
    keepdims: bool = False,
) -> Tensor:
    """The product of the elements.

    Args:
        x: A tensor, or anything that `asarray` takes.
        axis: The axis or axes to reduce; by default, all.
        dtype: The result's dtype, to which the elements are cast first. By default integers and
            bools give 64-bit integers, and floats keep their dtype.
        keepdims: Whether the reduced axes stay, with length 1.

    Examples:
        >>> eo.prod([[1, 2], [3, 4]], axis=0)
        Tensor([3, 8], dtype=int64)
    """
    x = tensor(x)
    return _prod(x, axes=reduced_axes(x, axis), keepdims=keepdims, dtype=accumulator(x, dtype))


def _mean_of(
    g: Graph,
    x: Value,
    dtype: DType,
    axes: Positions,
    keepdims: bool,
    input_class: InputClass,
    cut: Cut | None,
) -> Value:
    """Of `x` as `dtype`, in the dtype to work in. Not ReduceMean, whose mean of nothing is 0."""
    wide = working(averaged(dtype))
    may_be_large = g.target.is_tuned_for_cpu and input_class.large is not False

    def terms(g: Graph, x: Value) -> Value:
        if may_be_large and x.dtype in NARROW and dtype == dt.float64:
            return x.astype(dt.int64)  # The sum is the same, and needs no copy in 64 bits.
        return x.astype(dtype).astype(wide)

    total = _total(g, terms, [x], axes, keepdims, input_class, cut).astype(wide)
    return total / count_of(g, x, list(axes)).astype(dt.real_of(wide))


@composite("mean", classify=sum_class, tune=_cut_if_widened)
def _mean(
    g: Graph,
    x: Value,
    *,
    axes: Positions,
    keepdims: bool,
    dtype: DType,
    input_class: InputClass,
    hint: Cut | None = None,
) -> Value:
    return _mean_of(g, x, dtype, axes, keepdims, input_class, hint).astype(dtype)


def _cut_always(inputs: Sequence[dt.Array], *, axes: Positions, **_: Any) -> Cut | None:
    return cut_for_reduction(inputs[0], axes)


def mean(
    x: TensorLike,
    /,
    axis: Axes | None = None,
    *,
    dtype: DTypeLike | None = None,
    keepdims: bool = False,
) -> Tensor:
    """The mean of the elements. That of none is NaN, without NumPy's warning.

    Args:
        x: A tensor, or anything that `asarray` takes.
        axis: The axis or axes to reduce; by default, all.
        dtype: The result's dtype. By default integers and bools give float64, and floats keep
            theirs.
        keepdims: Whether the reduced axes stay, with length 1.

    Examples:
        >>> eo.mean([[1, 2], [3, 4]], axis=0)
        Tensor([2., 3.], dtype=float64)
    """
    x = tensor(x)
    wanted = averaged(x.dtype) if dtype is None else cast_target(x.dtype, dtype)
    return in_any_layout(_mean, x)(x, axes=axes_in(axis, x.ndim), keepdims=keepdims, dtype=wanted)


@composite("var", data_inputs=1, classify=sum_class, tune=_cut_always)
def _variance(
    g: Graph,
    x: Value,
    correction: Value,
    *,
    axes: Positions,
    keepdims: bool,
    root: bool,
    input_class: InputClass,
    hint: Cut | None = None,
) -> Value:
    dtype = averaged(x.dtype)

    def squares(g: Graph, x: Value, centre: Value) -> Value:
        return squared_magnitude(x.astype(centre.dtype) - centre)

    centre = _mean_of(g, x, dtype, axes, True, input_class, hint)
    freedom = g.Max(count_of(g, x, list(axes)).astype(dt.float64) - correction, 0)
    total = _total(g, squares, [x, centre], axes, keepdims, input_class, hint)
    variance = total / freedom.astype(total.dtype)
    return (g.Sqrt(variance) if root else variance).astype(dt.real_of(dtype))


def _spread(
    x: Any, axis: Axes | None, correction: float, ddof: float, keepdims: bool, root: bool
) -> Tensor:
    if not has_symbols(correction, ddof) and correction and ddof:
        raise InvalidValueError("ddof is NumPy's name for correction; give only one")
    x = tensor(x)
    lost = tensor_from(correction + ddof, dt.float64, x.device)
    return in_any_layout(_variance, x)(
        x, lost, axes=axes_in(axis, x.ndim), keepdims=keepdims, root=root
    )


def var(
    x: TensorLike,
    /,
    axis: Axes | None = None,
    *,
    correction: float = 0.0,
    ddof: float = 0,
    keepdims: bool = False,
) -> Tensor:
    """The variance: the mean of the squared distances from the mean.

    Args:
        x: A tensor, or anything that `asarray` takes.
        axis: The axis or axes to reduce; by default, all.
        correction: What is taken off the number of elements before dividing by it. The default is
            NumPy's 0; PyTorch's is 1.
        ddof: NumPy's name for `correction`.
        keepdims: Whether the reduced axes stay, with length 1.

    Examples:
        >>> eo.var([1, 3]).item(), eo.var([1, 3], correction=1).item()
        (1.0, 2.0)
    """
    return _spread(x, axis, correction, ddof, keepdims, root=False)


def std(
    x: TensorLike,
    /,
    axis: Axes | None = None,
    *,
    correction: float = 0.0,
    ddof: float = 0,
    keepdims: bool = False,
) -> Tensor:
    """The standard deviation, which is the square root of `var`.

    Args:
        x: A tensor, or anything that `asarray` takes.
        axis: The axis or axes to reduce; by default, all.
        correction: What is taken off the number of elements before dividing by it. The default is
            NumPy's 0; PyTorch's is 1.
        ddof: NumPy's name for `correction`.
        keepdims: Whether the reduced axes stay, with length 1.

    Examples:
        >>> eo.std([[1, 3], [2, 8]], axis=1)
        Tensor([1., 3.], dtype=float64)
    """
    return _spread(x, axis, correction, ddof, keepdims, root=True)
