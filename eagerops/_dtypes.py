"""NumPy dtypes, their ONNX names, and host arrays in the form that ORT reads correctly."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cache
from typing import Any, TypeAlias

import ml_dtypes
import numpy as np
import onnx
from numpy.typing import NDArray

from eagerops._errors import (
    DeviceError,
    Error,
    IntegerOverflowError,
    InvalidTypeError,
    InvalidValueError,
    OutOfMemoryError,
    UnsupportedError,
)

DType: TypeAlias = np.dtype[Any]
Array: TypeAlias = NDArray[Any]

bool_: DType = np.dtype(np.bool_)
"""The dtype of True and False, a byte each."""
int8: DType = np.dtype(np.int8)
"""The dtype of integers from -128 to 127."""
int16: DType = np.dtype(np.int16)
"""The dtype of integers from -32,768 to 32,767."""
int32: DType = np.dtype(np.int32)
"""The dtype of signed 32-bit integers."""
int64: DType = np.dtype(np.int64)
"""The dtype of signed 64-bit integers, which Python's integers become and indices have."""
uint8: DType = np.dtype(np.uint8)
"""The dtype of integers from 0 to 255, such as an image's pixels."""
uint16: DType = np.dtype(np.uint16)
"""The dtype of integers from 0 to 65,535."""
uint32: DType = np.dtype(np.uint32)
"""The dtype of unsigned 32-bit integers."""
uint64: DType = np.dtype(np.uint64)
"""The dtype of unsigned 64-bit integers."""
float16: DType = np.dtype(np.float16)
"""The dtype of half-precision floats, which reach 65,504 and keep about 3 digits."""
bfloat16: DType = np.dtype(ml_dtypes.bfloat16)
"""The dtype of 16-bit floats with the range of float32, which keep about 2 digits."""
float32: DType = np.dtype(np.float32)
"""The dtype of single-precision floats, which most models take.

Like the other dtypes it cannot be called: `np.float32(x)` is `eo.asarray(x, eo.float32)`.
"""
float64: DType = np.dtype(np.float64)
"""The dtype of double-precision floats, which Python's floats become."""
complex64: DType = np.dtype(np.complex64)
"""The dtype of complex numbers with float32 parts."""
complex128: DType = np.dtype(np.complex128)
"""The dtype of complex numbers with float64 parts, which Python's become."""
string: DType = np.dtype(object)

FROM_ONNX: dict[int, DType] = {
    code: np.dtype(onnx.helper.tensor_dtype_to_np_dtype(code))
    for name, code in onnx.TensorProto.DataType.items()
    if name != "UNDEFINED" and not name.startswith("COMPLEX")
}
TO_ONNX: dict[DType, int] = {dtype: code for code, dtype in FROM_ONNX.items()}
# As schemas and sessions spell them: "tensor(float)".
FROM_TYPE_STRING: dict[str, DType] = {
    f"tensor({onnx.TensorProto.DataType.Name(code).lower()})": dtype
    for code, dtype in FROM_ONNX.items()
}

SIGNED = frozenset(dtype for dtype in TO_ONNX if dtype.name.startswith("int"))
UNSIGNED = frozenset(dtype for dtype in TO_ONNX if dtype.name.startswith("uint"))
INTEGERS = SIGNED | UNSIGNED
FLOATS = frozenset(dtype for dtype in TO_ONNX if "float" in dtype.name)
# ORT has no complex tensors, so they go in and out as pairs, in a last axis, of these dtypes.
COMPLEX: dict[DType, DType] = {complex64: float32, complex128: float64}
INEXACT = FLOATS.union(COMPLEX)
# The dtypes of ml_dtypes, which ORT cannot exchange as NumPy arrays.
EXTENDED = frozenset(dtype for dtype in TO_ONNX if dtype.type.__module__ == "ml_dtypes")


_CANONICAL = {dtype: dtype for dtype in (*TO_ONNX, *COMPLEX)}
_NUMERIC = INTEGERS | INEXACT


def name_of(dtype: DType) -> str:
    return "string" if dtype == string else dtype.name


def names_of(dtypes: Iterable[DType]) -> str:
    return ", ".join(map(name_of, ordered(dtypes)))


def ordered(dtypes: Iterable[DType]) -> list[DType]:
    """Bool, integers, floats, complex numbers and strings, each from narrow to wide."""
    families = ({bool_}, SIGNED, UNSIGNED, FLOATS, {*COMPLEX}, {string})
    present = set(dtypes)
    return [
        dtype
        for family in families
        for dtype in sorted(present & family, key=lambda dtype: (bits(dtype), dtype.name))
    ]


@cache
def bits(dtype: DType) -> int:
    """The width in ORT's memory, where the narrowest dtypes share a byte."""
    if dtype in EXTENDED:
        return int((ml_dtypes.iinfo if dtype in INTEGERS else ml_dtypes.finfo)(dtype).bits)
    return dtype.itemsize * 8


@cache
def limits(dtype: DType) -> tuple[int, int]:
    """The least and the greatest value of an integer dtype."""
    info = ml_dtypes.iinfo(dtype)
    return int(info.min), int(info.max)


def as_dtype(like: Any) -> DType:
    """The dtype that a tensor has when it is made from `like`."""
    try:
        dtype: DType = np.dtype(like)
    except TypeError:
        raise InvalidTypeError(f"{like!r} is not a dtype") from None
    if (found := _CANONICAL.get(dtype)) is not None:
        return found
    if dtype.kind in "USTO":
        return string
    found = _CANONICAL.get(dtype if dtype.isnative else dtype.newbyteorder("="))
    if found is None:
        raise UnsupportedError(f"{dtype} is not supported")
    return found


def real_of(dtype: DType) -> DType:
    """The dtype of a complex dtype's parts, or else the dtype itself."""
    return COMPLEX.get(dtype, dtype)


def complex_of(dtype: DType) -> DType:
    """The narrowest complex dtype for parts of this floating-point one."""
    return complex128 if real_of(dtype) == float64 else complex64


def as_pairs(array: Array) -> Array:
    return array[..., None].view(COMPLEX[array.dtype])


def from_pairs(pairs: Array) -> Array:
    return np.ascontiguousarray(pairs).view(complex_of(pairs.dtype))[..., 0]


class TypedFloat(float):
    """A float, as the Array API wants of `finfo`, that has a dtype, as NumPy's limits do."""

    dtype: DType

    @classmethod
    def of(cls, value: Any, dtype: DType) -> TypedFloat:
        number = cls(value)
        number.dtype = dtype
        return number

    def __neg__(self) -> TypedFloat:
        return self.of(-float(self), self.dtype)


def host_array(value: Any, dtype: DType | None = None) -> Array:
    """`value` as an aligned array in native byte order, sharing its memory where possible."""
    if type(value) in (int, float) and dtype in _NUMERIC:
        try:
            return np.array(value, dtype)
        except (OverflowError, TypeError, ValueError):
            pass  # The error is raised below, in our own terms.
    if isinstance(value, np.ma.MaskedArray):
        raise InvalidTypeError("a masked array would lose its mask; pass array.filled(value)")
    if type(value) is TypedFloat and dtype is None:
        dtype = value.dtype
    try:
        try:
            array = np.asarray(value, dtype)
        except DeviceError:
            array = np.asarray(_read(value), dtype)
        if array.dtype.kind in "USTO":
            # From `value` again, since a fixed-width array drops trailing NULs.
            return _strings(np.asarray(value, object))
        return array.astype(as_dtype(array.dtype), copy=not array.flags.aligned)
    except Error:
        raise
    except OverflowError as error:
        raise IntegerOverflowError(str(error)) from None
    except MemoryError as error:
        raise OutOfMemoryError(str(error)) from None
    except ValueError as error:
        raise InvalidValueError(str(error)) from None
    except TypeError as error:
        raise InvalidTypeError(str(error)) from None


def _read(value: Any, is_item: bool = False) -> Any:
    """An argument's device tensors, copied to the host. In a list they must be single numbers."""
    if isinstance(value, list | tuple):
        return [_read(item, is_item=True) for item in value]
    if not hasattr(value, "numpy"):
        return value
    if is_item and value.ndim:
        raise DeviceError(f"a list of tensors on {value.device} is not one array; use eo.stack")
    return value.numpy()


def exact_integers(array: Array, dtype: DType) -> Array:
    """`array` as the integer `dtype`, refusing values that would wrap around."""
    if array.size:
        lowest, highest = limits(dtype)
        for value in int(array.min()), int(array.max()):
            if not lowest <= value <= highest:
                raise IntegerOverflowError(f"{value} does not fit in {dtype}")
    return array.astype(dtype)


def _strings(items: Array) -> Array:
    # ORT runs fixed-width strings together and prints bytes as "b'..'", so only str will do.
    texts = [_text(item) for item in items.flat]
    return np.array(texts, object).reshape(items.shape)


def _text(item: object) -> str:
    if isinstance(item, str):
        return str(item)
    if isinstance(item, bytes):
        try:
            return item.decode()
        except UnicodeDecodeError:
            raise InvalidValueError(f"ONNX strings are UTF-8, and {item[:40]!r} is not") from None
    if isinstance(item, int) and item.bit_length() > 63:
        raise IntegerOverflowError(f"{item} does not fit in 64 bits")
    raise InvalidTypeError(
        f"expected an array of numbers or an array of strings, found {type(item).__name__}"
    )
