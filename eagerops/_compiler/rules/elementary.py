"""Elementary functions that ORT lacks or gets wrong, to the full precision of their dtype."""

from __future__ import annotations

import math
from collections.abc import Sequence

from eagerops import _dtypes as dt
from eagerops._compiler.formulas import erfc, looked_up, odd, polynomial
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
# The tangents of angles from about -pi / 2 to pi / 2.
_STEP, _MOST_STEPS = 1 / 64, 100
_TANGENTS = [math.tan(steps * _STEP) for steps in range(-_MOST_STEPS, _MOST_STEPS + 1)]


@fallback(dtypes=_WIDE)
def _log1p(g: Graph, node: Node) -> Value:
    (x,) = node.present
    if not g.target.is_cpu and x.dtype == dt.float32:
        return _near_zero(g, x, [(-1) ** n / (n + 1) for n in range(12)], g.Log(x + 1))
    # What rounding takes from 1 + x is put back. Beyond these bounds it does not count.
    near = g.Clip(x, -0.5, _HUGE)
    rounded = near + 1
    return (near - (rounded - 1)) / rounded - (0 - g.Log(x + 1))  # A sum would lose -0.0.


@fallback(dtypes=_WIDE)
def _expm1(g: Graph, node: Node) -> Value:
    (x,) = node.present
    u = g.Exp(x)
    if g.target.is_tuned_for_cpu:
        # From 0 to `tiny` it is x, from there to `near` (u + 1) * tanh(x / 2), and beyond that u.
        tiny, near = g.Clip(x, -1e-20, 1e-20), g.Clip(x, -1, 1)
        u_near = g.Clip(u, 1 / math.e, math.e)
        return tiny - ((u_near + 1) * g.Tanh((tiny - near) * 0.5) + (u_near - u))  # Keeps -0.0.
    if not g.target.is_cpu and x.dtype == dt.float32:
        return _near_zero(g, x, [1 / math.factorial(n + 1) for n in range(7)], u - 1)
    # x / log(u) cancels the error of rounding u, which matters only near zero.
    return g.Where(~u.equals(1), g.Where(abs(x) < 1, (u - 1) * (x / g.Log(u)), u - 1), x)


def _near_zero(g: Graph, x: Value, series: Sequence[float], elsewhere: Value) -> Value:
    """x times a series, for devices whose logarithm is not accurate near 1."""
    return g.Where(abs(x) < 0.25, x * polynomial(x, series), elsewhere)


@fallback(dtypes=[dt.float64])
def _tan(g: Graph, node: Node) -> Value:
    return g.Sin(*node.present) / g.Cos(*node.present)


@fallback(dtypes=[dt.float64])
def _atan(g: Graph, node: Node) -> Value:
    # From a nearby angle whose tangent is known, by a short series for what remains.
    x = g.Clip(*node.present, -1e30, 1e30, strict=True)
    rough = g.Atan(x.astype(dt.float32)) * (_MOST_STEPS / (math.pi / 2))
    steps = g.Round(rough).astype(dt.float64)
    tangent = looked_up(g, _TANGENTS, -_MOST_STEPS, steps)
    rest = (x - tangent) / (x * tangent + 1)
    series = polynomial(rest * rest, [(-1) ** n / (2 * n + 1) for n in range(5)])
    return steps * _STEP + rest * series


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
