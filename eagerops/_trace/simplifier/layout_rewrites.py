"""Ops that only move elements: those that undo each other, and those that are one together.

An assignment is a Concat of slices. Since a slice of a Concat is taken from its parts, a series of
assignments along one axis becomes a single Concat, and costs what it writes.
"""

from __future__ import annotations

import bisect
import itertools
from collections.abc import Sequence

import numpy as np

from eagerops._trace.simplifier.block import Block, Rewrite
from eagerops._trace.simplifier.cuts import Cut, cuts_of
from eagerops._trace.simplifier.shapes import RESHAPES, permutation
from eagerops._trace.simplifier.terms import Dim, Shape, Step, Term, is_positive, product

# Each change to a Concat takes time for all of its parts, so a larger one stays a part itself.
_MOST_PARTS = 1024
# A window on more parts is copied faster from the whole. An assignment's slices reach the ends.
_MOST_INNER_PARTS = 16


def _fill_of(x: Term) -> Term | None:
    """The one element that `x` repeats."""
    step = x.made_by("Expand")
    return step.first if step and step.first.shape == () else None


def _of_fill(block: Block, step: Step) -> Term | None:
    fill, shape = _fill_of(step.first), step.result.dims
    is_measurable = all(
        isinstance(n, int) or n.origin != (step.result, at) for at, n in enumerate(shape)
    )
    return block.op("Expand", fill, block.lengths(shape)) if fill and is_measurable else None


def _can_state(shape: Sequence[Dim]) -> bool:
    """Whether a constant can give this shape to Reshape, with a -1 for one unknown length."""
    return 0 not in shape and sum(not isinstance(dim, int) for dim in shape) <= 1


def reshaped(block: Block, x: Term, shape: Shape) -> Term | None:
    """`x` in a shape of as many elements. None if that would take more than one node."""
    source = x
    while source.shape != shape and (step := source.made_by(*RESHAPES)):
        source = step.first
    if source.shape == shape:
        return source
    if not _can_state(shape):
        return None
    lengths = block.integers([dim if isinstance(dim, int) else -1 for dim in shape])
    if (fill := _fill_of(source)) and isinstance(product(shape), int):
        return block.op("Expand", fill, lengths)
    return block.plain("Reshape", source, lengths)


def _reshape(block: Block, step: Step) -> Term | None:
    return reshaped(block, step.first, step.result.dims)


def _expand(block: Block, step: Step) -> Term | None:
    x, shape = step.first, step.result.dims
    if x.dims == shape[len(shape) - len(x.dims) :] and product(x.dims) == product(shape):
        return reshaped(block, x, shape)
    if x.dims and {*x.dims} == {1} and (single := reshaped(block, x, ())):
        return block.op("Expand", single, block.lengths(shape))
    return None


def _transpose(block: Block, step: Step) -> Term | None:
    x, order, shape = step.first, permutation(step), step.result.dims
    # Two steps are how the CPU swaps the axes of an image quickly.
    if (inner := x.made_by("Transpose")) and (order != (0, 2, 1) or permutation(inner)[0] == 0):
        return block.op(
            "Transpose", inner.first, perm=tuple(permutation(inner)[at] for at in order)
        )
    if order == tuple(range(len(order))):
        return x
    # Axes of length 1 do not count, and those that stay neighbours are one.
    long = sorted(axis for axis in order if x.dims[axis] != 1)
    places = enumerate(long.index(axis) for axis in order if axis in long)
    runs = itertools.groupby(places, lambda each: each[1] - each[0])
    groups = [[long[place] for _, place in run] for _, run in runs]
    if len(groups) < 2:
        return reshaped(block, x, shape)
    merged = tuple(product(x.dims[axis] for axis in group) for group in sorted(groups))
    if len(groups) == len(order) or not _can_state(shape):
        return None
    source = reshaped(block, x, merged)
    turned = block.op("Transpose", source, perm=(*map(sorted(groups).index, groups),))
    return reshaped(block, turned, shape)


def sliced(block: Block, x: Term, cuts: dict[int, Cut]) -> Term:
    return block.op("Slice", x, *_bounds(block, cuts)) if cuts else x


def _bounds(block: Block, cuts: dict[int, Cut]) -> list[Term]:
    axes = sorted(cuts)
    starts, stops, steps = zip(*(cuts[axis] for axis in axes), strict=True)
    return [*map(block.integers, (starts, stops, axes, steps))]


def _slice(block: Block, step: Step) -> Term | None:
    x, given = step.first, cuts_of(step)
    if given is None:
        return None
    cuts = {
        axis: Cut.of(cut.places(dim)) if isinstance(dim := x.dims[axis], int) else cut
        for axis, cut in given.items()
        if not cut.is_whole(x.dims[axis])
    }
    if not cuts:
        return x
    return (
        _slice_of_slice(block, x, cuts)
        or _slice_of_concat(block, x, cuts)
        or block.plain("Slice", x, *_bounds(block, cuts))
    )


def _slice_of_slice(block: Block, x: Term, cuts: dict[int, Cut]) -> Term | None:
    if not (inner := x.made_by("Slice")) or (merged := cuts_of(inner)) is None:
        return None
    for axis, cut in cuts.items():
        both = merged[axis].then(cut, inner.first.dims[axis]) if axis in merged else cut
        if both is None:
            return None
        merged[axis] = both
    return sliced(block, inner.first, merged)


def _slice_of_concat(block: Block, x: Term, cuts: dict[int, Cut]) -> Term | None:
    if not (joined := x.made_by("Concat")) or (axis := joined.axis()) not in cuts:
        return None
    start, stop, stride = cuts[axis]
    if not isinstance(x.dims[axis], int) or stride != 1 or start == stop:
        return None
    edges = [0, *itertools.accumulate(part.shape[axis] for part in joined.inputs)]
    first, last = bisect.bisect_right(edges, start) - 1, bisect.bisect_left(edges, stop) - 1
    parts = [*joined.inputs[first : last + 1]]
    if len(parts) > _MOST_INNER_PARTS and 0 < start < stop < edges[-1]:
        return None
    for at in {first, last}:
        own = Cut(max(start - edges[at], 0), stop - edges[at])
        parts[at - first] = sliced(block, parts[at - first], {axis: own})
    others = {other: cut for other, cut in cuts.items() if other != axis}
    return sliced(block, block.op("Concat", *parts, axis=axis), others)


def _concat(block: Block, step: Step) -> Term | None:
    axis = step.axis()
    parts: list[Term] = []
    for part in step.inputs:
        if part.shape[axis] == 0:
            continue
        inner = part.made_by("Concat")
        is_nested = inner and inner.axis() == axis and len(inner.inputs) < _MOST_PARTS
        first, *others = inner.inputs if inner and is_nested else [part]
        if parts and (both := _rejoined(block, parts[-1], first, axis)):
            parts[-1] = both
        else:
            parts.append(first)
        parts += others
    if len(parts) < 2:
        return parts[0] if parts else step.first
    return block.plain("Concat", *parts, axis=axis)


def _rejoined(block: Block, left: Term, right: Term, axis: int) -> Term | None:
    """Neighbouring slices of one tensor as one slice."""
    one, other = left.made_by("Slice"), right.made_by("Slice")
    if not one or not other or one.first is not other.first:
        return None
    before, after = cuts_of(one) or {}, cuts_of(other) or {}
    if axis not in before or axis not in after or not isinstance(one.first.dims[axis], int):
        return None
    low, high = before.pop(axis), after.pop(axis)
    if before != after or low.stop != high.start or (low.step, high.step) != (1, 1):
        return None
    return sliced(block, one.first, {**before, axis: Cut(low.start, high.stop)})


def _gather(block: Block, step: Step) -> Term | None:
    """A run of indices as a slice, which copies faster and merges with what it is taken from."""
    x, index, axis = step.first, step.inputs[1].constant, step.axis()
    if not isinstance(length := x.dims[axis], int) or not _can_state(step.result.dims):
        return None
    if index.size == 1 and not (x.made_by("Concat", "Slice") or _fill_of(x) or length == 1):
        return None
    places = index.ravel().astype(np.int64)
    start = int(places[0]) % length
    if start + places.size > length or (np.diff(places) != 1).any():
        return None
    run = sliced(block, x, {axis: Cut(start, start + places.size)})
    return reshaped(block, run, step.result.dims)


def _to_the_same_shape(block: Block, step: Step) -> Term | None:
    return step.first if step.result.shape == step.first.shape else None


def _without_elements(block: Block, step: Step) -> Term | None:
    shape = step.result.dims
    lengths = [dim for dim in shape if isinstance(dim, int)]
    if len(lengths) < len(shape) or all(map(is_positive, shape)):
        return None
    return block.constant(np.empty(lengths, step.result.dtype))


REWRITES: dict[str, list[Rewrite]] = {
    **{op_type: [_reshape] for op_type in RESHAPES},
    "Concat": [_concat],
    "Expand": [_expand],
    "Gather": [_gather],
    "GatherElements": [_gather],
    "Pad": [_to_the_same_shape],
    "Slice": [_without_elements, _of_fill, _slice],
    "Tile": [_to_the_same_shape],
    "Transpose": [_of_fill, _transpose],
}
