"""Where a tensor's elements are: in a host array, in a device's buffer, or nowhere yet."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, NoReturn, Protocol, TypeAlias

from eagerops._dtypes import Array, DType
from eagerops._runtime.memory import Buffer


class Recorder(Protocol):
    """A trace that is being made."""

    def record(self, step: Any, inputs: Sequence[Any], run: Callable[..., Any]) -> Any:
        """Note that `step` was applied, and `run` it on the values that the inputs stand for."""

    def guard(self, test: Callable[..., bool], operands: Sequence[Any]) -> None:
        """Note that the operands' shapes passed `test`, as those of later calls must."""


class Traced:
    """The storage of a tensor inside a trace. Its fields describe the call that is being traced."""

    recorder: Recorder
    dtype: DType
    shape: tuple[int, ...]
    ndim: int
    size: int

    def visible_shape(self) -> tuple[int, ...]:
        """The shape as the user's code sees it, whose uses the trace follows."""
        raise NotImplementedError

    def refuse(self, reader: str = "") -> NoReturn:
        """Say that the values cannot be read, by Python or by the NumPy function `reader`."""
        raise NotImplementedError


Data: TypeAlias = Array | Buffer
Storage: TypeAlias = Data | Traced
