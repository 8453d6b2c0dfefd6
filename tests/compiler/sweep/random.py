"""Random ops. With a seed they draw on NumPy's RandomState, so their values have an oracle."""

import numpy as np

import eagerops as eo
from tests.compiler.sweep.case import Case
from tests.compiler.sweep.elementwise import attributes_from
from tests.helpers import DTYPES, FLOATS


def uniform_values(seed, shape, dtype):
    values = np.asarray(np.random.RandomState(int(seed)).random_sample(shape))
    return values if dtype == eo.float64 else values.astype(np.float32)


def normal(shape, seed, mean, scale, dtype=None):
    return np.random.RandomState(int(seed)).standard_normal(shape) * np.float64(scale) + mean


def uniform(shape, seed, low, high, dtype=None):
    return uniform_values(seed, shape, eo.float64) * (high - low) + low


def sampling(formula, choices, like):
    def generate(draw):
        shape = draw.shape(least_rank=int(not like), size=20_000)
        attributes = attributes_from(draw, choices)
        magnitude = sum(map(abs, attributes.values()))
        attributes |= {"seed": float(draw.integer(0, 999)), "dtype": draw.choice(*FLOATS)}
        if not like:
            return Case([], {**attributes, "shape": shape}, formula=formula, magnitude=magnitude)
        x = draw.values(shape, draw.dtype())
        if x.dtype in FLOATS and draw.flag():
            del attributes["dtype"]
        return Case(
            [x], attributes, formula=lambda x, **kept: formula(x.shape, **kept), magnitude=magnitude
        )

    return generate


def bernoulli(draw):
    shape, source, dtype = draw.shape(), draw.dtype(), draw.choice(*DTYPES)
    chances = np.asarray(draw.rng.choice([0, 1, 0.5, 0.01, 0.9], shape)).astype(source)
    return Case(
        [chances],
        {"seed": float(draw.integer(0, 999)), "dtype": dtype},
        formula=lambda p, seed, dtype: (uniform_values(seed, p.shape, source) < p).astype(dtype),
    )


def multinomial(draw):
    source, (rows, classes) = draw.dtype(), draw.shape(2, 2, size=3000)
    logits = draw.values([rows, classes], source)
    logits = np.where(logits < np.inf, logits, np.array(-np.inf, source))
    logits[:, :1] = draw.ordinary([rows, min(classes, 1)], source)  # Some class must be possible.

    def formula(logits, seed, sample_size, dtype):
        totals = np.exp(logits - logits.max(1, keepdims=True)).cumsum(1)
        targets = uniform_values(seed, (rows, sample_size), source) * totals[:, -1:]
        return (totals[:, None] <= targets[..., None]).sum(-1).astype(dtype)

    choices = {"seed": (0.0, 7.0), "sample_size": (1, 3, 40), "dtype": (eo.int32, eo.int64)}
    invalid = "" if classes else "there is no class to choose"
    return Case([logits], attributes_from(draw, choices), formula=formula, invalid=invalid)


def dropout(draw):
    x = draw.values(draw.shape(), draw.dtype())
    ratio = draw.choice(None, np.array(draw.choice(0, 0.25, 0.875), draw.dtype(1)))
    training = draw.choice(None, np.array(False), np.array(True), np.array(True))
    source = x.dtype

    def formula(x, ratio, training, seed):
        ratio = (0.5 if ratio is None else ratio) if training else 0
        kept = uniform_values(seed, x.shape, source) >= ratio
        return x * kept / (1 - ratio), kept

    case = Case([x, ratio, training], {"seed": draw.integer(0, 999)}, 1 + draw.flag())
    case.formula = formula
    if draw.regime == "misfit" and draw.flag():
        case.inputs[1:] = np.full(x.shape[-1:], 0.5, np.float32), np.array(True)
        case.invalid = "the ratio is no single number"
    elif draw.regime == "misfit":
        case.inputs[1:] = np.float32(draw.choice(1, -0.5, 2)), np.array(True)
        case.invalid = "the ratio is not in [0, 1)"
    return case


NORMAL = {"mean": (0.0, -3.0, 1e3), "scale": (1.0, 0.0, 0.1, 50.0)}
UNIFORM = {"low": (0.0, -3.0, 0.1), "high": (1.0, 0.1, 6e4)}

GENERATORS = {
    "Bernoulli": bernoulli,
    "Dropout": dropout,
    "Multinomial": multinomial,
    "RandomNormal": sampling(normal, NORMAL, like=False),
    "RandomNormalLike": sampling(normal, NORMAL, like=True),
    "RandomUniform": sampling(uniform, UNIFORM, like=False),
    "RandomUniformLike": sampling(uniform, UNIFORM, like=True),
}
