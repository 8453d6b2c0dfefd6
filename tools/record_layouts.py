"""Record the tokens that the layouts of models must give, each prompt alone.

They come from transformers. Run this from the repository's root with the builder's Python, which
tools/export_models.py makes: `python -m tools.record_layouts`.
"""

import json
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers

from tools import random_models
from tools.export_models import SMOLLM2

NEW_TOKENS = 16
TEXTS = [
    "The capital of France is",
    "Once upon a time, in a small village by the sea, there lived",
    "def fibonacci(n):",
    # Long enough to be fed in pieces.
    " ".join(f"Room {number} has {number * 7 % 12 + 1} chairs." for number in range(40))
    + " Room 9",
]


def by_transformers(model: Any, prompt: list[int], **options: Any) -> Any:
    ids = torch.tensor([prompt])
    options |= {"attention_mask": torch.ones_like(ids), "do_sample": False}
    return model.generate(ids, max_new_tokens=NEW_TOKENS, **options)[0, len(prompt) :].tolist()


def searches(model: Any, prompts: list[list[int]]) -> dict[str, Any]:
    return {
        "prompts": prompts,
        "greedy": [by_transformers(model, prompt) for prompt in prompts],
        "beams": by_transformers(model, prompts[0], num_beams=3, early_stopping=True),
    }


def with_an_image(model: Any) -> dict[str, Any]:
    pixels = torch.tensor(np.random.default_rng(0).normal(size=(1, 3, 8, 8)), dtype=torch.float32)
    (features,) = model.model.get_image_features(pixel_values=pixels).pooler_output
    prompt = [2, *[random_models.IMAGE_TOKEN] * len(features), 5, 6]
    return {
        "prompt": prompt,
        "image_features": features.detach().double().numpy().round(5).tolist(),
        "greedy": by_transformers(model, prompt, pixel_values=pixels),
    }


def main() -> None:
    tokenizer = transformers.AutoTokenizer.from_pretrained(SMOLLM2)
    model = transformers.AutoModelForCausalLM.from_pretrained(SMOLLM2, dtype=torch.float32)
    prompts = [tokenizer.encode(text) for text in TEXTS]
    recorded = {"smollm2": searches(model, prompts)}
    random = np.random.default_rng(0)
    prompts = [random.integers(3, 120, length).tolist() for length in (5, 21, 1, 300)]
    for name, model in random_models.models().items():
        recorded[name] = searches(model, prompts)
        if name == "llava":
            recorded[name]["image"] = with_an_image(model)
    lines = [f"{json.dumps(name)}: {json.dumps(value)}" for name, value in recorded.items()]
    Path("tests/data/layouts.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    main()
