"""Threads that share a fused function, and threads that a traced function starts."""

from concurrent.futures import ThreadPoolExecutor

import pytest

import eagerops as eo
from eagerops._core import stateful
from tests.helpers import assert_same
from tests.trace.ways import assert_all_ways_agree, ramp


def in_threads(function, items):
    with ThreadPoolExecutor(4) as pool:
        return [*pool.map(function, items)]


def test_threads_trace_and_run_one_function():
    def glue(x, n):
        def body(i, y):
            return eo.cond(i % 2 == 0, lambda: y + len(x), lambda: y * 2)

        return eo.fori_loop(0, n, body, x)

    fused = eo.fuse(glue)
    calls = [(ramp(k % 3 + 1), eo.asarray(k % 4)) for k in range(60)]
    results = in_threads(lambda call: fused(*call), calls)
    assert_same(results, [glue(*call).numpy() for call in calls])


@pytest.mark.parametrize("traces_again", [False, True])
def test_threads_share_the_stream_of_a_generator_in_fused_calls(traces_again):
    rng, x = eo.random.default_rng(0), eo.zeros(1)

    def noised(x):
        return x + rng.random(x.shape).to(x.device)

    fused = eo.fuse(noised)

    def draw(number):
        return (noised, eo.fuse(noised) if traces_again else fused)[number % 3 > 0](x).item()

    assert sorted(in_threads(draw, range(150))) == sorted(
        eo.random.default_rng(0).random(150).tolist()
    )


def test_a_traced_function_hands_work_to_threads():
    doubled = eo.fuse(lambda x: x * 2)

    def glue(x):
        def work(k):
            total = eo.fori_loop(0, x.size, lambda i, y: sum([y] + [x * i] * 20), x)
            return eo.cond(x.sum() > k, lambda: doubled(total), lambda: -total) + doubled(x)

        return in_threads(work, range(0, 8, 2))

    assert_all_ways_agree(glue, [ramp(3)], [ramp(4)])


def test_a_tensor_that_such_a_thread_assigns_to_is_intact():
    total = eo.ones(2, eo.float32)

    def glue(x):
        in_threads(lambda y: total.__setitem__(0, y), [x[1]])
        return x

    with pytest.raises(eo.TraceError, match="assigns to a tensor from outside"):
        eo.fuse(glue)(ramp(2))
    assert total.tolist() == [1, 1]


def test_a_trace_and_its_thread_do_not_wait_for_each_other(monkeypatch):
    monkeypatch.setattr(stateful, "_LONGEST_WAIT", 0.01)
    rng = eo.random.default_rng(0)
    with pytest.raises(eo.TraceError, match="each thread one of its own"):
        eo.fuse(lambda x: x + rng.random() + in_threads(rng.random, [2])[0])(ramp(2))
    assert rng.random().item() == eo.random.default_rng(0).random().item()
