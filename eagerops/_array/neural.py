"""What goes between models: probabilities, labels, images, boxes and spectra."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from eagerops import _dtypes as dt
from eagerops._array import floats, sizes
from eagerops._array.composite import (
    Axes,
    axes_in,
    composite,
    permuted,
    reshaped,
    scalar,
    tensor,
    tensors,
)
from eagerops._array.data_types import averaged, working
from eagerops._array.rearranging import pad
from eagerops._array.sizes import (
    integer,
    integers,
    length_from,
    none_is_empty,
    shape_from,
    shapes_fit,
    shapes_hold,
)
from eagerops._array.statistics import Positions, reduce, sum_class
from eagerops._compiler.graph import Graph
from eagerops._compiler.input_class import InputClass
from eagerops._compiler.rules.interpolation import rounded_to
from eagerops._compiler.rules.normalization import SOFTMAX_SUMS
from eagerops._compiler.value import Value
from eagerops._core.access import element_count, is_traced
from eagerops._core.symbolic import is_symbolic, tensor_from
from eagerops._core.tensor import Tensor, describe
from eagerops._dtypes import DType
from eagerops._errors import InvalidTypeError, InvalidValueError, UnsupportedError

_RESIZE_MODES = {
    "nearest": "nearest",
    "linear": "linear",
    "bilinear": "linear",
    "trilinear": "linear",
    "cubic": "cubic",
    "bicubic": "cubic",
}


def _softmax_class(inputs: Sequence[Any], *, op_type: str, axes: Positions) -> InputClass:
    return SOFTMAX_SUMS.class_of(inputs[0].shape, axes)


@composite("softmax", classify=_softmax_class)
def _softmax(
    g: Graph, x: Value, *, op_type: str, axes: Positions, input_class: InputClass
) -> Value:
    y = x.astype(averaged(x.dtype))
    if len(axes) == 1:
        return g.op(op_type, y, axis=axes[0], input_class=input_class, strict=True)[0]
    order = [*(axis for axis in range(x.rank) if axis not in axes), *axes]
    ordered = permuted(g, y, order)
    rows = g.Flatten(ordered, axis=x.rank - len(axes))
    scaled = reshaped(
        g, g.op(op_type, rows, input_class=input_class, strict=True)[0], g.Shape(ordered)
    )
    return permuted(g, scaled, np.argsort(order).tolist())


def softmax(x: Any, /, axis: Axes = -1) -> Tensor:
    """exp(x), scaled to sum to 1 over these axes."""
    x = tensor(x)
    return _softmax(x, op_type="Softmax", axes=axes_in(axis, x.ndim))


def log_softmax(x: Any, /, axis: Axes = -1) -> Tensor:
    """log(softmax(x)), without underflow."""
    x = tensor(x)
    return _softmax(x, op_type="LogSoftmax", axes=axes_in(axis, x.ndim))


@composite("logsumexp", classify=sum_class)
def _logsumexp(
    g: Graph, x: Value, *, axes: Positions, keepdims: bool, input_class: InputClass
) -> Value:
    y = x.astype(working(averaged(x.dtype)))
    peak = reduce(g, "ReduceMax", y.real, axes, True)
    shift = g.Where(floats.is_infinite(peak), 0, peak).astype(y.dtype)
    result = g.Log(reduce(g, "ReduceSum", g.Exp(y - shift), axes, True, input_class)) + shift
    return (result if keepdims or not axes else g.Squeeze(result, list(axes))).astype(
        averaged(x.dtype)
    )


def logsumexp(x: Any, /, axis: Axes = None, *, keepdims: bool = False) -> Tensor:
    """log(sum(exp(x))) over these axes, without overflow."""
    x = tensor(x)
    return _logsumexp(x, axes=axes_in(axis, x.ndim), keepdims=keepdims)


@composite("one_hot", data_inputs=1)
def _one_hot(g: Graph, labels: Value, count: Value, *, dtype: DType) -> Value:
    wide = labels.astype(dt.int32 if labels.dtype.itemsize < 4 else labels.dtype)
    classes = g.index_range(0, count).astype(wide.dtype)
    return g.Unsqueeze(wide, [-1]).equals(classes).astype(dtype)


def one_hot(x: Any, /, num_classes: int, *, dtype: Any = dt.float32) -> Tensor:
    """A new last axis, with a 1 at each label. A label out of range gives only zeros."""
    x, count = tensor(x), length_from(num_classes)
    if x.dtype not in dt.INTEGERS:
        raise InvalidTypeError(f"labels must be integers, not {x.dtype}")
    return _one_hot(x, integers(count, x.device), dtype=dt.as_dtype(dtype))


@composite("resize", data_inputs=1)
def _resize_nearest(g: Graph, x: Value, *size: Value, axes: Positions) -> Value:
    # Not Resize, which divides by the inverse scale, and so picks other pixels than PyTorch does.
    for axis, new in sorted(zip(axes, size, strict=True), key=lambda pair: pair[0]):
        old = scalar(g, g.size_of(x, axis))
        scale = old.astype(dt.float32) / new.astype(dt.float32)
        places = (g.index_range(0, new).astype(dt.float32) * scale).astype(dt.int64)
        x = g.Gather(x, g.Min(places, old - 1), axis=axis)
    return x


@composite("resize", data_inputs=1)
def _resize(
    g: Graph,
    x: Value,
    size: Value,
    *,
    axes: Positions,
    mode: str,
    align_corners: bool,
    antialias: bool,
) -> Value:
    resized = g.Resize(
        x.astype(dt.float32),
        None,
        None,
        size,
        axes=axes,
        mode=mode,
        antialias=antialias,
        cubic_coeff_a=-0.5 if antialias else -0.75,
        exclude_outside=antialias,
        coordinate_transformation_mode="align_corners" if align_corners else "half_pixel",
    )
    return rounded_to(g, resized, x.dtype)


def resize(
    x: Any,
    /,
    size: int | Sequence[int],
    mode: str = "linear",
    *,
    axes: Sequence[int] | None = None,
    align_corners: bool = False,
    antialias: bool = False,
) -> Tensor:
    """Interpolated to `size` along `axes`, by default the last ones, as PyTorch's `interpolate`.

    One number is the size of every axis after batch and channels. `mode` is "nearest", "linear"
    or "cubic". Interpolation is done in float32.
    """
    x, lengths = tensor(x), shape_from(size)
    if not isinstance(size, tuple | list) and len(lengths) == 1:
        lengths *= max(x.ndim - 2, 1) if axes is None else len(axes_in(axes, x.ndim))
    if mode not in _RESIZE_MODES:
        raise InvalidValueError(f"mode is one of {', '.join(_RESIZE_MODES)}, not {mode!r}")
    chosen = axes_in(list(range(-len(lengths), 0)) if axes is None else axes, x.ndim)
    if (
        not 1 <= len(lengths) == len(chosen) <= 3
        or not shapes_hold(all, lengths)
        or not none_is_empty(x, chosen)
    ):
        raise InvalidValueError(f"cannot resize {describe(x)} to {lengths} along axes {chosen}")
    if mode == "nearest" and (align_corners or antialias):
        raise InvalidValueError("align_corners and antialias do not apply to mode 'nearest'")
    if align_corners and antialias:
        raise UnsupportedError("align_corners and antialias cannot be combined")
    if mode == "nearest" or not (is_traced(x) or element_count(x)):
        return _resize_nearest(x, *(integers(length, x.device) for length in lengths), axes=chosen)
    options = {"mode": _RESIZE_MODES[mode], "align_corners": align_corners, "antialias": antialias}
    return _resize(x, integers(lengths, x.device), axes=chosen, **options)


@composite("nms", data_inputs=2)
def _nms(g: Graph, boxes: Value, scores: Value, most: Value, *thresholds: Value) -> Value:
    batch = (
        g.Unsqueeze(boxes.astype(dt.float32), [0]),
        g.Unsqueeze(scores.astype(dt.float32), [0, 1]),
    )
    return g.Gather(g.NonMaxSuppression(*batch, most, *thresholds), 2, axis=1)


def nms(
    boxes: Any,
    scores: Any,
    /,
    iou_threshold: float = 0.5,
    *,
    score_threshold: float | None = None,
    max_boxes: int | None = None,
) -> Tensor:
    """The indices of the boxes that non-maximum suppression keeps, best first.

    `boxes` is [N, 4], each by two opposite corners, and `scores` is [N].
    """
    boxes, scores = tensors(boxes, scores)
    if scores.ndim != 1 or not shapes_fit(lambda own, count: own == (*count, 4), boxes, scores):
        raise InvalidValueError(
            f"nms takes [N, 4] and [N], not {describe(boxes)} and {describe(scores)}"
        )
    if boxes.dtype in dt.COMPLEX or scores.dtype in dt.COMPLEX:
        raise InvalidTypeError("nms is not defined for complex numbers")
    most = integers([2**31 - 1 if max_boxes is None else sizes.size(max_boxes)], boxes.device)
    limits = [iou_threshold] if score_threshold is None else [iou_threshold, score_threshold]
    return _nms(boxes, scores, most, *(tensor_from([x], dt.float32, boxes.device) for x in limits))


@composite("stft", data_inputs=2, breaks_fusion=True)
def _stft(g: Graph, x: Value, window: Value, hop: Value, *, onesided: bool) -> Value:
    dtype = working(averaged(x.dtype))
    signals = g.Reshape(x.astype(dtype), g.Concat([-1], g.size_of(x, -1), [1], axis=0))
    frames = g.STFT(signals, hop, window.astype(dtype), onesided=onesided)
    spectra = g.Transpose(frames, perm=[0, 2, 1, 3])
    return reshaped(g, spectra, g.Shape(x, end=-1), g.Shape(spectra, start=1)).astype(
        averaged(x.dtype)
    )


def stft(
    x: Any,
    /,
    n_fft: int,
    hop_length: int | None = None,
    window: Any = None,
    *,
    center: bool = True,
    pad_mode: str = "reflect",
    onesided: bool = True,
) -> Tensor:
    """The short-time Fourier transform of the last axis, as PyTorch's `stft`.

    The result is [..., frequencies, frames, 2], with the real and imaginary parts last.
    """
    size = integer(n_fft, "n_fft")
    hop = size // 4 if hop_length is None else sizes.size(hop_length, "hop_length")
    if size < 1 or not shapes_hold(lambda step: step > 0, hop):
        raise InvalidValueError("n_fft and hop_length must be positive")
    x, window = tensors(x, np.ones(size, dt.float32) if window is None else window)
    if window.ndim != 1 or not shapes_hold(lambda shape: 0 < shape[0] <= size, window):
        raise InvalidValueError(
            f"the window must be a vector of at most {size}, not {describe(window)}"
        )
    if is_symbolic(missing := size - window.size) or missing:
        window = pad(window, (missing // 2, missing - missing // 2))
    if center and x.ndim:
        x = pad(x, [(0, 0)] * (x.ndim - 1) + [(size // 2, size // 2)], pad_mode)
    if not x.ndim or not shapes_hold(lambda shape: all(shape) and shape[-1] >= size, x):
        raise InvalidValueError(f"{describe(x)} is too short for a frame of {size}")
    return _stft(x, window, integers(hop, x.device), onesided=onesided)
