"""A whole model, simplified for what is known of its inputs."""

from __future__ import annotations

from collections import ChainMap
from collections.abc import Collection, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np
import onnx

from eagerops import _dtypes as dt
from eagerops._compiler.function import input_name
from eagerops._dtypes import Array
from eagerops._trace.simplifier import (
    accumulation,
    layout_rewrites,
    length_rewrites,
    value_rewrites,
)
from eagerops._trace.simplifier.block import Block, Context, Rewrite
from eagerops._trace.simplifier.reading import Reader
from eagerops._trace.simplifier.terms import Body, Factor, Step, Term, Unknown, product
from eagerops._trace.simplifier.writing import Needs, Writer

# An input's value, or else its lengths with None for each that is open. No input is empty.
Known: TypeAlias = Array | tuple[int | None, ...]

_MOST_ELEMENTS_OF_A_SHORT_RUN = 1 << 20


def _rewrites_by_op() -> dict[str, list[Rewrite]]:
    table = {op_type: [each] for op_type, each in length_rewrites.REWRITES.items()}
    for op_type, rewrites in layout_rewrites.REWRITES.items():
        table.setdefault(op_type, []).extend(rewrites)
    return table | {op_type: [each] for op_type, each in value_rewrites.REWRITES.items()}


_REWRITES = _rewrites_by_op()


class Simplified(NamedTuple):
    model: onnx.ModelProto
    # The positions of the inputs that it still takes.
    inputs: list[int]
    # For each of the old outputs, its position among the new ones, or its constant value.
    outputs: list[int | Array]
    # Whether a loop that has been unrolled may have much to do.
    may_take_long: bool = False


def simplify(
    model: onnx.ModelProto, inputs: Sequence[Known], numbers: Collection[int] = ()
) -> Simplified:
    """The outputs at the positions `numbers` are left out if they are constant or repeated."""
    graph = model.graph
    opset = next(each.version for each in model.opset_import if not each.domain)
    block = Block(Context(opset, _REWRITES))
    parameters = [_parameter(block, *each) for each in zip(graph.input, inputs, strict=True)]
    reader = Reader()
    results = reader.graph(block, graph, parameters, ChainMap())

    kept: list[int] = []
    outputs: list[int | Array] = []
    positions: dict[Term, int] = {}
    for at, y in enumerate(results):
        is_last_chance = at == len(results) - 1 and not kept  # A model needs an output.
        if at in numbers and y.constant is not None and not is_last_chance:
            outputs.append(y.constant)
        elif at in numbers and y in positions:
            outputs.append(positions[y])
        else:
            outputs.append(len(kept))
            if at in numbers:
                positions[y] = len(kept)
            kept.append(at)

    wanted = [results[at] for at in kept]
    steps = _with_sums_in_layers(block, wanted)
    needs = Needs(steps, wanted)
    taken = [at for at, x in enumerate(parameters) if x in needs.terms and x.constant is None]
    interface = onnx.GraphProto(
        input=[graph.input[at] for at in taken], output=[graph.output[at] for at in kept]
    )
    for position, declared in enumerate(interface.input):
        declared.name = input_name(position)
    body = Body(interface, [parameters[at] for at in taken], steps, wanted)
    simpler = onnx.ModelProto(
        ir_version=model.ir_version, opset_import=model.opset_import, graph=Writer(needs).root(body)
    )
    return Simplified(simpler, taken, outputs, reader.has_unrolled and _is_much_work(needs))


def _is_much_work(needs: Needs) -> bool:
    shapes = [y.shape for step in needs.steps for y in step.outputs]
    sizes = [product(shape) for shape in shapes if shape is not None]
    known = [size for size in sizes if isinstance(size, int)]
    return len(known) < len(shapes) or sum(known) > _MOST_ELEMENTS_OF_A_SHORT_RUN


def _with_sums_in_layers(block: Block, results: Sequence[Term]) -> list[Step]:
    """This waits for the end, since only the last Concat of a series is needed."""
    steps: list[Step] = []
    running = Needs(block.steps, results).steps
    for step in filter(running.__contains__, block.steps):
        layers = Block(block.context)  # It must not use a node that comes later.
        if total := accumulation.in_layers(layers, step):
            steps += layers.steps
            step.op_type, step.inputs, step.attributes = "Identity", (total,), {}
        steps.append(step)
    return steps


def _parameter(block: Block, declared: onnx.ValueInfoProto, known: Known) -> Term:
    if isinstance(known, np.ndarray):
        return block.constant(dt.as_pairs(known) if known.dtype in dt.COMPLEX else known)
    tensor = declared.type.tensor_type
    lengths = [n or Unknown(1, (Factor(is_positive=True),)) for n in known]
    pairs = [2] * (len(tensor.shape.dim) - len(known))  # Of a complex tensor.
    return Term(dt.FROM_ONNX[tensor.elem_type], [*lengths, *pairs])
