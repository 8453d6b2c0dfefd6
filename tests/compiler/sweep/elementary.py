"""Roots, exponentials, logarithms and trigonometry."""

import numpy as np
from scipy.special import erf

from tests.compiler.sweep.elementwise import on_devices, unary

# A shader's error in these is some 1e-7 of 1, and not of a result near 0.
ABSOLUTE = on_devices(0.003)

GENERATORS = {
    "Acos": unary(np.arccos),
    "Acosh": unary(np.arccosh),
    "Asin": unary(np.arcsin),
    "Asinh": unary(np.arcsinh),
    "Atan": unary(np.arctan),
    "Atanh": unary(np.arctanh),
    "Cos": unary(np.cos),
    "Cosh": unary(np.cosh),
    "Erf": unary(erf, magnitude=ABSOLUTE),
    "Exp": unary(np.exp),
    "Expm1": unary(np.expm1),
    "Log": unary(np.log, magnitude=ABSOLUTE),
    "Log1p": unary(np.log1p),
    "Sin": unary(np.sin),
    "Sinh": unary(np.sinh),
    "Sqrt": unary(np.sqrt),
    "Tan": unary(np.tan),
}
