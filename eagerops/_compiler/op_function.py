"""One ONNX op with its attributes, as a function for the dispatcher."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any

from eagerops import _dtypes as dt
from eagerops._compiler import attribute_checks, attributes, bodies, random_inputs, schemas
from eagerops._compiler.function import OPSETS, Feeds, Function, new_graph
from eagerops._compiler.graph import Graph
from eagerops._compiler.input_class import UNKNOWN, InputClass
from eagerops._compiler.legalize import refusal_of, restated
from eagerops._compiler.node import Node
from eagerops._compiler.rules import rule_for
from eagerops._compiler.rules.rule import Check
from eagerops._compiler.target import Target
from eagerops._compiler.types import Type
from eagerops._compiler.value import Value
from eagerops._errors import (
    Error,
    InvalidTypeError,
    InvalidValueError,
    UnsupportedError,
    suggestion,
)

_OLDEST_TRIED = 13
_MOST_OUTPUTS = 10_000


class OpFunction(Function):
    def __init__(
        self,
        op_type: str,
        domain: str,
        opset: int | None,
        outputs: int | None,
        given: Mapping[str, Any],
        captures: Sequence[str] = (),
    ) -> None:
        """`captures` names the last inputs, which subgraphs use and the node does not take."""
        self.name = op_type
        domain = "" if domain == "ai.onnx" else domain
        self.schema = schema = schemas.require(op_type, domain, opset)
        try:
            values = self._attributes(given)
            self.node = Node(op_type, domain, schema, (), values, 0, opset)
            self._rule = rule = rule_for(self.node)
            self._outputs = self._output_count(outputs)
            attribute_checks.check_values(self.node, rule)
        except Error as error:
            raise error._within(op_type) from None
        self._captures = tuple(captures)
        # A string, because Python keeps its hash.
        self.key = repr(
            (op_type, domain, opset, outputs, self._captures, attributes.key_of(values))
        )
        self.classify = rule.classify and partial(rule.classify, self.node)
        self.is_random = rule.is_random
        self.breaks_fusion = any(check.breaks_fusion for check in rule.active_checks)

    @property
    def attributes(self) -> dict[str, Any]:
        return self.node.attributes

    def is_shape_like(self, position: int) -> bool:
        if self._captures or self.schema is None or not self.schema.inputs:
            return False
        return self.schema.input(position).shape_like

    def build(self, graph: Graph, inputs: Sequence[Any], input_class: InputClass) -> list[Value]:
        node = self._applied(inputs, input_class)
        scope = dict(zip(self._captures, inputs[len(node.inputs) :], strict=True))
        node = bodies.with_bodies_replayed(graph, node, scope, {node.domain: node.opset})
        return graph.emit(random_inputs.supplied(graph, node))

    def opsets(self, target: Target, types: Sequence[Type | None]) -> Iterator[int]:
        if any(each and each.dtype in dt.COMPLEX for each in types):
            raise UnsupportedError(
                "ORT's ops take no complex tensors; use the array functions, or give the parts "
                "as eo.stack([z.real, z.imag], -1)"
            )
        own = self.schema.version if self.schema and not self.schema.domain else OPSETS[0]
        ladder = list(dict.fromkeys((*OPSETS, *range(min(OPSETS) - 1, _OLDEST_TRIED - 1, -1), own)))
        if self._outputs and not self.is_random:
            # An opset in which the device has a kernel beats any fallback in another.
            for opset in ladder:
                graph = new_graph(target, opset)
                node = self._applied([each and graph.input(each) for each in types], UNKNOWN)
                native = restated(graph, node, opset)
                if native and refusal_of(graph, native) is None:
                    yield opset
                    break
        yield from ladder

    def preparation(self, types: Sequence[Type | None]) -> Callable[[Feeds], None] | None:
        steps = [partial(_with_inputs, check, self.node) for check in self._rule.active_checks]
        if self.is_random:
            steps.append(partial(random_inputs.feed, self.node))
        return partial(_in_turn, steps) if len(steps) > 1 else next(iter(steps), None)

    def shape_test(self) -> Callable[..., bool] | None:
        if (misfit := self._rule.shape_misfit) is None:
            return None
        # An omitted input counts as a scalar.
        return lambda *given: not misfit(self.node, [x if type(x) is tuple else () for x in given])

    def needs_cpu(self, inputs: Sequence[Any]) -> bool:
        return self._rule.needs_cpu is not None and self._rule.needs_cpu(self.node, inputs)

    def explain(self, inputs: Sequence[Any]) -> Error | None:
        if self._rule.explain is None or not all(hasattr(x, "shape") for x in inputs):
            return None
        return self._rule.explain(self.node, inputs)

    def declared_type(self, position: int) -> Type | None:
        """The type that a Loop's or Scan's body declares for an input, if it declares one."""
        body = self.attributes.get("body") if self.name in ("Loop", "Scan") else None
        if body is None or position >= len(body.input):
            return None
        declared = Type.from_proto(body.input[position].type)
        return None if declared.dtype is None else declared

    def check_count(self, count: int) -> None:
        schema, count = self.schema, count - len(self._captures)
        if schema and not schema.min_inputs <= count <= schema.max_inputs:
            names = ", ".join(map(str, schema.inputs))
            raise InvalidTypeError(f"it takes the inputs ({names}), but was given {count}")

    def _applied(self, inputs: Sequence[Value | None], input_class: InputClass) -> Node:
        self.check_count(len(inputs))
        inputs = inputs[: len(inputs) - len(self._captures)]
        self._check_types([value.type if value else None for value in inputs])
        node, outputs = self.node, self._outputs
        if outputs is None:
            assert self._rule.outputs_by_inputs is not None
            outputs = self._rule.outputs_by_inputs(inputs, input_class)
        values = dict(node.attributes)
        if len(inputs) == 1 and self.schema and "num_outputs" in self.schema.attributes:
            values.setdefault("num_outputs", outputs)
        return Node(
            self.name, node.domain, self.schema, inputs, values, outputs, node.opset, input_class
        )

    def _check_types(self, types: Sequence[Type | None]) -> None:
        if self.schema is None:
            return
        bound: dict[str, Type] = {}
        for position, given in enumerate(types):
            formal = self.schema.input(position)
            if given is None:
                if not formal.optional:
                    raise InvalidTypeError(f"input {formal.name!r} is required")
            elif not formal.accepts(given):
                wanted = dt.names_of(formal.dtypes) or ", ".join(sorted(formal.allowed))
                raise InvalidTypeError(
                    f"input {formal.name!r} cannot be {given}; it takes {wanted}"
                )
            elif (
                formal.homogeneous
                and bound.setdefault(formal.type_variable, given).dtype != given.dtype
            ):
                raise InvalidTypeError(
                    f"its inputs must have one dtype, not {bound[formal.type_variable]} and "
                    f"{given}; cast one of them"
                )

    def _attributes(self, given: Mapping[str, Any]) -> dict[str, Any]:
        declared = self.schema.attributes if self.schema else {}
        values = {}
        for name, value in given.items():
            if self.schema and name not in declared:
                raise InvalidTypeError(self._unknown_attribute(name))
            if value is not None:
                kind = declared[name].kind if name in declared else None
                plain = attributes.normalized(name, value, kind)
                if name not in declared or not declared[name].is_default(plain):
                    values[name] = plain
        for name, attribute in declared.items():
            if attribute.required and name not in values:
                raise InvalidTypeError(f"attribute {name!r} is required")
        if self.name == "ConstantOfShape" and "value" in values and not values["value"].dims:
            values["value"].dims.append(1)
        return values

    def _unknown_attribute(self, name: str) -> str:
        assert self.schema is not None
        for position, formal in enumerate(self.schema.inputs):
            if formal.name.lower() == name.lower():
                return f"{name!r} is an input, not an attribute; pass it in position {position}"
        known = self.schema.attributes
        hint = suggestion(name, known) or f"; it has {', '.join(known) or 'none'}"
        return f"there is no attribute {name!r}{hint}"

    def _output_count(self, asked: int | None) -> int | None:
        """None where the inputs decide."""
        rule = self._rule
        implied = rule.outputs_by_attributes(self.node) if rule.outputs_by_attributes else None
        if implied is None and asked is None and rule.outputs_by_inputs:
            return None
        if implied is not None and asked not in (None, implied):
            raise InvalidValueError(f"its attributes make {implied} outputs, not {asked}")
        least = max(self.schema.min_outputs, 1) if self.schema else 1
        most = min(self.schema.max_outputs, _MOST_OUTPUTS) if self.schema else _MOST_OUTPUTS
        count = next(each for each in (implied, asked, least) if each is not None)
        if not least <= count <= most:
            raise InvalidValueError(f"it has from {least} to {most} outputs, not {count}")
        return count


def _with_inputs(check: Check, node: Node, feeds: Feeds) -> None:
    check.run(node, *feeds.values())


def _in_turn(steps: Sequence[Callable[[Feeds], None]], feeds: Feeds) -> None:
    for step in steps:
        step(feeds)
