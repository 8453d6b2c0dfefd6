"""The dtypes and ranks of a node's outputs, found without running it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from eagerops._compiler.function import Function, new_graph
from eagerops._compiler.graph import Graph
from eagerops._compiler.input_class import UNKNOWN
from eagerops._compiler.target import Target
from eagerops._compiler.types import Type
from eagerops._compiler.value import Value
from eagerops._core import placement
from eagerops._core.access import element_count, signature_of, traced_of
from eagerops._core.tensor import Tensor
from eagerops._errors import Error, UnsupportedError
from eagerops._model import ModelCall
from eagerops._runtime.device import CPU
from eagerops._trace.graph import Variable
from eagerops._trace.symbols import Symbol

# Larger constants are neither shapes nor axes, so their values decide no rank.
_LARGEST_READ = 64


def outputs_of(action: Function | ModelCall, operands: Sequence[Any]) -> list[Variable] | None:
    """None where only a run can tell."""
    if isinstance(action, ModelCall):
        specs = [action.model.outputs[name] for name in action.outputs]
        # ORT gives an empty shape both for a scalar and for an unknown rank.
        types = [Type(spec.dtype, len(spec.shape) or None) for spec in specs]
        device = action.model.device
    else:
        types, device = _built_types(action, operands), placement.device_for(action, operands)
    variables = [
        Variable(each.dtype, each.rank, device)
        for each in types
        if each.dtype is not None and each.rank is not None and each.is_tensor
    ]
    return variables if types and len(variables) == len(types) else None


def _built_types(function: Function, operands: Sequence[Any]) -> list[Type]:
    target = Target(CPU, portable=True)
    types = [signature_of(x).type for x in operands]
    try:
        for opset in function.opsets(target, types):
            graph = new_graph(target, opset)
            try:
                results = function.build(graph, [_value(graph, x) for x in operands], UNKNOWN)
            except UnsupportedError:
                continue
            return [y.type for y in results]
    except Error as error:
        raise error._within(f"{function.name}({', '.join(map(str, types))})") from None
    return []


def _value(graph: Graph, x: Any) -> Value | None:
    if isinstance(symbol := traced_of(x), Symbol):
        return graph.input(symbol.variable.type)
    if not isinstance(x, Tensor):
        return None
    is_small = element_count(x) <= _LARGEST_READ
    return graph.constant(x.numpy()) if is_small else graph.input(Type(x.dtype, x.ndim))
