"""Text glue as people write it in NumPy. Only the import of `np` may change."""

import numpy
import numpy as np


def best_spans(start, end, context_mask, topk=5, max_len=15):
    undesired = np.logical_not(context_mask)
    start = np.where(undesired, -10000.0, start)
    end = np.where(undesired, -10000.0, end)
    start = np.exp(start - start.max(axis=-1, keepdims=True))
    start = start / start.sum()
    end = np.exp(end - end.max(axis=-1, keepdims=True))
    end = end / end.sum()
    start[0] = end[0] = 0.0
    outer = np.matmul(np.expand_dims(start, -1), np.expand_dims(end, 0))
    candidates = np.tril(np.triu(outer), max_len - 1)
    flat = candidates.flatten()
    idx = np.argpartition(-flat, topk)[0:topk]
    idx = idx[np.argsort(-flat[idx])]
    starts, ends = np.unravel_index(idx, candidates.shape)
    return starts, ends, candidates[starts, ends]


def bio_entities(logits):
    probs = np.exp(logits) / np.exp(logits).sum(-1, keepdims=True)
    tags = probs.argmax(-1)
    spans, scores, begin = [], [], None
    for i, tag in enumerate(tags.tolist() + [0]):
        if begin is not None and tag != tags[begin] + 1:
            spans.append((begin, i, (tags[begin] - 1) // 2))
            scores.append(float(np.mean([probs[j, tags[j]] for j in range(begin, i)])))
            begin = None
        if tag % 2 == 1:
            begin = i
    return np.array(spans), np.round(scores, 4)


def viterbi(emissions, transitions):
    trellis = np.zeros_like(emissions)
    back = np.zeros_like(emissions, dtype=np.int32)
    trellis[0] = emissions[0]
    for t in range(1, emissions.shape[0]):
        v = np.expand_dims(trellis[t - 1], 1) + transitions
        trellis[t] = emissions[t] + np.max(v, 0)
        back[t] = np.argmax(v, 0)
    path = [np.argmax(trellis[-1])]
    for bp in reversed(back[1:]):
        path.append(bp[path[-1]])
    path.reverse()
    return np.array(path), np.max(trellis[-1])


def rerank_ndcg(queries, docs, relevance, k=10):
    queries = queries / np.linalg.norm(queries, axis=1, keepdims=True)
    docs = docs / np.linalg.norm(docs, ord=2, axis=1)[:, None]
    sims = np.inner(queries, docs)
    top = np.argsort(sims, axis=1)[:, ::-1][:, :k]
    gains = 2 ** np.take_along_axis(relevance, top, axis=1) - 1
    ideal = np.power(2, np.flip(np.sort(relevance, axis=1), axis=1)[:, :k]) - 1
    discounts = np.log2(np.arange(2, k + 2))
    dcg, idcg = (gains / discounts).sum(1), (ideal / discounts).sum(1)
    return top, np.divide(dcg, idcg, out=np.zeros_like(dcg), where=idcg != 0)


def sample_next(logits, history, uniform, temperature=0.8, top_k=40, penalty=1.2):
    logits = logits[:, -1, :].astype(np.float64)
    seen = np.take_along_axis(logits, history, axis=1)
    np.put_along_axis(logits, history, np.where(seen < 0, seen * penalty, seen / penalty), axis=1)
    logits /= temperature
    kth = np.partition(logits, -top_k, axis=-1)[:, -top_k, None]
    logits[logits < kth] = -np.inf
    probs = np.exp(logits - np.max(logits, axis=-1, keepdims=True))
    probs /= np.sum(probs, axis=-1, keepdims=True)
    token = (probs.cumsum(-1) < uniform[:, None]).sum(-1)
    return np.concatenate([history, token.reshape(-1, 1)], axis=-1)


def left_pad_inputs(ids, lengths, pad_id=0):
    batch, width = ids.shape
    shift = width - lengths
    cols = np.arange(width)[None, :] - shift[:, None]
    mask = cols >= 0
    padded = np.where(mask, ids[np.arange(batch)[:, None], cols.clip(min=0)], pad_id)
    positions = np.cumsum(mask, axis=-1) - 1
    np.putmask(positions, ~mask, 1)
    causal = np.tril(np.ones((width, width), dtype=np.bool_))
    bias = (1.0 - (causal & mask[:, None, None, :]).astype(np.float32)) * np.finfo(np.float32).min
    return padded, mask.astype(np.int64), positions, bias


def tfidf(ids, vocab=200, special=(0, 1, 2)):
    rows = []
    for doc in ids:
        terms, counts = np.unique(doc[~np.isin(doc, special)], return_counts=True)
        row = np.zeros(vocab, np.float32)
        row[terms] = 1 + np.log(counts)
        rows.append(row)
    tf = np.array(rows)
    idf = np.log((1 + len(tf)) / (1 + np.count_nonzero(tf, axis=0))) + 1
    tf *= idf
    return tf / np.sqrt((tf**2).sum(axis=1))[:, np.newaxis]


def examples(seed=0, k=0):
    """Arguments by function. A `k` above 0 gives other lengths, to try an export on."""
    r = numpy.random.default_rng(seed)

    def f(*shape):
        return r.standard_normal(shape).astype("f")

    relevance = r.integers(0, 4, (4 + k, 60 + k))
    relevance[1] = 0
    return {
        "best_spans": (2 * f(96 + k), 2 * f(96 + k), numpy.arange(96 + k) > 11),
        "bio_entities": (2 * f(48 + k, 7),),
        "viterbi": (f(20 + k, 9), f(9, 9)),
        "rerank_ndcg": (f(4 + k, 64), f(60 + k, 64), relevance),
        "sample_next": (3 * f(3 + k, 2, 1000), r.integers(0, 1000, (3 + k, 12 + k)), r.random(3 + k)),
        "left_pad_inputs": (r.integers(1, 999, (4 + k, 16 + k)), r.integers(3, 17, 4 + k)),
        "tfidf": (r.integers(0, 200, (6 + k, 50 + k)),),
    }
