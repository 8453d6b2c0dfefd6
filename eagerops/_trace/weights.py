"""The large tensors of an export. Each is stored once, and added only when the graph is finished.

Protobuf cannot copy more than 2 GB at once, and ONNX's tools copy the graphs that they are given.
"""

from __future__ import annotations

import hashlib
import math
from collections.abc import Hashable, Iterable

import onnx

from eagerops._compiler.graph import names_used

# Smaller tensors may be shapes and axes, which ONNX's tools need to read.
_MOST_SMALL_ELEMENTS = 256


def is_weight(dtype: int, shape: Iterable[int]) -> bool:
    return math.prod(shape) > _MOST_SMALL_ELEMENTS and dtype != onnx.TensorProto.STRING


class Weights:
    def __init__(self) -> None:
        self._by_name: dict[str, onnx.TensorProto] = {}
        self._name_by_content: dict[Hashable, str] = {}

    def name_for(self, tensor: onnx.TensorProto, proposed: str) -> str:
        """The name under which the export has a tensor with this content."""
        if not tensor.HasField("raw_data"):
            tensor = onnx.numpy_helper.from_array(onnx.numpy_helper.to_array(tensor))
        data = tensor.raw_data
        key = tensor.data_type, *tensor.dims, hashlib.sha256(data).digest()
        if key not in self._name_by_content:
            name = f"{proposed}.{len(self._by_name)}" if proposed in self._by_name else proposed
            self._name_by_content[key] = name
            self._by_name[name] = onnx.TensorProto(
                name=name, dims=tensor.dims, data_type=tensor.data_type, raw_data=data
            )
        return self._name_by_content[key]

    def declaration(self, name: str, alias: str) -> onnx.ValueInfoProto:
        tensor = self._by_name[name]
        return onnx.helper.make_tensor_value_info(alias, tensor.data_type, tensor.dims)

    def move_into(self, graph: onnx.GraphProto) -> int:
        """Add those that the graph uses, and give their size in bytes."""
        used, size = {name for node in graph.node for name in names_used(node)}, 0
        while self._by_name:
            name, tensor = self._by_name.popitem()
            if name in used:
                data = tensor.raw_data
                graph.initializer.add(
                    name=name, dims=tensor.dims, data_type=tensor.data_type, raw_data=data
                )
                size += len(data)
        return size
