"""Record transformers' tokens for texts and chats, for the tests to compare with.

Run it from the repository's root with the exporter's Python, which tools/export_models.py makes:
`python -m tools.record_text`.
"""

import json
import tempfile
from pathlib import Path
from typing import Any

import torch
import transformers

from tests.generation import tiny_chat
from tools.export_models import SMOLLM2

TEXTS = ["hello and the é😀", "  a</s> b <|user|>  c<think>", ""]
# A prompt, what follows it, and the stop strings.
STOPS = [
    ("in", " the hello and", ["ell"]),
    ("in", " the hello and", ["e he", "and"]),
    ("in the", " hello", ["the h"]),
    ("hello", " and hello", ["hello"]),
    ("a", " b<|user|>c", ["<|user|>"]),
    ("a", " the end", ["never"]),
]
CHATS: list[tuple[Any, dict[str, Any]]] = [
    ([{"role": "user", "content": "Name three colours."}], {}),
    ([{"role": "user", "content": "Count from one to ten in words."}], {"stop_strings": ["our"]}),
    (
        [
            {"role": "system", "content": "Answer in French."},
            {"role": "user", "content": "Say hello."},
            {"role": "assistant", "content": "Bonjour à tous !"},
            {"role": "user", "content": "Which season is the warmest?"},
        ],
        {"num_beams": 2},
    ),
]


def tiny_tokenizer(kind: str) -> Any:
    with tempfile.TemporaryDirectory() as folder:
        written = tiny_chat.write_tokenizer(Path(folder), kind)
        return transformers.PreTrainedTokenizerFast.from_pretrained(written)


def tokens_of(kind: str) -> dict[str, Any]:
    tokenizer = tiny_tokenizer(kind)

    def applied(template: str, messages: Any, **options: Any) -> Any:
        return tokenizer.apply_chat_template(messages, chat_template=template, **options)

    texts = [[text, ids := tokenizer.encode(text), tokenizer.decode(ids, True)] for text in TEXTS]
    conversations: Any = tiny_chat.CONVERSATIONS
    chats = {
        name: [[applied(x, **each, tokenize=False), applied(x, **each)] for each in conversations]
        for name, x in tiny_chat.TEMPLATES.items()
    }
    return {"texts": texts, "chats": chats}


def stopped(prompt: str, rest: str, stops: list[str]) -> dict[str, Any]:
    tokenizer = tiny_tokenizer("bytes")
    criterion = transformers.StopStringCriteria(tokenizer, stops)
    ids, more = tokenizer.encode(prompt), tokenizer.encode(rest)
    counts = range(1, len(more) + 1)
    count = next((n for n in counts if criterion(torch.tensor([ids + more[:n]]), None)), None)
    return {"prompt": ids, "script": more, "stop_strings": stops, "count": count}


def replies() -> list[dict[str, Any]]:
    tokenizer = transformers.AutoTokenizer.from_pretrained(SMOLLM2)
    model = transformers.AutoModelForCausalLM.from_pretrained(SMOLLM2, dtype=torch.float32)
    found = []
    for messages, own in CHATS:
        options = {**own, "max_new_tokens": 24}
        prompt = tokenizer.apply_chat_template(messages, add_generation_prompt=True)
        ids = model.generate(torch.tensor([prompt]), tokenizer=tokenizer, **options)[0].tolist()
        text = tokenizer.decode(ids[len(prompt) :], skip_special_tokens=True)
        found.append({"messages": messages, "options": options, "ids": ids, "text": text})
    return found


def main() -> None:
    recorded = {
        "source": f"transformers {transformers.__version__} on PyTorch {torch.__version__}",
        **{kind: tokens_of(kind) for kind in tiny_chat.KINDS},
        "stops": [stopped(*case) for case in STOPS],
        "smollm2": replies(),
    }
    lines = ",\n".join(f'"{name}": {json.dumps(value)}' for name, value in recorded.items())
    (Path(__file__).parents[1] / "tests/data/text.json").write_text(f"{{\n{lines}\n}}\n")


if __name__ == "__main__":
    main()
