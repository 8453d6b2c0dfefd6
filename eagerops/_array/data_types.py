"""NumPy 2's promotion rules, and the functions about dtypes."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, reduce
from typing import Any

import ml_dtypes
import numpy as np

from eagerops import _dtypes as dt
from eagerops._array.composite import composite, tensor, tensors
from eagerops._compiler import pieces
from eagerops._compiler.graph import Graph
from eagerops._compiler.value import Value
from eagerops._core.host_memory import host_copy
from eagerops._core.symbolic import tensor_from
from eagerops._core.tensor import Tensor
from eagerops._core.user_code import warn
from eagerops._dtypes import DType
from eagerops._errors import InvalidTypeError, InvalidValueError
from eagerops._runtime.device import CPU, DeviceLike
from eagerops._typing import DTypeLike, SupportsArray, TensorLike

# Tested by `__class__`, by which a symbolic number passes for one.
PYTHON_SCALARS = frozenset((bool, int, float, complex))
HALF = frozenset((dt.float16, dt.bfloat16))
KINDS = {
    "bool": frozenset([dt.bool_]),
    "signed integer": dt.SIGNED,
    "unsigned integer": dt.UNSIGNED,
    "integral": dt.INTEGERS,
    "real floating": dt.FLOATS,
    "complex floating": frozenset(dt.COMPLEX),
    "numeric": dt.INTEGERS | dt.INEXACT,
}


@cache
def promoted(*dtypes: DType) -> DType:
    distinct = set(dtypes)
    if len(distinct) == 1:
        return dtypes[0]
    if dt.string in distinct or distinct & dt.EXTENDED - {dt.bfloat16}:
        raise InvalidTypeError(f"{dt.names_of(distinct)} have no common dtype; cast explicitly")
    # NumPy does not know bfloat16, which holds the same integers as float16 does.
    common = dt.as_dtype(np.result_type(*(dt.float16 if each in HALF else each for each in dtypes)))
    if common == dt.float16 and dt.bfloat16 in distinct:
        return dt.float32 if dt.float16 in distinct else dt.bfloat16
    return common


@cache
def with_scalar(dtype: DType, kind: Any) -> DType:
    """Python numbers are weak: they widen a dtype only to another kind."""
    if dtype == dt.string:
        raise InvalidTypeError("strings and numbers have no common dtype")
    if kind is complex:
        return dt.complex_of(dtype) if dtype in dt.INEXACT else dt.complex128
    if kind is bool or dtype in dt.INEXACT or (kind is int and dtype != dt.bool_):
        return dtype
    return dt.int64 if kind is int else dt.float64


def inexact(dtype: DType) -> DType:
    """The dtype in which NumPy takes a square root or a sine."""
    return dtype if dtype in dt.FLOATS else promoted(dtype, dt.float16)


def averaged(dtype: DType) -> DType:
    """The dtype of a quotient or a mean."""
    return dtype if dtype in dt.INEXACT else promoted(dtype, dt.float64)


def working(dtype: DType) -> DType:
    """Several steps in half precision are done in float32 and rounded once."""
    return dt.float32 if dtype in HALF else dtype


def weak_tensors(*values: Any) -> list[Tensor]:
    """Operands as tensors, with Python numbers in the dtype that they all promote to."""
    typed = [x for x in values if type(x) is Tensor]
    kinds: list[Any] = [type(x) for x in values if type(x) in PYTHON_SCALARS]
    if typed and len(typed) + len(kinds) == len(values):  # The commonest case, in fewer steps.
        dtype = reduce(with_scalar, kinds, promoted(*[x.dtype for x in typed]))
        return [x if type(x) is Tensor else tensor_from(x, dtype, typed[0].device) for x in values]
    others = iter(tensors(*(value for value in values if value.__class__ not in PYTHON_SCALARS)))
    strong: list[Any] = [x if x.__class__ in PYTHON_SCALARS else next(others) for x in values]
    first = next((x for x in strong if isinstance(x, Tensor)), None)
    if first is None:
        return tensors(*values)
    dtype = result_type(*strong)
    return [x if isinstance(x, Tensor) else tensor_from(x, dtype, first.device) for x in strong]


def in_common(*values: Value) -> list[Value]:
    dtype = promoted(*(value.dtype for value in values))
    return [value.astype(dtype) for value in values]


def result_type(*arrays_and_dtypes: TensorLike | DTypeLike) -> DType:
    """The dtype that these tensors, dtypes and Python numbers promote to, by NumPy 2's rules.

    bfloat16 promotes as float16 does, and with float16 gives float32.

    Args:
        *arrays_and_dtypes: At least one. A Python number widens a dtype only to another kind.

    Examples:
        >>> eo.result_type(eo.float32, 1.5), eo.result_type(eo.float32, eo.int64)
        (dtype('float32'), dtype('float64'))
    """
    if not arrays_and_dtypes:
        raise InvalidValueError("result_type needs at least one tensor or dtype")
    kinds: list[Any] = [
        each.__class__ for each in arrays_and_dtypes if each.__class__ in PYTHON_SCALARS
    ]
    strong = [_dtype_of(each) for each in arrays_and_dtypes if each.__class__ not in PYTHON_SCALARS]
    dtype = promoted(*strong) if strong else dt.bool_
    for kind in kinds:
        dtype = with_scalar(dtype, kind)
    return dtype


def can_cast(from_: DTypeLike | SupportsArray, to: DTypeLike, /) -> bool:
    """Whether promotion can turn one dtype into another, which NumPy calls a safe cast.

    Args:
        from_: A dtype, or a tensor that has it.
        to: The other dtype.

    Examples:
        >>> eo.can_cast(eo.uint8, eo.float16), eo.can_cast(eo.float32, eo.int64)
        (True, False)
    """
    try:
        return bool(promoted(_dtype_of(from_), dt.as_dtype(to)) == to)
    except InvalidTypeError:
        return False


def isdtype(dtype: DTypeLike, kind: DTypeLike | tuple[DTypeLike, ...]) -> bool:
    """Whether a dtype is of a kind.

    Args:
        dtype: The dtype to test.
        kind: A dtype; or "bool", "signed integer", "unsigned integer", "integral", "real floating",
            "complex floating" or "numeric"; or a tuple of these, of which one must hold.

    Examples:
        >>> eo.isdtype(eo.bfloat16, "real floating")
        True
    """
    if isinstance(kind, tuple):
        return any(isdtype(dtype, each) for each in kind)
    if isinstance(kind, str):
        if kind not in KINDS:
            raise InvalidValueError(f"{kind!r} is not one of {', '.join(KINDS)}")
        return np.dtype(dtype) in KINDS[kind]
    return bool(np.dtype(dtype) == kind)


def cast_target(source: DType, dtype: Any) -> DType:
    """`dtype`, with NumPy's warning if a cast to it drops the imaginary part."""
    target = dt.as_dtype(dtype)
    if source in dt.COMPLEX and target not in dt.COMPLEX and target != dt.bool_:
        message = f"a cast from {source} to {dt.name_of(target)} drops the imaginary part"
        warn(message, np.exceptions.ComplexWarning)
    return target


def _cast_hint(inputs: Sequence[dt.Array], *, dtype: DType) -> pieces.Cut | None:
    """Only rounding to half precision takes more than one node."""
    return pieces.cut_for(inputs) if dtype in (dt.float16, dt.bfloat16) else None


@composite("astype", tune=_cast_hint)
def cast(g: Graph, x: Value, *, dtype: DType, hint: pieces.Cut | None = None) -> Value:
    if hint:
        return pieces.elementwise(g, lambda g, part: part.astype(dtype), [x], hint)
    return x.astype(dtype)


def astype(
    x: TensorLike,
    dtype: DTypeLike | None,
    /,
    *,
    copy: bool = True,
    device: DeviceLike | None = None,
) -> Tensor:
    """`x` in another dtype. Floats are truncated to integers, and integers wrap around.

    Args:
        x: A tensor, or anything that `asarray` takes.
        dtype: The result's dtype.
        copy: With False, a tensor that already has the dtype and device is returned itself.
        device: The result's device; by default, that of `x`.

    Examples:
        >>> eo.astype([1.9, -1.9], eo.int32)
        Tensor([ 1, -1], dtype=int32)
    """
    source = tensor(x)
    wanted = cast_target(source.dtype, dtype)
    if device is not None:
        source = source.to(device)
    if wanted == source.dtype:
        if not copy:
            return source
        if source.device is CPU and (copied := host_copy(source)) is not None:
            return copied
    return cast(source, dtype=wanted)


@dataclass(frozen=True)
class FloatInfo:
    """The limits of a floating-point dtype, as `finfo` gives them.

    Attributes:
        bits: The width of a number.
        eps: The distance from 1 to the next number.
        max: The greatest finite number.
        min: The least finite number, which is negative.
        smallest_normal: The least positive number of full precision.
        dtype: The real dtype that these describe.
    """

    bits: int
    eps: float
    max: float
    min: float
    smallest_normal: float
    dtype: DType

    @property
    def tiny(self) -> float:
        """NumPy's other name for `smallest_normal`."""
        return self.smallest_normal


@dataclass(frozen=True)
class IntegerInfo:
    """The limits of an integer dtype, as `iinfo` gives them.

    Attributes:
        bits: The width of a number.
        min: The least number.
        max: The greatest number.
        dtype: The dtype that these describe.
    """

    bits: int
    min: int
    max: int
    dtype: DType


def finfo(type: DTypeLike | SupportsArray, /) -> FloatInfo:
    """The limits of a floating-point dtype, or of the parts of a complex one.

    Args:
        type: A dtype, which may be bfloat16, or a tensor that has it.

    Returns:
        Its `bits`, `eps`, `max`, `min`, `smallest_normal` and `dtype`.

    Examples:
        >>> eo.finfo(eo.float16).max
        65504.0
    """
    dtype = dt.real_of(_dtype_of(type))
    if dtype not in dt.FLOATS:
        raise InvalidValueError(f"{dt.name_of(dtype)} is not a floating-point dtype")
    info = ml_dtypes.finfo(dtype)
    limits = info.eps, info.max, info.min, info.smallest_normal
    eps, highest, lowest, tiny = (dt.TypedFloat.of(limit, dtype) for limit in limits)
    return FloatInfo(info.bits, eps, highest, lowest, tiny, dtype)


def iinfo(type: DTypeLike | SupportsArray, /) -> IntegerInfo:
    """The limits of an integer dtype.

    Args:
        type: A dtype, or a tensor that has it.

    Returns:
        Its `bits`, `min`, `max` and `dtype`.

    Examples:
        >>> eo.iinfo(eo.int8).min
        -128
    """
    dtype = _dtype_of(type)
    if dtype not in dt.INTEGERS:
        raise InvalidValueError(f"{dt.name_of(dtype)} is not an integer dtype")
    return IntegerInfo(dt.bits(dtype), *dt.limits(dtype), dtype)


def _dtype_of(value: Any) -> DType:
    is_typed = isinstance(value, Tensor | np.ndarray | np.generic | dt.TypedFloat)
    return dt.as_dtype(value.dtype if is_typed else value)
