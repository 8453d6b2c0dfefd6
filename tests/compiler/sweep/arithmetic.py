"""Elementwise arithmetic and rounding."""

import functools

import numpy as np

import eagerops as eo
from tests.compiler.sweep.case import Case
from tests.compiler.sweep.elementwise import binary, numbers, operand_shape, operands, unary
from tests.helpers import FLOATS, INTEGERS


def divide(x, y):
    """Integers are truncated towards zero."""
    return x / y if x.dtype.kind == "f" else (x - np.fmod(x, y)) // y


def dividing(formula, **choices):
    def generate(draw):
        x, y = operands(draw, *[draw.dtype()] * 2)
        attributes = {name: draw.choice(*values) for name, values in choices.items()}
        if y.dtype in INTEGERS:
            y = np.where(y == 0, np.array(-1).astype(y.dtype), y)
        return Case([x, y], attributes, formula=formula)

    return generate


def power(x, y):
    x, y = map(np.array, np.broadcast_arrays(x, y))  # NumPy takes a lone 0.5 for a square root.
    if x.dtype.kind == "f":
        # Of a long integer exponent, float64 would lose whether it is odd.
        flips = np.signbit(x) & (y % 2 == 1)
        return x**y if y.dtype.kind == "f" else np.where(flips, -1, 1) * abs(x) ** y.astype(float)
    if y.dtype.kind == "f":
        return (x**y).astype(x.dtype)

    def one(base, exponent):
        return pow(base, abs(exponent), 2**64) if exponent >= 0 or abs(base) == 1 else 0

    return np.asarray(np.frompyfunc(one, 2, 1)(x, y), np.uint64).astype(x.dtype)


def raising(draw):
    base_dtype = draw.dtype()
    x, y = operands(draw, base_dtype, draw.choice(base_dtype, draw.dtype(1)))
    if y.dtype in FLOATS and x.dtype in INTEGERS:
        # A result that an integer cannot hold is undefined.
        x, y = abs(draw.ordinary(x.shape, x.dtype)), abs(draw.ordinary(y.shape, eo.int8)) / 2
    elif y.dtype in FLOATS and draw.flag():
        y = np.asarray(np.round(y.astype(float))).astype(y.dtype)
    elif draw.regime != "misfit" and draw.flag():  # Kernels have ways of their own for these.
        y = np.array(draw.choice(0.5, 2, 3, 0, 1)).astype(y.dtype)
    return Case([np.asarray(x), np.asarray(y)], formula=power)


def variadic(combine, sums=False):
    def generate(draw):
        inputs = operands(draw, *[draw.dtype()] * draw.integer(1, 4))
        return Case(
            inputs, formula=combine, magnitude=(lambda *xs: combine(*map(abs, xs))) if sums else 0
        )

    return generate


def clip(draw):
    dtype = draw.dtype()
    bounds = [draw.choice(None, *[draw.values([], dtype)] * 2) for _ in range(2)]
    # ONNX does not say what a NaN bound means.
    low, high = (None if each is None or each != each else each for each in bounds)

    def formula(x, low, high):
        raised = x if low is None else np.maximum(x, low.reshape(()))
        return raised if high is None else np.minimum(raised, high)

    x = numbers(draw, operand_shape(draw), dtype)
    if draw.regime == "misfit":
        low = draw.ordinary(x.shape[-1:], dtype)
        return Case([x, low, high], invalid="a bound is no single number")
    return Case([x, low if low is None or draw.flag() else low[None], high], formula=formula)


def rounding(formula):
    def generate(draw):
        case = unary(formula, signed_zeros=True)(draw)
        if draw.regime == "ordinary":
            (x,) = case.inputs
            case.inputs = [np.asarray(np.round(x.astype(float) * 2) / 2).astype(x.dtype)]
        return case

    return generate


GENERATORS = {
    "Abs": unary(np.abs, signed_zeros=True),
    "Add": binary(np.add, signed_zeros=True),
    "Ceil": rounding(np.ceil),
    "Clip": clip,
    "Div": dividing(divide),
    "Floor": rounding(np.floor),
    "Max": variadic(lambda *xs: functools.reduce(np.maximum, xs)),
    "Mean": variadic(lambda *xs: sum(xs) / len(xs), sums=True),
    "Min": variadic(lambda *xs: functools.reduce(np.minimum, xs)),
    "Mod": dividing(lambda x, y, fmod: (np.fmod if fmod else np.mod)(x, y), fmod=(0, 1)),
    "Mul": binary(np.multiply, signed_zeros=True),
    "Neg": unary(np.negative, signed_zeros=True),
    "Pow": raising,
    "Reciprocal": unary(np.reciprocal, signed_zeros=True),
    "Round": rounding(np.rint),
    "Sign": unary(np.sign),
    "Sub": binary(np.subtract, signed_zeros=True),
    "Sum": variadic(lambda *xs: sum(xs), sums=True),
}
