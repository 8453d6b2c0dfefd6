"""The methods that give the same elements in another arrangement."""

from __future__ import annotations

from numbers import Integral
from typing import TYPE_CHECKING, Any, SupportsIndex

from eagerops._core.deferred import np, xp
from eagerops._core.user_code import is_called_by_eagerops, warn
from eagerops._errors import HabitWarning
from eagerops._typing import (
    Axes,
    Axis,
    Operand,
    Order,
    ShapeLike,
)

if TYPE_CHECKING:
    from eagerops._core.tensor import Tensor


class ShapeMethods:
    __slots__ = ()

    @property
    def T(self: Any) -> Tensor:  # noqa: N802
        """The tensor with all of its axes in reverse order. `mT` exchanges only the last two.

        Examples:
            >>> eo.zeros((2, 3, 4)).T.shape
            (4, 3, 2)
        """
        return xp.transpose(self)

    @property
    def mT(self: Any) -> Tensor:  # noqa: N802
        """The tensor with its last two axes exchanged.

        Examples:
            >>> eo.zeros((2, 3, 4)).mT.shape
            (2, 4, 3)
        """
        return xp.matrix_transpose(self)

    def reshape(
        self: Any, *shape: ShapeLike, order: Order = "C", copy: bool | None = None
    ) -> Tensor:
        """The same elements in another shape. This is also PyTorch's `view`.

        Args:
            *shape: The new lengths, one by one or in a sequence. One may be -1.
            order: "C" reads and places the elements in row-major order, and "F" in column-major
                order.
            copy: True never shares memory, and False is an error where a host tensor cannot.

        Examples:
            >>> eo.arange(6).reshape(-1, 3)
            Tensor([[0, 1, 2],
                    [3, 4, 5]], dtype=int64)
        """
        return np.reshape(self, shape[0] if len(shape) == 1 else shape, order, copy=copy)  # type: ignore[arg-type]

    def transpose(self: Any, *axes: Axes | None) -> Tensor:
        """The tensor with its axes in another order, as by PyTorch's `permute`.

        PyTorch's `x.transpose(0, 1)` is `x.swapaxes(0, 1)`. Here those are the axes in the order
        that they have, so nothing changes and a `HabitWarning` says so.

        Args:
            *axes: Every axis in its new order, one by one or in a sequence; by default, all in
                reverse.

        Examples:
            >>> eo.zeros((480, 640, 3)).transpose(2, 0, 1).shape
            (3, 480, 640)
        """
        is_whole = len(axes) == 1 and not isinstance(axes[0], Integral)
        result = np.transpose(self, axes[0] if is_whole else axes or None)  # type: ignore[arg-type]
        if len(axes) == 2 and axes in ((0, 1), (-2, -1)) and not is_called_by_eagerops():
            warn(
                f"transpose{axes} gives the axes in the order that they have, as in NumPy; write "
                f"swapaxes{axes} to exchange them, or transpose({axes}) if this is meant",
                HabitWarning,
            )
        return result

    def swapaxes(self: Any, axis1: Axis, axis2: Axis) -> Tensor:
        """The tensor with two axes exchanged. This is PyTorch's `transpose`.

        Args:
            axis1: One axis.
            axis2: The other.

        Examples:
            >>> eo.zeros((2, 3, 4)).swapaxes(0, 1).shape
            (3, 2, 4)
        """
        return xp.swapaxes(self, axis1, axis2)

    def flatten(self: Any, order: Order = "C") -> Tensor:
        """A copy of the elements in one dimension.

        PyTorch's `x.flatten(1)` is `x.reshape(x.shape[0], -1)`.

        Args:
            order: "C" reads the elements in row-major order, and "F" in column-major order.

        Examples:
            >>> eo.asarray([[1, 2], [3, 4]]).flatten("F")
            Tensor([1, 3, 2, 4], dtype=int64)
        """
        return np.reshape(self, (-1,), order, copy=True)

    def ravel(self: Any, order: Order = "C") -> Tensor:
        """The elements in one dimension, which share a host tensor's memory where they can.

        Args:
            order: "C" reads the elements in row-major order, and "F" in column-major order.

        Examples:
            >>> eo.asarray([[1, 2], [3, 4]]).ravel()
            Tensor([1, 2, 3, 4], dtype=int64)
        """
        return np.ravel(self, order)

    def squeeze(self: Any, axis: Axes | None = None) -> Tensor:
        """The tensor without axes of length 1.

        Args:
            axis: The axis or axes to drop; by default all of length 1, which drops a batch of one
                too. An axis of another length is an error, where PyTorch would leave it.

        Examples:
            >>> eo.zeros((1, 3, 1)).squeeze(-1).shape
            (1, 3)
        """
        return xp.squeeze(self, axis)

    def diagonal(self: Any, offset: SupportsIndex = 0, axis1: Axis = 0, axis2: Axis = 1) -> Tensor:
        """The elements on a diagonal of two axes, along a new last axis.

        Args:
            offset: The diagonal: 0 is the main one, and positive ones are above it.
            axis1: The axis of the rows.
            axis2: The axis of the columns.

        Examples:
            >>> eo.asarray([[1, 2], [3, 4]]).diagonal()
            Tensor([1, 4], dtype=int64)
        """
        return np.diagonal(self, offset, axis1, axis2)

    def repeat(self: Any, repeats: Operand, axis: Axis | None = None) -> Tensor:
        """Each element repeated, as by PyTorch's `repeat_interleave`.

        PyTorch's `x.repeat(2, 1)` is `eo.tile(x, (2, 1))`. Here it doubles each column.

        Args:
            repeats: One count for all, or a count for each position of the axis.
            axis: The axis that grows, or None for the flattened tensor.

        Examples:
            >>> eo.asarray([[1, 2]]).repeat(2, axis=1)
            Tensor([[1, 1, 2, 2]], dtype=int64)
        """
        return np.repeat(self, repeats, axis)
