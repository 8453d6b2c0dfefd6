"""The elementwise functions that NumPy has beyond the Array API."""

from __future__ import annotations

import math
from typing import Any

from eagerops import _array as xp
from eagerops import _dtypes as dt
from eagerops._array import floats
from eagerops._array.broadcasting import binary, bits, counted, same, unary
from eagerops._array.composite import composite, tensor, tensors
from eagerops._array.data_types import inexact, promoted
from eagerops._array.manipulation import broadcast_values
from eagerops._array.numpy_api.arguments import cast_to
from eagerops._compiler import formulas
from eagerops._compiler.graph import Graph
from eagerops._compiler.value import Value
from eagerops._core.tensor import Tensor
from eagerops._dtypes import DType
from eagerops._errors import InvalidTypeError


def _real(dtype: DType) -> DType:
    if dtype in dt.COMPLEX:
        raise InvalidTypeError("it is not defined for complex numbers")
    return inexact(dtype)


def _whole(dtype: DType) -> DType:
    if dtype not in dt.INTEGERS:
        raise InvalidTypeError(f"it is not defined for {dt.name_of(dtype)}")
    return dtype


@unary(_real)
def fabs(g: Graph, x: Value) -> Value:
    """The absolute value, in floating point."""
    return abs(x)


@unary(inexact)
def rint(g: Graph, x: Value) -> Value:
    """Rounded to the nearest whole number, in floating point."""
    return g.Round(x)


@unary(_real)
def cbrt(g: Graph, x: Value) -> Value:
    """The cube root."""
    rough = g.Pow(abs(x), 1 / 3)
    # A step of Newton's method, since 1 / 3 is rounded.
    root = rough - (rough - abs(x) / (rough * rough)) / 3
    return formulas.odd(g, x, g.Where(floats.is_infinite(x), rough, root))


@unary(inexact)
def exp2(g: Graph, x: Value) -> Value:
    """2 ** x."""
    return g.Exp(x * math.log(2)) if x.dtype in dt.COMPLEX else g.Pow(g.constant(2, x.dtype), x)


@unary(_real)
def deg2rad(g: Graph, x: Value) -> Value:
    """From degrees to radians."""
    return x * (math.pi / 180)


@unary(_real)
def rad2deg(g: Graph, x: Value) -> Value:
    """From radians to degrees."""
    return x * (180 / math.pi)


@binary(_real)
def logaddexp2(g: Graph, x: Value, y: Value) -> Value:
    """log2(2 ** x1 + 2 ** x2), without overflow."""
    gap = g.Where(x.equals(y), 0, -abs(x - y))
    return g.Max(x, y) + g.Log1p(g.Pow(g.constant(2, x.dtype), gap)) / math.log(2)


@binary(same)
def fmax(g: Graph, x: Value, y: Value) -> Value:
    """The greater of each pair, or the one that is not NaN."""
    return _ignoring_nan(g, "Max", x, y)


@binary(same)
def fmin(g: Graph, x: Value, y: Value) -> Value:
    """The lesser of each pair, or the one that is not NaN."""
    return _ignoring_nan(g, "Min", x, y)


def _ignoring_nan(g: Graph, op_type: str, x: Value, y: Value) -> Value:
    (chosen,) = g.op(op_type, x, y)
    return (
        g.Where(g.IsNaN(y), x, g.Where(g.IsNaN(x), y, chosen)) if x.dtype in dt.INEXACT else chosen
    )


@binary(counted)
def fmod(g: Graph, x: Value, y: Value) -> Value:
    """The remainder with the sign of x1."""
    return g.Mod(x, y if floats.is_float(x) else y + y.equals(0).astype(y.dtype), fmod=1)


@binary(_real)
def heaviside(g: Graph, x: Value, y: Value) -> Value:
    """0 below zero, 1 above it, and x2 at it."""
    return g.Where(x.equals(0), y, g.Where(g.IsNaN(x), x, (x > 0).astype(x.dtype)))


def _greatest_divisor(g: Graph, x: Value, y: Value) -> Value:
    def step(g: Graph, a: Value, b: Value) -> list[Value]:
        is_done = b.equals(0)
        rest = g.Mod(a, b + is_done.astype(b.dtype), fmod=1)
        goes_on = g.ReduceSum((~rest.equals(0)).astype(dt.int64), keepdims=0) > 0
        return [goes_on, g.Where(is_done, a, b), rest]

    return abs(g.repeat(step, *broadcast_values(g, [x, y]))[0])


@binary(_whole)
def gcd(g: Graph, x: Value, y: Value) -> Value:
    """The greatest common divisor."""
    return _greatest_divisor(g, x, y)


@binary(_whole)
def lcm(g: Graph, x: Value, y: Value) -> Value:
    """The least common multiple."""
    divisor = _greatest_divisor(g, x, y)
    return abs(x) / (divisor + divisor.equals(0).astype(x.dtype)) * abs(y)


@unary(bits)
def bitwise_count(g: Graph, x: Value) -> Value:
    """How many bits of the absolute value are set."""
    word = (
        x.astype(dt.uint64)
        if x.dtype not in dt.SIGNED
        else abs(x.astype(dt.int64)).astype(dt.uint64)
    )
    # Neighbouring fields of 1, 2, 4 and more bits are added up.
    for width in (1, 2, 4, 8, 16, 32):
        mask = (2**64 - 1) // (2**width + 1)
        word = (word & mask) + (g.BitShift(word, width, direction="RIGHT") & mask)
    return word.astype(dt.uint8)


def float_power(x1: Any, x2: Any, /) -> Tensor:
    """x1 ** x2, in at least float64."""
    x, y = tensors(x1, x2)
    dtype = promoted(x.dtype, y.dtype, dt.float64)
    return xp.pow(cast_to(x, dtype), cast_to(y, dtype))


def divmod(x1: Any, x2: Any, /) -> tuple[Tensor, Tensor]:
    """x1 // x2 and x1 % x2."""
    return xp.floor_divide(x1, x2), xp.remainder(x1, x2)


def modf(x: Any, /) -> tuple[Tensor, Tensor]:
    """The fractional part and the whole part."""
    x = tensor(x)
    x = cast_to(x, _real(x.dtype))
    whole = xp.trunc(x)
    return xp.copysign(xp.where(xp.isinf(x), 0, x - whole), x), whole


def _times_power_of_two(g: Graph, x: Value, exponent: Value) -> Value:
    """In three steps, since the power itself may not be a float64."""
    exponent = g.Clip(exponent, -2200, 2200)
    third, two = floats.truncated(g, exponent / 3), g.constant(2.0)
    return x * g.Pow(two, third) * g.Pow(two, third) * g.Pow(two, exponent - 2 * third)


@composite("ldexp")
def _ldexp(g: Graph, x: Value, exponent: Value) -> Value:
    bits(exponent.dtype)
    dtype = _real(x.dtype)
    return _times_power_of_two(g, x.astype(dt.float64), exponent.astype(dt.float64)).astype(dtype)


def ldexp(x1: Any, x2: Any, /) -> Tensor:
    """x1 * 2 ** x2, for integers x2."""
    return _ldexp(*tensors(x1, x2))


@composite("frexp")
def _frexp(g: Graph, x: Value) -> list[Value]:
    dtype, wide = _real(x.dtype), x.astype(dt.float64)
    is_ordinary = (abs(wide) > 0) & (abs(wide) < math.inf)
    guess = g.Where(is_ordinary, g.Floor(g.Log(abs(wide)) / math.log(2)) + 1, 0)
    size = abs(_times_power_of_two(g, wide, -guess))
    error = (size >= 1).astype(dt.float64) - (size < 0.5).astype(dt.float64)
    exponent = g.Where(is_ordinary, guess + error, 0)
    return [_times_power_of_two(g, wide, -exponent).astype(dtype), exponent.astype(dt.int32)]


def frexp(x: Any, /) -> tuple[Tensor, ...]:
    """A fraction from 0.5 to 1, and the power of two that goes with it."""
    return _frexp.several(tensor(x))


def spacing(x: Any, /) -> Tensor:
    """The distance to the next number away from zero."""
    x = tensor(x)
    x = cast_to(x, _real(x.dtype))
    return xp.subtract(xp.nextafter(x, xp.where(x < 0, -math.inf, xp.full_like(x, math.inf))), x)


def matvec(x1: Any, x2: Any, /) -> Tensor:
    """Matrices times vectors."""
    x, y = tensors(x1, x2)
    return (x @ y[..., None])[..., 0]


def vecmat(x1: Any, x2: Any, /) -> Tensor:
    """Conjugated vectors times matrices."""
    x, y = tensors(x1, x2)
    return (conjugated(x)[..., None, :] @ y)[..., 0, :]


def conjugated(x: Tensor) -> Tensor:
    return xp.conj(x) if x.dtype in dt.COMPLEX else x
