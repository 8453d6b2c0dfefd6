"""Whisper's input features, computed with eager ops."""

import math

import eagerops as eo
from eagerops import ops

SAMPLE_RATE = 16_000
WINDOW_SAMPLES = 30 * SAMPLE_RATE
FRAME, HOP, MEL_BINS = 400, 160, 80


def mel_filters(bins: int = MEL_BINS) -> eo.Tensor:
    """[bins, frequencies] triangles of equal area, on a scale that is linear below 1 kHz."""
    log_step = math.log(6.4) / 27
    mels = eo.linspace(0, 15 + math.log(SAMPLE_RATE / 2 / 1000) / log_step, bins + 2)
    edges = eo.where(mels < 15, mels * 200 / 3, 1000 * eo.exp((mels - 15) * log_step))[:, None]
    low, peak, high = edges[:-2], edges[1:-1], edges[2:]
    hertz = eo.linspace(0, SAMPLE_RATE / 2, FRAME // 2 + 1)
    triangles = eo.minimum((hertz - low) / (peak - low), (high - hertz) / (high - peak))
    return (eo.maximum(triangles, 0) * 2 / (high - low)).astype(eo.float32)


def log_mel(samples: eo.Tensor, bins: int = MEL_BINS) -> eo.Tensor:
    """[batch, bins, frames] features from [batch, frames * HOP] float32 samples."""
    signal = ops.Pad(samples, [0, FRAME // 2, 0, FRAME // 2], mode="reflect")[:, :, None]
    spectra = ops.STFT(signal, HOP, ops.HannWindow(FRAME))[:, :-1]
    power = ops.ReduceSumSquare(spectra, [-1], keepdims=0)
    decades = ops.Log(ops.Max(ops.MatMul(mel_filters(bins), power.mT), 1e-10)) / math.log(10)
    return (ops.Max(decades, ops.ReduceMax(decades, [1, 2]) - 8) + 4) / 4
