"""The calls of each kind of `ufunc`, for type checkers. At run time there is only `ufunc`."""

from types import EllipsisType
from typing import Any, TypeAlias, Unpack

from eagerops._array.numpy_api.argument_types import Destination, Options
from eagerops._array.numpy_api.ufunc_class import ufunc
from eagerops._core.tensor import Tensor
from eagerops._typing import Axis, Operand

Out: TypeAlias = Destination | tuple[Destination] | EllipsisType | None
Outs: TypeAlias = tuple[Destination | None, Destination | None] | None

class Unary(ufunc):
    def __call__(self, x: Operand, /, out: Out = None, **options: Unpack[Options]) -> Tensor: ...

class Binary(ufunc):
    def __call__(
        self, x1: Operand, x2: Operand, /, out: Out = None, **options: Unpack[Options]
    ) -> Tensor: ...
    def outer(self, A: Operand, B: Operand, /, **kwargs: Any) -> Tensor: ...

class BinaryAlongAxis(ufunc):
    def __call__(
        self,
        x1: Operand,
        x2: Operand,
        /,
        out: Out = None,
        *,
        axis: Axis = -1,
        **options: Unpack[Options],
    ) -> Tensor: ...

class UnaryToPair(ufunc):
    def __call__(
        self,
        x: Operand,
        out1: Destination | None = None,
        out2: Destination | None = None,
        /,
        *,
        out: Outs = None,
        **options: Unpack[Options],
    ) -> tuple[Tensor, Tensor]: ...

class BinaryToPair(ufunc):
    def __call__(
        self,
        x1: Operand,
        x2: Operand,
        out1: Destination | None = None,
        out2: Destination | None = None,
        /,
        *,
        out: Outs = None,
        **options: Unpack[Options],
    ) -> tuple[Tensor, Tensor]: ...
