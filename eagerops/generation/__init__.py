"""Generating tokens with a model that was exported as one, two or three ONNX files."""

from eagerops._errors import ClosedError, QueueFullError
from eagerops.generation._batching.batcher import Batcher
from eagerops.generation._decoder import Decoder
from eagerops.generation._keywords import ChatOptions, ExportOptions, GenerateOptions
from eagerops.generation._loading import load
from eagerops.generation._pipeline import Pipeline
from eagerops.generation._results import Generated
from eagerops.generation._rules import (
    allow_tokens,
    bad_words,
    force_tokens,
    min_p,
    no_repeat_ngram,
    repetition_penalty,
    suppress_tokens,
    temperature,
    top_k,
    top_p,
)
from eagerops.generation._sampling import sample
from eagerops.generation._text.tokenizer import Tokenizer
from eagerops.generation._whisper.timestamps import Segment

__all__ = [
    "Batcher",
    "ChatOptions",
    "ClosedError",
    "Decoder",
    "ExportOptions",
    "GenerateOptions",
    "Generated",
    "Pipeline",
    "QueueFullError",
    "Segment",
    "Tokenizer",
    "allow_tokens",
    "bad_words",
    "force_tokens",
    "load",
    "min_p",
    "no_repeat_ngram",
    "repetition_penalty",
    "sample",
    "suppress_tokens",
    "temperature",
    "top_k",
    "top_p",
]
