"""One application of an op to values of a graph, before it is fitted to an opset and a device."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

import onnx

from eagerops._compiler import attributes
from eagerops._compiler.input_class import UNKNOWN, InputClass
from eagerops._compiler.schemas import Schema
from eagerops._dtypes import DType

if TYPE_CHECKING:
    from eagerops._compiler.value import Value


@dataclass(frozen=True)
class Node:
    op_type: str
    domain: str
    # The version of the op that is meant. None for an op from a custom library.
    schema: Schema | None
    inputs: Sequence[Value | None]
    attributes: dict[str, Any] = field(default_factory=dict)
    outputs: int = 1
    # The opset that the call names, which is also that of any subgraph.
    opset: int | None = None
    input_class: InputClass = UNKNOWN
    # Whether NaN and signed zeros must come out as specified, which can take several nodes. That
    # holds for a user's call. A rewrite knows which values can arise, and asks for it if it must.
    strict: bool = True
    # For a random op: standard normal values if it is a normal one, or else uniform in [0, 1).
    random_input: Value | None = None

    @property
    def present(self) -> list[Value]:
        return [value for value in self.inputs if value is not None]

    @property
    def dtype(self) -> DType:
        """The dtype of the first input."""
        return self.present[0].dtype

    def optional(self, position: int) -> Value | None:
        return self.inputs[position] if position < len(self.inputs) else None

    def __getitem__(self, name: str) -> Any:
        """An attribute, or its default, or None."""
        if name in self.attributes:
            return self.attributes[name]
        declared = self.schema.attributes.get(name) if self.schema else None
        return declared.default if declared else None

    def on(self, *inputs: Value | None, **changes: Any) -> Node:
        """The same op on other inputs, with some attributes changed or, by None, removed."""
        merged = {**self.attributes, **changes}
        kept = {name: value for name, value in merged.items() if value is not None}
        return replace(self, inputs=inputs, attributes=kept)

    def knowing(self, **facts: Any) -> Node:
        """The same node, with some fields of its input class filled in."""
        return replace(self, input_class=self.input_class._replace(**facts))

    def to_proto(self, inputs: Sequence[str], outputs: Sequence[str]) -> onnx.NodeProto:
        declared = self.schema.attributes if self.schema else {}
        return onnx.NodeProto(
            op_type=self.op_type,
            domain=self.domain,
            input=inputs,
            output=outputs,
            attribute=[
                attributes.to_proto(name, value, declared[name].kind if name in declared else None)
                for name, value in self.attributes.items()
            ],
        )
