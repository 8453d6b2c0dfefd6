"""Reductions and running totals."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from typing import Any

import numpy as np

from eagerops import _dtypes as dt
from eagerops._array import indexing, transposed
from eagerops._array.arithmetic import subtract
from eagerops._array.composite import Axes, Family, axes_in, axis_in, composite, tensor, tensors
from eagerops._array.data_types import averaged, cast_target, working
from eagerops._array.floats import squared_magnitude
from eagerops._array.logic import not_equal
from eagerops._array.manipulation import broadcast_to, concat, ravel
from eagerops._array.sizes import integer, none_is_empty, shapes_hold
from eagerops._compiler import pieces
from eagerops._compiler.formulas import count_of
from eagerops._compiler.graph import Graph
from eagerops._compiler.input_class import SHORT, InputClass
from eagerops._compiler.pieces import Cut, cut_for_reduction
from eagerops._compiler.rules import large_extremes
from eagerops._compiler.rules.accumulation import LONG_SUM
from eagerops._compiler.rules.large_sums import NARROW, kernel_is_quick
from eagerops._compiler.rules.reductions import SUMS_IN_LANES, with_size
from eagerops._compiler.rules.sorting import size_class
from eagerops._compiler.value import Value
from eagerops._core.symbolic import has_symbols, tensor_from
from eagerops._core.tensor import Tensor, describe
from eagerops._dtypes import DType
from eagerops._errors import InvalidValueError

Positions = tuple[int, ...]

_FEW_DIFFERENCES = 16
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


def _size_class(inputs: Sequence[Any], **settings: Any) -> InputClass:
    return size_class(inputs)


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


def reduced_axes(x: Tensor, axis: Axes) -> Positions:
    rank = x.ndim
    if axis is None:
        return tuple(range(rank))
    if type(axis) is int and -rank <= axis < rank:
        return (axis % rank,)
    return () if rank == 0 and axis in (0, -1) else tuple(sorted(axes_in(axis, rank)))


def _accumulator(x: Tensor, dtype: Any) -> DType:
    if dtype is not None:
        return cast_target(x.dtype, dtype)
    return x.dtype if x.dtype in dt.INEXACT else dt.uint64 if x.dtype in dt.UNSIGNED else dt.int64


def _arithmetic(x: Value, dtype: DType) -> Value:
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
    total = _total(g, lambda g, x: _arithmetic(x, dtype), [x], axes, keepdims, input_class, hint)
    return total.astype(dtype)


def sum(x: Any, /, axis: Axes = None, *, dtype: Any = None, keepdims: bool = False) -> Tensor:
    """The sum over these axes. Narrow integers and bools are added up in 64 bits."""
    x = tensor(x)
    return in_any_layout(_sum, x)(
        x, axes=reduced_axes(x, axis), keepdims=keepdims, dtype=_accumulator(x, dtype)
    )


@composite("prod")
def _prod(g: Graph, x: Value, *, axes: Positions, keepdims: bool, dtype: DType) -> Value:
    return reduce(g, "ReduceProd", _arithmetic(x, dtype), axes, keepdims).astype(dtype)


def prod(x: Any, /, axis: Axes = None, *, dtype: Any = None, keepdims: bool = False) -> Tensor:
    """The product over these axes. Narrow integers and bools are multiplied in 64 bits."""
    x = tensor(x)
    return _prod(x, axes=reduced_axes(x, axis), keepdims=keepdims, dtype=_accumulator(x, dtype))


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


def mean(x: Any, /, axis: Axes = None, *, dtype: Any = None, keepdims: bool = False) -> Tensor:
    """The mean over these axes; NaN where they are empty."""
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
    x: Any, axis: Axes, correction: float, ddof: float, keepdims: bool, root: bool
) -> Tensor:
    if not has_symbols(correction, ddof) and correction and ddof:
        raise InvalidValueError("ddof is NumPy's name for correction; give only one")
    x = tensor(x)
    lost = tensor_from(correction + ddof, dt.float64, x.device)
    return in_any_layout(_variance, x)(
        x, lost, axes=axes_in(axis, x.ndim), keepdims=keepdims, root=root
    )


def var(
    x: Any,
    /,
    axis: Axes = None,
    *,
    correction: float = 0.0,
    ddof: float = 0,
    keepdims: bool = False,
) -> Tensor:
    """The variance over these axes, with `correction` fewer degrees of freedom."""
    return _spread(x, axis, correction, ddof, keepdims, root=False)


def std(
    x: Any,
    /,
    axis: Axes = None,
    *,
    correction: float = 0.0,
    ddof: float = 0,
    keepdims: bool = False,
) -> Tensor:
    """The standard deviation over these axes, with `correction` fewer degrees of freedom."""
    return _spread(x, axis, correction, ddof, keepdims, root=True)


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


def occupied_axes(x: Tensor, axis: Axes) -> Positions:
    axes = reduced_axes(x, axis)
    if not none_is_empty(x, axes):
        raise InvalidValueError(f"an empty axis of {describe(x)} has no greatest or least element")
    return axes


def max(x: Any, /, axis: Axes = None, *, keepdims: bool = False) -> Tensor:
    """The greatest element over these axes, or NaN if there is one."""
    x = tensor(x)
    return in_any_layout(_max, x)(x, axes=occupied_axes(x, axis), keepdims=keepdims)


def min(x: Any, /, axis: Axes = None, *, keepdims: bool = False) -> Tensor:
    """The least element over these axes, or NaN if there is one."""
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


def any(x: Any, /, axis: Axes = None, *, keepdims: bool = False) -> Tensor:
    """Whether any element over these axes is true."""
    x = tensor(x)
    return in_any_layout(_any, x)(x, axes=reduced_axes(x, axis), keepdims=keepdims, negated=False)


def all(x: Any, /, axis: Axes = None, *, keepdims: bool = False) -> Tensor:
    """Whether every element over these axes is true."""
    x = tensor(x)
    return in_any_layout(_any, x)(x, axes=reduced_axes(x, axis), keepdims=keepdims, negated=True)


@composite("count_nonzero", classify=_size_class)
def _count_nonzero(
    g: Graph, x: Value, *, axes: Positions, keepdims: bool, input_class: InputClass
) -> Value:
    return reduce(g, "ReduceSum", x.astype(dt.bool_).astype(dt.int64), axes, keepdims, input_class)


def count_nonzero(x: Any, /, axis: Axes = None, *, keepdims: bool = False) -> Tensor:
    """How many elements over these axes are not zero."""
    x = tensor(x)
    return in_any_layout(_count_nonzero, x)(x, axes=reduced_axes(x, axis), keepdims=keepdims)


@composite("accumulate")
def _accumulate(
    g: Graph, x: Value, *, op_type: str, axis: int, dtype: DType, initial: bool
) -> Value:
    (totals,) = g.op(op_type, _arithmetic(x, dtype), axis, input_class=SHORT)
    padded = g.Pad(totals, [1, 0], int(op_type == "CumProd"), [axis]) if initial else totals
    return padded.astype(dtype)


def _running(op_type: str, x: Any, axis: int | None, dtype: Any, initial: bool) -> Tensor:
    x = tensor(x)
    if axis is None and x.ndim > 1:
        raise InvalidValueError(f"{describe(x)} has several axes, so one must be named")
    x = x if x.ndim else ravel(x)
    position, wanted = axis_in(axis or 0, x.ndim), _accumulator(x, dtype)
    return _accumulate(x, op_type=op_type, axis=position, dtype=wanted, initial=initial)


def cumulative_sum(
    x: Any, /, *, axis: int | None = None, dtype: Any = None, include_initial: bool = False
) -> Tensor:
    """Running sums along an axis."""
    return _running("CumSum", x, axis, dtype, include_initial)


def cumulative_prod(
    x: Any, /, *, axis: int | None = None, dtype: Any = None, include_initial: bool = False
) -> Tensor:
    """Running products along an axis."""
    return _running("CumProd", x, axis, dtype, include_initial)


def cumsum(x: Any, /, axis: int | None = None, dtype: Any = None) -> Tensor:
    """Running sums along an axis, or else of the flattened tensor."""
    return cumulative_sum(ravel(x) if axis is None else x, axis=axis, dtype=dtype)


def cumprod(x: Any, /, axis: int | None = None, dtype: Any = None) -> Tensor:
    """Running products along an axis, or else of the flattened tensor."""
    return cumulative_prod(ravel(x) if axis is None else x, axis=axis, dtype=dtype)


def diff(
    x: Any, /, n: int = 1, axis: int = -1, *, prepend: Any = None, append: Any = None
) -> Tensor:
    """The differences between neighbours along an axis, taken `n` times."""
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
