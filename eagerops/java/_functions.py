"""What Java can call: the public functions of eagerops, and these adapters around the rest."""

from __future__ import annotations

import contextlib
import ctypes
import math
import warnings
import weakref
from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache
from typing import Any, TypeAlias

import numpy as np
import onnx

import eagerops as eo
from eagerops import _dtypes as dt
from eagerops import generation
from eagerops._array import assignment, indexing
from eagerops._compiler import schemas
from eagerops._core.tensor import Tensor, describe
from eagerops._dtypes import Array, DType
from eagerops._errors import InvalidTypeError, InvalidValueError, suggestion
from eagerops._runtime import lifecycle
from eagerops.generation import Pipeline
from eagerops.java._wire import hold

Named: TypeAlias = Mapping[str, Any]

_PROTOS: dict[int, Any] = {
    onnx.AttributeProto.GRAPH: onnx.GraphProto,
    onnx.AttributeProto.SPARSE_TENSOR: onnx.SparseTensorProto,
    onnx.AttributeProto.TYPE_PROTO: onnx.TypeProto,
}
_adapters: dict[str, Callable[..., Any]] = {}
_returned_loans: deque[int] = deque()


def find(signature: str) -> Callable[..., Any]:
    """The function for "sum", or for "sum:keepdims", whose last argument is that keyword."""
    name, *keywords = signature.split(":")
    if name not in _adapters and name not in eo.__all__:
        raise InvalidValueError(f"there is no function {name!r}{suggestion(name, eo.__all__)}")
    function: Callable[..., Any] = _adapters.get(name) or getattr(eo, name)
    count = len(keywords)
    if not count:
        return function
    return lambda *given: function(
        *given[:-count], **dict(zip(keywords, given[-count:], strict=True))
    )


def adapter(function: Callable[..., Any]) -> Callable[..., Any]:
    _adapters[function.__name__] = function
    return function


_adapters.update(
    assigned=assignment.assigned,
    attribute=getattr,
    describe=describe,
    index=indexing.read,
    reorder=generation.Decoder.reorder,
    repr=repr,
    step=generation.Decoder.step,
    to=Tensor.to,
)


@adapter
def nothing() -> None:
    """A call that only carries releases."""


@adapter
def from_bytes(data: bytes, dtype: DType, shape: tuple[int, ...]) -> Tensor:
    return _tensor_over(np.frombuffer(data, dtype).reshape(shape).copy())


@adapter
def from_strings(texts: Sequence[str], shape: tuple[int, ...]) -> Tensor:
    return eo.asarray(np.array(texts, object).reshape(shape))


@adapter
def from_loan(
    loan: int, address: int, dtype: DType, swapped: bool, shape: tuple[int, ...]
) -> Tensor:
    """A tensor over a direct buffer, which Java keeps alive until no array uses it any more."""
    memory = (ctypes.c_char * (math.prod(shape) * dtype.itemsize)).from_address(address)
    weakref.finalize(memory, _returned_loans.append, loan)
    array = np.frombuffer(memoryview(memory), dtype).reshape(shape)
    array.flags.writeable = False
    return _tensor_over(array.byteswap() if swapped else array)


def _tensor_over(array: Any) -> Tensor:
    # ORT takes a bool to be 0 or 1, and Java's bytes may be anything.
    return eo.asarray(array.view(np.uint8)) != 0 if array.dtype == bool else eo.asarray(array)


@adapter
def returned_loans() -> list[int]:
    loans = []
    with contextlib.suppress(IndexError):  # Other threads take from it too.
        while True:
            loans.append(_returned_loans.popleft())
    return loans


@adapter
def blank(dtype: DType, shape: tuple[int, ...]) -> tuple[Array, int]:
    """An array for Java to fill, and its address."""
    array = np.empty(shape, dtype)
    return array, array.ctypes.data


@adapter
def to_bytes(x: Tensor, dtype: DType) -> bytes:
    return _values(x, dtype).tobytes()


@adapter
def to_memory(x: Tensor, dtype: DType) -> tuple[Array, int]:
    """An array for Java to read, and its address."""
    array = np.asarray(_values(x, dtype), order="C")
    return array, array.ctypes.data


@adapter
def to_strings(x: Tensor) -> Any:
    return _values(x, dt.string).ravel().tolist()


def _values(x: Tensor, dtype: DType) -> Array:
    """The values in `dtype`, if that changes none of them."""
    array = x.numpy()
    if x.dtype == dtype:
        return array
    if (x.dtype, dtype) == (dt.uint8, dt.int8):  # Java's bytes stand for both.
        return array.view(dtype)
    if x.dtype in dt.INTEGERS and dtype in dt.INTEGERS:
        return dt.exact_integers(array, dtype)
    if dtype in (dt.FLOATS if x.dtype in dt.FLOATS else dt.FLOATS | dt.INTEGERS) and (
        x.dtype == dt.bool_ or dt.bits(x.dtype) < dt.bits(dtype)
    ):
        return array.astype(dtype)
    raise InvalidTypeError(
        f"{describe(x)} cannot be read as {dt.name_of(dtype)} without loss; cast it first"
    )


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


@adapter
def make_decoder(
    model: eo.Model, with_past: eo.Model | None, inputs: Named, names: Mapping[str, str]
) -> generation.Decoder:
    return generation.Decoder(model, with_past, names=names, **inputs)


@adapter
def load_pipeline(folder: str, device: eo.Device | None, variant: str | None) -> Pipeline:
    return generation.load(folder, device=device, variant=variant or "")


@adapter
def start(pipeline: Pipeline, inputs: Named) -> generation.Decoder:
    return pipeline.start(**inputs)


@adapter
def generate(pipeline: Pipeline, inputs: Named, options: Named) -> Any:
    if options.get("return_dict_in_generate"):
        raise InvalidValueError("for return_dict_in_generate, call generateWithScores")
    return pipeline.generate(**inputs, **options)


@adapter
def generate_with_scores(pipeline: Pipeline, inputs: Named, options: Named) -> Any:
    result = pipeline.generate(**inputs, **{**options, "return_dict_in_generate": True})
    return result.sequences, result.sequences_scores, [*(result.scores or ())]


@adapter
def stream(pipeline: Pipeline, inputs: Named, options: Named) -> Iterator[Tensor]:
    return pipeline.stream(**inputs, **options)


@adapter
def next_tokens(steps: Iterator[Tensor]) -> Any:
    tokens = next(steps, None)
    return None if tokens is None else tokens.tolist()


@adapter
def keep_thread_state() -> None:
    """Python builds and destroys a state for each call from a Java thread, unless it is held."""
    ctypes.pythonapi.PyGILState_Ensure()


@adapter
def leave_ort() -> None:
    """Stop every run and keep other threads out, as Python's own exit would have."""
    lifecycle.stop_for_exit()


def warn_as_a_library() -> None:
    """In a Java program, the Python line that a warning came from means nothing."""
    warnings.formatwarning = lambda message, *_, **__: f"eagerops: {message}\n"
