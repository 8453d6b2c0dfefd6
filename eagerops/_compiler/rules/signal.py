"""Fourier transforms, windows and filter banks."""

from __future__ import annotations

import math
from dataclasses import replace
from typing import Any

from eagerops import _dtypes as dt
from eagerops._compiler.graph import Graph
from eagerops._compiler.node import Node
from eagerops._compiler.rules.accumulation import SINGLE_OR_LESS, in_float64
from eagerops._compiler.rules.inputs import number, require, size_limit
from eagerops._compiler.rules.rule import Rule, always, check, rewrite
from eagerops._compiler.target import Providers
from eagerops._compiler.value import Value


@rewrite(any_version=True)
def _window(g: Graph, node: Node) -> Value | None:
    # ORT's kernels or the function bodies have float32 constants.
    dtype = dt.FROM_ONNX[node["output_datatype"]]
    if dtype != dt.float64 and dtype not in dt.INTEGERS:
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
    return sum(waves[1:], waves[0]).astype(dtype)


def _axis_of(g: Graph, node: Node) -> Value:
    """A DFT's axis, as a vector. It was an attribute before opset 20."""
    given = node.optional(2)
    return (
        g.Reshape(given, [1])
        if given
        else g.constant([-2 if node["axis"] is None else node["axis"]])
    )


@rewrite(any_version=True)
def _half_spectrum(g: Graph, node: Node) -> list[Value] | None:
    # The kernel mirrors the spectrum that it is given, whatever length is asked for.
    x, length = node.present[0], node.optional(1)
    if not (node["inverse"] and node["onesided"] and length):
        return None
    axis = _axis_of(g, node)
    count = g.Reshape(length, [1]).astype(dt.int64) / 2 + 1
    kept = g.Slice(x, [0], count, axis)
    missing = count - g.Gather(g.Shape(kept), axis)
    half = g.Pad(kept, g.Concat([0], missing, axis=0), None, axis).known_as(x.type)
    return g.emit(node.on(half, *node.inputs[1:]))


@rewrite(dtypes=SINGLE_OR_LESS, on=Providers.CPU, any_version=True)
def _uneven_transform(g: Graph, node: Node) -> Value | None:
    # Unless the length halves evenly down to 1, float32 is right only to about 1e-4 of the peak.
    length = _transform_length(g, node)
    if length.constant is None:
        is_even = g.Mod(2**62, g.Max(length.astype(dt.int64), 1)).equals(0)
        return g.branch(is_even, lambda g: g.emit(node)[0], lambda g: in_float64(g, node)[0])
    return None if 2**62 % max(length.constant.item(), 1) == 0 else in_float64(g, node)[0]


@rewrite(dtypes=[dt.float64], on=Providers.CPU, any_version=True)
def _float64_inverse(g: Graph, node: Node) -> Value | None:
    # The kernel scales by a float32 1 / length. Its answer for an impulse shows by how much.
    if not node["inverse"]:
        return None
    length = g.Squeeze(_transform_length(g, node))
    impulse = node.on(g.constant([[[1.0, 0.0]]]), length, onesided=None, axis=None)
    share = g.Gather(g.Reshape(g.emit(impulse)[0], [-1]), 0)
    return g.emit(node)[0] / (share * length.astype(dt.float64))


def _transform_length(g: Graph, node: Node) -> Value:
    if given := node.optional(1 if node.op_type == "DFT" else 3):
        return given
    if window := node.op_type == "STFT" and node.optional(2):
        known = window.static_shape
        return g.constant(known[0]) if known and known[0] else g.Size(window)
    length = g.Gather(g.Shape(node.present[0]), _axis_of(g, node))
    return 2 * (length - 1) if node["inverse"] and node["onesided"] else length


@rewrite()
def _one_frame(g: Graph, node: Node) -> list[Value] | None:
    # The kernel needs a window or a length, where the specification takes the whole signal.
    x, step = node.present[:2]
    if node.optional(2) or node.optional(3):
        return None
    return g.emit(node.on(x, step, None, g.Squeeze(g.size_of(x, 1)).astype(step.dtype)))


@rewrite(before=(1, 32))
def _complex_frames(g: Graph, node: Node) -> Value | None:
    # The kernel reads beyond the frames of a complex signal. Only a two-sided call can have one.
    (x, step), window = node.present[:2], node.optional(2)
    if node["onesided"]:
        return None
    step, size = (g.Squeeze(each.astype(dt.int64)) for each in (step, _transform_length(g, node)))
    count = g.Squeeze((g.size_of(x, 1) - size) / step + 1)
    taps = g.Unsqueeze(g.index_range(0, count) * step, [1]) + g.index_range(0, size)
    frames = g.Gather(x.astype(dt.float32) if x.dtype.itemsize == 2 else x, taps, axis=1)
    if window:
        frames = frames * g.Unsqueeze(window.astype(frames.dtype), [1])
    return g.DFT(frames.known_as(frames.type._replace(rank=4)), None, -2).astype(x.dtype)


@check(breaks_fusion=True)
def _axis_is_long_enough(node: Node, x: Any, length: Any = None, axis: Any = None) -> None:
    # ORT 1.30 divides by a length of 0, or never returns.
    position = node["axis"] if axis is None else number(axis, "axis")
    position = -2 if position is None else position
    if -x.ndim <= position < x.ndim:
        least = 2 if length is None and node["inverse"] and node["onesided"] else 1
        require(x.shape[position] >= least, f"the axis must have at least {least} elements")


@check(breaks_fusion=True)
def _frames_fit(node: Node, signal: Any, step: Any, window: Any = None, length: Any = None) -> None:
    require(signal.ndim == 3 and signal.size, "the signal is [batch, length, 1 or 2], not empty")
    require(window is None or window.ndim == 1, "the window must be a vector")
    size = signal.shape[1] if window is None else window.size
    size = size if length is None else number(length, "frame_length")
    require(window is None or window.size == size, "the window's length must be frame_length")
    require(0 < size <= signal.shape[1], "a frame must be from 1 sample to the signal's length")
    require(number(step, "frame_step") > 0, "frame_step must be positive")


_WINDOW = Rule(rewrites=[_window], checks=[size_limit(0)])

RULES = {
    **dict.fromkeys(("BlackmanWindow", "HannWindow"), _WINDOW),
    "DFT": Rule(
        rewrites=[_half_spectrum, _uneven_transform, _float64_inverse],
        changed_in={20: always},
        checks=[size_limit(1), _axis_is_long_enough],
    ),
    "HammingWindow": replace(_WINDOW, changed_in={29: always}),
    "MelWeightMatrix": Rule(checks=[size_limit(0), size_limit(1)]),
    "STFT": Rule(rewrites=[_one_frame, _complex_frames, _uneven_transform], checks=[_frames_fit]),
}
