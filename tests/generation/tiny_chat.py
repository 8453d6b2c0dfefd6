"""Small tokenizers of three kinds, chat templates in the published styles, and a model for them."""

import json

import numpy as np
import onnx
from onnx import numpy_helper

SPECIAL = ["<unk>", "<s>", "</s>", "<|user|>", "<|assistant|>", "<|system|>", "<|end|>"]
END, VOCABULARY, WIDTH = SPECIAL.index("<|end|>"), 320, 16
_WORDS = ["he", "hel", "hell", "hello", "th", "the", "an", "and", '":', "er", "in", "ing"]

TEMPLATES = {
    "turns": (
        "{{ bos_token }}{% for message in messages %}{{ '<|' + message.role + '|>\\n' }}"
        "{% if message.content is string %}{{ message.content | trim }}"
        "{% else %}{% for part in message.content %}{{ part.text | trim }}{% endfor %}{% endif %}"
        "<|end|>\n{% endfor %}{% if add_generation_prompt %}<|assistant|>\n{% endif %}"
    ),
    "blocks": """\
{% if messages[0].role == 'assistant' %}
    {{ raise_exception('<s> must be followed by a user') }}
{% endif %}
{% if tools %}
<|system|>{{ tools | tojson(indent=1) }}{{ eos_token }}
{% endif %}
{% set state = namespace(turns=0) %}
{% for message in messages %}
    {% if message.role == 'system' %}{% continue %}{% endif %}
    {% set state.turns = state.turns + 1 %}
    {% if message.role == 'user' %}
<|user|> {{ state.turns }} {{ message.content.replace('/quiet', '') }} {{ eos_token }}
    {% else %}
<|assistant|>{% generation %}{{ message.content.split('</think>')[-1] }}{% endgeneration %}<|end|>
    {% endif %}
{% endfor %}
{{ mood | default('') }}{{ strftime_now('%Y') | length }}""",
}
CONVERSATIONS = [
    {"messages": [{"role": "user", "content": " hello and é 😀 <b> "}]},
    {
        "messages": [
            {"role": "system", "content": "the thing"},
            {"role": "user", "content": "in /quiet\nthe {{ end }}"},
            {"role": "assistant", "content": "<think>er</think>hello"},
            {"role": "user", "content": ""},
        ],
        "add_generation_prompt": True,
        "tools": [{"name": "é<&>", "about": {"z": 1, "a": None}}],
        "mood": "calm",
    },
]


def _byte_letters():
    """GPT-2's letter for each byte."""
    plain = [byte for byte in range(256) if chr(byte).isprintable() and byte != 32]
    others = [byte for byte in range(256) if byte not in plain]
    return [chr(byte if byte in plain else 256 + others.index(byte)) for byte in range(256)]


def _bpe(letters, space, **settings):
    words = [*_WORDS, *(space + x for x in ("t", "th", "the", "h"))]
    vocabulary = {word: at for at, word in enumerate([*SPECIAL, "<think>", *letters, *words])}
    merges = [[word[:-1], word[-1]] for word in words]
    return {"type": "BPE", "vocab": vocabulary, "merges": merges, **settings}


def definition(kind):
    """A tokenizer.json like that of GPT-2, of Llama 2 with Phi-3's stripping tokens, or of T5."""
    flags = {"single_word": False, "lstrip": False, "rstrip": False, "normalized": False}
    added = [
        {"id": at, "content": x, **flags, "special": x in SPECIAL}
        for at, x in enumerate([*SPECIAL, "<think>"])
    ]
    letters = [*'▁\nabcdefghiklmnorstu<>|/":']
    spaces = {"type": "Metaspace", "replacement": "▁", "prepend_scheme": "first", "split": False}
    if kind == "bytes":
        level = {"type": "ByteLevel", "add_prefix_space": False, "trim_offsets": True}
        parts = {"pre_tokenizer": level, "decoder": level, "model": _bpe(_byte_letters(), "Ġ")}
    elif kind == "pieces":
        added[3]["rstrip"] = added[2]["lstrip"] = True
        letters += [f"<0x{byte:02X}>" for byte in range(256)]
        decoders = [
            {"type": "Replace", "pattern": {"String": "▁"}, "content": " "},
            {"type": "ByteFallback"},
            {"type": "Fuse"},
            {"type": "Strip", "content": " ", "start": 1, "stop": 0},
        ]
        parts = {
            "pre_tokenizer": spaces,
            "decoder": {"type": "Sequence", "decoders": decoders},
            "model": _bpe(letters, "▁", byte_fallback=True, unk_token="<unk>"),
        }
    else:
        spaces.update(prepend_scheme="always", split=True)
        words = [[x, 0.0] for x in [*SPECIAL, "<think>"]] + [[x, -3.0] for x in letters + _WORDS]
        text, end = ({"Sequence": {"id": "A", "type_id": 0}}, {"SpecialToken": {"id": "</s>", "type_id": 0}})  # fmt: skip
        parts = {
            "normalizer": {"type": "NFKC"},
            "pre_tokenizer": spaces,
            "decoder": spaces,
            "model": {"type": "Unigram", "unk_id": 0, "vocab": words},
            "post_processor": {
                "type": "TemplateProcessing",
                "single": [text, end],
                "pair": [text, end, {"Sequence": {"id": "B", "type_id": 0}}],
                "special_tokens": {"</s>": {"id": "</s>", "ids": [2], "tokens": ["</s>"]}},
            },
        }
    return {"version": "1.0", "added_tokens": added, **parts}


KINDS = ("bytes", "pieces", "unigram")
CONFIG = {"bos_token": "<s>", "eos_token": "</s>", "chat_template": TEMPLATES["turns"]}


def write_tokenizer(folder, kind="bytes", config=CONFIG):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "tokenizer.json").write_text(json.dumps(definition(kind)))
    (folder / "tokenizer_config.json").write_text(json.dumps(config))
    return folder


# The cache holds the embeddings, and the logits depend on their sum. CUDA sums no empty axis.
_MODEL = f"""<ir_version: 10, opset_import: ["" : 20]>
model (int64[batch, new] input_ids, float[batch, 1, past, {WIDTH}] "past_key_values.0.key")
=> (float[batch, new, {VOCABULARY}] logits, float[batch, 1, total, {WIDTH}] "present.0.key")
<int64 along = {{1}}, int64[1] one = {{1}}, int64[1] two = {{2}}> {{
    embedded = Gather(embedding, input_ids)
    entry = Unsqueeze(embedded, one)
    "present.0.key" = Concat<axis = 2>("past_key_values.0.key", entry)
    zeros = Sub(entry, entry)
    earlier = Concat<axis = 2>("past_key_values.0.key", zeros)
    before = ReduceSum<keepdims = 0>(earlier, two)
    running = CumSum(embedded, along)
    summed = Add(before, running)
    state = Sin(summed)
    logits = MatMul(state, head)
}}"""


def write(folder, kind="bytes", defaults=None):
    """A model that babbles. It has more tokens than its tokenizer, as many real ones do."""
    model, random = onnx.parser.parse_model(_MODEL), np.random.default_rng(0)
    for name, shape in {"embedding": (VOCABULARY, WIDTH), "head": (WIDTH, VOCABULARY)}.items():
        weights = random.integers(-64, 64, shape).astype(np.float32) / 64  # Their sums are exact.
        model.graph.initializer.append(numpy_helper.from_array(weights, name))
    onnx.save(model, write_tokenizer(folder, kind) / "model.onnx")
    config = {"eos_token_id": END, "pad_token_id": END, **(defaults or {})}
    (folder / "generation_config.json").write_text(json.dumps(config))
    return folder
