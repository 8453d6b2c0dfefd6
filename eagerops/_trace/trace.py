"""Tracing one call of a function."""

from __future__ import annotations

import operator
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from eagerops._array import asarray
from eagerops._array.data_types import cast
from eagerops._core import recording
from eagerops._core.access import (
    alias,
    is_traced,
)
from eagerops._core.tensor import Tensor
from eagerops._trace import trees
from eagerops._trace.tape import Step, Tape, failure, symbol_of

_PLAIN = (type(None), bool, int, float, str, bytes)


class Trace(NamedTuple):
    tape: Tape
    argument_count: int
    structure: Any
    # The slots of the results, followed by those of the arguments that were changed in place.
    outputs: list[int]
    changed_arguments: list[int]
    # What the outputs were in the call that was traced.
    examples: list[Tensor]


def trace(function: Callable[..., Any], structure: Any, arguments: Sequence[Tensor]) -> Trace:
    """`structure` is that of the pair of positional and keyword arguments."""
    tape = Tape()
    parameters = [tape.traced(alias(x)) for x in arguments]
    args, kwargs = trees.unflatten(structure, iter(parameters))
    given = trees.flatten((args, kwargs), [])
    try:
        with recording.observing(tape):
            results: list[Any] = []
            result_structure = trees.flatten(function(*args, **kwargs), results)
            _check_constants(result_structure)
            _check_containers((args, kwargs), given, parameters)
            changed = [
                i for i, x in enumerate(parameters) if not (own := symbol_of(x)) or own.slot != i
            ]
            outputs = [_on_tape(tape, y) for y in (*results, *(parameters[i] for i in changed))]
    finally:
        tape.is_open = False
    symbols = [symbol for y in outputs if (symbol := symbol_of(y))]
    slots = [symbol.slot for symbol in symbols]
    tape.steps = _needed(tape.steps, {*slots, *tape.watched_slots})
    examples = [alias(symbol.example) for symbol in symbols]
    return Trace(tape, len(arguments), result_structure, slots, changed, examples)


def _on_tape(tape: Tape, result: Any) -> Tensor:
    y = result if isinstance(result, Tensor) else asarray(result)
    if (symbol := symbol_of(y)) and symbol.tape is tape:
        return y
    # A constant is copied for each call, since the caller may write into its array.
    copy = cast.with_settings(dtype=y.dtype)
    return tape.record(copy, [y], lambda inputs: inputs[0].copy())  # type: ignore[no-any-return]


def _check_constants(structure: Any) -> None:
    for value in trees.constants(structure):
        fields = [*getattr(value, "__dict__", {}).values()]
        fields += [getattr(value, name, None) for name in getattr(value, "__slots__", ())]
        hidden: list[Any] = []
        if not isinstance(value, _PLAIN):
            trees.flatten(fields, hidden)
        if any(map(is_traced, hidden)):
            raise failure(
                f"return tensors in tuples, lists or dicts, not in a {type(value).__name__}"
            )


def _check_containers(arguments: Any, structure: Any, parameters: list[Tensor]) -> None:
    leaves: list[Any] = []
    same = trees.flatten(arguments, leaves) == structure
    if not same or any(map(operator.is_not, leaves, parameters)):
        raise failure(
            "a fused function gets copies of its lists and dicts, so the caller would not see "
            "this one's changes to them; return the new values instead"
        )


def _needed(steps: list[Step], slots: set[int]) -> list[Step]:
    kept = []
    for step in reversed(steps):
        if not slots.isdisjoint(step.outputs):
            kept.append(step)
            slots.update(x for x in step.inputs if isinstance(x, int))
    return kept[::-1]
