"""Sorting and selecting the greatest. NaN counts as greater than everything."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple, SupportsIndex

from eagerops._array.composite import axis_in, composite, tensor
from eagerops._array.manipulation import ravel
from eagerops._array.sizes import integers, shapes_fit, size
from eagerops._compiler import counting
from eagerops._compiler.graph import Graph
from eagerops._compiler.value import Value
from eagerops._core.tensor import Tensor, describe
from eagerops._dtypes import Array
from eagerops._errors import InvalidValueError
from eagerops._typing import Axis, TensorLike


class TopK(NamedTuple):
    """What `topk` gives.

    Attributes:
        values: The chosen elements, in order.
        indices: Their positions along the axis, as int64.
    """

    values: Tensor
    indices: Tensor


def leading(g: Graph, x: Value, k: Value | None, axis: int, largest: bool) -> list[Value]:
    """The first `k` values in order, or all, and their indices. Equal ones keep their order."""
    return g.op("TopK", x, k or g.size_of(x, axis), axis=axis, largest=largest, outputs=2)


def _sort_hint(inputs: Sequence[Array], *, axis: int, descending: bool, output: int) -> bool | None:
    (x,) = inputs
    return (x.ndim == 1 and not descending and not output and counting.can_count(x)) or None


@composite("sort", tune=_sort_hint)
def _sort(
    g: Graph, x: Value, *, axis: int, descending: bool, output: int, hint: bool = False
) -> Value:
    def by_comparing(g: Graph) -> list[Value]:
        return [leading(g, x, None, axis, descending)[output]]

    def by_counting(g: Graph, tally: counting.Tally) -> list[Value]:
        return [counting.in_order(g, tally, x.dtype)]

    return (counting.if_narrow(g, x, by_counting, by_comparing) if hint else by_comparing(g))[0]


def _sorted(x: TensorLike, axis: Axis | None, descending: bool, output: int) -> Tensor:
    x = ravel(x) if axis is None else tensor(x)
    return _sort(x, axis=axis_in(axis or 0, x.ndim), descending=descending, output=output)


def sort(
    x: TensorLike,
    /,
    axis: Axis | None = -1,
    *,
    descending: bool = False,
    stable: bool = True,
    kind: str | None = None,
) -> Tensor:
    """A sorted copy of `x`. NaN counts as greater than everything.

    It gives the values alone, where PyTorch's gives the indices too; `argsort` has those.

    Args:
        x: A tensor, or anything that `asarray` takes.
        axis: The axis to sort, or None for the flattened tensor.
        descending: Whether the greatest comes first.
        stable: Ignored, since equal elements always keep their order.
        kind: Ignored too; it is NumPy's choice of algorithm.

    Examples:
        >>> eo.sort([2, 3, 1], descending=True)
        Tensor([3, 2, 1], dtype=int64)
    """
    return _sorted(x, axis, descending, 0)


def argsort(
    x: TensorLike,
    /,
    axis: Axis | None = -1,
    *,
    descending: bool = False,
    stable: bool = True,
    kind: str | None = None,
) -> Tensor:
    """The indices that sort an axis, as int64. NaN counts as greater than everything.

    Args:
        x: A tensor, or anything that `asarray` takes.
        axis: The axis to sort, or None for the flattened tensor.
        descending: Whether the greatest comes first.
        stable: Ignored, since equal elements always keep their order.
        kind: Ignored too; it is NumPy's choice of algorithm.

    Examples:
        >>> eo.argsort([30, 10, 20])
        Tensor([1, 2, 0], dtype=int64)
    """
    x = tensor(x)
    return _sorted(x if x.ndim else ravel(x), axis, descending, 1)


@composite("topk", data_inputs=1)
def _topk(g: Graph, x: Value, k: Value, *, axis: int, largest: bool) -> list[Value]:
    return leading(g, x, k, axis, largest)


def topk(x: TensorLike, /, k: SupportsIndex, axis: Axis = -1, *, largest: bool = True) -> TopK:
    """The `k` greatest values along an axis, greatest first, and their indices, as in PyTorch.

    Equal values keep their order, and NaN counts as greater than everything.

    Args:
        x: A tensor, or anything that `asarray` takes.
        k: How many to take, at most the length of the axis.
        axis: The axis to take them from.
        largest: With False it takes the least values, least first.

    Examples:
        >>> values, indices = eo.topk([0.1, 0.6, 0.3], 2)
        >>> values.tolist(), indices.tolist()
        ([0.6, 0.3], [1, 2])
    """
    x, k = tensor(x), size(k, "k")
    axis = axis_in(axis, x.ndim)
    if not shapes_fit(lambda shape, count: 0 <= count <= shape[axis], x, k):
        raise InvalidValueError(f"axis {axis} of {describe(x)} has no {k} elements to take")
    return TopK(*_topk.several(x, integers([k], x.device), axis=axis, largest=largest))
