import mpmath
import numpy as np
import pytest

import eagerops as eo


def gelu(x):
    return x * mpmath.erfc(-x / mpmath.sqrt(2)) / 2


FLOAT64_FUNCTIONS = {
    **{
        name: getattr(mpmath, name.lower())
        for name in "Sin Cos Tan Atan Sinh Cosh Tanh Asinh Erf Expm1".split()
    },
    "Asin": lambda x: mpmath.asin(x) if abs(x) <= 1 else mpmath.nan,
    "Acos": lambda x: mpmath.acos(x) if abs(x) <= 1 else mpmath.nan,
    "Acosh": lambda x: mpmath.acosh(x) if x >= 1 else mpmath.nan,
    "Atanh": lambda x: mpmath.atanh(x) if abs(x) <= 1 else mpmath.nan,
    "Log1p": lambda x: mpmath.log1p(x) if x >= -1 else mpmath.nan,
    "Softplus": lambda x: mpmath.log1p(mpmath.exp(x)),
    "Elu": lambda x: x if x > 0 else mpmath.expm1(x),
    "Gelu": gelu,
    "Mish": lambda x: x * mpmath.tanh(mpmath.log1p(mpmath.exp(x))),
    "Sigmoid": lambda x: 1 / (1 + mpmath.exp(-x)),
}


@pytest.mark.parametrize("name", FLOAT64_FUNCTIONS)
def test_float64_is_accurate_to_1e_12(name):
    gaps = np.logspace(-15, -1, 30)
    magnitudes = [
        np.logspace(-300, 8, 120),
        np.linspace(0, 30, 200),
        1 - gaps,
        1 + gaps,
        [1, 709, 710.4, np.pi / 2],
    ]
    x = np.concatenate(magnitudes)
    x = np.concatenate([x, -x])
    with mpmath.workdps(40):
        expected = [float(FLOAT64_FUNCTIONS[name](mpmath.mpf(value))) for value in x]
    np.testing.assert_allclose(eo.call(name, x).numpy(), expected, rtol=1e-12, atol=1e-300)
