"""The decorators that make an elementwise function out of the graph for one dtype."""

from __future__ import annotations

import contextlib
import math
from collections.abc import Callable, Collection, Sequence
from functools import lru_cache, partial, update_wrapper
from typing import Any, NamedTuple, Protocol, TypeAlias, TypeVar, cast

import numpy as np

from eagerops import _dtypes as dt
from eagerops._array.composite import Composite, Family, composite, tensor, tensors, unbroadcastable
from eagerops._array.data_types import PYTHON_SCALARS, inexact, promoted, with_scalar, working
from eagerops._compiler import pieces, short_rows
from eagerops._compiler.graph import Graph
from eagerops._compiler.value import Value
from eagerops._core.access import signature_of
from eagerops._core.dispatch import dispatch
from eagerops._core.signature import TensorSignature
from eagerops._core.symbolic import SymbolicNumber, tensor_from
from eagerops._core.tensor import Tensor, wrap
from eagerops._dtypes import DType
from eagerops._errors import IntegerOverflowError, InvalidTypeError

# From the operands' common dtype to the one that the function works in.
Promotion: TypeAlias = Callable[[DType], DType]
# The position of the largest operand, and how each is to be spread out to its shape, if at all.
Spreading: TypeAlias = tuple[int, tuple[str | None, ...]]
Declared = TypeVar("Declared", bound=Callable[..., Tensor])

_SMALL_TABLES = 32


class Hint(NamedTuple):
    spreading: Spreading | None = None
    cut: pieces.Cut | None = None
    is_column: bool = False
    is_large: bool = False


class Unary(Protocol):
    def __call__(self, x: Any, /) -> Tensor: ...


class Binary(Protocol):
    def __call__(self, x1: Any, x2: Any, /) -> Tensor: ...


def same(dtype: DType) -> DType:
    return dtype


def numeric(dtype: DType) -> DType:
    if dtype == dt.bool_:
        raise InvalidTypeError("it is not defined for bool; use the logical operators")
    return dtype


def counted(dtype: DType) -> DType:
    return dt.int8 if dtype == dt.bool_ else dtype


def bits(dtype: DType) -> DType:
    if dtype != dt.bool_ and dtype not in dt.INTEGERS:
        raise InvalidTypeError(f"it is not defined for {dt.name_of(dtype)}")
    return dtype


def truth(dtype: DType) -> DType:
    return dt.bool_


def unary(
    promotion: Promotion, one_op: bool = False, real: bool = False, by_size: Collection[DType] = ()
) -> Callable[[Callable[..., Value]], Unary]:
    """`one_op` says that there is nothing to gain from working in more than half precision.

    `real` says that it is not defined for complex numbers. If the CPU has many elements to work on,
    and the first operand's dtype is among `by_size`, the graph is built with `is_large=True`.
    """

    def decorate(build: Callable[..., Value]) -> Unary:
        function = _elementwise(build, promotion, one_op, real, by_size)

        def apply(x: Any, /) -> Tensor:
            return dispatch(function, (x if type(x) is Tensor else tensor(x),))  # type: ignore[no-any-return]

        _name_after(apply, build)
        return apply

    return decorate


def binary(
    promotion: Promotion | None,
    one_op: bool = False,
    real: bool = False,
    by_size: Collection[DType] = (),
) -> Callable[[Callable[..., Value]], Binary]:
    """With no `promotion`, the operands reach `build` in their own dtypes."""

    def decorate(build: Callable[..., Value]) -> Binary:
        if promotion is None:
            function = _broadcasting(build.__name__.lstrip("_"), build)
        else:
            function = _elementwise(build, promotion, one_op, real, by_size)

        def apply(x1: Any, x2: Any, /) -> Tensor:
            if type(x1) is not Tensor or type(x2) is not Tensor:
                if type(x2) in PYTHON_SCALARS:
                    x1 = x1 if type(x1) is Tensor else tensor(x1)
                    make = _remembered if x2 and type(x2) is not complex else _weak_or_zero
                    x2 = make(x2, signature_of(x1), promotion)
                elif type(x1) in PYTHON_SCALARS:
                    x2 = tensor(x2)
                    make = _remembered if x1 and type(x1) is not complex else _weak_or_zero
                    x1 = make(x1, signature_of(x2), promotion)
                elif isinstance(x2, SymbolicNumber):
                    x1 = tensor(x1)
                    x2 = _weak_symbol(x2, signature_of(x1), promotion)
                elif isinstance(x1, SymbolicNumber):
                    x2 = tensor(x2)
                    x1 = _weak_symbol(x1, signature_of(x2), promotion)
                else:
                    x1, x2 = tensors(x1, x2)
            return dispatch(function, (x1, x2))  # type: ignore[no-any-return]

        vars(apply)["function"] = function  # `ufunc.accumulate` builds it into a loop.
        _name_after(apply, build)
        vars(apply)["function"] = function  # `ufunc.accumulate` builds it into a graph of its own.
        return apply

    return decorate


def implemented_by(function: Unary | Binary) -> Callable[[Declared], Declared]:
    """Gives `function` the name, signature and docstring of a `def` that has no other body.

    Editors and type checkers read that `def`, and a call goes straight to `function`.
    """

    def decorate(declared: Declared) -> Declared:
        return cast(Declared, update_wrapper(function, declared))

    return decorate


def _elementwise(
    build: Callable[..., Value],
    promotion: Promotion,
    one_op: bool,
    real: bool,
    by_size: Collection[DType],
) -> Composite:
    def promote_and_build(g: Graph, *operands: Value, **size: bool) -> Value:
        common = promoted(*(x.dtype for x in operands))
        if common == dt.string:
            raise InvalidTypeError("it is not defined for strings")
        if real and common in dt.COMPLEX:
            raise InvalidTypeError("it is not defined for complex numbers")
        if promotion is inexact:  # Each on its own: int16 and uint16 meet in float32.
            common = promoted(*(inexact(x.dtype) for x in operands))
        dtype = promotion(common)
        inner = dtype if one_op else working(dtype)
        result = build(g, *(x.astype(dtype).astype(inner) for x in operands), **size)
        return result.astype(dtype) if result.dtype == inner else result

    return _broadcasting(build.__name__.lstrip("_"), promote_and_build, by_size)


def _broadcasting(
    name: str, build: Callable[..., Value], by_size: Collection[DType] = ()
) -> Composite:
    tune = partial(_sized_hint, by_size) if by_size else _hint
    function = Composite(name, partial(_as_hinted, build), explain=unbroadcastable, tune=tune)
    function.is_elementwise = True
    return function


def elementwise(name: str) -> Callable[[Callable[..., Value]], Family]:
    """`composite` for a function whose operands are broadcast, and that works on each element."""

    def decorate(build: Callable[..., Value]) -> Family:
        return composite(name, explain=unbroadcastable, tune=_hint)(partial(_as_hinted, build))

    return decorate


def lookup(name: str, position: int) -> Callable[[Callable[..., Value]], Family]:
    """`composite` for a function of each element of one operand, whose others are tables."""

    def tune(inputs: Sequence[dt.Array], **_: Any) -> pieces.Cut | None:
        cut, sizes = pieces.cut_for([inputs[position]]), [x.size for x in inputs]
        # Each piece goes over the tables anew.
        has_small_tables = (sum(sizes) - sizes[position]) * _SMALL_TABLES < sizes[position]
        return cut if cut and cut.is_huge and has_small_tables else None

    def decorate(build: Callable[..., Value]) -> Family:
        def hinted(
            g: Graph, *operands: Value, hint: pieces.Cut | None = None, **settings: Any
        ) -> Value:
            def of_part(g: Graph, x: Value) -> Value:
                y = build(g, *operands[:position], x, *operands[position + 1 :], **settings)
                return y.known_as(y.type._replace(rank=x.rank))

            whole = operands[position]
            return pieces.along(g, of_part, [whole], hint) if hint else of_part(g, whole)

        return composite(name, tune=tune)(hinted)

    return decorate


def _hint(inputs: Sequence[dt.Array], **_: Any) -> Hint | None:
    return _hint_for(*[(x.shape, x.dtype.kind) for x in inputs])


@lru_cache(maxsize=256)
def _hint_for(*operands: tuple[tuple[int, ...], str]) -> Hint | None:
    shapes, kinds = zip(*operands, strict=True)
    spreading = _spreading(shapes) if {*kinds} <= {*"biuf"} else None
    cut = pieces.cut_for_shapes(shapes) if {*kinds} <= {*"biufc"} else None
    is_column = {shape[-1] for shape in shapes if math.prod(shape) > 1} == {1}
    return Hint(spreading, cut, is_column) if spreading or cut or is_column else None


def _sized_hint(dtypes: Collection[DType], inputs: Sequence[dt.Array]) -> Hint | None:
    hint = _hint(inputs)
    return (hint or Hint())._replace(is_large=True) if inputs[0].dtype in dtypes else hint


def _spreading(shapes: Sequence[tuple[int, ...]]) -> Spreading | None:
    """Which operands the kernels would broadcast slowly, as in `image - mean`."""
    whole = max(shapes, key=math.prod)
    kinds = tuple(short_rows.broadcast_kind(shape, whole) for shape in shapes)
    return (shapes.index(whole), kinds) if any(kinds) else None


def _as_hinted(
    build: Callable[..., Value],
    g: Graph,
    *operands: Value,
    hint: Hint | None = None,
    **settings: Any,
) -> Value:
    spreading, cut, is_column, is_large = hint or Hint()
    if is_large:
        settings["is_large"] = True

    def formula(g: Graph, *parts: Value) -> Value:
        if spreading is None:
            return build(g, *parts, **settings)
        largest, kinds = spreading
        spread = (
            short_rows.spread(g, x, parts[largest], kind) if kind else x
            for x, kind in zip(parts, kinds, strict=True)
        )
        return build(g, *spread, **settings)

    with short_rows.at_one_rank(g) if is_column else contextlib.nullcontext():
        return pieces.elementwise(g, formula, operands, cut) if cut else formula(g, *operands)


def _weak(number: Any, beside: TensorSignature, promotion: Promotion | None) -> Tensor:
    """A Python number as the operand beside a tensor of this signature."""
    python_type: Any = type(number)
    dtype = with_scalar(beside.dtype, python_type)
    try:
        return wrap(np.array(number, dtype), beside.device)
    except (OverflowError, TypeError):
        # An integer that the tensor's dtype cannot hold can still be compared or divided by.
        wide = dt.as_dtype(np.array(number).dtype) if promotion is None else promotion(dtype)
        if wide == dtype and dtype not in dt.INEXACT:
            raise IntegerOverflowError(f"{number} does not fit in {dtype}") from None
        if wide == dt.bool_:
            return wrap(np.array(bool(number)), beside.device)
        if wide in dt.INTEGERS:
            return wrap(dt.host_array(number, wide), beside.device)
        return wrap(
            dt.host_array(float(number), dt.float64 if wide == dt.string else wide), beside.device
        )


def _weak_symbol(
    symbol: SymbolicNumber, beside: TensorSignature, promotion: Promotion | None
) -> Tensor:
    """`_weak` for a number of which it is not known whether it fits."""
    dtype = with_scalar(beside.dtype, symbol.python_type)
    if dtype in dt.INTEGERS and symbol.python_type is int:
        dtype = dt.int64 if promotion is None else promotion(dtype)
    return tensor_from(symbol, dtype, beside.device)


# Not for -0.0 and complex numbers, since 0.0 and -0.0 are one key.
_remembered = lru_cache(maxsize=256, typed=True)(_weak)


def _weak_or_zero(number: Any, beside: TensorSignature, promotion: Promotion | None) -> Tensor:
    is_plain_zero = type(number) is not complex and math.copysign(1, number) > 0
    return (_remembered if is_plain_zero else _weak)(number, beside, promotion)


def _name_after(function: Any, build: Callable[..., Value]) -> None:
    # Not functools.wraps, which would give it the signature of `build`.
    for name in ("__name__", "__qualname__", "__module__", "__doc__"):
        setattr(function, name, getattr(build, name))
