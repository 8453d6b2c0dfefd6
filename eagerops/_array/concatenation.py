"""Joining tensors along an axis."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import lru_cache, partial
from typing import Any

from eagerops._array.composite import (
    axis_in,
    composite,
    flat,
    tensors,
)
from eagerops._array.data_types import astype, in_common, promoted
from eagerops._array.sizes import shapes_hold
from eagerops._compiler.graph import Graph
from eagerops._compiler.rules import explanations
from eagerops._compiler.value import Value
from eagerops._core.access import lengths_of
from eagerops._core.tensor import Tensor, describe
from eagerops._errors import InvalidValueError
from eagerops._typing import Axis, TensorLike

_LONGEST_GROUP = 256


@composite("concat")
def _concat(g: Graph, *values: Value, axis: int | None, new_axis: bool = False) -> Value:
    parts = in_common(*values)
    if axis is None:
        return g.Concat(*(flat(g, x) for x in parts), axis=0)
    return g.Concat(*(g.Unsqueeze(x, [axis]) if new_axis else x for x in parts), axis=axis)


def _in_groups(operands: Sequence[Tensor], axis: int | None, new_axis: bool = False) -> Tensor:
    """A model has an input for each tensor, so a long list is joined a group at a time."""
    if len(operands) <= _LONGEST_GROUP:
        return _concat(*operands, axis=axis, new_axis=new_axis)
    # Promotion is not associative, so all are promoted before any are joined.
    dtype = promoted(*{x.dtype for x in operands})
    alike = [astype(x, dtype, copy=False) for x in operands]
    groups = [alike[at : at + _LONGEST_GROUP] for at in range(0, len(alike), _LONGEST_GROUP)]
    return _in_groups([_in_groups(group, axis, new_axis) for group in groups], axis)


def _joined(arrays: Iterable[Any]) -> list[Tensor]:
    operands = list(arrays)
    if not operands:
        raise InvalidValueError("there must be at least one tensor to join")
    return operands if all(type(x) is Tensor for x in operands) else tensors(*operands)


def concat(arrays: Iterable[TensorLike], /, axis: Axis | None = 0) -> Tensor:
    """Tensors joined along an axis that they have. This is PyTorch's `cat`.

    Args:
        arrays: At least one tensor. Their other lengths must agree, and their dtypes are promoted.
        axis: The axis to join along. With None, all are flattened first.

    Examples:
        >>> eo.concat([[[1, 2]], [[3]]], axis=1)
        Tensor([[1, 2, 3]], dtype=int64)
    """
    operands = _joined(arrays)
    if axis is not None:
        axis = axis_in(axis, operands[0].ndim)
        if not shapes_hold(partial(_can_join, axis), *operands):
            cause = explanations.joining_misfit(axis, [*map(lengths_of, operands)])
            raise InvalidValueError(f"concat({', '.join(map(describe, operands[:8]))}): {cause}")
    return _in_groups(operands, axis)


@lru_cache(maxsize=256)
def _can_join(axis: int, *shapes: tuple[int, ...]) -> bool:
    return not explanations.joining_misfit(axis, shapes)


def stack(arrays: Iterable[TensorLike], /, axis: Axis = 0) -> Tensor:
    """Tensors of one shape, joined along a new axis.

    Args:
        arrays: At least one tensor. Their dtypes are promoted.
        axis: Where the new axis is in the result.

    Examples:
        >>> eo.stack([[1, 2], [3, 4]], axis=-1)
        Tensor([[1, 3],
                [2, 4]], dtype=int64)
    """
    operands = _joined(arrays)
    if not shapes_hold(lambda *shapes: len({*shapes}) == 1, *operands):
        shapes = sorted({*map(lengths_of, operands)})
        raise InvalidValueError(f"cannot stack different shapes: {shapes[:8]}")
    return _in_groups(operands, axis_in(axis, operands[0].ndim + 1), new_axis=True)
