"""Windows."""

from __future__ import annotations

import math

from eagerops import _dtypes as dt
from eagerops._compiler.graph import Graph
from eagerops._compiler.lowerings.registry import mends
from eagerops._compiler.node import Node
from eagerops._compiler.value import Value


@mends("HannWindow", "HammingWindow", "BlackmanWindow", any_version=True)
def _window(g: Graph, node: Node) -> Value | None:
    # ORT's kernels and the function bodies both use a float32 pi.
    dtype = dt.FROM_ONNX[node["output_datatype"]]
    if dtype != dt.float64:
        return None
    alpha, beta = node["alpha"], node["beta"]
    weights = {
        "HannWindow": (0.5, -0.5),
        "HammingWindow": (25 / 46, -21 / 46) if alpha is None else (alpha, -beta),
        "BlackmanWindow": (0.42, -0.5, 0.08),
    }[node.op_type]
    size = node.present[0].astype(dt.float64)
    angle = g.Range(0, size, 1) * (2 * math.pi) / (size if node["periodic"] else size - 1)
    waves = [g.Cos(angle * order) * weight for order, weight in enumerate(weights)]
    return sum(waves[1:], waves[0])
