"""`fuse`: choosing the trace that fits a call, and making one if none does."""

from __future__ import annotations

import functools
import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable, Sequence
from typing import Any, ParamSpec, TypeVar

from eagerops._array.composite import tensors
from eagerops._core import recording
from eagerops._core.access import (
    rebind,
    signature_of,
)
from eagerops._core.tensor import Tensor
from eagerops._core.user_code import warn
from eagerops._errors import InvalidTypeError
from eagerops._runtime.pool import limits
from eagerops._trace import trees
from eagerops._trace.program import Program
from eagerops._trace.tape import failure
from eagerops._trace.trace import Trace, trace

Parameters = ParamSpec("Parameters")
Result = TypeVar("Result")

_TRACES_BEFORE_WARNING = 8
# Trying a trace whose pins are on computed values means running it.
_MOST_TRIED = 4
_ONLY_TENSORS = {Tensor}


class _Traces:
    """The traces of one function."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function
        self._name = getattr(function, "__name__", type(function).__name__)
        # By structure and signatures, the least recently used first.
        self._programs: OrderedDict[Hashable, list[Program]] = OrderedDict()
        self._count = 0
        self._lock = threading.Lock()

    def __reduce__(self) -> tuple[Any, ...]:
        return _Traces, (self._function,)

    def call(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        if recording.observers and recording.recorder.get():
            return self._function(*args, **kwargs)  # It becomes part of the trace around it.
        inputs: Sequence[Tensor] = args
        structure = None
        if kwargs or {*map(type, args)} != _ONLY_TENSORS:
            leaves: list[Any] = []
            structure = trees.flatten((args, kwargs), leaves)
            inputs = as_tensors(leaves)
        key = structure, *map(signature_of, inputs)
        outputs, program = self._run_known(key, inputs)
        if outputs is None or program is None:
            made = trace(self._function, structure or trees.flatten((args, kwargs), []), inputs)
            outputs, program = made.examples, self._keep(key, made)
        if program.changed_arguments:
            for position, value in zip(
                program.changed_arguments[::-1], outputs[::-1], strict=False
            ):
                if sum(x is inputs[position] for x in inputs) > 1:
                    raise failure(f"{self._name} assigns to a tensor that it was given twice")
                rebind(inputs[position], value)
        return trees.unflatten(program.structure, iter(outputs))

    def _run_known(
        self, key: Hashable, inputs: Sequence[Tensor]
    ) -> tuple[Sequence[Tensor] | None, Program | None]:
        try:
            programs = self._programs[key]
            self._programs.move_to_end(key)
        except KeyError:
            return None, None
        except TypeError as error:
            raise InvalidTypeError(
                f"{self._name}: arguments other than tensors are constants of the trace, and "
                f"must be hashable ({error})"
            ) from None
        tried = 0
        for program in programs:
            if program.fits(inputs) and tried < _MOST_TRIED:
                if (outputs := program.run(inputs)) is not None:
                    if program is not programs[0]:
                        self._put_first(key, program)
                    return outputs, program
                tried += 1
        return None, None

    def _put_first(self, key: Hashable, program: Program) -> None:
        with self._lock:
            # A new list, as other threads may be walking the old one.
            others = [other for other in self._programs.get(key, ()) if other is not program]
            self._programs[key] = [program, *others][: limits.cache_size]
            while sum(map(len, [*self._programs.values()])) > limits.cache_size:
                self._programs.pop(next(other for other in [*self._programs] if other != key))

    def _keep(self, key: Hashable, made: Trace) -> Program:
        program = Program(self._name, made)
        self._put_first(key, program)
        self._count += 1
        if self._count == _TRACES_BEFORE_WARNING + 1:
            cause = "its arguments that are not tensors keep changing; pass them as tensors"
            if made.tape.first_pin:
                cause = (
                    f"it reads a length at {made.tape.first_pin}; use -1, or an op like ones_like"
                )
            warn(f"{self._name} has been traced {self._count} times: {cause}", RuntimeWarning)
        return program


def as_tensors(leaves: Sequence[Any]) -> Sequence[Tensor]:
    return leaves if {*map(type, leaves)} <= _ONLY_TENSORS else tensors(*leaves)


def fuse(function: Callable[Parameters, Result], /) -> Callable[Parameters, Result]:
    """Trace a function of tensors once, and from then on run it as one graph.

    Arguments and results may be nested tuples, lists and dicts. Arguments that are not tensors
    or arrays are constants of the trace, and so is whatever else the function reads.
    """
    if not callable(function):
        raise InvalidTypeError(f"fuse takes a function, not {type(function).__name__}")
    traces = _Traces(function)

    # A plain function, so that it pickles and becomes a method as one does.
    @functools.wraps(function, updated=())
    def fused(*args: Parameters.args, **kwargs: Parameters.kwargs) -> Result:
        return traces.call(args, kwargs)  # type: ignore[no-any-return]

    return fused
