"""The methods that find, choose, order and replace elements."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Literal, SupportsIndex

from eagerops import _dtypes as dt
from eagerops._core.deferred import np, sizes
from eagerops._core.methods.flat import Flat
from eagerops._errors import InvalidValueError
from eagerops._typing import (
    Axis,
    IndexMode,
    Operand,
    Side,
    SortKind,
    TensorLike,
)

if TYPE_CHECKING:
    from eagerops._core.tensor import Tensor


class SelectionMethods:
    __slots__ = ()

    @property
    def flat(self: Any) -> Flat:
        """The elements in row-major order, to read, to assign to or to loop over.

        Examples:
            >>> x = eo.zeros((2, 2), eo.int64)
            >>> x.flat[::3] = 1
            >>> x
            Tensor([[1, 0],
                    [0, 1]], dtype=int64)
        """
        return Flat(self)

    @flat.setter
    def flat(self: Any, value: TensorLike) -> None:
        Flat(self)[:] = value

    def take(
        self: Any,
        indices: Operand,
        axis: Axis | None = None,
        out: Tensor | dt.Array | None = None,
        mode: IndexMode = "raise",
    ) -> Tensor:
        """The elements at `indices` along an axis. This is PyTorch's `index_select`.

        Args:
            indices: Integers in any shape, which replaces the axis.
            axis: The axis to take from, or None for the flattened tensor.
            out: A tensor to assign the result to, which is then returned.
            mode: For an index out of bounds, "raise" is an error, "wrap" goes round, and "clip"
                takes the nearest end.

        Examples:
            >>> eo.asarray([10, 20, 30]).take([0, 4], mode="wrap")
            Tensor([10, 20], dtype=int64)
        """
        return np.take(self, indices, axis, out, mode)

    def choose(
        self: Any,
        choices: Sequence[TensorLike] | Tensor | dt.Array,
        out: Tensor | dt.Array | None = None,
        mode: IndexMode = "raise",
    ) -> Tensor:
        """For each integer of this tensor, the element in its place of the choice that it numbers.

        Args:
            choices: A sequence of tensors, which are broadcast with this one.
            out: A tensor to assign the result to, which is then returned.
            mode: For an index out of bounds, "raise" is an error, "wrap" goes round, and "clip"
                takes the nearest end.

        Examples:
            >>> eo.asarray([1, 0]).choose([[1, 2], [10, 20]])
            Tensor([10,  2], dtype=int64)
        """
        return np.choose(self, choices, out, mode)

    def compress(
        self: Any,
        condition: Operand,
        axis: Axis | None = None,
        out: Tensor | dt.Array | None = None,
    ) -> Tensor:
        """The slices along an axis for which `condition` is true.

        Args:
            condition: A vector of bools. Slices beyond its end are dropped.
            axis: The axis to choose from, or None for the flattened tensor.
            out: A tensor to assign the result to, which is then returned.

        Examples:
            >>> eo.asarray([[1, 2], [3, 4]]).compress([False, True], axis=0)
            Tensor([[3, 4]], dtype=int64)
        """
        return np.compress(condition, self, axis, out)

    def nonzero(self: Any) -> tuple[Tensor, ...]:
        """For each axis, the indices of the elements that are not zero.

        PyTorch's `nonzero`, which gives one matrix, is `eo.argwhere`.

        Examples:
            >>> eo.asarray([0, 7, 5]).nonzero()
            (Tensor([1, 2], dtype=int64),)
        """
        return np.nonzero(self)

    def searchsorted(
        self: Any, v: TensorLike, /, side: Side = "left", sorter: Operand | None = None
    ) -> Tensor:
        """The positions at which values would go into this sorted vector, to keep it sorted.

        Args:
            v: The values, in any shape.
            side: Whether a value goes to the "left" or the "right" of those that equal it.
            sorter: The indices that sort this vector, if it is not sorted.

        Examples:
            >>> eo.asarray([10, 20, 30]).searchsorted(20, "right")
            Tensor(2, dtype=int64)
        """
        return np.searchsorted(self, v, side, sorter)

    def argsort(
        self: Any,
        axis: Axis | None = -1,
        kind: SortKind = None,
        order: None = None,
        *,
        stable: bool | None = None,
    ) -> Tensor:
        """The indices that sort an axis in ascending order. `eo.argsort` also takes `descending`.

        Args:
            axis: The axis to sort, or None for the flattened tensor.
            kind: Ignored, since it is NumPy's choice of algorithm.
            order: Only None, since tensors have no fields.
            stable: Ignored, since equal elements always keep their order.

        Examples:
            >>> eo.asarray([30, 10, 20]).argsort()
            Tensor([1, 2, 0], dtype=int64)
        """
        return np.argsort(self, axis, kind, order, stable=stable)

    def argpartition(
        self: Any,
        kth: SupportsIndex | Sequence[SupportsIndex],
        /,
        axis: Axis | None = -1,
        kind: Literal["introselect"] = "introselect",
        order: None = None,
    ) -> Tensor:
        """Indices that put the `kth` element in its sorted place, with no greater one before it.

        `eo.topk` gives the greatest or least few, in order.

        Args:
            kth: The place, or several.
            axis: The axis to work along, or None for the flattened tensor.
            kind: Ignored, since it is NumPy's choice of algorithm.
            order: Only None, since tensors have no fields.

        Examples:
            >>> eo.asarray([30, 10, 20]).argpartition(1)
            Tensor([1, 2, 0], dtype=int64)
        """
        return np.argpartition(self, kth, axis, kind, order)

    def fill(self: Any, value: TensorLike) -> None:
        """Set every element of this tensor, as `x[...] = value` does. It returns None.

        Args:
            value: A single number.

        Examples:
            >>> x = eo.zeros(2)
            >>> x.fill(7)
            >>> x
            Tensor([7., 7.], dtype=float64)
        """
        if sizes.is_listed(value):
            raise InvalidValueError("fill takes a single number; write x[...] = values")
        self[...] = value

    def put(self: Any, indices: Operand, values: TensorLike, /, mode: IndexMode = "raise") -> None:
        """Set the elements at some positions of this tensor, taken as flattened.

        Args:
            indices: The positions, in row-major order.
            values: The new values, which are repeated if they are too few.
            mode: For an index out of bounds, "raise" is an error, "wrap" goes round, and "clip"
                takes the nearest end.

        Examples:
            >>> x = eo.zeros((2, 2), eo.int64)
            >>> x.put([0, 3], [5, 6])
            >>> x
            Tensor([[5, 0],
                    [0, 6]], dtype=int64)
        """
        np.put(self, indices, values, mode)

    def sort(
        self: Any,
        axis: Axis = -1,
        kind: SortKind = None,
        order: None = None,
        *,
        stable: bool | None = None,
    ) -> None:
        """Sort this tensor itself, and return None, as NumPy does.

        PyTorch's `x.sort()` gives values and indices; those are `eo.sort(x)` and `eo.argsort(x)`.

        Args:
            axis: The axis to sort.
            kind: Ignored, since it is NumPy's choice of algorithm.
            order: Only None, since tensors have no fields.
            stable: Ignored, since equal elements always keep their order.

        Examples:
            >>> x = eo.asarray([3, 1, 2])
            >>> x.sort()
            >>> x
            Tensor([1, 2, 3], dtype=int64)
        """
        self[...] = np.sort(self, sizes.integer(axis, "an axis"), kind, order)

    def partition(
        self: Any,
        kth: SupportsIndex | Sequence[SupportsIndex],
        /,
        axis: Axis = -1,
        kind: Literal["introselect"] = "introselect",
        order: None = None,
    ) -> None:
        """Reorder this tensor itself, so that the `kth` element is in its sorted place.

        No greater element is before it, and no lesser one after it. It returns None.

        Args:
            kth: The place, or several.
            axis: The axis to work along.
            kind: Ignored, since it is NumPy's choice of algorithm.
            order: Only None, since tensors have no fields.

        Examples:
            >>> x = eo.asarray([30, 10, 20])
            >>> x.partition(1)
            >>> x
            Tensor([10, 20, 30], dtype=int64)
        """
        self[...] = np.partition(self, kth, axis, kind, order)
