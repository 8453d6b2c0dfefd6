"""Making tensors."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from eagerops import _dtypes as dt
from eagerops._array.composite import composite, first_tensor, tensor
from eagerops._array.data_types import astype, result_type, working
from eagerops._array.manipulation import broadcast_arrays, reshape, stack
from eagerops._array.sizes import integers, length_from, number, shape_from, shapes_fit, size
from eagerops._compiler import formulas
from eagerops._compiler.graph import Graph
from eagerops._compiler.value import ComplexValue, Value
from eagerops._core import placement, views
from eagerops._core.access import is_traced, lengths_of
from eagerops._core.host_memory import host_filled, host_list
from eagerops._core.symbolic import has_symbols, is_symbolic, larger, smaller, tensor_from
from eagerops._core.tensor import Tensor, wrap
from eagerops._dtypes import DType
from eagerops._errors import DivisionByZeroError, InvalidTypeError, InvalidValueError
from eagerops._runtime.device import CPU, DeviceLike, as_device, chosen_or_default, default_device

_LONGEST = 2**61


def asarray(
    obj: Any, /, dtype: Any = None, *, device: DeviceLike | None = None, copy: bool | None = None
) -> Tensor:
    """A tensor from a tensor, an array, Python values, an `OrtValue` or a DLPack producer.

    It shares the memory of `obj` where it can. `copy=True` never does, and `copy=False` is an
    error where it cannot.

    Examples:
        >>> eo.asarray([1, 2], eo.float32)
        Tensor([1., 2.], dtype=float32)
    """
    x = _converted(obj, dtype, device, copy)
    return x if x is obj or x.ndim else views.as_array(x)


def _converted(obj: Any, dtype: Any, device: DeviceLike | None, copy: bool | None) -> Tensor:
    wanted = None if dtype is None else dt.as_dtype(dtype)
    if type(obj) is Tensor and device is None and not copy and _keeps_dtype(obj, wanted):
        return obj
    if isinstance(obj, list | tuple) and (first := first_tensor(obj)) is not None:
        if device is None and (joined := host_list(obj, wanted)) is not None:
            return joined
        with default_device(first.device):  # For the Python values beside it.
            obj = stack([_converted(item, wanted, device, None) for item in obj])
    source = placement.typed_value(obj)
    if isinstance(source, Tensor):
        target = source.device if device is None else as_device(device)
        same = _keeps_dtype(source, wanted) and target._memory is source.device._memory
        if copy is False and not same:
            raise InvalidValueError("a change of dtype or device needs a copy")
        moved = source if target is source.device else source.to(target)
        return astype(moved, wanted or source.dtype, copy=bool(copy) and same)
    target = chosen_or_default(device)
    if has_symbols(obj):
        return tensor_from(obj, wanted, target)
    array = dt.host_array(obj if source is None else source, wanted)
    shares = source is not None and (
        not isinstance(obj, np.ndarray) or np.may_share_memory(array, obj)
    )
    if copy is False and (target._memory or (array.size and not shares)):
        raise InvalidValueError("this input cannot become a tensor without a copy")
    return wrap(target._upload(array.copy() if copy and shares else array), target)


def _keeps_dtype(x: Tensor, wanted: DType | None) -> bool:
    return wanted is None or wanted == x.dtype  # Not `in`, since float64 equals None.


def array(
    object: Any, dtype: Any = None, *, device: DeviceLike | None = None, copy: bool | None = True
) -> Tensor:
    """Like `asarray`, but a copy by default."""
    return asarray(object, dtype, device=device, copy=copy)


def from_dlpack(x: Any, /, *, device: DeviceLike | None = None, copy: bool | None = None) -> Tensor:
    """A tensor over another library's memory, on the device where that is."""
    if not hasattr(x, "__dlpack__"):
        raise InvalidTypeError(f"{type(x).__name__} does not support DLPack")
    source = placement.typed_value(x)
    shared = source if isinstance(source, Tensor) else wrap(dt.host_array(source), CPU)
    return asarray(shared, device=device or shared.device, copy=copy)


@composite("complex")
def from_parts(g: Graph, real: Value, imag: Value) -> Value:
    """For floats of one shape and dtype. `real + 1j * imag` would make NaN of an infinity."""
    return ComplexValue(real, imag)


@composite("full", data_inputs=1)
def _full(g: Graph, fill: Value, shape: Value) -> Value:
    return g.Expand(fill, shape)


@composite("full_like")
def _full_like(g: Graph, like: Value, fill: Value) -> Value:
    return g.Expand(fill, g.Shape(like))


def _fill(value: Any, dtype: Any, device: DeviceLike | None) -> Tensor:
    if isinstance(value, Tensor):
        return asarray(value, dtype, device=device)
    wanted = None if dtype is None else dt.as_dtype(dtype)
    return tensor_from(value, wanted, chosen_or_default(device))


def full(
    shape: Any, fill_value: Any, dtype: Any = None, *, device: DeviceLike | None = None
) -> Tensor:
    """A tensor of one value."""
    fill = _fill(fill_value, dtype, device)
    lengths = shape_from(shape)
    if (x := host_filled(lengths, fill)) is None:
        x = _full(fill, integers(lengths, fill.device))
    return x if x.ndim else views.as_array(x)


def zeros(shape: Any, dtype: Any = None, *, device: DeviceLike | None = None) -> Tensor:
    """A tensor of zeros, float64 by default."""
    return full(shape, 0.0, dtype, device=device)


def ones(shape: Any, dtype: Any = None, *, device: DeviceLike | None = None) -> Tensor:
    """A tensor of ones, float64 by default."""
    return full(shape, 1.0, dtype, device=device)


def empty(shape: Any, dtype: Any = None, *, device: DeviceLike | None = None) -> Tensor:
    """A tensor whose values do not matter."""
    return zeros(shape, dtype, device=device)


def full_like(
    x: Any, /, fill_value: Any, dtype: Any = None, *, device: DeviceLike | None = None
) -> Tensor:
    """A tensor of one value, with the shape and by default the dtype and device of `x`."""
    like = tensor(x)
    fill = _fill(fill_value, like.dtype if dtype is None else dtype, like.device)
    if is_traced(like) or (filled := host_filled(lengths_of(like), fill)) is None:
        filled = _full_like(like, fill)
    filled = filled if device is None else filled.to(device)
    return filled if filled.ndim else views.as_array(filled)


def zeros_like(x: Any, /, dtype: Any = None, *, device: DeviceLike | None = None) -> Tensor:
    """Zeros in the shape of `x`."""
    return full_like(x, 0, dtype, device=device)


def ones_like(x: Any, /, dtype: Any = None, *, device: DeviceLike | None = None) -> Tensor:
    """Ones in the shape of `x`."""
    return full_like(x, 1, dtype, device=device)


def empty_like(x: Any, /, dtype: Any = None, *, device: DeviceLike | None = None) -> Tensor:
    """A tensor in the shape of `x`, whose values do not matter."""
    return zeros_like(x, dtype, device=device)


@composite("arange", data_inputs=0)
def _arange(g: Graph, first: Value, second: Value, count: Value, *, dtype: DType) -> Value:
    # Range adds its step up, and so drifts.
    inner = working(dtype) if dtype in dt.FLOATS else dt.int64 if dtype == dt.bool_ else dtype
    first, second = first.astype(inner), second.astype(inner)
    return (first + formulas.counting(g, count, inner) * (second - first)).astype(dtype)


def arange(
    start: Any,
    stop: Any = None,
    step: Any = 1,
    dtype: Any = None,
    *,
    device: DeviceLike | None = None,
) -> Tensor:
    """Evenly spaced values from `start` up to, and without, `stop`."""
    start, stop = (0, start) if stop is None else (start, stop)
    if dtype is None and type(start) is type(stop) is type(step) is int and step == 1:
        target = chosen_or_default(device)
        if -_LONGEST < start <= stop < _LONGEST:  # The commonest case, with nothing to refuse.
            operands = (integers(each, target) for each in (start, start + 1, stop - start))
            return _arange(*operands, dtype=dt.int64)
    start, stop, step = map(number, (start, stop, step))
    if any(isinstance(x, complex) for x in (start, stop, step)):
        raise InvalidTypeError("arange takes real numbers; linspace takes complex ones too")
    if not all(isinstance(x, int | float) or hasattr(x, "__float__") for x in (start, stop, step)):
        raise InvalidTypeError(f"arange takes numbers, not {start!r}, {stop!r} and {step!r}")
    whole = all(isinstance(x, int) for x in (start, stop, step))
    wanted = dt.as_dtype((int if whole else float) if dtype is None else dtype)
    if not shapes_fit(bool, step):
        raise DivisionByZeroError("the step of arange cannot be zero")
    span = -((start - stop) // step) if whole else (stop - start) / step
    if not shapes_fit(lambda steps: steps < 2**62, span):
        raise InvalidValueError(f"arange({start}, {stop}, {step}) has no finite length")
    count, target = math.ceil(larger(span, 0)), chosen_or_default(device)
    second = start + step * (is_symbolic(count) or count > 1)
    if wanted in dt.INEXACT:
        # As in NumPy, the step is the distance between the first two values once rounded.
        ends = [tensor_from(x, wanted, target) for x in (start, second)]
    else:
        first, second = math.trunc(start), math.trunc(second)
        if not has_symbols(first, second, count):
            dt.host_array([first, second][:count], wanted)  # It refuses what does not fit.
        # Integers wrap around, so int64 serves for all of them.
        ends = [integers(_as_int64(x), target) for x in (first, second)]
    return _arange(*ends, integers(count, target), dtype=wanted)


def _as_int64(whole: int) -> int:
    return whole if is_symbolic(whole) else (whole + 2**63) % 2**64 - 2**63


@composite("linspace", data_inputs=3)
def _linspace(
    g: Graph, start: Value, stop: Value, step: Value, count: Value, *, dtype: DType, endpoint: bool
) -> Value:
    steps = formulas.counting(g, count, dt.float64)
    values = steps * step + start
    if endpoint:
        values = g.Where(~steps.equals((count - 1).astype(dt.float64)), values, stop)
    values = g.Where(steps > 0, values, start)
    return (g.Floor(values) if dtype in dt.INTEGERS else values).astype(dtype)


def linspace(
    start: Any,
    stop: Any,
    /,
    num: int = 50,
    endpoint: bool = True,
    *,
    dtype: Any = None,
    device: DeviceLike | None = None,
) -> Tensor:
    """`num` evenly spaced values from `start` to `stop`."""
    count = length_from(num)
    if (common := result_type(start, stop, 1.0)) in dt.COMPLEX:
        real, imag = (
            linspace(*ends, count, endpoint, dtype=dt.real_of(common), device=device)
            for ends in ((start.real, stop.real), (start.imag, stop.imag))
        )
        return asarray(from_parts(real, imag), dtype)
    if has_symbols(start, stop):
        ends = [number(x) * 1.0 for x in (start, stop)]
    else:
        ends = [float(x) for x in dt.host_array([start, stop])]
    gaps = larger(count - endpoint, 1)
    span = ends[1] - ends[0]
    step = (
        span / gaps if is_symbolic(span) or math.isfinite(span) else ends[1] / gaps - ends[0] / gaps
    )
    target = chosen_or_default(device)
    operands = [tensor_from(x, dt.float64, target) for x in (*ends, step)]
    wanted = common if dtype is None else dt.as_dtype(dtype)
    return _linspace(*operands, integers(count, target), dtype=wanted, endpoint=endpoint)


@composite("eye", data_inputs=0)
def _eye(g: Graph, rows: Value, columns: Value, k: Value, *, dtype: DType) -> Value:
    offsets = formulas.counting(g, columns, dt.int32) - g.Unsqueeze(
        formulas.counting(g, rows, dt.int32), [1]
    )
    return offsets.equals(k.astype(dt.int32)).astype(dtype)


def eye(
    n_rows: int,
    n_cols: int | None = None,
    /,
    k: int = 0,
    dtype: Any = None,
    *,
    device: DeviceLike | None = None,
) -> Tensor:
    """Ones on the `k`th diagonal, and zeros elsewhere."""
    rows, columns = map(length_from, (n_rows, n_rows if n_cols is None else n_cols))
    target = chosen_or_default(device)
    sizes = rows, columns, larger(-rows, smaller(size(k, "k"), columns))
    return _eye(*(integers(each, target) for each in sizes), dtype=dt.as_dtype(dtype))


@composite("triangle", data_inputs=1)
def _triangle(g: Graph, x: Value, k: Value, *, upper: bool) -> Value:
    if x.rank == 0:
        raise InvalidValueError("it needs at least one dimension")
    square = g.Expand(x, g.Concat(g.Shape(x), [1], axis=0)) if x.rank == 1 else x
    return g.Trilu(square, k, upper=upper)


def _diagonal(k: int, x: Tensor) -> Tensor:
    return integers(larger(-(2**40), smaller(size(k, "k"), 2**40)), x.device)


def tril(x: Any, /, k: int = 0) -> Tensor:
    """`x` with zeros above the `k`th diagonal of its last two axes."""
    x = tensor(x)
    return _triangle(x, _diagonal(k, x), upper=False)


def triu(x: Any, /, k: int = 0) -> Tensor:
    """`x` with zeros below the `k`th diagonal of its last two axes."""
    x = tensor(x)
    return _triangle(x, _diagonal(k, x), upper=True)


def meshgrid(*arrays: Any, indexing: str = "xy") -> tuple[Tensor, ...]:
    """Coordinate grids from coordinate vectors."""
    if indexing not in ("xy", "ij"):
        raise InvalidValueError(f"indexing is 'xy' or 'ij', not {indexing!r}")
    places = list(range(len(arrays)))
    if indexing == "xy":
        places[:2] = places[1::-1]
    return broadcast_arrays(
        *(
            reshape(x, [-1 if axis == place else 1 for axis in range(len(arrays))], copy=True)
            for x, place in zip(arrays, places, strict=True)
        )
    )
