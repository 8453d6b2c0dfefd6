"""`Tracer`: records what a function does, and runs it on the traced call's own values."""

from __future__ import annotations

import contextvars
import operator
import threading
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager
from functools import partial
from typing import Any, TypeVar

import numpy as np

from eagerops import _dtypes as dt
from eagerops._array.data_types import cast
from eagerops._compiler.function import WORTH_TUNING, Function
from eagerops._compiler.op_function import OpFunction
from eagerops._core import recording, symbolic, views
from eagerops._core.access import alias, array_of, data_of, traced_of, unwatched
from eagerops._core.operand import NonTensor
from eagerops._core.stateful import Stateful
from eagerops._core.tensor import Tensor, wrap
from eagerops._dtypes import Array, DType
from eagerops._errors import Error
from eagerops._runtime.device import Device
from eagerops._trace import inference, numbers
from eagerops._trace.failures import ESCAPED, ONLY_TENSORS, failure, user_is_unpacking, users_line
from eagerops._trace.graph import Action, Check, Guard, Node, Variable
from eagerops._trace.lengths import Length
from eagerops._trace.program import run_node
from eagerops._trace.scopes import Carried, Scope
from eagerops._trace.symbols import Recipe, Symbol, example_of

Result = TypeVar("Result")


class Tracer:
    def __init__(self, name: str, scope: Scope, held: ExitStack) -> None:
        """The stateful objects that the function uses stay `held`, as their states are traced."""
        self.name = name
        self.is_open = True
        self._held, self._thread = held, threading.get_ident()
        # The open scopes, by thread. One that has opened none works in those of the first.
        self._stacks = {self._thread: [scope]}
        self._copies: dict[Hashable, Tensor] = {}

    @property
    def _scopes(self) -> list[Scope]:
        return self._stacks.get(threading.get_ident()) or self._stacks[self._thread]

    @property
    def scope(self) -> Scope:
        return self._scopes[-1]

    @property
    def runs_examples(self) -> bool:
        return not self.scope.is_body

    def inside(self, scope: Scope) -> AbstractContextManager[None]:
        return self._within([*self._scopes, scope])

    @contextmanager
    def _within(self, scopes: list[Scope]) -> Iterator[None]:
        thread = threading.get_ident()
        before, self._stacks[thread] = self._stacks.get(thread, []), scopes
        try:
            with recording.observing(self):
                yield
        finally:
            self._stacks[thread] = before

    def call(self, function: Callable[[], Result]) -> Result:
        """Trace the user's code in the current scope. It must give none of the user's handles."""
        scope = self.scope
        try:
            result = function()
        finally:
            scope.undo_effects()
        scope.refuse_assignments_to_captures()
        return result

    def can_see(self, symbol: Symbol) -> bool:
        return self.is_open and any(scope.id == symbol.scope_id for scope in self._scopes)

    # What the layers below ask of a `Recorder`.

    def record(self, action: Any, operands: Sequence[Any]) -> Any:
        inputs = [*map(self.input_for, operands)]
        declared = None if self.runs_examples else inference.outputs_of(action, operands)
        if declared is None and isinstance(action, OpFunction):
            self._guard_what_decides_ranks(action, operands)
        if isinstance(action, OpFunction) and (test := action.shape_test()):
            self.check(test, operands)
        try:
            outputs = [symbol.handle for symbol in self.add(action, inputs, declared)]
        except Error:
            if self.runs_examples:
                _pin_lengths(operands)
            raise
        return outputs[0] if isinstance(action, Function) and len(outputs) == 1 else tuple(outputs)

    def check(self, test: Callable[..., Any], operands: Sequence[Any], kept: bool = True) -> bool:
        counts = [len(x) if type(x) in (tuple, list) else None for x in operands]
        flat = [x for each in operands for x in (each if type(each) in (tuple, list) else [each])]
        inputs = [*map(self._size_or_shape, flat)]
        regrouped = partial(_regrouped, test, counts) if len({None, *counts}) > 1 else test
        holds = not self.runs_examples or bool(regrouped(*map(example_of, inputs)))
        if kept and holds:
            self._append(Check(regrouped, users_line()), inputs)
        elif not holds:  # The caller raises, or else goes a way that serves only such shapes.
            self._append(Check(lambda *values: not regrouped(*values), users_line()), inputs)
            _pin_lengths(flat)
        return holds

    def pack(self, value: Any, dtype: DType | None, device: Device) -> Tensor:
        template = dt.host_array(symbolic.with_zeros(value), dtype)
        found = {
            int(np.ravel_multi_index(index, template.shape)): self.input_for(number)
            for index, number in symbolic.numbers_in(value)
        }
        length = template.size if template.ndim == 1 else None
        variable = Variable(template.dtype, template.ndim, device, length, is_packed=True)
        (packed,) = self.add(
            numbers.packing(template, [*found], device), [*found.values()], [variable]
        )
        return packed.handle  # type: ignore[no-any-return]

    def note_assignment(self, target: Tensor) -> None:
        self.scope.note_assignment(target)

    def adopt(self, made: Stateful) -> None:
        made._scope_id = self.scope.id

    def carry(self, source: Stateful) -> None:
        scopes, ids = self._scopes, [scope.id for scope in self._scopes]
        first = ids.index(source._scope_id) + 1 if source._scope_id in ids else 0
        if not first:
            self._held.enter_context(source._held())
        for depth in range(first, len(scopes)):
            with self._within(scopes[: depth + 1]):
                self._carry_into_scope(source)

    # For the rest of the trace layer.

    def input_for(self, value: Any) -> Any:
        """A node's input: the symbol of a traced value, or a constant as it is now."""
        if type(value) is Length and not value.is_live:
            return value.pinned()
        if type(value) is Tensor:
            views.note_read(value)
        symbol = value.symbol if type(value) is Length else traced_of(value)
        if isinstance(symbol, Symbol):
            if not self.can_see(symbol):
                raise failure(ESCAPED)
            return symbol
        if isinstance(value, NonTensor) and not value.is_omitted:
            raise failure(ONLY_TENSORS)
        if not isinstance(value, Tensor):
            return value
        # The tensor may be assigned to, and its array written to.
        array = array_of(value)
        return alias(value) if array is None else self._copy_of(array, value.device)

    def _copy_of(self, array: Array, device: Device) -> Tensor:
        """One for all uses of equal values, as of a table in a Python loop."""
        if array.dtype == dt.string or not array.size:
            return wrap(array.copy(), device)
        key = array.tobytes(), array.dtype, array.shape, device
        if key not in self._copies:
            self._copies[key] = wrap(np.frombuffer(key[0], array.dtype).reshape(key[2]), device)
        return self._copies[key]

    def symbol_for(self, value: Any) -> Symbol:
        """A tensor or a number as a variable, which a graph's result must be."""
        given = self.input_for(value)
        if type(given) is Symbol:
            self._variables([given])
            return given
        if isinstance(given, Tensor):  # Copied in each call, as the caller may write into it.
            return self.add(cast.with_settings(dtype=given.dtype), [given], [variable_like(given)])[
                0
            ]
        return self.add(numbers.SAME, [given], [variable_like(given)])[0]

    def parameter(self, like: Any) -> Symbol:
        """A new variable of the current scope, whose example is that of a tensor or a number."""
        given = (
            alias(like)
            if isinstance(like, Tensor) and not traced_of(like)
            else self.input_for(like)
        )
        example = Recipe(tuple, [given], 0) if type(given) is Symbol else given
        symbol = Symbol(self, variable_like(like), example)
        symbol.depends_on_values = True
        return symbol

    def add(
        self, action: Action, inputs: Sequence[Any], outputs: Sequence[Variable] | None
    ) -> list[Symbol]:
        """Record a node. With no `outputs`, it runs to show what they are."""
        if not all(self.can_see(x) for x in inputs if type(x) is Symbol):
            raise failure(ESCAPED)
        node = Node(action, self._variables(inputs), tuple(outputs or ()))
        run = _Run(self.name, node)
        examples: Sequence[Any] = [Recipe(run, inputs, at) for at in range(len(node.outputs))]
        if self.runs_examples or outputs is None:
            values = [*map(example_of, inputs)]
            examples = run(values)
            node = node._replace(was_long=_adds_many(action, values), tuned=_tuned(action, values))
        if outputs is None:
            if not all(isinstance(y, Tensor) for y in examples):
                raise failure(ONLY_TENSORS)
            node = node._replace(outputs=tuple(map(variable_like, examples)))
        self.scope.nodes.append(node)
        return [Symbol(self, *each) for each in zip(node.outputs, examples, strict=True)]

    def compute(self, op: numbers.NumberOp, inputs: Sequence[Any], output: Variable) -> Symbol:
        """A number or a shape, recorded unless this scope or one around it has it already."""
        key = op, *(x.variable if type(x) is Symbol else repr(x) for x in inputs)
        for scope in self._scopes if self.is_open else ():
            if key in scope.computed:
                return scope.computed[key]  # type: ignore[no-any-return]
        (symbol,) = self.add(op, inputs, [output])
        symbol.depends_on_values = op is not numbers.SHAPE and any(
            x.depends_on_values for x in inputs if type(x) is Symbol
        )
        self.scope.computed[key] = symbol
        return symbol

    def guard(self, number: Symbol, expected: Any, narrows: bool = True, reason: str = "") -> None:
        if not self.can_see(number):
            raise failure(ESCAPED)
        if not any(number.variable in scope.computed for scope in self._scopes):
            self.scope.computed[number.variable] = expected
            narrows = narrows and not user_is_unpacking()
            self._append(Guard(expected, users_line(), narrows, reason), [number])

    def _append(self, test: Guard | Check, inputs: Sequence[Any]) -> None:
        node = Node(test, self._variables(inputs))
        if node.variables:
            self.scope.nodes.append(node)

    def _variables(self, inputs: Sequence[Any]) -> tuple[Any, ...]:
        """A node's inputs. Those from outer scopes are noted as captures."""
        scope = self.scope
        for x in inputs:
            if type(x) is Symbol and x.scope_id != scope.id:
                scope.captured[x.variable] = x
        return tuple(x.variable if type(x) is Symbol else x for x in inputs)

    def _size_or_shape(self, value: Any) -> Any:
        if isinstance(value, Tensor) and not traced_of(value):
            return value.shape
        given = self.input_for(unwatched(value) if isinstance(value, Tensor) else value)
        return given.measured() if isinstance(value, Tensor) else given

    def _guard_what_decides_ranks(self, call: OpFunction, operands: Sequence[Any]) -> None:
        """Ranks are compiled in."""
        for position, x in enumerate(operands):
            if traced_of(x) and call.name == "Squeeze" and len(operands) == 1:
                for length in x.shape:
                    operator.truth(length == 1)
            elif traced_of(x) and call.is_shape_like(position):
                for length in x.shape:
                    if type(length) is Length:
                        length.as_rank()

    def _carry_into_scope(self, source: Stateful) -> None:
        carried = Carried(source)
        facts, state = carried.before
        if self.scope.state_varies:
            carried.parameters = [*map(self.parameter, state.leaves)]
            source._restore(facts, state.rebuilt(x.handle for x in carried.parameters))
        source._scope_id = self.scope.id
        self.scope.carried.append(carried)


class _Run:
    """Runs a node on examples, once, and outside the trace."""

    def __init__(self, name: str, node: Node) -> None:
        self._name, self._node = name, node
        self._results: Sequence[Any] | None = None

    def __call__(self, values: list[Any]) -> Sequence[Any]:
        if self._results is None:
            self._results = _as_view(self._node.action, values)
        if self._results is None:
            outside = contextvars.copy_context()
            outside.run(recording.recorder.set, None)
            self._results = outside.run(run_node, self._name, self._node, values)
        return self._results


def _as_view(action: Action, values: list[Any]) -> list[Tensor] | None:
    if not isinstance(action, Function) or action.view is None:
        return None
    arrays = [array_of(x) for x in values]
    view = None if any(x is None for x in arrays) else action.view(*arrays)
    return None if view is None else [wrap(view, values[0].device)]


def variable_like(value: Any) -> Variable:
    if isinstance(value, Tensor):
        return Variable(value.dtype, value.ndim, value.device)
    return Variable(numbers.DTYPES[value.__class__], 0)


def _pin_lengths(operands: Sequence[Any]) -> None:
    """For a call that fails. The function may catch the error, and go a way that others do not."""
    for x in operands:
        for length in x.shape if isinstance(x, Tensor) else [x] * (type(x) is Length):
            if type(length) is Length and not length.symbol.depends_on_values:
                length.pinned()


def _regrouped(test: Callable[..., Any], counts: list[int | None], *values: Any) -> Any:
    rest = iter(values)
    return test(*(next(rest) if n is None else tuple(next(rest) for _ in range(n)) for n in counts))


def _tuned(action: Action, values: Sequence[Any]) -> Function | None:
    if not isinstance(action, Function) or action.tuned is None:
        return None
    data: list[Any] = [data_of(x) if isinstance(x, Tensor) else None for x in values]
    is_large = sum(getattr(x, "size", 0) for x in data) >= WORTH_TUNING
    return action.tuned_for(data) if is_large else None


def _adds_many(action: Action, values: Sequence[Any]) -> bool:
    if not isinstance(action, Function) or action.classify is None:
        return False
    data = [data_of(x) if isinstance(x, Tensor) else None for x in values]
    return bool(action.classify(data).long)
