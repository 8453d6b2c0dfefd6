"""RNN, GRU and LSTM as a Loop of ordinary ops, for what their kernels cannot take."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import TypeAlias

from eagerops import _dtypes as dt
from eagerops._compiler.graph import Graph
from eagerops._compiler.input_class import SHORT
from eagerops._compiler.node import Node
from eagerops._compiler.rules import moments
from eagerops._compiler.rules.inputs import require
from eagerops._compiler.types import Type
from eagerops._compiler.value import Value

Activation: TypeAlias = Callable[[Value], Value]

GATES = {"RNN": 1, "GRU": 3, "LSTM": 4}
_USUAL = {"RNN": ("Tanh",), "GRU": ("Sigmoid", "Tanh"), "LSTM": ("Sigmoid", "Tanh", "Tanh")}
# Each activation with the defaults of its alpha and beta, if it takes them.
_ACTIVATIONS: dict[str, tuple[Callable[..., Value], tuple[float, ...]]] = {
    "relu": (lambda g, x: g.Where(x < 0, 0, x), ()),
    "tanh": (lambda g, x: g.Tanh(x), ()),
    "sigmoid": (lambda g, x: 1 / (1 + g.Exp(-x)), ()),
    "affine": (lambda g, x, a, b: x * a + b, (1.0, 0.0)),
    "leakyrelu": (lambda g, x, a: g.Where(x < 0, x * a, x), (float(dt.float32.type(0.01)),)),
    "thresholdedrelu": (lambda g, x, a: g.Where(x < a, 0, x), (1.0,)),
    "scaledtanh": (lambda g, x, a, b: g.Tanh(x * b) * a, (1.0, 1.0)),
    "hardsigmoid": (
        lambda g, x, a, b: _clipped(g, x * a + b, 0, 1),
        (float(dt.float32.type(0.2)), 0.5),
    ),
    "elu": (lambda g, x, a: g.Where(x < 0, g.Expm1(x) * a, x), (1.0,)),
    "softsign": (lambda g, x: x / (1 + abs(x)), ()),
    "softplus": (lambda g, x: g.Softplus(x), ()),
}


def _clipped(g: Graph, x: Value, least: float, most: float) -> Value:
    return g.Where(x < least, least, g.Where(x > most, most, x))


def directions(node: Node) -> int:
    return 2 if node["direction"] == "bidirectional" else 1


def activations(node: Node) -> list[tuple[str, list[float]]]:
    """Each activation's name, with the alpha and the beta that it takes."""
    names = node.attributes.get("activations") or _USUAL[node.op_type] * directions(node)
    wanted = len(_USUAL[node.op_type]) * directions(node)
    require(len(names) >= wanted, f"there must be {wanted} activations, not {len(names)}")
    given = iter(node["activation_alpha"] or ()), iter(node["activation_beta"] or ())
    for name in names:
        require(name.lower() in _ACTIVATIONS, f"there is no activation {name!r}")
    return [(name.lower(), [*map(next, given, _ACTIVATIONS[name.lower()][1])]) for name in names]


def as_loops(g: Graph, node: Node) -> list[Value]:
    """For a node with the sequence as its first axis."""
    each = [_one_direction(g, node, way) for way in range(directions(node))]
    return [
        g.Concat(*(g.Unsqueeze(y, [axis]) for y in parts), axis=axis).astype(node.dtype)
        for axis, parts in zip((1, 0, 0), zip(*each, strict=True), strict=False)
    ][: node.outputs]


def _one_direction(g: Graph, node: Node, way: int) -> list[Value]:
    def own(position: int) -> Value | None:
        given = node.optional(position)
        return given and g.Gather(moments.at_least_single(given), way)

    x, lengths = moments.at_least_single(node.present[0]), node.optional(4)
    w, r, bias, h, c, peepholes = map(own, (1, 2, 3, 5, 6, 7))
    assert r is not None
    zeros = g.Expand(g.constant(0, x.dtype), g.Concat(g.size_of(x, 1), g.size_of(r, 1), axis=0))
    biases = g.Reshape(bias, [2, -1]) if bias else g.constant([[0], [0]], x.dtype)
    inputs = g.MatMul(x, g.Transpose(w), input_class=SHORT) + g.Gather(biases, 0)
    r, r_bias = g.Transpose(r), g.Gather(biases, 1)
    count, matrix = g.Squeeze(g.size_of(x, 0)), Type(x.dtype, 2)
    backwards = way == 1 or node["direction"] == "reverse"
    with g.subgraph() as body:
        time, goes_on = body.input(Type(dt.int64, 0)), body.input(Type(dt.bool_, 0))
        old = body.input(matrix), body.input(matrix)
        time = count - 1 - time if backwards else time
        cell = _Cell(body, node, way, r, r_bias)
        new = cell.step(body.Gather(inputs, time), *old, peepholes)
        y = new[0]
        if lengths:
            is_live = body.Unsqueeze(time < lengths.astype(dt.int64), [1])
            y = body.Where(is_live, y, 0)
            new = [body.Where(is_live, *pair) for pair in zip(new, old, strict=True)]
        bodies = {"body": body.finish([goes_on, *new, y])}
    start = [count, g.constant(True), h or zeros, c or zeros]
    h, c, steps = g.control_flow("Loop", start, bodies, 3)
    steps = steps.known_as(Type(x.dtype, 3))
    if backwards:
        steps = g.Slice(steps, [-1], [-(2**62)], [0], [-1])
    return [steps, h.known_as(matrix), c.known_as(matrix)]


class _Cell:
    def __init__(self, g: Graph, node: Node, way: int, r: Value, r_bias: Value) -> None:
        self._g, self._node, self._r, self._r_bias = g, node, r, r_bias
        count = len(_USUAL[node.op_type])
        self._functions: Sequence[Activation] = [
            partial(self._activated, name, parameters, at < 2)
            for at, (name, parameters) in enumerate(activations(node)[way * count :][:count])
        ]

    def step(self, inputs: Value, h: Value, c: Value, peepholes: Value | None) -> list[Value]:
        """The next hidden and cell states, from the inputs' share of the gates."""
        node, f = self._node, self._functions[0]
        given, recurrent = self._parts(inputs), self._recurrent(h)
        gates = [a + b for a, b in zip(given, recurrent, strict=True)]
        if node.op_type == "RNN":
            return [f(gates[0]), c]
        if node.op_type == "GRU":
            update, reset = f(gates[0]), f(gates[1])
            past = (
                reset * recurrent[2]
                if node["linear_before_reset"]
                else self._recurrent(reset * h)[2]
            )
            return [(1 - update) * self._functions[1](given[2] + past) + update * h, c]
        if peepholes:
            to_input, to_output, to_forget = self._parts(peepholes, 3)
            gates[0], gates[2] = gates[0] + to_input * c, gates[2] + to_forget * c
        admitted = f(gates[0])
        kept = 1 - admitted if node["input_forget"] else f(gates[2])
        c = kept * c + admitted * self._functions[1](gates[3])
        return [f(gates[1] + to_output * c if peepholes else gates[1]) * self._functions[2](c), c]

    def _recurrent(self, h: Value) -> list[Value]:
        return self._parts(self._g.MatMul(h, self._r, input_class=SHORT) + self._r_bias)

    def _parts(self, x: Value, count: int | None = None) -> list[Value]:
        count = count or GATES[self._node.op_type]
        size = self._g.size_of(x, -1) / count
        return [
            self._g.Slice(x, size * at, size * (at + 1), [-1]).known_as(x.type)
            for at in range(count)
        ]

    def _activated(self, name: str, parameters: list[float], clips: bool, x: Value) -> Value:
        if clips and (limit := self._node["clip"]) is not None:
            x = _clipped(self._g, x, -limit, limit)
        return _ACTIVATIONS[name][0](self._g, x, *parameters)
