"""Elementwise roots, exponentials and logarithms."""

from __future__ import annotations

import math

from eagerops import _dtypes as dt
from eagerops._array.broadcasting import Unary, binary, implemented_by, unary
from eagerops._array.data_types import inexact, working
from eagerops._array.half_tables import tabulated
from eagerops._compiler import complex_functions, formulas
from eagerops._compiler.formulas import log_add_exp
from eagerops._compiler.graph import Graph
from eagerops._compiler.value import Value
from eagerops._core.tensor import Tensor
from eagerops._typing import TensorLike


def from_op(op_type: str, is_cheap: bool = False) -> Unary:
    def build(g: Graph, x: Value) -> Value:
        return g.op(op_type, x)[0]

    build.__name__ = build.__qualname__ = op_type.lower()
    function = unary(inexact, one_op=True)(build)
    return function if is_cheap else tabulated(function)


@implemented_by(from_op("Sqrt", is_cheap=True))
def sqrt(x: TensorLike, /) -> Tensor:
    """The square root of each element. A negative real gives NaN, without NumPy's warning.

    Args:
        x: A tensor, or anything that `asarray` takes. Integers and bools give floats.

    Examples:
        >>> eo.sqrt([4, 9, -1])
        Tensor([ 2.,  3., nan], dtype=float64)
    """


@implemented_by(from_op("Exp", is_cheap=True))
def exp(x: TensorLike, /) -> Tensor:
    """`e ** x`, for each element.

    Args:
        x: A tensor, or anything that `asarray` takes. Integers and bools give floats.

    Examples:
        >>> eo.exp([0, 1])
        Tensor([1.        , 2.71828183], dtype=float64)
    """


@implemented_by(from_op("Expm1"))
def expm1(x: TensorLike, /) -> Tensor:
    """`exp(x) - 1`, which stays accurate near zero.

    Args:
        x: A tensor, or anything that `asarray` takes. Integers and bools give floats.

    Examples:
        >>> eo.expm1([1e-20])
        Tensor([1.e-20], dtype=float64)
    """


@implemented_by(from_op("Log"))
def log(x: TensorLike, /) -> Tensor:
    """The natural logarithm of each element.

    Zero gives `-inf` and a negative real gives NaN, without NumPy's warning.

    Args:
        x: A tensor, or anything that `asarray` takes. Integers and bools give floats.

    Examples:
        >>> eo.log([1, eo.e, 0])
        Tensor([  0.,   1., -inf], dtype=float64)
    """


@implemented_by(from_op("Log1p"))
def log1p(x: TensorLike, /) -> Tensor:
    """`log(1 + x)`, which stays accurate near zero.

    Args:
        x: A tensor, or anything that `asarray` takes. Integers and bools give floats.

    Examples:
        >>> eo.log1p([1e-20])
        Tensor([1.e-20], dtype=float64)
    """


@unary(inexact, real=True)
def _sigmoid(g: Graph, x: Value) -> Value:
    return g.Sigmoid(x)


@implemented_by(_sigmoid)
def sigmoid(x: TensorLike, /) -> Tensor:
    """`1 / (1 + exp(-x))`, which turns logits into probabilities. It is SciPy's `expit`.

    Args:
        x: A tensor, or anything that `asarray` takes. Integers and bools give floats.

    Examples:
        >>> eo.sigmoid([-2, 0, 2])
        Tensor([0.11920292, 0.5       , 0.88079708], dtype=float64)
    """


def _logarithm(g: Graph, x: Value, base: int, is_large: bool) -> Value:
    if x.dtype in dt.COMPLEX:
        return complex_functions.log(g, x, base)
    if working(x.dtype) == x.dtype:
        return formulas.logarithm(g, x, base, is_large)
    # Rounding to half precision is enough to make a whole number for each power of the base.
    return (g.Log(x.astype(working(x.dtype))) / math.log(base)).astype(x.dtype)


@tabulated
@unary(inexact, one_op=True, by_size=[dt.float32])
def _log2(g: Graph, x: Value, is_large: bool = False) -> Value:
    return _logarithm(g, x, 2, is_large)


@implemented_by(_log2)
def log2(x: TensorLike, /) -> Tensor:
    """The logarithm of each element to base 2.

    Args:
        x: A tensor, or anything that `asarray` takes. Integers and bools give floats.

    Examples:
        >>> eo.log2([1, 8, 1024])
        Tensor([ 0.,  3., 10.], dtype=float64)
    """


@tabulated
@unary(inexact, one_op=True, by_size=[dt.float32])
def _log10(g: Graph, x: Value, is_large: bool = False) -> Value:
    return _logarithm(g, x, 10, is_large)


@implemented_by(_log10)
def log10(x: TensorLike, /) -> Tensor:
    """The logarithm of each element to base 10.

    Args:
        x: A tensor, or anything that `asarray` takes. Integers and bools give floats.

    Examples:
        >>> eo.log10([1, 1000])
        Tensor([0., 3.], dtype=float64)
    """


@binary(inexact, real=True)
def _logaddexp(g: Graph, x: Value, y: Value) -> Value:
    return log_add_exp(g, x, y)


@implemented_by(_logaddexp)
def logaddexp(x1: TensorLike, x2: TensorLike, /) -> Tensor:
    """`log(exp(x1) + exp(x2))`, without overflow.

    Args:
        x1: A tensor, or anything that `asarray` takes.
        x2: The other operand. The two are broadcast together.

    Examples:
        >>> eo.logaddexp([1000.0], [1000.0])
        Tensor([1000.69314718], dtype=float64)
    """
