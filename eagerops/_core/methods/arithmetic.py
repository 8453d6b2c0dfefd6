"""The methods that compute on elements, and the parts of complex numbers."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, SupportsIndex, TypedDict, Unpack

from eagerops import _dtypes as dt
from eagerops._core.deferred import np, xp
from eagerops._errors import InvalidTypeError
from eagerops._typing import (
    Axis,
    Casting,
    DTypeLike,
    Operand,
)

if TYPE_CHECKING:
    from eagerops._core.tensor import Tensor


class ClipOptions(TypedDict, total=False):
    dtype: DTypeLike | None
    casting: Casting
    where: Operand


class ArithmeticMethods:
    __slots__ = ()

    @property
    def real(self: Any) -> Tensor:
        """The real part of each element. It can be assigned to.

        Examples:
            >>> eo.asarray([1 + 2j]).real
            Tensor([1.], dtype=float64)
        """
        return np.real(self)

    @real.setter
    def real(self: Any, value: Operand) -> None:
        _assign_part(self, 0, value)

    @property
    def imag(self: Any) -> Tensor:
        """The imaginary part of each element. That of a complex tensor can be assigned to.

        Examples:
            >>> eo.asarray([1 + 2j]).imag
            Tensor([2.], dtype=float64)
        """
        return np.imag(self)

    @imag.setter
    def imag(self: Any, value: Operand) -> None:
        _assign_part(self, 1, value)

    def clip(
        self: Any,
        min: Operand | None = None,
        max: Operand | None = None,
        out: Tensor | dt.Array | None = None,
        **kwargs: Unpack[ClipOptions],
    ) -> Tensor:
        """The values limited to a range. This is PyTorch's `clamp`.

        Args:
            min: The lower bounds, or None for no bound.
            max: The upper bounds, or None for no bound.
            out: A tensor to assign the result to, which is then returned.
            **kwargs: `dtype`, or else `casting` and `where`, as for NumPy's ufuncs.

        Examples:
            >>> eo.asarray([-3, 100, 300]).clip(0, 255)
            Tensor([  0, 100, 255], dtype=int64)
        """
        return np.clip(self, min, max, out, **kwargs)

    def round(self: Any, decimals: int = 0, out: Tensor | dt.Array | None = None) -> Tensor:
        """Each element rounded to the nearest, with ties going to the even neighbour.

        Args:
            decimals: The places to keep after the point. A negative number rounds to tens, hundreds
                and so on.
            out: A tensor to assign the result to, which is then returned.

        Examples:
            >>> eo.asarray([0.5, 1.5, 2.6]).round()
            Tensor([0., 2., 3.], dtype=float64)
        """
        return np.round(self, decimals, out)

    def conj(self: Any) -> Tensor:
        """The complex conjugate of each element. Real numbers stay as they are."""
        # Of a real tensor, NumPy's method gives a view and keeps bools, unlike its function.
        return xp.conj(self) if self.dtype in dt.COMPLEX else xp.expand_dims(self, ())

    conjugate = conj
    """NumPy's other name for `conj`."""

    def dot(self: Any, other: Operand, /, out: Tensor | dt.Array | None = None) -> Tensor:
        """The inner product of vectors, or the matrix product of matrices, as by `eo.dot`.

        Args:
            other: The right operand.
            out: A tensor to assign the result to, which is then returned.

        Examples:
            >>> eo.asarray([1, 2]).dot([3, 4])
            Tensor(11, dtype=int64)
        """
        return np.dot(self, other, out)

    def trace(
        self: Any,
        offset: SupportsIndex = 0,
        axis1: Axis = 0,
        axis2: Axis = 1,
        dtype: DTypeLike | None = None,
        out: Tensor | dt.Array | None = None,
    ) -> Tensor:
        """The sum along a diagonal of two axes.

        Args:
            offset: The diagonal: 0 is the main one, and positive ones are above it.
            axis1: The axis of the rows.
            axis2: The axis of the columns.
            dtype: The result's dtype, as for `sum`.
            out: A tensor to assign the result to, which is then returned.

        Examples:
            >>> eo.asarray([[1, 2], [3, 4]]).trace()
            Tensor(5, dtype=int64)
        """
        return np.trace(self, offset, axis1, axis2, dtype, out)


def _assign_part(x: Tensor, part: int, value: Any) -> None:
    if x.dtype not in dt.COMPLEX and part:
        raise InvalidTypeError("a real tensor has no imaginary part to assign to")
    # Only the other part is read, since `x.imag *= 2` puts back a write that `x` has missed.
    parts = xp.stack([x.real if part else x.imag] * 2, -1)
    parts[..., part] = value
    x[...] = (parts.view(x.dtype) if x.dtype in dt.COMPLEX else parts)[..., 0]
