"""Norms of vectors and of matrices."""

from __future__ import annotations

import math
from typing import Literal, TypeAlias

from eagerops import _dtypes as dt
from eagerops._array.composite import axes_in, composite, tensor
from eagerops._array.data_types import working
from eagerops._array.linalg import stacks
from eagerops._array.linalg.singular import svdvals
from eagerops._array.linear_algebra import norm_of
from eagerops._array.manipulation import expand_dims
from eagerops._array.sizes import none_is_empty
from eagerops._array.statistics import Positions, in_any_layout, sum_class
from eagerops._compiler.graph import Graph
from eagerops._compiler.input_class import InputClass
from eagerops._compiler.value import Value
from eagerops._core.tensor import Tensor, describe
from eagerops._errors import InvalidValueError
from eagerops._typing import Axes, Operand

MatrixOrder: TypeAlias = float | Literal["fro", "nuc"]


@composite("vector_norm", classify=sum_class)
def _vector_norm(
    g: Graph, x: Value, *, order: float, axes: Positions, keepdims: bool, input_class: InputClass
) -> Value:
    dtype = dt.real_of(stacks.result_dtype(x))
    real = abs(x) if x.dtype in dt.COMPLEX else x.astype(working(dtype))
    norm = norm_of(g, real, order, axes, keepdims, input_class)
    # The greatest of no elements would be -inf.
    return (g.Where(norm < 0, 0, norm) if order == math.inf else norm).astype(dtype)


def vector_norm(
    x: Operand, /, *, axis: Axes | None = None, keepdims: bool = False, ord: float = 2
) -> Tensor:
    """The norm of the vectors along some axes.

    Args:
        x: Real or complex values.
        axis: The axes whose elements make up one vector. None is all of them.
        keepdims: Whether the reduced axes stay, with a length of 1.
        ord: The power p in `sum(abs(x) ** p) ** (1 / p)`. inf gives the greatest magnitude, -inf
            the least, and 0 the count of elements that are not zero.

    Examples:
        >>> eo.linalg.vector_norm([[3.0, 4.0], [5.0, 12.0]], axis=1)
        Tensor([ 5., 13.], dtype=float64)
    """
    x = tensor(x)
    axes = tuple(sorted(axes_in(axis, x.ndim)))
    if isinstance(ord, str):
        raise InvalidValueError(f"{ord!r} is not the order of a vector norm")
    order = 2.0 if ord is None else float(ord)
    if order == -math.inf and not none_is_empty(x, axes):
        raise InvalidValueError(f"an empty axis of {describe(x)} has no least element")
    return in_any_layout(_vector_norm, x)(x, order=order, axes=axes, keepdims=bool(keepdims))


def matrix_norm(
    x: Operand, /, *, keepdims: bool = False, ord: MatrixOrder | None = "fro"
) -> Tensor:
    """The norm of each matrix.

    Args:
        x: A matrix, or a stack of them in the last two axes.
        keepdims: Whether the reduced axes stay, with a length of 1.
        ord: "fro" is the root of the sum of squares, and "nuc" the sum of the singular values. 2 is
            the greatest singular value, 1 the greatest sum of a column's magnitudes, and inf that
            of a row's. -2, -1 and -inf give the least instead.

    Examples:
        >>> eo.linalg.matrix_norm([[1.0, -2.0], [3.0, 4.0]], ord=1).item()
        6.0
    """
    x = tensor(x)
    stacks.require_matrices(x.ndim)
    if ord in (None, "fro", "f"):
        return vector_norm(x, axis=(-2, -1), keepdims=keepdims)
    if ord in ("nuc", 2, -2):
        parts = svdvals(x)
    elif ord in (1, -1, math.inf, -math.inf):
        parts = vector_norm(x, axis=-2 if ord in (1, -1) else -1, ord=1)
    else:
        raise InvalidValueError(f"{ord!r} is not the order of a matrix norm")
    norm = vector_norm(parts, axis=-1, ord=1 if ord == "nuc" else float(ord or 0) * math.inf)
    return expand_dims(norm, (-2, -1)) if keepdims else norm
