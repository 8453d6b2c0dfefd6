"""Ops that sample an image at other places, and ops on boxes."""

from __future__ import annotations

from eagerops._compiler.graph import Graph
from eagerops._compiler.node import Node
from eagerops._compiler.rules.inputs import size_limit
from eagerops._compiler.rules.rule import (
    Rule,
    always,
    rewrite,
    when,
)


@rewrite(any_version=True)
def _resize_to_sizes(g: Graph, node: Node) -> None:
    # Shape inference takes a vector of unknown length for an empty one.
    if sizes := node.optional(3):
        length = len(node["axes"] or ()) or node.present[0].rank
        sizes.redeclare(sizes.type._replace(length=length))


def _resized_lengths(node: Node, sizes: list[int]) -> list[int]:
    grows_evenly = node["keep_aspect_ratio_policy"] == "not_smaller"
    return [max(sizes)] * len(sizes) if grows_evenly else sizes


RULES = {
    "AffineGrid": Rule(checks=[size_limit(1)]),
    "GridSample": Rule(changed_in={20: always}),
    "Resize": Rule(
        rewrites=[_resize_to_sizes],
        changed_in={
            11: always,
            13: when("coordinate_transformation_mode", "tf_half_pixel_for_nn"),
            19: when("coordinate_transformation_mode", "half_pixel_symmetric"),
        },
        checks=[size_limit(3, _resized_lengths)],
    ),
    "RoiAlign": Rule(logs_warnings=True, changed_in={16: always}),
}
