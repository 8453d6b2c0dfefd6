"""One trace of a fused function, run on the arguments of a later call."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence
from contextlib import ExitStack
from typing import Any, NamedTuple

from eagerops._core import views
from eagerops._core.access import lengths_of, rebind
from eagerops._core.stateful import Stateful
from eagerops._core.tensor import Tensor
from eagerops._trace import trees
from eagerops._trace.failures import failure
from eagerops._trace.program import Program, with_own_handles
from eagerops._trace.scopes import Snapshot
from eagerops._trace.shortcut import Shortcut
from eagerops._trace.trace import Trace, captured_objects
from eagerops._trace.tracer import variable_like

NO_FIT = object()
_MOST_SHORTCUTS = 8


class _ObjectUse(NamedTuple):
    """How the function uses a stateful object."""

    # Among the objects that it is given, followed by those that it captures.
    position: int
    key_before: Hashable
    facts_after: Hashable
    structure_after: Any


class FusedTrace:
    def __init__(
        self, name: str, made: Trace, inputs: Sequence[Tensor], given: Sequence[Stateful]
    ) -> None:
        self._name, self._program = name, Program(name, made.graph)
        self._structure, self._changed = made.structure, [*made.changed_arguments]
        self._lost_writes = made.lost_writes
        self._captured = captured_objects(made.carried, given)
        positions = {id(each): at for at, each in enumerate((*given, *self._captured))}
        self._uses = [
            _ObjectUse(
                positions[id(x.source)], _key(x.before), x.after.facts, x.after.state.structure
            )
            for x in made.carried
        ]
        has_effects = self._uses or self._changed or self._lost_writes
        self._gives_just_a_leaf = self._structure is trees.LEAF and not has_effects
        flat = trees.Branch(tuple, None, (trees.LEAF,) * len(made.graph.results))
        self._gives_just_leaves = self._structure == flat and not has_effects
        self._shortcuts: dict[tuple[Any, ...], Shortcut] = {}
        self._has_run = False
        self.guards_computed_values = self._program.tests_computed_values
        self.traced_shapes = [*map(lengths_of, inputs)]

    def call(self, inputs: Sequence[Tensor], given: Sequence[Stateful]) -> Any:
        """What the function returns, or NO_FIT if an object is in a state of another form."""
        shapes = (*map(lengths_of, inputs),)
        if (shortcut := self._shortcuts.get(shapes)) and (results := shortcut.run(inputs)):
            return results[0] if self._gives_just_a_leaf else self._returned(results, inputs, given)
        if not self._has_run:
            self._program.expect(self.traced_shapes, shapes)
            self._has_run = True
        if not self._uses:
            has_room = bool(shortcut) or len(self._shortcuts) < _MOST_SHORTCUTS
            results, shortcut = self._program.call(inputs, has_room)
            if shortcut:
                self._shortcuts[shapes] = shortcut
            return results[0] if self._gives_just_a_leaf else self._returned(results, inputs, given)
        objects = [*given, *self._captured]
        used = {id(objects[use.position]): objects[use.position] for use in self._uses}
        with ExitStack() as held:
            for key in sorted(used):  # In one order, so that no two calls wait for each other.
                held.enter_context(used[key]._held())
            values = [*inputs]
            for use in self._uses:
                now = Snapshot.of(objects[use.position])
                if _key(now) != use.key_before:
                    return NO_FIT
                values += now.state.leaves
            return self.finish(self._program.run(values), inputs, given)

    def finish(
        self, results: list[Any], inputs: Sequence[Tensor], given: Sequence[Stateful]
    ) -> Any:
        """What the function returns. Its changes to its arguments and to objects are made too."""
        return self._returned(with_own_handles(results), inputs, given)

    def _returned(
        self, results: Sequence[Any], inputs: Sequence[Tensor], given: Sequence[Stateful]
    ) -> Any:
        if self._gives_just_leaves:
            return tuple(results)
        leaves = iter(results)
        objects = [*given, *self._captured]
        result = trees.unflatten(self._structure, leaves, objects)
        if self._changed:
            self._assign(inputs, leaves)
        for at, loss in self._lost_writes.items():
            views.note_loss(inputs[at], loss)
        for use in self._uses:
            state = trees.unflatten(use.structure_after, leaves)
            objects[use.position]._restore(use.facts_after, state)
        return result

    def _assign(self, inputs: Sequence[Tensor], leaves: Iterator[Tensor]) -> None:
        if any(sum(x is inputs[at] for x in inputs) > 1 for at in self._changed):
            raise failure(f"{self._name} assigns to a tensor that it was given twice")
        for at in self._changed:
            rebind(inputs[at], next(leaves))


def _key(snapshot: Snapshot) -> Hashable:
    facts, state = snapshot
    return facts, state.structure, *(variable_like(x).form for x in state.leaves)
