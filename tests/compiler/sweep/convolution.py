"""Convolutions. The formulas stand in for the reference, which loops over pixels in Python."""

import itertools
import math

import numpy as np

import eagerops as eo
from tests.compiler.sweep import sliding
from tests.compiler.sweep.case import Case
from tests.compiler.sweep.sliding import Windows, of_magnitudes

EMPTY = "empty|needs ONNX Runtime 1.32"


def refusals(x):
    return "|".join([r"no kernel for \w+\(float64"] + [EMPTY] * (x.size == 0))


def weighted(windows, w, bias, group):
    """Windows of [batch, channels, *counts, taps], summed with each filter's weights."""
    taps = w.reshape(*w.shape[:2], math.prod(w.shape[2:]))
    parts = zip(np.split(windows, group, 1), np.split(taps, group), strict=True)
    y = np.concatenate([np.einsum("nc...k,mck->nm...", *pair) for pair in parts], 1)
    return y if bias is None else y + bias.reshape(-1, *[1] * (y.ndim - 2))


def convolve(x, w, bias=None, group=1, **attributes):
    return weighted(Windows(x.shape[2:], w.shape[2:], attributes).of(x), w, bias, group)


def draw_layer(draw, rank=None, size=40_000, **options):
    """The shapes of an image and of its filters, and attributes."""
    rank = rank or draw.choice(1, 2, 2, 3)
    batch, channels, *lengths = sliding.draw_image_shape(draw, rank, size)
    group, kernel = draw.choice(1, 1, 2, 3), [draw.integer(1, 3) for _ in lengths]
    attributes = {"group": group, **sliding.draw_attributes(draw, kernel, **options)}
    if draw.flag():
        attributes["kernel_shape"] = kernel
    if draw.integer(0, 7):
        lengths = [length and length + 4 * (length < 6) for length in lengths]
    filters = [group * draw.integer(1, 3), draw.tied(channels), *kernel]
    return [batch, channels * group, *lengths], filters, attributes


def unless_too_small(case, shape, filters):
    if not Windows(shape[2:], filters[2:], case.attributes).fit:
        case.has_no_window = True
    return case


def conv(draw):
    (shape, filters, attributes), dtype = draw_layer(draw), draw.dtype()
    x, w = draw.values(shape, dtype), draw.ordinary(filters, dtype)
    bias = draw.ordinary([draw.tied(len(w))], dtype) if draw.flag() else None
    case = Case([x, w, bias], attributes, formula=convolve, magnitude=of_magnitudes(convolve))
    case.may_refuse = refusals(x)
    return unless_too_small(case, shape, filters)


def centred(x, zero):
    return x.astype(np.int64) - (0 if zero is None else zero.reshape(-1, *[1] * (x.ndim - 1)))


def conv_integer(draw):
    def formula(x, w, x_zero, w_zero, **attributes):
        return convolve(centred(x, x_zero), centred(w, w_zero), **attributes).astype(np.int32)

    shape, filters, attributes = draw_layer(draw)
    x, w = draw.values(shape, draw.dtype(0)), draw.values(filters, draw.dtype(1))
    x_zero = draw.values([], x.dtype) if draw.flag() else None
    w_zero = draw.values(draw.choice([], [], [], [len(w)]), w.dtype)
    inputs = [x, w, x_zero, draw.choice(w_zero, w_zero, None) if not w_zero.ndim else w_zero]
    case = Case(inputs, attributes, formula=formula)
    case.may_refuse = refusals(x) + "|Non per-tensor" * w_zero.ndim
    return unless_too_small(case, shape, filters)


def qlinear_conv(draw):
    def formula(x, x_scale, x_zero, w, w_scale, w_zero, y_scale, y_zero, bias, **attributes):
        sums = convolve(centred(x, x_zero), centred(w, w_zero), bias, **attributes)
        scale = (x_scale * w_scale / y_scale).reshape(-1, *[1] * (x.ndim - 2))
        limits = np.iinfo(y_zero.dtype)
        return np.clip(np.rint(sums * scale) + y_zero, limits.min, limits.max).astype(y_zero.dtype)

    def scales(shape):  # Powers of two, so that no rounding decides between two integers.
        return np.asarray(2.0 ** draw.rng.integers(-3, 0, shape), np.float32)

    shape, filters, attributes = draw_layer(draw)
    x, w = draw.values(shape, draw.dtype(0)), draw.values(filters, draw.dtype(3))
    per_filter = [draw.tied(len(w))] if draw.flag() else []
    inputs = [
        *(x, scales([]), draw.values([], x.dtype)),
        *(w, scales(per_filter), draw.values(per_filter, w.dtype)),
        *(scales([]), draw.ordinary([], draw.choice(x.dtype, x.dtype, draw.dtype(7)))),
        draw.ordinary([draw.tied(len(w))], eo.int32) if draw.flag() else None,
    ]
    case = Case(inputs, attributes, formula=formula, may_refuse=refusals(x))
    if inputs[7].dtype != x.dtype or (x.dtype, w.dtype) == (eo.int8, eo.uint8):
        case.may_refuse = "no kernel"
    return unless_too_small(case, shape, filters)


def transposed_windows(counts, kernel, attributes):
    """The windows of the convolution that a ConvTranspose is the transpose of."""
    plain = {name: value for name, value in attributes.items() if name != "auto_pad"}
    windows, auto_pad = Windows(counts, kernel, plain), attributes.get("auto_pad", "NOTSET")
    windows.counts = np.array(counts)
    whole = (windows.counts - 1) * windows.strides + windows.reach
    whole += attributes.get("output_padding", 0)
    windows.lengths = whole - windows.before - windows.after
    if "output_shape" in attributes or auto_pad.startswith("SAME"):
        windows.lengths = np.array(attributes.get("output_shape", windows.counts * windows.strides))
        total = whole - windows.lengths
        half = np.trunc(total / 2).astype(int)
        windows.before = half if auto_pad == "SAME_UPPER" else total - half
    return windows


def convolve_transposed(x, w, bias, group, **attributes):
    taps = w.reshape(*w.shape[:2], math.prod(w.shape[2:]))
    parts = zip(np.split(x, group, 1), np.split(taps, group), strict=True)
    spread = np.concatenate([np.einsum("nc...,cmk->nm...k", *pair) for pair in parts], 1)
    y = transposed_windows(x.shape[2:], w.shape[2:], attributes).summed_into_image(spread)
    return y if bias is None else y + bias.reshape(-1, *[1] * (y.ndim - 2))


def conv_transpose(draw):
    shape, (count, channels, *kernel), attributes = draw_layer(draw, size=8_000)
    dtype, group = draw.dtype(), attributes["group"]
    x = draw.values(shape, dtype)
    w = draw.ordinary([channels * group, count // group, *kernel], dtype)
    if "strides" in attributes and draw.flag():
        attributes["output_padding"] = [draw.integer(0, step - 1) for step in attributes["strides"]]
    plain = {name: value for name, value in attributes.items() if name not in ("auto_pad", "pads")}
    whole = transposed_windows(shape[2:], kernel, plain).lengths
    if not draw.integer(0, 3):
        attributes["output_shape"] = [max(int(length) - draw.integer(0, 3), 1) for length in whole]
    lengths = transposed_windows(shape[2:], kernel, attributes).lengths
    if (lengths > whole).any():  # The specification does not say how to split a negative padding.
        attributes.pop("auto_pad", None)
        attributes.pop("output_shape", None)
    return Case(
        [x, w, draw.ordinary([draw.tied(count)], dtype) if draw.flag() else None],
        attributes,
        formula=convolve_transposed,
        magnitude=of_magnitudes(convolve_transposed),
        may_refuse=refusals(x),
        has_no_window=not transposed_windows(shape[2:], kernel, attributes).fit,
    )


def convolve_deformed(x, w, offsets, bias, mask, group, offset_group, **attributes):
    windows, rank = Windows(x.shape[2:], w.shape[2:], attributes), x.ndim - 2
    grouped = (len(x), offset_group, math.prod(w.shape[2:]))
    shifts = np.moveaxis(offsets.reshape(*grouped, rank, *windows.counts), [3, 2], [0, -1])
    places = np.repeat(shifts, x.shape[1] // offset_group, 2) + windows.positions()[:, None, None]
    images = np.indices(places.shape[1:], sparse=True)[:2]
    samples = 0
    for corner in itertools.product((0, 1), repeat=rank):
        near = (np.floor(places).T + corner).T.astype(int)
        inside = ((near.T >= 0) & (windows.lengths > near.T)).all(-1).T
        values = np.where(inside, x[(*images, *(near * inside))], 0)
        samples += values * (1 - abs(places - near)).prod(0)
    if mask is not None:
        factors = np.moveaxis(mask.reshape(*grouped, *windows.counts), 2, -1)
        samples *= np.repeat(factors, x.shape[1] // offset_group, 1)
    return weighted(samples, w, bias, group)


def deform_conv(draw):
    rank, dtype = draw.choice(2, 2, 2, 2, 1, 3), draw.dtype()
    shape, filters, attributes = draw_layer(draw, rank, size=6_000, auto_pads=())
    attributes["offset_group"] = groups = draw.choice(1, attributes["group"])
    counts = np.maximum(Windows(shape[2:], filters[2:], attributes).counts, 0).tolist()
    taps = groups * math.prod(filters[2:])
    # Eighths keep the positions exact, and odd ones give no infinity a weight of 0.
    eighths = draw.rng.integers(-8, 8, [shape[0], draw.tied(taps * rank), *map(draw.tied, counts)])
    x = draw.values(shape, dtype)
    inputs = [
        *(x, draw.ordinary(filters, dtype), ((eighths * 2 + 1) / 8).astype(dtype)),
        draw.ordinary([draw.tied(filters[0])], dtype) if draw.flag() else None,
        draw.ordinary([draw.tied(shape[0]), taps, *counts], dtype) if draw.flag() else None,
    ]

    def magnitude(x, w, offsets, *others, **attributes):
        others = (each if each is None else abs(each) for each in others)
        return convolve_deformed(abs(x), abs(w), offsets, *others, **attributes)

    case = Case(inputs, attributes, formula=convolve_deformed, magnitude=magnitude)
    case.may_refuse = (
        refusals(x) + "|must be positive" * (not shape[1]) if rank == 2 else "two spatial axes"
    )
    return unless_too_small(case, shape, filters)


def convolve_causally(x, w, bias, past, dilation, activation):
    width, length = w.shape[2], x.shape[2]
    start = np.zeros((*x.shape[:2], (width - 1) * dilation)) if past is None else past
    history = np.concatenate([start, x], 2)
    y = sum(w[:, :, tap] * history[..., tap * dilation :][..., :length] for tap in range(width))
    y = y if bias is None else y + bias[:, None]
    return y if activation == "none" else y / (1 + np.exp(-y)), history[..., length:]


def causal_conv_with_state(draw):
    (batch, channels, length), dtype = draw.shape(3, 3, size=70_000), draw.dtype()
    width, dilation = draw.integer(1, 4), draw.integer(1, 3)
    state = [draw.tied(batch), draw.tied(channels), draw.tied((width - 1) * dilation)]
    inputs = [
        draw.values([batch, channels, length], dtype),
        draw.ordinary([draw.tied(channels), draw.tied(1), width], dtype),
        draw.ordinary([draw.tied(channels)], dtype) if draw.flag() else None,
        draw.values(state, dtype) if draw.flag() or draw.regime == "misfit" else None,
    ]

    def magnitude(*inputs, dilation, activation):
        return of_magnitudes(convolve_causally)(*inputs, dilation=dilation, activation="none")[0], 0

    attributes = {"dilation": dilation, "activation": draw.choice("none", "silu", "swish")}
    return Case(inputs, attributes, outputs=2, formula=convolve_causally, magnitude=magnitude)


def col2im(draw):
    def formula(columns, lengths, block, **attributes):
        windows = Windows(lengths, block, attributes)
        spread = columns.reshape(len(columns), channels, math.prod(block), *windows.counts)
        return windows.summed_into_image(np.moveaxis(spread, 2, -1))

    batch, channels, *lengths = sliding.draw_image_shape(draw, draw.choice(2, 2, 3), 4_000)
    block = [draw.integer(1, 3) for _ in lengths]
    attributes = sliding.draw_attributes(draw, block, auto_pads=())
    reach = Windows(lengths, block, attributes).reach
    lengths = (reach + lengths).tolist()
    count = math.prod(Windows(lengths, block, attributes).counts)
    columns = draw.values([batch, channels * math.prod(block), draw.tied(count)], draw.dtype())
    inputs = [columns, np.array(lengths), np.array(block)]
    magnitude = of_magnitudes(formula) if columns.dtype.kind not in "biu" else 0
    case = Case(inputs, attributes, formula=formula, magnitude=magnitude)
    case.may_refuse = r"no kernel for Col2Im\((?!float32)" + "|positive multiple" * (not channels)
    return case


GENERATORS = {
    "CausalConvWithState": causal_conv_with_state,
    "Col2Im": col2im,
    "Conv": conv,
    "ConvInteger": conv_integer,
    "ConvTranspose": conv_transpose,
    "DeformConv": deform_conv,
    "QLinearConv": qlinear_conv,
}
