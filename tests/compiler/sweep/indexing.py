"""Ops that select and place values."""

import math
from functools import partial

import numpy as np

import eagerops as eo
from tests.compiler.sweep.case import Case

# The ops that only move values must keep the sign of a zero.
moved = partial(Case, signed_zeros=True)


def indices(draw, shape, length):
    """Some count from the end. A misfit case may get one that is out of range."""
    drawn = np.asarray(draw.rng.integers(-length, max(length, 1), shape))
    if draw.tied(length) != length:
        drawn.flat[-1] = draw.choice(length, -length - 1)
    return drawn.astype(draw.dtype(1))


def gather(draw):
    x = draw.values(draw.shape(1), draw.dtype())
    axis = draw.axis(x.ndim)
    shape = [draw.integer(1, 3) for _ in range(draw.integer(0, 2))] if x.shape[axis] else [0]
    if draw.regime == "empty" and draw.flag():
        shape.append(0)
    return moved([x, indices(draw, shape, x.shape[axis])], {"axis": axis}, formula=np.take)


def element_shape(draw, shape, axis, longest):
    """Of the indices of GatherElements and ScatterElements, which may cover less than the data."""
    return [
        draw.integer(1, longest) * bool(length)
        if at == axis % len(shape)
        else draw.tied(length)
        if draw.regime == "misfit"
        else draw.choice(length, length, length - length // 2)
        for at, length in enumerate(shape)
    ]


def element_places(chosen, axis):
    places = [*np.indices(chosen.shape, sparse=True)]
    places[axis] = chosen
    return tuple(places)


def gather_elements(draw):
    x = draw.values(draw.shape(1), draw.dtype())
    axis = draw.axis(x.ndim)
    chosen = indices(draw, element_shape(draw, x.shape, axis, 6), x.shape[axis])
    return moved([x, chosen], {"axis": axis}, formula=lambda x, i, axis: x[element_places(i, axis)])


def gather_nd_formula(x, chosen, batch_dims):
    batch = np.indices(chosen.shape[:-1], sparse=True)[:batch_dims]
    return x[(*batch, *np.moveaxis(chosen, -1, 0))]


def gather_nd(draw):
    x = draw.values(draw.shape(1), draw.dtype())
    batch = draw.integer(0, x.ndim - 1)
    lengths = x.shape[batch:][: draw.integer(1, x.ndim - batch)]
    shape = [draw.tied(length) for length in x.shape[:batch]]
    shape += [draw.integer(1, 3) for _ in range(draw.integer(0, 2))] if all(lengths) else [0]
    chosen = np.stack([indices(draw, shape, length) for length in lengths], -1)
    return moved([x, chosen], {"batch_dims": batch}, formula=gather_nd_formula)


COMBINE = {"add": np.add, "mul": np.multiply, "max": np.maximum, "min": np.minimum}


def scattered(x, places, updates, reduction):
    result = x.astype(object) if reduction == "mean" and x.dtype.kind in "iu" else x.copy()
    if reduction == "none":
        result[places] = updates
        return result
    COMBINE.get(reduction, np.add).at(result, places, updates.astype(result.dtype))
    if reduction != "mean":
        return result
    counts = np.ones(x.shape, int)
    np.add.at(counts, places, 1)
    return result / counts if x.dtype.kind == "f" else (result // counts).astype(x.dtype)


def scatter_elements_formula(x, chosen, updates, axis=0, reduction="none"):
    return scattered(x, element_places(chosen, axis), updates, reduction)


def scatter_nd_formula(x, chosen, updates, reduction="none"):
    # A new first axis gives tuples of no indices something to address.
    places = np.zeros(chosen.shape[:-1], int), *np.moveaxis(chosen, -1, 0)
    return scattered(x[None], places, updates, reduction)[0]


def scatter_case(formula, *inputs, **attributes):
    def magnitude(x, chosen, updates, **attributes):
        adds = attributes.get("reduction") in ("add", "mean")
        return formula(abs(x), chosen, abs(updates), **attributes) if adds else 0

    keeps_zeros = attributes.get("reduction", "none") == "none"
    return Case(
        [*inputs], attributes, formula=formula, magnitude=magnitude, signed_zeros=keeps_zeros
    )


def reduction_for(draw, dtype):
    arithmetic = ("add", "mul", "max", "min", *["mean"] * (dtype != eo.bool))
    return draw.choice("none", "none", *arithmetic)


def scatter_elements(draw):
    x = draw.values(draw.shape(1), draw.dtype())
    axis, reduction = draw.axis(x.ndim), reduction_for(draw, x.dtype)
    length = x.shape[axis]
    shape = element_shape(draw, x.shape, axis, max(length, 1) if reduction == "none" else 6)
    chosen = indices(draw, shape, length)
    if reduction == "none" and draw.regime != "misfit":
        distinct = chosen.take([0] * bool(length), axis) + np.indices(shape, sparse=True)[axis]
        chosen = (distinct % max(length, 1) - length * (chosen < 0)).astype(chosen.dtype)
    updates = draw.values([draw.tied(each) for each in shape], x.dtype)
    return scatter_case(
        scatter_elements_formula, x, chosen, updates, axis=axis, reduction=reduction
    )


def scatter_nd(draw):
    x = draw.values(draw.shape(1), draw.dtype())
    reduction, depth = reduction_for(draw, x.dtype), draw.choice(0, *[draw.integer(1, x.ndim)] * 6)
    lengths = x.shape[:depth]
    shape = [draw.integer(1, 3) for _ in range(draw.integer(0, 2))] if all(lengths) else [0]
    chosen = np.empty([*shape, depth], draw.dtype(1))
    for at, length in enumerate(lengths):
        chosen[..., at] = indices(draw, shape, length)
    if reduction == "none" and draw.regime != "misfit" and math.prod(shape):
        rows = chosen.reshape(math.prod(shape), depth)
        chosen = rows[np.unique(rows % np.array(lengths, int), True, axis=0)[1]]
    shape = [draw.tied(each) for each in (*chosen.shape[:-1], *x.shape[depth:])]
    updates = draw.values(shape, x.dtype)
    return scatter_case(scatter_nd_formula, x, chosen, updates, reduction=reduction)


def tensor_scatter(draw):
    cache = draw.values(draw.shape(2, size=5000), draw.dtype())
    axis, mode = draw.integer(1, cache.ndim - 1), draw.choice("linear", "circular")
    room = cache.shape[axis]
    count = draw.tied(room) if draw.regime == "misfit" else draw.integer(0, room)
    shape = [count if at == axis else draw.tied(each) for at, each in enumerate(cache.shape)]
    latest = room * 3 if mode == "circular" else max(room - count, 0)
    starts = draw.rng.integers(0, latest + 1, draw.tied(len(cache)))
    inputs = [cache, draw.values(shape, cache.dtype), starts]
    given = inputs if draw.regime == "misfit" or draw.flag() else inputs[:2]
    return moved(given, {"axis": axis - cache.ndim * draw.flag(), "mode": mode})


def compress(draw):
    x = draw.values(draw.shape(1), draw.dtype())
    axis = draw.choice(None, draw.axis(x.ndim))
    length = x.size if axis is None else x.shape[axis]
    mask = draw.ordinary(draw.choice(length, draw.integer(0, length)), eo.bool)
    if draw.regime == "misfit":
        mask = np.ones(draw.tied(length), bool)
    return moved([x, mask], {"axis": axis}, formula=lambda x, mask, axis: x.compress(mask, axis))


def one_hot_formula(chosen, depth, values, axis=-1):
    chosen, classes = chosen.astype(int).astype(object)[..., None], np.arange(int(depth.item()))
    hot = (chosen == classes) | (chosen == classes - len(classes))
    return np.moveaxis(values[hot.astype(int)], -1, axis)


def one_hot(draw):
    chosen = draw.ordinary(draw.shape(0, 3, size=20_000), draw.choice(eo.int64, draw.dtype()))
    depth = np.full(draw.choice([], [1]), draw.integer(1, 6), draw.choice(eo.int64, draw.dtype(1)))
    values = draw.values([draw.tied(2)], draw.dtype(2))
    attributes = {"axis": draw.axis(chosen.ndim + 1)}
    return moved([chosen, depth, values], attributes, formula=one_hot_formula)


def reverse_sequence_formula(x, lengths, batch_axis, time_axis):
    rows = np.moveaxis(x, batch_axis, 0).copy()
    for row, length in zip(rows, lengths, strict=True):
        row[:length] = row[:length][::-1]
    return np.moveaxis(rows, 0, batch_axis)


def reverse_sequence(draw):
    x, batch = draw.values(draw.shape(2, size=20_000), draw.dtype()), draw.flag()
    longest = x.shape[1 - batch]
    lengths = draw.rng.integers(0, longest + 1, draw.tied(x.shape[batch]))
    lengths[:1] = draw.tied(longest)
    attributes = {"batch_axis": batch, "time_axis": 1 - batch}
    return moved([x, lengths], attributes, formula=reverse_sequence_formula)


def trilu_formula(x, k=0, upper=1):
    offsets = np.arange(x.shape[-1]) - np.arange(x.shape[-2])[:, None]
    return np.where(offsets >= k if upper else offsets <= k, x, np.zeros_like(x))


def trilu(draw):
    x = draw.values(draw.shape(2), draw.dtype())
    if draw.regime == "misfit":
        return Case([x.ravel()], invalid="it is no matrix")
    far = draw.choice(2**32, -(2**32), 2**63 - 1, -(2**63))
    k = far if draw.regime == "extreme" else draw.integer(-6, 6)
    given = draw.choice([k], [np.array(k)], [k] * (k == far))
    return moved([x, *given], {"upper": draw.flag()}, formula=trilu_formula)


GENERATORS = {
    "Compress": compress,
    "Gather": gather,
    "GatherElements": gather_elements,
    "GatherND": gather_nd,
    "OneHot": one_hot,
    "ReverseSequence": reverse_sequence,
    "ScatterElements": scatter_elements,
    "ScatterND": scatter_nd,
    "TensorScatter": tensor_scatter,
    "Trilu": trilu,
}
