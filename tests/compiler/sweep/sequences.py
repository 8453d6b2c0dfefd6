"""Sequences and optionals."""

import numpy as np

import eagerops as eo
from tests.compiler.sweep.case import Case
from tests.compiler.sweep.indexing import moved
from tests.compiler.sweep.shapes import lengths_of_parts, parts_to_join
from tests.helpers import DTYPES

# What a sequence can hold.
ITEM_DTYPES = [dtype for dtype in DTYPES if dtype != eo.bfloat16]


def items(draw):
    dtype = draw.choice(*ITEM_DTYPES)
    return [draw.values(draw.shape(size=5000), dtype) for _ in range(draw.integer(1, 4))]


def position(draw, least, most):
    """A misfit case gets one that is just outside."""
    at = draw.integer(least, most) if draw.tied(0) == 0 else draw.choice(least - 1, most + 1)
    return np.array(at, draw.choice(eo.int32, eo.int64))


def sequence_at(draw):
    sequence = items(draw)
    at = position(draw, -len(sequence), len(sequence) - 1)
    return moved([sequence, at], formula=lambda sequence, at: sequence[at])


def sequence_erase(draw):
    def formula(sequence, at=-1):
        return [x for place, x in enumerate(sequence) if place != at % len(sequence)]

    sequence = items(draw)
    given = [position(draw, -len(sequence), len(sequence) - 1)] if draw.flag() else []
    return moved([sequence, *given], formula=formula)


def sequence_insert(draw):
    def formula(sequence, x, at=None):
        return [*sequence, x] if at is None else [*sequence[:at], x, *sequence[at:]]

    sequence = items(draw)
    x = draw.values(draw.shape(size=5000), sequence[0].dtype)
    given = [position(draw, -len(sequence), len(sequence))] if draw.flag() else []
    return moved([sequence, x, *given], formula=formula)


def concat_from_sequence(draw):
    def formula(parts, axis, new_axis):
        return (np.stack if new_axis else np.concatenate)(parts, axis)

    shape, new_axis = draw.shape(1), draw.flag()
    axis, dtype = draw.axis(len(shape) + new_axis), draw.choice(*ITEM_DTYPES)
    parts = parts_to_join(draw, shape, None if new_axis else axis, draw.integer(1, 4), dtype)
    return moved([parts], {"axis": axis, "new_axis": new_axis}, formula=formula)


def split_to_sequence_formula(x, split=None, axis=0, keepdims=1):
    if split is None and not keepdims:
        return [*np.moveaxis(x, axis, 0)]
    if np.ndim(split):
        return np.split(x, np.cumsum(split)[:-1], axis)
    step = 1 if split is None else int(split)
    starts = range(0, x.shape[axis], step)
    return [x.take(range(x.shape[axis])[start : start + step], axis) for start in starts]


def split_to_sequence(draw):
    x = draw.values(draw.shape(1, size=500), draw.dtype(among=ITEM_DTYPES))
    axis, kind = draw.axis(x.ndim), draw.choice("none", "scalar", "lengths")
    given = [] if kind == "none" else [draw.integer(1, 6)]
    if kind == "lengths":
        given = [lengths_of_parts(draw, x.shape[axis], draw.integer(1, 3))]
    inputs = [x, *(np.array(each, draw.dtype(1)) for each in given)]
    return moved(inputs, {"axis": axis, "keepdims": draw.flag()}, formula=split_to_sequence_formula)


def element(draw):
    sequence = items(draw)
    return moved([draw.choice(sequence, sequence[0])], formula=lambda x: x)


def optional_has_element(draw):
    given = draw.choice([], element(draw).inputs)
    return Case(given, formula=lambda *given: np.array(bool(given)))


GENERATORS = {
    "ConcatFromSequence": concat_from_sequence,
    "Optional": element,
    "OptionalGetElement": element,
    "OptionalHasElement": optional_has_element,
    "SequenceAt": sequence_at,
    "SequenceConstruct": lambda draw: moved(items(draw), formula=lambda *items: list(items)),
    "SequenceEmpty": lambda draw: Case([], {"dtype": draw.choice(*ITEM_DTYPES)}),
    "SequenceErase": sequence_erase,
    "SequenceInsert": sequence_insert,
    "SequenceLength": lambda draw: Case([items(draw)], formula=lambda items: np.int64(len(items))),
    "SplitToSequence": split_to_sequence,
}
