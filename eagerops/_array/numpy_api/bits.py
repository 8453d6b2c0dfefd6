"""Packing bits into bytes, and reading bytes as another dtype."""

from __future__ import annotations

from typing import Any, Literal, SupportsIndex

import numpy as np

from eagerops import _array as xp
from eagerops import _dtypes as dt
from eagerops._array.broadcasting import bits
from eagerops._array.composite import composite, tensor
from eagerops._array.numpy_api.arguments import cast_to, in_rows, require_choice
from eagerops._array.sizes import shapes_hold
from eagerops._array.sizes import size as as_size
from eagerops._compiler.graph import Graph
from eagerops._compiler.value import Value, from_pairs
from eagerops._core import views
from eagerops._core.access import unwatched
from eagerops._core.symbolic import larger
from eagerops._core.tensor import Tensor, describe
from eagerops._dtypes import DType
from eagerops._errors import InvalidTypeError, InvalidValueError, UnsupportedError
from eagerops._typing import Axis, Operand

__all__ = ["packbits", "unpackbits"]


def _weights(bitorder: str, like: Tensor) -> Tensor:
    require_choice("bitorder", bitorder, "big", "little")
    return xp.asarray(
        [2**bit for bit in range(8)][:: -1 if bitorder == "big" else 1],
        dt.uint8,
        device=like.device,
    )


def packbits(
    a: Operand, /, axis: Axis | None = None, bitorder: Literal["big", "little"] = "big"
) -> Tensor:
    """Pack each eight elements along an axis into the bits of one uint8.

    Args:
        a: Bools or integers. Each that is not zero sets a bit, and zeros fill the last byte.
        axis: The axis to work along. None flattens the tensor first.
        bitorder: Whether a byte's highest bit comes first, or its lowest.

    Examples:
        >>> np.packbits([0, 0, 0, 0, 0, 1, 0, 1, 1])
        Tensor([  5, 128], dtype=uint8)
    """
    x = xp.atleast_1d(tensor(a))
    bits(x.dtype)
    rows = in_rows(x != 0, axis)
    count = (rows.shape[-1] + 7) // 8
    padded = xp.pad(rows, [(0, 0)] * (rows.ndim - 1) + [(0, count * 8 - rows.shape[-1])])
    packed = xp.sum(
        padded.reshape(*rows.shape[:-1], count, 8) * _weights(bitorder, x), -1, dtype=dt.uint8
    )
    return xp.moveaxis(packed, -1, axis or 0)


def unpackbits(
    a: Operand,
    /,
    axis: Axis | None = None,
    count: SupportsIndex | None = None,
    bitorder: Literal["big", "little"] = "big",
) -> Tensor:
    """Spread each byte along an axis into its eight bits.

    Args:
        a: A tensor of uint8.
        axis: The axis to work along. None flattens the tensor first.
        count: How many bits to give. A negative count drops that many from the end.
        bitorder: Whether a byte's highest bit comes first, or its lowest.

    Examples:
        >>> np.unpackbits(np.array([5], np.uint8))
        Tensor([0, 0, 0, 0, 0, 1, 0, 1], dtype=uint8)
    """
    x = xp.atleast_1d(tensor(a))
    if x.dtype != dt.uint8:
        raise InvalidTypeError(f"unpackbits takes uint8, not {x.dtype}")
    rows = in_rows(x, axis)
    flags = cast_to((rows[..., None] & _weights(bitorder, x)) != 0, dt.uint8)
    unpacked = flags.reshape(*rows.shape[:-1], rows.shape[-1] * 8)
    if count is not None:
        missing = larger(as_size(count) - unpacked.shape[-1], 0)
        unpacked = xp.pad(unpacked, [(0, 0)] * (rows.ndim - 1) + [(0, missing)])[..., :count]
    return xp.moveaxis(unpacked, -1, axis or 0)


@composite("view")
def _same_bits(g: Graph, x: Value, *, dtype: DType) -> Value:
    if x.dtype == dtype or {x.dtype, dtype} <= {dt.bool_, *dt.INTEGERS}:
        return x.astype(dtype)
    return g.BitCast(x, to=dtype)


def view(x: Tensor, dtype: Any) -> Tensor:
    """The same bytes as another dtype, in little-endian order. The last axis may change."""
    keeps_dtype = dtype is None or dtype is Tensor or dtype is np.ndarray
    wanted = x.dtype if keeps_dtype else dt.as_dtype(dtype)
    if not (keeps_dtype or np.dtype(dtype).isnative):
        raise UnsupportedError(f"tensors are little-endian; use x.numpy().view({dtype!r})")
    if wanted == x.dtype:
        return xp.expand_dims(x, ())
    result = _reinterpreted(unwatched(x), wanted)
    return views.viewed(x, result, _rough_view, (x.itemsize, wanted.itemsize))


def _rough_view(array: dt.Array, itemsizes: tuple[int, int]) -> dt.Array:
    """Of the view's shape. Writes are recorded by element, so one stands for its neighbours."""
    old, new = itemsizes
    if new >= old:
        return array[..., :: new // old] if new > old else array
    shape = *array.shape[:-1], array.shape[-1] * old // new
    return np.lib.stride_tricks.as_strided(array, shape, (*array.strides[:-1], 0))


def _reinterpreted(x: Tensor, wanted: DType) -> Tensor:
    if wanted.itemsize == x.itemsize and x.dtype not in dt.COMPLEX and wanted not in dt.COMPLEX:
        return _same_bits(x, dtype=wanted)
    if not x.ndim or not shapes_hold(
        lambda shape: shape[-1] * x.itemsize % wanted.itemsize == 0, x
    ):
        raise InvalidValueError(f"the last axis of {describe(x)} is no whole number of {wanted}")
    shape = *x.shape[:-1], x.shape[-1] * x.itemsize // wanted.itemsize
    if x.dtype in dt.COMPLEX:
        return _reinterpreted(
            xp.stack([x.real, x.imag], -1).reshape(*x.shape[:-1], x.shape[-1] * 2), wanted
        )
    if wanted in dt.COMPLEX:
        return _from_pairs(_reinterpreted(x, dt.COMPLEX[wanted]).reshape(*shape, 2))
    old, new = (dt.as_dtype(f"u{each.itemsize}") for each in (x.dtype, wanted))
    narrow, wide = sorted((old, new), key=dt.bits)
    shifts = xp.arange(0, dt.bits(wide), dt.bits(narrow), wide, device=x.device)
    words = _reinterpreted(x, old)
    if old == wide:
        return _reinterpreted(cast_to(words[..., None] >> shifts, new).reshape(shape), wanted)
    return _reinterpreted(
        xp.sum(words.reshape(*shape, shifts.size) << shifts, -1, dtype=new), wanted
    )


@composite("view")
def _from_pairs(g: Graph, pairs: Value) -> Value:
    return from_pairs(pairs)
