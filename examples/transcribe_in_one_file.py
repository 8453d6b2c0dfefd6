"""Export Whisper, from waveform to tokens, as one ONNX file, and run that with ORT alone."""

import argparse
import json
from collections.abc import Callable
from pathlib import Path

import numpy as np
import onnxruntime
from huggingface_hub import hf_hub_download
from log_mel import WINDOW_SAMPLES, log_mel
from tokenizers import Tokenizer
from transcribe import CLIP, REPOSITORY, read_mono

import eagerops as eo
from eagerops import generation

MODEL_FILES = "onnx/encoder_model.onnx", "onnx/decoder_model_merged.onnx"
State = tuple[eo.Tensor, generation.Decoder]


def whisper() -> Callable[[eo.Tensor], dict[str, eo.Tensor]]:
    """A function from up to 30 s of samples to tokens, which can be called, fused or exported."""
    encoder, merged = (eo.load(hf_hub_download(REPOSITORY, name)) for name in MODEL_FILES)
    config = json.loads(Path(hf_hub_download(REPOSITORY, "generation_config.json")).read_bytes())

    def extended(tokens: eo.Tensor, decoder: generation.Decoder, banned: list[int]) -> State:
        logits = decoder.step(tokens[None, decoder.length :])[:, -1]
        best = generation.suppress_tokens(logits, banned).argmax(axis=-1)
        return eo.concat([tokens, best]), decoder

    def is_unfinished(state: State) -> eo.Tensor:
        tokens, _ = state
        return (tokens[-1] != config["eos_token_id"]) & (tokens.size < config["max_length"])

    def transcribe(samples: eo.Tensor) -> dict[str, eo.Tensor]:
        features = log_mel(eo.pad(samples, (0, WINDOW_SAMPLES - samples.size))[None])
        hidden = encoder.run({"input_features": features}, outputs=["last_hidden_state"])[0]
        decoder = generation.Decoder(merged, encoder_hidden_states=hidden)
        prompt = eo.asarray([config["decoder_start_token_id"], config["no_timestamps_token_id"]])
        banned = config["suppress_tokens"]
        first = extended(prompt, decoder, banned + config["begin_suppress_tokens"])
        tokens, _ = eo.while_loop(is_unfinished, lambda state: extended(*state, banned), first)
        return {"tokens": tokens}

    return transcribe


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", nargs="?", type=Path, default="whisper.onnx")
    path = parser.parse_args().output
    samples = read_mono(CLIP)
    eo.export(whisper(), samples, path=path)

    session = onnxruntime.InferenceSession(path, providers=["CPUExecutionProvider"])
    (tokens,) = session.run(["tokens"], {"samples": np.asarray(samples)})
    tokenizer = Tokenizer.from_file(hf_hub_download(REPOSITORY, "tokenizer.json")).compile()
    print(tokenizer.decode(tokens.tolist(), skip_special_tokens=True).strip())


if __name__ == "__main__":
    main()
