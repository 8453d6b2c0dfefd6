"""What goes between models: probabilities, labels, boxes and spectra."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, SupportsIndex

import numpy as np

from eagerops import _dtypes as dt
from eagerops._array import floats, sizes
from eagerops._array.composite import (
    axes_in,
    composite,
    permuted,
    reshaped,
    tensor,
    tensors,
)
from eagerops._array.data_types import averaged, working
from eagerops._array.padding import PadMode, pad
from eagerops._array.sizes import (
    integer,
    integers,
    length_from,
    shapes_fit,
    shapes_hold,
)
from eagerops._array.statistics import Positions, reduce, sum_class
from eagerops._compiler.graph import Graph
from eagerops._compiler.input_class import InputClass
from eagerops._compiler.rules.normalization import SOFTMAX_SUMS
from eagerops._compiler.value import Value
from eagerops._core.symbolic import is_symbolic, tensor_from
from eagerops._core.tensor import Tensor, describe
from eagerops._dtypes import DType
from eagerops._errors import InvalidTypeError, InvalidValueError
from eagerops._typing import Axes, DTypeLike, TensorLike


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


def softmax(x: TensorLike, /, axis: Axes | None = -1) -> Tensor:
    """`exp(x)` scaled to sum to 1, which turns logits into probabilities without overflow.

    Args:
        x: The logits. `-inf` gives a probability of 0.
        axis: The axis or axes that sum to 1, or None for all together. The default is the last,
            where SciPy's is None.

    Examples:
        >>> eo.softmax([[1.0, 1.0, -eo.inf]])
        Tensor([[0.5, 0.5, 0. ]], dtype=float64)
    """
    x = tensor(x)
    return _softmax(x, op_type="Softmax", axes=axes_in(axis, x.ndim))


def log_softmax(x: TensorLike, /, axis: Axes | None = -1) -> Tensor:
    """`log(softmax(x))`, without underflow.

    Args:
        x: The logits.
        axis: The axis or axes whose probabilities sum to 1, or None for all together. The default
            is the last, where SciPy's is None.

    Examples:
        >>> eo.log_softmax([0.0, -1000.0])
        Tensor([    0., -1000.], dtype=float64)
    """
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


def logsumexp(x: TensorLike, /, axis: Axes | None = None, *, keepdims: bool = False) -> Tensor:
    """`log(sum(exp(x)))`, without overflow, as in SciPy.

    Args:
        x: A tensor, or anything that `asarray` takes.
        axis: The axis or axes to reduce; by default, all.
        keepdims: Whether the reduced axes stay, with length 1.

    Examples:
        >>> eo.logsumexp([[1000.0, 1000.0]], axis=-1)
        Tensor([1000.69314718], dtype=float64)
    """
    x = tensor(x)
    return _logsumexp(x, axes=axes_in(axis, x.ndim), keepdims=keepdims)


@composite("one_hot", data_inputs=1)
def _one_hot(g: Graph, labels: Value, count: Value, *, dtype: DType) -> Value:
    wide = labels.astype(dt.int32 if labels.dtype.itemsize < 4 else labels.dtype)
    classes = g.index_range(0, count).astype(wide.dtype)
    return g.Unsqueeze(wide, [-1]).equals(classes).astype(dtype)


def one_hot(
    x: TensorLike, /, num_classes: SupportsIndex, *, dtype: DTypeLike = dt.float32
) -> Tensor:
    """A new last axis, with a 1 at each label and zeros elsewhere.

    As in JAX, a label out of range gives only zeros, where PyTorch raises an error.

    Args:
        x: Integer labels, in any shape.
        num_classes: The length of the new axis.
        dtype: The result's dtype.

    Examples:
        >>> eo.one_hot([2, 0, -1], 3)
        Tensor([[0., 0., 1.],
                [1., 0., 0.],
                [0., 0., 0.]], dtype=float32)
    """
    x, count = tensor(x), length_from(num_classes)
    if x.dtype not in dt.INTEGERS:
        raise InvalidTypeError(f"labels must be integers, not {x.dtype}")
    return _one_hot(x, integers(count, x.device), dtype=dt.as_dtype(dtype))


@composite("nms", data_inputs=2)
def _nms(g: Graph, boxes: Value, scores: Value, most: Value, *thresholds: Value) -> Value:
    batch = (
        g.Unsqueeze(boxes.astype(dt.float32), [0]),
        g.Unsqueeze(scores.astype(dt.float32), [0, 1]),
    )
    return g.Gather(g.NonMaxSuppression(*batch, most, *thresholds), 2, axis=1)


def nms(
    boxes: TensorLike,
    scores: TensorLike,
    /,
    iou_threshold: float = 0.5,
    *,
    score_threshold: float | None = None,
    max_boxes: SupportsIndex | None = None,
) -> Tensor:
    """The indices of the boxes that non-maximum suppression keeps, best first, as in torchvision.

    Args:
        boxes: `[N, 4]`, each by two opposite corners, such as `(x1, y1, x2, y2)`. A box by its
            centre and size must be converted first.
        scores: `[N]`, a score for each box.
        iou_threshold: A box is dropped if its intersection over union with a better box that is
            kept is above this.
        score_threshold: Only boxes with a score above this are kept.
        max_boxes: The most boxes to keep.

    Examples:
        >>> boxes = [[0, 0, 10, 10], [1, 1, 10, 10], [20, 20, 30, 30]]
        >>> eo.nms(boxes, [0.8, 0.9, 0.7])
        Tensor([1, 2], dtype=int64)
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
    x: TensorLike,
    /,
    n_fft: int,
    hop_length: SupportsIndex | None = None,
    window: TensorLike | None = None,
    *,
    center: bool = True,
    pad_mode: PadMode = "reflect",
    onesided: bool = True,
) -> Tensor:
    """The short-time Fourier transform of the last axis, as by PyTorch's `stft`.

    Args:
        x: Real signals, with the samples along the last axis.
        n_fft: The length of a frame.
        hop_length: The samples from one frame to the next; by default, `n_fft // 4`.
        window: The weights of a frame's samples; by default, ones. A shorter one is centred.
        center: Whether to pad both ends by `n_fft // 2`, so that each frame is centred on its time.
        pad_mode: How to pad them, as for `pad`.
        onesided: Whether to give only the first `n_fft // 2 + 1` frequencies.

    Returns:
        A real tensor `[..., frequencies, frames, 2]`, with the real and imaginary parts last.

    Examples:
        >>> eo.stft(eo.zeros(1600), 400, 160, eo.hanning(401)[:-1]).shape
        (201, 11, 2)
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
