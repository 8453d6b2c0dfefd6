"""Grids of coordinates and of indices, and the objects that make them from slices."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Iterator, Sequence
from typing import Any, Generic, Literal, SupportsIndex, TypeVar, overload

import numpy as np

from eagerops import _array as xp
from eagerops import _dtypes as dt
from eagerops._array.composite import composite, tensor, tensors
from eagerops._array.data_types import weak_tensors
from eagerops._array.manipulation import repeated_to_common_shape
from eagerops._array.numpy_api.arguments import (
    cast_to,
    laid_along,
    refuse_any,
    refuse_outside,
    require_choice,
)
from eagerops._array.numpy_api.indexing import in_range
from eagerops._array.numpy_api.matrices import tri
from eagerops._array.sizes import entries, integer, integers, is_listed, shape_from, shapes_hold
from eagerops._array.sizes import size as as_size
from eagerops._compiler.graph import Graph
from eagerops._compiler.value import Value
from eagerops._core.access import element_count
from eagerops._core.symbolic import larger
from eagerops._core.tensor import Tensor, describe
from eagerops._errors import InvalidTypeError, InvalidValueError, UnsupportedError
from eagerops._typing import DTypeLike, IndexMode, Operand, ShapeLike, TensorLike

__all__ = [
    "c_",
    "diag_indices",
    "diag_indices_from",
    "fromfunction",
    "index_exp",
    "indices",
    "ix_",
    "mask_indices",
    "meshgrid",
    "mgrid",
    "ndenumerate",
    "ogrid",
    "r_",
    "ravel_multi_index",
    "s_",
    "tril_indices",
    "tril_indices_from",
    "triu_indices",
    "triu_indices_from",
    "unravel_index",
]

_Result = TypeVar("_Result")


def meshgrid(
    *xi: TensorLike, copy: bool = True, sparse: bool = False, indexing: Literal["xy", "ij"] = "xy"
) -> tuple[Tensor, ...]:
    """For each vector of coordinates, a grid that has that coordinate of every point.

    Args:
        *xi: The coordinates along each axis.
        copy: Whether each grid gets memory of its own.
        sparse: Whether each grid has a length of 1 along the other axes, ready to broadcast.
        indexing: With "ij", the axes are in the order of the vectors. "xy" exchanges the first two,
            as for an image.

    Examples:
        >>> xs, ys = np.meshgrid([0, 1, 2], [10, 20])
        >>> xs + ys
        Tensor([[10, 11, 12],
                [20, 21, 22]], dtype=int64)
    """
    require_choice("indexing", indexing, "xy", "ij")
    axes = [*range(len(xi))]
    if indexing == "xy":
        axes[:2] = axes[1::-1]
    grids = [
        laid_along(x.reshape(-1), axis, len(xi)) for x, axis in zip(tensors(*xi), axes, strict=True)
    ]
    if copy and not sparse and grids:
        return repeated_to_common_shape(*grids)
    spread = grids if sparse else xp.broadcast_arrays(*grids)
    return tuple(map(xp.copy, spread) if copy else spread)


@overload
def indices(
    dimensions: ShapeLike, dtype: DTypeLike = int, sparse: Literal[False] = False
) -> Tensor: ...


@overload
def indices(
    dimensions: ShapeLike, dtype: DTypeLike = int, sparse: bool = False
) -> Tensor | tuple[Tensor, ...]: ...


def indices(
    dimensions: ShapeLike, dtype: DTypeLike = int, sparse: bool = False
) -> Tensor | tuple[Tensor, ...]:
    """For each axis of a grid, every point's index along it.

    Args:
        dimensions: The shape of the grid.
        dtype: The dtype of the result.
        sparse: Whether to give a tuple of grids that broadcast together, instead of one stack.

    Examples:
        >>> rows, columns = np.indices((2, 3))
        >>> columns
        Tensor([[0, 1, 2],
                [0, 1, 2]], dtype=int64)
    """
    grids = meshgrid(
        *(xp.arange(n, dtype=dtype) for n in shape_from(dimensions)),
        copy=not sparse,
        sparse=sparse,
        indexing="ij",
    )
    return grids if sparse else xp.stack(grids) if grids else xp.zeros(0, dtype)


def ix_(*args: Operand) -> tuple[Tensor, ...]:
    """Indices that select every combination of some rows, some columns, and so on.

    Args:
        *args: For each axis, a vector of indices or a mask.

    Examples:
        >>> np.arange(9).reshape(3, 3)[np.ix_([0, 2], [1, 2])]
        Tensor([[1, 2],
                [7, 8]], dtype=int64)
    """
    vectors = tensors(*args)
    if any(x.ndim != 1 for x in vectors):
        raise InvalidValueError("ix_ takes vectors")
    vectors = [
        x if element_count(x) or x.dtype not in dt.FLOATS else cast_to(x, dt.int64) for x in vectors
    ]
    return meshgrid(
        *(xp.flatnonzero(x) if x.dtype == dt.bool_ else x for x in vectors),
        copy=False,
        sparse=True,
        indexing="ij",
    )


def fromfunction(
    function: Callable[..., _Result],
    shape: ShapeLike,
    *,
    dtype: DTypeLike = float,
    like: object = None,
    **kwargs: object,
) -> _Result:
    """Call a function once, with the grids of indices for a shape.

    Args:
        function: It gets one grid for each axis.
        shape: The length of each axis, or of the only one.
        dtype: The dtype of the grids.
        like: Has no effect.
        **kwargs: Further keywords for the function.

    Examples:
        >>> np.fromfunction(lambda row, column: 10 * row + column, (2, 3), dtype=int)
        Tensor([[ 0,  1,  2],
                [10, 11, 12]], dtype=int64)
    """
    return function(*indices(shape, dtype), **kwargs)


def _range_of(item: slice) -> Tensor:
    """An imaginary step is a count, and then the stop is included."""
    if not isinstance(item, slice) or item.stop is None is item.start:
        raise InvalidTypeError(f"a grid is made of slices with a stop, not of {item!r}")
    start = 0 if item.start is None else item.start
    if isinstance(item.step, complex):
        return xp.linspace(start, item.stop, int(abs(item.step)))
    return xp.arange(start, item.stop, 1 if item.step is None else item.step)


class _Grid(Generic[_Result]):
    def __init__(self, sparse: bool) -> None:
        self._sparse = sparse

    @overload
    def __getitem__(self, key: slice) -> Tensor: ...

    @overload
    def __getitem__(self, key: Sequence[slice]) -> _Result: ...

    def __getitem__(self, key: Any) -> Any:
        if not isinstance(key, tuple | list):
            return _range_of(key)
        ranges = [*map(_range_of, key)]
        dtype = xp.result_type(*ranges)
        grids = meshgrid(
            *(cast_to(x, dtype) for x in ranges),
            copy=not self._sparse,
            sparse=self._sparse,
            indexing="ij",
        )
        return grids if self._sparse else xp.stack(grids)


class _Joiner:
    """A leading string, "axis,rank,place", changes how the items are joined."""

    def __init__(self, axis: int, rank: int, place: int) -> None:
        self._settings = axis, rank, place

    def __getitem__(self, key: TensorLike | slice | tuple[TensorLike | slice, ...]) -> Tensor:
        items: list[Any] = [*key] if isinstance(key, tuple) else [key]
        settings = self._settings
        if items and isinstance(items[0], str):
            if (text := items.pop(0)) in ("r", "c"):
                raise UnsupportedError("there is no matrix class; leave the 'r' or 'c' out")
            if not re.fullmatch(r" *-?\d+ *(, *-?\d+ *){0,2}", text):
                raise InvalidValueError(f"a leading string is 'axis,rank,place', not {text!r}")
            named = [*map(int, text.split(","))]
            settings = (*named, *settings[len(named) :])  # type: ignore[assignment]
        axis, rank, place = settings
        parts = []
        for x in weak_tensors(*(_range_of(x) if isinstance(x, slice) else x for x in items)):
            # The item's own axes start at `place`, or end there if it is negative.
            first = place if place >= 0 else place + rank + 1 - x.ndim
            new = [each for each in range(rank) if not first <= each < first + x.ndim]
            parts.append(xp.expand_dims(x, new) if x.ndim < rank else x)
        return xp.concat(parts, axis)


mgrid: _Grid[Tensor] = _Grid(sparse=False)
"""Index it with slices for a stack of coordinate grids, one for each slice.

An imaginary step, such as `5j`, is a number of points, and then the stop is included.

Examples:
    >>> ys, xs = np.mgrid[0:2, 0:1:3j]
    >>> xs
    Tensor([[0. , 0.5, 1. ],
            [0. , 0.5, 1. ]], dtype=float64)
"""
ogrid: _Grid[tuple[Tensor, ...]] = _Grid(sparse=True)
"""Like `mgrid`, but it gives a tuple of grids that have one long axis each and broadcast.

Examples:
    >>> [each.shape for each in np.ogrid[0:2, 0:3]]
    [(2, 1), (1, 3)]
"""
r_ = _Joiner(0, 1, -1)
"""Index it with numbers, tensors and slices, which stand for ranges, to join them end to end.

A leading string, "axis,rank,place", gives the axis to join along, the least rank of each item, and
where an item's own axes go. NumPy's "r" and "c" are refused.

Examples:
    >>> np.r_[0, [7, 8], 1:4]
    Tensor([0, 7, 8, 1, 2, 3], dtype=int64)
"""
c_ = _Joiner(-1, 2, 0)
"""Index it with tensors to join them along their last axis, with each vector as a column.

Examples:
    >>> np.c_[[1, 2], [3, 4]]
    Tensor([[1, 3],
            [2, 4]], dtype=int64)
"""
s_ = np.s_
"""Index it to get the index itself, to keep or to pass on. This is NumPy's own object.

Examples:
    >>> np.s_[1:3]
    slice(1, 3, None)
"""
index_exp = np.index_exp
"""Like `s_`, but it always gives a tuple."""


def tril_indices(
    n: SupportsIndex, k: SupportsIndex = 0, m: SupportsIndex | None = None
) -> tuple[Tensor, ...]:
    """The rows and the columns of a matrix's elements on and below one diagonal.

    Args:
        n: The number of rows.
        k: How far above the main diagonal that one lies. A negative one lies below.
        m: The number of columns. None is as many as there are rows.

    Examples:
        >>> [each.tolist() for each in np.tril_indices(2)]
        [[0, 1, 1], [0, 0, 1]]
    """
    return xp.nonzero(tri(n, m, k, bool))


def triu_indices(
    n: SupportsIndex, k: SupportsIndex = 0, m: SupportsIndex | None = None
) -> tuple[Tensor, ...]:
    """The rows and the columns of a matrix's elements on and above one diagonal.

    Args:
        n: The number of rows.
        k: How far above the main diagonal that one lies. A negative one lies below.
        m: The number of columns. None is as many as there are rows.

    Examples:
        >>> [each.tolist() for each in np.triu_indices(3, k=1)]
        [[0, 0, 1], [1, 2, 2]]
    """
    return xp.nonzero(~tri(n, m, as_size(k) - 1, bool))


def tril_indices_from(arr: TensorLike, k: SupportsIndex = 0) -> tuple[Tensor, ...]:
    """`tril_indices` for the shape of this matrix.

    Args:
        arr: A matrix, of which only the shape matters.
        k: How far above the main diagonal that one lies. A negative one lies below.
    """
    rows, columns = _matrix_shape(arr)
    return tril_indices(rows, k, columns)


def triu_indices_from(arr: TensorLike, k: SupportsIndex = 0) -> tuple[Tensor, ...]:
    """`triu_indices` for the shape of this matrix.

    Args:
        arr: A matrix, of which only the shape matters.
        k: How far above the main diagonal that one lies. A negative one lies below.
    """
    rows, columns = _matrix_shape(arr)
    return triu_indices(rows, k, columns)


def _matrix_shape(arr: Any) -> tuple[int, ...]:
    if (x := tensor(arr)).ndim != 2:
        raise InvalidValueError(f"expected a matrix, not {describe(x)}")
    return x.shape


def mask_indices(
    n: SupportsIndex, mask_func: Callable[[Tensor, Any], TensorLike], k: SupportsIndex = 0
) -> tuple[Tensor, ...]:
    """The indices that a function such as `triu` keeps of a square matrix.

    Args:
        n: The number of rows and of columns.
        mask_func: It gets a matrix of ones and `k`, and sets to zero what is not wanted.
        k: The function's second argument.

    Examples:
        >>> [each.tolist() for each in np.mask_indices(3, np.triu, 1)]
        [[0, 0, 1], [1, 2, 2]]
    """
    return xp.nonzero(tensor(mask_func(xp.ones((n, n), int), k)))


def diag_indices(n: SupportsIndex, ndim: int = 2) -> tuple[Tensor, ...]:
    """The indices of the main diagonal, as a vector for each axis.

    Args:
        n: The length of every axis.
        ndim: The number of axes.

    Examples:
        >>> np.arange(9).reshape(3, 3)[np.diag_indices(3)]
        Tensor([0, 4, 8], dtype=int64)
    """
    return (xp.arange(n),) * integer(ndim)


def diag_indices_from(arr: TensorLike) -> tuple[Tensor, ...]:
    """`diag_indices` for the shape of this tensor.

    Args:
        arr: A tensor with two or more axes, all of one length.
    """
    x = tensor(arr)
    if x.ndim < 2 or not shapes_hold(lambda shape: len({*shape}) == 1, x):
        raise InvalidValueError(f"{describe(x)} must have two or more axes, all of one length")
    return diag_indices(x.shape[0], x.ndim)


def unravel_index(
    indices: Operand, shape: ShapeLike, order: Literal["C", "F"] = "C"
) -> tuple[Tensor, ...]:
    """Turn places in a flattened tensor into indices along each of its axes.

    Args:
        indices: The places, such as a result of `argmax`.
        shape: The shape of the tensor.
        order: Whether the last axis changes fastest in the flattened tensor, "C", or the first.

    Examples:
        >>> [each.tolist() for each in np.unravel_index([1, 5], (2, 3))]
        [[0, 1], [1, 2]]
    """
    places, lengths = _whole(indices), shape_from(shape)
    refuse_outside(places, 0, math.prod(lengths) - 1, "an index is out of bounds for the shape")
    require_choice("order", order, "C", "F")
    step = -1 if order == "C" else 1
    bases = (integers(larger(length, 1), places.device) for length in lengths[::step])
    return _digits.several(places, *bases)[::step] if lengths else ()


@composite("unravel_index")
def _digits(g: Graph, number: Value, *bases: Value) -> list[Value]:
    """The digits of a number that is not negative, from the lowest on."""
    digits = []
    for base in bases:
        quotient = number / base
        digits.append(number - quotient * base)
        number = quotient
    return digits


def ravel_multi_index(
    multi_index: Operand,
    dims: ShapeLike,
    mode: IndexMode | Sequence[IndexMode] = "raise",
    order: Literal["C", "F"] = "C",
) -> Tensor:
    """Turn indices along each axis into places in the flattened tensor.

    Args:
        multi_index: For each axis, the indices along it.
        dims: The shape of the tensor.
        mode: What an index out of bounds does, for all axes or for each: "raise", "wrap" around, or
            "clip" to the nearest end.
        order: Whether the last axis changes fastest in the flattened tensor, "C", or the first.

    Examples:
        >>> np.ravel_multi_index(([0, 1], [1, 2]), (2, 3))
        Tensor([1, 5], dtype=int64)
    """
    lengths = shape_from(dims)
    parts = [*map(_whole, entries(multi_index))] if is_listed(multi_index) else []
    if len(parts) != len(lengths):
        raise InvalidValueError(f"there are {len(parts)} indices for {len(lengths)} axes")
    require_choice("order", order, "C", "F")
    modes: Any = mode if is_listed(mode) else [mode] * len(parts)
    if len(modes) != len(parts):
        raise InvalidValueError(f"there are {len(modes)} modes for {len(lengths)} axes")
    axes = [*zip(parts, lengths, modes, strict=True)]
    place: Any = 0
    for index, length, how in axes if order == "C" else axes[::-1]:
        refuse_any(how == "raise" and (index < 0) | (index >= length), "an index is out of bounds")
        place = place * length + in_range(index, length, how)
    return tensor(place)


def _whole(indices: Any) -> Tensor:
    if (x := tensor(indices)).dtype in dt.INEXACT:
        raise InvalidTypeError(f"indices must be integers, not {x.dtype}")
    return cast_to(x, dt.int64)


def ndenumerate(arr: TensorLike) -> Iterator[tuple[tuple[int, ...], Tensor]]:
    """Each element with its index, in row-major order.

    Args:
        arr: A tensor, or anything that `asarray` takes.

    Examples:
        >>> [(index, value.item()) for index, value in np.ndenumerate([[7], [8]])]
        [((0, 0), 7), ((1, 0), 8)]
    """
    x = tensor(arr)
    return zip(np.ndindex(x.shape), x.flat, strict=True)
