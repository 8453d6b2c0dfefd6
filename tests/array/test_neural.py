import numpy as np
import pytest
import scipy.signal
import scipy.special

import eagerops as eo
from tests.helpers import assert_same

rng = np.random.default_rng(0)
logits = (rng.standard_normal((3, 4, 5)) * 30).astype(np.float32)


@pytest.mark.parametrize("name", ["softmax", "log_softmax", "logsumexp"])
@pytest.mark.parametrize("axis", [0, -1])
def test_probabilities(name, axis):
    x = logits.copy()
    x[0, 0, 0] = -np.inf
    expected = getattr(scipy.special, name)(x.astype(float), axis=axis).astype(np.float32)
    assert_same(getattr(eo, name)(x, axis=axis), expected, ulps=128, atol=1e-6)


def test_logsumexp_of_infinities():
    x = np.array([[-np.inf, -np.inf], [np.inf, 1], [np.nan, 1]], np.float32)
    assert_same(eo.logsumexp(x, 1), np.array([-np.inf, np.inf, np.nan], np.float32))


def test_one_hot():
    assert_same(eo.one_hot([[0, 2], [1, 3]], 3), np.eye(4, 3, dtype=np.float32)[[[0, 2], [1, 3]]])


@pytest.mark.parametrize("size", [(3, 9), (8, 4)])
def test_resize(size):
    image = rng.random((2, 5, 6)).astype(np.float32)
    linear = nearest = image
    for axis, new in zip((1, 2), size, strict=True):
        old = image.shape[axis]
        centres = (np.arange(new) + 0.5) * old / new - 0.5
        linear = np.apply_along_axis(
            lambda row, at=centres: np.interp(at, range(len(row)), row), axis, linear
        )
        nearest = np.take(nearest, np.arange(new) * old // new, axis)
    assert_same(eo.resize(image, size), linear.astype(np.float32), atol=1e-6)
    assert_same(eo.resize(image, size, "nearest"), nearest)
    channels_last = eo.resize((image * 255).astype(np.uint8).transpose(1, 2, 0), size, axes=(0, 1))
    assert channels_last.dtype == eo.uint8
    np.testing.assert_allclose(channels_last.numpy().transpose(2, 0, 1), linear * 255, atol=1.5)


@pytest.mark.parametrize("dtype", [np.int64, np.float64, bool])
def test_nearest_resize_picks_pytorchs_pixels_in_any_dtype(dtype):
    for old, new in (14, 2), (480, 224), (720, 224), (5, 11):
        x = (np.arange(old) % 7).astype(dtype)
        places = (np.arange(new, dtype="f") * (np.float32(old) / np.float32(new))).astype(int)
        assert_same(eo.resize(x, new, "nearest"), x[places])
    assert eo.resize(np.ones((0, 3, 4, 4), dtype), 2).shape == (0, 3, 2, 2)


@pytest.mark.cpu_only
def test_stft_of_a_size_that_is_no_power_of_two():
    x = rng.standard_normal(1200).astype(np.float32)
    spectrum = np.fft.rfft(x.astype(float))
    expected = np.stack([spectrum.real, spectrum.imag], -1)[:, None].astype(np.float32)
    assert_same(eo.stft(x, 1200, center=False), expected, atol=2e-5)


def test_nms():
    boxes = [[0, 0, 10, 10], [1, 1, 11, 11], [20, 20, 30, 30], [0, 0, 10, 4]]
    scores = [0.8, 0.9, 0.3, -0.5]
    assert eo.nms(boxes, scores, 0.5).tolist() == [1, 2, 3]
    assert eo.nms(boxes, scores, 0.9, score_threshold=0.5).tolist() == [1, 0]
    assert eo.nms(boxes, scores, max_boxes=1).tolist() == [1]
    assert eo.nms(eo.zeros((0, 4)), eo.zeros(0)).shape == (0,)


@pytest.mark.parametrize("size", [16, 20])
def test_stft(size):
    signal, window = rng.standard_normal((2, 100)), scipy.signal.get_window("hann", size)
    padded = np.pad(signal, [(0, 0), (size // 2, size // 2)], "reflect")
    frames = np.lib.stride_tricks.sliding_window_view(padded, size, axis=1)[:, ::5]
    spectra = np.fft.rfft(frames * window).transpose(0, 2, 1)
    assert_same(
        eo.stft(signal, size, 5, window), np.stack([spectra.real, spectra.imag], -1), atol=1e-12
    )
