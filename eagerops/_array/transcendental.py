"""Elementwise roots, exponentials, logarithms and trigonometry."""

from __future__ import annotations

import math

from eagerops import _dtypes as dt
from eagerops._array.broadcasting import Unary, binary, unary
from eagerops._array.data_types import inexact, working
from eagerops._array.half_tables import tabulated
from eagerops._compiler import complex_functions, formulas
from eagerops._compiler.formulas import log_add_exp
from eagerops._compiler.graph import Graph
from eagerops._compiler.value import Value


def _one_op(op_type: str, doc: str, is_cheap: bool = False) -> Unary:
    def build(g: Graph, x: Value) -> Value:
        return g.op(op_type, x)[0]

    build.__name__ = build.__qualname__ = op_type.lower()
    build.__doc__ = doc
    function = unary(inexact, one_op=True)(build)
    return function if is_cheap else tabulated(function)


sqrt = _one_op("Sqrt", "The square root.", is_cheap=True)
exp = _one_op("Exp", "e ** x.", is_cheap=True)
expm1 = _one_op("Expm1", "exp(x) - 1, accurate near zero.")
log = _one_op("Log", "The natural logarithm.")
log1p = _one_op("Log1p", "log(1 + x), accurate near zero.")
sin = _one_op("Sin", "The sine.")
cos = _one_op("Cos", "The cosine.")
tan = _one_op("Tan", "The tangent.")
asin = _one_op("Asin", "The inverse sine.")
acos = _one_op("Acos", "The inverse cosine.")
atan = _one_op("Atan", "The inverse tangent.")
sinh = _one_op("Sinh", "The hyperbolic sine.")
cosh = _one_op("Cosh", "The hyperbolic cosine.")
asinh = _one_op("Asinh", "The inverse hyperbolic sine.")
acosh = _one_op("Acosh", "The inverse hyperbolic cosine.")
atanh = _one_op("Atanh", "The inverse hyperbolic tangent.")


@unary(inexact)
def tanh(g: Graph, x: Value) -> Value:
    """The hyperbolic tangent."""
    return g.Tanh(x, strict=True)


@unary(inexact, real=True)
def sigmoid(g: Graph, x: Value) -> Value:
    """1 / (1 + exp(-x))."""
    return g.Sigmoid(x)


def _logarithm(g: Graph, x: Value, base: int, is_large: bool) -> Value:
    if x.dtype in dt.COMPLEX:
        return complex_functions.log(g, x, base)
    if working(x.dtype) == x.dtype:
        return formulas.logarithm(g, x, base, is_large)
    # Rounding to half precision is enough to make a whole number for each power of the base.
    return (g.Log(x.astype(working(x.dtype))) / math.log(base)).astype(x.dtype)


@tabulated
@unary(inexact, one_op=True, by_size=[dt.float32])
def log2(g: Graph, x: Value, is_large: bool = False) -> Value:
    """The logarithm to base 2."""
    return _logarithm(g, x, 2, is_large)


@tabulated
@unary(inexact, one_op=True, by_size=[dt.float32])
def log10(g: Graph, x: Value, is_large: bool = False) -> Value:
    """The logarithm to base 10."""
    return _logarithm(g, x, 10, is_large)


@binary(inexact, real=True)
def logaddexp(g: Graph, x: Value, y: Value) -> Value:
    """log(exp(x1) + exp(x2)), without overflow."""
    return log_add_exp(g, x, y)


@binary(inexact, real=True)
def hypot(g: Graph, x: Value, y: Value) -> Value:
    """sqrt(x1 ** 2 + x2 ** 2), without overflow."""
    return complex_functions.hypot(g, x, y)


@binary(inexact, real=True)
def atan2(g: Graph, y: Value, x: Value) -> Value:
    """The angle of the point (x2, x1), from -pi to pi."""
    return complex_functions.atan2(g, y, x)
