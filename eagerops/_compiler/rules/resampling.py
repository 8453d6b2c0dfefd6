"""Ops that sample an image at given places."""

from __future__ import annotations

from typing import Any

from eagerops import _dtypes as dt
from eagerops._compiler.graph import Graph
from eagerops._compiler.node import Node
from eagerops._compiler.rules.fitting import Shape, must_be, refusing
from eagerops._compiler.rules.inputs import require, size_limit
from eagerops._compiler.rules.rule import Rule, always, check, fallback
from eagerops._compiler.value import Value
from eagerops._runtime.memory import on_host


@fallback(dtypes=[dt.float16, dt.bfloat16, dt.float32, dt.float64])
def _in_one_dtype(g: Graph, node: Node) -> Value | None:
    x, grid = node.present
    if x.dtype == grid.dtype:
        return None
    wide = dt.float64 if dt.float64 in (x.dtype, grid.dtype) else dt.float32
    return g.emit(node.on(x.astype(wide), grid.astype(wide)))[0].astype(x.dtype)


def _grid_misfit(node: Node, x: Shape, grid: Shape) -> str:
    if len(x) < 3 or len(grid) != len(x) or (grid[0], grid[-1]) != (x[0], len(x) - 2):
        return (
            "the grid must have the input's rank and batch, and a coordinate for each spatial axis"
        )
    return ""


@check()
def _theta_fits(node: Node, theta: Any, size: Any) -> None:
    # For CUDA, ORT expands the function body, which looks at only a part of theta.
    require(size.shape in ((4,), (5,)), "the size is [batch, channels, ...], with 4 or 5 lengths")
    count = size.shape[0] - 2
    reason = must_be("theta", theta.shape, on_host(size)[0].item(), count, count + 1)
    require(not reason, reason)


RULES = {
    "AffineGrid": Rule(checks=[size_limit(1), _theta_fits]),
    "GridSample": refusing(_grid_misfit, Rule(changed_in={20: always}, fallbacks=[_in_one_dtype])),
    "RoiAlign": Rule(logs_warnings=True, changed_in={16: always}),
}
