"""Attention."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from eagerops import _dtypes as dt
from eagerops._compiler import bodies
from eagerops._compiler.graph import Graph
from eagerops._compiler.input_class import InputClass
from eagerops._compiler.node import Node
from eagerops._compiler.rules.fitting import Shape, must_be, refusing
from eagerops._compiler.rules.inputs import require, shape_at
from eagerops._compiler.rules.rule import Inputs, Rule, always, check, rewrite
from eagerops._compiler.target import Providers
from eagerops._compiler.value import Value
from eagerops._runtime.memory import on_host


def _classify(node: Node, inputs: Inputs) -> InputClass:
    keys, mask, past = (shape_at(inputs, position) for position in (1, 3, 4))
    key_count = sum(shape[-2] for shape in (keys, past) if len(shape) > 1)
    return InputClass(short_mask=bool(mask) and mask[-1] < key_count)


@rewrite(any_version=True)
def _attention(g: Graph, node: Node) -> list[Value] | None:
    # The kernel refuses a mask that is shorter than the keys, and leaves the causal mask out of
    # the scores that it returns. On the CPU it does not round float16 where ONNX says to.
    short_mask = node.optional(3) and node.input_class.short_mask is not False
    half_on_cpu = node.dtype == dt.float16 and g.target.is_cpu
    if short_mask or half_on_cpu or (node["is_causal"] and node.outputs == 4):
        return bodies.expand_function(g, node)
    return None


@rewrite(on=Providers.CUDA, any_version=True)
def _past_or_scores_on_cuda(g: Graph, node: Node) -> list[Value] | None:
    # The kernel copies a past several elements at a time, whatever the size of a head. It also
    # refuses most modes of the scores when it runs.
    return bodies.expand_function(g, node) if node.optional(4) or node.outputs == 4 else None


@rewrite(any_version=True)
def _past_without_present(g: Graph, node: Node) -> list[Value] | None:
    # The kernel refuses a past unless it may return the present.
    return g.emit(replace(node, outputs=3)) if node.optional(4) and node.outputs < 3 else None


@rewrite(dtypes=[dt.float64], any_version=True)
def _float64_scale(g: Graph, node: Node) -> list[Value]:
    # The function body takes the scale's square root in float32.
    queries, *others = node.inputs
    assert queries is not None
    size = g.size_of(queries, -1) / ((node["q_num_heads"] or 1) if queries.rank == 3 else 1)
    scale = 1 / g.Sqrt(size.astype(dt.float64)) if node["scale"] is None else node["scale"]
    return g.emit(node.on(queries * scale, *others, scale=1.0))


def _attention_misfit(node: Node, q: Shape, k: Shape, v: Shape, *others: Shape | None) -> str:
    """The function body broadcasts some lengths, and cuts a mask that is too long."""
    mask, past_key, past_value, lengths = (*others, None, None, None, None)[:4]
    if len(q) not in (3, 4) or not len(q) == len(k) == len(v):
        return "the queries, keys and values must all have rank 3, or all rank 4"
    if len(q) == 3:
        heads, shared = node["q_num_heads"], node["kv_num_heads"]
        if not heads or not shared or q[2] % heads or k[2] % shared or v[2] % shared:
            return "q_num_heads and kv_num_heads must divide the last axes of inputs of rank 3"
        q, k, v = ((x[0], n, x[1], x[2] // n) for x, n in ((q, heads), (k, shared), (v, shared)))
    past = past_key[2] if past_key and len(past_key) == 4 else 0
    if mask and mask[-1] > past + k[2]:
        return f"the mask is for {mask[-1]} keys, and there are {past + k[2]}"
    return (
        must_be("the keys by head", k, q[0], *k[1:3], q[3])
        or must_be("the values by head", v, *k[:3], v[3])
        or must_be("past_key", past_key, *k[:2], past, k[3])
        or must_be("past_value", past_value, *k[:2], past, v[3])
        or must_be("nonpad_kv_seqlen", lengths, q[0])
    )


def _rotary_misfit(node: Node, x: Shape, cos: Shape, sin: Shape, ids: Shape | None = None) -> str:
    """Neither WebGPU's kernel nor the function body compares them."""
    if len(x) != 4 and (len(x) != 3 or not node["num_heads"] or x[2] % node["num_heads"]):
        return "the input must have rank 4, or rank 3 and a last axis that num_heads divides"
    steps, size = (x[2], x[3]) if len(x) == 4 else (x[1], x[2] // node["num_heads"])
    leading = (x[0], steps) if ids is None else cos[:1]
    return (
        must_be("cos_cache", cos, *leading, (node["rotary_embedding_dim"] or size) // 2)
        or must_be("sin_cache", sin, *cos)
        or must_be("position_ids", ids, x[0], steps)
    )


def _has_stray_positions(node: Node, inputs: Inputs) -> bool:
    """A device answers for a position beyond the tables, where the CPU raises."""
    if len(inputs) < 4 or inputs[3] is None:
        return False
    positions = on_host(inputs[3])
    return bool(((positions < 0) | (positions >= shape_at(inputs, 1)[0])).any())


@check(before=(1, 32), breaks_fusion=True)
def _has_heads(node: Node, queries: Any, keys: Any, *others: Any) -> None:
    require(keys.ndim != 4 or keys.shape[1], "the keys must have at least one head")


RULES = {
    "Attention": refusing(
        _attention_misfit,
        Rule(
            classify=_classify,
            rewrites=[_past_without_present, _float64_scale, _past_or_scores_on_cuda, _attention],
            changed_in={24: always},
            multiplies=True,
            checks=[_has_heads],
        ),
    ),
    "RotaryEmbedding": refusing(_rotary_misfit, Rule(needs_cpu=_has_stray_positions)),
    "LinearAttention": Rule(changed_in={29: always}, multiplies=True),
}
