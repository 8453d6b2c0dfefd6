"""Refusing attribute values that ORT would take for others, or die of."""

from __future__ import annotations

from eagerops import _dtypes as dt
from eagerops._compiler.node import Node
from eagerops._compiler.rules.rule import Rule
from eagerops._errors import InvalidValueError, UnsupportedError, suggestion

_DTYPES = ("to", "dtype", "output_datatype")
# Kernels hold these in 32 bits, and divide by or allocate by the first kind.
_POSITIVE = frozenset(
    "blocksize dilation dilations group hidden_size kernel_shape kv_num_heads num_groups "
    "num_outputs offset_group output_height output_width pooled_shape q_num_heads sample_size "
    "size strides v_num_heads".split()
)
_NOT_NEGATIVE = frozenset(
    "batch_dims block_size num_heads output_padding output_shape rotary_embedding_dim "
    "sampling_ratio max_skip_count".split()
)
_AXES = frozenset("axes axis batch_axis perm time_axis".split())
_LARGEST = 2**24


def check_values(node: Node, rule: Rule) -> None:
    if rule.check_attributes:
        rule.check_attributes(node)
    for name, value in node.attributes.items():
        choices = rule.choices.get(name)
        if choices and value not in choices:
            hint = suggestion(str(value), map(str, choices))
            raise InvalidValueError(f"{name} is one of {choices}, not {value!r}{hint}")
        if node.domain:
            continue
        if name in _DTYPES and isinstance(value, int) and value not in dt.FROM_ONNX:
            raise UnsupportedError(f"{name}={value} is not a supported dtype")
        least = _least(node, name)
        for number in () if least is None else value if isinstance(value, tuple) else (value,):
            if not least <= number <= _LARGEST:
                raise InvalidValueError(f"{name} must be from {least} to {_LARGEST}, not {number}")


def check_lengths(node: Node) -> None:
    """A pool's or convolution's lists have one entry for each spatial axis."""
    rank = node.present[0].type.rank if node.present else None
    if node.domain or rank is None or not node.schema or "strides" not in node.schema.attributes:
        return
    for name, per_axis in ("kernel_shape", 1), ("strides", 1), ("dilations", 1), ("pads", 2):
        fits = node[name] is None or len(node[name]) == (rank - 2) * per_axis
        if not fits and node.op_type != "Col2Im":
            raise InvalidValueError(
                f"{name}={list(node[name])} does not fit an input of rank {rank}"
            )


def _least(node: Node, name: str) -> int | None:
    if name in _POSITIVE:
        return 1
    if name in _NOT_NEGATIVE or (name == "pads" and node.op_type != "Pad"):
        return 0
    return -_LARGEST if name in _AXES else None
