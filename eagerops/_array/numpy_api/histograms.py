"""Counting by value and by bin."""

from __future__ import annotations

import functools
import math
import operator
from collections.abc import Sequence, Sized
from typing import Any, Literal, SupportsIndex, TypeAlias, cast

from eagerops import _array as xp
from eagerops import _dtypes as dt
from eagerops._array.composite import composite, flat, reshaped, tensor, tensors
from eagerops._array.data_types import averaged, in_common, promoted, weak_tensors
from eagerops._array.numpy_api.argument_types import Destination
from eagerops._array.numpy_api.arguments import (
    cast_to,
    laid_along,
    refuse_any,
    refuse_outside,
    require_choice,
)
from eagerops._array.numpy_api.averages import weights_for
from eagerops._array.numpy_api.quantiles import percentile
from eagerops._array.numpy_api.ranges import linspace
from eagerops._array.sizes import integers, is_listed, number, shape_from, shapes_fit
from eagerops._array.sizes import size as as_size
from eagerops._array.sorted_search import insertion_points
from eagerops._compiler import pieces
from eagerops._compiler.graph import Graph
from eagerops._compiler.input_class import SHORT, InputClass
from eagerops._compiler.rules.sorting import size_class
from eagerops._compiler.types import Type
from eagerops._compiler.value import Value
from eagerops._core.access import element_count, is_on_host
from eagerops._core.symbolic import has_symbols
from eagerops._core.tensor import Tensor, describe
from eagerops._errors import InvalidTypeError, InvalidValueError, UnsupportedError
from eagerops._typing import Operand

__all__ = ["bincount", "digitize", "histogram", "histogram2d", "histogram_bin_edges", "histogramdd"]

Estimator: TypeAlias = Literal["auto", "doane", "fd", "rice", "scott", "sqrt", "sturges"]

_FEW_TOTALS, _BLOCK = 256, 1 << 17


@composite("bincount", classify=size_class)
def _counted(
    g: Graph, bins: Value, weights: Value, least: Value, *, input_class: InputClass
) -> Value:
    if input_class.large:
        highest = g.ReduceMax(bins, [0], input_class=input_class).astype(dt.int64)
        length = g.Max(highest + 1, least)
    else:  # There may be no bins.
        length = g.ReduceMax(g.Concat(bins.astype(dt.int64), least - 1, axis=0), keepdims=1) + 1

    def added(g: Graph, totals: Value, bins: Value, weights: Value) -> Value:
        places = bins.astype(dt.int32 if bins.dtype.itemsize < 4 else dt.int64)
        terms = weights if weights.rank else g.Expand(weights, g.Shape(bins))
        return g.ScatterElements(totals, places, terms, reduction="add")

    zeros = g.Expand(g.constant(0, weights.dtype), length).known_as(Type(weights.dtype, 1))
    if not (input_class.large and g.target.is_tuned_for_cpu):
        return added(g, zeros, bins, weights)
    # Each piece copies the totals.
    return g.branch(
        length * _FEW_TOTALS < g.Shape(bins),
        lambda g: pieces.folded(g, added, zeros, bins, weights),
        lambda g: added(g, zeros, bins, weights),
    )


def _totals(bins: Tensor, weights: Tensor | None, least: int) -> Tensor:
    each = integers(1, bins.device) if weights is None else weights
    whole = bins if bins.dtype in dt.INTEGERS else cast_to(bins, dt.int64)
    return _counted(whole, each, integers([least], bins.device))


def bincount(x: Operand, /, weights: Operand | None = None, minlength: SupportsIndex = 0) -> Tensor:
    """How often each number from 0 up occurs, or the sum of its weights.

    Args:
        x: A vector of integers that are not negative.
        weights: What each value adds to its bin, in place of 1.
        minlength: The least length of the result.

    Examples:
        >>> np.bincount([0, 2, 2], minlength=4)
        Tensor([1, 0, 2, 0], dtype=int64)
    """
    bins = tensor(x)
    if bins.ndim != 1:
        raise InvalidValueError(f"bincount takes a vector, not {describe(bins)}")
    if bins.dtype in dt.INEXACT and element_count(bins):
        raise InvalidTypeError(f"bincount takes integers, not {bins.dtype}")
    refuse_outside(bins, 0, None, "bincount takes no negative numbers")
    w = None if weights is None else cast_to(weights_for(bins, weights, 0), dt.float64, "safe")
    return _totals(bins, w, shape_from(minlength)[0])


def digitize(x: Operand, bins: Operand, right: bool = False) -> Tensor:
    """The number of the bin that each value is in, where 0 is before the first edge.

    Args:
        x: The values.
        bins: The edges, which rise or fall throughout.
        right: Whether a bin includes its greater edge, instead of its lesser one.

    Examples:
        >>> np.digitize([0.5, 1.0, 7.0], [1, 2, 3])
        Tensor([0, 1, 3], dtype=int64)
    """
    values, edges = tensors(x, bins)
    if values.dtype in dt.COMPLEX:
        raise InvalidTypeError("digitize takes real numbers")
    if edges.ndim != 1:
        raise InvalidValueError(f"the edges must be a vector, not {describe(edges)}")
    places, turns = _digitized.several(values, edges, right=bool(right))
    refuse_any(turns, "the edges must rise or fall throughout")
    return places


@composite("digitize")
def _digitized(g: Graph, values: Value, edges: Value, *, right: bool) -> list[Value]:
    """The bins, and whether the edges both rise and fall."""
    values, edges = in_common(values, edges)
    earlier, later = g.Slice(edges, [0], [-1]), g.Slice(edges, [1], [2**62])
    falls, rises = (
        g.ReduceSum(steps.astype(dt.float32), keepdims=0, input_class=SHORT) > 0
        for steps in (later < earlier, later > earlier)
    )
    backwards = g.Slice(edges, [-1], [-(2**62)], [0], [-1]).known_as(edges.type)
    places = insertion_points(g, g.Where(falls, backwards, edges), flat(g, values), not right)
    places = places + falls.astype(dt.int64) * (g.Size(edges) - places * 2)
    bins = reshaped(g, places, g.Shape(values)).known_as(Type(dt.int64, values.rank))
    return [bins, falls & rises]


def _limits(x: Tensor, bounds: Any) -> tuple[Any, Any]:
    if bounds is None:
        # With no data the range is from 0 to 1.
        unit = xp.asarray([0, 1], x.dtype, device=x.device)
        is_occupied = not has_symbols(x) and x.size
        data = x if is_occupied else xp.concat([x, unit[: 2 * (x.size == 0)]])
        low, high = xp.min(data), xp.max(data)
    else:
        low, high = bounds
    if not has_symbols(low, high):
        ends = number(low), number(high)
        refuse_any(ends[0] > ends[1], "the range must not fall")
        refuse_any(not all(map(math.isfinite, ends)), "the range must be finite")
    if not any(type(each) is Tensor for each in (low, high)):
        return low - (low == high) / 2, high + (low == high) / 2
    return _apart.several(*weak_tensors(low, high))  # type: ignore[return-value]


@composite("histogram")
def _apart(g: Graph, low: Value, high: Value) -> list[Value]:
    low, high = (each.astype(averaged(each.dtype)) for each in (low, high))
    is_one_point = Value.equals(*in_common(low, high))
    return [g.Where(is_one_point, low - 0.5, low), g.Where(is_one_point, high + 0.5, high)]


def _estimated_width(x: Tensor, rule: str) -> Tensor:
    n, extent = (
        xp.asarray(x.size, dt.float64, device=x.device),
        cast_to(xp.max(x), dt.float64) - xp.min(x),
    )
    if rule == "auto":
        least = _estimated_width(x, "sqrt") / 2
        return xp.minimum(
            xp.maximum(_estimated_width(x, "fd"), least), _estimated_width(x, "sturges")
        )
    if rule == "fd":
        return 2 * xp.diff(percentile(x, [25, 75]))[0] * n ** (-1 / 3)
    if rule == "scott":
        return (24 * math.sqrt(math.pi) / n) ** (1 / 3) * xp.std(x)
    if rule == "doane":
        skew = xp.mean(((x - xp.mean(x)) / xp.std(x)) ** 3)
        return extent / (
            1 + xp.log2(n) + xp.log2(1 + abs(skew) / xp.sqrt(6 * (n - 2) / ((n + 1) * (n + 3))))
        )
    if rule == "stone":
        raise UnsupportedError("the estimator 'stone' is left out")
    require_choice("bins", rule, "auto", "doane", "fd", "rice", "scott", "sqrt", "sturges")
    return extent / (
        xp.sqrt(n) if rule == "sqrt" else 2 * n ** (1 / 3) if rule == "rice" else xp.log2(n) + 1
    )


def _edges(x: Tensor, bins: Any, bounds: Any) -> Tensor:
    if is_listed(bins):
        edges = xp.asarray(bins, device=x.device)
        refuse_any(
            edges.ndim != 1 or edges[1:] < edges[:-1], "the edges must be a vector that rises"
        )
        return edges
    low, high = _limits(x, bounds)
    if isinstance(bins, str):
        inside = x[(x >= low) & (x <= high)]
        width = _estimated_width(
            xp.concat([inside, xp.zeros(inside.size == 0, x.dtype, device=x.device)]), bins
        )
        wide = xp.maximum(width, 1) if x.dtype in dt.INTEGERS else width
        bins = cast_to(xp.where(width > 0, xp.ceil((high - low) / wide), 1), dt.int64)
    count = as_size(bins, "bins")
    if not shapes_fit(lambda n: n > 0, count):
        raise InvalidValueError("there must be at least one bin")
    return linspace(low, high, count + 1, device=x.device)


def _bin_numbers(x: Tensor, edges: Tensor) -> Tensor:
    """From 1, with 0 for what is below the edges and one more for what is above them."""
    return xp.searchsorted(edges, x, "right") - (x == edges[-1])


def _blocks(x: Tensor, edges: Tensor) -> list[Any]:
    """Keys of the parts of a vector. A very large one's bin numbers are not stored all at once."""
    if not is_on_host(x) or has_symbols(edges) or element_count(x) < pieces.WORTH_CUTTING:
        return [...]
    length = max(_BLOCK, element_count(edges))
    return [slice(start, start + length) for start in range(0, element_count(x), length)]


def _as_data(a: Any) -> Tensor:
    x = tensor(a)
    return cast_to(x, dt.uint8) if x.dtype == dt.bool_ else x


def histogram_bin_edges(
    a: Operand,
    bins: Operand | Estimator = 10,
    range: Operand | None = None,
    weights: Operand | None = None,
) -> Tensor:
    """The edges that `histogram` would use.

    Args:
        a: The values, which are flattened.
        bins: A count of equal bins, the rising edges, or the name of a rule that estimates the
            count. NumPy's rule "stone" is left out.
        range: The lowest and the highest edge of equal bins. None is the extent of the values.
        weights: Has no effect on the edges, and cannot be combined with a rule.

    Examples:
        >>> np.histogram_bin_edges([1, 2, 9], bins=4)
        Tensor([1., 3., 5., 7., 9.], dtype=float64)
    """
    if weights is not None and isinstance(bins, str):
        raise InvalidTypeError("the number of bins cannot be estimated for weighted data")
    x = xp.ravel(_as_data(a))
    edges = _edges(x, bins, range)
    return edges if is_listed(bins) else cast_to(edges, averaged(x.dtype))


def histogram(
    a: Operand,
    bins: Operand | Estimator = 10,
    range: Operand | None = None,
    density: bool | None = None,
    weights: Operand | None = None,
) -> tuple[Tensor, Tensor]:
    """How many values are in each bin, and the bins' edges.

    A bin includes its lower edge, and the last one includes its upper edge too.

    Args:
        a: The values, which are flattened.
        bins: A count of equal bins, the rising edges, or the name of a rule that estimates the
            count. NumPy's rule "stone" is left out.
        range: The lowest and the highest edge of equal bins. None is the extent of the values.
        density: Whether to scale the result so that its integral over the bins is 1.
        weights: What each value adds to its bin, in place of 1.

    Examples:
        >>> counts, edges = np.histogram([1, 2, 2, 4], bins=3)
        >>> counts.tolist(), edges.tolist()
        ([1, 2, 1], [1.0, 2.0, 3.0, 4.0])
    """
    x = _as_data(a)
    edges = histogram_bin_edges(x, bins, range, weights)
    w = None if weights is None else weights_for(x, weights, None)
    wide = None if w is None else cast_to(xp.ravel(w), promoted(w.dtype, dt.int64))
    values = xp.ravel(x)
    by_block = (
        _totals(_bin_numbers(values[at], edges), wide if wide is None else wide[at], edges.size + 1)
        for at in _blocks(values, edges)
    )
    counts = functools.reduce(operator.add, by_block)[1:-1]
    if density:
        return counts / cast_to(xp.diff(edges), dt.float64) / xp.sum(counts), edges
    return counts if w is None else cast_to(counts, w.dtype), edges


def histogramdd(
    sample: Operand,
    bins: Operand = 10,
    range: Sequence[Operand | None] | Destination | None = None,
    density: bool | None = None,
    weights: Operand | None = None,
) -> tuple[Tensor, list[Tensor]]:
    """How many points are in each cell of a grid, as float64, and the edges along each axis.

    Args:
        sample: A tensor with a row for each point, or a list with a vector for each coordinate.
        bins: A count of equal bins for all coordinates, or a count or the edges for each.
        range: For each coordinate, the lowest and the highest edge. None is the extent of the
            points.
        density: Whether to scale the result so that its integral over the bins is 1.
        weights: What each point adds to its bin, in place of 1.

    Examples:
        >>> counts, edges = np.histogramdd(np.array([[0, 0], [1, 1], [1, 1]]), bins=2)
        >>> counts
        Tensor([[1., 0.],
                [0., 2.]], dtype=float64)
    """
    points = _as_data(sample)
    columns = (
        xp.unstack(points, axis=1)
        if hasattr(sample, "shape") and points.ndim == 2
        else xp.unstack(xp.atleast_2d(points))
    )
    each_bins: Any = bins if is_listed(bins) else [bins] * len(columns)
    ranges = [None] * len(columns) if range is None else range
    if not len(each_bins) == len(ranges) == len(columns):
        raise InvalidValueError("bins and range need an entry for each coordinate")
    edges = [*map(_edges, columns, each_bins, ranges)]
    cells: Any = 0
    for x, own in zip(columns, edges, strict=True):
        cells = cells * (own.size + 1) + _bin_numbers(x, own)
    shape = [own.size + 1 for own in edges]
    counts = cast_to(bincount(cells, weights, math.prod(shape)), dt.float64).reshape(shape)
    counts = counts[(slice(1, -1),) * len(shape)]
    if density:
        widths = (laid_along(xp.diff(own), axis, len(shape)) for axis, own in enumerate(edges))
        counts = functools.reduce(operator.truediv, widths, counts) / xp.sum(counts)
    return counts, edges


def histogram2d(
    x: Operand,
    y: Operand,
    bins: Operand = 10,
    range: Sequence[Operand | None] | Destination | None = None,
    density: bool | None = None,
    weights: Operand | None = None,
) -> tuple[Tensor, ...]:
    """How many points of the plane are in each cell, as float64, and the edges for `x` and `y`.

    Args:
        x: The first coordinates, which choose the row.
        y: The second coordinates, which choose the column.
        bins: A count of equal bins for all coordinates, or a count or the edges for each.
        range: For each coordinate, the lowest and the highest edge. None is the extent of the
            points.
        density: Whether to scale the result so that its integral over the bins is 1.
        weights: What each point adds to its bin, in place of 1.

    Examples:
        >>> counts, x_edges, y_edges = np.histogram2d([0, 0, 1], [0, 1, 1], bins=2)
        >>> counts
        Tensor([[1., 1.],
                [0., 1.]], dtype=float64)
    """
    both = [bins, bins] if is_listed(bins) and len(cast(Sized, bins)) != 2 else bins
    counts, edges = histogramdd(tensors(x, y), both, range, density, weights)
    return counts, *edges
