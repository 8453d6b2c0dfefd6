"""Whisper from waveform to tokens: the exported file in a stock session, and the same program."""

import sys
import tempfile
from functools import partial
from pathlib import Path

import onnxruntime
from huggingface_hub import hf_hub_download

import eagerops as eo
from benchmarks.harness import race, table

if __name__ == "__main__":
    sys.path.append(str(Path(__file__).parents[1] / "examples"))
    from transcribe import CLIP, REPOSITORY, read_mono
    from transcribe_in_one_file import MODEL_FILES, whisper

    program, samples = whisper(), read_mono(CLIP)
    with tempfile.TemporaryDirectory() as folder:
        eo.export(program, samples, path=(path := Path(folder, "whisper.onnx")))
        session = onnxruntime.InferenceSession(path, providers=["CPUExecutionProvider"])
        size = path.stat().st_size
    parts = sum(Path(hf_hub_download(REPOSITORY, name)).stat().st_size for name in MODEL_FILES)
    contenders = {
        "eager": partial(program, samples),
        "fused": partial(eo.fuse(program), samples),
        "one file, stock session": partial(session.run, None, {"samples": samples.numpy()}),
    }
    seconds = race(contenders, rounds=15, pause=0.2)
    rows = [(name, f"{s * 1e3:.0f}", f"{s / seconds['eager']:.2f}") for name, s in seconds.items()]
    title = f"Whisper tiny.en; the file is {size / parts:.3f} times the size of its models"
    table(title, ["", "ms", "of eager"], rows)
