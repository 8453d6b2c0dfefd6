"""`export`: a traced function, and the models that it calls, as one plain ONNX model."""

from __future__ import annotations

import inspect
import os
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import onnx

from eagerops._compiler import schemas
from eagerops._compiler.function import OPSETS, new_graph
from eagerops._compiler.graph import Graph, names_used
from eagerops._compiler.target import Target, model_of
from eagerops._compiler.value import Value
from eagerops._errors import InvalidTypeError, InvalidValueError, MissingFileError, UnsupportedError
from eagerops._model import Model, ModelCall
from eagerops._runtime.device import CPU
from eagerops._trace import segment, trees
from eagerops._trace.fuse import as_tensors
from eagerops._trace.inline import Part
from eagerops._trace.trace import Trace, trace

_OLDEST_OPSET = 13
# Protobuf's limit is 2 GiB; this leaves room for the graph.
LARGEST_SINGLE_FILE = 2**31 - 2**26


def export(
    function: Callable[..., Any],
    /,
    *args: Any,
    path: str | os.PathLike[str] | None = None,
    opset: int | None = None,
    **kwargs: Any,
) -> onnx.ModelProto:
    """`function` as a standard model, traced on these example arguments.

    Inputs are named after its parameters, and their dimensions are dynamic unless it reads them.
    Models that it calls are inlined. With `path` the model is saved too; weights of more than
    2 GB then go to `path` + ".data".
    """
    if opset is not None and opset not in range(_OLDEST_OPSET, schemas.NEWEST + 1):
        raise InvalidValueError(
            f"opset must be from {_OLDEST_OPSET} to {schemas.NEWEST}, not {opset!r}"
        )
    if path is not None and Path(path).is_dir():
        raise InvalidValueError(f"{path} is a folder; name a file in it")
    if path is not None and not Path(path).parent.is_dir():
        raise MissingFileError(f"there is no folder {Path(path).parent}")
    leaves: list[Any] = []
    structure = trees.flatten((args, kwargs), leaves)
    input_names = _input_names(function, args, kwargs)
    traced = trace(function, structure, as_tensors(leaves))
    models = dict.fromkeys(
        s.action.model for s in traced.tape.steps if isinstance(s.action, ModelCall)
    )
    parts = {model: Part.of(model, number) for number, model in enumerate(models)}
    newest = max((part.opset for part in parts.values()), default=0)
    refusals = []
    for candidate in [opset] if opset else sorted(OPSETS, key=lambda each: each < newest):
        graph = new_graph(Target(CPU), candidate)
        graph.opset_is_fixed = opset is not None
        try:
            model = _build(graph, traced, input_names, parts)
            break
        except UnsupportedError as error:
            refusals.append(error._within(f"cannot export at opset {candidate}"))
    else:
        hint = "; leave out opset= to have one chosen" if opset else ""
        raise type(refusals[0])(f"{refusals[0]}{hint}")
    model.graph.name = getattr(function, "__name__", "function")
    size = model.ByteSize() + _add_weights(model, parts)
    if path is not None:
        _save(model, Path(path), external=size > LARGEST_SINGLE_FILE)
    elif size > LARGEST_SINGLE_FILE:
        raise InvalidValueError("the weights exceed 2 GB, so they need a file; pass path=")
    return model


def _input_names(
    function: Callable[..., Any], args: Sequence[Any], kwargs: dict[str, Any]
) -> list[str]:
    try:
        signature = inspect.signature(function)
        signature.bind(*args, **kwargs)
    except TypeError as error:
        raise InvalidTypeError(f"the examples do not fit the function: {error}") from None
    named = {**signature.bind_partial(*args).arguments, **kwargs}
    return [".".join(path) for path in trees.paths(trees.flatten(named, []))]


def _output_names(traced: Trace, taken: Sequence[str]) -> list[str]:
    for value in trees.constants(traced.structure):
        if value is not None:
            raise InvalidTypeError(f"a model gives only tensors, but the function gives {value!r}")
    names: list[str] = []
    for path in trees.paths(traced.structure):
        name = ".".join(path if path and not path[0].isdigit() else ("output", *path))
        while name in (*taken, *names):
            name += "_output"
        names.append(name)
    if not names:
        raise InvalidValueError("the function returns no tensor")
    return names


def _build(
    graph: Graph, traced: Trace, names: list[str], parts: dict[Model, Part]
) -> onnx.ModelProto:
    tape = traced.tape
    values = {slot: graph.input(tape.types[slot], name) for slot, name in enumerate(names)}
    for step in tape.steps:
        if isinstance(step.action, ModelCall):
            inputs: Any = segment.operands(graph, step, values)
            results = parts[step.action.model].inline(graph, step.action, inputs)
            for slot, value in zip(step.outputs, results, strict=True):
                values[slot] = value.known_as(tape.types[slot])
        else:
            segment.emit(graph, tape, step, values)
    output_names = _output_names(traced, names)
    outputs = [values[slot] for slot in traced.outputs[: len(output_names)]]
    later = {(values[slot], axis): n for (slot, axis), n in tape.pins.items() if slot >= len(names)}
    if later:
        outputs = _failing_unless(graph, later, outputs)
    model = model_of(graph.finish(outputs, output_names), graph.opsets)
    for slot, declared in enumerate(model.graph.input):
        for axis, dimension in enumerate(declared.type.tensor_type.shape.dim):
            if (slot, axis) in tape.pins:
                dimension.dim_value = tape.pins[slot, axis]
            else:
                dimension.dim_param = f"{declared.name}_{axis}"
    model.ir_version = onnx.helper.find_min_ir_version_for(model.opset_import, ignore_unknown=True)
    model.producer_name = "eagerops"
    return model


def _failing_unless(
    g: Graph, pins: dict[tuple[Value, int], int], outputs: list[Value]
) -> list[Value]:
    """ONNX has no assertion, but one element cannot be reshaped into more."""
    gaps = [abs(g.size_of(value, axis) - length) for (value, axis), length in pins.items()]
    zero = g.Reshape(g.constant([0]), sum(gaps, g.constant([1])))
    return [g.Gather(g.Unsqueeze(y, [0]), g.Gather(zero, 0)) for y in outputs]


def _add_weights(model: onnx.ModelProto, parts: dict[Model, Part]) -> int:
    used = {name for node in model.graph.node for name in names_used(node)}
    size = 0
    for part in parts.values():
        for tensor in part.weights:
            if part.weight_name(tensor.name) in used:
                copy = model.graph.initializer.add(dims=tensor.dims, data_type=tensor.data_type)
                copy.name, copy.raw_data = part.weight_name(tensor.name), tensor.raw_data
                size += len(tensor.raw_data)
    return size


def _save(model: onnx.ModelProto, path: Path, external: bool) -> None:
    """Into a folder beside `path` first, so that a failure leaves an existing file as it was."""
    with tempfile.TemporaryDirectory(dir=path.parent) as folder:
        draft, data = Path(folder, path.name), f"{path.name}.data"
        onnx.save_model(model, draft, "protobuf", save_as_external_data=external, location=data)
        if external:
            Path(folder, data).replace(path.with_name(data))
        draft.replace(path)
