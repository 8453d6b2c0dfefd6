"""Record what transformers generates under each option, as tests/data/options.json.

Run it with the Python that `export_models.exporter_python` gives, as `-m tools.record_options`.
"""

import json
from pathlib import Path
from typing import Any

import torch
import transformers

from tools.export_models import MODELS

PATH = Path(__file__).parent.parent / "tests" / "data" / "options.json"
PROMPTS = {
    "t5-small": [
        "translate English to German: The house is small, and the garden is small.",
        "translate English to French: Good morning.",
        "summarize: It rained on Monday. It rained on Tuesday. On Wednesday the river rose.",
    ],
    "distilgpt2": ["One, two, three, one, two,", "Dear", "The capital of France is a city that"],
}
OPTIONS: dict[str, list[dict[str, Any]]] = {
    "t5-small": [
        {"min_new_tokens": 12},
        {"min_length": 9, "repetition_penalty": 1.5},
        {"forced_bos_token_id": 644, "forced_eos_token_id": 1},
        {"suppress_tokens": [5, 6], "begin_suppress_tokens": [644, 3]},
        {"decoder_input_ids": [[0, 316]] * 3},
        {"decoder_input_ids": [[316, 0, 3]] * 3},
        {"decoder_input_ids": [[0, 316], [312, 3], [37, 3]]},
        {"num_beams": 3, "num_return_sequences": 2, "length_penalty": 2.0},
        {"num_beams": 3, "early_stopping": True, "no_repeat_ngram_size": 2},
        {"num_beams": 2, "early_stopping": "never", "length_penalty": -0.5},
        {"num_beams": 2, "renormalize_logits": True, "repetition_penalty": 1.3},
    ],
    "distilgpt2": [
        {"eos_token_id": [13, 11]},
        {"no_repeat_ngram_size": 1},
        {"no_repeat_ngram_size": 2, "min_length": 14, "eos_token_id": 13},
        {"bad_words_ids": [[198], [1115, 11], [318, 257, 1748]]},
        {"num_beams": 3, "eos_token_id": [13, 198], "num_return_sequences": 3},
    ],
}


def recorded(name: str) -> dict[str, Any]:
    repository, is_causal = MODELS[name][0], name == "distilgpt2"
    kind = transformers.AutoModelForCausalLM if is_causal else transformers.AutoModelForSeq2SeqLM
    model, side = kind.from_pretrained(repository), "left" if is_causal else "right"
    tokenizer = transformers.AutoTokenizer.from_pretrained(repository, padding_side=side)
    tokenizer.pad_token = tokenizer.pad_token or tokenizer.eos_token
    inputs, cases = tokenizer(PROMPTS[name], padding=True, return_tensors="pt"), []
    for own in OPTIONS[name]:
        # Not T5's own 0, which transformers' beam search takes for none.
        options = {"max_new_tokens": 14, "pad_token_id": 2, **own}
        tensors = {x: torch.tensor(own[x]) for x in own.keys() & {"decoder_input_ids"}}
        ids = model.generate(**inputs, **{**options, **tensors})
        cases.append({"options": options, "ids": ids.tolist()})
    return {"inputs": {key: x.tolist() for key, x in inputs.items()}, "cases": cases}


if __name__ == "__main__":
    source = f"transformers {transformers.__version__} on PyTorch {torch.__version__}, float32"
    PATH.write_text(json.dumps({"source": source, **{x: recorded(x) for x in OPTIONS}}) + "\n")
