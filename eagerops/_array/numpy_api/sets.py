"""Distinct values, and sets of them."""

from __future__ import annotations

import itertools
from typing import Any

from eagerops import _array as xp
from eagerops._array.composite import axis_in, composite, flat, reshaped, tensor, tensors
from eagerops._array.data_types import promoted
from eagerops._array.numpy_api.arguments import cast_to, in_rows
from eagerops._array.sets import UniqueAll, UniqueCounts, UniqueInverse
from eagerops._array.sorting import leading
from eagerops._compiler import formulas
from eagerops._compiler.graph import Graph
from eagerops._compiler.value import Value
from eagerops._core.tensor import Tensor

__all__ = [
    "intersect1d",
    "isin",
    "setdiff1d",
    "setxor1d",
    "union1d",
    "unique",
    "unique_all",
    "unique_counts",
    "unique_inverse",
    "unique_values",
]


def unique_all(x: Any) -> UniqueAll:
    """The distinct values, where each first occurs, which each element is, and counts."""
    return xp.unique_all(x)


def unique_counts(x: Any) -> UniqueCounts:
    """The distinct values, and how often each occurs."""
    return xp.unique_counts(x)


def unique_inverse(x: Any) -> UniqueInverse:
    """The distinct values, and which of them each element is."""
    return xp.unique_inverse(x)


def unique_values(x: Any) -> Tensor:
    """The distinct values. Each NaN is distinct."""
    return xp.unique_values(x)


def unique(
    ar: Any,
    return_index: bool = False,
    return_inverse: bool = False,
    return_counts: bool = False,
    axis: Any = None,
    *,
    equal_nan: bool = True,
    sorted: bool = True,
) -> Any:
    """The distinct values, or slices along an axis, in order."""
    x = tensor(ar)
    if axis is not None:
        axis = axis_in(axis, x.ndim)
    if axis is not None and x.ndim > 1:
        _, first, inverse, counts = xp.unique_all(_ranks_of_slices(x, axis))
        found = xp.take(x, first, axis), first, inverse, counts
    elif equal_nan:
        return xp.unique(x, return_index, return_inverse, return_counts)
    else:
        found = xp.unique_all(x)
    results = tuple(itertools.compress(found, (True, return_index, return_inverse, return_counts)))
    return results if len(results) > 1 else results[0]


def _ranks_of_slices(x: Tensor, axis: int) -> Tensor:
    """A number for each slice, in the slices' order, and equal just where they are."""
    rows = in_rows(x, [each for each in range(x.ndim) if each != axis])
    return _merged_ranks(xp.unique_inverse(rows).inverse_indices)


@composite("unique")
def _merged_ranks(g: Graph, ranks: Value) -> Value:
    """Each turn ranks the pairs of neighbouring columns, until one column is left."""

    def step(g: Graph, ranks: Value) -> list[Value]:
        even = g.Pad(ranks, g.Concat([0, 0, 0], g.Mod(g.size_of(ranks, 1), 2), axis=0)).known_as(
            ranks.type
        )
        left, right = (
            g.Slice(even, [start], [2**62], [1], [2]).known_as(ranks.type) for start in (0, 1)
        )
        keys = flat(g, left * (g.Size(ranks) + 1) + right)
        ordered = leading(g, keys, None, 0, largest=False)[0]
        merged = reshaped(
            g, formulas.search_sorted(g, ordered, keys, right=False), g.Shape(left)
        ).known_as(ranks.type)
        return [g.Squeeze(g.size_of(merged, 1) > 1), merged]

    return g.ReduceSum(g.repeat(step, ranks)[0], [1], keepdims=0)


def isin(
    element: Any,
    test_elements: Any,
    assume_unique: bool = False,
    invert: bool = False,
    *,
    kind: Any = None,
) -> Tensor:
    """Whether each element is among `test_elements`."""
    return xp.isin(*tensors(element, test_elements), invert=invert)


def union1d(ar1: Any, ar2: Any) -> Tensor:
    """The values that are in either, in order."""
    return xp.unique(xp.concat(tensors(ar1, ar2), None))


def intersect1d(
    ar1: Any, ar2: Any, assume_unique: bool = False, return_indices: bool = False
) -> Any:
    """The values that are in both, in order, and perhaps where each first is in the two."""
    (x, in_x), (y, in_y) = (xp.unique(each, return_index=True) for each in tensors(ar1, ar2))
    shared = xp.isin(x, y)
    values = cast_to(x[shared], promoted(x.dtype, y.dtype))
    return (values, in_x[shared], in_y[xp.isin(y, x)]) if return_indices else values


def setdiff1d(ar1: Any, ar2: Any, assume_unique: bool = False) -> Tensor:
    """The values of the first that are not in the second."""
    x, y = tensors(ar1, ar2)
    x = xp.ravel(x) if assume_unique else xp.unique(x)
    return x[xp.isin(x, y, invert=True)]


def setxor1d(ar1: Any, ar2: Any, assume_unique: bool = False) -> Tensor:
    """The values that are in just one of the two, in order."""
    return xp.sort(xp.concat([setdiff1d(ar1, ar2), setdiff1d(ar2, ar1)]))
