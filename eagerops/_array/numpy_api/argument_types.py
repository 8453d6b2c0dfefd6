"""The types of the arguments that several of NumPy's functions share."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, TypeAlias, TypedDict

import numpy as np

from eagerops._core.tensor import Tensor
from eagerops._typing import Casting, DTypeLike, Operand, Order, TensorLike

Destination: TypeAlias = Tensor | np.ndarray[Any, Any]
"""What a function can write into."""

Number: TypeAlias = float | np.integer[Any] | np.floating[Any] | Tensor
"""One real number, which may be a 0-d tensor."""

Several: TypeAlias = Sequence[TensorLike] | Tensor | np.ndarray[Any, Any]
"""A list of tensors, or one tensor, which stands for the list of its rows."""


class Options(TypedDict, total=False):
    """The keywords of a ufunc, but for `out`."""

    where: Operand
    dtype: DTypeLike | None
    casting: Casting
    order: Order
    subok: bool
