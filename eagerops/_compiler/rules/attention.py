"""Attention."""

from __future__ import annotations

from typing import Any

from eagerops import _dtypes as dt
from eagerops._compiler import bodies
from eagerops._compiler.graph import Graph
from eagerops._compiler.input_class import InputClass
from eagerops._compiler.node import Node
from eagerops._compiler.rules.inputs import require, shape_at
from eagerops._compiler.rules.rule import (
    Inputs,
    Rule,
    always,
    check,
    rewrite,
)
from eagerops._compiler.value import Value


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


@check(before=(1, 32), breaks_fusion=True)
def _has_heads(node: Node, queries: Any, keys: Any, *others: Any) -> None:
    require(keys.ndim != 4 or keys.shape[1], "the keys must have at least one head")


RULES = {
    "Attention": Rule(
        classify=_classify,
        rewrites=[_attention],
        changed_in={24: always},
        multiplies=True,
        checks=[_has_heads],
    ),
    "LinearAttention": Rule(changed_in={29: always}, multiplies=True),
}
