"""The types of the arguments that public functions take."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from types import EllipsisType
from typing import Any, Literal, Protocol, SupportsIndex, TypeAlias, TypeVar

from eagerops._dtypes import DType
from eagerops._runtime.device import DeviceLike as DeviceLike

_Item = TypeVar("_Item", covariant=True)


class SupportsArray(Protocol):
    """A `Tensor`, a NumPy array or scalar, or another object that NumPy can read."""

    def __array__(self) -> object: ...


class SupportsArrayInterface(Protocol):
    """An object that describes its memory to NumPy, as a PIL image does."""

    @property
    def __array_interface__(self) -> object: ...


class SupportsDLPack(Protocol):
    """Another library's array, such as a `torch.Tensor` or an `OrtValue`."""

    def __dlpack__(self) -> object: ...


class Nested(Protocol[_Item]):
    """A list, tuple or range of items, or of more such sequences."""

    def __len__(self) -> int: ...

    def __getitem__(self, index: int, /) -> _Item | Nested[_Item]: ...

    # A str has another signature here, and so is not taken for a sequence of sequences.
    def __contains__(self, item: object, /) -> bool: ...

    # A dict lacks this.
    def count(self, item: Any, /) -> int: ...


# To a type checker, `complex` includes float, int and bool.
_Numeric: TypeAlias = SupportsArray | SupportsDLPack | SupportsArrayInterface | complex

Operand: TypeAlias = _Numeric | Nested[_Numeric]
"""What can stand beside a tensor in arithmetic: a `TensorLike` that is not text."""

TensorLike: TypeAlias = _Numeric | str | bytes | memoryview | Nested[_Numeric | str | bytes]
"""Whatever `asarray` takes.

That is a `Tensor`, a NumPy array or scalar, a Python number or string, an `OrtValue`, an object
with `__array__` or `__dlpack__`, or nested lists and tuples of these.
"""

Input: TypeAlias = TensorLike | Mapping[Any, Any] | None
"""What an op or a model takes. A dict is an ONNX map, and None leaves an optional input out."""

DTypeLike: TypeAlias = DType | type | str
"""A dtype such as `eo.float32`, a type such as `float` or `np.float32`, or a dtype's name."""

ShapeLike: TypeAlias = SupportsIndex | Sequence[SupportsIndex]
"""A length, a sequence of lengths, or an integer tensor of them."""

Axis: TypeAlias = SupportsIndex
"""The position of an axis. A negative one counts from the end."""

Axes: TypeAlias = SupportsIndex | Sequence[SupportsIndex]
"""One axis, or several."""

_KeyPart: TypeAlias = SupportsIndex | slice | EllipsisType | SupportsArray | Nested[SupportsIndex]

Key: TypeAlias = _KeyPart | tuple[_KeyPart | None, ...] | None
"""What can stand between the brackets of `x[...]`."""

Side: TypeAlias = Literal["left", "right"]
"""Where a value goes among those that equal it."""

Order: TypeAlias = Literal["C", "F", "A", "K"] | None
"""NumPy's orders of elements. "C" is row-major, and "F" is column-major."""

Casting: TypeAlias = Literal["no", "equiv", "safe", "same_kind", "unsafe"]
"""NumPy's rules for which casts are allowed."""

IndexMode: TypeAlias = Literal["raise", "wrap", "clip"]
"""What is done with an index that is out of bounds."""

SortKind: TypeAlias = Literal["quicksort", "mergesort", "heapsort", "stable"] | None
"""NumPy's sorting algorithms. Every sort here is stable."""
