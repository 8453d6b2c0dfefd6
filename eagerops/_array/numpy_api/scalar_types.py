"""Scalar types that can be called, and the functions about dtypes."""

from __future__ import annotations

import builtins
from typing import Any

import ml_dtypes
import numpy as np

from eagerops import _array as xp
from eagerops import _dtypes as dt
from eagerops._array.creation import from_parts
from eagerops._array.data_types import averaged, promoted
from eagerops._core.access import alias, is_scalar
from eagerops._core.tensor import Tensor
from eagerops._dtypes import DType
from eagerops._errors import InvalidTypeError

__all__ = [
    "bool",
    "bool_",
    "byte",
    "can_cast",
    "cdouble",
    "common_type",
    "complex64",
    "complex128",
    "complexfloating",
    "csingle",
    "double",
    "dtype",
    "finfo",
    "float16",
    "float32",
    "float64",
    "floating",
    "generic",
    "half",
    "iinfo",
    "inexact",
    "int8",
    "int16",
    "int32",
    "int64",
    "int_",
    "intc",
    "integer",
    "intp",
    "isdtype",
    "issubdtype",
    "long",
    "longlong",
    "min_scalar_type",
    "ndarray",
    "number",
    "promote_types",
    "result_type",
    "short",
    "signedinteger",
    "single",
    "ubyte",
    "uint",
    "uint8",
    "uint16",
    "uint32",
    "uint64",
    "uintc",
    "uintp",
    "ulong",
    "ulonglong",
    "unsignedinteger",
    "ushort",
]


class _ScalarType(type):
    """It stands for NumPy's type of the same name, but makes tensors."""

    original: Any

    @property
    def dtype(cls) -> DType:
        return dt.as_dtype(cls.original)

    def __call__(cls, value: Any = 0, imag: Any = None, /) -> Tensor:
        if imag is not None:
            if cls.dtype not in dt.COMPLEX:
                raise InvalidTypeError(f"{cls.__name__} takes one value; put several in a list")
            return from_parts(*(xp.asarray(x, dt.real_of(cls.dtype)) for x in (value, imag)))
        converted = (
            xp.astype(value, cls.dtype, copy=False)
            if type(value) is Tensor
            else xp.array(value, cls.dtype)
        )
        return converted if converted.ndim else alias(converted)

    def __instancecheck__(cls, value: Any) -> builtins.bool:
        if type(value) is Tensor:
            return is_scalar(value) and issubclass(value.dtype.type, cls.original)
        return isinstance(value, cls.original)

    def __subclasscheck__(cls, other: Any) -> builtins.bool:
        return issubclass(_original(other), cls.original)

    def __eq__(cls, other: Any) -> builtins.bool:
        return builtins.bool(_original(other) == cls.original)

    def __hash__(cls) -> int:
        return hash(cls.original)


def _like(original: Any) -> Any:
    return _ScalarType(
        original.__name__, (), {"original": original, "__module__": "eagerops.numpy"}
    )


def _original(kind: Any) -> Any:
    return kind.original if isinstance(kind, _ScalarType) else kind


bool = bool_ = _like(np.bool_)
int8 = byte = _like(np.int8)
int16 = short = _like(np.int16)
int32 = intc = _like(np.int32)
int64 = int_ = intp = long = longlong = _like(np.int64)
uint8 = ubyte = _like(np.uint8)
uint16 = ushort = _like(np.uint16)
uint32 = uintc = _like(np.uint32)
uint64 = uint = uintp = ulong = ulonglong = _like(np.uint64)
float16 = half = _like(np.float16)
float32 = single = _like(np.float32)
float64 = double = _like(np.float64)
complex64 = csingle = _like(np.complex64)
complex128 = cdouble = _like(np.complex128)
generic, number, inexact = map(_like, (np.generic, np.number, np.inexact))
integer, signedinteger, unsignedinteger = map(
    _like, (np.integer, np.signedinteger, np.unsignedinteger)
)
floating, complexfloating = map(_like, (np.floating, np.complexfloating))
dtype = np.dtype
ndarray = Tensor


def finfo(dtype: Any) -> Any:
    """The limits of a floating-point dtype."""
    return ml_dtypes.finfo(xp.finfo(dtype).dtype)


def iinfo(int_type: Any) -> Any:
    """The limits of an integer dtype."""
    return np.iinfo(xp.iinfo(int_type).dtype)


def issubdtype(arg1: Any, arg2: Any) -> builtins.bool:
    """Whether the first dtype is of the second's kind."""
    return np.issubdtype(_original(arg1), _original(arg2))


def isdtype(dtype: Any, kind: Any) -> builtins.bool:
    """Whether `dtype` is `kind`: a dtype, a name such as "integral", or a tuple of those."""
    return xp.isdtype(dtype, kind)


def result_type(*arrays_and_dtypes: Any) -> DType:
    """The dtype that these promote to."""
    return xp.result_type(*arrays_and_dtypes)


def promote_types(type1: Any, type2: Any, /) -> DType:
    """The narrowest dtype that holds both."""
    return xp.result_type(type1, type2)


def can_cast(from_: Any, to: Any, casting: Any = "safe") -> builtins.bool:
    """Whether the rule `casting` allows this change of dtype."""
    return np.can_cast(from_.dtype if isinstance(from_, Tensor) else from_, to, casting)


def min_scalar_type(a: Any, /) -> DType:
    """The narrowest dtype that holds a number."""
    return np.min_scalar_type(a.numpy() if isinstance(a, Tensor) else a)


def common_type(*arrays: Any) -> Any:
    """The floating-point scalar type that holds all of these."""
    return _like(promoted(*(averaged(x.dtype) for x in arrays)).type)
