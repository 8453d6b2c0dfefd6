"""Adapters for Java's ops, models and devices."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import cache
from typing import Any

import onnx

import eagerops as eo
from eagerops._compiler import schemas
from eagerops.java._functions import adapter
from eagerops.java._wire import hold

_PROTOS: dict[int, Any] = {
    onnx.AttributeProto.GRAPH: onnx.GraphProto,
    onnx.AttributeProto.SPARSE_TENSOR: onnx.SparseTensorProto,
    onnx.AttributeProto.TYPE_PROTO: onnx.TypeProto,
}


@adapter
def make_op(op_type: str, options: Mapping[str, Any], attributes: dict[str, Any]) -> eo.Op:
    # Java has no protobuf classes, so it gives graphs and types serialized, or graphs as text.
    schema = schemas.find(op_type, options.get("domain", ""), options.get("opset"))
    for name, declared in schema.attributes.items() if schema else ():
        value = attributes.get(name)
        if declared.kind in _PROTOS and isinstance(value, bytes):
            attributes[name] = _PROTOS[declared.kind].FromString(value)
        elif declared.kind == onnx.AttributeProto.GRAPH and isinstance(value, str):
            attributes[name] = onnx.parser.parse_graph(value)
    return eo.op(op_type, **options, **attributes)


@adapter
def model_runner(inputs: Sequence[str], outputs: Sequence[str]) -> Callable[..., list[Any]]:
    """A run by position, so that a decode loop does not send dozens of names with each step."""

    def run(model: eo.Model, *values: Any) -> list[Any]:
        results = model.run(dict(zip(inputs, values, strict=True)), outputs)
        return [results[name] for name in outputs]

    return run


@adapter
def open_device(name: str, options: Mapping[str, Any]) -> Any:
    return _described(eo.device(name, **options))


@adapter
def all_devices() -> list[Any]:
    return [_described(device) for device in eo.devices()]


@adapter
def device_of(owner: Any) -> Any:
    return _described(owner.device)


@cache
def _described(device: eo.Device) -> tuple[int, str, str, Mapping[str, str]]:
    return hold(device), str(device), device.provider, device.options
