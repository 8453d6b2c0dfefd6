"""Division that rounds down, and its remainder."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from eagerops import _dtypes as dt
from eagerops._array.broadcasting import (
    binary,
    counted,
    implemented_by,
)
from eagerops._array.floats import is_float
from eagerops._compiler.formulas import floor_quotient
from eagerops._compiler.graph import Graph
from eagerops._compiler.input_class import SHORT
from eagerops._compiler.value import Value
from eagerops._core.tensor import Tensor
from eagerops._typing import TensorLike


def _through_floats(
    g: Graph, x: Value, y: Value, finish: Callable[[Value], Value], exact: Callable[[Graph], Value]
) -> Value:
    """`finish` of the floored quotient of integers, since the CPU divides those one at a time.

    Rounding cannot make a quotient whole while the dividend is exact. Else the result is `exact`.
    """
    wide = dt.float32 if x.dtype.itemsize <= 2 else dt.float64
    dividend, divisor = x.astype(wide), y.astype(wide)
    fits = g.ReduceMin(g.Abs(divisor), keepdims=0) > 0
    if x.dtype.itemsize == 8:
        fits = fits & (g.ReduceSumSquare(dividend, keepdims=0, input_class=SHORT) < 2.0**104)

    def quick(g: Graph) -> Value:
        if x.dtype in dt.UNSIGNED:
            return finish((dividend / divisor).astype(x.dtype))
        # Through a wider integer, so that the least one divided by -1 wraps around.
        whole = g.Floor(dividend / divisor).astype(dt.int32 if wide == dt.float32 else dt.int64)
        return finish(whole.astype(x.dtype))

    return g.branch(fits, quick, exact)


def _integer_quotient(g: Graph, x: Value, y: Value) -> Value:
    zero = y.equals(0).astype(y.dtype)
    return floor_quotient(g, x, y + zero) * (1 - zero)


@binary(counted, real=True, by_size=dt.INTEGERS)
def _floor_divide(g: Graph, x: Value, y: Value, is_large: bool = False) -> Value:
    if not is_float(x):
        exact = partial(_integer_quotient, x=x, y=y)
        return _through_floats(g, x, y, lambda whole: whole, exact) if is_large else exact(g)
    # From the exact remainder, since flooring a rounded x / y can be off by one.
    rest = g.Mod(x, y, fmod=1)
    crosses = ~rest.equals(0) & ((y < 0) ^ (rest < 0))
    near = (x - rest) / y - crosses.astype(x.dtype)
    whole = g.Floor(near) + (near - g.Floor(near) > 0.5).astype(x.dtype)
    plain = g.Where(y.equals(0), x / y, g.Clip(x / y, -1, 1) * 0)
    return g.Where(~(y.equals(0) | near.equals(0)), whole, plain)


@implemented_by(_floor_divide)
def floor_divide(x1: TensorLike, x2: TensorLike, /) -> Tensor:
    """`x1 // x2`: each quotient, rounded down.

    An integer divided by zero is zero, without NumPy's warning.

    Args:
        x1: The dividends.
        x2: The divisors, which are broadcast with `x1`.

    Examples:
        >>> eo.floor_divide([7, -7], 2)
        Tensor([ 3, -4], dtype=int64)
    """


@binary(counted, real=True, by_size=dt.INTEGERS)
def _remainder(g: Graph, x: Value, y: Value, is_large: bool = False) -> Value:
    if is_float(x):
        return g.Mod(x, y)

    def exact(g: Graph) -> Value:
        return g.Mod(x, y + y.equals(0).astype(y.dtype))

    return _through_floats(g, x, y, lambda whole: x - whole * y, exact) if is_large else exact(g)


@implemented_by(_remainder)
def remainder(x1: TensorLike, x2: TensorLike, /) -> Tensor:
    """`x1 % x2`: what `floor_divide` leaves, with the sign of `x2`.

    The remainder of an integer by zero is zero, without NumPy's warning.

    Args:
        x1: The dividends.
        x2: The divisors, which are broadcast with `x1`.

    Examples:
        >>> eo.remainder([7, -7], 3)
        Tensor([1, 2], dtype=int64)
    """
