"""NumPy, with plain versions of the functions that eagerops has beyond it."""

import types

import ml_dtypes
import numpy as np
import scipy.special


def cond(predicate, if_true, if_false, *operands):
    return (if_true if predicate else if_false)(*operands)


def while_loop(condition, body, state):
    while condition(state):
        state = body(state)
    return state


def fori_loop(lower, upper, body, state):
    for i in range(lower, upper):
        state = body(i, state)
    return state


def scan(body, state, xs):
    if not len(xs):
        return state, np.asarray(body(state, np.zeros(xs.shape[1:], xs.dtype))[1])[None][:0]
    ys = []
    for x in xs:
        state, y = body(state, np.asarray(x))
        ys.append(y)
    return state, np.stack(ys)


def _in_float64(function, narrowest=np.float64):
    """Integers become floats that are at least as wide as `narrowest`."""

    def apply(x, *args, **kwargs):
        dtype = x.dtype if x.dtype.kind == "f" else np.result_type(x.dtype, narrowest)
        return np.asarray(function(x.astype(np.float64), *args, **kwargs)).astype(dtype)

    return apply


def _logsumexp(x, axis, keepdims=False):
    return np.logaddexp.reduce(x, axis, keepdims=keepdims)


def _log_softmax(x, axis):
    shifted = x - x.max(axis, keepdims=True, initial=-np.inf)
    return shifted - np.log(np.exp(shifted).sum(axis, keepdims=True))


def _normalize(x, axis, eps=1e-12):
    return x / np.maximum(np.linalg.norm(x, axis=axis, keepdims=True), eps)


def dot(x, y):
    """BLAS takes a product with a scalar 0 for 0, even one of NaN."""
    return np.dot(x, y) if x.ndim and y.ndim else x * y


def where(condition, *choices):
    """NumPy's own wraps a Python integer that does not fit, as its operators do not."""
    return np.where(condition, *(np.array(x, np.result_type(*choices)) for x in choices))


def topk(x, k, axis, largest=True):
    if not 0 <= k <= x.shape[axis]:
        raise ValueError("k is out of range")
    ranks = np.searchsorted(np.sort(x, None), x)
    order = np.argsort(-ranks if largest else ranks, axis, stable=True).take(np.arange(k), axis)
    return np.take_along_axis(x, order, axis), order


def one_hot(x, count, dtype):
    return (x[..., None] == np.arange(count)).astype(dtype)


def resize(x, size, mode="linear", axes=None):
    for axis, new in zip(axes or range(-len(size), 0), size, strict=True):
        old = x.shape[axis]
        if not old or not new or not (mode == "nearest" or np.isfinite(x).all()):
            raise ValueError("there is nothing to interpolate")
        if mode == "nearest":
            x = x.take(np.arange(new) * old // new, axis)
            continue
        centres = (np.arange(new) + 0.5) * old / new - 0.5
        weights = np.stack([np.interp(centres, range(old), row) for row in np.eye(old)])
        x = np.moveaxis(np.moveaxis(x, axis, -1) @ weights, -1, axis).astype(x.dtype)
    return x


def nms(boxes, scores, iou_threshold, max_boxes):
    boxes, kept = boxes.astype(np.float64), []
    if not np.isfinite(boxes).all() or (boxes[:, :2] >= boxes[:, 2:]).any():
        raise FloatingPointError("these are no boxes")

    def overlap(one, other):
        common = (np.minimum(one[2:], other[2:]) - np.maximum(one[:2], other[:2])).clip(0).prod()
        return common / (sum((x[2:] - x[:2]).prod() for x in (one, other)) - common)

    for at in np.argsort(-scores):
        if all(overlap(boxes[at], boxes[other]) <= iou_threshold for other in kept):
            kept.append(at)
    return np.array(kept[:max_boxes], np.int64)


def stft(x, size, hop, pad_mode):
    if 0 in x.shape[:-1] or not np.isfinite(x).all():
        raise ValueError("there is no signal")
    padded = np.pad(x, [(0, 0)] * (x.ndim - 1) + [(size // 2, size // 2)], pad_mode)
    frames = np.lib.stride_tricks.sliding_window_view(padded, size, axis=-1)[..., ::hop, :]
    spectra = np.fft.rfft(frames).mT
    return np.stack([spectra.real, spectra.imag], -1).astype(x.dtype)


_OWN = cond, while_loop, fori_loop, scan, dot, where, topk, one_hot, resize, nms, stft
xp = types.SimpleNamespace(
    **vars(np)
    | {function.__name__: function for function in _OWN}
    | {
        "bfloat16": ml_dtypes.bfloat16,
        "log_softmax": _in_float64(_log_softmax),
        "logsumexp": _in_float64(_logsumexp),
        "norm": _in_float64(np.linalg.norm),
        "normalize": _in_float64(_normalize),
        "sigmoid": _in_float64(scipy.special.expit, np.float16),
        "softmax": _in_float64(lambda x, axis: np.exp(_log_softmax(x, axis))),
        # NumPy's own need not be sorted.
        "unique_values": lambda x: np.unique(x, equal_nan=False),
    }
)
