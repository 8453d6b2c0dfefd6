"""Running a node in a wider dtype that has a kernel, where that gives exactly the same result."""

from __future__ import annotations

import enum
import itertools
from collections.abc import Iterator
from dataclasses import replace

from eagerops import _dtypes as dt
from eagerops._compiler import inference, schemas, versions
from eagerops._compiler.graph import Graph
from eagerops._compiler.node import Node
from eagerops._compiler.value import Value
from eagerops._dtypes import DType


class Widening(enum.Enum):
    """What an op does with its values, which decides the dtypes that can stand in for theirs."""

    # Any dtype that holds the values will do.
    MOVES = enum.auto()
    # It also compares them, so the dtype must keep their order as well.
    ORDERS = enum.auto()
    # Its arithmetic modulo 2**64 is the same whether signed or not.
    MODULAR = enum.auto()
    ARITHMETIC = enum.auto()
    # The dtypes of its integer inputs are part of its meaning.
    FLOATS_ONLY = enum.auto()
    NEVER = enum.auto()


_WIDER = (dt.uint8, dt.int32, dt.int64, dt.float32, dt.float64)
# The ops that only move values, and yet have no float16 kernel on the CPU.
_MOVE_NO_HALVES = frozenset(
    "DepthToSpace Equal NonZero OneHot Pad SpaceToDepth Tile Trilu Where".split()
)
_MANTISSA_BITS = {dt.float32: 24, dt.float64: 53}


def choices(node: Node, kind: Widening) -> Iterator[dict[DType, DType]]:
    """Ways to replace some of the node's dtypes, the slightest first."""
    if node.schema is None or node.domain == "ai.onnx.ml":
        return
    if kind is Widening.NEVER or not all(value.type.is_tensor for value in node.present):
        return
    dtypes = list(dict.fromkeys(value.dtype for _, value in _data_inputs(node)))
    options = [list(enumerate((dtype, *_wider(node, kind, dtype)))) for dtype in dtypes]
    for picks in sorted(itertools.product(*options), key=lambda picks: sum(i for i, _ in picks)):
        choice = {old: new for old, (_, new) in zip(dtypes, picks, strict=True) if old != new}
        if choice and all(
            choice[value.dtype] in node.schema.input(position).dtypes
            for position, value in _data_inputs(node)
            if value.dtype in choice
        ):
            yield choice


def cast_around(
    graph: Graph, node: Node, choice: dict[DType, DType], kind: Widening = Widening.ARITHMETIC
) -> list[Value]:
    # Moving uint64's top bit makes int64 order its values as it does.
    shifted = dt.uint64 in choice and kind is Widening.ORDERS
    lowest = dt.limits(dt.int64)[0]
    inputs = list(node.inputs)
    for position, value in _data_inputs(node):
        if value.dtype in choice:
            wide = value.astype(choice[value.dtype])
            inputs[position] = wide + lowest if shifted and value.dtype == dt.uint64 else wide
    results = []
    for result, dtype in zip(
        graph.emit(replace(node, inputs=inputs)), _output_dtypes(graph, node), strict=True
    ):
        if shifted and dtype == dt.uint64:
            results.append((result + lowest).astype(dtype))
        elif dtype is None or result.type.dtype is None:
            results.append(result)
        else:
            results.append(_clamp_identity(graph, node, result, dtype).astype(dtype))
    return results


def keeping_halves_rounded(graph: Graph, node: Node, kind: Widening) -> list[Value] | None:
    """ORT's CPU widens float16 by itself, but then leaves out the rounding between two nodes."""
    if not (graph.root.rounds_each_node and graph.target.is_cpu):
        return None
    if kind is Widening.MOVES and node.op_type not in _MOVE_NO_HALVES:
        return None
    halves = {dt.float16: dt.float32}
    if all(x.type.dtype not in halves for x in node.present):
        return None
    return cast_around(graph, node, halves) if halves in choices(node, kind) else None


def _data_inputs(node: Node) -> Iterator[tuple[int, Value]]:
    assert node.schema is not None
    for position, value in enumerate(node.inputs):
        if (value is not None and not node.schema.input(position).accepts(value.type)) or (
            value is not None and len(node.schema.input(position).dtypes) > 1
        ):
            yield position, value


def _wider(node: Node, kind: Widening, dtype: DType) -> list[DType]:
    no_arithmetic = kind in (Widening.MOVES, Widening.ORDERS)
    if dtype in dt.FLOATS:
        return (
            [dt.float32] if dtype.itemsize == 2 or (dtype.itemsize == 1 and no_arithmetic) else []
        )
    if dtype == dt.bool_:
        return list(_WIDER) if no_arithmetic else []
    if dtype not in dt.INTEGERS or kind is Widening.FLOATS_ONLY or node.domain:
        return []
    if dtype == dt.uint64:
        return [dt.int64] if no_arithmetic or kind is Widening.MODULAR else []
    lowest, highest = dt.limits(dtype)
    wider = []
    for wide in _WIDER:
        if wide in _MANTISSA_BITS:
            fits = no_arithmetic and highest < 2 ** _MANTISSA_BITS[wide]
        else:
            fits = dt.limits(wide)[0] <= lowest and highest <= dt.limits(wide)[1]
        if fits and wide != dtype:
            wider.append(wide)
    return wider


def _output_dtypes(graph: Graph, node: Node) -> list[DType | None]:
    if not versions.accepts_types(node):
        return [each.dtype for each in inference.from_type_variables(node)]
    names = [value.name if value else "" for value in node.inputs]
    proto = node.to_proto(names, [graph.new_name() for _ in range(node.outputs)])
    types = inference.output_types(node, proto, schemas.NEWEST)
    return [dt.FROM_ONNX.get(each.tensor_type.elem_type) for each in types]


def _clamp_identity(graph: Graph, node: Node, result: Value, dtype: DType) -> Value:
    """The greatest of no values is the wider dtype's least, which a cast would wrap around."""
    if dtype in dt.FLOATS or node.op_type not in ("ReduceMax", "ReduceMin"):
        return result
    lowest, highest = (0, 1) if dtype == dt.bool_ else dt.limits(dtype)
    return graph.Max(result, lowest) if node.op_type == "ReduceMax" else graph.Min(result, highest)
