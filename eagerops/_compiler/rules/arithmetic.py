"""Elementwise arithmetic. On integers it is exact, and wraps around instead of trapping."""

from __future__ import annotations

import functools
import math

from eagerops import _dtypes as dt
from eagerops._compiler.graph import Graph
from eagerops._compiler.input_class import SHORT
from eagerops._compiler.node import Node
from eagerops._compiler.rules import explanations, shaders
from eagerops._compiler.rules.inputs import shapes_fit
from eagerops._compiler.rules.rule import FLOATS, Inputs, Rule, Shapes, fallback, rewrite
from eagerops._compiler.target import Providers
from eagerops._compiler.value import Value
from eagerops._compiler.widening import Widening
from eagerops._errors import Error, InvalidValueError
from eagerops._runtime.memory import on_host

_EXACT_IN_FLOAT64 = 2.0**52


@rewrite(dtypes=[dt.int32, dt.int64], on=Providers.CPU)
def _div_without_trap(g: Graph, node: Node) -> Value | None:
    # The processor traps on INT_MIN / -1. Negating wraps around instead.
    x, y = node.present
    if y.constant is not None and (y.constant != -1).all():
        return None
    sign = 1 - y.equals(-1).astype(y.dtype) * 2
    return x / (y * sign) * sign


@rewrite(dtypes=[dt.int64, dt.uint64], before=(1, 32))
def _exact_truncated_mod(g: Graph, node: Node) -> Value | None:
    # With fmod=1, ORT goes through float64.
    x, y = node.present
    return x - x / y * y if node["fmod"] else None


@rewrite(dtypes=[dt.int32, dt.int64], on=Providers.CPU, before=(1, 32))
def _mod_without_trap(g: Graph, node: Node) -> Value | None:
    # The remainder of INT_MIN / -1 traps as Div does.
    x, y = node.present
    if node["fmod"] or (y.constant is not None and (y.constant != -1).all()):
        return None
    return g.Mod(x, y + y.equals(-1).astype(y.dtype) * 2)


@fallback(dtypes=[dt.float32, dt.float64])
def _floored_mod(g: Graph, node: Node) -> Value | None:
    if node["fmod"]:
        return None
    x, y = node.present
    rest = g.Mod(x, y, fmod=1)
    signed = g.Where((rest < 0) ^ (y < 0), rest + y, rest)
    return g.Where(~rest.equals(0), signed, g.Sign(y) * 0)


def _explain_division(node: Node, inputs: Inputs) -> Error | None:
    if error := explanations.of_broadcasting(node, inputs):
        return error
    if inputs[-1].dtype in dt.INTEGERS and not on_host(inputs[-1]).all():
        return InvalidValueError("integer division by zero")
    return None


@rewrite(dtypes=dt.INTEGERS)
def _integer_power(g: Graph, node: Node) -> Value | None:
    # ORT goes through float64. Squaring is exact, and wraps around as NumPy does.
    base, exponent = node.present
    if exponent.dtype not in dt.INTEGERS:
        return None
    if exponent.constant is not None and not exponent.constant.ndim and exponent.constant > 0:
        return _constant_power(base, int(exponent.constant))
    wide = base.astype(dt.int64)
    # Modulo 2**64, powers of odd numbers repeat every 2**62, and those of even ones are soon 0.
    remaining = exponent.astype(dt.uint64)
    start = g.full_like(wide + remaining.astype(dt.int64), 1)

    def step(g: Graph, result: Value, square: Value, remaining: Value) -> list[Value]:
        bit = (remaining & 1).astype(dt.int64)
        half = remaining / 2
        more = g.ReduceMax((half > 0).astype(dt.uint8), keepdims=0).astype(dt.bool_)
        return [more, result * ((square - 1) * bit + 1), square * square, half]

    if exponent.dtype in dt.UNSIGNED:
        return g.repeat(step, start, wide, remaining)[0].astype(base.dtype)
    # 1 / base**n truncates to 0 unless base is 1 or -1.
    negative = exponent < 0
    remaining = g.Where(negative, remaining & 1, remaining)
    vanishes = negative & ~(wide.equals(1) | wide.equals(-1))
    result = g.repeat(step, start, wide, remaining)[0]
    return (result * (~vanishes).astype(dt.int64)).astype(base.dtype)


@rewrite(dtypes=dt.INTEGERS, on=Providers.CUDA)
def _whole_power(g: Graph, node: Node) -> Value | None:
    # The kernel truncates a power that may be a rounding too small, so 3 ** 1.0 is 2.
    base, exponent = node.present
    if exponent.dtype not in dt.FLOATS:
        return None
    power = g.Pow(base.astype(dt.float64), exponent.astype(dt.float64))
    whole = g.Round(power)
    return g.Where(abs(power - whole) <= abs(whole) * 2.0**-50, whole, power).astype(base.dtype)


def _constant_power(base: Value, exponent: int) -> Value:
    if exponent == 1:
        return base
    half = _constant_power(base, exponent // 2)
    return half * half * base if exponent % 2 else half * half


@rewrite(dtypes=FLOATS, on=Providers.CPU, strict_only=True)
def _long_exponent(g: Graph, node: Node) -> Value | None:
    # The kernel rounds it to float64, and so makes an odd one even.
    base, exponent = node.present
    known = exponent.constant
    is_short = known is not None and (abs(known.astype(float)) < _EXACT_IN_FLOAT64).all()
    return None if is_short or exponent.dtype != dt.int64 else _bounded_power(g, base, exponent)


@fallback(dtypes=[dt.float32, dt.float64])
def _unsigned_exponent(g: Graph, node: Node) -> Value | None:
    base, exponent = node.present
    return _bounded_power(g, base, exponent) if exponent.dtype == dt.uint64 else None


def _bounded_power(g: Graph, base: Value, exponent: Value) -> Value:
    """Of an exponent too large for float64, only its sign and whether it is odd are kept."""
    limit = (exponent & 1).astype(dt.float64) + _EXACT_IN_FLOAT64
    bounded = g.Min(g.Max(exponent.astype(dt.float64), -limit), limit)
    wide = base if base.dtype == dt.float64 else base.astype(dt.float32)
    return g.Pow(wide, bounded).astype(base.dtype)


# ORT's vectorized int64 minimum and maximum compare the low 32 bits as if they had a sign, so
# 2**31 comes out less than 1. Its comparison ops are right.


@rewrite(dtypes=[dt.int64], on=Providers.CPU)
def _int64_extreme(g: Graph, node: Node) -> Value:
    def by_comparing(g: Graph) -> Value:
        def pick(x: Value, y: Value) -> Value:
            return g.Where(x > y if node.op_type == "Max" else x < y, x, y)

        return functools.reduce(pick, node.present)

    if not node.input_class.large:
        return by_comparing(g)
    # The kernel is right for values that int32 holds, as these must if their squares are small.
    squares = (
        g.ReduceSumSquare(x.astype(dt.float32), keepdims=0, input_class=SHORT) for x in node.present
    )
    return g.branch(g.Max(*squares) < 2.0**61, lambda g: g.emit(node)[0], by_comparing)


@rewrite(dtypes=[dt.int64], on=Providers.CPU)
def _int64_clip(g: Graph, node: Node) -> list[Value] | None:
    x, low, high = node.present[0], node.optional(1), node.optional(2)
    if not (low and high and g.target.is_tuned_for_cpu):
        return _clip(g, node)
    # Moving the top bit makes uint64, whose kernel is right, order them in the same way.
    moved = (each.astype(dt.uint64) + 2**63 for each in (x, low, high))
    return [(g.Clip(*moved) + 2**63).astype(dt.int64)]


@rewrite(dtypes=[dt.int64], on=Providers.CPU)
def _int64_sign(g: Graph, node: Node) -> Value:
    (x,) = node.present
    return g.Clip(x.astype(dt.float32), -1, 1).astype(dt.int64)


@rewrite(dtypes=FLOATS, strict_only=True)
def _sign_of_nan(g: Graph, node: Node) -> Value | None:
    # The kernels give 0, apart from the CPU's for float32 and float64.
    (x,) = node.present
    if g.provider_of(node) is Providers.CPU and x.dtype.itemsize > 2:
        return None
    return g.Where(g.IsNaN(x), x, g.emit(node)[0])


@fallback(dtypes=[dt.float32])
def _sign(g: Graph, node: Node) -> Value:
    (x,) = node.present
    return (x > 0).astype(x.dtype) - (x < 0).astype(x.dtype)


@rewrite(dtypes=FLOATS, on=Providers.WEBGPU, strict_only=True)
def _clip_of_nan(g: Graph, node: Node) -> list[Value] | None:
    # The kernel gives the lower bound.
    return _clip(g, node)


@rewrite(dtypes=FLOATS)
def _clip_without_default_bounds(g: Graph, node: Node) -> Value | None:
    # ORT takes the largest finite number for a missing bound, and so clips infinities.
    x, low, high = node.present[0], node.optional(1), node.optional(2)
    if low and high:
        return None
    return g.Clip(x, low or -math.inf, high or math.inf)


@fallback()
def _clip(g: Graph, node: Node) -> Value:
    x = node.present[0]
    for op_type, bound in zip(("Max", "Min"), node.inputs[1:], strict=False):
        if bound:
            (x,) = g.op(op_type, x, g.Squeeze(bound, [0]) if bound.type.rank == 1 else bound)
    return x


def _bounds_misfit(node: Node, shapes: Shapes) -> str:
    """Max and Min would broadcast them."""
    for shape in shapes[1:]:
        if shape and shape != (1,):
            return "each bound must be a single number"
    return ""


@rewrite(on=Providers.CUDA)
def _two_at_a_time(g: Graph, node: Node) -> Value | None:
    # With more inputs, the kernel may broadcast one by the strides of the one before it.
    if len(node.present) < 3:
        return None
    return functools.reduce(lambda x, y: g.emit(node.on(x, y))[0], node.present)


@fallback(dtypes=[dt.float32, dt.float64])
def _sum(g: Graph, node: Node) -> Value:
    total = sum(node.present[1:], node.present[0])
    return total / len(node.present) if node.op_type == "Mean" else total


RULES = {
    **dict.fromkeys(
        ("Add", "Mul", "Sub"), Rule(widening=Widening.MODULAR, explain=explanations.of_broadcasting)
    ),
    "Clip": Rule(
        rewrites=[_clip_of_nan, _clip_without_default_bounds, _int64_clip],
        fallbacks=[_clip],
        widening=Widening.ORDERS,
        checks=[shapes_fit(_bounds_misfit)],
        shape_misfit=_bounds_misfit,
    ),
    "Div": Rule(rewrites=[_div_without_trap], explain=_explain_division),
    **dict.fromkeys(
        ("Max", "Min"),
        Rule(
            rewrites=[_two_at_a_time, _int64_extreme],
            widening=Widening.ORDERS,
            explain=explanations.of_broadcasting,
        ),
    ),
    "Mean": Rule(fallbacks=[_sum], explain=explanations.of_broadcasting),
    "Mod": Rule(
        choices={"fmod": (0, 1)},
        rewrites=[_exact_truncated_mod, _mod_without_trap],
        changed_in={28: lambda node: node.dtype in dt.FLOATS and not node["fmod"]},
        fallbacks=[_floored_mod],
        explain=_explain_division,
    ),
    "Neg": Rule(widening=Widening.MODULAR),
    "Pow": Rule(
        rewrites=[
            _integer_power,
            _whole_power,
            _long_exponent,
            shaders.in_float32,
            shaders.power_of_special_values,
        ],
        fallbacks=[_unsigned_exponent],
        explain=explanations.of_broadcasting,
    ),
    "Sign": Rule(rewrites=[_int64_sign, _sign_of_nan], fallbacks=[_sign]),
    "Sum": Rule(rewrites=[_two_at_a_time], fallbacks=[_sum], explain=explanations.of_broadcasting),
}
