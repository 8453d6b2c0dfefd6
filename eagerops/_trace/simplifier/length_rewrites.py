"""Following the elements of shape vectors, so that what is known of each stays known."""

from __future__ import annotations

from collections.abc import Sequence

from eagerops import _dtypes as dt
from eagerops._trace.simplifier import shapes
from eagerops._trace.simplifier.block import Block, Rewrite
from eagerops._trace.simplifier.cuts import cuts_of
from eagerops._trace.simplifier.terms import MOST_ENTRIES, Dim, Step, Term, product


def _holding(block: Block, step: Step, entries: Sequence[Dim | None]) -> Term | None:
    dims = [dim for dim in entries if dim is not None]
    if len(dims) < len(entries):
        step.result.entries = tuple(entries) if dims else None
        return None
    vector = block.lengths(dims)
    if step.result.dims:
        return vector
    scalar = block.plain("Reshape", vector, block.integers([]))
    scalar.entries = vector.entries
    return scalar


def _size(block: Block, step: Step) -> Term | None:
    dims = [dim for dim in step.first.dims if dim != 1]
    count = dims[0] if len(dims) == 1 else product(dims)
    return _holding(block, step, [count]) if isinstance(count, int) or len(dims) == 1 else None


def _moved_entries(block: Block, step: Step) -> Term | None:
    result, entries = step.result, step.first.entries
    if result.dtype != dt.int64 or result.elements is None:
        return None
    if step.op_type == "Concat":
        joined = [dim for part in step.inputs for dim in part.elements]
        return _holding(block, step, joined) if len(joined) <= MOST_ENTRIES else None
    if entries is None:
        return None
    places: Sequence[int] = range(len(entries))
    if step.op_type == "Slice":
        if not (cuts := cuts_of(step)):
            return None
        places = cuts[0].places(len(entries))
    elif step.op_type in ("Gather", "GatherElements"):
        places = step.inputs[1].numbers
    return _holding(block, step, [entries[at] for at in places])


_MOVES = ("Concat", "Gather", "GatherElements", "Reshape", "Slice", "Squeeze", "Unsqueeze")

REWRITES: dict[str, Rewrite] = {
    **dict.fromkeys(_MOVES, _moved_entries),
    "Shape": lambda block, step: block.lengths(shapes.measured(step)),
    "Size": _size,
}
