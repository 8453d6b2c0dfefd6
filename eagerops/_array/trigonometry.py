"""Elementwise trigonometric and hyperbolic functions, and their inverses."""

from __future__ import annotations

from eagerops._array.broadcasting import binary, implemented_by, unary
from eagerops._array.data_types import inexact
from eagerops._array.transcendental import from_op
from eagerops._compiler import complex_functions
from eagerops._compiler.graph import Graph
from eagerops._compiler.value import Value
from eagerops._core.tensor import Tensor
from eagerops._typing import TensorLike


@implemented_by(from_op("Sin"))
def sin(x: TensorLike, /) -> Tensor:
    """The sine of each element.

    Args:
        x: Angles in radians.

    Examples:
        >>> eo.sin([0, eo.pi / 2])
        Tensor([0., 1.], dtype=float64)
    """


@implemented_by(from_op("Cos"))
def cos(x: TensorLike, /) -> Tensor:
    """The cosine of each element.

    Args:
        x: Angles in radians.

    Examples:
        >>> eo.cos([0, eo.pi])
        Tensor([ 1., -1.], dtype=float64)
    """


@implemented_by(from_op("Tan"))
def tan(x: TensorLike, /) -> Tensor:
    """The tangent of each element.

    Args:
        x: Angles in radians.

    Examples:
        >>> eo.tan([0, eo.pi / 4])
        Tensor([0., 1.], dtype=float64)
    """


@implemented_by(from_op("Asin"))
def asin(x: TensorLike, /) -> Tensor:
    """The inverse sine of each element, from -pi/2 to pi/2. A real beyond -1 or 1 gives NaN.

    Args:
        x: A tensor, or anything that `asarray` takes. Integers and bools give floats.

    Examples:
        >>> eo.asin([0, 1])
        Tensor([0.        , 1.57079633], dtype=float64)
    """


@implemented_by(from_op("Acos"))
def acos(x: TensorLike, /) -> Tensor:
    """The inverse cosine of each element, from 0 to pi. A real beyond -1 or 1 gives NaN.

    Args:
        x: A tensor, or anything that `asarray` takes. Integers and bools give floats.

    Examples:
        >>> eo.acos([1, -1])
        Tensor([0.        , 3.14159265], dtype=float64)
    """


@implemented_by(from_op("Atan"))
def atan(x: TensorLike, /) -> Tensor:
    """The inverse tangent of each element, from -pi/2 to pi/2.

    Args:
        x: A tensor, or anything that `asarray` takes. Integers and bools give floats.

    Examples:
        >>> eo.atan([0, 1])
        Tensor([0.        , 0.78539816], dtype=float64)
    """


@implemented_by(from_op("Sinh"))
def sinh(x: TensorLike, /) -> Tensor:
    """The hyperbolic sine of each element.

    Args:
        x: A tensor, or anything that `asarray` takes. Integers and bools give floats.
    """


@implemented_by(from_op("Cosh"))
def cosh(x: TensorLike, /) -> Tensor:
    """The hyperbolic cosine of each element.

    Args:
        x: A tensor, or anything that `asarray` takes. Integers and bools give floats.
    """


@implemented_by(from_op("Asinh"))
def asinh(x: TensorLike, /) -> Tensor:
    """The inverse hyperbolic sine of each element.

    Args:
        x: A tensor, or anything that `asarray` takes. Integers and bools give floats.
    """


@implemented_by(from_op("Acosh"))
def acosh(x: TensorLike, /) -> Tensor:
    """The inverse hyperbolic cosine of each element. A real below 1 gives NaN.

    Args:
        x: A tensor, or anything that `asarray` takes. Integers and bools give floats.
    """


@implemented_by(from_op("Atanh"))
def atanh(x: TensorLike, /) -> Tensor:
    """The inverse hyperbolic tangent of each element. A real beyond -1 or 1 gives NaN.

    Args:
        x: A tensor, or anything that `asarray` takes. Integers and bools give floats.
    """


@unary(inexact)
def _tanh(g: Graph, x: Value) -> Value:
    return g.Tanh(x, strict=True)


@implemented_by(_tanh)
def tanh(x: TensorLike, /) -> Tensor:
    """The hyperbolic tangent of each element, from -1 to 1.

    Args:
        x: A tensor, or anything that `asarray` takes. Integers and bools give floats.

    Examples:
        >>> eo.tanh([-eo.inf, 0, 1])
        Tensor([-1.        ,  0.        ,  0.76159416], dtype=float64)
    """


@binary(inexact, real=True)
def _hypot(g: Graph, x: Value, y: Value) -> Value:
    return complex_functions.hypot(g, x, y)


@implemented_by(_hypot)
def hypot(x1: TensorLike, x2: TensorLike, /) -> Tensor:
    """`sqrt(x1 ** 2 + x2 ** 2)`, without overflow.

    Args:
        x1: A tensor, or anything that `asarray` takes.
        x2: The other operand. The two are broadcast together.

    Examples:
        >>> eo.hypot([3, 5], [4, 12])
        Tensor([ 5., 13.], dtype=float64)
    """


@binary(inexact, real=True)
def _atan2(g: Graph, y: Value, x: Value) -> Value:
    return complex_functions.atan2(g, y, x)


@implemented_by(_atan2)
def atan2(x1: TensorLike, x2: TensorLike, /) -> Tensor:
    """The angle of each point `(x2, x1)` in radians, from -pi to pi.

    Args:
        x1: The y coordinates.
        x2: The x coordinates, which are broadcast with `x1`.

    Examples:
        >>> eo.atan2([1, 0], [0, -1])
        Tensor([1.57079633, 3.14159265], dtype=float64)
    """
