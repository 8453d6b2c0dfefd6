"""Comparisons, logic, bit operations, and choosing by a condition."""

import numpy as np

import eagerops as eo
from tests.compiler.sweep.case import Case
from tests.compiler.sweep.elementwise import binary, operands, unary


def shift(x, y, direction):
    return x << y if direction == "LEFT" else x >> y


def is_inf(x, detect_negative, detect_positive):
    return np.isinf(x) & np.where(x < 0, detect_negative, detect_positive).astype(bool)


def where(draw):
    dtype = draw.dtype(1)
    return Case(operands(draw, eo.bool, dtype, dtype), formula=np.where, signed_zeros=True)


GENERATORS = {
    "And": binary(np.logical_and),
    "BitShift": binary(shift, {"direction": ("LEFT", "RIGHT")}),
    "BitwiseAnd": binary(np.bitwise_and),
    "BitwiseNot": unary(np.invert),
    "BitwiseOr": binary(np.bitwise_or),
    "BitwiseXor": binary(np.bitwise_xor),
    "Equal": binary(np.equal),
    "Greater": binary(np.greater),
    "GreaterOrEqual": binary(np.greater_equal),
    "IsInf": unary(is_inf, {"detect_negative": (0, 1), "detect_positive": (0, 1)}),
    "IsNaN": unary(np.isnan),
    "Less": binary(np.less),
    "LessOrEqual": binary(np.less_equal),
    "Not": unary(np.logical_not),
    "Or": binary(np.logical_or),
    "Where": where,
    "Xor": binary(np.logical_xor),
}
