"""Rounding to whole numbers and to decimal places."""

from __future__ import annotations

import math

import numpy as np

from eagerops import _dtypes as dt
from eagerops._array import floats
from eagerops._array.arithmetic import positive
from eagerops._array.broadcasting import (
    elementwise,
    implemented_by,
    same,
    unary,
)
from eagerops._array.composite import tensor
from eagerops._array.data_types import averaged, inexact, working
from eagerops._array.floats import is_float
from eagerops._array.sizes import integer
from eagerops._compiler.graph import Graph
from eagerops._compiler.value import Value
from eagerops._core.tensor import Tensor, wrap
from eagerops._typing import TensorLike


@unary(same, one_op=True, real=True)
def _floor(g: Graph, x: Value) -> Value:
    return g.Floor(x) if is_float(x) else x


@implemented_by(_floor)
def floor(x: TensorLike, /) -> Tensor:
    """Each element rounded down, in the dtype of `x`.

    Args:
        x: A tensor, or anything that `asarray` takes.

    Examples:
        >>> eo.floor([-1.5, 1.5])
        Tensor([-2.,  1.], dtype=float64)
    """


@unary(same, one_op=True, real=True)
def _ceil(g: Graph, x: Value) -> Value:
    return g.Ceil(x) if is_float(x) else x


@implemented_by(_ceil)
def ceil(x: TensorLike, /) -> Tensor:
    """Each element rounded up, in the dtype of `x`.

    Args:
        x: A tensor, or anything that `asarray` takes.

    Examples:
        >>> eo.ceil([-1.5, 1.5])
        Tensor([-1.,  2.], dtype=float64)
    """


@unary(same, real=True)
def _trunc(g: Graph, x: Value) -> Value:
    return floats.truncated(g, x) if is_float(x) else x


@implemented_by(_trunc)
def trunc(x: TensorLike, /) -> Tensor:
    """Each element rounded towards zero, in the dtype of `x`.

    Args:
        x: A tensor, or anything that `asarray` takes.

    Examples:
        >>> eo.trunc([-1.5, 1.5])
        Tensor([-1.,  1.], dtype=float64)
    """


@elementwise("round")
def _round(g: Graph, x: Value, *scale: Value, coarse: bool) -> Value:
    if not scale:
        return x if x.dtype in dt.INTEGERS else g.Round(x.astype(inexact(x.dtype)))
    y, factor = x if x.dtype in dt.COMPLEX else x.astype(scale[0].dtype), scale[0]
    return (g.Round(y / factor) * factor if coarse else g.Round(y * factor) / factor).astype(
        x.dtype
    )


@unary(same)
def _vanished(g: Graph, x: Value) -> Value:
    if x.dtype not in dt.INEXACT:
        return g.full_like(x, 0)
    return floats.on_each_part(x, lambda part: g.Where(floats.is_infinite(part), part, part * 0))


def round(x: TensorLike, /, decimals: int = 0) -> Tensor:
    """Each element rounded to the nearest, with ties going to the even neighbour.

    Args:
        x: A tensor, or anything that `asarray` takes.
        decimals: The places to keep after the point. A negative number rounds to tens, hundreds and
            so on.

    Examples:
        >>> eo.round([0.5, 1.5, 2.5])
        Tensor([0., 2., 2.], dtype=float64)
        >>> eo.round([1234, 1250], -2)
        Tensor([1200, 1200], dtype=int64)
    """
    x, decimals = tensor(x), integer(decimals, "decimals")
    if decimals == 0 or (decimals > 0 and x.dtype not in dt.INEXACT):
        return _round(x, coarse=False)
    dtype, digits = dt.real_of(working(averaged(x.dtype))), max(decimals, -decimals)
    if digits > math.log10(np.finfo(dtype).max):  # The scale itself would be infinite.
        return positive(x) if decimals > 0 else _vanished(x)
    scale = np.array(10.0**digits, dtype)
    return _round(x, wrap(scale, x.device), coarse=decimals < 0)
