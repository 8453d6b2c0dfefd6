"""The sliding windows that pools and convolutions share."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from eagerops._compiler.graph import Graph
from eagerops._compiler.node import Node
from eagerops._compiler.rules.fitting import Shape
from eagerops._compiler.value import Value


def is_dilated(node: Node) -> bool:
    return any(step != 1 for step in node["dilations"] or ())


def is_same(node: Node) -> bool:
    return bool((node["auto_pad"] or "").startswith("SAME"))


def steps(node: Node, name: str, count: int) -> Sequence[int]:
    """The strides or the dilations."""
    return node[name] or (1,) * count


def same_padding(g: Graph, node: Node, kernel: Value) -> tuple[Value, Value]:
    """The lengths before and after each spatial axis."""
    lengths, strides = g.Shape(node.present[0], start=2), np.array(node["strides"] or 1)
    reach = (kernel - 1) * np.array(node["dilations"] or 1) + 1
    total = g.Max((lengths - 1) / strides * strides + reach - lengths, 0)
    less, more = total / 2, total - total / 2
    return (less, more) if node["auto_pad"] == "SAME_UPPER" else (more, less)


def padded(g: Graph, x: Value, pads: Sequence[Value], fill: Value | float | None = None) -> Value:
    return g.Pad(x, g.Concat(*pads, axis=0), fill, list(range(2, x.rank)))


def missing_window(node: Node, x: Shape, kernel: Sequence[int]) -> str:
    """ORT rounds its count of windows towards 0, and so finds one that is not there."""
    count = len(kernel)
    if len(x) != count + 2:
        return ""
    if is_same(node):
        return "the spatial axes must not be empty" * (0 in x[2:])
    if node["ceil_mode"] and node["auto_pad"] == "NOTSET":
        return ""
    pads = node["pads"] or (0, 0) * count
    strides, dilations = steps(node, "strides", count), steps(node, "dilations", count)
    for length, width, stride, dilation, before, after in zip(
        x[2:], kernel, strides, dilations, pads, pads[count:], strict=False
    ):
        if -stride < length + before + after - (width - 1) * dilation - 1 < 0:
            return "the kernel is larger than the padded input"
    return ""
