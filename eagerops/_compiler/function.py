"""What the dispatcher runs: anything that can write itself into a graph."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import Any

import numpy as np
import onnx

from eagerops._compiler import schemas
from eagerops._compiler.graph import Graph
from eagerops._compiler.input_class import InputClass
from eagerops._compiler.legalize import legalize
from eagerops._compiler.target import NoKernelError, Target, model_of
from eagerops._compiler.types import Type
from eagerops._compiler.value import Value
from eagerops._errors import Error, UnsupportedError
from eagerops._runtime.device import Device

# The widest choice of kernels is at 21. A few ops have theirs only above or below it.
OPSETS = (21, *range(22, schemas.NEWEST + 1), *range(20, 17, -1))

MOST_INPUTS = 4096
# From this many input elements on, a look at the shapes costs little beside the work.
WORTH_TUNING = 1 << 14

Feeds = dict[str, Any]
_ARRAY = frozenset([np.ndarray])


class Function:
    """A subclass gives `build`, and a `key` that is equal only for the same computation."""

    name: str
    key: Hashable
    # Maps the input data to the few classes of input that need models of their own.
    classify: Callable[[Sequence[Any]], InputClass] | None = None
    # Maps large host arrays to a function that is faster for them, if there is one. That gives the
    # same results for any input, so a fused graph may take the one that suits the traced call.
    tuned: Callable[[Sequence[Any]], Function | None] | None = None
    # Maps host arrays to the result as a view of them, or to None. Tracing then runs nothing.
    view: Callable[..., Any] | None = None
    is_random = False
    # Whether it has one result, each element of which follows from the same place of the operands.
    is_elementwise = False
    # Whether it has nodes enough to gain from laying their results out in advance.
    plans_memory = False
    # Whether it may need Ctrl-C although its graph has no loop.
    may_take_long = False
    # Whether a fused graph stops before it, so that its inputs can be checked first.
    breaks_fusion = False
    # Where it runs, if its inputs are not to decide.
    device: Device | None = None

    def build(self, graph: Graph, inputs: Sequence[Any], input_class: InputClass) -> list[Value]:
        raise NotImplementedError

    def model_for(
        self, target: Target, types: Sequence[Type | None], input_class: InputClass
    ) -> onnx.ModelProto:
        return compile_for(target, self, types, input_class)

    def opsets(self, target: Target, types: Sequence[Type | None]) -> Iterator[int]:
        """The opsets at which to try building, the best first."""
        return iter(OPSETS)

    def is_shape_like(self, position: int) -> bool:
        return False

    def preparation(self, types: Sequence[Type | None]) -> Callable[[Feeds], None] | None:
        """A step before each run, to check the feeds or to add to them."""
        return None

    def shape_test(self) -> Callable[..., bool] | None:
        """What a fused graph must test of the inputs' shapes, since `preparation` is left out."""
        return None

    def needs_cpu(self, inputs: Sequence[Any]) -> bool:
        """Whether a device's kernel would get these inputs wrong without saying so."""
        return False

    def explain(self, inputs: Sequence[Any]) -> Error | None:
        """The cause of a failed run, where it can be told better than ORT tells it."""
        return None

    def tuned_for(self, inputs: Sequence[Any]) -> Function | None:
        if self.tuned is None or not _ARRAY.issuperset(map(type, inputs)):
            return None
        return self.tuned(inputs)


def input_name(position: int) -> str:
    return f"x{position}"


def new_graph(target: Target, opset: int) -> Graph:
    return Graph(target, opset, legalize)


def compile_for(
    target: Target, function: Function, types: Sequence[Type | None], input_class: InputClass
) -> onnx.ModelProto:
    """The function as a model, at the first opset where the device runs all of it."""
    refusals: list[UnsupportedError] = []
    for opset in function.opsets(target, types):
        graph = new_graph(target, opset)
        graph.takes_random_inputs = function.is_random
        try:  # A complex input already takes nodes.
            inputs = [each and graph.input(each, input_name(i)) for i, each in enumerate(types)]
            for position, value in enumerate(inputs):
                if value and function.is_shape_like(position):
                    value.on_host = True
            results = function.build(graph, inputs, input_class)
        except UnsupportedError as error:
            refusals.append(error)
            continue
        names = [f"y{position}" for position in range(len(results))]
        return model_of(graph.finish(results, names), graph.opsets)
    raise next((each for each in refusals if not isinstance(each, NoKernelError)), refusals[0])
