"""Feeding a step's tokens in as many runs as the model needs, and as keep its memory small."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

import eagerops as eo
from eagerops._core.symbolic import current_recorder, is_symbolic
from eagerops._core.tensor import Tensor
from eagerops._runtime.device import CPU
from eagerops._trace.control_flow import stacking_loop
from eagerops.generation._caches import Cache, PackedCache
from eagerops.generation._columns import Columns

# The most tokens of a row in one run. Attention's scores take this times the row's length.
PIECE = 256


def feed(cache: Cache, new: Columns, keep: int, is_first: bool) -> tuple[Tensor, Cache]:
    """The logits of the last `keep` columns, and the cache after them."""
    if not is_symbolic(new.width) and new.width == 1:
        return cache.extended(new, 1, is_first)
    if current_recorder(new.tokens):
        return _traced(cache, new, keep, is_first)
    if new.mask is not None and new.mask.all():
        new = new._replace(mask=None)
    if isinstance(cache, PackedCache) and _goes_row_by_row(cache, new, is_first):
        return _row_by_row(cache, new, keep, is_first)
    if cache.wiring.gives_last_logits_only and (is_first or not cache.wiring.one_token_at_a_time):
        keep = 1
    results = []
    for start, width in _pieces(cache, new, is_first):
        piece = new.part(start, width)
        if piece.mask is not None and piece.mask.all():
            piece = piece._replace(mask=None)
        wanted = min(width, start + width - (new.width - keep))
        logits, cache = cache.extended(piece, max(wanted, 1), is_first and not start)
        results += [logits] * (wanted > 0)
    return results[0] if len(results) == 1 else eo.concat(results, axis=1), cache


def _pieces(cache: Cache, new: Columns, is_first: bool) -> Iterator[tuple[int, int]]:
    """The start and the width of each run."""
    wiring, singles = cache.wiring, 0
    if wiring.skips_padding and new.mask is not None:
        singles = new.width - int(new.mask.min(axis=0)[::-1].argmin())
    if wiring.one_token_at_a_time and (singles or not is_first):
        singles = new.width
    # A given input may have a part for each token, and an image's tokens may see one another.
    most = PIECE if wiring.takes_pieces and not cache.given else new.width
    yield from ((start, 1) for start in range(singles))
    starts = [*range(singles, new.width, most)]
    if len(starts) > 1 and starts[-1] == new.width - 1:
        starts[-1] -= 1  # Kernels round a lone token otherwise than the tokens of any wider run.
    yield from ((start, stop - start) for start, stop in pairwise([*starts, new.width]))


def _goes_row_by_row(cache: PackedCache, new: Columns, is_first: bool) -> bool:
    """GroupQueryAttention takes several tokens after a past only for a single row."""
    rows = len(new.tokens)
    if new.mask is None:
        return rows > 1 and (not is_first or new.width > PIECE)
    return rows > 1 and (not is_first or rows * new.width > PIECE or cache.wiring.skips_padding)


def _row_by_row(
    cache: PackedCache, new: Columns, keep: int, is_first: bool
) -> tuple[Tensor, Cache]:
    count, results, rows = len(new.tokens), [], []
    for at in range(count):
        own = new.row(at)
        start = 0 if own.mask is None else min(int(own.mask.argmax()), new.width - keep)
        row = cache.taken(eo.asarray([at], device=CPU), True, count)
        logits, after = feed(row, own.part(start, new.width - start), keep, is_first)
        assert isinstance(after, PackedCache)
        results.append(logits)
        rows.append(replace(after, given={}))
    return eo.concat(results), cache.stacked(rows, new, is_first)


def _traced(cache: Cache, new: Columns, keep: int, is_first: bool) -> tuple[Tensor, Cache]:
    """A trace must serve any number of rows and any padding, so it has whole steps or columns."""
    wiring = cache.wiring

    def whole() -> tuple[Tensor, Cache]:
        return cache.extended(new._replace(mask=None), keep, is_first)

    def by_columns() -> tuple[Tensor, Cache]:
        if not is_first:
            logits, after = _columns(cache, new, 0)
            return logits[:, -keep:], after
        first, begun = cache.extended(new.part(0, 1), 1, True)

        def with_the_rest() -> tuple[Tensor, Cache]:
            logits, after = _columns(begun, new, 1)
            return eo.concat([first, logits], axis=1)[:, -keep:], after

        return eo.cond(new.width > 1, with_the_rest, lambda: (first, begun))

    if not is_first and (wiring.one_token_at_a_time or wiring.is_packed):
        return by_columns()
    if wiring.skips_padding and new.mask is not None:
        return eo.cond(new.mask.all(), whole, by_columns)
    return cache.extended(new, keep, is_first)


def _columns(cache: Cache, new: Columns, start: int) -> tuple[Tensor, Cache]:
    def column(at: int, cache: Cache) -> tuple[Cache, Tensor]:
        logits, cache = cache.extended(new.part(start + at, 1), 1, False)
        return cache, logits[:, 0]

    cache, logits = stacking_loop(new.width - start, column, cache)
    return eo.swapaxes(logits, 0, 1), cache
