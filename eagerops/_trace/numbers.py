"""Operations on lengths and other Python numbers, each as Python does it and as ONNX does."""

from __future__ import annotations

import itertools
import math
import operator
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from eagerops import _dtypes as dt
from eagerops._compiler.formulas import floor_quotient
from eagerops._compiler.graph import Graph
from eagerops._compiler.value import Value
from eagerops._core.access import lengths_of
from eagerops._core.tensor import Tensor, wrap
from eagerops._dtypes import Array, DType
from eagerops._runtime.device import Device

DTYPES: dict[type, DType] = {bool: dt.bool_, int: dt.int64, float: dt.float64}
PYTHON_TYPES: dict[DType, type] = {dtype: kind for kind, dtype in DTYPES.items()}


class NumberOp(NamedTuple):
    evaluate: Callable[..., Any]
    # Of the graph and a value for each input. A number is an int64, float64 or bool scalar there.
    build: Callable[..., Value]


def python_type_of(dtype: DType) -> type:
    return bool if dtype == dt.bool_ else int if dtype in dt.INTEGERS else float


def _item(g: Graph, x: Value) -> Value:
    single = g.Reshape(x, g.constant([], dt.int64)) if x.rank else x
    return single.astype(DTYPES[python_type_of(x.dtype)])


SHAPE = NumberOp(lengths_of, lambda g, x: g.Shape(x))
LENGTH = NumberOp(operator.getitem, lambda g, shape, axis: g.Gather(shape, axis))
ITEM = NumberOp(Tensor.item, _item)
SAME = NumberOp(lambda number: number, lambda g, number: number)


def _floor_divide(g: Graph, x: Value, y: Value) -> Value:
    return floor_quotient(g, x, y) if x.dtype == dt.int64 else g.Round((x - g.Mod(x, y)) / y)


def _whole(build: Callable[[Graph, Value], Value]) -> Callable[[Graph, Value], Value]:
    return lambda g, x: build(g, x).astype(dt.int64)


def _one_op(op_type: str) -> Callable[..., Value]:
    return lambda g, *operands: g.op(op_type, *operands)[0]


_BUILDS: dict[Callable[..., Any], Callable[..., Value]] = {
    operator.add: _one_op("Add"),
    operator.sub: _one_op("Sub"),
    operator.mul: _one_op("Mul"),
    operator.truediv: _one_op("Div"),
    operator.floordiv: _floor_divide,
    operator.mod: _one_op("Mod"),
    operator.pow: _one_op("Pow"),
    operator.neg: _one_op("Neg"),
    operator.abs: _one_op("Abs"),
    operator.and_: lambda g, x, y: x & y,
    operator.or_: lambda g, x, y: x | y,
    operator.xor: lambda g, x, y: x ^ y,
    operator.eq: _one_op("Equal"),
    operator.ne: lambda g, x, y: ~x.equals(y),
    operator.lt: _one_op("Less"),
    operator.le: _one_op("LessOrEqual"),
    operator.gt: _one_op("Greater"),
    operator.ge: _one_op("GreaterOrEqual"),
    max: _one_op("Max"),
    min: _one_op("Min"),
    round: _whole(_one_op("Round")),
    math.floor: _whole(_one_op("Floor")),
    math.ceil: _whole(_one_op("Ceil")),
    math.trunc: _whole(lambda g, x: x),
    int: lambda g, x: x,
    float: lambda g, x: x,
}


@cache
def arithmetic(function: Callable[..., Any], working: type) -> NumberOp:
    """Python's `function`, for which ONNX needs all operands to be of the `working` type."""
    build, dtype = _BUILDS[function], DTYPES[working]
    return NumberOp(function, lambda g, *operands: build(g, *(x.astype(dtype) for x in operands)))


def packing(template: Array, places: Sequence[int], device: Device) -> NumberOp:
    """Makes a tensor like `template`, with the inputs at these places of its flattened form."""
    dtype, shape, items = template.dtype, template.shape, template.ravel().tolist()

    def evaluate(*numbers: Any) -> Tensor:
        filled = items.copy()
        for place, number in zip(places, numbers, strict=True):
            filled[place] = number
        return wrap(dt.host_array(filled, dtype).reshape(shape), device)

    def build(g: Graph, *numbers: Value) -> Value:
        if not shape:
            return numbers[0].astype(dtype)
        given = dict(zip(places, numbers, strict=True))
        parts: list[Value] = []
        for is_given, run in itertools.groupby(range(len(items)), given.__contains__):
            if is_given:
                parts += [g.Unsqueeze(given[place].astype(dtype), [0]) for place in run]
            else:
                parts.append(g.constant(np.take(template, [*run])))
        vector = g.Concat(*parts, axis=0) if len(parts) > 1 else parts[0]
        return vector if len(shape) == 1 else g.Reshape(vector, list(shape))

    return NumberOp(evaluate, build)
