"""The greater or lesser of two elements, and limiting elements to a range."""

from __future__ import annotations

from typing import Any

from eagerops import _dtypes as dt
from eagerops._array.broadcasting import (
    binary,
    elementwise,
    implemented_by,
    same,
)
from eagerops._array.composite import tensor
from eagerops._array.data_types import in_common, weak_tensors, working
from eagerops._compiler.graph import Graph
from eagerops._compiler.input_class import InputClass
from eagerops._compiler.value import Value
from eagerops._core.symbolic import is_symbolic, larger, smaller
from eagerops._core.tensor import Tensor
from eagerops._errors import InvalidValueError
from eagerops._typing import TensorLike


@binary(same, one_op=True, by_size=[dt.int64])
def _maximum(g: Graph, x: Value, y: Value, is_large: bool = False) -> Value:
    return x | y if x.dtype == dt.bool_ else g.Max(x, y, input_class=InputClass(large=is_large))


@implemented_by(_maximum)
def maximum(x1: TensorLike, x2: TensorLike, /) -> Tensor:
    """The greater of each pair of elements, or NaN if either is NaN.

    Args:
        x1: A tensor, or anything that `asarray` takes.
        x2: The other operand. The two are broadcast together.

    Examples:
        >>> eo.maximum([-1.5, 2.0, eo.nan], 0)
        Tensor([ 0.,  2., nan], dtype=float64)
    """


@binary(same, one_op=True, by_size=[dt.int64])
def _minimum(g: Graph, x: Value, y: Value, is_large: bool = False) -> Value:
    return x & y if x.dtype == dt.bool_ else g.Min(x, y, input_class=InputClass(large=is_large))


@implemented_by(_minimum)
def minimum(x1: TensorLike, x2: TensorLike, /) -> Tensor:
    """The lesser of each pair of elements, or NaN if either is NaN.

    Args:
        x1: A tensor, or anything that `asarray` takes.
        x2: The other operand. The two are broadcast together.

    Examples:
        >>> eo.minimum([1, 5], [3, 2])
        Tensor([1, 2], dtype=int64)
    """


@elementwise("clip")
def _clip(g: Graph, *operands: Value, ops: tuple[str, ...], by_numbers: bool) -> Value:
    x, *bounds = in_common(*operands)
    # Clip takes one pass, but ignores a NaN bound and takes only scalars.
    if by_numbers and g.target.is_tuned_for_cpu and x.dtype not in (*dt.COMPLEX, dt.bool_):
        wide = (each.astype(working(x.dtype)) for each in (x, *bounds))
        return g.Clip(*wide).astype(x.dtype)
    for op_type, bound in zip(ops, bounds, strict=True):
        (x,) = g.op(op_type, x, bound)
    return x


def clip(
    x: TensorLike,
    /,
    min: TensorLike | None = None,
    max: TensorLike | None = None,
    *,
    a_min: TensorLike | None = None,
    a_max: TensorLike | None = None,
) -> Tensor:
    """`x` limited to the range from `min` to `max`.

    Args:
        x: A tensor, or anything that `asarray` takes.
        min: The lower bounds, which are broadcast with `x`, or None for no bound.
        max: The upper bounds, likewise. Where the bounds cross, this one wins.
        a_min: NumPy's other name for `min`.
        a_max: NumPy's other name for `max`.

    Examples:
        >>> eo.clip([-3, 100, 300], 0, 255)
        Tensor([  0, 100, 255], dtype=int64)
    """
    if (min is not None and a_min is not None) or (max is not None and a_max is not None):
        raise InvalidValueError("a_min and a_max are other names for min and max; give only one")
    x, min, max = tensor(x), a_min if min is None else min, a_max if max is None else max
    bounds: dict[str, Any] = {"Max": min, "Min": max}
    if x.dtype in dt.INTEGERS:
        lowest, highest = dt.limits(x.dtype)
        if type(min) is int and min <= lowest:
            bounds["Max"] = None
        if type(max) is int and max >= highest:
            bounds["Min"] = None
        if is_symbolic(min) and isinstance(min, int):
            bounds["Max"] = larger(min, lowest)
        if is_symbolic(max) and isinstance(max, int):
            bounds["Min"] = smaller(max, smaller(highest, 2**63 - 1))
    given = {op_type: bound for op_type, bound in bounds.items() if bound is not None}
    by_numbers = (
        len(given) == 2 and {type(min), type(max)} <= {int, float} and given["Max"] < given["Min"]
    )
    return _clip(*weak_tensors(x, *given.values()), ops=tuple(given), by_numbers=by_numbers)
