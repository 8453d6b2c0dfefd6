"""Fourier transforms, windows and filter banks."""

import numpy as np

import eagerops as eo
from tests.compiler.sweep.case import Case

# A fast transform's error goes with the norm of the signal, whatever the frequency.
SHARE_OF_THE_NORM = 0.5


def as_complex(x):
    return x[..., 0] + 1j * x[..., 1] if x.shape[-1] == 2 else x[..., 0]


def as_pairs(z):
    return np.stack([z.real, z.imag], -1)


def draw_signal(draw, shape):
    """Which parts of a spectrum a NaN or an infinity reaches depends on the algorithm."""
    x = draw.values(shape, draw.dtype())
    return np.where(np.isfinite(x), x, np.zeros_like(x))


def magnitude_of(x, length):
    return SHARE_OF_THE_NORM * float(abs(x).max(initial=0)) * length**0.5


def transformed(x, length, axis, inverse, onesided):
    transform = [[np.fft.fft, np.fft.rfft], [np.fft.ifft, np.fft.irfft]][inverse][onesided]
    y = transform(as_complex(x), length, int(-2 if axis is None else axis) % x.ndim)
    return y[..., None] if inverse and onesided else as_pairs(y)


def dft(draw):
    shape, inverse, onesided = draw.shape(1, 3, size=3_000), draw.flag(), draw.flag()
    axis = draw.integer(0, len(shape) - 1)
    if draw.regime not in ("empty", "large"):
        shape[axis] = draw.choice(shape[axis], 8, 12, 31, 64, 400)
    parts = 1 + (inverse if onesided else draw.flag())
    x = draw_signal(draw, [*shape, draw.tied(parts)])
    length = draw.choice(None, None, shape[axis] + 3, shape[axis] // 2 + 1, 16)
    inputs = [
        x,
        length and np.array(length, draw.dtype(1)),
        None if axis == x.ndim - 2 and draw.flag() else np.array(axis - x.ndim * draw.flag()),
    ]
    count = length or max(shape[axis], 1)
    case = Case(inputs, {"inverse": inverse, "onesided": onesided}, formula=transformed)
    case.magnitude = magnitude_of(x, count) / (count if inverse else 1)
    if length is None and shape[axis] <= (inverse and onesided):
        case.invalid = "the transform has no length"
    case.may_refuse = "at least 1" * (not shape[axis])
    return case


def short_transforms(x, step, window, length, onesided):
    size = int(length or (x.shape[1] if window is None else len(window)))
    frames = np.lib.stride_tricks.sliding_window_view(as_complex(x), size, 1)[:, :: int(step)]
    spectra = np.fft.fft(frames * (1 if window is None else window))
    return as_pairs(spectra[..., : size // 2 + 1] if onesided else spectra)


def stft(draw):
    (batch, more), onesided = draw.shape(2, 2, size=2_000), draw.flag()
    size, integer = draw.choice(1, 4, 5, 16, 30, 400), draw.dtype(1)
    x = draw_signal(
        draw, [batch, size + more * 2, draw.tied(1 if onesided else draw.integer(1, 2))]
    )
    length = np.array(size, integer) if draw.flag() else None
    window = draw.rng.random(draw.tied(size) if length else size).astype(x.dtype)
    step = np.array(draw.integer(1, 3) + size // 8, integer)
    inputs = [
        x,
        step,
        draw.choice(window, window, window if draw.regime == "misfit" else None),
        length,
    ]
    magnitude = magnitude_of(x, x.shape[1] if inputs[2] is None and length is None else size)
    case = Case(inputs, {"onesided": onesided}, formula=short_transforms, magnitude=magnitude)
    case.may_refuse = "not empty" * (not batch)
    return case


def window(draw):
    def formula(size, periodic, output_datatype, alpha=0.5, beta=0.5):
        angle = 2 * np.pi * np.arange(size) / (size - 1 + periodic)
        if draw.op_type == "BlackmanWindow":
            return 0.42 - 0.5 * np.cos(angle) + 0.08 * np.cos(2 * angle)
        return alpha - beta * np.cos(angle)

    size = np.array(*draw.shape(1, 1), draw.dtype())
    dtype = draw.choice(eo.float16, eo.bfloat16, eo.float32, eo.float64, eo.int32)
    # A symmetric window of one value divides by 0.
    attributes = {"periodic": int(draw.flag() or size == 1), "output_datatype": dtype}
    if draw.op_type == "HammingWindow":
        alpha, beta = np.float32(draw.choice((0.54, 0.46), (7.5, -0.25))).tolist()
        attributes |= {"alpha": alpha, "beta": beta}
    return Case([size], attributes, formula=formula, magnitude=0.1, rounds=np.trunc)


def mel_weight_matrix(draw):
    integer, real = draw.dtype(0), draw.dtype(3)
    (bands,), rate = draw.shape(1, 1, size=80), draw.choice(8_000, 16_000, 44_100)
    inputs = [
        *(np.array(each, integer) for each in (bands, draw.choice(8, 31, 400, 512), rate)),
        *(np.array(each, real) for each in (draw.choice(0, 20, 300), draw.choice(3_000, 4_000))),
    ]
    dtype = draw.choice(eo.float32, eo.float32, eo.float16, eo.float64)
    refusals = ["out of range"] * (rate == 8_000) + ["no kernel"] * (
        real != eo.float32 or dtype == eo.float16
    )
    return Case(inputs, {"output_datatype": dtype}, may_refuse="|".join(refusals))


GENERATORS = {
    **dict.fromkeys(("BlackmanWindow", "HammingWindow", "HannWindow"), window),
    "DFT": dft,
    "MelWeightMatrix": mel_weight_matrix,
    "STFT": stft,
}
