"""An index expression as a pattern, which picks the model, and operands, which feed it."""

from __future__ import annotations

from functools import partial
from typing import Any, NamedTuple

import numpy as np

from eagerops import _dtypes as dt
from eagerops._array.composite import first_tensor, tensors
from eagerops._array.sizes import integers, require_fit, shapes_fit, shapes_hold, size
from eagerops._compiler.rules.explanations import out_of_bounds
from eagerops._core.access import array_of, is_on_host
from eagerops._core.symbolic import has_symbols, is_symbolic
from eagerops._core.tensor import Tensor, describe
from eagerops._errors import Error, InvalidIndexError, InvalidValueError, TraceError
from eagerops._runtime.device import CPU

# The items of a pattern. A mask is given by its rank instead.
WHOLE, NEW, INDEX, GAP = "whole", "new", "index", "gap"
# Slices, by the sign of their step. That of a symbolic step is not known.
FORWARDS, BACKWARDS, EITHER_WAY = "forwards", "backwards", "either way"
# A slice whose step is 1.
RUN = "run"

PLAIN_ITEMS = frozenset((int, slice, type(None), type(...)))

# Beyond any length, and short of the values that Slice gives a meaning of their own.
_FAR = 2**62
_INT32_MAX = 2**31 - 1


Pattern = tuple[str | int, ...]


class Key(NamedTuple):
    pattern: Pattern
    # One for each INDEX and each mask.
    indices: list[Tensor]
    # A start, a stop and a step for each slice that is not WHOLE.
    bounds: list[Tensor]


def is_basic(item: object) -> bool:
    kind = type(item)
    return (
        kind is int or kind is slice or item is None or item is ... or isinstance(item, np.integer)
    )


def is_single_or_basic(item: Any) -> bool:
    """NumPy gives a view for these."""
    if type(item) is Tensor:
        return not item.ndim and item.dtype in dt.INTEGERS
    return is_basic(item) or item.__class__ is int


def plain_key(items: tuple[Any, ...]) -> tuple[Any, ...] | None:
    """The same key in Python's own values, if it is basic and the host knows them."""
    plain = []
    for item in items:
        if type(item) is Tensor and is_single_or_basic(item) and is_on_host(item):
            plain.append(item.item())
        elif not is_basic(item) or (
            type(item) is slice and has_symbols(item.start, item.stop, item.step)
        ):
            return None
        else:
            plain.append(item)
    return tuple(plain)


def parse(x: Tensor, key: Any) -> Key:
    items = [at if is_basic(at) or _is_length(at) else _index_array(x, at) for at in as_tuple(key)]
    if sum(item is ... for item in items) > 1:
        raise InvalidIndexError("an index can have only one ellipsis")
    spare = x.ndim - sum(map(_axes_taken, items))
    if spare < 0:
        raise InvalidIndexError(f"too many indices for {describe(x)}")
    parsed, axis = Key((), [], []), 0
    pattern: list[str | int] = []
    for item in items if any(item is ... for item in items) else [*items, ...]:
        if item is ...:
            # Even an ellipsis that stands for nothing keeps the indices around it apart.
            pattern += [WHOLE] * spare or [GAP]
            axis += spare
        elif item is None:
            pattern.append(NEW)
        elif isinstance(item, slice):
            pattern.append(slice_item(x, item, parsed.bounds))
        else:
            index = item if isinstance(item, Tensor) else _integer(x, item, axis)
            _check(x, index, axis)
            pattern.append(index.ndim if index.dtype == dt.bool_ else INDEX)
            parsed.indices.append(index)
        axis += _axes_taken(item)
    return parsed._replace(pattern=tuple(pattern))


def as_tuple(key: Any) -> tuple[Any, ...]:
    return key if isinstance(key, tuple) else (key,)


def _is_length(item: Any) -> bool:
    return is_symbolic(item) and item.python_type is int


def _axes_taken(item: Any) -> int:
    if item is None or item is ...:
        return 0
    return item.ndim if isinstance(item, Tensor) and item.dtype == dt.bool_ else 1


def _index_array(x: Tensor, item: Any) -> Tensor:
    try:
        if (
            isinstance(item, list | tuple)
            and first_tensor(item) is None
            and not has_symbols(item)
            and not dt.host_array(item).size
        ):
            item = np.array(item, dt.int64)
        index = tensors(x, item)[1]
    except TraceError:
        raise
    except Error:
        index = None
    if index is None or (index.dtype != dt.bool_ and index.dtype not in dt.INTEGERS):
        raise InvalidIndexError(
            "an index is an integer, a slice, ..., None, or an array of integers or bools, "
            f"not {describe(index) if index is not None else type(item).__name__}"
        )
    return index


def _integer(x: Tensor, item: int, axis: int) -> Tensor:
    if is_symbolic(item):
        _require_in_bounds(x, axis, item)
    elif not -_FAR < item < _FAR:
        raise InvalidIndexError(f"index {item} is out of bounds for axis {axis}")
    return integers(item, x.device)


def _check(x: Tensor, index: Tensor, axis: int) -> None:
    if index.dtype == dt.bool_:
        if not shapes_hold(partial(_mask_fits, axis), index, x):
            raise InvalidIndexError(
                f"the mask {describe(index)} does not fit {describe(x)} at axis {axis}"
            )
    elif (known := array_of(index)) is not None:
        _require_in_bounds(x, axis, known)


def _require_in_bounds(x: Tensor, axis: int, index: Any) -> None:
    """A GPU's kernels do not report a bad index, so those that the host sees are checked here."""

    def cause(shape: tuple[int, ...], number: Any = index) -> Error | None:
        return out_of_bounds(np.asarray(number), axis, shape[axis])

    require_fit(cause, x, *[index] * is_symbolic(index), kept=x.device is not CPU)


def _mask_fits(axis: int, mask: tuple[int, ...], shape: tuple[int, ...]) -> bool:
    return all(own in (0, length) for own, length in zip(mask, shape[axis:], strict=False))


def slice_item(x: Tensor, item: slice, bounds: list[Tensor]) -> str:
    """The slice's item of the pattern. Its operands are added to `bounds`."""
    if item.start is item.stop is item.step is None:
        return WHOLE
    step = 1 if item.step is None else size(item.step, "a slice's step")
    if not shapes_fit(bool, step):
        raise InvalidValueError("a slice's step cannot be zero")
    if item.start is None and item.stop is None and type(step) is int and step == 1:
        return WHOLE
    forwards = step > 0
    start, stop = forwards - 1, (forwards * 2 - 1) * _FAR
    for value, default in ((item.start, start), (item.stop, stop), (step, 1)):
        bound = default if value is None else size(value, "a slice's bound")
        if type(bound) is int:
            bound = max(-_FAR, min(bound + (bound == _INT32_MAX), _FAR))
        bounds.append(integers([bound], x.device))
    if is_symbolic(step):
        return EITHER_WAY
    return RUN if step == 1 else FORWARDS if forwards else BACKWARDS
