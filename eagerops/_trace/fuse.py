"""`fuse`: choosing the trace that fits a call, and making one if none does."""

from __future__ import annotations

import functools
import threading
import weakref
from collections import Counter, OrderedDict
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from contextvars import ContextVar
from typing import Any, ParamSpec, TypeAlias, TypeVar

import numpy as np

from eagerops._array.composite import tensors
from eagerops._core import recording, views
from eagerops._core.access import lengths_of, signature_of
from eagerops._core.stateful import Stateful
from eagerops._core.symbolic import current_recorder
from eagerops._core.tensor import Tensor
from eagerops._core.user_code import warn
from eagerops._errors import InvalidTypeError
from eagerops._runtime.pool import limits
from eagerops._trace import trees
from eagerops._trace.arithmetic import StaleTraceError
from eagerops._trace.fused_trace import NO_FIT, FusedTrace
from eagerops._trace.trace import name_of, trace
from eagerops._trace.trees import Flattened, Role

Parameters = ParamSpec("Parameters")
Result = TypeVar("Result")
# The arguments' structure, or None for just tensors and arrays, and then each one's signature.
Key: TypeAlias = tuple[Any, ...]

_TRACES_BEFORE_WARNING = 8
# Trying a trace whose guards are on computed values means running it.
_MOST_RUN_IN_VAIN = 4
_ONLY_TENSORS = {Tensor}
_TENSORS_AND_ARRAYS = {Tensor, np.ndarray}
_is_unfused = ContextVar("eagerops.is_unfused", default=False)


class _Traces:
    """The traces of one function."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function, self._name = function, name_of(function)
        # The least recently used first. A list is replaced and not changed, as threads share it.
        self._traces: OrderedDict[Key, list[FusedTrace]] = OrderedDict()
        # References that drop a key when one of its objects dies.
        self._watchers: dict[Key, list[Any]] = {}
        self._causes: Counter[str] = Counter()
        self._lock = threading.Lock()

    def __reduce__(self) -> tuple[Any, ...]:
        return _Traces, (self._function,)

    def call(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        if recording.observers and (recording.recorder.get() or _is_unfused.get()):
            return self._function(*args, **kwargs)  # It becomes part of any trace around it.
        inputs: Sequence[Tensor] = args
        objects: Sequence[Stateful] = ()
        structure = None
        if kwargs or (kinds := {*map(type, args)}) != _ONLY_TENSORS:
            if not kwargs and kinds <= _TENSORS_AND_ARRAYS:
                inputs = as_tensors(args)
            else:
                arguments = Flattened((args, kwargs), Role.FUSED_ARGUMENTS)
                structure, objects = arguments.structure, arguments.objects
                inputs = as_tensors(arguments.leaves)
        if recording.observers and current_recorder(*inputs):
            return self._function(*args, **kwargs)  # In a thread that a traced function started.
        key = structure, *map(signature_of, inputs)
        line, tried = "", 0
        for known in self._candidates(key, inputs):
            if tried >= _MOST_RUN_IN_VAIN and known.guards_computed_values:
                continue
            try:
                if (result := known.call(inputs, objects)) is not NO_FIT:
                    return result
            except StaleTraceError as stale:
                line, tried = line or stale.test.line, tried + known.guards_computed_values
        if any(signature_of(x).is_watched for x in inputs):
            for x in inputs:
                views.note_read(x)
            return self.call(args, kwargs)
        arguments = Flattened((args, kwargs), Role.FUSED_ARGUMENTS)
        with ExitStack() as held:
            made = trace(self._function, arguments, inputs, held, state_varies=True)
            new = FusedTrace(self._name, made, inputs, objects)
            self._count(key, line)
            self._keep(key, new)
            return new.finish(made.examples, inputs, objects)

    def _candidates(self, key: Key, inputs: Sequence[Tensor]) -> Sequence[FusedTrace]:
        try:
            traces = self._traces[key]
            if len(self._traces) > 1:
                self._traces.move_to_end(key)
        except KeyError:
            return ()
        except TypeError as error:
            raise InvalidTypeError(
                f"{self._name}: arguments other than tensors are constants of the trace, and "
                f"must be hashable ({error})"
            ) from None
        if len(traces) == 1:
            return traces
        shapes = [*map(lengths_of, inputs)]
        return sorted(traces, key=lambda each: each.traced_shapes != shapes)

    def _keep(self, key: Key, new: FusedTrace) -> None:
        forget = functools.partial(_forget, weakref.ref(self), key)
        references = (x.value for x in trees.constants(key[0]) if x.exact == "weak")
        with self._lock:
            self._watchers[key] = [weakref.ref(each(), forget) for each in references]
            self._traces[key] = [new, *self._traces.get(key, ())][: limits.cache_size]
            while sum(map(len, [*self._traces.values()])) > limits.cache_size:
                self.drop(next(other for other in [*self._traces] if other != key))

    def drop(self, key: Key) -> None:
        self._traces.pop(key, None)
        self._watchers.pop(key, None)

    def _count(self, key: Key, stale_line: str) -> None:
        if stale_line:
            cause = f"it reads a length at {stale_line}; x.shape[i] stays general in arithmetic"
        elif any(other[0] == key[0] for other in [*self._traces]):
            cause = "the dtypes, ranks or devices of its tensors keep changing"
        elif {*trees.constants(key[0])} in ({*trees.constants(x[0])} for x in [*self._traces]):
            cause = "its tensors keep coming in lists of other lengths, or under other names"
        else:
            cause = "its arguments that are not tensors keep changing; pass them as tensors"
        self._causes[cause] += 1
        if (count := self._causes.total()) == _TRACES_BEFORE_WARNING + 1:
            ((cause, _),) = self._causes.most_common(1)
            warn(f"{self._name} has been traced {count} times: {cause}", RuntimeWarning)


def _forget(owner: weakref.ref[_Traces], key: Key, _: object) -> None:
    if traces := owner():
        traces.drop(key)


def call_unfused(function: Callable[..., Any], args: Sequence[Any], kwargs: dict[str, Any]) -> Any:
    """Call it with every fused function running its Python code."""
    token = _is_unfused.set(True)
    try:
        with recording.observing():
            return function(*args, **kwargs)
    finally:
        _is_unfused.reset(token)


def as_tensors(leaves: Sequence[Any]) -> Sequence[Tensor]:
    return leaves if {*map(type, leaves)} <= _ONLY_TENSORS else tensors(*leaves)


def fuse(function: Callable[Parameters, Result], /) -> Callable[Parameters, Result]:
    """Trace a function of tensors once, and from then on run it as one graph.

    A trace serves any lengths of the same dtypes and ranks. Arguments that are not tensors or
    arrays are constants of the trace, and so is whatever else the function reads. Its side effects,
    such as a `print` or a draw from NumPy's `random`, happen only while it is traced.

    Args:
        function: Its arguments and results may be nested tuples, lists, dicts and dataclasses. It
            may call models, and may not read a tensor's value in Python.

    Returns:
        A function with the same signature. It raises `TraceError` for what cannot be traced.

    Examples:
        >>> @eo.fuse
        ... def centred(x):
        ...     return x - x.mean()
        >>> centred(eo.asarray([1.0, 3.0]))
        Tensor([-1.,  1.], dtype=float64)
        >>> centred(eo.asarray([1.0, 2.0, 6.0]))
        Tensor([-2., -1.,  3.], dtype=float64)
    """
    if not callable(function):
        raise InvalidTypeError(f"fuse takes a function, not {type(function).__name__}")
    traces = _Traces(function)

    # A plain function, so that it pickles and becomes a method as one does.
    @functools.wraps(function, updated=())
    def fused(*args: Parameters.args, **kwargs: Parameters.kwargs) -> Result:
        return traces.call(args, kwargs)  # type: ignore[no-any-return]

    return fused
