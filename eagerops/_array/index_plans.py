"""Keys with index arrays on the CPU, where ORT checks the indices, so that parsing can be skipped.

All that follows from the form of a key is worked out once. A call that fails is parsed after all,
for an error in NumPy's terms.
"""

from __future__ import annotations

from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from eagerops import _dtypes as dt
from eagerops._array.composite import tensors
from eagerops._array.index_keys import GAP, INDEX, NEW, WHOLE, Key, Pattern, slice_item
from eagerops._array.sizes import integers
from eagerops._core.access import element_count, lengths_of, signature_of
from eagerops._core.signature import TensorSignature, tensor_signature
from eagerops._core.tensor import Tensor
from eagerops._runtime.device import CPU

_INTEGER = tensor_signature(dt.int64, 0, CPU)


class _Plan(NamedTuple):
    pattern: Pattern
    # For each mask, its place among the indices and the axes that it covers.
    masks: tuple[tuple[int, slice], ...]
    # With single indices alone, NumPy gives a view.
    has_arrays: bool


def planned(x: Tensor, key: Any) -> Key | None:
    """What `parse` gives, but with indices that may be out of bounds. None if it takes parsing."""
    form: list[Any] = []
    indices: list[Tensor] = []
    bounds: list[Tensor] = []
    for item in key if type(key) is tuple else (key,):
        kind = type(item)
        if kind is slice:
            form.append(slice_item(x, item, bounds))
        elif item is None or item is ...:
            form.append(NEW if item is None else item)
        elif kind is int:
            form.append(_INTEGER)
            indices.append(integers(item, CPU))
        elif kind is Tensor or kind is np.ndarray or kind is list:
            index = item if kind is Tensor else tensors(x, item)[1]
            if not element_count(index):
                return None
            form.append(signature_of(index))
            indices.append(index)
        else:
            return None
    plan = plan_for(signature_of(x), *form)
    if plan is None or not plan.has_arrays or not element_count(x):
        return None
    for place, axes in plan.masks:
        if lengths_of(indices[place]) != lengths_of(x)[axes]:
            return None
    return Key(plan.pattern, indices, bounds)


@lru_cache(maxsize=1024)
def plan_for(x: TensorSignature, *form: Any) -> _Plan | None:
    """`form` has the signature of each index, the items of slices and new axes, and `...`."""
    indices = [item for item in form if isinstance(item, TensorSignature)]
    if any(each.device is not CPU or each.is_watched or each.traced for each in (x, *indices)):
        return None
    if not indices or not all(map(_can_index, indices)):
        return None
    spare = x.rank - sum(map(_axes_taken, form))
    if spare < 0 or form.count(...) > 1:
        return None
    pattern: list[str | int] = []
    masks, axis, place = [], 0, 0
    for item in form if ... in form else (*form, ...):
        if item is ...:
            pattern += [WHOLE] * spare or [GAP]
            axis += spare
        elif isinstance(item, TensorSignature):
            pattern.append(item.rank if item.dtype == dt.bool_ else INDEX)
            if item.dtype == dt.bool_:
                masks.append((place, slice(axis, axis + item.rank)))
            place += 1
        else:
            pattern.append(item)
        axis += _axes_taken(item)
    return _Plan(tuple(pattern), tuple(masks), any(each.rank for each in indices))


def _can_index(index: TensorSignature) -> bool:
    return index.dtype in dt.INTEGERS or (index.dtype == dt.bool_ and index.rank > 0)


def _axes_taken(item: Any) -> int:
    if isinstance(item, TensorSignature):
        return item.rank if item.dtype == dt.bool_ else 1
    return int(item is not ... and item != NEW)
