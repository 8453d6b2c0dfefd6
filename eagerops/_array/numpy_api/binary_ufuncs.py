"""NumPy's ufuncs of two operands."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, cast

from eagerops import _array as xp
from eagerops._array.numpy_api import elementwise
from eagerops._array.numpy_api.ufunc_class import ufunc
from eagerops._core.tensor import Tensor

if TYPE_CHECKING:
    from eagerops._array.numpy_api.ufunc_types import (
        Binary,
        BinaryAlongAxis,
        BinaryToPair,
    )

__all__ = [
    "add",
    "arctan2",
    "atan2",
    "bitwise_and",
    "bitwise_left_shift",
    "bitwise_or",
    "bitwise_right_shift",
    "bitwise_xor",
    "copysign",
    "divide",
    "divmod",
    "equal",
    "float_power",
    "floor_divide",
    "fmax",
    "fmin",
    "fmod",
    "gcd",
    "greater",
    "greater_equal",
    "heaviside",
    "hypot",
    "lcm",
    "ldexp",
    "left_shift",
    "less",
    "less_equal",
    "logaddexp",
    "logaddexp2",
    "logical_and",
    "logical_or",
    "logical_xor",
    "matmul",
    "matvec",
    "maximum",
    "minimum",
    "mod",
    "multiply",
    "nextafter",
    "not_equal",
    "pow",
    "power",
    "remainder",
    "right_shift",
    "subtract",
    "true_divide",
    "vecdot",
    "vecmat",
]


def _binary(name: str, function: Callable[..., Tensor], **ways: Any) -> Binary:
    return cast("Binary", ufunc(name, function, 2, **ways))


def _associative(function: Any, identity: Any = None, **ways: Any) -> Binary:
    return _binary(function.__name__, function, identity=identity, is_associative=True, **ways)


def _in_own_dtype(reduction: Callable[..., Tensor]) -> Callable[..., Tensor]:
    return lambda x, axis, **options: reduction(x, axis, dtype=x.dtype, **options)


arctan2 = _binary("arctan2", xp.atan2)
"""The angle of each point from the x axis, from -pi to pi. It takes y first, and then x.

This is a `ufunc` of two operands, `x1` and `x2`.

Examples:
    >>> np.arctan2([1.0, 1.0], [1.0, -1.0]).round(4)
    Tensor([0.7854, 2.3562], dtype=float64)
"""
atan2 = arctan2
"""Another name for `arctan2`."""
left_shift = _binary("left_shift", xp.bitwise_left_shift)
"""`x1 << x2`: each integer with its bits moved up by `x2` places.

This is a `ufunc` of two operands, `x1` and `x2`.

Examples:
    >>> np.left_shift(1, [1, 4])
    Tensor([ 2, 16], dtype=int64)
"""
bitwise_left_shift = left_shift
"""Another name for `left_shift`."""
right_shift = _binary("right_shift", xp.bitwise_right_shift)
"""`x1 >> x2`: each integer with its bits moved down by `x2` places. It keeps its sign.

This is a `ufunc` of two operands, `x1` and `x2`.

Examples:
    >>> np.right_shift([16, -16], 2)
    Tensor([ 4, -4], dtype=int64)
"""
bitwise_right_shift = right_shift
"""Another name for `right_shift`."""
copysign = _binary("copysign", xp.copysign)
"""The magnitudes of `x1` with the signs of `x2`.

This is a `ufunc` of two operands, `x1` and `x2`.

Examples:
    >>> np.copysign([1.0, -2.0], [-5.0, 5.0])
    Tensor([-1.,  2.], dtype=float64)
"""
divide = _binary("divide", xp.divide)
"""`x1 / x2`, which is a float for integers too. Division by zero gives no warning.

This is a `ufunc` of two operands, `x1` and `x2`.

Examples:
    >>> np.divide([1, 3], 2)
    Tensor([0.5, 1.5], dtype=float64)
"""
true_divide = divide
"""Another name for `divide`."""
equal = _binary("equal", xp.equal)
"""`x1 == x2`, element by element. NaN equals nothing.

This is a `ufunc` of two operands, `x1` and `x2`.
"""
floor_divide = _binary("floor_divide", xp.floor_divide)
"""`x1 // x2`: each quotient rounded down.

This is a `ufunc` of two operands, `x1` and `x2`.

Examples:
    >>> np.floor_divide([7, -7], 2)
    Tensor([ 3, -4], dtype=int64)
"""
greater = _binary("greater", xp.greater)
"""`x1 > x2`, element by element.

This is a `ufunc` of two operands, `x1` and `x2`.
"""
greater_equal = _binary("greater_equal", xp.greater_equal)
"""`x1 >= x2`, element by element.

This is a `ufunc` of two operands, `x1` and `x2`.
"""
less = _binary("less", xp.less)
"""`x1 < x2`, element by element.

This is a `ufunc` of two operands, `x1` and `x2`.
"""
less_equal = _binary("less_equal", xp.less_equal)
"""`x1 <= x2`, element by element.

This is a `ufunc` of two operands, `x1` and `x2`.
"""
matmul = _binary("matmul", xp.matmul)
"""`x1 @ x2`: the matrix product of the last two axes, with the leading ones broadcast.

This is a `ufunc` of two operands, `x1` and `x2`.

Examples:
    >>> np.matmul(np.ones((5, 2, 3)), np.ones((3, 4))).shape
    (5, 2, 4)
"""
nextafter = _binary("nextafter", xp.nextafter)
"""The float that is next to each of `x1`, in the direction of `x2`.

This is a `ufunc` of two operands, `x1` and `x2`.

Examples:
    >>> np.nextafter(np.float32(2**24), np.inf).item()
    16777218.0
"""
not_equal = _binary("not_equal", xp.not_equal)
"""`x1 != x2`, element by element.

This is a `ufunc` of two operands, `x1` and `x2`.
"""
power = _binary("power", xp.pow)
"""`x1 ** x2`, element by element.

This is a `ufunc` of two operands, `x1` and `x2`.

Examples:
    >>> np.power(2, [1, 3])
    Tensor([2, 8], dtype=int64)
"""
pow = power
"""Another name for `power`."""
remainder = _binary("remainder", xp.remainder)
"""`x1 % x2`: what `floor_divide` leaves over, which has the sign of `x2`.

This is a `ufunc` of two operands, `x1` and `x2`.

Examples:
    >>> np.remainder([7, -7], 3)
    Tensor([1, 2], dtype=int64)
"""
mod = remainder
"""Another name for `remainder`."""
vecdot = cast("BinaryAlongAxis", ufunc("vecdot", xp.vecdot, 2))
"""Dot products of `conj(x1)` and `x2` along the last axis, or along the keyword `axis`.

This is a `ufunc` of two operands, `x1` and `x2`.

Examples:
    >>> np.vecdot([[1, 2], [3, 4]], [10, 1])
    Tensor([12, 34], dtype=int64)
"""
float_power = _binary("float_power", elementwise.float_power)
"""`x1 ** x2` in at least float64, so that integers can have negative powers.

This is a `ufunc` of two operands, `x1` and `x2`.

Examples:
    >>> np.float_power(2, [-1, 3])
    Tensor([0.5, 8. ], dtype=float64)
"""
fmod = _binary("fmod", elementwise.fmod)
"""What a division that rounds towards zero leaves over, which has the sign of `x1`.

This is a `ufunc` of two operands, `x1` and `x2`.

Examples:
    >>> np.fmod([7, -7], 3)
    Tensor([ 1, -1], dtype=int64)
"""
heaviside = _binary("heaviside", elementwise.heaviside)
"""The step function: 0 where `x1` is negative, 1 where it is positive, and `x2` at zero.

This is a `ufunc` of two operands, `x1` and `x2`.

Examples:
    >>> np.heaviside([-2.0, 0.0, 2.0], 0.5)
    Tensor([0. , 0.5, 1. ], dtype=float64)
"""
ldexp = _binary("ldexp", elementwise.ldexp)
"""`x1 * 2**x2` for integers `x2`, which undoes `frexp`.

This is a `ufunc` of two operands, `x1` and `x2`.

Examples:
    >>> np.ldexp([0.5, 0.75], [4, 2])
    Tensor([8., 3.], dtype=float64)
"""
matvec = _binary("matvec", elementwise.matvec)
"""Each matrix in the last two axes of `x1` times each vector in the last axis of `x2`.

This is a `ufunc` of two operands, `x1` and `x2`.

Examples:
    >>> np.matvec([[1, 2], [3, 4]], [10, 1])
    Tensor([12, 34], dtype=int64)
"""
vecmat = _binary("vecmat", elementwise.vecmat)
"""The conjugate of each vector of `x1` times each matrix of `x2`.

This is a `ufunc` of two operands, `x1` and `x2`.

Examples:
    >>> np.vecmat([10, 1], [[1, 2], [3, 4]])
    Tensor([13, 24], dtype=int64)
"""
divmod = cast("BinaryToPair", ufunc("divmod", elementwise.divmod, 2, 2))
"""The pair of `floor_divide` and `remainder`.

This is a `ufunc` of two operands, `x1` and `x2`.

Examples:
    >>> [each.tolist() for each in np.divmod([7, -7], 3)]
    [[2, -3], [1, 2]]
"""
subtract = _binary("subtract", xp.subtract, scatters_by="add")
"""`x1 - x2`, element by element.

This is a `ufunc` of two operands, `x1` and `x2`.

Examples:
    >>> np.subtract.outer([10, 20], [1, 2])
    Tensor([[ 9,  8],
            [19, 18]], dtype=int64)
"""


add = _associative(
    xp.add, 0, reducer=_in_own_dtype(xp.sum), accumulator=xp.cumsum, scatters_by="add"
)
"""`x1 + x2`, element by element. For bools it is `logical_or`.

This is a `ufunc` of two operands, `x1` and `x2`.

Examples:
    >>> np.add([1, 2], 10)
    Tensor([11, 12], dtype=int64)
"""
multiply = _associative(
    xp.multiply, 1, reducer=_in_own_dtype(xp.prod), accumulator=xp.cumprod, scatters_by="mul"
)
"""`x1 * x2`, element by element. For bools it is `logical_and`.

This is a `ufunc` of two operands, `x1` and `x2`.
"""
maximum = _associative(xp.maximum, reducer=xp.max, scatters_by="max")
"""The greater of each pair of elements, or NaN if either is NaN.

This is a `ufunc` of two operands, `x1` and `x2`.

Examples:
    >>> np.maximum([-1.0, 2.0, np.nan], 0)
    Tensor([ 0.,  2., nan], dtype=float64)
"""
minimum = _associative(xp.minimum, reducer=xp.min, scatters_by="min")
"""The lesser of each pair of elements, or NaN if either is NaN.

This is a `ufunc` of two operands, `x1` and `x2`.

Examples:
    >>> np.minimum([-1.0, 2.0], 0)
    Tensor([-1.,  0.], dtype=float64)
"""
logical_and = _associative(xp.logical_and, True, reducer=xp.all)
"""Whether both elements of each pair are true, or not zero.

This is a `ufunc` of two operands, `x1` and `x2`.

Examples:
    >>> np.logical_and([0, 2], [1, 1])
    Tensor([False,  True], dtype=bool)
"""
logical_or = _associative(xp.logical_or, False, reducer=xp.any)
"""Whether either element of each pair is true, or not zero.

This is a `ufunc` of two operands, `x1` and `x2`.
"""
logical_xor = _associative(xp.logical_xor, False)
"""Whether just one element of each pair is true, or not zero.

This is a `ufunc` of two operands, `x1` and `x2`.
"""
bitwise_and = _associative(xp.bitwise_and, -1)
"""`x1 & x2`: the bits that are set in both integers or bools.

This is a `ufunc` of two operands, `x1` and `x2`.

Examples:
    >>> np.bitwise_and([12, 7], 10)
    Tensor([8, 2], dtype=int64)
"""
bitwise_or = _associative(xp.bitwise_or, 0)
"""`x1 | x2`: the bits that are set in either integer or bool.

This is a `ufunc` of two operands, `x1` and `x2`.
"""
bitwise_xor = _associative(xp.bitwise_xor, 0)
"""`x1 ^ x2`: the bits that are set in just one of the integers or bools.

This is a `ufunc` of two operands, `x1` and `x2`.
"""
fmax = _associative(elementwise.fmax)
"""The greater of each pair of elements. If one is NaN, it gives the other.

This is a `ufunc` of two operands, `x1` and `x2`.

Examples:
    >>> np.fmax([-1.0, np.nan], 0)
    Tensor([0., 0.], dtype=float64)
"""
fmin = _associative(elementwise.fmin)
"""The lesser of each pair of elements. If one is NaN, it gives the other.

This is a `ufunc` of two operands, `x1` and `x2`.

Examples:
    >>> np.fmin([-1.0, np.nan], 0)
    Tensor([-1.,  0.], dtype=float64)
"""
gcd = _associative(elementwise.gcd, 0)
"""The greatest common divisor of each pair of integers.

This is a `ufunc` of two operands, `x1` and `x2`.

Examples:
    >>> np.gcd([12, 7], 18)
    Tensor([6, 1], dtype=int64)
"""
lcm = _associative(elementwise.lcm)
"""The least common multiple of each pair of integers.

This is a `ufunc` of two operands, `x1` and `x2`.

Examples:
    >>> np.lcm([4, 5], 6)
    Tensor([12, 30], dtype=int64)
"""
hypot = _associative(xp.hypot, 0)
"""`sqrt(x1**2 + x2**2)`, without overflow in the squares.

This is a `ufunc` of two operands, `x1` and `x2`.

Examples:
    >>> np.hypot([3, 5], [4, 12])
    Tensor([ 5., 13.], dtype=float64)
"""
logaddexp = _associative(xp.logaddexp, -math.inf)
"""`log(exp(x1) + exp(x2))` without overflow, which adds probabilities given as logarithms.

This is a `ufunc` of two operands, `x1` and `x2`.

Examples:
    >>> np.logaddexp(1000.0, 1000.0).round(3).item()
    1000.693
"""
logaddexp2 = _associative(elementwise.logaddexp2, -math.inf)
"""`log2(2**x1 + 2**x2)`, without overflow.

This is a `ufunc` of two operands, `x1` and `x2`.

Examples:
    >>> np.logaddexp2(3.0, 3.0).item()
    4.0
"""
