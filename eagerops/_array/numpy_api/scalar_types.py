"""Scalar types that can be called, and the functions about dtypes."""

from __future__ import annotations

import builtins
from typing import TYPE_CHECKING, Any

import ml_dtypes
import numpy as np

from eagerops import _array as xp
from eagerops import _dtypes as dt
from eagerops._array.creation import from_parts
from eagerops._array.data_types import averaged, promoted
from eagerops._array.numpy_api.argument_types import Destination, Number
from eagerops._core.access import alias, is_scalar
from eagerops._core.tensor import Tensor
from eagerops._dtypes import DType
from eagerops._errors import InvalidTypeError
from eagerops._typing import Casting, DTypeLike, Operand, SupportsArray, TensorLike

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

    _numpy_type: Any

    def __init__(cls, *args: Any) -> None:
        super().__init__(*args)
        cls.__module__ = "eagerops.numpy"

    @property
    def dtype(cls) -> DType:
        return dt.as_dtype(cls._numpy_type)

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
            return is_scalar(value) and issubclass(value.dtype.type, cls._numpy_type)
        return isinstance(value, cls._numpy_type)

    def __subclasscheck__(cls, other: Any) -> builtins.bool:
        return issubclass(_original(other), cls._numpy_type)

    def __eq__(cls, other: Any) -> builtins.bool:
        return builtins.bool(_original(other) == cls._numpy_type)

    def __hash__(cls) -> int:
        return hash(cls._numpy_type)


def _original(kind: Any) -> Any:
    return kind._numpy_type if isinstance(kind, _ScalarType) else kind


if TYPE_CHECKING:  # What `isinstance` finds to be a scalar has the methods of a tensor.
    _Scalar = Tensor
else:
    _Scalar = object


class generic(_Scalar, metaclass=_ScalarType):
    """Any scalar type. Each serves as a dtype, makes tensors, and tests for 0-d ones.

    Unlike in NumPy, a scalar is a 0-d tensor, which `isinstance` takes for one of these types. Each
    type compares equal to NumPy's of the same name.

    Examples:
        >>> np.float32([1, 2])
        Tensor([1., 2.], dtype=float32)
        >>> isinstance(np.ones(2, np.float32).sum(), np.floating)
        True
    """

    _numpy_type: Any = np.generic

    if TYPE_CHECKING:

        def __new__(cls, value: TensorLike = 0, imag: Operand = ..., /) -> Tensor: ...  # type: ignore[misc]


class number(generic):
    """Any scalar type but bool."""

    _numpy_type: Any = np.number


class integer(number):
    """Any integer type."""

    _numpy_type: Any = np.integer


class signedinteger(integer):
    """Any integer type that has negative values."""

    _numpy_type: Any = np.signedinteger


class unsignedinteger(integer):
    """Any integer type that has no negative values."""

    _numpy_type: Any = np.unsignedinteger


class inexact(number):
    """Any real or complex floating-point type."""

    _numpy_type: Any = np.inexact


class floating(inexact):
    """Any real floating-point type."""

    _numpy_type: Any = np.floating


class complexfloating(inexact):
    """Any complex type."""

    _numpy_type: Any = np.complexfloating


class bool(generic):
    """True or False."""

    _numpy_type: Any = np.bool


class int8(signedinteger):
    """Integers of 8 bits, from -128 to 127."""

    _numpy_type: Any = np.int8


class int16(signedinteger):
    """Integers of 16 bits, from -32,768 to 32,767."""

    _numpy_type: Any = np.int16


class int32(signedinteger):
    """Integers of 32 bits, from -2**31 to 2**31 - 1."""

    _numpy_type: Any = np.int32


class int64(signedinteger):
    """Integers of 64 bits, from -2**63 to 2**63 - 1."""

    _numpy_type: Any = np.int64


class uint8(unsignedinteger):
    """Integers of 8 bits, from 0 to 255."""

    _numpy_type: Any = np.uint8


class uint16(unsignedinteger):
    """Integers of 16 bits, from 0 to 65,535."""

    _numpy_type: Any = np.uint16


class uint32(unsignedinteger):
    """Integers of 32 bits, from 0 to 2**32 - 1."""

    _numpy_type: Any = np.uint32


class uint64(unsignedinteger):
    """Integers of 64 bits, from 0 to 2**64 - 1."""

    _numpy_type: Any = np.uint64


class float16(floating):
    """Floats of 16 bits, with about 3 decimal digits."""

    _numpy_type: Any = np.float16


class float32(floating):
    """Floats of 32 bits, with about 7 decimal digits."""

    _numpy_type: Any = np.float32


class float64(floating):
    """Floats of 64 bits, with about 16 decimal digits. Unlike NumPy's, they are not `float`s."""

    _numpy_type: Any = np.float64


class complex64(complexfloating):
    """Complex numbers whose two parts are float32."""

    _numpy_type: Any = np.complex64


class complex128(complexfloating):
    """Complex numbers whose two parts are float64."""

    _numpy_type: Any = np.complex128


bool_ = bool
"""Another name for `bool`."""
byte = int8
"""Another name for `int8`."""
short = int16
"""Another name for `int16`."""
intc = int32
"""Another name for `int32`."""
int_ = int64
"""Another name for `int64`."""
intp = int64
"""Another name for `int64`."""
long = int64
"""Another name for `int64`."""
longlong = int64
"""Another name for `int64`."""
ubyte = uint8
"""Another name for `uint8`."""
ushort = uint16
"""Another name for `uint16`."""
uintc = uint32
"""Another name for `uint32`."""
uint = uint64
"""Another name for `uint64`."""
uintp = uint64
"""Another name for `uint64`."""
ulong = uint64
"""Another name for `uint64`."""
ulonglong = uint64
"""Another name for `uint64`."""
half = float16
"""Another name for `float16`."""
single = float32
"""Another name for `float32`."""
double = float64
"""Another name for `float64`."""
csingle = complex64
"""Another name for `complex64`."""
cdouble = complex128
"""Another name for `complex128`."""

dtype = np.dtype
"""NumPy's own class of dtypes, which tensors have too."""
ndarray = Tensor
"""`eo.Tensor`, for annotations and `isinstance`. To make one, use `array` or `asarray`."""


def finfo(dtype: DTypeLike | SupportsArray) -> np.finfo[Any]:
    """The limits of a floating-point dtype, such as `eps`, `min`, `max` and `tiny`.

    Args:
        dtype: A real or complex floating-point dtype, or a tensor of one.

    Examples:
        >>> float(np.finfo(np.float16).max)
        65504.0
    """
    return ml_dtypes.finfo(xp.finfo(dtype).dtype)


def iinfo(int_type: DTypeLike | SupportsArray) -> np.iinfo[Any]:
    """The limits of an integer dtype: `min`, `max` and `bits`.

    Args:
        int_type: An integer dtype, or a tensor of one.

    Examples:
        >>> np.iinfo(np.int16).max
        32767
    """
    return np.iinfo(xp.iinfo(int_type).dtype)


def issubdtype(arg1: DTypeLike, arg2: DTypeLike) -> builtins.bool:
    """Whether a dtype is of a given kind.

    Args:
        arg1: The dtype.
        arg2: A dtype, or a kind of them such as `np.floating` or `np.integer`.

    Examples:
        >>> np.issubdtype(np.uint8, np.integer)
        True
    """
    return np.issubdtype(_original(arg1), _original(arg2))


def isdtype(dtype: DTypeLike, kind: DTypeLike | tuple[DTypeLike, ...]) -> builtins.bool:
    """Whether a dtype is of a kind that the Array API names.

    Args:
        dtype: The dtype.
        kind: A dtype, or "bool", "signed integer", "unsigned integer", "integral", "real floating",
            "complex floating" or "numeric", or a tuple of these.

    Examples:
        >>> np.isdtype(np.float32, ("integral", "real floating"))
        True
    """
    return xp.isdtype(dtype, kind)


def result_type(*arrays_and_dtypes: DTypeLike | Operand) -> DType:
    """The dtype that arithmetic on some operands gives.

    Args:
        *arrays_and_dtypes: Tensors, dtypes and Python numbers. A number counts by its kind alone.

    Examples:
        >>> np.result_type(np.float32, np.int8, 1.0)
        dtype('float32')
    """
    return xp.result_type(*arrays_and_dtypes)


def promote_types(type1: DTypeLike, type2: DTypeLike, /) -> DType:
    """The narrowest dtype that holds the values of two others.

    Args:
        type1: One dtype.
        type2: The other.

    Examples:
        >>> np.promote_types(np.int8, np.uint8)
        dtype('int16')
    """
    return xp.result_type(type1, type2)


def can_cast(
    from_: DTypeLike | Destination, to: DTypeLike, casting: Casting = "safe"
) -> builtins.bool:
    """Whether a rule allows a change of dtype.

    Args:
        from_: The present dtype, or a tensor of it.
        to: The new dtype.
        casting: "no" and "equiv" allow no change, "safe" one that keeps every value, "same_kind"
            also a narrower dtype of the same kind, and "unsafe" any.

    Examples:
        >>> np.can_cast(np.float64, np.float32), np.can_cast(np.float64, np.float32, "same_kind")
        (False, True)
    """
    return np.can_cast(from_.dtype if isinstance(from_, Tensor) else from_, to, casting)


def min_scalar_type(a: Number | complex, /) -> DType:
    """The narrowest dtype that holds a number.

    Args:
        a: The number. A tensor with axes gives its own dtype.

    Examples:
        >>> np.min_scalar_type(300)
        dtype('uint16')
    """
    return np.min_scalar_type(a.numpy() if isinstance(a, Tensor) else a)


def common_type(*arrays: Destination) -> type[generic]:
    """The floating-point scalar type that holds the values of several tensors.

    Args:
        *arrays: The tensors. Integers count as float64.

    Examples:
        >>> np.common_type(np.ones(1, np.float32), np.arange(2)) == np.float64
        True
    """
    common = promoted(*(averaged(x.dtype) for x in arrays)).type
    return next(
        (x for x in (float16, float32, float64, complex64, complex128) if x == common), common
    )
