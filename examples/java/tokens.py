"""Text to token ids and back, a sentence to a line, for the Java examples.

echo "translate English to German: Thanks." | python tokens.py encode t5-small |
    eagerops java Translate.java t5-small | python tokens.py decode t5-small

hf download Xenova/all-MiniLM-L6-v2 tokenizer.json onnx/model.onnx --local-dir minilm
python tokens.py encode minilm < sentences.txt | eagerops java Embed.java minilm/onnx/model.onnx
"""

import argparse
import json
import sys
from pathlib import Path

from tokenizers import Tokenizer


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("direction", choices=["encode", "decode"])
    parser.add_argument("folder", type=Path, help="the folder that has tokenizer.json")
    arguments = parser.parse_args()
    tokenizer = Tokenizer.from_file(str(arguments.folder / "tokenizer.json")).compile()
    for line in sys.stdin:
        if arguments.direction == "encode":
            print([*tokenizer.encode(line.strip()).ids], flush=True)
        else:
            print(tokenizer.decode(json.loads(line), skip_special_tokens=True), flush=True)


if __name__ == "__main__":
    main()
