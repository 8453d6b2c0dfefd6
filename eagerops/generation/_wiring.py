"""What a decoder's inputs and outputs are for, as their names and its graph tell."""

from __future__ import annotations

import copy
import re
from collections.abc import Collection, Mapping
from typing import Any, NamedTuple

import eagerops as eo
from eagerops._core.access import is_traced
from eagerops._core.tensor import Tensor
from eagerops._errors import InvalidTypeError, InvalidValueError, UnsupportedError, suggestion
from eagerops._model import Model, Spec
from eagerops.generation._configs import Sizes
from eagerops.generation._editing import KEPT
from eagerops.generation._inspection import ATTENTION, inspect

STEP_INPUTS = ("input_ids", "attention_mask", "position_ids", "cache_position", "use_cache_branch")
_SYNONYMS = {
    "decoder_input_ids": "input_ids",
    "decoder_attention_mask": "attention_mask",
    "logits_to_keep": KEPT,
}
_PAST = re.compile(r"^past(_key_values)?(?=[._])(?!.*_len(gths?)?$)")
_CROSS = re.compile(r"[._](encoder|cross)([._]|$)")
_STATE = re.compile(r"[._](conv|ssm|recurrent)([._]|$)")
_COUNTER = re.compile(
    r"(^|_)(past|total|current|seq|sequence|cache)_?(len|lens|lengths?|index)(_|$)"
)
# Those whose GroupQueryAttention is known to take one buffer as both past and present.
_IN_PLACE_PROVIDERS = ("CPUExecutionProvider", "CUDAExecutionProvider", "WebGpuExecutionProvider")


class Entry(NamedTuple):
    """One tensor of the cache."""

    present: str  # The output that its next value comes from.
    batch_axis: int
    length_axis: int | None  # None for a state of fixed size.
    cross: bool  # It depends on the encoder alone, so it never changes after the first step.


class Stage:
    """A model whose inputs and outputs go by their conventional names."""

    def __init__(self, model: Model, names: Mapping[str, str]) -> None:
        if not isinstance(model, Model):
            raise InvalidTypeError(f"expected a model from eo.load, not {type(model).__name__}")
        self.model, self.findings = model, inspect(model)
        self.inputs = {names.get(name, name): name for name in model.inputs}
        self.outputs = {names.get(name, name): name for name in model.outputs}
        self.vocabulary = self.findings.table_sizes.get(self.inputs.get("input_ids", ""))

    def spec(self, name: str) -> Spec:
        return self.model.inputs[self.inputs[name]]

    def check_tokens(self, tokens: Tensor, context: int | None) -> None:
        check_vocabulary("input_ids", tokens, self.vocabulary)
        if not is_traced(tokens):
            check_context(tokens.shape[1], context)

    def run(self, values: Mapping[str, Any], outputs: Collection[str]) -> list[Tensor]:
        """Feed those of `values` that the model takes."""
        if self.model._origin:
            self.model._origin.require_weights()
        feeds = {self.inputs[name]: x for name, x in values.items() if name in self.inputs}
        return [*self.model.run(feeds, [self.outputs[name] for name in outputs]).values()]

    def overwriting(self, tensors: Mapping[str, Tensor]) -> Stage:
        """This stage, with these tensors as its cache, which each run updates in place."""
        twin, pairs = copy.copy(self), self.findings.in_place
        own = {self.inputs[name]: x for name, x in tensors.items()}
        twin.model = self.model._overwriting({(name, pairs[name]): x for name, x in own.items()})
        twin.inputs = {name: x for name, x in self.inputs.items() if name not in tensors}
        return twin


class Wiring:
    """A decoder's model for the first step, its model for the later ones, and their cache."""

    def __init__(
        self,
        model: Model,
        with_past: Model | None,
        names: Mapping[str, str],
        embed_tokens: Model | None = None,
        sizes: Sizes | None = None,
    ) -> None:
        self.names = names = {**_SYNONYMS, **names}
        self.first = Stage(model, names)
        self.later = self.first if with_past is None else Stage(with_past, names)
        self.embedding = None if embed_tokens is None else Stage(embed_tokens, names)
        self.device, self.sizes = model.device, sizes or Sizes()
        self._identity = model, with_past, embed_tokens, frozenset(names.items()), self.sizes
        self.inputs = {**self.first.inputs, **self.later.inputs}
        self._check_models()
        self._find_cache()
        self._find_given_inputs()
        self._find_ways_to_feed()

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
            if name not in self.constants and name not in self.cache:
                hint = suggestion(name, self.constants)
                raise InvalidValueError(f"the decoder has no input {name!r}{hint}")
        if missing := [self.inputs[name] for name in self.required if name not in given]:
            raise InvalidValueError(
                f"the decoder needs {', '.join(map(repr, missing))}: pass a value by keyword, or "
                "say with names= which conventional input it is"
            )

    def changes_with_steps(self, name: str) -> bool:
        """Whether an input's name or shape ties it to the tokens so far."""
        shape = self.spec(name).shape
        per_step = [x for x in (*STEP_INPUTS, *self.growing, *self.embedded) if x in self.inputs]
        lengths = {x for each in map(self.spec, per_step) for x in each.shape if isinstance(x, str)}
        is_per_token = len(shape) > 1 and shape[:2] == self.tokens.shape[:2]
        shares_a_length = not lengths.isdisjoint({*shape} - {*self.tokens.shape[:1]})
        return is_per_token or shares_a_length or bool(_COUNTER.search(name))

    def spec(self, name: str) -> Spec:
        return (self.later if name in self.later.inputs else self.first).spec(name)

    def initial(self, name: str, batch: int) -> Tensor:
        """A cache entry before the first step: no tokens, or a state of zeros."""
        spec, entry = self.spec(name), self.cache[name]
        shape: list[Any] = [length if isinstance(length, int) else None for length in spec.shape]
        if shape:
            shape[entry.batch_axis] = 1
        if shape and entry.length_axis is not None:
            shape[entry.length_axis] = 0
            found = self.later.findings.empty_shapes.get(self.inputs[name])
            stated: tuple[int | None, ...] = found or (
                *shape[:-1],
                self.sizes.head if len(shape) == 4 else None,
            )
            if len(stated) == len(shape):
                shape = [x if own is None else own for own, x in zip(shape, stated, strict=True)]
        if not shape or None in shape:
            raise InvalidValueError(
                f"the shape of an empty {self.inputs[name]!r} does not follow from {spec}; "
                "pass one by keyword"
            )
        shape[entry.batch_axis] = batch
        return eo.zeros(shape, spec.dtype, device=self.device)

    def placeholder(self, name: str) -> Tensor:
        """What a loop's state holds for a cache entry that the first step has yet to make."""
        spec = self.spec(name)
        return eo.zeros([0] * len(spec.shape), spec.dtype, device=self.device)

    def _check_models(self) -> None:
        for stage in filter(None, (self.later, self.embedding)):
            if stage.model.device is not self.device:
                raise eo.DeviceError(
                    f"the decoder's models are on {self.device} and on {stage.model.device}"
                )
        if self.embedding:
            _require("input_ids", "input", self.embedding.inputs, " in its embedding model")
        for stage in (self.first, self.later):
            if not self.embedding and {"input_ids", "inputs_embeds"} & {*stage.inputs} == {
                "inputs_embeds"
            }:
                raise InvalidValueError(
                    "the decoder takes 'inputs_embeds', and there is no embed_tokens model to "
                    "supply it"
                )
            _require("inputs_embeds" if self.embedding else "input_ids", "input", stage.inputs)
            _require("logits", "output", stage.outputs)
            if stage.findings.has_windowed_cache:
                raise UnsupportedError(
                    "the decoder's cache is a sliding window; load it with generation.load"
                )

    def _find_cache(self) -> None:
        self.tokens = self.later.spec("inputs_embeds" if self.embedding else "input_ids")
        self.cache = {name: self._entry(name) for name in self.later.inputs if _PAST.match(name)}
        own = {name: entry for name, entry in self.cache.items() if not entry.cross}
        self.growing = [name for name, entry in own.items() if entry.length_axis is not None]
        self.states = [name for name in own if name not in self.growing]

    def _find_given_inputs(self) -> None:
        # The embedding model's outputs that the decoder takes, each with its own name there.
        self.embedded: dict[str, str] = {}
        # What stands in for some tokens of the prompt, or for all.
        self.prompt_inputs: list[str] = []
        if embedding := self.embedding:
            if not self.cache:
                raise UnsupportedError("a decoder that takes inputs_embeds must have a cache")
            self.embedded = {name: name for name in embedding.outputs if name in self.inputs}
            self.embedded.setdefault("inputs_embeds", next(iter(embedding.outputs)))
            extra = [name for name in embedding.inputs if name != "input_ids"]
            self.prompt_inputs = [*dict.fromkeys(["inputs_embeds", "image_features", *extra])]
        supplied = {*STEP_INPUTS, *self.cache, *self.embedded}
        unknown = [name for name in self.inputs if name not in supplied]
        self.constants = [*unknown, *self.prompt_inputs]
        self.required = [x for x in unknown if x != KEPT and self.spec(x).dtype is not None]
        for name, entry in self.cache.items():
            self.required += [name] * (entry.cross and entry.present not in self.first.outputs)

    def _find_ways_to_feed(self) -> None:
        findings, has_mask = self.later.findings, "attention_mask" in self.inputs
        # GroupQueryAttention has each row's tokens side by side, and reads only their number.
        self.is_packed = bool(
            self.growing and self.inputs.get("attention_mask") in findings.length_sources
        )
        pairs = {self.later.outputs[self.cache[x].present]: self.inputs[x] for x in self.growing}
        shares = all(findings.in_place.get(past) == present for present, past in pairs.items())
        is_known = self.device.provider in _IN_PLACE_PROVIDERS and self.first is self.later
        self.in_place = self.is_packed and shares and is_known and _attends_in_place(self.later)
        # A graph for the later steps alone is traced with one token, and may lack a causal mask.
        self.one_token_at_a_time = bool(self.cache) and (
            self.first is not self.later or "use_cache_branch" in self.inputs
        )
        logits = self.first.model.outputs[self.first.outputs["logits"]].shape
        self.gives_last_logits_only = len(logits) == 2 or logits[1:2] == (1,)
        self.takes_padding = has_mask or bool(self.states and not self.growing)
        # A state would take padding in, and a packed row's last place is not its last token.
        self.skips_padding = bool(self.states or (self.is_packed and self.gives_last_logits_only))
        self.takes_pieces = bool(self.cache) and not (
            self.one_token_at_a_time
            or self.sizes.rotates_by_total_length
            or findings.rotates_by_total_length
        )
        # Whether a token's logits depend on the other rows and the later tokens of the same run.
        self.depends_on_grouping = (
            self.sizes.rotates_by_total_length
            or findings.rotates_by_total_length
            or findings.quantizes_rows_together
        )
        # What grows with each step beside the cache.
        self.history = ["input_ids"] * (not self.cache)
        self.history += ["attention_mask"] * (self.takes_padding or "position_ids" in self.inputs)
        self.has_fixed_batch = any(isinstance(length, int) for length in self.tokens.shape[:1])
        self.vocabulary = (self.embedding or self.first).vocabulary
        if self.vocabulary is None and not self.embedding:  # Its images' tokens may lie beyond.
            self.vocabulary = self.sizes.vocabulary

    def _entry(self, name: str) -> Entry:
        present, cross = _PAST.sub("present", name), bool(_CROSS.search(name))
        for stage in () if cross else (self.first, self.later):
            _require(present, "output", stage.outputs, f" to feed {self.later.inputs[name]!r}")
        shape, batch = self.later.spec(name).shape, self.tokens.shape[:1]
        # Keys and values may be stacked along a first axis of 2.
        batch_axis = int(len(shape) == 5 and shape[0] == 2)
        if batch and isinstance(batch[0], str) and batch[0] in shape:
            batch_axis = shape.index(batch[0])
        open_axes = [
            axis
            for axis, length in enumerate(shape)
            if axis != batch_axis and not (isinstance(length, int) and length)
        ]
        if not cross and (_STATE.search(name) or (shape and not open_axes)):
            return Entry(present, batch_axis, None, cross)
        return Entry(present, batch_axis, open_axes[0] if len(open_axes) == 1 else -2, cross)


def _attends_in_place(stage: Stage) -> bool:
    """Attention that a device leaves to the CPU, as CUDA does in float32, works on copies."""
    try:
        return stage.model.device._is_cpu or all(
            op != ATTENTION for _, op in stage.model.cpu_nodes()
        )
    except UnsupportedError:  # The user's session does not tell.
        return False


def check_vocabulary(name: str, tokens: Tensor, size: int | None) -> None:
    if size and not is_traced(tokens) and (largest := max(map(max, tokens.tolist()))) >= size:
        raise InvalidValueError(
            f"{name} holds the token {largest}, which is out of the model's vocabulary of {size}; "
            "is it from this model's tokenizer?"
        )


def check_context(count: int, context: int | None) -> None:
    if context and count > context:
        raise InvalidValueError(f"{count} tokens do not fit in the model's context of {context}")


def _require(name: str, kind: str, known: Mapping[str, str], purpose: str = "") -> None:
    if name not in known:
        shown = ", ".join([*known.values()][:8]) + ", ..." * (len(known) > 8)
        raise InvalidValueError(
            f"the decoder has no {kind} {name!r}{purpose}, only {shown}; "
            f"if it has another name, pass names={{that_name: {name!r}}}"
        )
