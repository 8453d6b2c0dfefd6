"""An exported graph as ORT's optimizer may come to see it, and the edits that hide a pattern.

ORT folds constants, inlines an If on a constant, removes no-ops and moves Transposes, so nodes
that are apart in the file can become neighbours. Where that is in doubt, they count as such.
"""

from __future__ import annotations

import re
from collections.abc import Container, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import onnx

from eagerops import _dtypes as dt
from eagerops._compiler.graph import Graph, names_used, subgraphs
from eagerops._compiler.value import Value
from eagerops._dtypes import Array

# `Part.inline` starts the names of one call's values in this way.
_MODEL_CALL = re.compile(r"/\d+/")
_NEUTRAL = {"Add": 0, "Sub": 0, "Mul": 1, "Div": 1}
# The ops of the nodes that may turn out to do nothing.
VANISHING = (*_NEUTRAL, "Cast", "Dropout", "Expand", "Identity")
_TO_THE_END = 2**31 - 1
_NO_AXES = np.zeros(0, dt.int64)


@dataclass(eq=False)
class Site:
    """A node, and where it is."""

    node: onnx.NodeProto
    graph: onnx.GraphProto
    position: int
    # The outermost graph that it can be inlined into. ORT fuses nothing across two of them.
    region: onnx.GraphProto

    def input(self, position: int) -> str:
        return self.node.input[position] if position < len(self.node.input) else ""

    def attribute(self, name: str, default: Any = None) -> Any:
        given = (each for each in self.node.attribute if each.name == name)
        return next(map(onnx.helper.get_attribute_value, given), default)

    @property
    def model_call(self) -> str | None:
        """None for a node of the glue."""
        return _model_call(max(self.node.output, default=""))


class Match(NamedTuple):
    """The node that a search has come to."""

    site: Site
    # The first input on the way that can take a barrier; never one inside a user's model.
    edge: tuple[Site, int] | None = None


class OptimizerView:
    def __init__(self, g: Graph, graph: onnx.GraphProto) -> None:
        self._g = g
        self.sites: dict[str, list[Site]] = {}
        self._producers: dict[str, Site] = {}
        # What depends on the inputs' values. Lengths do not count, since a session can fix them.
        self._varying: set[str] = set()
        self._captured: set[str] = set()
        self._separated: set[tuple[Site, int]] = set()
        self._insertions: list[tuple[onnx.GraphProto, int, onnx.NodeProto]] = []
        self._read(graph, graph)

    def _read(self, graph: onnx.GraphProto, region: onnx.GraphProto) -> None:
        self._varying.update(x.name for x in graph.input)
        for position, node in enumerate(graph.node):
            site = Site(node, graph, position, region)
            self.sites.setdefault(node.op_type, []).append(site)
            is_inlined = node.op_type == "If" and self.may_be_constant(node.input[0])
            for body in subgraphs(node):
                self._read(body, region if is_inlined else body)
            if any(subgraphs(node)):
                self._captured.update(names_used(node))
            self._producers.update(dict.fromkeys(filter(None, node.output), site))
            if is_inlined:
                varying = [y for y in node.output if self._varying.issuperset(_results(node, y))]
                self._varying.update(varying)
            elif node.op_type != "Shape" and not self._varying.isdisjoint(names_used(node)):
                self._varying.update(filter(None, node.output))

    def value(self, name: str) -> Value:
        """Nothing is known of a value inside a user's model."""
        return self._g.values.get(name) or Value(self._g, name, onnx.TypeProto())

    def producer(self, name: str) -> str | None:
        return self._producers[name].node.op_type if name in self._producers else None

    def is_captured(self, name: str) -> bool:
        """Whether a node that has subgraphs uses it."""
        return name in self._captured

    def may_be_constant(self, name: str) -> bool:
        return name not in self._varying

    def may_be_number(self, name: str, number: float | None = None) -> bool:
        """Whether it may be folded to a constant of one element, `number` if that is given."""
        x = self.value(name)
        if not self.may_be_constant(name) or not {*x.static_shape} <= {1, None}:
            return False
        return x.constant is None or number is None or bool(x.constant == number)

    def may_vanish(self, name: str) -> bool:
        """Whether the node that computes it may be removed or moved."""
        return name in self._producers and bool(self._passed_on(self._producers[name], name))

    def _passed_on(self, site: Site, name: str) -> list[str]:
        """What may take the place of this output of a node."""
        node, first = site.node, site.input(0)
        match node.op_type:
            case "If":
                return _results(node, name) if self.may_be_constant(first) else []
            case "Add" | "Sub" | "Mul" | "Div":
                pairs = zip(node.input, reversed(node.input), strict=True)
                return [x for x, y in pairs if self.may_be_number(y, _NEUTRAL[node.op_type])]
            case "Identity" | "Dropout" | "Transpose":
                passes = True
            case "Cast":
                own = self.value(first).type.dtype
                passes = own is None or own == dt.FROM_ONNX[site.attribute("to")]
            case "Expand":
                passes = self.may_be_constant(site.input(1))
            case "Slice":
                starts, ends = (self.value(site.input(at)).constant for at in (1, 2))
                passes = all(map(self.may_be_constant, node.input[1:]))
                passes &= starts is None or not starts.any()
                passes &= ends is None or bool((ends >= _TO_THE_END).all())
            case _:
                passes = False
        return [first] if passes else []

    def before(
        self, start: Match, position: int | None, *op_types: str, through: Container[str] = ()
    ) -> Iterator[Match]:
        """The nodes of these ops that may come to feed this input, or any input if it is None.

        The search goes on past nodes that may vanish, and past those of the ops in `through`.
        """
        origin = start.site
        positions = range(len(origin.node.input)) if position is None else [position]
        for each in positions:
            pending, seen = [(origin.input(each), start.edge or self._edge(origin, each))], set()
            while pending:
                name, edge = pending.pop()
                site = self._producers.get(name)
                if name in seen or site is None or site.region is not origin.region:
                    continue
                seen.add(name)
                node = site.node
                if node.op_type in op_types:
                    yield Match(site, edge)
                passed = self._passed_on(site, name)
                if node.op_type == "If":
                    pending += [(x, edge) for x in passed]
                for at, x in enumerate(node.input):
                    if x in passed or node.op_type in through:
                        pending.append((x, edge or self._edge(site, at)))

    def _edge(self, site: Site, position: int) -> tuple[Site, int] | None:
        x = self._g.values.get(site.input(position))
        if x is None or x.type.dtype is None or x.type.dtype in dt.EXTENDED:
            return None  # Expand has no kernel for it.
        is_inside = site.model_call is not None and site.model_call == _model_call(x.name)
        return None if is_inside else (site, position)

    def separate(self, match: Match, transformer: str) -> None:
        """Put a barrier into the pattern: an Expand to no axes, which ORT does not see through."""
        if match.edge is None or match.edge in self._separated:
            return
        self._separated.add(match.edge)
        _label(self.precede(*match.edge, "Expand", _NO_AXES), transformer)

    def separate_output(self, site: Site, transformer: str) -> None:
        """Put a barrier between a node and all that use it."""
        _label(self.follow(site, "Expand", _NO_AXES), transformer)

    def precede(self, site: Site, position: int, op_type: str, *others: Any) -> onnx.NodeProto:
        """Pass one input of a node through `op_type(input, *others)`."""
        inputs = [site.input(position), *(self.constant(site, x) for x in others)]
        name = self._g.new_name()
        node = onnx.helper.make_node(op_type, inputs, [name])
        site.node.input[position] = name
        self._insertions.append((site.graph, 2 * site.position, node))
        return node

    def follow(self, site: Site, op_type: str, operand: Any) -> onnx.NodeProto:
        """Pass a node's output through `op_type(output, operand)`."""
        name = self._g.new_name()
        inputs = [name, self.constant(site, operand)]
        node = onnx.helper.make_node(op_type, inputs, site.node.output[:1])
        site.node.output[0] = name
        self._insertions.insert(0, (site.graph, 2 * site.position + 1, node))
        return node

    def constant(self, site: Site, value: Array | list[int] | bool) -> str:
        tensor = onnx.numpy_helper.from_array(np.asarray(value), self._g.new_name())
        site.graph.initializer.append(tensor)
        return tensor.name

    def finish(self) -> None:
        """Insert the new nodes. Twice a node's position is before it, and one more is after."""
        for graph, place, node in sorted(self._insertions, key=lambda each: each[1])[::-1]:
            graph.node.insert((place + 1) // 2, node)


def _label(barrier: onnx.NodeProto, transformer: str) -> None:
    barrier.name = f"barrier to {transformer} {barrier.output[0]}"


def _results(branching: onnx.NodeProto, name: str) -> list[str]:
    """What each branch gives for this output."""
    position = [*branching.output].index(name)
    return [body.output[position].name for body in subgraphs(branching)]


def _model_call(name: str) -> str | None:
    prefix = _MODEL_CALL.match(name)
    return prefix[0] if prefix else None
