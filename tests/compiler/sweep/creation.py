"""Ops that make a tensor from a description of it."""

import math

import numpy as np

import eagerops as eo
from tests.compiler.sweep.case import Case
from tests.compiler.sweep.indexing import moved
from tests.compiler.sweep.shapes import listed
from tests.helpers import DTYPES, FLOATS


def constant(draw):
    name, value, dtype = draw.choice(
        *[("value", draw.values(draw.shape(size=5000), draw.choice(*DTYPES)), None)] * 4,
        ("value_float", -0.0, np.float32),
        ("value_floats", [1.5, math.inf], np.float32),
        ("value_int", -(2**63), np.int64),
        ("value_ints", [2**40, 0], np.int64),
        ("value_string", "é", object),
        ("value_strings", ["", "a"], object),
    )
    return moved([], {name: value}, formula=lambda **_: np.asarray(value, dtype))


def constant_of_shape(draw):
    shape, fill = draw.shape(), draw.choice(None, *[draw.values([1], draw.choice(*DTYPES))] * 4)
    if draw.regime == "misfit":
        return Case([[-1, *shape]], {"value": fill}, invalid="a length is negative")
    expected = np.full(shape, np.float32(0) if fill is None else fill[0])
    return moved([listed(draw, shape)], {"value": fill}, formula=lambda *_, **__: expected)


def eye_like(draw):
    x = draw.values(draw.shape(2, 2), draw.dtype())
    if draw.regime == "misfit":
        return Case([x[None]], invalid="it is no matrix")
    k = draw.choice(2**32, -(2**32)) if draw.regime == "extreme" else draw.integer(-6, 6)
    return Case(
        [x],
        {"k": k, "dtype": draw.choice(None, draw.choice(*DTYPES))},
        formula=lambda x, k, dtype: np.eye(*x.shape, k, dtype or x.dtype),
    )


def range_formula(start, limit, step):
    first, last, by = start.item(), limit.item(), step.item()
    if start.dtype.kind == "i":
        return np.array(range(first, last, by), start.dtype)
    return first + np.arange(max(math.ceil((last - first) / by), 0)) * by


def range_of(draw):
    dtype = draw.dtype()
    count = {"empty": draw.integer(-2, 0), "large": 100_000}.get(draw.regime, draw.integer(1, 9))
    if dtype in FLOATS:
        start = draw.ordinary([], eo.float64) + 1000 * (draw.regime == "offset")
        step = draw.choice(0.1, -0.1, 1.0, -2.5) / (1600 if draw.regime == "large" else 1)
        bounds = start, start + step * (count - 0.5), step
    else:
        info = np.iinfo(dtype)
        start, step = int(draw.values([], dtype)), draw.choice(1, -1, 3, -7)
        if draw.regime == "extreme":  # The distance from start to limit does not fit the dtype.
            start, step = info.min + 1, info.max // 3
        bounds = start, min(max(start + step * count - draw.flag(), info.min), info.max), step
    inputs = [np.array(each).astype(dtype) for each in bounds]
    if draw.regime == "misfit":
        return Case([*inputs[:2], np.zeros((), dtype)], invalid="the step is zero")
    return Case(inputs, formula=range_formula, magnitude=abs(float(start)))


GENERATORS = {
    "Constant": constant,
    "ConstantOfShape": constant_of_shape,
    "EyeLike": eye_like,
    "Range": range_of,
}
