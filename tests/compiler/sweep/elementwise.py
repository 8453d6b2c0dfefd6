"""The parts that the generators of elementwise ops share."""

import math

import ml_dtypes
import numpy as np

import eagerops as eo
from tests.compiler.sweep.case import Case
from tests.helpers import FLOATS

# The kernels are vectorized, and treat the last few elements of a row in another way.
_SOME_VECTORS = 67


def numbers(draw, shape, dtype):
    """As `draw.values`, but half of the extreme floats are spread over every normal magnitude."""
    x = draw.values(shape, dtype)
    if dtype not in FLOATS or draw.regime != "extreme":
        return x
    info = ml_dtypes.finfo(dtype)
    exponents = draw.rng.uniform(info.minexp, info.maxexp - 0.01, shape)
    spread = np.asarray(np.copysign(2.0**exponents, x.astype(float))).astype(dtype)
    return np.where(draw.rng.random(shape) < 0.5, spread, x)


def operand_shape(draw):
    shape = draw.shape()
    return [*shape, _SOME_VECTORS] if draw.flag() and math.prod(shape) < 100 else shape


def operands(draw, *dtypes):
    """Arrays that broadcast together. Any one of them may be the largest."""
    shape = operand_shape(draw)
    shapes = [draw.broadcastable(shape) for _ in dtypes[1:]]
    shapes.insert(draw.integer(0, len(shapes)), shape)
    return [numbers(draw, *each) for each in zip(shapes, dtypes, strict=True)]


def unary(formula, choices=None, **options):
    """A generator for an op of one input. `choices` has the values to try for each attribute."""

    def generate(draw):
        x = numbers(draw, operand_shape(draw), draw.dtype())
        return Case([x], attributes_from(draw, choices), formula=formula, **options)

    return generate


def binary(formula, choices=None, **options):
    def generate(draw):
        inputs = operands(draw, *[draw.dtype()] * 2)
        return Case(inputs, attributes_from(draw, choices), formula=formula, **options)

    return generate


def attributes_from(draw, choices):
    """Floats are rounded to float32, as a model stores them."""
    drawn = {name: draw.choice(*values) for name, values in (choices or {}).items()}
    return {name: float(np.float32(x)) if type(x) is float else x for name, x in drawn.items()}


def on_devices(magnitude):
    """A `Case.magnitude` that is 0 on the CPU."""
    return lambda *inputs, **attributes: magnitude * (str(eo.asarray(0).device) != "cpu")
