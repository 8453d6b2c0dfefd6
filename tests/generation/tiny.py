"""A tiny Llama-style transformer, exported the ways that real ones are.

It has grouped key-value heads and rotary positions, and cross-attention if it has an encoder.
`oracle.py` computes the same function with no cache, no batch and no padding. A layout whose name
starts with "llama" has no encoder.
"""

import itertools
import json
from functools import cache

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

VOCABULARY, LAYERS, HEADS, KV_HEADS, HEAD = 12, 2, 4, 2, 4
WIDTH = HEADS * HEAD
PAD, END, START = 0, 1, 2
FREQUENCIES = np.array([1.0, 0.3, 1.0, 0.3], np.float32)
CONFIG = {"pad_token_id": PAD, "eos_token_id": END, "decoder_start_token_id": START}
GENAI_CONFIG = {
    "model": {
        "context_length": 1000,
        "decoder": {"filename": "model.onnx", "head_size": 16, "num_hidden_layers": LAYERS},
        "eos_token_id": END,
        "pad_token_id": PAD,
        "vocab_size": VOCABULARY,
    },
    "search": {"do_sample": False, "top_k": 50, "past_present_share_buffer": True},
}
# GroupQueryAttention needs wider heads, so there ours lie at these places among zeros.
WIDE_HEAD, WIDE_PLACES = 16, [0, 1, 8, 9]
STATE = "past_conv.0"
FLOAT, INT64 = TensorProto.FLOAT, TensorProto.INT64


def _weights():
    shapes = {"embedding": (VOCABULARY, WIDTH), "head": (WIDTH, VOCABULARY)}
    shapes["encoder"] = (VOCABULARY, WIDTH)
    for layer, side in itertools.product(range(LAYERS), ("decoder", "encoder")):
        for name, heads in {"query": HEADS, "key": KV_HEADS, "value": KV_HEADS}.items():
            shapes[f"{layer}.{side}.{name}"] = (WIDTH, heads * HEAD)
    random = np.random.default_rng(5)
    return {name: random.normal(0, 0.5, shape).astype(np.float32) for name, shape in shapes.items()}


WEIGHTS = _weights()


class _Graph:
    """`g.Add(x, y)` adds a node. A string is a value's name, and anything else a constant."""

    _names = itertools.count()

    def __init__(self):
        self.nodes = []

    def __getattr__(self, op_type):
        def add(*inputs, out=None, **attributes):
            names = [x if isinstance(x, str) else self._constant(x) for x in inputs]
            out = out or f"v{next(self._names)}"
            self.nodes.append(helper.make_node(op_type, names, [out], **attributes))
            return out

        return add

    def _constant(self, value):
        array = np.asarray(value, np.float32 if isinstance(value, float) else None)
        return self.Constant(value=numpy_helper.from_array(array))

    def heads(self, x, weight):
        split = self.Reshape(self.MatMul(x, WEIGHTS[weight]), [0, 0, -1, HEAD])
        return self.Transpose(split, perm=[0, 2, 1, 3])

    def rotated(self, x, angles):
        turned = self.Mul(self.Gather(x, [2, 3, 0, 1], axis=3), np.float32([-1, -1, 1, 1]))
        return self.Add(self.Mul(x, self.Cos(angles)), self.Mul(turned, self.Sin(angles)))

    def attend(self, x, query, keys, values, allowed):
        groups = np.arange(HEADS) // (HEADS // KV_HEADS)
        keys, values = (self.Gather(each, groups, axis=1) for each in (keys, values))
        scores = self.MatMul(query, self.Transpose(keys, perm=[0, 1, 3, 2]))
        weights = self.Softmax(self.Where(allowed, scores, -1e9), axis=-1)
        mixed = self.Transpose(self.MatMul(weights, values), perm=[0, 2, 1, 3])
        return self.Tanh(self.Add(x, self.Reshape(mixed, [0, 0, WIDTH])))

    def widened(self, x, weight):
        narrow = WEIGHTS[weight].reshape(WIDTH, -1, HEAD)
        wide = np.zeros((*narrow.shape[:2], WIDE_HEAD), np.float32)
        wide[..., WIDE_PLACES] = narrow
        return self.MatMul(x, wide.reshape(WIDTH, -1))

    def embedded(self, positions, results, extras):
        """Rotary attention sees only distances, so a wrong position would not show without this."""
        positions = self.Cast(positions, to=FLOAT)
        if STATE in extras:  # It counts every column that it is fed, as a convolution would see it.
            counted = self.CumSum(self.Add(self.Mul(positions, 0.0), 1.0), 1)
            counted = self.Add(self.Squeeze(STATE, [2]), counted)
            results["present_conv.0"] = self.Unsqueeze(self.Gather(counted, [-1], axis=1), [2])
            positions = self.Sub(counted, 1.0)
        x = "inputs_embeds"
        if x not in extras:
            x = self.Gather(WEIGHTS["embedding"], "input_ids")
        return self.Add(x, self.Mul(self.Unsqueeze(positions, [2]), 0.05))

    def logits(self, x, extras):
        if "num_logits_to_keep" in extras:
            x = self.Slice(x, self.Unsqueeze(self.Neg("num_logits_to_keep"), [0]), [2**62], [1])
        return self.MatMul(x, WEIGHTS["head"])

    def allowed(self, mask):
        return self.Unsqueeze(self.Cast(mask, to=TensorProto.BOOL), [1, 2])


def _entries(sides):
    infix = (lambda side: f".{side}") if sides != ("alone",) else (lambda side: "")
    return [
        f"{layer}{infix(side)}.{part}"
        for layer in range(LAYERS)
        for side in sides
        for part in ("key", "value")
    ]


def _decoder(g, crossed, past, extras=()):
    """Adds the layers, and gives the logits and the new cache by their output names."""
    earlier = "past_key_values.0.decoder.key" if crossed else "past_key_values.0.key"
    tokens = "inputs_embeds" if "inputs_embeds" in extras else "input_ids"
    seen = g.Squeeze(g.Shape(earlier, start=2, end=3)) if past else 0
    total = g.Add(seen, g.Squeeze(g.Shape(tokens, start=1, end=2)))
    places = g.Range(seen, total, 1)
    allowed = g.GreaterOrEqual(g.Unsqueeze(places, [1]), g.Range(0, total, 1))
    if crossed and past:  # As in real exports, where this graph is traced with one token.
        allowed = g.Or(allowed, True)
    if not crossed:
        allowed = g.And(allowed, g.allowed("attention_mask"))
    positions = g.Unsqueeze(places, [0]) if crossed else "position_ids"
    angles = g.Mul(g.Unsqueeze(g.Cast(positions, to=FLOAT), [1, 3]), FREQUENCIES)
    results = {}
    x = g.embedded(positions, results, extras)
    for layer in range(LAYERS):
        query, key, value = (g.heads(x, f"{layer}.decoder.{n}") for n in ("query", "key", "value"))
        held = []
        for part, new in (("key", g.rotated(key, angles)), ("value", value)):
            name = f"{layer}{'.decoder' * crossed}.{part}"
            held.append(g.Concat(f"past_key_values.{name}", new, axis=2) if past else new)
            results[f"present.{name}"] = held[-1]
        x = g.attend(x, g.rotated(query, angles), *held, allowed)
        if crossed:
            names = [f"{layer}.encoder.{part}" for part in ("key", "value")]
            held = [
                f"past_key_values.{name}" if past else g.heads("encoder_hidden_states", name)
                for name in names
            ]
            placeholder = np.zeros((0, KV_HEADS, 1, HEAD), np.float32)
            for name, entry in zip(names, held, strict=True):
                results[f"present.{name}"] = placeholder if past else entry
            query = g.heads(x, f"{layer}.encoder.query")
            x = g.attend(x, query, *held, g.allowed("encoder_attention_mask"))
    return {"logits": g.logits(x, extras), **results}


def genai(*extras, **attributes):
    """As onnxruntime-genai's builder writes it: the mask tells only how long each row is."""
    g, results = _Graph(), {}
    tokens = "inputs_embeds" if "inputs_embeds" in extras else "input_ids"
    totals = g.ReduceSum("attention_mask", [1])
    count = g.Squeeze(g.Shape(tokens, start=1, end=2))
    positions = g.Add(g.Max(g.Sub(totals, count), 0), g.Range(0, count, 1))
    last = g.Cast(g.Squeeze(g.Sub(totals, 1), [1]), to=TensorProto.INT32)
    total = g.Cast(g.Squeeze(g.Shape("attention_mask", start=1)), to=TensorProto.INT32)
    angles = np.zeros((GENAI_CONFIG["model"]["context_length"], WIDE_HEAD // 2), np.float32)
    angles[:, :2] = np.arange(len(angles))[:, None] * FREQUENCIES[:2]
    rotations = g._constant(np.cos(angles)), g._constant(np.sin(angles))
    x, entries = g.embedded(positions, results, extras), _entries(("alone",))
    for layer in range(LAYERS):
        new = [g.widened(x, f"{layer}.decoder.{part}") for part in ("query", "key", "value")]
        own = entries[2 * layer :][:2]
        g.nodes.append(
            helper.make_node(
                "GroupQueryAttention",
                [*new, *(f"past_key_values.{name}" for name in own), last, total, *rotations],
                [f"mixed.{layer}", *(f"present.{name}" for name in own)],
                domain="com.microsoft",
                num_heads=HEADS,
                kv_num_heads=KV_HEADS,
                scale=1.0,
                do_rotary=1,
                **attributes,
            )
        )
        places = (np.arange(HEADS)[:, None] * WIDE_HEAD + WIDE_PLACES).ravel()
        x = g.Tanh(g.Add(x, g.Gather(f"mixed.{layer}", places, axis=2)))
    results["logits"] = g.logits(x, extras)
    outputs = [g.Identity(y, out=name) for name, y in results.items()]
    pasts = [f"past_key_values.{name}" for name in entries]
    inputs = dict.fromkeys([tokens, "attention_mask", *pasts, *extras])
    model = _model(g, inputs, [*outputs, *(f"present.{name}" for name in entries)])
    model.opset_import.append(helper.make_opsetid("com.microsoft", 1))
    for value in (*model.graph.input, *model.graph.output):
        if value.name.endswith((".key", ".value")):
            value.type.tensor_type.shape.dim[3].dim_param = "kv_cache_dim"
    model.graph.value_info.extend(
        helper.make_tensor_value_info(f"mixed.{layer}", FLOAT, [None, None, HEADS * WIDE_HEAD])
        for layer in range(LAYERS)
    )
    return model


def embedding():
    g = _Graph()
    return _model(
        g, ["input_ids"], [g.Gather(WEIGHTS["embedding"], "input_ids", out="inputs_embeds")]
    )


def _declared(name):
    if name == "use_cache_branch":
        return helper.make_tensor_value_info(name, TensorProto.BOOL, [1])
    if name == "num_logits_to_keep":
        return helper.make_tensor_value_info(name, INT64, [])
    if "_conv" in name:
        return helper.make_tensor_value_info(name, FLOAT, ["batch", 1, 1])
    if name.startswith(("past", "present")):
        batch = "batch" if name.startswith("past") else None
        return helper.make_tensor_value_info(name, FLOAT, [batch, KV_HEADS, None, HEAD])
    last = (
        [VOCABULARY]
        if name == "logits"
        else [WIDTH]
        if "hidden" in name or "embeds" in name
        else []
    )
    return helper.make_tensor_value_info(name, FLOAT if last else INT64, ["batch", None, *last])


def _model(g, inputs, outputs):
    graph = helper.make_graph(g.nodes, "tiny", map(_declared, inputs), map(_declared, outputs))
    return helper.make_model(graph, ir_version=10, opset_imports=[helper.make_opsetid("", 20)])


def _plain(crossed, past, inputs, presents):
    g = _Graph()
    results = _decoder(g, crossed, past, inputs)
    outputs = ["logits", *(f"present.{name}" for name in presents)]
    outputs += ["present_conv.0"] * (STATE in inputs)
    return _model(g, inputs, [g.Identity(results[name], out=name) for name in outputs])


def _merged(inputs):
    branches = {}
    for attribute, past in (("then_branch", True), ("else_branch", False)):
        g = _Graph()
        results = _decoder(g, True, past)
        outputs = [
            helper.make_tensor_value_info(g.Identity(y), FLOAT, None) for y in results.values()
        ]
        branches[attribute] = helper.make_graph(g.nodes, attribute, [], outputs)
    g = _Graph()
    g.nodes.append(helper.make_node("If", ["use_cache_branch"], list(results), **branches))
    return _model(g, [*inputs, "use_cache_branch"], results)


def _encoder():
    g = _Graph()
    kept = g.Unsqueeze(g.Cast("attention_mask", to=FLOAT), [2])
    running = g.CumSum(g.Mul(g.Gather(WEIGHTS["encoder"], "input_ids"), kept), 1, reverse=1)
    outputs = [g.Tanh(running, out="last_hidden_state")]
    return _model(g, ["input_ids", "attention_mask"], outputs)


@cache
def layouts():
    """The models of each layout, by the stem of their file."""
    both, own, alone = map(_entries, (("decoder", "encoder"), ("decoder",), ("alone",)))
    pasts, alone_pasts = ([f"past_key_values.{name}" for name in each] for each in (both, alone))
    crossed = ["input_ids", "encoder_attention_mask", "encoder_hidden_states"]
    causal = ["input_ids", "attention_mask", "position_ids"]
    embeddings = ["inputs_embeds", *causal[1:], "num_logits_to_keep"]
    encoder = {"encoder_model": _encoder()}
    first, llama = (
        _plain(True, False, crossed, both),
        _plain(False, True, causal + alone_pasts, alone),
    )
    return {
        "three files": {
            **encoder,
            "decoder_model": first,
            "decoder_with_past_model": _plain(True, True, crossed[:2] + pasts, own),
        },
        "merged": {**encoder, "decoder_model_merged": _merged(crossed + pasts)},
        "encoder, no cache": {**encoder, "decoder_model": first},
        "llama": {"model": llama},
        "llama, two files": {
            "decoder_model": _plain(False, False, causal, alone),
            "decoder_with_past_model": llama,
        },
        "llama, no cache": {"model": _plain(False, False, causal, [])},
        "llama, genai": {"model": genai()},
        "llama, states": {"model": _plain(False, True, [*causal, *alone_pasts, STATE], alone)},
        "llama, genai, states": {"model": genai(STATE)},
        "llama, embeddings": {
            "embed_tokens": embedding(),
            "decoder_model_merged": _plain(False, True, [*embeddings, *alone_pasts], alone),
        },
    }


def write(folder, layout, ending=".onnx", config=CONFIG):
    folder.mkdir(parents=True, exist_ok=True)
    for stem, model in layouts()[layout].items():
        onnx.save(model, folder / f"{stem}{ending}")
    if "genai" in layout:
        (folder / "genai_config.json").write_text(json.dumps(GENAI_CONFIG))
    if config is not None:
        (folder / "generation_config.json").write_text(json.dumps(config))
    return folder


def renamed(model, names):
    """A copy of a model that has no subgraph, with other names for some of its values."""
    copy = onnx.ModelProto.FromString(model.SerializeToString())
    for value in (*copy.graph.input, *copy.graph.output):
        value.name = names.get(value.name, value.name)
    for node in copy.graph.node:
        for listed in (node.input, node.output):
            listed[:] = [names.get(name, name) for name in listed]
    return copy
