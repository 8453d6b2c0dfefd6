"""An op's inputs as users write them, turned into operands."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from eagerops import _dtypes as dt
from eagerops._compiler import literals
from eagerops._compiler.op_function import OpFunction
from eagerops._compiler.types import Type
from eagerops._core import placement, symbolic
from eagerops._core.operand import NonTensor, Operand
from eagerops._core.tensor import Tensor
from eagerops._dtypes import DType
from eagerops._errors import Error, InvalidTypeError


def operands_for(function: OpFunction, inputs: Sequence[Any]) -> list[Operand]:
    given = list(inputs)
    while given and given[-1] is None and _optional_type(function, len(given) - 1) is None:
        given.pop()
    if all(type(x) is Tensor for x in given):
        return given
    try:
        function.check_count(len(given))
        return _converted(function, given)
    except Error as error:
        raise error._within(function.name) from None


def _converted(function: OpFunction, given: list[Any]) -> list[Operand]:
    values: list[Any] = [None] * len(given)
    python, collections = {}, {}
    for position, x in enumerate(given):
        if isinstance(x, dict) or _is_sequence(function, position, x):
            collections[position] = x
        elif _is_unspread(function, position, x):
            raise InvalidTypeError("it takes each tensor as an input of its own; write *tensors")
        elif x is not None:
            values[position] = placement.typed_value(x)
            if values[position] is None:
                python[position] = symbolic.with_zeros(x) if symbolic.has_symbols(x) else x
    items = [item for x in collections.values() for item in x]
    device = placement.device_for(function, values + items)
    dtypes = [None if value is None else value.dtype for value in values]
    for position, value in python.items():
        if declared := function.declared_type(position):
            values[position] = dt.host_array(value, declared.dtype)
    undeclared = {position: x for position, x in python.items() if values[position] is None}
    if undeclared:
        arrays = literals.arrays_for(function.schema, undeclared, dtypes)
        values = [arrays.get(position, value) for position, value in enumerate(values)]
    operands: list[Operand] = []
    for position, value in enumerate(values):
        if position in collections:
            sibling = values[1].dtype if function.name == "SequenceInsert" else None
            declared = function.declared_type(position)
            data, kind = _collection(collections[position], declared.dtype if declared else sibling)
            operands.append(NonTensor(data, kind, device))
        elif position in python and symbolic.has_symbols(x := given[position]):
            as_vector = value.ndim and not isinstance(x, list | tuple)
            operands.append(symbolic.tensor_from([x] if as_vector else x, value.dtype, device))
        elif value is None:
            operands.append(NonTensor(None, _optional_type(function, position), device))
        else:
            operands.append(placement.moved(value, device))
    return operands


def _optional_type(function: OpFunction, position: int) -> Type | None:
    """The type of a None that is an empty optional rather than an omitted input."""
    declared = function.declared_type(position)
    if declared and declared.optional:
        return declared
    if function.name in ("Identity", "OptionalGetElement") and position == 0:
        return Type(dt.float32, optional=True)
    return None


def _is_sequence(function: OpFunction, position: int, value: Any) -> bool:
    if not isinstance(value, list | tuple) or function.schema is None:
        return False
    if declared := function.declared_type(position):
        return declared.container == "sequence"
    formal = function.schema.input(position)
    if not formal.takes_sequences:
        return False
    arrays = bool(value) and all(isinstance(item, Tensor | np.ndarray) for item in value)
    return arrays or not formal.dtypes


def _is_unspread(function: OpFunction, position: int, value: Any) -> bool:
    if not isinstance(value, list | tuple) or function.schema is None:
        return False
    has_arrays = any(isinstance(item, Tensor | np.ndarray) and item.ndim for item in value)
    return has_arrays and function.schema.input(position).variadic


def _collection(value: Any, dtype_if_empty: DType | None) -> tuple[Any, Type]:
    if isinstance(value, dict):
        keys, values = dt.host_array([*value]), dt.host_array([*value.values()])
        # ORT's maps hold float32 values, and it converts Python floats to those.
        dtype = dt.float32 if values.dtype == dt.float64 else values.dtype
        return value, Type(dtype, None, "map", key_dtype=keys.dtype)
    arrays = [x.numpy() if isinstance(x, Tensor) else dt.host_array(x) for x in value]
    dtypes = {array.dtype for array in arrays} or {dtype_if_empty or dt.float32}
    if len(dtypes) > 1:
        raise InvalidTypeError(f"a sequence has one dtype, not {dt.names_of(dtypes)}")
    # ORT reads a sequence's arrays as if they were contiguous.
    return [np.asarray(array, order="C") for array in arrays], Type(dtypes.pop(), None, "sequence")
