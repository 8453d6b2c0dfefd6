"""Random bits for the random ops, drawn by NumPy and fed to the model as one more input.

ORT keeps its generator in the session, so a result would depend on what the cache holds: a
seeded call would not repeat, and an unseeded one would, after an eviction or a fork.
"""

from __future__ import annotations

import os
import struct
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from eagerops import _dtypes as dt
from eagerops._compiler.graph import Graph
from eagerops._compiler.node import Node
from eagerops._compiler.rules import rule_for
from eagerops._compiler.types import Type
from eagerops._dtypes import Array, DType
from eagerops._errors import InvalidValueError, OutOfMemoryError
from eagerops._runtime.memory import on_host

_unseeded = [np.random.default_rng()]
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=lambda: _unseeded.append(np.random.default_rng()))


def is_needed(node: Node, input_count: int) -> bool:
    return rule_for(node).is_random and (node.op_type != "Dropout" or input_count == 3)


def input_name(number: int) -> str:
    return f"random{number}"


def supplied(graph: Graph, node: Node) -> Node:
    """A random node with a new model input for its rewrite to draw on."""
    if not graph.takes_random_inputs or not is_needed(node, len(node.inputs)):
        return node
    first = node.optional(0)
    rank = len(node["shape"]) if first is None else first.type.rank
    declared = Type(_dtype(node, first.dtype if first else None), rank)
    number = sum(x.name.startswith("random") for x in graph.inputs)
    return replace(node, random_input=graph.input(declared, input_name(number)))


def feed(node: Node, feeds: dict[str, Any]) -> None:
    if is_needed(node, len(feeds)):
        feeds[input_name(0)] = draw(node, [*feeds.values()])


def draw(node: Node, inputs: Sequence[Any]) -> Array:
    shape = _shape(node, inputs)
    dtype = _dtype(node, inputs[0].dtype if inputs else None)
    if any(length < 0 for length in shape):
        raise InvalidValueError(f"the shape {list(shape)} has a negative length")
    try:
        return _bits(node, shape, dtype)
    except (MemoryError, ValueError) as error:
        raise OutOfMemoryError(f"the result does not fit in memory ({error})") from None


def _shape(node: Node, inputs: Sequence[Any]) -> tuple[int, ...]:
    if node.op_type == "Multinomial":
        return inputs[0].shape[0], node["sample_size"]
    if node.op_type == "Dropout" and not on_host(inputs[2]).all():
        return (1,) * inputs[0].ndim  # type: ignore[no-any-return]
    return tuple(inputs[0].shape if inputs else node["shape"])


def _dtype(node: Node, like: DType | None) -> DType:
    """float64 only where the result needs it, since a device may have no kernels for it."""
    asked = dt.FROM_ONNX.get(node["dtype"]) if node.op_type.startswith("Random") else None
    return dt.float64 if (like if asked is None else asked) == dt.float64 else dt.float32


def _bits(node: Node, shape: tuple[int, ...], dtype: DType) -> Array:
    normal, seed = "Normal" in node.op_type, node["seed"]
    if seed is None:
        generator: Any = _unseeded[-1]
        return np.asarray((generator.standard_normal if normal else generator.random)(shape, dtype))
    # NumPy promises never to change RandomState's streams, so a seed keeps its result.
    whole = 0 <= seed < 2**32 and seed == int(seed)
    state = np.random.RandomState(
        int(seed) if whole else struct.unpack("2I", struct.pack("d", seed))
    )
    if normal:
        return np.asarray(state.standard_normal(shape), dtype)
    below_one = np.nextafter(dtype.type(1), dtype.type(0))
    return np.asarray(np.minimum(np.asarray(state.random_sample(shape), dtype), below_one))
