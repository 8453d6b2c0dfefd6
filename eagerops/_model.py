"""Loaded models, which take and give tensors."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from types import MappingProxyType
from typing import Any, NamedTuple

import numpy as np
import onnx

from eagerops import _dtypes as dt
from eagerops._array import asarray, astype
from eagerops._core import placement
from eagerops._core.access import data_of, signature_of
from eagerops._core.recording import observers
from eagerops._core.symbolic import has_symbols, recorder_among
from eagerops._core.tensor import Tensor, wrap
from eagerops._core.user_code import warn
from eagerops._dtypes import DType
from eagerops._errors import (
    DeviceError,
    Error,
    FallbackWarning,
    InvalidTypeError,
    InvalidValueError,
    listed,
    suggestion,
)
from eagerops._outputs import Outputs
from eagerops._runtime import binding, discovery, events
from eagerops._runtime.cache import check_threads
from eagerops._runtime.device import Device, DeviceLike, as_device, chosen_or_default
from eagerops._runtime.edited_source import Edit, EditedSource
from eagerops._runtime.exchange import InferenceSession, is_session
from eagerops._runtime.memory import on_host
from eagerops._runtime.model_files import open_model
from eagerops._runtime.model_source import ModelSource, changed
from eagerops._runtime.pool import limits
from eagerops._runtime.session import Session
from eagerops._typing import Input


class Spec(NamedTuple):
    """The declared type of a model's input or output.

    Attributes:
        dtype: The dtype, or None for a sequence, a map or an optional.
        shape: For each axis a fixed length, the name of a dynamic one, or None if it has neither.
    """

    dtype: DType | None
    # Not a union, which would flag a program that knows which of its model's lengths are fixed.
    shape: tuple[Any, ...]

    def __str__(self) -> str:
        lengths = ", ".join("?" if length is None else str(length) for length in self.shape)
        return "not a tensor" if self.dtype is None else f"{dt.name_of(self.dtype)}[{lengths}]"


class Model:
    """An ONNX model on a device. Make one with `load`, and call it as a function.

    A fused or exported function can call it too.

    Examples:
        >>> model = eo.load(eo.export(lambda x, y: {"total": x + y}, eo.ones(2), eo.ones(2)))
        >>> model([1, 2], y=[10, 20])["total"]
        Tensor([11., 22.], dtype=float64)
    """

    def __init__(
        self,
        session: Session,
        device: Device,
        name: str,
        origin: ModelSource | None,
        threads: int | None = None,
    ) -> None:
        self._session, self._device, self._name = session, device, name
        self._origin, self._threads = origin, threads
        loaded = session.ort_session
        self._inputs, self._outputs = _specs(loaded.get_inputs()), _specs(loaded.get_outputs())
        self._accepted = {**_specs(loaded.get_overridable_initializers()), **self._inputs}
        self._required = {x.name for x in loaded.get_inputs() if not x.type.startswith("optional")}

    @property
    def inputs(self) -> Mapping[str, Spec]:
        """The `dtype` and `shape` of each input, by name and in the model's order.

        This is a session's `get_inputs()`.

        Examples:
            >>> model = eo.load(eo.export(lambda ids: ids + 1, eo.arange(3)))
            >>> {name: spec.dtype for name, spec in model.inputs.items()}
            {'ids': dtype('int64')}
        """
        return MappingProxyType(self._inputs)

    @property
    def outputs(self) -> Mapping[str, Spec]:
        """The `dtype` and `shape` of each output, by name and in the model's order."""
        return MappingProxyType(self._outputs)

    @property
    def device(self) -> Device:
        """Where the model runs, and where its outputs are. To change it, load the model again."""
        return self._device

    @property
    def session(self) -> InferenceSession:
        """The ORT session, for its metadata and its effective options."""
        return self._session.ort_session

    def cpu_nodes(self) -> list[tuple[str, str]]:
        """The name and op of each node that runs on the CPU, after ORT's optimizations.

        On another device these are the nodes that its provider did not take, and each may cost a
        copy.

        Examples:
            >>> model = eo.load(eo.export(lambda x: -x, eo.ones(2)), "cpu")
            >>> [op for name, op in model.cpu_nodes()]
            ['Neg']
        """
        return [(name, op) for name, op, on_cpu in self._session.placement() if on_cpu]

    def __call__(self, /, *ordered: Input, **named: Input) -> Outputs:
        """Run the model, and give every output.

        An input is cast to its declared dtype within its kind, so float64 serves for float32, but a
        float for an integer is an error. Host tensors and arrays are copied to the model's device.

        Args:
            *ordered: The first inputs, in the model's order.
            **named: The other inputs, by name.

        Returns:
            A mapping of the outputs, even if there is only one.
        """
        leading = dict(zip(self._inputs, ordered, strict=False))
        if len(leading) < len(ordered) or not leading.keys().isdisjoint(named):
            raise self._refusal("there are too many inputs by position")
        return self.run({**leading, **named})

    def run(self, inputs: Mapping[str, Input], outputs: Sequence[str] | None = None) -> Outputs:
        """Run the model on a dict of inputs, whose names need not be Python identifiers.

        The arguments are in the opposite order to a session's: `session.run(None, feeds)` is
        `model.run(feeds)`.

        Args:
            inputs: Each input by name. They are cast and copied as in a call.
            outputs: The names of the outputs to give; by default, all.

        Examples:
            >>> model = eo.load(eo.export(lambda x: {"twice": x * 2, "half": x / 2}, eo.ones(2)))
            >>> model.run({"x": [1, 2]}, ["half"])
            Outputs(half: float64[2])
        """
        if not isinstance(inputs, Mapping):
            if isinstance(outputs, Mapping):
                raise self._refusal("unlike a session, it has the inputs first: model.run(feeds)")
            raise self._refusal(f"inputs are a dict by name, not {type(inputs).__name__}")
        names = self._selected(outputs)
        if not self._required <= inputs.keys() <= self._accepted.keys():
            raise self._wrong_names(inputs)
        if observers:
            return self._record_or_time(inputs, names)
        return self._run(inputs, names)

    def _record_or_time(self, inputs: Mapping[str, Any], names: list[str]) -> Outputs:
        if recorder := recorder_among(inputs.values()):
            operands = [self._traceable(name, value) for name, value in inputs.items()]
            call = ModelCall(self, tuple(inputs), tuple(names))
            return Outputs(dict(zip(names, recorder.record(call, operands), strict=True)))
        with events.span(self._name, str(self._device)):
            return self._run(inputs, names)

    def _traceable(self, name: str, value: Any) -> Tensor:
        if has_symbols(value):  # Each run converts it, and so checks that its integers fit.
            return value if isinstance(value, Tensor) else asarray(value, device=self._device)
        return wrap(self._converted(name, value), self._device)

    def _overwriting(self, overwritten: Mapping[tuple[str, str], Tensor]) -> Model:
        """This model with a tensor for each pair of an input and an output, which is both.

        No user may see those tensors, and their kernels must allow it.
        """
        twin = object.__new__(Model)
        vars(twin).update(vars(self))
        twin._session = self._session.overwriting({k: data_of(x) for k, x in overwritten.items()})
        twin._required = self._required - {name for name, _ in overwritten}
        return twin

    def _run(self, inputs: Mapping[str, Any], names: list[str]) -> Outputs:
        device = self._device
        feeds = {}
        for name, value in inputs.items():
            # Signatures are shared, so this is two comparisons by identity.
            given = signature_of(value) if type(value) is Tensor else None
            if given and given.device is device and given.dtype is self._accepted[name].dtype:
                feeds[name] = data_of(value)
            else:
                feeds[name] = self._converted(name, value)
        try:
            results = self._session.run(names, feeds)
        except Error as error:
            raise self._explained(feeds, error) from None
        return Outputs(
            {name: placement.result(y, device) for name, y in zip(names, results, strict=True)}
        )

    def __reduce__(self) -> tuple[Any, ...]:
        source = self._source()
        source.require_unchanged()
        return _load_again, (source.content, source.digest, self._device, self._threads)

    def __repr__(self) -> str:
        signature = f"{listed(self._inputs)} -> {listed(self._outputs)}"
        return f"Model({self._name}: {signature}, on {self._device})"

    def _source(self) -> ModelSource:
        if self._origin is None:
            raise InvalidValueError(f"{self._name} has no file or bytes to be made from again")
        return self._origin

    def _selected(self, outputs: Sequence[str] | None) -> list[str]:
        if outputs is None:
            return [*self._outputs]
        names = [outputs] if isinstance(outputs, str) else [*dict.fromkeys(outputs)]
        for name in names or [""]:
            if name not in self._outputs:
                hint = suggestion(str(name), self._outputs) or f"; it gives {listed(self._outputs)}"
                raise InvalidValueError(f"{self._name}: there is no output {name!r}{hint}")
        return names

    def _converted(self, name: str, value: Any) -> Any:
        dtype = self._accepted[name].dtype
        try:
            if value is None and name not in self._required:
                return None
            if dtype is None:
                return _collection(value)
            if isinstance(value, Mapping):
                raise InvalidTypeError(
                    f"it is one tensor, not {type(value).__name__}; model.run takes inputs by name"
                )
            typed = placement.typed_value(value)
            if typed is None:
                typed = dt.host_array(value)
            if isinstance(typed, Tensor):
                placement.common_device([typed], self._device)
            return _cast(typed, dtype)
        except Error as error:
            raise error._within(f"{self._name}: input {name!r}") from None

    def _wrong_names(self, inputs: Mapping[str, Any]) -> Error:
        for name in inputs:
            if name not in self._accepted:
                hint = suggestion(str(name), self._accepted).rstrip("?")
                return self._refusal(f"there is no input {name!r}{hint}")
        missing = [name for name in self._inputs if name in self._required and name not in inputs]
        return self._refusal(f"missing {listed(missing)}")

    def _explained(self, feeds: Mapping[str, Any], error: Error) -> Error:
        shapes = {name: data.shape for name, data in feeds.items() if hasattr(data, "shape")}
        for name, shape in shapes.items():
            declared = self._accepted[name].shape
            fits = len(shape) == len(declared) and all(
                length == wanted or not isinstance(wanted, int)
                for length, wanted in zip(shape, declared, strict=True)
            )
            if declared and not fits:
                return self._refusal(f"input {name!r} has the shape {list(shape)}")
        given = listed([f"{name}={list(shape)}" for name, shape in shapes.items()])
        return error._within(f"{self._name}({given})")

    def _refusal(self, cause: str) -> Error:
        takes = listed([f"{name}: {spec}" for name, spec in self._inputs.items()])
        return InvalidValueError(f"{self._name}: {cause}. It takes {takes}")


class ModelCall(NamedTuple):
    """A model run, as a step of a trace."""

    model: Model
    inputs: tuple[str, ...]
    outputs: tuple[str, ...]

    @property
    def dtypes(self) -> list[Any]:
        return [self.model._accepted[name].dtype for name in self.inputs]

    def run(self, values: Sequence[Tensor]) -> tuple[Tensor, ...]:
        named = dict(zip(self.inputs, values, strict=True))
        return tuple(self.model.run(named, self.outputs).values())


def load(
    source: str | os.PathLike[str] | bytes | onnx.ModelProto | InferenceSession,
    /,
    device: DeviceLike | None = None,
    *,
    threads: int | None = None,
) -> Model:
    """An ONNX model, ready to be called.

    This is not NumPy's `load`, which `eagerops.numpy` has.

    Args:
        source: A path, with any external data beside it; bytes; a `ModelProto`; or an
            `InferenceSession`, which keeps its own provider, options and threads.
        device: Where it runs, such as "cuda" or "auto"; by default, the default device.
        threads: How many threads it runs on, counting the caller's, in place of the number given to
            `configure`. Each model keeps threads of its own.

    Examples:
        >>> proto = eo.export(lambda x: x * 2, eo.ones(2), path="double.onnx")
        >>> eo.load("double.onnx")([1, 2, 3])[0]
        Tensor([2., 4., 6.], dtype=float64)
    """
    check_threads(threads)
    if not is_session(source):
        return _load_on(source, chosen_or_default(device), threads)
    if threads is not None:
        raise InvalidValueError("a session keeps its own threads; set them in its SessionOptions")
    own = discovery.device_of_session(source)
    if device is not None and str(as_device(device)) != str(own):
        raise DeviceError(f"this session runs on {own}, and cannot be moved to {device}")
    session = Session(source, own._memory, user_owned=True, interruptible=True)
    origin = binding.source_of(source)
    return Model(session, own, "model", ModelSource(_origin_of(origin)[1]) if origin else None)


def _load_again(content: Any, digest: bytes | None, device: Device, threads: int | None) -> Model:
    model = _load_on(content, device, threads)
    if model._source().digest != digest:
        raise changed(content)
    return model


def load_edited(edit: Edit, device: DeviceLike | None) -> Model:
    """The model that `edit` makes of one or more files, which stay as they are."""
    return _load_on(edit, chosen_or_default(device))


def _load_on(source: Any, device: Device, threads: int | None = None) -> Model:
    name, content = _origin_of(source)
    origin = EditedSource(content) if isinstance(content, Edit) else ModelSource(content)
    build = partial(
        device._sessions.build,
        threads=limits.threads if threads is None else threads,
        whole_model=True,
        custom_ops=True,
    )
    with events.span(f"load {name}", str(device)) as event:
        event.sessions_built += 1
        if isinstance(origin, EditedSource):
            # A decoder has other shapes at every step, so a plan of its memory never serves twice.
            session = build(origin.serialized, data_folder=origin.data_folder, plans_memory=False)
        else:
            session = open_model(origin.content, name, build)
    if not device._is_cpu and {on_cpu for _, _, on_cpu in session.placement()} == {True}:
        warn(f"{device} took no node of {name}, so all of it runs on the CPU", FallbackWarning)
    return Model(session, device, name, origin, threads)


def _origin_of(source: Any) -> tuple[str, str | bytes | Edit]:
    """The model's name, and its absolute path or its bytes."""
    if isinstance(source, Edit):
        return ", ".join(map(os.path.basename, source.paths)), source
    if isinstance(source, onnx.ModelProto):
        return "model", source.SerializeToString()
    if isinstance(source, bytes | bytearray | memoryview):
        return "model", bytes(source)
    if not isinstance(source, str | os.PathLike):
        raise InvalidTypeError(f"cannot load a model from {type(source).__name__}")
    path = Path(os.fsdecode(source)).expanduser()
    if path.is_dir():
        inside = listed([str(found.relative_to(path)) for found in sorted(path.glob("**/*.onnx"))])
        raise InvalidValueError(f"{path} is a folder; name one of its models: {inside}")
    return path.name, str(path.absolute())


def _cast(value: Any, dtype: DType) -> Any:
    """The data in `dtype`, by NumPy's same_kind rule, but with integers checked by value."""
    data = data_of(value) if isinstance(value, Tensor) else value
    given = value.dtype
    if given == dtype:
        return data
    if given in dt.INTEGERS and dtype in dt.INTEGERS and not np.can_cast(given, dtype):
        return dt.exact_integers(on_host(data), dtype)
    widens = (
        given == dt.bool_
        or (dtype in dt.FLOATS and given not in dt.COMPLEX)
        or {given, dtype} <= dt.INTEGERS
    )
    if data.size and (not widens or dt.string in (given, dtype)):
        raise InvalidTypeError(
            f"it is {dt.name_of(dtype)}, and {dt.name_of(given)} would lose values; cast it first"
        )
    if isinstance(data, np.ndarray):
        return data.astype(dtype)
    return data_of(astype(wrap(data, value.device), dtype))


def _collection(value: Any) -> Any:
    if isinstance(value, dict):
        return value
    if isinstance(value, list | tuple):
        return [_collection(item) for item in value]
    return np.asarray(
        value.numpy() if isinstance(value, Tensor) else dt.host_array(value), order="C"
    )


def _specs(declared: Sequence[Any]) -> dict[str, Spec]:
    return {x.name: Spec(dt.FROM_TYPE_STRING.get(x.type), tuple(x.shape)) for x in declared}
