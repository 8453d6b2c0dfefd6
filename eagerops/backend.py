"""onnx's `Backend` interface, running a model one node at a time.

Use it to find the node where a model goes wrong:

    values = eagerops.backend.prepare(model).intermediates(inputs)
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import onnx
import onnx.backend.base
import onnx.inliner

from eagerops._array import asarray
from eagerops._compiler.graph import names_used, subgraphs
from eagerops._core.op import Op
from eagerops._core.tensor import Tensor
from eagerops._errors import DeviceError, Error, InvalidValueError
from eagerops._runtime.device import Device, as_device

__all__ = ["Backend", "PreparedModel", "prepare", "run_model", "run_node", "supports_device"]


class PreparedModel(onnx.backend.base.BackendRep):
    """A model whose nodes run as eager ops. Make one with `prepare`."""

    def __init__(self, model: onnx.ModelProto, device: Device) -> None:
        if model.functions:
            model = onnx.inliner.inline_local_functions(model)
        self._graph, self._device = model.graph, device
        self._opsets = {_domain(entry.domain): entry.version for entry in model.opset_import}
        self._weights = {
            tensor.name: asarray(onnx.numpy_helper.to_array(tensor), device=device)
            for tensor in model.graph.initializer
        }

    def run(self, inputs: Any, **kwargs: Any) -> tuple[Any, ...]:
        """The model's outputs as NumPy arrays, for inputs in its order or by name."""
        values = self._evaluate(inputs)
        names = [output.name for output in self._graph.output]
        return _named(names, [values[name] for name in names])

    def intermediates(self, inputs: Any) -> dict[str, Any]:
        """Every node's outputs as NumPy arrays, by name and in the order they were computed."""
        values = self._evaluate(inputs)
        names = (name for node in self._graph.node for name in node.output if name)
        return {name: _to_numpy(values[name]) for name in names}

    def _evaluate(self, inputs: Any) -> dict[str, Any]:
        free = [x.name for x in self._graph.input if x.name not in self._weights]
        if not isinstance(inputs, Mapping):
            inputs = [inputs] if isinstance(inputs, np.ndarray | Tensor) else inputs
            order = free if len(inputs) <= len(free) else [x.name for x in self._graph.input]
            if len(inputs) > len(order):
                raise InvalidValueError(f"there are too many inputs; the model takes {free}")
            inputs = dict(zip(order, inputs, strict=False))
        if not set(free) <= inputs.keys() <= {x.name for x in self._graph.input}:
            raise InvalidValueError(f"the model takes {free}, but was given {list(inputs)}")
        values = {**self._weights, **{name: _from_proto(x) for name, x in inputs.items()}}
        for position, node in enumerate(self._graph.node):
            try:
                values.update(_run(node, values, self._opsets, self._device))
            except Error as error:
                raise error._within(f"node {position} {node.name!r}") from None
        return values


class Backend(onnx.backend.base.Backend):
    """`device` is onnx's "CPU" or "CUDA:0", or any name that `eagerops.device` takes."""

    @classmethod
    def prepare(cls, model: onnx.ModelProto, device: str = "CPU", **kwargs: Any) -> PreparedModel:
        return PreparedModel(model, as_device(device))

    @classmethod
    def run_model(
        cls, model: onnx.ModelProto, inputs: Any, device: str = "CPU", **kwargs: Any
    ) -> tuple[Any, ...]:
        return cls.prepare(model, device).run(inputs)

    @classmethod
    def run_node(
        cls,
        node: onnx.NodeProto,
        inputs: Any,
        device: str = "CPU",
        outputs_info: Any = None,
        **kwargs: Any,
    ) -> tuple[Any, ...]:
        """Run one node, at the opset `opset_version` or else the newest."""
        if not isinstance(inputs, Mapping):
            inputs = dict(zip(filter(None, node.input), map(_from_proto, inputs), strict=False))
        opsets = {_domain(node.domain): kwargs.get("opset_version")}
        results = _run(node, inputs, opsets, as_device(device))
        return _named([*results], [*results.values()])

    @classmethod
    def supports_device(cls, device: str) -> bool:
        try:
            as_device(device)
        except DeviceError:
            return False
        return True


prepare = Backend.prepare
run_model = Backend.run_model
run_node = Backend.run_node
supports_device = Backend.supports_device


def _run(
    node: onnx.NodeProto, values: Mapping[str, Any], opsets: Mapping[str, Any], device: Device
) -> dict[str, Any]:
    used = list(names_used(node))
    if missing := [name for name in used if name not in values]:
        raise InvalidValueError(f"{node.op_type} needs {missing[0]!r}, which nothing has given")
    own = len(list(filter(None, node.input)))
    captures = list(dict.fromkeys(used[own:])) if any(subgraphs(node)) else []
    outputs = list(node.output)
    while outputs and not outputs[-1]:
        outputs.pop()
    attributes = {each.name: onnx.helper.get_attribute_value(each) for each in node.attribute}
    domain = _domain(node.domain)
    op = Op(node.op_type, domain, opsets.get(domain), len(outputs), device, attributes, captures)
    results = op(*(values[name] if name else None for name in (*node.input, *captures)))
    named = zip(outputs, results if len(outputs) > 1 else [results], strict=True)
    return {name: result for name, result in named if name}


def _domain(name: str) -> str:
    return "" if name == "ai.onnx" else name


def _named(names: Sequence[str], values: Sequence[Any]) -> tuple[Any, ...]:
    outputs: Any = onnx.backend.base.namedtupledict("Outputs", names)
    return outputs(*map(_to_numpy, values))  # type: ignore[no-any-return]


def _from_proto(value: Any) -> Any:
    if isinstance(value, list):
        return [_from_proto(item) for item in value]
    return onnx.numpy_helper.to_array(value) if isinstance(value, onnx.TensorProto) else value


def _to_numpy(value: Any) -> Any:
    if isinstance(value, list):
        return [_to_numpy(item) for item in value]
    return value.numpy() if isinstance(value, Tensor) else value
