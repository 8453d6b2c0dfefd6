"""A Whisper in miniature: its kinds of token, its config, and windows of 40 frames.

`tools/record_whisper.py` puts the same function inside transformers' model, so the search, the
prompt and the windows are compared with transformers' own.
"""

import json

import numpy as np
import onnx
from onnx import numpy_helper

BINS, FRAMES, WIDTH, VOCABULARY = 4, 40, 16, 48
END, START, TRANSLATE, TRANSCRIBE, PREVIOUS, NO_SPEECH, NO_TIMESTAMPS = 16, 17, 21, 22, 24, 25, 26
CONFIG = {
    "begin_suppress_tokens": [3, END],
    "bos_token_id": END,
    "decoder_start_token_id": START,
    "eos_token_id": END,
    "forced_decoder_ids": [[1, None], [2, TRANSCRIBE]],
    "is_multilingual": True,
    "lang_to_id": {"<|en|>": 18, "<|de|>": 19, "<|fr|>": 20},
    "max_initial_timestamp_index": 4,
    "max_length": 448,
    "no_timestamps_token_id": NO_TIMESTAMPS,
    "pad_token_id": END,
    "prev_sot_token_id": PREVIOUS,
    "return_timestamps": False,
    "suppress_tokens": [1, *range(START, NO_TIMESTAMPS)],
    "task_to_id": {"transcribe": TRANSCRIBE, "translate": TRANSLATE},
}


def _weights():
    random = np.random.default_rng(3)
    bias = np.zeros(VOCABULARY)
    bias[END], bias[NO_SPEECH], bias[NO_TIMESTAMPS:] = 1.5, 3, -1.5
    weights = {
        "hearing": random.normal(0, 0.08, (BINS * FRAMES, WIDTH)),
        "embedding": random.normal(0, 1, (VOCABULARY, WIDTH)),
        "head": random.normal(0, 0.6, (WIDTH, VOCABULARY)),
        "bias": bias,
    }
    # So that the audio decides the language.
    weights["head"][:, 18:21] *= np.cos(weights["embedding"][START])[:, None] ** 8
    bias[18:21] = -0.6 * np.sin(weights["embedding"][START]) @ weights["head"][:, 18:21]
    return {name: value.astype(np.float32) for name, value in weights.items()}


WEIGHTS = _weights()
_ENCODER = f"""
encoder (float[batch, {BINS}, {FRAMES}] input_features) => (float[batch, 1, {WIDTH}] last_hidden_state)
<int64[3] flat = {{0, 1, -1}}> {{
    row = Reshape(input_features, flat)
    last_hidden_state = MatMul(row, hearing)
}}"""
# The cache holds the embeddings, and the logits depend on their sum. CUDA sums no empty axis.
_DECODER = f"""
decoder (
    int64[batch, new] input_ids,
    float[batch, 1, {WIDTH}] encoder_hidden_states,
    float[batch, 1, past, {WIDTH}] "past_key_values.0.decoder.key"
) => (float[batch, new, {VOCABULARY}] logits, float[batch, 1, total, {WIDTH}] "present.0.decoder.key")
<int64 along = {{1}}, int64[1] one = {{1}}, int64[1] two = {{2}}> {{
    embedded = Gather(embedding, input_ids)
    entry = Unsqueeze(embedded, one)
    "present.0.decoder.key" = Concat<axis = 2>("past_key_values.0.decoder.key", entry)
    zeros = Sub(entry, entry)
    earlier = Concat<axis = 2>("past_key_values.0.decoder.key", zeros)
    before = ReduceSum<keepdims = 0>(earlier, two)
    running = CumSum(embedded, along)
    summed = Add(before, running)
    heard = Add(summed, encoder_hidden_states)
    state = Sin(heard)
    projected = MatMul(state, head)
    logits = Add(projected, bias)
}}"""


def write(folder, changes=None):
    for stem, text in {"encoder_model": _ENCODER, "decoder_model": _DECODER}.items():
        model = onnx.parser.parse_model(f'<ir_version: 10, opset_import: ["" : 20]>{text}')
        used = {name for node in model.graph.node for name in node.input} & WEIGHTS.keys()
        model.graph.initializer.extend(numpy_helper.from_array(WEIGHTS[x], x) for x in sorted(used))
        onnx.save(model, folder / f"{stem}.onnx")
    config = {name: x for name, x in {**CONFIG, **(changes or {})}.items() if x is not None}
    (folder / "generation_config.json").write_text(json.dumps(config))
    return folder


def audio(lengths):
    """Features with these numbers of frames, and their mask. A row depends on its place alone."""
    features = np.zeros((len(lengths), BINS, max(lengths)), np.float32)
    for row, length in enumerate(lengths):
        features[row, :, :length] = np.random.default_rng(row).normal(size=(length, BINS)).T
    return features, np.arange(max(lengths)) < np.array(lengths)[:, None]
