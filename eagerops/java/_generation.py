"""Adapters for Java's pipelines, batchers, tokenizers and decoders."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, TypeAlias

import eagerops as eo
from eagerops import generation
from eagerops._core.tensor import Tensor
from eagerops._errors import InvalidValueError, UnsupportedError
from eagerops.generation import Batcher, Generated, Pipeline, Tokenizer
from eagerops.generation._whisper.pipeline import Whisper
from eagerops.java._functions import adapter

Named: TypeAlias = Mapping[str, Any]


@adapter
def make_decoder(
    model: eo.Model, with_past: eo.Model | None, inputs: Named, names: Mapping[str, str]
) -> generation.Decoder:
    return generation.Decoder(model, with_past, names=names, **inputs)


@adapter
def load_pipeline(
    folder: str, device: eo.Device | None, variant: str | None, options: Named
) -> Pipeline:
    return generation.load(folder, device=device, variant=variant or "", **options)


@adapter
def make_pipeline(decoder: eo.Model, parts: dict[str, Any]) -> Pipeline:
    with_past = parts.pop("with_past", None)
    return Pipeline(decoder, with_past, **parts)


@adapter
def export_pipeline(pipeline: Pipeline, path: str, options: Named) -> None:
    pipeline.export(path, **options)


@adapter
def generate(source: Pipeline | Batcher, inputs: Named, options: Named) -> Any:
    if options.get("return_dict_in_generate"):
        raise InvalidValueError("for return_dict_in_generate, call generateWithScores")
    if options.get("return_segments"):
        raise InvalidValueError("for return_segments, call generateSegments")
    result = source.generate(**inputs, **options)
    # The model's own defaults may ask for more than the tokens.
    return result.sequences if isinstance(result, Generated) else result


@adapter
def generate_with_scores(source: Pipeline | Batcher, inputs: Named, options: Named) -> Any:
    keywords: Named = {**options, "return_dict_in_generate": True}
    result: Any = source.generate(**inputs, **keywords)
    return result.sequences, result.sequences_scores, [*(result.scores or ())]


@adapter
def generate_segments(pipeline: Pipeline, inputs: Named, options: Named) -> Any:
    if not isinstance(pipeline, Whisper):
        raise UnsupportedError(f"only Whisper gives segments, and this is {pipeline!r}")
    keywords: Named = {"return_timestamps": True, **options, "return_segments": True}
    result: Any = pipeline.generate(**inputs, **keywords)
    return result.segments


@adapter
def stream(source: Pipeline | Batcher, inputs: Named, options: Named) -> Iterator[Tensor]:
    return source.stream(**inputs, **options)


@adapter
def next_tokens(steps: Iterator[Tensor]) -> Any:
    tokens = next(steps, None)
    return None if tokens is None else tokens.tolist()


@adapter
def next_text(pieces: Iterator[str]) -> str | None:
    return next(pieces, None)


@adapter
def chat_template(
    tokenizer: Tokenizer, messages: Sequence[Any], options: Named, tokenize: bool
) -> Any:
    if "tokenize" in options:
        raise InvalidValueError(
            "leave out tokenize: applyChatTemplate gives tokens, and renderChatTemplate text"
        )
    return tokenizer.apply_chat_template(messages, tokenize=tokenize, **options)
