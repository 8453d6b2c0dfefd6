"""A decoder's state from step to step: its cache, its mask and its positions."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import lru_cache
from types import MappingProxyType
from typing import Any, Self

import numpy as np

import eagerops as eo
from eagerops import ops
from eagerops._core.tensor import Tensor, describe
from eagerops._errors import InvalidIndexError, InvalidValueError
from eagerops._model import Model
from eagerops._runtime.device import CPU
from eagerops.generation._arguments import host_mask, host_tokens, items, whole
from eagerops.generation._wiring import Wiring

_BRANCHES = (np.array([False]), np.array([True]))


class Decoder:
    """One batch of sequences being decoded: feed it tokens, and it gives logits.

    `model` is a merged decoder, a decoder alone, or the first step's half of a pair whose other
    half is `with_past`. `inputs` are fed to every step that takes them, and have the batch as
    their first axis: `encoder_hidden_states=...`, for one. `names` maps a model's own names to
    the conventional ones, as in `{"tokens": "input_ids", "k_in": "past_key_values.0.key"}`.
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
        self._growing = {name: given.pop(name) for name in wiring.growing if name in given}
        for name, entry in self._growing.items():
            if entry.size:
                raise InvalidValueError(f"{name} must start empty, but it is {describe(entry)}")
        self._fixed = given
        self._history: dict[str, Tensor] = {}  # On the host: the mask so far, and the tokens.
        self._length = 0
        # For each row, the row of the first step that it descends from.
        self._origins = next((list(range(len(x))) for x in given.values() if x.ndim > 1), [])

    @property
    def length(self) -> int:
        """How many tokens each row has been fed, padding included."""
        return self._length

    @property
    def cache(self) -> Mapping[str, Tensor]:
        """The keys and values so far, by the conventional name of their input."""
        held = {**self._fixed, **self._growing}
        return MappingProxyType({name: held[name] for name in self._wiring.cache if name in held})

    def step(self, input_ids: Any, attention_mask: Any = None) -> Tensor:
        """Feed the new tokens, [batch, length], and give their logits, [batch, length, vocabulary].

        `attention_mask` covers the new tokens alone, and is 0 where they are padding.
        """
        tokens = host_tokens("input_ids", input_ids)
        if self._origins and len(tokens) != len(self._origins):
            raise InvalidValueError(
                f"the decoder has {len(self._origins)} rows, but input_ids has {len(tokens)}; "
                "change its rows with reorder"
            )
        mask = None
        if attention_mask is not None:
            mask = host_mask("attention_mask", attention_mask, tokens)
            if "attention_mask" not in self._wiring.inputs and not mask.all():
                raise InvalidValueError("the decoder has no attention_mask, so it cannot be padded")
        if not (self._length and self._wiring.one_token_at_a_time and tokens.shape[1] > 1):
            return self._run(tokens, mask)
        columns = [slice(at, at + 1) for at in range(tokens.shape[1])]
        logits = [self._run(tokens[:, at], None if mask is None else mask[:, at]) for at in columns]
        return eo.concat(logits, axis=1)

    def reorder(self, rows: Any) -> None:
        """Continue with these rows, in this order. A row may be repeated, or left out."""
        order = [whole("a row", row) for row in items("rows", rows)]
        if not order or max(order) >= len(self._origins):
            raise InvalidIndexError(f"cannot take rows {order} of {len(self._origins)}")
        self._take_rows(order, eo.asarray(order, device=CPU))

    def _take_rows(self, order: list[int], index: Tensor) -> None:
        """`reorder` for rows that are known to be right, given as a list and as a host tensor."""
        if order == list(range(len(self._origins))):
            return
        self._history = self._rows_of(self._history, index)
        index = index.to(self._wiring.device)
        self._growing = self._rows_of(self._growing, index)
        origins = [self._origins[row] for row in order]
        # Beams that only trade places with their siblings share all that came from the encoder.
        if origins != self._origins:
            batched = {name: x for name, x in self._fixed.items() if self._has_rows(name, x)}
            self._fixed = {**self._fixed, **self._rows_of(batched, index)}
        self._origins = origins

    def _next_logits(self, tokens: Tensor) -> Tensor:
        """`step` for one column that is known to be right; gives float32 [batch, vocabulary]."""
        logits = self._run(tokens, None)[:, -1]
        return logits if logits.dtype is eo.float32 else logits.astype(eo.float32)

    def _run(self, tokens: Tensor, mask: Tensor | None) -> Tensor:
        wiring, count = self._wiring, tokens.shape[1]
        step_inputs, history = self._step_inputs(tokens, mask)
        values = {**self._fixed, **self._growing, **step_inputs}
        if self._length:
            # A merged decoder's cross-attention outputs are only placeholders from here on.
            logits, *presents = wiring.later.run(values, wiring.later_outputs)
            self._growing = dict(zip(wiring.growing, presents, strict=True))
        else:
            logits = self._run_first(values, len(tokens))
        self._history, self._length = history, self._length + count
        if logits.ndim == 2:
            return logits[:, None]
        return logits if wiring.cache else logits[:, -count:]

    def _run_first(self, values: dict[str, Any], batch: int) -> Tensor:
        wiring, stage = self._wiring, self._wiring.first
        wanted = [name for name in wiring.cache if name not in self._fixed]
        absent = [name for name in wanted if name in stage.inputs and name not in values]
        logits, *presents = stage.run(
            {**values, **{name: wiring.empty(name, batch) for name in absent}},
            ["logits", *(wiring.cache[name].present for name in wanted)],
        )
        cache = dict(zip(wanted, presents, strict=True))
        self._growing = {name: cache.pop(name) for name in wiring.growing}
        self._fixed, self._origins = {**self._fixed, **cache}, list(range(batch))
        return logits

    def _step_inputs(
        self, tokens: Tensor, mask: Tensor | None
    ) -> tuple[dict[str, Any], dict[str, Tensor]]:
        """The inputs that change with each step, and those of them that the next one extends."""
        wiring, length = self._wiring, self._length + tokens.shape[1]
        history = {} if wiring.cache else {"input_ids": tokens}
        if "attention_mask" in wiring.inputs or "position_ids" in wiring.inputs:
            history["attention_mask"] = eo.ones_like(tokens) if mask is None else mask
        for name, earlier in self._history.items():
            history[name] = eo.concat([earlier, history[name]], axis=1)
        branch = _BRANCHES[self._length > 0]
        values: dict[str, Any] = {"input_ids": tokens, "use_cache_branch": branch, **history}
        start = self._length if wiring.cache else 0
        if "position_ids" in wiring.inputs:
            values["position_ids"] = _positions(history["attention_mask"])[:, start:]
        if "cache_position" in wiring.inputs:
            values["cache_position"] = eo.arange(start, length, device=CPU)
        return values, history

    def _has_rows(self, name: str, x: Tensor) -> bool:
        return name in self._wiring.cache or x.shape[:1] == (len(self._origins),)

    def _rows_of(self, tensors: dict[str, Tensor], index: Tensor) -> dict[str, Tensor]:
        cache = self._wiring.cache
        axes = tuple(cache[name].batch_axis if name in cache else 0 for name in tensors)
        gathered = _gatherer(axes)(index, *tensors.values()) if tensors else []
        return dict(zip(tensors, gathered, strict=True))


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
