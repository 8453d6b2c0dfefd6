"""Recurrent layers."""

from __future__ import annotations

from typing import Any

import numpy as np

from eagerops import _dtypes as dt
from eagerops._compiler.graph import Graph
from eagerops._compiler.input_class import SHORT
from eagerops._compiler.node import Node
from eagerops._compiler.rules import recurrence
from eagerops._compiler.rules.fitting import Shape, must_be, refusing
from eagerops._compiler.rules.inputs import require
from eagerops._compiler.rules.rule import Inputs, Rule, check, rewrite
from eagerops._compiler.target import Providers
from eagerops._compiler.value import Value
from eagerops._runtime.memory import on_host

_SEQUENCE_AND_STATES = (0, 5, 6)


@rewrite(fault=False)
def _batch_first(g: Graph, node: Node) -> list[Value] | None:
    # There is no kernel for this layout. The rewrites after this one see only the other.
    if not node["layout"]:
        return None
    inputs = [
        g.Transpose(x, perm=[1, 0, 2]) if x and position in _SEQUENCE_AND_STATES else x
        for position, x in enumerate(node.inputs)
    ]
    steps, *states = g.emit(node.on(*inputs, layout=None))
    return [
        g.Transpose(steps, perm=[2, 0, 1, 3]),
        *(g.Transpose(state, perm=[1, 0, 2]) for state in states),
    ]


@rewrite()
def _without_kernel(g: Graph, node: Node) -> list[Value] | None:
    # The kernels need hidden_size, and those for float64 fail only when they run.
    if node["hidden_size"] is None or (node.dtype == dt.float64 and g.target.is_cpu):
        return recurrence.as_loops(g, node)
    return None


@rewrite()
def _default_alphas(g: Graph, node: Node) -> list[Value] | None:
    # The kernels take 0 for the threshold of ThresholdedRelu, where the specification has 1.
    functions = recurrence.activations(node)
    if all(name != "thresholdedrelu" for name, _ in functions):
        return None
    alphas = tuple(parameters[0] for _, parameters in functions if parameters)
    return g.emit(node.on(*node.inputs, activation_alpha=alphas))


@rewrite(on=Providers.WEBGPU)
def _clipped_peepholes(g: Graph, node: Node) -> list[Value] | None:
    # The kernel clips a gate before it adds the peephole's share.
    return recurrence.as_loops(g, node) if node["clip"] is not None and node.optional(7) else None


@rewrite(on=Providers.CPU, strict_only=True)
def _gates_with_nan(g: Graph, node: Node) -> list[Value]:
    # The kernels make a number of NaN as they add the bias. A NaN in the weights goes unnoticed,
    # since looking at them would take as long as a step does.
    data = [x for at in _SEQUENCE_AND_STATES if (x := node.optional(at))]
    totals = [g.ReduceSum(x.astype(dt.float32), keepdims=0, input_class=SHORT) for x in data]
    is_finite = abs(sum(totals[1:], totals[0])) < np.inf
    return g.branches(is_finite, lambda g: g.emit(node), lambda g: recurrence.as_loops(g, node))


def _has_special_values(node: Node, inputs: Inputs) -> bool:
    data = [inputs[at] for at in _SEQUENCE_AND_STATES if at < len(inputs)]
    return not all(x is None or np.isfinite(on_host(x)).all() for x in data)


@check(breaks_fusion=True)
def _is_not_empty(node: Node, x: Any, *others: Any) -> None:
    require(x.size, "the sequence, the batch and the features must not be empty")


@check()
def _lengths_fit(node: Node, x: Any, *others: Any) -> None:
    if len(others) > 3 and others[3] is not None and x.ndim == 3:
        lengths, steps = on_host(others[3]), x.shape[node["layout"] or 0]
        require(((lengths >= 0) & (lengths <= steps)).all(), f"a length must be from 0 to {steps}")


def _misfit(node: Node, x: Shape, w: Shape, r: Shape, *others: Shape | None) -> str:
    if len(x) != 3 or len(r) != 3:
        return "the input and the weights must have rank 3"
    ways, size = recurrence.directions(node), node["hidden_size"] or r[2]
    rows, batch = recurrence.GATES[node.op_type] * size, x[0 if node["layout"] else 1]
    state = (batch, ways, size) if node["layout"] else (ways, batch, size)
    wanted = {
        "W": (ways, rows, x[2]),
        "R": (ways, rows, size),
        "B": (ways, 2 * rows),
        "sequence_lens": (batch,),
        "initial_h": state,
        "initial_c": state,
        "P": (ways, 3 * size),
    }
    for (name, lengths), shape in zip(wanted.items(), (w, r, *others), strict=False):
        if reason := must_be(name, shape, *lengths):
            return reason
    return ""


RULES = dict.fromkeys(
    ("GRU", "LSTM", "RNN"),
    refusing(
        _misfit,
        Rule(
            choices={"direction": ("forward", "reverse", "bidirectional"), "layout": (0, 1)},
            rewrites=[
                _batch_first,
                _without_kernel,
                _default_alphas,
                _clipped_peepholes,
                _gates_with_nan,
            ],
            multiplies=True,
            checks=[_is_not_empty, _lengths_fit],
            needs_cpu=_has_special_values,
        ),
    ),
)
