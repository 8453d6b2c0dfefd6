"""Refusing, before each run, the inputs that ORT would answer wrongly or die of.

A check takes the node and its input data. Dtypes and most ranks have been checked by then.
"""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

import numpy as np

from eagerops._compiler import equations
from eagerops._compiler.lowerings.older_runtimes import IS_OLDER
from eagerops._compiler.node import Node
from eagerops._errors import InvalidValueError, OutOfMemoryError, UnsupportedError
from eagerops._runtime.memory import on_host

Check: TypeAlias = Callable[..., None]

# Their kernels die of what their checks refuse, and take far longer than a run of their own.
FRAGILE = set(
    "ConvTranspose DFT DeformConv GRU InstanceNormalization LSTM MaxUnpool RNN STFT Unique".split()
)

_BEYOND_ANY_MEMORY = 2**50
_CHECKS: defaultdict[str, list[Check]] = defaultdict(list)


def for_node(node: Node) -> list[Check]:
    return [] if node.domain else _CHECKS.get(node.op_type, [])


def shape_test(node: Node) -> Callable[..., bool] | None:
    """The check of an op that stays inside a fused graph, as a test of its inputs' shapes."""
    if (node.domain, node.op_type) == ("", "Concat"):
        return lambda *shapes: not joining_misfit(node["axis"] or 0, shapes)
    if (node.domain, node.op_type) == ("", "Einsum"):
        return lambda *shapes: not _einsum_misfit(node, shapes)
    return None


def needs_cpu(node: Node, inputs: Sequence[Any]) -> bool:
    """For the inputs that the host can see, since reading the others would stall the device."""
    if node.domain or len(inputs) < 2 or type(inputs[1]) is not np.ndarray or not inputs[1].size:
        return False
    x, second = inputs[:2]
    if node.op_type == "Pad":  # WebGPU wraps and reflects before it crops.
        return bool(node["mode"] != "constant" and second.min() < 0)
    # GPU kernels clamp or skip an index that is out of range. The CPU's report it.
    lengths: Any
    if node.op_type in ("Gather", "GatherElements", "ScatterElements"):
        lengths = x.shape[node["axis"]]
    elif node.op_type in ("GatherND", "ScatterND"):
        lengths = np.array(x.shape[node["batch_dims"] or 0 :][: second.shape[-1]])
        if lengths.size != second.shape[-1]:
            return True
    else:
        return False
    return bool(((second < -lengths) | (second >= lengths)).any())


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
    if not all(x.size for x in inputs):
        cause = joining_misfit(node["axis"] or 0, [x.shape for x in inputs])
        _require(not cause, cause)


def joining_misfit(axis: int, shapes: Sequence[tuple[int, ...]]) -> str:
    """Why these shapes cannot be joined along `axis`; empty if they can."""
    others = {(*shape[:axis], *shape[axis:][1:]) for shape in shapes}
    if len(others) == len({*map(len, shapes)}) == 1:
        return ""
    return f"the shapes must be the same apart from axis {axis}"


@_checks("Einsum")
def _einsum(node: Node, *inputs: Any) -> None:
    # WebGPU does not compare the lengths.
    cause = _einsum_misfit(node, [x.shape for x in inputs])
    _require(not cause, cause)


def _einsum_misfit(node: Node, shapes: Sequence[tuple[int, ...]]) -> str:
    return equations.spelt_out(node["equation"], *map(len, shapes)).misfit(*shapes)


@_checks("TopK")
def _top_k(node: Node, x: Any, k: Any = None) -> None:
    # ORT reads k as 32 bits.
    count = node["k"] if k is None else _number(k, "k")
    length = x.shape[node["axis"]]
    _require(0 <= count <= length, f"k is {count}, but the axis has {length} elements")


@_checks("RNN", "GRU", "LSTM")
def _recurrence(node: Node, x: Any, *others: Any) -> None:
    _require(x.size, "the sequence, the batch and the features must not be empty")


@_checks("ConvTranspose", "InstanceNormalization", "DeformConv", "MaxUnpool")
def _image(node: Node, x: Any, *others: Any) -> None:
    _require(all(x.shape[2:]), "the spatial axes must not be empty")


@_checks("Unique")
def _unique(node: Node, x: Any) -> None:
    axis = node["axis"]
    _require(x.size or axis is None or not x.shape[axis], "the other axes must not be empty")


def _counts(position: int) -> Check:
    def check(node: Node, *inputs: Any) -> None:
        # ORT logs to stderr when a size in bytes overflows.
        given = inputs[position] if position < len(inputs) else None
        if type(given) is not np.ndarray or not given.size:
            return
        counts = given.ravel().tolist()
        if node.op_type == "Pad":
            counts = [max(*counts, 0)]
        elif node["keep_aspect_ratio_policy"] == "not_smaller":
            counts = [max(counts)] * len(counts)
        if abs(math.prod(counts)) > _BEYOND_ANY_MEMORY:
            raise OutOfMemoryError("the result does not fit in memory")

    return check


for _position, _op_types in {
    0: "ConstantOfShape BlackmanWindow HammingWindow HannWindow MelWeightMatrix",
    1: "CenterCropPad Col2Im DFT Expand MelWeightMatrix OneHot AffineGrid Pad Tile Unpack",
    2: "MaxUnpool",
    3: "Resize",
}.items():
    _checks(*_op_types.split())(_counts(_position))


@_checks("DFT")
def _dft(node: Node, x: Any, length: Any = None, axis: Any = None) -> None:
    # ORT 1.30 divides by a length of 0, or never returns.
    position = node["axis"] if axis is None else _number(axis, "axis")
    position = -2 if position is None else position
    if length is None and -x.ndim <= position < x.ndim:
        least = 2 if node["inverse"] and node["onesided"] else 1
        _require(x.shape[position] >= least, f"the axis must have at least {least} elements")


@_checks("STFT")
def _stft(node: Node, signal: Any, step: Any, window: Any = None, length: Any = None) -> None:
    _require(signal.ndim == 3 and signal.size, "the signal is [batch, length, 1 or 2], not empty")
    _require(window is not None or length is not None, "give a window or a frame_length")
    _require(window is None or window.ndim == 1, "the window must be a vector")
    size = window.size if length is None else _number(length, "frame_length")
    _require(window is None or window.size == size, "the window's length must be frame_length")
    _require(0 < size <= signal.shape[1], "a frame must be from 1 sample to the signal's length")
    _require(_number(step, "frame_step") > 0, "frame_step must be positive")


if IS_OLDER:
    FRAGILE |= {"Attention", "Conv", "QuantizeLinear"}

    @_checks("Attention")
    def _attention(node: Node, queries: Any, keys: Any, *others: Any) -> None:
        _require(keys.ndim != 4 or keys.shape[1], "the keys must have at least one head")

    @_checks("Conv")
    def _conv(node: Node, x: Any, *others: Any) -> None:
        if x.shape[1:2] == (0,):
            raise UnsupportedError("an input with no channels needs ONNX Runtime 1.32")

    @_checks("QuantizeLinear")
    def _quantize(node: Node, x: Any, *others: Any) -> None:
        if node["block_size"] and not x.size:
            raise UnsupportedError("an empty input in blocks needs ONNX Runtime 1.32")
