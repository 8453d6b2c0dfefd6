"""Elementwise comparisons, tests and logic."""

from __future__ import annotations

from eagerops import _dtypes as dt
from eagerops._array import floats
from eagerops._array.broadcasting import binary, implemented_by, same, truth, unary
from eagerops._array.data_types import in_common, inexact
from eagerops._compiler import formulas
from eagerops._compiler.graph import Graph
from eagerops._compiler.value import Value
from eagerops._core.tensor import Tensor
from eagerops._typing import TensorLike


def _compare(g: Graph, op_type: str, x: Value, y: Value) -> Value:
    dtypes = {x.dtype, y.dtype}
    if dt.uint64 not in dtypes or dtypes.isdisjoint(dt.SIGNED):
        return g.op(op_type, *in_common(x, y))[0]
    # Their common dtype is float64, which would round them.
    (as_unsigned,) = g.op(op_type, x.astype(dt.uint64), y.astype(dt.uint64))
    negative = (y if x.dtype == dt.uint64 else x) < 0
    holds_if_negative = op_type.startswith("Greater" if x.dtype == dt.uint64 else "Less")
    return as_unsigned | negative if holds_if_negative else as_unsigned & ~negative


@binary(None)
def _equal(g: Graph, x: Value, y: Value) -> Value:
    return _compare(g, "Equal", x, y)


@implemented_by(_equal)
def equal(x1: TensorLike, x2: TensorLike, /) -> Tensor:
    """`x1 == x2`, for each pair of elements. NaN equals nothing.

    PyTorch's `equal`, which gives one bool, is `array_equal` here.

    Args:
        x1: A tensor, or anything that `asarray` takes.
        x2: The other operand. The two are broadcast together.

    Examples:
        >>> eo.equal([1, 2], [1, 3])
        Tensor([ True, False], dtype=bool)
    """


@binary(None)
def _not_equal(g: Graph, x: Value, y: Value) -> Value:
    return ~_compare(g, "Equal", x, y)


@implemented_by(_not_equal)
def not_equal(x1: TensorLike, x2: TensorLike, /) -> Tensor:
    """`x1 != x2`, for each pair of elements. NaN differs from everything.

    Args:
        x1: A tensor, or anything that `asarray` takes.
        x2: The other operand. The two are broadcast together.
    """


@binary(None)
def _less(g: Graph, x: Value, y: Value) -> Value:
    return _compare(g, "Less", x, y)


@implemented_by(_less)
def less(x1: TensorLike, x2: TensorLike, /) -> Tensor:
    """`x1 < x2`, for each pair of elements.

    Args:
        x1: A tensor, or anything that `asarray` takes.
        x2: The other operand. The two are broadcast together.

    Examples:
        >>> eo.less([1, 2, 3], 2)
        Tensor([ True, False, False], dtype=bool)
    """


@binary(None)
def _less_equal(g: Graph, x: Value, y: Value) -> Value:
    return _compare(g, "LessOrEqual", x, y)


@implemented_by(_less_equal)
def less_equal(x1: TensorLike, x2: TensorLike, /) -> Tensor:
    """`x1 <= x2`, for each pair of elements.

    Args:
        x1: A tensor, or anything that `asarray` takes.
        x2: The other operand. The two are broadcast together.
    """


@binary(None)
def _greater(g: Graph, x: Value, y: Value) -> Value:
    return _compare(g, "Greater", x, y)


@implemented_by(_greater)
def greater(x1: TensorLike, x2: TensorLike, /) -> Tensor:
    """`x1 > x2`, for each pair of elements.

    Args:
        x1: A tensor, or anything that `asarray` takes.
        x2: The other operand. The two are broadcast together.
    """


@binary(None)
def _greater_equal(g: Graph, x: Value, y: Value) -> Value:
    return _compare(g, "GreaterOrEqual", x, y)


@implemented_by(_greater_equal)
def greater_equal(x1: TensorLike, x2: TensorLike, /) -> Tensor:
    """`x1 >= x2`, for each pair of elements.

    Args:
        x1: A tensor, or anything that `asarray` takes.
        x2: The other operand. The two are broadcast together.
    """


@unary(same)
def _isnan(g: Graph, x: Value) -> Value:
    return g.IsNaN(x) if x.dtype in dt.INEXACT else g.full_like(x, False, dt.bool_)


@implemented_by(_isnan)
def isnan(x: TensorLike, /) -> Tensor:
    """Whether each element is NaN.

    Args:
        x: A tensor, or anything that `asarray` takes.

    Examples:
        >>> eo.isnan([1, eo.inf, eo.nan])
        Tensor([False, False,  True], dtype=bool)
    """


@unary(same)
def _isinf(g: Graph, x: Value) -> Value:
    return floats.is_infinite(x) if x.dtype in dt.INEXACT else g.full_like(x, False, dt.bool_)


@implemented_by(_isinf)
def isinf(x: TensorLike, /) -> Tensor:
    """Whether each element is an infinity of either sign.

    Args:
        x: A tensor, or anything that `asarray` takes.

    Examples:
        >>> eo.isinf([1, -eo.inf, eo.nan])
        Tensor([False,  True, False], dtype=bool)
    """


@unary(same)
def _isfinite(g: Graph, x: Value) -> Value:
    return floats.is_finite(x) if x.dtype in dt.INEXACT else g.full_like(x, True, dt.bool_)


@implemented_by(_isfinite)
def isfinite(x: TensorLike, /) -> Tensor:
    """Whether each element is neither an infinity nor NaN.

    Args:
        x: A tensor, or anything that `asarray` takes.

    Examples:
        >>> eo.isfinite([1, eo.inf, eo.nan])
        Tensor([ True, False, False], dtype=bool)
    """


@unary(inexact, real=True)
def _signbit(g: Graph, x: Value) -> Value:
    return formulas.sign_bit(g, x)


@implemented_by(_signbit)
def signbit(x: TensorLike, /) -> Tensor:
    """Whether each element has its sign bit set, as -0.0 has.

    Args:
        x: A tensor, or anything that `asarray` takes.

    Examples:
        >>> eo.signbit([-1.0, -0.0, 0.0])
        Tensor([ True,  True, False], dtype=bool)
    """


@binary(truth)
def _logical_and(g: Graph, x: Value, y: Value) -> Value:
    return x & y


@implemented_by(_logical_and)
def logical_and(x1: TensorLike, x2: TensorLike, /) -> Tensor:
    """Whether both of each pair are true, which any number but zero is.

    Args:
        x1: A tensor, or anything that `asarray` takes.
        x2: The other operand. The two are broadcast together.

    Examples:
        >>> eo.logical_and([2, 0], [1, 1])
        Tensor([ True, False], dtype=bool)
    """


@binary(truth)
def _logical_or(g: Graph, x: Value, y: Value) -> Value:
    return x | y


@implemented_by(_logical_or)
def logical_or(x1: TensorLike, x2: TensorLike, /) -> Tensor:
    """Whether either of each pair is true, which any number but zero is.

    Args:
        x1: A tensor, or anything that `asarray` takes.
        x2: The other operand. The two are broadcast together.

    Examples:
        >>> eo.logical_or([2, 0], [0, 0])
        Tensor([ True, False], dtype=bool)
    """


@binary(truth)
def _logical_xor(g: Graph, x: Value, y: Value) -> Value:
    return x ^ y


@implemented_by(_logical_xor)
def logical_xor(x1: TensorLike, x2: TensorLike, /) -> Tensor:
    """Whether just one of each pair is true, which any number but zero is.

    Args:
        x1: A tensor, or anything that `asarray` takes.
        x2: The other operand. The two are broadcast together.

    Examples:
        >>> eo.logical_xor([2, 0], [1, 1])
        Tensor([False,  True], dtype=bool)
    """


@unary(truth)
def _logical_not(g: Graph, x: Value) -> Value:
    return ~x


@implemented_by(_logical_not)
def logical_not(x: TensorLike, /) -> Tensor:
    """Whether each element is false or zero.

    Args:
        x: A tensor, or anything that `asarray` takes.

    Examples:
        >>> eo.logical_not([2, 0])
        Tensor([False,  True], dtype=bool)
    """
