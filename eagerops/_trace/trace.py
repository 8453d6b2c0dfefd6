"""Tracing one call of a function."""

from __future__ import annotations

import operator
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from functools import partial
from typing import Any, NamedTuple

from eagerops._array import asarray
from eagerops._core import recording, views
from eagerops._core.access import alias, is_scalar, traced_of
from eagerops._core.shadow import LostWrite
from eagerops._core.stateful import Stateful
from eagerops._core.tensor import Tensor
from eagerops._trace.arithmetic import StaleTraceError
from eagerops._trace.failures import failure
from eagerops._trace.graph import Check, TraceGraph, graph_of
from eagerops._trace.lengths import Length
from eagerops._trace.scopes import Carried, Scope
from eagerops._trace.states import refuse_hidden_tensors
from eagerops._trace.symbols import Symbol
from eagerops._trace.tracer import Tracer
from eagerops._trace.trees import Flattened, Role


class Trace(NamedTuple):
    # It takes the arguments' leaves, and then those of the carried objects' states. It gives the
    # result's leaves, the changed arguments, and the carried objects' states.
    graph: TraceGraph
    structure: Any
    # By position, the line that first assigns to each argument that has changed.
    changed_arguments: dict[int, str]
    # By position, a write that in NumPy would have reached an argument.
    lost_writes: dict[int, LostWrite]
    carried: list[Carried]
    # What the graph's results were in the call that was traced.
    examples: list[Any]


def name_of(function: Callable[..., Any]) -> str:
    return getattr(function, "__name__", type(function).__name__)


def trace(
    function: Callable[..., Any],
    arguments: Flattened,
    inputs: Sequence[Tensor],
    held: ExitStack,
    state_varies: bool,
) -> Trace:
    """`arguments` is the pair (args, kwargs), and `inputs` are its leaves as tensors.

    Other threads cannot use the function's stateful objects until `held` is closed.
    """
    scope = Scope(is_body=False, state_varies=state_varies)
    tracer = Tracer(name_of(function), scope, held)
    parameters = [*map(tracer.parameter, inputs)]
    try:
        with recording.observing(tracer):
            call = partial(_call, tracer, function, arguments, parameters, inputs)
            structure, results, changed, lost = tracer.call(call)
            results += [
                tracer.symbol_for(x) for each in scope.carried for x in each.after.state.leaves
            ]
    except StaleTraceError as stale:
        held.close()
        raise _why_a_body_failed(stale, function, arguments, inputs) from None
    finally:
        tracer.is_open = False
    parameters += [x for each in scope.carried for x in each.parameters]
    graph = graph_of([x.variable for x in parameters], scope.nodes, [y.variable for y in results])
    return Trace(graph, structure, changed, lost, scope.carried, [y.example for y in results])


def _call(
    tracer: Tracer,
    function: Callable[..., Any],
    arguments: Flattened,
    parameters: list[Symbol],
    inputs: Sequence[Tensor],
) -> tuple[Any, list[Symbol], dict[int, str], dict[int, LostWrite]]:
    handles = [x.handle for x in parameters]
    for handle, x in zip(handles, inputs, strict=True):
        if not is_scalar(x):
            views.as_array(handle)
    args, kwargs = arguments.rebuilt(handles)
    given = Flattened((args, kwargs), arguments.role)
    returned = function(*args, **kwargs)
    known = [*arguments.objects, *captured_objects(tracer.scope.carried, arguments.objects)]
    result = Flattened(returned, Role.RESULT, known)
    refuse_hidden_tensors(result, tracer.scope)
    _refuse_changed_containers(given, Flattened((args, kwargs), arguments.role))
    changed = {
        at: tracer.scope.line_of_assignment(x)
        for at, x in enumerate(handles)
        if traced_of(x) is not parameters[at]
    }
    leaves = [y if type(y) is Length else asarray(y) for y in result.leaves]
    results = [*map(tracer.symbol_for, (*leaves, *(handles[at] for at in changed)))]
    lost = {at: loss for at, x in enumerate(handles) if (loss := views.loss_of(x))}
    return result.structure, results, changed, lost


def captured_objects(carried: Sequence[Carried], given: Sequence[Stateful]) -> list[Stateful]:
    return [x.source for x in carried if all(x.source is not each for each in given)]


def _refuse_changed_containers(before: Flattened, after: Flattened) -> None:
    if before.structure != after.structure or any(
        map(operator.is_not, before.leaves, after.leaves)
    ):
        raise failure(
            "a fused function gets copies of its lists, dicts and dataclasses, so the caller would "
            "not see this one's changes to them; return the new values instead"
        )


def _why_a_body_failed(
    stale: StaleTraceError,
    function: Callable[..., Any],
    arguments: Flattened,
    inputs: Sequence[Tensor],
) -> Exception:
    if isinstance(stale.test, Check):
        # The check was taken on trust while the body was traced. An eager call raises its error.
        args, kwargs = arguments.rebuilt(map(alias, inputs))
        function(*args, **kwargs)
    return failure(
        "Python acts on a length here that changes from one turn of a loop to the next; compute "
        "with x.shape instead of len(x), and choose with eo.cond instead of `if`",
        stale.test.line,
    )
