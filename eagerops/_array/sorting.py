"""Sorting and selecting the greatest. NaN counts as greater than everything."""

from __future__ import annotations

import math
from typing import Any, NamedTuple

from eagerops import _dtypes as dt
from eagerops._array.composite import axis_in, composite, integer, integers, lengths_of, tensor
from eagerops._array.manipulation import ravel
from eagerops._compiler.graph import Graph
from eagerops._compiler.value import Value
from eagerops._core.tensor import Tensor, describe
from eagerops._errors import InvalidValueError


class TopK(NamedTuple):
    values: Tensor
    indices: Tensor


def leading(g: Graph, x: Value, k: Value | None, axis: int, largest: bool) -> list[Value]:
    """The first `k` values in order, or all, and their indices. Equal ones keep their order."""
    length = g.size_of(x, axis)
    if x.dtype not in dt.FLOATS or g.target.orders_nan:
        return g.op("TopK", x, k or length, axis=axis, largest=largest, outputs=2)
    # Order by value with NaN as infinity, and then move the NaNs beyond the real infinities.
    missing = g.IsNaN(x)
    keys = g.Where(missing, math.inf, x + 0)  # Adding 0 makes -0.0 equal in its bits as well.
    order = g.op("TopK", keys, length, axis=axis, largest=largest, outputs=2)[1]
    flags = g.GatherElements(missing.astype(dt.float32), order, axis=axis)
    moves = g.op("TopK", flags, k or length, axis=axis, largest=largest, outputs=2)[1]
    indices = g.GatherElements(order, moves, axis=axis)
    return [g.GatherElements(x, indices, axis=axis), indices]


@composite("sort")
def _sort(g: Graph, x: Value, *, axis: int, descending: bool, output: int) -> Value:
    return leading(g, x, None, axis, descending)[output]


def _sorted(x: Any, axis: int | None, descending: bool, output: int) -> Tensor:
    x = ravel(x) if axis is None else tensor(x)
    return _sort(x, axis=axis_in(axis or 0, x.ndim), descending=descending, output=output)


def sort(
    x: Any,
    /,
    axis: int | None = -1,
    *,
    descending: bool = False,
    stable: bool = True,
    kind: str | None = None,
) -> Tensor:
    """Sorted along an axis. The sort is stable, whatever `stable` and `kind` allow."""
    return _sorted(x, axis, descending, 0)


def argsort(
    x: Any,
    /,
    axis: int | None = -1,
    *,
    descending: bool = False,
    stable: bool = True,
    kind: str | None = None,
) -> Tensor:
    """The indices that sort an axis. The sort is stable, whatever `stable` and `kind` allow."""
    x = tensor(x)
    return _sorted(x if x.ndim else ravel(x), axis, descending, 1)


@composite("topk", data_inputs=1)
def _topk(g: Graph, x: Value, k: Value, *, axis: int, largest: bool) -> list[Value]:
    return leading(g, x, k, axis, largest)


def topk(x: Any, /, k: int, axis: int = -1, *, largest: bool = True) -> TopK:
    """The `k` greatest values along an axis, greatest first, and their indices."""
    x, k = tensor(x), integer(k, "k")
    axis = axis_in(axis, x.ndim)
    if not 0 <= k <= lengths_of(x)[axis]:
        raise InvalidValueError(f"axis {axis} of {describe(x)} has no {k} elements to take")
    return TopK(*_topk.several(x, integers([k], x.device), axis=axis, largest=largest))
