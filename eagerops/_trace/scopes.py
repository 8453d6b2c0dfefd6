"""`Scope`: a function, a branch or a loop's body while it is traced."""

from __future__ import annotations

import gc
import itertools
import weakref
from collections.abc import Hashable
from typing import Any, NamedTuple

from eagerops._core.access import alias, is_traced, restore, unwatched
from eagerops._core.stateful import Stateful
from eagerops._core.tensor import Tensor
from eagerops._trace.failures import failure, users_line
from eagerops._trace.graph import Node, Variable
from eagerops._trace.symbols import Symbol
from eagerops._trace.trees import Flattened, Role

_ids = itertools.count(1)


class Snapshot(NamedTuple):
    """A stateful object at one moment."""

    facts: Hashable
    state: Flattened

    @staticmethod
    def of(source: Stateful) -> Snapshot:
        return Snapshot(source._facts(), Flattened(source._state(), Role.STATE))


class Carried:
    """A stateful object from outside a scope that is used inside it."""

    def __init__(self, source: Stateful) -> None:
        self.source = source
        self.line = users_line()
        self.before = self.after = Snapshot.of(source)
        self._outer_scope_id = source._scope_id
        # What stands for the leaves of `before`, in a scope that runs on other states too.
        self.parameters: list[Symbol] = []

    def undo(self) -> None:
        self.after = Snapshot.of(self.source)
        self.source._restore(self.before.facts, self.before.state.rebuilt())
        self.source._scope_id = self._outer_scope_id


class _Assignment(NamedTuple):
    target: weakref.ref[Tensor]
    before: Tensor
    line: str


class Scope:
    def __init__(self, *, is_body: bool, state_varies: bool) -> None:
        """`state_varies` says that it runs again on other states of the objects that it uses."""
        self.id = next(_ids)
        self.is_body, self.state_varies = is_body, state_varies
        self.nodes: list[Node] = []
        # Each number is computed, and guarded, once.
        self.computed: dict[Hashable, Any] = {}
        self.captured: dict[Variable, Symbol] = {}
        self.carried: list[Carried] = []
        self._assignments: dict[int, _Assignment] = {}
        self._undone: list[_Assignment] = []

    def note_assignment(self, target: Tensor) -> None:
        key, assignments = id(target), self._assignments
        if key not in assignments:
            reference = weakref.ref(target, lambda _: assignments.pop(key, None))
            assignments[key] = _Assignment(reference, alias(unwatched(target)), users_line())

    def line_of_assignment(self, target: Tensor) -> str:
        return self._assignments[id(target)].line

    def undo_effects(self) -> None:
        """Give the objects and tensors from outside what they held before."""
        for carried in self.carried:
            carried.undo()
        for each in [*self._assignments.values()]:
            target = each.target()
            # A function's own side effects on plain values just happen once, when it is traced.
            is_harmful = self.is_body or (is_traced(target) and not is_traced(each.before))
            if target is not None and is_harmful:
                restore(target, each.before)
                self._undone.append(each)

    def refuse_assignments_to_captures(self) -> None:
        """A tensor that was assigned to and has outlived the function was not its own."""
        if any(each.target() is not None for each in self._undone):
            gc.collect()  # A cycle may be all that keeps a local tensor.
        for target, _, line in self._undone:
            if target() is not None:
                way_out = (
                    "make it a part of the state, or an operand, and return it"
                    if self.is_body
                    else "pass it as an argument, or return the new value"
                )
                raise failure(
                    f"this assigns to a tensor from outside the traced function; {way_out}", line
                )
