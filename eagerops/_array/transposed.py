"""Working on the memory behind a transposed host view, which saves putting it in order first."""

from __future__ import annotations

from typing import Any

from eagerops._array.composite import Family
from eagerops._core import recording
from eagerops._core.access import array_of, data_of, element_count
from eagerops._core.tensor import Tensor, wrap
from eagerops._runtime.pool import LARGE


def is_transposed(x: Tensor) -> bool:
    """Whether `x` is large, and in column-major order. In a trace its layout does not count."""
    if element_count(x) < LARGE or (array := array_of(x)) is None:
        return False
    return (
        array.flags.f_contiguous and not array.flags.c_contiguous and not recording.recorder.get()
    )


def mirrored(x: Tensor) -> Tensor:
    """A host tensor with its axes reversed, in the same memory."""
    array: Any = data_of(x)
    return wrap(array.T, x.device)


def reduced(
    function: Family, x: Tensor, *others: Tensor, axes: tuple[int, ...], **settings: Any
) -> Tensor:
    """`function` of the memory behind `x`, for which `is_transposed` holds."""
    opposite = tuple(sorted(x.ndim - 1 - axis for axis in axes))
    result = function(mirrored(x), *others, axes=opposite, **settings)
    return mirrored(result) if result.ndim > 1 else result
