"""NumPy's functions on tensors: ours where we have them, and else NumPy's own on host data."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from typing import Any

import numpy as np

from eagerops import _array
from eagerops._core.access import (
    traced_of,
)
from eagerops._core.tensor import Tensor
from eagerops._errors import InvalidTypeError, UnsupportedError

_UFUNC_NAMES = {
    "conjugate": "conj",
    "invert": "bitwise_invert",
    "left_shift": "bitwise_left_shift",
    "right_shift": "bitwise_right_shift",
}
# Those of our functions that take the same arguments as NumPy's, where they take them at all.
_SAME_AS_NUMPY = frozenset(
    "all amax amin any append argmax argmin argsort argwhere around array_split astype atleast_1d "
    "atleast_2d broadcast_to clip column_stack concatenate copy count_nonzero cumprod cumsum "
    "cumulative_prod cumulative_sum diff dot einsum expand_dims flatnonzero flip full_like hstack "
    "isclose isin matrix_transpose max mean min moveaxis nan_to_num nonzero norm ones_like outer "
    "pad prod ravel repeat reshape roll round searchsorted sort split squeeze stack std sum "
    "swapaxes take take_along_axis tensordot tile transpose tril triu unique unstack var vstack "
    "where zeros_like".split()
)


def ufunc(
    function: np.ufunc, method: str, inputs: Sequence[Any], options: Mapping[str, Any]
) -> Any:
    written = (*options.get("out", ()), *(inputs[:1] if method == "at" else ()))
    if any(isinstance(x, Tensor) for x in written):
        raise InvalidTypeError("NumPy cannot write into a tensor; assign the result instead")
    name = _UFUNC_NAMES.get(function.__name__, function.__name__)
    if method == "__call__" and not options and name in _array.__all__:
        return getattr(_array, name)(*inputs)
    _refuse_traced(function.__name__, inputs)
    result = getattr(function, method)(*_arrays(inputs), **_arrays(options))
    return result if "out" in options else _tensors(result)


def function(original: Callable[..., Any], args: Sequence[Any], kwargs: Mapping[str, Any]) -> Any:
    name = original.__name__
    if name in ("shape", "ndim", "size") and len(args) == 1 and not kwargs:
        return getattr(args[0], name)
    if name in _SAME_AS_NUMPY and original.__module__ in ("numpy", "numpy.linalg"):
        try:
            _signature(name).bind(*args, **kwargs)
        except TypeError:
            pass
        else:
            try:
                return getattr(_array, name)(*args, **kwargs)
            except UnsupportedError:
                pass
    _refuse_traced(name, args)
    return original(*_arrays(args), **_arrays(kwargs))


def _refuse_traced(name: str, arguments: Sequence[Any]) -> None:
    for x in arguments:
        if isinstance(x, list | tuple):
            _refuse_traced(name, x)
        elif traced := traced_of(x):
            traced.refuse(name)


@cache
def _signature(name: str) -> inspect.Signature:
    return inspect.signature(getattr(_array, name))


def _arrays(value: Any) -> Any:
    if isinstance(value, Tensor):
        array = np.asarray(value)
        array.flags.writeable = False  # Others may share this memory.
        return array
    if isinstance(value, Mapping):
        return {name: _arrays(item) for name, item in value.items()}
    if isinstance(value, list | tuple):
        return (list if isinstance(value, list) else tuple)(map(_arrays, value))
    return value


def _tensors(result: Any) -> Any:
    if isinstance(result, tuple):
        return tuple(map(_tensors, result))
    is_real = isinstance(result, np.ndarray | np.generic) and result.dtype.kind in "biuf"
    return _array.asarray(result, device="cpu") if is_real else result
