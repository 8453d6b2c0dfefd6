"""The methods and attributes that a `Tensor` shares with `ndarray`, each over an array function."""

from __future__ import annotations

import math
import operator
from collections.abc import Iterator
from numbers import Integral
from typing import TYPE_CHECKING, Any

from numpy import unravel_index

from eagerops import _dtypes as dt
from eagerops._core.deferred import DeferredModule
from eagerops._errors import InvalidTypeError, InvalidValueError, LeftOutError

if TYPE_CHECKING:
    from eagerops import _array as xp
    from eagerops._array import sizes
    from eagerops._array.numpy_api import arguments, bits
    from eagerops._array.numpy_api import namespace as np
    from eagerops._core.tensor import Tensor
else:
    xp = DeferredModule("eagerops._array")
    arguments = DeferredModule("eagerops._array.numpy_api.arguments")
    bits = DeferredModule("eagerops._array.numpy_api.bits")
    sizes = DeferredModule("eagerops._array.sizes")
    np = DeferredModule("eagerops._array.numpy_api.namespace")


class _LeftOut:
    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, instance: object, owner: type) -> Any:
        if instance is None:
            return self
        raise LeftOutError(f"ndarray.{self._name}")


class Flat:
    """A tensor's elements in row-major order, to read, to assign to or to loop over."""

    def __init__(self, tensor: Tensor) -> None:
        self._tensor, self.index = tensor, 0

    def __getitem__(self, key: Any) -> Tensor:
        x = self._tensor
        if type(key) is int and not x._signature.traced and 0 <= key < x.size:
            return x[tuple(map(int, unravel_index(key, x.shape)))]  # `ravel` may copy all.
        part = x.ravel()[key]
        return part.copy() if part.ndim else part

    def __setitem__(self, key: Any, value: Any) -> None:
        self._tensor.put(xp.arange(self._tensor.size, device=self._tensor.device)[key], value)

    def __len__(self) -> int:
        return operator.index(self._tensor.size)

    def __iter__(self) -> Iterator[Tensor]:
        return self

    def __next__(self) -> Tensor:
        if self.index == len(self):
            raise StopIteration
        self.index += 1
        return self[self.index - 1]

    # Python would compare identities.
    def __eq__(self, other: object) -> Any:
        return self.copy() == other

    def __ne__(self, other: object) -> Any:
        return self.copy() != other

    def copy(self) -> Tensor:
        return self._tensor.flatten()

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> dt.Array:
        return self._tensor.ravel().__array__(dtype, copy)


class ArrayMethods:
    __slots__ = ()

    # These reach into an array's memory.
    base, byteswap, ctypes, data, resize = (_LeftOut() for _ in range(5))
    dump, dumps, getfield, setfield, setflags = (_LeftOut() for _ in range(5))

    @property
    def T(self: Any) -> Tensor:  # noqa: N802
        return xp.transpose(self)

    @property
    def mT(self: Any) -> Tensor:  # noqa: N802
        return xp.matrix_transpose(self)

    @property
    def real(self: Any) -> Tensor:
        return np.real(self)

    @real.setter
    def real(self: Any, value: Any) -> None:
        _assign_part(self, 0, value)

    @property
    def imag(self: Any) -> Tensor:
        return np.imag(self)

    @imag.setter
    def imag(self: Any, value: Any) -> None:
        _assign_part(self, 1, value)

    @property
    def flat(self: Any) -> Flat:
        return Flat(self)

    @flat.setter
    def flat(self: Any, value: Any) -> None:
        Flat(self)[:] = value

    @property
    def itemsize(self: Any) -> int:
        return int(self.dtype.itemsize)

    @property
    def strides(self: Any) -> tuple[int, ...]:
        """Those of the row-major layout, in bytes, whatever the storage is."""
        shape = self.shape
        return tuple(math.prod(shape[at + 1 :]) * self.itemsize for at in range(self.ndim))

    @property
    def flags(self: Any) -> Any:
        """Those of `numpy()`."""
        return self.numpy().flags

    def tofile(self: Any, fid: Any, /, sep: str = "", format: str = "%s") -> None:
        self.numpy().tofile(fid, sep, format)

    def astype(
        self: Any,
        dtype: Any,
        order: Any = "K",
        casting: str = "unsafe",
        subok: bool = True,
        copy: Any = True,
    ) -> Tensor:
        if casting != "unsafe":
            arguments.require_cast(self.dtype, dt.as_dtype(dtype), casting)
        return xp.astype(self, dtype, copy=copy)

    def copy(self: Any, order: Any = "C") -> Tensor:
        # A copy of a scalar is a scalar.
        return xp.asarray(self, copy=True) if self._family else xp.astype(self, self.dtype)

    def view(self: Any, dtype: Any = None, type: Any = None) -> Tensor:
        return bits.view(self, dtype)

    def reshape(self: Any, *shape: Any, order: Any = "C", copy: Any = None) -> Tensor:
        return np.reshape(self, shape[0] if len(shape) == 1 else shape, order, copy=copy)

    def transpose(self: Any, *axes: Any) -> Tensor:
        is_whole = len(axes) == 1 and not isinstance(axes[0], Integral)
        return np.transpose(self, axes[0] if is_whole else axes or None)

    def swapaxes(self: Any, axis1: int, axis2: int) -> Tensor:
        return xp.swapaxes(self, axis1, axis2)

    def flatten(self: Any, order: Any = "C") -> Tensor:
        return np.reshape(self, (-1,), order, copy=True)

    def ravel(self: Any, order: Any = "C") -> Tensor:
        return np.ravel(self, order)

    def squeeze(self: Any, axis: Any = None) -> Tensor:
        return xp.squeeze(self, axis)

    def diagonal(self: Any, offset: Any = 0, axis1: Any = 0, axis2: Any = 1) -> Tensor:
        return np.diagonal(self, offset, axis1, axis2)

    def repeat(self: Any, repeats: Any, axis: Any = None) -> Tensor:
        return np.repeat(self, repeats, axis)

    def take(
        self: Any, indices: Any, axis: Any = None, out: Any = None, mode: Any = "raise"
    ) -> Tensor:
        return np.take(self, indices, axis, out, mode)

    def choose(self: Any, choices: Any, out: Any = None, mode: Any = "raise") -> Tensor:
        return np.choose(self, choices, out, mode)

    def compress(self: Any, condition: Any, axis: Any = None, out: Any = None) -> Tensor:
        return np.compress(condition, self, axis, out)

    def nonzero(self: Any) -> tuple[Tensor, ...]:
        return np.nonzero(self)

    def searchsorted(self: Any, v: Any, /, side: Any = "left", sorter: Any = None) -> Tensor:
        return np.searchsorted(self, v, side, sorter)

    def argsort(
        self: Any, axis: Any = -1, kind: Any = None, order: Any = None, *, stable: Any = None
    ) -> Tensor:
        return np.argsort(self, axis, kind, order, stable=stable)

    def argpartition(
        self: Any, kth: Any, /, axis: Any = -1, kind: str = "introselect", order: Any = None
    ) -> Tensor:
        return np.argpartition(self, kth, axis, kind, order)

    def clip(self: Any, min: Any = None, max: Any = None, out: Any = None, **kwargs: Any) -> Tensor:
        return np.clip(self, min, max, out, **kwargs)

    def round(self: Any, decimals: Any = 0, out: Any = None) -> Tensor:
        return np.round(self, decimals, out)

    def conj(self: Any) -> Tensor:
        # Of a real tensor, NumPy's method gives a view and keeps bools, unlike its function.
        return xp.conj(self) if self.dtype in dt.COMPLEX else xp.expand_dims(self, ())

    conjugate = conj

    def dot(self: Any, other: Any, /, out: Any = None) -> Tensor:
        return np.dot(self, other, out)

    def trace(
        self: Any,
        offset: Any = 0,
        axis1: Any = 0,
        axis2: Any = 1,
        dtype: Any = None,
        out: Any = None,
    ) -> Tensor:
        return np.trace(self, offset, axis1, axis2, dtype, out)

    def sum(
        self: Any,
        axis: Any = None,
        dtype: Any = None,
        out: Any = None,
        keepdims: bool = False,
        *args: Any,
        **kwargs: Any,
    ) -> Tensor:
        return np.sum(self, axis, dtype, out, keepdims, *args, **kwargs)

    def prod(
        self: Any,
        axis: Any = None,
        dtype: Any = None,
        out: Any = None,
        keepdims: bool = False,
        *args: Any,
        **kwargs: Any,
    ) -> Tensor:
        return np.prod(self, axis, dtype, out, keepdims, *args, **kwargs)

    def mean(
        self: Any,
        axis: Any = None,
        dtype: Any = None,
        out: Any = None,
        keepdims: bool = False,
        **kwargs: Any,
    ) -> Tensor:
        return np.mean(self, axis, dtype, out, keepdims, **kwargs)

    def std(
        self: Any,
        axis: Any = None,
        dtype: Any = None,
        out: Any = None,
        ddof: Any = 0,
        keepdims: bool = False,
        **kwargs: Any,
    ) -> Tensor:
        return np.std(self, axis, dtype, out, ddof, keepdims, **kwargs)

    def var(
        self: Any,
        axis: Any = None,
        dtype: Any = None,
        out: Any = None,
        ddof: Any = 0,
        keepdims: bool = False,
        **kwargs: Any,
    ) -> Tensor:
        return np.var(self, axis, dtype, out, ddof, keepdims, **kwargs)

    def max(
        self: Any,
        axis: Any = None,
        out: Any = None,
        keepdims: bool = False,
        *args: Any,
        **kwargs: Any,
    ) -> Tensor:
        return np.max(self, axis, out, keepdims, *args, **kwargs)

    def min(
        self: Any,
        axis: Any = None,
        out: Any = None,
        keepdims: bool = False,
        *args: Any,
        **kwargs: Any,
    ) -> Tensor:
        return np.min(self, axis, out, keepdims, *args, **kwargs)

    def all(
        self: Any, axis: Any = None, out: Any = None, keepdims: bool = False, **kwargs: Any
    ) -> Tensor:
        return np.all(self, axis, out, keepdims, **kwargs)

    def any(
        self: Any, axis: Any = None, out: Any = None, keepdims: bool = False, **kwargs: Any
    ) -> Tensor:
        return np.any(self, axis, out, keepdims, **kwargs)

    def argmax(self: Any, axis: Any = None, out: Any = None, *, keepdims: bool = False) -> Tensor:
        return np.argmax(self, axis, out, keepdims=keepdims)

    def argmin(self: Any, axis: Any = None, out: Any = None, *, keepdims: bool = False) -> Tensor:
        return np.argmin(self, axis, out, keepdims=keepdims)

    def cumsum(self: Any, axis: Any = None, dtype: Any = None, out: Any = None) -> Tensor:
        return np.cumsum(self, axis, dtype, out)

    def cumprod(self: Any, axis: Any = None, dtype: Any = None, out: Any = None) -> Tensor:
        return np.cumprod(self, axis, dtype, out)

    def fill(self: Any, value: Any) -> None:
        if sizes.is_listed(value):
            raise InvalidValueError("fill takes a single number; write x[...] = values")
        self[...] = value

    def put(self: Any, indices: Any, values: Any, /, mode: Any = "raise") -> None:
        np.put(self, indices, values, mode)

    def sort(
        self: Any, axis: Any = -1, kind: Any = None, order: Any = None, *, stable: Any = None
    ) -> None:
        self[...] = np.sort(self, sizes.integer(axis, "an axis"), kind, order)

    def partition(
        self: Any, kth: Any, /, axis: Any = -1, kind: str = "introselect", order: Any = None
    ) -> None:
        self[...] = np.partition(self, kth, axis, kind, order)


def _assign_part(x: Tensor, part: int, value: Any) -> None:
    if x.dtype not in dt.COMPLEX and part:
        raise InvalidTypeError("a real tensor has no imaginary part to assign to")
    # Only the other part is read, since `x.imag *= 2` puts back a write that `x` has missed.
    parts = xp.stack([x.real if part else x.imag] * 2, -1)
    parts[..., part] = value
    x[...] = (parts.view(x.dtype) if x.dtype in dt.COMPLEX else parts)[..., 0]
