"""Holding the shapes of a layer's inputs against each other, where ORT's kernels do not."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import Any, TypeAlias

from eagerops._compiler.node import Node
from eagerops._compiler.rules.inputs import require
from eagerops._compiler.rules.rule import Rule, Shapes, check

Shape: TypeAlias = tuple[int, ...]


def refusing(misfit: Callable[..., str], rule: Rule) -> Rule:
    """The rule with a test of shapes, for direct calls and for fused graphs.

    `misfit` takes the node and each input's shape, or None for an omitted input. It gives the
    reason that they do not fit, or "".
    """

    @check()
    def shapes_fit(node: Node, *inputs: Any) -> None:
        reason = misfit(node, *[None if x is None else x.shape for x in inputs])
        require(not reason, reason)

    def shape_misfit(node: Node, shapes: Shapes) -> str:
        return misfit(node, *[each if isinstance(each, tuple) else None for each in shapes])

    return replace(rule, checks=[*rule.checks, shapes_fit], shape_misfit=shape_misfit)


def must_be(name: str, shape: Shape | None, *wanted: int) -> str:
    if shape is None or shape == wanted:
        return ""
    return f"the shape of {name} must be {list(wanted)}, not {list(shape)}"
