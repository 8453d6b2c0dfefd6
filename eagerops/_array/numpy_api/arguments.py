"""The arguments that many of NumPy's functions share."""

from __future__ import annotations

import math
import operator
from typing import Any

import numpy as np

from eagerops import _array as xp
from eagerops import _dtypes as dt
from eagerops._array.composite import axes_in, tensor, tensors
from eagerops._array.sizes import is_listed, shapes_hold
from eagerops._core.access import alias, element_count, is_on_host
from eagerops._core.symbolic import has_symbols
from eagerops._core.tensor import Tensor, describe
from eagerops._dtypes import DType
from eagerops._errors import Error, InvalidTypeError, InvalidValueError
from eagerops._typing import Axes

# NumPy's own mark of an argument that was left out, which its protocols may hand on to us.
NO_VALUE: Any = np._NoValue


def given(value: Any, default: Any) -> Any:
    return default if value is NO_VALUE else value


def into(out: Any, result: Tensor, casting: str = "same_kind") -> Tensor:
    """The result, or else `out` once the result has been assigned to it."""
    if out is None:
        return result
    if not shapes_hold(operator.eq, tensor(destination(out)), result):
        raise InvalidValueError(f"out has another shape than the result, {describe(result)}")
    require_cast(result.dtype, out.dtype, casting)
    out[...] = result
    return out  # type: ignore[no-any-return]


def destination(x: Any) -> Any:
    """What a function writes into."""
    if not isinstance(x, Tensor | np.ndarray):
        raise InvalidTypeError(f"cannot write into a {type(x).__name__}; it must be a tensor")
    return x


def require_cast(source: DType, target: DType, casting: Any) -> None:
    require_choice("casting", casting, "no", "equiv", "safe", "same_kind", "unsafe")
    if casting == "unsafe":
        return
    # NumPy does not know how bfloat16 casts, which is as float16 does.
    known = [dt.float16 if each == dt.bfloat16 else each for each in (source, target)]
    if not np.can_cast(known[0], known[1], casting):
        raise InvalidTypeError(f"cannot cast {source} to {target} by the rule {casting!r}")


def cast_to(x: Tensor, dtype: Any, casting: str = "unsafe") -> Tensor:
    """`x` itself if `dtype` is None or its own."""
    if dtype is None or (dtype is x.dtype and casting == "unsafe"):
        return x
    require_cast(x.dtype, dt.as_dtype(dtype), casting)
    return xp.astype(x, dtype, copy=False)


def as_count(value: Any) -> Any:
    """A whole float as an int, where NumPy takes one. Anything else is left as it is."""
    is_float = isinstance(value, float) or getattr(value, "dtype", None) in dt.FLOATS
    if not is_float or is_listed(value) or has_symbols(value):
        return value
    return int(value) if float(value).is_integer() else value


def as_mask(where: Any, like: Tensor) -> Tensor:
    """The option `where`. Indices in its place would be taken for truth values."""
    mask = tensors(like, where)[1]
    if mask.dtype != dt.bool_ and hasattr(where, "dtype"):
        raise InvalidTypeError(f"where must be bool, not {mask.dtype}")
    return cast_to(mask, dt.bool_)


def require_choice(name: str, value: Any, *choices: Any) -> None:
    if value not in choices:
        raise InvalidValueError(f"{name} is one of {', '.join(map(repr, choices))}, not {value!r}")


def refuse_any(faults: Any, message: str, kind: type[Error] = InvalidValueError) -> None:
    """Values that a trace leaves open are taken on trust."""
    if not has_symbols(faults) and (xp.any(faults) if getattr(faults, "ndim", 0) else faults):
        raise kind(message)


def refuse_outside(
    x: Tensor, low: int, high: Any, message: str, kind: type[Error] = InvalidValueError
) -> None:
    """`refuse_any` for integers that must be from `low` to `high`, which None leaves open."""
    if has_symbols(x, high) or not element_count(x):
        return
    # Like an index on the host, these are checked without a run.
    values = x.numpy() if is_on_host(x) else x
    if values.min() < low or (high is not None and values.max() > high):
        raise kind(message)


def along(x: Tensor, axis: int, item: Any) -> Tensor:
    return x[(*[slice(None)] * axis, item)]


def positions(x: Tensor, axis: int) -> Tensor:
    """0, 1, 2 and so on along `axis`, ready to broadcast against `x`."""
    return laid_along(xp.arange(x.shape[axis], device=x.device), axis % x.ndim, x.ndim)


def laid_along(vector: Tensor, axis: int, rank: int) -> Tensor:
    return xp.expand_dims(vector, [each for each in range(rank) if each != axis])


def in_rows(x: Tensor, axis: Axes | None) -> Tensor:
    """With these axes as one, and that one last."""
    axes = sorted(axes_in(axis, x.ndim))
    kept = [each for each in range(x.ndim) if each not in axes]
    moved = x if kept + axes == [*range(x.ndim)] else xp.permute_dims(x, kept + axes)
    if len(axes) == 1:
        return moved
    shape = moved.shape
    return xp.reshape(moved, (*shape[: len(kept)], math.prod(shape[len(kept) :])))


def with_axes_kept(reduced: Tensor, x: Tensor, axis: Axes | None, keepdims: Any) -> Tensor:
    """`reduced` ends in the axes of `x` that were not reduced."""
    if not given(keepdims, False):
        return reduced if reduced.ndim else alias(reduced)  # A scalar, and not a view.
    return xp.expand_dims(reduced, [each - x.ndim for each in axes_in(axis, x.ndim)])
