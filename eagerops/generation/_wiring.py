"""What a decoder's inputs and outputs are for, as their names tell."""

from __future__ import annotations

import re
from collections.abc import Collection, Mapping
from typing import NamedTuple

import eagerops as eo
from eagerops._core.tensor import Tensor
from eagerops._errors import InvalidTypeError, InvalidValueError, suggestion
from eagerops._model import Model

STEP_INPUTS = ("input_ids", "attention_mask", "position_ids", "cache_position", "use_cache_branch")
_MASK_READERS = ("attention_mask", "position_ids")
_SYNONYMS = {"decoder_input_ids": "input_ids", "decoder_attention_mask": "attention_mask"}
_PAST = re.compile(r"^past(_key_values)?(?=[._])")
_CROSS = re.compile(r"[._](encoder|cross)([._]|$)")


class Entry(NamedTuple):
    """One tensor of the cache."""

    present: str  # The output that its next value comes from.
    batch_axis: int
    cross: bool  # It depends on the encoder alone, so it never changes after the first step.


class Stage:
    """A model whose inputs and outputs go by their conventional names."""

    def __init__(self, model: Model, names: Mapping[str, str]) -> None:
        if not isinstance(model, Model):
            raise InvalidTypeError(f"expected a model from eo.load, not {type(model).__name__}")
        self.model = model
        self.inputs = {names.get(name, name): name for name in model.inputs}
        self.outputs = {names.get(name, name): name for name in model.outputs}

    def run(self, values: Mapping[str, object], outputs: Collection[str]) -> list[Tensor]:
        """Feed those of `values` that the model takes."""
        feeds = {own: values[name] for name, own in self.inputs.items() if name in values}
        return [*self.model.run(feeds, [self.outputs[name] for name in outputs]).values()]


class Wiring:
    """A decoder's model for the first step, its model for the later ones, and their cache."""

    def __init__(self, model: Model, with_past: Model | None, names: Mapping[str, str]) -> None:
        self.names = names = {**_SYNONYMS, **names}
        self.first = Stage(model, names)
        self.later = self.first if with_past is None else Stage(with_past, names)
        self.device = model.device
        self._identity = model, with_past, frozenset(names.items())
        if self.later.model.device is not self.device:
            raise eo.DeviceError(
                f"the decoder's models are on {self.device} and on {self.later.model.device}"
            )
        for stage in (self.first, self.later):
            _require("input_ids", "input", stage.inputs)
            _require("logits", "output", stage.outputs)
        self.cache = {name: self._entry(name) for name in self.later.inputs if _PAST.match(name)}
        self.growing = [name for name, entry in self.cache.items() if not entry.cross]
        self.later_outputs = ["logits", *(self.cache[name].present for name in self.growing)]
        self.inputs = {**self.first.inputs, **self.later.inputs}
        self.constants = [
            name for name in self.inputs if name not in STEP_INPUTS and name not in self.cache
        ]
        # What grows with each step beside the cache.
        self.history = ["input_ids"] * (not self.cache)
        self.history += ["attention_mask"] * any(x in self.inputs for x in _MASK_READERS)
        # A graph for the later steps alone is traced with one token, and may lack a causal mask.
        self.one_token_at_a_time = bool(self.cache) and (
            with_past is not None or "use_cache_branch" in self.inputs
        )

    def __eq__(self, other: object) -> bool:
        """Decoders of the same models share a fused function's traces."""
        return isinstance(other, Wiring) and self._identity == other._identity

    def __hash__(self) -> int:
        return hash(self._identity)

    def check_given(self, given: Collection[str]) -> None:
        """Raise unless the decoder can run with these inputs from the user."""
        for name in given:
            if name in STEP_INPUTS:
                raise InvalidValueError(f"{name} changes with each step, so it cannot be fixed")
            if name not in self.inputs:
                hint = suggestion(name, self.constants)
                raise InvalidValueError(f"the decoder has no input {name!r}{hint}")
        needed = [name for name in self.constants if self._is_required(name)]
        for name, entry in self.cache.items():
            if entry.present not in self.first.outputs:
                needed += [name] * entry.cross
        if missing := [self.inputs[name] for name in needed if name not in given]:
            raise InvalidValueError(
                f"the decoder needs {', '.join(map(repr, missing))}: pass a value by keyword, or "
                "say with names= which conventional input it is"
            )

    def empty(self, name: str, batch: int) -> Tensor:
        """A cache entry before the first step."""
        own = self.first.inputs[name]
        spec = self.first.model.inputs[own]
        shape = [length if isinstance(length, int) else 0 for length in spec.shape]
        if shape:
            shape[self.cache[name].batch_axis] = 1
        if shape.count(0) != 1:
            raise InvalidValueError(
                f"the shape of an empty {own!r} does not follow from {spec}; pass one by keyword"
            )
        shape[self.cache[name].batch_axis] = batch
        return eo.zeros(shape, spec.dtype, device=self.device)

    def placeholder(self, name: str) -> Tensor:
        """What a loop's state holds for a cache entry that the first step has yet to make."""
        spec = self.later.model.inputs[self.later.inputs[name]]
        return eo.zeros([0] * len(spec.shape), spec.dtype, device=self.device)

    def _is_required(self, name: str) -> bool:
        stage = self.first if name in self.first.inputs else self.later
        return stage.model.inputs[stage.inputs[name]].dtype is not None

    def _entry(self, name: str) -> Entry:
        present, cross = _PAST.sub("present", name), bool(_CROSS.search(name))
        for stage in () if cross else (self.first, self.later):
            _require(present, "output", stage.outputs, f" to feed {self.later.inputs[name]!r}")
        shape = self.later.model.inputs[self.later.inputs[name]].shape
        # Keys and values may be stacked along a first axis of 2.
        return Entry(present, batch_axis=int(len(shape) == 5 and shape[0] == 2), cross=cross)


def _require(name: str, kind: str, known: Mapping[str, str], purpose: str = "") -> None:
    if name not in known:
        shown = ", ".join([*known.values()][:8]) + ", ..." * (len(known) > 8)
        raise InvalidValueError(
            f"the decoder has no {kind} {name!r}{purpose}, only {shown}; "
            f"if it has another name, pass names={{that_name: {name!r}}}"
        )
