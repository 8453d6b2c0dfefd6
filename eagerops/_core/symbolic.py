"""Numbers whose values a trace leaves open, such as lengths, and tensors made of them."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np

from eagerops import _dtypes as dt
from eagerops._core.access import traced_of
from eagerops._core.recording import Recorder, observers, recorder
from eagerops._core.tensor import Tensor, wrap
from eagerops._dtypes import DType
from eagerops._runtime.device import Device

_DEEPEST = 64


class SymbolicNumber:
    """It passes for a Python number, also with `isinstance`, and its arithmetic is recorded."""

    recorder: Recorder
    python_type: type

    @property
    def is_live(self) -> bool:
        """Once its trace has ended, it is just the number that it was there."""
        raise NotImplementedError

    @property
    def example(self) -> Any:
        """Its value in the traced call, which must not decide what is recorded."""
        raise NotImplementedError

    @property
    def has_example(self) -> bool:
        """Whether `example` is there without running a branch or a loop's body."""
        raise NotImplementedError

    def bounded(self, function: Callable[..., Any], other: Any) -> Any:
        """`min` or `max` of the two, with no guard."""
        raise NotImplementedError

    def assume(self, reason: str = "") -> bool:
        """The truth of a condition that all but rare calls meet. A trace holds only for that."""
        raise NotImplementedError

    def as_rank(self) -> int:
        """The value of a length that decides a rank, which no trace can leave open."""
        raise NotImplementedError


def is_symbolic(value: object) -> bool:
    return isinstance(value, SymbolicNumber) and value.is_live


def likely(number: Any) -> Any:
    """Its value in the traced call, or None. It is for tuning a graph that is right for any."""
    if isinstance(number, SymbolicNumber):
        return number.example if number.has_example else None
    return number


def larger(one: Any, other: Any) -> Any:
    return _bounded(max, one, other)


def smaller(one: Any, other: Any) -> Any:
    return _bounded(min, one, other)


def assumed(condition: Any, reason: str = "") -> bool:
    """An export fails where the condition is false, and gives the `reason`."""
    return condition.assume(reason) if isinstance(condition, SymbolicNumber) else bool(condition)


def recorder_among(values: Iterable[Any], depth: int = 0) -> Recorder | None:
    """The trace of the first traced tensor or symbolic number, nested lists included."""
    for x in values:
        if traced := traced_of(x):
            return traced.recorder
        if is_symbolic(x):
            return x.recorder  # type: ignore[no-any-return]
        is_nested = isinstance(x, list | tuple) and depth < _DEEPEST
        if is_nested and (found := recorder_among(x, depth + 1)):
            return found
    return None


def current_recorder(*values: Any) -> Recorder | None:
    """This thread's trace, or else the one that has handed this thread some of these values."""
    found = (recorder.get() or recorder_among(values)) if observers else None
    return found if found and found.is_open else None


def has_symbols(*values: Any) -> bool:
    return bool(observers) and recorder_among(values) is not None


def tensor_from(value: Any, dtype: DType | None, device: Device) -> Tensor:
    """Python values as an operand for `device`, which stays on the host until ORT needs it."""
    if observers and (found := recorder_among((value,))):
        return found.pack(value, dtype, device)  # type: ignore[no-any-return]
    return wrap(dt.host_array(value, dtype), device)


def with_zeros(value: Any) -> Any:
    """With a zero of the right type for each symbolic number, so that NumPy can find a dtype."""
    if isinstance(value, list | tuple):
        return [*map(with_zeros, value)]
    if is_symbolic(value):
        return value.python_type()
    return np.zeros((), value.dtype) if traced_of(value) and not value.ndim else value


def numbers_in(value: Any, index: tuple[int, ...] = ()) -> Iterator[tuple[tuple[int, ...], Any]]:
    """Each symbolic number in nested lists, with its place."""
    if isinstance(value, list | tuple):
        for position, item in enumerate(value):
            yield from numbers_in(item, (*index, position))
    elif traced := traced_of(value):
        yield index, traced.as_number()
    elif is_symbolic(value):
        yield index, value


def _bounded(function: Callable[..., Any], one: Any, other: Any) -> Any:
    for number, bound in ((one, other), (other, one)):
        if isinstance(number, SymbolicNumber):
            return number.bounded(function, bound)
    return function(one, other)
