"""`numpy.fft`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import SupportsIndex

from eagerops._array import fourier
from eagerops._array.fourier import Norm
from eagerops._array.numpy_api.argument_types import Destination
from eagerops._array.numpy_api.arguments import into
from eagerops._core.tensor import Tensor
from eagerops._typing import Axes, Axis, DeviceLike, Operand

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


def fft(
    a: Operand,
    n: SupportsIndex | None = None,
    axis: Axis = -1,
    norm: Norm = None,
    out: Destination | None = None,
) -> Tensor:
    """The discrete Fourier transform along an axis, which may have any length.

    Args:
        a: The signal, real or complex.
        n: The axis is first cut, or padded with zeros, to this length. None keeps its length.
        axis: The axis to transform.
        norm: Which direction divides by the length: "backward", which None means too, "forward", or
            "ortho" for both, by its square root.
        out: A tensor to assign the result to, which is then returned.

    Examples:
        >>> abs(np.fft.fft([1.0, 2.0, 1.0, 2.0])).round(6)
        Tensor([6., 0., 2., 0.], dtype=float64)
    """
    return into(out, fourier.fft(a, n, axis, norm))


def ifft(
    a: Operand,
    n: SupportsIndex | None = None,
    axis: Axis = -1,
    norm: Norm = None,
    out: Destination | None = None,
) -> Tensor:
    """The inverse of `fft`: a complex signal from its whole spectrum.

    Args:
        a: The spectrum.
        n: The axis is first cut, or padded with zeros, to this length. None keeps its length.
        axis: The axis to transform.
        norm: Which direction divides by the length: "backward", which None means too, "forward", or
            "ortho" for both, by its square root.
        out: A tensor to assign the result to, which is then returned.

    Examples:
        >>> np.fft.ifft([6, 0, -2, 0]).real.round(6)
        Tensor([1., 2., 1., 2.], dtype=float64)
    """
    return into(out, fourier.ifft(a, n, axis, norm))


def rfft(
    a: Operand,
    n: SupportsIndex | None = None,
    axis: Axis = -1,
    norm: Norm = None,
    out: Destination | None = None,
) -> Tensor:
    """The first `n // 2 + 1` terms of `fft`, which are all that a real signal needs.

    Args:
        a: The signal, which is real.
        n: The axis is first cut, or padded with zeros, to this length. None keeps its length.
        axis: The axis to transform.
        norm: Which direction divides by the length: "backward", which None means too, "forward", or
            "ortho" for both, by its square root.
        out: A tensor to assign the result to, which is then returned.

    Examples:
        >>> abs(np.fft.rfft([0.0, 1.0, 0.0, -1.0])).round(6)
        Tensor([0., 2., 0.], dtype=float64)
    """
    return into(out, fourier.rfft(a, n, axis, norm))


def irfft(
    a: Operand,
    n: SupportsIndex | None = None,
    axis: Axis = -1,
    norm: Norm = None,
    out: Destination | None = None,
) -> Tensor:
    """The inverse of `rfft`: a real signal from the first half of its spectrum.

    Args:
        a: The half spectrum, of `m` terms.
        n: The length of the signal. None is `2 * (m - 1)`, so an odd length must be given.
        axis: The axis to transform.
        norm: Which direction divides by the length: "backward", which None means too, "forward", or
            "ortho" for both, by its square root.
        out: A tensor to assign the result to, which is then returned.

    Examples:
        >>> np.fft.irfft(np.fft.rfft([1.0, 2.0, 3.0]), 3).round(6)
        Tensor([1., 2., 3.], dtype=float64)
    """
    return into(out, fourier.irfft(a, n, axis, norm))


def hfft(
    a: Operand,
    n: SupportsIndex | None = None,
    axis: Axis = -1,
    norm: Norm = None,
    out: Destination | None = None,
) -> Tensor:
    """The real spectrum of a Hermitian signal, whose second half mirrors its first as conjugates.

    Args:
        a: The first half of the signal, of `m` terms.
        n: The length of the spectrum. None is `2 * (m - 1)`.
        axis: The axis to transform.
        norm: Which direction divides by the length: "backward", which None means too, "forward", or
            "ortho" for both, by its square root.
        out: A tensor to assign the result to, which is then returned.

    Examples:
        >>> np.fft.hfft([1.0, 2.0, 4.0]).round(6)
        Tensor([ 9., -3.,  1., -3.], dtype=float64)
    """
    return into(out, fourier.hfft(a, n, axis, norm))


def ihfft(
    a: Operand,
    n: SupportsIndex | None = None,
    axis: Axis = -1,
    norm: Norm = None,
    out: Destination | None = None,
) -> Tensor:
    """The inverse of `hfft`: the first half of the Hermitian signal that has a real spectrum.

    Args:
        a: The spectrum, which is real.
        n: The axis is first cut, or padded with zeros, to this length. None keeps its length.
        axis: The axis to transform.
        norm: Which direction divides by the length: "backward", which None means too, "forward", or
            "ortho" for both, by its square root.
        out: A tensor to assign the result to, which is then returned.

    Examples:
        >>> np.fft.ihfft([9.0, -3.0, 1.0, -3.0]).real.round(6)
        Tensor([1., 2., 4.], dtype=float64)
    """
    return into(out, fourier.ihfft(a, n, axis, norm))


def fftn(
    a: Operand,
    s: Sequence[SupportsIndex] | None = None,
    axes: Sequence[SupportsIndex] | None = None,
    norm: Norm = None,
    out: Destination | None = None,
) -> Tensor:
    """`fft` along each of several axes, by default all.

    Args:
        a: The signal, real or complex.
        s: The length that each of the axes is first cut or padded to. -1 keeps a length.
        axes: The axes to transform. None is all of them, or the last `len(s)`.
        norm: Which direction divides by the length: "backward", which None means too, "forward", or
            "ortho" for both, by its square root.
        out: A tensor to assign the result to, which is then returned.

    Examples:
        >>> abs(np.fft.fftn([[1.0, 2.0], [3.0, 4.0]])).round(6)
        Tensor([[10.,  2.],
                [ 4.,  0.]], dtype=float64)
    """
    return into(out, fourier.fftn(a, s, axes, norm))


def ifftn(
    a: Operand,
    s: Sequence[SupportsIndex] | None = None,
    axes: Sequence[SupportsIndex] | None = None,
    norm: Norm = None,
    out: Destination | None = None,
) -> Tensor:
    """The inverse of `fftn`.

    Args:
        a: The spectrum.
        s: The length that each of the axes is first cut or padded to. -1 keeps a length.
        axes: The axes to transform. None is all of them, or the last `len(s)`.
        norm: Which direction divides by the length: "backward", which None means too, "forward", or
            "ortho" for both, by its square root.
        out: A tensor to assign the result to, which is then returned.

    Examples:
        >>> np.fft.ifftn([[10, -2], [-4, 0]]).real.round(6)
        Tensor([[1., 2.],
                [3., 4.]], dtype=float64)
    """
    return into(out, fourier.ifftn(a, s, axes, norm))


def rfftn(
    a: Operand,
    s: Sequence[SupportsIndex] | None = None,
    axes: Sequence[SupportsIndex] | None = None,
    norm: Norm = None,
    out: Destination | None = None,
) -> Tensor:
    """`rfft` along the last of several axes, and `fft` along the others.

    Args:
        a: The signal, which is real.
        s: The length that each of the axes is first cut or padded to. -1 keeps a length.
        axes: The axes to transform. None is all of them, or the last `len(s)`.
        norm: Which direction divides by the length: "backward", which None means too, "forward", or
            "ortho" for both, by its square root.
        out: A tensor to assign the result to, which is then returned.

    Examples:
        >>> np.fft.rfftn(np.ones((2, 4, 6))).shape
        (2, 4, 4)
    """
    return into(out, fourier.rfftn(a, s, axes, norm))


def irfftn(
    a: Operand,
    s: Sequence[SupportsIndex] | None = None,
    axes: Sequence[SupportsIndex] | None = None,
    norm: Norm = None,
    out: Destination | None = None,
) -> Tensor:
    """The inverse of `rfftn`.

    Args:
        a: The spectrum, with half of its last transformed axis.
        s: The result's length along each of the axes. None makes the last one even.
        axes: The axes to transform. None is all of them, or the last `len(s)`.
        norm: Which direction divides by the length: "backward", which None means too, "forward", or
            "ortho" for both, by its square root.
        out: A tensor to assign the result to, which is then returned.

    Examples:
        >>> np.fft.irfftn(np.ones((4, 3)), s=(4, 5), axes=(0, 1)).shape
        (4, 5)
    """
    return into(out, fourier.irfftn(a, s, axes, norm))


def fft2(
    a: Operand,
    s: Sequence[SupportsIndex] | None = None,
    axes: Sequence[SupportsIndex] | None = (-2, -1),
    norm: Norm = None,
    out: Destination | None = None,
) -> Tensor:
    """`fftn` along the last two axes by default, as for a batch of images.

    Args:
        a: The signal, real or complex.
        s: The length that each of the axes is first cut or padded to. -1 keeps a length.
        axes: The axes to transform. None is all of them, or the last `len(s)`.
        norm: Which direction divides by the length: "backward", which None means too, "forward", or
            "ortho" for both, by its square root.
        out: A tensor to assign the result to, which is then returned.

    Examples:
        >>> abs(np.fft.fft2([[1.0, 2.0], [3.0, 4.0]])).round(6)
        Tensor([[10.,  2.],
                [ 4.,  0.]], dtype=float64)
    """
    return into(out, fourier.fftn(a, s, axes, norm))


def ifft2(
    a: Operand,
    s: Sequence[SupportsIndex] | None = None,
    axes: Sequence[SupportsIndex] | None = (-2, -1),
    norm: Norm = None,
    out: Destination | None = None,
) -> Tensor:
    """The inverse of `fft2`.

    Args:
        a: The spectrum.
        s: The length that each of the axes is first cut or padded to. -1 keeps a length.
        axes: The axes to transform. None is all of them, or the last `len(s)`.
        norm: Which direction divides by the length: "backward", which None means too, "forward", or
            "ortho" for both, by its square root.
        out: A tensor to assign the result to, which is then returned.

    Examples:
        >>> np.fft.ifft2([[10, -2], [-4, 0]]).real.round(6)
        Tensor([[1., 2.],
                [3., 4.]], dtype=float64)
    """
    return into(out, fourier.ifftn(a, s, axes, norm))


def rfft2(
    a: Operand,
    s: Sequence[SupportsIndex] | None = None,
    axes: Sequence[SupportsIndex] | None = (-2, -1),
    norm: Norm = None,
    out: Destination | None = None,
) -> Tensor:
    """`rfftn` along the last two axes by default.

    Args:
        a: The signal, which is real.
        s: The length that each of the axes is first cut or padded to. -1 keeps a length.
        axes: The axes to transform. None is all of them, or the last `len(s)`.
        norm: Which direction divides by the length: "backward", which None means too, "forward", or
            "ortho" for both, by its square root.
        out: A tensor to assign the result to, which is then returned.

    Examples:
        >>> np.fft.rfft2(np.ones((4, 6))).shape
        (4, 4)
    """
    return into(out, fourier.rfftn(a, s, axes, norm))


def irfft2(
    a: Operand,
    s: Sequence[SupportsIndex] | None = None,
    axes: Sequence[SupportsIndex] | None = (-2, -1),
    norm: Norm = None,
    out: Destination | None = None,
) -> Tensor:
    """The inverse of `rfft2`.

    Args:
        a: The spectrum, with half of its last transformed axis.
        s: The result's length along each of the axes. None makes the last one even.
        axes: The axes to transform. None is all of them, or the last `len(s)`.
        norm: Which direction divides by the length: "backward", which None means too, "forward", or
            "ortho" for both, by its square root.
        out: A tensor to assign the result to, which is then returned.

    Examples:
        >>> np.fft.irfft2(np.ones((4, 4))).shape
        (4, 6)
    """
    return into(out, fourier.irfftn(a, s, axes, norm))


def fftfreq(n: SupportsIndex, d: float | Tensor = 1.0, device: DeviceLike | None = None) -> Tensor:
    """The frequency of each term of `fft`: zero, the positive ones, and then the negative ones.

    Args:
        n: The number of samples.
        d: The time between samples, which is 1 over the sampling rate.
        device: Where the result is made. None is the default device.

    Examples:
        >>> np.fft.fftfreq(4, 1 / 8000)
        Tensor([    0.,  2000., -4000., -2000.], dtype=float64)
    """
    return fourier.fftfreq(n, d, device=device)


def rfftfreq(n: SupportsIndex, d: float | Tensor = 1.0, device: DeviceLike | None = None) -> Tensor:
    """The frequency of each term of `rfft`, from zero up to half the sampling rate.

    Args:
        n: The number of samples.
        d: The time between samples, which is 1 over the sampling rate.
        device: Where the result is made. None is the default device.

    Examples:
        >>> np.fft.rfftfreq(4, 1 / 8000)
        Tensor([   0., 2000., 4000.], dtype=float64)
    """
    return fourier.rfftfreq(n, d, device=device)


def fftshift(x: Operand, axes: Axes | None = None) -> Tensor:
    """Roll a spectrum so that the term of frequency zero is in the middle.

    Args:
        x: The spectrum.
        axes: The axes to roll. None is all of them.

    Examples:
        >>> np.fft.fftshift([0, 1, 2, -2, -1])
        Tensor([-2, -1,  0,  1,  2], dtype=int64)
    """
    return fourier.fftshift(x, axes)


def ifftshift(x: Operand, axes: Axes | None = None) -> Tensor:
    """Undo `fftshift`, from which it differs for odd lengths.

    Args:
        x: The spectrum, with frequency zero in the middle.
        axes: The axes to roll. None is all of them.

    Examples:
        >>> np.fft.ifftshift([-2, -1, 0, 1, 2])
        Tensor([ 0,  1,  2, -2, -1], dtype=int64)
    """
    return fourier.ifftshift(x, axes)
