"""Elementwise arithmetic and rounding."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from eagerops import _dtypes as dt
from eagerops._array import floats
from eagerops._array.broadcasting import (
    binary,
    counted,
    elementwise,
    numeric,
    same,
    unary,
)
from eagerops._array.composite import tensor
from eagerops._array.data_types import averaged, in_common, inexact, weak_tensors, working
from eagerops._array.floats import is_float
from eagerops._array.sizes import integer
from eagerops._compiler import formulas
from eagerops._compiler.formulas import floor_quotient
from eagerops._compiler.graph import Graph
from eagerops._compiler.input_class import SHORT, InputClass
from eagerops._compiler.value import Value
from eagerops._core.access import array_of, element_count
from eagerops._core.symbolic import is_symbolic, larger, smaller
from eagerops._core.tensor import Tensor, wrap
from eagerops._errors import InvalidValueError


@binary(same, one_op=True)
def add(g: Graph, x: Value, y: Value) -> Value:
    """x1 + x2."""
    return x | y if x.dtype == dt.bool_ else x + y


@binary(numeric, one_op=True)
def subtract(g: Graph, x: Value, y: Value) -> Value:
    """x1 - x2."""
    return x - y


@binary(same, one_op=True)
def multiply(g: Graph, x: Value, y: Value) -> Value:
    """x1 * x2."""
    return x & y if x.dtype == dt.bool_ else x * y


@binary(averaged, one_op=True)
def divide(g: Graph, x: Value, y: Value) -> Value:
    """x1 / x2, in floating point."""
    return x / y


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
def floor_divide(g: Graph, x: Value, y: Value, is_large: bool = False) -> Value:
    """x1 // x2. An integer divided by zero is zero."""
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


@binary(counted, real=True, by_size=dt.INTEGERS)
def remainder(g: Graph, x: Value, y: Value, is_large: bool = False) -> Value:
    """x1 % x2, with the sign of x2. The remainder of an integer by zero is zero."""
    if is_float(x):
        return g.Mod(x, y)

    def exact(g: Graph) -> Value:
        return g.Mod(x, y + y.equals(0).astype(y.dtype))

    return _through_floats(g, x, y, lambda whole: x - whole * y, exact) if is_large else exact(g)


@binary(counted)
def _pow(g: Graph, x: Value, y: Value) -> Value:
    return g.Pow(x, y, strict=True)


@unary(same)
def _cube(g: Graph, x: Value) -> Value:
    # For integers, whose Pow is a loop over the bits of the exponent.
    return x * x * x


@unary(averaged, one_op=True)
def _root(g: Graph, x: Value) -> Value:
    return g.Sqrt(x)


def pow(x1: Any, x2: Any, /) -> Tensor:
    """x1 ** x2."""
    if type(x2) is int and x2 == 2 and tensor(x1).dtype != dt.bool_:
        return square(x1)
    if type(x2) is int and x2 == 3 and tensor(x1).dtype in dt.INTEGERS:
        return _cube(x1)
    if type(x2) is float and x2 == 0.5 and tensor(x1).dtype not in dt.COMPLEX:
        return _root(x1)  # As in NumPy, also for -0.0 and -inf.
    base, exponent = weak_tensors(x1, x2)
    stays_integer = exponent.dtype in dt.SIGNED and base.dtype not in (*dt.INEXACT, dt.uint64)
    known = array_of(exponent) if stays_integer and element_count(base) else None
    if known is not None and known.min(initial=0) < 0:
        raise InvalidValueError("integers cannot be raised to negative integer powers")
    return _pow(base, exponent)


@unary(counted, one_op=True)
def square(g: Graph, x: Value) -> Value:
    """x * x."""
    return x * x


@unary(counted)
def reciprocal(g: Graph, x: Value) -> Value:
    """1 / x, in the dtype of x."""
    return 1 / x if x.dtype in dt.INEXACT else x * g.Abs(x).equals(1).astype(x.dtype)


@unary(numeric, one_op=True)
def negative(g: Graph, x: Value) -> Value:
    """-x."""
    return 0 - x if x.dtype in dt.UNSIGNED else -x


@unary(numeric, one_op=True)
def positive(g: Graph, x: Value) -> Value:
    """+x."""
    return x


@unary(same, one_op=True)
def abs(g: Graph, x: Value) -> Value:
    """The absolute value."""
    return x if x.dtype == dt.bool_ else g.Abs(x)


@unary(numeric)
def sign(g: Graph, x: Value) -> Value:
    """-1, 0 or 1, or x / abs(x) for a complex number; NaN stays NaN."""
    return g.Sign(x, strict=True)


@unary(counted, one_op=True)
def conj(g: Graph, x: Value) -> Value:
    """The complex conjugate."""
    return x.conj()


@unary(same, one_op=True)
def real(g: Graph, x: Value) -> Value:
    """The real part."""
    return x.real


@unary(same, one_op=True)
def imag(g: Graph, x: Value) -> Value:
    """The imaginary part."""
    return x.imag


@binary(same, one_op=True, by_size=[dt.int64])
def maximum(g: Graph, x: Value, y: Value, is_large: bool = False) -> Value:
    """The greater of each pair, or NaN if either is."""
    return x | y if x.dtype == dt.bool_ else g.Max(x, y, input_class=InputClass(large=is_large))


@binary(same, one_op=True, by_size=[dt.int64])
def minimum(g: Graph, x: Value, y: Value, is_large: bool = False) -> Value:
    """The lesser of each pair, or NaN if either is."""
    return x & y if x.dtype == dt.bool_ else g.Min(x, y, input_class=InputClass(large=is_large))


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
    x: Any, /, min: Any = None, max: Any = None, *, a_min: Any = None, a_max: Any = None
) -> Tensor:
    """x limited to the range from `min` to `max`, which NumPy also calls `a_min` and `a_max`."""
    if (min is not None and a_min is not None) or (max is not None and a_max is not None):
        raise InvalidValueError("a_min and a_max are other names for min and max; give only one")
    x, min, max = tensor(x), a_min if min is None else min, a_max if max is None else max
    bounds = {"Max": min, "Min": max}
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
    by_numbers = len(given) == 2 and {type(min), type(max)} <= {int, float} and min < max
    return _clip(*weak_tensors(x, *given.values()), ops=tuple(given), by_numbers=by_numbers)


@unary(same, one_op=True, real=True)
def floor(g: Graph, x: Value) -> Value:
    """Rounded down."""
    return g.Floor(x) if is_float(x) else x


@unary(same, one_op=True, real=True)
def ceil(g: Graph, x: Value) -> Value:
    """Rounded up."""
    return g.Ceil(x) if is_float(x) else x


@unary(same, real=True)
def trunc(g: Graph, x: Value) -> Value:
    """Rounded towards zero."""
    return floats.truncated(g, x) if is_float(x) else x


@elementwise("round")
def _round(g: Graph, x: Value, *scale: Value, coarse: bool) -> Value:
    if not scale:
        return x if x.dtype in dt.INTEGERS else g.Round(x.astype(inexact(x.dtype)))
    y, factor = x if x.dtype in dt.COMPLEX else x.astype(scale[0].dtype), scale[0]
    return (g.Round(y / factor) * factor if coarse else g.Round(y * factor) / factor).astype(
        x.dtype
    )


@unary(same)
def _vanished(g: Graph, x: Value) -> Value:
    if x.dtype not in dt.INEXACT:
        return g.full_like(x, 0)
    return floats.on_each_part(x, lambda part: g.Where(floats.is_infinite(part), part, part * 0))


def round(x: Any, /, decimals: int = 0) -> Tensor:
    """Rounded to the nearest, with ties going to the even neighbour."""
    x, decimals = tensor(x), integer(decimals, "decimals")
    if decimals == 0 or (decimals > 0 and x.dtype not in dt.INEXACT):
        return _round(x, coarse=False)
    dtype, digits = dt.real_of(working(averaged(x.dtype))), max(decimals, -decimals)
    if digits > math.log10(np.finfo(dtype).max):  # The scale itself would be infinite.
        return positive(x) if decimals > 0 else _vanished(x)
    scale = np.array(10.0**digits, dtype)
    return _round(x, wrap(scale, x.device), coarse=decimals < 0)


@binary(inexact, real=True)
def copysign(g: Graph, x: Value, y: Value) -> Value:
    """The magnitude of x1 with the sign of x2."""
    # By selection, since multiplying by -1 leaves a NaN's sign as it is.
    return g.Where(formulas.sign_bit(g, y), -g.Abs(x), g.Abs(x), strict=True)


@binary(inexact, one_op=True, real=True)
def nextafter(g: Graph, x: Value, y: Value) -> Value:
    """The number next to x1 in the direction of x2."""
    pattern = formulas.as_bits(g, x)
    outwards = (y > x) ^ (x < 0)
    stepped = g.BitCast(pattern + (outwards.astype(pattern.dtype) * 2 - 1), to=x.dtype)
    smallest = np.array(1, pattern.dtype).view(x.dtype)
    moved = g.Where(x.equals(0), g.Sign(y) * smallest, stepped)
    return g.Where(g.IsNaN(x) | g.IsNaN(y), math.nan, g.Where(x.equals(y), y, moved, strict=True))
