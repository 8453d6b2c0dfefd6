"""Evenly spaced values, and grids of them."""

from __future__ import annotations

import math
from typing import Literal, SupportsFloat, SupportsIndex

import numpy as np

from eagerops import _dtypes as dt
from eagerops._array.composite import composite
from eagerops._array.creation import asarray, from_parts
from eagerops._array.data_types import result_type, working
from eagerops._array.manipulation import broadcast_arrays, reshape
from eagerops._array.sizes import integers, length_from, number, shapes_fit
from eagerops._compiler import formulas
from eagerops._compiler.graph import Graph
from eagerops._compiler.value import Value
from eagerops._core.symbolic import has_symbols, is_symbolic, larger, tensor_from
from eagerops._core.tensor import Tensor
from eagerops._dtypes import DType
from eagerops._errors import DivisionByZeroError, InvalidTypeError, InvalidValueError
from eagerops._runtime.device import DeviceLike, chosen_or_default
from eagerops._typing import DTypeLike, TensorLike

_LONGEST = 2**61


@composite("arange", data_inputs=0)
def _arange(g: Graph, first: Value, second: Value, count: Value, *, dtype: DType) -> Value:
    # Range adds its step up, and so drifts.
    inner = working(dtype) if dtype in dt.FLOATS else dt.int64 if dtype == dt.bool_ else dtype
    first, second = first.astype(inner), second.astype(inner)
    return (first + formulas.counting(g, count, inner) * (second - first)).astype(dtype)


def arange(
    start: SupportsFloat | SupportsIndex,
    stop: SupportsFloat | SupportsIndex | None = None,
    step: SupportsFloat = 1,
    dtype: DTypeLike | None = None,
    *,
    device: DeviceLike | None = None,
) -> Tensor:
    """Evenly spaced values from `start` up to, and without, `stop`.

    Args:
        start: The first value. Given alone it is `stop`, and the values start at 0.
        stop: The bound, which is left out.
        step: The distance between values, which may be negative.
        dtype: The result's dtype; by default int64 if all three are integers, and otherwise
            float64.
        device: The result's device; by default, the one that `default_device` has set, or the CPU.

    Examples:
        >>> eo.arange(4)
        Tensor([0, 1, 2, 3], dtype=int64)
        >>> eo.arange(1, 0, -0.25)
        Tensor([1.  , 0.75, 0.5 , 0.25], dtype=float64)
    """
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
    start: complex | np.number | Tensor,
    stop: complex | np.number | Tensor,
    /,
    num: SupportsIndex = 50,
    endpoint: bool = True,
    *,
    dtype: DTypeLike | None = None,
    device: DeviceLike | None = None,
) -> Tensor:
    """`num` evenly spaced values from `start` to `stop`.

    The ends are single numbers; `eagerops.numpy.linspace` takes arrays too.

    Args:
        start: The first value.
        stop: The last value.
        num: The number of values.
        endpoint: With False, the values end one step before `stop`.
        dtype: The result's dtype; float64 for Python's real numbers.
        device: The result's device; by default, the one that `default_device` has set, or the CPU.

    Examples:
        >>> eo.linspace(0, 1, 5)
        Tensor([0.  , 0.25, 0.5 , 0.75, 1.  ], dtype=float64)
    """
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


def meshgrid(*arrays: TensorLike, indexing: Literal["xy", "ij"] = "xy") -> tuple[Tensor, ...]:
    """A grid of coordinates for each vector of coordinates.

    Args:
        *arrays: The coordinates along each axis.
        indexing: With "ij", axis `i` of each grid goes along vector `i`, as is PyTorch's default.
            With "xy", NumPy's default, the first two axes are exchanged.

    Examples:
        >>> columns, rows = eo.meshgrid([0, 1, 2], [10, 20])
        >>> columns + rows
        Tensor([[10, 11, 12],
                [20, 21, 22]], dtype=int64)
    """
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
