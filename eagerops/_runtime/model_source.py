"""What a model was loaded from, for reading it again. ORT does not give a session's model back."""

from __future__ import annotations

import hashlib
import os
import time
from functools import cached_property
from pathlib import Path

import onnx
from onnx.external_data_helper import ExternalDataInfo

from eagerops._errors import InvalidValueError
from eagerops._runtime.model_files import data_file, external_tensors, is_ort_format


class ModelSource:
    def __init__(self, content: str | bytes) -> None:
        """`content` is an absolute path or a serialized model, which is about to be loaded."""
        self.content = content
        # Finding the data files means parsing the model, so for them only the time is noted.
        self._loaded_at = time.time_ns()
        self._version = _version_of(content) if isinstance(content, str) else None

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

    def require_unchanged(self) -> None:
        self._require_same_model()
        for file in self._data_files.values():
            if not file.is_file() or file.stat().st_ctime_ns > self._loaded_at:
                raise changed(file)

    @cached_property
    def digest(self) -> bytes | None:
        """Of the files. It tells another process whether it has found the same ones."""
        if isinstance(self.content, bytes):
            return None
        whole = hashlib.sha256()
        for path in (Path(self.content), *self._data_files.values()):
            with path.open("rb") as file:
                whole.update(hashlib.file_digest(file, "sha256").digest())
        return whole.digest()

    @cached_property
    def _data_files(self) -> dict[str, Path]:
        model = Path(self.content if isinstance(self.content, str) else "model")
        locations = {ExternalDataInfo(x).location for x in external_tensors(self._parsed())}
        return {location: data_file(model, location) for location in sorted(locations)}

    def _parsed(self) -> onnx.ModelProto:
        self._require_same_model()
        content = self.content
        if isinstance(content, str):
            content = Path(content).read_bytes()
        return onnx.ModelProto() if is_ort_format(content) else onnx.load_from_string(content)

    def _require_same_model(self) -> None:
        if isinstance(self.content, str) and _version_of(self.content) != self._version:
            raise changed(self.content)


def _version_of(path: str) -> tuple[int, ...] | None:
    try:
        status = os.stat(path)
    except OSError:
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns


def changed(path: object) -> InvalidValueError:
    return InvalidValueError(
        f"{path} has changed or gone since the model was loaded; load the model again"
    )
