"""Costly functions of many float16 values, by a table of the function at all 65,536 of them.

Only a view of host memory makes indices of the values, so a trace does without. The table is the
function's own result, so the two agree.
"""

from __future__ import annotations

import functools
from typing import Any

import numpy as np

from eagerops import _dtypes as dt
from eagerops._array.broadcasting import Unary, lookup
from eagerops._compiler.graph import Graph
from eagerops._compiler.value import Value
from eagerops._core import recording
from eagerops._core.access import data_of, element_count, is_on_host
from eagerops._core.tensor import Tensor, wrap
from eagerops._runtime.device import CPU

_ENTRIES = 1 << 16


def tabulated(function: Unary) -> Unary:
    @functools.cache
    def table() -> Tensor:
        values = wrap(np.arange(_ENTRIES, dtype=dt.uint16).view(dt.float16), CPU)
        return _viewed_as(function(values), dt.uint16)

    @functools.wraps(function)
    def apply(x: Any, /) -> Tensor:
        if type(x) is Tensor and element_count(x) >= 2 * _ENTRIES and _is_half_on_cpu(x):
            return _viewed_as(_looked_up(_viewed_as(x, dt.uint16), table()), dt.float16)
        return function(x)

    return apply


def _is_half_on_cpu(x: Tensor) -> bool:
    is_eager = is_on_host(x) and not recording.recorder.get()
    return is_eager and x.dtype == dt.float16 and x.device is CPU


def _viewed_as(x: Tensor, dtype: dt.DType) -> Tensor:
    array: Any = data_of(x)
    return wrap(array.view(dtype), CPU)


@lookup("lookup", 0)
def _looked_up(g: Graph, places: Value, table: Value) -> Value:
    return g.Gather(table, places.astype(dt.int32))
