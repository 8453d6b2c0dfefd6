"""Normalizations and softmax."""

from __future__ import annotations

import math
from collections.abc import Iterable

from eagerops import _dtypes as dt
from eagerops._compiler.formulas import count_of
from eagerops._compiler.graph import Graph
from eagerops._compiler.input_class import SHORT
from eagerops._compiler.node import Node
from eagerops._compiler.rules import accumulation, moments
from eagerops._compiler.rules.fitting import Shape, must_be, refusing
from eagerops._compiler.rules.inputs import has_pixels, require
from eagerops._compiler.rules.rule import Rule, always, fallback, rewrite
from eagerops._compiler.target import Providers
from eagerops._compiler.value import Value


def _one_axis(node: Node, rank: int) -> Iterable[int]:
    return [node["axis"]]


def _from_axis_on(node: Node, rank: int) -> Iterable[int]:
    return range(node["axis"] % max(rank, 1), rank)


def _all_but_channels(node: Node, rank: int) -> Iterable[int]:
    return [0, *range(2, rank)]


def _listed_axes(node: Node, rank: int) -> Iterable[int]:
    return node["axes"] or range(rank)


SOFTMAX_SUMS = accumulation.Sums(_one_axis, longest=2**18)
_LAYER_SUMS = accumulation.Sums(_from_axis_on, longest=2**14)
_INSTANCE_SUMS = accumulation.Sums(accumulation.spatial_axes, longest=2**14)
_GROUP_SUMS = accumulation.Sums(lambda node, rank: range(1, rank), in_lanes=True)
_LP_SUMS = accumulation.Sums(_one_axis)


def is_not_on_last_axis(node: Node) -> bool:
    rank = node.present[0].type.rank
    return node["axis"] not in (-1, rank and rank - 1)


def _log_softmax(g: Graph, node: Node) -> Value:
    x, axes = node.present[0], [node["axis"]]
    shifted = x - g.ReduceMax(x, axes)
    return shifted - g.Log(g.ReduceSum(g.Exp(shifted), axes))


@rewrite(dtypes=[dt.float64], on=Providers.CPU)
def _float64_log_softmax(g: Graph, node: Node) -> Value:
    # The kernel takes 1e-20 for a sum that is NaN.
    return _log_softmax(g, node)


@rewrite(dtypes=[dt.float32, dt.float64], on=Providers.CUDA)
def _peak_taken_off_first(g: Graph, node: Node) -> list[Value]:
    # The kernel adds the logarithm to the peak, which rounds it away where that is large.
    (x,) = node.present
    return g.emit(node.on(x - g.ReduceMax(x, [node["axis"]])))


@rewrite(on=Providers.WEBGPU, strict_only=True)
def _softmax_with_nan(g: Graph, node: Node) -> Value:
    # The kernel gives zeros for a row that should be NaN. Any other row adds up to 1.
    (y,) = g.emit(node.on(moments.at_least_single(node.present[0])))
    return (y / g.ReduceSum(y, [node["axis"]])).astype(node.dtype)


def _standardized(g: Graph, node: Node, x: Value, axes: list[int]) -> Value:
    rest, _ = moments.centred(g, x, axes, node.input_class)
    return rest / moments.root_mean_square(g, rest, axes, node.input_class, node["epsilon"])


def _per_channel(g: Graph, vector: Value, like: Value) -> Value:
    vector = vector.astype(like.dtype)
    return g.Unsqueeze(vector, list(range(1, like.rank - 1))) if like.rank > 2 else vector


def _scaled_by_channel(g: Graph, node: Node, y: Value) -> Value:
    scale, bias = (_per_channel(g, each, y) for each in node.present[1:3])
    return (y * scale + bias).astype(node.dtype)


def _channels_misfit(node: Node, x: Shape, *vectors: Shape) -> str:
    if node["spatial"] == 0:  # Before opset 9, BatchNormalization may have a scale for each pixel.
        return ""
    channels, groups = x[1] if len(x) > 1 else 1, node["num_groups"]
    if groups and channels % groups:
        return f"{channels} channels do not make {groups} groups"
    # Before opset 21, GroupNormalization has a scale for each group.
    wanted = groups if groups and node.schema and node.schema.version < 21 else channels
    for shape in vectors:
        if shape != (wanted,):
            return must_be("each input but the first", shape, wanted)
    return ""


def _batch_normalization(g: Graph, node: Node) -> list[Value]:
    x, _, _, old_mean, old_variance = node.present
    wide = dt.float64 if any(each.dtype == dt.float64 for each in node.present) else dt.float32
    x = x.astype(wide)
    if not node["training_mode"]:
        mean, variance = (_per_channel(g, each, x) for each in (old_mean, old_variance))
        return [_scaled_by_channel(g, node, (x - mean) / g.Sqrt(variance + node["epsilon"]))]
    axes, momentum = list(_all_but_channels(node, x.rank)), node["momentum"]
    rest, _ = moments.centred(g, x, axes, node.input_class)
    # The kernel's mean of nothing is 0, and it should be NaN.
    count = count_of(g, x, axes).astype(wide)
    mean = g.ReduceSum(x, axes) / count
    y = rest / moments.root_mean_square(g, rest, axes, node.input_class, node["epsilon"])
    spread = moments.norm(g, rest, 2, axes, node.input_class) / g.Sqrt(count)
    running = []
    for old, share in (
        (old_mean, mean * (1 - momentum)),
        (old_variance, spread * (1 - momentum) * spread),
    ):
        running.append((old.astype(wide) * momentum + g.Reshape(share, [-1])).astype(old.dtype))
    return [_scaled_by_channel(g, node, y), *running]


@rewrite()
def _batch_statistics(g: Graph, node: Node) -> list[Value] | None:
    # The kernel's sums drift, and its squares overflow. WebGPU's fails on mixed dtypes, and
    # CUDA's on more than 65,535 rows of features.
    has_rows = g.provider_of(node) is Providers.CUDA and node.present[0].type.rank in (1, 2)
    is_mixed = g.provider_of(node) is Providers.WEBGPU and len({x.dtype for x in node.present}) > 1
    return _batch_normalization(g, node) if node["training_mode"] or is_mixed or has_rows else None


@rewrite()
def _group_normalization(g: Graph, node: Node) -> Value:
    # The function body takes the variance as a difference of squares, and always in float32.
    x, count = moments.at_least_single(node.present[0]), node["num_groups"]
    require(x.rank > 1, "the input is [batch, channels, ...]")
    lengths = [g.size_of(x, axis) for axis in range(x.rank)]
    size = math.prod(lengths[2:], start=lengths[1]) / count
    groups = g.Reshape(x, g.Concat(lengths[0], [count], size, axis=0), allowzero=1)
    y = _standardized(g, node, groups.known_as(x.type._replace(rank=3)), [2])
    return _scaled_by_channel(g, node, g.Reshape(y, g.Shape(x), allowzero=1).known_as(x.type))


def _instance_normalization(g: Graph, node: Node) -> Value:
    x = moments.at_least_single(node.present[0])
    require(x.rank > 2, "the input is [batch, channels, ...], with at least one spatial axis")
    return _scaled_by_channel(g, node, _standardized(g, node, x, list(range(2, x.rank))))


@rewrite(on=Providers.CUDA | Providers.WEBGPU)
def _instance_variance(g: Graph, node: Node) -> Value:
    # WebGPU takes the variance as a difference of squares. CUDA gives NaN for a single pixel.
    return _instance_normalization(g, node)


@rewrite(dtypes=[dt.bfloat16, dt.float32], on=Providers.CPU, strict_only=True)
def _instance_overflow(g: Graph, node: Node) -> Value:
    # Where the squares overflow, the kernel gives the bias.
    x = node.present[0].astype(dt.float32)
    fits = g.ReduceSumSquare(x, keepdims=0, input_class=SHORT) < 1e38
    return g.branch(fits, lambda g: g.emit(node)[0], lambda g: _instance_normalization(g, node))


def _layer_axes(node: Node) -> list[int]:
    rank = node.present[0].rank
    require(-rank <= node["axis"] < rank, f"axis {node['axis']} is out of range for rank {rank}")
    return list(_from_axis_on(node, rank))


@rewrite()
def _centred_first(g: Graph, node: Node) -> list[Value] | None:
    # WebGPU takes the variance as a difference of squares. On the CPU, a float64 mean drifts, and
    # the mean of an infinity is NaN.
    on_webgpu = g.provider_of(node) is Providers.WEBGPU
    if not on_webgpu and node.dtype != dt.float64 and node.outputs == 1:
        return None
    x, *affine = (each and moments.at_least_single(each) for each in node.inputs)
    assert x is not None
    rest, mean = moments.centred(g, x, _layer_axes(node), node.input_class)
    y, *statistics = g.emit(node.on(rest, *affine))
    return [
        y.astype(node.dtype),
        *(mean.astype(each.dtype) for each in statistics[:1]),
        *statistics[1:],
    ]


@rewrite(on=Providers.CUDA)
def _broadcast_scale(g: Graph, node: Node) -> list[Value]:
    # The kernel reads past the end of a scale or a bias that has fewer elements than a layer.
    (x, scale, *bias), axes = node.present, _layer_axes(node)
    layer = g.Shape(x, start=axes[0])
    if all(each.rank <= len(axes) for each in (scale, *bias)):
        return g.emit(node.on(x, *(g.Expand(each, layer) for each in (scale, *bias))))
    x = moments.at_least_single(x)
    y, *statistics = g.emit(node.on(x, g.Expand(g.constant(1, x.dtype), layer)))
    y = sum((each.astype(x.dtype) for each in bias), y * scale.astype(x.dtype))
    return [y.astype(scale.dtype), *statistics]


def _layer_misfit(node: Node, x: Shape, *others: Shape | None) -> str:
    for shape in others:
        if shape and shape != x[-len(shape) :]:
            pairs = zip(reversed(shape), reversed(x), strict=False)
            if len(shape) > len(x) or any(length not in (1, wanted) for length, wanted in pairs):
                return f"the shape {list(shape)} does not broadcast to the input's"
    return ""


@fallback()
def _rms_normalization(g: Graph, node: Node) -> Value:
    # The function body works in float32 whatever the input, and its sum drifts.
    x, scale = moments.at_least_single(node.present[0]), node.present[1]
    squares = moments.mean(g, x * x, _layer_axes(node), node.input_class)
    return (x / g.Sqrt(squares + node["epsilon"]) * scale.astype(x.dtype)).astype(scale.dtype)


@rewrite()
def _mean_variance_normalization(g: Graph, node: Node) -> Value:
    # The kernel leaves out epsilon, so constant input gives NaN.
    x = moments.at_least_single(node.present[0])
    axes = list(_listed_axes(node, x.rank))
    rest, _ = moments.centred(g, x, axes, node.input_class)
    deviation = moments.root_mean_square(g, rest, axes, node.input_class)
    return (rest / (deviation + float(node["epsilon"]))).astype(node.dtype)


@rewrite()
def _lp_normalization(g: Graph, node: Node) -> Value:
    # The kernels give zeros where the powers overflow or vanish, and WebGPU's also for NaN.
    x, axes = moments.at_least_single(node.present[0]), [node["axis"]]
    scaled = x / moments.unit_of(g, x, axes)
    length = moments.plain_norm(g, scaled, node["p"], axes, node.input_class)
    return (scaled / g.Where(length.equals(0), 1, length)).astype(node.dtype)


@rewrite()
def _local_response(g: Graph, node: Node) -> Value:
    # The kernel takes only odd sizes and four axes. It keeps a running sum, so that a large value
    # or a NaN spoils the channels after it.
    x, size, beta = moments.at_least_single(node.present[0]), node["size"], node["beta"]
    require(x.rank > 1, "the input is [batch, channels, ...]")
    starts = g.index_range(0, g.Squeeze(g.size_of(x, 1)))
    taps = g.Unsqueeze(starts, [1]) + g.index_range(0, g.constant(size))
    windows = g.Gather(g.Pad(x, [(size - 1) // 2, size // 2], None, [1]), taps, axis=1)
    unit = moments.unit_of(g, windows, [2], least=1)
    scaled, unit = windows / unit, g.Squeeze(unit, [2])
    squares = g.ReduceSum(scaled * scaled, [2], keepdims=0, input_class=SHORT)
    base = node["bias"] / unit / unit + squares * (node["alpha"] / size)
    return (x / unit * g.Pow(unit, 1 - 2 * beta) / g.Pow(base, beta)).astype(node.dtype)


RULES = {
    "BatchNormalization": refusing(
        _channels_misfit,
        Rule(
            outputs_by_attributes=lambda node: 3 if node["training_mode"] else None,
            rewrites=[_batch_statistics],
            changed_in={14: lambda node: node.outputs > 1},
            fallbacks=[fallback()(_batch_normalization)],
        ),
    ),
    "GroupNormalization": refusing(
        _channels_misfit,
        Rule(
            classify=_GROUP_SUMS.classify, rewrites=[_group_normalization], changed_in={21: always}
        ),
    ),
    "InstanceNormalization": refusing(
        _channels_misfit,
        Rule(
            classify=_INSTANCE_SUMS.classify,
            rewrites=[
                _INSTANCE_SUMS.rewrite,
                _instance_variance,
                _instance_overflow,
                accumulation.halves_in_float32,
            ],
            fallbacks=[fallback(dtypes=[dt.float64])(_instance_normalization)],
            checks=[has_pixels],
        ),
    ),
    "LRN": Rule(rewrites=[_local_response]),
    "LayerNormalization": refusing(
        _layer_misfit,
        Rule(
            classify=_LAYER_SUMS.classify,
            rewrites=[_LAYER_SUMS.rewrite, _centred_first, _broadcast_scale],
        ),
    ),
    "LogSoftmax": Rule(
        classify=SOFTMAX_SUMS.classify,
        rewrites=[
            SOFTMAX_SUMS.rewrite,
            _float64_log_softmax,
            accumulation.halves_in_float32,
            _peak_taken_off_first,
        ],
        changed_in={13: is_not_on_last_axis},
        # The function body counts in int64, which WebGPU lacks.
        fallbacks=[fallback(dtypes=[dt.float32])(_log_softmax)],
    ),
    "LpNormalization": Rule(
        choices={"p": (1, 2)}, classify=_LP_SUMS.classify, rewrites=[_lp_normalization]
    ),
    "MeanVarianceNormalization": Rule(
        classify=accumulation.Sums(_listed_axes).classify, rewrites=[_mean_variance_normalization]
    ),
    "RMSNormalization": refusing(
        _layer_misfit,
        Rule(
            classify=_LAYER_SUMS.classify,
            rewrites=[_LAYER_SUMS.rewrite, _broadcast_scale],
            fallbacks=[_rms_normalization],
        ),
    ),
    "Softmax": Rule(
        classify=SOFTMAX_SUMS.classify,
        rewrites=[SOFTMAX_SUMS.rewrite, _softmax_with_nan],
        changed_in={13: is_not_on_last_axis},
    ),
}
