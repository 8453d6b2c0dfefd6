"""Branches and loops: plain Python when they are called, and nodes when they are traced."""

from __future__ import annotations

import copy
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any, SupportsIndex, TypeVar, TypeVarTuple, Unpack

from eagerops._array import asarray, expand_dims, flip, stack, zeros
from eagerops._array.sizes import shapes_hold, size
from eagerops._core import recording
from eagerops._core.symbolic import current_recorder
from eagerops._core.tensor import Tensor
from eagerops._errors import InvalidTypeError, InvalidValueError, TraceError
from eagerops._trace.failures import warn_of_outer_assignments
from eagerops._trace.lengths import Length
from eagerops._trace.states import TURNS, paired, state_of, truth_of
from eagerops._trace.subgraphs import record_cond, record_loop, rows_of
from eagerops._trace.tracer import Tracer
from eagerops._typing import TensorLike

State = TypeVar("State")
Result = TypeVar("Result")
Operands = TypeVarTuple("Operands")


def cond(
    pred: TensorLike,
    true_fun: Callable[[*Operands], Result],
    false_fun: Callable[[*Operands], Result],
    *operands: Unpack[Operands],  # noqa: UP044 (Jedi cannot parse the star.)
) -> Result:
    """`true_fun(*operands) if pred else false_fun(*operands)`, in a form that can be traced.

    Only the function that is chosen runs, unlike the two sides of `where`.

    Args:
        pred: A bool, or a tensor of one element.
        true_fun: What to call if it is true.
        false_fun: What to call otherwise. Both must give the same structure, dtypes and ranks.
        *operands: The arguments of either function.

    Examples:
        >>> @eo.fuse
        ... def at_most_one(x):
        ...     return eo.cond(x.max() > 1, lambda x: x / x.max(), lambda x: x, x)
        >>> at_most_one(eo.asarray([1.0, 4.0]))
        Tensor([0.25, 1.  ], dtype=float64)
    """
    _require_functions(true_fun, false_fun)
    truth = truth_of(pred)
    branches: list[Callable[[], Result]] = [
        partial(_on_fresh, f, operands) for f in (true_fun, false_fun)
    ]
    if type(truth) is Length:
        warn_of_outer_assignments(true_fun, false_fun)
        return record_cond(truth.symbol.tracer, truth, branches)  # type: ignore[no-any-return]
    return _fresh(branches[not truth]())


def while_loop(
    cond_fun: Callable[[State], TensorLike], body_fun: Callable[[State], State], init_val: State
) -> State:
    """A `while` loop in a form that can be traced.

    ```python
    state = init_val
    while cond_fun(state):
        state = body_fun(state)
    return state
    ```

    The state keeps its structure, dtypes and ranks. Unlike in JAX, its lengths may change.

    Args:
        cond_fun: Gives whether to go on, as a bool or a tensor of one element.
        body_fun: Gives the next state.
        init_val: The first state: tensors and numbers, in any nesting of tuples, lists, dicts and
            dataclasses.

    Examples:
        >>> @eo.fuse
        ... def powers(x):
        ...     return eo.while_loop(lambda x: x[-1] < 8, lambda x: eo.append(x, x[-1] * 2), x)
        >>> powers(eo.asarray([1]))
        Tensor([1, 2, 4, 8], dtype=int64)
    """
    _require_functions(cond_fun, body_fun)
    if (tracer := _current_tracer(init_val)) is None:
        state = _fresh(init_val)
        while cond_fun(state):
            state = _fresh(body_fun(state))
        return state

    warn_of_outer_assignments(cond_fun, body_fun)

    def turn(number: Any, state: State) -> tuple[Any, State, None]:
        before, state = state_of(state), _fresh(body_fun(state))
        paired(before, before, state_of(state, before), sides=TURNS)  # Before cond_fun trips on it.
        return cond_fun(state), state, None

    def loop(state: State) -> State:
        state = _fresh(state)
        return record_loop(tracer, None, truth_of(cond_fun(state)), turn, state)[0]  # type: ignore[no-any-return]

    if _first_turn_differs(init_val):
        return cond(cond_fun(init_val), lambda x: loop(body_fun(x)), lambda x: x, init_val)
    return loop(init_val)


def fori_loop(
    lower: SupportsIndex,
    upper: SupportsIndex,
    body_fun: Callable[[int, State], State],
    init_val: State,
) -> State:
    """A `for` loop over a range, in a form that is traced once and not for each turn.

    ```python
    state = init_val
    for i in range(lower, upper):
        state = body_fun(i, state)
    return state
    ```

    Args:
        lower: The first `i`: an integer, a length or a tensor of no dimensions.
        upper: The bound, which is left out.
        body_fun: Gives the next state. In a trace, `i` acts as a length does.
        init_val: The first state: tensors and numbers, in any nesting of tuples, lists, dicts and
            dataclasses.

    Examples:
        >>> eo.fori_loop(1, 5, lambda i, x: x * i, eo.asarray(1))
        Tensor(24, dtype=int64)
    """
    _require_functions(body_fun)
    lower, upper = size(lower, "lower"), size(upper, "upper")
    if (tracer := _current_tracer(lower, upper, init_val)) is None:
        state = _fresh(init_val)
        for i in range(lower, upper):
            state = _fresh(body_fun(i, state))
        return state

    warn_of_outer_assignments(body_fun)

    def loop(start: int, state: State) -> State:
        def turn(number: int, state: State) -> tuple[bool, State, None]:
            return True, body_fun(start + number, state), None

        return record_loop(tracer, upper - start, True, turn, state)[0]  # type: ignore[no-any-return]

    if _first_turn_differs(init_val):
        return cond(
            upper > lower, lambda x: loop(lower + 1, body_fun(lower, x)), lambda x: x, init_val
        )
    return loop(lower, init_val)


def scan(
    f: Callable[[State, Any], tuple[State, Any]],
    init: State,
    xs: Any = None,
    length: SupportsIndex | None = None,
    reverse: bool = False,
) -> tuple[State, Any]:
    """A loop that carries a state and stacks a result of each turn, in a form that can be traced.

    ```python
    state, ys = init, []
    for x in xs:
        state, y = f(state, x)
        ys.append(y)
    return state, stack(ys)
    ```

    With no turns, `f` is called once on zeros, unless each `y` is a single number, to learn the
    shapes of `ys`.

    Args:
        f: Gives the next state and a `y`, which may be nested and is stacked leaf by leaf.
        init: The first state.
        xs: A tensor, or nested tensors, to cut along the first axis.
        length: How often to call `f`, if there are no `xs`.
        reverse: Whether to go from the end. The `ys` stay in the order of `xs`.

    Examples:
        >>> def smooth(level, x):
        ...     level = (level + x) / 2
        ...     return level, level
        >>> last, levels = eo.scan(smooth, eo.asarray(0.0), eo.asarray([4.0, 4.0, 0.0]))
        >>> levels
        Tensor([2. , 3. , 1.5], dtype=float64)
    """
    _require_functions(f)
    columns = state_of(xs)
    count = _common_length(columns.leaves, length)
    if _current_tracer(count, init):
        warn_of_outer_assignments(f)

    def step(number: int, state: State) -> tuple[State, Any]:
        at = count - 1 - number if reverse else number
        return _state_and_row(f(state, columns.rebuilt(x[at] for x in columns.leaves)))

    def some_turns() -> tuple[State, Any]:
        state, ys = stacking_loop(count, step, init)
        return state, _each(lambda y: flip(y, 0), ys) if reverse else ys

    def no_turns() -> tuple[State, Any]:
        with suppress(TraceError):  # Outside a trace, `f` may act on values.
            ys = rows_of(_current_tracer(count, init), lambda i, x: (True, *step(i, x)), init)
            if all(y.ndim == 1 for y in ys.leaves):
                return init, ys.rebuilt(zeros(0, y.dtype, device=y.device) for y in ys.leaves)
        blanks = (zeros(x.shape[1:], x.dtype, device=x.device) for x in columns.leaves)
        spare = state_of(init)
        spare.objects = [*map(copy.copy, spare.objects)]
        _, row = _state_and_row(f(spare.rebuilt(), columns.rebuilt(blanks)))
        return init, _each(lambda y: expand_dims(asarray(y))[:0], row)

    return cond(count > 0, some_turns, no_turns)


def stacking_loop(
    count: int, step: Callable[[int, State], tuple[State, Any]], state: State
) -> tuple[State, Any]:
    """`scan` over the turns' numbers, for a `count` of at least 1."""
    if tracer := _current_tracer(count, state):
        return record_loop(tracer, count, True, lambda i, x: (True, *step(i, x)), state)
    rows = []
    for number in range(count):
        state, row = step(number, _fresh(state))
        rows.append(state_of(row))
    leaves = ([x.other for x in paired(rows[0], rows[0], row, sides=TURNS)] for row in rows)
    return state, rows[0].rebuilt(map(stack, zip(*leaves, strict=True)))


def _common_length(columns: list[Any], length: Any) -> int:
    if not all(isinstance(x, Tensor) and x.ndim for x in columns):
        raise InvalidTypeError("xs must hold tensors with at least one dimension")
    counts: list[int] = [x.shape[0] for x in columns] + (
        [] if length is None else [size(length, "length")]
    )
    if not counts:
        raise InvalidValueError("scan needs xs or a length")
    if len(counts) > 1 and not shapes_hold(lambda *each: len({*each}) == 1, *counts):
        raise InvalidValueError(f"scan's xs and length disagree on the number of turns: {counts}")
    return counts[0]


def _state_and_row(result: Any) -> tuple[Any, Any]:
    if not isinstance(result, tuple | list) or len(result) != 2:
        raise InvalidTypeError("scan's function must give a pair: the state, and what to stack")
    return result[0], result[1]


def _fresh(value: Result) -> Result:
    """Assigning to a tensor in a state or an operand must not reach any other, traced or not."""
    return state_of(value).rebuilt()  # type: ignore[no-any-return]


def _on_fresh(function: Callable[..., Result], operands: tuple[Any, ...]) -> Result:
    return function(*_fresh(operands))


def _each(function: Callable[[Any], Tensor], tree: Any) -> Any:
    flattened = state_of(tree)
    return flattened.rebuilt(map(function, flattened.leaves))


def _first_turn_differs(state: Any) -> bool:
    """Such a turn is traced by itself, so that the loop holds only the usual one."""
    return any(each._first_use_differs() for each in state_of(state).objects)


def _current_tracer(*arguments: Any) -> Tracer | None:
    recorder = recording.observers and current_recorder(*state_of(arguments).leaves)
    return recorder if isinstance(recorder, Tracer) else None


def _require_functions(*functions: Any) -> None:
    for function in functions:
        if not callable(function):
            raise InvalidTypeError(
                f"expected a function, not {type(function).__name__}; pass the function without "
                "calling it, or put `lambda:` before a branch's value"
            )
