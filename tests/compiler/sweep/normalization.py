"""Softmax, normalizations and losses.

Subtracting a mean cancels: the mean is rounded, and the error is then divided by the deviation. So
the magnitudes allow for a few roundings of the mean, and for nothing like a variance that is
computed as a difference of squares.
"""

import math

import numpy as np

import eagerops as eo
from tests.compiler.sweep.case import Case
from tests.compiler.sweep.pooling import norm

# Four roundings of float32, as a share of its tolerance.
ROUNDINGS_OF_THE_MEAN = 0.025


def log_softmax(x, axis):
    shifted = x - x.max(axis, keepdims=True, initial=-np.inf)
    return shifted - np.log(np.exp(shifted).sum(axis, keepdims=True))


def softmax(draw):
    x = draw.values(draw.shape(1), draw.dtype())
    attributes = {"axis": draw.axis(x.ndim)}
    if draw.op_type == "LogSoftmax":  # The logarithm of a sum near 1 is exact only absolutely.
        return Case([x], attributes, formula=log_softmax, magnitude=0.1)
    return Case([x], attributes, formula=lambda x, axis: np.exp(log_softmax(x, axis)))


def root_mean_square(x, axes, epsilon=0.0):
    count = math.prod(x.shape[axis] for axis in axes)
    return np.hypot(norm(x, 2, axes) / np.sqrt(count), np.sqrt(epsilon))


def moments(x, axes, epsilon):
    mean = x.mean(axes, keepdims=True)
    return mean, root_mean_square(x - mean, axes, epsilon)


def standardized(x, mean, deviation, scale=1.0, bias=0.0):
    """The result, and the magnitude of what cancels in it."""
    spread = 1 + ROUNDINGS_OF_THE_MEAN * abs(mean) / deviation
    return (x - mean) / deviation * scale + bias, spread * abs(scale) + abs(bias)


def case_of(inputs, attributes, both, outputs=1):
    """`both` gives the results and their magnitudes."""
    return Case(
        inputs,
        attributes,
        outputs,
        formula=lambda *inputs, **attributes: both(*inputs, **attributes)[0],
        magnitude=lambda *inputs, **attributes: both(*inputs, **attributes)[1],
        may_refuse="" if inputs[0].size else "empty|must be at least 1",
    )


def draw_epsilon(draw):
    return float(np.float32(draw.choice(1e-5, 1e-5, 1e-2, 1e-12)))


def per_channel(x, *vectors):
    return [vector.reshape(-1, *[1] * (x.ndim - 2)) for vector in vectors]


def draw_per_channel(draw, x, count, dtype):
    channels = x.shape[1] if x.ndim > 1 else 1
    return [draw.ordinary([draw.tied(channels)], dtype) for _ in range(count)]


def batch_normalization(draw):
    def both(x, scale, bias, mean, variance, epsilon, momentum, training_mode):
        old_mean, old_variance, *affine = per_channel(x, mean, variance, scale, bias)
        if not training_mode:
            return standardized(x, old_mean, np.sqrt(old_variance + epsilon), *affine)
        axes = (0, *range(2, x.ndim))
        y, magnitude = standardized(x, *moments(x, axes, epsilon), *affine)
        new_mean, new_deviation = (each.ravel() for each in moments(x, axes, 0))
        running_mean = mean * momentum + new_mean * (1 - momentum)
        running_variance = variance * momentum + new_deviation * (1 - momentum) * new_deviation
        of_mean = abs(mean) + abs(x).mean(axes)
        return (y, running_mean, running_variance), (magnitude, of_mean, 0)

    x, training = draw.values(draw.shape(1, 5), draw.dtype()), draw.flag()
    affine = draw_per_channel(draw, x, 2, draw.choice(x.dtype, x.dtype, draw.dtype(1)))
    mean, variance = draw_per_channel(draw, x, 2, draw.choice(x.dtype, x.dtype, draw.dtype(3)))
    if draw.regime == "offset":
        mean = (mean.astype(float) + float(x.flat[0])).astype(mean.dtype)
    attributes = {"epsilon": draw_epsilon(draw), "momentum": 0.75, "training_mode": training}
    return case_of([x, *affine, mean, abs(variance)], attributes, both, 3 if training else 1)


def instance_normalization(draw):
    def both(x, scale, bias, epsilon):
        statistics = moments(x, tuple(range(2, x.ndim)), epsilon)
        return standardized(x, *statistics, *per_channel(x, scale, bias))

    x = draw.values(draw.shape(3, 5), draw.dtype())
    inputs = [x, *draw_per_channel(draw, x, 2, x.dtype)]
    return case_of(inputs, {"epsilon": draw_epsilon(draw)}, both)


def group_normalization(draw):
    def both(x, scale, bias, epsilon, num_groups):
        groups = x.reshape(len(x), num_groups, math.prod(x.shape[1:]) // num_groups)
        statistics = (
            np.broadcast_to(each, groups.shape).reshape(x.shape)
            for each in moments(groups, (2,), epsilon)
        )
        return standardized(x, *statistics, *per_channel(x, scale, bias))

    (batch, channels, *lengths), groups = draw.shape(2, 5, size=70_000), draw.integer(1, 3)
    x = draw.values([batch, channels * groups, *lengths], draw.dtype())
    inputs = [x, *draw_per_channel(draw, x, 2, x.dtype)]
    return case_of(inputs, {"epsilon": draw_epsilon(draw), "num_groups": groups}, both)


def trailing_axes(x, axis):
    return tuple(range(axis % x.ndim, x.ndim))


def draw_affine(draw, x, axis, dtype):
    if draw.regime == "misfit" or draw.flag():
        return draw.ordinary([draw.tied(length) for length in x.shape[axis:]], dtype)
    return draw.ordinary(draw.broadcastable(x.shape[axis:]), dtype)


def draw_stashed(draw):
    """These ops are defined to take their squares in float32, where larger values overflow."""
    x = draw.values(draw.shape(1), draw.dtype())
    is_huge = np.isfinite(x) & (abs(x.astype(float)) > 1e17)
    return (
        np.where(is_huge, (draw.ordinary(x.shape, float) * 1e16), x).astype(x.dtype)
        if is_huge.any()
        else x
    )


def layer_normalization(draw):
    def both(x, scale, bias, axis, epsilon):
        axes = trailing_axes(x, axis)
        mean, deviation = moments(x, axes, epsilon)
        y, magnitude = standardized(x, mean, deviation, scale, 0 if bias is None else bias)
        return (y, mean, 1 / deviation), (magnitude, abs(x).mean(axes, keepdims=True), 0)

    x = draw_stashed(draw)
    axis = draw.axis(x.ndim)
    scale = draw_affine(draw, x, axis, x.dtype)
    inputs = [x, scale, draw_affine(draw, x, axis, x.dtype) if draw.flag() else None]
    attributes = {"axis": axis, "epsilon": draw_epsilon(draw)}
    return case_of(inputs, attributes, both, draw.choice(1, 1, 3))


def rms_normalization(draw):
    def both(x, scale, axis, epsilon):
        return x / root_mean_square(x, trailing_axes(x, axis), epsilon) * scale, 0

    x = draw_stashed(draw)
    axis = draw.axis(x.ndim)
    inputs = [x, draw_affine(draw, x, axis, x.dtype)]
    return case_of(inputs, {"axis": axis, "epsilon": draw_epsilon(draw)}, both)


def mean_variance_normalization(draw):
    def both(x, axes, epsilon):
        mean, deviation = moments(x, tuple(axes or range(x.ndim)), 0)
        return standardized(x, mean, deviation + epsilon)

    x = draw.values(draw.shape(1), draw.dtype())
    return case_of([x], {"axes": draw.axes(x.ndim), "epsilon": draw_epsilon(draw)}, both)


def lp_normalization(draw):
    def formula(x, axis, p):  # The reference takes an axis of 0 for a missing one.
        length = norm(x, p, axis)
        return np.where(length == 0, 0, x / length)

    x = draw.values(draw.shape(1), draw.dtype())
    return Case([x], {"axis": draw.axis(x.ndim), "p": draw.choice(1, 2)}, formula=formula)


def lrn(draw):
    def formula(x, size, alpha, beta, bias):
        x = x.astype(np.longdouble)  # For the range of its squares.
        padded = np.pad(x, [(0, 0), ((size - 1) // 2, size // 2), *[(0, 0)] * (x.ndim - 2)])
        squares = sum(padded[:, at : at + x.shape[1]] ** 2 for at in range(size))
        return (x / (bias + alpha / size * squares) ** beta).astype(float)

    x = draw.values(draw.shape(draw.choice(2, 4), 4, size=70_000), draw.dtype())
    attributes = {
        "size": draw.choice(1, 3, 3, 5, 2, 4),
        "alpha": draw.choice(2.0**-13, 0.5),
        "beta": draw.choice(0.75, 0.5, 1.0),
        "bias": draw.choice(1.0, 2.0),
    }
    return Case([x], attributes, formula=formula)


def likelihood_loss(logs, labels, weights, reduction, ignore_index=None):
    counted = labels != ignore_index
    safe = np.where(counted, labels, 0)
    factors = np.where(counted, 1.0 if weights is None else weights[safe], 0)
    picked = np.take_along_axis(logs, safe[:, None], 1)[:, 0]
    losses = np.where(counted, -picked * factors, 0)
    if reduction == "none":
        return losses
    return losses.sum() / (factors.sum() if reduction == "mean" else 1)


def loss(draw):
    def cross_entropy(scores, *others, **attributes):
        logs = log_softmax(scores, 1)
        return likelihood_loss(logs, *others, **attributes), logs

    def magnitude(x, *others, **attributes):
        if draw.op_type == "NegativeLogLikelihoodLoss":
            return likelihood_loss(-abs(x), *others, **attributes)
        return likelihood_loss(np.full_like(x, -0.1), *others, **attributes), 0.1

    batch, classes, *lengths = draw.shape(2, 4, size=70_000)
    classes = max(classes, 1)
    x = draw.values([batch, classes, *lengths], draw.dtype())
    label_shape = [draw.tied(length) for length in (batch, *lengths)]
    labels = draw.rng.integers(0, classes, label_shape).astype(draw.choice(eo.int32, eo.int64))
    weights = abs(draw.ordinary([draw.tied(classes)], x.dtype)) if draw.flag() else None
    attributes = {"reduction": draw.choice("none", "sum", "mean")}
    if draw.flag():
        attributes["ignore_index"] = ignored = draw.choice(0, -1, -100, classes)
        labels[draw.rng.random(labels.shape) < 0.3] = ignored
    case = Case([x, labels, weights], attributes, formula=likelihood_loss, magnitude=magnitude)
    if draw.op_type == "SoftmaxCrossEntropyLoss":
        case.formula, case.outputs = cross_entropy, draw.integer(1, 2)
    return case


GENERATORS = {
    "BatchNormalization": batch_normalization,
    "GroupNormalization": group_normalization,
    "InstanceNormalization": instance_normalization,
    "LRN": lrn,
    "LayerNormalization": layer_normalization,
    "LogSoftmax": softmax,
    "LpNormalization": lp_normalization,
    "MeanVarianceNormalization": mean_variance_normalization,
    "NegativeLogLikelihoodLoss": loss,
    "RMSNormalization": rms_normalization,
    "Softmax": softmax,
    "SoftmaxCrossEntropyLoss": loss,
}
