"""Large host views as ORT wants them: in row-major order. Its binding would copy them slowly."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from eagerops._compiler.function import Function
from eagerops._compiler.graph import Graph
from eagerops._compiler.input_class import InputClass
from eagerops._compiler.value import Value
from eagerops._dtypes import Array

# NumPy starts a loop for each row, which costs more than copying this many elements.
_SHORT_ROW = 4


class _Transposition(Function):
    name = key = "transposed view"

    def build(self, graph: Graph, inputs: Sequence[Any], input_class: InputClass) -> list[Value]:
        return [graph.Transpose(*inputs)]


TRANSPOSITION = _Transposition()


def is_transposed(view: Array) -> bool:
    """Whether `TRANSPOSITION` makes it from memory that is in order, several times faster."""
    return view.ndim == 2 and view.flags.f_contiguous and view.dtype.kind in "biuf"


def transposed_operands(operands: Sequence[Any]) -> list[Array] | None:
    """The transposes of operands that broadcast, if those are all in order and these are not."""
    for x in operands:
        if type(x) is np.ndarray and x.ndim == 2 and not x.flags.c_contiguous:
            break
    else:
        return None
    if any(type(x) is not np.ndarray or x.ndim > 2 for x in operands):
        return None
    behind = [x[:, None] if x.ndim == 1 else x.T for x in operands]
    return behind if all(x.flags.c_contiguous for x in behind) else None


def in_order(view: Array) -> Array:
    """A copy that is made a column at a time, if the rows are short; or else `view`."""
    if view.ndim < 2 or view.shape[-1] > _SHORT_ROW or view.dtype.kind not in "biuf":
        return view
    copy = np.empty(view.shape, view.dtype)
    for column in range(view.shape[-1]):
        copy[..., column] = view[..., column]
    return copy
