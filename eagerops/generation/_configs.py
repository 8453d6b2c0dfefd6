"""The JSON files that lie beside a model, and what they say about it."""

from __future__ import annotations

import json
import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from eagerops._core.user_code import warn
from eagerops._errors import Error, InvalidValueError, MissingFileError

# The sections in which a model of several parts has the entries of its text decoder.
_DECODER_SECTIONS = ("text_config", "decoder", "llm_config", "language_config")
_CONTEXTS = ("context_length", "max_target_positions", "max_position_embeddings")
# Their rotations depend on how many tokens there are in all.
_ADAPTIVE_ROPES = ("dynamic", "longrope", "su")
_MOST_LAYERS = 1024
_GENAI_NAMES = {
    "past_key_names": "past_key_values.%d.key",
    "past_value_names": "past_key_values.%d.value",
    "past_names": "past_key_values.%d",
    "past_conv_names": "past.%d.conv",
    "past_recurrent_names": "past.%d.recurrent",
    "present_key_names": "present.%d.key",
    "present_value_names": "present.%d.value",
    "present_names": "present.%d",
    "present_conv_names": "present.%d.conv",
    "present_recurrent_names": "present.%d.recurrent",
    **{x: x for x in ("input_ids", "inputs_embeds", "attention_mask", "position_ids", "logits")},
}


class Sizes(NamedTuple):
    """What a model's configuration states. Any of it may be missing."""

    vocabulary: int | None = None
    context: int | None = None
    encoder_context: int | None = None
    head: int | None = None
    image_token: int | None = None
    rotates_by_total_length: bool = False


class Configs(NamedTuple):
    generation: dict[str, Any]
    """The options of `generate`, among other things."""
    model: dict[str, Any]
    """As config.json has them."""
    genai: dict[str, Any]
    """The section `model` of genai_config.json."""


def of_folder(places: Sequence[Path]) -> Configs:
    """Each file is taken from the first of `places` that has it."""
    own, genai = find(places, "generation_config.json"), read(find(places, "genai_config.json"))
    described = section(genai, "model")
    try:
        model = read(find(places, "config.json"))
    except Error as error:
        if not own and not genai:
            raise
        warn(f"{error}; the model's limits are not checked", RuntimeWarning)
        model = {}
    stated = {**flattened(model), **flattened(described)}
    # Older models keep their options in config.json.
    generation = read(own) if own else {**stated, **section(genai, "search")}
    if generation.get("eos_token_id") is None:
        generation["eos_token_id"] = stated.get("eos_token_id")
    return Configs(generation, {**flattened(described), **model}, described)


def find(places: Iterable[Path], name: str) -> Path | None:
    """A link that leads nowhere counts, so that reading it is an error."""
    return next((place / name for place in places if os.path.lexists(place / name)), None)


def read(path: Path | None) -> dict[str, Any]:
    if path is None:
        return {}
    try:
        config = json.loads(path.read_bytes())
    except FileNotFoundError:
        raise MissingFileError(f"{path} is a link to nothing; download it again") from None
    except OSError as error:
        raise InvalidValueError(f"cannot read {path}: {error.strerror}") from None
    except (RecursionError, ValueError) as error:
        raise InvalidValueError(f"{path} is not valid JSON: {error}") from None
    if not isinstance(config, dict):
        raise InvalidValueError(f"{path} must hold a JSON object")
    return config


def section(config: Mapping[str, Any], *names: str) -> dict[str, Any]:
    """The object at this path, or an empty one."""
    for name in names:
        config = config[name] if isinstance(config.get(name), dict) else {}
    return dict(config)


def flattened(config: Mapping[str, Any]) -> dict[str, Any]:
    """With the text decoder's entries where the whole model has none."""
    parts = [*(section(config, name) for name in _DECODER_SECTIONS), config]
    return {name: value for part in parts for name, value in part.items() if value is not None}


def sizes_of(config: Mapping[str, Any]) -> Sizes:
    whole = flattened(config)
    config = {**whole, **section(config, "text_config")}

    def first(*names: str) -> int | None:
        return next((x for x in map(config.get, names) if type(x) is int and x > 0), None)

    is_alone = not whole.get("is_encoder_decoder")
    # T5 states n_positions too, but its relative positions have no end.
    context = first(*_CONTEXTS, *["n_positions"] * is_alone)
    rope = section(config, "rope_scaling") or section(config, "rope_parameters")
    kind, factor = rope.get("rope_type", rope.get("type")), rope.get("factor")
    if context and kind in ("linear", "dynamic", "yarn") and isinstance(factor, int | float):
        trained = rope.get("original_max_position_embeddings")
        context = max(context, int(factor * (trained if type(trained) is int else context)))
    width, heads = first("hidden_size"), first("num_attention_heads")
    own_limit = (section(whole, "encoder") or config).get("max_position_embeddings")
    return Sizes(
        vocabulary=first("vocab_size") if is_alone else None,
        context=context,
        encoder_context=None if is_alone or type(own_limit) is not int else own_limit,
        head=first("head_size", "head_dim") or (width // heads if width and heads else None),
        image_token=first("image_token_id", "image_token_index"),
        rotates_by_total_length=kind in _ADAPTIVE_ROPES,
    )


def genai_names(model: Mapping[str, Any]) -> dict[str, str]:
    """The conventional name of each input and output that genai_config.json lists."""
    layers = section(model, "decoder").get("num_hidden_layers")
    count = min(layers, _MOST_LAYERS) if type(layers) is int else _MOST_LAYERS
    return {
        name.replace("%d", str(layer)): _GENAI_NAMES[role].replace("%d", str(layer))
        for part in ("decoder", "embedding")
        for side in ("inputs", "outputs")
        for role, name in section(model, part, side).items()
        if isinstance(name, str) and _GENAI_NAMES.get(role, name) != name
        for layer in range(count if "%d" in name else 1)
    }
