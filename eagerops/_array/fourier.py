"""Fourier transforms, with the Array API's signatures."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from eagerops import _dtypes as dt
from eagerops._array.composite import Axes, axis_in, composite, reshaped, tensor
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


def fft(x: Any, /, n: int | None = None, axis: int = -1, norm: str | None = "backward") -> Tensor:
    """The discrete Fourier transform along an axis, which is first cut or padded to `n`."""
    return _transform(x, n, axis, norm, _FORWARD)


def ifft(x: Any, /, n: int | None = None, axis: int = -1, norm: str | None = "backward") -> Tensor:
    """The inverse of `fft`."""
    return _transform(x, n, axis, norm, _INVERSE)


def rfft(x: Any, /, n: int | None = None, axis: int = -1, norm: str | None = "backward") -> Tensor:
    """The first `n // 2 + 1` terms of `fft`, which are all that a real signal needs."""
    return _transform(x, n, axis, norm, _TO_HALF)


def irfft(x: Any, /, n: int | None = None, axis: int = -1, norm: str | None = "backward") -> Tensor:
    """The inverse of `rfft`: a real signal of length `n`, which is even by default."""
    return _transform(x, n, axis, norm, _FROM_HALF)


def hfft(x: Any, /, n: int | None = None, axis: int = -1, norm: str | None = "backward") -> Tensor:
    """The real spectrum, of length `n`, of the Hermitian signal whose first half is `x`."""
    return _transform(x, n, axis, norm, Kind(takes_half=True))


def ihfft(x: Any, /, n: int | None = None, axis: int = -1, norm: str | None = "backward") -> Tensor:
    """The inverse of `hfft`."""
    return _transform(x, n, axis, norm, Kind(inverse=True, gives_half=True))


def fftn(
    x: Any,
    /,
    s: Sequence[int] | None = None,
    axes: Sequence[int] | None = None,
    norm: str | None = "backward",
) -> Tensor:
    """`fft` along each of these axes, at the lengths `s`; -1 there keeps a length."""
    return _transform_axes(x, s, axes, norm, _FORWARD)


def ifftn(
    x: Any,
    /,
    s: Sequence[int] | None = None,
    axes: Sequence[int] | None = None,
    norm: str | None = "backward",
) -> Tensor:
    """The inverse of `fftn`."""
    return _transform_axes(x, s, axes, norm, _INVERSE)


def rfftn(
    x: Any,
    /,
    s: Sequence[int] | None = None,
    axes: Sequence[int] | None = None,
    norm: str | None = "backward",
) -> Tensor:
    """`rfft` along the last of these axes, and `fft` along the others."""
    return _transform_axes(x, s, axes, norm, _TO_HALF)


def irfftn(
    x: Any,
    /,
    s: Sequence[int] | None = None,
    axes: Sequence[int] | None = None,
    norm: str | None = "backward",
) -> Tensor:
    """The inverse of `rfftn`, with `s` the lengths of the result."""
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
    n: int, /, d: float = 1.0, *, dtype: Any = None, device: DeviceLike | None = None
) -> Tensor:
    """The frequency of each term of `fft`, for `n` samples that are `d` apart."""
    return _frequencies(n, d, dtype, device, half=False)


def rfftfreq(
    n: int, /, d: float = 1.0, *, dtype: Any = None, device: DeviceLike | None = None
) -> Tensor:
    """The frequency of each term of `rfft`, for `n` samples that are `d` apart."""
    return _frequencies(n, d, dtype, device, half=True)


def _shifted(x: Any, axes: Axes, direction: int) -> Tensor:
    y = tensor(x)
    named: Any = range(y.ndim) if axes is None else axes
    listed = named if is_listed(named) or isinstance(named, range) else [named]
    places = [axis_in(axis, y.ndim) for axis in listed]
    return (
        roll(y, [y.shape[axis] // 2 * direction for axis in places], places) if places else y.copy()
    )


def fftshift(x: Any, /, axes: Axes = None) -> Tensor:
    """Rolled so that the term of frequency zero is in the middle of these axes."""
    return _shifted(x, axes, 1)


def ifftshift(x: Any, /, axes: Axes = None) -> Tensor:
    """The inverse of `fftshift`."""
    return _shifted(x, axes, -1)
