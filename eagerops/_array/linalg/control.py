"""Branches, loops and checks inside a graph, over several values that may be complex."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import TypeAlias

from eagerops import _dtypes as dt
from eagerops._compiler.graph import Graph
from eagerops._compiler.types import Type
from eagerops._compiler.value import ComplexValue, Value
from eagerops._runtime.messages import LINALG_CHECK

Body: TypeAlias = Callable[..., Sequence[Value]]


def any_of(g: Graph, flags: Value) -> Value:
    return g.ReduceMax(flags, keepdims=0)


def unless(g: Graph, failed: Value, cause: str, x: Value) -> Value:
    """`x`, by way of a node that fails if `failed` is true. Its name becomes the LinAlgError."""
    # ONNX has no assertion, but no length can be -2.
    checked = g.Reshape(x.real, g.Where(failed, -2, g.Shape(x)), allowzero=1)
    g.name_last_node(f"{LINALG_CHECK}{cause} {g.new_name()}")
    checked = checked.known_as(x.real.type)
    if isinstance(x, ComplexValue):
        return ComplexValue(checked, g.Reshape(x.imag, g.Shape(checked), allowzero=1))
    return checked


def branch(g: Graph, condition: Value, then: Body, otherwise: Body) -> list[Value]:
    if g.target.is_portable:
        # Where the condition is constant, ORT's optimizer inlines the branch, and fails or crashes
        # on the bodies inside it. It folds no Loop.
        (condition,) = for_each(g, g.constant([1]), lambda g, _, same: [same], condition)
    bodies = {}
    for name, build in (("then_branch", then), ("else_branch", otherwise)):
        with g.subgraph() as body:
            results = build(body)
            bodies[name] = body.finish(_parts(results))
    outputs = g.control_flow("If", [condition], bodies, len(_parts(results)))
    return _joined(outputs, [y.type for y in results])


def for_each(g: Graph, count: Value, step: Body, *state: Value) -> list[Value]:
    """Run `step(graph, k, *state)` for each k below `count`; both are vectors of one element.

    The step gives the next state. Whatever it gives after that is stacked along a new first axis.
    """
    return _loop(g, count, None, step, state)


def while_any(g: Graph, most: Value, step: Body, flags: Value, *state: Value) -> list[Value]:
    """`for_each` that stops as soon as all of `flags`, the first of the state, are false."""
    return _loop(g, most, any_of, step, (flags, *state))


def _loop(
    g: Graph,
    count: Value,
    goes_on: Callable[[Graph, Value], Value] | None,
    step: Body,
    state: Sequence[Value],
) -> list[Value]:
    types = [x.type for x in state]
    with g.subgraph() as body:
        turn, again = body.input(Type(dt.int64, 0)), body.input(Type(dt.bool_, 0))
        turn.on_host = True
        carried = _joined([body.input(x.type) for x in _parts(state)], types)
        results = step(body, body.Unsqueeze(turn, [0]), *carried)
        again = goes_on(body, results[0]) if goes_on else again
        bodies = {"body": body.finish([again, *_parts(results)])}
    start = goes_on(g, state[0]) if goes_on else g.constant(True)
    inputs = [g.Reshape(count, g.constant([], dt.int64)), start, *_parts(state)]
    outputs = g.control_flow("Loop", inputs, bodies, len(_parts(results)))
    return _joined(outputs, types + [Type(y.dtype, y.rank + 1) for y in results[len(state) :]])


def _parts(values: Iterable[Value]) -> list[Value]:
    # Pairing the parts in a last axis at every turn would cost more than the arithmetic does.
    return [y for x in values for y in ((x.real, x.imag) if isinstance(x, ComplexValue) else (x,))]


def _joined(parts: Iterable[Value], types: Iterable[Type]) -> list[Value]:
    each = iter(parts)
    return [
        (ComplexValue(next(each), next(each)) if x.dtype in dt.COMPLEX else next(each)).known_as(x)
        for x in types
    ]
