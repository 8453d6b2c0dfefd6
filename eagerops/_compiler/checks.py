"""Refusing, before each run, the inputs that ORT would answer wrongly or die of.

A check takes the node and its input data. Dtypes and most ranks have been checked by then.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable
from typing import Any, TypeAlias

from eagerops._compiler.node import Node
from eagerops._errors import InvalidValueError
from eagerops._runtime.memory import on_host

Check: TypeAlias = Callable[..., None]

_CHECKS: defaultdict[str, list[Check]] = defaultdict(list)


def for_node(node: Node) -> list[Check]:
    return [] if node.domain else _CHECKS.get(node.op_type, [])


def _checks(*op_types: str) -> Callable[[Check], Check]:
    def register(check: Check) -> Check:
        for op_type in op_types:
            _CHECKS[op_type].append(check)
        return check

    return register


def _require(condition: object, message: str) -> None:
    if not condition:
        raise InvalidValueError(message)


def _number(data: Any, name: str) -> Any:
    _require(data.size == 1, f"{name} must be a single number")
    return on_host(data).item()


@_checks("Concat")
def _concat(node: Node, *inputs: Any) -> None:
    # ORT skips empty inputs without looking at their other dimensions.
    if all(x.size for x in inputs):
        return
    check_joinable([x.shape for x in inputs], node["axis"] or 0)


def check_joinable(shapes: list[tuple[int, ...]], axis: int) -> None:
    others = {(*shape[:axis], *shape[axis:][1:]) for shape in shapes}
    _require(
        len(others) == len({*map(len, shapes)}) == 1,
        f"the shapes must be the same apart from axis {axis}",
    )


@_checks("TopK")
def _top_k(node: Node, x: Any, k: Any = None) -> None:
    # ORT reads k as 32 bits.
    count = node["k"] if k is None else _number(k, "k")
    length = x.shape[node["axis"]]
    _require(0 <= count <= length, f"k is {count}, but the axis has {length} elements")


@_checks("RNN", "GRU", "LSTM")
def _recurrence(node: Node, x: Any, *others: Any) -> None:
    _require(x.size, "the sequence, the batch and the features must not be empty")


@_checks("STFT")
def _stft(node: Node, signal: Any, step: Any, window: Any = None, length: Any = None) -> None:
    _require(signal.ndim == 3 and signal.size, "the signal is [batch, length, 1 or 2], not empty")
    _require(window is not None or length is not None, "give a window or a frame_length")
    _require(window is None or window.ndim == 1, "the window must be a vector")
    size = window.size if length is None else _number(length, "frame_length")
    _require(window is None or window.size == size, "the window's length must be frame_length")
    _require(0 < size <= signal.shape[1], "a frame must be from 1 sample to the signal's length")
    _require(_number(step, "frame_step") > 0, "frame_step must be positive")
