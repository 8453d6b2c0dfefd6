"""Elementary functions of complex values, with the Array API's branch cuts and special values.

Each works on the magnitudes `a` and `b` of the two parts and puts the signs back by symmetry, since
Where keeps the sign of a zero only in its last input.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import TypeAlias

import numpy as np

from eagerops import _dtypes as dt
from eagerops._compiler.formulas import logarithm
from eagerops._compiler.graph import Graph
from eagerops._compiler.input_class import SHORT
from eagerops._compiler.value import ComplexValue, Value

Elementary: TypeAlias = Callable[[Graph, Value], Value]

# Above this, x * x + 1 is x * x.
_HUGE = 1e9
# Above this, sinh and cosh are both half of exp.
_STEEP = 20
# NumPy multiplies out whole powers below this, so that 1j ** 2 is exactly -1.
_LEAST_INEXACT_POWER = 100


def _is_negative(x: Value) -> Value:
    """Also for -0.0."""
    return (x < 0) | (1 / x < 0)


def _signed(x: Value, by: Value) -> Value:
    """`x`, negated where `by` is negative."""
    return x * (1 - _is_negative(by).astype(x.dtype) * 2)


def _magnitudes(z: Value) -> tuple[Value, Value]:
    return abs(z.real), abs(z.imag)


def _either_is_infinite(a: Value, b: Value) -> Value:
    return a.equals(math.inf) | b.equals(math.inf)


def _safe_scale(g: Graph, a: Value, b: Value) -> Value:
    """A power of four, after which the squares neither overflow nor vanish."""
    reach = np.finfo(a.dtype).maxexp
    limit, factor = 2.0 ** (reach * 2 // 5), 4.0 ** (reach * 7 // 20)
    total, one = a + b, g.constant(1, a.dtype)
    return g.Where(total > limit, 1 / factor, g.Where(total < 1 / limit, factor, one))


def _scaled_length(g: Graph, a: Value, b: Value, scale: Value) -> Value:
    x, y = a * scale, b * scale
    return g.Where(_either_is_infinite(a, b), math.inf, g.Sqrt(x * x + y * y))


def hypot(g: Graph, x: Value, y: Value) -> Value:
    def scaled(g: Graph) -> Value:
        a, b = abs(x), abs(y)
        scale = _safe_scale(g, a, b)
        return _scaled_length(g, a, b, scale) / scale

    if not g.target.is_tuned_for_cpu:
        return scaled(g)
    squares, limits = x * x + y * y, np.finfo(x.dtype)
    is_safe = g.ReduceMin(squares, keepdims=0) > float(limits.tiny / limits.eps)
    return g.branch(is_safe & _is_finite_throughout(g, squares), lambda g: g.Sqrt(squares), scaled)


def _is_finite_throughout(g: Graph, x: Value) -> Value:
    """It may also be false of finite values whose sum is not."""
    return abs(g.ReduceSum(x, keepdims=0, input_class=SHORT)) < math.inf


def _upper_angle(g: Graph, height: Value, x: Value) -> Value:
    """From 0 to pi, for a height that is not negative."""
    # 0 / 0 and inf / inf have angles too.
    acute = g.Atan(g.Where(height.equals(abs(x)), g.Sign(height), height / abs(x)))
    return g.Where(_is_negative(x), math.pi - acute, acute)


def atan2(g: Graph, y: Value, x: Value) -> Value:
    def by_magnitudes(g: Graph) -> Value:
        return _signed(_upper_angle(g, abs(y), x), y)

    if not g.target.is_tuned_for_cpu:
        return by_magnitudes(g)
    acute = g.Atan(y / x)

    def by_half_turns(g: Graph) -> Value:
        # Subtracting keeps the sign of a zero.
        half_turn = (y + 1 / y < 0).astype(y.dtype) * (2 * math.pi) - math.pi
        return acute - (x + 1 / x < 0).astype(x.dtype) * half_turn

    return g.branch(_is_finite_throughout(g, acute), by_half_turns, by_magnitudes)


def sign(g: Graph, z: Value) -> Value:
    a, b = _magnitudes(z)
    scale = _safe_scale(g, a, b)
    length = _scaled_length(g, a, b, scale)

    def part(x: Value, own: Value, other: Value) -> Value:
        share = g.Where(own.equals(math.inf) & (other < math.inf), 1, own * scale / length)
        return g.Where(length.equals(0), 0, _signed(share, x))

    return ComplexValue(part(z.real, a, b), part(z.imag, b, a))


def _root(g: Graph, x: Value, b: Value) -> tuple[Value, Value]:
    """The parts of the square root in the upper half plane."""
    a = abs(x)
    scale = _safe_scale(g, a, b)
    long = g.Sqrt((a * scale + _scaled_length(g, a, b, scale)) / 2) / g.Sqrt(scale)
    short = g.Where(long.equals(0), 0, b / (long * 2))
    long, short = (g.Where(b.equals(math.inf), math.inf, each) for each in (long, short))
    return g.Where(x < 0, short, long), g.Where(x < 0, long, short)


def sqrt(g: Graph, z: Value) -> Value:
    real, imag = _root(g, z.real, abs(z.imag))
    return ComplexValue(real, _signed(imag, z.imag))


def _times_exp(g: Graph, factor: Value, x: Value) -> Value:
    """It may be finite where exp(x) is not."""
    most = math.floor(math.log(np.finfo(x.dtype).max))
    return g.Exp(g.Min(x, most)) * factor * g.Exp(g.Max(x - most, 0))


def exp(g: Graph, z: Value) -> Value:
    x, b = z.real, abs(z.imag)
    has_no_angle = ~(b < math.inf)
    cos = g.Where(has_no_angle & abs(x).equals(math.inf), 1, g.Cos(b))
    sin = g.Where(has_no_angle & x.equals(-math.inf), 0, g.Sin(b))
    imag = g.Where(b.equals(0), 0, _times_exp(g, sin, x))
    return ComplexValue(_times_exp(g, cos, x), _signed(imag, z.imag))


def expm1(g: Graph, z: Value) -> Value:
    x, y, whole = z.real, z.imag, exp(g, z)
    half = g.Sin(y / 2)
    near = g.Where(x.equals(0), 0, g.Expm1(x)) * g.Cos(y) - half * half * 2
    return ComplexValue(g.Where(abs(x) < 1, near, whole.real - 1), whole.imag)


def _log_length(g: Graph, a: Value, b: Value, base: int | None = None) -> Value:
    long, short = g.Max(a, b), g.Min(a, b)
    ratio = g.Where(long.equals(short), 1, short / long)
    first = logarithm(g, long, base) if base else g.Log(long)
    rest = g.Log1p(ratio * ratio) / (2 * math.log(base or math.e))
    return g.Where(_either_is_infinite(a, b), math.inf, first + rest)


def log(g: Graph, z: Value, base: int | None = None) -> Value:
    angle = atan2(g, z.imag, z.real)
    length = _log_length(g, *_magnitudes(z), base)
    return ComplexValue(length, angle / math.log(base) if base else angle)


def log1p(g: Graph, z: Value) -> Value:
    x, y = z.real, z.imag
    far, near = log(g, ComplexValue(x + 1, y)), g.Log1p(x * (x + 2) + y * y) / 2
    return ComplexValue(g.Where(abs(x) + abs(y) < 0.5, near, far.real), far.imag)


def _times_hyperbolic(g: Graph, op_type: str, factor: Value, a: Value) -> Value:
    """factor * sinh(a) or factor * cosh(a)."""
    is_steep = a > _STEEP
    gentle = g.op(op_type, g.Min(a, _STEEP))[0]
    return _times_exp(g, factor * g.Where(is_steep, 0.5, gentle), g.Where(is_steep, a, 0))


def sinh(g: Graph, z: Value) -> Value:
    a, b = _magnitudes(z)
    cos = g.Where(~(b < math.inf) & (a.equals(0) | a.equals(math.inf)), 1, g.Cos(b))
    imag = g.Where(b.equals(0), 0, _times_hyperbolic(g, "Cosh", g.Sin(b), a))
    return ComplexValue(
        _signed(_times_hyperbolic(g, "Sinh", cos, a), z.real), _signed(imag, z.imag)
    )


def cosh(g: Graph, z: Value) -> Value:
    a, b = _magnitudes(z)
    has_no_angle = ~(b < math.inf)
    cos = g.Where(has_no_angle & a.equals(math.inf), 1, g.Cos(b))
    sin = g.Where(has_no_angle & a.equals(0), 0, g.Sin(b))
    imag = g.Where(b.equals(0), 0, _times_hyperbolic(g, "Sinh", sin, a))
    return ComplexValue(
        _times_hyperbolic(g, "Cosh", cos, a), _signed(_signed(imag, z.real), z.imag)
    )


def tanh(g: Graph, z: Value) -> Value:
    a, b = _magnitudes(z)
    angle, is_steep = g.Where(a.equals(math.inf), 0, b), a > _STEEP
    sin, cos, gentle = g.Sin(angle), g.Cos(angle), g.Min(a, _STEEP)
    rise = g.Sinh(gentle)
    divisor = rise * rise + cos * cos
    real = g.Where(is_steep & (angle < math.inf), 1, rise * g.Cosh(gentle) / divisor)
    imag = sin * cos * g.Where(is_steep, g.Exp(a * -2) * 4, 1 / divisor)
    real, imag = g.Where(a.equals(0), 0, real), g.Where(b.equals(0), 0, imag)
    return ComplexValue(_signed(real, z.real), _signed(imag, z.imag))


def _inverse_sine(g: Graph, z: Value) -> tuple[Value, Value]:
    """For asin in the first quadrant: `a` over the tangent of its real part, and its other part.

    These are Kahan's products of sqrt(1 - z) and sqrt(1 + z), in which nothing cancels.
    """
    a, b = _magnitudes(z)
    (p, q), (r, s) = _root(g, 1 - a, b), _root(g, 1 + a, b)
    is_huge = (a > _HUGE) | (b > _HUGE)
    across = g.Where(a.equals(0), 1, g.Where(is_huge, b, p * r + q * s))
    return across, g.Where(is_huge, _log_length(g, a, b) + math.log(2), g.Asinh(p * s + q * r))


def asin(g: Graph, z: Value) -> Value:
    across, height = _inverse_sine(g, z)
    return ComplexValue(atan2(g, z.real, across), _signed(height, z.imag))


def acos(g: Graph, z: Value) -> Value:
    across, height = _inverse_sine(g, z)
    return ComplexValue(_upper_angle(g, across, z.real), -_signed(height, z.imag))


def acosh(g: Graph, z: Value) -> Value:
    across, height = _inverse_sine(g, z)
    return ComplexValue(height, _signed(_upper_angle(g, across, z.real), z.imag))


def atanh(g: Graph, z: Value) -> Value:
    a, b = _magnitudes(z)
    gap, length, is_huge = hypot(g, 1 - a, b), hypot(g, a, b), (a > _HUGE) | (b > _HUGE)
    by_pole = (g.Log(1 + a) - g.Log(gap)) / 2
    real = g.Where(gap < 1 / _HUGE, by_pole, g.Log1p(a * 4 / (gap * gap)) / 4)
    real = g.Where(is_huge, a / length / length, real)
    real = g.Where(a.equals(0) | _either_is_infinite(a, b), 0, real)
    far = math.pi / 2 - g.Where(b.equals(math.inf), 0, b / length / length)
    imag = g.Where(is_huge, far, _upper_angle(g, b * 2, (1 - a) * (1 + a) - b * b) / 2)
    return ComplexValue(_signed(real, z.real), _signed(imag, z.imag))


def _swapped(z: Value) -> Value:
    return ComplexValue(z.imag, z.real)


def _on_other_axis(odd: Elementary) -> Elementary:
    """-i f(i z), which turns sinh into sin and asin into asinh."""
    return lambda g, z: _swapped(odd(g, _swapped(z)))


def power(g: Graph, z: Value, w: Value) -> Value:
    count = abs(w.real)
    is_whole = w.imag.equals(0) & g.Floor(count).equals(count) & (count < _LEAST_INEXACT_POWER)

    def by_squaring(g: Graph) -> Value:
        result, square, left = g.constant(1, z.dtype), z, count
        for _ in range(_LEAST_INEXACT_POWER.bit_length()):
            half = g.Floor(left / 2)
            result = g.Where(left > half * 2, result * square, result)
            square, left = square * square, half
        return g.Where(w.real < 0, 1 / result, result)

    def only_if_any(is_used: Value, build: Callable[[Graph], Value]) -> Value:
        if not g.target.is_cpu:
            return build(g)
        is_needed = g.ReduceSum(is_used.astype(dt.float32), keepdims=0) > 0
        return g.branch(is_needed, build, lambda _: z + w)

    by_logarithm = only_if_any(~is_whole, lambda g: exp(g, w * log(g, z)))
    result = g.Where(is_whole, only_if_any(is_whole, by_squaring), by_logarithm)
    of_zero = g.Where(w.real > 0, 0, g.constant(complex(math.nan, math.nan), z.dtype))
    return g.Where(z.equals(0) & ~w.equals(0), of_zero, result)


BY_OP: dict[str, Callable[..., Value]] = {
    "Abs": lambda g, z: hypot(g, z.real, z.imag),
    "Acos": acos,
    "Acosh": acosh,
    "Asin": asin,
    "Asinh": _on_other_axis(asin),
    "Atan": _on_other_axis(atanh),
    "Atanh": atanh,
    "Cos": lambda g, z: cosh(g, _swapped(z.conj())),
    "Cosh": cosh,
    "Exp": exp,
    "Expm1": expm1,
    "Log": log,
    "Log1p": log1p,
    "Pow": power,
    "Reciprocal": lambda g, z: 1 / z,
    "Sign": sign,
    "Sin": _on_other_axis(sinh),
    "Sinh": sinh,
    "Sqrt": sqrt,
    "Tan": _on_other_axis(tanh),
    "Tanh": tanh,
}
