import numpy
import pytest
import scipy.stats

import eagerops as eo
import eagerops.numpy as np
from tests.trace.ways import assert_all_ways_agree

pytestmark = pytest.mark.cpu_only

DRAWS = {
    "exponential": (2.5,),
    "standard_exponential": (),
    "laplace": (1, 2),
    "logistic": (1, 2),
    "lognormal": (0.5, 0.3),
    "geometric": (0.2,),
    "standard_gamma": (0.3,),
    "gamma": (4, 2),
    "chisquare": (3,),
    "standard_t": (4,),
    "beta": (0.2, 0.4),
    "dirichlet": ([1, 2, 0.5],),
    "multivariate_normal": ([1, 2], [[2, -1], [-1, 4]]),
    "binomial": (12, 0.3),
    "poisson": (3.5,),
    "multinomial": (9, [0.2, 0.5, 0.3]),
}


@pytest.mark.parametrize("name", DRAWS)
def test_a_distribution_is_numpys(name):
    ours, theirs = (
        numpy.asarray(getattr(xp.random.default_rng(0), name)(*DRAWS[name], size=5000))
        for xp in (np, numpy)
    )
    assert (ours.dtype, ours.shape) == (theirs.dtype, theirs.shape)
    assert numpy.all(scipy.stats.ks_2samp(ours, theirs, method="asymp").pvalue > 1e-3)


def test_draws_fuse_and_export():
    def draws(seed, x):
        rng = np.random.default_rng(seed)
        rng.shuffle(x)
        return (
            x,
            rng.permuted(x, axis=0),
            rng.beta(x + 1, 2),
            rng.poisson(x),
            rng.binomial(4, x / 9),
        )

    assert_all_ways_agree(draws, (1, np.arange(3.0)), (2, np.arange(5.0)), ulps=64)


def test_the_shared_generator_repeats_for_a_seed():
    def draws():
        np.random.seed(3)
        items = [*range(9)]
        np.random.shuffle(items)
        shaped = np.random.rand(2, 1), np.random.randn(3), np.random.randint(5, size=2)
        return [items, *(x.tolist() for x in shaped), np.random.choice([4, 5]).item()]

    items, *others = first = draws()
    assert first == draws()
    assert sorted(items) == [*range(9)] != items
    assert [*map(numpy.shape, others)] == [(2, 1), (3,), (2,), ()]
    noised = eo.fuse(lambda x: x + np.random.randn(*x.shape))
    assert len({noised(np.zeros(2))[0].item() for _ in range(3)}) == 3


def test_too_many_trials_are_refused():
    with pytest.raises(ValueError, match="100000 trials"):
        np.random.binomial(10**12, 0.5)


@pytest.mark.parametrize(
    ("method", "arguments", "named"),
    [
        ("exponential", [-1.0], "scale"),
        ("laplace", [0.0, [1.0, -1.0]], "scale"),
        ("gamma", [1.0, -1.0], "scale"),
        ("geometric", [0.0], "p"),
        ("geometric", [[0.5, 2.0]], "p"),
        ("chisquare", [0], "df"),
        ("standard_t", [0], "df"),
    ],
)
def test_a_parameter_outside_its_range_is_refused_as_in_numpy(method, arguments, named):
    for module in numpy, np:
        with pytest.raises(ValueError, match=f"^{named} "):
            getattr(module.random.default_rng(0), method)(*arguments)
