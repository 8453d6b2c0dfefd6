"""Attention and rotary embeddings."""

import numpy as np

import eagerops as eo
from tests.compiler.sweep.case import Case


def peak(*arrays):
    present = [x[np.isfinite(x)].astype(float) for x in arrays if x is not None]
    return max(abs(x).max(initial=0) for x in present)


def near_one(draw, shape, dtype):
    return (draw.ordinary(shape, float) / 4).astype(dtype)


def draw_mask(draw, shape, dtype):
    """Some of its rows hide every key, and it may be shorter than the keys."""
    *leading, queries, keys = shape
    leading = [draw.choice(length, 1) for length in leading][draw.integer(0, 2) :]
    shape = [*leading, draw.tied(queries), draw.choice(keys, keys, max(keys - 1, 0))]
    if draw.regime == "misfit":
        shape[-1] = draw.tied(keys)
    shown = draw.rng.random(shape) < 0.6
    return shown if draw.flag() else np.where(shown, draw.ordinary(shape), -np.inf).astype(dtype)


def attention(draw):
    def packed(x):
        return x.swapaxes(1, 2).reshape(len(x), x.shape[2], x.shape[1] * x.shape[3])

    (batch, queries, keys), dtype = draw.shape(3, 3, size=6_000), draw.dtype()
    shared, size, value_size = draw.integer(1, 2), draw.choice(2, 3, 8), draw.choice(3, 8)
    heads, past = shared * draw.integer(1, 2), draw.choice(None, None, 0, 3)
    q = near_one(draw, [batch, heads, queries, size], dtype)
    k = near_one(draw, [draw.tied(batch), shared, keys, draw.tied(size)], dtype)
    v = draw.values([draw.tied(batch), draw.tied(shared), draw.tied(keys), value_size], dtype)
    if draw.regime == "special":  # Whether a hidden NaN counts is not specified.
        v = np.where(np.isfinite(v), v, np.zeros_like(v))
    attributes = {
        "is_causal": draw.flag(),
        "scale": draw.choice(None, 0.25, 4.0),
        "softcap": draw.choice(0.0, 0.0, 1.5),
        "qk_matmul_output_mode": draw.integer(0, 3),
        "left_window_size": draw.choice(-1, -1, -1, -1, 0, 2),
    }
    if not attributes["is_causal"]:
        attributes["right_window_size"] = draw.choice(-1, -1, -1, 1)
    inputs = [q, k, v, None, None, None, None]
    if draw.flag() and draw.regime != "misfit":
        inputs[:3] = map(packed, inputs[:3])
        attributes |= {"q_num_heads": heads, "kv_num_heads": shared}
    if draw.flag() or draw.regime == "misfit":
        inputs[3] = draw_mask(draw, [batch, heads, queries, keys + (past or 0)], dtype)
    outputs = draw.choice(1, 3, 4) if past is not None else draw.choice(1, 1, 4)
    if past is not None:
        inputs[4] = near_one(draw, [draw.tied(batch), shared, past, draw.tied(size)], dtype)
        inputs[5] = near_one(draw, [batch, shared, draw.tied(past), draw.tied(value_size)], dtype)
    elif outputs == 1 and draw.flag():
        inputs[6] = draw.rng.integers(0, keys + 1, draw.tied(batch))
    # The half types round the scores, by a share of their size.
    magnitude = (peak(v, inputs[5]) * (attributes["scale"] or 1), 0, 0, 4)
    case = Case(inputs, attributes, outputs, magnitude=magnitude)
    if not batch * queries * keys:
        case.may_refuse = "greater than 0|reshaped"
    case.formula = attended if batch * queries * keys else attention_of_nothing
    return case


def attended(*inputs, **attributes):
    """As the reference, which caps the scores that mode 0 should return as they are."""
    results = Case(list(inputs), attributes, 4).expected("Attention")
    if attributes["softcap"] and not attributes["qk_matmul_output_mode"]:
        results[3] = Case(list(inputs), attributes | {"softcap": 0.0}, 4).expected("Attention")[3]
    return tuple(results)


def attention_of_nothing(q, k, v, mask, past_key, past_value, lengths, **attributes):
    """The reference cannot reshape or reduce empty tensors."""

    def split(x, heads):
        if x.ndim == 4:
            return x
        return x.reshape(*x.shape[:2], heads, x.shape[2] // heads).swapaxes(1, 2)

    counts = [attributes.get(f"{name}_num_heads") for name in ("q", "kv", "kv")]
    queries, keys, values = map(split, (q, k, v), counts)
    if past_key is not None:
        keys, values = np.concatenate([past_key, keys], 2), np.concatenate([past_value, values], 2)
    scores = np.zeros((*queries.shape[:3], keys.shape[2]))
    if scores.size:
        return attended(q, k, v, mask, past_key, past_value, lengths, **attributes)
    (batch, heads, count, _), size = queries.shape, values.shape[3]
    y = np.zeros((batch, heads, count, size) if q.ndim == 4 else (batch, count, heads * size))
    return y, keys, values, scores


def linear_attention(draw):
    (batch, steps), dtype = draw.shape(2, 2, size=40), draw.dtype()
    shared, size, value_size = draw.integer(1, 2), draw.integer(1, 4), draw.integer(1, 4)
    rule, factor = draw.choice("linear", "gated", "delta", "gated_delta"), draw.integer(1, 2)
    attributes = {"update_rule": rule, "kv_num_heads": shared, "scale": draw.choice(0.0, 0.5)}
    heads, states = draw.choice((shared * factor, shared), (shared, shared * factor))
    attributes |= {"q_num_heads": heads, "v_num_heads": states if states > shared else None}

    def sequence(width):
        return [draw.tied(batch), draw.tied(steps), width]

    state = [draw.tied(length) for length in (batch, states, size, value_size)]
    past = draw.ordinary(state, draw.choice(dtype, eo.float32))
    inputs = [
        near_one(draw, [batch, steps, heads * size], dtype),
        near_one(draw, sequence(draw.tied(shared * size)), dtype),
        draw.values(sequence(states * value_size), dtype),
        past if draw.flag() or draw.regime == "misfit" else None,
        None,
        None,
    ]
    if "gated" in rule:
        inputs[4] = (-draw.rng.random(sequence(states * draw.choice(1, size)))).astype(dtype)
    if "delta" in rule:
        inputs[5] = draw.rng.random(sequence(draw.choice(1, states))).astype(dtype)
    magnitude = peak(*inputs[2:4])
    return Case(inputs, attributes, draw.integer(2, 3), magnitude=magnitude, keeps_dtypes=True)


def rotary_embedding(draw):
    (batch, heads, steps), dtype = draw.shape(3, 3, size=20_000), draw.dtype()
    pairs, rest = draw.integer(1, 5), draw.choice(0, 0, 2)
    size = 2 * pairs + rest
    attributes = {"interleaved": draw.flag(), "rotary_embedding_dim": 2 * pairs if rest else 0}
    shape = [batch, heads, steps, size]
    if heads and draw.flag():
        shape, attributes["num_heads"] = [batch, steps, heads * size], heads
    x, leading, positions = draw.values(shape, dtype), [draw.tied(batch), draw.tied(steps)], None
    if draw.flag():
        leading, positions = [steps + 3], draw.rng.integers(0, steps + 3, leading)
    tables = [near_one(draw, [*leading, draw.tied(pairs)], dtype) for _ in range(2)]
    return Case([x, *tables, positions], attributes, magnitude=peak(x))


GENERATORS = {
    "Attention": attention,
    "LinearAttention": linear_attention,
    "RotaryEmbedding": rotary_embedding,
}
