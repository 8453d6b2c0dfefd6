"""The few things beyond dtypes and ranks that decide which model a call needs.

Each has a small, fixed range, so a loop over growing shapes still stops compiling.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Hashable, Sequence
from functools import partial
from typing import Any

import numpy as np

from eagerops import _dtypes as dt
from eagerops._compiler.node import Node
from eagerops._compiler.value import Value
from eagerops._errors import InvalidValueError, UnsupportedError
from eagerops._runtime.memory import Buffer, on_host

# ORT adds float32 values one after another in each of a few lanes, so its error grows with the
# count. Up to this many values it stays within 1e-5 of the sum.
LONG_SUM = 1024
# Along the last axis there are at least this many lanes.
LANES = 8

SUMMING_REDUCTIONS = (
    "ReduceL1",
    "ReduceL2",
    "ReduceLogSum",
    "ReduceLogSumExp",
    "ReduceMean",
    "ReduceSum",
    "ReduceSumSquare",
)


def classifier(node: Node, outputs: int | None) -> Callable[[Sequence[Any]], Hashable] | None:
    if node.domain:
        return None
    if outputs is None:
        return _split_length
    if node.op_type in (*SUMMING_REDUCTIONS, "ReduceProd"):
        return partial(_reduction_class, node["axes"], node["noop_with_empty_axes"])
    if node.op_type == "Attention":
        return _mask_is_short
    if node.op_type in _SUMMED_AXES:
        return partial(_sums_long, node)
    return None


def is_long(shape: Sequence[int], axes: Sequence[int]) -> bool:
    if math.prod(shape) <= LONG_SUM:
        return False
    rank = len(shape)
    valid = {axis % rank for axis in axes if -rank <= axis < rank}
    return math.prod(shape[axis] for axis in valid) > longest_exact(rank, valid)


def longest_exact(rank: int, axes: set[int]) -> int:
    trailing = axes == set(range(rank - len(axes), rank))
    return LONG_SUM * LANES if trailing else LONG_SUM


def summed_axes(node: Node, rank: int) -> list[int]:
    """The axes along which an op other than a reduction adds values up."""
    return list(_SUMMED_AXES[node.op_type](node, rank))


def split_count(inputs: Sequence[Value | None], variant: Hashable) -> int:
    if len(inputs) < 2:
        raise InvalidValueError("give the lengths as a second input, or num_outputs")
    if isinstance(variant, int):
        if not variant:
            raise InvalidValueError("the list of lengths is empty")
        return variant
    if inputs[1] is not None and inputs[1].constant is not None:
        return inputs[1].constant.size
    raise UnsupportedError("pass outputs=, since the lengths are not known yet")


def _split_length(inputs: Sequence[Any]) -> Hashable:
    return getattr(inputs[-1], "size", None) if len(inputs) == 2 else None


def _reduction_class(
    attribute: tuple[int, ...] | None, noop: int | None, inputs: Sequence[Any]
) -> Hashable:
    """The axes of an integer reduction, or whether a float one is long."""
    x: Any = inputs[0] if inputs else None
    if not hasattr(x, "shape"):
        return None
    exact = x.dtype in dt.INTEGERS
    if not exact and x.size <= LONG_SUM:
        return False
    axes = attribute or ()
    if len(inputs) > 1:
        given = inputs[1]
        if not isinstance(given, np.ndarray | Buffer) or given.dtype != dt.int64:
            return None
        axes = tuple(on_host(given).ravel().tolist())
    return axes if exact else is_long(x.shape, axes or (() if noop else range(x.ndim)))


def _mask_is_short(inputs: Sequence[Any]) -> bool:
    _, keys, _, mask, past, *_ = (getattr(x, "shape", ()) for x in (*inputs, *[None] * 5))
    length = sum(shape[-2] for shape in (keys, past) if len(shape) > 1)
    return bool(mask) and mask[-1] < length


def _sums_long(node: Node, inputs: Sequence[Any]) -> bool:
    shape = getattr(inputs[0], "shape", ()) if inputs else ()
    return is_long(shape, summed_axes(node, len(shape)))


def _one_axis(node: Node, rank: int) -> Sequence[int]:
    return [node["axis"]]


def _from_axis(node: Node, rank: int) -> Sequence[int]:
    return range(node["axis"] % rank, rank) if rank else ()


def _spatial(node: Node, rank: int) -> Sequence[int]:
    return range(2, rank)


_SUMMED_AXES: dict[str, Callable[[Node, int], Sequence[int]]] = {
    "GlobalAveragePool": _spatial,
    "GlobalLpPool": _spatial,
    "InstanceNormalization": _spatial,
    "LpNormalization": _one_axis,
    "LayerNormalization": _from_axis,
    "RMSNormalization": _from_axis,
}
OTHER_SUMMING_OPS = tuple(_SUMMED_AXES)
