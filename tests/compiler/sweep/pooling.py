"""Pools. The formulas stand in for the reference, which loops over pixels in Python."""

import math

import numpy as np

from tests.compiler.sweep import sliding
from tests.compiler.sweep.case import Case
from tests.compiler.sweep.sliding import Windows, of_magnitudes


def without_nan(x):
    """The specification does not say whether NaN is the largest value."""
    return np.where(np.isnan(x), np.zeros_like(x), x)


def windows_of(x, attributes):
    return Windows(x.shape[2:], attributes["kernel_shape"], attributes)


def pool_case(draw, formula, **attributes):
    batch, channels, *lengths = sliding.draw_image_shape(draw, draw.choice(1, 2, 2, 3))
    if draw.integer(0, 3):
        lengths = [length and length + 3 * (length < 6) for length in lengths]
    x = draw.values([batch, channels, *lengths], draw.dtype())
    while True:
        kernel = [draw.integer(1, 3) for _ in lengths]
        attributes = attributes | {"kernel_shape": kernel, "ceil_mode": draw.flag()}
        sliding_attributes = sliding.draw_attributes(draw, kernel)
        windows = Windows(lengths, kernel, attributes | sliding_attributes)
        # The specification gives no value to a window of nothing but padding.
        if not windows.fit or (windows.flat_positions() < math.prod(lengths)).any(-1).all():
            break
    attributes |= sliding_attributes
    attributes["kernel_shape"] = [*kernel, 1, 1][: draw.tied(len(kernel))]
    return Case([x], attributes, formula=formula, has_no_window=not windows.fit or not channels)


def max_pool(draw):
    def formula(x, storage_order, **attributes):
        windows, size = windows_of(x, attributes), math.prod(x.shape[2:])
        values = windows.of(x.astype(float), np.nan)
        first = (values == np.nanmax(values, -1, keepdims=True)).argmax(-1)[..., None]
        places = np.take_along_axis(windows.flat_positions()[None, None], first, -1)[..., 0]
        if storage_order:
            places = np.arange(size).reshape(x.shape[2:], order="F").ravel()[places]
        planes = np.arange(math.prod(x.shape[:2])).reshape(*x.shape[:2], *[1] * (x.ndim - 2))
        return np.nanmax(values, -1).astype(x.dtype), places + planes * size

    case = pool_case(draw, formula, storage_order=draw.flag())
    case.inputs, case.outputs = [without_nan(*case.inputs)], draw.choice(1, 1, 2)
    return case


def average_pool(draw):
    def formula(x, count_include_pad, **attributes):
        windows = windows_of(x, attributes)
        return windows.of(x).sum(-1) / windows.of(np.ones_like(x), count_include_pad).sum(-1)

    case = pool_case(draw, formula, count_include_pad=draw.flag())
    case.magnitude = of_magnitudes(formula)
    return case


def norm(x, p, axis):
    """Scaled, so that the powers of float64 values do not overflow."""
    peak = abs(x).max(axis, keepdims=True, initial=0)
    scale = np.where(np.isfinite(peak) & (peak > 0), peak, 1)
    return (abs(x / scale) ** p).sum(axis, keepdims=True) ** (1 / p) * scale


def lp_pool(draw):
    def formula(x, p, **attributes):
        return norm(windows_of(x, attributes).of(x), p, -1)[..., 0]

    return pool_case(draw, formula, p=draw.choice(1, 2, 2, 3))


def global_pool(draw):
    x = draw.values(draw.shape(3, 5), draw.dtype())
    spatial = tuple(range(2, x.ndim))
    if draw.op_type == "GlobalLpPool":
        case = Case([x], {"p": draw.choice(1, 2, 3)}, formula=lambda x, p: norm(x, p, spatial))
    elif draw.op_type == "GlobalMaxPool":
        case = Case(
            [without_nan(x)], formula=lambda x: x.max(spatial, keepdims=True, initial=-np.inf)
        )
    else:
        case = Case([x], formula=lambda x: x.mean(spatial, keepdims=True))
        case.magnitude = of_magnitudes(case.formula)
    case.may_refuse = "" if x.size else "empty|Only N can be zero"
    return case


def max_unpool(draw):
    shape = sliding.draw_image_shape(draw, draw.choice(1, 2, 2, 3), 10_000)
    kernel = [draw.integer(2, 3) for _ in shape[2:]]
    strides, pads = [draw.integer(1, 3) for _ in kernel], [draw.flag() for _ in kernel]
    lengths = np.maximum((np.array(shape[2:]) - 1) * strides + kernel - pads, 0)
    given = np.array([*shape[:2], *(lengths + draw.flag())]) if draw.flag() else None
    size = math.prod([*shape[:2], *lengths] if given is None else given)
    index_shape = [draw.tied(length) for length in shape]
    indices = np.resize(draw.rng.permutation(size), index_shape)
    return Case(
        [draw.values(shape, draw.dtype()), indices, given],
        {"kernel_shape": kernel, "strides": strides, "pads": pads + [0] * len(pads)},
        may_refuse=r"no kernel for MaxUnpool\(float64" + "|empty" * (0 in shape),
    )


GENERATORS = {
    "AveragePool": average_pool,
    "GlobalAveragePool": global_pool,
    "GlobalLpPool": global_pool,
    "GlobalMaxPool": global_pool,
    "LpPool": lp_pool,
    "MaxPool": max_pool,
    "MaxUnpool": max_unpool,
}
