"""What a model's graph tells about how to feed it, beyond its inputs and outputs."""

from __future__ import annotations

import contextlib
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from weakref import WeakKeyDictionary

import onnx

from eagerops._compiler.graph import subgraphs
from eagerops._errors import Error
from eagerops._model import Model

ATTENTION = "GroupQueryAttention"
# The places of GroupQueryAttention's inputs: those of the cache, each with its output; and others.
_PRESENT_OF_PAST, _ROW_LENGTHS, _COSINES = {3: 1, 4: 2}, 5, 7
_INT8 = 4  # As the accuracy_level of MatMulNBits.
_KEEP_VALUES = ("Cast", "Identity", "Reshape", "Squeeze", "Unsqueeze")


@dataclass(frozen=True)
class Findings:
    length_sources: frozenset[str] = frozenset()
    """The inputs from whose values GroupQueryAttention takes each row's length."""
    in_place: Mapping[str, str] = field(default_factory=dict)
    """The inputs that only such a node sees, each with the output that may overwrite it."""
    empty_shapes: Mapping[str, tuple[int, ...]] = field(default_factory=dict)
    """For such a node's inputs, their shape with one row and no tokens."""
    table_sizes: Mapping[str, int] = field(default_factory=dict)
    """For an input that picks rows of a table, as tokens do, how many rows there are."""
    has_windowed_cache: bool = False
    rotates_by_total_length: bool = False
    quantizes_rows_together: bool = False
    """Whether activations are rounded to a scale that all rows of the batch have a part in."""
    rounds_activations: bool = False
    """Whether they are rounded to 8 bits, which turns a change in a last bit into a large one."""


_found: WeakKeyDictionary[Model, Findings] = WeakKeyDictionary()


def inspect(model: Model) -> Findings:
    if model not in _found:
        try:
            _found[model] = _from_graph(model._source().outline().graph)
        except Error:  # Its file is gone, or in ORT's own format.
            _found[model] = _from_session(model)
    return _found[model]


def all_graphs(graph: onnx.GraphProto) -> Iterator[onnx.GraphProto]:
    yield graph
    for node in graph.node:
        for body in subgraphs(node) if node.op_type in ("If", "Loop", "Scan") else ():
            yield from all_graphs(body)


def _from_session(model: Model) -> Findings:
    with contextlib.suppress(Error):
        if any(op == ATTENTION for _, op, _ in model._session.placement()):
            return Findings(length_sources=frozenset(model.inputs))
    return Findings()


def _from_graph(graph: onnx.GraphProto) -> Findings:
    graphs = [*all_graphs(graph)]
    nodes = [node for each in graphs for node in each.node]
    makers = {name: node for node in nodes for name in node.output}
    shapes = {name: shape for each in graphs for name, shape in _shapes(each)}
    attentions = [node for node in nodes if node.op_type == ATTENTION]
    uses = Counter(name for node in nodes for name in node.input) if attentions else Counter()
    in_place, empty_shapes = {}, {}
    outputs = {name for node in graph.node if node.op_type == ATTENTION for name in node.output}
    for node in attentions:
        sizes = {x.name: x.i for x in node.attribute}
        width = shapes.get(node.output[0], [0])[-1]
        for at, past in enumerate(node.input):
            if at not in _PRESENT_OF_PAST or len(node.output) <= _PRESENT_OF_PAST[at]:
                continue
            present = node.output[_PRESENT_OF_PAST[at]]
            if uses[past] == 1 and not uses[present] and present in outputs:
                in_place[past] = present
            if width:  # A cache of 4 bits has two values in each element.
                size = width // sizes["num_heads"] // (1 + (sizes.get("kv_cache_bit_width") == 4))
                empty_shapes[past] = (1, sizes["kv_num_heads"], 0, size)
    lengths = [name for node in attentions for name in node.input[_ROW_LENGTHS:][:1]]
    cosines = [
        makers.get(name) for node in attentions for name in node.input[_COSINES:][:1] if name
    ]
    return Findings(
        length_sources=frozenset(_value_sources(lengths, makers)),
        in_place=in_place,
        empty_shapes=empty_shapes,
        table_sizes=_table_sizes(nodes, makers, shapes),
        has_windowed_cache=any(
            x.name == "sliding_window_cache" and x.i for node in attentions for x in node.attribute
        ),
        rotates_by_total_length=any(node and node.op_type == "If" for node in cosines),
        quantizes_rows_together=any(node.op_type.startswith("DynamicQuantize") for node in nodes),
        rounds_activations=any(
            x.name == "accuracy_level" and x.i == _INT8 for node in nodes for x in node.attribute
        ),
    )


def _shapes(graph: onnx.GraphProto) -> Iterator[tuple[str, list[int]]]:
    """Those that the graph states, with 0 for a length that is not fixed."""
    for declared in graph.value_info:
        if shape := [each.dim_value for each in declared.type.tensor_type.shape.dim]:
            yield declared.name, shape
    yield from ((tensor.name, [*tensor.dims]) for tensor in graph.initializer if tensor.dims)
    for node in graph.node:
        if node.op_type == "Constant" and node.attribute[0].t.dims:
            yield node.output[0], [*node.attribute[0].t.dims]


def _value_sources(names: list[str], makers: Mapping[str, onnx.NodeProto]) -> set[str]:
    """The names that these are computed from, other than by way of a shape."""
    seen = set()
    while names:
        if (name := names.pop()) and name not in seen:
            seen.add(name)
            if name in makers and makers[name].op_type != "Shape":
                names += makers[name].input
    return seen


def _table_sizes(
    nodes: list[onnx.NodeProto], makers: Mapping[str, onnx.NodeProto], shapes: dict[str, list[int]]
) -> dict[str, int]:
    sizes: dict[str, int] = {}
    for node in nodes:
        if node.op_type not in ("Gather", "GatherBlockQuantized"):
            continue
        table, index = node.input[:2]
        while index in makers and makers[index].op_type in _KEEP_VALUES:
            index = makers[index].input[0]
        is_by_rows = not any(x.i for x in node.attribute if x.name in ("axis", "gather_axis"))
        if index not in makers and is_by_rows and (size := shapes.get(table, [0])[0]):
            sizes[index] = min(size, sizes.get(index, size))
    return sizes
