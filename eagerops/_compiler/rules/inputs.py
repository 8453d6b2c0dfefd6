"""Looking at a call's data, for checks and for classes of input."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from eagerops._compiler.node import Node
from eagerops._compiler.rules.rule import Check, Inputs, Shapes, check
from eagerops._errors import InvalidValueError, OutOfMemoryError
from eagerops._runtime.memory import Buffer, on_host

BEYOND_ANY_MEMORY = 2**50


def shape_at(inputs: Inputs, position: int) -> tuple[int, ...]:
    """An input's shape; empty if it is omitted or no tensor."""
    return getattr(inputs[position], "shape", ()) if position < len(inputs) else ()


def require(condition: object, message: str) -> None:
    if not condition:
        raise InvalidValueError(message)


def number(data: Any, name: str) -> Any:
    require(data.size == 1, f"{name} must be a single number")
    return on_host(data).item()


def shapes_fit(misfit: Callable[[Node, Shapes], str]) -> Check:
    """The check of a direct call that goes with a rule's `shape_misfit`."""

    @check()
    def fit(node: Node, *inputs: Any) -> None:
        cause = misfit(node, [getattr(x, "shape", ()) for x in inputs])
        require(not cause, cause)

    return fit


def size_limit(
    position: int, lengths: Callable[[Node, list[int]], list[int]] | None = None
) -> Check:
    """A check of the input that gives a result's lengths, or of what `lengths` makes of it."""

    @check()
    def fits_in_memory(node: Node, *inputs: Any) -> None:
        # ORT logs to stderr when a size in bytes overflows.
        given = inputs[position] if position < len(inputs) else None
        if type(given) is not np.ndarray or not given.size:
            return
        counts = given.ravel().tolist()
        if abs(math.prod(lengths(node, counts) if lengths else counts)) > BEYOND_ANY_MEMORY:
            raise OutOfMemoryError("the result does not fit in memory")

    return fits_in_memory


@check(breaks_fusion=True)
def has_pixels(node: Node, x: Any, *others: Any) -> None:
    require(all(x.shape[2:]), "the spatial axes must not be empty")


def is_on_nothing(inputs: Inputs) -> bool:
    """Whether a call is on an empty tensor, with nothing to fetch from a device."""
    empty = bool(inputs) and getattr(inputs[0], "size", None) == 0
    return empty and not any(type(x) is Buffer and x.size for x in inputs)


def too_empty_for_devices(inputs: Inputs, multiplies: bool) -> bool:
    """GPU kernels mishandle empty tensors, and WebGPU dies of a matrix product over nothing."""
    return is_on_nothing(inputs) or (
        multiplies and any(getattr(x, "size", None) == 0 for x in inputs)
    )
