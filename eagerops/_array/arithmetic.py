"""Elementwise arithmetic."""

from __future__ import annotations

import math

import numpy as np

from eagerops import _dtypes as dt
from eagerops._array.broadcasting import (
    binary,
    counted,
    implemented_by,
    numeric,
    same,
    unary,
)
from eagerops._array.composite import tensor
from eagerops._array.data_types import averaged, inexact, weak_tensors
from eagerops._compiler import formulas
from eagerops._compiler.graph import Graph
from eagerops._compiler.value import Value
from eagerops._core.access import array_of, element_count
from eagerops._core.tensor import Tensor
from eagerops._errors import InvalidValueError
from eagerops._typing import TensorLike


@binary(same, one_op=True)
def _add(g: Graph, x: Value, y: Value) -> Value:
    return x | y if x.dtype == dt.bool_ else x + y


@implemented_by(_add)
def add(x1: TensorLike, x2: TensorLike, /) -> Tensor:
    """`x1 + x2`, for each pair of elements. For bools it is `x1 | x2`.

    Args:
        x1: A tensor, or anything that `asarray` takes.
        x2: The other operand. The two are broadcast together.

    Examples:
        >>> eo.add([[1], [2]], [10, 20])
        Tensor([[11, 21],
                [12, 22]], dtype=int64)
    """


@binary(numeric, one_op=True)
def _subtract(g: Graph, x: Value, y: Value) -> Value:
    return x - y


@implemented_by(_subtract)
def subtract(x1: TensorLike, x2: TensorLike, /) -> Tensor:
    """`x1 - x2`, for each pair of elements. It is not defined for two bools.

    Args:
        x1: A tensor, or anything that `asarray` takes.
        x2: The other operand. The two are broadcast together.

    Examples:
        >>> eo.subtract([5, 7], 2)
        Tensor([3, 5], dtype=int64)
    """


@binary(same, one_op=True)
def _multiply(g: Graph, x: Value, y: Value) -> Value:
    return x & y if x.dtype == dt.bool_ else x * y


@implemented_by(_multiply)
def multiply(x1: TensorLike, x2: TensorLike, /) -> Tensor:
    """`x1 * x2`, for each pair of elements.

    A Python number takes the dtype of the tensor beside it, as in NumPy 2.

    Args:
        x1: A tensor, or anything that `asarray` takes.
        x2: The other operand. The two are broadcast together.

    Examples:
        >>> eo.multiply(eo.asarray([1, 2], eo.float32), 0.5)
        Tensor([0.5, 1. ], dtype=float32)
    """


@binary(averaged, one_op=True)
def _divide(g: Graph, x: Value, y: Value) -> Value:
    return x / y


@implemented_by(_divide)
def divide(x1: TensorLike, x2: TensorLike, /) -> Tensor:
    """`x1 / x2`, for each pair of elements. Integers give float64.

    A division by zero gives an infinity or NaN, without NumPy's warning.

    Args:
        x1: The dividends.
        x2: The divisors, which are broadcast with `x1`.

    Examples:
        >>> eo.divide([1, 2], [2, 0])
        Tensor([0.5, inf], dtype=float64)
    """


@binary(counted)
def _pow(g: Graph, x: Value, y: Value) -> Value:
    return g.Pow(x, y, strict=True)


@unary(same)
def _cube(g: Graph, x: Value) -> Value:
    # For integers, whose Pow is a loop over the bits of the exponent.
    return x * x * x


@unary(averaged, one_op=True)
def _root(g: Graph, x: Value) -> Value:
    return g.Sqrt(x)


def pow(x1: TensorLike, x2: TensorLike, /) -> Tensor:
    """`x1 ** x2`, for each pair of elements.

    Args:
        x1: The bases.
        x2: The exponents, which are broadcast with `x1`.

    Raises:
        ValueError: If an integer is raised to a negative integer. The exponents are only checked
            where they are on the host and not traced.

    Examples:
        >>> eo.pow(2, [0, 1, 10])
        Tensor([   1,    2, 1024], dtype=int64)
    """
    if type(x2) is int and x2 == 2 and tensor(x1).dtype != dt.bool_:
        return square(x1)
    if type(x2) is int and x2 == 3 and tensor(x1).dtype in dt.INTEGERS:
        return _cube(x1)
    if type(x2) is float and x2 == 0.5 and tensor(x1).dtype not in dt.COMPLEX:
        return _root(x1)  # As in NumPy, also for -0.0 and -inf.
    base, exponent = weak_tensors(x1, x2)
    stays_integer = exponent.dtype in dt.SIGNED and base.dtype not in (*dt.INEXACT, dt.uint64)
    known = array_of(exponent) if stays_integer and element_count(base) else None
    if known is not None and known.min(initial=0) < 0:
        raise InvalidValueError("integers cannot be raised to negative integer powers")
    return _pow(base, exponent)


@unary(counted, one_op=True)
def _square(g: Graph, x: Value) -> Value:
    return x * x


@implemented_by(_square)
def square(x: TensorLike, /) -> Tensor:
    """`x * x`, for each element.

    Args:
        x: A tensor, or anything that `asarray` takes.

    Examples:
        >>> eo.square([-3, 4])
        Tensor([ 9, 16], dtype=int64)
    """


@unary(counted)
def _reciprocal(g: Graph, x: Value) -> Value:
    return 1 / x if x.dtype in dt.INEXACT else x * g.Abs(x).equals(1).astype(x.dtype)


@implemented_by(_reciprocal)
def reciprocal(x: TensorLike, /) -> Tensor:
    """`1 / x` in the dtype of `x`, so that most integers give 0.

    Args:
        x: A tensor, or anything that `asarray` takes.

    Examples:
        >>> eo.reciprocal([2.0, 4.0])
        Tensor([0.5 , 0.25], dtype=float64)
    """


@unary(numeric, one_op=True)
def _negative(g: Graph, x: Value) -> Value:
    return 0 - x if x.dtype in dt.UNSIGNED else -x


@implemented_by(_negative)
def negative(x: TensorLike, /) -> Tensor:
    """`-x`. Unsigned integers wrap around, and bools are refused.

    Args:
        x: A tensor, or anything that `asarray` takes.
    """


@unary(numeric, one_op=True)
def _positive(g: Graph, x: Value) -> Value:
    return x


@implemented_by(_positive)
def positive(x: TensorLike, /) -> Tensor:
    """`+x`: a new tensor of the same values.

    Args:
        x: A tensor, or anything that `asarray` takes.
    """


@unary(same, one_op=True)
def _abs(g: Graph, x: Value) -> Value:
    return x if x.dtype == dt.bool_ else g.Abs(x)


@implemented_by(_abs)
def abs(x: TensorLike, /) -> Tensor:
    """The absolute value of each element, which is real for a complex one.

    Args:
        x: A tensor, or anything that `asarray` takes.

    Examples:
        >>> eo.abs([-2, 3 + 4j])
        Tensor([2., 5.], dtype=float64)
    """


@unary(numeric)
def _sign(g: Graph, x: Value) -> Value:
    return g.Sign(x, strict=True)


@implemented_by(_sign)
def sign(x: TensorLike, /) -> Tensor:
    """-1, 0 or 1 for each element, or `x / abs(x)` for a complex one. NaN stays NaN.

    Args:
        x: A tensor, or anything that `asarray` takes.

    Examples:
        >>> eo.sign([-5.0, 0.0, 0.1])
        Tensor([-1.,  0.,  1.], dtype=float64)
    """


@unary(counted, one_op=True)
def _conj(g: Graph, x: Value) -> Value:
    return x.conj()


@implemented_by(_conj)
def conj(x: TensorLike, /) -> Tensor:
    """The complex conjugate of each element. Real numbers stay as they are.

    Args:
        x: A tensor, or anything that `asarray` takes.

    Examples:
        >>> eo.conj([1 + 2j])
        Tensor([1.-2.j], dtype=complex128)
    """


@unary(same, one_op=True)
def _real(g: Graph, x: Value) -> Value:
    return x.real


@implemented_by(_real)
def real(x: TensorLike, /) -> Tensor:
    """The real part of each element, as a new tensor where NumPy gives a view.

    Args:
        x: A tensor, or anything that `asarray` takes.

    Examples:
        >>> eo.real([1 + 2j])
        Tensor([1.], dtype=float64)
    """


@unary(same, one_op=True)
def _imag(g: Graph, x: Value) -> Value:
    return x.imag


@implemented_by(_imag)
def imag(x: TensorLike, /) -> Tensor:
    """The imaginary part of each element, as a new tensor where NumPy gives a view.

    Args:
        x: A tensor, or anything that `asarray` takes.

    Examples:
        >>> eo.imag([1 + 2j])
        Tensor([2.], dtype=float64)
    """


@binary(inexact, real=True)
def _copysign(g: Graph, x: Value, y: Value) -> Value:
    # By selection, since multiplying by -1 leaves a NaN's sign as it is.
    return g.Where(formulas.sign_bit(g, y), -g.Abs(x), g.Abs(x), strict=True)


@implemented_by(_copysign)
def copysign(x1: TensorLike, x2: TensorLike, /) -> Tensor:
    """The magnitudes of `x1` with the signs of `x2`, as floats.

    Args:
        x1: A tensor, or anything that `asarray` takes.
        x2: The other operand. The two are broadcast together.

    Examples:
        >>> eo.copysign([1.0, -2.0], [-0.0, 5.0])
        Tensor([-1.,  2.], dtype=float64)
    """


@binary(inexact, one_op=True, real=True)
def _nextafter(g: Graph, x: Value, y: Value) -> Value:
    pattern = formulas.as_bits(g, x)
    outwards = (y > x) ^ (x < 0)
    stepped = g.BitCast(pattern + (outwards.astype(pattern.dtype) * 2 - 1), to=x.dtype)
    smallest = np.array(1, pattern.dtype).view(x.dtype)
    moved = g.Where(x.equals(0), g.Sign(y) * smallest, stepped)
    return g.Where(g.IsNaN(x) | g.IsNaN(y), math.nan, g.Where(x.equals(y), y, moved, strict=True))


@implemented_by(_nextafter)
def nextafter(x1: TensorLike, x2: TensorLike, /) -> Tensor:
    """The float next to each of `x1`, in the direction of `x2`.

    Args:
        x1: A tensor, or anything that `asarray` takes.
        x2: The other operand. The two are broadcast together.

    Examples:
        >>> eo.nextafter(1.0, 2.0).item()
        1.0000000000000002
    """
