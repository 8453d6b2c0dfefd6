"""A tokenizer's files, in the forms that transformers has published them in."""

from __future__ import annotations

import json
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, TypeVar

from eagerops._errors import InvalidValueError, MissingFileError

_Content = TypeVar("_Content")


class TokenizerFiles:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.definition = _read(folder / "tokenizer.json", _text)
        if self.definition is None:
            raise MissingFileError(
                f"there is no tokenizer.json in {folder}; copy it from the model's repository, "
                "or set pipeline.tokenizer = generation.Tokenizer(another_folder)"
            )
        self.config = {
            **self._object("special_tokens_map.json"),
            **self._object("tokenizer_config.json"),
        }

    def named_tokens(self) -> dict[str, Any]:
        """The spellings of `eos_token` and its kin, which a template has as variables."""
        extra = self.config.get("extra_special_tokens")
        entries = {**self.config, **(extra if isinstance(extra, Mapping) else {})}
        named: dict[str, Any] = {
            name: spelling
            for name, entry in entries.items()
            if name.endswith("_token") and (spelling := _spelling(entry))
        }
        listed = extra if isinstance(extra, list) else entries.get("additional_special_tokens")
        if listed:
            named["additional_special_tokens"] = [*filter(None, map(_spelling, listed))]
        return named

    def added_tokens(self) -> list[dict[str, Any]]:
        """The config's own list, by rising id. It may have some that tokenizer.json lacks."""
        entries = self.config.get("added_tokens_decoder") or {}
        return [entries[token] for token in sorted(entries, key=int)]

    def templates(self) -> dict[str, str]:
        """The chat templates by name. Files of their own come before the config's entry."""
        paths = {path.stem: path for path in self.folder.glob("additional_chat_templates/*.jinja")}
        paths["default"] = self.folder / "chat_template.jinja"
        texts = {name: _read(path, _text) for name, path in paths.items()}
        for name in (name for name, text in texts.items() if text == ""):
            raise InvalidValueError(f"{paths[name]} is empty")
        if found := {name: text for name, text in texts.items() if text}:
            return found
        entry = self.config.get("chat_template")
        match entry or self._object("chat_template.json").get("chat_template"):
            case None:
                return {}
            case str(source):
                return {"default": source}
            case dict(sources) if all(isinstance(x, str) for x in sources.values()):
                return sources
            case list(listed) if all(map(_is_named_template, listed)):
                return {each["name"]: each["template"] for each in listed}
        raise InvalidValueError(
            f"chat_template in {self.folder} must be a string, or a list of names and templates"
        )

    def _object(self, name: str) -> dict[str, Any]:
        content = _read(self.folder / name, lambda path: json.loads(path.read_bytes()))
        if not isinstance(content, dict | None):
            raise InvalidValueError(f"{self.folder / name} must hold a JSON object")
        return content or {}


def _text(path: Path) -> str:
    return path.read_text("utf-8-sig")


def _read(path: Path, reader: Callable[[Path], _Content]) -> _Content | None:
    if not path.exists():
        if path.is_symlink():
            raise MissingFileError(f"{path} is a link to {path.readlink()}, which is missing")
        return None
    try:
        return reader(path)
    except UnicodeError as error:
        raise InvalidValueError(f"{path} is not UTF-8: {error}") from None
    except ValueError as error:
        raise InvalidValueError(f"{path} is not valid JSON: {error}") from None


def _spelling(entry: Any) -> str | None:
    content = entry.get("content") if isinstance(entry, Mapping) else entry
    return content if isinstance(content, str) else None


def _is_named_template(entry: Any) -> bool:
    return isinstance(entry, dict) and all(
        isinstance(entry.get(key), str) for key in ("name", "template")
    )
