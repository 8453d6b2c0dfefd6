import numpy as np
import pytest

import eagerops as eo
from eagerops import ops
from tests.helpers import run_python

RANDOM_CALLS = {
    "RandomNormal": lambda **seed: ops.RandomNormal(shape=[4000], mean=2.0, scale=3.0, **seed),
    "RandomNormalLike": lambda **seed: ops.RandomNormalLike(np.ones(4000), **seed),
    "RandomUniform": lambda **seed: ops.RandomUniform(
        shape=[4000], low=1.0, high=2.0, dtype=eo.float16, **seed
    ),
    "RandomUniformLike": lambda **seed: ops.RandomUniformLike(np.ones(4000, np.float32), **seed),
    "Bernoulli": lambda **seed: ops.Bernoulli(np.full(4000, 0.25, np.float32), **seed),
    "Multinomial": lambda **seed: ops.Multinomial(
        np.float32([[0, -np.inf, 0]]), sample_size=4000, **seed
    ),
    "Dropout": lambda **seed: ops.Dropout(np.ones(4000, np.float32), 0.5, True, **seed),
}


MOMENTS = [(2, 3), (0, 1), (1.5, 12**-0.5), (0.5, 12**-0.5), (0.25, 3**0.5 / 4), (1, 1), (1, 1)]


@pytest.mark.parametrize(("name", "moments"), list(zip(RANDOM_CALLS, MOMENTS, strict=True)))
def test_random_ops(name, moments):
    draw = RANDOM_CALLS[name]
    seeded, fresh = draw(seed=7).numpy(), draw().numpy()
    assert np.array_equal(draw(seed=7).numpy(), seeded)
    eo.clear_cache()
    assert np.array_equal(draw(seed=7).numpy(), seeded)
    assert not np.array_equal(draw(seed=8).numpy(), seeded)
    assert not np.array_equal(draw().numpy(), fresh)
    values = seeded.astype(float)
    assert (values.mean(), values.std()) == pytest.approx(moments, abs=0.06 * moments[1])


@pytest.mark.cpu_only
def test_a_forked_child_draws_its_own_values():
    child = run_python(
        """
        import os
        ops.RandomUniform(shape=[4])
        pid = os.fork()
        print(ops.RandomUniform(shape=[4]).tolist(), flush=True)
        pid and os.wait()
        """
    )
    assert len(set(child.stdout.splitlines())) == 2


def test_a_uniform_range_may_be_wider_than_float32():
    values = ops.RandomUniform(shape=[100], low=-3e38, high=3e38, seed=1).numpy()
    np.testing.assert_allclose(values / 3e38, np.random.RandomState(1).rand(100) * 2 - 1, atol=1e-6)


@pytest.mark.parametrize("row", [[np.nan, 0], [-np.inf, -np.inf], [np.inf, 0]])
def test_logits_that_are_no_distribution_are_errors(row):
    with pytest.raises(ValueError, match="finite logit"):
        ops.Multinomial(np.float32([[0, 0], row]))
