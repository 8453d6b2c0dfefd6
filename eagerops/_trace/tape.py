"""Recording what a function does to its tensors, while running it on their real values."""

from __future__ import annotations

import linecache
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple, NoReturn

from eagerops._compiler.op_function import OpFunction
from eagerops._compiler.types import Type
from eagerops._core import recording
from eagerops._core.access import (
    alias,
    array_of,
    traced_of,
)
from eagerops._core.operand import NonTensor, Operand
from eagerops._core.storage import Traced
from eagerops._core.tensor import Tensor, describe, wrap, wrap_traced
from eagerops._core.user_code import users_frame
from eagerops._errors import TraceError
from eagerops._runtime.device import Device

_ONLY_TENSORS = "sequences, maps and optionals cannot be traced; keep them outside"


class Step(NamedTuple):
    # A `Function`, or a `ModelCall`.
    action: Any
    # A slot for each traced input, and the tensor itself for each constant one.
    inputs: tuple[int | Operand, ...]
    outputs: tuple[int, ...]
    device: Device


class Guard(NamedTuple):
    """A test of shapes that the traced call passed, and that ORT would not make."""

    test: Callable[..., bool]
    # A slot for each traced operand, and the shape itself for each constant one.
    operands: tuple[int | tuple[int, ...], ...]

    @property
    def slots(self) -> set[int]:
        return {x for x in self.operands if isinstance(x, int)}

    def holds(self, shapes: Mapping[int, tuple[int, ...]]) -> bool:
        return self.test(*[shapes[x] if isinstance(x, int) else x for x in self.operands])


class Tape:
    """Traced values are numbered slots. The first are the function's arguments."""

    def __init__(self) -> None:
        self.steps: list[Step] = []
        self.types: list[Type] = []
        # The lengths that Python has read, by slot and axis. The trace holds only for these.
        self.pins: dict[tuple[int, int], int] = {}
        self.first_pin = ""
        self.guards: list[Guard] = []
        self.is_open = True

    def traced(self, example: Tensor) -> Tensor:
        if not isinstance(example, Tensor):
            raise failure(_ONLY_TENSORS)
        self.types.append(Type(example.dtype, example.ndim))
        return wrap_traced(Symbol(self, len(self.types) - 1, example), example.device)

    def record(
        self, action: Any, inputs: Sequence[Operand], run: Callable[[list[Any]], Any]
    ) -> Any:
        symbols = [*map(symbol_of, inputs)]
        if not self.is_open or any(symbol and symbol.tape is not self for symbol in symbols):
            raise failure(
                "this tensor was made while a fused function was traced, and means nothing "
                "outside it; pass it as an argument, and return it instead of storing it"
            )
        pairs = [*zip(inputs, symbols, strict=True)]
        token = recording.recorder.set(None)
        try:
            results = run([symbol.example if symbol else x for x, symbol in pairs])
        finally:
            recording.recorder.reset(token)
        if isinstance(action, OpFunction):
            _pin_what_decides_ranks(action, symbols)
            if test := action.shape_test():
                self.guard(test, inputs)
        outputs = [self.traced(y) for y in (results if isinstance(results, tuple) else (results,))]
        operands = tuple(symbol.slot if symbol else _snapshot(x) for x, symbol in pairs)
        slots = tuple(range(len(self.types) - len(outputs), len(self.types)))
        self.steps.append(Step(action, operands, slots, outputs[0].device))
        return tuple(outputs) if isinstance(results, tuple) else outputs[0]

    def guard(self, test: Callable[..., bool], operands: Sequence[Any]) -> None:
        named = tuple(each.slot if (each := symbol_of(x)) else x.shape for x in operands)
        if (guard := Guard(test, named)).slots:
            self.guards.append(guard)

    @property
    def watched_slots(self) -> set[int]:
        """Those whose shapes decide whether the trace holds."""
        return {slot for slot, _ in self.pins}.union(*(guard.slots for guard in self.guards))


class Symbol(Traced):
    """A traced tensor's storage."""

    def __init__(self, tape: Tape, slot: int, example: Tensor) -> None:
        self.tape, self.slot, self.example = tape, slot, example
        self.recorder = tape
        self.shape, self.dtype = example.shape, example.dtype
        self.ndim, self.size = example.ndim, example.size

    def visible_shape(self) -> tuple[int, ...]:
        return _Shape(self)

    def pin(self, axes: Sequence[int]) -> None:
        tape = self.tape
        if tape.is_open:
            tape.pins.update({(self.slot, axis): self.shape[axis] for axis in axes})
            tape.first_pin = tape.first_pin or (_users_line() if axes else "")

    def refuse(self, reader: str = "") -> NoReturn:
        if reader:
            raise failure(f"eagerops has no {reader} with these arguments, so it cannot be traced")
        raise failure(
            f"Python cannot use the values of {describe(self.example)} here: a fused function is "
            "traced once and then runs for any values. Choose with eo.where instead of `if`, or "
            "return the tensor and decide outside the function"
        )

    def __repr__(self) -> str:
        return f"Tensor(traced, {describe(self.example)})"


class _Length:
    """What C code finds in a traced shape, since it reads a tuple without calling its methods."""

    def __init__(self, symbol: Symbol, axis: int) -> None:
        self._symbol, self._axis = symbol, axis

    def __index__(self) -> int:
        self._symbol.pin([self._axis])
        return self._symbol.shape[self._axis]

    def __repr__(self) -> str:
        return str(self.__index__())


class _Shape(tuple[int, ...]):
    """A shape that pins each length as it is read."""

    _symbol: Symbol

    def __new__(cls, symbol: Symbol) -> _Shape:
        shape = super().__new__(cls, [_Length(symbol, axis) for axis in range(symbol.ndim)])  # type: ignore[misc]
        shape._symbol = symbol
        return shape

    def __getitem__(self, index: Any) -> Any:
        axes = range(len(self))[index]
        self._symbol.pin(axes if isinstance(axes, range) else [axes])
        return self._symbol.shape[index]

    def __iter__(self) -> Iterator[int]:
        yield from self[:]

    def __radd__(self, other: Any) -> Any:
        return other + self[:]

    def __reduce__(self) -> tuple[Any, ...]:
        return tuple, (self[:],)


def _reading_all(name: str) -> Callable[..., Any]:
    def method(self: _Shape, *others: Any) -> Any:
        return getattr(self[:], name)(*(x[:] if isinstance(x, _Shape) else x for x in others))

    return method


for _name in "add contains eq ge gt hash le lt mul ne repr rmul".split():
    setattr(_Shape, f"__{_name}__", _reading_all(f"__{_name}__"))
for _name in ("count", "index"):
    setattr(_Shape, _name, _reading_all(_name))


def failure(message: str) -> TraceError:
    return TraceError(f"{_users_line()}: {message}")


def _users_line() -> str:
    frame, _ = users_frame()
    file, line = frame.f_code.co_filename, frame.f_lineno
    source = linecache.getline(file, line).strip()
    return f"{file}:{line}" + f" (`{source}`)" * bool(source)


def symbol_of(x: object) -> Symbol | None:
    traced = traced_of(x)
    return traced if isinstance(traced, Symbol) else None


def _pin_what_decides_ranks(call: OpFunction, symbols: Sequence[Symbol | None]) -> None:
    """Ranks are compiled in, and the shape of random bits is drawn before the graph runs."""
    whole = call.is_random or (call.name == "Squeeze" and len(symbols) == 1)
    for position, symbol in enumerate(symbols):
        if symbol and (whole or call.is_shape_like(position)):
            symbol.pin(range(symbol.ndim))


def _snapshot(x: Operand) -> Operand:
    """A constant as it is now: the tensor may be assigned to, and its array written to."""
    if isinstance(x, NonTensor):
        if not x.is_omitted:
            raise failure(_ONLY_TENSORS)
        return x
    array = array_of(x)
    return alias(x) if array is None else wrap(array.copy(), x.device)
