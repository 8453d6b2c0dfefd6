"""Activations."""

from fractions import Fraction

import numpy as np
from scipy.special import expit, ndtr

from tests.compiler.sweep.case import Case
from tests.compiler.sweep.elementwise import attributes_from, numbers, operand_shape, unary

ALPHAS = {"alpha": (1.0, 0.1, -0.5, 2.0)}
APPROXIMATIONS = {"approximate": ("none", "tanh")}


def softplus(x):
    return np.logaddexp(x, 0)


def gelu(x, approximate):
    if approximate == "none":
        return x * ndtr(x)
    return x * expit(2 * np.sqrt(2 / np.pi) * (x + 0.044715 * x**3))


def swish(x, alpha):
    return x * expit(alpha * x)


def elu(x, alpha, gamma=1):
    return gamma * np.where(x < 0, alpha * np.expm1(x), x)


def celu(x, alpha):
    return np.where(x < 0, alpha * np.expm1(x / alpha), x)


def shrink(x, lambd, bias):
    if x.dtype.kind == "f":
        return np.where(x < -lambd, x + bias, np.where(x > lambd, x - bias, 0))
    step = np.where(x < -lambd, bias, -bias)
    add = np.frompyfunc(lambda a, b: int(a + Fraction(b)) % 2**64, 2, 1)
    return np.where(
        (x < -lambd) | (x > lambd), np.asarray(add(x, step), np.uint64).astype(x.dtype), 0
    )


def shrinking(draw):
    x = numbers(draw, draw.shape(size=2000), draw.dtype())
    attributes = attributes_from(
        draw, {"lambd": (0.5, 0.0, 2.5, -1.0), "bias": (0.0, 2.0, -1.0, 3.1)}
    )
    return Case([x], attributes, formula=shrink)


def prelu(draw):
    dtype, shape = draw.dtype(), operand_shape(draw)
    slope = draw.values(draw.broadcastable(shape), dtype)
    return Case([draw.values(shape, dtype), slope], formula=lambda x, a: np.where(x < 0, x * a, x))


def with_tail(formula, choices, absolute):
    """`absolute` is a magnitude for every dtype but float64."""

    def generate(draw):
        case = unary(formula, choices)(draw)
        case.magnitude = 0 if case.inputs[0].dtype == np.float64 else absolute
        return case

    return generate


def gated(activation, choices, absolute):
    def generate(draw):
        dtype, shape = draw.dtype(), operand_shape(draw)
        other_shape = [draw.tied(length) for length in shape]
        if other_shape != shape and draw.flag():  # Even a shape that broadcasts does not fit.
            other_shape = [1] * len(shape)
        gate, value = draw.values(shape, dtype), draw.values(other_shape, dtype)
        if gate.shape == value.shape:  # A tail that is rounded to 0 would make NaN of infinity.
            gate = np.where(np.isinf(value), abs(gate), gate)
        return Case(
            [gate, value],
            attributes_from(draw, choices),
            formula=lambda gate, value, **attributes: activation(gate, **attributes) * value,
            magnitude=lambda gate, value, **_: (
                abs(value) * (1e-300 if dtype == np.float64 else absolute)
            ),
        )

    return generate


# float32 computes exp(x) - 1 and 1 + erf(x) as they are written, with an error of some 1e-7.
CANCELS = 0.03
# A sigmoid is 0 below the least normal number, even where a product with it would not be.
UNDERFLOWS = 1e-30

GENERATORS = {
    "Celu": with_tail(celu, {"alpha": (1.0, 0.1, -2.0, 2.0)}, CANCELS),
    "Elu": with_tail(elu, ALPHAS, CANCELS),
    "GeGLU": gated(gelu, APPROXIMATIONS, CANCELS),
    "Gelu": with_tail(gelu, APPROXIMATIONS, CANCELS),
    "HardSigmoid": unary(
        lambda x, alpha, beta: np.clip(alpha * x + beta, 0, 1),
        {**ALPHAS, "beta": (0.5, -0.3, 2.0)},
        magnitude=0.02,
    ),
    "HardSwish": unary(lambda x: x * np.clip(x / 6 + 0.5, 0, 1), magnitude=0.02),
    "LeakyRelu": unary(
        lambda x, alpha: np.where(x < 0, x * alpha, x), {"alpha": (0.01, 0.0, -0.5, 2.0)}
    ),
    "Mish": with_tail(lambda x: x * np.tanh(softplus(x)), None, UNDERFLOWS),
    "PRelu": prelu,
    "Relu": unary(lambda x: np.maximum(x, 0)),
    "Selu": with_tail(elu, {**ALPHAS, "gamma": (1.05, -3.0)}, CANCELS),
    "Shrink": shrinking,
    "Sigmoid": unary(expit),
    "Softplus": unary(softplus),
    "Softsign": unary(lambda x: x / (1 + abs(x))),
    "SwiGLU": gated(swish, ALPHAS, UNDERFLOWS),
    "Swish": with_tail(swish, ALPHAS, UNDERFLOWS),
    "Tanh": unary(np.tanh),
    "ThresholdedRelu": unary(lambda x, alpha: np.where(x > alpha, x, 0), ALPHAS),
}
