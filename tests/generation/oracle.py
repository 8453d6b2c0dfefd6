"""Generation in plain Python and float64: one unpadded row at a time, and no cache."""

import numpy as np

from tests.generation.tiny import END, FREQUENCIES, HEAD, HEADS, KV_HEADS, LAYERS, START, WEIGHTS


def softmax(x):
    weights = np.exp(x - np.max(x, axis=-1, keepdims=True))
    return weights / weights.sum(axis=-1, keepdims=True)


def log_softmax(x):
    return x - np.logaddexp.reduce(x)


def _attention(x, memory, prefix, causal):
    query = (x @ WEIGHTS[f"{prefix}.query"]).reshape(-1, KV_HEADS, HEADS // KV_HEADS, HEAD)
    key, value = (
        (memory @ WEIGHTS[f"{prefix}.{part}"]).reshape(-1, KV_HEADS, HEAD)
        for part in ("key", "value")
    )
    if causal:  # Rotary positions, as turns in the complex plane.
        turns = np.exp(1j * np.arange(len(x))[:, None] * FREQUENCIES[:2])
        query = (query[..., :2] + 1j * query[..., 2:]) * turns[:, None, None]
        key = (key[..., :2] + 1j * key[..., 2:]) * turns[:, None]
    scores = np.einsum("qghd,kgd->ghqk", query, key.conj()).real
    if causal:
        scores = np.where(np.tri(len(x), dtype=bool), scores, -np.inf)
    return np.tanh(x + np.einsum("ghqk,kgd->qghd", softmax(scores), value).reshape(x.shape))


def logits(tokens, source=None):
    """Of every position. `source` is what the encoder reads."""
    x = WEIGHTS["embedding"][list(tokens)] + 0.05 * np.arange(len(tokens))[:, None]
    for layer in range(LAYERS):
        x = _attention(x, x, f"{layer}.decoder", causal=True)
        if source is not None:
            memory = np.tanh(WEIGHTS["encoder"][list(source)][::-1].astype(float).cumsum(axis=0))
            x = _attention(x, memory, f"{layer}.encoder", causal=False)
    return x @ WEIGHTS["head"]


def penalized(scores, ids, penalty):
    return np.array(
        [
            score if token not in ids else score * penalty if score < 0 else score / penalty
            for token, score in enumerate(scores)
        ]
    )


def without(scores, tokens):
    return np.array([-np.inf if token in tokens else x for token, x in enumerate(scores)])


def completing(ids, words):
    """The tokens that would make `ids` end with one of `words`."""
    return [word[-1] for word in words if [*ids, word[-1]][-len(word) :] == list(word)]


def ngrams(ids, size):
    return [ids[at : at + size] for at in range(len(ids) - size + 1)]


def distribution(scores, temperature=1.0, top_k=0, top_p=1.0, min_p=0.0):
    p = softmax(np.asarray(scores, float) / temperature)
    if top_k:
        p = np.where(p >= np.sort(p)[::-1][:top_k][-1], p, 0)
        p /= p.sum()
    mass = 0.0
    for token in np.argsort(-p, kind="stable"):
        reached, mass = 0 < mass >= top_p, mass + p[token]
        p[token] *= top_p == 1 or not reached
    p = np.where(p >= min_p * p.max(), p, 0)
    return p / p.sum()


def _ruled(scores, ids, new, options):
    get = options.get
    scores = penalized(scores, ids, get("repetition_penalty", 1))
    if size := get("no_repeat_ngram_size"):
        scores = without(scores, completing(ids, ngrams(ids, size)))
    scores = without(scores, completing(ids, get("bad_words_ids", [])))
    if new < get("min_new_tokens", 0) or len(ids) < get("min_length", 0):
        scores = without(scores, _ends(options))
    forced = get("forced_bos_token_id") if len(ids) == 1 else None
    if new == options["max_new_tokens"] - 1:
        forced = get("forced_eos_token_id", forced)
    if forced is not None:
        return np.where(np.arange(len(scores)) == forced, 0.0, -np.inf)
    scores = without(scores, get("suppress_tokens", []))
    if new == (len(ids) - new == 1 and "forced_bos_token_id" in options):  # The first free token.
        scores = without(scores, get("begin_suppress_tokens", []))
    return log_softmax(scores) if get("renormalize_logits") else scores


def _ends(options):
    return np.ravel(options.get("eos_token_id", END)).tolist()


def greedy(prompt, crossed, **options):
    ids, source = ([START], prompt) if crossed else (list(prompt), None)
    for new in range(options["max_new_tokens"]):
        ids.append(int(_ruled(logits(ids, source)[-1], ids, new, options).argmax()))
        if ids[-1] in _ends(options):
            break
    return ids


def beams(prompt, crossed, **options):
    """The best hypotheses, each with its score."""
    count, most = options["num_beams"], options["max_new_tokens"]
    power, stopping = options.get("length_penalty", 1), options.get("early_stopping", False)
    running, source = ([(0.0, [START])], prompt) if crossed else ([(0.0, list(prompt))], None)
    finished = []
    for length in range(1, most + 1):
        candidates = [
            (total + gain, [*ids, token])
            for total, ids in running
            for token, gain in enumerate(
                _ruled(log_softmax(logits(ids, source)[-1]), ids, length - 1, options)
            )
            if gain > -np.inf
        ]
        running = []
        for rank, (total, ids) in enumerate(sorted(candidates, reverse=True)):
            if ids[-1] not in _ends(options) and length < most:
                running.append((total, ids))
            elif rank < count:
                finished.append((total / length**power, ids))
        running, finished = running[:count], sorted(finished, reverse=True)[:count]
        horizon = most if stopping == "never" and power > 0 else length
        if not running or (
            len(finished) == count
            and (stopping is True or running[0][0] / horizon**power <= finished[-1][0])
        ):
            break
    return finished[: options.get("num_return_sequences", 1)]
