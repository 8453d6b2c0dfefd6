"""`numpy.fft`."""

from __future__ import annotations

from typing import Any

from eagerops._array import fourier
from eagerops._array.numpy_api.arguments import into
from eagerops._core.tensor import Tensor

__all__ = [
    "fft",
    "fft2",
    "fftfreq",
    "fftn",
    "fftshift",
    "hfft",
    "ifft",
    "ifft2",
    "ifftn",
    "ifftshift",
    "ihfft",
    "irfft",
    "irfft2",
    "irfftn",
    "rfft",
    "rfft2",
    "rfftfreq",
    "rfftn",
]


def fft(a: Any, n: int | None = None, axis: int = -1, norm: Any = None, out: Any = None) -> Tensor:
    """The discrete Fourier transform along an axis."""
    return into(out, fourier.fft(a, n, axis, norm))


def ifft(a: Any, n: int | None = None, axis: int = -1, norm: Any = None, out: Any = None) -> Tensor:
    """The inverse of `fft`."""
    return into(out, fourier.ifft(a, n, axis, norm))


def rfft(a: Any, n: int | None = None, axis: int = -1, norm: Any = None, out: Any = None) -> Tensor:
    """The terms of a real signal's `fft` whose frequencies are not negative."""
    return into(out, fourier.rfft(a, n, axis, norm))


def irfft(
    a: Any, n: int | None = None, axis: int = -1, norm: Any = None, out: Any = None
) -> Tensor:
    """The inverse of `rfft`."""
    return into(out, fourier.irfft(a, n, axis, norm))


def hfft(a: Any, n: int | None = None, axis: int = -1, norm: Any = None, out: Any = None) -> Tensor:
    """The real spectrum of a Hermitian signal, from the signal's first half."""
    return into(out, fourier.hfft(a, n, axis, norm))


def ihfft(
    a: Any, n: int | None = None, axis: int = -1, norm: Any = None, out: Any = None
) -> Tensor:
    """The inverse of `hfft`."""
    return into(out, fourier.ihfft(a, n, axis, norm))


def fftn(a: Any, s: Any = None, axes: Any = None, norm: Any = None, out: Any = None) -> Tensor:
    """The transform along these axes, by default all."""
    return into(out, fourier.fftn(a, s, axes, norm))


def ifftn(a: Any, s: Any = None, axes: Any = None, norm: Any = None, out: Any = None) -> Tensor:
    """The inverse of `fftn`."""
    return into(out, fourier.ifftn(a, s, axes, norm))


def rfftn(a: Any, s: Any = None, axes: Any = None, norm: Any = None, out: Any = None) -> Tensor:
    """The transform of a real signal along these axes, by default all."""
    return into(out, fourier.rfftn(a, s, axes, norm))


def irfftn(a: Any, s: Any = None, axes: Any = None, norm: Any = None, out: Any = None) -> Tensor:
    """The inverse of `rfftn`."""
    return into(out, fourier.irfftn(a, s, axes, norm))


def fft2(a: Any, s: Any = None, axes: Any = (-2, -1), norm: Any = None, out: Any = None) -> Tensor:
    """The transform along these axes, by default the last two."""
    return into(out, fourier.fftn(a, s, axes, norm))


def ifft2(a: Any, s: Any = None, axes: Any = (-2, -1), norm: Any = None, out: Any = None) -> Tensor:
    """The inverse of `fft2`."""
    return into(out, fourier.ifftn(a, s, axes, norm))


def rfft2(a: Any, s: Any = None, axes: Any = (-2, -1), norm: Any = None, out: Any = None) -> Tensor:
    """The transform of a real signal along these axes, by default the last two."""
    return into(out, fourier.rfftn(a, s, axes, norm))


def irfft2(
    a: Any, s: Any = None, axes: Any = (-2, -1), norm: Any = None, out: Any = None
) -> Tensor:
    """The inverse of `rfft2`."""
    return into(out, fourier.irfftn(a, s, axes, norm))


def fftfreq(n: int, d: Any = 1.0, device: Any = None) -> Tensor:
    """The frequency of each term of `fft`."""
    return fourier.fftfreq(n, d, device=device)


def rfftfreq(n: int, d: Any = 1.0, device: Any = None) -> Tensor:
    """The frequency of each term of `rfft`."""
    return fourier.rfftfreq(n, d, device=device)


def fftshift(x: Any, axes: Any = None) -> Tensor:
    """Rolled so that the term of frequency zero is in the middle."""
    return fourier.fftshift(x, axes)


def ifftshift(x: Any, axes: Any = None) -> Tensor:
    """The inverse of `fftshift`."""
    return fourier.ifftshift(x, axes)
