"""`Device`, a provider with its options, and `device`, which opens one by its name."""

from __future__ import annotations

import re
import warnings
from collections.abc import Callable, Hashable, Iterator, Mapping
from contextvars import ContextVar, Token
from functools import cache, partial, wraps
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, ParamSpec, TypeAlias, TypeVar

import numpy as np
import onnx
import onnxruntime as ort

from eagerops._errors import DeviceError, Error, HabitWarning, InvalidTypeError
from eagerops._runtime import host, lifecycle, registry
from eagerops._runtime.cuda import CudaMemory
from eagerops._runtime.memory import on_host
from eagerops._runtime.pool import Pool, limits
from eagerops._runtime.providers import CPU_PROVIDER, DEFAULT_OPTIONS, Provider
from eagerops._runtime.session_builder import SessionBuilder

Parameters = ParamSpec("Parameters")
Result = TypeVar("Result")

_NAME = re.compile(r"([\w.-]+)(?::(\d+))?")


class Device:
    """Where tensors live and ops run. Get one from `device` or `devices`.

    A device does not equal its name, so write `x.device == eo.device("cpu")`. `str` gives the name.

    Examples:
        >>> cpu = eo.ones(2).device
        >>> str(cpu), cpu.provider
        ('cpu', 'CPUExecutionProvider')
    """

    def __init__(self, provider: Provider, index: int, options: Mapping[str, str]) -> None:
        self._provider = provider
        self._index = index
        self._options = dict(options)
        self._is_cpu = provider.ort_name == CPU_PROVIDER
        self._memory = provider.memory(index)
        self._sessions = SessionBuilder(provider, index, self._options)
        self._pool = Pool()
        # Which nodes the provider takes, and which fallbacks the user has been told of.
        self._kernels: dict[Hashable, Error | None] = {}
        self._reported_fallbacks: set[str] = set()

    @property
    def provider(self) -> str:
        """ORT's name for the execution provider, such as "CUDAExecutionProvider"."""
        return self._provider.ort_name

    @property
    def options(self) -> Mapping[str, str]:
        """The provider's options, as the strings that ORT is given."""
        return MappingProxyType(self._options)

    def session_options(self) -> ort.SessionOptions:
        """A copy of the `SessionOptions` that models on this device are built with."""
        return self._sessions.options(limits.threads, whole_model=True)

    def __str__(self) -> str:
        return "cpu" if self._is_cpu else f"{self._provider.name}:{self._index}"

    def __repr__(self) -> str:
        options = "".join(f", {name}={value!r}" for name, value in self._options.items())
        return f"device({str(self)!r}{options})"

    # Hidden, so that mypy still flags a comparison with a name.
    if not TYPE_CHECKING:
        __hash__ = object.__hash__

        def __eq__(self, other: object) -> bool:
            if isinstance(other, str):
                message = f"a device never equals a name; compare it with eo.device({other!r})"
                warnings.warn(message, HabitWarning, stacklevel=2)
            return self is other or NotImplemented

    def __reduce__(self) -> tuple[Any, ...]:
        return partial(device, **self._options), (str(self),)

    def _upload(self, data: Any) -> Any:
        if self._memory and isinstance(data, np.ndarray):
            return self._memory.upload(data, self._options)
        return data

    def _run_test_op(self) -> None:
        """Raise unless the provider itself computes a sum, and gets it right."""
        session = self._sessions.build(_doubling_model())
        if not self._is_cpu and any(on_cpu for _, _, on_cpu in session.placement()):
            raise DeviceError("its provider left a float32 Add to the CPU")
        (doubled,) = session.run(["y"], {"x": self._upload(np.array([1, 2], np.float32))})
        if (values := on_host(doubled).tolist()) != [2, 4]:
            raise DeviceError(f"it computed [1, 2] + [1, 2] as {values}")

    def _clear(self) -> None:
        self._pool.clear()
        self._kernels.clear()
        self._reported_fallbacks.clear()
        memory = self._memory
        if self._is_cpu or isinstance(memory, CudaMemory):
            arena = "cpu:0" if self._is_cpu else f"gpu:{self._index}"
            empty = np.empty(0, np.float32)
            self._sessions.build(_doubling_model()).release_memory(arena, {"x": empty})
        # An arena never returns its first region, but a replaced one goes with its last tensor.
        if self._is_cpu:
            host.register_arena()
        elif isinstance(memory, CudaMemory):
            memory.renew_arena()


DeviceLike: TypeAlias = Device | str
"""A `Device`, or a name that `device` takes, such as `"cpu"` or `"cuda:1"`."""

CPU = Device(registry.require("cpu"), 0, {})
# Every device that has run the test op, by provider, index and options.
opened: dict[tuple[Provider, int, frozenset[tuple[str, str]]], Device] = {
    (CPU._provider, 0, frozenset()): CPU
}
by_name: dict[str, Device] = {"cpu": CPU}
current_default: ContextVar[Device] = ContextVar("eagerops.default_device", default=CPU)


def device(name: DeviceLike = "cpu", /, **options: Any) -> Device:
    """The device of this name, with these provider options.

    Args:
        name: "cpu", "cuda", "cuda:1", "webgpu" and so on, or "auto" for the best accelerator that
            works, or else the CPU.
        **options: Options of the execution provider, under ORT's names.

    Raises:
        DeviceError: If the device is unknown or cannot run an op. The CPU never takes its place.

    Examples:
        >>> eo.device("cpu")
        device('cpu')
    """
    plain = as_device(name)
    if not options:
        return plain
    return open_device(plain._provider, plain._index, {**plain.options, **options})


def as_device(name: DeviceLike) -> Device:
    if isinstance(name, Device):
        return name
    if not isinstance(name, str):
        hint = "; astype changes a dtype" if isinstance(name, np.dtype | type) else ""
        raise InvalidTypeError(f"a device is a name or a Device, not {type(name).__name__}{hint}")
    if name not in by_name:
        by_name[name] = _best() if name == "auto" else _parse(name)
    return by_name[name]


class DefaultDevice:
    """What `default_device` gives: a context manager, which can also decorate a function."""

    def __init__(self, name: DeviceLike) -> None:
        self._name, self._is_used = name, False
        self._tokens: list[Token[Device]] = []

    def __enter__(self) -> Device:
        self._is_used = True
        chosen = as_device(self._name)
        self._tokens.append(current_default.set(chosen))
        return chosen

    def __exit__(self, *error: object) -> None:
        current_default.reset(self._tokens.pop())

    def __call__(self, function: Callable[Parameters, Result]) -> Callable[Parameters, Result]:
        self._is_used = True

        @wraps(function)
        def on_device(*args: Parameters.args, **kwargs: Parameters.kwargs) -> Result:
            with DefaultDevice(self._name):  # One for each call, since threads may share this.
                return function(*args, **kwargs)

        return on_device

    def __del__(self) -> None:
        if not self._is_used:
            call = f"eo.default_device({self._name!r})"
            message = f"{call} does nothing by itself; write `with {call}:`"
            warnings.warn(message, HabitWarning, stacklevel=2)


def default_device(name: DeviceLike, /) -> DefaultDevice:
    """Put new tensors and models on a device, within a `with` block or a decorated function.

    It holds for this thread or task alone. Unlike PyTorch's `set_default_device`, a call by itself
    changes nothing, and gives a `HabitWarning`.

    Args:
        name: A `Device`, or a name that `device` takes.

    Examples:
        >>> with eo.default_device("cpu") as chosen:
        ...     x = eo.zeros(2, eo.float32)
        >>> x.device is chosen
        True
    """
    return DefaultDevice(name)


def try_all_devices() -> Iterator[tuple[str, Device | DeviceError]]:
    """Each device that a provider could offer, opened, or with the reason why it was not."""
    with lifecycle.calling_ort(), registry.lock:
        providers = registry.all_providers()
    for name in sorted(providers, key=lambda name: (name != "cpu", name != "cuda", name)):
        try:
            count = providers[name].device_count()
        except DeviceError as error:
            yield name, error
            continue
        for index in range(count):
            try:
                found = open_device(providers[name], index, {})
            except DeviceError as error:
                yield f"{name}:{index}", error
            else:
                yield str(found), found


def chosen_or_default(name: DeviceLike | None) -> Device:
    return current_default.get() if name is None else as_device(name)


def _parse(name: str) -> Device:
    match = _NAME.fullmatch(name.lower())
    if match is None:
        raise DeviceError(f'{name!r} is not a device; write "cpu", "cuda" or "cuda:0"')
    with lifecycle.calling_ort(), registry.lock:
        provider = registry.require(match[1])
    return open_device(provider, int(match[2] or 0), {})


def _best() -> Device:
    working = (outcome for _, outcome in try_all_devices() if isinstance(outcome, Device))
    return next((found for found in working if found._provider.is_accelerator(found._index)), CPU)


def open_device(provider: Provider, index: int, given: Mapping[str, Any]) -> Device:
    options = dict(DEFAULT_OPTIONS.get(provider.ort_name, {}))
    for name, value in given.items():
        options[name] = str(int(value) if isinstance(value, bool) else value)
    key = provider, index, frozenset(options.items())
    with lifecycle.calling_ort(), registry.lock:
        if key not in opened:
            try:
                _check_request(provider, index, options)
                candidate = Device(provider, index, options)
                candidate._run_test_op()
            except Error as error:
                raise DeviceError(f"{provider.name}:{index} is not available: {error}") from None
            opened[key] = candidate
        return opened[key]


def _check_request(provider: Provider, index: int, options: Mapping[str, str]) -> None:
    count = provider.device_count()
    if index >= count:
        raise DeviceError(f"there {'is' if count == 1 else 'are'} only {count}, counted from 0")
    for name in options:
        if provider.ort_name == CPU_PROVIDER:
            raise DeviceError(f"the CPU has no provider options, so {name!r} would be ignored")
        if name in provider.reserved_options:
            raise DeviceError(f"eagerops sets the option {name!r} itself")


@cache
def _doubling_model() -> bytes:
    model = onnx.parser.parse_model(
        '<ir_version: 8, opset_import: ["" : 17]> test (float[N] x) => (float[N] y) {y = Add(x, x)}'
    )
    return bytes(model.SerializeToString())
