"""Export the pretrained models of `make test-models` to ONNX, once, into the user's cache.

The exporters need PyTorch and their own versions of onnx and ONNX Runtime, so they get virtual
environments of their own. This file uses the standard library alone.
"""

import argparse
import os
import subprocess
import sysconfig
import tempfile
import venv
from pathlib import Path

REQUIREMENTS = ("torch==2.13.0", "optimum-onnx[onnxruntime]==0.1.0", "sentencepiece")
# Naming PyTorch again makes pip choose the torchvision that fits it.
DETECTION_REQUIREMENTS = (REQUIREMENTS[0], "timm")
BUILDER_REQUIREMENTS = ("onnxruntime-genai==0.18.0", "onnx-ir", "transformers>=5,<6")
SMOLLM2 = "HuggingFaceTB/SmolLM2-135M-Instruct"
# Made by optimum: the repository and the task.
MODELS = {
    "t5-small": ("google-t5/t5-small", "text2text-generation-with-past"),
    "distilgpt2": ("distilbert/distilgpt2", "text-generation-with-past"),
    "whisper-tiny": ("openai/whisper-tiny", "automatic-speech-recognition-with-past"),
    "smollm2": (SMOLLM2, "text-generation-with-past"),
    "detr-resnet-50": ("facebook/detr-resnet-50", "object-detection"),
    "resnet-50": ("microsoft/resnet-50", "image-classification"),
}
# Made by onnxruntime-genai's builder: the repository, the precision and the provider.
BUILT_MODELS = {
    "smollm2-genai-fp32": (SMOLLM2, "fp32", "cpu"),
    "smollm2-genai-int4": (SMOLLM2, "int4", "cpu"),
    "smollm2-genai-int4-cuda": (SMOLLM2, "int4", "cuda"),
}
# One folder, with a subfolder for each model of tools/random_models.py.
RANDOM_MODELS = "random-models"


def cache_folder() -> Path:
    """Where the models go, each in a folder of its name that exists only once it is complete."""
    home = os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache"
    return Path(home).absolute() / "eagerops" / "test-models"


def exporter_python() -> Path:
    """The Python that has optimum and transformers 4, which are installed on first use."""
    return environment("exporter", REQUIREMENTS)


def detection_python() -> Path:
    """The exporter's Python with timm, from which DETR takes its backbone."""
    return environment("detection", DETECTION_REQUIREMENTS, base=exporter_python())


def builder_python() -> Path:
    """The Python that has onnxruntime-genai and transformers 5, which optimum cannot use."""
    return environment("builder", BUILDER_REQUIREMENTS, base=exporter_python())


def environment(name: str, requirements: tuple[str, ...], base: Path | None = None) -> Path:
    """The Python of a virtual environment in the cache, which is made unless it is there.

    It also sees the packages of the Python `base`, so that PyTorch is installed only once.
    """
    folder = cache_folder().with_name(name)
    python = folder / ("Scripts" if os.name == "nt" else "bin") / "python"
    installed, wanted = folder / "installed.txt", "\n".join(requirements)
    if not installed.is_file() or installed.read_text() != wanted:
        venv.create(folder, clear=True, with_pip=True, symlinks=os.name != "nt")
        if base is not None:
            (_site_packages(python) / "base.pth").write_text(str(_site_packages(base)))
        run(python, "-m", "pip", "install", "--quiet", "--no-warn-conflicts", *requirements)
        installed.write_text(wanted)
    return python


def export(name: str) -> Path:
    """The folder of an exported model, which is made unless it is there."""
    folder = cache_folder() / name
    if not folder.is_dir():
        folder.parent.mkdir(parents=True, exist_ok=True)
        # Renaming is atomic, so an interrupted export leaves nothing under the model's name.
        with tempfile.TemporaryDirectory(prefix=".partial-", dir=folder.parent) as scratch:
            _make(name, Path(scratch, name))
            Path(scratch, name).rename(folder)
    return folder


def run(*command: str | Path) -> None:
    # The caller's PYTHONPATH could put its own onnx in front of the exporter's.
    variables = {**os.environ, "PYTHONPATH": "", "ORT_DISABLE_TELEMETRY": "1"}
    subprocess.run(command, cwd=Path(__file__).parent.parent, env=variables, check=True)


def _make(name: str, folder: Path) -> None:
    if name == RANDOM_MODELS:
        run(builder_python(), "-m", "tools.random_models", folder)
    else:
        (_export if name in MODELS else _build)(name, folder)


def _export(name: str, folder: Path) -> None:
    repository, task = MODELS[name]
    python = detection_python() if task == "object-detection" else exporter_python()
    command = (python, "-m", "optimum.commands.optimum_cli", "export", "onnx")
    run(*command, "--model", repository, "--task", task, folder)


def _build(name: str, folder: Path) -> None:
    repository, precision, provider = BUILT_MODELS[name]
    run(
        *(builder_python(), "-m", "onnxruntime_genai.models.builder", "--model_name", repository),
        *("--precision", precision, "--execution_provider", provider, "--output", folder),
        *("--cache_dir", folder.with_name("downloads"), "--extra_options", "hf_token=false"),
    )


def _site_packages(python: Path) -> Path:
    return Path(sysconfig.get_path("purelib", "venv", {"base": str(python.parents[1])}))


def main() -> None:
    known = [*MODELS, *BUILT_MODELS, RANDOM_MODELS]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help=f"of {', '.join(known)}; all by default")
    names = parser.parse_args().names
    if unknown := [name for name in names if name not in known]:
        parser.error(f"there is no model {unknown[0]!r}")
    for name in names or known:
        print(export(name))


if __name__ == "__main__":
    main()
