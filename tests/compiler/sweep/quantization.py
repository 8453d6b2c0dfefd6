"""Quantizing and dequantizing."""

import ml_dtypes
import numpy as np

import eagerops as eo
from tests.compiler.sweep.case import Case
from tests.compiler.sweep.casts import FLOAT8, PACKED, any_values, cast
from tests.compiler.sweep.elementwise import operand_shape

QUANTIZED = (eo.int8, eo.uint8, eo.int8, eo.uint8, eo.int16, eo.uint16, *PACKED, *FLOAT8)
SCALES = (eo.float32, eo.float32, eo.float16, eo.bfloat16)


def parameters(draw, shape, scale_dtype, dtype):
    """A scale and zero point for the tensor, for an axis or for blocks, and their attributes."""
    attributes, lengths = {}, []
    if shape and draw.integer(0, 2):
        axis = attributes["axis"] = draw.axis(len(shape))
        lengths = [shape[axis]]
        if draw.flag():
            block = attributes["block_size"] = draw.choice(1, 2, 3, 32)
            lengths = list(shape)
            lengths[axis] = -(-shape[axis] // block)
    steps = draw.rng.choice([0.5, 0.25, 0.1, 0.013, 3], [draw.tied(each) for each in lengths])
    scale = np.asarray(steps).astype(scale_dtype)
    if dtype in (eo.int32, *FLOAT8):
        return scale, np.zeros(scale.shape, dtype), attributes
    return scale, any_values(draw, [draw.tied(each) for each in lengths], dtype), attributes


def spread(parameter, x, axis=1, block_size=0):
    """A scale or zero point that broadcasts against x."""
    if parameter is None:
        return 0
    if block_size:
        return np.take(parameter, np.arange(x.shape[axis]) // block_size, axis)
    return (
        parameter.reshape(-1, *[1] * (x.ndim - 1 - axis % x.ndim)) if parameter.ndim else parameter
    )


def quantize(x, scale, zero, output_dtype, saturate, precision=None, **layout):
    working = scale.dtype if precision is None else precision
    x = x.astype(float).astype(working)
    steps = np.asarray(x / spread(scale, x, **layout).astype(working)).astype(float)
    if output_dtype in FLOAT8:
        return cast(steps, output_dtype, saturate)
    info = ml_dtypes.iinfo(output_dtype)
    shifted = np.rint(steps) + np.asarray(spread(zero, x, **layout)).astype(float)
    return np.clip(shifted, info.min, info.max).astype(int).astype(output_dtype)


def quantizing(draw):
    shape, dtype, scale_dtype = operand_shape(draw), draw.choice(*QUANTIZED), draw.choice(*SCALES)
    x = draw.values(shape, draw.choice(*[scale_dtype] * 3, draw.dtype()))
    if draw.regime == "ordinary":  # Many ties.
        x = np.asarray(np.round(x.astype(float) * 8) / 8).astype(x.dtype)
    x = np.where(x == x, x, np.zeros_like(x))  # No integer stands for NaN.
    scale, zero, attributes = parameters(draw, shape, scale_dtype, dtype)
    attributes |= {"output_dtype": dtype, "saturate": draw.flag() if dtype in FLOAT8 else 1}
    if not draw.integer(0, 4):
        attributes["precision"] = draw.choice(*SCALES)
    zero = zero if draw.regime == "misfit" or draw.integer(0, 2) else None
    return Case(
        [x, scale, zero],
        attributes,
        formula=quantize,
        keeps_dtypes=True,
        may_refuse="" if x.size else "an empty input in blocks",
    )


def dequantize(x, scale, zero, output_dtype=None, **layout):
    offset = np.asarray(spread(zero, x, **layout)).astype(float)
    return (x.astype(float) - offset) * spread(scale, x, **layout)


def dequantizing(draw):
    shape, dtype = operand_shape(draw), draw.choice(*QUANTIZED, eo.int32)
    scale, zero, attributes = parameters(draw, shape, draw.choice(*SCALES), dtype)
    if not draw.integer(0, 3):
        attributes["output_dtype"] = draw.choice(*SCALES)
    zero = zero if draw.regime == "misfit" or draw.integer(0, 2) else None
    return Case([any_values(draw, shape, dtype), scale, zero], attributes, formula=dequantize)


def dynamic_quantize(x):
    low, high = x.min(initial=0), x.max(initial=0)
    scale = (high - low) / np.float32(255) if high > low else np.float32(1)
    zero = np.rint(np.clip(-low / scale, 0, 255))
    return np.clip(np.rint(x / scale) + zero, 0, 255).astype(np.uint8), scale, zero.astype(np.uint8)


def dynamic_quantizing(draw):
    x = draw.values(operand_shape(draw))
    x = np.where(np.isfinite(x) & bool(draw.integer(0, 5)), x, np.float32(0))
    return Case([x], outputs=3, formula=dynamic_quantize, keeps_dtypes=True)


GENERATORS = {
    "DequantizeLinear": dequantizing,
    "DynamicQuantizeLinear": dynamic_quantizing,
    "QuantizeLinear": quantizing,
}
