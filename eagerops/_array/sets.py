"""Distinct values, found by sorting or counting, since ORT's Unique loses values beside a NaN."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import Any, Literal, NamedTuple, overload

from eagerops import _dtypes as dt
from eagerops._array.broadcasting import lookup
from eagerops._array.composite import composite, flat, reshaped, tensor, tensors
from eagerops._array.data_types import in_common
from eagerops._array.sorting import leading
from eagerops._compiler import counting
from eagerops._compiler.formulas import search_sorted
from eagerops._compiler.graph import Graph
from eagerops._compiler.value import Value
from eagerops._core.tensor import Tensor
from eagerops._typing import TensorLike


class UniqueAll(NamedTuple):
    """What `unique_all` gives.

    Attributes:
        values: The distinct values, in ascending order.
        indices: Where each first occurs in the flattened tensor.
        inverse_indices: For each element, its position in `values`.
        counts: How often each value occurs.
    """

    values: Tensor
    indices: Tensor
    inverse_indices: Tensor
    counts: Tensor


class UniqueCounts(NamedTuple):
    """What `unique_counts` gives.

    Attributes:
        values: The distinct values, in ascending order.
        counts: How often each occurs.
    """

    values: Tensor
    counts: Tensor


class UniqueInverse(NamedTuple):
    """What `unique_inverse` gives.

    Attributes:
        values: The distinct values, in ascending order.
        inverse_indices: For each element, its position in `values`.
    """

    values: Tensor
    inverse_indices: Tensor


def _unique_hint(inputs: Sequence[dt.Array], **_: Any) -> bool | None:
    return counting.can_count(inputs[0]) or None


@composite("unique", tune=_unique_hint)
def _unique(
    g: Graph, x: Value, *, fields: tuple[str, ...], one_nan: bool = False, hint: bool = False
) -> list[Value]:
    by_sorting = partial(_by_sorting, x=x, fields=fields, one_nan=one_nan)
    if not hint:
        return by_sorting(g)
    return counting.if_narrow(g, flat(g, x), partial(_by_counting, x=x, fields=fields), by_sorting)


def _by_counting(g: Graph, tally: counting.Tally, x: Value, fields: tuple[str, ...]) -> list[Value]:
    length, least, bins, counts = tally
    present = g.Gather(g.NonZero(counts), 0)
    groups = g.CumSum((counts > 0).astype(dt.int64), 0) - 1
    last = g.Expand(length, g.Shape(counts)).known_as(counts.type)
    first = g.ScatterElements(last, bins, g.positions(bins, 0), reduction="min")
    results = {
        "values": (present + least).astype(x.dtype),
        "indices": g.Gather(first, present),
        "inverse_indices": reshaped(g, g.Gather(groups, bins), g.Shape(x)),
        "counts": g.Gather(counts, present),
    }
    return [results[field] for field in fields]


def _by_sorting(g: Graph, x: Value, fields: tuple[str, ...], one_nan: bool) -> list[Value]:
    ordered, order = leading(g, flat(g, x), None, 0, largest=False)
    length = g.Shape(ordered)
    later, earlier = g.Slice(ordered, [1], length), g.Slice(ordered, [0], [-1])
    repeats = later.equals(earlier)
    if one_nan and x.dtype in dt.INEXACT:
        repeats = repeats | g.IsNaN(earlier)
    is_first = g.Slice(g.Concat([True], ~repeats, axis=0), [0], length).known_as(repeats.type)
    starts = g.Gather(g.NonZero(is_first), 0)
    groups = g.CumSum(is_first.astype(dt.int64), 0) - 1
    results = {
        "values": g.Gather(ordered, starts),
        "indices": g.Gather(order, starts),
        "inverse_indices": reshaped(g, g.ScatterElements(groups, order, groups), g.Shape(x)),
        "counts": g.Slice(g.Concat(starts, length, axis=0), [1], [2**62]) - starts,
    }
    return [results[field] for field in fields]


def unique_all(x: TensorLike, /) -> UniqueAll:
    """The distinct values in order, where each first occurs, which each element is, and counts.

    Each NaN is distinct.

    Args:
        x: A tensor in any shape, which is taken as flattened.

    Examples:
        >>> [part.tolist() for part in eo.unique_all([7, 5, 7])]
        [[5, 7], [1, 0], [1, 0, 1], [1, 2]]
    """
    return UniqueAll(*_unique.several(tensor(x), fields=UniqueAll._fields))


def unique_counts(x: TensorLike, /) -> UniqueCounts:
    """The distinct values in order, and how often each occurs. Each NaN is distinct.

    Args:
        x: A tensor in any shape, which is taken as flattened.

    Examples:
        >>> values, counts = eo.unique_counts([7, 5, 7])
        >>> values.tolist(), counts.tolist()
        ([5, 7], [1, 2])
    """
    return UniqueCounts(*_unique.several(tensor(x), fields=UniqueCounts._fields))


def unique_inverse(x: TensorLike, /) -> UniqueInverse:
    """The distinct values in order, and which of them each element is. Each NaN is distinct.

    Args:
        x: A tensor in any shape, which is taken as flattened.

    Examples:
        >>> values, inverse = eo.unique_inverse([7, 5, 7])
        >>> values[inverse]
        Tensor([7, 5, 7], dtype=int64)
    """
    return UniqueInverse(*_unique.several(tensor(x), fields=UniqueInverse._fields))


def unique_values(x: TensorLike, /) -> Tensor:
    """The distinct values in ascending order. Each NaN is distinct.

    Args:
        x: A tensor in any shape, which is taken as flattened.

    Examples:
        >>> eo.unique_values([7, 5, 7])
        Tensor([5, 7], dtype=int64)
    """
    return _unique(tensor(x), fields=("values",))


@overload
def unique(
    x: TensorLike,
    /,
    return_index: Literal[False] = False,
    return_inverse: Literal[False] = False,
    return_counts: Literal[False] = False,
) -> Tensor: ...
@overload
def unique(
    x: TensorLike,
    /,
    return_index: bool = False,
    return_inverse: bool = False,
    return_counts: bool = False,
) -> tuple[Tensor, ...]: ...
def unique(
    x: TensorLike,
    /,
    return_index: bool = False,
    return_inverse: bool = False,
    return_counts: bool = False,
) -> Tensor | tuple[Tensor, ...]:
    """The distinct values in ascending order. All NaNs are one value.

    `eagerops.numpy.unique` also takes an axis.

    Args:
        x: A tensor in any shape, which is taken as flattened.
        return_index: Whether to give where each value first occurs.
        return_inverse: Whether to give, for each element, its position among the values.
        return_counts: Whether to give how often each value occurs.

    Returns:
        The values alone, or a tuple of them and what else is asked for, in this order.

    Examples:
        >>> values, counts = eo.unique([7, 5, 7], return_counts=True)
        >>> values.tolist(), counts.tolist()
        ([5, 7], [1, 2])
    """
    wanted = (True, return_index, return_inverse, return_counts)
    fields = tuple(field for field, chosen in zip(UniqueAll._fields, wanted, strict=True) if chosen)
    return _unique(tensor(x), fields=fields, one_nan=True)


@lookup("isin", 0)
def _isin(g: Graph, x: Value, among: Value, *, invert: bool) -> Value:
    wanted, among = in_common(flat(g, x), flat(g, among))
    ordered = leading(g, among, None, 0, largest=False)[0]
    places = search_sorted(g, ordered, wanted, right=False)
    nearest = g.Gather(g.Pad(ordered, [0, 1]), places)
    found = nearest.equals(wanted) & (places < g.Shape(ordered))
    return reshaped(g, ~found if invert else found, g.Shape(x))


def isin(x1: TensorLike, x2: TensorLike, /, *, invert: bool = False) -> Tensor:
    """Whether each element of `x1` is among those of `x2`.

    Args:
        x1: The elements to look for, whose shape the result has.
        x2: The values to look among, in any shape. Make a list of a set.
        invert: Whether to give the opposite.

    Examples:
        >>> eo.isin([[101, 7592, 102]], [101, 102])
        Tensor([[ True, False,  True]], dtype=bool)
    """
    return _isin(*tensors(x1, x2), invert=invert)
