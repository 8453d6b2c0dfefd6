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
    return _scaled(_decades(_reflected(samples), bins))


def long_log_mel(samples: eo.Tensor, bins: int = MEL_BINS) -> eo.Tensor:
    """The same, a window at a time, since the spectra of an hour would take gigabytes."""
    signal, starts = _reflected(samples), range(0, samples.shape[1] - HOP + 1, WINDOW_SAMPLES)
    parts = [_decades(signal[:, at : at + WINDOW_SAMPLES + FRAME], bins) for at in starts]
    return _scaled(eo.concat(parts, axis=2))


def _reflected(samples: eo.Tensor) -> eo.Tensor:
    return ops.Pad(samples, [0, FRAME // 2, 0, FRAME // 2], mode="reflect")[:, :, None]


def _decades(signal: eo.Tensor, bins: int) -> eo.Tensor:
    spectra = ops.STFT(signal, HOP, ops.HannWindow(FRAME))[:, :-1]
    power = ops.ReduceSumSquare(spectra, [-1], keepdims=0)
    return ops.Log(ops.Max(ops.MatMul(mel_filters(bins), power.mT), 1e-10)) / math.log(10)


def _scaled(decades: eo.Tensor) -> eo.Tensor:
    return (ops.Max(decades, ops.ReduceMax(decades, [1, 2]) - 8) + 4) / 4
