"""Recurrent layers."""

from __future__ import annotations

from typing import Any

from eagerops._compiler.graph import Graph
from eagerops._compiler.node import Node
from eagerops._compiler.rules.inputs import require
from eagerops._compiler.rules.rule import (
    Rule,
    check,
    fallback,
)
from eagerops._compiler.value import Value


@fallback()
def _batch_first(g: Graph, node: Node) -> list[Value] | None:
    if not node["layout"]:
        return None
    sequence_and_states = (0, 5, 6)
    inputs = [
        g.Transpose(x, perm=[1, 0, 2]) if x and position in sequence_and_states else x
        for position, x in enumerate(node.inputs)
    ]
    steps, *states = g.emit(node.on(*inputs, layout=None))
    return [
        g.Transpose(steps, perm=[2, 0, 1, 3]),
        *(g.Transpose(state, perm=[1, 0, 2]) for state in states),
    ]


@check(breaks_fusion=True)
def _is_not_empty(node: Node, x: Any, *others: Any) -> None:
    require(x.size, "the sequence, the batch and the features must not be empty")


RULES = dict.fromkeys(
    ("GRU", "LSTM", "RNN"), Rule(fallbacks=[_batch_first], multiplies=True, checks=[_is_not_empty])
)
