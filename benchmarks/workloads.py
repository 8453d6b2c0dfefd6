"""Four pieces of real glue, each written the usual way for eagerops, NumPy and PyTorch."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import torch

import eagerops as eo


class Workload(NamedTuple):
    inputs: list[np.ndarray]
    eagerops: Callable
    numpy: Callable
    torch: Callable
    # As most people write it, where that is not NumPy's fastest way.
    plain_numpy: Callable | None = None


def pool(hidden, mask):
    weights = mask[..., None].astype(hidden.dtype)
    return (hidden * weights).sum(1) / weights.sum(1)


def pool_torch(hidden, mask):
    weights = mask[..., None].to(hidden.dtype)
    return (hidden * weights).sum(1) / weights.sum(1)


def image(pixels, mean, deviation):
    return (pixels.transpose(2, 0, 1).astype("float32") / 255 - mean) / deviation


def image_numpy(pixels, mean, deviation):
    # A model needs it contiguous, and making it so first is NumPy's fastest way.
    return (pixels.transpose(2, 0, 1).astype("float32", order="C") / 255 - mean) / deviation


def image_plain(pixels, mean, deviation):
    scaled = (pixels.astype("float32") / 255 - mean.ravel()) / deviation.ravel()
    return np.ascontiguousarray(scaled.transpose(2, 0, 1))


def image_torch(pixels, mean, deviation):
    return (pixels.permute(2, 0, 1).contiguous().float() / 255 - mean) / deviation


def top_p(logits):
    values, indices = eo.topk(logits, 50)
    p = eo.softmax(values)
    return eo.where(eo.cumsum(p, -1) - p < 0.9, values, -eo.inf), indices


def top_numpy(x, k):
    some = np.argpartition(x, -k, axis=-1)[:, -k:]
    indices = np.take_along_axis(some, np.argsort(-np.take_along_axis(x, some, -1)), -1)
    return np.take_along_axis(x, indices, -1), indices


def top_p_numpy(logits):
    values, indices = top_numpy(logits, 50)
    p = np.exp(values - values[:, :1])
    p /= p.sum(-1, keepdims=True)
    return np.where(np.cumsum(p, -1) - p < 0.9, values, -np.inf), indices


def top_p_torch(logits):
    values, indices = torch.topk(logits, 50)
    p = torch.softmax(values, -1)
    return torch.where(torch.cumsum(p, -1) - p < 0.9, values, -torch.inf), indices


def beam(logits, scores):
    return eo.topk((eo.log_softmax(logits) + scores).reshape(1, -1), 8)


def beam_numpy(logits, scores):
    shifted = logits - logits.max(-1, keepdims=True)
    log_p = shifted - np.log(np.exp(shifted).sum(-1, keepdims=True))
    return top_numpy((log_p + scores).reshape(1, -1), 8)


def beam_torch(logits, scores):
    return torch.topk((torch.log_softmax(logits, -1) + scores).reshape(1, -1), 8)


def normal(*shape: int) -> np.ndarray:
    return rng.standard_normal(shape, np.float32)


rng = np.random.default_rng(0)
COLOURS = np.float32([[0.485, 0.456, 0.406], [0.229, 0.224, 0.225]])[..., None, None]
WORKLOADS = {
    "masked mean pooling, [32, 128, 384]": Workload(
        [normal(32, 128, 384), rng.integers(0, 2, (32, 128))], pool, pool, pool_torch
    ),
    "720p uint8 to normalised CHW": Workload(
        [rng.integers(0, 256, (720, 1280, 3), np.uint8), *COLOURS],
        image,
        image_numpy,
        image_torch,
        image_plain,
    ),
    "top-k 50 and top-p, [8, 50257]": Workload([normal(8, 50257)], top_p, top_p_numpy, top_p_torch),
    "beam step, [4, 32128]": Workload(
        [normal(4, 32128), normal(4, 1)], beam, beam_numpy, beam_torch
    ),
}
