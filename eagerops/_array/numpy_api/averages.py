"""Weighted averages, covariances and correlations."""

from __future__ import annotations

import math
from typing import Any, Literal, overload

from eagerops import _array as xp
from eagerops import _dtypes as dt
from eagerops._array.composite import axes_in, tensor, tensors
from eagerops._array.data_types import averaged, promoted
from eagerops._array.numpy_api.arguments import NO_VALUE, cast_to, given, refuse_any
from eagerops._array.numpy_api.elementwise import conjugated
from eagerops._array.numpy_api.indexing import diagonal
from eagerops._array.sizes import number, shapes_hold
from eagerops._core.symbolic import assumed, larger
from eagerops._core.tensor import Tensor, describe
from eagerops._errors import DivisionByZeroError, InvalidTypeError, InvalidValueError
from eagerops._typing import Axes, DTypeLike, Operand

__all__ = ["average", "corrcoef", "cov"]


def weights_for(x: Tensor, weights: Any, axis: Any) -> Tensor:
    """Weights in the shape of `x`, or in that of these axes, ready to broadcast against it."""
    w = tensors(x, weights)[1]
    axes = tuple(range(x.ndim)) if w.ndim == x.ndim else axes_in(axis, x.ndim)
    if w.ndim != x.ndim and axis is None:
        raise InvalidTypeError("weights of another shape need an axis")
    if not shapes_hold(lambda own, shape: own == tuple(shape[each] for each in axes), w, x):
        raise InvalidValueError(f"the weights {describe(w)} do not fit {describe(x)}")
    in_order = xp.permute_dims(w, sorted(range(w.ndim), key=axes.__getitem__))
    return xp.expand_dims(in_order, [each for each in range(x.ndim) if each not in axes])


@overload
def average(
    a: Operand,
    axis: Axes | None = None,
    weights: Operand | None = None,
    returned: Literal[False] = False,
    *,
    keepdims: bool = ...,
) -> Tensor: ...


@overload
def average(
    a: Operand,
    axis: Axes | None = None,
    weights: Operand | None = None,
    *,
    returned: Literal[True],
    keepdims: bool = ...,
) -> tuple[Tensor, Tensor]: ...


@overload
def average(
    a: Operand,
    axis: Axes | None = None,
    weights: Operand | None = None,
    returned: bool = False,
    *,
    keepdims: bool = ...,
) -> Any: ...


def average(
    a: Operand,
    axis: Axes | None = None,
    weights: Operand | None = None,
    returned: bool = False,
    *,
    keepdims: bool = NO_VALUE,
) -> Any:
    """The weighted mean.

    Args:
        a: A tensor, or anything that `asarray` takes.
        axis: The axes to average over. None is all of them.
        weights: One for each element, or for each position along `axis`. None weighs all alike.
        returned: Whether to give a pair of the mean and the sum of the weights.
        keepdims: Whether the reduced axes stay, with a length of 1.

    Raises:
        ZeroDivisionError: If the weights add up to zero.

    Examples:
        >>> np.average([1, 2, 4], weights=[2, 1, 1]).item()
        2.0
    """
    x, keepdims = tensor(a), given(keepdims, False)
    total: Any
    if weights is None:
        result = xp.mean(x, axis, keepdims=keepdims)
        total = math.prod(x.shape[each] for each in axes_in(axis, x.ndim))
    else:
        w = weights_for(x, weights, axis)
        w = cast_to(w, promoted(averaged(x.dtype), w.dtype))
        total = xp.sum(w, axis, keepdims=keepdims)
        refuse_any(total == 0, "the weights add up to zero", DivisionByZeroError)
        result = xp.sum(x * w, axis, keepdims=keepdims) / total
    return (result, xp.zeros_like(result) + total) if returned else result


def cov(
    m: Operand,
    y: Operand | None = None,
    rowvar: bool = True,
    bias: bool = False,
    ddof: int | None = None,
    fweights: Operand | None = None,
    aweights: Operand | None = None,
    *,
    dtype: DTypeLike | None = None,
) -> Tensor:
    """The covariance of each variable with each, as a matrix, or 0-d for a single variable.

    Args:
        m: The observations: a vector for one variable, or a matrix.
        y: More variables, laid out in the same way.
        rowvar: Whether each row is a variable and each column an observation, or the reverse.
        bias: Whether to divide by the number of observations, instead of by one less.
        ddof: How much less than that number to divide by. It overrides `bias`.
        fweights: How many times each observation counts, in whole numbers.
        aweights: How much each observation is trusted.
        dtype: The dtype to compute in. None is at least float64.

    Examples:
        >>> np.cov([[0, 1, 2], [4, 2, 0]])
        Tensor([[ 1., -2.],
                [-2.,  4.]], dtype=float64)
    """
    parts = tensors(m) if y is None else tensors(m, y)
    if any(x.ndim > 2 for x in parts):
        raise InvalidValueError("cov takes vectors and matrices")
    dtype = xp.result_type(*parts, dt.float64) if dtype is None else dtype
    rows = [xp.atleast_2d(x.T if x.ndim == 2 and not rowvar else x) for x in parts]
    x = cast_to(xp.concat(rows), dtype)
    lost = int(not bias) if ddof is None else ddof
    covariance: Tensor
    if fweights is None and aweights is None:
        centred = x - xp.mean(x, 1, keepdims=True)
        covariance = centred @ conjugated(centred).T / larger(x.shape[1] - number(lost), 0)
    else:
        covariance = _weighted_covariance(x, lost, fweights, aweights)
    return covariance if assumed(x.shape[0] != 1) else covariance[0, 0]


def _weighted_covariance(x: Tensor, lost: Any, fweights: Any, aweights: Any) -> Tensor:
    w = xp.ones(x.shape[1], dt.real_of(x.dtype), device=x.device)
    counts, trusts = (
        w if each is None else cast_to(weights_for(w, each, 0), w.dtype)
        for each in (fweights, aweights)
    )
    refuse_any((counts < 0) | (trusts < 0), "weights cannot be negative")
    refuse_any(counts != xp.round(counts), "fweights must be whole numbers", InvalidTypeError)
    w = counts * trusts
    total = xp.sum(w)
    centred = x - xp.sum(x * w, 1, keepdims=True) / total
    freedom = xp.maximum(total - lost * xp.sum(w * trusts) / total, 0)
    return centred @ conjugated(centred * w).T / freedom


def corrcoef(
    x: Operand, y: Operand | None = None, rowvar: bool = True, *, dtype: DTypeLike | None = None
) -> Tensor:
    """Pearson's correlation of each variable with each, from -1 to 1.

    Args:
        x: The observations: a vector for one variable, or a matrix.
        y: More variables, laid out in the same way.
        rowvar: Whether each row is a variable and each column an observation, or the reverse.
        dtype: The dtype to compute in. None is at least float64.

    Examples:
        >>> np.corrcoef([0, 1, 2], [4, 2, 0])
        Tensor([[ 1., -1.],
                [-1.,  1.]], dtype=float64)
    """
    covariance = cov(x, y, rowvar, dtype=dtype)
    if not covariance.ndim:
        return covariance / covariance
    spread = xp.sqrt(xp.real(diagonal(covariance)))
    correlation = covariance / spread[:, None] / spread
    return correlation if correlation.dtype in dt.COMPLEX else xp.clip(correlation, -1, 1)
