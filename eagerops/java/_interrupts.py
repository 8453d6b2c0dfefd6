"""Ending a call when its Java thread is interrupted. `Interruption.java` is the other half."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any
from weakref import WeakKeyDictionary

import eagerops as eo
from eagerops._compiler.graph import has_loop
from eagerops._errors import InvalidValueError
from eagerops._runtime.interruption import Cancellation
from eagerops.java._functions import adapter

# By the number that Java has given the call: its block, and the object that it is a call of.
running: dict[int, tuple[Cancellation, object]] = {}
_models_with_loops: WeakKeyDictionary[eo.Model, bool] = WeakKeyDictionary()


@adapter
def interruptibly(
    number: int, is_interrupted: bool, function: Callable[..., Any], *arguments: Any
) -> Any:
    with Cancellation() as cancellation:
        running[number] = cancellation, arguments[0] if arguments else None
        try:
            if is_interrupted:
                interrupt(number)
            return function(*arguments)
        finally:
            del running[number]


@adapter
def interrupt(number: int) -> bool:
    """Whether that call is under way."""
    if (call := running.get(number)) is None:
        return False
    cancellation, owner = call
    # A model without loops finishes, so that an interrupted thread can still complete its task.
    if not isinstance(owner, eo.Model) or _model_has_loop(owner):
        cancellation.cancel()
    return True


def _model_has_loop(model: eo.Model) -> bool:
    if model not in _models_with_loops:
        try:
            outline = model._source().outline()
        except InvalidValueError:  # Its file has gone, so it may have one.
            return True
        _models_with_loops[model] = any(map(has_loop, [outline.graph, *outline.functions]))
    return _models_with_loops[model]
