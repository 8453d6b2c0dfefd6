"""Running totals."""

from functools import partial

import numpy as np

import eagerops as eo
from tests.compiler.sweep.case import Case


def running(function, x, axis, exclusive=0, reverse=0):
    x = np.moveaxis(x, int(axis), 0)[:: -1 if reverse else 1]
    totals = function.accumulate(x, dtype=x.dtype)
    if exclusive:
        totals = np.concatenate([np.full_like(x[:1], function.identity), totals[:-1]])
    return np.moveaxis(totals[:: -1 if reverse else 1], 0, int(axis))


def cum_sum_case(*inputs, **attributes):
    return Case(
        list(inputs),
        attributes,
        formula=partial(running, np.add),
        magnitude=lambda x, axis, **how: running(np.add, abs(x), axis, **how),
    )


def cumulative(draw):
    # A device's kernel takes a time that is quadratic in the length.
    x = draw.values(draw.shape(1, size=5000), draw.dtype())
    axis = draw.axis(x.ndim)
    attributes = {"exclusive": draw.flag(), "reverse": draw.flag()}
    if draw.regime == "misfit":
        beyond = draw.choice(x.ndim, -x.ndim - 1)
        return Case([x, beyond], attributes, invalid="the axis is out of range")
    given = draw.choice(axis, np.array(axis, np.int32))
    if draw.op_type == "CumSum":
        return cum_sum_case(x, given, **attributes)
    if draw.regime == "large" and x.dtype.kind not in "iu":
        x = (1 + draw.ordinary(x.shape, eo.float64) * 1e-2).astype(x.dtype)
    return Case([x, given], attributes, formula=partial(running, np.multiply))


def log_cum_sum_exp(draw):
    x = draw.values(draw.shape(1, size=20_000), draw.dtype())
    if draw.regime == "misfit":
        return Case([x], {"axis": x.ndim}, invalid="the axis is out of range")
    return Case([x], {"axis": draw.axis(x.ndim)}, formula=np.logaddexp.accumulate, magnitude=1)


GENERATORS = {"CumProd": cumulative, "CumSum": cumulative, "LogCumSumExp": log_cum_sum_exp}
