"""The methods about dtypes, copies and bytes."""

from __future__ import annotations

import math
import os
from typing import IO, TYPE_CHECKING, Any

from eagerops import _dtypes as dt
from eagerops._core.deferred import arguments, bits, xp
from eagerops._errors import InvalidTypeError, LeftOutError
from eagerops._typing import (
    Casting,
    DTypeLike,
    Order,
)

if TYPE_CHECKING:
    from eagerops._core.tensor import Tensor


class _LeftOut:
    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name
        self.__doc__ = f"Left out, since it reaches into memory. Use `x.numpy().{name}`."

    def __get__(self, instance: object, owner: type) -> Any:
        if instance is None:
            return self
        raise LeftOutError(f"ndarray.{self._name}")


class MemoryMethods:
    __slots__ = ()

    # These reach into an array's memory. To a type checker, they are not there.
    if not TYPE_CHECKING:
        base, byteswap, ctypes, data, resize = (_LeftOut() for _ in range(5))
        dump, dumps, getfield, setfield, setflags = (_LeftOut() for _ in range(5))

    @property
    def itemsize(self: Any) -> int:
        """The bytes of one element."""
        return int(self.dtype.itemsize)

    @property
    def strides(self: Any) -> tuple[int, ...]:
        """The bytes from one position to the next on each axis, if the layout were row-major.

        Unlike NumPy's, they say nothing of how the values are really stored.
        """
        shape = self.shape
        return tuple(math.prod(shape[at + 1 :]) * self.itemsize for at in range(self.ndim))

    @property
    def flags(self: Any) -> Any:
        """The flags of the array that `numpy` gives."""
        return self.numpy().flags

    def tofile(
        self: Any, fid: str | os.PathLike[str] | IO[bytes], /, sep: str = "", format: str = "%s"
    ) -> None:
        """Write the elements in row-major order, without their shape or dtype.

        Args:
            fid: A path, or a file that is open for writing.
            sep: The text between elements. With none, their bytes are written.
            format: How each element is written as text.

        Examples:
            >>> eo.arange(3).tofile("counts.txt", sep=",")
            >>> np.fromfile("counts.txt", int, sep=",")
            array([0, 1, 2])
        """
        self.numpy().tofile(fid, sep, format)

    def astype(
        self: Any,
        dtype: DTypeLike | None,
        order: Order = "K",
        casting: Casting = "unsafe",
        subok: bool = True,
        copy: bool = True,
    ) -> Tensor:
        """The values in another dtype. Floats are truncated to integers, and integers wrap around.

        This is PyTorch's `x.to(dtype)`, `x.float()` and `x.long()`.

        Args:
            dtype: The result's dtype.
            order: Ignored, since it is NumPy's choice of a layout in memory.
            casting: NumPy's rule for which casts are allowed; by default, all.
            subok: Ignored, since a tensor has no subclasses.
            copy: With False, a tensor that already has the dtype is returned itself.

        Examples:
            >>> eo.asarray([0, 255], eo.uint8).astype(eo.float32) / 255
            Tensor([0., 1.], dtype=float32)
        """
        if casting != "unsafe":
            arguments.require_cast(self.dtype, dt.as_dtype(dtype), casting)
        return xp.astype(self, dtype, copy=copy)

    def copy(self: Any, order: Order = "C") -> Tensor:
        """A tensor of the same values, with memory of its own. This is PyTorch's `clone`.

        Args:
            order: Ignored, since it is NumPy's choice of a layout in memory.
        """
        # A copy of a scalar is a scalar.
        return xp.asarray(self, copy=True) if self._family else xp.astype(self, self.dtype)

    def view(self: Any, dtype: DTypeLike | None = None, type: object = None) -> Tensor:
        """The same bytes read as another dtype. PyTorch's `x.view(shape)` is `reshape`.

        Unlike in NumPy, an assignment to the result does not change this tensor.

        Args:
            dtype: The result's dtype. If its width differs, so does the length of the last axis.
            type: Ignored, since the result is always a tensor.

        Examples:
            >>> eo.asarray([258], eo.uint16).view(eo.uint8)
            Tensor([2, 1], dtype=uint8)
        """
        if isinstance(dtype[0] if isinstance(dtype, tuple | list) and dtype else dtype, int):
            raise InvalidTypeError("view takes a dtype, as in NumPy; reshape takes a shape")
        return bits.view(self, dtype)
