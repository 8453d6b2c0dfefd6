"""Writes the op wrappers from the ONNX schemas, and Java's array functions from Python's."""

from __future__ import annotations

from pathlib import Path

from tools import java_functions, java_ops, python_ops

ROOT = Path(__file__).resolve().parent.parent


def generated_files() -> dict[Path, str]:
    files = {**python_ops.files(), **java_ops.files(), **java_functions.files()}
    return {ROOT / path: text for path, text in files.items()}


def main() -> None:
    for path, text in generated_files().items():
        path.write_text(text, encoding="utf-8")


if __name__ == "__main__":
    main()
