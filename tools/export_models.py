"""Export the pretrained models of `make test-models` to ONNX, once, into the user's cache.

The exporter needs PyTorch and its own versions of onnx and ONNX Runtime, so it gets a virtual
environment of its own. This file uses the standard library alone.
"""

import argparse
import os
import subprocess
import tempfile
import venv
from pathlib import Path

REQUIREMENTS = ("torch==2.13.0", "optimum-onnx[onnxruntime]==0.1.0", "sentencepiece")
MODELS = {
    "t5-small": ("google-t5/t5-small", "text2text-generation-with-past"),
    "distilgpt2": ("distilbert/distilgpt2", "text-generation-with-past"),
}


def cache_folder() -> Path:
    """Where the models go, each in a folder of its name that exists only once it is complete."""
    home = os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache"
    return Path(home).absolute() / "eagerops" / "test-models"


def exporter_python() -> Path:
    """The Python that has optimum and transformers, which are installed on first use."""
    folder = cache_folder().with_name("exporter")
    python = folder / ("Scripts" if os.name == "nt" else "bin") / "python"
    installed, wanted = folder / "installed.txt", "\n".join(REQUIREMENTS)
    if not installed.is_file() or installed.read_text() != wanted:
        venv.create(folder, clear=True, with_pip=True, symlinks=os.name != "nt")
        _run(python, "-m", "pip", "install", "--quiet", *REQUIREMENTS)
        installed.write_text(wanted)
    return python


def export(name: str) -> Path:
    """The folder of an exported model, which is made unless it is there."""
    folder = cache_folder() / name
    if not folder.is_dir():
        repository, task = MODELS[name]
        command = (exporter_python(), "-m", "optimum.commands.optimum_cli", "export", "onnx")
        folder.parent.mkdir(parents=True, exist_ok=True)
        # Renaming is atomic, so an interrupted export leaves nothing under the model's name.
        with tempfile.TemporaryDirectory(prefix=".partial-", dir=folder.parent) as scratch:
            _run(*command, "--model", repository, "--task", task, Path(scratch, name))
            Path(scratch, name).rename(folder)
    return folder


def _run(*command: str | Path) -> None:
    # The caller's PYTHONPATH could put its own onnx in front of the exporter's.
    environment = {**os.environ, "PYTHONPATH": "", "ORT_DISABLE_TELEMETRY": "1"}
    subprocess.run(command, env=environment, check=True)


def main() -> None:
    argparse.ArgumentParser(description=__doc__).parse_args()
    for name in MODELS:
        print(export(name))


if __name__ == "__main__":
    main()
