"""Transcribe English speech with Whisper: two ONNX models, glued by eager ops."""

import argparse
import json
from pathlib import Path

import soundfile
import soxr
from huggingface_hub import hf_hub_download
from log_mel import SAMPLE_RATE, WINDOW_SAMPLES, log_mel
from tokenizers import Tokenizer

import eagerops as eo
from eagerops import generation

REPOSITORY = "Xenova/whisper-tiny.en"
CLIP = Path(__file__).parent / "data" / "speech.wav"


def read_mono(path: Path) -> eo.Tensor:
    channels, rate = soundfile.read(path, dtype="float32", always_2d=True)
    return eo.asarray(soxr.resample(channels, rate, SAMPLE_RATE)).mean(axis=1)


def decode(decoder: generation.Decoder, config: dict) -> list[int]:
    """Greedy decoding. The decoder carries the key-value cache from step to step."""
    tokens = [config["decoder_start_token_id"], config["no_timestamps_token_id"]]
    suppressed = config["suppress_tokens"] + config["begin_suppress_tokens"]
    while tokens[-1] != config["eos_token_id"] and len(tokens) < config["max_length"]:
        logits = decoder.step([tokens[decoder.length :]])[:, -1]
        tokens.append(generation.suppress_tokens(logits, suppressed).argmax().item())
        suppressed = config["suppress_tokens"]
    return tokens


def transcribe(samples: eo.Tensor) -> str:
    encoder = eo.load(hf_hub_download(REPOSITORY, "onnx/encoder_model.onnx"))
    merged = eo.load(hf_hub_download(REPOSITORY, "onnx/decoder_model_merged.onnx"))
    tokenizer = Tokenizer.from_file(hf_hub_download(REPOSITORY, "tokenizer.json")).compile()
    config = json.loads(Path(hf_hub_download(REPOSITORY, "generation_config.json")).read_bytes())
    texts = []
    for start in range(0, len(samples), WINDOW_SAMPLES):
        window = samples[start : start + WINDOW_SAMPLES]
        features = log_mel(eo.pad(window, (0, WINDOW_SAMPLES - len(window)))[None])
        hidden = encoder.run({"input_features": features}, outputs=["last_hidden_state"])[0]
        tokens = decode(generation.Decoder(merged, encoder_hidden_states=hidden), config)
        texts.append(tokenizer.decode(tokens, skip_special_tokens=True))
    return "".join(texts).strip()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", nargs="?", type=Path, default=CLIP, help="WAV, FLAC, MP3 or Ogg")
    parser.add_argument("--device", default="cpu", help="cpu, cuda, webgpu or auto")
    arguments = parser.parse_args()
    if not arguments.file.is_file():
        parser.error(f"there is no file {arguments.file}")
    try:
        with eo.default_device(arguments.device):
            print(transcribe(read_mono(arguments.file)))
    except (eo.DeviceError, soundfile.LibsndfileError) as error:
        parser.error(str(error))


if __name__ == "__main__":
    main()
