"""All that a decoder carries from step to step, as a value: each method gives a new one.

`Cache` has a column for each token that was fed, and masks those that are padding. `PackedCache`
has each row's tokens side by side, as GroupQueryAttention needs them.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any, Self

import numpy as np

import eagerops as eo
from eagerops import ops
from eagerops._array.composite import composite
from eagerops._array.sizes import integers, number
from eagerops._compiler.graph import Graph
from eagerops._compiler.value import Value
from eagerops._core.access import is_traced
from eagerops._core.symbolic import current_recorder, is_symbolic
from eagerops._core.tensor import Tensor, wrap
from eagerops._errors import UnsupportedError
from eagerops._runtime.device import CPU
from eagerops.generation import _buffers
from eagerops.generation._buffers import Blocks, Buffers, Claim
from eagerops.generation._columns import Columns, picked
from eagerops.generation._editing import KEPT
from eagerops.generation._wiring import Stage, Wiring

_WITHOUT_CACHE, _WITH_CACHE = np.array([False]), np.array([True])
_PACKED_INPUTS = ("attention_mask", "position_ids", "cache_position")


@dataclass(frozen=True, eq=False)
class Cache:
    """Before the first step, all but `given` are empty. No dict is ever changed."""

    wiring: Wiring
    given: dict[str, Tensor]
    growing: dict[str, Tensor]
    states: dict[str, Tensor]
    cross: dict[str, Tensor]
    history: dict[str, Tensor]
    """On the host: the mask so far, and the tokens if there is no cache."""
    length: int
    """How many columns have been fed."""

    @staticmethod
    def empty(wiring: Wiring, given: dict[str, Tensor]) -> Cache:
        return (PackedCache if wiring.is_packed else Cache)(wiring, given, {}, {}, {}, {}, 0)

    def extended(self, new: Columns, keep: int, is_first: bool) -> tuple[Tensor, Self]:
        """One run of the model. Gives the logits of the last `keep` columns."""
        wiring, history = self.wiring, self._history_with(new, is_first)
        inputs: dict[str, Any] = {**new.values, **history}
        start = self.length if wiring.cache else 0
        if "position_ids" in wiring.inputs:
            inputs["position_ids"] = _positions(history["attention_mask"])[:, start:]
        if "cache_position" in wiring.inputs:
            inputs["cache_position"] = eo.arange(start, self.length + new.width, device=CPU)
        logits, changes = self._run(inputs, new, keep, is_first)
        length = self.length + new.width
        return logits[:, -keep:], replace(self, history=history, length=length, **changes)

    def taken(self, index: Tensor, fixed_too: bool, rows: int) -> Self:
        """The rows at `index`, of `rows` in all, or 0 if that is unknown.

        Without `fixed_too`, what no step changes stays as it is.
        """
        moved = index.to(self.wiring.device)
        cache = replace(
            self,
            history=self._rows_of(self.history, index),
            growing=self._rows_of(self.growing, moved),
            states=self._rows_of(self.states, moved),
        )
        if not fixed_too:
            return cache
        batched = {name: x for name, x in self.given.items() if self._has_rows(name, x, rows)}
        given = {**self.given, **self._rows_of(batched, moved)}
        return replace(cache, given=given, cross=self._rows_of(self.cross, moved))

    def truncated(self, length: int) -> Self:
        history = {name: x[:, :length] for name, x in self.history.items()}
        for name, x in self.growing.items():
            if not is_traced(x) and x.shape[self._length_axis(name)] != self.length:
                raise UnsupportedError(f"{name} has dropped earlier tokens, and cannot be rewound")
        return replace(self, growing=self._span(0, length), history=history, length=length)

    def joined(self, others: Sequence[Self]) -> Self:
        """The rows of all, with only as much padding on the left as aligns their ends."""
        parts = [(cache, cache._first_real_column()) for cache in (self, *others)]
        length = max(cache.length - start for cache, start in parts)
        histories = [{k: x[:, start:] for k, x in cache.history.items()} for cache, start in parts]
        history = {
            name: eo.concat([_padded_left(each[name], 1, length) for each in histories])
            for name in self.history
        }
        joined = self._with_fixed_sizes_of([cache for cache, _ in parts])
        return replace(joined, history=history, length=length)._with_growing_of(parts)

    def detached(self) -> Self:
        """The same cache, in tensors that never change."""
        return self

    def lengths(self, rows: int) -> Tensor:
        """How many tokens each row has, padding aside."""
        if "attention_mask" in self.history:
            return self.history["attention_mask"].sum(axis=1)
        return eo.full((rows,), self.length, eo.int64, device=CPU)

    def row_count(self) -> int:
        """0 where nothing tells it, as in a trace."""
        wiring = self.wiring
        given = {name: x for name, x in self.given.items() if name not in wiring.cache}
        for name, x in {**self.history, **self.growing, **self.states, **given}.items():
            if x.ndim > 1 and not self._is_features(name):
                return 0 if is_traced(x) else x.shape[self._batch_axis(name)]
        return 0

    def cross_names(self) -> list[str]:
        cache = self.wiring.cache
        return [name for name, entry in cache.items() if entry.cross and name not in self.given]

    def _history_with(self, new: Columns, is_first: bool) -> dict[str, Tensor]:
        history = dict.fromkeys(self.wiring.history, new.tokens)
        if "attention_mask" in history:
            history["attention_mask"] = eo.ones_like(new.tokens) if new.mask is None else new.mask
        for name in () if is_first else history:
            history[name] = eo.concat([self.history[name], history[name]], axis=1)
        return history

    def _run(
        self,
        inputs: dict[str, Any],
        new: Columns,
        keep: int,
        is_first: bool,
        in_place: Stage | None = None,
    ) -> tuple[Tensor, dict[str, Any]]:
        """The logits, and the fields that the run changes. `in_place` has `growing` already."""
        wiring = self.wiring
        stage = in_place or (wiring.first if is_first else wiring.later)
        values: dict[str, Any] = {"use_cache_branch": _WITHOUT_CACHE if is_first else _WITH_CACHE}
        if KEPT in stage.inputs:
            values[KEPT] = integers([keep] if stage.spec(KEPT).shape else keep, CPU)
        values |= self.given
        if not is_first:
            values |= {**self.cross, **({} if in_place else self.growing), **self.states}
        values |= inputs
        if "position_ids" in stage.inputs and len(shape := stage.spec("position_ids").shape) == 3:
            # For text, the axes of time, height and width count alike.
            values["position_ids"] = eo.stack([values["position_ids"]] * _axis_count(shape))
        fields = {"states": wiring.states} | ({} if in_place else {"growing": wiring.growing})
        if is_first:  # Later, a merged decoder's cross-attention outputs are only placeholders.
            fields["cross"] = self.cross_names()
        wanted = [name for names in fields.values() for name in names]
        for name in wanted if is_first else ():
            if name not in values and (name in stage.inputs or name in wiring.states):
                values[name] = wiring.initial(name, new.tokens.shape[0])
        logits, *results = stage.run(values, ["logits", *(wiring.cache[x].present for x in wanted)])
        presents = dict(zip(wanted, results, strict=True))
        if new.mask is not None:  # With states it is one column, and padded rows stand still.
            presents |= {x: self._where(new.mask, x, presents[x], values[x]) for x in wiring.states}
        changes = {field: {x: presents[x] for x in names} for field, names in fields.items()}
        return logits[:, None] if logits.ndim == 2 else logits, changes

    def _where(self, mask: Tensor, name: str, after: Tensor, before: Tensor) -> Tensor:
        shape = [-1 if axis == self._batch_axis(name) else 1 for axis in range(after.ndim)]
        return eo.where((mask != 0).reshape(shape).to(after.device), after, before)

    def _with_fixed_sizes_of(self, caches: Sequence[Self]) -> Self:
        def joined(field: str) -> dict[str, Tensor]:
            return {
                name: eo.concat([getattr(x, field)[name] for x in caches], self._batch_axis(name))
                for name in getattr(caches[0], field)
            }

        return replace(self, states=joined("states"), cross=joined("cross"))

    def _with_growing_of(self, parts: Sequence[tuple[Self, int]]) -> Self:
        spans, growing = [cache._span(start, cache.length) for cache, start in parts], {}
        for name in self.growing:
            axis = self._length_axis(name)
            padded = [_padded_left(span[name], axis, self.length) for span in spans]
            growing[name] = eo.concat(padded, self._batch_axis(name))
        return replace(self, growing=growing)

    def _first_real_column(self) -> int:
        mask = self.history.get("attention_mask")
        return 0 if mask is None else int(mask.max(axis=0).argmax())

    def _span(self, start: int, stop: int) -> dict[str, Tensor]:
        return {
            name: x[(*[slice(None)] * (self._length_axis(name) % x.ndim), slice(start, stop))]
            for name, x in self.growing.items()
        }

    def _has_rows(self, name: str, x: Tensor, rows: int) -> bool:
        if self._is_features(name):
            return False
        if name in self.wiring.cache or is_traced(x) or not rows:
            return x.ndim > 1
        return x.shape[:1] == (rows,)

    def _is_features(self, name: str) -> bool:
        """Those of images and the like go by their tokens, and not by rows."""
        return name in self.wiring.prompt_inputs and name != "inputs_embeds"

    def _rows_of(self, tensors: Mapping[str, Tensor], index: Tensor) -> dict[str, Tensor]:
        axes = tuple(map(self._batch_axis, tensors))
        gathered = _gatherer(axes)(index, *tensors.values()) if tensors else []
        return dict(zip(tensors, gathered, strict=True))

    def _batch_axis(self, name: str) -> int:
        return self.wiring.cache[name].batch_axis if name in self.wiring.cache else 0

    def _length_axis(self, name: str) -> int:
        return self.wiring.cache[name].length_axis or 0


@dataclass(frozen=True, eq=False)
class PackedCache(Cache):
    """What lies past a row's own length means nothing. `history` has the mask as it was given."""

    claim: Claim | None = None
    """Where there is one, `growing` are its buffers, which nobody outside may see."""

    def extended(self, new: Columns, keep: int, is_first: bool) -> tuple[Tensor, Self]:
        wiring, inputs, places = self.wiring, dict(new.values), None
        if new.mask is not None and (is_symbolic(new.width) or new.width > 1):
            # Padding moves to the right, where no token attends to it.
            order = eo.argsort(1 - new.mask, axis=1, stable=True)
            inputs = {name: picked(x, order) for name, x in inputs.items()}
            places = eo.maximum(new.mask.cumsum(axis=1) - 1, 0)[:, -keep:]
            keep = new.width - number(places.min())
        if wiring.in_place and not current_recorder(new.tokens):
            cache, claim = self, self._claim_for(new, is_first)
            stage, longest = claim.buffers.bound_to(wiring.later), max(claim.lengths) - new.width
        else:
            cache, claim, stage = self.detached(), None, None
            longest = 0 if is_first else cache.growing[wiring.growing[0]].shape[2]
        length = self.length + new.width
        is_full = claim and new.mask is None and min(claim.lengths) == length
        if (
            claim and is_full and wiring.inputs.keys().isdisjoint(_PACKED_INPUTS[1:])
        ):  # The usual step.
            mask = inputs["attention_mask"] = wrap(
                np.ones((len(claim.lengths), length), np.int64), CPU
            )
        else:
            earlier = new.tokens[:, :0] if is_first else self.history["attention_mask"]
            columns = (new.tokens,) if new.mask is None else (new.tokens, new.mask)
            mask, *made = _packed_inputs.several(integers(longest, CPU), earlier, *columns)
            inputs |= zip(_PACKED_INPUTS, made, strict=True)
        if places is not None and KEPT in self.given:
            cache = replace(cache, given={k: x for k, x in self.given.items() if k != KEPT})
        logits, changes = cache._run(inputs, new, keep, is_first, stage)
        if places is not None:
            logits = picked(logits, places - (new.width - logits.shape[1]))
        elif not claim or new.width > 1:
            logits = logits[:, -keep:]
        if claim:
            kept = claim if new.mask is None else Claim(claim.buffers, mask.sum(axis=1).tolist())
            changes |= {"claim": kept, "growing": claim.buffers.tensors}
        changes |= {"history": {"attention_mask": mask}, "length": length}
        return logits, replace(cache, given=self.given, **changes)

    def taken(self, index: Tensor, fixed_too: bool, rows: int) -> Self:
        if self.claim is None or current_recorder(index):
            return Cache.taken(self.detached(), index, fixed_too, rows)
        cache = super().taken(index, fixed_too, rows)
        lengths = [self.claim.lengths[row] for row in index.tolist()]
        return replace(cache, claim=Claim(Buffers(cache.growing), lengths))

    def truncated(self, length: int) -> Self:
        mask = self.history["attention_mask"][:, :length]
        cache = replace(self, history={"attention_mask": mask}, length=length)
        if self.claim is None:
            return replace(cache, growing=self._span(0, number(mask.sum(axis=1).max())))
        return replace(cache, claim=Claim(self.claim.buffers, mask.sum(axis=1).tolist()))

    def stacked(self, rows: Sequence[Self], new: Columns, is_first: bool) -> Self:
        """This cache after `new`, from a cache for each row that was fed its part alone."""
        history, length = self._history_with(new, is_first), self.length + new.width
        cache = replace(self._with_fixed_sizes_of(rows), history=history, length=length)
        return cache._with_growing_of([(row, 0) for row in rows])

    def detached(self) -> Self:
        if self.claim is None:
            return self
        # On a device a slice of everything may be the buffer itself, but not one of a longer copy.
        used = max(self.claim.lengths)
        copies = {
            name: _buffers.assembled([x], used + 1, Blocks(1))
            for name, x in self._span(0, used).items()
        }
        return replace(self, growing={k: x[:, :, :used] for k, x in copies.items()}, claim=None)

    def _claim_for(self, new: Columns, is_first: bool) -> Claim:
        """A claim on buffers to which each row may write all of `new`, padding too."""
        room = new.width + new.following
        if self.claim is not None:
            return self.claim.extended(new.width, room)
        rows, tensors = len(new.tokens), self.growing
        if is_first:
            tensors = {name: self._empty(name, rows) for name in self.wiring.growing}
        lengths = self.lengths(rows).tolist()
        return _buffers.copied(tensors, max(lengths), room, [x + new.width for x in lengths])

    def _empty(self, name: str, rows: int) -> Tensor:
        if name not in self.given:
            return self.wiring.initial(name, rows)
        given = self.given[name].astype(self.wiring.spec(name).dtype)
        return eo.zeros((rows, *given.shape[1:]), given.dtype, device=given.device)

    def _with_growing_of(self, parts: Sequence[tuple[Self, int]]) -> Self:
        spans = [cache._span(0, max(cache.lengths(0).tolist())) for cache, _ in parts]
        lengths, shares = self.lengths(0).tolist(), self.wiring.in_place
        capacity = _buffers.capacity_for(max(lengths)) if shares else max(lengths)
        blocks = Blocks(len(self.wiring.growing))
        growing = {
            name: _buffers.assembled([span[name] for span in spans], capacity, blocks)
            for name in self.wiring.growing
        }
        claim = Claim(Buffers(growing), lengths) if shares else None
        return replace(self, growing=growing, claim=claim)


def _axis_count(shape: Sequence[Any]) -> int:
    return shape[0] if isinstance(shape[0], int) else 3


def _padded_left(x: Tensor, axis: int, length: int) -> Tensor:
    widths = [(0, 0)] * x.ndim
    widths[axis] = (length - x.shape[axis], 0)
    return eo.pad(x, widths) if length > x.shape[axis] else x


@eo.fuse
def _positions(mask: Tensor) -> Tensor:
    """Each token's place among the real ones of its row, so that padding moves none of them."""
    return (mask.cumsum(axis=1) - 1) * mask


@composite("generation.packed_inputs")
def _packed_inputs(
    g: Graph, longest: Value, earlier: Value, tokens: Value, mask: Value | None = None
) -> list[Value]:
    """The mask so far, and then `_PACKED_INPUTS`. `longest` is the length of the cache.

    This may run at every step, so it is one graph.
    """
    zero, one = (g.constant(np.array(x, np.int64)) for x in (0, 1))
    width = g.Squeeze(g.Shape(tokens, start=1))
    before = g.ReduceSum(earlier, [1])
    is_token = g.Unsqueeze(g.Range(zero, longest + width, one), [0]) < before + width
    return [
        g.Concat(earlier, g.Expand(one, g.Shape(tokens)) if mask is None else mask, axis=1),
        is_token.astype(eo.int64),
        before + g.Range(zero, width, one),
        g.Range(longest, longest + width, one),
    ]


@lru_cache(maxsize=64)
def _gatherer(axes: tuple[int, ...]) -> Callable[..., list[Tensor]]:
    """A function for each layout of cache, since one with many traces would warn the user."""

    @eo.fuse
    def reorder(index: Tensor, *tensors: Tensor) -> list[Tensor]:
        return [ops.Gather(x, index, axis=axis) for x, axis in zip(tensors, axes, strict=True)]

    return reorder
