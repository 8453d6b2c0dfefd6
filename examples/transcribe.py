"""Transcribe speech of any length with Whisper, from features that eager ops compute."""

import argparse
import json
from pathlib import Path
from typing import Any

import soundfile
import soxr
from huggingface_hub import snapshot_download
from log_mel import HOP, SAMPLE_RATE, WINDOW_SAMPLES
from log_mel import long_log_mel as log_mel
from tqdm import tqdm

import eagerops as eo
from eagerops import generation

REPOSITORY = "Xenova/whisper-tiny.en"
FILES = ["*.json", "onnx/encoder_model.onnx", "onnx/decoder_model_merged.onnx"]
CLIP = Path(__file__).parent / "data" / "speech.wav"


def read_mono(path: Path) -> eo.Tensor:
    channels, rate = soundfile.read(path, dtype="float32", always_2d=True)
    return eo.asarray(soxr.resample(channels, rate, SAMPLE_RATE)).mean(axis=1)


def transcribe(samples: eo.Tensor, folder: Path, **options: Any) -> list[tuple[float, str]]:
    """Each segment's start in seconds, and its text."""
    whisper = generation.load(folder)
    bins = json.loads((folder / "config.json").read_bytes())["num_mel_bins"]
    padded = eo.pad(samples, (0, max(WINDOW_SAMPLES - len(samples), 0)))
    features = log_mel(padded[None], bins)
    with tqdm(total=features.shape[2] * HOP // SAMPLE_RATE, unit="s", desc="audio") as bar:

        def show(frames: eo.Tensor) -> None:
            bar.update(frames[0, 0].item() * HOP // SAMPLE_RATE - bar.n)

        found = whisper.generate(features, return_segments=True, monitor_progress=show, **options)
    return [(x["start"], whisper.tokenizer.decode(x["tokens"])) for x in found.segments[0]]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", nargs="?", type=Path, default=CLIP, help="WAV, FLAC, MP3 or Ogg")
    parser.add_argument("--model", type=Path, help=f"a Whisper's folder (default: {REPOSITORY})")
    parser.add_argument("--language", help="such as de or german (default: detected)")
    parser.add_argument("--task", choices=["transcribe", "translate"], help="translate to English")
    parser.add_argument("--timestamps", action="store_true", help="a line for each segment")
    parser.add_argument("--device", default="cpu", help="cpu, cuda, webgpu or auto")
    arguments = parser.parse_args()
    if not arguments.file.is_file():
        parser.error(f"there is no file {arguments.file}")
    options = {
        "language": arguments.language,
        "task": arguments.task,
        "return_timestamps": arguments.timestamps or None,
    }
    chosen = {name: value for name, value in options.items() if value is not None}
    try:
        with eo.default_device(arguments.device):
            samples = read_mono(arguments.file)
            folder = arguments.model or Path(snapshot_download(REPOSITORY, allow_patterns=FILES))
            segments = transcribe(samples, folder, **chosen) if len(samples) else []
    except (eo.Error, OSError, soundfile.LibsndfileError) as error:
        parser.error(str(error))
    if arguments.timestamps:
        for start, text in segments:
            print(f"{start // 60:3.0f}:{start % 60:05.2f} {text.strip()}")
    else:
        print("".join(text for _, text in segments).strip())


if __name__ == "__main__":
    main()
