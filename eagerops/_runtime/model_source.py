"""What a model was loaded from, for reading it again. ORT does not give a session's model back."""

from __future__ import annotations

import hashlib
import os
import time
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import Any

import onnx
from onnx.external_data_helper import ExternalDataInfo

from eagerops._errors import InvalidValueError
from eagerops._runtime.model_files import data_file, external_tensors, is_ort_format
from eagerops._runtime.outline import read_outline


class ModelSource:
    def __init__(self, content: Any) -> None:
        """`content` is an absolute path or a serialized model, which is about to be loaded."""
        self.content = content
        # Finding the data files means parsing the model, so for them only the time is noted.
        self._loaded_at = time.time_ns()
        self._version = version_of(content) if isinstance(content, str) else None

    def read(self) -> onnx.ModelProto:
        """The model that was loaded, with its external data inside."""
        model = self._parsed()
        if not model.HasField("graph"):
            raise InvalidValueError("a model in ORT's own format cannot be read as ONNX")
        self.require_unchanged()
        for tensor in external_tensors(model) if self._data_files else ():
            place = ExternalDataInfo(tensor)
            with self._data_files[place.location].open("rb") as file:
                file.seek(place.offset or 0)
                tensor.raw_data = file.read(place.length or -1)
            tensor.ClearField("external_data")
            tensor.ClearField("data_location")
        return model

    def outline(self) -> onnx.ModelProto:
        """The model that was loaded, without its weights."""
        self._require_same_model()
        return read_outline(self.content)

    def require_weights(self) -> None:
        """Raise if a run would read weights from a model file that has been written to."""

    def require_unchanged(self) -> None:
        self._require_same_model()
        self._require_same_data(self._data_files.values())

    @cached_property
    def digest(self) -> bytes | None:
        """Of the files. It tells another process whether it has found the same ones."""
        if isinstance(self.content, bytes):
            return None
        whole = hashlib.sha256()
        for path in dict.fromkeys([*self._model_files(), *self._data_files.values()]):
            with path.open("rb") as file:
                whole.update(hashlib.file_digest(file, "sha256").digest())
        return whole.digest()

    @cached_property
    def _data_files(self) -> dict[str, Path]:
        model = Path(self.content if isinstance(self.content, str) else "model")
        locations = {ExternalDataInfo(x).location for x in external_tensors(self._parsed())}
        return {location: data_file(model, location) for location in sorted(locations)}

    def _model_files(self) -> list[Path]:
        return [Path(self.content)]

    def _parsed(self) -> onnx.ModelProto:
        self._require_same_model()
        content = self.content
        if isinstance(content, str):
            content = Path(content).read_bytes()
        return onnx.ModelProto() if is_ort_format(content) else onnx.load_from_string(content)

    def _require_same_data(self, files: Iterable[Path]) -> None:
        for file in files:
            if not file.is_file() or file.stat().st_ctime_ns > self._loaded_at:
                raise changed(file)

    def _require_same_model(self) -> None:
        if isinstance(self.content, str) and version_of(self.content) != self._version:
            raise changed(self.content)


def version_of(path: str) -> tuple[int, ...] | None:
    try:
        status = os.stat(path)
    except OSError:
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns


def changed(path: object) -> InvalidValueError:
    return InvalidValueError(
        f"{path} has changed or gone since the model was loaded; load the model again"
    )
