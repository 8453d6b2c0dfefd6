"""String ops."""

from __future__ import annotations

import sys

from eagerops._compiler.graph import Graph
from eagerops._compiler.lowerings.registry import mends
from eagerops._compiler.node import Node
from eagerops._compiler.types import Type
from eagerops._compiler.value import Value


@mends("StringNormalizer")
def _string_normalizer(g: Graph, node: Node) -> list[Value]:
    # Shape inference refuses a first dimension that it cannot see to be 1.
    node.present[0].redeclare(Type(node.dtype))
    # ORT's default locale is en_US.UTF-8, which few Linux servers have.
    locale = node["locale"] or ("C.UTF-8" if sys.platform == "linux" else None)
    return g.emit(node.on(*node.inputs, locale=locale))
