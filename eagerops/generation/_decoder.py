"""A decoder's state from step to step: its cache, its mask and its positions."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import lru_cache
from types import MappingProxyType
from typing import Any, Self

import numpy as np

import eagerops as eo
from eagerops import ops
from eagerops._array.sizes import shapes_hold
from eagerops._core.access import is_traced
from eagerops._core.stateful import Stateful
from eagerops._core.symbolic import has_symbols, is_symbolic
from eagerops._core.tensor import Tensor, describe
from eagerops._errors import InvalidIndexError, InvalidValueError
from eagerops._model import Model
from eagerops._runtime.device import CPU
from eagerops._trace.control_flow import stacking_loop
from eagerops.generation._arguments import host_mask, host_tokens, items, require, whole
from eagerops.generation._wiring import Entry, Wiring

_WITHOUT_CACHE, _WITH_CACHE = np.array([False]), np.array([True])


class Decoder(Stateful):
    """One batch of sequences being decoded: feed it tokens, and it gives logits.

    `model` is a merged decoder, a decoder alone, or the first step's half of a pair whose other
    half is `with_past`. `inputs` are fed to every step that takes them, and have the batch as
    their first axis: `encoder_hidden_states=...`, for one. `names` maps a model's own names to
    the conventional ones, as in `{"tokens": "input_ids", "k_in": "past_key_values.0.key"}`.

    It can be used in a fused or exported function, and in the state of `eo.while_loop` and its kin.
    """

    def __init__(
        self,
        model: Model,
        with_past: Model | None = None,
        /,
        *,
        names: Mapping[str, str] | None = None,
        **inputs: Any,
    ) -> None:
        self._begin(Wiring(model, with_past, names or {}), inputs)

    @classmethod
    def _wired(cls, wiring: Wiring, inputs: Mapping[str, Any]) -> Self:
        decoder = cls.__new__(cls)
        decoder._begin(wiring, inputs)
        return decoder

    def _begin(self, wiring: Wiring, inputs: Mapping[str, Any]) -> None:
        given = {
            wiring.names.get(name, name): eo.asarray(value, device=wiring.device)
            for name, value in inputs.items()
            if value is not None
        }
        wiring.check_given(given)
        self._wiring = wiring
        # These dicts are replaced and never changed, so `copy.copy` forks a decoder.
        self._given = given
        self._growing: dict[str, Tensor] = {}
        self._cross: dict[str, Tensor] = {}
        self._history: dict[str, Tensor] = {}  # On the host: the mask so far, and the tokens.
        for name in given.keys() & wiring.growing:
            if not shapes_hold(lambda shape: 0 in shape, given[name]):
                raise InvalidValueError(
                    f"{name} must start empty, but it is {describe(given[name])}"
                )
        self._length = 0
        # Whether it is known to have been fed. In a trace, `_length` may not tell.
        self._has_begun = False
        # For each row, the row of the first step that it descends from. Empty if unknown.
        self._origins = self._own_rows()
        self._created()

    @property
    def length(self) -> int:
        """How many tokens each row has been fed, padding included."""
        self._about_to_use()
        return self._length

    @property
    def cache(self) -> Mapping[str, Tensor]:
        """The keys and values so far, by the conventional name of their input."""
        self._about_to_use()
        held = {**self._given, **self._cross, **self._growing}
        return MappingProxyType({name: held[name] for name in self._wiring.cache if name in held})

    def step(self, input_ids: Any, attention_mask: Any = None) -> Tensor:
        """Feed the new tokens, [batch, length], and give their logits, [batch, length, vocabulary].

        `attention_mask` covers the new tokens alone, and is 0 where they are padding.
        """
        self._about_to_use()
        tokens, rows = host_tokens("input_ids", input_ids), len(self._origins)
        if rows and not shapes_hold(lambda shape: shape[0] == rows, tokens):
            raise InvalidValueError(
                f"the decoder has {rows} rows, but input_ids has {len(tokens)}; "
                "change its rows with reorder"
            )
        mask = None
        if attention_mask is not None:
            mask = host_mask("attention_mask", attention_mask, tokens)
            if "attention_mask" not in self._wiring.inputs:
                require(mask.all(), "the decoder has no attention_mask, so it cannot be padded")
        if self._has_begun:
            return self._step_later(tokens, mask)
        logits = eo.cond(self._length > 0, self._step_later, self._step_first, tokens, mask)
        self._has_begun = True
        return logits

    def reorder(self, rows: Any) -> None:
        """Continue with these rows, in this order. A row may be repeated, or left out."""
        self._about_to_use()
        if has_symbols(
            rows, *self._given.values(), *self._growing.values(), *self._history.values()
        ):
            self._gather(eo.asarray(rows, eo.int64, device=CPU), fixed_too=True)
            self._origins = []
            return
        order = [whole("a row", row) for row in items("rows", rows)]
        if not order or max(order) >= len(self._origins):
            raise InvalidIndexError(f"cannot take rows {order} of {len(self._origins)}")
        self._take_rows(order, eo.asarray(order, device=CPU))

    def _facts(self) -> tuple[Wiring, bool]:
        return self._wiring, self._has_begun

    def _state(self) -> dict[str, Any]:
        wiring = self._wiring
        no_tokens = eo.zeros((0, 0), eo.int64, device=CPU)
        return {
            "given": self._given,
            "growing": self._growing or {x: wiring.placeholder(x) for x in wiring.growing},
            "cross": self._cross or {x: wiring.placeholder(x) for x in self._cross_names()},
            "history": self._history or dict.fromkeys(wiring.history, no_tokens),
            "length": self._length,
        }

    def _restore(self, facts: tuple[Wiring, bool], state: dict[str, Any]) -> None:
        self._wiring, self._has_begun = facts
        self._given, self._length = state["given"], state["length"]
        is_fresh = not is_symbolic(self._length) and not self._length
        parts = (state[name] for name in ("growing", "cross", "history"))
        self._growing, self._cross, self._history = ({} if is_fresh else part for part in parts)
        self._origins = self._own_rows()

    def _first_use_differs(self) -> bool:
        return not self._has_begun

    def _own_rows(self) -> list[int]:
        cache = self._wiring.cache
        for name, x in {**self._history, **self._growing, **self._given}.items():
            if x.ndim > 1 and name not in self._given.keys() & cache.keys():
                return [] if is_traced(x) else [*range(x.shape[_batch_axis(cache, name)])]
        return []

    def _has_fixed_batch(self) -> bool:
        stage = self._wiring.later
        return isinstance(stage.model.inputs[stage.inputs["input_ids"]].shape[0], int)

    def _cross_names(self) -> list[str]:
        cache = self._wiring.cache
        return [name for name, entry in cache.items() if entry.cross and name not in self._given]

    def _take_rows(self, order: list[int], index: Tensor) -> None:
        """`reorder` for rows that are known to be right, given as a list and as a host tensor."""
        if order == list(range(len(self._origins))):
            return
        origins = [self._origins[row] for row in order]
        # Beams that only trade places with their siblings share all that came from the encoder.
        self._gather(index, fixed_too=origins != self._origins)
        self._origins = origins

    def _gather(self, index: Tensor, fixed_too: bool) -> None:
        self._about_to_use()
        self._history = self._rows_of(self._history, index)
        index = index.to(self._wiring.device)
        self._growing = self._rows_of(self._growing, index)
        if fixed_too:
            batched = {name: x for name, x in self._given.items() if self._has_rows(name, x)}
            self._given = {**self._given, **self._rows_of(batched, index)}
            self._cross = self._rows_of(self._cross, index)

    def _next_logits(self, tokens: Tensor) -> Tensor:
        """`step` for one column that is known to be right; gives float32 [batch, vocabulary]."""
        logits = self._run_later(tokens, None)[:, -1]
        return logits if logits.dtype is eo.float32 else logits.astype(eo.float32)

    def _step_first(self, tokens: Tensor, mask: Tensor | None) -> Tensor:
        self._about_to_use()
        wiring, stage = self._wiring, self._wiring.first
        step_inputs, history = self._step_inputs(tokens, mask, {}, 0)
        values = {**self._given, **step_inputs, "use_cache_branch": _WITHOUT_CACHE}
        wanted = [*wiring.growing, *self._cross_names()]
        absent = [name for name in wanted if name in stage.inputs and name not in values]
        logits, *presents = stage.run(
            {**values, **{name: wiring.empty(name, tokens.shape[0]) for name in absent}},
            ["logits", *(wiring.cache[name].present for name in wanted)],
        )
        self._cross = dict(zip(wanted, presents, strict=True))
        self._growing = {name: self._cross.pop(name) for name in wiring.growing}
        self._history, self._length = history, tokens.shape[1]
        self._origins = [] if is_traced(tokens) else [*range(len(tokens))]
        return self._for_new_tokens(logits, tokens)

    def _step_later(self, tokens: Tensor, mask: Tensor | None) -> Tensor:
        count = tokens.shape[1]
        if not self._wiring.one_token_at_a_time or (not is_symbolic(count) and count == 1):
            return self._run_later(tokens, mask)

        def column(at: int, state: None) -> tuple[None, Tensor]:
            part = None if mask is None else mask[:, at, None]
            return None, self._run_later(tokens[:, at, None], part)[:, 0]

        return eo.swapaxes(stacking_loop(count, column, None)[1], 0, 1)

    def _run_later(self, tokens: Tensor, mask: Tensor | None) -> Tensor:
        self._about_to_use()
        wiring = self._wiring
        step_inputs, history = self._step_inputs(tokens, mask, self._history, self._length)
        held = {**self._given, **self._cross, **self._growing, "use_cache_branch": _WITH_CACHE}
        # A merged decoder's cross-attention outputs are only placeholders from here on.
        logits, *presents = wiring.later.run({**held, **step_inputs}, wiring.later_outputs)
        self._growing = dict(zip(wiring.growing, presents, strict=True))
        self._history, self._length = history, self._length + tokens.shape[1]
        return self._for_new_tokens(logits, tokens)

    def _for_new_tokens(self, logits: Tensor, tokens: Tensor) -> Tensor:
        if logits.ndim == 2:
            return logits[:, None]
        return logits if self._wiring.cache else logits[:, -tokens.shape[1] :]

    def _step_inputs(
        self, tokens: Tensor, mask: Tensor | None, earlier: dict[str, Tensor], length: int
    ) -> tuple[dict[str, Any], dict[str, Tensor]]:
        """The inputs that change with each step, and those of them that the next one extends."""
        wiring = self._wiring
        history = dict.fromkeys(wiring.history, tokens)
        if "attention_mask" in history:
            history["attention_mask"] = eo.ones_like(tokens) if mask is None else mask
        for name, before in earlier.items():
            history[name] = eo.concat([before, history[name]], axis=1)
        values: dict[str, Any] = {"input_ids": tokens, **history}
        start = length if wiring.cache else 0
        if "position_ids" in wiring.inputs:
            values["position_ids"] = _positions(history["attention_mask"])[:, start:]
        if "cache_position" in wiring.inputs:
            values["cache_position"] = eo.arange(start, length + tokens.shape[1], device=CPU)
        return values, history

    def _has_rows(self, name: str, x: Tensor) -> bool:
        if name in self._wiring.cache or is_traced(x) or not self._origins:
            return x.ndim > 1
        return x.shape[:1] == (len(self._origins),)

    def _rows_of(self, tensors: dict[str, Tensor], index: Tensor) -> dict[str, Tensor]:
        cache = self._wiring.cache
        axes = tuple(_batch_axis(cache, name) for name in tensors)
        gathered = _gatherer(axes)(index, *tensors.values()) if tensors else []
        return dict(zip(tensors, gathered, strict=True))


def _batch_axis(cache: Mapping[str, Entry], name: str) -> int:
    return cache[name].batch_axis if name in cache else 0


@eo.fuse
def _positions(mask: Tensor) -> Tensor:
    """Each token's place among the real ones of its row, so that padding moves none of them."""
    return (mask.cumsum(axis=1) - 1) * mask


@lru_cache(maxsize=64)
def _gatherer(axes: tuple[int, ...]) -> Callable[..., list[Tensor]]:
    """A function for each layout of cache, since one with many traces would warn the user."""

    @eo.fuse
    def reorder(index: Tensor, *tensors: Tensor) -> list[Tensor]:
        return [ops.Gather(x, index, axis=axis) for x, axis in zip(tensors, axes, strict=True)]

    return reorder
