"""NumPy's ufuncs of one operand."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, cast

from eagerops import _array as xp
from eagerops._array.numpy_api import elementwise
from eagerops._array.numpy_api.ufunc_class import ufunc
from eagerops._core.tensor import Tensor

if TYPE_CHECKING:
    from eagerops._array.numpy_api.ufunc_types import (
        Unary,
        UnaryToPair,
    )

__all__ = [
    "abs",
    "absolute",
    "acos",
    "acosh",
    "arccos",
    "arccosh",
    "arcsin",
    "arcsinh",
    "arctan",
    "arctanh",
    "asin",
    "asinh",
    "atan",
    "atanh",
    "bitwise_count",
    "bitwise_invert",
    "bitwise_not",
    "cbrt",
    "ceil",
    "conj",
    "conjugate",
    "cos",
    "cosh",
    "deg2rad",
    "degrees",
    "exp",
    "exp2",
    "expm1",
    "fabs",
    "floor",
    "frexp",
    "invert",
    "isfinite",
    "isinf",
    "isnan",
    "log",
    "log1p",
    "log2",
    "log10",
    "logical_not",
    "modf",
    "negative",
    "positive",
    "rad2deg",
    "radians",
    "reciprocal",
    "rint",
    "sign",
    "signbit",
    "sin",
    "sinh",
    "spacing",
    "sqrt",
    "square",
    "tan",
    "tanh",
    "trunc",
]


def _unary(name: str, function: Callable[..., Tensor]) -> Unary:
    return cast("Unary", ufunc(name, function, 1))


absolute = _unary("absolute", xp.abs)
"""The magnitude of each element, which is real for a complex one.

This is a `ufunc` of one operand, `x`.

Examples:
    >>> np.absolute([-2, 3])
    Tensor([2, 3], dtype=int64)
"""
abs = absolute
"""Another name for `absolute`."""
arccos = _unary("arccos", xp.acos)
"""The angle from 0 to pi, in radians, whose cosine each element is.

This is a `ufunc` of one operand, `x`.

Examples:
    >>> np.arccos([1.0, 0.0]).round(4)
    Tensor([0.    , 1.5708], dtype=float64)
"""
acos = arccos
"""Another name for `arccos`."""
arccosh = _unary("arccosh", xp.acosh)
"""The inverse of `cosh`. It is NaN for real values below 1.

This is a `ufunc` of one operand, `x`.
"""
acosh = arccosh
"""Another name for `arccosh`."""
arcsin = _unary("arcsin", xp.asin)
"""The angle from -pi/2 to pi/2, in radians, whose sine each element is.

This is a `ufunc` of one operand, `x`.

Examples:
    >>> np.arcsin([0.0, 1.0]).round(4)
    Tensor([0.    , 1.5708], dtype=float64)
"""
asin = arcsin
"""Another name for `arcsin`."""
arcsinh = _unary("arcsinh", xp.asinh)
"""The inverse of `sinh`.

This is a `ufunc` of one operand, `x`.
"""
asinh = arcsinh
"""Another name for `arcsinh`."""
arctan = _unary("arctan", xp.atan)
"""The angle from -pi/2 to pi/2, in radians, whose tangent each element is.

This is a `ufunc` of one operand, `x`.

Examples:
    >>> np.arctan([0.0, 1.0]).round(4)
    Tensor([0.    , 0.7854], dtype=float64)
"""
atan = arctan
"""Another name for `arctan`."""
arctanh = _unary("arctanh", xp.atanh)
"""The inverse of `tanh`. It is NaN for real values outside [-1, 1].

This is a `ufunc` of one operand, `x`.
"""
atanh = arctanh
"""Another name for `arctanh`."""
invert = _unary("invert", xp.bitwise_invert)
"""`~x`: each integer with every bit flipped, or the opposite of each bool.

This is a `ufunc` of one operand, `x`.

Examples:
    >>> np.invert(np.array([0, 15], np.uint8))
    Tensor([255, 240], dtype=uint8)
"""
bitwise_invert = invert
"""Another name for `invert`."""
bitwise_not = invert
"""Another name for `invert`."""
ceil = _unary("ceil", xp.ceil)
"""Each element rounded up to a whole number.

This is a `ufunc` of one operand, `x`.

Examples:
    >>> np.ceil([-1.5, 1.2])
    Tensor([-1.,  2.], dtype=float64)
"""
conjugate = _unary("conjugate", xp.conj)
"""Each element with the sign of its imaginary part flipped.

This is a `ufunc` of one operand, `x`.

Examples:
    >>> np.conjugate([1 + 2j])
    Tensor([1.-2.j], dtype=complex128)
"""
conj = conjugate
"""Another name for `conjugate`."""
cos = _unary("cos", xp.cos)
"""The cosine of each angle in radians.

This is a `ufunc` of one operand, `x`.
"""
cosh = _unary("cosh", xp.cosh)
"""The hyperbolic cosine of each element.

This is a `ufunc` of one operand, `x`.
"""
exp = _unary("exp", xp.exp)
"""`e` to the power of each element.

This is a `ufunc` of one operand, `x`.

Examples:
    >>> np.exp([0.0, 1.0]).round(4)
    Tensor([1.    , 2.7183], dtype=float64)
"""
expm1 = _unary("expm1", xp.expm1)
"""`exp(x) - 1`, without the loss of precision that this has near zero.

This is a `ufunc` of one operand, `x`.
"""
floor = _unary("floor", xp.floor)
"""Each element rounded down to a whole number.

This is a `ufunc` of one operand, `x`.

Examples:
    >>> np.floor([-1.5, 1.7])
    Tensor([-2.,  1.], dtype=float64)
"""
isfinite = _unary("isfinite", xp.isfinite)
"""Whether each element is neither NaN nor infinite.

This is a `ufunc` of one operand, `x`.

Examples:
    >>> np.isfinite([1.0, np.inf, np.nan])
    Tensor([ True, False, False], dtype=bool)
"""
isinf = _unary("isinf", xp.isinf)
"""Whether each element is infinite, with either sign.

This is a `ufunc` of one operand, `x`.
"""
isnan = _unary("isnan", xp.isnan)
"""Whether each element is NaN.

This is a `ufunc` of one operand, `x`.
"""
log = _unary("log", xp.log)
"""The natural logarithm of each element. It is -inf at 0 and NaN below, with no warning.

This is a `ufunc` of one operand, `x`.

Examples:
    >>> np.log([1.0, 0.0, -1.0])
    Tensor([  0., -inf,  nan], dtype=float64)
"""
log10 = _unary("log10", xp.log10)
"""The logarithm of each element to the base 10.

This is a `ufunc` of one operand, `x`.
"""
log1p = _unary("log1p", xp.log1p)
"""`log(1 + x)`, without the loss of precision that this has near zero.

This is a `ufunc` of one operand, `x`.
"""
log2 = _unary("log2", xp.log2)
"""The logarithm of each element to the base 2.

This is a `ufunc` of one operand, `x`.
"""
logical_not = _unary("logical_not", xp.logical_not)
"""Whether each element is false, or zero.

This is a `ufunc` of one operand, `x`.

Examples:
    >>> np.logical_not([0, 2])
    Tensor([ True, False], dtype=bool)
"""
negative = _unary("negative", xp.negative)
"""`-x`: each element with the other sign. Unsigned integers wrap around.

This is a `ufunc` of one operand, `x`.
"""
positive = _unary("positive", xp.positive)
"""`+x`: a tensor with the same values.

This is a `ufunc` of one operand, `x`.
"""
reciprocal = _unary("reciprocal", xp.reciprocal)
"""`1 / x` in the dtype of `x`, so for integers the fraction is dropped.

This is a `ufunc` of one operand, `x`.

Examples:
    >>> np.reciprocal([2.0, 0.25])
    Tensor([0.5, 4. ], dtype=float64)
"""
sign = _unary("sign", xp.sign)
"""-1, 0 or 1 for each real element, and `x / abs(x)` for a complex one.

This is a `ufunc` of one operand, `x`.

Examples:
    >>> np.sign([-3.0, 0.0, 2.0])
    Tensor([-1.,  0.,  1.], dtype=float64)
"""
signbit = _unary("signbit", xp.signbit)
"""Whether each element's sign bit is set, as it is for negative numbers and for -0.0.

This is a `ufunc` of one operand, `x`.

Examples:
    >>> np.signbit([-0.0, 0.0, -2.0])
    Tensor([ True, False,  True], dtype=bool)
"""
sin = _unary("sin", xp.sin)
"""The sine of each angle in radians.

This is a `ufunc` of one operand, `x`.
"""
sinh = _unary("sinh", xp.sinh)
"""The hyperbolic sine of each element.

This is a `ufunc` of one operand, `x`.
"""
sqrt = _unary("sqrt", xp.sqrt)
"""The square root of each element. It is NaN for a negative real one.

This is a `ufunc` of one operand, `x`.

Examples:
    >>> np.sqrt([4, 9])
    Tensor([2., 3.], dtype=float64)
"""
square = _unary("square", xp.square)
"""Each element times itself.

This is a `ufunc` of one operand, `x`.
"""
tan = _unary("tan", xp.tan)
"""The tangent of each angle in radians.

This is a `ufunc` of one operand, `x`.
"""
tanh = _unary("tanh", xp.tanh)
"""The hyperbolic tangent of each element, which lies between -1 and 1 for a real one.

This is a `ufunc` of one operand, `x`.
"""
trunc = _unary("trunc", xp.trunc)
"""Each element rounded towards zero.

This is a `ufunc` of one operand, `x`.

Examples:
    >>> np.trunc([-1.7, 1.7])
    Tensor([-1.,  1.], dtype=float64)
"""
bitwise_count = _unary("bitwise_count", elementwise.bitwise_count)
"""How many bits are set in the magnitude of each integer, as uint8.

This is a `ufunc` of one operand, `x`.

Examples:
    >>> np.bitwise_count([7, -8])
    Tensor([3, 1], dtype=uint8)
"""
cbrt = _unary("cbrt", elementwise.cbrt)
"""The real cube root of each element, negative ones included.

This is a `ufunc` of one operand, `x`.

Examples:
    >>> np.cbrt([-8.0, 27.0]).round(6)
    Tensor([-2.,  3.], dtype=float64)
"""
deg2rad = _unary("deg2rad", elementwise.deg2rad)
"""Each angle converted from degrees to radians.

This is a `ufunc` of one operand, `x`.
"""
exp2 = _unary("exp2", elementwise.exp2)
"""2 to the power of each element.

This is a `ufunc` of one operand, `x`.
"""
fabs = _unary("fabs", elementwise.fabs)
"""The magnitude of each real element, as a float.

This is a `ufunc` of one operand, `x`.
"""
rad2deg = _unary("rad2deg", elementwise.rad2deg)
"""Each angle converted from radians to degrees.

This is a `ufunc` of one operand, `x`.
"""
rint = _unary("rint", elementwise.rint)
"""Each element rounded to the nearest whole float, with ties going to the even one.

This is a `ufunc` of one operand, `x`.

Examples:
    >>> np.rint([0.5, 1.5, 2.6])
    Tensor([0., 2., 3.], dtype=float64)
"""
spacing = _unary("spacing", elementwise.spacing)
"""The step from each float to the next one that is further from zero.

This is a `ufunc` of one operand, `x`.

Examples:
    >>> np.spacing(np.float32([2**23, 2**25]))
    Tensor([1., 4.], dtype=float32)
"""
frexp = cast("UnaryToPair", ufunc("frexp", elementwise.frexp, 1, 2))
"""Each float as a fraction and an exponent, with `x == fraction * 2**exponent`.

This is a `ufunc` of one operand, `x`.

Examples:
    >>> [each.tolist() for each in np.frexp([8.0, 3.0])]
    [[0.5, 0.75], [4, 2]]
"""
modf = cast("UnaryToPair", ufunc("modf", elementwise.modf, 1, 2))
"""The fraction and the whole part of each element, both with its sign.

This is a `ufunc` of one operand, `x`.

Examples:
    >>> [each.tolist() for each in np.modf([2.5, -1.25])]
    [[0.5, -0.25], [2.0, -1.0]]
"""
degrees = _unary("degrees", elementwise.rad2deg)
"""The same as `rad2deg`.

This is a `ufunc` of one operand, `x`.
"""
radians = _unary("radians", elementwise.deg2rad)
"""The same as `deg2rad`.

This is a `ufunc` of one operand, `x`.
"""
