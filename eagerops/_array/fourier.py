"""Fourier transforms, with the Array API's signatures."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import Any, Literal, SupportsIndex, TypeAlias

from eagerops import _dtypes as dt
from eagerops._array.composite import axis_in, composite, reshaped, tensor
from eagerops._array.concatenation import concat
from eagerops._array.data_types import averaged, working
from eagerops._array.manipulation import reshape
from eagerops._array.ranges import arange
from eagerops._array.rearranging import roll
from eagerops._array.sizes import integers, is_listed, shapes_hold, size
from eagerops._compiler import fourier, pieces, short_fourier
from eagerops._compiler.fourier import Kind
from eagerops._compiler.graph import Graph
from eagerops._compiler.target import Providers
from eagerops._compiler.value import ComplexValue, Value
from eagerops._core.access import element_count, is_traced
from eagerops._core.symbolic import is_symbolic, likely, tensor_from
from eagerops._core.tensor import Tensor, describe
from eagerops._errors import (
    AxisError,
    DivisionByZeroError,
    InvalidTypeError,
    InvalidValueError,
    OutOfMemoryError,
)
from eagerops._runtime.device import CPU, DeviceLike
from eagerops._typing import Axes, Axis, DTypeLike, Operand

Norm: TypeAlias = Literal["backward", "ortho", "forward"] | None

# The power of the length by which the forward transform divides. The inverse divides by the rest.
_NORMS = {None: 0.0, "backward": 0.0, "ortho": 0.5, "forward": 1.0}
# Squares of places must fit in int64.
_LONGEST = 2**31

_FORWARD, _INVERSE = Kind(), Kind(inverse=True)
_TO_HALF, _FROM_HALF = Kind(gives_half=True), Kind(inverse=True, takes_half=True)


def _resized(g: Graph, x: Value, count: Value, axis: int = 0) -> Value:
    cut = g.Slice(x, [0], count, [axis])
    widths = g.Concat([0], count - g.size_of(cut, axis), axis=0)
    return g.Pad(cut, widths, None, [axis]).known_as(x.type)


def _has_twin(g: Graph, length: Value) -> Value:
    """For each row of half a spectrum, whether the other half has its conjugate."""
    places = g.Unsqueeze(g.index_range(0, g.Squeeze(length / 2 + 1)), [1])
    return (places > 0) & (places * 2 < length)


def _along_middle(
    g: Graph, x: Value, length: Value, power: Value, *, kind: Kind, is_smooth: bool | None
) -> Value:
    """The transform along the second of three axes, so that all ranks and axes share a model."""
    dtype, outer, inner = averaged(x.dtype), g.size_of(x, 0), g.size_of(x, 2)
    moved = g.Transpose(x.astype(working(dtype)), perm=[1, 0, 2])
    columns = reshaped(g, moved, g.size_of(x, 1), outer * inner)
    half = length / 2 + 1
    if kind.takes_half:  # The real part of a term and its twin is twice that of the term.
        columns, has_twin = _resized(g, columns, half), _has_twin(g, length)
        doubled = columns.real * (has_twin.astype(columns.real.dtype) + 1)
        columns = ComplexValue(doubled, g.Where(has_twin, columns.imag * 2, 0))
    columns, count = _resized(g, columns, length), half if kind.gives_half else length
    scale = g.Pow(length.astype(dt.float64), -power)

    def by(g: Graph, method: fourier.Method) -> Value:
        y = method(g, columns, count, scale, kind.inverse)
        if kind.takes_half:
            y = y.real.astype(dt.real_of(dtype))
        elif kind.gives_half:  # Rounding must not decide between the angles pi and -pi.
            y = ComplexValue(y.real, g.Where(_has_twin(g, length), y.imag, 0))
        return g.Transpose(reshaped(g, y, count, outer, inner), perm=[1, 0, 2])

    if g.target.provider is Providers.WEBGPU:
        return by(g, fourier.by_kernel)
    if is_smooth is not None:
        return by(g, fourier.by_factors if is_smooth else fourier.by_convolution)
    return g.branch(
        fourier.is_smooth_in_graph(g, length),
        lambda g: by(g, fourier.by_factors),
        lambda g: by(g, fourier.by_convolution),
    )


_any_length = composite("fft", data_inputs=1)(_along_middle)


@composite("fft tables")
def _make_tables(
    g: Graph, height: Value, width: Value, scale: Value, *, kind: Kind, dtype: dt.DType
) -> list[Value]:
    down, across, order = short_fourier.tables(g, height, width, scale, kind)
    return [down.astype(dtype), across.astype(dtype), order]


@lru_cache(maxsize=8)
def _tables(
    length: int, width: int, power: float, kind: Kind, dtype: dt.DType
) -> tuple[Tensor, ...]:
    """The length, the power and the tables, as `_short_rows` takes them."""
    lengths = integers([length // width], CPU), integers([width], CPU)
    scale = tensor_from(length**-power, dt.float64, CPU)
    made = _make_tables.several(*lengths, scale, kind=kind, dtype=dtype)
    return integers([length], CPU), tensor_from(power, dt.float64, CPU), *made


def _rows_hint(inputs: Sequence[dt.Array], **_: Any) -> pieces.Cut | None:
    cut = pieces.cut_for(inputs[:1])
    return cut if cut and cut.axis != -1 else None


@composite("fft", tune=_rows_hint)
def _short_rows(
    g: Graph,
    x: Value,
    length: Value,
    *planned: Value,
    kind: Kind,
    fits: bool,
    is_open: bool,
    is_traced: bool,
    hint: pieces.Cut | None = None,
) -> Value:
    """Along the last axis. A length that `is_open` in a trace may not be that of the tables."""
    planned_length, power, *tables = planned
    dtype, is_real = averaged(x.dtype), kind.gives_half

    def of_rows(g: Graph, x: Value) -> Value:
        rows = x.astype(working(dtype) if is_real else dt.complex_of(tables[0].dtype))
        if not fits:
            rows = _resized(g, rows, length / 2 + 1 if kind.takes_half else length, axis=-1)
        y = short_fourier.by_tables(g, rows, short_fourier.Tables(*tables), kind)
        return y.astype(dt.real_of(dtype)) if kind.takes_half else y

    def by_tables(g: Graph) -> Value:
        return pieces.along(g, of_rows, [x], hint) if hint else of_rows(g, x)

    def without_tables(g: Graph) -> Value:
        rows = g.Unsqueeze(g.Flatten(x, axis=-1), [2])
        y = _along_middle(g, rows, length, power, kind=kind, is_smooth=None if is_open else True)
        result = x.type._replace(dtype=y.dtype)
        return reshaped(g, y, g.Shape(x, end=-1), g.size_of(y, 1)).known_as(result)

    if not g.target.is_tuned_for_cpu:
        return without_tables(g)
    if not (is_open or is_traced):
        return by_tables(g)
    # ORT 1.30 cannot multiply a matrix with an empty stack of them.
    return g.branch(length.equals(planned_length) & (g.Size(x) > 0), by_tables, without_tables)


def _power(norm: Any) -> float:
    if not isinstance(norm, str | None) or norm not in _NORMS:
        raise InvalidValueError(f"norm is 'backward', 'ortho' or 'forward', not {norm!r}")
    return _NORMS[norm]


def _transform(x: Any, n: Any, axis: Any, norm: Any, kind: Kind) -> Tensor:
    x, power = tensor(x), 1 - _power(norm) if kind.inverse else _power(norm)
    if kind.gives_half and x.dtype in dt.COMPLEX:
        raise InvalidTypeError(f"the signal must be real, not {describe(x)}; use fft or .real")
    axis, shape = axis_in(axis, x.ndim), x.shape
    default = 2 * (shape[axis] - 1) if kind.takes_half else shape[axis]
    length = default if n is None else size(n, "n")
    if not shapes_hold(lambda points: 0 < points < _LONGEST, length):
        error = InvalidValueError if length < 1 else OutOfMemoryError
        raise error(f"cannot transform axis {axis} of {describe(x)} over {length} points")
    is_open, usual = is_symbolic(length), likely(length)
    has_rows = axis == x.ndim - 1 and x.device is CPU and (is_traced(x) or element_count(x))
    if usual and has_rows and (width := short_fourier.best_width(usual)):
        tables = _tables(usual, width, power, kind, dt.real_of(working(averaged(x.dtype))))
        fits = n is None or (type(default) is type(length) is int and length == default)
        given = integers([length], CPU) if is_open else tables[0]
        return _short_rows(
            x, given, *tables, kind=kind, fits=fits, is_open=is_open, is_traced=is_traced(x)
        )
    before, after = shape[:axis], shape[axis + 1 :]
    y = _any_length(
        reshape(x, (math.prod(before), shape[axis], math.prod(after))),
        integers([length], x.device),
        tensor_from(power, dt.float64, x.device),
        kind=kind,
        is_smooth=None if is_open else fourier.is_smooth(int(length)),
    )
    return reshape(y, (*before, y.shape[1], *after))


def _transform_axes(x: Any, s: Any, axes: Any, norm: Any, kind: Kind) -> Tensor:
    """`kind` is for the last of the axes, and the others have whole spectra."""
    x, _ = tensor(x), _power(norm)
    if not all(each is None or is_listed(each) or isinstance(each, range) for each in (s, axes)):
        raise InvalidTypeError("s and axes must be sequences of integers")
    named = range(-(x.ndim if s is None else len(s)), 0) if axes is None else axes
    places = [axis_in(axis, x.ndim) for axis in named]
    if s is not None and len(s) != len(places):
        raise InvalidValueError(f"s has {len(s)} lengths for {len(places)} axes")
    lengths = [None] * len(places) if s is None else [*s]
    steps = [
        (x.shape[axis] if not is_symbolic(n) and n == -1 else n, axis, Kind(kind.inverse))
        for n, axis in zip(lengths, places, strict=True)
    ]
    if kind.takes_half or kind.gives_half:
        if not steps:
            raise AxisError("a transform of a real signal needs at least one axis")
        steps[-1] = (*steps[-1][:2], kind)
    y: Tensor = x if steps else x.copy()
    for n, axis, each in steps if kind.takes_half else reversed(steps):
        kept = x.shape[axis] if n is None and not each.takes_half else n  # For a repeated axis.
        y = _transform(y, kept, axis, norm, each)
    return y


def fft(
    x: Operand, /, n: SupportsIndex | None = None, axis: Axis = -1, norm: Norm = "backward"
) -> Tensor:
    """The discrete Fourier transform along an axis, which may have any length.

    float32 gives complex64, and float64 and integers give complex128.

    Args:
        x: The signal, real or complex.
        n: The axis is first cut, or padded with zeros, to this length. None keeps its length.
        axis: The axis to transform.
        norm: Which direction divides by the length: "backward", "forward", or "ortho" for both, by
            its square root.

    Examples:
        >>> eo.fft.fft([1.0, 2.0, 1.0, 2.0]).real.round(6) + 0
        Tensor([ 6.,  0., -2.,  0.], dtype=float64)
    """
    return _transform(x, n, axis, norm, _FORWARD)


def ifft(
    x: Operand, /, n: SupportsIndex | None = None, axis: Axis = -1, norm: Norm = "backward"
) -> Tensor:
    """The inverse of `fft`: a complex signal from its whole spectrum.

    Args:
        x: The spectrum.
        n: The axis is first cut, or padded with zeros, to this length. None keeps its length.
        axis: The axis to transform.
        norm: Which direction divides by the length: "backward", "forward", or "ortho" for both, by
            its square root.

    Examples:
        >>> eo.fft.ifft([6, 0, -2, 0]).real.round(6)
        Tensor([1., 2., 1., 2.], dtype=float64)
    """
    return _transform(x, n, axis, norm, _INVERSE)


def rfft(
    x: Operand, /, n: SupportsIndex | None = None, axis: Axis = -1, norm: Norm = "backward"
) -> Tensor:
    """The first `n // 2 + 1` terms of `fft`, which are all that a real signal needs.

    Args:
        x: The signal. A complex one is an error.
        n: The axis is first cut, or padded with zeros, to this length. None keeps its length.
        axis: The axis to transform.
        norm: Which direction divides by the length: "backward", "forward", or "ortho" for both, by
            its square root.

    Examples:
        >>> abs(eo.fft.rfft([0.0, 1.0, 0.0, -1.0])).round(6)
        Tensor([0., 2., 0.], dtype=float64)
    """
    return _transform(x, n, axis, norm, _TO_HALF)


def irfft(
    x: Operand, /, n: SupportsIndex | None = None, axis: Axis = -1, norm: Norm = "backward"
) -> Tensor:
    """The inverse of `rfft`: a real signal from the first half of its spectrum.

    Args:
        x: The half spectrum, of `m` terms.
        n: The length of the signal. None is `2 * (m - 1)`, so an odd length must be given.
        axis: The axis to transform.
        norm: Which direction divides by the length: "backward", "forward", or "ortho" for both, by
            its square root.

    Examples:
        >>> eo.fft.irfft(eo.fft.rfft([1.0, 2.0, 3.0]), 3).round(6)
        Tensor([1., 2., 3.], dtype=float64)
    """
    return _transform(x, n, axis, norm, _FROM_HALF)


def hfft(
    x: Operand, /, n: SupportsIndex | None = None, axis: Axis = -1, norm: Norm = "backward"
) -> Tensor:
    """The real spectrum of a Hermitian signal, whose second half mirrors its first as conjugates.

    Args:
        x: The first half of the signal, of `m` terms.
        n: The length of the spectrum. None is `2 * (m - 1)`.
        axis: The axis to transform.
        norm: Which direction divides by the length: "backward", "forward", or "ortho" for both, by
            its square root.

    Examples:
        >>> eo.fft.hfft([1.0, 2.0, 4.0]).round(6)
        Tensor([ 9., -3.,  1., -3.], dtype=float64)
    """
    return _transform(x, n, axis, norm, Kind(takes_half=True))


def ihfft(
    x: Operand, /, n: SupportsIndex | None = None, axis: Axis = -1, norm: Norm = "backward"
) -> Tensor:
    """The inverse of `hfft`: the first half of the Hermitian signal that has a real spectrum.

    Args:
        x: The spectrum, which is real.
        n: The axis is first cut, or padded with zeros, to this length. None keeps its length.
        axis: The axis to transform.
        norm: Which direction divides by the length: "backward", "forward", or "ortho" for both, by
            its square root.

    Examples:
        >>> eo.fft.ihfft([9.0, -3.0, 1.0, -3.0]).real.round(6)
        Tensor([1., 2., 4.], dtype=float64)
    """
    return _transform(x, n, axis, norm, Kind(inverse=True, gives_half=True))


def fftn(
    x: Operand,
    /,
    s: Sequence[SupportsIndex] | None = None,
    axes: Sequence[SupportsIndex] | None = None,
    norm: Norm = "backward",
) -> Tensor:
    """`fft` along each of several axes.

    Args:
        x: The signal, real or complex.
        s: The length that each of the axes is first cut or padded to. -1 keeps a length.
        axes: The axes to transform. None is all of them, or the last `len(s)`.
        norm: Which direction divides by the length: "backward", "forward", or "ortho" for both, by
            its square root.

    Examples:
        >>> abs(eo.fft.fftn([[1.0, 2.0], [3.0, 4.0]])).round(6)
        Tensor([[10.,  2.],
                [ 4.,  0.]], dtype=float64)
    """
    return _transform_axes(x, s, axes, norm, _FORWARD)


def ifftn(
    x: Operand,
    /,
    s: Sequence[SupportsIndex] | None = None,
    axes: Sequence[SupportsIndex] | None = None,
    norm: Norm = "backward",
) -> Tensor:
    """The inverse of `fftn`.

    Args:
        x: The spectrum.
        s: The length that each of the axes is first cut or padded to. -1 keeps a length.
        axes: The axes to transform. None is all of them, or the last `len(s)`.
        norm: Which direction divides by the length: "backward", "forward", or "ortho" for both, by
            its square root.

    Examples:
        >>> eo.fft.ifftn([[10, -2], [-4, 0]]).real.round(6)
        Tensor([[1., 2.],
                [3., 4.]], dtype=float64)
    """
    return _transform_axes(x, s, axes, norm, _INVERSE)


def rfftn(
    x: Operand,
    /,
    s: Sequence[SupportsIndex] | None = None,
    axes: Sequence[SupportsIndex] | None = None,
    norm: Norm = "backward",
) -> Tensor:
    """`rfft` along the last of these axes, and `fft` along the others.

    Args:
        x: The signal, which is real.
        s: The length that each of the axes is first cut or padded to. -1 keeps a length.
        axes: The axes to transform. None is all of them, or the last `len(s)`.
        norm: Which direction divides by the length: "backward", "forward", or "ortho" for both, by
            its square root.

    Examples:
        >>> eo.fft.rfftn(eo.ones((4, 6))).shape
        (4, 4)
    """
    return _transform_axes(x, s, axes, norm, _TO_HALF)


def irfftn(
    x: Operand,
    /,
    s: Sequence[SupportsIndex] | None = None,
    axes: Sequence[SupportsIndex] | None = None,
    norm: Norm = "backward",
) -> Tensor:
    """The inverse of `rfftn`.

    Args:
        x: The spectrum, with half of its last transformed axis.
        s: The result's length along each of the axes. None makes the last one even.
        axes: The axes to transform. None is all of them, or the last `len(s)`.
        norm: Which direction divides by the length: "backward", "forward", or "ortho" for both, by
            its square root.

    Examples:
        >>> eo.fft.irfftn(eo.ones((4, 3)), s=(4, 5), axes=(0, 1)).shape
        (4, 5)
    """
    return _transform_axes(x, s, axes, norm, _FROM_HALF)


def _frequencies(n: Any, d: Any, dtype: Any, device: DeviceLike | None, half: bool) -> Tensor:
    length = size(n, "n")
    wanted = dt.float64 if dtype is None else dt.as_dtype(dtype)
    if wanted not in dt.FLOATS:
        raise InvalidTypeError(f"frequencies are real floats, not {dt.name_of(wanted)}")
    if not shapes_hold(lambda points: points > 0, length):
        error = InvalidValueError if length < 0 else DivisionByZeroError
        raise error(f"n must be positive, not {length}")
    if isinstance(d, int | float) and not shapes_hold(bool, d):
        raise DivisionByZeroError("the spacing d cannot be zero")
    rising = length // 2 + 1 if half else (length + 1) // 2
    cycles = arange(rising, dtype=working(wanted), device=device)
    if not half:
        cycles = concat([cycles, arange(rising - length, 0, dtype=cycles.dtype, device=device)])
    frequencies: Tensor = cycles * (1.0 / (length * d))
    return frequencies.astype(wanted, copy=False)


def fftfreq(
    n: SupportsIndex,
    /,
    d: float | Tensor = 1.0,
    *,
    dtype: DTypeLike | None = None,
    device: DeviceLike | None = None,
) -> Tensor:
    """The frequency of each term of `fft`: zero, the positive ones, and then the negative ones.

    Args:
        n: The number of samples.
        d: The time between samples, which is 1 over the sampling rate.
        dtype: A real floating-point dtype. None is float64.
        device: Where the result is made. None is the default device.

    Examples:
        >>> eo.fft.fftfreq(4, 1 / 8000)
        Tensor([    0.,  2000., -4000., -2000.], dtype=float64)
    """
    return _frequencies(n, d, dtype, device, half=False)


def rfftfreq(
    n: SupportsIndex,
    /,
    d: float | Tensor = 1.0,
    *,
    dtype: DTypeLike | None = None,
    device: DeviceLike | None = None,
) -> Tensor:
    """The frequency of each term of `rfft`, from zero up to half the sampling rate.

    Args:
        n: The number of samples.
        d: The time between samples, which is 1 over the sampling rate.
        dtype: A real floating-point dtype. None is float64.
        device: Where the result is made. None is the default device.

    Examples:
        >>> eo.fft.rfftfreq(4, 1 / 8000)
        Tensor([   0., 2000., 4000.], dtype=float64)
    """
    return _frequencies(n, d, dtype, device, half=True)


def _shifted(x: Any, axes: Axes | None, direction: int) -> Tensor:
    y = tensor(x)
    named: Any = range(y.ndim) if axes is None else axes
    listed = named if is_listed(named) or isinstance(named, range) else [named]
    places = [axis_in(axis, y.ndim) for axis in listed]
    return (
        roll(y, [y.shape[axis] // 2 * direction for axis in places], places) if places else y.copy()
    )


def fftshift(x: Operand, /, axes: Axes | None = None) -> Tensor:
    """Roll a spectrum so that the term of frequency zero is in the middle.

    Args:
        x: The spectrum.
        axes: The axes to roll. None is all of them.

    Examples:
        >>> eo.fft.fftshift([0, 1, 2, -2, -1])
        Tensor([-2, -1,  0,  1,  2], dtype=int64)
    """
    return _shifted(x, axes, 1)


def ifftshift(x: Operand, /, axes: Axes | None = None) -> Tensor:
    """Undo `fftshift`, from which it differs for odd lengths.

    Args:
        x: The spectrum, with frequency zero in the middle.
        axes: The axes to roll. None is all of them.

    Examples:
        >>> eo.fft.ifftshift([-2, -1, 0, 1, 2])
        Tensor([ 0,  1,  2, -2, -1], dtype=int64)
    """
    return _shifted(x, axes, -1)
