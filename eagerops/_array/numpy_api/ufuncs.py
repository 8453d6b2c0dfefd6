"""NumPy's ufuncs."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

from eagerops import _array as xp
from eagerops._array.numpy_api import elementwise
from eagerops._array.numpy_api.ufunc_class import ufunc
from eagerops._core.tensor import Tensor

__all__ = [
    "abs",
    "absolute",
    "acos",
    "acosh",
    "add",
    "arccos",
    "arccosh",
    "arcsin",
    "arcsinh",
    "arctan",
    "arctan2",
    "arctanh",
    "asin",
    "asinh",
    "atan",
    "atan2",
    "atanh",
    "bitwise_and",
    "bitwise_count",
    "bitwise_invert",
    "bitwise_left_shift",
    "bitwise_not",
    "bitwise_or",
    "bitwise_right_shift",
    "bitwise_xor",
    "cbrt",
    "ceil",
    "conj",
    "conjugate",
    "copysign",
    "cos",
    "cosh",
    "deg2rad",
    "degrees",
    "divide",
    "divmod",
    "equal",
    "exp",
    "exp2",
    "expm1",
    "fabs",
    "float_power",
    "floor",
    "floor_divide",
    "fmax",
    "fmin",
    "fmod",
    "frexp",
    "gcd",
    "greater",
    "greater_equal",
    "heaviside",
    "hypot",
    "invert",
    "isfinite",
    "isinf",
    "isnan",
    "lcm",
    "ldexp",
    "left_shift",
    "less",
    "less_equal",
    "log",
    "log1p",
    "log2",
    "log10",
    "logaddexp",
    "logaddexp2",
    "logical_and",
    "logical_not",
    "logical_or",
    "logical_xor",
    "matmul",
    "matvec",
    "maximum",
    "minimum",
    "mod",
    "modf",
    "multiply",
    "negative",
    "nextafter",
    "not_equal",
    "positive",
    "pow",
    "power",
    "rad2deg",
    "radians",
    "reciprocal",
    "remainder",
    "right_shift",
    "rint",
    "sign",
    "signbit",
    "sin",
    "sinh",
    "spacing",
    "sqrt",
    "square",
    "subtract",
    "tan",
    "tanh",
    "true_divide",
    "trunc",
    "vecdot",
    "vecmat",
]

abs = absolute = ufunc("absolute", xp.abs, 1)
acos = arccos = ufunc("arccos", xp.acos, 1)
acosh = arccosh = ufunc("arccosh", xp.acosh, 1)
asin = arcsin = ufunc("arcsin", xp.asin, 1)
asinh = arcsinh = ufunc("arcsinh", xp.asinh, 1)
atan = arctan = ufunc("arctan", xp.atan, 1)
atanh = arctanh = ufunc("arctanh", xp.atanh, 1)
bitwise_invert = bitwise_not = invert = ufunc("invert", xp.bitwise_invert, 1)
ceil = ufunc("ceil", xp.ceil, 1)
conj = conjugate = ufunc("conjugate", xp.conj, 1)
cos = ufunc("cos", xp.cos, 1)
cosh = ufunc("cosh", xp.cosh, 1)
exp = ufunc("exp", xp.exp, 1)
expm1 = ufunc("expm1", xp.expm1, 1)
floor = ufunc("floor", xp.floor, 1)
isfinite = ufunc("isfinite", xp.isfinite, 1)
isinf = ufunc("isinf", xp.isinf, 1)
isnan = ufunc("isnan", xp.isnan, 1)
log = ufunc("log", xp.log, 1)
log10 = ufunc("log10", xp.log10, 1)
log1p = ufunc("log1p", xp.log1p, 1)
log2 = ufunc("log2", xp.log2, 1)
logical_not = ufunc("logical_not", xp.logical_not, 1)
negative = ufunc("negative", xp.negative, 1)
positive = ufunc("positive", xp.positive, 1)
reciprocal = ufunc("reciprocal", xp.reciprocal, 1)
sign = ufunc("sign", xp.sign, 1)
signbit = ufunc("signbit", xp.signbit, 1)
sin = ufunc("sin", xp.sin, 1)
sinh = ufunc("sinh", xp.sinh, 1)
sqrt = ufunc("sqrt", xp.sqrt, 1)
square = ufunc("square", xp.square, 1)
tan = ufunc("tan", xp.tan, 1)
tanh = ufunc("tanh", xp.tanh, 1)
trunc = ufunc("trunc", xp.trunc, 1)
bitwise_count = ufunc("bitwise_count", elementwise.bitwise_count, 1)
cbrt = ufunc("cbrt", elementwise.cbrt, 1)
deg2rad = ufunc("deg2rad", elementwise.deg2rad, 1)
exp2 = ufunc("exp2", elementwise.exp2, 1)
fabs = ufunc("fabs", elementwise.fabs, 1)
rad2deg = ufunc("rad2deg", elementwise.rad2deg, 1)
rint = ufunc("rint", elementwise.rint, 1)
spacing = ufunc("spacing", elementwise.spacing, 1)
frexp = ufunc("frexp", elementwise.frexp, 1, 2)
modf = ufunc("modf", elementwise.modf, 1, 2)
degrees = ufunc("degrees", elementwise.rad2deg, 1)
radians = ufunc("radians", elementwise.deg2rad, 1)

atan2 = arctan2 = ufunc("arctan2", xp.atan2, 2)
bitwise_left_shift = left_shift = ufunc("left_shift", xp.bitwise_left_shift, 2)
bitwise_right_shift = right_shift = ufunc("right_shift", xp.bitwise_right_shift, 2)
copysign = ufunc("copysign", xp.copysign, 2)
true_divide = divide = ufunc("divide", xp.divide, 2)
equal = ufunc("equal", xp.equal, 2)
floor_divide = ufunc("floor_divide", xp.floor_divide, 2)
greater = ufunc("greater", xp.greater, 2)
greater_equal = ufunc("greater_equal", xp.greater_equal, 2)
less = ufunc("less", xp.less, 2)
less_equal = ufunc("less_equal", xp.less_equal, 2)
matmul = ufunc("matmul", xp.matmul, 2)
nextafter = ufunc("nextafter", xp.nextafter, 2)
not_equal = ufunc("not_equal", xp.not_equal, 2)
pow = power = ufunc("power", xp.pow, 2)
mod = remainder = ufunc("remainder", xp.remainder, 2)
vecdot = ufunc("vecdot", xp.vecdot, 2)
float_power = ufunc("float_power", elementwise.float_power, 2)
fmod = ufunc("fmod", elementwise.fmod, 2)
heaviside = ufunc("heaviside", elementwise.heaviside, 2)
ldexp = ufunc("ldexp", elementwise.ldexp, 2)
matvec = ufunc("matvec", elementwise.matvec, 2)
vecmat = ufunc("vecmat", elementwise.vecmat, 2)
divmod = ufunc("divmod", elementwise.divmod, 2, 2)
subtract = ufunc("subtract", xp.subtract, 2, scatters_by="add")


def _associative(function: Any, identity: Any = None, **ways: Any) -> ufunc:
    return ufunc(function.__name__, function, 2, identity=identity, is_associative=True, **ways)


def _in_own_dtype(reduction: Callable[..., Tensor]) -> Callable[..., Tensor]:
    return lambda x, axis, **options: reduction(x, axis, dtype=x.dtype, **options)


add = _associative(
    xp.add, 0, reducer=_in_own_dtype(xp.sum), accumulator=xp.cumsum, scatters_by="add"
)
multiply = _associative(
    xp.multiply, 1, reducer=_in_own_dtype(xp.prod), accumulator=xp.cumprod, scatters_by="mul"
)
maximum = _associative(xp.maximum, reducer=xp.max, scatters_by="max")
minimum = _associative(xp.minimum, reducer=xp.min, scatters_by="min")
logical_and = _associative(xp.logical_and, True, reducer=xp.all)
logical_or = _associative(xp.logical_or, False, reducer=xp.any)
logical_xor = _associative(xp.logical_xor, False)
bitwise_and = _associative(xp.bitwise_and, -1)
bitwise_or = _associative(xp.bitwise_or, 0)
bitwise_xor = _associative(xp.bitwise_xor, 0)
fmax = _associative(elementwise.fmax)
fmin = _associative(elementwise.fmin)
gcd = _associative(elementwise.gcd, 0)
lcm = _associative(elementwise.lcm)
hypot = _associative(xp.hypot, 0)
logaddexp = _associative(xp.logaddexp, -math.inf)
logaddexp2 = _associative(elementwise.logaddexp2, -math.inf)
