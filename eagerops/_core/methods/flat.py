"""What `Tensor.flat` gives."""

from __future__ import annotations

import operator
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from numpy import unravel_index

from eagerops import _dtypes as dt
from eagerops._core.deferred import xp
from eagerops._typing import (
    Key,
    TensorLike,
)

if TYPE_CHECKING:
    from eagerops._core.tensor import Tensor


class Flat:
    """A tensor's elements in row-major order, to read, to assign to or to loop over."""

    def __init__(self, tensor: Tensor) -> None:
        self._tensor, self.index = tensor, 0

    def __getitem__(self, key: Key) -> Tensor:
        x = self._tensor
        if type(key) is int and not x._signature.traced and 0 <= key < x.size:
            return x[tuple(map(int, unravel_index(key, x.shape)))]  # `ravel` may copy all.
        part = x.ravel()[key]
        return part.copy() if part.ndim else part

    def __setitem__(self, key: Key, value: TensorLike) -> None:
        self._tensor.put(xp.arange(self._tensor.size, device=self._tensor.device)[key], value)

    def __len__(self) -> int:
        return operator.index(self._tensor.size)

    def __iter__(self) -> Iterator[Tensor]:
        return self

    def __next__(self) -> Tensor:
        if self.index == len(self):
            raise StopIteration
        self.index += 1
        return self[self.index - 1]

    # Python would compare identities.
    def __eq__(self, other: object) -> Tensor:  # type: ignore[override]
        return self.copy() == other

    def __ne__(self, other: object) -> Tensor:  # type: ignore[override]
        return self.copy() != other

    def copy(self) -> Tensor:
        """The elements as a vector with memory of its own."""
        return self._tensor.flatten()

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> dt.Array:
        return self._tensor.ravel().__array__(dtype, copy)
