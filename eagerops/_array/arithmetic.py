"""Elementwise arithmetic and rounding."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from eagerops import _dtypes as dt
from eagerops._array import floats
from eagerops._array.broadcasting import (
    Spreading,
    binary,
    counted,
    numeric,
    same,
    spread,
    spreading,
    unary,
)
from eagerops._array.composite import composite, tensor, unbroadcastable
from eagerops._array.data_types import averaged, in_common, inexact, weak_tensors, working
from eagerops._array.floats import is_float
from eagerops._array.sizes import integer
from eagerops._compiler import formulas
from eagerops._compiler.formulas import floor_quotient
from eagerops._compiler.graph import Graph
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


@binary(counted, real=True)
def floor_divide(g: Graph, x: Value, y: Value) -> Value:
    """x1 // x2. An integer divided by zero is zero."""
    if not is_float(x):
        zero = y.equals(0).astype(y.dtype)
        return floor_quotient(g, x, y + zero) * (1 - zero)
    # From the exact remainder, since flooring a rounded x / y can be off by one.
    rest = g.Mod(x, y, fmod=1)
    crosses = ~rest.equals(0) & ((y < 0) ^ (rest < 0))
    near = (x - rest) / y - crosses.astype(x.dtype)
    whole = g.Floor(near) + (near - g.Floor(near) > 0.5).astype(x.dtype)
    plain = g.Where(y.equals(0), x / y, g.Clip(x / y, -1, 1) * 0)
    return g.Where(~(y.equals(0) | near.equals(0)), whole, plain)


@binary(counted, real=True)
def remainder(g: Graph, x: Value, y: Value) -> Value:
    """x1 % x2, with the sign of x2. The remainder of an integer by zero is zero."""
    return g.Mod(x, y if is_float(x) else y + y.equals(0).astype(y.dtype))


@binary(counted)
def _pow(g: Graph, x: Value, y: Value) -> Value:
    return g.Pow(x, y, strict=True)


@unary(same)
def _cube(g: Graph, x: Value) -> Value:
    # For integers, whose Pow is a loop over the bits of the exponent.
    return x * x * x


def pow(x1: Any, x2: Any, /) -> Tensor:
    """x1 ** x2."""
    if type(x2) is int and x2 == 2 and tensor(x1).dtype != dt.bool_:
        return square(x1)
    if type(x2) is int and x2 == 3 and tensor(x1).dtype in dt.INTEGERS:
        return _cube(x1)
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


@binary(same, one_op=True)
def maximum(g: Graph, x: Value, y: Value) -> Value:
    """The greater of each pair, or NaN if either is."""
    return g.Max(x, y)


@binary(same, one_op=True)
def minimum(g: Graph, x: Value, y: Value) -> Value:
    """The lesser of each pair, or NaN if either is."""
    return g.Min(x, y)


@composite("clip", explain=unbroadcastable, tune=spreading)
def _clip(g: Graph, *operands: Value, ops: tuple[str, ...], hint: Spreading | None = None) -> Value:
    # Not Clip, which ignores a NaN bound and takes only scalars.
    x, *bounds = in_common(*spread(g, operands, hint))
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
    return _clip(*weak_tensors(x, *given.values()), ops=tuple(given))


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


@composite("round")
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
