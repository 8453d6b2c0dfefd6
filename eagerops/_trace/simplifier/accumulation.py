"""A long series of `out[start:stop] += part` as a few nodes, however many parts there are.

Each block of the result is a sum of blocks of the parts. One Gather takes every block's first term,
another its second, and so on. So each element has its terms added in the order of the series.
"""

from __future__ import annotations

import itertools
import math
from typing import NamedTuple

import numpy as np

from eagerops._trace.simplifier.block import Block
from eagerops._trace.simplifier.cuts import FAR, Cut, cuts_of
from eagerops._trace.simplifier.shapes import RESHAPES
from eagerops._trace.simplifier.terms import PLAIN_DTYPES, Step, Term, product

_FEWEST_PARTS = 16
_MOST_TERMS = 64
# Gather takes as long for each block as for copying this many elements.
_SMALLEST_BLOCK = 8
# A node takes as long to start as it takes for this many elements.
_ELEMENTS_PER_NODE = 4096


class _Run(NamedTuple):
    """Neighbouring elements of the result, and where each of their terms starts in its tensor."""

    length: int
    terms: tuple[tuple[Term, int], ...]


class _NoGainError(Exception):
    pass


def in_layers(block: Block, step: Step) -> Term | None:
    """The result of a Concat, if it is such a sum and this is the quicker way to it."""
    if step.op_type != "Concat" or len(step.inputs) < _FEWEST_PARTS:
        return None
    if step.result.dtype not in PLAIN_DTYPES or step.result.shape is None:
        return None
    additions: set[Step] = set()
    try:
        runs = _runs(step.result, 0, size := _size(step.result), additions, 0)
        sources = [*dict.fromkeys(x for run in runs for x, _ in run.terms)]
        edges = [0, *itertools.accumulate(map(_size, sources))]
    except _NoGainError:
        return None
    depth = max((len(run.terms) for run in runs), default=0)
    starts = (start for run in runs for _, start in run.terms)
    width = math.gcd(*edges, *starts, *(run.length for run in runs))
    saved = sum(_size(each.result) + _ELEMENTS_PER_NODE for each in additions)
    if depth < 3 or width < _SMALLEST_BLOCK or edges[-1] + 2 * depth * size > saved:
        return None

    # A sum with fewer terms than others gets the last block, which changes no value.
    offsets, places = dict(zip(sources, edges, strict=False)), np.full((depth, size // width), -1)
    for run, end in zip(runs, itertools.accumulate(run.length for run in runs), strict=True):
        for layer, (x, start) in enumerate(run.terms):
            first = (offsets[x] + start) // width
            own = slice((end - run.length) // width, end // width)
            places[layer, own] = range(first, first + run.length // width)
    neutral = block.constant(np.full(width, -0.0).astype(step.result.dtype))
    flat = [block.op("Reshape", x, block.integers([-1])) for x in sources]
    blocks = block.op(
        "Reshape", block.op("Concat", *flat, neutral, axis=0), block.integers([-1, width])
    )
    total, *others = (block.op("Gather", blocks, block.integers(layer)) for layer in places)
    for other in others:
        total = block.op("Add", total, other)
    return block.op("Reshape", total, block.integers(step.result.dims))


def _size(x: Term) -> int:
    if not isinstance(size := product(x.dims), int):
        raise _NoGainError
    return size


def _runs(x: Term, start: int, stop: int, additions: set[Step], depth: int) -> list[_Run]:
    """These elements of the flattened `x`. The Add nodes that they come from are noted."""
    if depth > 2 * _MOST_TERMS:
        raise _NoGainError
    source, first = _located(x, start)
    last = first + stop - start
    if (step := source.made_by("Concat")) and product(source.dims[: step.axis()]) == 1:
        edges = itertools.pairwise([0, *itertools.accumulate(map(_size, step.inputs))])
        return [
            run
            for part, (low, high) in zip(step.inputs, edges, strict=True)
            if max(first, low) < min(last, high)
            for run in _runs(
                part, max(first, low) - low, min(last, high) - low, additions, depth + 1
            )
        ]
    if (step := source.made_by("Add")) and {*map(_size, step.inputs)} == {_size(source)}:
        additions.add(step)
        runs = []
        for length, terms in _runs(step.first, first, last, additions, depth + 1):
            runs.append(_Run(length, (*terms, _located(step.inputs[1], first))))
            first += length
        return runs
    return [_Run(last - first, ((source, first),))]


def _located(x: Term, start: int) -> tuple[Term, int]:
    """An element's place in the first tensor that has all of `x` as one run of its elements."""
    while (step := x.made_by("Gather", "Slice", *RESHAPES)) and (at := _offset(step)) is not None:
        x, start = step.first, start + at
    return x, start


def _offset(step: Step) -> int | None:
    """Where the result starts in the flattened input, if it is one run of that."""
    if step.op_type in RESHAPES:
        return 0
    if step.op_type == "Slice":
        cuts = cuts_of(step) or {}
    else:
        index = step.inputs[1].constant
        cuts = {step.axis(): Cut(index.item(), FAR)} if index.size == 1 else {}
    if len(cuts) != 1:
        return None
    ((axis, cut),) = cuts.items()
    length, outer = step.first.dims[axis], product(step.first.dims[:axis])
    if not isinstance(length, int) or not length or cut.step != 1 or outer != 1:
        return None
    return cut.places(length).start * (_size(step.first) // length)
