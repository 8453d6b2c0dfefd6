"""What an op can be given: a tensor, or else a sequence, a map or nothing."""

from __future__ import annotations

from typing import Any, TypeAlias

from eagerops._compiler.types import Type
from eagerops._core.signature import signature_for
from eagerops._core.tensor import Tensor, describe
from eagerops._dtypes import Array
from eagerops._runtime.device import Device


class NonTensor:
    """A sequence, a map, an empty optional or an omitted input, for the length of one call.

    It has the fields of a tensor, so that the dispatcher treats both alike.
    """

    __slots__ = ("_signature", "_size", "_storage")

    def __init__(
        self, value: list[Array] | dict[Any, Any] | None, declared: Type | None, device: Device
    ) -> None:
        self._storage = value
        self._signature = signature_for(declared, device)
        self._size = 0

    @property
    def is_omitted(self) -> bool:
        return self._signature.type is None


Operand: TypeAlias = Tensor | NonTensor


def describe_operand(x: Operand) -> str:
    return describe(x) if isinstance(x, Tensor) else str(x._signature.type)
