"""`Length`: what a traced function finds in a shape, and what it computes from that."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np

from eagerops._core.symbolic import SymbolicNumber
from eagerops._core.tensor import Tensor
from eagerops._core.user_code import is_called_by_eagerops
from eagerops._trace import numbers
from eagerops._trace.failures import VALUE_NEEDED, failure
from eagerops._trace.graph import Variable

if TYPE_CHECKING:
    from eagerops._trace.symbols import Symbol

_COMPARISONS: tuple[Any, ...] = (
    operator.eq,
    operator.ne,
    operator.lt,
    operator.le,
    operator.gt,
    operator.ge,
)
_CONVERSIONS: tuple[Any, ...] = (operator.index, int, float, complex)
_ROUNDINGS: tuple[Any, ...] = (math.floor, math.ceil, math.trunc)
_BITWISE = (operator.and_, operator.or_, operator.xor)
_NEUTRAL: dict[Any, int] = {operator.add: 0, operator.mul: 1, operator.sub: 0, operator.floordiv: 1}


def _operator(function: Callable[..., Any], reflected: bool = False) -> Callable[..., Any]:
    def method(self: Length, other: Any, /) -> Any:
        if type(other) in (Length, bool, int, float):
            return _apply(function, *((other, self) if reflected else (self, other)))
        if isinstance(other, Tensor) or other is None or isinstance(other, str):
            return NotImplemented
        return function(other, self.pinned()) if reflected else function(self.pinned(), other)

    return method


def _both_ways(function: Callable[..., Any]) -> tuple[Callable[..., Any], Callable[..., Any]]:
    return _operator(function), _operator(function, reflected=True)


def _rounding(function: Callable[..., Any]) -> Callable[..., Any]:
    return lambda self: _apply(function, self) if self.python_type is float else +self


def _pinning(function: Callable[..., Any]) -> Callable[..., Any]:
    return lambda self, *others: function(self.pinned(), *others)


class Length(SymbolicNumber):
    """A Python int, float or bool whose value can differ from call to call.

    Arithmetic on it is recorded. Whatever needs the value itself pins it: the trace then holds for
    that value alone. It cannot be a subclass of int, since C code would read that unnoticed.
    """

    def __init__(self, symbol: Symbol) -> None:
        self.symbol, self.recorder = symbol, symbol.recorder
        self.python_type = numbers.PYTHON_TYPES[symbol.dtype]

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        return self.python_type  # For `isinstance(length, int)`.

    @property
    def is_live(self) -> bool:
        return self.symbol.tracer.is_open

    @property
    def example(self) -> Any:
        return self.symbol.example

    @property
    def has_example(self) -> bool:
        return self.symbol.is_known

    def pinned(self) -> Any:
        symbol = self.symbol
        if self.is_live and symbol.depends_on_values:
            raise failure(VALUE_NEEDED.format("a number that comes from a tensor or a loop"))
        value = symbol.example
        if self.is_live:
            symbol.tracer.guard(symbol, value)
        return value

    def bounded(self, function: Callable[..., Any], other: Any) -> Any:
        return _apply(function, self, other)

    def assume(self, reason: str = "") -> bool:
        tracer = self.symbol.tracer
        outcome = bool(self.symbol.example) if tracer.runs_examples or not self.is_live else True
        if self.is_live:
            tracer.guard(self.symbol, outcome, narrows=False, reason=reason)
        return outcome

    def as_rank(self) -> int:
        if self.is_live:
            self.symbol.tracer.guard(self.symbol, self.symbol.example, narrows=False)
        return self.symbol.example  # type: ignore[no-any-return]

    def as_type(self, kind: type) -> Any:
        return self if kind is self.python_type else _apply(kind, self)

    __add__, __radd__ = _both_ways(operator.add)
    __sub__, __rsub__ = _both_ways(operator.sub)
    __mul__, __rmul__ = _both_ways(operator.mul)
    __truediv__, __rtruediv__ = _both_ways(operator.truediv)
    __floordiv__, __rfloordiv__ = _both_ways(operator.floordiv)
    __mod__, __rmod__ = _both_ways(operator.mod)
    _power, __rpow__ = _both_ways(operator.pow)
    __and__, __rand__ = _both_ways(operator.and_)
    __or__, __ror__ = _both_ways(operator.or_)
    __xor__, __rxor__ = _both_ways(operator.xor)
    __eq__, __ne__, __lt__, __le__, __gt__, __ge__ = map(_operator, _COMPARISONS)
    __floor__, __ceil__, __trunc__ = map(_rounding, _ROUNDINGS)
    __index__, __int__, __float__, __complex__ = map(_pinning, _CONVERSIONS)
    __hash__ = _pinning(hash)

    # Our own error messages show the value, and decide nothing by it.

    def __repr__(self) -> str:
        return repr(self.symbol.example if is_called_by_eagerops() else self.pinned())

    def __format__(self, spec: str) -> str:
        return format(self.symbol.example if is_called_by_eagerops() else self.pinned(), spec)

    def __pow__(self, other: Any, modulus: Any = None) -> Any:
        return self._power(other) if modulus is None else pow(*map(_plain, (self, other, modulus)))

    def __bool__(self) -> bool:
        return bool(_plain(self if self.python_type is bool else self != 0))

    def __pos__(self) -> Any:
        return self.as_type(int) if self.python_type is bool else self

    def __neg__(self) -> Any:
        return _apply(operator.neg, self)

    def __abs__(self) -> Any:
        return _apply(operator.abs, self)

    def __invert__(self) -> Any:
        return -self - 1

    def __round__(self, digits: int | None = None) -> Any:
        return _rounding(round)(self) if digits is None else round(self.pinned(), digits)

    def __divmod__(self, other: Any) -> tuple[Any, Any]:
        return self // other, self % other

    def __rdivmod__(self, other: Any) -> tuple[Any, Any]:
        return other // self, other % self

    def __lshift__(self, other: Any) -> Any:
        return NotImplemented if isinstance(other, Tensor) else self * (1 << other)

    def __rshift__(self, other: Any) -> Any:
        return NotImplemented if isinstance(other, Tensor) else self // (1 << other)

    def __rlshift__(self, other: Any) -> Any:
        return other * 2**self

    def __rrshift__(self, other: Any) -> Any:
        return other // 2**self

    def __getattr__(self, name: str) -> Any:
        getattr(self.python_type, name)  # Looking for a name that numbers lack pins nothing.
        return getattr(self.pinned(), name)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        return np.array(self.pinned(), dtype)

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **options: Any) -> Any:
        if any(isinstance(x, Tensor) for x in inputs):
            return NotImplemented
        return getattr(ufunc, method)(*map(_plain, inputs), **options)

    def __reduce__(self) -> tuple[Any, ...]:
        return self.python_type, (self.pinned(),)

    def __copy__(self) -> Length:
        return self

    def __deepcopy__(self, memo: object) -> Length:
        return self


def _plain(value: Any) -> Any:
    return value.pinned() if type(value) is Length else value


def _apply(function: Callable[..., Any], *operands: Any) -> Any:
    given = [_plain(x) if type(x) is Length and not x.is_live else x for x in operands]
    lengths = [x for x in given if type(x) is Length]
    if not lengths or any(type(x) is int and x.bit_length() > 63 for x in given):
        return function(*map(_plain, given))
    if (known := _simplified(function, *given)) is not None:
        return known
    kinds = {x.__class__ for x in given}
    working = float if float in kinds or function in (operator.truediv, float) else int
    if function in _BITWISE and kinds == {bool}:
        working = bool
    elif function in _BITWISE and working is float:
        return NotImplemented
    elif function is operator.pow and working is int:
        natural = given[1] >= 0
        working = int if (natural.assume() if type(natural) is Length else natural) else float
    result = working
    if function in _COMPARISONS:
        result = bool
    elif function in (round, *_ROUNDINGS):
        result = int
    inputs = [x.symbol if type(x) is Length else x for x in given]
    op, variable = numbers.arithmetic(function, working), Variable(numbers.DTYPES[result], 0)
    return Length(lengths[0].symbol.tracer.compute(op, inputs, variable))


def _simplified(function: Callable[..., Any], x: Any, y: Any = None) -> Any:
    """The result, where it takes no node."""
    if type(x) is type(y) is Length and x.symbol is y.symbol and x.python_type is int:
        return function(0, 0) if function in _COMPARISONS else None
    if type(x) is int and function in (operator.add, operator.mul):
        x, y = y, x
    is_neutral = type(y) is int and _NEUTRAL.get(function) == y and x.python_type is int
    return x if is_neutral else None
