"""Reductions."""

from functools import partial

import numpy as np

import eagerops as eo
from tests.compiler.sweep.case import DEVICE_TOLERANCE, Case


def extreme(function, end, x, **how):
    """Over nothing, it is the dtype's other end."""
    if x.dtype.kind in "iu":
        ends = np.iinfo(x.dtype).min, np.iinfo(x.dtype).max
    else:
        ends = (False, True) if x.dtype == eo.bool else (-np.inf, np.inf)
    return function(x, initial=ends[end], **how)


def mean(x, **how):
    if x.dtype.kind == "f":
        return x.mean(**how)
    total, count = (np.asarray(y.astype(object).sum(**how), object) for y in (x, np.ones_like(x)))
    towards_zero = np.frompyfunc(lambda a, b: abs(a) // max(b, 1) * (-1 if a < 0 else 1), 2, 1)
    return np.asarray(towards_zero(total, count), x.dtype)


def log_sum_exp(x, **how):
    peak = x.max(how["axis"], keepdims=True, initial=-np.inf)
    peak = np.where(np.isfinite(peak), peak, 0)
    return np.log(np.exp(x - peak).sum(**how)) + peak.sum(**how)


def magnitudes(x, **how):
    return abs(x.astype(float)).sum(**how)


def flushed_squares(x, **how):
    """A device may flush each subnormal square to zero, however small the sum."""
    return np.ones(x.shape).sum(**how) * float(np.finfo(np.float32).tiny) / DEVICE_TOLERANCE


# For each op, its formula and the size of the terms that may cancel in it.
FORMULAS = {
    "ReduceL1": (lambda x, **how: abs(x).sum(dtype=x.dtype, **how), None),
    "ReduceL2": (
        lambda x, **how: np.sqrt(magnitudes(x.astype(float) ** 2, **how)).astype(x.dtype),
        None,
    ),
    "ReduceLogSum": (
        lambda x, **how: np.log(x.sum(**how)),
        lambda x, **how: magnitudes(x, **how) / abs(x.sum(**how)),
    ),
    "ReduceLogSumExp": (log_sum_exp, lambda x, **how: 1),
    "ReduceMax": (partial(extreme, np.max, 0), None),
    "ReduceMean": (mean, lambda x, **how: abs(x).mean(**how)),
    "ReduceMin": (partial(extreme, np.min, 1), None),
    "ReduceProd": (lambda x, **how: x.prod(dtype=x.dtype, **how), None),
    "ReduceSum": (lambda x, **how: x.sum(dtype=x.dtype, **how), magnitudes),
    "ReduceSumSquare": (lambda x, **how: (x * x).sum(dtype=x.dtype, **how), flushed_squares),
}


def with_onnx_axes(function):
    def formula(x, axes=None, *, keepdims=1, noop_with_empty_axes=0):
        named = () if axes is None else tuple(axes)
        everything = None if not noop_with_empty_axes else ()
        return function(x, axis=named or everything, keepdims=bool(keepdims))

    return formula


def reduction_case(op_type, *inputs, **attributes):
    formula, magnitude = FORMULAS[op_type]
    return Case(
        list(inputs),
        attributes,
        formula=with_onnx_axes(formula),
        magnitude=with_onnx_axes(magnitude) if magnitude else 0.0,
    )


def reduction(draw):
    x = draw.values(draw.shape(), draw.dtype())
    if x.dtype.kind in "iu" and draw.op_type == "ReduceL2":
        x = x // 2**33 if x.itemsize == 8 and draw.regime == "extreme" else x % 1000
    if draw.op_type == "ReduceProd" and draw.regime == "large" and x.dtype.kind not in "iu":
        x = (1 + draw.ordinary(x.shape, eo.float64) * 1e-3).astype(x.dtype)
    axes = draw.axes(x.ndim)
    given = draw.choice([axes], [np.array(axes, np.int64)], [axes] * bool(axes))
    attributes = {"keepdims": draw.flag(), "noop_with_empty_axes": draw.flag()}
    if draw.regime == "misfit":
        beyond = [draw.choice(x.ndim, -x.ndim - 1)]
        return Case([x, beyond], attributes, invalid="an axis is out of range")
    return reduction_case(draw.op_type, x, *given, **attributes)


GENERATORS = dict.fromkeys(FORMULAS, reduction)
