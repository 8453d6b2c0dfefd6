"""Print, as JSON, the tokens that onnxruntime-genai writes after each prompt alone.

An int4 model's tokens depend on the processor's kernels, so the tests ask for them on the spot. Run
this with the builder's Python, which tools/export_models.py makes.
"""

import argparse
import json
from typing import Any

import onnxruntime_genai as genai


def continuation(model: Any, prompt: list[int], new_tokens: int) -> Any:
    settings = genai.GeneratorParams(model)
    settings.set_search_options(max_length=len(prompt) + new_tokens)
    generator = genai.Generator(model, settings)
    generator.append_tokens(prompt)
    while not generator.is_done():
        generator.generate_next_token()
    return generator.get_sequence(0)[len(prompt) :].tolist()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder")
    parser.add_argument("prompts", type=json.loads, help="a JSON list of lists of token ids")
    parser.add_argument("new_tokens", type=int)
    given = parser.parse_args()
    model = genai.Model(given.folder)
    print(json.dumps([continuation(model, prompt, given.new_tokens) for prompt in given.prompts]))


if __name__ == "__main__":
    main()
