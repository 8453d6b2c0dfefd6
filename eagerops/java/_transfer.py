"""Elements between Java's memory and tensors. `Transfer.java` is the other half."""

from __future__ import annotations

import contextlib
import ctypes
import math
import weakref
from collections import defaultdict, deque
from collections.abc import Sequence
from typing import Any

import numpy as np

import eagerops as eo
from eagerops import _dtypes as dt
from eagerops._core.tensor import Tensor, describe
from eagerops._dtypes import Array, DType
from eagerops._errors import InvalidTypeError
from eagerops.java._functions import adapter

_returned_loans: defaultdict[int, deque[int]] = defaultdict(deque)  # By lender.


@adapter
def from_bytes(data: bytes, dtype: DType, shape: tuple[int, ...]) -> Tensor:
    return _tensor_over(np.frombuffer(data, dtype).reshape(shape).copy())


@adapter
def from_strings(texts: Sequence[str], shape: tuple[int, ...]) -> Tensor:
    try:
        return eo.asarray(np.array(texts, object).reshape(shape))
    except InvalidTypeError as error:
        raise error._within(f"values[{texts.index(None)}] is null") from None


@adapter
def from_parts(real: Tensor, imaginary: Tensor) -> Tensor:
    # Not `real + 1j * imaginary`, which makes NaN of an infinite part.
    pairs = eo.stack(eo.broadcast_arrays(real, imaginary), axis=-1)
    if pairs.dtype in dt.COMPLEX:
        raise InvalidTypeError("the parts of a complex number must be real")
    dtype = eo.result_type(pairs.dtype, dt.complex64)
    return pairs.astype(np.finfo(dtype).dtype).view(dtype)[..., 0]


@adapter
def from_loan(
    lender: int, loan: int, address: int, dtype: DType, swapped: bool, shape: tuple[int, ...]
) -> Tensor:
    """A tensor over a direct buffer, which Java keeps alive until no array uses it any more."""
    memory = (ctypes.c_char * (math.prod(shape) * dtype.itemsize)).from_address(address)
    weakref.finalize(memory, _returned_loans[lender].append, loan)
    array = np.frombuffer(memoryview(memory), dtype).reshape(shape)
    array.flags.writeable = False
    return _tensor_over(array.byteswap() if swapped else array)


def _tensor_over(array: Any) -> Tensor:
    # ORT takes a bool to be 0 or 1, and Java's bytes may be anything.
    return eo.asarray(array.view(np.uint8)) != 0 if array.dtype == bool else eo.asarray(array)


@adapter
def returned_loans(lender: int) -> list[int]:
    loans = []
    with contextlib.suppress(IndexError):  # Other threads take from it too.
        while True:
            loans.append(_returned_loans[lender].popleft())
    return loans


@adapter
def blank(dtype: DType, shape: tuple[int, ...]) -> tuple[Array, int]:
    """An array for Java to fill, and its address."""
    array = np.empty(shape, dtype)
    return array, array.ctypes.data


@adapter
def to_bytes(x: Tensor, dtype: DType) -> bytes:
    return _values(x, dtype).tobytes()


@adapter
def to_memory(x: Tensor, dtype: DType) -> tuple[Array, int]:
    """An array for Java to read, and its address."""
    array = np.asarray(_values(x, dtype), order="C")
    return array, array.ctypes.data


@adapter
def to_strings(x: Tensor) -> Any:
    return _values(x, dt.string).ravel().tolist()


def _values(x: Tensor, dtype: DType) -> Array:
    """The values in `dtype`, if that changes none of them."""
    if x.dtype in dt.COMPLEX:
        raise InvalidTypeError(
            f"Java has no complex type; read Tensors.real and imag of {describe(x)}"
        )
    array = x.numpy()
    if x.dtype == dtype:
        return array
    if (x.dtype, dtype) == (dt.uint8, dt.int8):  # Java's bytes stand for both.
        return array.view(dtype)
    if x.dtype in dt.INTEGERS and dtype in dt.INTEGERS:
        return dt.exact_integers(array, dtype)
    if dtype in (dt.FLOATS if x.dtype in dt.FLOATS else dt.FLOATS | dt.INTEGERS) and (
        x.dtype == dt.bool_ or dt.bits(x.dtype) < dt.bits(dtype)
    ):
        return array.astype(dtype)
    raise InvalidTypeError(
        f"{describe(x)} cannot be read as {dt.name_of(dtype)} without loss; cast it first"
    )
