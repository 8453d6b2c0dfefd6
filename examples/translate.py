"""Translate English with T5, exported as an encoder, a decoder and a decoder with a cache.

`python tools/export_models.py` makes the model. Words appear as they are chosen, unless beams
are asked for.
"""

import argparse
import os
from pathlib import Path

from tokenizers import Tokenizer

import eagerops as eo
from eagerops import generation

CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
EXPORTED = CACHE / "eagerops" / "test-models" / "t5-small"
SENTENCE = "The kettle is boiling, so please fetch two cups."
MOST_TOKENS = 256


def translate(folder: Path, text: str, language: str, beams: int) -> None:
    pipeline = generation.load(folder, merged=False)
    tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json")).compile()
    prompt = [tokenizer.encode(f"translate English to {language}: {text}").ids]
    if beams == 1:
        words = tokenizer.decode_stream(skip_special_tokens=True)
        for token in pipeline.stream(prompt, max_new_tokens=MOST_TOKENS):
            print(words.step(token.item()) or "", end="", flush=True)
        print()
    else:
        ids = pipeline.generate(prompt, num_beams=beams, max_new_tokens=MOST_TOKENS)
        print(tokenizer.decode(ids[0].tolist(), skip_special_tokens=True))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("text", nargs="?", default=SENTENCE)
    parser.add_argument("--to", default="German", choices=["German", "French", "Romanian"])
    parser.add_argument("--beams", type=int, default=1)
    parser.add_argument("--model", type=Path, default=EXPORTED, help="the exported folder")
    parser.add_argument("--device", default="cpu", help="cpu, cuda, webgpu or auto")
    arguments = parser.parse_args()
    if not (arguments.model / "tokenizer.json").is_file():
        parser.error(f"{arguments.model} has no tokenizer.json; run tools/export_models.py")
    try:
        with eo.default_device(arguments.device):
            translate(arguments.model, arguments.text, arguments.to, arguments.beams)
    except eo.Error as error:
        parser.error(str(error))


if __name__ == "__main__":
    main()
