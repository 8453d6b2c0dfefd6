"""NumPy's shorthands, each written in the other array functions."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

from eagerops import _dtypes as dt
from eagerops._array import creation, logic, manipulation, transcendental
from eagerops._array.broadcasting import elementwise
from eagerops._array.composite import tensor, tensors
from eagerops._array.data_types import averaged, finfo, weak_tensors
from eagerops._array.searching import is_no_negative_zero, nonzero, note_plain
from eagerops._array.sizes import real_number, size
from eagerops._array.sorting import argsort
from eagerops._compiler.graph import Graph
from eagerops._compiler.value import Value
from eagerops._core.symbolic import larger
from eagerops._core.tensor import Tensor
from eagerops._runtime.device import DeviceLike


def copy(x: Any, /) -> Tensor:
    """A tensor with memory of its own."""
    return creation.asarray(x, copy=True)


def ascontiguousarray(x: Any, /, dtype: Any = None) -> Tensor:
    """In row-major order, with at least one dimension."""
    y = creation.asarray(x, dtype)
    y = y if y.ndim else atleast_1d(y)
    return manipulation.as_view(y, _in_row_order, None, atleast_1d)


def _in_row_order(array: dt.Array, _: None) -> dt.Array:
    return array if array.flags.c_contiguous else array.copy()


def _of_rank(x: Any, rank: int) -> Tensor:
    x = tensor(x)
    return manipulation.expand_dims(x, [*range(rank - x.ndim)])


def atleast_1d(x: Any, /) -> Tensor:
    """With a new axis, if it has none."""
    return _of_rank(x, 1)


def atleast_2d(x: Any, /) -> Tensor:
    """With new leading axes, if it has fewer than two."""
    return _of_rank(x, 2)


def hstack(arrays: Sequence[Any], /) -> Tensor:
    """Joined along the second axis, or the only one."""
    parts = [x if x.ndim else atleast_1d(x) for x in tensors(*arrays)]
    return manipulation.concat(parts, 1 if parts and parts[0].ndim > 1 else 0)


def vstack(arrays: Sequence[Any], /) -> Tensor:
    """Joined along the first axis, with vectors as rows."""
    return manipulation.concat([x if x.ndim > 1 else atleast_2d(x) for x in tensors(*arrays)])


def column_stack(arrays: Sequence[Any], /) -> Tensor:
    """Joined along the second axis, with vectors as columns."""
    return manipulation.concat(
        [x if x.ndim > 1 else atleast_1d(x)[:, None] for x in tensors(*arrays)], 1
    )


def append(x: Any, /, values: Any, axis: int | None = None) -> Tensor:
    """`x` and then `values` along an axis, or else flattened."""
    return manipulation.concat([x, values], axis)


def flatnonzero(x: Any, /) -> Tensor:
    """The indices of the elements that are not zero, in the flattened tensor."""
    return nonzero(manipulation.ravel(x))[0]


def argwhere(x: Any, /) -> Tensor:
    """The index of each element that is not zero, a row each."""
    x = tensor(x)
    return manipulation.stack(nonzero(atleast_1d(x)), 1)[:, : x.ndim]


def argpartition(x: Any, /, kth: int | Sequence[int], axis: int | None = -1) -> Tensor:
    """Indices that put the `kth` element in its place. It sorts all, so `topk` is far faster."""
    return argsort(x, axis)


def nan_to_num(
    x: Any, /, *, nan: float = 0.0, posinf: float | None = None, neginf: float | None = None
) -> Tensor:
    """With numbers for NaN and the infinities; by default 0 and the dtype's limits."""
    y: Tensor = tensor(x)
    if y.dtype in dt.COMPLEX:
        parts = (
            nan_to_num(part, nan=nan, posinf=posinf, neginf=neginf) for part in (y.real, y.imag)
        )
        return creation.from_parts(*parts)
    if y.dtype not in dt.FLOATS:
        return y.copy()
    largest = float(finfo(y.dtype).max)
    fills = nan, largest if posinf is None else posinf, -largest if neginf is None else neginf
    by_default = posinf is None and neginf is None
    plain = tuple(map(is_no_negative_zero, fills))
    operands = weak_tensors(y, *map(real_number, fills))
    return _with_numbers(*operands, plain=plain, by_default=by_default)


@elementwise("nan_to_num")
def _with_numbers(
    g: Graph, x: Value, *fills: Value, plain: tuple[bool, ...], by_default: bool
) -> Value:
    nan, posinf, neginf = fills
    note_plain(fills, plain)
    if by_default and g.target.is_cpu:
        y = g.Clip(x, neginf, posinf)
    else:
        y = g.Where(x.equals(math.inf), posinf, x, strict=True)
        y = g.Where(x.equals(-math.inf), neginf, y, strict=True)
    return g.Where(g.IsNaN(x), nan, y, strict=True)


def isclose(
    a: Any, b: Any, /, rtol: float = 1e-5, atol: float = 1e-8, equal_nan: bool = False
) -> Tensor:
    """Whether `a` is within `atol + rtol * abs(b)` of `b`."""
    x, y = weak_tensors(a, b)
    y = y.astype(averaged(y.dtype), copy=False)
    close = ((abs(x - y) <= atol + rtol * abs(y)) & logic.isfinite(y)) | (x == y)
    return close | (logic.isnan(x) & logic.isnan(y)) if equal_nan else close


def allclose(
    a: Any, b: Any, /, rtol: float = 1e-5, atol: float = 1e-8, equal_nan: bool = False
) -> bool:
    """Whether `isclose` holds everywhere."""
    return bool(isclose(a, b, rtol, atol, equal_nan).all())


def array_equal(a: Any, b: Any, /) -> bool:
    """Whether the shapes and the values are the same."""
    x, y = tensors(a, b)
    return x.shape == y.shape and bool((x == y).all())


def hanning(length: int, /, *, device: DeviceLike | None = None) -> Tensor:
    """The symmetric Hann window, in float64."""
    length = size(length)
    places = creation.arange(1 - length, length, 2, dt.float64, device=device)
    return 0.5 + 0.5 * transcendental.cos(math.pi * places / larger(length - 1, 1))
