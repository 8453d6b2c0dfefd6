"""Writing an export where `open` would write, without losing what was there if that fails."""

from __future__ import annotations

import os
import shutil
import stat
import tempfile
from pathlib import Path

import onnx

from eagerops._errors import InvalidValueError, MissingFileError


def destination(given: str | os.PathLike[str]) -> Path:
    """Checked before the work is done."""
    path = Path(os.fsdecode(given)).expanduser()
    if path.is_dir():
        raise InvalidValueError(f"{path} is a folder; name a file in it")
    if not path.parent.is_dir():
        raise MissingFileError(f"there is no folder {path.parent}")
    return path


def save(model: onnx.ModelProto, path: Path, external: bool) -> None:
    """The files are drafted in full before either takes its place."""
    folder = path.resolve().parent
    can_draft_beside = _is_replaceable(path) and os.access(folder, os.W_OK)
    with tempfile.TemporaryDirectory(
        dir=folder if can_draft_beside or external else None
    ) as drafts:
        draft, data = Path(drafts, path.name), f"{path.name}.data"
        onnx.save_model(model, draft, "protobuf", save_as_external_data=external, location=data)
        if external:
            _put(Path(drafts, data), path.with_name(data))
        _put(draft, path)


def _put(draft: Path, path: Path) -> None:
    target = path.resolve()
    if not _is_replaceable(path) or draft.parent.parent != target.parent:
        with draft.open("rb") as source, path.open("wb") as file:
            shutil.copyfileobj(source, file)
        return
    with path.open("ab"):  # This fails, or makes the file, just as writing to it would.
        shutil.copymode(target, draft)
    draft.replace(target)


def _is_replaceable(path: Path) -> bool:
    """Whether nobody could tell a new file of this name from the old one with new content."""
    if not path.exists():
        return True
    status = path.stat()
    is_ours = os.name != "posix" or (status.st_uid, status.st_gid) == (os.geteuid(), os.getegid())
    return stat.S_ISREG(status.st_mode) and status.st_nlink == 1 and is_ours
