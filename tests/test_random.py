import copy
import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from scipy import stats

import eagerops as eo
from tests.helpers import assert_same
from tests.trace.ways import assert_all_ways_agree, counting, ramp, run, stock_session

COUNT = 100_000
# The seeds are fixed, so this is the chance that a sound generator would ever have failed a test.
LEVEL = 1e-4


def splitmix(position):
    word = position % 2**64
    for places, factor in (30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB):
        word = (word ^ word >> places) * factor % 2**64
    return word ^ word >> 31


@pytest.mark.parametrize("seed", [0, 42, 2**64 - 1])
def test_the_stream_is_splitmix64(seed):
    step = 0x9E3779B97F4A7C15
    words = [splitmix(splitmix(seed + step) + n * step) for n in range(1, 8)]
    rng = eo.random.default_rng(seed)
    assert rng.integers(2**64, size=2, dtype=eo.uint64).tolist() == words[:2]
    assert rng.random(2).tolist() == [(word >> 11) / 2**53 for word in words[2:4]]
    span = 3 * 2**61 + 5
    assert rng.integers(-7, span - 7, 3).tolist() == [(x * span >> 64) - 7 for x in words[4:]]


@pytest.mark.parametrize(
    ("draw", "law"),
    [
        (lambda rng: rng.random(COUNT), stats.uniform),
        (lambda rng: rng.random(COUNT, eo.float32), stats.uniform),
        (lambda rng: rng.uniform(-2, 3, COUNT), stats.uniform(-2, 5)),
        (lambda rng: rng.standard_normal(COUNT, eo.float32), stats.norm),
        (lambda rng: rng.normal(5, 0.5, COUNT), stats.norm(5, 0.5)),
        (lambda rng: rng.gumbel(1, 2, COUNT), stats.gumbel_r(1, 2)),
        (lambda rng: rng.integers(3 * 2**61, size=COUNT), stats.uniform(0, 3.0 * 2**61)),
    ],
)
def test_continuous_laws(draw, law):
    values = draw(eo.random.default_rng(1)).numpy().astype(float)
    assert stats.kstest(values, law.cdf).pvalue > LEVEL
    # Neighbours, as a pair, fill the square evenly too.
    cells = np.histogram2d(*law.cdf(values).reshape(-1, 2).T, 16, [[0, 1]] * 2)[0]
    assert stats.chisquare(cells.ravel()).pvalue > LEVEL


def assert_frequencies(values, probabilities):
    counts = np.bincount(values, minlength=len(probabilities))
    possible = np.asarray(probabilities) > 0
    assert not counts[~possible].any()
    expected = np.asarray(probabilities)[possible] * len(values)
    assert stats.chisquare(counts[possible], expected).pvalue > LEVEL


def test_discrete_laws():
    rng, p = eo.random.default_rng(2), [0.5, 0, 0.2, 0.3, 0]
    assert_frequencies(rng.integers(2, 5, COUNT, eo.uint8, True).numpy(), [0, 0, *[0.25] * 4])
    assert_frequencies(rng.choice(7, COUNT).numpy(), [1 / 7] * 7)
    assert_frequencies(rng.choice(5, COUNT, p=p).numpy(), p)

    def many(draw):
        turns = eo.fuse(lambda n: eo.scan(lambda state, _: (state, draw()), None, length=n)[1])
        return turns(eo.asarray(3000)).numpy()

    orders = many(lambda: rng.permutation(3))
    assert_frequencies(orders[:, 0] * 3 + orders[:, 1], (1 - np.eye(3)).ravel() / 6)
    pairs = many(lambda: rng.choice(5, 2, replace=False, p=p))
    exact = np.outer(p, p) / (1 - np.array(p))[:, None] * (1 - np.eye(5))
    assert_frequencies(pairs[:, 0] * 5 + pairs[:, 1], exact.ravel())


def test_neighbouring_seeds_are_unrelated():
    draws = np.stack([eo.random.default_rng(seed).random(2).numpy() for seed in range(2000)])
    assert stats.kstest(draws[:, 0], "uniform").pvalue > LEVEL
    assert stats.pearsonr(draws[1:, 0], draws[:-1, 0]).pvalue > LEVEL
    assert len(np.unique(draws)) == draws.size


CALLS = [
    lambda rng, x: rng.random(),
    lambda rng, x: rng.random(x.shape, np.float32),
    lambda rng, x: rng.standard_normal((x.shape[0], 0)),
    lambda rng, x: rng.normal(x, [2.0]),
    lambda rng, x: rng.uniform(x[0], 99, (2, x.shape[1])),
    lambda rng, x: rng.gumbel(size=x.size),
    lambda rng, x: rng.integers(x.shape[0], size=3, dtype=np.int32),
    lambda rng, x: rng.integers([0, 5], [[6], [9]]),
    lambda rng, x: rng.integers(2, size=4, dtype=bool),
    lambda rng, x: rng.permutation(x, 1),
    lambda rng, x: rng.permutation(x.shape[0]),
    lambda rng, x: rng.choice(x, (2, 2), axis=1),
    lambda rng, x: rng.choice(x, 2, replace=False),
    lambda rng, x: rng.choice(x.shape[1], p=x[1] / x[1].sum()),
]


def test_dtypes_and_shapes_are_numpys(device):
    for call in CALLS:
        ours = call(eo.random.default_rng(0), ramp(3, 2))
        theirs = np.asarray(call(np.random.default_rng(0), ramp(3, 2).numpy()))
        assert (ours.dtype, ours.shape, ours.device) == (theirs.dtype, theirs.shape, device)


def test_a_seed_can_be_an_input():
    def glue(x, seed):
        rng = eo.random.default_rng(seed)
        return [call(rng, x) for call in CALLS]

    assert_all_ways_agree(
        glue,
        [ramp(3, 2), 7],
        [ramp(4, 5), 8],
        oracle=lambda x, seed: glue(eo.asarray(x), int(seed)),
    )


@pytest.mark.parametrize("in_state", [False, True])
def test_loops_and_branches_advance_a_generator(in_state):
    def glue(x, seed):
        rng = eo.random.default_rng(seed)

        def body(i, state):
            y, own = state
            own = own or rng
            y = eo.cond(
                own.random() < 0.5, lambda: y + own.standard_normal(y.shape, y.dtype), lambda: y
            )
            return y, state[1]

        return eo.fori_loop(0, 6, body, (x, rng if in_state else None))[0], rng.random()

    def oracle(x, seed):
        rng = eo.random.default_rng(int(seed))
        for _ in range(6):
            x = x + rng.standard_normal(x.shape, x.dtype).numpy() if rng.random() < 0.5 else x
        return x, rng.random()

    assert_all_ways_agree(glue, [ramp(2), 1], [ramp(3), 2], oracle=oracle)


def test_a_fused_function_advances_the_generators_that_it_is_given_or_captures():
    captured, twin = eo.random.default_rng(3), eo.random.default_rng(3)
    fused, traces = counting(lambda rng: (rng.random(2), captured.random(), rng))
    for seed in range(3):
        rng, expected = eo.random.default_rng(seed), eo.random.default_rng(seed).random(3).numpy()
        first, other, returned = fused(rng)
        assert_same(
            [first, rng.random(), other], [expected[:2], expected[2], twin.random().numpy()]
        )
        assert returned is rng
    assert len(traces) == 1
    made = eo.fuse(eo.random.default_rng)
    assert [made(eo.asarray(3)).random().item() for _ in range(2)] == [
        eo.random.default_rng(3).random().item()
    ] * 2


def test_an_export_says_that_it_cannot_advance_a_generator():
    rng = eo.random.default_rng(4)
    with pytest.warns(eo.ExportWarning, match="Generator that was made outside"):
        model = eo.export(lambda x: x + rng.random(x.shape), eo.zeros(2))
    assert_same(rng.random(2), run(stock_session(model), np.zeros(2))[0])


def test_no_seed_is_fresh_every_time():
    def noise(x):
        return x + eo.random.default_rng().random()

    x, fused = eo.zeros(()), eo.fuse(noise)
    session = stock_session(eo.export(noise, x))
    ways = noise, fused, lambda x: run(session, x)[0]
    assert len({way(x).item() for way in ways for _ in range(3)}) == 9


def test_copies_go_their_own_way_and_threads_share_the_stream():
    rng = eo.random.default_rng([1, 2**70])
    twins = copy.copy(rng), copy.deepcopy(rng), pickle.loads(pickle.dumps(rng))
    with ThreadPoolExecutor(4) as pool:
        drawn = sorted(pool.map(lambda _: rng.random().item(), range(200)))
    assert [sorted(twin.random(200).tolist()) for twin in twins] == [drawn] * 3


@pytest.mark.parametrize(
    "call",
    [
        lambda module: module.default_rng(-1),
        lambda module: module.default_rng(1.5),
        lambda module: module.default_rng(0).random(-1),
        lambda module: module.default_rng(0).random(2, np.int32),
        lambda module: module.default_rng(0).normal(0, -1),
        lambda module: module.default_rng(0).normal(np.ones((2, 1)), 1, (1, 3)),
        lambda module: module.default_rng(0).integers(3, 3),
        lambda module: module.default_rng(0).integers(257, dtype=np.uint8),
        lambda module: module.default_rng(0).choice(0),
        lambda module: module.default_rng(0).choice(2, 3, replace=False),
        lambda module: module.default_rng(0).choice(2, p=[0.5, 0.6]),
        lambda module: module.default_rng(0).choice(2, p=[1.5, -0.5]),
        lambda module: module.default_rng(0).choice(2, p=[1.0]),
        lambda module: module.default_rng(0).choice(2, 2, replace=False, p=[1.0, 0]),
    ],
)
def test_bad_arguments_raise_as_in_numpy(call):
    with pytest.raises((TypeError, ValueError)) as theirs:
        call(np.random)
    with pytest.raises(type(theirs.value)) as ours:
        call(eo.random)
    assert isinstance(ours.value, eo.Error)
