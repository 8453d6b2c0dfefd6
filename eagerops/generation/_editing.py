"""Changes to a decoder's graph that save time and memory. They are made as it is loaded."""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Iterator, Mapping

import onnx
from onnx import TensorProto, helper

from eagerops._compiler.graph import names_used, rename
from eagerops._errors import InvalidValueError
from eagerops._runtime.edited_source import content_key
from eagerops.generation._inspection import ATTENTION, all_graphs

# The input that says for how many of the last tokens to compute logits.
KEPT = "num_logits_to_keep"
_BRANCH = "use_cache_branch"
_PROJECTIONS = ("MatMul", "MatMulNBits", "MatMulBnb4")
_ELEMENTWISE = ("Add", "Cast", "Div", "Identity", "Mul", "Sub", "Tanh")


def unchanged(model: onnx.ModelProto) -> onnx.ModelProto:
    return model


def decoder(
    model: onnx.ModelProto, with_past: onnx.ModelProto | None = None, *, names: Mapping[str, str]
) -> onnx.ModelProto:
    """One model for all steps, with each weight once, that computes only the logits asked for."""
    if with_past is not None:
        model = _merged(model, with_past)
    graph = model.graph
    logits = next((y for y in graph.output if names.get(y.name, y.name) == "logits"), None)
    if logits is not None and len(logits.type.tensor_type.shape.dim) == 3:
        _lift_projection(graph, logits.name)
        takes_kept = any(names.get(x.name, x.name).endswith("logits_to_keep") for x in graph.input)
        opset = next(x.version for x in model.opset_import if x.domain in ("", "ai.onnx"))
        if not takes_kept and opset >= 11 and not logits.type.tensor_type.shape.dim[1].dim_value:
            _project_last_tokens(graph, logits)
    for node in (node for each in all_graphs(graph) for node in each.node):
        # A cache that holds every token can grow and be rewound. The window still masks it.
        for at, attribute in enumerate(node.attribute if node.op_type == ATTENTION else ()):
            if attribute.name == "sliding_window_cache":
                del node.attribute[at]
                break
    return model


def _merged(first: onnx.ModelProto, later: onnx.ModelProto) -> onnx.ModelProto:
    """The two as branches of an If. ORT shares packed weights only within one session."""
    opsets = {x.domain: x.version for x in later.opset_import}
    inputs = _declarations(later.graph.input, first.graph.input)
    outputs = _declarations(first.graph.output, later.graph.output)
    has_defaults = any(x.name in inputs for each in (first, later) for x in each.graph.initializer)
    opsets_differ = any(
        opsets.setdefault(x.domain, x.version) != x.version for x in first.opset_import
    )
    if opsets_differ or has_defaults or _BRANCH in inputs or first.functions or later.functions:
        raise InvalidValueError("the decoder's two models cannot be merged")
    weights: dict[object, TensorProto] = {}
    node = helper.make_node(
        "If",
        [_BRANCH],
        [*outputs],
        else_branch=_as_branch(first.graph, "first", outputs.values(), weights),
        then_branch=_as_branch(later.graph, "later", outputs.values(), weights),
    )
    inputs[_BRANCH] = helper.make_tensor_value_info(_BRANCH, TensorProto.BOOL, [1])
    graph = helper.make_graph(
        [node], "decoder", [*inputs.values()], [*outputs.values()], [*weights.values()]
    )
    return helper.make_model(
        graph,
        opset_imports=[*itertools.starmap(helper.make_opsetid, opsets.items())],
        ir_version=max(first.ir_version, later.ir_version, 4),
    )


def _declarations(*lists: Iterable[onnx.ValueInfoProto]) -> dict[str, onnx.ValueInfoProto]:
    """Each name once, with the lengths left open on which the lists differ."""
    found: dict[str, onnx.ValueInfoProto] = {}
    for declared in itertools.chain(*lists):
        copy = onnx.ValueInfoProto.FromString(declared.SerializeToString())
        known, other = found.setdefault(declared.name, copy).type.tensor_type, copy.type.tensor_type
        if known.elem_type != other.elem_type or len(known.shape.dim) != len(other.shape.dim):
            raise InvalidValueError(f"the decoder's two models differ in {declared.name!r}")
        for one, another in zip(known.shape.dim, other.shape.dim, strict=True):
            if one != another:
                one.Clear()
    return found


def _as_branch(
    graph: onnx.GraphProto,
    label: str,
    outputs: Iterable[onnx.ValueInfoProto],
    weights: dict[object, TensorProto],
) -> onnx.GraphProto:
    """A branch that gives `outputs`. Its large weights move to `weights`, unless they are there."""
    own = [x.name for x in graph.initializer] + [y for node in graph.node for y in node.output]
    names = {name: f"{label}/{name}" for name in own if name}
    for at, tensor in reversed([*enumerate(graph.initializer)]):
        if tensor.data_location == TensorProto.EXTERNAL:
            name, tensor.name = tensor.name, names[tensor.name]
            names[name] = weights.setdefault(content_key(tensor), graph.initializer.pop(at)).name
    given = {y.name for y in graph.output}
    inner = [x for x in graph.value_info if names.get(x.name) == f"{label}/{x.name}"]
    del graph.input[:], graph.output[:], graph.value_info[:]
    graph.value_info.extend(x for x in inner if x.name not in given)
    rename(graph, names)
    for y in outputs:
        name, dtype = f"{label}/{y.name}", y.type.tensor_type.elem_type
        graph.output.append(helper.make_tensor_value_info(name, dtype, None))
        if y.name not in given or y.name not in names:  # Such as cross-attention, in later steps.
            shape = [each.dim_value for each in y.type.tensor_type.shape.dim]
            empty = helper.make_tensor(name, dtype, [0, *shape[1:]], [])
            graph.node.append(
                helper.make_node("Identity", [y.name], [name])
                if y.name in given
                else helper.make_node("Constant", [], [name], value=empty)
            )
    return graph


def _lift_projection(graph: onnx.GraphProto, logits: str) -> None:
    """Move the product that makes the logits out of an If, if both of its branches end in it.

    ORT packs the weights of each branch before it sees that they are alike, and these are the
    largest.
    """
    switch = next((node for node in graph.node if logits in node.output), None)
    if switch is None or switch.op_type != "If":
        return
    at, branches = [*switch.output].index(logits), [each.g for each in switch.attribute]
    chains = [_projection(branch, branch.output[at].name, graph) for branch in branches]
    if any(len(chain) != 1 for chain in chains):
        return
    (one,), (other,) = chains
    outer = {x.name for x in graph.initializer}
    alike = all(getattr(one, x) == getattr(other, x) for x in ("op_type", "attribute"))
    if not alike or one.input[1:] != other.input[1:] or not outer >= {*one.input[1:]} - {""}:
        return
    switch.output[at] = hidden = f"{logits}/hidden"
    lifted = onnx.NodeProto.FromString(one.SerializeToString())
    lifted.input[0], lifted.output[0] = hidden, logits
    graph.node.insert([*graph.node].index(switch) + 1, lifted)
    for branch, node in zip(branches, (one, other), strict=True):
        node.CopyFrom(helper.make_node("Identity", node.input[:1], [f"{node.output[0]}/hidden"]))
        branch.output[at].name = node.output[0]
        branch.output[at].type.tensor_type.ClearField("shape")


def _project_last_tokens(graph: onnx.GraphProto, logits: onnx.ValueInfoProto) -> None:
    """Add the input `KEPT`, and drop the other tokens before they are projected to logits."""
    places = [*_projections(graph, logits, graph)]
    for number, (body, chain) in enumerate(places):
        projection, name = chain[-1], f"{KEPT}/{number}"
        one, end = (
            helper.make_node(
                "Constant", [], [f"{name}/{x}"], value=helper.make_tensor("", 7, [1], [x])
            )
            for x in (1, 2**63 - 1)
        )
        added = [
            one,
            end,
            helper.make_node("Reshape", [KEPT, *one.output], [f"{name}/count"]),
            helper.make_node("Neg", [f"{name}/count"], [f"{name}/start"]),
            helper.make_node(
                "Slice", [projection.input[0], f"{name}/start", *end.output, *one.output], [name]
            ),
        ]
        at, projection.input[0] = [*body.node].index(projection), name
        for node in reversed(added):
            body.node.insert(at, node)
        # ORT plans its memory by the names of lengths, and these are no longer the input's.
        shortened = {node.output[0] for node in chain}
        for declared in (*body.value_info, *body.output, logits):
            lengths = declared.type.tensor_type.shape.dim
            if (declared is logits or declared.name in shortened) and len(lengths) == 3:
                lengths[1].Clear()
    if places:
        graph.input.append(helper.make_tensor_value_info(KEPT, TensorProto.INT64, []))


def _projections(
    graph: onnx.GraphProto, logits: onnx.ValueInfoProto, outermost: onnx.GraphProto
) -> Iterator[tuple[onnx.GraphProto, list[onnx.NodeProto]]]:
    maker = next((node for node in graph.node if logits.name in node.output), None)
    if maker is not None and maker.op_type == "If":
        at = [*maker.output].index(logits.name)
        for branch in maker.attribute:
            yield from _projections(branch.g, branch.g.output[at], outermost)
    elif chain := _projection(graph, logits.name, outermost):
        yield graph, chain


def _projection(
    graph: onnx.GraphProto, logits: str, outermost: onnx.GraphProto
) -> list[onnx.NodeProto]:
    """The nodes from `logits` back to a product with weights, if nothing else depends on them."""
    makers = {name: node for node in graph.node for name in node.output}
    weights = {"", *(x.name for each in (graph, outermost) for x in each.initializer)}
    used = [name for node in graph.node for name in names_used(node)]
    used += [y.name for y in graph.output]

    def is_constant(name: str, depth: int = 4) -> bool:
        if name in weights or name not in makers or not depth:
            return name in weights
        node = makers[name]
        return node.op_type != "If" and all(is_constant(x, depth - 1) for x in node.input)

    chain, name = [], logits
    while name in makers and used.count(name) == 1:
        chain.append(node := makers[name])
        varying = [x for x in node.input if not is_constant(x)]
        if node.op_type in _PROJECTIONS and varying == node.input[:1]:
            return chain
        if node.op_type not in _ELEMENTWISE or len(varying) != 1:
            break
        (name,) = varying
    return []
