"""NumPy's functions on tensors: ours where we have them, and else NumPy's own on host data."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from eagerops import _array
from eagerops._array.numpy_api import fft, linalg, namespace, stride_tricks
from eagerops._core.access import traced_of
from eagerops._core.tensor import Tensor
from eagerops._errors import InvalidTypeError, UnsupportedError

_MODULES = {
    "numpy": namespace,
    "numpy.fft": fft,
    "numpy.linalg": linalg,
    "numpy.lib.stride_tricks": stride_tricks,
}


def ufunc(
    function: np.ufunc, method: str, inputs: Sequence[Any], options: Mapping[str, Any]
) -> Any:
    written = (*options.get("out", ()), *(inputs[:1] if method == "at" else ()))
    is_numpys = getattr(np, function.__name__, None) is function
    ours = _ours("numpy", function.__name__) if is_numpys else None
    if ours is not None and not any(isinstance(x, np.ndarray) for x in written):
        with contextlib.suppress(UnsupportedError):
            return getattr(ours, method)(*inputs, **options)
    if any(isinstance(x, Tensor) for x in written):
        raise InvalidTypeError("NumPy cannot write into a tensor; assign the result instead")
    _refuse_traced(function.__name__, inputs)
    result = getattr(function, method)(*_arrays(inputs), **_arrays(options))
    return result if "out" in options else _tensors(result)


def function(original: Callable[..., Any], args: Sequence[Any], kwargs: Mapping[str, Any]) -> Any:
    ours = _ours(original.__module__, original.__name__)
    if ours is not None:
        with contextlib.suppress(UnsupportedError):
            return ours(*args, **kwargs)
    _refuse_traced(original.__name__, args)
    return original(*_arrays(args), **_arrays(kwargs))


def _ours(module: str, name: str) -> Any:
    found = _MODULES.get(module)
    return getattr(found, name) if found and name in found.__all__ else None


def _refuse_traced(name: str, arguments: Sequence[Any]) -> None:
    for x in arguments:
        if isinstance(x, list | tuple):
            _refuse_traced(name, x)
        elif traced := traced_of(x):
            traced.refuse(name)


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
