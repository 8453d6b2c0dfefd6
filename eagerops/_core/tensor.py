"""`Tensor`. Its operators and methods hand over to the array functions."""

from __future__ import annotations

import importlib
import itertools
import math
import operator
import sys
from collections.abc import Callable, Iterator
from types import GenericAlias, ModuleType
from typing import Any, ClassVar, Self, SupportsIndex, overload

import numpy as np

from eagerops import _dtypes as dt
from eagerops._compiler.types import Type
from eagerops._core import recording, views
from eagerops._core.deferred import assignment, indexing, protocols, xp
from eagerops._core.methods.arithmetic import ArithmeticMethods
from eagerops._core.methods.memory import MemoryMethods
from eagerops._core.methods.reductions import ReductionMethods
from eagerops._core.methods.selection import SelectionMethods
from eagerops._core.methods.shapes import ShapeMethods
from eagerops._core.shadow import View
from eagerops._core.signature import TensorSignature, signature_for, tensor_signature
from eagerops._core.storage import Storage, Traced
from eagerops._core.temporaries import is_put_back
from eagerops._dtypes import Array, DType
from eagerops._errors import DeviceError, ExchangeError, InvalidTypeError, InvalidValueError
from eagerops._runtime import exchange
from eagerops._runtime.device import CPU, Device, DeviceLike, as_device
from eagerops._runtime.memory import on_host
from eagerops._typing import Key, Operand, Order, TensorLike

_OPERANDS = (int, float, complex, str, bytes, list, tuple, range, np.ndarray, np.generic)
_API_VERSIONS = (None, "2021.12", "2022.12", "2023.12", "2024.12", "2025.12")


def _is_operand(value: object) -> bool:
    return isinstance(value, _OPERANDS) or hasattr(value, "__dlpack__")


def _forward(name: str) -> Callable[[Tensor, Operand], Tensor]:
    def method(self: Tensor, other: Any, /) -> Any:
        if type(other) is Tensor or type(other) is float or _is_operand(other):
            return getattr(xp, name)(self, other)
        return NotImplemented

    return method


def _reflected(name: str) -> Callable[[Tensor, Operand], Tensor]:
    def method(self: Tensor, other: Any, /) -> Any:
        return getattr(xp, name)(other, self) if _is_operand(other) else NotImplemented

    return method


def _in_place(name: str) -> Callable[[Tensor, Operand], Tensor]:
    def method(self: Tensor, other: Any, /) -> Any:
        if type(other) is not Tensor and not _is_operand(other):
            return NotImplemented
        result = getattr(xp, name)(self, other)
        if self._family is None and not self._signature.rank:
            return result  # NumPy has a scalar here, which nothing can change.
        if is_put_back(sys.getrefcount(self)) and not recording.traces:
            return assignment.updated(self, result)  # Python puts it back, so no write is lost.
        self._become(assignment.updated(self, result))
        views.note_write(self)
        return self

    return method


class Tensor(ArithmeticMethods, MemoryMethods, ReductionMethods, SelectionMethods, ShapeMethods):
    """An array on a device, with the operators, indexing and methods of a NumPy array.

    Make one with `asarray`, or get one from an op or a model. `numpy`, `item` and `tolist` get the
    values out. The operands of its operators may be tensors, arrays, numbers or lists, and are
    broadcast and promoted as in NumPy 2.

    Unlike in NumPy, `x[i] = v` and `x += 1` change `x` alone. They never write into memory that
    other tensors or arrays share, and a `LostWriteWarning` says where that matters. A single
    element or a total is a tensor of no dimensions, and not a Python number. `if x` needs a tensor
    of one element, and `value in x` is `(x == value).any()`.

    Examples:
        >>> x = eo.asarray([[1, 2, 3], [4, 5, 6]], eo.float32)
        >>> x[0, 1:] = 0
        >>> x / 2
        Tensor([[0.5, 0. , 0. ],
                [2. , 2.5, 3. ]], dtype=float32)
        >>> x[x > 4].sum().item()
        11.0
    """

    __slots__ = ("__weakref__", "_family", "_signature", "_size", "_storage", "_view")

    # On a device, a shape or a Python number may still be in a host array, for ORT to copy.
    _storage: Storage
    # The logical dtype and rank, and the device.
    _signature: TensorSignature
    _size: int
    # The tensors with which it would share memory in NumPy and, if there are any, its place there.
    _family: views.Family | None
    _view: View

    def __new__(cls, *args: Any, **kwargs: Any) -> Self:
        raise InvalidTypeError("make a Tensor with eo.asarray")

    @property
    def shape(self) -> tuple[int, ...]:
        """The length of each axis.

        In a fused or exported function the lengths are symbolic, and stay so in arithmetic.

        Examples:
            >>> eo.zeros((2, 3)).shape
            (2, 3)
        """
        storage = self._storage
        return storage.visible_shape() if isinstance(storage, Traced) else storage.shape

    @property
    def dtype(self) -> DType:
        """The type of the elements, as a NumPy dtype such as `eo.float32`."""
        return self._signature.dtype

    @property
    def ndim(self) -> int:
        """The number of axes."""
        return self._signature.rank

    @property
    def size(self) -> int:
        """The number of elements. PyTorch's `x.size(0)` is `x.shape[0]`.

        Examples:
            >>> eo.zeros((2, 3)).size
            6
        """
        return math.prod(self.shape)

    @property
    def nbytes(self) -> int:
        """`size` times `itemsize`."""
        return self.size * self.dtype.itemsize

    @property
    def device(self) -> Device:
        """Where the values are, and where ops on them run. `to` moves them."""
        return self._signature.device

    def numpy(self) -> Array:
        """The values as a NumPy array.

        It shares a host tensor's memory, so a write to the array shows in the tensor. From another
        device the values are copied.

        Examples:
            >>> eo.arange(3).numpy()
            array([0, 1, 2])
        """
        if isinstance(self._storage, Traced):
            self._storage.refuse()
        views.note_read(self)
        array: Array = on_host(self._storage)
        return array.view(self.dtype) if array.dtype.kind in "iu" else array.view()

    def item(self, *index: SupportsIndex | tuple[SupportsIndex, ...]) -> Any:
        """One element as a Python number, bool or string.

        Args:
            *index: Nothing, for a tensor of one element; a position in the flattened tensor; or a
                position on each axis.

        Examples:
            >>> x = eo.asarray([[1, 2], [3, 4]])
            >>> x.sum().item(), x.item(2), x.item(0, 1)
            (10, 3, 2)
        """
        if index:
            key = index[0] if len(index) == 1 else index
            return (self if isinstance(key, tuple) else self.ravel())[key].item()
        array = self._readable()
        if array.size != 1:
            raise InvalidValueError(f"{describe(self)} has {array.size} elements, not one")
        return array.item()

    def tolist(self) -> Any:
        """The values as nested Python lists, or as a single value if there are no axes.

        Examples:
            >>> eo.eye(2).tolist()
            [[1.0, 0.0], [0.0, 1.0]]
        """
        return self.numpy().tolist()

    def tobytes(self, order: Order = "C") -> bytes:
        """The bytes of the elements.

        Args:
            order: "C" for row-major order, or "F" for column-major.

        Examples:
            >>> eo.asarray([72, 105], eo.uint8).tobytes()
            b'Hi'
        """
        return self.numpy().tobytes(order)

    def to(self, device: DeviceLike) -> Tensor:
        """This tensor on another device. The values are copied only if the memory differs.

        Unlike PyTorch's, it takes no dtype; `astype` changes that.

        Args:
            device: A `Device`, or a name such as "cuda".

        Examples:
            >>> eo.ones(2).to("cpu").device
            device('cpu')
        """
        target = as_device(device)
        views.note_read(self)
        if isinstance(storage := self._storage, Traced):
            return (
                wrap_traced(storage, target) if target is self.device else storage.moved_to(target)
            )
        if target._memory is self.device._memory:
            return wrap(self._storage, target)
        return wrap(target._upload(self.numpy()), target)

    def to_device(self, device: DeviceLike, /, *, stream: None = None) -> Tensor:
        """The Array API's name for `to`.

        Args:
            device: A `Device`, or a name such as "cuda".
            stream: Only None, since eagerops chooses the stream itself.
        """
        if stream is not None:
            raise InvalidValueError("eagerops chooses the stream itself")
        return self.to(device)

    __add__, __radd__, __iadd__ = _forward("add"), _reflected("add"), _in_place("add")
    __sub__, __rsub__ = _forward("subtract"), _reflected("subtract")
    __isub__, __imul__ = _in_place("subtract"), _in_place("multiply")
    __truediv__, __rtruediv__ = _forward("divide"), _reflected("divide")
    __floordiv__, __rfloordiv__ = _forward("floor_divide"), _reflected("floor_divide")
    __itruediv__, __ifloordiv__ = _in_place("divide"), _in_place("floor_divide")
    __mod__, __rmod__ = _forward("remainder"), _reflected("remainder")
    __imod__, __imatmul__ = _in_place("remainder"), _in_place("matmul")
    __pow__, __rpow__, __ipow__ = _forward("pow"), _reflected("pow"), _in_place("pow")
    __matmul__, __rmatmul__ = _forward("matmul"), _reflected("matmul")
    __and__, __rand__ = _forward("bitwise_and"), _reflected("bitwise_and")
    __or__, __ror__ = _forward("bitwise_or"), _reflected("bitwise_or")
    __xor__, __rxor__ = _forward("bitwise_xor"), _reflected("bitwise_xor")
    __iand__, __ior__ = _in_place("bitwise_and"), _in_place("bitwise_or")
    __ixor__ = _in_place("bitwise_xor")
    __lshift__, __rlshift__ = _forward("bitwise_left_shift"), _reflected("bitwise_left_shift")
    __rshift__, __rrshift__ = _forward("bitwise_right_shift"), _reflected("bitwise_right_shift")
    __ilshift__, __irshift__ = _in_place("bitwise_left_shift"), _in_place("bitwise_right_shift")
    __lt__, __le__ = _forward("less"), _forward("less_equal")
    __gt__, __ge__ = _forward("greater"), _forward("greater_equal")
    __eq__: ClassVar[Callable[[Tensor, object], Tensor]] = _forward("equal")  # type: ignore[assignment]
    __ne__: ClassVar[Callable[[Tensor, object], Tensor]] = _forward("not_equal")  # type: ignore[assignment]

    def __mul__(self, other: Operand, /) -> Tensor:
        if type(other) is Tensor or type(other) is float:
            return xp.multiply(self, other)
        if isinstance(other, list | tuple | str):
            return self.__rmul__(other)
        return xp.multiply(self, other) if _is_operand(other) else NotImplemented

    def __rmul__(self, other: Operand, /) -> Tensor:
        if isinstance(other, list | tuple | str) and self._is_integer_scalar():
            # As with NumPy's scalars, this is `[0] * count`.
            return other * operator.index(self)  # type: ignore[return-value]
        return xp.multiply(other, self) if _is_operand(other) else NotImplemented

    def __hash__(self) -> int:
        if self._signature.rank:
            raise InvalidTypeError(f"unhashable type: {describe(self)}; only a 0-d tensor is a key")
        return hash(self._readable().item())

    def __neg__(self) -> Tensor:
        return xp.negative(self)

    def __pos__(self) -> Tensor:
        return xp.positive(self)

    def __abs__(self) -> Tensor:
        return xp.abs(self)

    def __invert__(self) -> Tensor:
        return xp.bitwise_invert(self)

    def __divmod__(self, other: Operand) -> tuple[Tensor, Tensor]:
        return self // other, self % other

    def __rdivmod__(self, other: Operand) -> tuple[Tensor, Tensor]:
        return other // self, other % self

    def __getitem__(self, key: Key, /) -> Tensor:
        return indexing.read(self, key)

    def __setitem__(self, key: Key, value: TensorLike, /) -> None:
        assignment.assign(self, key, value)

    def __delitem__(self, key: Any, /) -> None:
        raise InvalidValueError("a tensor's length is fixed; np.delete makes a shorter one")

    def __len__(self) -> int:
        if not self.ndim:
            raise InvalidTypeError("a zero-dimensional tensor has no length")
        return operator.index(self.shape[0])

    def __iter__(self) -> Iterator[Tensor]:
        return map(indexing.read, itertools.repeat(self), range(len(self)))

    def __contains__(self, value: TensorLike) -> bool:
        return bool(xp.any(self == value))

    def __bool__(self) -> bool:
        array = self._readable()
        if array.size != 1:
            raise InvalidValueError(f"the truth of {describe(self)} is ambiguous; use any or all")
        return bool(array)

    def __bytes__(self) -> bytes:
        # Python would take each element for one byte.
        return bytes(int(self)) if not self.ndim and self.dtype in dt.INTEGERS else self.tobytes()

    def __int__(self) -> int:
        return int(self._scalar())

    def __float__(self) -> float:
        return float(self._scalar())

    def __complex__(self) -> complex:
        return complex(self._scalar())

    @overload
    def __round__(self, digits: None = None) -> int: ...
    @overload
    def __round__(self, digits: int) -> float: ...
    def __round__(self, digits: int | None = None) -> Any:
        if digits is not None and self._signature.traced:
            return xp.round(self, digits)
        return round(self._number(), digits)

    def __trunc__(self) -> int:
        return math.trunc(self._number())

    def __floor__(self) -> int:
        return math.floor(self._number())

    def __ceil__(self) -> int:
        return math.ceil(self._number())

    def __index__(self) -> int:
        if self.ndim or self.dtype not in dt.INTEGERS:
            raise InvalidTypeError(f"{describe(self)} is not an integer")
        return operator.index(self.item())

    def __format__(self, spec: str) -> str:
        return format(self.item(), spec) if spec else str(self)

    def __str__(self) -> str:
        return repr(self) if self.ndim or self._signature.traced else str(self.numpy()[()])

    def __repr__(self) -> str:
        if self._signature.traced:
            return repr(self._storage)
        array = self.numpy()
        shown = array.astype(dt.float32) if self.dtype in dt.EXTENDED & dt.FLOATS else array
        parts = [np.array2string(shown, separator=", ", prefix="Tensor(")]
        if array.size > np.get_printoptions()["threshold"] or (not array.size and array.ndim > 1):
            parts.append(f"shape={array.shape}")
        parts.append(f"dtype={dt.name_of(self.dtype)}")
        if self.device is not CPU:
            parts.append(f"device='{self.device}'")
        return f"Tensor({', '.join(parts)})"

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpickled, (self.numpy(), self.device)

    def __copy__(self) -> Tensor:
        return self.copy()

    def __deepcopy__(self, memo: object) -> Tensor:
        return self.copy()

    def __class_getitem__(cls, parameters: Any) -> Any:
        return GenericAlias(cls, parameters)  # For annotations such as np.ndarray[Any, Any].

    @property
    def __array_interface__(self) -> dict[str, Any]:
        """For PIL, which calls `tobytes` if it is given strides."""
        array = self._for_interface()
        return {**array.__array_interface__, "strides": array.strides, "__ref": array}

    @property
    def __array_struct__(self) -> Any:
        """NumPy prefers this to the interface, and it keeps the memory alive past an assignment."""
        return self._for_interface().__array_struct__

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        if self.device._memory and not self._signature.traced:
            raise DeviceError(
                f"NumPy cannot read a tensor on {self.device}; call .numpy() to copy it"
            )
        return np.array(self.numpy(), dtype, copy=copy)

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **options: Any) -> Any:
        return protocols.ufunc(ufunc, method, inputs, options)

    def __array_function__(self, function: Any, types: Any, args: Any, kwargs: Any) -> Any:
        return protocols.function(function, args, kwargs)

    def __array_namespace__(self, /, *, api_version: str | None = None) -> ModuleType:
        if api_version not in _API_VERSIONS:
            raise InvalidValueError(f"Array API version {api_version!r} is not supported")
        return importlib.import_module("eagerops")

    def __dlpack_device__(self) -> tuple[int, int]:
        memory = self.device._memory
        return memory.dlpack_device() if memory else (exchange.DLPACK_CPU, 0)

    def __dlpack__(
        self,
        /,
        *,
        stream: int | None = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> Any:
        memory = None if self._signature.traced else self.device._memory
        if memory is None or (dl_device == (exchange.DLPACK_CPU, 0) and copy is not False):
            return exchange.host_to_dlpack(
                self.numpy(), stream=stream, max_version=max_version, dl_device=dl_device, copy=copy
            )
        if dl_device not in (None, memory.dlpack_device()):
            raise ExchangeError(f"cannot export a tensor on {self.device} to device {dl_device}")
        if self.dtype in dt.COMPLEX:
            raise ExchangeError("ORT has no DLPack for complex tensors; share .real and .imag")
        storage = (self.copy() if copy else self)._storage
        return memory.to_dlpack(self.device._upload(storage), stream)

    def _readable(self) -> Array:
        """`numpy`, for a caller that does not hand the array on."""
        storage = self._storage
        is_plain = type(storage) is np.ndarray and not self._signature.is_watched
        return storage if is_plain else self.numpy()  # type: ignore[return-value]

    def _for_interface(self) -> Array:
        if self._signature.traced:
            raise AttributeError(
                f"{describe(self)} has no values to hand to another library, such as PIL, while "
                "its function is traced; use eagerops' functions, or make that call outside"
            )
        if self.device._memory or self.dtype.kind not in "biufc" or self.dtype in dt.EXTENDED:
            raise AttributeError(f"{describe(self)} on {self.device} has no array interface")
        return self.numpy()

    def _is_integer_scalar(self) -> bool:
        return self._family is None and not self.ndim and self.dtype in dt.INTEGERS

    def _scalar(self) -> Any:
        if self._size != 1:
            raise InvalidTypeError(f"{describe(self)} is not a single number")
        return self.item()

    def _number(self) -> float:
        storage = self._storage
        return storage.as_number() if isinstance(storage, Traced) else self._scalar()  # type: ignore[no-any-return]

    def _become(self, other: Tensor) -> Self:
        if recording.observers:
            # A thread that the traced function has started knows the trace only by its values.
            source = other._storage.recorder if isinstance(other._storage, Traced) else None
            if recorder := recording.recorder.get() or source:
                recorder.note_assignment(self)
        self._storage, self._signature = other._storage, other._signature.plain
        self._size = other._size
        return self


new_object = object.__new__


def wrap(storage: Storage, device: Device) -> Tensor:
    tensor: Tensor = new_object(Tensor)
    tensor._storage = storage
    tensor._signature = tensor_signature(storage.dtype, storage.ndim, device)
    tensor._size, tensor._family = storage.size, None
    return tensor


def wrap_traced(storage: Traced, device: Device) -> Tensor:
    tensor = wrap(storage, device)
    tensor._signature = signature_for(Type(storage.dtype, storage.ndim), device, traced=True)
    return tensor


def describe(tensor: Tensor) -> str:
    """As error messages show a tensor: "float32[2, 3]"."""
    storage = tensor._storage
    shape = storage.shown_shape() if isinstance(storage, Traced) else list(storage.shape)
    return f"{tensor._signature.type}{shape}"


def _unpickled(array: Array, device: Device) -> Tensor:
    return wrap(device._upload(array), device)
