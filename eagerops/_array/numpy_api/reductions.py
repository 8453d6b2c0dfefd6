"""Reductions and running totals."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from eagerops import _array as xp
from eagerops import _dtypes as dt
from eagerops._array.composite import tensor, tensors
from eagerops._array.data_types import averaged, working
from eagerops._array.numpy_api import binary_ufuncs
from eagerops._array.numpy_api.argument_types import Destination
from eagerops._array.numpy_api.arguments import NO_VALUE, cast_to, given, into
from eagerops._core.tensor import Tensor
from eagerops._errors import InvalidValueError
from eagerops._typing import Axes, Axis, DTypeLike, Operand

__all__ = [
    "all",
    "amax",
    "amin",
    "any",
    "argmax",
    "argmin",
    "count_nonzero",
    "cumprod",
    "cumsum",
    "cumulative_prod",
    "cumulative_sum",
    "max",
    "mean",
    "min",
    "prod",
    "ptp",
    "std",
    "sum",
    "var",
]


def _is_plain(out: Any, initial: Any, where: Any) -> bool:
    return out is None and initial is NO_VALUE and (where is NO_VALUE or where is True)


def sum(
    a: Operand,
    axis: Axes | None = None,
    dtype: DTypeLike | None = None,
    out: Destination | None = None,
    keepdims: bool = NO_VALUE,
    initial: Operand = NO_VALUE,
    where: Operand = NO_VALUE,
) -> Tensor:
    """The sum of the elements over some axes.

    Args:
        a: A tensor, or anything that `asarray` takes.
        axis: The axes to reduce. None is all of them.
        dtype: The dtype to compute in. None is that of the input, but 64 bits for integers and
            bools.
        out: A tensor to assign the result to, which is then returned.
        keepdims: Whether the reduced axes stay, with a length of 1.
        initial: One more value that takes part in every result.
        where: A mask of the elements that take part.

    Examples:
        >>> np.sum([[1, 2], [3, 4]], axis=0)
        Tensor([4, 6], dtype=int64)
    """
    if _is_plain(out, initial, where):
        return xp.sum(tensor(a), axis, dtype=dtype, keepdims=given(keepdims, False))
    return binary_ufuncs.add.reduce(
        a, axis, dtype, out, given(keepdims, False), initial, given(where, True)
    )


def prod(
    a: Operand,
    axis: Axes | None = None,
    dtype: DTypeLike | None = None,
    out: Destination | None = None,
    keepdims: bool = NO_VALUE,
    initial: Operand = NO_VALUE,
    where: Operand = NO_VALUE,
) -> Tensor:
    """The product of the elements over some axes.

    Args:
        a: A tensor, or anything that `asarray` takes.
        axis: The axes to reduce. None is all of them.
        dtype: The dtype to compute in. None is that of the input, but 64 bits for integers and
            bools.
        out: A tensor to assign the result to, which is then returned.
        keepdims: Whether the reduced axes stay, with a length of 1.
        initial: One more value that takes part in every result.
        where: A mask of the elements that take part.

    Examples:
        >>> np.prod([[1, 2], [3, 4]], axis=1)
        Tensor([ 2, 12], dtype=int64)
    """
    if _is_plain(out, initial, where):
        return xp.prod(tensor(a), axis, dtype=dtype, keepdims=given(keepdims, False))
    return binary_ufuncs.multiply.reduce(
        a, axis, dtype, out, given(keepdims, False), initial, given(where, True)
    )


def max(
    a: Operand,
    axis: Axes | None = None,
    out: Destination | None = None,
    keepdims: bool = NO_VALUE,
    initial: Operand = NO_VALUE,
    where: Operand = NO_VALUE,
) -> Tensor:
    """The greatest element over some axes. If there is a NaN, that is the result.

    Args:
        a: A tensor, or anything that `asarray` takes.
        axis: The axes to reduce. None is all of them.
        out: A tensor to assign the result to, which is then returned.
        keepdims: Whether the reduced axes stay, with a length of 1.
        initial: One more value that takes part in every result.
        where: A mask of the elements that take part. It needs `initial`.

    Examples:
        >>> np.max([[1, 5], [3, 2]], axis=1, keepdims=True)
        Tensor([[5],
                [3]], dtype=int64)
    """
    if _is_plain(out, initial, where):
        return xp.max(tensor(a), axis, keepdims=given(keepdims, False))
    return binary_ufuncs.maximum.reduce(
        a, axis, None, out, given(keepdims, False), initial, given(where, True)
    )


def min(
    a: Operand,
    axis: Axes | None = None,
    out: Destination | None = None,
    keepdims: bool = NO_VALUE,
    initial: Operand = NO_VALUE,
    where: Operand = NO_VALUE,
) -> Tensor:
    """The least element over some axes. If there is a NaN, that is the result.

    Args:
        a: A tensor, or anything that `asarray` takes.
        axis: The axes to reduce. None is all of them.
        out: A tensor to assign the result to, which is then returned.
        keepdims: Whether the reduced axes stay, with a length of 1.
        initial: One more value that takes part in every result.
        where: A mask of the elements that take part. It needs `initial`.

    Examples:
        >>> np.min([[1, 5], [3, 2]], axis=0)
        Tensor([1, 2], dtype=int64)
    """
    if _is_plain(out, initial, where):
        return xp.min(tensor(a), axis, keepdims=given(keepdims, False))
    return binary_ufuncs.minimum.reduce(
        a, axis, None, out, given(keepdims, False), initial, given(where, True)
    )


amax = max
"""Another name for `max`."""
amin = min
"""Another name for `min`."""


def ptp(
    a: Operand, axis: Axes | None = None, out: Destination | None = None, keepdims: bool = NO_VALUE
) -> Tensor:
    """The greatest element less the least, over some axes.

    Args:
        a: A tensor, or anything that `asarray` takes.
        axis: The axes to reduce. None is all of them.
        out: A tensor to assign the result to, which is then returned.
        keepdims: Whether the reduced axes stay, with a length of 1.

    Examples:
        >>> np.ptp([3, 9, 4]).item()
        6
    """
    return into(out, max(a, axis, keepdims=keepdims) - min(a, axis, keepdims=keepdims))


def all(
    a: Operand,
    axis: Axes | None = None,
    out: Destination | None = None,
    keepdims: bool = NO_VALUE,
    *,
    where: Operand = NO_VALUE,
) -> Tensor:
    """Whether every element over some axes is true, or not zero.

    Args:
        a: A tensor, or anything that `asarray` takes.
        axis: The axes to reduce. None is all of them.
        out: A tensor to assign the result to, which is then returned.
        keepdims: Whether the reduced axes stay, with a length of 1.
        where: A mask of the elements that take part.

    Examples:
        >>> np.all([[1, 0], [1, 1]], axis=1)
        Tensor([False,  True], dtype=bool)
    """
    x = tensor(a) if given(where, True) is True else xp.where(where, tensor(a), True)
    return into(out, xp.all(x, axis, keepdims=given(keepdims, False)))


def any(
    a: Operand,
    axis: Axes | None = None,
    out: Destination | None = None,
    keepdims: bool = NO_VALUE,
    *,
    where: Operand = NO_VALUE,
) -> Tensor:
    """Whether any element over some axes is true, or not zero.

    Args:
        a: A tensor, or anything that `asarray` takes.
        axis: The axes to reduce. None is all of them.
        out: A tensor to assign the result to, which is then returned.
        keepdims: Whether the reduced axes stay, with a length of 1.
        where: A mask of the elements that take part.

    Examples:
        >>> np.any([[0, 0], [0, 1]], axis=1)
        Tensor([False,  True], dtype=bool)
    """
    x = tensor(a) if given(where, True) is True else xp.where(where, tensor(a), False)
    return into(out, xp.any(x, axis, keepdims=given(keepdims, False)))


def count_nonzero(a: Operand, axis: Axes | None = None, *, keepdims: bool = False) -> Tensor:
    """How many elements over some axes are true, or not zero.

    Args:
        a: A tensor, or anything that `asarray` takes.
        axis: The axes to reduce. None is all of them.
        keepdims: Whether the reduced axes stay, with a length of 1.

    Examples:
        >>> np.count_nonzero([[0, 7], [3, 1]], axis=1)
        Tensor([1, 2], dtype=int64)
    """
    return xp.count_nonzero(tensor(a), axis, keepdims=keepdims)


def _count(x: Tensor, axis: Any, keepdims: Any, where: Any) -> Tensor:
    return count_nonzero(
        xp.broadcast_to(tensors(x, where)[1], x.shape), axis, keepdims=given(keepdims, False)
    )


def mean(
    a: Operand,
    axis: Axes | None = None,
    dtype: DTypeLike | None = None,
    out: Destination | None = None,
    keepdims: bool = NO_VALUE,
    *,
    where: Operand = NO_VALUE,
) -> Tensor:
    """The mean of the elements over some axes.

    Args:
        a: A tensor, or anything that `asarray` takes.
        axis: The axes to reduce. None is all of them.
        dtype: The dtype of the result. None is that of the input, but float64 for integers and
            bools.
        out: A tensor to assign the result to, which is then returned.
        keepdims: Whether the reduced axes stay, with a length of 1.
        where: A mask of the elements that take part.

    Examples:
        >>> np.mean([[1, 2], [3, 4]], axis=0)
        Tensor([2., 3.], dtype=float64)
    """
    x = tensor(a)
    if given(where, True) is True:
        return into(out, xp.mean(x, axis, dtype=dtype, keepdims=given(keepdims, False)), "unsafe")
    wanted = averaged(x.dtype) if dtype is None else dt.as_dtype(dtype)
    total = sum(x, axis, working(wanted), keepdims=keepdims, where=where)
    return into(out, cast_to(total / _count(x, axis, keepdims, where), wanted), "unsafe")


def var(
    a: Operand,
    axis: Axes | None = None,
    dtype: DTypeLike | None = None,
    out: Destination | None = None,
    ddof: float = 0,
    keepdims: bool = NO_VALUE,
    *,
    where: Operand = NO_VALUE,
    mean: Operand = NO_VALUE,
    correction: float = NO_VALUE,
) -> Tensor:
    """The variance over some axes: the mean squared distance from the mean.

    Args:
        a: A tensor, or anything that `asarray` takes.
        axis: The axes to reduce. None is all of them.
        dtype: The dtype of the result. None is that of the input, but float64 for integers and
            bools.
        out: A tensor to assign the result to, which is then returned.
        ddof: The sum of squares is divided by the count less this. 1 gives a sample's estimate.
        keepdims: Whether the reduced axes stay, with a length of 1.
        where: A mask of the elements that take part.
        mean: The mean, with the reduced axes kept, if it is known already.
        correction: Another name for `ddof`.

    Examples:
        >>> np.var([1, 3]).item(), np.var([1, 3], ddof=1).item()
        (1.0, 2.0)
    """
    return into(
        out, _spread(xp.var, a, axis, dtype, ddof, keepdims, where, mean, correction), "unsafe"
    )


def std(
    a: Operand,
    axis: Axes | None = None,
    dtype: DTypeLike | None = None,
    out: Destination | None = None,
    ddof: float = 0,
    keepdims: bool = NO_VALUE,
    *,
    where: Operand = NO_VALUE,
    mean: Operand = NO_VALUE,
    correction: float = NO_VALUE,
) -> Tensor:
    """The standard deviation over some axes, which is the root of `var`.

    Args:
        a: A tensor, or anything that `asarray` takes.
        axis: The axes to reduce. None is all of them.
        dtype: The dtype of the result. None is that of the input, but float64 for integers and
            bools.
        out: A tensor to assign the result to, which is then returned.
        ddof: The sum of squares is divided by the count less this. 1 gives a sample's estimate.
        keepdims: Whether the reduced axes stay, with a length of 1.
        where: A mask of the elements that take part.
        mean: The mean, with the reduced axes kept, if it is known already.
        correction: Another name for `ddof`.

    Examples:
        >>> np.std([[1, 5], [2, 2]], axis=1)
        Tensor([2., 0.], dtype=float64)
    """
    return into(
        out, _spread(xp.std, a, axis, dtype, ddof, keepdims, where, mean, correction), "unsafe"
    )


def _spread(
    plain: Callable[..., Tensor],
    a: Any,
    axis: Any,
    dtype: Any,
    ddof: Any,
    keepdims: Any,
    where: Any,
    centre: Any,
    correction: Any,
) -> Tensor:
    if correction is not NO_VALUE and ddof:
        raise InvalidValueError("correction is another name for ddof; give only one")
    x, lost, where = tensor(a), given(correction, ddof), given(where, True)
    x = x if x.dtype in dt.COMPLEX else cast_to(x, dtype)
    wanted = dt.real_of(averaged(x.dtype)) if dtype is None else dtype
    if where is True and centre is NO_VALUE:
        return cast_to(plain(x, axis, ddof=lost, keepdims=given(keepdims, False)), wanted)
    x = cast_to(x, working(averaged(x.dtype)))
    centre = mean(x, axis, keepdims=True, where=where) if centre is NO_VALUE else centre
    squares = sum(abs(x - centre) ** 2, axis, keepdims=keepdims, where=where)
    variance = squares / xp.maximum(_count(x, axis, keepdims, where) - lost, 0)
    return cast_to(xp.sqrt(variance) if plain is xp.std else variance, wanted)


def argmax(
    a: Operand,
    axis: Axis | None = None,
    out: Destination | None = None,
    *,
    keepdims: bool = NO_VALUE,
) -> Tensor:
    """The index of the first greatest element, or of the first NaN.

    Args:
        a: A tensor, or anything that `asarray` takes.
        axis: The axis to work along. None flattens the tensor first.
        out: A tensor to assign the result to, which is then returned.
        keepdims: Whether the reduced axes stay, with a length of 1.

    Examples:
        >>> np.argmax([[1, 5, 5], [3, 2, 0]], axis=1)
        Tensor([1, 0], dtype=int64)
    """
    return into(out, xp.argmax(tensor(a), axis, keepdims=given(keepdims, False)))


def argmin(
    a: Operand,
    axis: Axis | None = None,
    out: Destination | None = None,
    *,
    keepdims: bool = NO_VALUE,
) -> Tensor:
    """The index of the first least element, or of the first NaN.

    Args:
        a: A tensor, or anything that `asarray` takes.
        axis: The axis to work along. None flattens the tensor first.
        out: A tensor to assign the result to, which is then returned.
        keepdims: Whether the reduced axes stay, with a length of 1.

    Examples:
        >>> np.argmin([[1, 5], [3, 0]]).item()
        3
    """
    return into(out, xp.argmin(tensor(a), axis, keepdims=given(keepdims, False)))


def cumsum(
    a: Operand,
    axis: Axis | None = None,
    dtype: DTypeLike | None = None,
    out: Destination | None = None,
) -> Tensor:
    """The running sums along an axis.

    Args:
        a: A tensor, or anything that `asarray` takes.
        axis: The axis to work along. None flattens the tensor first.
        dtype: The dtype to compute in. None is that of the input, but 64 bits for integers and
            bools.
        out: A tensor to assign the result to, which is then returned.

    Examples:
        >>> np.cumsum([1, 2, 3])
        Tensor([1, 3, 6], dtype=int64)
    """
    return into(out, xp.cumsum(tensor(a), axis, dtype), "unsafe")


def cumprod(
    a: Operand,
    axis: Axis | None = None,
    dtype: DTypeLike | None = None,
    out: Destination | None = None,
) -> Tensor:
    """The running products along an axis.

    Args:
        a: A tensor, or anything that `asarray` takes.
        axis: The axis to work along. None flattens the tensor first.
        dtype: The dtype to compute in. None is that of the input, but 64 bits for integers and
            bools.
        out: A tensor to assign the result to, which is then returned.

    Examples:
        >>> np.cumprod([2, 3, 4])
        Tensor([ 2,  6, 24], dtype=int64)
    """
    return into(out, xp.cumprod(tensor(a), axis, dtype), "unsafe")


def cumulative_sum(
    x: Operand,
    /,
    *,
    axis: Axis | None = None,
    dtype: DTypeLike | None = None,
    out: Destination | None = None,
    include_initial: bool = False,
) -> Tensor:
    """The running sums along an axis, in the Array API's form.

    Args:
        x: A tensor, or anything that `asarray` takes.
        axis: The axis to work along. It can be left out only for a vector.
        dtype: The dtype to compute in. None is that of the input, but 64 bits for integers and
            bools.
        out: A tensor to assign the result to, which is then returned.
        include_initial: Whether the result starts with that of no elements, and so is one longer.

    Examples:
        >>> np.cumulative_sum([1, 2, 3], include_initial=True)
        Tensor([0, 1, 3, 6], dtype=int64)
    """
    return into(
        out,
        xp.cumulative_sum(tensor(x), axis=axis, dtype=dtype, include_initial=include_initial),
        "unsafe",
    )


def cumulative_prod(
    x: Operand,
    /,
    *,
    axis: Axis | None = None,
    dtype: DTypeLike | None = None,
    out: Destination | None = None,
    include_initial: bool = False,
) -> Tensor:
    """The running products along an axis, in the Array API's form.

    Args:
        x: A tensor, or anything that `asarray` takes.
        axis: The axis to work along. It can be left out only for a vector.
        dtype: The dtype to compute in. None is that of the input, but 64 bits for integers and
            bools.
        out: A tensor to assign the result to, which is then returned.
        include_initial: Whether the result starts with that of no elements, and so is one longer.

    Examples:
        >>> np.cumulative_prod([2, 3, 4], include_initial=True)
        Tensor([ 1,  2,  6, 24], dtype=int64)
    """
    return into(
        out,
        xp.cumulative_prod(tensor(x), axis=axis, dtype=dtype, include_initial=include_initial),
        "unsafe",
    )
