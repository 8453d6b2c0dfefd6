"""The keywords of `generate`, `chat` and `export`, as editors and type checkers see them.

`_options.py` checks their values at run time, and a test holds the two to the same names.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal, Protocol, TypeAlias, TypedDict

import numpy as np

from eagerops._core.tensor import Tensor
from eagerops._typing import SupportsArray, TensorLike
from eagerops.generation._options import Processor

if TYPE_CHECKING:
    from eagerops.generation._pipeline import Pipeline

Integer: TypeAlias = int | np.integer[Any]
Real: TypeAlias = float | np.floating[Any]

Tokens: TypeAlias = Integer | Iterable[Integer] | SupportsArray
"""One token or several."""


class PydanticModel(Protocol):
    def model_json_schema(self) -> Mapping[str, Any]: ...


class SearchOptions(TypedDict, total=False):
    """The options that `generate`, `chat` and `export` all take."""

    max_new_tokens: Integer | None
    """The most tokens to add to the prompt. The default is 20, or 1,024 in a chat."""
    min_new_tokens: Integer | None
    """The end token is ruled out until this many tokens have been added."""
    min_length: Integer | None
    """Like `min_new_tokens`, but the prompt's tokens count too."""
    num_return_sequences: Integer | None
    """How many sequences each prompt gets. More than 1 needs sampling, or as many beams."""

    do_sample: bool | None
    """Whether to draw each token at random, instead of taking the likeliest."""
    temperature: Real | Sequence[Real] | None
    """Sampling divides the logits by this. Whisper alone takes several, to try in turn."""
    top_k: Integer | None
    """Sampling keeps this many of the likeliest tokens. The default is 50, and 0 keeps all."""
    top_p: Real | None
    """Sampling keeps the fewest likeliest tokens whose probabilities add up to this."""
    min_p: Real | None
    """Sampling keeps the tokens that are at least this many times as likely as the likeliest."""
    seed: Integer | None
    """Makes sampling repeatable. Without it, each call draws afresh."""

    num_beams: Integer | None
    """How many sequences a beam search follows for each prompt. The default, 1, is no beams."""
    length_penalty: Real | None
    """A beam's score is its log-probability divided by its length to this power."""
    early_stopping: bool | Literal["never"] | None
    """When a beam search ends, once `num_beams` sequences have ended.

    True ends it at once, False when a better one is unlikely, and "never" when none is possible.
    """

    repetition_penalty: Real | None
    """Above 1, it makes the tokens that a row already has less likely."""
    no_repeat_ngram_size: Integer | None
    """No run of this many tokens occurs twice in a row's sequence."""
    bad_words_ids: Iterable[Iterable[Integer]] | None
    """Runs of tokens that are never completed."""
    suppress_tokens: Tokens | None
    """Tokens that are never chosen."""
    begin_suppress_tokens: Tokens | None
    """Tokens that are not chosen as the first new one."""
    forced_bos_token_id: Integer | None
    """The token that must follow the decoder's start token."""
    forced_eos_token_id: Tokens | None
    """The token that must come last if a row reaches the length limit."""
    forced_decoder_ids: Iterable[Sequence[Integer | None]] | None
    """Pairs of a position in the sequence and the token that must stand there."""
    logits_processor: Processor | Iterable[Processor] | None
    """Functions that take the tokens so far and the logits, and give new logits.

    They run after the built-in rules and before the sampling filters.
    """
    renormalize_logits: bool | None
    """Whether the scores become log-probabilities again after the rules have changed them."""

    bos_token_id: Integer | None
    """The token to start from if there is neither a prompt nor a `decoder_start_token_id`."""
    decoder_start_token_id: Integer | None
    """The first token that the decoder of an encoder-decoder model is fed."""
    eos_token_id: Tokens | None
    """The token that ends a row, or several that each do."""
    pad_token_id: Integer | None
    """The token that fills a row after its end."""
    use_cache: Literal[True] | None
    """Has no effect. A model's cache is always used."""


class EagerOptions(SearchOptions, total=False):
    """The options that `generate` and `chat` take, and that cannot be exported."""

    max_length: Integer | None
    """Like `max_new_tokens`, but the prompt's tokens count too. Pass only one of the two."""
    stop_strings: str | Iterable[str] | None
    """A row ends with the token that completes one of these. A chat leaves the string out."""
    json_schema: Mapping[str, Any] | str | PydanticModel | None
    """Only tokens that lead to JSON which meets this schema are chosen."""

    prompt_lookup_num_tokens: Integer | None
    """How many tokens to guess at a time, from what followed the same tokens earlier."""
    max_matching_ngram_size: Integer | None
    """The longest run of tokens that prompt lookup searches for."""
    assistant_model: Pipeline | None
    """A smaller model with the same vocabulary, which guesses tokens for this one to check."""
    num_assistant_tokens: Integer | None
    """How many tokens the assistant guesses at a time."""


class ExportOptions(SearchOptions, total=False):
    """The keywords of `Pipeline.export`. A model input among them is an example to trace on.

    Examples:
        >>> options: generation.ExportOptions = {"num_beams": 4, "length_penalty": 0.8}
    """

    input_ids: TensorLike | None
    """The prompts' tokens, [batch, length]. Pad them on the left if the model has no encoder."""
    attention_mask: TensorLike | None
    """1 for each token of the prompts and 0 for padding. For Whisper, it covers the frames."""
    decoder_input_ids: TensorLike | None
    """For a model with an encoder: the tokens that each result starts with."""
    decoder_attention_mask: TensorLike | None
    """1 for each token of `decoder_input_ids` and 0 for padding."""
    input_features: TensorLike | None
    """Whisper's log-mel features, [batch, bins, frames]."""
    input_values: TensorLike | None
    """The samples, for an encoder that takes a waveform."""
    pixel_values: TensorLike | None
    """The images, for an encoder that takes them."""
    inputs_embeds: TensorLike | None
    """The embeddings of the whole prompt, [batch, length, width]."""
    image_features: TensorLike | None
    """What a vision encoder gave. Each row takes the place of one image token of the prompt."""
    audio_features: TensorLike | None
    """What a speech encoder gave, for an embedding model that takes it."""
    token_type_ids: TensorLike | None
    """The segment of each token, for an encoder that takes it."""

    language: str | Iterable[str | None] | None
    """Whisper's language, such as "de" or "german", or one for each row. None detects it."""
    task: Literal["transcribe", "translate"] | None
    """Whether Whisper writes the speech in its own language or in English."""
    prompt_ids: Tokens | None
    """Text that Whisper takes to have come before, which steers its spelling."""
    return_timestamps: bool | None
    """Whether Whisper writes a timestamp token before and after each segment."""
    force_unique_generate_call: bool | None
    """Whether Whisper makes just one pass over one window, even with timestamps."""


class GenerateOptions(ExportOptions, EagerOptions, total=False):
    """The keywords of `generate` and `stream`: the models' usual inputs, and the options.

    The options have the names and meanings of transformers' `generate`. One that is left out has
    the value in `Pipeline.defaults`, and None turns that default off.

    A model input with another name is a keyword too, but type checkers take it for a misspelt
    option. To pass one, unpack a `dict[str, Any]` that holds it.

    Examples:
        >>> creative: generation.GenerateOptions = {"do_sample": True, "top_p": 0.9}
    """

    output_scores: bool | None
    """Whether the result has each step's logits. It needs `return_dict_in_generate=True`."""

    monitor_progress: Callable[[Tensor], object] | None
    """Whisper calls this between windows with [rows, 2]: the frames done, and all of them."""
    condition_on_prev_tokens: bool | None
    """Whether Whisper sees the end of the transcript so far in each window."""
    prompt_condition_type: Literal["first-segment", "all-segments"] | None
    """Whether Whisper's `prompt_ids` start the transcript, or come before it in every window."""
    compression_ratio_threshold: Real | None
    """Whisper tries the next temperature if zlib shrinks a window's tokens by more than this."""
    logprob_threshold: Real | None
    """Whisper tries the next temperature if a window's mean log-probability is below this."""
    no_speech_threshold: Real | None
    """Whisper skips a window that fails `logprob_threshold` if silence is likelier than this."""


class ChatOptions(EagerOptions, total=False):
    """The keywords of `chat` and `stream_chat`.

    Examples:
        >>> brief: generation.ChatOptions = {"max_new_tokens": 40, "stop_strings": "."}
    """

    tools: Sequence[Mapping[str, Any]] | None
    """The JSON schemas of functions, which the template shows to the model."""
    chat_template: str | None
    """A template to use instead of the folder's, or the name of one of the folder's."""
    chat_template_kwargs: Mapping[str, Any] | None
    """Further variables for the template, such as `{"enable_thinking": False}`."""
    cache_prompt: bool
    """False neither uses the last turn's cache nor keeps this turn's."""
