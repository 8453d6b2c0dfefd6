"""Building the session of a user's model, and telling what is wrong with its files."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Callable, Iterator
from pathlib import Path, PurePath
from typing import Any

import onnx
from google.protobuf.message import DecodeError

from eagerops._errors import DeviceError, Error, InvalidValueError, MissingFileError
from eagerops._runtime.messages import own_words
from eagerops._runtime.session import Session

_LFS_HEADER = b"version https://git-lfs"


def open_model(source: str | bytes, name: str, build: Callable[..., Session]) -> Session:
    """`source` is an absolute path or a serialized model, and `build` a `SessionBuilder`'s."""
    start = _start_of(Path(source)) if isinstance(source, str) else source[: len(_LFS_HEADER)]
    if not start:
        raise InvalidValueError(f"{name} is empty")
    if start == _LFS_HEADER:
        raise InvalidValueError(f"{name} is a Git LFS pointer, not the model; run `git lfs pull`")
    try:
        return build(source)
    except Error as error:
        if isinstance(error, DeviceError | MemoryError) or is_ort_format(start):
            raise error._within(name) from None
        refusal = error
    # The files themselves say more, and more surely, than ORT's message does.
    model = _parsed(source, name)
    try:
        _check_external_data(model, Path(source).parent if isinstance(source, str) else Path())
        if isinstance(source, str) and (folder := _resolve_links(model, Path(source))):
            return build(model.SerializeToString(), data_folder=folder)
    except Error as error:
        refusal = error
    if "not a registered function" in own_words(str(refusal)):
        raise type(refusal)(f"{name}: {refusal}; for a custom op, call eo.load_op_library first")
    raise refusal._within(name)


def is_ort_format(start: bytes) -> bool:
    return start[4:8] == b"ORTM"


def _start_of(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(len(_LFS_HEADER))
    except FileNotFoundError:
        raise MissingFileError(f"there is no model file at {path}") from None
    except OSError as error:
        raise InvalidValueError(f"cannot read {path}: {error.strerror}") from None


def _parsed(source: str | bytes, name: str) -> onnx.ModelProto:
    content = Path(source).read_bytes() if isinstance(source, str) else source
    with contextlib.suppress(DecodeError):
        if (model := onnx.load_from_string(content)).HasField("graph"):
            return model
    # A model starts with its IR version, which is field 1 and a small number.
    if content[0] == 0x08:
        raise InvalidValueError(f"{name} is truncated or damaged; download or export it again")
    raise InvalidValueError(f"{name} is not an ONNX model")


def _check_external_data(model: onnx.ModelProto, folder: Path) -> None:
    for tensor in external_tensors(model):
        fields = {entry.key: entry.value for entry in tensor.external_data}
        path = folder / fields.get("location", "")
        end = sum(
            int(fields[key]) for key in ("offset", "length") if fields.get(key, "").isdecimal()
        )
        if not os.path.isfile(path) or os.path.getsize(path) < end:
            raise InvalidValueError(
                f"its external data is missing or truncated ({path}); load the model by its path, "
                "with its data files beside it"
            )


def _resolve_links(model: onnx.ModelProto, path: Path) -> str | None:
    """Point a linked model at the real files of its data, and give the folder that has them all.

    ORT takes data only from the folder of the model or of the model's target, so that a model
    cannot read any other file. A cache that spreads its files over folders needs more than that.
    """
    locations = [
        entry
        for tensor in external_tensors(model)
        for entry in tensor.external_data
        if entry.key == "location"
    ]
    targets = {name: data_file(path, name) for name in {each.value for each in locations}}
    if all(target.is_relative_to(path.parent.resolve()) for target in targets.values()):
        return None
    folder: str = os.path.commonpath([target.parent for target in targets.values()])
    for entry in locations:
        entry.value = targets[entry.value].relative_to(folder).as_posix()
    return folder


def data_file(model: Path, location: str) -> Path:
    """The real file that a model's external data is in, if the model may read it."""
    target = (model.parent / location).resolve()
    if target.is_relative_to(model.parent.resolve()):
        return target
    stays_inside = not PurePath(location).anchor and ".." not in PurePath(location).parts
    is_beside = target.is_relative_to(model.resolve().parent)
    if stays_inside and model.is_symlink() and (is_beside or _in_same_cache(model, target)):
        return target
    raise InvalidValueError(
        f"its external data {location!r} is really {target}, outside the model's folder, "
        "where a model may not read; copy the data beside the model"
    )


def _in_same_cache(link: Path, data: Path) -> bool:
    """Whether the model's target and its data are in one store, which is apart from their links."""
    model = link.resolve()
    if model.anchor != data.anchor:
        return False
    store = Path(os.path.commonpath([model.parent, data.parent]))
    # huggingface_hub keeps small files in each repository, and large ones in `blobs` beside those.
    return not link.parent.resolve().is_relative_to(store) or data.is_relative_to(store / "blobs")


def external_tensors(message: Any) -> Iterator[onnx.TensorProto]:
    """Those of initializers and attributes alike, in subgraphs and functions too."""
    if isinstance(message, onnx.TensorProto):
        if message.data_location == onnx.TensorProto.EXTERNAL:
            yield message
        return
    for field, value in message.ListFields():
        if field.message_type not in (None, onnx.ValueInfoProto.DESCRIPTOR):
            for child in [value] if hasattr(value, "ListFields") else value:
                yield from external_tensors(child)
