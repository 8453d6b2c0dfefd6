"""A model whose graph is changed as it is loaded, and whose weights ORT maps from their files."""

from __future__ import annotations

import hashlib
import os
import weakref
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import onnx
from onnx.external_data_helper import ExternalDataInfo

from eagerops._runtime.model_files import data_file, external_tensors
from eagerops._runtime.model_source import ModelSource, changed, version_of

_CHUNK_BYTES = 1 << 20


class Edit(NamedTuple):
    paths: tuple[str, ...]  # Absolute.
    function: Callable[..., onnx.ModelProto]  # Of the files' outlines. It must pickle.

    def __str__(self) -> str:
        return " or ".join(self.paths)


class EditedSource(ModelSource):
    def __init__(self, edit: Edit) -> None:
        super().__init__(edit)
        self._parts = [*map(ModelSource, edit.paths)]
        model = edit.function(*map(_with_real_locations, self._parts))
        entries = _locations(model)
        files = {entry.value for entry in entries}
        folders = [*map(os.path.dirname, files or edit.paths)]
        self.data_folder: str = os.path.commonpath(folders)
        relative = {file: Path(file).relative_to(self.data_folder).as_posix() for file in files}
        for entry in entries:
            entry.value = relative[entry.value]
        self.serialized: bytes = model.SerializeToString()
        self._data_files = {location: Path(file) for file, location in sorted(relative.items())}
        self._mapped = [x for x in self._parts if os.path.realpath(x.content) in files]
        for part in self._mapped:
            # ORT maps nothing for a device, and a deleted file's inode would go to its successor.
            weakref.finalize(self, os.close, os.open(part.content, os.O_RDONLY))

    def outline(self) -> onnx.ModelProto:
        return onnx.load_from_string(self.serialized)

    def require_unchanged(self) -> None:
        for part in self._parts:
            part._require_same_model()
        own = {path.resolve() for path in self._model_files()}
        self._require_same_data(file for file in self._data_files.values() if file not in own)

    def require_weights(self) -> None:
        for part in self._mapped:
            now, before = version_of(part.content), part._version
            # A mapping keeps a file that was deleted or replaced, so only its own inode matters.
            if now and before and now[0] == before[0] and now != before:
                raise changed(part.content)

    def _model_files(self) -> list[Path]:
        return [Path(part.content) for part in self._parts]

    def _parsed(self) -> onnx.ModelProto:
        return self.outline()


def content_key(tensor: onnx.TensorProto) -> tuple[object, ...]:
    """Equal for two external tensors of an `Edit`'s outlines if their values are."""
    place, digest = ExternalDataInfo(tensor), hashlib.sha256()
    with open(place.location, "rb") as file:
        start = file.seek(place.offset or 0)
        left = place.length or os.path.getsize(place.location) - start
        while chunk := file.read(min(left, _CHUNK_BYTES)):
            digest.update(chunk)
            left -= len(chunk)
    return tensor.data_type, *tensor.dims, digest.digest()


def _with_real_locations(source: ModelSource) -> onnx.ModelProto:
    model = source.outline()
    entries = _locations(model)
    files = {name: data_file(Path(source.content), name) for name in {x.value for x in entries}}
    for entry in entries:
        entry.value = str(files[entry.value])
    return model


def _locations(model: onnx.ModelProto) -> list[onnx.StringStringEntryProto]:
    return [
        x for each in external_tensors(model) for x in each.external_data if x.key == "location"
    ]
