"""A whole pipeline as one ONNX file: its prompt, and then a Loop over the step."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any, NoReturn, cast

import numpy as np
import onnx

import eagerops as eo
from eagerops._array.sizes import size
from eagerops._core.tensor import Tensor
from eagerops._errors import InvalidValueError, TraceError, UnsupportedError
from eagerops._model import Spec
from eagerops._runtime.device import CPU
from eagerops._trace.export import exported
from eagerops.generation._arguments import host_tokens, require
from eagerops.generation._options import Options, Processor
from eagerops.generation._stepping import State, step

if TYPE_CHECKING:
    from eagerops.generation._pipeline import Pipeline

_EXAMPLE_ROWS, _EXAMPLE_NEW_TOKENS = 2, 3
# For the lengths that a model leaves open. Older exports of Whisper do, but take no others.
_USUAL_SHAPES = {"input_ids": (3,), "input_features": (80, 3000)}
_DECODER_PROMPT = ("decoder_input_ids", "decoder_attention_mask")
_REFUSED = {
    "assistant_model": "it runs in Python",
    "prompt_lookup_num_tokens": "it runs in Python",
    "json_schema": "it runs in Python",
    "stop_strings": "they need the tokenizer",
    "max_length": "the file takes max_new_tokens instead",
    "output_scores": "the file gives only the sequences",
    "return_dict_in_generate": "the file gives only the sequences",
}


def check_keywords(keywords: Mapping[str, Any]) -> None:
    """Of a call. In a model's defaults these give way, as they do to `generate`'s keywords."""
    for name, reason in _REFUSED.items():
        if keywords.get(name) not in (None, False, []):
            raise UnsupportedError(f"{name} cannot be exported: {reason}")


def export(
    pipeline: Pipeline,
    given: Mapping[str, Any],
    options: Options,
    defaults: Mapping[str, int],
    **settings: Any,
) -> onnx.ModelProto:
    """`given` holds an example of each input, and perhaps the decoder's prompt.

    `defaults` are for the inputs `max_new_tokens` and `seed`, and `settings` for `eo.export`.
    """
    on_host = [x.option for x in options.rules if not x.is_traceable]
    for name in [*on_host, *(x.option for x in options.criteria)]:
        raise UnsupportedError(f"{name} cannot be exported, since it runs in Python")
    if any(value >= 2**63 for value in defaults.values()):
        raise InvalidValueError(f"{' and '.join(defaults)} must fit in int64 to be exported")
    processors = tuple(map(_named_on_failure, options.logits_processor))
    fixed = replace(
        options, logits_processor=processors, return_dict_in_generate=False, output_scores=False
    )
    decoder_prompt = {name: given[name] for name in _DECODER_PROMPT if name in given}
    for name, value in decoder_prompt.items():
        if len(value) != 1:
            raise InvalidValueError(f"{name} is part of the file, so it is one row for all prompts")

    def generate(**prompt: Any) -> dict[str, Tensor]:
        max_new_tokens, seed = prompt.pop("max_new_tokens"), prompt.pop("seed", None)
        require(max_new_tokens > 0, "max_new_tokens must be at least 1")
        if "input_ids" in prompt:  # An eager call checks these where it converts them.
            tokens, mask = prompt["input_ids"], prompt["attention_mask"]
            require((tokens >= 0).all(), "input_ids holds a negative token")
            require(((mask == 0) | (mask == 1)).all(), "attention_mask must be 0 or 1")
        chosen = replace(fixed, max_new_tokens=size(max_new_tokens), seed=seed)
        first = pipeline._prompted({**prompt, **decoder_prompt}, chosen)
        (search,) = eo.while_loop(_is_running, step, first).searches
        return {"sequences": cast(Tensor, pipeline._collected([search]))}

    numbers = {"max_new_tokens": _EXAMPLE_NEW_TOKENS, **({"seed": 0} if options.do_sample else {})}
    inputs = {name: eo.asarray(x) for name, x in given.items() if name not in decoder_prompt}
    inputs |= {name: eo.asarray(value, device=CPU) for name, value in numbers.items()}
    initial = {name: np.array(defaults[name], np.int64) for name in numbers if name in defaults}
    if processors:
        settings["on_loss"] = _refuse_processor
    return exported(generate, (), inputs, defaults=initial, **settings)


def _is_running(state: State) -> Tensor:
    return state.searches[0].running.any()


def with_examples(specs: Mapping[str, Spec], keywords: Mapping[str, Any]) -> dict[str, Any]:
    """A call's keywords, and inputs to trace on. Only their dtypes and ranks stay in the file."""
    given = {name: keywords[name] for name in specs if keywords.get(name) is not None}
    rows = next((len(x) for x in given.values() if np.ndim(x) > 1), _EXAMPLE_ROWS)
    examples = {}
    for name, spec in specs.items():
        if name in given:
            examples[name] = eo.asarray(given[name], spec.dtype)
        elif name != "attention_mask" or "input_ids" not in specs:
            examples[name] = eo.ones(_example_shape(name, spec, rows), spec.dtype)
    if "input_ids" in examples:
        examples["input_ids"] = tokens = host_tokens("input_ids", examples["input_ids"])
        examples["attention_mask"] = eo.ones_like(tokens)
    return {**keywords, **examples}


def _example_shape(name: str, spec: Spec, rows: int) -> list[int]:
    usual = dict(enumerate((rows, *_USUAL_SHAPES.get(name, ()))))
    shape = [x if isinstance(x, int) else usual.get(at, 0) for at, x in enumerate(spec.shape)]
    if 0 in shape:
        raise InvalidValueError(f"{name} is {spec}, so export needs an example; pass {name}=...")
    return shape


def _named_on_failure(processor: Processor) -> Processor:
    def traced(ids: Tensor, logits: Tensor) -> Tensor:
        try:
            return processor(ids, logits)
        except TraceError as error:
            _refuse_processor(str(error))

    return traced


def _refuse_processor(cause: str) -> NoReturn:
    raise UnsupportedError(f"this logits_processor cannot be exported: {cause}") from None
