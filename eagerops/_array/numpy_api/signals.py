"""Interpolation, convolution and windows."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import partial
from typing import Any, Literal, TypeAlias

from eagerops import _array as xp
from eagerops import _dtypes as dt
from eagerops._array.broadcasting import lookup
from eagerops._array.composite import composite, flat, reshaped, tensors
from eagerops._array.data_types import in_common, promoted, working
from eagerops._array.numpy_api.argument_types import Number
from eagerops._array.numpy_api.arguments import as_count, cast_to, refuse_any, require_choice
from eagerops._array.numpy_api.elementwise import conjugated
from eagerops._array.numpy_api.mathematics import i0
from eagerops._array.sizes import shapes_hold
from eagerops._array.sizes import size as as_size
from eagerops._array.sorted_search import insertion_points
from eagerops._compiler.graph import Graph
from eagerops._compiler.input_class import SHORT
from eagerops._compiler.types import Type
from eagerops._compiler.value import Value
from eagerops._core.symbolic import larger, smaller
from eagerops._core.tensor import Tensor, describe
from eagerops._errors import InvalidValueError
from eagerops._typing import Operand

__all__ = [
    "bartlett",
    "blackman",
    "convolve",
    "correlate",
    "hamming",
    "hanning",
    "interp",
    "kaiser",
]

Overlap: TypeAlias = Literal["full", "same", "valid"]

_SHORTEST_BLOCK, _MOST_TAPS_IN_A_BAND = 16, 1024


def interp(
    x: Operand,
    xp: Operand,
    fp: Operand,
    left: Number | complex | None = None,
    right: Number | complex | None = None,
    period: Number | None = None,
) -> Tensor:
    """Interpolate linearly between known points.

    Args:
        x: The positions to give values for, in any shape.
        xp: The positions of the known points, which must rise.
        fp: Their values.
        left: The value before the first point. None is that point's.
        right: The value after the last point. None is that point's.
        period: The period of the positions, if they are angles or the like. It overrides `left` and
            `right`.

    Examples:
        >>> np.interp([0.5, 1.5, 9.0], [0, 1, 2], [0, 10, 30])
        Tensor([ 5., 20., 30.], dtype=float64)
    """
    places, knots, values = tensors(x, xp, fp)
    return _interpolated(places, knots, values, left, right, period)


def _interpolated(
    x: Tensor, knots: Tensor, values: Tensor, left: Any, right: Any, period: Any
) -> Tensor:
    if knots.ndim != 1 or not shapes_hold(lambda one, other: one == other != (0,), knots, values):
        raise InvalidValueError("xp and fp must be vectors of one length, and not empty")
    x, knots = cast_to(x, dt.float64, "safe"), cast_to(knots, dt.float64, "safe")
    values = cast_to(values, promoted(values.dtype, dt.float64))
    if period is not None:
        refuse_any(period == 0, "the period cannot be zero")
        period, left, right = abs(period), None, None
        x, order = x % period, xp.argsort(knots % period)
        knots, values = (knots % period)[order], values[order]
        knots = xp.concat([knots[-1:] - period, knots, knots[:1] + period])
        values = xp.concat([values[-1:], values, values[:1]])
    y = _on_line(x, knots, values)
    y = y if left is None else xp.where(x < knots[0], left, y)
    return y if right is None else xp.where(x > knots[-1], right, y)


@lookup("interp", 0)
def _on_line(g: Graph, places: Value, knots: Value, values: Value) -> Value:
    x = flat(g, places)
    after = insertion_points(g, knots, x, right=True)

    def around(points: Value, gap: int) -> list[Value]:
        """With one more point beyond each end, so that the line is level there."""
        first, last = g.Gather(points, [0]), g.Gather(points, [-1])
        first, last = (first - gap, last + gap) if gap else (first, last)
        sides = g.Concat(first, points, axis=0), g.Concat(points, last, axis=0)
        return [g.GatherElements(side, after) for side in sides]

    (x0, x1), (y0, y1) = around(knots, 1), around(values, 0)
    slope = (y1 - y0) / (x1 - x0)
    y = slope * (x - x0) + y0

    def with_special_values(g: Graph) -> Value:
        # Beside an infinite value, the line is only defined from its other end.
        line = g.Where(g.IsNaN(y), slope * (x - x1) + y1, y, strict=True)
        is_outside = after.equals(0) | after.equals(g.Size(knots))
        line = g.Where(is_outside | x.equals(x0) | y0.equals(y1), y0, line, strict=True)
        return g.Where(g.IsNaN(x) & (g.Size(knots) > 1), math.nan, line, strict=True)

    if g.target.is_tuned_for_cpu and y.dtype not in dt.COMPLEX:
        has_nan = g.IsNaN(g.ReduceSum(y, keepdims=0, input_class=SHORT))
        found = g.branch(has_nan, with_special_values, lambda g: y)
    else:
        found = with_special_values(g)
    return reshaped(g, found, g.Shape(places)).known_as(found.type._replace(rank=places.rank))


@composite("convolve")
def _convolution(g: Graph, x: Value, y: Value) -> Value:
    x, y = in_common(x, y)
    dtype = x.dtype
    x, y = (each.astype(dt.int64 if dtype == dt.bool_ else working(dtype)) for each in (x, y))
    is_first_longer = g.Squeeze(g.Shape(x) >= g.Shape(y))
    signal, taps = g.branches(is_first_longer, lambda g: [x, y], lambda g: [y, x])
    by_taps = partial(_tap_by_tap, signal=signal, taps=taps)
    if not g.target.is_tuned_for_cpu or x.dtype not in dt.FLOATS:
        return by_taps(g).astype(dtype)
    # The zeros of a band matrix would spread an infinity or a NaN.
    totals = (g.ReduceSum(each, keepdims=0, input_class=SHORT) for each in (signal, taps))
    is_finite = abs(g.Add(*totals)) < math.inf
    pays = (g.Size(taps) <= _MOST_TAPS_IN_A_BAND) & (g.Size(signal) >= g.Size(taps) * 8)
    return g.branch(is_finite & pays, lambda g: _by_bands(g, signal, taps), by_taps).astype(dtype)


def _by_bands(g: Graph, signal: Value, taps: Value) -> Value:
    """Each block of the result is two blocks of the signal, times two band matrices of the taps."""
    block, length = g.Max(g.Shape(taps), _SHORTEST_BLOCK), g.Shape(signal) + g.Shape(taps) - 1
    places = g.index_range(0, g.Squeeze(block))
    lags = places - g.Unsqueeze(places, [1])
    # A negative lag counts from the end, and finds a zero.
    padded_taps = g.Pad(taps, g.Concat([0], block * 2 - g.Shape(taps), axis=0)).known_as(taps.type)
    padded_length = (length + block - 1) / block * block

    def delayed(delay: Value) -> Value:
        widths = g.Concat(delay, padded_length - g.Shape(signal) - delay, axis=0)
        rows = reshaped(g, g.Pad(signal, widths), [-1], block).known_as(Type(signal.dtype, 2))
        return g.MatMul(rows, g.Gather(padded_taps, lags + delay), input_class=SHORT)

    return g.Slice(flat(g, delayed(block * 0) + delayed(block)), [0], length).known_as(signal.type)


def _tap_by_tap(g: Graph, signal: Value, taps: Value) -> Value:
    """Conv has only float32, and its padding would make NaN of an infinite tap."""
    last = g.Shape(taps) - 1

    def step(g: Graph, total: Value, at: Value) -> list[Value]:
        shifted = g.Pad(signal * g.Gather(taps, at), g.Concat(at, last - at, axis=0)).known_as(
            signal.type
        )
        return [g.Squeeze(at < last), total + shifted, at + 1]

    start = g.Expand(g.constant(0, signal.dtype), g.Shape(signal) + last).known_as(signal.type)
    return g.repeat(step, start, g.constant([0]))[0]


def _convolved(x: Tensor, y: Tensor, mode: Any, leans_right: Any = 0) -> Tensor:
    mode = {0: "valid", 1: "same", 2: "full"}.get(mode, mode)
    require_choice("mode", mode, "full", "same", "valid")
    if x.ndim != 1 or y.ndim != 1 or not shapes_hold(lambda one, other: one[0] and other[0], x, y):
        raise InvalidValueError(
            f"expected two vectors that are not empty, not {describe(x)} and {describe(y)}"
        )
    full, short, long = _convolution(x, y), smaller(x.size, y.size), larger(x.size, y.size)
    if mode == "same":
        return full[(short - 1 + leans_right) // 2 :][:long]
    return full if mode == "full" else full[short - 1 : long]


def convolve(a: Operand, v: Operand, mode: Overlap = "full") -> Tensor:
    """The convolution of two vectors: sums of products as one, reversed, slides along the other.

    Args:
        a: One vector.
        v: The other.
        mode: Which shifts to give: "full" for all at which the two overlap, "valid" for those at
            which the shorter lies within the longer, or "same" for the middle ones, as many as the
            longer has elements.

    Examples:
        >>> np.convolve([1, 2, 3], [1, 10])
        Tensor([ 1, 12, 23, 30], dtype=int64)
    """
    x, y = map(xp.atleast_1d, tensors(a, v))
    return _convolved(x, y, mode)


def correlate(a: Operand, v: Operand, mode: Overlap = "valid") -> Tensor:
    """The cross-correlation of two vectors: sums of products as `conj(v)` slides along `a`.

    Args:
        a: One vector.
        v: The other.
        mode: Which shifts to give: "full" for all at which the two overlap, "valid" for those at
            which the shorter lies within the longer, or "same" for the middle ones, as many as the
            longer has elements.

    Examples:
        >>> np.correlate([1, 2, 3], [1, 10])
        Tensor([21, 32], dtype=int64)
    """
    x, y = tensors(a, v)
    return _convolved(x, xp.flip(conjugated(y)), mode, leans_right=y.size > x.size)


def _window(length: Any, shape: Callable[[Tensor], Tensor]) -> Tensor:
    """`shape` is a function of places from -1 to 1."""
    length = as_size(as_count(length))
    return shape(xp.arange(1 - length, length, 2, dt.float64) / larger(length - 1, 1))


def hanning(M: Number) -> Tensor:
    """The symmetric Hann window, as float64. For the periodic one, use `hanning(M + 1)[:-1]`.

    Args:
        M: The number of points.

    Examples:
        >>> np.hanning(5).round(6)
        Tensor([0. , 0.5, 1. , 0.5, 0. ], dtype=float64)
    """
    return xp.hanning(as_count(M))


def hamming(M: Number) -> Tensor:
    """The symmetric Hamming window, as float64.

    Args:
        M: The number of points.

    Examples:
        >>> np.hamming(5).round(6)
        Tensor([0.08, 0.54, 1.  , 0.54, 0.08], dtype=float64)
    """
    return _window(M, lambda t: 0.54 + 0.46 * xp.cos(math.pi * t))


def blackman(M: Number) -> Tensor:
    """The symmetric Blackman window, as float64.

    Args:
        M: The number of points.

    Examples:
        >>> np.blackman(5)[1:-1].round(6)
        Tensor([0.34, 1.  , 0.34], dtype=float64)
    """
    return _window(M, lambda t: 0.42 + 0.5 * xp.cos(math.pi * t) + 0.08 * xp.cos(2 * math.pi * t))


def bartlett(M: Number) -> Tensor:
    """The triangular window whose ends are zero, as float64.

    Args:
        M: The number of points.

    Examples:
        >>> np.bartlett(5)
        Tensor([0. , 0.5, 1. , 0.5, 0. ], dtype=float64)
    """
    return _window(M, lambda t: 1 - abs(t))


def kaiser(M: Number, beta: Number) -> Tensor:
    """The symmetric Kaiser window, as float64.

    Args:
        M: The number of points.
        beta: How much it tapers. 0 is flat, and larger values give lower side lobes.

    Examples:
        >>> np.kaiser(5, 4.0).round(3)
        Tensor([0.088, 0.633, 1.   , 0.633, 0.088], dtype=float64)
    """
    return _window(M, lambda t: i0(beta * xp.sqrt(1 - t * t)) / i0(xp.asarray(beta, dt.float64)))
