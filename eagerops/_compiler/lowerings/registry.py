"""The two tables of lowerings, and the decorators that fill them."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from typing import TypeAlias

from eagerops._compiler.graph import Graph
from eagerops._compiler.node import Node
from eagerops._compiler.value import Value
from eagerops._dtypes import DType

# Returns the node's outputs, or None to leave this node alone.
Build: TypeAlias = Callable[[Graph, Node], Value | Sequence[Value] | None]


@dataclass(frozen=True, eq=False)
class Lowering:
    build: Build
    # Of the node's first input. None means all.
    dtypes: Collection[DType] | None
    cpu_only: bool
    # Also for versions of the op that mean something else than the newest.
    any_version: bool

    def applies(self, graph: Graph, node: Node) -> bool:
        if self.cpu_only and not (graph.target.is_cpu or graph.is_host_work(node)):
            return False
        return self.dtypes is None or node.present[0].type.dtype in self.dtypes

    def __call__(self, graph: Graph, node: Node) -> list[Value] | None:
        built = self.build(graph, node)
        if built is None:
            return None
        return [built] if isinstance(built, Value) else list(built[: node.outputs])


class _Table(defaultdict[str, list[Lowering]]):
    def add(
        self,
        *op_types: str,
        dtypes: Collection[DType] | None = None,
        cpu_only: bool = False,
        any_version: bool = False,
    ) -> Callable[[Build], Build]:
        def register(build: Build) -> Build:
            for op_type in op_types:
                self[op_type].append(Lowering(build, dtypes, cpu_only, any_version))
            return build

        return register


MENDS, STAND_INS = _Table(list), _Table(list)
# For a kernel that exists but is wrong: used before the kernel is considered.
mends = MENDS.add
# For a kernel that may be missing: used only if it is.
stands_in = STAND_INS.add
