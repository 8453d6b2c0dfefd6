"""Plain causes for the failures that people meet most, worked out after a run has failed."""

from __future__ import annotations

import itertools
import math
from collections.abc import Sequence
from typing import Any

from eagerops import _dtypes as dt
from eagerops._compiler import checks
from eagerops._compiler.node import Node
from eagerops._errors import Error, InvalidIndexError, InvalidValueError
from eagerops._runtime.memory import on_host

_BROADCASTING = frozenset(
    "Add And BitShift BitwiseAnd BitwiseOr BitwiseXor Div Equal Greater GreaterOrEqual Less "
    "LessOrEqual Max Mean Min Mod Mul Or Pow StringConcat Sub Sum Where Xor".split()
)


def explain(node: Node, inputs: Sequence[Any]) -> Error | None:
    if node.domain or not all(hasattr(x, "shape") for x in inputs):
        return None
    shapes = [x.shape for x in inputs]
    if node.op_type in _BROADCASTING:
        return broadcasting(shapes) or _zero_divisor(node, inputs)
    if node.op_type == "Concat":
        return joining(shapes, node["axis"] or 0)
    if len(inputs) != 2:
        return None
    if node.op_type == "MatMul":
        return matrix_product(*shapes)
    if node.op_type == "Reshape":
        return _reshape(inputs[0].size, on_host(inputs[1]).ravel().tolist())
    if node.op_type in ("Gather", "GatherElements") and -len(shapes[0]) <= node["axis"] < len(
        shapes[0]
    ):
        return out_of_bounds(inputs[1], node["axis"], shapes[0][node["axis"]])
    return None


def broadcasting(shapes: Sequence[Sequence[int]]) -> Error | None:
    for lengths in itertools.zip_longest(*map(reversed, shapes), fillvalue=1):
        distinct = list(dict.fromkeys(length for length in lengths if length != 1))
        if len(distinct) > 1:
            return InvalidValueError(f"shapes do not broadcast ({distinct[0]} and {distinct[1]})")
    return None


def matrix_product(left: Sequence[int], right: Sequence[int]) -> Error | None:
    if not left or not right:
        return InvalidValueError("both inputs need at least one dimension")
    inner = right[-2] if len(right) > 1 else right[0]
    if left[-1] != inner:
        return InvalidValueError(f"inner dimensions differ ({left[-1]} and {inner})")
    return broadcasting([left[:-2], right[:-2]])


def joining(shapes: list[tuple[int, ...]], axis: int) -> Error | None:
    cause = checks.joining_misfit(axis, shapes)
    return InvalidValueError(cause) if cause else None


def out_of_bounds(indices: Any, axis: int, length: int) -> Error | None:
    values = on_host(indices)
    for index in (int(values.min()), int(values.max())) if values.size else ():
        if not -length <= index < length:
            return InvalidIndexError(
                f"index {index} is out of bounds for axis {axis} with size {length}"
            )
    return None


def _zero_divisor(node: Node, inputs: Sequence[Any]) -> Error | None:
    divides = node.op_type in ("Div", "Mod") and inputs[-1].dtype in dt.INTEGERS
    if divides and not on_host(inputs[-1]).all():
        return InvalidValueError("integer division by zero")
    return None


def _reshape(size: int, shape: list[int]) -> Error | None:
    known = math.prod(length for length in shape if length != -1)
    if known > 0 and (size % known if -1 in shape else size != known):
        return InvalidValueError(f"cannot put {size} elements into the shape {shape}")
    return None
