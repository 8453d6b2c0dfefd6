"""Finding an exported model's files in a folder."""

from __future__ import annotations

import json
import os
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

import eagerops as eo
from eagerops._errors import InvalidValueError, MissingFileError
from eagerops._runtime.device import DeviceLike
from eagerops.generation._options import from_config
from eagerops.generation._pipeline import Pipeline
from eagerops.generation._whisper.pipeline import Whisper, is_whisper

_MERGED = ("decoder_model_merged",)
_PAIR = ("decoder_model", "decoder_with_past_model")
# A merged decoder comes before the pair, which holds the weights twice.
_LAYOUTS = {
    None: (_MERGED, _PAIR, ("model",), ("decoder_model",)),
    True: (_MERGED,),
    False: (_PAIR, ("model",), ("decoder_model",)),
}


def load(
    folder: str | os.PathLike[str],
    /,
    device: DeviceLike | None = None,
    *,
    variant: str = "",
    merged: bool | None = None,
    names: Mapping[str, str] | None = None,
) -> Pipeline:
    """The model that was exported into `folder`, or into its subfolder `onnx`.

    `variant` is the end of the files' names, such as "quantized". Where a folder has both a
    merged decoder and a pair, `merged=False` chooses the pair. `names` is as for `Decoder`.
    """
    root = Path(folder).expanduser().absolute()
    if root.is_file():
        raise InvalidValueError(f"{root} is a file; name the folder that it is in")
    if not root.is_dir():
        raise MissingFileError(f"there is no folder {root}")
    ending = f"_{variant.removeprefix('_')}.onnx" if variant else ".onnx"
    files = _decoder_files(root, ending, merged)
    places = [root, root.parent] if root.name == "onnx" else [root]
    config = _config(places)
    decoders = [eo.load(path, device) for path in files]
    encoder = files[0].with_name(f"encoder_model{ending}")
    if not encoder.is_file() and "encoder_hidden_states" in decoders[0].inputs:
        raise MissingFileError(f"{files[0].name} needs {encoder.name}; {_contents(root)}")
    loaded = eo.load(encoder, device) if encoder.is_file() else None
    kind = partial(Whisper, config) if is_whisper(config, loaded) else Pipeline
    pipeline = kind(*decoders, encoder=loaded, defaults=_defaults(config), names=names)
    pipeline._folder = next((x for x in places if (x / "tokenizer.json").exists()), places[-1])
    pipeline._adds_start_token = not (loaded and _is_donut(places[-1]))
    return pipeline


def _decoder_files(root: Path, ending: str, merged: bool | None) -> list[Path]:
    if merged not in _LAYOUTS:
        raise InvalidValueError(f"merged is True, False or None, not {merged!r}")
    for layout in _LAYOUTS[merged]:
        for place in (root, root / "onnx"):
            files = [place / f"{stem}{ending}" for stem in layout]
            if all(path.is_file() for path in files):
                return files
    wanted = " or ".join(dict.fromkeys(layout[0] + ending for layout in _LAYOUTS[merged]))
    raise MissingFileError(f"there is no {wanted}; {_contents(root)}")


def _is_donut(folder: Path) -> bool:
    """Its task prompts take the place of the start token, and only its type tells so."""
    path = folder / "config.json"
    encoder = json.loads(path.read_bytes()).get("encoder") if path.is_file() else None
    return isinstance(encoder, dict) and "donut" in str(encoder.get("model_type")).lower()


def _contents(root: Path) -> str:
    found = sorted([*root.glob("*.onnx"), *root.glob("onnx/*.onnx")])
    return f"{root} has {', '.join(str(x.relative_to(root)) for x in found) or 'no ONNX file'}"


def _config(places: list[Path]) -> dict[str, Any]:
    """From generation_config.json, or else from config.json, where older models keep them."""
    paths = (place / name for name in ("generation_config.json", "config.json") for place in places)
    path = next(filter(Path.is_file, paths), None)
    if path is None:
        return {}
    try:
        config = json.loads(path.read_bytes())
    except ValueError as error:
        raise InvalidValueError(f"{path} is not valid JSON: {error}") from None
    if not isinstance(config, dict):
        raise InvalidValueError(f"{path} must hold a JSON object")
    return config


def _defaults(config: Mapping[str, Any]) -> dict[str, Any]:
    defaults = from_config(config)
    # Whisper's prompt ends with this token, which the multilingual configs do not list.
    if (token := config.get("no_timestamps_token_id")) and not config.get("return_timestamps"):
        forced = defaults.get("forced_decoder_ids", [])
        if token not in (pair[-1] for pair in forced):
            defaults["forced_decoder_ids"] = [*forced, [len(forced) + 1, token]]
    return defaults
