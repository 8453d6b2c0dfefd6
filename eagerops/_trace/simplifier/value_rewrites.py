"""Ops that leave every value as it is, NaN and the sign of zero included."""

from __future__ import annotations

import numpy as np

from eagerops import _dtypes as dt
from eagerops._dtypes import DType
from eagerops._trace.simplifier.block import Block, Rewrite
from eagerops._trace.simplifier.terms import PLAIN_DTYPES, Step, Term

# The operand that changes nothing, and whether it may stand first.
_NEUTRAL = {
    "Add": (0, True),
    "And": (1, True),
    "Div": (1, False),
    "Mul": (1, True),
    "Or": (0, True),
    "Sub": (0, False),
}


def _holds_all_of(wide: DType, narrow: DType) -> bool:
    # NumPy calls int64 to float64 safe, though it rounds.
    rounds = narrow in dt.INTEGERS and wide in dt.FLOATS and narrow.itemsize >= wide.itemsize
    return np.can_cast(narrow, wide) and not rounds


def _cast(block: Block, step: Step) -> Term | None:
    x, target = step.first, step.result.dtype
    if x.dtype == target:
        return x
    if not (inner := x.made_by("Cast")) or (source := inner.first.dtype) not in PLAIN_DTYPES:
        return None
    assert source is not None and x.dtype is not None and target is not None
    wraps_alike = {source, x.dtype, target} <= dt.INTEGERS
    if _holds_all_of(x.dtype, source) and (wraps_alike or _holds_all_of(target, source)):
        return block.op("Cast", inner.first, **step.attributes)
    return None


def _is_all(x: Term, number: int) -> bool:
    """Bit for bit, so that -0.0 is not 0."""
    if x.constant is None:
        return False
    return bool((x.constant == number).all()) and not _has_negative_zero(x)


def _has_negative_zero(x: Term) -> bool:
    if x.dtype not in dt.FLOATS:
        return False
    return x.constant is None or bool(np.signbit(x.constant[x.constant == 0]).any())


def _with_neutral(block: Block, step: Step) -> Term | None:
    neutral, commutes = _NEUTRAL[step.op_type]
    if step.op_type == "Add" and step.result.dtype in dt.FLOATS:
        return None  # It turns -0.0 into 0.0.
    for x, other in (step.inputs, step.inputs[::-1])[: 1 + commutes]:
        if x.shape == step.result.shape and _is_all(other, neutral):
            return x  # type: ignore[no-any-return]
    return None


def _where(block: Block, step: Step) -> Term | None:
    condition, x, y = step.inputs
    # The kernel turns a -0.0 into 0.0 unless it is in the last input.
    takes_x = _is_all(condition, 1) and not _has_negative_zero(x)
    if not takes_x and not _is_all(condition, 0):
        return None
    chosen, shape = x if takes_x else y, step.result.dims
    if chosen.shape != shape and chosen.constant is None:
        return None
    return block.op("Expand", chosen, block.lengths(shape))


def _not(block: Block, step: Step) -> Term | None:
    return inner.first if (inner := step.first.made_by("Not")) else None


REWRITES: dict[str, Rewrite] = {
    **dict.fromkeys(_NEUTRAL, _with_neutral),
    "Cast": _cast,
    "Identity": lambda block, step: step.first,
    "Not": _not,
    "Where": _where,
}
