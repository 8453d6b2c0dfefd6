"""WebGPU's shaders, which have fewer types, and less accuracy and range, than a C library."""

from __future__ import annotations

import math

import numpy as np

from eagerops import _dtypes as dt
from eagerops._compiler import widening
from eagerops._compiler.formulas import sign_bit
from eagerops._compiler.graph import Graph
from eagerops._compiler.node import Node
from eagerops._compiler.rules.rule import rewrite
from eagerops._compiler.target import Providers
from eagerops._compiler.value import Value

# Up to here, a GPU that reduces an angle in float32 is right to 1e-4.
_LARGE_ANGLE = 1024
# A phase is an int32 whose whole range is one turn, so that it wraps around as an angle does.
_TURN = 2**32
# 2**192 / (2 pi), rounded down.
_TURNS_PER_RADIAN = 0x28BE60DB9391054A7F09D5F47D4D377036D8A5664F10E410
# A float32 of magnitude about 2**k is a whole multiple of 2**(k - 24).
_STEP_EXPONENTS = range(-24, 105)


@rewrite(dtypes=[dt.float16], on=Providers.WEBGPU)
def in_float32(g: Graph, node: Node) -> list[Value]:
    # These shaders take several steps, and round each to float16.
    return widening.cast_around(g, node, {dt.float16: dt.float32})


@rewrite(on=Providers.WEBGPU)
def bytes_in_float32(g: Graph, node: Node) -> list[Value] | None:
    # Expand accepts uint8, and Where bools, but neither has a valid shader for them. The error
    # that this leaves behind can abort the process when a later node allocates.
    position, dtype = (1, dt.bool_) if node.op_type == "Where" else (0, dt.uint8)
    lacks_shader = node.present[position].type.dtype == dtype
    return widening.cast_around(g, node, {dtype: dt.float32}) if lacks_shader else None


@rewrite(dtypes=[dt.float32], on=Providers.WEBGPU)
def large_angles(g: Graph, node: Node) -> Value:
    # Sin, Cos and Tan lose digits as the angle grows, and have none left at 1e7.
    (x,) = node.present
    is_large = abs(x) > _LARGE_ANGLE

    def reduced(g: Graph) -> Value:
        phase = _phase(g, x)
        sin, cos = _sine(g, phase), _sine(g, phase + _TURN // 4)
        exact = sin / cos if node.op_type == "Tan" else sin if node.op_type == "Sin" else cos
        return g.Where(is_large & (abs(x) < math.inf), exact, g.emit(node)[0])

    return g.branch(_any(g, is_large), reduced, lambda g: g.emit(node)[0])


def _phase(g: Graph, x: Value) -> Value:
    """x is a whole number of steps, and a table has the phase of one step of each size."""
    row = g.Clip(g.Log(abs(x)) / math.log(2) + 0.5, 0, len(_STEP_EXPONENTS) - 1).astype(dt.int32)
    # With 32 bits after the point.
    phases = [(_TURNS_PER_RADIAN >> (128 - exponent)) % 2**64 for exponent in _STEP_EXPONENTS]
    whole = np.array([each >> 32 for each in phases], dt.uint32).view(dt.int32)
    fractions = np.array([each % 2**32 / 2**32 for each in phases], dt.float32)
    steps = x * g.Gather(np.array([2.0**-each for each in _STEP_EXPONENTS], dt.float32), row)
    carried = (steps * g.Gather(fractions, row)).astype(dt.int32)
    return steps.astype(dt.int32) * g.Gather(whole, row) + carried


def _sine(g: Graph, phase: Value) -> Value:
    """From the nearer of the two zeros, so that a small result keeps its digits."""
    is_near = abs(phase.astype(dt.float32)) < _TURN / 4
    folded = g.Where(is_near, phase, -_TURN // 2 - phase)
    return g.Sin(folded.astype(dt.float32) * (math.tau / _TURN))


@rewrite(dtypes=[dt.float32], on=Providers.WEBGPU, strict_only=True)
def tanh_near_zero(g: Graph, node: Node) -> Value:
    # The kernel cancels near 0, where tanh(x) is nearly x, and gives -1 for NaN.
    (x,) = node.present
    return g.Where(abs(x) > 0.004, g.emit(node)[0], x)


@rewrite(dtypes=[dt.float32], on=Providers.WEBGPU, strict_only=True)
def power_of_special_values(g: Graph, node: Node) -> Value | None:
    # The built-in is undefined at zeros and infinities; it makes 0 of 0 ** -1.
    x, y = node.present
    if y.dtype != dt.float32:
        return None

    def by_cases(g: Graph) -> Value:
        has_pole = x.equals(0) & ~(y >= 0)
        size = g.Where(has_pole, y * -math.inf, g.Pow(abs(x), g.Where(abs(x).equals(1), 0, y)))
        size = g.Where(~(g.Floor(y) >= y) & (x < 0) & (x > -math.inf), math.nan, size)
        is_odd = (y / 2 - g.Floor(y / 2)).equals(0.5)
        return g.Where(is_odd & sign_bit(g, x), -size, size)

    is_special = ~(abs(y * g.Log(abs(x))) < math.inf)
    return g.branch(_any(g, is_special), by_cases, lambda g: g.emit(node)[0])


def _any(g: Graph, mask: Value) -> Value:
    return g.ReduceMax(mask.astype(dt.float32), keepdims=0) > 0
