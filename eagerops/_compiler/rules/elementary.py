"""Elementary functions that ORT lacks or gets wrong, to the full precision of their dtype."""

from __future__ import annotations

import math
from collections.abc import Sequence

from eagerops import _dtypes as dt
from eagerops._compiler.formulas import erfc, odd, polynomial
from eagerops._compiler.graph import Graph
from eagerops._compiler.node import Node
from eagerops._compiler.rules import shaders
from eagerops._compiler.rules.rule import Rule, fallback, rewrite
from eagerops._compiler.target import Providers
from eagerops._compiler.value import Value

# Where keeps the sign of a zero only in its last input, so that is where x goes.

_WIDE = (dt.float32, dt.float64)
# Above this, x * x + 1 is x * x.
_HUGE = 1e9


@fallback(dtypes=_WIDE)
def _log1p(g: Graph, node: Node) -> Value:
    # x / (u - 1) cancels the error of rounding u.
    (x,) = node.present
    if not g.target.is_cpu and x.dtype == dt.float32:
        return _near_zero(g, x, [(-1) ** n / (n + 1) for n in range(12)], g.Log(x + 1))
    u = x + 1
    return g.Where(~(u.equals(1) | u.equals(math.inf)), g.Log(u) * (x / (u - 1)), x)


@fallback(dtypes=_WIDE)
def _expm1(g: Graph, node: Node) -> Value:
    # x / log(u) cancels the error of rounding u, which matters only near zero.
    (x,) = node.present
    u = g.Exp(x)
    if not g.target.is_cpu and x.dtype == dt.float32:
        return _near_zero(g, x, [1 / math.factorial(n + 1) for n in range(7)], u - 1)
    return g.Where(~u.equals(1), g.Where(abs(x) < 1, (u - 1) * (x / g.Log(u)), u - 1), x)


def _near_zero(g: Graph, x: Value, series: Sequence[float], elsewhere: Value) -> Value:
    """x times a series, for devices whose logarithm is not accurate near 1."""
    return g.Where(abs(x) < 0.25, x * polynomial(x, series), elsewhere)


@fallback(dtypes=[dt.float64])
def _tan(g: Graph, node: Node) -> Value:
    return g.Sin(*node.present) / g.Cos(*node.present)


@fallback(dtypes=[dt.float64])
def _atan(g: Graph, node: Node) -> Value:
    # The float32 result is within 1e-7; adding the tangent of what remains leaves its cube.
    (x,) = node.present
    a = g.Min(abs(x), 1e30)
    guess = g.Atan(a.astype(dt.float32)).astype(dt.float64)
    sin, cos = g.Sin(guess), g.Cos(guess)
    return odd(g, x, guess + (a * cos - sin) / (cos + a * sin))


@fallback(dtypes=[dt.float64])
def _asin(g: Graph, node: Node) -> Value:
    (x,) = node.present
    return g.Atan(x / g.Sqrt((1 - x) * (1 + x)))


@fallback(dtypes=[dt.float64])
def _acos(g: Graph, node: Node) -> Value:
    (x,) = node.present
    return g.Atan(g.Sqrt((1 - x) / (1 + x))) * 2


@fallback(dtypes=[dt.float64])
def _sinh(g: Graph, node: Node) -> Value:
    (x,) = node.present
    grown = g.Expm1(abs(x))
    return odd(g, x, g.Where(abs(x) < 20, (grown + grown / (grown + 1)) / 2, _half_exp(g, abs(x))))


@fallback(dtypes=[dt.float64])
def _cosh(g: Graph, node: Node) -> Value:
    half = _half_exp(g, abs(*node.present))
    return half + 0.25 / half


def _half_exp(g: Graph, x: Value) -> Value:
    """exp(x) / 2, which is finite a little beyond where exp(x) is."""
    root = g.Exp(x / 2)
    return root / 2 * root


@fallback(dtypes=[dt.float64])
def _asinh(g: Graph, node: Node) -> Value:
    (x,) = node.present
    a = abs(x)
    moderate = g.Log1p(a + a * (a / (1 + g.Sqrt(1 + a * a))))
    return odd(g, x, g.Where(a > _HUGE, g.Log(a) + math.log(2), moderate))


@fallback(dtypes=[dt.float64])
def _acosh(g: Graph, node: Node) -> Value:
    (x,) = node.present
    moderate = g.Log1p((x - 1) + g.Sqrt(x - 1) * g.Sqrt(x + 1))
    return g.Where(x > _HUGE, g.Log(x) + math.log(2), moderate)


@fallback(dtypes=[dt.float64])
def _atanh(g: Graph, node: Node) -> Value:
    (x,) = node.present
    a = abs(x)
    return odd(g, x, g.Log1p(2 * a / (1 - a)) / 2)


_HYPERBOLIC = {"Acosh": _acosh, "Asinh": _asinh, "Atanh": _atanh, "Cosh": _cosh, "Sinh": _sinh}


@rewrite(dtypes=[dt.float32], on=Providers.WEBGPU)
def _hyperbolic(g: Graph, node: Node) -> list[Value] | None:
    # The built-ins are the textbook formulas, which cancel near 0 and overflow too soon.
    return _HYPERBOLIC[node.op_type](g, node)


@fallback(dtypes=[dt.float64])
def _erf(g: Graph, node: Node) -> Value:
    (x,) = node.present
    a = abs(x)
    taylor = [
        2 / math.sqrt(math.pi) * (-1) ** n / (math.factorial(n) * (2 * n + 1)) for n in range(12)
    ]
    return odd(g, x, g.Where(a < 0.5, a * polynomial(a * a, taylor), 1 - erfc(g, a)))


_TRIGONOMETRIC = (shaders.in_float32, shaders.large_angles)

RULES = {
    **{
        op_type: Rule(rewrites=[shaders.in_float32, _hyperbolic], fallbacks=[formula])
        for op_type, formula in _HYPERBOLIC.items()
    },
    "Acos": Rule(fallbacks=[_acos]),
    "Asin": Rule(fallbacks=[_asin]),
    "Atan": Rule(fallbacks=[_atan]),
    **dict.fromkeys(("Cos", "Sin"), Rule(rewrites=_TRIGONOMETRIC)),
    **dict.fromkeys(("Exp", "Log"), Rule(rewrites=[shaders.in_float32])),
    "Erf": Rule(rewrites=[shaders.in_float32], fallbacks=[_erf]),
    "Expm1": Rule(fallbacks=[_expm1]),
    "Log1p": Rule(fallbacks=[_log1p]),
    "Tan": Rule(rewrites=_TRIGONOMETRIC, fallbacks=[_tan]),
}
