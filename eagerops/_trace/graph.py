"""The graph that a trace is recorded as. `program` runs it, and `emission` writes it as ONNX."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeAlias

from eagerops import _dtypes as dt
from eagerops._compiler.function import Function
from eagerops._compiler.types import Type
from eagerops._dtypes import DType
from eagerops._model import ModelCall
from eagerops._runtime.device import Device
from eagerops._trace.numbers import NumberOp


@dataclass(eq=False, slots=True)
class Variable:
    """A tensor, or else a value of Python's own: a number, or a shape as a tuple."""

    dtype: DType
    rank: int
    # None for a value of Python's own.
    device: Device | None = None
    # Of a vector, where every call has the same.
    length: int | None = None
    # Whether it is made of Python's numbers, and so is on the host whatever its device.
    is_packed: bool = False

    @property
    def type(self) -> Type:
        return Type(self.dtype, self.rank, length=self.length)

    @property
    def form(self) -> tuple[DType, int, Device | None]:
        """What must be the same in both branches, and in every turn of a loop."""
        return self.dtype, self.rank, self.device

    def __str__(self) -> str:
        if self.device is None:
            return f"a Python {type(self.dtype.type().item()).__name__}"
        return f"a {self.rank}-d {dt.name_of(self.dtype)} tensor on {self.device}"


class Guard(NamedTuple):
    """Python has acted on the number that is its input, so the trace holds only for this value."""

    expected: Any
    line: str
    # Whether the function would work for other values, so that an export is less general than it.
    narrows: bool
    reason: str = ""  # What an export says when it fails here, if that is more than the line.


class Check(NamedTuple):
    """A test of shapes and sizes that an eager call makes, and that ORT would not."""

    test: Callable[..., Any]
    line: str


class Transfer(NamedTuple):
    device: Device


class Cond(NamedTuple):
    """Its inputs are the predicate and the captures, which are the same for both branches."""

    if_true: TraceGraph
    if_false: TraceGraph


class Loop(NamedTuple):
    """Its inputs are the most turns or None, whether to start, the state and the captures.

    The body takes the turn's number and the state. It gives whether to go on, the next state, and
    tensors to stack. The node gives the last state and the stacks.
    """

    body: TraceGraph

    @property
    def state_count(self) -> int:
        return len(self.body.parameters) - 1


Action: TypeAlias = Function | ModelCall | NumberOp | Transfer | Cond | Loop | Guard | Check


class Node(NamedTuple):
    action: Action
    # Each is a variable or a constant: an operand, a Python number, or None.
    inputs: tuple[Any, ...]
    outputs: tuple[Variable, ...] = ()
    # For a function: whether a sum in the traced call was long.
    was_long: bool = False
    # For a function: the same one, as tuned for the traced call's shapes.
    tuned: Function | None = None

    @property
    def variables(self) -> list[Variable]:
        return [x for x in self.inputs if type(x) is Variable]

    @property
    def subgraphs(self) -> Sequence[TraceGraph]:
        return self.action if isinstance(self.action, Cond | Loop) else ()

    @property
    def is_test(self) -> bool:
        return isinstance(self.action, Guard | Check)

    def holds_for(self, inputs: Sequence[Any]) -> bool:
        """Of a guard or a check."""
        test: Any = self.action
        return bool(inputs[0] == test.expected if type(test) is Guard else test.test(*inputs))

    @property
    def is_arithmetic(self) -> bool:
        """Whether Python can do it with no work on a tensor."""
        return isinstance(self.action, Guard | Check | NumberOp)


@dataclass(eq=False)
class TraceGraph:
    parameters: list[Variable]
    nodes: list[Node]
    results: list[Variable]
    # What a subgraph uses of the graphs around it. Its owner's last inputs give their values.
    captures: list[Variable] = field(default_factory=list)

    def walk(self) -> Iterator[Node]:
        """Every node, those of subgraphs too."""
        for node in self.nodes:
            yield node
            for inner in node.subgraphs:
                yield from inner.walk()


def graph_of(
    parameters: Sequence[Variable], nodes: Sequence[Node], results: Sequence[Variable]
) -> TraceGraph:
    """With only the nodes that the results and the tests need, and with the captures of those."""
    needed, kept = dict.fromkeys(results), []
    for node in reversed(nodes):
        if node.is_test or any(y in needed for y in node.outputs):
            kept.append(node)
            needed.update(dict.fromkeys(node.variables))
    own = {*parameters, *made_by(kept)}
    return TraceGraph([*parameters], kept[::-1], [*results], [x for x in needed if x not in own])


def made_by(nodes: Iterable[Node]) -> list[Variable]:
    return [y for node in nodes for y in node.outputs]
