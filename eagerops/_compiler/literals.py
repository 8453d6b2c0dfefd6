"""The dtype and rank that a Python number, string or list takes as an op's input."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from eagerops import _dtypes as dt
from eagerops._compiler.schemas import Parameter, Schema
from eagerops._dtypes import Array, DType
from eagerops._errors import InvalidTypeError

# Tried in order, for each kind of Python value, when no other input settles the dtype.
_PREFERRED = {
    "b": (dt.bool_, dt.int64, dt.int32, dt.float32),
    "i": (dt.int64, dt.int32, dt.uint64, dt.float64, dt.float32, dt.uint8, dt.bool_),
    "u": (dt.uint64, dt.int64, dt.float64, dt.float32),
    "f": (dt.float64, dt.float32),
    "O": (dt.string,),
}
_OF_PYTHON_VALUES = frozenset((dt.bool_, dt.int64, dt.uint64, dt.float64, dt.string))


def arrays_for(
    schema: Schema | None, literals: dict[int, Any], dtypes: Sequence[DType | None]
) -> dict[int, Array]:
    """Arrays for the `literals`, by position. `dtypes` are those of the other inputs."""
    natural = {position: _natural(value) for position, value in literals.items()}
    if schema is None:
        return natural
    bound: dict[str, DType] = {}
    for position, dtype in enumerate(dtypes):
        if dtype is not None and schema.input(position).homogeneous:
            bound.setdefault(schema.input(position).type_variable, dtype)
    arrays = {}
    # Floats choose first, so that Range(0, 1, 0.25) is a range of floats.
    for position in sorted(natural, key=lambda position: natural[position].dtype.kind != "f"):
        parameter, array = schema.input(position), natural[position]
        dtype = bound.get(parameter.type_variable)
        if dtype is None:
            dtype = _free_choice(schema, parameter, array, dtypes)
            if parameter.homogeneous:
                bound[parameter.type_variable] = dtype
        if array.dtype != dtype:
            array = _converted(literals[position], array, dtype, parameter.name)
        arrays[position] = array.reshape(1) if parameter.vector and not array.ndim else array
    return arrays


def _natural(value: Any) -> Array:
    if type(value) is int and value.bit_length() > 64:
        return dt.host_array(value, dt.float64)  # Only a float can hold it.
    return dt.host_array(value)


def _free_choice(
    schema: Schema, parameter: Parameter, array: Array, dtypes: Sequence[DType | None]
) -> DType:
    if array.dtype not in _OF_PYTHON_VALUES and array.dtype in parameter.dtypes:
        return array.dtype  # The list's items have a dtype of their own.
    # Beside float32 tensors, 0.5 is float32 too: a device may have no float64.
    if array.dtype.kind == "f" or (schema.name == "Pow" and parameter.name == "Y"):
        for dtype in dtypes:
            if dtype in dt.FLOATS and dtype in parameter.dtypes and array.size:
                return (
                    dt.float32 if dtype.itemsize < 4 and dt.float32 in parameter.dtypes else dtype
                )
    preferred = _PREFERRED.get(array.dtype.kind, (array.dtype,))
    choices = (*preferred, *reversed(dt.ordered(parameter.dtypes)))
    return next((dtype for dtype in choices if dtype in parameter.dtypes), array.dtype)


def _converted(value: Any, array: Array, dtype: DType, name: str) -> Array:
    if not array.size:
        return array.astype(dtype)
    if array.dtype in dt.COMPLEX and dtype not in dt.COMPLEX:
        raise InvalidTypeError(f"input {name!r} is {dt.name_of(dtype)}, and cannot be complex")
    if dtype in dt.INEXACT and array.dtype != dt.string:
        with np.errstate(over="ignore"):
            return array.astype(dtype)
    if dtype in dt.INTEGERS and array.dtype != dt.string:
        # NumPy reads [1, 2**63] as floats, so integers are taken from the original.
        items = np.asarray(value, object) if array.dtype.kind == "f" else array
        if items is array or all(isinstance(item, int | np.integer) for item in items.flat):
            return dt.exact_integers(items, dtype)
    if dtype == dt.bool_ and array.dtype.kind == "i" and np.isin(array, (0, 1)).all():
        return array.astype(dtype)
    raise InvalidTypeError(
        f"input {name!r} is {dt.name_of(dtype)}, which cannot hold {value!r:.60}; cast explicitly"
    )
