"""Adapters for Java's pipelines and decoders."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any, TypeAlias

import eagerops as eo
from eagerops import generation
from eagerops._core.tensor import Tensor
from eagerops._errors import InvalidValueError
from eagerops.generation import Pipeline
from eagerops.java._functions import adapter

Named: TypeAlias = Mapping[str, Any]


@adapter
def make_decoder(
    model: eo.Model, with_past: eo.Model | None, inputs: Named, names: Mapping[str, str]
) -> generation.Decoder:
    return generation.Decoder(model, with_past, names=names, **inputs)


@adapter
def load_pipeline(folder: str, device: eo.Device | None, variant: str | None) -> Pipeline:
    return generation.load(folder, device=device, variant=variant or "")


@adapter
def start(pipeline: Pipeline, inputs: Named) -> generation.Decoder:
    return pipeline.start(**inputs)


@adapter
def generate(pipeline: Pipeline, inputs: Named, options: Named) -> Any:
    if options.get("return_dict_in_generate"):
        raise InvalidValueError("for return_dict_in_generate, call generateWithScores")
    return pipeline.generate(**inputs, **options)


@adapter
def generate_with_scores(pipeline: Pipeline, inputs: Named, options: Named) -> Any:
    result = pipeline.generate(**inputs, **{**options, "return_dict_in_generate": True})
    return result.sequences, result.sequences_scores, [*(result.scores or ())]


@adapter
def stream(pipeline: Pipeline, inputs: Named, options: Named) -> Iterator[Tensor]:
    return pipeline.stream(**inputs, **options)


@adapter
def next_tokens(steps: Iterator[Tensor]) -> Any:
    tokens = next(steps, None)
    return None if tokens is None else tokens.tolist()
