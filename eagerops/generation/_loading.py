"""Finding an exported model's files in a folder."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import onnx

import eagerops as eo
from eagerops._errors import Error, InvalidValueError, MissingFileError, UnsupportedError
from eagerops._model import Model, load_edited
from eagerops._runtime.device import DeviceLike
from eagerops._runtime.edited_source import Edit
from eagerops.generation import _configs, _editing
from eagerops.generation._options import from_config
from eagerops.generation._pipeline import Pipeline
from eagerops.generation._whisper.pipeline import Whisper, is_whisper

_MERGED = ("decoder_model_merged",)
_PAIR = ("decoder_model", "decoder_with_past_model")
_LAYOUTS = {
    None: (_MERGED, _PAIR, ("model",), ("decoder_model",)),
    True: (_MERGED,),
    False: (_PAIR, ("model",), ("decoder_model",)),
}


class _Files(NamedTuple):
    """The encoder and the embedding model need not exist."""

    decoders: list[Path]
    encoder: Path
    embedding: Path


def load(
    folder: str | os.PathLike[str],
    /,
    device: DeviceLike | None = None,
    *,
    variant: str = "",
    merged: bool | None = None,
    names: Mapping[str, str] | None = None,
) -> Pipeline:
    """Load the generative model that was exported into a folder, or into its subfolder `onnx`.

    It finds the layouts of optimum, transformers.js and onnxruntime-genai, and reads the default
    options from the config files.

    Args:
        folder: A folder on this machine. Nothing is downloaded.
        device: Where the models run. None is the default device.
        variant: The end of the files' names, such as "quantized".
        merged: Where a folder has both a merged decoder and a pair, False chooses the pair. True
            insists on the merged one.
        names: Maps the models' own names of inputs and outputs to the conventional ones, as for
            `Decoder`.

    Raises:
        FileNotFoundError: If the folder lacks a model. The message lists the files that it has.
        UnsupportedError: If the decoder has an input that cannot be supplied.

    Examples:
        >>> t5 = generation.load("t5-small")
        >>> t5.defaults["eos_token_id"]
        1
    """
    root = Path(folder).expanduser().absolute()
    if root.is_file():
        raise InvalidValueError(f"{root} is a file; name the folder that it is in")
    if not root.is_dir():
        raise MissingFileError(f"there is no folder {root}")
    places = [root, root.parent] if root.name == "onnx" else [root]
    configs = _configs.of_folder(places)
    listed = None if variant or merged else _listed_files(root, configs.genai)
    files = listed or _conventional_files(root, variant, merged)
    names = {**(_configs.genai_names(configs.genai) if listed else {}), **(names or {})}

    decoders = _loaded(files.decoders, partial(_editing.decoder, names=names), device)
    takes = {names.get(name, name) for name in decoders[0].inputs}

    def part(path: Path, is_needed: bool) -> Model | None:
        if path.is_file():
            return _loaded([path], _editing.unchanged, device)[0]
        if is_needed:
            raise MissingFileError(f"{files.decoders[0].name} needs {path.name}; {_contents(root)}")
        return None

    encoder, embedding = part(files.encoder, "encoder_hidden_states" in takes), None
    if "inputs_embeds" in takes:
        try:
            embedding = part(files.embedding, "input_ids" not in takes)
        except MissingFileError as error:
            raise error._within("nothing supplies 'inputs_embeds'") from None
    generation = configs.generation
    kind = partial(Whisper, generation) if is_whisper(generation, encoder) else Pipeline
    pipeline = kind(
        *decoders,
        encoder=encoder,
        embed_tokens=embedding,
        defaults=_defaults(generation),
        config=configs.model,
        names=names,
    )
    _refuse_unsupplied(pipeline, takes_keywords=not listed)
    pipeline._folder = next((x for x in places if (x / "tokenizer.json").exists()), places[-1])
    pipeline._adds_start_token = not (encoder and _is_donut(configs.model))
    return pipeline


def _listed_files(root: Path, genai: Mapping[str, Any]) -> _Files | None:
    """Those that genai_config.json names."""

    def path(part: str, usual: str) -> Path:
        name = _configs.section(genai, part).get("filename")
        return root / (name if isinstance(name, str) else usual)

    if not genai or not (decoder := path("decoder", "model.onnx")).is_file():
        return None
    encoder, embedding = path("encoder", "encoder_model.onnx"), path("embedding", "embedding.onnx")
    return _Files([decoder], encoder, embedding)


def _conventional_files(root: Path, variant: str, merged: bool | None) -> _Files:
    if merged not in _LAYOUTS:
        raise InvalidValueError(f"merged is True, False or None, not {merged!r}")
    ending = f"_{variant.removeprefix('_')}.onnx" if variant else ".onnx"
    for layout in _LAYOUTS[merged]:
        for place in (root, root / "onnx"):
            files = [place / f"{stem}{ending}" for stem in layout]
            if all(path.is_file() for path in files):
                encoder, embedding = (
                    place / f"{x}{ending}" for x in ("encoder_model", "embed_tokens")
                )
                return _Files(files, encoder, embedding)
    wanted = " or ".join(dict.fromkeys(layout[0] + ending for layout in _LAYOUTS[merged]))
    raise MissingFileError(f"there is no {wanted}; {_contents(root)}")


def _is_donut(config: Mapping[str, Any]) -> bool:
    """Its task prompts take the place of the start token, and only its type tells so."""
    return "donut" in str(_configs.section(config, "encoder").get("model_type")).lower()


def _contents(root: Path) -> str:
    found = sorted([*root.glob("*.onnx"), *root.glob("onnx/*.onnx")])
    if not found and (below := sorted(root.glob("*/*.onnx")) or sorted(root.glob("*/*/*.onnx"))):
        return f"{root} has no ONNX file, but its subfolder {below[0].parent.relative_to(root)} has"
    return f"{root} has {', '.join(str(x.relative_to(root)) for x in found) or 'no ONNX file'}"


def _loaded(
    paths: Sequence[Path], edit: Callable[..., onnx.ModelProto], device: DeviceLike | None
) -> list[Model]:
    """One model as `edit` makes it, or else each as it is.

    An edit only saves time and memory, and a plain load says what is wrong with a file.
    """
    try:
        return [load_edited(Edit(tuple(map(str, paths)), edit), device)]
    except (Error, OSError, ValueError):
        return [eo.load(path, device) for path in paths]


def _refuse_unsupplied(pipeline: Pipeline, takes_keywords: bool) -> None:
    """A call can give an input by keyword, but not one that would change from step to step."""
    wiring, encoder = pipeline._wiring, pipeline._encoder
    supplied: set[str] = set()
    if encoder:
        supplied = {"encoder_hidden_states", "encoder_attention_mask", *encoder.outputs}
        supplied |= {name for name, entry in wiring.cache.items() if entry.present in supplied}
    missing = [name for name in wiring.required if name not in supplied]
    if any(not takes_keywords or wiring.changes_with_steps(name) for name in missing):
        listed = ", ".join(f"{wiring.inputs[name]!r} ({wiring.spec(name)})" for name in missing)
        raise UnsupportedError(
            f"the decoder takes inputs that cannot be supplied: {listed}; if one is a conventional "
            "input under another name, say so with names="
        )


def _defaults(config: Mapping[str, Any]) -> dict[str, Any]:
    defaults = from_config(config)
    # Whisper's prompt ends with this token, which the multilingual configs do not list.
    if (token := config.get("no_timestamps_token_id")) and not config.get("return_timestamps"):
        forced = defaults.get("forced_decoder_ids", [])
        if token not in (pair[-1] for pair in forced):
            defaults["forced_decoder_ids"] = [*forced, [len(forced) + 1, token]]
    return defaults
