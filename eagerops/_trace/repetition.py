"""Copying the nodes of an earlier call, where a Python loop applies one function many times.

A Fourier transform is hundreds of nodes, and fitting each takes a hundred times as long as a copy.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from typing import NamedTuple

import onnx

from eagerops._compiler.graph import Graph, rename
from eagerops._compiler.value import ComplexValue, Value


class _Call(NamedTuple):
    inputs: list[Value]
    nodes: list[onnx.NodeProto]
    outputs: Sequence[Value]


class Repetitions:
    """Of one graph."""

    def __init__(self, g: Graph) -> None:
        self._g = g
        self._calls: dict[Hashable, _Call] = {}

    def build(
        self,
        function: Hashable,
        inputs: Sequence[Value | None],
        build: Callable[[], Sequence[Value]],
    ) -> Sequence[Value]:
        """What `build` gives, which must follow from `function` and the inputs."""
        parts = [part for x in inputs if x for part in _parts(x)]
        if any(map(_refers_to_others, parts)):
            return build()
        names = [x.name for x in parts]
        key = function, *(x and len(_parts(x)) for x in inputs), *map(names.index, names)
        key += (*map(_description, parts),)
        if earlier := self._calls.get(key):
            return self._copy(earlier, names)
        start = len(self._g.nodes)
        outputs = build()
        if not any(_refers_to_others(part) for y in outputs for part in _parts(y)):
            self._calls[key] = _Call(parts, self._g.nodes[start:], outputs)
        return outputs

    def _copy(self, call: _Call, inputs: list[str]) -> list[Value]:
        g = self._g
        names = dict(zip((x.name for x in call.inputs), inputs, strict=True))
        names.update((y, g.new_name()) for node in call.nodes for y in node.output)
        copies = onnx.GraphProto(node=call.nodes)
        rename(copies, names)
        g.splice(copies.node)

        def twin(y: Value) -> Value:
            if isinstance(y, ComplexValue):
                return ComplexValue(*map(twin, _parts(y)))
            if y.constant is not None:
                return y
            new = Value(g, names[y.name], y.proto, on_host=y.on_host)
            new.is_cast, new.may_be_negative_zero = y.is_cast, y.may_be_negative_zero
            return new

        for name in (y for node in call.nodes for y in node.output):
            twin(g.values[name])  # The graph knows a value for each name.
        return [*map(twin, call.outputs)]


def _parts(x: Value) -> list[Value]:
    return x.parts if isinstance(x, ComplexValue) else [x]


def _refers_to_others(x: Value) -> bool:
    """A rule may then use those in its place."""
    return bool(x.factors or x.widened_from)


def _description(x: Value) -> Hashable:
    """All that a rule can learn of an input."""
    if x.constant is not None:
        return x.name
    return x.proto.SerializeToString(), x.on_host, x.is_cast, x.may_be_negative_zero
