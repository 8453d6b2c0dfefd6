"""What Python does between graphs: arithmetic on lengths, guards and checks."""

from __future__ import annotations

import operator
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, TypeAlias

from eagerops._trace.graph import Check, Guard, Node, Variable
from eagerops._trace.numbers import NumberOp

# By variable. `Arithmetic` keeps its constants there too.
Values: TypeAlias = dict[object, Any]


class StaleTraceError(Exception):
    """A guard or a check does not hold for this call."""

    def __init__(self, test: Guard | Check) -> None:
        super().__init__(test.line)
        self.test = test


class Arithmetic:
    """Nodes for which `is_arithmetic` holds, arranged to take few bytecodes each."""

    def __init__(self, nodes: Sequence[Node]) -> None:
        self._constants: Values = {}
        self._steps = [*map(self._step, nodes)]

    def _step(self, node: Node) -> tuple[Callable[..., Any], Callable[[Values], Any], bool, Any]:
        """The function, what finds its inputs, whether it has just one, and its output or test."""
        keys = [x if type(x) is Variable else self._key_for(x) for x in node.inputs]
        inputs: Any = operator.itemgetter(*keys) if keys else lambda values: ()
        match action := node.action:
            case NumberOp():
                return action.evaluate, inputs, len(keys) == 1, node.outputs[0]
            case Guard():
                return partial(operator.eq, action.expected), inputs, True, action
        assert isinstance(action, Check)
        return action.test, inputs, len(keys) == 1, action

    def _key_for(self, constant: Any) -> object:
        self._constants[key := object()] = constant
        return key

    def run(self, values: Values) -> None:
        values.update(self._constants)
        for function, inputs, has_one, target in self._steps:
            result = function(inputs(values)) if has_one else function(*inputs(values))
            if type(target) is Variable:
                values[target] = result
            elif not result:
                raise StaleTraceError(target)
