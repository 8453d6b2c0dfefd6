"""The methods that reduce or accumulate along axes."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, TypedDict, Unpack

from eagerops import _dtypes as dt
from eagerops._core.deferred import np
from eagerops._typing import (
    Axes,
    Axis,
    DTypeLike,
    Operand,
)

if TYPE_CHECKING:
    from eagerops._core.tensor import Tensor


class Masked(TypedDict, total=False):
    where: Operand


class MaskedWithInitial(Masked, total=False):
    initial: Operand


class MaskedWithMean(Masked, total=False):
    mean: Operand
    correction: float


class ReductionMethods:
    __slots__ = ()

    def sum(
        self: Any,
        axis: Axes | None = None,
        dtype: DTypeLike | None = None,
        out: Tensor | dt.Array | None = None,
        keepdims: bool = False,
        *args: Operand,
        **kwargs: Unpack[MaskedWithInitial],
    ) -> Tensor:
        """The sum of the elements. Over all axes it is a tensor of no dimensions.

        Args:
            axis: The axis or axes to reduce; by default, all. This is PyTorch's `dim`.
            dtype: The result's dtype. By default integers and bools give 64-bit integers, and
                floats keep their dtype.
            out: A tensor to assign the result to, which is then returned.
            keepdims: Whether the reduced axes stay, with length 1.
            *args: `initial` and `where`, by position.
            **kwargs: `initial`, a value to start from, and `where`, a mask of the elements that
                count.

        Examples:
            >>> x = eo.asarray([[1, 2], [3, 4]])
            >>> x.sum(1, keepdims=True)
            Tensor([[3],
                    [7]], dtype=int64)
            >>> x.sum(where=x > 2)
            Tensor(7, dtype=int64)
        """
        return np.sum(self, axis, dtype, out, keepdims, *args, **kwargs)

    def prod(
        self: Any,
        axis: Axes | None = None,
        dtype: DTypeLike | None = None,
        out: Tensor | dt.Array | None = None,
        keepdims: bool = False,
        *args: Operand,
        **kwargs: Unpack[MaskedWithInitial],
    ) -> Tensor:
        """The product of the elements.

        Args:
            axis: The axis or axes to reduce; by default, all. This is PyTorch's `dim`.
            dtype: The result's dtype. By default integers and bools give 64-bit integers, and
                floats keep their dtype.
            out: A tensor to assign the result to, which is then returned.
            keepdims: Whether the reduced axes stay, with length 1.
            *args: `initial` and `where`, by position.
            **kwargs: `initial`, a value to start from, and `where`, a mask of the elements that
                count.

        Examples:
            >>> eo.asarray([[1, 2], [3, 4]]).prod(0)
            Tensor([3, 8], dtype=int64)
        """
        return np.prod(self, axis, dtype, out, keepdims, *args, **kwargs)

    def mean(
        self: Any,
        axis: Axes | None = None,
        dtype: DTypeLike | None = None,
        out: Tensor | dt.Array | None = None,
        keepdims: bool = False,
        **kwargs: Unpack[Masked],
    ) -> Tensor:
        """The mean of the elements. That of none is NaN, without NumPy's warning.

        Args:
            axis: The axis or axes to reduce; by default, all. This is PyTorch's `dim`.
            dtype: The result's dtype. By default integers and bools give float64, and floats keep
                theirs.
            out: A tensor to assign the result to, which is then returned.
            keepdims: Whether the reduced axes stay, with length 1.
            **kwargs: `where`, a mask of the elements that count.

        Examples:
            >>> eo.asarray([[1, 2], [3, 4]]).mean(0)
            Tensor([2., 3.], dtype=float64)
        """
        return np.mean(self, axis, dtype, out, keepdims, **kwargs)

    def std(
        self: Any,
        axis: Axes | None = None,
        dtype: DTypeLike | None = None,
        out: Tensor | dt.Array | None = None,
        ddof: float = 0,
        keepdims: bool = False,
        **kwargs: Unpack[MaskedWithMean],
    ) -> Tensor:
        """The standard deviation, which is the square root of `var`.

        Args:
            axis: The axis or axes to reduce; by default, all. This is PyTorch's `dim`.
            dtype: The result's dtype, as for `mean`.
            out: A tensor to assign the result to, which is then returned.
            ddof: What is taken off the number of elements before dividing by it. The default is
                NumPy's 0; PyTorch's is 1.
            keepdims: Whether the reduced axes stay, with length 1.
            **kwargs: `where`, a mask of the elements that count; `mean`, if it is already known;
                and `correction`, another name for `ddof`.

        Examples:
            >>> eo.asarray([2, 8]).std()
            Tensor(3., dtype=float64)
        """
        return np.std(self, axis, dtype, out, ddof, keepdims, **kwargs)

    def var(
        self: Any,
        axis: Axes | None = None,
        dtype: DTypeLike | None = None,
        out: Tensor | dt.Array | None = None,
        ddof: float = 0,
        keepdims: bool = False,
        **kwargs: Unpack[MaskedWithMean],
    ) -> Tensor:
        """The variance: the mean of the squared distances from the mean.

        Args:
            axis: The axis or axes to reduce; by default, all. This is PyTorch's `dim`.
            dtype: The result's dtype, as for `mean`.
            out: A tensor to assign the result to, which is then returned.
            ddof: What is taken off the number of elements before dividing by it. The default is
                NumPy's 0; PyTorch's is 1.
            keepdims: Whether the reduced axes stay, with length 1.
            **kwargs: `where`, `mean` and `correction`, as for `std`.

        Examples:
            >>> eo.asarray([1, 3]).var(ddof=1)
            Tensor(2., dtype=float64)
        """
        return np.var(self, axis, dtype, out, ddof, keepdims, **kwargs)

    def max(
        self: Any,
        axis: Axes | None = None,
        out: Tensor | dt.Array | None = None,
        keepdims: bool = False,
        *args: Operand,
        **kwargs: Unpack[MaskedWithInitial],
    ) -> Tensor:
        """The greatest element, or NaN if there is one.

        It gives the values alone, so `x.max(1)[0]` is that of the first row. PyTorch's pair is
        `x.max(1), x.argmax(1)`.

        Args:
            axis: The axis or axes to reduce; by default, all. This is PyTorch's `dim`.
            out: A tensor to assign the result to, which is then returned.
            keepdims: Whether the reduced axes stay, with length 1.
            *args: `initial` and `where`, by position.
            **kwargs: `initial`, a value to start from, and `where`, a mask of the elements that
                count.

        Examples:
            >>> eo.asarray([[1, 9], [7, 3]]).max(1)
            Tensor([9, 7], dtype=int64)
        """
        return np.max(self, axis, out, keepdims, *args, **kwargs)

    def min(
        self: Any,
        axis: Axes | None = None,
        out: Tensor | dt.Array | None = None,
        keepdims: bool = False,
        *args: Operand,
        **kwargs: Unpack[MaskedWithInitial],
    ) -> Tensor:
        """The least element, or NaN if there is one.

        It gives the values alone, so `x.min(1)[0]` is that of the first row. PyTorch's pair is
        `x.min(1), x.argmin(1)`.

        Args:
            axis: The axis or axes to reduce; by default, all. This is PyTorch's `dim`.
            out: A tensor to assign the result to, which is then returned.
            keepdims: Whether the reduced axes stay, with length 1.
            *args: `initial` and `where`, by position.
            **kwargs: `initial`, a value to start from, and `where`, a mask of the elements that
                count.

        Examples:
            >>> eo.asarray([[1, 9], [7, 3]]).min(1)
            Tensor([1, 3], dtype=int64)
        """
        return np.min(self, axis, out, keepdims, *args, **kwargs)

    def all(
        self: Any,
        axis: Axes | None = None,
        out: Tensor | dt.Array | None = None,
        keepdims: bool = False,
        **kwargs: Unpack[Masked],
    ) -> Tensor:
        """Whether every element is true, which any number but zero is.

        Args:
            axis: The axis or axes to reduce; by default, all. This is PyTorch's `dim`.
            out: A tensor to assign the result to, which is then returned.
            keepdims: Whether the reduced axes stay, with length 1.
            **kwargs: `where`, a mask of the elements that count.

        Examples:
            >>> eo.asarray([[2, 1], [1, 0]]).all(1)
            Tensor([ True, False], dtype=bool)
        """
        return np.all(self, axis, out, keepdims, **kwargs)

    def any(
        self: Any,
        axis: Axes | None = None,
        out: Tensor | dt.Array | None = None,
        keepdims: bool = False,
        **kwargs: Unpack[Masked],
    ) -> Tensor:
        """Whether any element is true, which any number but zero is.

        Args:
            axis: The axis or axes to reduce; by default, all. This is PyTorch's `dim`.
            out: A tensor to assign the result to, which is then returned.
            keepdims: Whether the reduced axes stay, with length 1.
            **kwargs: `where`, a mask of the elements that count.

        Examples:
            >>> eo.asarray([[0, 1], [0, 0]]).any(1)
            Tensor([ True, False], dtype=bool)
        """
        return np.any(self, axis, out, keepdims, **kwargs)

    def argmax(
        self: Any,
        axis: Axis | None = None,
        out: Tensor | dt.Array | None = None,
        *,
        keepdims: bool = False,
    ) -> Tensor:
        """The index of the first greatest element, or of the first NaN, as int64.

        Args:
            axis: The axis to search, or None for the flattened tensor.
            out: A tensor to assign the result to, which is then returned.
            keepdims: Whether the reduced axes stay, with length 1.

        Examples:
            >>> eo.asarray([[1, 9, 2], [7, 3, 7]]).argmax(-1)
            Tensor([1, 0], dtype=int64)
        """
        return np.argmax(self, axis, out, keepdims=keepdims)

    def argmin(
        self: Any,
        axis: Axis | None = None,
        out: Tensor | dt.Array | None = None,
        *,
        keepdims: bool = False,
    ) -> Tensor:
        """The index of the first least element, or of the first NaN, as int64.

        Args:
            axis: The axis to search, or None for the flattened tensor.
            out: A tensor to assign the result to, which is then returned.
            keepdims: Whether the reduced axes stay, with length 1.

        Examples:
            >>> eo.asarray([4, 1, 1]).argmin()
            Tensor(1, dtype=int64)
        """
        return np.argmin(self, axis, out, keepdims=keepdims)

    def cumsum(
        self: Any,
        axis: Axis | None = None,
        dtype: DTypeLike | None = None,
        out: Tensor | dt.Array | None = None,
    ) -> Tensor:
        """Running sums along an axis.

        Args:
            axis: The axis, or None for the flattened tensor.
            dtype: The result's dtype. By default integers and bools give 64-bit integers, and
                floats keep their dtype.
            out: A tensor to assign the result to, which is then returned.

        Examples:
            >>> eo.asarray([[0, 1, 1], [1, 1, 1]]).cumsum(1)
            Tensor([[0, 1, 2],
                    [1, 2, 3]], dtype=int64)
        """
        return np.cumsum(self, axis, dtype, out)

    def cumprod(
        self: Any,
        axis: Axis | None = None,
        dtype: DTypeLike | None = None,
        out: Tensor | dt.Array | None = None,
    ) -> Tensor:
        """Running products along an axis.

        Args:
            axis: The axis, or None for the flattened tensor.
            dtype: The result's dtype. By default integers and bools give 64-bit integers, and
                floats keep their dtype.
            out: A tensor to assign the result to, which is then returned.

        Examples:
            >>> eo.asarray([2, 3, 4]).cumprod()
            Tensor([ 2,  6, 24], dtype=int64)
        """
        return np.cumprod(self, axis, dtype, out)
