"""How an op runs for each dtype on a device, found by compiling a typical call."""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from typing import Any

import numpy as np
import onnx
from onnx import AttributeProto as Kind

from eagerops import _dtypes as dt
from eagerops._compiler.attributes import DTYPE_ATTRIBUTES
from eagerops._compiler.function import compile_for
from eagerops._compiler.input_class import SHORT
from eagerops._compiler.op_function import OpFunction
from eagerops._compiler.schemas import CONTROL_FLOW, Parameter, Schema
from eagerops._compiler.target import Target
from eagerops._compiler.types import Type
from eagerops._dtypes import DType
from eagerops._errors import DeviceError, Error, UnsupportedError
from eagerops._runtime.device import CPU, Device

_TYPICAL: dict[Any, Any] = {
    "direction": "LEFT",
    "equation": "ij->ji",
    "kernel_shape": (1, 1),
    "pooled_shape": (1, 1),
    Kind.INT: 1,
    Kind.FLOAT: 1.0,
    Kind.STRING: "a",
    Kind.INTS: (1,),
    Kind.FLOATS: (1.0,),
    Kind.STRINGS: ("a",),
}
_USUAL = (dt.float32, dt.int64, dt.int32, dt.uint8)
_RANKS = (4, 2, 3, 1, 0)


def survey(schema: Schema, device: Device) -> tuple[Parameter, dict[DType, str]]:
    """The op's main input or output, and the outcome for each dtype that it may have."""
    varied = [each for each in (*schema.inputs, *schema.outputs) if len(each.dtypes) > 1]
    main = next((each for each in varied if not each.shape_like), None)
    main = main or (varied or [*schema.inputs, *schema.outputs])[0]
    outcomes = {}
    for dtype in dt.ordered(main.dtypes):
        outcome = _outcome(schema, main, dtype, device)
        if outcome == "unsupported" and not device._is_cpu:
            on_cpu = _outcome(schema, main, dtype, CPU) in ("native", "lowered")
            outcome += " (runs on the CPU, with a warning)" * on_cpu
        outcomes[dtype] = outcome
    return main, outcomes


def _outcome(schema: Schema, main: Parameter, dtype: DType, device: Device) -> str:
    if schema.name in CONTROL_FLOW:
        return "as its body's ops are"
    attributes = {
        name: dtype
        if name in DTYPE_ATTRIBUTES and main not in schema.inputs
        else _TYPICAL.get(name, _TYPICAL.get(each.kind))
        for name, each in schema.attributes.items()
        if each.required or (name in DTYPE_ATTRIBUTES and main not in schema.inputs)
    }
    if schema.name in ("Constant", "ConstantOfShape"):
        attributes["value"] = np.full(1, "" if dtype == dt.string else 1, dtype)
    outputs = 2 if schema.name == "Split" else None
    for types in _typical_inputs(schema, main, dtype):
        try:
            call = OpFunction(schema.name, schema.domain, None, outputs, attributes)
            # A short input, and all axes for an integer reduction.
            typical = SHORT._replace(axes=(), short_mask=False)
            model = compile_for(Target(device), call, types, typical)
        except UnsupportedError:
            return "unsupported"
        except (DeviceError, MemoryError):
            raise
        except Error:
            continue  # Not the ranks that this op takes.
        return "native" if _is_just(model.graph, schema.name) else "lowered"
    return "depends on its attributes and other inputs"


def _is_just(graph: onnx.GraphProto, op_type: str) -> bool:
    return [node.op_type for node in graph.node] in ([op_type], ["Identity"])


def _typical_inputs(schema: Schema, main: Parameter, dtype: DType) -> Iterator[list[Type]]:
    required = schema.inputs[: schema.min_inputs]
    if schema.name == "Resize":
        yield [Type(dtype, 4), None, Type(dt.float32, 1)]  # type: ignore[list-item]
    choices = []
    for each in required:
        usual = next((other for other in _USUAL if other in each.dtypes), None)
        own = (
            dtype
            if each.type_variable == main.type_variable
            else usual or next(iter(each.dtypes), dtype)
        )
        if not each.dtypes:
            choices.append([Type(dtype, None, "sequence")])
        else:
            ranks = (1, 0) if each.shape_like else _RANKS
            choices.append([Type(own, rank) for rank in ranks])
    yield from map(list, itertools.islice(itertools.product(*choices), 700))
