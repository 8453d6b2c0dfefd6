"""Tracing one call of a function."""

from __future__ import annotations

import operator
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from eagerops._array import asarray
from eagerops._array.data_types import cast
from eagerops._core import recording
from eagerops._core.tensor import Tensor, wrap
from eagerops._trace import trees
from eagerops._trace.tape import Step, Tape, failure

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
    stand_ins = [tape.traced(wrap(x._data, x.device)) for x in arguments]
    args, kwargs = trees.unflatten(structure, iter(stand_ins))
    given = trees.flatten((args, kwargs), [])
    try:
        with recording.observing(tape):
            results: list[Any] = []
            result_structure = trees.flatten(function(*args, **kwargs), results)
            _check_constants(result_structure)
            _check_containers((args, kwargs), given, stand_ins)
            changed = [i for i, x in enumerate(stand_ins) if getattr(x._data, "slot", None) != i]
            outputs = [_on_tape(tape, y) for y in (*results, *(stand_ins[i] for i in changed))]
    finally:
        tape.is_open = False
    slots = [y._data.slot for y in outputs]
    tape.steps = _needed(tape.steps, {*slots, *tape.watched_slots})
    examples = [wrap(y._data.example._data, y.device) for y in outputs]
    return Trace(tape, len(arguments), result_structure, slots, changed, examples)


def _on_tape(tape: Tape, result: Any) -> Tensor:
    y = result if isinstance(result, Tensor) else asarray(result)
    if y._kind.traced and y._data.tape is tape:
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
        if any(isinstance(x, Tensor) and x._kind.traced for x in hidden):
            raise failure(
                f"return tensors in tuples, lists or dicts, not in a {type(value).__name__}"
            )


def _check_containers(arguments: Any, structure: Any, stand_ins: list[Tensor]) -> None:
    leaves: list[Any] = []
    same = trees.flatten(arguments, leaves) == structure
    if not same or any(map(operator.is_not, leaves, stand_ins)):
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
