"""Where a tensor's elements are: in a host array, in a device's buffer, or nowhere yet."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NoReturn, TypeAlias

from eagerops._dtypes import Array, DType
from eagerops._runtime.device import Device
from eagerops._runtime.memory import Buffer

if TYPE_CHECKING:
    from eagerops._core.recording import Recorder


class Traced:
    """The storage of a tensor inside a trace. Its fields describe the call that is being traced."""

    recorder: Recorder
    dtype: DType
    ndim: int
    # 1 where the trace has not computed the tensor.
    size: int
    # Gives `x[items]` without computing all of x, or else None.
    read_lazily: Callable[[tuple[Any, ...]], Any] | None = None

    @property
    def shape(self) -> tuple[int, ...]:
        raise NotImplementedError

    @property
    def example(self) -> Any:
        """Its value in the traced call, which must not decide what is recorded."""
        raise NotImplementedError

    def visible_shape(self) -> tuple[Any, ...]:
        """The shape as the user's code sees it, with symbolic numbers for lengths."""
        raise NotImplementedError

    def shown_shape(self) -> str:
        raise NotImplementedError

    def as_number(self) -> Any:
        """The only element, as a symbolic number."""
        raise NotImplementedError

    def moved_to(self, device: Device) -> Any:
        raise NotImplementedError

    def refuse(self, reader: str = "") -> NoReturn:
        """Say that the values cannot be read, by Python or by the NumPy function `reader`."""
        raise NotImplementedError


Data: TypeAlias = Array | Buffer
Storage: TypeAlias = Data | Traced
