"""The few things beyond dtypes and ranks that decide which model a call needs.

Each has a small, fixed range, so a loop over growing shapes still stops compiling. They see the
inputs before anything has checked them.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import partial
from typing import Any

import numpy as np

from eagerops import _dtypes as dt
from eagerops._compiler.node import Node
from eagerops._compiler.value import Value
from eagerops._errors import InvalidValueError, UnsupportedError
from eagerops._runtime.memory import Buffer, on_host

# ORT adds float32 values one after another, so its error grows with their count. This many stay
# within 1e-5 of their sum, and so do eight times as many where the kernel works in lanes.
LONG_SUM = 512
_IN_LANES = frozenset(("ReduceSum", "ReduceMean", "GlobalAveragePool"))
# Where float64 would cost these ops many times their speed, they keep float32 over every length
# that models use.
_LONGEST_IN_MODELS = {
    "Softmax": 2**18,
    "LogSoftmax": 2**18,
    "LayerNormalization": 2**14,
    "RMSNormalization": 2**14,
    "InstanceNormalization": 2**14,
    "CumSum": 2**18,
    "MatMul": 2**16,
}
REDUCTIONS = tuple(f"Reduce{name}" for name in "L1 L2 LogSum LogSumExp Mean Sum SumSquare".split())
ALONG_AXES: dict[str, Callable[[Node, int], Iterable[int]]] = {
    **dict.fromkeys(
        ("GlobalAveragePool", "GlobalLpPool", "InstanceNormalization"),
        lambda node, rank: range(2, rank),
    ),
    **dict.fromkeys(
        ("LpNormalization", "Softmax", "LogSoftmax"), lambda node, rank: [node["axis"]]
    ),
    **dict.fromkeys(
        ("LayerNormalization", "RMSNormalization"),
        lambda node, rank: range(node["axis"] % max(rank, 1), rank),
    ),
}
# These go to float64 only in a direct call, where their length is known.
CONTRACTIONS = ("CumSum", "Einsum", "Gemm", "MatMul")
EMPTY = "empty"


def classifier(node: Node, outputs: int | None) -> Callable[[Sequence[Any]], Hashable] | None:
    if node.domain:
        return None
    if outputs is None:
        return _split_length
    if node.op_type in (*REDUCTIONS, "ReduceProd"):
        return partial(_reduction_class, node)
    if node.op_type in ALONG_AXES:
        return partial(_sums_long, node)
    classifiers: dict[str, Callable[[Sequence[Any]], Hashable]] = {
        "Attention": _mask_is_short,
        "CumSum": lambda inputs: max(_shape(inputs, 0), default=0) > _LONGEST_IN_MODELS["CumSum"],
        "Einsum": partial(einsum_class, equation=node["equation"]),
        "Gemm": partial(inner_is_long, transposed=node["transA"]),
        "MatMul": inner_is_long,
    }
    return classifiers.get(node.op_type)


def is_long(op_type: str, shape: Sequence[int], axes: Iterable[int]) -> bool:
    if math.prod(shape) <= LONG_SUM:
        return False
    rank = len(shape)
    valid = {axis % rank for axis in axes if -rank <= axis < rank}
    return math.prod(shape[axis] for axis in valid) > longest_in_float32(op_type, rank, valid)


def longest_in_float32(op_type: str, rank: int, axes: set[int]) -> int:
    in_lanes = op_type in _IN_LANES and axes == set(range(rank - len(axes), rank))
    return _LONGEST_IN_MODELS.get(op_type, LONG_SUM * 8 if in_lanes else LONG_SUM)


def inner_is_long(inputs: Sequence[Any], transposed: int = 0) -> bool:
    shape = _shape(inputs, 0)
    inner = shape[-2 if transposed and len(shape) > 1 else -1] if shape else 0
    return inner > _LONGEST_IN_MODELS["MatMul"]


def einsum_class(inputs: Sequence[Any], equation: str) -> bool | str:
    """EMPTY if an operand is, and else whether the contraction is long."""
    if any(0 in _shape(inputs, position) for position in range(len(inputs))):
        return EMPTY
    terms, arrow, result = equation.replace(" ", "").partition("->")
    lengths: dict[str, int] = {}
    for position, term in enumerate(terms.split(",")):
        shape, (head, _, tail) = _shape(inputs, position), term.partition("...")
        lengths.update(zip(head, shape, strict=False))
        lengths.update(zip(tail[::-1], shape[::-1], strict=False))
    kept = result if arrow else [letter for letter in lengths if terms.count(letter) == 1]
    summed = math.prod(length for letter, length in lengths.items() if letter not in kept)
    return summed > (LONG_SUM if len(inputs) == 1 else _LONGEST_IN_MODELS["MatMul"])


def split_count(inputs: Sequence[Value | None], variant: Hashable) -> int:
    if len(inputs) < 2:
        raise InvalidValueError("give the lengths as a second input, or num_outputs")
    if isinstance(variant, int):
        if not variant:
            raise InvalidValueError("the list of lengths is empty")
        return variant
    if inputs[1] is not None and inputs[1].constant is not None:
        return inputs[1].constant.size
    raise UnsupportedError("pass outputs=, since the lengths are not known yet")


def _shape(inputs: Sequence[Any], position: int) -> tuple[int, ...]:
    return getattr(inputs[position], "shape", ()) if position < len(inputs) else ()


def _split_length(inputs: Sequence[Any]) -> Hashable:
    return math.prod(_shape(inputs, 1))


def _reduction_class(node: Node, inputs: Sequence[Any]) -> Hashable:
    """The axes of an integer reduction, or whether a float one is long."""
    shape = _shape(inputs, 0)
    exact = bool(inputs) and getattr(inputs[0], "dtype", None) in dt.INTEGERS
    if not exact and math.prod(shape) <= LONG_SUM:
        return False
    axes = node["axes"] or ()
    if len(inputs) > 1:
        if not isinstance(inputs[1], np.ndarray | Buffer) or inputs[1].dtype != dt.int64:
            return None
        axes = tuple(on_host(inputs[1]).ravel().tolist())
    if exact:
        return axes
    everything = () if node["noop_with_empty_axes"] else range(len(shape))
    return is_long(node.op_type, shape, axes or everything)


def _sums_long(node: Node, inputs: Sequence[Any]) -> bool:
    shape = _shape(inputs, 0)
    return is_long(node.op_type, shape, ALONG_AXES[node.op_type](node, len(shape)))


def _mask_is_short(inputs: Sequence[Any]) -> bool:
    keys, mask, past = (_shape(inputs, position) for position in (1, 3, 4))
    return bool(mask) and mask[-1] < sum(shape[-2] for shape in (keys, past) if len(shape) > 1)
