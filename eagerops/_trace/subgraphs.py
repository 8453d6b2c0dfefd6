"""Recording a branch or a loop as one node that owns subgraphs."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from functools import partial
from typing import Any

from eagerops._array import asarray
from eagerops._trace import states
from eagerops._trace.graph import Cond, Loop, Variable, graph_of
from eagerops._trace.lengths import Length
from eagerops._trace.scopes import Carried, Scope
from eagerops._trace.states import BRANCHES, TURNS, Pair, state_of, truth_of
from eagerops._trace.tracer import Tracer
from eagerops._trace.trees import Flattened

# Of the turn's number and the state: whether to go on, the next state, and a tree to stack.
Turn = Callable[[Any, Any], tuple[Any, Any, Any]]


def record_cond(tracer: Tracer, predicate: Length, branches: Sequence[Callable[[], Any]]) -> Any:
    scopes = [Scope(is_body=True, state_varies=False) for _ in branches]
    outcomes: list[Flattened] = []
    for scope, branch in zip(scopes, branches, strict=True):
        with tracer.inside(scope):
            outcomes.append(tracer.call(partial(_outcome, branch, *outcomes)))
        states.refuse_hidden_tensors(outcomes[-1], scope)
    carried = [*{id(each.source): each for scope in scopes for each in scope.carried}.values()]
    pairs = states.paired(outcomes[0], *outcomes, sides=BRANCHES)
    for each in carried:
        afterwards = (_state_after(scope, each) for scope in scopes)
        pairs += states.paired(each.before.state, *afterwards, sides=BRANCHES)
    differing = [pair for pair in pairs if pair.differs]
    forms = [pair.common_form(BRANCHES) for pair in differing]
    graphs = []
    for side, scope in enumerate(scopes):
        with tracer.inside(scope):
            results = _results(tracer, [pair[side] for pair in differing], forms)
        graphs.append(graph_of([], scope.nodes, results))
    captures = [*dict.fromkeys(x for graph in graphs for x in graph.captures)]
    for graph in graphs:
        graph.captures = captures
    symbols = scopes[0].captured | scopes[1].captured
    inputs = [predicate.symbol, *map(symbols.get, captures)]
    outputs = _add(tracer, Cond(*graphs), inputs, forms)
    leaves = (next(outputs) if pair.differs else pair.one for pair in pairs)
    return _handed_back(outcomes[0], carried, leaves)


def record_loop(tracer: Tracer, most: Any, start: Any, turn: Turn, state: Any) -> tuple[Any, Any]:
    """The last state, and the stacked trees. There must be a turn if there is anything to stack."""
    first = state_of(state)
    body = _Body(tracer, first, turn)
    # A Python number takes the type that the body gives it, and that can change the body.
    while states.widen_numbers(first.leaves, [pair.other for pair in body.pairs]):
        body = _Body(tracer, first, turn)
    scope = body.scope
    initial = [*first.leaves, *(x for each in scope.carried for x in each.before.state.leaves)]
    # What the body leaves alone is captured instead, since ORT would copy it in every turn.
    changes = [pair.differs for pair in body.pairs]
    changing = [*itertools.compress(body.pairs, changes)]
    forms = [pair.common_form(TURNS) for pair in changing]
    with tracer.inside(scope):
        goes_on = tracer.symbol_for(body.goes_on).variable
        after = _results(tracer, [pair.other for pair in changing], forms)
        row = [tracer.symbol_for(asarray(y)).variable for y in body.row.leaves]
    carried = [*itertools.compress(body.parameters, changes)]
    graph = graph_of([body.turn, *carried], scope.nodes, [goes_on, *after, *row])
    given = scope.captured | dict(zip(body.parameters, map(tracer.input_for, initial), strict=True))
    inputs = [*map(tracer.input_for, (most, start)), *map(given.get, (*carried, *graph.captures))]
    stacks = [Variable(y.dtype, y.rank + 1, y.device) for y in row]
    outputs = _add(tracer, Loop(graph), inputs, [*forms, *stacks])
    leaves = (next(outputs) if changed else x for x, changed in zip(initial, changes, strict=True))
    return _handed_back(first, scope.carried, leaves), body.row.rebuilt(outputs)


def rows_of(tracer: Tracer | None, turn: Turn, state: Any) -> Flattened:
    """What a loop would stack, as traced tensors that tell only their dtypes and ranks.

    Nothing runs, and nothing is added to the trace.
    """
    with ExitStack() as held:
        scope = Scope(is_body=True, state_varies=False)
        if (own := tracer) is None:
            own = Tracer("scan", Scope(is_body=True, state_varies=False), held)
            held.callback(setattr, own, "is_open", False)
        with own.inside(scope):
            return own.call(lambda: state_of(record_loop(own, 1, True, turn, state)[1]))


class _Body:
    """A loop's body, traced for one choice of the state's types."""

    def __init__(self, tracer: Tracer, first: Flattened, turn: Turn) -> None:
        self.scope = Scope(is_body=True, state_varies=True)
        with tracer.inside(self.scope):
            number, *symbols = map(tracer.parameter, [0, *first.leaves])

            def call() -> tuple[Any, Flattened, Flattened]:
                goes_on, state, row = turn(number.handle, first.rebuilt(x.handle for x in symbols))
                return truth_of(goes_on), state_of(state, first), state_of(row)

            self.goes_on, after, self.row = tracer.call(call)
        for result in after, self.row:
            states.refuse_hidden_tensors(result, self.scope)
        pairs = states.paired(first, first, after, sides=TURNS)
        for each in self.scope.carried:
            symbols += each.parameters
            before = each.before.state
            pairs += states.paired(before, before, each.after.state, sides=TURNS)
        # What the body takes, and what it gives.
        self.pairs = [Pair(x.handle, *pair[1:]) for x, pair in zip(symbols, pairs, strict=True)]
        self.turn, self.parameters = number.variable, [x.variable for x in symbols]


def _outcome(branch: Callable[[], Any], other: Flattened | None = None) -> Flattened:
    return state_of(branch(), other)


def _state_after(scope: Scope, carried: Carried) -> Flattened:
    own = (each.after for each in scope.carried if each.source is carried.source)
    return next(own, carried.before).state


def _results(tracer: Tracer, leaves: Sequence[Any], forms: Sequence[Variable]) -> list[Variable]:
    return [tracer.symbol_for(x).variable for x in map(states.in_form, leaves, forms)]


def _add(
    tracer: Tracer, action: Cond | Loop, inputs: Sequence[Any], outputs: Sequence[Variable]
) -> Iterator[Any]:
    symbols = tracer.add(action, inputs, outputs) if outputs else []
    for symbol in symbols:
        symbol.depends_on_values = True
    return (symbol.handle for symbol in symbols)


def _handed_back(result: Flattened, carried: Sequence[Carried], leaves: Iterator[Any]) -> Any:
    """The result from the first leaves. The others are the new states of the objects."""
    value = result.rebuilt(leaves)
    for each in carried:
        each.source._restore(each.before.facts, each.before.state.rebuilt(leaves))
    return value
