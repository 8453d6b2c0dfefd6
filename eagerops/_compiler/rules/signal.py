"""Fourier transforms, windows and filter banks."""

from __future__ import annotations

import math
from dataclasses import replace
from typing import Any

from eagerops import _dtypes as dt
from eagerops._compiler.graph import Graph
from eagerops._compiler.node import Node
from eagerops._compiler.rules.inputs import number, require, size_limit
from eagerops._compiler.rules.rule import (
    Rule,
    always,
    check,
    rewrite,
)
from eagerops._compiler.value import Value


@rewrite(any_version=True)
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


@check(breaks_fusion=True)
def _axis_is_long_enough(node: Node, x: Any, length: Any = None, axis: Any = None) -> None:
    # ORT 1.30 divides by a length of 0, or never returns.
    position = node["axis"] if axis is None else number(axis, "axis")
    position = -2 if position is None else position
    if length is None and -x.ndim <= position < x.ndim:
        least = 2 if node["inverse"] and node["onesided"] else 1
        require(x.shape[position] >= least, f"the axis must have at least {least} elements")


@check(breaks_fusion=True)
def _frames_fit(node: Node, signal: Any, step: Any, window: Any = None, length: Any = None) -> None:
    require(signal.ndim == 3 and signal.size, "the signal is [batch, length, 1 or 2], not empty")
    require(window is not None or length is not None, "give a window or a frame_length")
    require(window is None or window.ndim == 1, "the window must be a vector")
    size = window.size if length is None else number(length, "frame_length")
    require(window is None or window.size == size, "the window's length must be frame_length")
    require(0 < size <= signal.shape[1], "a frame must be from 1 sample to the signal's length")
    require(number(step, "frame_step") > 0, "frame_step must be positive")


_WINDOW = Rule(rewrites=[_window], checks=[size_limit(0)])

RULES = {
    **dict.fromkeys(("BlackmanWindow", "HannWindow"), _WINDOW),
    "DFT": Rule(changed_in={20: always}, checks=[size_limit(1), _axis_is_long_enough]),
    "HammingWindow": replace(_WINDOW, changed_in={29: always}),
    "MelWeightMatrix": Rule(checks=[size_limit(0), size_limit(1)]),
    "STFT": Rule(checks=[_frames_fit]),
}
