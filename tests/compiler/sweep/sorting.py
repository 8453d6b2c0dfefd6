"""Ops that order values or search among them. NaN counts as the greatest value."""

from functools import partial

import numpy as np

from tests.compiler.sweep.case import Case


def position(function, x, axis=0, keepdims=1, select_last_index=0):
    if not select_last_index:
        return function(x, axis, keepdims=bool(keepdims))
    return x.shape[axis] - 1 - function(np.flip(x, axis), axis, keepdims=bool(keepdims))


def arg_extreme(draw):
    x = draw.values(draw.shape(1, size=70_000), draw.dtype())
    axis = draw.axis(x.ndim)
    attributes = {"axis": axis, "keepdims": draw.flag(), "select_last_index": draw.flag()}
    if draw.regime == "misfit":
        return Case([x], {"axis": x.ndim}, invalid="the axis is out of range")
    if not x.shape[axis]:
        return Case([x], attributes, invalid="the axis is empty")
    function = np.argmax if draw.op_type == "ArgMax" else np.argmin
    return Case([x], attributes, formula=partial(position, function))


def hardmax_formula(x, axis=-1):
    hot = np.zeros_like(x)
    if x.size:
        np.put_along_axis(hot, x.argmax(axis, keepdims=True), 1, axis)
    return hot


def hardmax(draw):
    x = draw.values(draw.shape(1, size=70_000), draw.dtype())
    return Case([x], {"axis": draw.axis(x.ndim)}, formula=hardmax_formula)


def non_zero(draw):
    x = draw.values(draw.shape(), draw.dtype())
    x = np.where(draw.rng.random(x.shape) < 0.3, np.zeros_like(x), x)
    return Case([x], formula=lambda x: np.argwhere(x).T)


def top_k_formula(x, k, axis=-1, largest=1):
    places = np.unique(x, return_inverse=True)[1].reshape(x.shape)
    order = np.argsort(-places if largest else places, axis, stable=True).take(range(k[0]), axis)
    return np.take_along_axis(x, order, axis), order


def top_k(draw):
    x = draw.values(draw.shape(1, size=5000), draw.dtype())
    axis = draw.axis(x.ndim)
    length = x.shape[axis]
    k = draw.choice(length, min(length, 1), draw.integer(0, length))
    k = [draw.tied(length) if draw.regime == "misfit" else k]
    attributes = {"axis": axis, "largest": draw.flag()}
    return Case([x, draw.choice(k, np.array(k))], attributes, outputs=2, formula=top_k_formula)


def unique_formula(x, axis=None, sorted=1):
    """All NaNs are one value, as they are for NumPy."""
    places = np.unique(x, return_inverse=True)[1].reshape(x.shape)
    _, first, inverse, counts = np.unique(places, True, True, True, axis)
    order = np.arange(len(first)) if sorted else np.argsort(first)
    return (
        x.take(first[order], axis),
        first[order],
        np.argsort(order)[inverse.ravel()],
        counts[order],
    )


def unique(draw):
    x = draw.values(draw.shape(1, size=5000), draw.dtype())
    axis = draw.choice(None, draw.axis(x.ndim))
    if x.size:
        x = x.take(draw.rng.integers(0, x.shape[axis or 0], x.shape[axis or 0]), axis or 0)
    return Case(
        [x],
        {"axis": axis, "sorted": draw.flag()},
        outputs=draw.choice(1, 2, 4, 4),
        formula=unique_formula,
        may_refuse="the other axes must not be empty",
    )


GENERATORS = {
    "ArgMax": arg_extreme,
    "ArgMin": arg_extreme,
    "Hardmax": hardmax,
    "NonZero": non_zero,
    "TopK": top_k,
    "Unique": unique,
}
