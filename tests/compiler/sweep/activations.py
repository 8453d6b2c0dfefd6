"""Activations."""

import numpy as np

from tests.compiler.sweep.case import Case


def leaky_relu(draw):
    x = draw.values(draw.shape(), draw.dtype())
    return Case(
        [x],
        {"alpha": draw.choice(0.25, -0.5, 2.0)},
        formula=lambda x, alpha: np.where(x < 0, x * alpha, x),
    )


GENERATORS = {"LeakyRelu": leaky_relu}
