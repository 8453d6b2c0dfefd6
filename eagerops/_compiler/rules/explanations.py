"""Plain causes for the failures that people meet most."""

from __future__ import annotations

import itertools
from collections.abc import Sequence
from typing import Any

from eagerops._compiler.node import Node
from eagerops._compiler.rules.rule import Inputs
from eagerops._errors import Error, InvalidIndexError, InvalidValueError
from eagerops._runtime.memory import on_host


def broadcasting(shapes: Sequence[Sequence[int]]) -> Error | None:
    for lengths in itertools.zip_longest(*map(reversed, shapes), fillvalue=1):
        distinct = list(dict.fromkeys(length for length in lengths if length != 1))
        if len(distinct) > 1:
            return InvalidValueError(f"shapes do not broadcast ({distinct[0]} and {distinct[1]})")
    return None


def of_broadcasting(node: Node, inputs: Inputs) -> Error | None:
    return broadcasting([x.shape for x in inputs])


def matrix_product(left: Sequence[int], right: Sequence[int]) -> Error | None:
    if not left or not right:
        return InvalidValueError("both inputs need at least one dimension")
    inner = right[-2] if len(right) > 1 else right[0]
    if left[-1] != inner:
        return InvalidValueError(f"inner dimensions differ ({left[-1]} and {inner})")
    return broadcasting([left[:-2], right[:-2]])


def joining_misfit(axis: int, shapes: Sequence[tuple[int, ...]]) -> str:
    """Why these shapes cannot be joined along `axis`; empty if they can."""
    others = {(*shape[:axis], *shape[axis:][1:]) for shape in shapes}
    if len(others) == len({*map(len, shapes)}) == 1:
        return ""
    return f"the shapes must be the same apart from axis {axis}"


def out_of_bounds(indices: Any, axis: int, length: int) -> Error | None:
    values = on_host(indices)
    for index in (int(values.min()), int(values.max())) if values.size else ():
        if not -length <= index < length:
            return InvalidIndexError(
                f"index {index} is out of bounds for axis {axis} with size {length}"
            )
    return None
