"""`call` and `op`: any ONNX op by name, on inputs as users write them."""

from __future__ import annotations

import operator
from collections.abc import Hashable, Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np

from eagerops import _dtypes as dt
from eagerops._compiler import literals
from eagerops._compiler.call import Call
from eagerops._compiler.types import Type
from eagerops._core import placement
from eagerops._core.dispatch import dispatch
from eagerops._core.tensor import Tensor
from eagerops._dtypes import DType
from eagerops._errors import Error, InvalidTypeError
from eagerops._runtime.device import Device, DeviceLike, as_device

# A tensor, an array, a Python number, string or list, an OrtValue, a DLPack producer, or None.
TensorLike: TypeAlias = Any

_REMEMBERED_OPS = 2048
_SIMPLE = frozenset((int, bool, str, bytes, type(None), type))
_ops: dict[Hashable, Op] = {}


class Op:
    """An ONNX op with its attributes, ready to be called on inputs. Make one with `op`."""

    __slots__ = ("_arguments", "_call")

    def __init__(
        self,
        op_type: str,
        domain: str,
        opset: int | None,
        outputs: int | None,
        device: Device | None,
        attributes: Mapping[str, Any],
        captures: Sequence[str] = (),
    ) -> None:
        try:
            opset, outputs = (None if n is None else operator.index(n) for n in (opset, outputs))
        except TypeError:
            raise InvalidTypeError("opset and outputs are integers") from None
        if not (isinstance(op_type, str) and isinstance(domain, str)):
            raise InvalidTypeError("an op's name and domain are strings")
        on_cpu = {
            name: value.numpy() if isinstance(value, Tensor) else value
            for name, value in attributes.items()
        }
        self._call = Call(op_type, domain, opset, outputs, on_cpu, captures)
        self._call.device = device
        self._arguments = op_type, domain, opset, outputs, device, self._call.attributes

    def __call__(self, *inputs: Any) -> Any:
        for x in inputs:
            if type(x) is not Tensor:
                return dispatch(self._call, _operands(self._call, inputs))
        return dispatch(self._call, inputs)

    def __reduce__(self) -> tuple[Any, ...]:
        return Op, self._arguments

    def __repr__(self) -> str:
        op_type, domain, opset, outputs, device, attributes = self._arguments
        given = {"domain": domain or None, "opset": opset, "outputs": outputs, "device": device}
        shown = [
            f", {name}={value!r:.60}"
            for name, value in {**given, **attributes}.items()
            if value is not None
        ]
        return f"op({op_type!r}{''.join(shown)})"


def op(
    op_type: str,
    /,
    *,
    domain: str = "",
    opset: int | None = None,
    outputs: int | None = None,
    device: DeviceLike | None = None,
    **attributes: Any,
) -> Op:
    """An op to create once and call often. The arguments are those of `call`."""
    return find(op_type, domain, opset, outputs, device, attributes)


def call(
    op_type: str,
    /,
    *inputs: Any,
    domain: str = "",
    opset: int | None = None,
    outputs: int | None = None,
    device: DeviceLike | None = None,
    **attributes: Any,
) -> Any:
    """Run an op by name, with inputs by position and attributes by keyword.

    `opset` selects that version's meaning of the op; the default is the newest. `outputs` is a
    count; the default is the required outputs, and at least one. One output comes back bare,
    several as a tuple. The op runs where its tensors are, unless `device` says otherwise.
    """
    return find(op_type, domain, opset, outputs, device, attributes)(*inputs)


def invoke(
    op_type: str,
    inputs: Sequence[Any],
    device: DeviceLike | None,
    attributes: Mapping[str, Any] | None = None,
    outputs: int | None = None,
    domain: str = "",
) -> Any:
    """What the generated wrappers call."""
    if attributes or outputs is not None or device is not None:
        function = find(op_type, domain, None, outputs, device, attributes or {})._call
    elif (known := _ops.get(op_type)) is not None:
        function = known._call
    else:
        function = _ops.setdefault(op_type, find(op_type, domain, None, None, None, {}))._call
    for x in inputs:
        if type(x) is not Tensor:
            return dispatch(function, _operands(function, inputs))
    return dispatch(function, inputs)


def find(
    op_type: str,
    domain: str,
    opset: int | None,
    outputs: int | None,
    device: DeviceLike | None,
    attributes: Mapping[str, Any],
) -> Op:
    """The op, remembered if its attributes are small and cannot change."""
    chosen = None if device is None else as_device(device)
    key: list[Any] = [op_type, domain, opset, outputs, chosen]
    for name, value in attributes.items():
        kind = type(value)
        if kind in _SIMPLE or isinstance(value, np.dtype):
            key += name, kind, value
        elif kind is float:
            key += name, kind, value.hex()
        elif kind in (list, tuple) and len(value) <= 16 and {*map(type, value)} <= {int}:
            key += name, kind, tuple(value)
        else:
            return Op(op_type, domain, opset, outputs, chosen, attributes)
    try:
        return _ops[tuple(key)]
    except (KeyError, TypeError):
        pass
    made = Op(op_type, domain, opset, outputs, chosen, attributes)
    if len(_ops) >= _REMEMBERED_OPS:
        _ops.clear()
    _ops[tuple(key)] = made
    return made


def _operands(function: Call, inputs: Sequence[Any]) -> list[Tensor]:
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


def _converted(function: Call, given: list[Any]) -> list[Tensor]:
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
                python[position] = x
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
    operands = []
    for position, value in enumerate(values):
        if position in collections:
            sibling = values[1].dtype if function.name == "SequenceInsert" else None
            declared = function.declared_type(position)
            data, kind = _collection(collections[position], declared.dtype if declared else sibling)
            operands.append(placement.operand(data, kind, device))
        elif value is None:
            operands.append(placement.operand(None, _optional_type(function, position), device))
        else:
            operands.append(placement.moved(value, device))
    return operands


def _optional_type(function: Call, position: int) -> Type | None:
    """The type of a None that is an empty optional rather than an omitted input."""
    declared = function.declared_type(position)
    if declared and declared.optional:
        return declared
    if function.name in ("Identity", "OptionalGetElement") and position == 0:
        return Type(dt.float32, optional=True)
    return None


def _is_sequence(function: Call, position: int, value: Any) -> bool:
    if not isinstance(value, list | tuple) or function.schema is None:
        return False
    if declared := function.declared_type(position):
        return declared.container == "sequence"
    formal = function.schema.input(position)
    if not formal.takes_sequences:
        return False
    arrays = bool(value) and all(isinstance(item, Tensor | np.ndarray) for item in value)
    return arrays or not formal.dtypes


def _is_unspread(function: Call, position: int, value: Any) -> bool:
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
