"""NumPy's shorthands, each written in the other array functions."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from typing import Any, SupportsIndex

from eagerops import _dtypes as dt
from eagerops._array import concatenation, creation, logic, manipulation, ranges, trigonometry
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
from eagerops._typing import Axis, DTypeLike, TensorLike


def copy(x: TensorLike, /) -> Tensor:
    """A tensor of the same values, with memory of its own.

    Args:
        x: A tensor, or anything that `asarray` takes.
    """
    return creation.asarray(x, copy=True)


def ascontiguousarray(x: TensorLike, /, dtype: DTypeLike | None = None) -> Tensor:
    """`x` as a tensor in row-major order, with at least one dimension.

    No function needs this, since each takes tensors in any layout.

    Args:
        x: A tensor, or anything that `asarray` takes.
        dtype: The result's dtype; by default, that of `x`.
    """
    y = creation.asarray(x, dtype)
    y = y if y.ndim else atleast_1d(y)
    return manipulation.as_view(y, _in_row_order, None, atleast_1d)


def _in_row_order(array: dt.Array, _: None) -> dt.Array:
    return array if array.flags.c_contiguous else array.copy()


def _of_rank(x: Any, rank: int) -> Tensor:
    x = tensor(x)
    return manipulation.expand_dims(x, [*range(rank - x.ndim)])


def atleast_1d(x: TensorLike, /) -> Tensor:
    """`x` with one axis, if it has none. Unlike NumPy's, it takes only one tensor.

    Args:
        x: A tensor, or anything that `asarray` takes.

    Examples:
        >>> eo.atleast_1d(5)
        Tensor([5], dtype=int64)
    """
    return _of_rank(x, 1)


def atleast_2d(x: TensorLike, /) -> Tensor:
    """`x` with new leading axes, if it has fewer than two. Unlike NumPy's, it takes one tensor.

    Args:
        x: A tensor, or anything that `asarray` takes.

    Examples:
        >>> eo.atleast_2d([1, 2])
        Tensor([[1, 2]], dtype=int64)
    """
    return _of_rank(x, 2)


def hstack(arrays: Iterable[TensorLike], /) -> Tensor:
    """Tensors joined along their second axis, or vectors joined end to end.

    Args:
        arrays: Tensors whose other lengths agree.

    Examples:
        >>> eo.hstack([[1, 2], [3]])
        Tensor([1, 2, 3], dtype=int64)
    """
    parts = [x if x.ndim else atleast_1d(x) for x in tensors(*arrays)]
    return concatenation.concat(parts, 1 if parts and parts[0].ndim > 1 else 0)


def vstack(arrays: Iterable[TensorLike], /) -> Tensor:
    """Tensors joined along their first axis, with vectors as rows.

    Args:
        arrays: Tensors whose other lengths agree.

    Examples:
        >>> eo.vstack([[1, 2], [3, 4]])
        Tensor([[1, 2],
                [3, 4]], dtype=int64)
    """
    return concatenation.concat([x if x.ndim > 1 else atleast_2d(x) for x in tensors(*arrays)])


def column_stack(arrays: Iterable[TensorLike], /) -> Tensor:
    """Tensors joined along their second axis, with vectors as columns.

    Args:
        arrays: Vectors or matrices with the same first length.

    Examples:
        >>> eo.column_stack([[1, 2], [3, 4]])
        Tensor([[1, 3],
                [2, 4]], dtype=int64)
    """
    return concatenation.concat(
        [x if x.ndim > 1 else atleast_1d(x)[:, None] for x in tensors(*arrays)], 1
    )


def append(x: TensorLike, /, values: TensorLike, axis: Axis | None = None) -> Tensor:
    """A new tensor of `x` and then `values`. Unlike a list's `append`, it leaves `x` as it is.

    Args:
        x: A tensor, or anything that `asarray` takes.
        values: What comes after `x`.
        axis: The axis to join along. With None, both are flattened first.

    Examples:
        >>> eo.append([[1, 2]], [[3]], axis=1)
        Tensor([[1, 2, 3]], dtype=int64)
    """
    return concatenation.concat([x, values], axis)


def flatnonzero(x: TensorLike, /) -> Tensor:
    """The indices of the elements that are not zero, in the flattened tensor.

    Args:
        x: A tensor, or anything that `asarray` takes.

    Examples:
        >>> eo.flatnonzero([[0, 7], [5, 0]])
        Tensor([1, 2], dtype=int64)
    """
    return nonzero(manipulation.ravel(x))[0]


def argwhere(x: TensorLike, /) -> Tensor:
    """The index of each element that is not zero, a row each. This is PyTorch's `nonzero`.

    Args:
        x: A tensor, or anything that `asarray` takes.

    Examples:
        >>> eo.argwhere([[0, 7, 0], [0, 0, 5]])
        Tensor([[0, 1],
                [1, 2]], dtype=int64)
    """
    x = tensor(x)
    return concatenation.stack(nonzero(atleast_1d(x)), 1)[:, : x.ndim]


def argpartition(
    x: TensorLike, /, kth: SupportsIndex | Sequence[SupportsIndex], axis: Axis | None = -1
) -> Tensor:
    """Indices that put the `kth` element in its sorted place, with no greater one before it.

    Unlike NumPy's, it sorts the whole axis, so `topk` is far faster.

    Args:
        x: A tensor, or anything that `asarray` takes.
        kth: The place, or several. It makes no difference to the result.
        axis: The axis to work along, or None for the flattened tensor.

    Examples:
        >>> eo.argpartition([30, 10, 20], 1)
        Tensor([1, 2, 0], dtype=int64)
    """
    return argsort(x, axis)


def nan_to_num(
    x: TensorLike, /, *, nan: float = 0.0, posinf: float | None = None, neginf: float | None = None
) -> Tensor:
    """A new tensor with numbers in place of NaN and the infinities.

    Args:
        x: A tensor, or anything that `asarray` takes.
        nan: What replaces NaN.
        posinf: What replaces `inf`; by default, the dtype's greatest number.
        neginf: What replaces `-inf`; by default, the dtype's least number.

    Examples:
        >>> eo.nan_to_num([eo.nan, eo.inf, 1], posinf=9)
        Tensor([0., 9., 1.], dtype=float64)
    """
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
    a: TensorLike, b: TensorLike, /, rtol: float = 1e-5, atol: float = 1e-8, equal_nan: bool = False
) -> Tensor:
    """Whether each of `a` is within `atol + rtol * abs(b)` of `b`.

    Args:
        a: A tensor, or anything that `asarray` takes.
        b: What `a` is compared with. The two are broadcast together.
        rtol: The tolerance as a share of `abs(b)`.
        atol: The tolerance that is added to it.
        equal_nan: Whether two NaNs count as close.

    Examples:
        >>> eo.isclose([1.0, 1.0], [1.000001, 1.1])
        Tensor([ True, False], dtype=bool)
    """
    x, y = weak_tensors(a, b)
    y = y.astype(averaged(y.dtype), copy=False)
    close = ((abs(x - y) <= atol + rtol * abs(y)) & logic.isfinite(y)) | (x == y)
    return close | (logic.isnan(x) & logic.isnan(y)) if equal_nan else close


def allclose(
    a: TensorLike, b: TensorLike, /, rtol: float = 1e-5, atol: float = 1e-8, equal_nan: bool = False
) -> bool:
    """Whether `isclose` holds everywhere, as a Python bool.

    A fused or exported function cannot read a bool, so there write `eo.isclose(a, b).all()`.

    Args:
        a: A tensor, or anything that `asarray` takes.
        b: What `a` is compared with. The two are broadcast together.
        rtol: The tolerance as a share of `abs(b)`.
        atol: The tolerance that is added to it.
        equal_nan: Whether two NaNs count as close.

    Examples:
        >>> eo.allclose([0.1 + 0.2], [0.3])
        True
    """
    return bool(isclose(a, b, rtol, atol, equal_nan).all())


def array_equal(a: TensorLike, b: TensorLike, /) -> bool:
    """Whether two tensors have the same shape and values, as a Python bool.

    Args:
        a: A tensor, or anything that `asarray` takes.
        b: What `a` is compared with. Nothing is broadcast.

    Examples:
        >>> eo.array_equal([1, 2], [1.0, 2.0]), eo.array_equal([1, 1], [1])
        (True, False)
    """
    x, y = tensors(a, b)
    return x.shape == y.shape and bool((x == y).all())


def hanning(length: int, /, *, device: DeviceLike | None = None) -> Tensor:
    """The symmetric Hann window, in float64.

    The periodic window, which PyTorch's `hann_window(n)` gives, is `hanning(n + 1)[:-1]`.

    Args:
        length: The number of points.
        device: The result's device; by default, the one that `default_device` has set, or the CPU.

    Examples:
        >>> eo.hanning(5)
        Tensor([0. , 0.5, 1. , 0.5, 0. ], dtype=float64)
    """
    length = size(length)
    places = ranges.arange(1 - length, length, 2, dt.float64, device=device)
    return 0.5 + 0.5 * trigonometry.cos(math.pi * places / larger(length - 1, 1))
