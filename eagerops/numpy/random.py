"""`numpy.random`, on `eo.random`. The distributions are NumPy's, and the numbers are not."""

import secrets
from typing import TYPE_CHECKING

from eagerops._array.numpy_api.left_out import refusal_for
from eagerops._random.distributions import Generator, RandomState, default_rng

_shared = RandomState(secrets.randbits(64))

beta = _shared.beta
"""`RandomState.beta` of the generator that this module shares."""
binomial = _shared.binomial
"""`RandomState.binomial` of the generator that this module shares."""
chisquare = _shared.chisquare
"""`RandomState.chisquare` of the generator that this module shares."""
choice = _shared.choice
"""`RandomState.choice` of the generator that this module shares."""
dirichlet = _shared.dirichlet
"""`RandomState.dirichlet` of the generator that this module shares."""
exponential = _shared.exponential
"""`RandomState.exponential` of the generator that this module shares."""
gamma = _shared.gamma
"""`RandomState.gamma` of the generator that this module shares."""
geometric = _shared.geometric
"""`RandomState.geometric` of the generator that this module shares."""
gumbel = _shared.gumbel
"""`RandomState.gumbel` of the generator that this module shares."""
laplace = _shared.laplace
"""`RandomState.laplace` of the generator that this module shares."""
logistic = _shared.logistic
"""`RandomState.logistic` of the generator that this module shares."""
lognormal = _shared.lognormal
"""`RandomState.lognormal` of the generator that this module shares."""
multinomial = _shared.multinomial
"""`RandomState.multinomial` of the generator that this module shares."""
multivariate_normal = _shared.multivariate_normal
"""`RandomState.multivariate_normal` of the generator that this module shares."""
normal = _shared.normal
"""`RandomState.normal` of the generator that this module shares."""
permutation = _shared.permutation
"""`RandomState.permutation` of the generator that this module shares."""
poisson = _shared.poisson
"""`RandomState.poisson` of the generator that this module shares."""
rand = _shared.rand
"""`RandomState.rand` of the generator that this module shares."""
randint = _shared.randint
"""`RandomState.randint` of the generator that this module shares."""
randn = _shared.randn
"""`RandomState.randn` of the generator that this module shares."""
random = _shared.random
"""`RandomState.random` of the generator that this module shares."""
random_sample = _shared.random_sample
"""`RandomState.random_sample` of the generator that this module shares."""
seed = _shared.seed
"""`RandomState.seed` of the generator that this module shares."""
shuffle = _shared.shuffle
"""`RandomState.shuffle` of the generator that this module shares."""
standard_exponential = _shared.standard_exponential
"""`RandomState.standard_exponential` of the generator that this module shares."""
standard_gamma = _shared.standard_gamma
"""`RandomState.standard_gamma` of the generator that this module shares."""
standard_normal = _shared.standard_normal
"""`RandomState.standard_normal` of the generator that this module shares."""
standard_t = _shared.standard_t
"""`RandomState.standard_t` of the generator that this module shares."""
uniform = _shared.uniform
"""`RandomState.uniform` of the generator that this module shares."""
ranf = random_sample
"""Another name for `random_sample`."""
sample = random_sample
"""Another name for `random_sample`."""

__all__ = [
    "Generator",
    "RandomState",
    "beta",
    "binomial",
    "chisquare",
    "choice",
    "default_rng",
    "dirichlet",
    "exponential",
    "gamma",
    "geometric",
    "gumbel",
    "laplace",
    "logistic",
    "lognormal",
    "multinomial",
    "multivariate_normal",
    "normal",
    "permutation",
    "poisson",
    "rand",
    "randint",
    "randn",
    "random",
    "random_sample",
    "ranf",
    "sample",
    "seed",
    "shuffle",
    "standard_exponential",
    "standard_gamma",
    "standard_normal",
    "standard_t",
    "uniform",
]

if not TYPE_CHECKING:
    __getattr__ = refusal_for("numpy.random")
