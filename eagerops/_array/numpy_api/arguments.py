"""The arguments that many of NumPy's functions share."""

from __future__ import annotations

import operator
from typing import Any

import numpy as np

from eagerops import _array as xp
from eagerops import _dtypes as dt
from eagerops._array.sizes import shapes_hold
from eagerops._core.tensor import Tensor, describe
from eagerops._dtypes import DType
from eagerops._errors import InvalidTypeError, InvalidValueError, UnsupportedError

# NumPy's own mark of an argument that was left out, which its protocols may hand on to us.
NO_VALUE: Any = np._NoValue


def given(value: Any, default: Any) -> Any:
    return default if value is NO_VALUE else value


def into(out: Any, result: Tensor, casting: str = "same_kind") -> Tensor:
    """The result, or else `out` once the result has been assigned to it."""
    if out is None:
        return result
    if not isinstance(out, Tensor):
        raise UnsupportedError(f"out must be a tensor, not {type(out).__name__}")
    if not shapes_hold(operator.eq, out, result):
        raise InvalidValueError(f"out is {describe(out)}, but the result is {describe(result)}")
    require_cast(result.dtype, out.dtype, casting)
    out[...] = result
    return out


def require_cast(source: DType, target: DType, casting: Any) -> None:
    # NumPy does not know how bfloat16 casts, which is as float16 does.
    known = [dt.float16 if each == dt.bfloat16 else each for each in (source, target)]
    if not np.can_cast(known[0], known[1], casting):
        raise InvalidTypeError(f"cannot cast {source} to {target} by the rule {casting!r}")


def cast_to(x: Tensor, dtype: Any, casting: str = "unsafe") -> Tensor:
    """`x` itself if `dtype` is None or its own."""
    if dtype is None:
        return x
    require_cast(x.dtype, dt.as_dtype(dtype), casting)
    return xp.astype(x, dtype, copy=False)


def require_choice(name: str, value: Any, *choices: Any) -> None:
    if value not in choices:
        raise InvalidValueError(f"{name} is one of {', '.join(map(repr, choices))}, not {value!r}")
