"""Distinct values, and sets of them."""

from __future__ import annotations

import itertools
from typing import Any, Literal, overload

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
from eagerops._typing import Axis, TensorLike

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


def unique_all(x: TensorLike) -> UniqueAll:
    """The distinct values, where each first occurs, which of them each element is, and counts.

    Args:
        x: A tensor, or anything that `asarray` takes.

    Examples:
        >>> found = np.unique_all([5, 3, 5])
        >>> found.values.tolist(), found.indices.tolist(), found.inverse_indices.tolist()
        ([3, 5], [1, 0], [1, 0, 1])
    """
    return xp.unique_all(x)


def unique_counts(x: TensorLike) -> UniqueCounts:
    """The distinct values, and how often each occurs.

    Args:
        x: A tensor, or anything that `asarray` takes.

    Examples:
        >>> values, counts = np.unique_counts([5, 3, 5])
        >>> values.tolist(), counts.tolist()
        ([3, 5], [1, 2])
    """
    return xp.unique_counts(x)


def unique_inverse(x: TensorLike) -> UniqueInverse:
    """The distinct values, and which of them each element is.

    Args:
        x: A tensor, or anything that `asarray` takes.

    Examples:
        >>> values, inverse = np.unique_inverse([5, 3, 5])
        >>> values[inverse]
        Tensor([5, 3, 5], dtype=int64)
    """
    return xp.unique_inverse(x)


def unique_values(x: TensorLike) -> Tensor:
    """The distinct values, in rising order. Each NaN is distinct.

    Args:
        x: A tensor, or anything that `asarray` takes.
    """
    return xp.unique_values(x)


@overload
def unique(
    ar: TensorLike,
    return_index: Literal[False] = False,
    return_inverse: Literal[False] = False,
    return_counts: Literal[False] = False,
    axis: Axis | None = None,
    *,
    equal_nan: bool = True,
    sorted: bool = True,
) -> Tensor: ...


@overload
def unique(
    ar: TensorLike,
    return_index: bool = False,
    return_inverse: bool = False,
    return_counts: bool = False,
    axis: Axis | None = None,
    *,
    equal_nan: bool = True,
    sorted: bool = True,
) -> tuple[Tensor, ...]: ...


def unique(
    ar: TensorLike,
    return_index: bool = False,
    return_inverse: bool = False,
    return_counts: bool = False,
    axis: Axis | None = None,
    *,
    equal_nan: bool = True,
    sorted: bool = True,
) -> Any:
    """The distinct values, or the distinct slices along an axis, in rising order.

    Args:
        ar: A tensor, or anything that `asarray` takes.
        return_index: Whether to give where each first occurs too.
        return_inverse: Whether to give the indices that rebuild the input from them too.
        return_counts: Whether to give how often each occurs too.
        axis: The axis whose slices are compared. None compares single elements.
        equal_nan: Whether all NaNs count as one value.
        sorted: Has no effect, since the values are always sorted.

    Returns:
        The values, or a tuple of them and of what else was asked for, in the order above.

    Examples:
        >>> values, counts = np.unique([5, 3, 5], return_counts=True)
        >>> values.tolist(), counts.tolist()
        ([3, 5], [1, 2])
    """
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
    element: TensorLike,
    test_elements: TensorLike,
    assume_unique: bool = False,
    invert: bool = False,
    *,
    kind: Literal["sort", "table"] | None = None,
) -> Tensor:
    """Whether each element is among some values.

    Args:
        element: The elements to look up. The result has their shape.
        test_elements: The values. A Python set is refused, so make a list of it.
        assume_unique: Has no effect.
        invert: Whether to tell which are not among them instead.
        kind: Has no effect.

    Examples:
        >>> np.isin([1, 2, 3], [3, 1])
        Tensor([ True, False,  True], dtype=bool)
    """
    return xp.isin(*tensors(element, test_elements), invert=invert)


def union1d(ar1: TensorLike, ar2: TensorLike) -> Tensor:
    """The distinct values that are in either of two tensors, in rising order.

    Args:
        ar1: A tensor, or anything that `asarray` takes.
        ar2: Another. Both are flattened.

    Examples:
        >>> np.union1d([3, 1], [2, 3])
        Tensor([1, 2, 3], dtype=int64)
    """
    return xp.unique(xp.concat(tensors(ar1, ar2), None))


@overload
def intersect1d(
    ar1: TensorLike,
    ar2: TensorLike,
    assume_unique: bool = False,
    return_indices: Literal[False] = False,
) -> Tensor: ...


@overload
def intersect1d(
    ar1: TensorLike, ar2: TensorLike, assume_unique: bool = False, return_indices: bool = False
) -> tuple[Tensor, Tensor, Tensor]: ...


def intersect1d(
    ar1: TensorLike, ar2: TensorLike, assume_unique: bool = False, return_indices: bool = False
) -> Any:
    """The distinct values that are in both of two tensors, in rising order.

    Args:
        ar1: A tensor, or anything that `asarray` takes.
        ar2: Another. Both are flattened.
        assume_unique: Has no effect.
        return_indices: Whether to give where each first occurs in `ar1`, and in `ar2`, too.

    Examples:
        >>> np.intersect1d([3, 1, 2], [2, 3, 4])
        Tensor([2, 3], dtype=int64)
    """
    (x, in_x), (y, in_y) = (xp.unique(each, return_index=True) for each in tensors(ar1, ar2))
    shared = xp.isin(x, y)
    values = cast_to(x[shared], promoted(x.dtype, y.dtype))
    return (values, in_x[shared], in_y[xp.isin(y, x)]) if return_indices else values


def setdiff1d(ar1: TensorLike, ar2: TensorLike, assume_unique: bool = False) -> Tensor:
    """The distinct values of one tensor that are not in another, in rising order.

    Args:
        ar1: A tensor, or anything that `asarray` takes.
        ar2: Another. Both are flattened.
        assume_unique: True keeps the order of `ar1`, and any repeats that it has.

    Examples:
        >>> np.setdiff1d([3, 1, 2], [2])
        Tensor([1, 3], dtype=int64)
    """
    x, y = tensors(ar1, ar2)
    x = xp.ravel(x) if assume_unique else xp.unique(x)
    return x[xp.isin(x, y, invert=True)]


def setxor1d(ar1: TensorLike, ar2: TensorLike, assume_unique: bool = False) -> Tensor:
    """The distinct values that are in just one of two tensors, in rising order.

    Args:
        ar1: A tensor, or anything that `asarray` takes.
        ar2: Another. Both are flattened.
        assume_unique: Has no effect.

    Examples:
        >>> np.setxor1d([3, 1], [2, 3])
        Tensor([1, 2], dtype=int64)
    """
    return xp.sort(xp.concat([setdiff1d(ar1, ar2), setdiff1d(ar2, ar1)]))
