"""`ufunc`: an elementwise function with NumPy's options and methods."""

from __future__ import annotations

import functools
import itertools
import pkgutil
from collections.abc import Callable
from typing import Any

from eagerops import _array as xp
from eagerops import _dtypes as dt
from eagerops._array.composite import Composite, axes_in, axis_in, composite, tensor, tensors
from eagerops._array.data_types import PYTHON_SCALARS, promoted, weak_tensors
from eagerops._array.numpy_api.argument_types import Destination
from eagerops._array.numpy_api.arguments import (
    NO_VALUE,
    along,
    as_mask,
    cast_to,
    destination,
    given,
    in_rows,
    into,
    require_cast,
    with_axes_kept,
)
from eagerops._array.sizes import is_listed, shapes_hold
from eagerops._compiler.graph import Graph
from eagerops._compiler.input_class import UNKNOWN
from eagerops._compiler.value import Value
from eagerops._core.tensor import Tensor, describe
from eagerops._dtypes import DType
from eagerops._errors import (
    InvalidIndexError,
    InvalidTypeError,
    InvalidValueError,
    UnsupportedError,
)
from eagerops._typing import Axes, Axis, DTypeLike, Key, Operand

__all__ = ["ufunc"]


class ufunc:  # noqa: N801
    """An elementwise function, such as `np.add`, whose operands are broadcast together.

    After its operands, a call takes these options. `out` is a tensor to assign the result to.
    `where` is a mask of the elements to assign; unlike in NumPy, without `out` the others are
    zeros. `dtype` is the dtype to compute in, and `casting` says which conversions are allowed.
    `order` and `subok` have no effect, and NumPy's `axes` and `signature` are refused.

    `nin` and `nout` are the numbers of operands and of results, and `identity` is what `reduce`
    gives for no elements, or None. The methods other than `at` need a function of two operands.

    Examples:
        >>> x = np.array([4.0, -1.0])
        >>> np.sqrt(x, out=x, where=x > 0)
        Tensor([ 2., -1.], dtype=float64)
    """

    def __init__(
        self,
        name: str,
        function: Callable[..., Any],
        nin: int,
        nout: int = 1,
        *,
        identity: float | None = None,
        is_associative: bool = False,
        reducer: Callable[..., Tensor] | None = None,
        accumulator: Callable[..., Tensor] | None = None,
        scatters_by: str = "",
    ) -> None:
        self.__name__, self.__doc__ = name, function.__doc__
        self.nin, self.nout, self.nargs, self.identity = nin, nout, nin + nout, identity
        self._function, self._is_associative = function, is_associative
        self._reducer, self._accumulator, self._scatters_by = reducer, accumulator, scatters_by

    def __call__(self, *args: Any, **options: Any) -> Any:
        if options or len(args) != self.nin:
            return self._with_options(args, **options)
        return self._function(*args)

    def __repr__(self) -> str:
        return f"<ufunc {self.__name__!r}>"

    def __reduce__(self) -> tuple[Any, ...]:
        return pkgutil.resolve_name, (f"eagerops.numpy:{self.__name__}",)

    def outer(self, A: Operand, B: Operand, /, **kwargs: Any) -> Any:
        """The function of each element of `A` with each of `B`.

        Args:
            A: The first operands, whose axes come first in the result.
            B: The second operands.
            **kwargs: The options of a call.

        Examples:
            >>> np.multiply.outer([1, 2], [10, 20, 30])
            Tensor([[10, 20, 30],
                    [20, 40, 60]], dtype=int64)
        """
        self._require_two_operands("outer")
        x, y = tensors(A, B)
        return self(x[(..., *[None] * y.ndim)], y, **kwargs)

    def reduce(
        self,
        array: Operand,
        /,
        axis: Axes | None = 0,
        dtype: DTypeLike | None = None,
        out: Destination | tuple[Destination] | None = None,
        keepdims: bool = False,
        initial: Operand = NO_VALUE,
        where: Operand = True,
    ) -> Tensor:
        """Combine the elements along some axes, as `add` does to give a sum.

        Args:
            array: The elements to combine.
            axis: The axes to reduce. None is all of them. A function whose order matters, such as
                `subtract`, takes only one, and in a trace pins its length.
            dtype: The dtype to compute in. None is the one that the function gives, but `add` and
                `multiply` widen integers to 64 bits.
            out: A tensor to assign the result to, which is then returned.
            keepdims: Whether the reduced axes stay, with a length of 1.
            initial: One more value to start from.
            where: A mask of the elements that take part.

        Examples:
            >>> np.maximum.reduce([[1, 5], [3, 2]])
            Tensor([3, 5], dtype=int64)
        """
        self._require_two_operands("reduce")
        out = _single(out)
        x = self._in_own_dtype(
            tensor(array), dtype if out is None else dtype or destination(out).dtype
        )
        axis = () if not x.ndim and axis in (0, -1) else axis
        initial = given(initial, None)
        if is_listed(initial):
            raise InvalidValueError("initial must be a single number")
        if where is not True:
            neutral = initial if self.identity is None else self.identity
            if neutral is None or not self._is_associative:
                raise InvalidValueError(f"{self.__name__} has no identity, so where needs initial")
            x = xp.where(xp.broadcast_to(as_mask(where, x), x.shape), x, _filler(neutral, x))
        if self._reducer and (initial is None or self.identity is not None):
            result = self._reducer(x, axis, keepdims=keepdims)
            return into(
                out,
                result if initial is None else self._function(_filler(initial, x), result),
                "unsafe",
            )
        if len(axes_in(axis, x.ndim)) > 1 and not self._is_associative:
            raise InvalidValueError(f"{self.__name__} depends on the order, so it takes one axis")
        rows, first = in_rows(x, axis), self.identity if initial is None else initial
        if first is not None:
            rows = xp.concat([xp.broadcast_to(_filler(first, x), (*rows.shape[:-1], 1)), rows], -1)
        elif not shapes_hold(lambda shape: shape[-1], rows):
            raise InvalidValueError(
                f"{self.__name__} has no identity for an empty axis; give initial"
            )
        result = self._reducer(rows, -1) if self._reducer else self.accumulate(rows, -1)[..., -1]
        return into(out, with_axes_kept(result, x, axis, keepdims), "unsafe")

    def accumulate(
        self,
        array: Operand,
        /,
        axis: Axis | None = 0,
        dtype: DTypeLike | None = None,
        out: Destination | tuple[Destination] | None = None,
    ) -> Tensor:
        """The running results along an axis, as `add` gives the running sums.

        Args:
            array: The elements to combine.
            axis: The axis to work along.
            dtype: The dtype to compute in. None is the one that the function gives, but `add` and
                `multiply` widen integers to 64 bits.
            out: A tensor to assign the result to, which is then returned.

        Examples:
            >>> np.maximum.accumulate([1, 3, 2, 5])
            Tensor([1, 3, 3, 5], dtype=int64)
        """
        self._require_two_operands("accumulate")
        x = self._in_own_dtype(tensor(array), dtype)
        if axis is None and x.ndim > 1:
            raise InvalidValueError("accumulate takes one axis")
        axis = axis_in(axis or 0, x.ndim)
        if self._accumulator:
            result = self._accumulator(x, axis, x.dtype)
        elif self._is_associative:
            result = _by_doubling(x, combine=vars(self._function)["function"], axis=axis)
        else:
            steps = [*itertools.accumulate(xp.unstack(x, axis=axis), self._function)]
            result = xp.stack(steps, axis) if steps else xp.copy(x)
        return into(_single(out), result, "unsafe")

    def reduceat(
        self,
        array: Operand,
        /,
        indices: Operand,
        axis: Axis = 0,
        dtype: DTypeLike | None = None,
        out: Destination | tuple[Destination] | None = None,
    ) -> Tensor:
        """`reduce` of each stretch of an axis, from one index up to the next.

        Args:
            array: The elements to combine.
            indices: Where the stretches start. The last runs to the end, and one whose next index
                is not greater has a single element.
            axis: The axis to work along.
            dtype: The dtype to compute in. None is the one that the function gives, but `add` and
                `multiply` widen integers to 64 bits.
            out: A tensor to assign the result to, which is then returned.

        Examples:
            >>> np.add.reduceat([1, 2, 3, 4, 5], [0, 2])
            Tensor([ 3, 12], dtype=int64)
        """
        x, places = tensors(array, indices)
        if places.ndim != 1:
            raise InvalidValueError(f"the indices must be a vector, not {describe(places)}")
        axis, starts = axis_in(axis, x.ndim), places.tolist()
        if starts and not shapes_hold(
            lambda shape: 0 <= min(starts) <= max(starts) < shape[axis], x
        ):
            raise InvalidIndexError(f"an index is out of bounds for axis {axis} of {describe(x)}")
        stretches = (
            slice(start, stop if stop is None else max(stop, start + 1))
            for start, stop in zip(starts, [*starts[1:], None], strict=False)
        )
        parts = [self.reduce(along(x, axis, each), axis, dtype) for each in stretches]
        empty = self._in_own_dtype(along(x, axis, slice(0)), dtype)
        return into(_single(out), xp.stack(parts, axis) if parts else empty, "unsafe")

    def at(self, a: Destination, indices: Key, b: Operand | None = None, /) -> None:
        """`a[indices] = f(a[indices], b)`, but applied again for each repeated index.

        Only `add`, `subtract`, `multiply`, `maximum` and `minimum` can do this in a fused or
        exported function.

        Args:
            a: The tensor to change.
            indices: Any index of `a`.
            b: The second operand, if the function has one.

        Examples:
            >>> counts = np.zeros(3, int)
            >>> np.add.at(counts, [0, 0, 2], 1)
            >>> counts
            Tensor([2, 0, 1], dtype=int64)
        """
        if (b is None) != (self.nin == 1):
            raise InvalidValueError(f"{self.__name__}.at takes {self.nin + 1} arguments")
        x = tensor(destination(a))
        chosen = xp.arange(x.size, device=x.device).reshape(x.shape)[indices]
        values, places = xp.ravel(x), xp.ravel(chosen)
        others = [] if b is None else weak_tensors(x, b)[1:]
        others = [xp.ravel(xp.broadcast_to(y, chosen.shape)) for y in others]
        if (
            self._scatters_by
            and x.dtype != dt.bool_
            and promoted(x.dtype, others[0].dtype).kind == x.dtype.kind
        ):
            updates = xp.astype(others[0], x.dtype, copy=False)
            updates = -updates if self.__name__ == "subtract" else updates
            values = _scattered(values, places, updates, reduction=self._scatters_by)
        else:
            values = self._at_in_rounds(xp.copy(values), places, others)
        a[...] = values.reshape(x.shape)

    def _at_in_rounds(self, values: Tensor, places: Tensor, others: list[Tensor]) -> Tensor:
        """Each round takes the first of the remaining uses of every place."""
        while places.size:
            distinct, first = xp.unique(places, return_index=True)
            values[distinct] = self._function(values[distinct], *(y[first] for y in others))
            remains = xp.ones_like(places, dt.bool_)
            remains[first] = False
            places, others = places[remains], [y[remains] for y in others]
        return values

    def _with_options(
        self,
        args: tuple[Any, ...],
        /,
        out: Any = None,
        *,
        where: Any = True,
        casting: str = "same_kind",
        order: Any = "K",
        dtype: Any = None,
        subok: bool = True,
        **others: Any,
    ) -> Any:
        if not self.nin <= len(args) <= self.nargs:
            raise InvalidTypeError(f"{self.__name__} takes {self.nin} operands, not {len(args)}")
        if others and self.__name__ != "vecdot":
            raise UnsupportedError(f"{self.__name__} does not take {', '.join(others)}")
        inputs = [*args[: self.nin]]
        out = None if out is ... else out
        outs = [*(args[self.nin :] or (out if isinstance(out, tuple) else [out]))]
        if dtype is not None and dt.as_dtype(dtype) != dt.bool_:
            inputs = [
                x
                if x.__class__ in PYTHON_SCALARS
                and any(type(y) is Tensor for y in inputs)
                and xp.result_type(dtype, x) == dtype  # type: ignore[arg-type]
                else cast_to(tensor(x), dtype, "unsafe" if x.__class__ is int else casting)
                for x in inputs
            ]
        if casting not in ("same_kind", "unsafe"):
            typed = [x.dtype for x in weak_tensors(*inputs)]
            for each in typed:
                require_cast(each, promoted(*typed), casting)
        results = self._function(*inputs, **others)
        pairs = itertools.zip_longest(
            results if self.nout > 1 else [cast_to(results, dtype, casting)], outs
        )
        stored = tuple(_stored(result, target, where, casting) for result, target in pairs)
        return stored if self.nout > 1 else stored[0]

    def _in_own_dtype(self, x: Tensor, dtype: Any) -> Tensor:
        """The dtype that the function gives for such operands, which a fold must keep."""
        if dtype is not None:
            return cast_to(x, dtype)
        if self._accumulator:  # NumPy adds and multiplies narrow integers in 64 bits.
            return (
                x
                if x.dtype in dt.INEXACT
                else cast_to(x, dt.uint64 if x.dtype in dt.UNSIGNED else dt.int64)
            )
        return cast_to(x, _result_dtype(self._function, x.dtype))

    def _require_two_operands(self, method: str) -> None:
        if self.nin != 2 or (self.nout != 1 and method != "outer"):
            raise InvalidValueError(f"{method} needs a function of two operands with one result")


@functools.cache
def _result_dtype(function: Callable[..., Tensor], dtype: DType) -> DType:
    one = xp.asarray(1, dtype, device="cpu")
    return function(one, one).dtype


def _single(out: Any) -> Any:
    return out[0] if isinstance(out, tuple) else out


def _filler(value: Any, like: Tensor) -> Tensor:
    is_all_bits = type(value) is int and value == -1 and like.dtype in dt.UNSIGNED
    return xp.asarray(
        dt.limits(like.dtype)[1] if is_all_bits else value, like.dtype, device=like.device
    )


def _stored(result: Tensor, out: Any, where: Any, casting: str) -> Tensor:
    where = where if where is True else as_mask(where, result)
    if out is None:
        return result if where is True else xp.where(where, result, xp.zeros_like(result))
    require_cast(result.dtype, destination(out).dtype, casting)
    result = xp.broadcast_to(cast_to(result, out.dtype), out.shape)
    return into(out, result if where is True else xp.where(where, result, out))


@composite("accumulate")
def _by_doubling(g: Graph, x: Value, *, combine: Composite, axis: int) -> Value:
    """After each turn, an element has taken in twice as many of those before it."""
    length = g.size_of(x, axis)

    def step(g: Graph, totals: Value, reach: Value) -> list[Value]:
        earlier = g.Slice(totals, [0], g.Max(length - reach, 0), [axis]).known_as(x.type)
        later = g.Slice(totals, reach, length, [axis]).known_as(x.type)
        (combined,) = combine.build(g, [earlier, later], UNKNOWN)
        done = g.Slice(totals, [0], reach, [axis]).known_as(x.type)
        return [g.Squeeze(reach * 2 < length), g.Concat(done, combined, axis=axis), reach * 2]

    return g.repeat(step, x, g.constant([1]))[0]


@composite("at", indexes=True)
def _scattered(g: Graph, x: Value, places: Value, updates: Value, *, reduction: str) -> Value:
    return g.ScatterElements(x, places, updates, reduction=reduction, strict=True)
